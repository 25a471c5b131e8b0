import pickle
import runpy
import time
from pathlib import Path

import polars as pl
import pytest

import taxotopic as tt
from taxotopic.checking.finding import Finder
from taxotopic.checking.refitting import Refit

CAKE = "oven flour butter dough"


@pytest.fixture
def in_a_thread(monkeypatch):
    """Spares a test the start of a process."""

    def begin(refit, job):
        refit.outcome = pickle.loads(pickle.dumps(job)).run

    monkeypatch.setattr(Refit, "__init__", begin)
    monkeypatch.setattr(tt.errors.log, "handlers", [])
    monkeypatch.setattr(tt.errors.log, "level", tt.errors.log.level)


def refitted(service):
    service.tell("refit/start")
    while "seconds" in (status := service.ask("refit")):
        time.sleep(0.05)
    return status


def tag(service, text):
    return [each["title"] for each in service.post("/classify", json={"texts": [text]}).json()["results"][0]]


def arrays(folder):
    return [part.name for part in folder.glob("part-*")]


def test_a_refit_waits_for_a_decision_and_outlasts_restarts(serve, in_a_thread):
    service = serve()
    service.answer("measuring", 20)
    service.tell("add-topic", title="Baking", words="oven, flour")
    offer = refitted(service)["offer"]
    assert offer["topics"][0]["title"] == "Baking" and offer["documents"][0]["after"] == ["Baking"]
    assert tag(service, CAKE) == []
    service.stop()
    service = serve()
    assert service.ask("refit")["offer"] == offer
    service.tell("refit/decide", number=1, keep=True)
    assert service.post("/page/refit/decide", json={"number": 1, "keep": False}).status_code == 409
    assert tag(service, CAKE) == ["Baking"]
    service.stop()
    service = serve()
    assert tag(service, CAKE) == ["Baking"]
    assert tag(serve(docs=None), CAKE) == ["Baking"]
    service.tell("refit/back", number=1)
    assert tag(service, CAKE) == []
    service.tell("refit/decide", number=refitted(service)["offer"]["number"], keep=False)
    assert [folder.name for folder in service.work.glob("model-*")] == ["model-1"]


def test_figures_are_withheld_while_answers_are_older_than_a_topic(serve, in_a_thread):
    def shares():
        return {row["title"]: row["share"] for row in service.ask("figures")["shares"]}

    def answer(name, topics, seen="none"):
        return service.tell("queues/measuring/answer", id=name, topics=topics, seen=seen)

    service = serve()
    first, *baking = [name for name in service.answer("measuring", 40) if name.startswith("baking")]
    service.tell("remove-topic", topic=service.tell("add-topic", title="Golf")["topic"])
    assert service.ask("figures")["accuracy"]
    service.tell("add-topic", title="Baking", words="oven, flour")
    assert refitted(service)["offer"]["accuracies"] == [None, None]
    service.tell("refit/decide", number=1, keep=True)
    service.stop()
    service = serve()
    assert [title for title, share in shares().items() if share is None] == ["Baking"]
    assert answer(first, [])["card"]["id"] == baking[0]  # The same answer may stand.
    for name in baking:
        answer(name, ["Baking"])
    assert shares()["Baking"] == pytest.approx(0.2, abs=0.06) and service.ask("figures")["accuracy"]
    service.tell("queues/measuring/undo", id=baking[0], seen="Baking", earlier="none")
    assert shares()["Baking"] is None
    answer(baking[0], None)
    assert shares()["Baking"] is service.ask("figures")["accuracy"] is None


def test_a_topic_that_is_added_by_hand_outdates_answers_too(serve, taxonomy, news):
    service = serve(model=tt.fit(taxonomy, news, multi=True, language="en", threads=1))
    names = service.answer("measuring", 5)
    pl.concat([taxonomy, pl.DataFrame({"id": ["cake"], "title": ["Cake"]})], how="diagonal").write_csv(
        service.work / "taxonomy.csv"
    )
    assert service.ask("figures")["outdated"] == 5 and service.ask("queues/measuring")["answered"] == 0
    assert service.ask("queues/measuring")["card"]["id"] == names[0]


