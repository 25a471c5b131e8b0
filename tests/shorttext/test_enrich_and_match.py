"""`enrich` and `match`, with a model of three plain themes."""

import pickle
from collections import Counter

import numpy as np
import polars as pl
import pytest
from typer.testing import CliRunner

import taxotopic as tt
from taxotopic.cli.app import app
from taxotopic.corpus import merge
from taxotopic.shorttext.enrichment import Enricher

THEMES = ["kitchens baking ovens flour", "engines racing tyres fuel", "planets orbiting moons comets"]
ADS = pl.DataFrame({"id": ["007", "b", "c", "d"], "text": ["Cheap flour", "Tyres", "Moons", "Cheap ovens"]})


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    random, path = np.random.default_rng(0), tmp_path_factory.mktemp("short") / "lda"
    texts = [" ".join(random.choice(THEMES[row % 3].split(), 10)) for row in range(120)]
    tt.lda(texts, topics=3, iterations=60, output=path)
    return path


def topic_of(folder, word):
    return tt.LDA.load(folder).topics().filter(pl.col("words").str.contains(word))["topic"].item()


def test_enrich_keeps_every_row_and_adds_topics_in_proportion(folder):
    texts = ["The flour of kitchens, baking fuel", "", "the of", "zebras"]
    table = tt.enrich(folder, pl.DataFrame({"id": ["007", "b", "c", "d"], "text": texts}), scale=10)
    assert table["id"].to_list() == ["007", "b", "c", "d"]
    assert table["text"].to_list()[1:] == ["", "", "zebra"]
    words = table["text"][0].split(" ")
    assert words[:4] == ["flour", "kitchen", "bake", "fuel"]
    cooking, cars = (f"topic:{topic_of(folder, word)}" for word in ("flour", "fuel"))
    assert Counter(words[4:]) == {cooking: 8, cars: 3}
    assert cars not in tt.enrich(folder, texts, cutoff=0.3)["text"][0]
    assert tt.enrich(folder, texts[:1], scale=10)["text"][0] == table["text"][0]
    assert tt.enrich(folder, texts, scale=0)["text"][0] == "flour kitchen bake fuel"


def test_workers_get_a_saved_model_by_its_path(folder):
    enricher = Enricher(tt.LDA.load(folder).model, 0.01, 40)
    shard = merge(tt.Corpus.read(["flour", "moons"]).collection)
    sent = pickle.dumps(enricher)
    assert len(sent) < 1_000
    assert pickle.loads(sent)(shard).equals(enricher(shard))


@pytest.mark.parametrize("options", [{"cutoff": 5}, {"scale": -1}, {"scale": float("nan")}])
def test_enrich_refuses_senseless_options(folder, options):
    with pytest.raises(tt.InputError, match=next(iter(options))):
        tt.enrich(folder, ["flour"], **options)


def test_topics_match_a_page_that_shares_no_word(folder):
    assert tt.match(["racing engines"], ADS).is_empty()
    table = tt.match(["racing engines", "", "zebras", "flour for baking"], ADS, lda=folder)
    assert table.select("id", "match", "rank", "words").rows() == [
        ("1", "b", 1, ""),
        ("4", "007", 1, "flour"),
        ("4", "d", 2, ""),
    ]
    assert table["topics"][0].startswith(topic_of(folder, "tyres") + " (")


def test_without_topics_a_page_takes_on_the_words_of_its_best_ads():
    lent = 0.5 / 2**0.5  # "Cheap flour" lends both its words equally.
    cheap, flour = np.array([lent, 1 + lent]) / np.hypot(lent, 1 + lent)
    table = tt.match(["flour"], ADS)
    assert table["score"].to_list() == pytest.approx([(cheap + flour) / 2**0.5, cheap / 2**0.5], abs=1e-5)
    assert table.select("match", "words").rows() == [("007", "flour"), ("d", "")]


def test_without_topics_an_everyday_word_that_is_rare_in_ads_does_not_win():
    ads = ["Really", "Flour", "Flour", *(f"Item{number}" for number in range(20))]
    assert tt.match(["Really, flour"], ads)["match"].to_list() == ["2", "3", "1"]


@pytest.mark.parametrize("with_topics", [True, False])
def test_a_page_gets_the_same_ads_alone_as_in_any_batch(folder, with_topics):
    random, words = np.random.default_rng(0), " ".join(THEMES).split()
    pages, ads = ([" ".join(random.choice(words, 3)) for _ in range(count)] for count in (1_100, 200))
    index = tt.Ads(ads, lda=folder if with_topics else None)
    together = index.match(pages, top=3, threads=1)
    assert together.equals(index.match(pages, top=3, threads=3))
    assert together.filter(id="1000").drop("id").equals(index.match([pages[999]], top=3).drop("id"))


def test_a_model_in_another_language_is_refused(folder):
    with pytest.raises(tt.InputError, match="fitted on 'en'"):
        tt.match(["Mehl"], ADS, lda=folder, language="de")


def test_the_commands(folder, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    ADS.rename({"id": "sku", "text": "slogan"}).write_csv("ads.csv")
    pl.DataFrame({"text": THEMES}).write_csv("pages.csv")
    for arguments in (
        ["lda", "pages.csv", "--topics", "2", "--iterations", "5", "-o", "small"],
        ["enrich", str(folder), "pages.csv", "-o", "enriched.csv"],
        f"match pages.csv ads.csv --lda {folder} --ad-id sku --ad-text slogan --top 1 -o best.csv".split(),
    ):
        assert CliRunner().invoke(app, arguments, catch_exceptions=False).exit_code == 0
    assert tt.LDA.load("small").n_iter_ == 5
    assert pl.read_csv("enriched.csv")["text"].equals(tt.enrich(folder, THEMES)["text"])
    assert pl.read_csv("best.csv")["match"].to_list() == ["007", "b", "c"]
    tt.match(["moons"], ADS, top=1, output="best.csv")
    assert pl.read_csv("best.csv")["match"].to_list() == ["c"]


def test_a_word_is_enriched_alone_as_in_a_batch():
    random = np.random.default_rng(0)
    words = [f"word{number}" for number in range(300)]
    model = tt.LDA(20, iterations=20).fit([" ".join(random.choice(words, 10)) for _ in range(150)])
    assert [tt.enrich(model, [word])["text"][0] for word in words] == tt.enrich(model, words)[
        "text"
    ].to_list()
