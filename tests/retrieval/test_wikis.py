import gzip
import subprocess
import sys
import threading

import pytest

from taxotopic.errors import InputError, ServiceError
from taxotopic.sources import client, examples, is_service

ARTICLES = {
    "Jazz": "Jazz is music with swing and improvised solos. " * 6,
    "Bebop": "Bebop is a fast kind of jazz for small bands. " * 6,
    "Tennis": "Tennis is a sport played with rackets over a net. " * 6,
}


def wikipedia(request):
    """Answers as Wikipedia does: title search is off, and a page may come in two answers."""
    if request.query["gsrwhat"] == "title":
        return {"error": {"code": "search-title-disabled", "info": "title search is disabled."}}
    words = request.query["gsrsearch"].split()
    titles = [title for title, text in ARTICLES.items() if all(word in text.lower() for word in words)]
    pages = [{"title": title, "index": index} for index, title in enumerate(titles, 1)][::-1]
    if "excontinue" not in request.query:
        return {"query": {"pages": pages}, "continue": {"excontinue": 1, "continue": "||"}}
    pages = [page | {"extract": ARTICLES[page["title"]]} for page in pages]
    pages.append({"title": "Jazz (word)", "index": 9, "pageprops": {"disambiguation": ""}})
    return {"batchcomplete": True, "query": {"pages": pages}}


def test_asking_whether_a_name_is_a_service_imports_nothing_heavy():
    code = "import sys, taxotopic.sources; print({'numba', 'polars', 'httpx'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"
    assert is_service("Wikipedia:EN")
    assert not is_service("wikipedia.csv")


def test_wikipedia_gives_ranked_pages_politely(serve, fetch, monkeypatch):
    server = serve(wikipedia)
    monkeypatch.setattr(examples, "WIKIPEDIA", server.url + "/{language}/api.php")
    monkeypatch.setenv("TAXOTOPIC_CONTACT", "someone@example.org")
    pages = fetch("wikipedia:DE", [("Jazz", "Music"), ("Tennis", ""), ("Bebop", "Jazz"), ("???", "")])
    assert pages.drop("text").rows() == [("Jazz", [0], [1]), ("Bebop", [0, 2], [2, 1]), ("Tennis", [1], [1])]
    assert pages["text"][0] == "Jazz\n\n" + ARTICLES["Jazz"]
    assert sum(request.query["gsrwhat"] == "title" for request in server.requests) == 1
    for request in server.requests:
        assert (request.path, request.query["maxlag"]) == ("/de/api.php", "5")
        assert "someone@example.org" in request.headers["User-Agent"]


def test_titles_are_not_sent_as_syntax(serve, fetch):
    server = serve(wikipedia)
    fetch(f"mediawiki:{server.url}/api.php", [('insource:/a/ "C++" OR -हिन्दी &x=1', "")], few_pages=0)
    assert {request.query["gsrsearch"] for request in server.requests} == {"insource a c++ or हिन्दी x 1"}


def test_a_title_that_finds_little_is_searched_word_by_word(serve, fetch):
    pages = fetch(f"mediawiki:{serve(wikipedia).url}/api.php", [("Tennis and bebop", "")])
    assert pages["id"].to_list() == ["Tennis", "Bebop"]


def test_a_failure_keeps_what_was_fetched(serve, fetch):
    server = serve(lambda request: (503, {}, "") if "tennis" in str(request.query) else wikipedia(request))
    name, queries = f"mediawiki:{server.url}/api.php", [("Jazz", ""), ("Tennis", "")]
    with pytest.raises(ServiceError, match="HTTP 503"):
        fetch(name, queries)
    assert sum("tennis" in str(request.query) for request in server.requests) == 4
    server.respond, server.requests = wikipedia, []
    assert len(fetch(name, queries)) == 3
    assert {request.query["gsrsearch"] for request in server.requests} == {"tennis"}


def test_damaged_and_unwritable_caches_stop_nothing(serve, fetch, tmp_path, monkeypatch):
    name = f"mediawiki:{serve(wikipedia).url}/api.php"
    first = fetch(name, [("Jazz", "")])
    for path in tmp_path.rglob("*.json"):
        path.write_text("[[")
    assert fetch(name, [("Jazz", "")]).equals(first)
    monkeypatch.setenv("XDG_CACHE_HOME", str(path))
    assert fetch(name, [("Jazz", "")]).equals(first)


