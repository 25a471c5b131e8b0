import inspect
import json
import subprocess
import sys

import pytest
import requests
from annif_client import AnnifClient

import taxotopic as tt
from taxotopic.cli import serving

GOAL, CAKE = "striker goal penalty league", "oven flour butter"
SUGGEST = "/v1/projects/news/suggest"


@pytest.fixture
def annif(service, monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    return AnnifClient(f"{service.address}/v1/")


@pytest.mark.parametrize("options", [{}, {"top": 3}, {"top": 2, "leaf": True}])
def test_classify_gives_the_rows_of_the_function(service, model, options):
    texts = [GOAL, CAKE, "", "river rain goal umpire", "half a pair \ud83d goal"]
    body = json.dumps({"texts": texts, **options})
    results = service.post("/classify", content=body, headers={"content-type": "application/json"}).json()
    rows = tt.classify(model, texts, **options).drop_nulls("topic").to_dicts()
    assert [tag for tags in results["results"] for tag in tags] == rows
    assert len(results["results"]) == 5 and results["results"][2] == []


def test_a_text_that_names_a_file_is_a_text(service, tmp_path):
    (path := tmp_path / "x.txt").write_text(GOAL)
    assert service.post("/classify", json={"texts": [str(path)]}).json() == {"results": [[]]}
    assert service.post(SUGGEST, data={"text": str(path)}).json() == {"results": []}
    assert service.post("/page/explain", json={"text": str(path)}).json()["tags"] == []


def test_annifs_client_finds_the_project(annif):
    assert annif.api_info.keys() == {"title", "version"}
    assert annif.projects == [annif.get_project("news")]
    assert annif.projects[0]["vocab"] == {
        "vocab_id": "news",
        "languages": ["en", "fi"],
        "size": 5,
        "loaded": True,
    }
    with pytest.raises(ValueError, match="The only one is 'news'"):
        annif.suggest("other", GOAL)
    with pytest.raises(requests.HTTPError, match="403"):
        annif.learn("news", [{"text": GOAL, "subjects": [{"uri": "football"}]}])


def test_annifs_client_gets_suggestions(annif):
    (subject,) = annif.suggest("news", GOAL, limit=1)
    assert subject.pop("score") > 0.5
    assert subject == {"uri": "football", "label": "Football", "notation": "796.33"}
    assert annif.suggest("news", CAKE) == annif.suggest("news", "") == []
    assert annif.suggest("news", GOAL, limit=0) == annif.suggest("news", "goal river", threshold=1) == []
    assert annif.suggest("news", f"{GOAL} " * 60_000)[0]["uri"] == "football"


def test_annifs_client_sends_a_batch(annif):
    documents = [{"document_id": "a", "text": "flood river drought crops"}, {"text": CAKE}]
    both, untagged = annif.suggest_batch("news", documents)
    assert untagged == {"results": [], "document_id": None}
    assert both["document_id"] == "a" and {each["uri"] for each in both["results"][:2]} == {
        "flood",
        "drought",
    }
    assert annif.suggest_batch("news", documents, limit=1)[0]["results"] == both["results"][:1]


def test_labels_come_in_the_language_asked_for(service):
    def label(text, language):
        return service.post(SUGGEST, data={"text": text, "language": language}).json()["results"][0]["label"]

    assert [label(GOAL, "fi"), label(GOAL, "en"), label("racket umpire", "fi")] == [
        "Jalkapallo",
        "Football",
        "Tennis",
    ]
    batch = service.post(f"{SUGGEST}-batch?language=fi", json={"documents": [{"text": GOAL}]})
    assert batch.json()[0]["results"][0]["label"] == "Jalkapallo"


JSON = {"content-type": "application/json"}
FORM = {"content-type": "application/x-www-form-urlencoded"}


@pytest.mark.parametrize(
    ("path", "given", "status", "cause"),
    [
        ("/classify", {"content": '{"texts": [', "headers": JSON}, 400, "not JSON"),
        ("/classify", {"content": "[" * 100_000, "headers": JSON}, 400, "body"),
        ("/classify", {"data": {"texts": "a"}}, 415, "Content-Type"),
        ("/classify", {"json": {"texts": "a"}}, 400, "texts: Input should be a valid list"),
        ("/classify", {"json": {"texts": [1]}}, 400, "texts.0"),
        ("/classify", {"json": {"texts": [], "top": 0}}, 400, "top"),
        ("/classify", {"json": {"texts": [], "limit": 3}}, 400, "limit"),
        ("/classify", {"json": {"texts": [""] * 1001}}, 400, "at most 1000"),
        ("/classify", {"content": b" " * 10_000_001, "headers": JSON}, 413, "10 MB"),
        ("/classify", {"content": [b" " * 10**6] * 11, "headers": JSON}, 413, "10 MB"),
        (SUGGEST, {"data": {"limit": 1}}, 400, "text: Field required"),
        (SUGGEST, {"data": {"text": "a", "threshold": "nan"}}, 400, "threshold"),
        (SUGGEST, {"data": {"text": "a", "language": "sv"}}, 400, "Choose from en, fi"),
        (SUGGEST, {"content": "text=caf%E9", "headers": FORM}, 400, "UTF-8"),
        (SUGGEST, {"json": {"text": "a"}}, 415, "form"),
        (f"{SUGGEST}-batch", {"json": {"documents": [{"text": ""}] * 33}}, 400, "at most 32"),
        (f"{SUGGEST}-batch?limit=-1", {"json": {"documents": []}}, 400, "limit"),
        ("/page/queues/teaching/answer", {"json": {}}, 404, "Not Found"),
    ],
)
def test_a_bad_request_is_told_the_cause(service, path, given, status, cause):
    reply = service.post(path, **given)
    assert (reply.status_code, reply.headers["content-type"]) == (status, "application/problem+json")
    assert cause in reply.json()["detail"] and len(reply.content) < 500


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ({"host": "localhost:1", "origin": "http://localhost:1"}, 200),
        ({"host": "[::1]:1"}, 200),
        ({"host": "news.example"}, 403),
        ({"host": "localhost.news.example"}, 403),
        ({"origin": "https://news.example"}, 403),
        ({"origin": "http://127.0.0.1:1"}, 403),
        ({"origin": "null"}, 403),
    ],
)
def test_only_this_machine_and_its_own_page_may_call(service, headers, status):
    assert service.post("/classify", json={"texts": []}, headers=headers).status_code == status


