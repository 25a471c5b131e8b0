"""Each group's shares, from a census and a checked sample that may overlap the model's examples."""

from collections.abc import Iterator

import numpy as np
from scipy.sparse import csr_array
from scipy.special import bdtrc

from taxotopic.counting.census import Census
from taxotopic.counting.intervals import Shares, corrected_shares
from taxotopic.counting.nesting import nested, overlapping
from taxotopic.counting.sample import Checked
from taxotopic.errors import log
from taxotopic.io.files import quoted

_BY_CHANCE = 0.01  # An overlap of sample and examples that is less likely than this is no accident.
_SOME_TAGS = 3


def is_reused(census: Census) -> bool:
    """Whether more of the checked documents taught the model than chance explains."""
    overlap, rate = int(census.checked["is_taught"].sum()), census.taught / census.sizes.sum()
    return bool(overlap and bdtrc(overlap - 1, len(census.checked), rate) < _BY_CHANCE)


def checked_shares(census: Census, checked: Checked, *, quiet: bool = False) -> Iterator[Shares]:
    """One result for each group.

    Documents that taught the model are counted by their labels, and left out of the sample. That is fair
    if they are in it by chance. But if the sample's own mistakes were taught, its rest flatters the model,
    and only the whole sample without the model is fair. Unless the sample is known to be random, it may as
    well be a list of hard cases, so the interval then spans both estimates.
    """
    groups, is_taught = census.checked["group"].to_numpy(), census.checked["is_taught"].to_numpy()
    overlap, reused = int(is_taught.sum()), is_reused(census)
    is_random = checked.is_random[is_taught].all()
    taught = f"{checked.place}: {overlap:,} of {len(groups):,} checked documents taught the model"
    if reused and not quiet:
        effect = "the shares come from the sample alone" if is_random else "the intervals are wide"
        log.warning(
            f"{taught}, so {effect}. Draw a new sample with `review --for measuring` and another --seed."
        )
    elif overlap and not quiet:
        log.info(f"{taught}, and are left out of the sample.")
    if not quiet:
        _warn_of_unnamed(census, checked)
    overlaps = overlaps_of(census, checked)
    for group, size in enumerate(census.sizes.tolist()):
        rows = np.flatnonzero(groups == group)
        shares = _with_model(census, checked, group, rows)
        if reused and len(rows):
            nothing = csr_array((len(rows), len(shares.share)))
            alone = _estimate(checked, rows, nothing, np.zeros(len(shares.share)), size)
            spanning = Shares(
                shares.share, np.minimum(shares.low, alone.low), np.maximum(shares.high, alone.high)
            )
            shares = alone if is_random else spanning
        yield nested(shares, checked.tree, overlaps)


def overlaps_of(census: Census, checked: Checked) -> np.ndarray:
    """A checker may give a document several topics, even if the model gives it one."""
    return census.overlaps | overlapping(checked.surely, checked.tree)


def _warn_of_unnamed(census: Census, checked: Checked) -> None:
    is_named = (checked.surely + checked.perhaps).sum(axis=0) > 0
    unnamed = np.flatnonzero((census.tags.sum(axis=0) >= _SOME_TAGS) & ~is_named)
    if titles := [quoted(checked.tree.titles[topic]) for topic in unnamed]:
        log.warning(
            f"{checked.place} never names {', '.join(titles[:3])}{', …' * (len(titles) > 3)}, which the "
            "model gives to several of its documents. If a topic is newer than the answers, check again."
        )


def _with_model(census: Census, checked: Checked, group: int, rows: np.ndarray) -> Shares:
    rows = rows[~census.checked["is_settled"].to_numpy()[rows]]
    size = int(census.sizes[group])
    rest = size - int(census.settled[group])
    estimates = (
        _estimate(checked, rows, guesses[rows], expected[[group]].toarray()[0], rest)
        for guesses, expected in zip(census.guesses, census.expected, strict=True)
    )
    # One choice for all topics, since a choice for each would fit the sample's noise.
    best = min(estimates, key=lambda shares: (shares.high - shares.low).sum())
    known = census.known[[group]].toarray()[0]
    return Shares(*((known + rest * values) / size for values in best))


def _estimate(
    checked: Checked, rows: np.ndarray, guesses: csr_array, expected: np.ndarray, size: int
) -> Shares:
    surely, perhaps = checked.surely[rows], checked.perhaps[rows]
    if not perhaps.nnz:
        return corrected_shares(surely, guesses, expected, size)
    least, likely, most = (
        corrected_shares(truth, guesses, expected, size)
        for truth in (surely, surely + perhaps * guesses, surely + perhaps)
    )
    return Shares(likely.share.clip(least.low, most.high), least.low, most.high)
