"""Made-up taxonomies, laid out as publishers and people lay out theirs."""

import pytest

from taxotopic import InputError, Taxonomy

PATHS = ("Fruit", "Fruit > Apples", "Fruit > Pears", "Nuts", "Nuts > Almonds")


def read(folder, name, content, **options):
    (folder / name).write_bytes(content.encode())
    return Taxonomy.read(folder / name, **options)


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.txt", "Fruit\n- Apples\n- Pears\nNuts\n- Almonds"),
        ("a.txt", "Fruit:\n-Apples\n• Pears\n\nNuts:\n—Almonds"),
        ("a.txt", "- Fruit\n-- Apples\n-- Pears\n- Nuts\n-- Almonds"),
        ("a.txt", "1. Fruit\n- Apples\n- Pears\n2. Nuts\n- Almonds"),
        ("a.txt", "I. Fruit\nA. Apples\nB. Pears\nII. Nuts\nA. Almonds"),
        ("a.txt", "Fruit\n1. Apples\n2. Pears\nNuts\n1. Almonds"),
        ("a.txt", "Fruit\n├── Apples\n└── Pears\nNuts\n└── Almonds"),
        ("a.txt", "f : Fruit\nf-1 : Fruit > Apples\nf-2 : Fruit > Pears\nn-1 : Nuts > Almonds"),
        ("a.csv", "id,name\n1,Fruit\n2,- Apples\n3,- Pears\n4,Nuts\n5,- Almonds"),
        ("a.csv", "Topic\nFruit\n  Apples\n  Pears\nNuts\n  Almonds"),
        ("a.csv", "```\nTopic\nFruit > Apples\nFruit > Pears\nNuts > Almonds\n```"),
        ("a.csv", "Category,Topic\nFruit,Apples\nFruit,Pears\nNuts,Almonds"),
        ("a.csv", "Level 1,Level 2\nFruit.,Apples\nFruit,Pears\nFruit.,\nNuts,Almonds"),
        ("a.csv", "id,Level 1,Level 2\n1,Fruit.,\n2,Fruit,Apples\n3,Fruit,Pears\n4,Nuts,Almonds"),
        ("a.csv", "Group,Label\nFruit,Apples\nFruit.,Pears\nNuts,Almonds"),
        ("a.csv", "path\nFruit. > Apples\nFruit > Pears\nNuts > Almonds"),
        ("a.csv", "Tier 1,Tier 2,Tier 3\nFruit,-,-\n,Apples,N/A\nFruit,Pears,—\nNuts,Almonds,-"),
        ("a.csv", "Topic,Theme\nApples,Fruit\nPears,Fruit\nAlmonds,Nuts"),
        ("a.csv", "Group,Label\nFruit,Apples\n,Pears\nNuts,Almonds"),
        ("a.csv", "Name,Category\nApples,Fruit\nPears,Fruit\nNuts,\nAlmonds,Nuts"),
        ("a.csv", "id,parent,title\n1,1,Fruit\n2,1,Apples\n3,1,Pears\n4,Nuts,Nuts\n5,4,Almonds"),
        (
            "a.tsv",  # Where a topic names itself, its tiers show its parent.
            "ID\tParent ID\tName\tTier 1\tTier 2\n1\t1\tFruit\tFruit\t\n2\t2\tApples\tFruit\tApples\n"
            "3\t1\tPears\tFruit\tPears\n4\t\tNuts\tNuts\t\n5\t4\tAlmonds\tNuts\tAlmonds",
        ),
        (
            "a.tsv",  # The parent column is right where the tiers have a slip.
            "\tID\tParent ID\tTier 1\tTier 2\n\t1\t\tFruit\t\n\t2\t1\tFruit\tApples\n\t3\t1\tFriut\tPears\n"
            "\t4\t\tNuts\t\n\t5\t4\tNuts\tAlmonds",
        ),
    ],
)
def test_levels_are_found_however_they_are_shown(tmp_path, name, content):
    assert read(tmp_path, name, content).paths == PATHS


def test_a_level_in_full_width_letters_is_the_same_topic(tmp_path):
    tree = read(tmp_path, "a.csv", "Level 1,Level 2\nSport,Golf\nＳｐｏｒｔ,Tennis")
    assert list(tree.paths) == ["Sport", "Sport > Golf", "Sport > Tennis"]


def test_three_named_levels(tmp_path):
    tree = read(tmp_path, "a.csv", "Category,Subcategory,Topic\nFood,Fruit,Apples")
    assert tree.paths[-1] == "Food > Fruit > Apples"


@pytest.mark.parametrize("name", ["a.tsv", "a.txt"])
def test_annifs_tsv(tmp_path, name):
    tree = read(
        tmp_path, name, '<http://example.org/1>\tName\t63.4\n<http://example.org/2>\t"Cox" apples, red\n'
    )
    assert tree.ids == ("http://example.org/1", "http://example.org/2")
    assert (tree.titles, tree.notations) == (("Name", '"Cox" apples, red'), ("63.4", ""))


def test_annifs_csv(tmp_path):
    tree = read(tmp_path, "a.csv", "uri,notation,LABEL_EN,label_fi\nx:1,63,apples,omenat", language="fi")
    assert (tree.ids, tree.titles, tree.notations) == (("x:1",), ("omenat",), ("63",))
    assert tree.labels == ({"en": "apples", "fi": "omenat"},)