def test_a_token_guards_all_but_the_pages_own_files(serve, monkeypatch):
    monkeypatch.setenv("TAXOTOPIC_TOKEN", "s3cret")
    service = serve()
    for path in ("/v1/projects", "/openapi.json", "/page/about", "/page/queues/teaching"):
        sent = [
            {},
            {"authorization": "Bearer s3cre"},
            {"authorization": "Bearer s3cret", "host": "news.example"},
        ]
        assert [service.get(path, headers=each).status_code for each in sent] == [401, 401, 200]
    assert {service.get(path).status_code for path in ("/", "/assets/main.js", "/health")} == {200}


def test_what_cannot_be_served_is_refused_before_the_model_is_read(service, monkeypatch):
    monkeypatch.delenv("TAXOTOPIC_TOKEN", raising=False)
    with pytest.raises(tt.InputError, match="TAXOTOPIC_TOKEN"):
        tt.serve("absent", host="0.0.0.0")
    with pytest.raises(tt.InputError, match="another --host or --port"):
        tt.serve("absent", port=service.base_url.port)
    with pytest.raises(tt.InputError, match="Give DOCS too"):
        tt.serve("absent", examples="somewhere")


def test_the_routes_are_described(service):
    paths = service.get("/openapi.json").json()["paths"]
    assert {"/classify", "/health", "/v1/projects/{project_id}/suggest-batch"} <= paths.keys()
    assert (
        FORM["content-type"] in paths["/v1/projects/{project_id}/suggest"]["post"]["requestBody"]["content"]
    )


def test_the_command_has_the_functions_options_and_help_loads_no_server():
    ours, its = (set(inspect.signature(each).parameters) for each in (serving.serve, tt.serve))
    assert ours ^ its == {"id", "text", "encoding", "reading"}
    program = "import sys, taxotopic.cli.app; sys.exit(bool({'fastapi', 'uvicorn'} & set(sys.modules)))"
    assert subprocess.run([sys.executable, "-c", program]).returncode == 0


def test_an_option_in_the_query_string_is_not_ignored(service):
    assert service.post("/classify?top=3", json={"texts": ["flood"]}).status_code == 400
    name = service.get("/v1/projects").json()["projects"][0]["project_id"]
    refusal = service.post(f"/v1/projects/{name}/suggest?threshold=0.9", data={"text": "flood"})
    assert refusal.status_code == 400 and "threshold in the request's body" in refusal.json()["detail"]
