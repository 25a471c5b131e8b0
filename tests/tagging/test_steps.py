"""Combining, calibrating and deciding, each alone on numbers that can be checked by hand."""

import numpy as np
import pytest
from scipy.sparse import csr_array

import taxotopic as tt
from taxotopic._linalg.sparse import Csr
from taxotopic.tagging.calibrating import Calibration, Posterior, Relevance
from taxotopic.tagging.combining import NEVER, rank
from taxotopic.tagging.deciding import decide
from taxotopic.tagging.features.words import Batch
from taxotopic.tagging.scorers import Fixed
from taxotopic.tagging.scorers.directions import Directions
from taxotopic.tagging.tree import Tree

TREE = Tree(tt.Taxonomy.read(["Art", "Sport > Golf", "Sport > Polo"]))
ART, SPORT, GOLF, POLO, ALL_SPORT = range(5)  # The last is the column of Sport's subtree.


def sparse(rows):
    return Csr.of(csr_array(np.array(rows, np.float32)))


def batch_of(*lengths):
    """Documents that have the only word so many times."""
    words, count = sparse([[length] for length in lengths]), len(lengths)
    return Batch(0, words, words, sparse([[0]] * count), np.array(lengths, float), np.zeros((count, 1), "f"))


def ranked(*opinions, biases=(0, 0, 0, 0), length=1):
    scorers = [Fixed(sparse([[opinion.get(column, 0) for column in range(5)]])) for opinion in opinions]
    topics, scores = rank(batch_of(length), scorers, np.array(biases, np.float32), TREE, 10)
    return [(topic, score) for topic, score in zip(topics[0], scores[0], strict=True) if topic >= 0]


def test_scorers_and_biases_add_up():
    found = ranked({ART: 3, GOLF: 2}, {GOLF: 2, POLO: -1}, biases=(0, 0.5, 0, 0))
    assert found == [(GOLF, 4), (ART, 3), (SPORT, 0.5), (POLO, -1)]


def test_a_subtree_lifts_all_its_topics():
    assert ranked({ART: 2, GOLF: 1, POLO: 0.5, ALL_SPORT: 3}) == [
        (GOLF, 4),
        (POLO, 3.5),
        (SPORT, 3),
        (ART, 2),
    ]


def test_a_barred_topic_and_a_wordless_document_are_not_ranked():
    assert ART not in dict(ranked({ART: 9}, biases=(NEVER, 0, 0, 0)))
    assert ranked({ART: 9}, length=0) == []


def calibrated(relevance, catch_alls=(-1,) * 5, leaves_only=False):
    """The posterior where Golf is a step ahead of Art. `relevance` has each topic's log odds."""
    none, zeros = sparse([[0] * 4]), np.zeros(4, np.float32)
    regions = Directions(np.zeros((1, 1), np.float32))
    offsets = np.array(relevance, np.float32)
    judge = Relevance(none, none, zeros, zeros[:, None].copy(), zeros, offsets, regions, zeros[None])
    topics, scores = np.array([[GOLF, ART]], np.int32), np.array([[5, 4]], np.float32)
    calibration = Calibration(judge, np.log(3), 1.0, np.array(catch_alls, np.int32))
    found = calibration.posterior(batch_of(1), topics, scores, 0 * scores, TREE, leaves_only)
    return dict(zip(found.topics[0].tolist(), found.chances[0].tolist(), strict=True)), found.belongs[0]


def test_gaps_give_the_chances_and_the_best_topics_relevance_gives_belonging():
    chances, belongs = calibrated([-9, -9, np.log(4), -9])
    assert (chances[GOLF], chances[ART], belongs) == pytest.approx((0.75, 0.25, 0.8), abs=1e-4)


def test_a_document_far_from_its_leaf_may_belong_to_the_parent():
    chances, belongs = calibrated([0, 4, -4, 0])
    assert chances[SPORT] > 0.9 and belongs > 0.9 and sum(chances.values()) == pytest.approx(1)
    assert SPORT not in calibrated([0, 4, -4, 0], leaves_only=True)[0]
    assert calibrated([4, -4, -4, 4])[1] < 0.1


def test_a_catch_all_takes_the_chance_of_fitting_no_sibling():
    chances, belongs = calibrated([0, 4, -4, 0], catch_alls=(-1, POLO, -1, -1, -1))
    assert chances[POLO] > 0.9 and belongs > 0.9


def decided(chances, belongs=1.0, **options):
    topics, shares = np.array([list(chances)], np.int32), np.array([list(chances.values())], np.float32)
    tags = decide(Posterior(topics, shares, np.array([belongs], np.float32), 0 * shares), TREE, **options)
    return tags.topics.tolist(), tags.scores.round(3).tolist()


def test_the_decision_is_a_leaf_a_parent_or_none():
    assert decided({GOLF: 0.8, POLO: 0.1, ART: 0.1}, 0.9) == ([GOLF], [0.72])
    assert decided({ART: 0.4, GOLF: 0.3, POLO: 0.3}) == ([SPORT], [0.6])
    assert decided({GOLF: 1.0}, 0.1)[0] == [-1]


def test_leaf_ignores_belonging_and_top_goes_on_to_the_next():
    assert decided({ART: 0.4, GOLF: 0.35, POLO: 0.25}, 0.1, leaf=True) == ([ART], [0.4])
    assert decided({GOLF: 0.7, ART: 0.299, POLO: 0.001}, top=3) == ([GOLF, ART], [0.7, 0.299])
