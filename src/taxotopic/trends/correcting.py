"""Correcting the curves with a checked sample, as `count` corrects a whole corpus."""

import operator
from dataclasses import replace
from functools import reduce

import numpy as np
import polars as pl
from scipy.sparse import csr_array

from taxotopic.counting.census import Census
from taxotopic.counting.intervals import Shares
from taxotopic.counting.nesting import nested
from taxotopic.counting.sample import Checked
from taxotopic.counting.shares import checked_shares, overlaps_of
from taxotopic.errors import InputError, log
from taxotopic.trends.calendar import places_in
from taxotopic.trends.results import Trends
from taxotopic.trends.settings import TRACKING


def corrected(
    curves: list[Trends], parts: list[tuple[pl.DataFrame, Census]], sample: Checked
) -> list[Trends]:
    """`curves` are the whole corpus's and then each group's. Each part is a shard's census, with the
    `period` and `group` of its rows.

    An interval rests on its own period's checked documents alone, so it holds however the tagger's
    mistakes change over time. Those are too few for a steady curve. So the model's curve is first scaled to
    the topic's corrected size, and then moves towards a period's own estimate as far as that has checks.
    """
    whole, *groups = curves
    count, topics = len(whole.periods), len(whole.tree)
    if count * topics * len(curves) > TRACKING.most_checked_cells:
        raise InputError(
            f"--checked would give {count * topics * len(curves):,} intervals; the limit is "
            f"{TRACKING.most_checked_cells:,}. Choose a longer --every."
        )
    slices = pl.concat([rows for rows, _ in parts])
    places = places_in(whole.periods, slices["period"])
    is_dated = places >= 0

    def estimates(
        targets: np.ndarray, is_kept: np.ndarray, height: int, quiet: bool = True
    ) -> tuple[Shares, np.ndarray]:
        return _estimates(
            [census for _, census in parts], np.where(is_kept, targets, height), height, sample, quiet
        )

    by_period, checks = estimates(places, is_dated, count, quiet=False)
    if not checks.any():
        raise InputError(f"{sample.place} has no row for measuring whose document has a date. Check some.")
    _tell(by_period, checks, whole)
    # Later periods had no part in the sample, and leave the scales as they were.
    end = int(np.flatnonzero(checks)[-1]) + 1
    pooled = estimates(0 * places, is_dated & (places < end), 1)[0].share[0]
    overlaps = np.any([overlaps_of(census, sample) for _, census in parts], axis=0)
    scales = _scales(whole, end, pooled, TRACKING.trusted_hits / checks.sum(), overlaps)
    results = [_blended(whole, scales, by_period, checks, overlaps)]
    if groups:
        shares, checks = estimates(slices["group"].to_numpy() * count + places, is_dated, count * len(groups))
        for number, group in enumerate(groups):
            own = slice(number * count, (number + 1) * count)
            results.append(
                _blended(group, scales, Shares(*(values[own] for values in shares)), checks[own], overlaps)
            )
    return results


def _estimates(
    censuses: list[Census], targets: np.ndarray, height: int, sample: Checked, quiet: bool
) -> tuple[Shares, np.ndarray]:
    """The shares (`height` × topics) and the checked documents of each target. `height` itself is none."""
    filled, compact = np.unique(targets, return_inverse=True)
    by_shard = np.split(compact, np.cumsum([len(census.sizes) for census in censuses])[:-1])
    parts = (census.regrouped(own, len(filled)) for census, own in zip(censuses, by_shard, strict=True))
    census = reduce(operator.add, parts)
    shares = np.zeros((3, height + 1, census.tagged.shape[1]), np.float32)
    shares[2] = 1
    for target, found in zip(filled, checked_shares(census, sample, quiet=quiet), strict=True):
        shares[:, target] = found
    checks = np.bincount(filled[census.checked["group"].to_numpy()], minlength=height + 1)
    return Shares(*shares[:, :height]), checks[:height]


def _scales(whole: Trends, end: int, pooled: np.ndarray, trust: float, overlaps: np.ndarray) -> np.ndarray:
    """For each topic, the factor on its odds that takes the model's curve up to `end` to the `pooled` share.

    A period that its topics fill has no room for them to grow, so further rounds make up for that elsewhere.
    """
    totals = whole.totals[:end]
    curves, weights = whole.popularity[:end].toarray() / np.maximum(totals, 1)[:, None], totals / totals.sum()
    scales = (pooled + trust) / (weights @ curves + trust)
    wanted = scales * (weights @ curves)
    for _ in range(TRACKING.scaling_rounds):
        scaled = Shares(_scaled(curves, scales), np.zeros_like(curves), np.ones_like(curves))
        scales *= (wanted + trust) / (weights @ nested(scaled, whole.tree, overlaps).share + trust)
    return scales


def _scaled(shares: np.ndarray, scales: np.ndarray) -> np.ndarray:
    """Odds are multiplied, since a topic that has most of a period cannot grow as a rare one can."""
    shares = np.minimum(shares, 1)
    return scales * shares / (1 - shares + scales * shares + 1e-12)


def _blended(
    curve: Trends, scales: np.ndarray, own: Shares, checks: np.ndarray, overlaps: np.ndarray
) -> Trends:
    totals, weights = curve.totals[:, None], (checks / (checks + TRACKING.trusted_checks))[:, None]
    modelled = _scaled(curve.popularity.toarray() / np.maximum(totals, 1), scales)
    share = ((1 - weights) * modelled + weights * own.share).clip(own.low, own.high)
    sizes, low, high = (each * totals for each in nested(own._replace(share=share), curve.tree, overlaps))
    return replace(curve, popularity=csr_array(sizes), bounds=(low, high))


def _tell(shares: Shares, checks: np.ndarray, whole: Trends) -> None:
    has_documents = whole.totals > 0
    usual = np.median((shares.high - shares.low)[has_documents].max(axis=1)) / 2
    advice = "" if whole.every == "year" else " A longer --every narrows it."
    log.info(
        f"Corrected by {checks.sum():,} checked documents, taken as a random sample. In a usual "
        f"{whole.every} the widest 95% interval is ±{100 * usual:.0f} points.{advice}"
    )
    if lacking := np.count_nonzero(has_documents & (checks == 0)):
        log.warning(
            f"No document is checked in {lacking:,} of {has_documents.sum():,} {whole.every}s. "
            "Their intervals run from 0 to 1."
        )
