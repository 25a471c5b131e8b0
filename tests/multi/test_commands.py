"""The other commands follow: a document counts once in each of its topics, and once in their parent."""

import polars as pl
import pytest

import taxotopic as tt
from taxotopic._runtime.workers import Workers
from taxotopic.api.corpora import collect
from taxotopic.api.surveying import survey


@pytest.fixture(scope="module")
def sizes(model, docs):
    """Each topic's number of documents, in the taxonomy's order."""
    tags = model.classify(docs).drop_nulls("path")
    paths = model.taxonomy.paths
    return [tags.filter(pl.col("path").str.starts_with(path))["id"].n_unique() for path in paths]


def test_counts_agree(model, docs, sizes):
    assert sizes[0] < sizes[1] + sizes[2]
    assert tt.count(model, docs)["documents"].to_list() == sizes
    assert model.topics()["documents"].to_list() == sizes
    assert list(model.classify(docs, wide=True).drop("id").sum().row(0)) == sizes


def test_checked_shares_hold_the_truth(model, reviews, docs):
    checked = reviews.head(90).select("id", topic=pl.col("titles").list.join(";"))
    price = tt.count(model, docs, checked=checked).row(by_predicate=pl.col("title") == "Price", named=True)
    assert price["low"] <= reviews["titles"].list.contains("Price").mean() <= price["high"]


def test_run_tracks_each_topic(folder, docs, sizes, tmp_path):
    model = tt.run(
        folder / "topics.txt", docs, tmp_path, multi=True, encoder=folder / "encoder", language="en"
    )
    assert len(pl.read_csv(tmp_path / "labels.csv")) == len(model.classify(docs)) > len(docs)
    totals = dict(
        pl.read_csv(tmp_path / "trends.csv").group_by("topic").agg(pl.sum("popularity")).iter_rows()
    )
    assert [totals[topic] for topic in model.taxonomy.ids] == pytest.approx(sizes, rel=0.1)


def test_the_report_shows_each_topic_with_its_own_documents(model, docs, sizes):
    more = docs.vstack(docs.head(1).with_columns(id=pl.lit("odd"), text=pl.lit("qwertz")))
    with Workers(1) as workers:
        findings, _ = survey(model.handle, collect(more, "en", {}, workers), None, 0, workers)
    assert findings.sizes[model.handle.fitted.tree.number_of].tolist() == sizes
    assert findings.whole.untagged == 1
    assert all(evidence in text for evidence, text in findings.typical.select("evidence", "text").iter_rows())


def test_review_suggests_all_the_tags(model, docs):
    sheet = tt.review(model, docs, size=30, for_="teaching")
    counts = dict(model.classify(docs)["id"].value_counts().iter_rows())
    assert [len(names.split("; ")) for names in sheet["suggested"]] == [counts[name] for name in sheet["id"]]


def test_compare_shows_what_a_single_tag_missed(model, fit, docs, sizes):
    changes = tt.compare(fit(multi=False), model, docs)
    assert sorted(changes["after"]) == sorted(sizes) and (changes["gained"] > changes["lost"]).all()
