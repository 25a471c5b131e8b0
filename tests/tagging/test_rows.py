"""What `classify` gives for each document, whatever form the documents come in."""

import re
import tracemalloc

import pandas as pd
import polars as pl
import pytest

import taxotopic as tt

COLUMNS = ["id", "rank", "topic", "title", "path", "score", "evidence"]
UNSEEN = {
    "Striker scores a late goal for the club": "Football",
    "Champion reaches the grand slam tournament on clay": "Tennis",
    "Lenders raise mortgage costs for savers": "Interest rates",
    "Pilots and passengers wait at the airport": "Airlines",
    "Second dose of the flu booster": "Vaccines",
    "Nurses and doctors need more beds": "Hospitals",
    "The river rises after heavy rain": "Floods",
    "Offshore electricity reaches the grid": "Wind power",
}


def test_new_texts_are_tagged_without_any_title_word(model):
    found = model.classify(list(UNSEEN))["title"]
    assert sum(title == wanted for title, wanted in zip(found, UNSEEN.values(), strict=True)) >= 7


def test_each_document_gets_one_row_with_its_own_id_in_order(model, command, folder):
    model.save("model")
    (folder / "few.csv").write_text("id,text\n9,football club\n007,\n1.50,zzz\nNA,river floods\n")
    done = command("classify model few.csv")
    table = pl.read_csv(done.out.encode(), infer_schema=False)
    assert table.columns == COLUMNS
    assert table["id"].to_list() == ["9", "007", "1.50", "NA"]
    assert table["title"].to_list() == ["Football", None, None, "Floods"]
    assert done.notes == [
        "few.csv: text from 'text', id from 'id'.",
        "Read 4 documents: 2 tagged, 1 untagged, 1 empty.",
    ]


@pytest.mark.parametrize("options", [{}, {"leaf": True}, {"top": 3}, {"leaf": True, "top": 3}])
def test_a_text_with_no_known_word_gets_no_topic(model, options):
    table = model.classify(["", None, "?!", "of the and", "quokka zeppelin"], **options)
    assert table.select("rank", "topic", "score", "evidence").rows() == [(1, None, None, None)] * 5


def test_no_documents_give_a_table_with_no_rows(model, news):
    for nothing in ([], news.clear()):
        table = model.classify(nothing)
        assert table.is_empty() and table.schema == model.classify(["floods"]).schema


def test_leaf_gives_a_leaf_even_to_texts_on_other_subjects(model, news):
    paths = model.classify(news, leaf=True)["path"]
    assert paths.str.contains(" > ").all() and paths.null_count() < 0.02 * len(news)


@pytest.mark.parametrize(
    "taxonomy",
    [["Football", "Tennis"], ["Sport > Football", "Sport > Tennis"], ["Sport > Football", "Tennis"]],
)
def test_top_gives_both_topics_of_a_mixed_text(write, taxonomy):
    model = tt.fit([*taxonomy, "Opera"], write("football") + write("tennis") + write("opera"))
    text = "football goal striker league keeper, and tennis racket serve volley"
    assert model.classify([text], top=3)["title"].head(2).sort().to_list() == ["Football", "Tennis"]


@pytest.mark.parametrize("leaf", [False, True])
def test_top_adds_distinct_topics_after_the_usual_first(model, news, leaf):
    table = model.classify(news, top=3, leaf=leaf)
    assert table.filter(rank=1).equals(model.classify(news, leaf=leaf))
    assert table["rank"].max() in (2, 3) and table["score"].drop_nulls().is_between(0, 1).all()
    for tags in table.drop_nulls("topic").partition_by("id"):
        assert tags["rank"].to_list() == list(range(1, len(tags) + 1))
        assert tags["score"].sum() < 1.001
        paths = [f"{path} > " for path in tags["path"]]
        assert sum(one.startswith(other) for one in paths for other in paths) == len(paths)


def test_a_huge_top_gives_each_leaf_once(model):
    table = model.classify([" ".join(UNSEEN)], top=10**30, leaf=True)
    assert len(table) == table["topic"].n_unique() == 8


def test_evidence_is_the_texts_own_telling_words(model):
    evidence = model.classify(["Museum hosts the striker in the league"])["evidence"][0].split(", ")
    assert set(evidence[:2]) == {"striker", "league"}
    assert not {"the", "in", "Museum", "football"} & set(evidence)


def test_shown_words_are_spelt_as_in_the_documents(model, news):
    written = set(re.findall(r"\w+", " ".join(news["text"]).lower()))
    shown = " ".join([*model.topics()["words"], *model.classify(news)["evidence"].drop_nulls()])
    assert set(re.findall(r"\w+", shown.lower())) <= written


@pytest.mark.parametrize(
    "convert", [pl.DataFrame.to_arrow, pl.DataFrame.to_pandas, pl.DataFrame.to_dicts, tt.Corpus.read]
)
def test_pandas_arrow_and_a_corpus_give_what_polars_gives(model, news, examples, convert):
    fitted = tt.fit(examples / "topics.txt", convert(news))
    assert fitted.classify(convert(news)).equals(model.classify(news))
    assert fitted.track(convert(news)).equals(model.track(news))


def test_a_pandas_series_may_have_gaps(model):
    titles = model.classify(pd.Series(["river floods", None, float("nan")], index=[5, 3, 1]))["title"]
    assert titles.to_list() == ["Floods", None, None]


def test_no_dense_array_of_documents_by_topics_is_built():
    topics, repeats = 2000, 15
    texts = [f"subject{number} detail{number} aspect{number}" for number in range(topics)] * repeats
    texts = pl.DataFrame({"text": texts})
    tt.fit(["subject0", "subject1"], texts[:50]).classify(texts[:50])  # Compiling has its own appetite.
    tracemalloc.start()
    try:
        model = tt.fit([f"subject{number}" for number in range(topics)], texts, threads=1)
        table = model.classify(texts, leaf=True, threads=1)
        _, peak = tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()
    assert (table["title"] == texts["text"].str.extract(r"(\w+)")).mean() > 0.95
    assert peak < 4 * len(texts) * topics
