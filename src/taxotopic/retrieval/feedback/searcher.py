"""Search, learn from the first hits, and search again."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
from scipy.sparse import csr_array

from taxotopic._linalg.dense import unit
from taxotopic._linalg.sparse import Csr
from taxotopic._runtime.kernels import kernel
from taxotopic._runtime.workers import Workers
from taxotopic.corpus import Collection
from taxotopic.errors import check_choice, check_count
from taxotopic.retrieval.bm25 import Index
from taxotopic.retrieval.feedback import models
from taxotopic.retrieval.feedback.examples import Examples
from taxotopic.retrieval.feedback.settings import RM3, THESIS, TOPIC
from taxotopic.retrieval.feedback.themes import Directions, Themes, centres, likeness
from taxotopic.retrieval.queries import Queries
from taxotopic.retrieval.selection import Hits, largest

if TYPE_CHECKING:
    from taxotopic.retrieval.reranking import Reranker


@dataclass(frozen=True)
class Request:
    """The options of one search."""

    feedback: str = "topic"
    method: str = "default"
    seed: int = 0
    top: int = 10
    show: str = "hits"
    snippets: bool = False
    reranker: "Reranker | None" = None

    def __post_init__(self) -> None:
        check_choice("--feedback", self.feedback, ("topic", "rm3", "none"))
        check_choice("--method", self.method, ("default", "thesis"))
        check_choice("--show", self.show, ("hits", "words", "lucene"))
        check_count("--top", self.top)
        check_count("--seed", self.seed, 0)

    @property
    def uses_themes(self) -> bool:
        return (self.feedback, self.method) == ("topic", "default")

    @property
    def fits_together(self) -> bool:
        """Whether a query's result depends on the others in its batch."""
        return (self.feedback, self.method) == ("topic", "thesis")


class Searcher:
    """Keeps what searches of one corpus can share."""

    def __init__(self, collection: Collection) -> None:
        self.index = Index(collection)
        self.settings = TOPIC
        self.rerankers: dict[str, Reranker] = {}  # By their encoders' names.
        self._themes: dict[int, tuple[Themes, Directions]] = {}

    def themes(self, seed: int, workers: Workers) -> tuple[Themes, Directions]:
        """Call this before searching on several threads, or each would learn them anew."""
        found = self._themes.get(seed)
        if found is None:
            themes = Themes.learn(self.index.collection, seed, workers)
            found = themes, Directions(self.index, themes)
            self._themes = {seed: found}
        return found

    def first_hits(
        self, queries: Queries, request: Request, workers: Workers, frequencies: np.ndarray
    ) -> Hits:
        depth = THESIS.examples if request.method == "thesis" else RM3.examples
        return self.index.rank(
            queries, self.settings.theme_examples if request.uses_themes else depth, workers, frequencies
        )

    def expand(self, queries: Queries, first: Hits, request: Request, workers: Workers) -> Queries:
        """Each query with the words that its `first` hits suggest. Its weights add up to one."""
        index, settings = self.index, self.settings
        examples = Examples.of(
            index, first.where(self._is_example(first)) if request.uses_themes else first, workers
        )
        if not examples.terms:
            model = csr_array((len(queries), 0))
        elif request.fits_together:
            model = models.published_topic_model(examples, request.seed)
        elif request.method == "thesis":
            model = models.relevance_model(examples)
        elif request.feedback == "rm3":
            model = models.rm3_model(examples, index.frequencies(examples.terms, workers) / index.size)
        else:
            frequencies = index.frequencies(examples.terms, workers)
            background = frequencies / index.word_count(workers)
            model = models.topic_model(examples, background, index.idf(frequencies), settings)
        chosen = settings if request.uses_themes else THESIS if request.method == "thesis" else RM3
        return _mixed(queries, largest(Csr.of(model), chosen.words), examples.terms, chosen.query_share)

    def rank(self, expanded: Queries, first: Hits, top: int, request: Request, workers: Workers) -> Hits:
        """The best `top` for the `expanded` queries. A larger `top` only lengthens a ranking."""
        if not request.uses_themes:
            return self.index.rank(expanded, top, workers)
        settings = self.settings
        hits = self.index.rank(expanded, max(top, settings.pool), workers)
        gains = settings.theme_gain * self._likeness(expanded, first, hits, request.seed, workers)
        if top > settings.pool:
            gains[hits.places >= settings.pool] = 0
        scores, bonuses = hits.shares + gains, self._bonuses(first)
        _add_bonuses(hits.starts, hits.rows, scores, first.starts, first.rows, bonuses, settings.pool)
        return Hits.of(np.concatenate([hits.keys(scores), first.keys(bonuses)], axis=1), top)

    def _bonuses(self, first: Hits) -> np.ndarray:
        settings = self.settings
        rarity = np.maximum(1 - first.sizes / settings.rare_matches, 0)[first.queries]
        strength = self._is_example(first) * first.shares**settings.score_power
        return (settings.first_hit_gain * strength + settings.rare_gain * rarity).astype(np.float32)

    def _is_example(self, first: Hits) -> np.ndarray:
        return (first.places < self.settings.examples) & (first.shares >= self.settings.least_score)

    def _likeness(
        self, expanded: Queries, first: Hits, hits: Hits, seed: int, workers: Workers
    ) -> np.ndarray:
        themes, directions = self.themes(seed, workers)
        if not themes.basis.size:
            return np.zeros(len(hits.rows), np.float32)
        table, places = directions.find(np.concatenate([first.rows, hits.rows]), workers)
        of_first = centres(first, first.shares**self.settings.theme_power, table[places[: len(first.rows)]])
        return likeness(hits, unit(of_first + themes.of_queries(expanded)), table, places[len(first.rows) :])


def _mixed(queries: Queries, added: Hits, terms: list[str], query_share: float) -> Queries:
    """The `rows` of `added` are numbers into `terms`."""
    used = np.bincount(added.rows).nonzero()[0]
    numbers = dict(zip(queries.terms, range(len(queries.terms)), strict=True))
    columns = np.empty(len(terms), np.int64)
    columns[used] = [numbers.setdefault(terms[term], len(numbers)) for term in used.tolist()]
    own, other = queries.owners, added.queries
    shares = np.where(added.sizes > 0, query_share, 1.0)
    own_weights = shares[own] * queries.weights / np.bincount(own, queries.weights)[own]
    other_weights = (1 - query_share) * added.scores / np.bincount(other, added.scores)[other]
    return Queries.of(
        np.concatenate([own, other]),
        np.concatenate([queries.columns, columns[added.rows]]),
        np.concatenate([own_weights, other_weights]),
        len(queries),
        list(numbers),
    )


@kernel
def _add_bonuses(
    starts: np.ndarray,
    rows: np.ndarray,
    scores: np.ndarray,
    first_starts: np.ndarray,
    first_rows: np.ndarray,
    bonuses: np.ndarray,
    pool: int,
) -> None:
    """Move each first hit's bonus into its new score. One that was not found again keeps its bonus.

    Beyond the `pool`, the bonus counts as it would if the search had stopped there.
    """
    for query in range(len(starts) - 1):
        for first in range(first_starts[query], first_starts[query + 1]):
            if bonuses[first] > 0:
                for hit in range(starts[query], starts[query + 1]):  # Most are near the top again.
                    if rows[hit] == first_rows[first]:
                        score, bonus = scores[hit], bonuses[first]
                        scores[hit] = score + bonus if hit - starts[query] < pool else max(score, bonus)
                        bonuses[first] = 0
                        break
