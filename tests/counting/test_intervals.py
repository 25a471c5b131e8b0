"""The intervals' coverage, by simulation. Each column is another random sample of the same corpus."""

import numpy as np
import pytest
from scipy.sparse import csr_array
from scipy.stats import binomtest

from taxotopic.counting.intervals import corrected_shares, documents_to_check

SIZE, DRAWS = 2000, 600
TAGGERS = {"good": (0.98, 0.002), "fair": (0.7, 0.05), "blind": (0, 0), "perverse": (0.1, 0.9)}
SAMPLES = np.random.default_rng(0).random((DRAWS, SIZE)).argsort(axis=1).T


def simulated(share, tagger, checked):
    truth = (np.arange(SIZE) < share * SIZE).astype(float)
    chances = 0.9 * (np.random.default_rng(1).random(SIZE) < np.where(truth, *TAGGERS[tagger]))
    sample = (csr_array(each[SAMPLES[:checked]]) for each in (truth, chances))
    return corrected_shares(*sample, np.full(DRAWS, chances.sum()), SIZE)


@pytest.mark.parametrize("checked", [1, 5, 30, 200])
@pytest.mark.parametrize("tagger", TAGGERS)
def test_intervals_hold(tagger, checked):
    for share in (0.002, 0.02, 0.2, 0.5, 0.97):
        found, low, high = simulated(share, tagger, checked)
        assert ((low <= share) & (share <= high)).mean() > 0.925
        assert ((low <= found) & (found <= high)).all()


def test_a_good_tagger_narrows_them_and_a_bad_one_does_no_harm():
    exact = np.ptp(binomtest(60, 200).proportion_ci())
    for tagger, most in (("good", 0.5), ("perverse", 1)):
        found, low, high = simulated(0.3, tagger, 200)
        assert (high - low).mean() < most * exact and found.mean() == pytest.approx(0.3, abs=0.005)


def test_a_whole_corpus_that_is_checked_leaves_no_doubt():
    assert np.allclose(simulated(0.2, "fair", SIZE), 0.2)


@pytest.mark.parametrize("margin", [0.05, 0.2])
def test_the_advised_sample_reaches_its_margin(margin):
    _, low, high = simulated(0.5, "blind", documents_to_check(margin, SIZE))
    assert 0.85 * margin < (high - low).max() / 2 <= margin
