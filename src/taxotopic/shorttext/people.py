"""Grouping author records into people, whose number is unknown.

Every record starts as a person. In each round, each person joins the most similar other one if their
similarity is above a threshold, which falls from round to round. So sure links, mostly co-authors, build
profiles first, and weaker evidence is then judged on whole profiles. No table of all pairs is made.
"""

from dataclasses import dataclass, field

import numpy as np
import polars as pl
from scipy.sparse import csr_array, diags_array, hstack

from taxotopic._linalg.sparse import Csr
from taxotopic._runtime.workers import Workers
from taxotopic.retrieval.selection import Hits, best_keys
from taxotopic.shorttext.evidence import gather_evidence
from taxotopic.shorttext.names import Name
from taxotopic.text import Analyser
from taxotopic.topicmodels.lda.model import TopicModel


@dataclass(frozen=True)
class AuthorSettings:
    weights: dict[str, float] = field(
        default_factory=lambda: {
            "coauthors": 3,
            "title": 0.6,
            "venue": 0.25,
            "affiliation": 0.4,
            "topics": 0.08,
        }
    )
    """Similarity is the sum of the fields' cosines, with these weights."""
    first_threshold: float = 2.0
    least_threshold: float = 0.047
    """The last round's threshold when there are only titles."""
    threshold_raises: dict[str, float] = field(
        default_factory=lambda: {"coauthors": 0.05, "venue": 0.025, "affiliation": 0.055, "topics": 0.01}
    )
    """What a field adds to it if every record has that field: with more to go on, more is asked."""
    rounds: int = 16
    candidates: int = 8
    """How many of a person's most similar others are considered in a round."""
    discount: float = 0.4
    """This × the last candidate's similarity is subtracted, as the part that is due to chance."""
    year_decay: float = 0.03
    """Similarity shrinks by this much for each year between two people's spans of work."""
    both_affiliated: float = 0.75
    """Its factor when both have affiliations, so that those that differ count against a pair."""
    usual_namesakes: int = 20
    namesakes_power: float = 0.23
    """Similarity is divided by (namesakes / usual) ** this, since more people give more chance matches."""
    namesakes_range: tuple[int, int] = (5, 1_000)
    """Bounds on that number, so that slight evidence never decides and strong evidence always does."""
    size_power: float = 0.1
    """Similarity is multiplied by (the larger number of records) ** this, to favour prolific authors."""
    task_people: int = 2048


AUTHORS = AuthorSettings()


def find_people(
    records: pl.DataFrame,
    analyser: Analyser,
    model: TopicModel | None,
    workers: Workers,
    settings: AuthorSettings = AUTHORS,
) -> pl.Series:
    """Each record's author: the fullest spelling of the name, and a number."""
    parsed = {typed: Name.parse(typed) for typed in records["name"].unique()}
    names = [parsed[typed] for typed in records["name"]]
    # A record without a name is a block of its own.
    blocks = _numbered([name.block or f"#{row}" for row, name in enumerate(names)])
    fields = gather_evidence(records, names, blocks, analyser, model)
    people = _People(names, records["paper"].to_list())
    spellings = _numbered([name.spelt_out for name in names])
    years = records["year"].to_numpy()
    filled = {name: np.mean(np.diff(matrix.indptr) > 0) for name, matrix in fields.items()}
    last_threshold = settings.least_threshold + sum(
        rise * filled.get(name, 0) for name, rise in settings.threshold_raises.items()
    )
    thresholds = np.geomspace(settings.first_threshold, last_threshold, settings.rounds if fields else 0)
    for threshold in workers.progress(thresholds, "Grouping"):
        leaders, labels = np.unique(people.leaders(), return_inverse=True)
        ones, others, similarity = _most_similar(labels, fields, settings, workers)
        namesakes = _namesakes(blocks[leaders], spellings[leaders], [names[row] for row in leaders.tolist()])
        similarity = similarity * _plausibility(ones, others, labels, namesakes, years, fields, settings)
        order = np.argsort(-similarity, kind="stable")[: np.count_nonzero(similarity > threshold)]
        people.join(leaders[ones[order]].tolist(), leaders[others[order]].tolist())
    return _labels(records["name"], names, people.leaders())


