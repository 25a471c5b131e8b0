import json
import socket
import subprocess
import sys

import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import taxotopic as tt
from taxotopic import InputError, Taxonomy

PATHS = ("Sport", "Sport > Football", "Sport > Football > Cups", "Sport > Tennis", "Café")
OUTLINE = "Sport\n  Football: soccer, -NFL\n    Cups\n  Tennis\nCafé"
TURTLE = """@prefix skos: <http://www.w3.org/2004/02/skos/core#> .
@prefix owl: <http://www.w3.org/2002/07/owl#> .
<all> a skos:ConceptScheme; skos:prefLabel "Scheme"@en .
<s> a skos:Concept; skos:prefLabel "Deporte"@es, "Sport"@en-GB; skos:narrower <f>, <old> .
<f> a skos:Concept; skos:prefLabel "Football"@en-GB; skos:altLabel "soccer"@en, "fútbol"@es;
    skos:definition "A ball game"@en-GB .
<c> a skos:Concept; skos:prefLabel "Cups"@en-GB; skos:broader <f>, <s> .
<old> a skos:Concept; skos:prefLabel "Rackets"@en-GB; owl:deprecated true .
<t> a skos:Concept; skos:prefLabel "Tennis"@en-GB; skos:broader <old> .
<k> a skos:Concept; skos:prefLabel "Café" .
"""
LINKS = [
    ("s", "Sport", ""),
    ("f", "Football", "s"),
    ("c", "Cups", "f"),
    ("t", "Tennis", "s"),
    ("k", "Café", ""),
]
RDF = '<rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#" xmlns="http://www.w3.org/2004/02/skos/core#">'
RDF += "".join(
    f'<Concept rdf:about="{key}"><prefLabel>{title}</prefLabel>'
    + f'<broader rdf:resource="{parent}"/>' * bool(parent)
    + "</Concept>"
    for key, title, parent in LINKS
)
RDF += "</rdf:RDF>"
NEWSML = '<knowledgeItem xmlns="http://iptc.org/std/nar/2006-10-01/"><conceptSet>'
NEWSML += "".join(
    f'<concept><conceptId qcode="x:{key}"/><name>{title}</name>'
    + f'<broader qcode="x:{parent}"/>' * bool(parent)
    + "</concept>"
    for key, title, parent in LINKS
)
NEWSML += (
    '<concept><conceptId qcode="x:o" retired="2020"/><name>Old</name></concept></conceptSet></knowledgeItem>'
)
CONCEPTS = [
    {"uri": key, "type": "Concept", "prefLabel": {"en": title}, "broader": [parent] * bool(parent)}
    for key, title, parent in LINKS
]


def read(folder, name, content, **options):
    (folder / name).write_bytes(content.encode())
    return Taxonomy.read(folder / name, **options)


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.txt", OUTLINE),
        ("a.txt", "\ufeff# Mine\r\n\r\n" + OUTLINE.replace("  ", "\t").replace("\n", " \r\n")),
        ("a.txt", "- Sport\n  - Football\n    - Cups\n  - Tennis\n- Café"),
        ("a.txt", "1. Sport\n1.1 Football\n1.1.1 Cups\n1.2 Tennis\n2. Cafe\u0301"),
        ("a.txt", "# v1\n1 - Sport\n7 - Sport > Football > Cups\n3 - SPORT>Tennis\n4 - Café"),
        ("a.md", "# Sport\n## Football\n* Cups\n## Tennis\n# Café"),
        (
            "a.csv",
            "Topics;;\nID;Parent ID;Name\n3;2.0;Cups\n1;;Sport\n2;1.0;Football\n;;\n4;1.0;Tennis\n5;0;Café",
        ),
        ("a.csv", "title,parent\nSport\nFootball,sport\nCups,Sport > Football\nTennis,Sport\nCafé,"),
        ("a.tsv", "Tier 1\tTier 2\tTier 3\nSport\tFootball\tCups\n\tTennis\t\nCafé\t\t"),
        ("a.csv", "Category,Sub-category,Title\nSport,Football,Cups\nSport,,Tennis\nCafé,,Café"),
        (
            "a.csv",
            "code,Level1/x,Level2/x,Level3/x,RetiredDate,Name (de),Name (en-GB)\n"
            "1,1,,,,A,Sport\n2,,2,,,B,Football\n3,,,3,,C,Cups\n9,,9,,2020,D,Old\n4,,,4,,E,Tennis\n5,5,,,,F,Café",
        ),
        ("a.csv", "Sport > Football > Cups\nSport > Tennis\nCafé"),
        ("a.yaml", "Sport:\n  Football:\n    description: soccer\n    children: [Cups]\n  Tennis: ~\nCafé:"),
        ("a.yaml", "topics:\n- Sport:\n  - Football: [Cups]\n  - Tennis\n- Café"),
        ("a.json", '[{"name": "Sport", "children": [{"Football": ["Cups"]}, "Tennis"]}, {"title": "Café"}]'),
        ("a.json", json.dumps([dict(zip(["id", "title", "parent"], row, strict=True)) for row in LINKS])),
        ("a.json", json.dumps({"conceptSet": [*CONCEPTS, {"uri": "o", "retired": "2020"}]})),
        ("a.jsonld", json.dumps({"@context": "skos.json", "@graph": CONCEPTS})),
        ("a.ttl", TURTLE),
        ("a.rdf", RDF),
        ("a.xml", NEWSML),
    ],
)
def test_every_format_gives_the_same_tree(tmp_path, name, content):
    assert read(tmp_path, name, content).paths == PATHS


