import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import taxotopic as tt
from taxotopic import Taxonomy

TURTLE = """@prefix skos: <http://www.w3.org/2004/02/skos/core#> .
<b> skos:prefLabel "Bees"@en, "Bienen"@de; skos:notation "7.1"; skos:definition "Insects"@en;
    skos:altLabel "honey bees, bumblebees and their kin"@en, "Immen"@de .
<w> skos:prefLabel "Wasps"@en, "Wespen"@de .
"""


def fields(tree):
    return tree.synonyms[0], tree.definitions[0], tree.exclusions[0]


@pytest.mark.parametrize(
    ("description", "expected"),
    [
        ("apicul*, honey bee -spelling bee, -quiz", (("apicul*", "honey bee"), "", ("spelling bee", "quiz"))),
        (
            "hive; insects kept for their honey, -wasps",
            (("hive",), "insects kept for their honey", ("wasps",)),
        ),
        ("how a hive lives at -10 degrees; its food", ((), "how a hive lives at -10 degrees; its food", ())),
        ("hive; definition: insects", (("hive",), "insects", ())),
        ('synonyms: the art of keeping bees, "wax, raw"', (("the art of keeping bees", "wax, raw"), "", ())),
    ],
)
def test_a_description_is_split_into_fields(description, expected):
    assert fields(Taxonomy.read([f"Bees: {description}", "Wasps"])) == expected


def test_stated_fields_are_not_split_by_their_length():
    row = {
        "title": "Bees",
        "synonyms": ["the art of keeping bees"],
        "definition": "insects",
        "exclusions": "quiz",
    }
    table = {name: [cell] for name, cell in row.items()}
    assert fields(Taxonomy.read([row])) == fields(Taxonomy.read(table))
    assert fields(Taxonomy.read(table)) == (("the art of keeping bees",), "insects", ("quiz",))


def test_skos_keeps_every_field_through_a_table_that_can_be_edited(tmp_path):
    (tmp_path / "a.ttl").write_text(TURTLE)
    table = tmp_path / "a.csv"
    tree = tt.taxonomy(tmp_path / "a.ttl", output=table)
    assert fields(tree) == (("honey bees, bumblebees and their kin",), "Insects", ())
    assert (tree.labels[0], tree.notations) == ({"en": "Bees", "de": "Bienen"}, ("7.1", ""))
    assert Taxonomy.read(table) == tree == Taxonomy.from_json(json.loads(json.dumps(tree.to_json())))
    assert Taxonomy.read(table, language="de").titles == ("Bienen", "Wespen")
    rows = tree.to_frame().to_dicts()
    rows[0] |= {"title": "Honey bees", "description": "hive, -quiz"}
    edited = Taxonomy.read(rows, language="en")
    assert (edited.titles[0], fields(edited)) == ("Honey bees", (("hive",), "", ("quiz",)))


def test_format_1_keeps_its_descriptions_as_they_were_saved():
    saved = {"ids": ["b"], "titles": ["Bees"], "descriptions": ["-quiz;hive ,wax"], "parents": [-1]}
    tree = Taxonomy.from_format_1(saved)
    assert (tree.descriptions, fields(tree)) == (("-quiz;hive ,wax",), (("hive", "wax"), "", ("quiz",)))


PIECES = ["Ab", "cd", " ", " a b c d e", *',;-"“”*、', "definition:", "synonyms:"]
WORDS = st.lists(st.sampled_from(PIECES), max_size=4).map("".join)
TOPIC = {
    "synonyms": st.lists(WORDS, max_size=2),
    "definition": WORDS,
    "exclusions": st.lists(WORDS, max_size=2),
}


@settings(derandomize=True, database=None, deadline=None, max_examples=100)
@given(st.lists(st.fixed_dictionaries({}, optional=TOPIC | {"description": WORDS}), min_size=1, max_size=3))
def test_any_fields_survive_a_table_and_an_outline(topics):
    tree = Taxonomy.read([topic | {"title": f"T{number}"} for number, topic in enumerate(topics)])
    for again in (Taxonomy.read(tree.to_frame()), Taxonomy.read(f"{tree}\n")):
        assert again.synonyms == tree.synonyms
        assert (again.definitions, again.exclusions) == (tree.definitions, tree.exclusions)
