"""Which topics are learnt from which titles, and what `topics` says of them."""

import polars as pl
import pytest

import taxotopic as tt


def warnings_of(model):
    return dict(model.topics().select("title", "warning").rows())


@pytest.mark.parametrize("title", ["Zeppelins", "???"])
@pytest.mark.parametrize("method", ["default", "thesis"])
def test_a_title_that_matches_nothing_is_kept_flagged_and_never_predicted(write, title, method):
    texts = write("flood") + write("opera") + write("baking")
    model = tt.fit(["Flood", title, "Opera"], texts, method=method)
    assert warnings_of(model)[title].startswith("no support") and warnings_of(model)["Flood"] is None
    for options in ({}, {"leaf": True, "top": 3}):
        assert title not in model.classify(texts, **options)["title"]


@pytest.mark.parametrize(
    ("title", "lookalike"),
    [("US", "us"), ("IT", "it"), ("C++", "C"), ("X", ""), ("for sale", ""), ("The Who", "the")],
)
def test_short_and_common_words_work_as_titles(write, share, title, lookalike):
    named, other = write("astronomy", name=title), write("baking", name=lookalike)
    model = tt.fit([title, "Opera"], named + other + write("opera"))
    assert share(model, named, title) > 0.9
    assert share(model, other, title) < 0.1


def test_a_title_word_survives_the_pruning_of_rare_words(write, share):
    texts = write("flood", 1100) + write("opera", 1100) + ["A quokka"]
    assert share(tt.fit(["Flood", "Opera", "Quokka"], texts), ["quokka"], "Quokka", leaf=True) == 1


def test_one_title_may_stand_under_two_parents(write):
    sport, music = write("football", name="sport results"), write("opera", name="music results")
    model = tt.fit(["Sport > Results", "Music > Results"], sport + music + write("baking"))
    assert (model.classify(sport, leaf=True)["path"] == "Sport > Results").mean() > 0.9
    assert (model.classify(music, leaf=True)["path"] == "Music > Results").mean() > 0.9


def test_a_longer_title_is_not_its_first_word(write, share):
    family, issues = write("baking", name="family"), write("flood", name="family issues")
    model = tt.fit(["family", "family issues", "Opera"], family + issues + write("opera"))
    assert share(model, family, "family") > 0.8
    assert share(model, issues, "family issues") > 0.8


@pytest.mark.parametrize(
    "title", ["Flood?", '"Flood"', "[Flood]", "(flood", "Flood/deluge", "Flood*", "NOT flood"]
)
def test_punctuation_in_a_title_is_not_syntax(write, share, title):
    floods = write("flood")
    model = tt.fit({title: None, "Opera": None}, floods + write("opera") + write("baking"))
    assert share(model, floods, title) > 0.9


def test_other_subjects_get_none_and_become_themes(write, share):
    floods, others = write("flood"), write("baking") + write("astronomy")
    model = tt.fit(["Flood", "Opera"], floods + write("opera") + others)
    assert share(model, others, None) > 0.9 and share(model, floods, "Flood") > 0.9
    themes = model.topics(untagged=True)
    assert themes["documents"].sum() == pytest.approx(len(others), abs=10)
    baking, astronomy = (set(" ".join(write(subject)).split()) for subject in ("baking", "astronomy"))
    leading = [set(words.split(", ")[:2]) for words in themes["words"]]
    assert any(words <= baking - astronomy for words in leading)
    assert any(words <= astronomy - baking for words in leading)


def test_all_documents_may_be_none(write, share, caplog):
    texts = write("baking") + write("astronomy")
    assert share(tt.fit(["Flood", "Opera"], texts), texts, None) == 1
    assert "No document matches any title" in caplog.text


def test_a_large_topic_does_not_swallow_a_small_one(write, share):
    small = write("tennis", 40)
    model = tt.fit(["Sport > Football", "Sport > Tennis"], write("football", 2000) + small + write("baking"))
    assert share(model, small, "Tennis") > 0.8


