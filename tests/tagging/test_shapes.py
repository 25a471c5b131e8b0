"""Inputs at the edge of what makes sense still give whole, well-formed results."""

from datetime import date

import polars as pl
import pytest

import taxotopic as tt

TITLES = ["Sport > Football", "Sport > Tennis", "Floods", "Vaccines"]
CHAIN = " > ".join(["Floods", *(f"Level{number}" for number in range(18)), "River"])
SHAPES = {
    "one topic": (["Floods"], slice(None)),
    "one document": (TITLES, slice(1)),
    "two documents": (TITLES, slice(2)),
    "no shared word": (TITLES, ["football striker", "tennis racket", "river floods", "oven"]),
    "only catch-alls": (["Other", "Miscellaneous"], slice(20)),
    "only a star": (["*", "Theme: *", "Floods: flo*"], slice(20)),
    "only markup": (TITLES, ["<p></p>", "<br>"]),
    "ten documents": (TITLES, slice(10)),
    "no title matches": (["Zeppelins", "Quokkas"], slice(None)),
    "only a parent matches": (["Floods > Zeppelins", "Floods > Quokkas"], slice(None)),
    "titles of punctuation": (["???", "!!!"], slice(None)),
    "titles of stop words": (["The", "of the", "Floods"], slice(None)),
    "a deep chain": ([CHAIN], slice(None)),
    "one word": (["Floods"], ["floods"]),
    "copies": (TITLES, ["football match goal"] * 50),
    "mostly empty": (TITLES, [""] * 30 + [None, "football club"]),
    "all excluded": (["Floods: -river"], ["floods river", "river floods again"]),
}


@pytest.fixture(params=["default", "thesis", "encoder", "fast"])
def how(request, encoder):
    """The options of each way to fit."""
    if request.param in ("default", "thesis"):
        return {"method": request.param}
    return {"method": "default", "encoder": encoder, "fast": request.param == "fast"}


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("shape", SHAPES)
def test_a_degenerate_input_gives_whole_tables(news, shape, how, tmp_path):
    titles, texts = SHAPES[shape]
    texts = news["text"].to_list()[texts] if isinstance(texts, slice) else texts
    table = pl.DataFrame({"text": texts, "date": date(2025, 3, 5)})
    tt.fit(titles, table, output=tmp_path, **how)
    model = tt.load(tmp_path)
    for options in ({}, {"leaf": True, "top": 1000}):
        tags = model.classify(table, **options)
        assert len(tags.filter(rank=1)) == len(texts)
        assert tags.drop_nulls("topic")["score"].is_between(0, 1).fill_null(False).all()
    assert model.topics(docs=table)["topic"].to_list() == list(model.taxonomy.ids)
    trends = model.track(table, method=how["method"])
    assert trends["total"].to_list() == [len(texts)] * len(model.taxonomy)
    assert trends["share"].is_between(0, 1).all()


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("count", [1, 12])
@pytest.mark.parametrize("source", ["examples", "reference"])
def test_examples_or_a_reference_need_no_documents(write, how, source, count):
    pairs = [(text, title) for title in ("Flood", "Opera") for text in write(title.lower(), count)]
    given = pairs if source == "examples" else [text for text, _ in pairs]
    model = tt.fit(["Flood", "Opera"], **{source: given}, **how)
    found = model.classify([pairs[0][0], pairs[-1][0], ""], leaf=True)
    assert found["title"].to_list() == ["Flood", "Opera", None]


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("label", ["none", "not Flood"])
def test_examples_may_only_say_what_a_text_is_not(how, label):
    model = tt.fit(["Flood", "Opera"], examples=[("flood of tears", label)], **how)
    assert model.classify(["flood of tears"])["title"][0] != "Flood"


def test_ten_documents_are_enough_to_run(write, tmp_path):
    texts = write("flood", 5) + write("opera", 5)
    model = tt.run(["Flood", "Opera"], texts, tmp_path)
    assert len(pl.read_csv(tmp_path / "labels.csv")) == 10
    assert model.classify(texts, leaf=True)["title"].to_list() == ["Flood"] * 5 + ["Opera"] * 5


def test_one_topic_is_told_from_the_rest(write, share):
    floods, others = write("flood"), write("opera") + write("baking")
    model = tt.fit(["Flood"], floods + others)
    assert share(model, floods, "Flood") > 0.9 and share(model, others, None) > 0.9


def test_the_leaf_of_a_deep_chain_is_reached(news):
    assert tt.fit([CHAIN, "Tennis"], news).classify(["the river floods"], leaf=True)["path"][0] == CHAIN
