"""`evaluate labels` on the shared table of labels, and its figures for each topic."""

import polars as pl
import pytest
from scipy.stats import binomtest

import taxotopic as tt

TREE = tt.Taxonomy.read(["Sport > Golf", "Sport > Judo", "Wine"])
FOUND = {"id": list("12345"), "topic": ["Golf", "Golf", "Golf", "Judo", None]}


def scored(gold, **options):
    return tt.evaluate("labels", FOUND, gold, taxonomy=TREE, **options)


def test_each_topic_has_exact_intervals():
    scored({"topic": ["Golf", "Golf", "Judo", "none", "Golf; Judo"]}, topics="topics.csv")
    sport, golf, _, wine = pl.read_csv("topics.csv").rows()
    assert sport[2:5] == (4, 4, 3)
    assert golf[2:] == pytest.approx((3, 3, 2, *(2 / 3, *binomtest(2, 3).proportion_ci()) * 2), abs=1e-4)
    assert wine[2:] == (0, 0, 0, None, 0, 1, None, 0, 1)


def test_an_empty_topic_means_none_except_in_a_sheet():
    gold = {"id": ["1.0", "2"], "topic": ["Golf", None]}
    assert scored(gold).measures["precision"][0] == 0.5
    assert scored(gold | {"for": ["measuring"] * 2}).measures["precision"][0] == 1


def test_rows_for_teaching_and_mere_exclusions_are_not_scored():
    gold = {"id": [1, 2, 3], "topic": ["Golf", "Wine", "not Wine"], "for": ["measuring", "teaching", None]}
    assert scored(gold).topics["found"].to_list() == [1, 1, 0, 0]


def test_gold_by_text_is_found_in_the_documents():
    result = scored([("A throw!", "Judo")], docs=["putt", "tee", "green", "a throw", "cork"])
    assert result.measures["f1"].to_list() == [1] * 4
