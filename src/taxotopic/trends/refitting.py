"""Each period's words: its topics are refitted, with the static model as their prior.

A cell is one topic in one slice, numbered slice × topics + topic. Cells share nothing with those
of other slices, so a slice's result does not depend on which others are refitted beside it.
"""

import calendar
from dataclasses import dataclass, replace
from functools import cached_property
from typing import ClassVar

import numpy as np
import polars as pl
from scipy.sparse import csr_array

from taxotopic._linalg.sparse import row_shares, scale_rows
from taxotopic.corpus import Shard
from taxotopic.models.fitted import Fitted
from taxotopic.models.verdicts import Verdicts
from taxotopic.models.wording import is_telling
from taxotopic.tagging.features.names import Kind, names_of
from taxotopic.topicmodels.hierarchical import MixtureSettings, explain
from taxotopic.trends.settings import TRACKING

_CELLS = pl.Schema({"cell": pl.Int64, "words": pl.String, "rising": pl.String})
# News names its own date, which says nothing new. "March" and "May" are also other words.
_DATES = sorted({*calendar.day_name, *calendar.month_name} - {"March", "May"})
_LEAST_TOKENS = 1.2  # Above one, since a single use of a word says nothing about the period.


@dataclass(frozen=True)
class Refitter:
    """The default method. The thesis's is a subclass."""

    fitted: Fitted
    seed: int

    mixture: ClassVar = replace(MixtureSettings(), sweeps=TRACKING.sweeps)
    prior_tokens: ClassVar = TRACKING.prior_tokens
    documents_at_once: ClassVar = TRACKING.documents_at_once
    example_length: ClassVar[int | None] = TRACKING.example_length
    is_published: ClassVar = False  # Then popularity comes from the refit, and a window looks forward.

    @property
    def most_examples(self) -> int:
        """For each cell. A large taxonomy gets fewer, so that one slice's examples fit in memory."""
        return int(np.clip(TRACKING.documents_at_once // len(self.fitted.tree), 10, TRACKING.examples))

    def candidates(self, verdicts: Verdicts) -> pl.DataFrame:
        """`row topic score` of the documents from which each topic's examples are drawn."""
        return verdicts.tags.drop("evidence").filter(pl.col("topic") >= 0)

    def refit(self, examples: pl.DataFrame) -> tuple[pl.DataFrame, np.ndarray]:
        """`slice topic words rising`, and each example's share of its own topic (θ in equation 6.5)."""
        fitted, tree, count = self.fitted, self.fitted.tree, len(self.fitted.tree)
        shard = Shard(examples.select("text"), fitted.analyser)
        columns, words = self._columns(shard)
        topics, slices = examples["topic"].to_numpy(), examples["slice"].to_numpy()
        lineages = tree.lineages[topics]
        cells, compact = np.unique((slices[:, None] * count + lineages)[lineages >= 0], return_inverse=True)
        paths = np.full(lineages.shape, -1, np.int32)
        paths[lineages >= 0] = compact
        known = fitted.word_models.background
        background = np.pad(known, (0, len(words) - len(known)), constant_values=np.quantile(known, 0.1))
        explanation = explain(
            self._counted(shard.counts(columns, len(words))),
            paths,
            len(cells),
            self.mixture,
            background=background,
            prior=(fitted.word_models.topics.matrix(len(words)), cells % count),
            prior_tokens=self.prior_tokens,
            seed=self.seed << 32 | int(slices[0]),
        )
        # A topic includes its descendants, each in proportion to all its documents, not just its examples.
        own = np.arange(len(paths)), tree.depths[topics] - 1
        growth = np.ones(len(cells))
        growth[paths[own]] = examples["weight"].to_numpy()
        cell, level = np.nonzero(tree.lineages[cells % count] >= 0)
        above = np.searchsorted(
            cells, cells[cell] - cells[cell] % count + tree.lineages[cells[cell] % count, level]
        )
        tokens = csr_array((growth[cell], (above, cell)), shape=(len(cells),) * 2) @ explanation.counts
        lists = self._lists(tokens, cells, background, words)
        place = {"slice": pl.col("cell") // count, "topic": (pl.col("cell") % count).cast(pl.Int32)}
        return lists.select("words", "rising", **place), explanation.shares[own]

    def _counted(self, counts: csr_array) -> csr_array:
        """What many documents say matters more than what one repeats."""
        counts.data[:] = 1
        return counts

    def _lists(
        self, tokens: csr_array, cells: np.ndarray, background: np.ndarray, words: list[str]
    ) -> pl.DataFrame:
        """Each cell's words, ranked by count × ln(share / (4 × background share)).

        So a word needs four times its share of the corpus to be listed. For rising words, the topic's
        usual share is added to the divisor.
        """
        totals, entries = tokens.sum(axis=1), tokens.tocoo()
        kept = entries.data >= _LEAST_TOKENS
        row, word, amount = entries.row[kept], entries.col[kept], entries.data[kept]
        shown, word_place = np.unique(word, return_inverse=True)
        spelt = [words[column] for column in shown.tolist()]
        if not spelt:
            return pl.DataFrame(schema=_CELLS)
        topic, width = cells[row] % len(self.fitted.tree), self.fitted.features.width
        usual, is_title = (matrix[topic, word.clip(max=width - 1)] * (word < width) for matrix in self._usual)
        share = amount / totals[row]
        table = pl.DataFrame(
            {
                "cell": cells[row],
                "word": pl.Series(spelt).gather(word_place),
                "words": amount * np.log(share / (4 * background[word])),
                "rising": amount * np.log(share / (usual + 4 * background[word])),
            }
        ).filter(
            is_telling(spelt)[word_place] & (is_title == 0), ~pl.col("word").str.to_titlecase().is_in(_DATES)
        )
        lists = pl.DataFrame({"cell": cells})
        for name in ("words", "rising"):
            ranked = table.filter(pl.col(name) > 0).sort(-pl.col(name).round(6), "word")
            joined = ranked.group_by("cell").agg(pl.col("word").head(TRACKING.shown_words).alias(name))
            lists = lists.join(joined.with_columns(pl.col(name).list.join(", ")), "cell", "left")
        return lists

    def _columns(self, shard: Shard) -> tuple[np.ndarray, list[str]]:
        """The model's columns, then one for each word that is new since the fit; and how all are shown."""
        features = self.fitted.features
        columns = np.where(shard.is_content, features.vocabulary.find(shard.terms), np.int32(-1))
        new = np.flatnonzero(shard.is_content & (columns < 0))
        columns[new] = features.width + np.arange(len(new))
        spellings = shard.analysis.words
        return columns, features.words + [spellings[term] for term in new.tolist()]

    @cached_property
    def _usual(self) -> tuple[csr_array, csr_array]:
        """Topics × words: each subtree's static distribution, and the words of the titles down to it."""
        fitted, tree, features = self.fitted, self.fitted.tree, self.fitted.features
        sized = scale_rows(
            fitted.word_models.topics.matrix(features.width), np.array(fitted.profile["documents"]) + 1.0
        )
        names = [name for name in names_of(tree, fitted.analyser) if name.kind == Kind.TITLE]
        topics = np.array([name.topic for name in names for _ in name.terms], np.int64)
        columns = features.vocabulary.find(term for name in names for term in name.terms)
        known = columns >= 0
        titles = csr_array((np.ones(known.sum()), (topics[known], columns[known])), shape=sized.shape)
        return row_shares(csr_array(tree.subtrees @ sized)).sorted_indices(), csr_array(
            tree.subtrees.T @ titles
        ).sorted_indices()