def test_sources_in_memory():
    tree = Taxonomy.read(OUTLINE)
    nested = {"Sport": {"Football": {"description": "soccer, -NFL", "Cups": None}, "Tennis": ""}, "Café": []}
    frame = tree.to_frame()
    for source in (tree, nested, frame, frame.to_pandas(), frame.to_dict(as_series=False), frame.to_dicts()):
        assert Taxonomy.read(source) == tree
    assert Taxonomy.read(pd.Series(PATHS[2:])).paths == PATHS
    assert Taxonomy.from_json(json.loads(json.dumps(tree.to_json()))) == tree


def test_the_shape_of_the_tree():
    tree = Taxonomy.read(OUTLINE)
    assert (tree.ids, str(tree), tree.descriptions[1]) == (PATHS, OUTLINE, "soccer, -NFL")
    assert (tree.parents, tree.depths, tree.ends) == ((-1, 0, 1, 0, -1), (1, 2, 3, 2, 1), (4, 3, 3, 4, 5))
    assert tree.children == ((1, 3), (2,), (), (), ())


def test_finding_a_topic():
    tree = Taxonomy.read(["A > Other", "B > Other", "B > Tennis"])
    assert [tree.find(name) for name in ("tennis", "b>OTHER", "A")] == [4, 3, 0]
    with pytest.raises(InputError, match="names 2 topics"):
        tree.find("other")
    with pytest.raises(InputError, match="Did you mean 'B > Tennis'"):
        tree.find("Tenis")


def test_titles_are_plain_text(tmp_path):
    titles = ("No", "007", "C++", "#MeToo", "9/11", "10:30 news", "2008 election", "1.5 degrees")
    assert Taxonomy.read(titles).titles == titles
    assert Taxonomy.read([{"Parent": ["a"]}, {"Path": ["b"]}]).titles == ("Parent", "a", "Path", "b")
    assert read(tmp_path, "a.yaml", "- No\n- 007\n- 1.50").titles == ("No", "007", "1.50")


def test_skos_labels(tmp_path, caplog):
    tree = read(tmp_path, "a.ttl", TURTLE)
    assert (tree.ids, tree.descriptions[1]) == (("s", "f", "c", "t", "k"), "soccer; A ball game")
    assert "several parents" in caplog.text
    assert read(tmp_path, "a.ttl", TURTLE, language="es").titles[:2] == ("Deporte", "Football")
    assert "3 of 5 topics have no title in the language 'es'" in caplog.text