def test_esco(tmp_path):
    content = """conceptType,conceptUri,code,preferredLabel,altLabels,description
Group,x:6,6,Growers,"farmer, fruit\norchardist\ngrower","Growers plant, prune; and sell what trees bear."
Group,x:61,61,Cider makers,,
Group,x:611,611,Cider makers,,
"""
    tree = read(tmp_path, "a.csv", content)
    assert (tree.ids, tree.parents, tree.find("611")) == (("x:6", "x:61", "x:611"), (-1, 0, 1), 2)
    assert tree.synonyms[0] == ("farmer, fruit", "orchardist", "grower")
    assert tree.definitions[0] == "Growers plant, prune; and sell what trees bear."


def test_shopify(tmp_path):
    tree = read(
        tmp_path, "a.txt", "# Format\n\ngid://shop/f     : Fruit\ngid://shop/f-1   : Fruit > Apples\n"
    )
    assert (tree.ids, tree.paths) == (("gid://shop/f", "gid://shop/f-1"), PATHS[:2])


def test_what_only_looks_like_ids_or_levels_stays_flat(tmp_path):
    assert Taxonomy.read(["Fruit : pommes", "Noix : amandes"]).titles == ("Fruit", "Noix")
    assert Taxonomy.read(["1. FC Köln", "2. Liga", "Cups"]).paths == ("1. FC Köln", "2. Liga", "Cups")
    counted = "id,code,title\n" + "".join(f"t{code},{code},Topic {code}\n" for code in range(1, 13))
    assert set(read(tmp_path, "a.csv", counted).parents) == {-1}
    with pytest.raises(InputError, match="no column of titles"):
        read(tmp_path, "a.csv", "Fruit,Apples\nNuts,Almonds")


def test_a_flat_table_names_the_columns_that_were_not_read(tmp_path, caplog):
    assert read(tmp_path, "a.csv", "Aisle,Title\nFruit,Apples\nFruit,Pears").titles == ("Apples", "Pears")
    assert "not read: 'Aisle'" in caplog.text


@pytest.mark.parametrize("mark", ["/", " | ", "\t", "::", " -> ", " → ", " » "])
def test_paths_with_another_mark(tmp_path, mark):
    lines = [path.replace(" > ", mark) for path in PATHS]
    assert Taxonomy.read({"title": lines}).paths == PATHS
    tree = read(tmp_path, "a.txt", "\n".join(lines) + ": raw/roasted")
    assert (tree.paths, tree.synonyms[-1]) == (PATHS, ("raw/roasted",))


@pytest.mark.parametrize(
    "titles", [("AI/ML", "Film/TV"), ("C", "C/C++"), ("TV/Film", "TV/News", "Art", "Law", "Tax")]
)
def test_a_slash_in_some_titles_makes_no_path(titles):
    assert Taxonomy.read(titles).paths == titles


@pytest.mark.parametrize("titles", [("TV/Film", "TV/News"), ("a -> b", "a -> c"), ("|-- a", "a::b")])
def test_flat_titles_that_look_like_paths_read_back_from_an_outline(titles):
    flat = Taxonomy.read({"title": titles, "parent": [None, None]})
    assert Taxonomy.read(str(flat)).titles == titles


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.txt", "Fruit\n|-- Apples\n`-- Pears\nNuts\n`-- Almonds"),
        ("a.txt", "/Fruit\n/Fruit/Apples\n/Fruit/Pears\n/Nuts/Almonds"),
        ("a.csv", "id,title\n1,Fruit\n1.1,Apples\n1.2,Pears\n2,Nuts\n2.1,Almonds"),
        ("a.csv", "code,title\nA,Fruit\nA01,Apples\nA02,Pears\nB,Nuts\nB01,Almonds"),
    ],
)
def test_levels_in_a_drawing_or_in_the_ids(tmp_path, name, content):
    assert read(tmp_path, name, content).paths == PATHS


def test_a_vast_file_is_refused_before_its_end(tmp_path, monkeypatch):
    monkeypatch.setattr("taxotopic.taxonomies.building.MOST_TOPICS", 5)
    concepts = "".join(f'<{number}> skos:prefLabel "t{number}" .\n' for number in range(9))
    with pytest.raises(InputError, match="more than 5 topics"):
        read(tmp_path, "a.ttl", f"@prefix skos: <http://www.w3.org/2004/02/skos/core#> .\n{concepts} broken")


@pytest.mark.parametrize(
    ("rows", "titles"),
    [
        (",Fruit,Misc.\n,Nuts,Misc", ("Fruit", "Misc.", "Nuts", "Misc")),
        ("1,Words,No.\n2,Words,No", ("Words", "No.", "No")),
        ("1,Answers,\n2,Answers,N/A", ("Answers", "N/A")),
        (",N/A,\n,Plants,Root\n,Plants,None", ("N/A", "Plants", "Root", "None")),
    ],
)
def test_titles_that_only_look_like_slips_are_kept(tmp_path, rows, titles):
    assert read(tmp_path, "a.csv", f"id,Level 1,Level 2\n{rows}").titles == titles
