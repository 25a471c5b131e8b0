import subprocess
import sys
from datetime import date, timedelta

import numpy as np
import polars as pl
import pytest
from scipy.stats import ttest_rel
from sklearn.metrics import precision_recall_fscore_support

import taxotopic as tt
from taxotopic._runtime import storage
from taxotopic.evaluation.distances import dtw_distance, euclidean_distance
from taxotopic.evaluation.f1 import precision_recall_f1

TREE = tt.Taxonomy.read(
    {
        "id": list("sftp"),
        "parent": [None, "s", "s", None],
        "title": ["Sport", "Football", "Tennis", "Politics"],
    }
)
FOUND = pl.DataFrame(
    [
        ("1", 1, "f", "Sport > Football"),
        ("2", 2, "t", "Sport > Tennis"),
        ("2", 1, "f", "Sport > Football"),
        ("3", None, None, None),
        ("unjudged", 1, "p", "Politics"),
    ],
    ["id", "rank", "topic", "path"],
    orient="row",
)
GOLD = {"id": ["1", "2", "3"], "labels": [["f", "p"], ["t"], ["p"]]}


@pytest.mark.parametrize("average", ["micro", "macro"])
def test_f1_agrees_with_scikit_learn(average):
    found, gold = np.random.default_rng(0).random((2, 40, 6)) < 0.3
    found[:, 0] = gold[:, 1] = False
    sides = (pl.DataFrame(np.argwhere(side), ["id", "topic"]) for side in (found, gold))
    expected = precision_recall_fscore_support(gold, found, average=average, zero_division=0)[:3]
    assert tuple(precision_recall_f1(*sides, macro=average == "macro").values()) == pytest.approx(expected)


@pytest.mark.parametrize(
    "gold",
    [
        GOLD,
        {"Label": ["football; Politics", "Sport > Tennis", "p"]},
        {"id": [1, 1, 2, 3], "topic": list("fptp")},
        {"id": [1, 2, 3], "labels": ["['f', 'p']", "['t']", '["p"]']},
    ],
)
@pytest.mark.parametrize("taxonomy", [None, TREE])
def test_labels_worked_out_on_paper(gold, taxonomy):
    result = tt.evaluate("labels", FOUND, gold, taxonomy=taxonomy)
    micro = result.measures.filter(average="micro").select("precision", "recall").to_numpy()
    assert micro == pytest.approx(np.array([(1 / 2, 1 / 4), (3 / 4, 3 / 6), (2 / 3, 2 / 4), (4 / 5, 4 / 6)]))
    assert set(result.details.rows()) == {("Sport > Tennis", "Sport > Football", 1), ("Politics", None, 1)}


def test_labels_that_do_not_fit(caplog):
    with pytest.raises(tt.InputError, match="none of its documents"):
        tt.evaluate("labels", FOUND, {"id": ["x"], "labels": ["f"]})
    with pytest.raises(tt.InputError, match="no topic 'Golf'"):
        tt.evaluate("labels", FOUND, {"labels": ["Golf"]}, taxonomy=TREE)
    result = tt.evaluate("labels", FOUND, {"id": ["3", "lost"], "labels": ["Golf", None]})
    assert result.measures["f1"].to_list() == [0] * 4
    assert "'lost'" in caplog.text
    assert "--taxonomy" in caplog.text


def test_the_command_takes_the_hierarchy_from_a_model(tmp_path):
    storage.save(tmp_path / "model", "model", {"taxonomy": TREE.to_json()}, {"unused": np.zeros(1)})
    FOUND.drop("path").write_csv(tmp_path / "found.csv")
    pl.DataFrame(GOLD).write_parquet(tmp_path / "gold.parquet")
    command = ["evaluate", "labels", "found.csv", "gold.parquet", "--taxonomy", "model", "--top", "1"]
    done = subprocess.run(
        [sys.executable, "-m", "taxotopic", *command], cwd=tmp_path, capture_output=True, text=True
    )
    assert "1,hierarchical,micro,0.75,0.5,0.6\n" in done.stdout
    assert "'Sport > Tennis' as 'Sport > Football'" in done.stderr


def test_search_worked_out_on_paper(tmp_path):
    (tmp_path / "qrels.txt").write_text("1 0 a 1\n1 0 b 0\n1 0 c 2\n\n2\t0\ta\t1\r\n3 0 a 1\n")
    (tmp_path / "run.trec").write_text(
        "1 Q0 a 1 3 x\n1 Q0 b 2 2 x\n1 Q0 c 3 1 x\n2 Q0 a 1 1 x\n9 Q0 a 1 1 x\n"
    )
    (tmp_path / "other.csv").write_text("query;id;score\n1;b;0,5\n1;a;0,25\n2;a;1\n3;b;1\n")
    files = tmp_path / "run.trec", tmp_path / "qrels.txt"
    result = tt.evaluate("search", *files, against=tmp_path / "other.csv", measure="AP")
    ours, theirs = [(1 + 2 / 3) / 2, 1, 0], [1 / 4, 1, 0]
    assert result.details["value"].to_list() == pytest.approx(ours)
    means = np.mean(ours), np.mean(theirs)
    assert result.measures.row(0)[1:] == pytest.approx(
        (*means, means[0] - means[1], ttest_rel(ours, theirs).pvalue)
    )
    for name in ("Best", "P@0", "P(cutoff=0)", "P(2)"):
        with pytest.raises(tt.InputError, match=r"--measure .* cannot be computed"):
            tt.evaluate("search", *files, measure=name)
    with pytest.raises(tt.InputError, match=r"line 1 .*TREC"):
        tt.evaluate("search", *reversed(files))


def test_a_measure_may_have_parameters(monkeypatch):
    monkeypatch.setattr("ir_measures.util._ast_to_value", None)  # It fails on Python 3.14.
    run = {"query": ["oil", "oil"], "id": ["a", "b"], "rank": [1, 2]}
    qrels = {"query": ["oil", "oil"], "id": ["a", "b"], "relevance": [1, 2]}
    result = tt.evaluate("search", run, qrels, measure=["P@2", "P(rel=2)@2", "IPrec(rel=1)@0.5"])
    assert result.measures["value"].to_list() == [1, 0.5, 1]


def test_warping_forgives_a_shift_of_two_periods_but_not_three():
    peaks = np.eye(12)
    assert dtw_distance(5 * peaks[4], peaks[6]) == 0
    assert dtw_distance(peaks[4], peaks[7]) == pytest.approx(2**0.5)
    assert euclidean_distance([3, 4], [40, 30]) == pytest.approx(0.2 * 2**0.5)
    assert euclidean_distance([0, 0], [1, 2]) == 2**0.5


def test_trends_against_curves_and_against_dated_labels():
    weeks = [date(2024, 1, 1) + timedelta(weeks=week) for week in range(3)]
    found = {"period": weeks * 2, "topic": list("sssfff"), "popularity": [2.0, 0, 2, 0, 0, 7]}
    labels = {"date": ["2024-01-07", "17 January 2024", None], "labels": ["Football", "f;t", "f"]}
    result = tt.evaluate("trends", found, labels, taxonomy=TREE)
    assert result.details["topic"].to_list() == ["s", "f", "t"]
    assert result.details["euclidean"].to_list() == pytest.approx([0, (2 - 2**0.5) ** 0.5, 2**0.5])
    assert tt.evaluate("trends", found, found).measures.rows() == [("euclidean", 0), ("dtw", 0)]
