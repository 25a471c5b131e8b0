import errno
import re
import subprocess
import sys
from pathlib import Path

import httpx
import polars as pl
import pytest

import taxotopic as tt

ANSWER = "/page/queues/teaching/answer"


def test_the_sample_is_that_of_review_and_never_meets_the_teaching_queue(serve, model, news):
    copies = news.with_columns(pl.col("id") + "-copy", pl.col("text").str.to_uppercase()).head(60)
    docs = pl.concat([news.head(80), copies])
    service, texts = serve(docs=docs), dict(docs.iter_rows())
    taught, measured = service.answer("teaching", 999), service.answer("measuring", 999)
    assert measured == tt.review(model, docs, size=70, for_="measuring")["id"].to_list()
    assert taught and not {texts[name].lower() for name in taught} & {
        texts[name].lower() for name in measured
    }
    refusal = service.post(ANSWER, json={"id": measured[0], "topics": []})
    assert "kept for measuring" in refusal.json()["detail"]
    refusal = service.post("/page/queues/measuring/answer", json={"id": taught[0], "topics": []})
    assert "not in the random sample" in refusal.json()["detail"]


def test_nothing_shows_the_models_view_of_the_sample(serve):
    service = serve()
    for name in service.answer("measuring", 10):
        card = service.ask("queues/measuring", id=name)["card"]
        titles = [choice["title"] for choice in card["choices"]]
        assert titles == sorted(titles) and [tags for _, tags in card["pieces"]] == [[]]
        assert all(choice.keys() == {"topic", "title", "above"} for choice in card["choices"])
    upcoming = service.ask("queues/measuring")["card"]["id"]
    topic = {} if "baking" in upcoming else {"topic": upcoming.split("-")[0]}
    pages = [service.ask("documents", offset=offset, **topic) for offset in range(0, 50, 10)]
    listed = [document["id"] for page in pages for document in page["documents"]]
    assert len(listed) == pages[0]["total"] > 0 and upcoming not in listed and pages[0]["hidden"]


def test_the_figures_are_those_of_the_command_line(serve, model, news, monkeypatch):
    monkeypatch.setattr("taxotopic.corpus.collection.SHARD_DOCUMENTS", 99)
    service = serve()
    names = service.answer("measuring", 30)
    wrong = service.tell(
        "queues/measuring/answer", id=names[0], topics=["sport"], seen=service.saved("measuring")[names[0]]
    )
    assert wrong["saved"] == "Sport"
    figures, counts = service.ask("figures"), tt.count(model, news, checked=service.work / "measuring.csv")
    for column in ("documents", "share", "low", "high"):
        assert [row[column] for row in figures["shares"]] == pytest.approx(counts[column].to_list(), abs=1e-5)
    tags = dict(tt.classify(model, news).select("id", pl.col("title").fill_null("none")).iter_rows())
    right = sum(tags[name] == title for name, title in service.saved("measuring").items())
    low, high = figures["accuracy"]["exact"]["interval"]
    assert figures["accuracy"]["exact"]["right"] == right < 30 and low < right / 30 < high
    service.answer("measuring", 30)
    later_low, later_high = service.ask("figures")["accuracy"]["exact"]["interval"]
    assert later_high - later_low < high - low


@pytest.mark.parametrize("multi", [False, True])
def test_the_accuracy_is_that_of_the_report(serve, taxonomy, news, tmp_path, multi):
    service = serve(model=(model := tt.fit(taxonomy, news, multi=multi, language="en", threads=1)))
    for topics in (["sport"], ["tennis", "flood"], ["football", "drought"], ["sport"]) * 3:
        name = service.ask("queues/measuring")["card"]["id"]
        service.tell("queues/measuring/answer", id=name, topics=topics)
    service.answer("measuring", 12)
    page = model.report(news, tmp_path / "report.html", checked=service.work / "measuring.csv")
    rates = service.ask("figures")["accuracy"].values()
    stated = re.findall(r'"number minor">(\d+) of (\d+)</td>', page.read_text("utf-8"))
    assert stated == [(str(rate["right"]), str(rate["total"])) for rate in rates] and len(stated) == 3


def test_a_sample_that_is_not_random_or_has_taught_measures_nothing(serve, taxonomy, news):
    (first := serve()).answer("measuring", 20)
    first.stop()
    figures = (reseeded := serve(seed=5)).ask("figures")
    assert figures["answered"] == 20 and figures["counted"] < 3
    reseeded.stop()
    taught = tt.fit(taxonomy, news, examples=first.work / "measuring.csv", language="en", threads=1)
    assert serve(model=taught).ask("figures")["accuracy"] is None


