"""What `classify` writes for a model with several topics a text."""

import polars as pl
import pytest

import taxotopic as tt
from taxotopic.errors import InputError

REVIEW = "The courier was rude, the box\n was torn; what a stink! And it cost 3.50 too"


@pytest.mark.parametrize("fast", [False, True])
def test_each_topic_gets_its_own_yes_or_no(fit, reviews, docs, fast):
    said = set(fit(fast=fast).classify(docs).select("id", "title").iter_rows())
    gold = set(reviews.select("id", "titles").explode("titles").iter_rows())
    assert 2 * len(said & gold) / (len(said) + len(gold)) > 0.95


def test_evidence_is_the_passage_and_the_best_tag_comes_first(model):
    tags = model.classify([REVIEW])
    assert dict(tags.select("title", "evidence").iter_rows()) == {
        "Delivery": "The courier was rude",
        "Packaging": "the box was torn",
        "Smell": "what a stink",
        "Price": "And it cost 3.50 too",
    }
    assert tags["rank"].to_list() == [1, 2, 3, 4] and tags["score"].is_sorted(descending=True)
    assert model.classify([REVIEW], top=2).equals(tags.head(2))


def test_a_long_clause_is_cut_around_its_word(model):
    assert (
        model.classify(["só " * 50 + "bitter" + " só" * 50])["evidence"][0]
        == "só " * 8 + "bitter" + " só" * 8
    )


def test_chinese_clauses_end_at_their_own_stops(fit):
    texts = ["价格太高了，包装也破了。", "价格还可以", "包装很好看"]
    tags = fit(["价格", "包装"], texts, language="zh", encoder="none").classify(texts[:1])
    assert set(tags["evidence"]) == {"价格太高了", "包装也破了"}


def test_a_text_with_no_topic_has_one_null_row(model):
    tags = model.classify(["", "qwertz", "a violin in the garden"])
    assert tags["rank"].to_list() == [1, 1, 1]
    assert tags.select("topic", "score", "evidence").null_count().row(0) == (3, 3, 3)
    assert model.classify(["a violin in the garden"], leaf=True)["topic"].null_count() == 0


def test_ancestors_are_implied(model, titles_of):
    assert titles_of(model, "service by the courier") == {"Delivery"}


def test_a_parent_is_the_tag_where_no_child_fits(model, titles_of):
    assert titles_of(model, "the service and the price") == {"Service", "Price"}
    assert titles_of(model, "the service and the price", leaf=True) == {"Price"}


def test_an_excluded_word_rules_out_only_its_topic(model, titles_of):
    assert titles_of(model, "a taste test, and the price") == {"Price"}


def test_names_alone_serve_without_an_encoder(fit, titles_of):
    assert titles_of(fit(encoder="none"), "price, taste and smell") == {"Price", "Taste", "Smell"}


def test_a_catch_all_gets_only_what_fits_no_sibling(fit, titles_of):
    model = fit(["Price", "Taste", "Smell", "Other"])
    assert titles_of(model, "a violin in the garden") == {"Other"}
    assert titles_of(model, "the cost of a violin in the garden") == {"Price"}


def test_a_catch_all_below_a_parent_gets_what_fits_only_that_parent(fit, titles_of):
    model = fit({"Service": ["Delivery", "Packaging", "Other"], "Price": []})
    assert titles_of(model, "the service and the price") == {"Other", "Price"}
    assert titles_of(model, "service by the courier") == {"Delivery"}


@pytest.mark.parametrize("examples", [None, [("hedge", "Smell"), ("hedge garden", "Smell")]])
def test_tags_depend_only_on_the_saved_model_and_the_text(fit, docs, tmp_path, examples):
    whole = fit(output=tmp_path / "model", examples=examples).classify(docs)
    assert tt.classify(tmp_path / "model", docs).equals(whole)
    assert tt.classify(tmp_path / "model", docs[101]).equals(whole.filter(pl.col("id") == "r101"))
    assert fit(examples=examples, threads=2).classify(docs).equals(whole)


def test_the_thesis_refuses_it(fit):
    with pytest.raises(InputError, match="--multi"):
        fit(method="thesis", encoder=None)
