import shutil
import signal
from pathlib import Path

import polars as pl
import pytest

import taxotopic as tt
from taxotopic._runtime import storage
from taxotopic.corpus import collection
from taxotopic.text import languages

pytestmark = pytest.mark.usefixtures("small_shards")


def rows(corpus):
    return pl.concat(shard.rows.with_columns(shard.text_column) for shard in corpus.collection)


def test_the_same_bytes_at_any_thread_count_and_from_any_format(tmp_path, made, contents):
    made(130).write_csv(tmp_path / "docs.csv")
    for threads, docs in ((1, made(130)), (2, tmp_path / "docs.csv"), (8, made(130))):
        tt.index(docs, tmp_path / str(threads), threads=threads)
    assert contents(tmp_path / "1") == contents(tmp_path / "2") == contents(tmp_path / "8")
    assert rows(tt.Corpus.read(tmp_path / "8")).equals(made(130))


def test_a_shard_of_empty_texts_keeps_its_rows(tmp_path):
    corpus = tt.index([""] * 20 + ["ferry"], tmp_path / "corpus")
    assert rows(corpus)["text"].to_list() == [""] * 20 + ["ferry"]
    assert corpus.search("ferry", feedback="none")["id"].to_list() == ["21"]


@pytest.mark.parametrize(
    ("docs", "reason"), [(["the", "", "of it!"], "only stop words"), ([], "no documents")]
)
def test_a_corpus_without_words_is_refused_and_leaves_nothing(tmp_path, docs, reason):
    with pytest.raises(tt.InputError, match=reason):
        tt.index(docs, tmp_path / "new" / "corpus")
    with pytest.raises(tt.InputError, match=reason):
        tt.fit(["Ferry", "Cider"], docs)
    assert not list(tmp_path.iterdir())


def test_ten_documents_are_enough_to_run(tmp_path):
    docs = ["The ferry left the harbour", "Cider is made from apples"] * 5
    tt.run(["Ferry", "Cider"], docs, tmp_path)
    assert pl.read_csv(tmp_path / "labels.csv")["title"].to_list() == ["Ferry", "Cider"] * 5


def test_append_leaves_the_old_parts_and_searches_as_one(tmp_path, made):
    tt.index(made(50), tmp_path, append=True)
    written = {path: path.stat().st_mtime_ns for path in tmp_path.glob("part-*/*")}
    corpus, both = tt.index(made(30, 50), tmp_path, append=True), pl.concat([made(50), made(30, 50)])
    assert written == {path: path.stat().st_mtime_ns for path in written}
    assert rows(corpus).equals(both)
    assert corpus.search("cider name70", feedback="none").equals(
        tt.search(both, "cider name70", feedback="none")
    )


def test_append_refuses_a_known_id_or_another_language(tmp_path, made, contents):
    tt.index(made(50), tmp_path)
    before = contents(tmp_path)
    with pytest.raises(tt.InputError, match="already holds the id 'd49'"):
        tt.index(made(50, 49), tmp_path, append=True)
    with pytest.raises(tt.InputError, match="indexed as 'en'"):
        tt.index(made(5, 50), tmp_path, append=True, language="de")
    assert contents(tmp_path) == before


def test_append_numbers_on_but_refuses_the_same_file_twice(tmp_path, made):
    for name, first in (("first.csv", 0), ("second.csv", 30)):
        made(30, first).drop("id").write_csv(tmp_path / name)
        tt.index(tmp_path / name, tmp_path / "corpus", append=True)
    for name in ("first.csv", "second.csv"):
        with pytest.raises(tt.InputError, match="already holds these documents"):
            tt.index(tmp_path / name, tmp_path / "corpus", append=True)
    assert rows(tt.Corpus.read(tmp_path / "corpus"))["id"].to_list() == list(map(str, range(1, 61)))


def test_the_same_texts_on_another_day_are_new(tmp_path):
    for day in ("2025-01-01", "2025-01-02"):
        corpus = tt.index({"text": ["ferry on time"], "date": [day]}, tmp_path, append=True)
    assert len(corpus) == 2


