"""Ordinary changes to titles and texts that must not wreck the tags.

Half of the texts that `write` makes have no title, so matching keywords cannot pass these tests.
"""

from datetime import date

import polars as pl
import pytest

import taxotopic as tt
from taxotopic.tagging.features.cleaning import without_markup

NOTICE = (
    "Our opera house sends this letter to members of its chorus and their guests. "
    "Ask the conductor before you pass on any aria or libretto that comes with it. "
    "The soprano and the tenor accept no blame for what follows the overture. "
)


def spelt(write, subject, *spellings):
    return [text for spelling in spellings for text in write(subject, 100 // len(spellings), name=spelling)]


def test_a_synonym_with_a_star_matches_the_words_that_start_so(write, share):
    stars = spelt(write, "astronomy", "astrophysics", "astronaut", "astrolabe")
    others = write("baking", name="pastrami") + write("opera")
    model = tt.fit(["Theme: astro*", "Opera"], stars + others)
    assert share(model, stars, "Theme") > 0.85 and share(model, others, "Theme") < 0.05
    assert share(model, ["astrobiology"], "Theme", leaf=True) == 1


@pytest.mark.parametrize("name", ["Other", "Miscellaneous", "Everything else"])
@pytest.mark.parametrize("leaf", [False, True])
def test_a_catch_all_gets_what_fits_no_other_topic(write, share, name, leaf):
    floods, rest = write("flood"), write("baking") + write("astronomy")
    model = tt.fit(["Flood", "Opera", name], floods + write("opera") + rest)
    assert share(model, rest, name, leaf=leaf) > 0.8 and share(model, floods, "Flood", leaf=leaf) > 0.85
    assert model.classify([""], leaf=leaf)["title"].to_list() == [None]


def test_a_nested_catch_all_gets_the_rest_of_its_parent_only(write, share):
    football, tennis, baking = (
        write("football", name="sport football"),
        write("tennis", name="sport"),
        write("baking"),
    )
    model = tt.fit(
        ["Sport > Football", "Sport > Other", "Opera"], football + tennis + baking + write("opera")
    )
    assert share(model, tennis, "Other") > 0.8 and share(model, football, "Football") > 0.8
    assert share(model, baking, None) > 0.8


@pytest.mark.parametrize("with_encoder", [False, True])
def test_a_title_is_told_from_its_denial(write, share, encoder, with_encoder):
    frames = write("opera", 120, name="{}")[::2]
    groups = {title: [frame.format(title) for frame in frames] for title in ("Fiction", "Non-fiction")}
    texts = [*groups["Fiction"], *groups["Non-fiction"], *write("baking")]
    model = tt.fit(list(groups), texts, encoder=encoder if with_encoder else None)
    assert all(share(model, texts, title) > 0.9 for title, texts in groups.items())


def test_a_title_without_accents_finds_the_texts_that_have_them(write, share):
    groups = {"Patisserie": write("baking", name="pâtisserie"), "Theatre": write("opera", name="théâtre")}
    model = tt.fit(list(groups), [*groups["Patisserie"], *groups["Theatre"], *write("flood")], language="fr")
    assert all(share(model, texts, title) > 0.85 for title, texts in groups.items())


def test_a_title_is_found_in_compounds(write, share):
    groups = {
        "Wasser": spelt(write, "flood", "Wasserstand", "Grundwasser"),
        "Musik": spelt(write, "opera", "Musikschule", "Kammermusik"),
    }
    model = tt.fit(list(groups), [*groups["Wasser"], *groups["Musik"], *write("baking")], language="de")
    assert all(share(model, texts, title) > 0.85 for title, texts in groups.items())


def test_an_acronym_does_not_take_the_texts_with_the_ordinary_word(write, share):
    agency = [f"Report: {text}" for text in write("astronomy", 40, name="PAN")]
    cooking = [f"Report: {text}" for text in write("baking", 200, name="pan")]
    model = tt.fit(["PAN", "Opera"], agency + cooking + write("opera"))
    assert share(model, agency, "PAN") > 0.8 and share(model, cooking, "PAN") < 0.1


def test_a_qualifier_in_brackets_makes_no_match_of_its_own(write, share):
    football, tennis = write("football"), write("tennis", name="sport")
    model = tt.fit(["Football (sport)", "Opera (music)"], football + tennis + write("opera"))
    assert share(model, football, "Football (sport)") > 0.85 and share(model, tennis, None) > 0.85


def test_a_rare_long_title_does_not_take_the_texts_with_one_of_its_words(write, share):
    own, other = write("flood", 30, name="North Holm"), write("baking", 200, name="North Vale")
    model = tt.fit(
        ["North Holm", "Holm", "Opera"], own + other + write("tennis", name="Holm") + write("opera")
    )
    assert share(model, own, "North Holm") > 0.7 and share(model, other, "North Holm") < 0.1


def test_html_changes_no_tag(write):
    texts = write("flood") + write("opera") + write("baking")
    page = '<style>p {{ opera: aria }}</style><!-- tenor --><p class="soprano">{}</p><br/>'
    pages = [text if number % 3 else page.format(text) for number, text in enumerate(texts)]
    plain, marked = (tt.fit(["Flood", "Opera"], each).classify(each) for each in (texts, pages))
    assert marked.equals(plain) and plain["title"].n_unique() == 3


@pytest.mark.parametrize(
    "piece",
    ["<", "<a", "<a ", "<a b=", "<a b= ", "<!--", "<script>", "<style ", "<!", "</", " ", "&", "&#9", "9"],
)
def test_endless_broken_markup_keeps_the_text_before_it(model, piece):
    """A pattern that backtracks would take hours over these."""
    text = "<p>The river floods the valley</p><a b=" + "&#" * (piece == "9") + piece * 100_000
    assert without_markup(text).split()[:5] == ["The", "river", "floods", "the", "valley"]
    assert len(model.classify([text, "<"])) == 2


def test_whether_a_text_is_markup_does_not_depend_on_the_next(model):
    text = 'floods <a\nclub="">'
    alone, followed = (model.classify([text, after]).row(0) for after in ("unbroken" * 3, "a b c d e"))
    assert alone == followed == model.classify(["floods"]).row(0)


def test_a_notice_on_every_text_is_not_read(write, share, tmp_path):
    floods, operas = ([NOTICE + text for text in write(subject)] for subject in ("flood", "opera"))
    tt.fit(["Flood", "Opera"], floods + operas + [NOTICE + text for text in write("baking")], output=tmp_path)
    model, new = tt.load(tmp_path), write("flood")
    assert share(model, floods, "Flood") > 0.85 and share(model, operas, "Opera") > 0.85
    assert model.classify([NOTICE + text for text in new]).equals(model.classify(new))


def test_copies_of_one_text_do_not_take_over_its_topic(write, share):
    tennis, baking = write("tennis", 40), write("baking")
    model = tt.fit(
        ["Tennis", "Opera"], tennis + baking + write("opera") + ["tennis club oven flour sale"] * 300
    )
    assert share(model, tennis, "Tennis") > 0.8 and share(model, baking, "Tennis") < 0.15


def test_new_subjects_get_no_tag(write, share, encoder):
    model = tt.fit(["Flood", "Opera"], write("flood") + write("opera"), encoder=encoder)
    assert share(model, write("tennis") + write("baking"), None) > 0.7
    assert share(model, write("flood", name=""), "Flood") > 0.8


def test_a_year_in_a_title_does_not_inflate_its_trend(write):
    texts = write("flood", 60, name="2040 flood plan") + write("baking", 200, name="2040") + write("opera")
    table = pl.DataFrame({"text": texts, "date": [date(2025, 1 + row % 4, 9) for row in range(len(texts))]})
    model = tt.fit(["2040 flood plan", "Opera"], table)
    tagged = (model.classify(table)["title"] == "2040 flood plan").sum()
    tracked = model.track(table, every="month").filter(title="2040 flood plan")["popularity"].sum()
    assert tagged == pytest.approx(60, rel=0.25) and tracked == pytest.approx(tagged, rel=0.25)


def test_a_correction_applies_to_its_text_only(write):
    texts, corrected = write("flood") + write("opera"), "river rain levee rescue sandbags flood"
    model = tt.fit(["Flood", "Opera"], texts, examples=[(corrected, "Opera")])
    found = model.classify([corrected, "flood sandbags rescue levee rain river", f"{corrected} in Zembla"])
    assert found.select("title", "score").row(0) == ("Opera", 1.0)
    assert "Opera" not in found["title"][1:]


def test_most_examples_decide_a_disputed_text(write):
    texts = write("flood") + write("opera") + write("tennis")
    examples = [(texts[0], title) for title in ("Opera", "Tennis", "Tennis")]
    assert (
        tt.fit(["Flood", "Opera", "Tennis"], texts, examples=examples).classify(texts[:1])["title"][0]
        == "Tennis"
    )
