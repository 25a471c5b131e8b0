import subprocess
import sys

import polars as pl
import pytest
from rdflib import SKOS, Graph, URIRef

import taxotopic as tt

ENGLISH = ["Economy and finance", "Health and medicine", "Weather warnings", "Schools and teaching"]
GERMAN = ["Wirtschaft und Finanzen", "Gesundheit und Medizin", "Wetterwarnungen", "Schulen und Unterricht"]


def test_skos_has_valid_iris_with_or_without_uris(tmp_path):
    source = ['Cats & "dogs" <^', "Red wine", "Café", "Knitting"]
    ids = ["http://example.org/a b", "https://example.org/wine#x", "shop:3 %"]
    target = pl.DataFrame({"id": ids, "title": ["Dogs", "Wine", "Café"]})
    tt.map(source, target, top=3, output=tmp_path / "map.ttl")
    graph = Graph().parse(tmp_path / "map.ttl")
    links = {
        (str(graph.value(topic, SKOS.prefLabel)), link, match)
        for topic, link, match in graph
        if link != SKOS.prefLabel
    }
    assert links == {
        (source[0], SKOS.narrowMatch, URIRef("http://example.org/a%20b")),
        ("Red wine", SKOS.broadMatch, URIRef(ids[1])),
        ("Café", SKOS.exactMatch, URIRef("urn:taxotopic:target:shop%3A3%20%25")),
    }


@pytest.mark.parametrize("name", ["map.ttl", "map.csv"])
def test_no_work_is_overwritten(tmp_path, name):
    path = tmp_path / name
    path.write_text("mine")
    with pytest.raises(tt.InputError, match="left as it is"):
        tt.map(ENGLISH, ENGLISH, output=path)
    path.unlink()
    tt.map(ENGLISH, ENGLISH, output=path)
    path.write_text("corrected")
    tt.map(ENGLISH, ENGLISH, output=path)
    assert (tmp_path / name.replace(".", ".edited-1.")).read_text() == "corrected"


@pytest.mark.parametrize(
    "name, content", [("empty.txt", ""), ("broken.ttl", "@prefix : <"), ("gone.csv", None)]
)
def test_a_bad_taxonomy_is_named(tmp_path, name, content):
    if content is not None:
        (tmp_path / name).write_text(content)
    with pytest.raises(tt.InputError, match=name):
        tt.map(ENGLISH, tmp_path / name)


def test_another_syntax_of_rdf_is_pointed_to_turtle(tmp_path):
    with pytest.raises(tt.InputError, match=r"End the name in \.ttl"):
        tt.map(ENGLISH, ENGLISH, output=tmp_path / "map.rdf")


def test_two_languages_need_an_encoder_that_knows_both(encoder):
    with pytest.raises(tt.InputError, match=r"'de' and the target in 'en'.*without an encoder"):
        tt.map(GERMAN, ENGLISH)
    with pytest.raises(tt.InputError, match="does not know both"):
        tt.map(ENGLISH, GERMAN, encoder=encoder)
    assert tt.map(GERMAN, GERMAN[:1])["match"].to_list() == [GERMAN[0], None, None, None]


def test_a_taxonomy_in_several_languages_is_read_in_the_others():
    target = pl.DataFrame({"id": list("abcd"), "title (en)": ENGLISH, "title (de)": GERMAN})
    assert tt.map(GERMAN, target)["match"].to_list() == list("abcd")
    assert tt.map(target, GERMAN)["match"].to_list() == GERMAN


def test_unrelated_taxonomies_get_a_warning(caplog):
    assert tt.map(["Knitting", "Opera"], ENGLISH)["match"].null_count() == 2
    assert "Few topics have a match" in caplog.text


def test_the_command_prints_the_table(tmp_path):
    (tmp_path / "a.txt").write_text("Tennis\nOpera\n")
    (tmp_path / "b.txt").write_text("Opera\n")
    command = [sys.executable, "-m", "taxotopic", "map", "a.txt", "b.txt"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, check=True)
    assert pl.read_csv(done.stdout)["match"].to_list() == [None, "Opera"]
    assert b"1 exact" in done.stderr
