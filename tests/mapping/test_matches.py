import random

import polars as pl
import pytest

import taxotopic as tt

SHOP = [
    "Cars > Tyres",
    "Cars > Engines",
    "Cars > Accessories",
    "Phones > Chargers",
    "Phones > Screens",
    "Phones > Accessories",
    "Garden > Spades",
    "Garden > Hoses",
]
WORDS = {
    "football": "striker goalkeeper penalty offside midfield corner",
    "tennis": "racket volley backhand deuce umpire serve",
    "opera": "soprano aria tenor libretto overture chorus",
}


def found(table, column="match"):
    return dict(table.filter(rank=1).select("topic", column).iter_rows())


def texts(**names):
    """Forty for each subject, of which some have one of its names."""
    draw = random.Random(0)
    return [
        " ".join([*draw.sample(words.split(), 4), *([draw.choice(names[subject])] * (row % 3 > 0))])
        for subject, words in WORDS.items()
        for row in range(40)
    ]


def test_a_taxonomy_maps_to_itself_exactly():
    table = tt.map(SHOP, SHOP)
    assert table.columns == ["topic", "title", "rank", "match", "match_title", "relation", "score"]
    assert table["topic"].to_list() == table["match"].to_list() == list(tt.taxonomy(SHOP).ids)
    assert set(table["relation"]) == {"exact"}
    assert table["score"].min() > 0.9


def test_the_encoder_finds_other_words_for_the_same_thing(encoder):
    source, target = ["Soccer", "Autos", "Cinema", "Knitting"], ["Films", "Cars", "Football", "Opera"]
    table = tt.map(source, target, encoder=encoder)
    assert found(table) == {"Soccer": "Football", "Autos": "Cars", "Cinema": "Films", "Knitting": None}
    assert table["relation"].to_list() == ["close", "close", "close", None]
    assert tt.map(source, target, encoder="none")["match"].null_count() == 4


@pytest.mark.parametrize("with_encoder", [False, True])
def test_definitions_tell_namesakes_apart(encoder, with_encoder):
    def table(*rows):
        return pl.DataFrame(rows, schema=["id", "title", "definition"], orient="row")

    source = table(("a", "Mercury", "a planet in orbit"), ("b", "Mercury", "a metal in an alloy"))
    target = table(("1", "Mercury", "the liquid metal"), ("2", "Mercury", "the innermost planet"))
    assert found(tt.map(source, target, encoder=encoder if with_encoder else "none")) == {"a": "2", "b": "1"}


def test_a_synonym_is_a_name():
    target = tt.taxonomy(pl.DataFrame({"title": ["Football", "Opera"], "synonyms": ["soccer", ""]}))
    assert tt.map(["Soccer"], target).select("match_title", "relation").row(0) == ("Football", "exact")


def test_a_new_subtopic_goes_to_its_parents_match():
    table = tt.map([*SHOP, "Garden > Wheelbarrows"], SHOP)
    assert table.filter(title="Wheelbarrows").select("match", "relation").row(0) == ("Garden", "broader")


def test_a_moved_topic_is_followed():
    assert found(tt.map([*SHOP[:-1], "Cars > Hoses"], SHOP))["Cars > Hoses"] == "Garden > Hoses"


def test_a_renamed_parent_is_known_by_its_children():
    assert found(tt.map([path.replace("Garden", "Outdoors") for path in SHOP], SHOP))["Outdoors"] == "Garden"


def test_a_missing_branch_has_one_null_row_a_topic():
    table = tt.map(SHOP, SHOP[:6], top=3)
    missing = table.filter(pl.col("topic").str.starts_with("Garden"))
    assert missing.select("rank", "match", "match_title", "relation").rows() == [(1, None, None, None)] * 3
    ranked = table.filter(topic="Cars > Accessories")
    assert ranked["rank"].to_list() == [1, 2, 3]
    assert ranked["score"].is_sorted(descending=True)
    assert ranked["relation"].to_list().count("exact") == 1


def test_titles_show_which_topic_is_the_wider():
    source = ["Hotels", "Cats & dogs", "Red wine", "Boats and ships"]
    table = tt.map(source, ["Hotels and motels", "Dogs", "Wine", "Ship/Boat"])
    assert table["relation"].to_list() == ["broader", "narrower", "broader", "exact"]


def test_a_tie_gets_a_low_score():
    scores = found(tt.map(["Accessories", "Tyres"], SHOP), "score")
    assert scores["Accessories"] < 0.6 < 0.8 < scores["Tyres"]


def test_ids_and_row_order_change_nothing(encoder):
    def disguised(paths, seed):
        tree, draw = tt.taxonomy(paths), random.Random(seed)
        code = {topic: str(draw.random()) for topic in tree.ids}
        table = tree.to_frame().with_columns(pl.col("id", "parent").replace(code))
        return tt.taxonomy(table.sample(fraction=1, shuffle=True, seed=seed))

    def by_path(seed, **options):
        source, target = disguised([*SHOP, "Accessories", "Soccer"], seed), disguised(SHOP, seed + 1)
        paths = dict(zip(source.ids + target.ids, source.paths + target.paths, strict=True))
        table = tt.map(source, target, top=3, threads=seed, **options)
        return table.with_columns(pl.col("topic", "match").replace(paths)).sort("topic", "rank").rows()

    assert by_path(1) == by_path(3)
    assert by_path(1, encoder=encoder) == by_path(3, encoder=encoder)


def test_documents_link_titles_that_share_no_word():
    source, target = ["Soccer", "Wimbledon", "Verdi"], ["Opera", "Tennis", "Football"]
    docs = texts(football=["soccer", "football"], tennis=["wimbledon", "tennis"], opera=["verdi", "opera"])
    assert tt.map(source, target)["match"].null_count() == 3
    assert found(tt.map(source, target, docs)) == {
        "Soccer": "Football",
        "Wimbledon": "Tennis",
        "Verdi": "Opera",
    }


def test_one_taxonomy_twice_lists_what_could_be_merged():
    topics = ["Sport > Football", "Sport > Tennis", "Opera", "Soccer"]
    docs = texts(football=["soccer", "football"], tennis=["tennis"], opera=["opera"])
    table = tt.map(topics, topics[::-1], docs, top=2)
    assert set(table.head(2).select("title", "match_title").rows()) == {
        ("Football", "Soccer"),
        ("Soccer", "Football"),
    }
    assert table["match"].null_count() == len(table) - 2 == 3


@pytest.mark.parametrize("titles", [["Tennis"], ["?", "!!"], ["The", "A > B"]])
def test_odd_taxonomies_map_to_themselves(titles):
    table = tt.map(titles, titles)
    assert table["topic"].to_list() == table["match"].to_list()


def test_documents_find_a_match_but_do_not_say_which_topic_is_the_wider(caplog):
    """A title that few texts use tags fewer of them, however wide its meaning."""
    docs = texts(football=["sport"], tennis=["sport athletics"], opera=["opera"])
    docs += [f"{text} match" for text in docs[:40]]
    with caplog.at_level("INFO", "taxotopic"):
        table = tt.map(["Athletics", "Opera"], ["Sport", "Opera"], docs)
    assert table.select("match", "relation").row(0) == ("Sport", "close")
    assert "Mapped 2 topics" in caplog.text and "untagged" not in caplog.text


def test_one_taxonomy_twice_asks_for_documents(caplog):
    tt.map(["Tennis", "Opera"], ["Tennis", "Opera"])
    assert "give DOCS too" in caplog.text
