"""`authors`. Every name here is a made-up placeholder."""

import numpy as np
import polars as pl
import pytest

import taxotopic as tt
from taxotopic.shorttext.names import Name
from taxotopic.shorttext.records import read_records

TITLES = ["glaciers", "compilers", "orchids", "tariffs"]


def groups(records, **options):
    people = tt.authors(records, **options)["author"].to_list()
    return [list(dict.fromkeys(people)).index(person) for person in people]


def records(names, coauthors):
    return {"name": names, "coauthors": coauthors, "title": TITLES[: len(names)]}


@pytest.mark.parametrize(
    "typed",
    [
        "Zoë A. Exämple",
        "Example, Zoe A",
        "ZOE A EXAMPLE",
        "Z.A. Example",
        "ZA Example",
        "Example ZA",
        "Example Z.",
        "Dr. Zoe Example, Jr.",
        "Example, Jr., Zoe",
        "Zoe Ann Example",
    ],
)
def test_spellings_of_one_name_fit(typed):
    assert Name.parse(typed).fits(Name.parse("Zoe A. Example"))
    assert not Name.parse(typed).fits(Name.parse("Zoe A. Sample"))


def test_hyphens_particles_and_middle_names():
    assert Name.parse("Xiao-Ming Sample").fits(Name.parse("Sample, Xiaoming"))
    assert Name.parse("van Sample, Bø") == Name.parse("Bo van Sample")
    assert not Name.parse("Zoe A. Example").fits(Name.parse("Zoe B. Example"))


@pytest.mark.parametrize(
    "coauthors",
    [
        [["Al One", "Bo Two"], ["Cy Three"], ["Two, Bo"], ["Di Four", "C. Three"]],
        ["Al One; Bo Two", "Cy Three", "Two, Bo", "Di Four;C. Three"],
        ["One, Al and Two, Bo", "Three, Cy", "Two, Bo", "Four, Di and Three, C."],
        ["Al One, Bo Two", "Cy Three", "Bo Two", "Di Four, C. Three"],
        ["['Al One', 'Bo Two']", "['Cy Three']", "['Bo Two']", "['Di Four', 'C. Three']"],
        ["Pat Doe; Bo Two; et al.", "P. Doe; Cy Three; et al.", "Pat Doe; Bo Two", "Pat Doe; Cy Three"],
    ],
)
def test_coauthors_however_they_are_written(coauthors):
    assert groups(records(["Pat Doe"] * 4, coauthors)) == [0, 1, 0, 1]


def test_an_initial_never_joins_two_different_names():
    found = groups(records(["Pat Doe", "P. Doe", "Pam Doe", "Pat Roe"], ["Al One"] * 4))
    assert found[1] in (found[0], found[2])
    assert len({found[0], found[2], found[3]}) == 3


def test_empty_records_are_never_one_author():
    table = {"id": ["007", "2", "3", "4"], "name": ["Pat Doe", "Pat Doe", None, None]}
    found = tt.authors({**table, "title": [None, None, "orchids", "orchids"]})
    assert found["id"].to_list() == table["id"]
    assert found["author"].to_list() == ["Pat Doe #1", "Pat Doe #2", "? #1", "? #2"]


def test_topics_join_titles_that_share_no_word():
    model = tt.LDA(2, iterations=50).fit(["glaciers moraine ice", "compilers parsers syntax"] * 20)
    table = {"name": ["Pat Doe"] * 3, "title": ["glaciers", "moraine", "parsers"]}
    assert groups(table) == [0, 1, 2]
    assert groups(table, lda=model) == [0, 0, 1]


def test_strangers_who_share_a_common_coauthor_stay_apart():
    """Forty people with a colleague each. Their other co-authors are any of 60 Roes, Poes and Moes."""
    random, people = np.random.default_rng(0), np.arange(40).repeat(6)
    common = [
        f"{initial}. {family}" for initial in "ABCDEFGHIJKLMNOQRSTU" for family in ("Roe", "Poe", "Moe")
    ]
    table = {
        "name": ["P. Doe"] * len(people),
        "coauthors": [[f"A. Lab{who}", *random.choice(common, 2)] for who in people],
        "title": [" ".join(f"w{n}" for n in random.choice(3_000, 6)) for _ in people],
    }
    found = np.array(groups(table))
    together, same = found[:, None] == found, people[:, None] == people
    assert (together & same).sum() > 0.9 * max(together.sum(), same.sum())


@pytest.mark.parametrize(("others", "expected"), [("Other", [0, 0]), ("Roe", [0, 1])])
def test_a_coauthor_with_a_common_family_name_proves_less(others, expected):
    strangers = [[f"{initial}. {others}"] for initial in "BCDEFGHIJKLMNOQRSTUVW"]
    coauthors = [["A. Roe", "A. One", "A. Two"], ["A. Roe", "A. Three", "A. Four"], *strangers]
    titles = [" ".join(f"w{row}n{n}" for n in range(7)) for row in range(len(coauthors))]
    assert groups({"name": ["P. Doe"] * len(titles), "coauthors": coauthors, "title": titles})[:2] == expected


