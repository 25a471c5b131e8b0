import httpx
import pytest

from taxotopic.errors import ServiceError
from taxotopic.sources import addresses

PROSE = "The trumpet player took a long solo while the drummer kept the band swinging all night. " * 8
PAGE = f"""<html><body><nav><a href="/">Home</a> <a href="/in">Sign in</a></nav>
<article><p>{PROSE}</p></article><footer>Cookie policy</footer></body></html>"""


def start_engine(serve, links, others=None):
    """A SearXNG with two results a page, which also hosts pages."""

    def respond(request):
        if request.path != "/search":
            return (others or {}).get(request.path, (404, {}, "") if request.path == "/robots.txt" else PAGE)
        end = 2 * int(request.query["pageno"])
        urls = [server.url + link if link.startswith("/") else link for link in links[end - 2 : end]]
        return {"results": [{"url": url, "title": "Title", "content": "A summary."} for url in urls]}

    server = serve(respond)
    return server


def test_results_are_paged_and_stripped_of_boilerplate(serve, fetch):
    server = start_engine(serve, ["/a", "/b", "/a#part", "/c"])
    pages = fetch(f"searxng:{server.url}", [("Jazz", "")])
    assert pages["id"].to_list() == [f"{server.url}/{name}" for name in "abc"]
    assert set(pages["text"]) == {f"Title\n\n{PROSE.strip()}"}
    asked = len(server.requests)
    assert fetch(f"searxng:{server.url}", [("Jazz", "")]).equals(pages)
    assert len(server.requests) == asked


def test_the_summary_stands_in_for_a_page_that_cannot_be_used(serve, fetch):
    others = {
        "/robots.txt": "User-agent: *\nDisallow: /closed",
        "/gone": (404, {}, PAGE),
        "/pdf": (200, {"Content-Type": "application/pdf"}, PAGE),
        "/huge": PAGE * 100,
    }
    links = ["/closed", "/gone", "/pdf", "/huge", "file:///nothing", "http://127.0.0.1:no-port", "/fine"]
    server = start_engine(serve, links, others)
    pages = fetch(f"searxng:{server.url}/search", [("Jazz", "")], most_bytes=10_000)
    assert [text == "Title\n\nA summary." for text in pages["text"]] == [True] * 6 + [False]
    assert "/closed" not in [request.path for request in server.requests]


def test_another_local_server_is_not_fetched_even_by_redirect(serve, fetch):
    private = serve(lambda _: PAGE)
    server = start_engine(serve, [private.url, "/hop"], {"/hop": (302, {"Location": private.url}, "")})
    assert set(fetch(f"searxng:{server.url}", [("Jazz", "")])["text"]) == {"Title\n\nA summary."}
    assert private.requests == []


def test_a_name_that_turns_private_after_the_check_is_not_fetched(serve, fetch, monkeypatch):
    private = serve(lambda _: PAGE)
    monkeypatch.setattr(addresses, "resolve", lambda _: ["8.8.8.8"])  # Only the first check is told this.
    fetch(f"searxng:{start_engine(serve, [private.url]).url}", [("Jazz", "")])
    assert private.requests == []


@pytest.mark.parametrize(
    "address",
    [
        *("127.0.0.1", "10.1.2.3", "172.16.0.1", "192.168.1.1", "169.254.1.1", "100.64.0.1", "0.0.0.0"),
        *(
            "224.0.0.1",
            "::1",
            "::",
            "fe80::1",
            "fd00::1",
            "::ffff:10.0.0.1",
            "64:ff9b::a00:1",
            "2002:a00:1::",
        ),
        *("192.0.0.8", "192.0.0.9", "192.0.0.192", "::ffff:192.0.0.100", "192.88.99.2", "3fff::1"),
    ],
)
def test_one_private_address_rules_a_name_out(monkeypatch, address):
    url = httpx.URL("https://example.org/")
    monkeypatch.setattr(addresses, "resolve", lambda _: ["8.8.8.8", "2001:4860::1"])
    addresses.check_public(url)
    monkeypatch.setattr(addresses, "resolve", lambda _: ["8.8.8.8", address])
    with pytest.raises(addresses.Refused, match="private or local"):
        addresses.check_public(url)


@pytest.mark.parametrize(
    ("reply", "message"),
    [
        ((403, {}, "Forbidden"), r"search\.formats"),
        ({"results": [], "unresponsive_engines": [["engine", "CAPTCHA"]]}, "CAPTCHA"),
        ({"answers": []}, "does not answer as SearXNG"),
    ],
)
def test_faults_are_named(serve, fetch, reply, message):
    with pytest.raises(ServiceError, match=message):
        fetch(f"searxng:{serve(lambda _: reply).url}", [("Jazz", "")])


def test_finding_nothing_is_no_fault(serve, fetch):
    pages = fetch(f"searxng:{start_engine(serve, []).url}", [("Jazz", "Music")])
    assert (pages.columns, len(pages)) == (["id", "text", "query", "rank"], 0)


