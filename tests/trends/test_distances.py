"""Dynamic time warping, against the values of dtaidistance's `dtw.distance` with `window=band + 1`."""

import pytest

from taxotopic.evaluation.distances import dtw_distance


@pytest.mark.parametrize(
    ("found", "gold", "expected"),
    [
        ([0, 1, 5, 2, 0, 0, 1, 0], [0, 0, 0, 1, 6, 2, 0, 1], [1.374461786, 1.012974004, 0.168591637]),
        ([3, 0, 0, 0, 0, 1], [0, 0, 0, 0, 3, 1], [1.341640786, 1.140175425, 1.140175425]),
        ([1, 2], [2, 1], [0.632455532] * 3),
        ([4, 1, 0, 2, 7, 3, 0, 0, 5], [1, 4, 4, 0, 2, 6, 6, 1, 0], [1.118947009, 0.712979278, 0.6356735]),
    ],
)
def test_warping_within_a_band(found, gold, expected):
    assert [dtw_distance(found, gold, band=band) for band in range(3)] == pytest.approx(expected)
