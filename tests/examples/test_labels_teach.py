"""Labels change the tags of texts that were not labelled."""

import numpy as np
import polars as pl
import pytest

from taxotopic.corpus import Shard
from taxotopic.tagging.learning.placing import rows_for
from taxotopic.text import Analyser


def labels(docs, count, **topics):
    """The first `count` texts of each kind, with the topic that is given for the kind."""
    some = docs.filter(pl.col("kind").is_in(list(topics))).group_by("kind", maintain_order=True).head(count)
    return some.select("text", topic=pl.col("kind").replace_strict(topics))


def share(model, docs, kind, topic, **options):
    """Of the kind's last texts, which are never examples."""
    tags = model.classify(docs.filter(kind=kind).tail(20).select("id", "text"), **options)["topic"]
    return tags.eq_missing(topic).mean()


def test_labels_overrule_a_misleading_title(fit, docs):
    assert share(fit(), docs, "pageant", "harbour", leaf=True) == 1
    model = fit(labels(docs, 12, pageant="theatre", harbour="harbour"))
    assert share(model, docs, "pageant", "theatre") > 0.9
    assert share(model, docs, "harbour", "harbour") == 1


def test_one_wrong_label_does_not_spread(fit, docs):
    model = fit(labels(docs, 1, orchard="theatre"))
    assert share(model, docs, "orchard", "orchard") == 1


@pytest.mark.parametrize("denial", ["none", "not harbour"])
def test_a_denial_reaches_like_texts(fit, docs, denial):
    assert share(fit(), docs, "ledger", "harbour") > 0.9
    model = fit(labels(docs, 25, ledger=denial, harbour="harbour"))
    assert share(model, docs, "ledger", "harbour") < 0.1
    assert share(model, docs, "harbour", "harbour") == 1


def test_none_alone_leaves_the_other_texts_their_tags(fit, docs):
    model = fit(labels(docs, 30, ledger="none"))
    assert share(model, docs, "ledger", None) > 0.9
    assert share(model, docs, "orchard", "orchard") == 1


def test_answers_to_a_sheet_show_that_every_text_has_a_topic_where_picked_ones_do_not(fit, docs):
    """`for` marks the rows that `review` drew. If none of those lacks a topic, few other texts do."""
    picked = labels(docs, 15, orchard="orchard", harbour="harbour", theatre="theatre")
    drawn = picked.with_columns(pl.lit("teaching").alias("for"))
    skipping = drawn.with_columns(topic=pl.when(pl.int_range(pl.len()) % 3 > 0).then("topic"))
    shifts = [
        fit(examples).handle.fitted.method.calibration.relevance.offsets.mean()
        for examples in (picked, drawn, skipping, skipping.drop("for"))
    ]
    assert shifts[1] > shifts[0] and shifts[2] == shifts[3]


def test_labels_that_disagree_lower_the_scores(fit, docs):
    orchard = docs.filter(kind="orchard")

    def score(topics):
        examples = orchard.head(36).select("text", topic=pl.Series(topics * 12))
        return fit(examples).classify(orchard.tail(20).select("id", "text"))["score"].mean()

    assert score(["orchard", "harbour", "theatre"]) < 0.7 < 0.9 < score(["orchard"] * 3)


def test_a_lone_example_leaves_no_vector_of_its_own(fit, docs):
    examples = pl.DataFrame({"text": ["apple plum actor script invoice audit"], "topic": ["sundry"]})
    fitted = fit(examples, topics=("orchard", "harbour", "theatre", "sundry")).handle.fitted
    shard = Shard(examples.select("text", id=pl.lit("")), fitted.analyser)
    vector = next(fitted.posteriors(shard)).batch.vectors[0]
    for directions in (fitted.method.directions.vectors, fitted.method.calibration.relevance.directions):
        cosines = directions @ vector / (np.linalg.norm(directions, axis=1) * np.linalg.norm(vector) + 1e-9)
        assert np.abs(cosines).max() < 0.9


def test_an_example_among_the_documents_keeps_its_row():
    def shard(*texts):
        return Shard(pl.DataFrame({"id": [""] * len(texts), "text": texts}), Analyser("en"))

    rows, new = rows_for(shard("a new text", "Ripe plums!"), shard("boats", "ripe plums", "ripe plums"), 3)
    assert rows.tolist() == [3, 1]
    assert new.text_column.to_list() == ["a new text"]