class _People:
    """Disjoint sets of records. A set never holds names that do not fit, or two authors of one paper."""

    def __init__(self, names: list[Name], papers: list[str]) -> None:
        self._parents = list(range(len(names)))
        self._names = [{name} for name in names]
        self._papers = [{paper} for paper in papers]

    def leaders(self) -> np.ndarray:
        return np.array([self._leader(record) for record in range(len(self._parents))])

    def join(self, ones: list[int], others: list[int]) -> None:
        """Join each of `ones` to the first of its `others` that it may join.

        A pair forms, and others may join those two. Longer chains of similarity would gather
        strangers, so they wait for the next round's profiles.
        """
        settled: set[int] = set()
        waiting: set[int] = set()
        outer: set[int] = set()
        for one, other in zip(ones, others, strict=True):
            if one in settled or one in waiting:
                continue
            if other in outer:
                waiting.add(one)
            elif self._unite(self._leader(one), self._leader(other)):
                if other in settled:
                    outer.add(one)
                settled.update((one, other))

    def _unite(self, small: int, large: int) -> bool:
        names, papers = self._names, self._papers
        if not papers[small].isdisjoint(papers[large]):
            return False
        if not all(ours.fits(theirs) for ours in names[small] - names[large] for theirs in names[large]):
            return False
        if len(papers[small]) > len(papers[large]):
            small, large = large, small
        self._parents[small] = large
        names[large] |= names[small]
        papers[large] |= papers[small]
        return True

    def _leader(self, record: int) -> int:
        while self._parents[record] != record:
            record = self._parents[record]
        return record


def _most_similar(
    labels: np.ndarray, fields: dict[str, csr_array], settings: AuthorSettings, workers: Workers
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Pairs of a person and one of the most similar others, with their similarity."""
    members = csr_array((np.ones(len(labels), np.float32), (labels, np.arange(len(labels)))))
    parts = []
    for name, matrix in fields.items():
        sums = members @ matrix
        lengths = np.sqrt(np.maximum(sums.power(2).sum(axis=1), 1e-12))
        parts.append(diags_array(settings.weights[name] ** 0.5 / lengths) @ sums)
    profiles = hstack(parts, format="csr", dtype=np.float32)
    postings, size = Csr.of(profiles.T.tocsr()), profiles.shape[0]

    def search(start: int) -> np.ndarray:
        some = profiles[start : start + settings.task_people]
        return best_keys(postings, Csr.of(some), size, settings.candidates + 1)

    hits = Hits.of(np.concatenate(list(workers.map(search, range(0, size, settings.task_people)))))
    chance = np.zeros(size)
    full = hits.sizes > settings.candidates
    chance[full] = hits.scores[hits.starts[1:][full] - 1]
    distinct = hits.queries != hits.rows
    ones, others = hits.queries[distinct], hits.rows[distinct]
    return ones, others, hits.scores[distinct] - settings.discount * (chance[ones] + chance[others]) / 2


def _namesakes(blocks: np.ndarray, spellings: np.ndarray, names: list[Name]) -> np.ndarray:
    """How many people bear each one's name. Initials could stand for any name of their block."""
    is_full = np.array([bool(name.spelt_out) for name in names])
    return np.where(is_full, np.bincount(spellings)[spellings], np.bincount(blocks)[blocks])


def _plausibility(
    ones: np.ndarray,
    others: np.ndarray,
    labels: np.ndarray,
    namesakes: np.ndarray,
    years: np.ndarray,
    fields: dict[str, csr_array],
    settings: AuthorSettings,
) -> np.ndarray:
    """The factor by which all that is not a shared feature changes each pair's similarity."""
    sizes = np.bincount(labels)
    first, last = np.full((2, len(sizes)), np.nan)
    np.fmin.at(first, labels, years)
    np.fmax.at(last, labels, years)
    gaps = np.fmax(np.maximum(first[ones] - last[others], first[others] - last[ones]), 0)
    crowds = (
        np.maximum(namesakes[ones], namesakes[others]).clip(*settings.namesakes_range)
        / settings.usual_namesakes
    )
    factors = np.exp(-settings.year_decay * gaps) / crowds**settings.namesakes_power
    if "affiliation" in fields:
        affiliated = np.bincount(labels, np.diff(fields["affiliation"].indptr)) > 0
        factors[affiliated[ones] & affiliated[others]] *= settings.both_affiliated
    return factors * np.maximum(sizes[ones], sizes[others]) ** settings.size_power


def _labels(typed: pl.Series, names: list[Name], leaders: np.ndarray) -> pl.Series:
    keys = [name.spelt_out or name.block for name in names]
    letters = [sum(map(len, name.given)) for name in names]
    shown = typed.str.replace_all(r"\s+", " ").replace("", "?")
    table = pl.DataFrame({"name": shown, "key": keys, "letters": letters, "person": leaders})
    fullest = pl.col("name", "key").get(pl.col("letters").arg_max())
    number = pl.int_range(1, pl.len() + 1).over("key")  # One series for all spellings of a name.
    people = table.group_by("person", maintain_order=True).agg(fullest)
    people = people.select("person", author=pl.format("{} #{}", "name", number))
    return table.join(people, on="person", maintain_order="left")["author"]


def _numbered(keys: list[str]) -> np.ndarray:
    return pl.Series(keys).rank("dense").to_numpy().astype(np.int64)
