"""The same input gives the same result, however the work is arranged."""

import json
import os
import pickle
import subprocess
import sys

import numpy as np
import polars as pl
import pytest

import taxotopic as tt
from taxotopic.corpus import collection

METHODS = ["default", "thesis"]


@pytest.mark.parametrize("method", METHODS)
def test_the_number_of_threads_changes_no_byte(folder, contents, monkeypatch, method):
    monkeypatch.setattr(collection, "SHARD_DOCUMENTS", 50)
    for threads in (1, 2, 8):
        model = tt.fit("topics.txt", "news.csv", output=f"{threads}/model", method=method, threads=threads)
        model.classify("news.csv", top=2, output=f"{threads}/labels.csv", threads=threads)
        model.track("news.csv", method=method, output=f"{threads}/trends.csv", threads=threads)
    assert contents("1") == contents("2") == contents("8")


def test_the_hash_seed_changes_no_byte(command, contents):
    line = "run topics.txt news.csv --examples corrections.csv --reference next-week.csv --every week -o"
    assert command(f"{line} here").status == 0
    for seed in ("1", "2"):
        arguments = [sys.executable, "-m", "taxotopic", *line.split(), seed]
        subprocess.run(arguments, check=True, env=os.environ | {"PYTHONHASHSEED": seed})
    assert contents("here") == contents("1") == contents("2")


@pytest.mark.parametrize("method", METHODS)
def test_a_tag_depends_only_on_the_model_and_the_text(folder, news, method):
    model = tt.fit("topics.txt", news, method=method, output="model")
    expected = model.classify(news)
    model.classify(["quokka floods zeppelin"] * 20)
    assert model.classify(news.reverse()).reverse().equals(expected)
    assert pl.concat(model.classify(news[row]) for row in range(30)).equals(expected[:30])
    assert tt.load("model").classify(news).equals(expected)
    assert pickle.loads(pickle.dumps(model)).classify(news).equals(expected)


def test_a_long_batch_repeats_a_short_ones_tags(model, news):
    texts = news["text"].to_list()
    once, often = (model.classify(texts * times).drop("id") for times in (1, 40))
    assert often.equals(pl.concat([once] * 40))


@pytest.mark.parametrize("method", METHODS)
def test_shuffling_the_taxonomy_changes_nothing(model, news, method):
    table = model.taxonomy.to_frame()
    first, second = (
        tt.fit(rows, news, method=method) for rows in (table, table.sample(fraction=1, shuffle=True, seed=1))
    )
    assert first.taxonomy.ids != second.taxonomy.ids
    assert first.classify(news, top=2).equals(second.classify(news, top=2))
    assert first.topics().sort("topic").equals(second.topics().sort("topic"))


def test_the_users_ids_and_titles_are_in_every_output_and_ids_are_no_evidence(news):
    rows = [("007", "FLOODS (river)"), ("football", "Zeppelins"), ("1e3", "Airlines")]
    model = tt.fit(pl.DataFrame(rows, ["id", "title"], orient="row"), news)
    assert model.topics().select("topic", "title").rows() == rows
    assert model.track(news).select("topic", "title").rows()[:3] == rows
    assert set(model.classify(news).select("topic", "title").drop_nulls().rows()) == {rows[0], rows[2]}


def test_a_saved_model_stands_alone_and_holds_no_pickle(folder, model):
    tt.fit("topics.txt", "news.csv", output="first", language="de")
    (folder / "topics.txt").unlink()
    moved = (folder / "first").rename(folder / "moved")
    assert tt.load(moved).taxonomy == model.taxonomy and tt.load(moved).language == "de"
    for path in moved.rglob("[!.]*.*"):
        if path.suffix == ".npy":
            assert np.load(path, allow_pickle=False).dtype != object
        else:
            assert json.loads(path.read_text())


def test_a_model_still_works_after_its_folder_is_replaced(folder, news):
    first = tt.fit("topics.txt", news, output="model")
    expected, loaded = first.classify(news), tt.load("model")
    tt.fit(["Film"], news, output="model")
    assert first.classify(news).equals(expected) and loaded.classify(news).equals(expected)
    assert tt.load("model").taxonomy.titles == ("Film",)