def test_a_small_topic_does_not_adopt_an_unrelated_cluster(write, share):
    small, unrelated = write("tennis", 40), write("baking", 1000)
    unrelated[0] += " tennis"
    model = tt.fit(["Football", "Tennis"], write("football", 100) + small + unrelated)
    assert share(model, unrelated, None) > 0.95 and share(model, small, "Tennis") > 0.8


def test_a_tag_stops_at_the_parent_if_no_child_fits(write, share):
    tennis = write("tennis", name="sport")
    model = tt.fit(
        ["Sport > Football", "Sport > Rowing", "Opera"], write("football") + tennis + write("opera")
    )
    assert share(model, tennis, "Sport") > 0.8
    assert share(model, write("football"), "Football") > 0.8


def test_a_tag_stops_at_the_parent_if_its_children_cannot_be_told_apart(write, share):
    children = ["Derby", "Friendly", "Playoff"]
    texts = [text.format(child) for text in write("football", name="{}") for child in children]
    texts += write("opera") + write("baking")
    model = tt.fit([*(f"Sport > {child}" for child in children), "Opera"], texts)
    sure = model.classify(write("football", name="")).filter(pl.col("score") > 0.5)
    assert set(sure["title"]) == {"Sport"}
    assert share(model, ["derby"], "Derby") == 1


def test_topics_counts_the_tagged_documents_and_shows_real_ones(model, news):
    tags = model.classify(news).with_columns(news["text"]).drop_nulls("path")
    assert model.topics()["typical"].is_null().all()
    for row in model.topics(docs=news).iter_rows(named=True):
        within = tags.filter(tags["path"].str.starts_with(row["topic"]))
        assert row["documents"] == len(within)
        assert set(row["typical"].split(" | ")) <= set(within["text"])


def test_the_command_takes_typical_lines_from_the_documents_given(model, command):
    model.save("model")
    done = command("topics model Floods --docs next-week.csv")
    typical = pl.read_csv(done.out.encode())["typical"].item().split(" | ")
    assert set(typical) <= set(model.classify("next-week.csv", keep="text").filter(title="Floods")["text"])


def test_one_topic_is_shown_with_those_below_it_and_their_own_words(model):
    words = dict(model.topics("sport").select("title", "words").rows())
    assert list(words) == ["Sport", "Football", "Tennis"]
    assert "club" in words["Football"] and "club" not in words["Tennis"]


def test_a_small_topic_has_a_warning_only_if_its_documents_are_unclear(write):
    passing = [f"{text} tennis" for text in write("flood", 2, name="flood")]
    texts = write("flood", 100) + write("baking") + write("opera", 2) + passing
    warnings = warnings_of(tt.fit(["Flood", "Opera", "Tennis"], texts))
    assert warnings["Tennis"].startswith("barely covered") and warnings["Opera"] is warnings["Flood"] is None


def test_a_title_whose_documents_belong_to_other_topics_is_flagged(write):
    texts = write("flood", name="flood update") + write("opera", name="opera update") + write("baking")
    texts[-1] += " update"
    warnings = warnings_of(tt.fit(["Flood", "Opera", "Update"], texts))
    assert warnings["Update"] is not None and warnings["Flood"] is None


def test_two_names_for_one_subject_overlap(write):
    texts = write("football", 80, name="football soccer") + write("opera") + write("baking")
    warnings = warnings_of(tt.fit(["Football", "Soccer", "Opera"], texts))
    assert warnings == {"Football": "overlaps Soccer", "Soccer": "overlaps Football", "Opera": None}


def test_a_parent_without_documents_of_its_own_shows_its_childrens_words(write):
    texts = write("football") + write("tennis") + write("opera") + write("baking")
    model = tt.fit({"Games": ["Football", "Tennis"], "Leisure": ["Opera", "Baking"]}, texts)
    words = set(model.topics("Games")["words"][0].split(", "))
    assert words & {"goal", "striker", "football"} and words & {"racket", "serve", "tennis"}
    assert words <= set(" ".join(texts[:200]).split()) - set(" ".join(texts[200:]).split())