@pytest.mark.parametrize(
    "options",
    [
        {"multi": True, "seed": 3},
        {"method": "thesis"},
        {"encoder": "tiny"},
        {"encoder": "tiny", "fast": True},
    ],
    ids=str,
)
def test_a_refit_repeats_the_fit_with_only_the_answers_for_teaching(
    serve, in_a_thread, taxonomy, news, tmp_path, options
):
    again = {}
    if "encoder" in options:
        write = runpy.run_path(str(Path(__file__).parents[1] / "encoder/tiny.py"))["write_tiny_encoder"]
        subjects = news.group_by(pl.col("id").str.head(4)).agg(pl.col("text").str.join(" ")).sort("id")
        meanings = [sorted(set(text.split())) for text in subjects["text"]]
        options = options | {"encoder": write(tmp_path / "tiny", meanings)}
    model = tt.fit(taxonomy, news, language="en", threads=1, **options)
    if "fast" in options:  # The model holds no copy of its encoder.
        lacking = serve(model=model)
        assert "--encoder FOLDER" in lacking.ask("refit")["obstacle"]
        lacking.stop()
        again = {"encoder": options["encoder"]}
    service = serve(model=model, **again)
    service.answer("teaching", 8), service.answer("measuring", 8)
    assert refitted(service)["failure"] is None
    examples, expected = service.work / "teaching.csv", tmp_path / "expected"
    tt.fit(taxonomy, news, examples=examples, output=expected, language="en", threads=1, **options)
    assert arrays(service.work / "model-1") == arrays(expected)


def test_a_refit_forgets_no_earlier_example_or_reference(serve, in_a_thread, taxonomy, news, tmp_path):
    tt.index(news, output=tmp_path / "corpus", language="en", threads=1)
    inside = [(news["text"][0], "Flood"), (news["text"][1], "none"), (news["text"][2], "not Flood")]
    service = serve(
        model=tt.fit(taxonomy, news, examples=inside, language="en", threads=1), docs=tmp_path / "corpus"
    )
    assert refitted(service)["offer"]["changed"] == 0
    service.stop()
    sources = {"examples": [*inside, (CAKE, "Drought")], "reference": news.head(20)}
    model = tt.fit(taxonomy, news, language="en", threads=1, **sources)
    refusal = (service := serve(model=model)).post("/page/refit/start").json()["detail"]
    assert "--examples FILE" in refusal and "--reference" in refusal
    service.stop()
    assert refitted(serve(model=model, **sources))["offer"]["changed"] == 0


def test_a_refit_that_fails_or_is_cancelled_changes_nothing(serve, monkeypatch):
    service = serve()
    service.tell("refit/start")
    assert service.post("/page/refit/start").status_code == 409
    service.tell("refit/cancel")
    assert (status := service.ask("refit"))["offer"] is status["failure"] is None
    monkeypatch.setattr("taxotopic.checking.refitting._PROGRAM", "raise SystemExit")
    assert "ended early" in refitted(service)["failure"]
    assert tag(service, "goal striker") == ["Football"] and not list(service.work.glob("model-*"))


def test_edits_go_into_a_copy_that_keeps_everything_else(serve, model):
    service = serve()
    service.tell("add-words", topic="football", words="soccer, five a side, NFL", is_excluded=False)
    service.tell("add-words", topic="football", words="nfl", is_excluded=True)
    service.tell("remove-word", topic="football", word="five a side")
    added = service.tell("add-topic", title="Golf", parent="sport", words="putt")["topic"]
    copy, original = tt.taxonomy(service.work / "taxonomy.csv"), tt.load(model).taxonomy
    assert (copy.synonyms[1], copy.exclusions[1], copy.paths[3]) == (("soccer",), ("nfl",), "Sport > Golf")
    assert (copy.labels[:3], copy.notations[:3]) == (original.labels[:3], original.notations[:3])
    assert service.post("/page/add-topic", json={"title": "tennis"}).status_code == 400
    name = service.ask("queues/measuring")["card"]["id"]
    service.tell("queues/measuring/answer", id=name, topics=[added])
    assert service.ask("figures")["accuracy"]["exact"]["right"] == 0
    assert "1 of the answers" in service.post("/page/remove-topic", json={"topic": added}).json()["detail"]
    service.tell("queues/measuring/undo", id=name, seen="Golf")
    service.tell("remove-topic", topic=added)
    assert service.ask("refit")["edited_titles"] == ["Football"]


@pytest.mark.parametrize(
    ("query", "titles"),
    [
        ("art", ["Art", "Artists", "Modern art", "Earth", "Café society"]),
        ("CAFE", ["Café society"]),
        ("art mod", ["Modern art"]),
        ("globe", ["Earth"]),
        ("c++", ["C++"]),
        ("(", []),
    ],
)
def test_typing_finds_the_closest_titles_first(query, titles):
    taxonomy = tt.taxonomy(
        {"Earth": "globe", "Artists": ["Café society"], "Modern art": [], "Art": [], "C++": []}
    )
    assert [taxonomy.titles[topic] for topic in Finder(taxonomy).find(query, 9)] == titles
