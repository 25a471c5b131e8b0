"""The second pass: refit some periods' topics, with the static model as their prior.

A cell is one topic in one period, numbered period × topics + topic. Cells share nothing with those
of other periods, so a period's result does not depend on which others are refitted beside it.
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
from taxotopic.models.wording import is_telling
from taxotopic.tagging.features.names import Kind, names_of
from taxotopic.topicmodels.hierarchical import MixtureSettings, explain
from taxotopic.trends.candidates import likely_candidates
from taxotopic.trends.settings import TRACKING
from taxotopic.trends.sizes import refit_chances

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
    least_sure: ClassVar = 0.5  # The chance above which a document may be shown for a cell.
    looks_forward: ClassVar = False  # Whether a window starts at its period, or ends there.

    @staticmethod
    def candidates(fitted: Fitted, shard: Shard, every: str) -> pl.DataFrame | None:
        return likely_candidates(shard, fitted.posteriors(shard), every, fitted.multi)

    def memberships(self, documents: pl.DataFrame, periods: np.ndarray) -> pl.DataFrame:
        """`row topic chance` for each document's candidates. `periods` numbers each document's period."""
        topics = documents["topics"].to_numpy()
        chances = self._chances(documents, topics, periods)
        rows, places = np.nonzero((topics >= 0) & (chances > 1e-3))
        return pl.DataFrame({"row": rows, "topic": topics[rows, places], "chance": chances[rows, places]})

    def refit(self, documents: pl.DataFrame, periods: np.ndarray) -> pl.DataFrame:
        """`cell popularity words rising rows` for each cell with documents. `rows` are its surest ones."""
        count, members = len(self.fitted.tree), self.memberships(documents, periods)
        members = members.with_columns(cell=pl.Series(periods[members["row"]] * count) + pl.col("topic"))
        cells, words = self._cells_and_words(documents["text"], members, int(periods[0]))
        shown = pl.when(pl.col("popularity") >= TRACKING.least_documents).then(pl.col("words", "rising"))
        return cells.join(words, "cell", "left", maintain_order="left").with_columns(shown)

    def _chances(self, documents: pl.DataFrame, topics: np.ndarray, periods: np.ndarray) -> np.ndarray:
        chances, titled = documents["chances"].to_numpy(), documents["titled"].to_numpy()
        if self.fitted.multi:  # Topics do not compete, so a period has nothing to tip.
            return chances
        return refit_chances(periods, topics, chances, titled, self.fitted.word_models.title_rates)

    def _cells_and_words(
        self, texts: pl.Series, members: pl.DataFrame, period: int
    ) -> tuple[pl.DataFrame, pl.DataFrame]:
        cells = self._with_ancestors(members)
        enough = cells.filter(pl.col("popularity") >= TRACKING.least_documents)["cell"]
        top_level = (
            pl.Series(self.fitted.tree.lineages[members["topic"], 0]) + pl.col("cell") - pl.col("topic")
        )
        likely = members.filter(pl.col("chance") > 0.3, top_level.is_in(enough.implode()))
        # A fair sample of a cell's documents, since the surest are often near copies.
        step = (pl.len().over("cell") / TRACKING.examples).ceil()
        examples = likely.with_columns(chance=pl.col("chance") * step).filter(
            pl.int_range(pl.len()).over("cell") % step == 0
        )
        return cells, self._words(texts, examples, period)[0]

    def _counted(self, counts: csr_array) -> csr_array:
        """What many documents say matters more than what one repeats."""
        counts.data[:] = 1
        return counts

    def _with_ancestors(self, members: pl.DataFrame) -> pl.DataFrame:
        """Popularity and surest rows by cell, where a topic includes those below it."""
        topics, rows, chances = (members[name].to_numpy() for name in ("topic", "row", "chance"))
        lineages = self.fitted.tree.lineages[topics]
        member, level = np.nonzero(lineages >= 0)
        cells = (members["cell"].to_numpy() - topics)[member] + lineages[member, level]
        spread = pl.DataFrame({"cell": cells, "row": rows[member], "chance": chances[member]})
        if self.fitted.multi:  # A document with two of a topic's children is still one document.
            spread = spread.group_by("cell", "row", maintain_order=True).max()
        numbers, compact = np.unique(spread["cell"].to_numpy(), return_inverse=True)
        sure = spread.filter(pl.col("chance") > self.least_sure)
        surest = sure.group_by("cell").agg(
            rows=pl.col("row").top_k_by(["chance", "row"], 2 * TRACKING.headlines)
        )
        sums = pl.DataFrame(
            {
                "cell": numbers,
                "popularity": np.bincount(compact, spread["chance"].to_numpy()).astype(np.float64),
            }
        )
        return sums.join(surest, "cell", "left", maintain_order="left")

    def _words(
        self, texts: pl.Series, examples: pl.DataFrame, period: int
    ) -> tuple[pl.DataFrame, np.ndarray]:
        """`cell words rising`, and each example's share of its own topic (θ in equation 6.5)."""
        if examples.is_empty():
            return pl.DataFrame(schema=_CELLS), np.zeros(0)
        fitted, tree, count = self.fitted, self.fitted.tree, len(self.fitted.tree)
        rows, row_of = np.unique(examples["row"].to_numpy(), return_inverse=True)
        shard = Shard(pl.DataFrame({"text": texts.gather(rows)}), fitted.analyser)
        columns, words = self._columns(shard)
        counts = self._counted(shard.counts(columns, len(words), row_of))

        topics = examples["topic"].to_numpy()
        lineages = tree.lineages[topics]
        starts = np.broadcast_to((examples["cell"].to_numpy() - topics)[:, None], lineages.shape)
        cells, compact = np.unique((starts + lineages)[lineages >= 0], return_inverse=True)
        paths = np.full(lineages.shape, -1, np.int32)
        paths[lineages >= 0] = compact
        known = fitted.word_models.background
        background = np.pad(known, (0, len(words) - len(known)), constant_values=np.quantile(known, 0.1))
        explanation = explain(
            counts,
            paths,
            len(cells),
            self.mixture,
            background=background,
            weights=examples["chance"].to_numpy().clip(max=1),
            prior=(fitted.word_models.topics.matrix(len(words)), cells % count),
            prior_tokens=self.prior_tokens,
            seed=self.seed * TRACKING.most_periods * 100 + period,
        )
        # A topic includes its descendants, each in proportion to all its documents, not just its examples.
        chances, own = examples["chance"].to_numpy(), paths[np.arange(len(paths)), tree.depths[topics] - 1]
        growth = (np.bincount(own, chances, len(cells)) + 1e-9) / (
            np.bincount(own, chances.clip(max=1), len(cells)) + 1e-9
        )
        cell, level = np.nonzero(tree.lineages[cells % count] >= 0)
        above = np.searchsorted(
            cells, cells[cell] - cells[cell] % count + tree.lineages[cells[cell] % count, level]
        )
        tokens = csr_array((growth[cell], (above, cell)), shape=(len(cells),) * 2) @ explanation.counts
        shares = explanation.shares[np.arange(len(paths)), tree.depths[topics] - 1]
        return self._lists(tokens, cells, background, words), shares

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