def test_odd_ids_texts_and_titles_survive_a_restart(serve, news):
    texts = [
        '=1+1 "goal",\r\nriver',
        "",
        "\0 goal",
        "goal " * 2000,
        " \ufeffid,text;topic\t",
        "'=goal",
        "…",
        "NA",
    ]
    ids = ["=A1", "007", "7", "1.0", 'a,"b"', "é/#?", "none", "-x"]
    docs = pl.DataFrame({"id": ids, "text": texts})
    model = tt.fit(["=Goal; net", "-River", "not this"], news, language="en", threads=1)
    service, topics = serve(model=model, docs=docs), list(model.taxonomy.ids)
    for purpose in ("teaching", "measuring"):
        for name in ids:
            service.post(f"/page/queues/{purpose}/answer", json={"id": name, "topics": topics})
    before = {purpose: service.ask(f"queues/{purpose}")["answered"] for purpose in ("teaching", "measuring")}
    figures = service.ask("figures")
    service.stop()
    resumed = serve(model=model, docs=docs)
    assert sum(before.values()) >= 6 and resumed.ask("figures") == figures and figures["counted"] == 4
    assert {purpose: resumed.ask(f"queues/{purpose}")["answered"] for purpose in before} == before
    assert tt.count(model, docs, checked=service.work / "measuring.csv")["low"].min() >= 0.5
    resumed.tell("queues/teaching/unskip"), resumed.tell("queues/measuring/unskip")
    assert not list(service.work.glob("*edited*"))


def test_one_document_is_enough_to_start(serve, news):
    service = serve(docs=news.head(1))
    assert (service.answer("teaching", 9), service.answer("measuring", 9)) == ([], ["football-0"])
    assert service.ask("figures")["accuracy"]["exact"]["right"] == 1


def test_a_full_disk_keeps_the_earlier_answers(serve, monkeypatch):
    service, write = serve(), Path.write_bytes

    def half(path, content):
        write(path, content[:20])
        raise OSError(errno.ENOSPC, "No space left on device")

    names, queue = service.answer("teaching", 2), service.ask("queues/teaching")
    monkeypatch.setattr(Path, "write_bytes", half)
    reply = service.post(ANSWER, json={"id": queue["card"]["id"], "topics": []})
    assert reply.status_code == 507 and "No space left" in reply.json()["detail"]
    assert list(service.saved("teaching")) == names and service.ask("queues/teaching") == queue


def test_edits_by_hand_count_and_are_kept(serve):
    service = serve()
    first, second = service.answer("teaching", 2)
    path = service.work / "teaching.csv"
    path.write_text(edited := f"id,topic,note\n{first},Flood; Tennis,ask the desk\n")
    assert service.answer("teaching", 1) == [second]
    assert service.saved("teaching")[first] == "Flood; Tennis"
    assert (service.work / "teaching.edited-1.csv").read_text() == edited
    path.write_text(broken := f"id,topic\n{first},Flod\n")
    assert "row 1" in service.post(ANSWER, json={"id": second, "topics": []}).json()["detail"]
    assert path.read_text() == broken


def test_a_folder_is_refused_if_it_is_busy_or_is_anothers(serve, news, tmp_path):
    (service := serve()).answer("teaching", 1)
    with pytest.raises(tt.InputError, match="Another `serve`"):
        serve()
    service.stop()
    with pytest.raises(tt.InputError, match="has another text now"):
        serve(docs=news.with_columns(pl.col("text").reverse()))
    (tmp_path / "taxonomy.csv").write_text("title\nMine\n")
    with pytest.raises(tt.InputError, match="did not write"):
        serve(work=tmp_path)


def test_the_command_loses_nothing_to_a_kill(serve, model, news, tmp_path):
    news.write_csv(docs := tmp_path / "news.csv")
    command = [
        sys.executable,
        "-m",
        "taxotopic",
        "serve",
        model,
        docs,
        "--port",
        "0",
        "--work",
        tmp_path / "work",
    ]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        try:
            address = next(line for line in process.stderr if line.startswith("Serving")).split()[3]
            with httpx.Client(base_url=address, trust_env=False) as client:
                name = client.get("/page/queues/teaching").json()["card"]["id"]
                following = client.post(ANSWER, json={"id": name, "topics": ["flood"]}).json()["card"]
        finally:
            process.kill()
    resumed = serve()
    assert resumed.saved("teaching") == {name: "Flood"}
    assert resumed.ask("queues/teaching")["card"] == following