def fetched(pages):
    return [page.rpartition("/")[2] for page, text in pages.select("id", "text").rows() if "trumpet" in text]


def test_robots_rules_are_read_as_rfc_9309_says(serve, fetch):
    robots = """
        User-agent: *
        Disallow: /

        User-agent: Taxotopic
        Allow: /
        Disallow: /shop
        Allow: /shop-news
        Disallow: /*.php$

        User-agent: taxotopic
        Disallow: /drafts
    """
    links = ["/shop-cart", "/shop-news", "/list.php", "/list.php5", "/drafts", "/open"]
    server = start_engine(serve, links, {"/robots.txt": robots})
    assert fetched(fetch(f"searxng:{server.url}", [("Jazz", "")])) == ["shop-news", "list.php5", "open"]


def test_the_target_of_a_redirect_is_under_its_own_rules(serve, fetch, monkeypatch):
    monkeypatch.setattr(addresses, "is_public", lambda _: True)
    other = start_engine(serve, [], {"/robots.txt": "User-agent: *\nDisallow: /private"})
    targets = {"/a": f"{other.url}/private", "/b": f"{other.url}/closed", "/c": "/closed"}
    replies = {path: (301, {"Location": target}, "") for path, target in targets.items()}
    server = start_engine(serve, list(targets), replies | {"/robots.txt": "User-agent: *\nDisallow: /closed"})
    assert fetched(fetch(f"searxng:{server.url}", [("Jazz", "")])) == ["b"]
    assert [request.path for request in other.requests] == ["/robots.txt", "/closed"]
    assert "/closed" not in [request.path for request in server.requests]


def test_a_site_whose_rules_are_out_of_reach_is_left_until_the_next_run(serve, fetch):
    replies = {"/robots.txt": (503, {}, "")}
    server = start_engine(serve, ["/a", "/b"], replies)
    assert fetched(fetch(f"searxng:{server.url}", [("Jazz", "")])) == []
    assert [request.path for request in server.requests if request.path != "/search"] == ["/robots.txt"]
    replies.clear()
    assert fetched(fetch(f"searxng:{server.url}", [("Jazz", "")])) == ["a", "b"]


@pytest.mark.parametrize(
    ("word", "encoding", "header", "head"),
    [
        ("Œuvre à 5 €", "iso8859-15", "ISO-8859-15", ""),
        ("Příliš žluťoučký", "iso8859-2", '"iso-8859-2"', '<meta charset="utf-8">'),
        ("ąžuolas", "cp1257", "no-such-set", '<meta charset="windows-1257">'),
        ("“café”", "cp1252", "iso-8859-1", ""),
        ("喆", "gbk", "gb2312", ""),
        ("音楽", "iso2022_jp", "iso-2022-jp", ""),
        ("Grüße", "utf-8", "iso-8859-1", ""),
        ("Grüße", "utf-16", "iso-8859-1", ""),
    ],
)
def test_a_page_is_read_in_its_character_set(serve, fetch, word, encoding, header, head):
    page = PAGE.replace("<body>", f"<head>{head}</head><body>").replace("</p>", f"{word}</p>")
    reply = 200, {"Content-Type": f"text/html; charset={header}"}, page.encode(encoding)
    server = start_engine(serve, ["/a"], {"/a": reply})
    assert fetch(f"searxng:{server.url}", [("Jazz", "")])["text"][0].endswith(f"night. {word}")


def test_each_language_is_searched_apart_unless_the_address_names_one(serve, fetch):
    server = start_engine(serve, [])
    for address, language in (("", "de"), ("", "fr"), ("", "de"), ("/?language=de-CH", "de")):
        fetch(f"searxng:{server.url}{address}", [("Jazz", "")], language)
    assert [request.query["language"] for request in server.requests] == ["de", "fr", "de-CH"]


@pytest.mark.parametrize("failing_page", ["1", "2"])
def test_an_empty_answer_from_failed_engines_is_not_kept(serve, fetch, caplog, failing_page):
    server = start_engine(serve, ["/a", "/b", "/c"])
    healthy, down = server.respond, {"results": [], "unresponsive_engines": [["engine", "timeout"]]}
    failing = {"q": "jazz", "pageno": failing_page}.items()
    server.respond = lambda request: down if failing <= request.query.items() else healthy(request)
    assert len(fetch(f"searxng:{server.url}", [("Jazz", "")])) < 3
    server.respond = healthy
    assert len(fetch(f"searxng:{server.url}", [("Jazz", "")])) == 3
    assert ("timeout" in caplog.text) == (failing_page == "1")


def test_a_proxy_that_cannot_be_used_gives_a_message(serve, fetch, monkeypatch):
    server = start_engine(serve, [])
    monkeypatch.setenv("ALL_PROXY", server.url.replace("http", "socks4"))
    with pytest.raises(ServiceError, match="ALL_PROXY"):
        fetch(f"searxng:{server.url}", [("Jazz", "")])
