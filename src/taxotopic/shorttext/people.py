"""Grouping author records into people, whose number is unknown.

Every record starts as a person. In each round, each person joins the likeliest other one if the chance that
they are one is above a threshold, which falls from round to round. So sure links, mostly co-authors, build
profiles first, and weaker evidence is then judged on whole profiles.
"""

import numpy as np
import polars as pl

from taxotopic._runtime.workers import Workers
from taxotopic.shorttext.evidence import gather_evidence
from taxotopic.shorttext.names import Name
from taxotopic.shorttext.odds import log_odds, pair_signals
from taxotopic.text import Analyser
from taxotopic.topicmodels.lda.model import TopicModel

# A link raises an F1 score if its chance is above half that score, so the last is a little under a half.
CHANCES = np.linspace(0.98, 0.42, 14)


def find_people(
    records: pl.DataFrame, analyser: Analyser, model: TopicModel | None, workers: Workers
) -> pl.Series:
    """Each record's author: the fullest spelling of the name, and a number."""
    parsed = {typed: Name.parse(typed) for typed in records["name"].unique()}
    names = [parsed[typed] for typed in records["name"]]
    evidence = gather_evidence(records, names, analyser, model)
    people = _People(names, records["paper"].to_list())
    for chance in workers.progress(CHANCES, "Grouping"):
        leaders, groups = np.unique(people.leaders(), return_inverse=True)
        small, large, signals = pair_signals(evidence, groups, workers)
        odds = log_odds(signals)
        order = np.argsort(-odds, kind="stable")[: np.count_nonzero(odds > np.log(chance / (1 - chance)))]
        pairs = leaders[np.column_stack([small[order], large[order]])]
        people.join(pairs.ravel().tolist(), pairs[:, ::-1].ravel().tolist())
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
