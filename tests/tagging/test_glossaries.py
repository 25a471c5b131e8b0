"""Published taxonomies: many defined topics, most of which the documents are not about."""

import numpy as np
import pytest

import taxotopic as tt
from taxotopic._runtime.workers import Workers
from taxotopic.models import fitting
from taxotopic.tagging.features.names import Kind, names_of
from taxotopic.tagging.tree import Tree
from taxotopic.text import Analyser


def absent(branch, count=100):
    return {
        f"{branch}{number}": f"Matters of {branch} kind{number} and its many forms" for number in range(count)
    }


def kinds_of(description, others, language="en"):
    tree = Tree(tt.Taxonomy.read({"Pension": description, **others}))
    names = names_of(tree, Analyser(language))
    return [name.kind for name in names if tree.titles[name.topic] == "Pension"][1:]


@pytest.mark.parametrize("description", ["Payments, mostly private, to retired people", "Retirement income"])
def test_a_short_definition_among_definitions_is_not_a_list_of_synonyms(description):
    assert kinds_of(description, absent("law", 3)) == [Kind.DEFINITION]
    assert set(kinds_of(description, {"Wages": "", "Tax": ""})) == {Kind.TITLE}


@pytest.mark.parametrize("description", ["annuity, old age benefit", "Annuity, State Pension"])
def test_synonyms_among_definitions_stay_synonyms(description):
    assert kinds_of(description, absent("law", 3)) == [Kind.TITLE, Kind.TITLE]


def test_a_chinese_definition_is_prose_though_it_has_no_spaces():
    assert kinds_of("政府或企业每月付给退休人员的款项", {}, "zh") == [Kind.DEFINITION]
    assert kinds_of("养老金，退休金", {}, "zh") == [Kind.TITLE, Kind.TITLE]


def test_a_title_word_in_another_branchs_sense_does_not_win_its_documents(write, share, encoder):
    taxonomy = {
        "Hazards": {
            "Deluge": "A river that leaves its bed after rain, and the rescue or evacuation that follows",
            "Dams": "Works such as a levee or sandbags that hold back waters and mud",
            **absent("hazard"),
        },
        "Finance": {"Bank": "A firm that takes deposits and makes loans", **absent("money")},
    }
    floods = write("flood", 300, name="bank") + write("flood", 100, name="deluge")
    model = tt.fit(taxonomy, floods + write("opera", 300) + write("baking", 300), encoder=encoder)
    assert share(model, floods, "Bank") == 0
    assert share(model, floods, "Deluge", leaf=True) > 0.8


def test_a_child_whose_title_holds_its_parents_needs_its_own_words(write, share):
    taxonomy = {"Tennis": {"Off tennis": "A game that is played out of season"}, **absent("law", 1000)}
    plain, special = write("tennis", 200), write("football", 60, name="off tennis")
    model = tt.fit(taxonomy, plain + special + write("opera", 300))
    assert share(model, plain[::2], "Tennis") > 0.9
    assert share(model, special, "Off tennis") > 0.9


@pytest.mark.parametrize("method", ["default", "thesis"])
def test_a_fit_describes_the_documents_as_classify_sees_them(news, monkeypatch, method):
    seen, describe = [], fitting._describe
    monkeypatch.setattr(fitting, "_describe", lambda *given: seen.append(given) or describe(*given))
    tt.fit({"Floods": "A river that leaves its bed after rain", **absent("law", 200)}, news, method=method)
    sample, documents, features, *_ = seen[0]
    afresh = features.read_all(sample.shard, Workers(1))
    for held, read in zip(documents[1:4], afresh[1:4], strict=True):
        assert all(map(np.array_equal, held, read))