BOMB = "a0: &a0 [x, y]\n" + "".join(
    f"a{level}: &a{level} {{{', '.join(f'k{key}: *a{level - 1}' for key in range(9))}}}\n"
    for level in range(1, 12)
)


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.csv", "id,parent,title\n1,2,A\n2,1,B\n3,,C", "cycle.*'A' is under 'B' is under 'A'"),
        ("a.csv", "id,parent,title\n1,9,A", "'A' .row 1. has the parent '9'"),
        ("a.csv", "id,title\n1,A\n1,B", "'1' comes twice, at row 1 and row 2"),
        ("a.csv", "title,parent\nA,\nB,\nC,A\nC,B\nD,C", "may be the topic in row 3 or in row 4"),
        ("a.csv", "key,words\n1,A", "no column of titles"),
        ("a.txt", "A\n  B\n  B", "line 2 and line 3"),
        ("a.txt", "A\n    B\n  C", "line 3.*does not line up"),
        ("a.txt", "A\n  B\n\tC", "width of a tab"),
        ("a.txt", "# Nothing\n", "no topics"),
        ("a.txt", " > ".join("x" * 21), "20 levels"),
        ("a.json", '{"A": ["B"], "A": ["C"]}', "'A' comes twice"),
        ("a.json", '[{"id": 1, "children": ["B"]}]', "has no title"),
        ("a.yaml", "A: [B]\nA: [C]", "'A' comes twice"),
        ("a.yaml", "A: &a\n  B: *a", "not valid YAML"),
        pytest.param("a.yaml", "[" * 100_000, "levels|nesting", id="deep"),
        pytest.param("a.yaml", BOMB, "100,000 topics", id="aliases"),
        pytest.param("a.csv", "a\n" * 2_000_001, "2,000,000 lines", id="lines"),
        ("a.ttl", "<a> <b> .", "not valid Turtle"),
        ("a.xml", "<topics/>", "neither SKOS nor NewsML-G2"),
    ],
)
def test_faults(tmp_path, name, content, message):
    with pytest.raises(InputError, match=f"{name}: .*({message})"):
        read(tmp_path, name, content)


def test_links_in_a_file_are_not_followed(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as server:
        link = f"http://127.0.0.1:{server.getsockname()[1]}/"
        context = [link, {"@import": link, "part": {"@id": "x:part", "@context": link}}]
        assert (
            read(tmp_path, "a.jsonld", json.dumps({"@context": context, "@graph": CONCEPTS})).paths == PATHS
        )
        with pytest.raises(InputError, match="not XML"):
            read(
                tmp_path, "a.rdf", f'<!DOCTYPE x [<!ENTITY e SYSTEM "{link}">]>' + RDF.replace("Cups", "&e;")
            )
        server.setblocking(False)
        with pytest.raises(BlockingIOError):
            server.accept()


@st.composite
def tables(draw):
    words = st.text("ab1.é床 :>#-*\\,;)\"'=`", min_size=1, max_size=6).map(
        lambda text: " ".join(text.split())
    )
    titles = draw(
        st.lists(words.filter(lambda text: text and " > " not in text), min_size=1, max_size=8, unique=True)
    )
    parents = [draw(st.sampled_from([None, *map(str, range(topic))])) for topic in range(len(titles))]
    return [
        {"id": str(topic), "parent": parents[topic], "title": title, "description": draw(words)}
        for topic, title in enumerate(titles)
    ]


@settings(derandomize=True, database=None, deadline=None, max_examples=200)
@given(tables().flatmap(st.permutations), st.sampled_from(["txt", "csv", "json"]))
def test_any_tree_survives_shuffling_and_conversion(tmp_path_factory, rows, suffix):
    path = tmp_path_factory.getbasetemp() / f"converted.{suffix}"
    tree = tt.taxonomy(rows, output=path)
    assert sorted(tree.to_frame().to_dicts(), key=str) == sorted(rows, key=str)
    again = Taxonomy.read(path)
    assert (again.titles, again.parents, again.descriptions) == (tree.titles, tree.parents, tree.descriptions)


def test_the_command_shows_the_tree_and_spares_its_input(tmp_path):
    (tmp_path / "a.txt").write_text("A > B: words")
    command = [sys.executable, "-m", "taxotopic", "taxonomy", tmp_path / "a.txt"]
    assert subprocess.check_output(command, text=True) == "A\n  B: words\n"
    assert subprocess.run([*command, "-o", tmp_path / "a.txt"], capture_output=True).returncode == 2
    assert (tmp_path / "a.txt").read_text() == "A > B: words"