def terms(corpus):
    return {term for shard in corpus.collection for term in shard.terms}


@pytest.mark.parametrize("how", ["again", "append", "from itself"])
def test_terms_from_older_rules_are_not_kept(tmp_path, monkeypatch, how):
    with monkeypatch.context() as older:
        older.setitem(languages.STEMMERS, "en", "finnish")
        older.setattr("taxotopic.text.analyser.code_checksum", lambda _: 0, raising=False)
        assert terms(tt.index(["running ferries"], tmp_path)) != {"run", "ferri"}
    docs = {"again": ["running ferries"], "append": ["runs"], "from itself": tmp_path}[how]
    assert terms(tt.index(docs, tmp_path, append=how == "append")) == {"run", "ferri"}


def test_a_corpus_of_the_first_release_can_be_appended_to(tmp_path):
    folder = shutil.copytree(Path(__file__).parents[1] / "stored/format-1/corpus", tmp_path / "corpus")
    before = rows(tt.Corpus.read(folder))
    corpus = tt.index({"id": ["new"], "text": ["zeppelin"]}, folder, append=True)
    assert pl.concat(shard.rows["id"] for shard in corpus.collection).to_list() == [*before["id"], "new"]
    assert corpus.search("zeppelin", feedback="none")["id"].to_list() == ["new"]


KILLED = """
import os, signal, sys
import taxotopic as tt
from taxotopic._runtime import storage
from taxotopic.corpus import collection

collection.SHARD_DOCUMENTS = 20
save, texts = storage._save_array, []

def save_then_die(path, array):
    save(path, array)
    texts.extend([path] * (path.stem == "text"))
    if len(texts) == 4:
        os.kill(os.getpid(), signal.SIGKILL)

storage._save_array = save_then_die
tt.index(*sys.argv[1:], threads=1)
"""


def test_a_kill_leaves_the_earlier_corpus_and_the_next_run_resumes(
    tmp_path, made, contents, python, monkeypatch
):
    docs, corpus = tmp_path / "docs.csv", tmp_path / "corpus"
    made(100, 30).write_csv(docs)
    tt.index(made(30), corpus)
    assert python(KILLED, docs, corpus).returncode == -signal.SIGKILL
    assert rows(tt.Corpus.read(corpus)).equals(made(30))

    with pytest.raises(tt.InputError):  # A slip in the next command must not cost the work so far.
        tt.index(tmp_path / "mistyped.csv", corpus)
    written, write = [], storage.Part.write
    monkeypatch.setattr(storage.Part, "write", lambda part, arrays: written.append(write(part, arrays)))
    tt.index(docs, corpus)
    assert len(written) == 2
    tt.index(docs, tmp_path / "afresh")
    assert contents(corpus) == contents(tmp_path / "afresh")


def test_a_fault_late_in_the_input_leaves_no_litter(tmp_path, made, monkeypatch):
    def batches(*_, **__):
        yield made(200)
        raise tt.InputError("a broken row")

    monkeypatch.setattr("taxotopic.api.corpora.read_documents", batches)
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path))
    for job in (lambda: tt.index([], tmp_path / "corpus", threads=4), lambda: tt.Corpus.read([], threads=4)):
        with pytest.raises(tt.InputError, match="a broken row"):
            job()
        assert not list(tmp_path.iterdir())


def test_many_documents_wait_in_a_folder_that_goes_with_them(tmp_path, made, monkeypatch):
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path))
    docs = made(20 * collection.SHARDS_IN_MEMORY + 1)
    corpus = tt.Corpus.read(docs)
    assert list(tmp_path.iterdir())
    assert rows(corpus).equals(docs)
    del corpus
    assert not list(tmp_path.iterdir())


def test_an_open_corpus_survives_a_change_of_directory(tmp_path, made, monkeypatch):
    monkeypatch.chdir(tmp_path)
    tt.index(made(30), "corpus")
    corpus = tt.Corpus.read("corpus")
    monkeypatch.chdir(tmp_path.parent)
    assert rows(corpus).equals(made(30))
