"""Each scorer does something that is lost when its weight is zero."""

from functools import partial

import pytest

import taxotopic as tt
from taxotopic.api import fitting
from taxotopic.models.fitting import fit_model
from taxotopic.tagging.settings import Settings

OFF = {
    "meaning": {"meaning": 0},
    "titles": {"titles": 0},
    "words": {"words": 0, "ancestor_words": 0},
    "centroids": {"centroids": 0, "ancestor_centroids": 0},
    "neighbours": {"neighbours": 0},
}


@pytest.fixture
def without(monkeypatch):
    """`fit`, with some scorers switched off."""

    def fit(scorers, *given, **options):
        settings = Settings(**{name: 0.0 for scorer in scorers for name in OFF[scorer]})
        monkeypatch.setattr(fitting, "fit_model", partial(fit_model, settings=settings))
        return tt.fit(*given, **options)

    return fit


def accuracy(model, groups):
    found = model.classify([text for texts in groups.values() for text in texts], leaf=True)["title"]
    wanted = [title for title, texts in groups.items() for _ in texts]
    return sum(one == other for one, other in zip(found, wanted, strict=True)) / len(wanted)


def joined(groups):
    return [text for texts in groups.values() for text in texts]


def test_meaning_ties_a_title_to_texts_that_never_have_it(without, write, encoder):
    groups = {"Kitchen": write("baking"), "Singing": write("opera"), "Deluge": write("flood")}
    on, off = (without(off, list(groups), joined(groups), encoder=encoder) for off in ([], ["meaning"]))
    assert accuracy(on, groups) > 0.9 and accuracy(off, groups) < 0.5


def test_title_matches_tie_down_a_name_that_means_nothing_to_the_encoder(without, write, encoder):
    groups = {"Zorb": write("baking", name="zorb"), "Quix": write("opera", name="quix")}
    groups["Vell"] = write("flood", name="vell")
    on, off = (without(off, list(groups), joined(groups), encoder=encoder) for off in ([], ["titles"]))
    assert accuracy(on, groups) > 0.9 and accuracy(off, groups) < 0.7


def test_the_word_model_learns_a_word_that_one_document_has(without, write):
    """Such a word has no place in the latent space."""
    rare = {
        title: [f"{title[:2].lower()}x{letter}q" for letter in "abcdefgh"]
        for title in ("Flood", "Opera", "Tennis")
    }
    texts = [
        f"{text} {rare[title][number]}" if number < 8 else text
        for title in rare
        for number, text in enumerate(write(title.lower(), 40))
    ]
    on, off = (without(off, list(rare), texts) for off in ([], ["words"]))
    assert accuracy(on, rare) > 0.9 and accuracy(off, rare) < 0.5


def test_centroids_carry_what_the_corpus_taught_to_words_that_it_lacks(without, write, encoder):
    """The encoder does not know these titles, and the word model has not seen the new texts' words."""
    subjects = {"Zorb": "baking", "Quix": "opera", "Vell": "flood"}
    texts = [text for title, subject in subjects.items() for text in write(subject, name=title)]
    new = {"Zorb": ["scone", "brioche"], "Quix": ["cantata", "diva"], "Vell": ["torrent", "inundation"]}
    on, off = (
        without(["meaning", *off], list(subjects), texts, encoder=encoder) for off in ([], ["centroids"])
    )
    assert accuracy(on, new) == 1 and accuracy(off, new) <= 0.5


def test_neighbours_pass_a_topic_on_to_the_untitled_documents_of_a_fit(without, write):
    """They have no say later, so this shows in the topics' sizes. Nothing else may spread a topic here."""
    texts = write("flood", 240) + write("opera", 60)[::2] + write("tennis", 60)[::2]

    def lead(*off):
        model = without(["words", "centroids", *off], ["Flood", "Opera", "Tennis"], texts)
        return model.classify(["people today"], leaf=True).row(0, named=True)

    on, off = lead(), lead("neighbours")
    assert on["title"] == "Flood" and on["score"] > off["score"] + 0.01