def test_bibtex(tmp_path):
    path = tmp_path / "papers.bib"
    path.write_text(
        r"""@article{a, Author = {D{\"o}e, Pat and One, Al and others}, title = {{G}laciers}, year = 2001}
        @book{b, author = "P. Doe and Al One and Pat Doe", title = {Orchids}}
        @misc{c, title = {No author}}"""
    )
    found = dict(tt.authors(path).iter_rows())
    assert list(found) == ["a:1", "a:2", "b:1", "b:2", "b:3"]
    assert found["a:2"] == found["b:2"]
    assert found["a:1"] == "Döe, Pat #1" in (found["b:1"], found["b:3"])
    assert found["b:1"] != found["b:3"]
    path.write_text("@book{a, author = {Pat Doe}}\n@book{b, author = {Pat")
    with pytest.raises(tt.InputError, match=r"papers\.bib: the entry on line 2 is not valid"):
        tt.authors(path)


@pytest.mark.parametrize(
    ("fields", "title"),
    [
        (r"title = {\href{https://example.org/a%20b}{Moraines} in spring}", "Moraines in spring"),
        (r"title = {A 40% thaw in \emph{R&D} at $\beta$ sites}", "A 40% thaw in R&D at β sites"),
        (r"title = {\texttt{grep} and \mbox{\LaTeX} at \url{a.org/b%20c}}", "grep and LaTeX at a.org/b%20c"),
        (r"title = {\noopsort{z}{\v{S}}koda and Ko\l{}o \footnote}", "Škoda and Koło"),
        ('title = "C# and " # Both # { {"}#1}', 'C# and ice, snow "#1'),
        ("title = {First}, title = {Second}, TITLE = {Third}", "First"),
        ("% title = {Old},\n % checked\n title = {New} % for now\n", "New"),
    ],
)
def test_titles_are_read_as_bibtex_reads_them(tmp_path, fields, title):
    strings = '@string{one = "hail"} @string{one = "ice"} @string{both = one # ", snow"}\n'
    (tmp_path / "papers.bib").write_text(strings + f"@misc{{a, author = {{Pat Doe}},\n{fields}}}")
    assert read_records(tmp_path / "papers.bib", None)["title"].to_list() == [title]


def test_an_entry_takes_what_it_lacks_from_its_crossref(tmp_path):
    (tmp_path / "papers.bib").write_text(
        """@string{al = "One, Al"}
        @inproceedings{a, author = "Pat Doe and " # al, title = {Glaciers}, crossref = {ICE}}
        @inproceedings{b, author = al, title = {Moraines}, year = 2020, crossref = {lost}}
        @proceedings{ice, title = {Ice Days}, publisher = {Placeholder}, year = 2019}"""
    )
    assert read_records(tmp_path / "papers.bib", None).select("name", "title", "venue", "year").rows() == [
        ("Pat Doe", "Glaciers", "Ice Days", 2019),
        ("One, Al", "Glaciers", "Ice Days", 2019),
        ("One, Al", "Moraines", "", 2020),
    ]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ('@string{a = "ice"}\n' + "@string{a = a # a}\n" * 40, "line 20 has a value of over"),
        (r"@misc{a, author = {\o " + "{" * 1000 + "}" * 1000 + "}}", "nested too deeply"),
        ("@misc{a, author = {Pat Doe}}\n" * 2, "line 2 repeats a key"),
    ],
    ids=["strings", "braces", "key"],
)
def test_bibtex_that_cannot_be_used(tmp_path, content, message):
    (tmp_path / "papers.bib").write_text(content)
    with pytest.raises(tt.InputError, match=message):
        tt.authors(tmp_path / "papers.bib")


def test_faults_name_their_cause():
    with pytest.raises(tt.InputError, match="two records have the id 'a'"):
        tt.authors({"id": ["a", "a"], "name": ["Pat Doe"] * 2, "title": TITLES[:2]})
    with pytest.raises(tt.InputError, match="name"):
        tt.authors({"title": TITLES})


def test_one_name_with_ten_thousand_records():
    random = np.random.default_rng(0)
    people = random.integers(500, size=10_000)
    table = pl.DataFrame(
        {
            "name": ["Pat Doe"] * len(people),
            "coauthors": [[f"Al Lab{who}n{n}" for n in random.choice(5, 2)] for who in people],
            "title": [" ".join(f"w{n}" for n in random.choice(3_000, 6)) for _ in people],
        }
    )
    found = tt.authors(table, threads=1)
    assert found.equals(tt.authors(table, threads=2))
    pairs = found.with_columns(person=people)
    assert pairs.n_unique(["author", "person"]) == found["author"].n_unique() < 550


def test_thousands_of_equally_alike_records_are_one_person():
    table = {"name": ["Pat Doe"] * 3_000, "coauthors": ["Al One"] * 3_000}
    assert set(groups({**table, "title": [f"w{row}" for row in range(3_000)]})) == {0}