def test_a_busy_wiki_gets_the_wait_that_it_asks_for(serve, fetch, monkeypatch, caplog):
    lag = {"Retry-After": "7", "MediaWiki-API-Error": "maxlag"}
    replies, waits = [(429, {"Retry-After": "9"}, ""), (200, lag, {"error": {"code": "maxlag"}})], []
    server = serve(lambda request: replies.pop() if replies else wikipedia(request))
    monkeypatch.setattr(client.time, "sleep", waits.append)
    assert len(fetch(f"mediawiki:{server.url}/api.php", [("Jazz", "")])) == 2
    assert [wait for wait in waits if wait] == [7, 9]
    assert "(maxlag). Waiting 7 s" in caplog.text
    assert "429. Waiting 9 s" in caplog.text


@pytest.mark.parametrize(("contact", "rate"), [("", 10), ("me", 10), ("someone@example.org", 200)])
def test_wikimedia_is_asked_no_faster_than_it_allows(serve, fetch, monkeypatch, caplog, contact, rate):
    server, waits = serve(lambda _: {"batchcomplete": True}), []
    monkeypatch.setattr(examples, "WIKIPEDIA", server.url + "/api.php")
    monkeypatch.setenv("TAXOTOPIC_CONTACT", contact)
    monkeypatch.setattr(client.time, "sleep", lambda wait: waits.append((len(server.requests), wait)))
    fetch("wikipedia:en", [(f"topic{number}", "") for number in range(6)])
    assert [asked for asked, wait in waits if wait > 30] == list(range(rate, 12))
    assert ("TAXOTOPIC_CONTACT" in caplog.text) == (rate == 10)


@pytest.mark.parametrize("code", ["backend-error", "too-busy-error", "too-busy-for-you-anonymous-error"])
def test_a_search_that_fails_for_a_moment_is_repeated(serve, fetch, code):
    replies = [{"error": {"code": f"cirrussearch-{code}"}}]
    server = serve(lambda request: replies.pop() if replies else wikipedia(request))
    assert len(fetch(f"mediawiki:{server.url}/api.php", [("Jazz", "")])) == 2


@pytest.mark.parametrize("code", ["query-too-long", "query-too-long-with-exemptions", "parse-error"])
def test_a_title_that_the_wiki_refuses_is_searched_word_by_word(serve, fetch, code):
    refusal = {"error": {"code": f"cirrussearch-{code}"}}
    server = serve(lambda request: refusal if len(request.query["gsrsearch"]) > 300 else wikipedia(request))
    assert fetch(f"mediawiki:{server.url}/api.php", [("Tennis " * 50, "")])["id"].to_list() == ["Tennis"]


@pytest.mark.parametrize(
    ("reply", "message"),
    [
        ((429, {"Retry-After": "Fri, 01 Jan 2100 00:00:00 GMT"}, ""), "asks for a wait"),
        ((503, {"Retry-After": "Fri Jan  1 00:00:00 2100"}, ""), "asks for a wait"),
        ((404, {}, ""), "main page"),
        ((302, {"Location": "/api.php"}, ""), "redirects too many times"),
        ((200, {"Content-Encoding": "gzip"}, gzip.compress(b" " * 200_000)), "larger than"),
        ((200, {"Content-Encoding": "gzip, gzip"}, b""), "compressed"),
        ("<html>Hello</html>", "did not answer in JSON"),
        ({"error": {"code": "readapidenied"}}, "without logging in"),
        ({"hello": 1}, "does not answer as a MediaWiki"),
        ({"query": {"pages": [1]}}, "another shape"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_faults_are_named(serve, fetch, reply, message):
    with pytest.raises(ServiceError, match=message):
        fetch(f"mediawiki:{serve(lambda _: reply).url}/api.php", [("Jazz", "")], most_bytes=100_000)


def test_a_silent_wiki_times_out(serve, fetch):
    released = threading.Event()
    server = serve(lambda _: released.wait(5))
    with pytest.raises(ServiceError, match="cannot be reached"):
        fetch(f"mediawiki:{server.url}/api.php", [("Jazz", "")], silence_seconds=0.05, attempts=2)
    released.set()


def test_a_password_is_sent_but_never_shown(serve, fetch):
    server = serve(lambda _: (401, {}, ""))
    with pytest.raises(ServiceError) as raised:
        fetch(f"mediawiki:{server.url.replace('//', '//reader:sesame@')}/api.php", [("Jazz", "")])
    assert server.requests[0].headers["Authorization"].startswith("Basic ")
    assert "sesame" not in str(raised.value)


@pytest.mark.parametrize(
    "name", ["wikipedia:", "wikipedia:en.example.org/", "mediawiki:wiki", "searxng:file:///"]
)
def test_a_malformed_source_is_refused(serve, fetch, name):
    with pytest.raises(InputError, match="as in"):
        fetch(name, [("Jazz", "")])
