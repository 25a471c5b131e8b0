import re
import string
import unicodedata
from collections import Counter
from itertools import pairwise, product

import numpy as np
import polars as pl
import pytest
import Stemmer
from hypothesis import given, settings
from hypothesis import strategies as st

from taxotopic import InputError
from taxotopic.corpus import Shard, merge
from taxotopic.corpus.sampling import select
from taxotopic.text import Analyser
from taxotopic.text.languages import STEMMERS

seeded = settings(derandomize=True, deadline=None, database=None, max_examples=150)
ENGLISH = Analyser()
# Nothing here makes an initialism, a contraction, "C++" or "US": those have tests of their own.
LETTERS = ["abceginsty", "ABE019aes", "aéßñжЖαΣ𝐀", "a"]
word = st.sampled_from(LETTERS).flatmap(lambda letters: st.text(letters, min_size=1, max_size=24))
gap = st.sampled_from([" ", " ", ", ", "\n", "-", "_", "/", "\0", "@[`{:", "—", "\xa0", "🙂", " " * 70])
words = st.lists(st.tuples(word | st.sampled_from(["the", "Being", "running", "runs", "doings"]), gap))
texts = st.lists(
    st.builds(lambda pairs, last: "".join(map("".join, pairs)) + last, words, word | st.just(""))
)


def plain_terms(text):
    stemmer, stop = Stemmer.Stemmer("english"), ENGLISH.stop_words
    folded = [unicodedata.normalize("NFKC", found).casefold() for found in re.findall(r"[^\W_]+", text)]
    return [each if {each, stemmer.stemWord(each)} & stop else stemmer.stemWord(each) for each in folded]


def sequences(shard):
    found = shard.analysis
    return [
        [found.terms[token] for token in found.tokens[start:end]] for start, end in pairwise(found.offsets)
    ]


def shard_of(documents):
    table = pl.DataFrame({"text": pl.Series(documents, dtype=pl.String)})
    return Shard(table.with_columns(id=pl.row_index().cast(pl.String)), ENGLISH)


@seeded
@given(texts)
def test_terms_are_those_of_a_plain_tokeniser(documents):
    expected, found = list(map(plain_terms, documents)), ENGLISH.analyse(documents)
    assert ENGLISH.terms(documents) == expected
    assert found.terms == list(dict.fromkeys(term for terms in expected for term in terms))
    assert found.is_content.tolist() == [term not in ENGLISH.stop_words for term in found.terms]
    assert list(map(plain_terms, found.words)) == [[term] for term in found.terms]


@seeded
@given(st.lists(st.text() | st.text("aU.S'’+# é́床かำ")), st.sampled_from(["en", "vi", "ru", "tr", "zh"]))
def test_any_text_is_analysed_as_if_it_were_alone(documents, language):
    analyser = Analyser(language)
    assert analyser.terms(documents) == [analyser.terms([text])[0] for text in documents]


@settings(seeded, max_examples=40)
@given(texts.filter(len))
def test_postings_and_counts_are_those_of_counting_by_hand(documents):
    shard, expected = shard_of(documents), [Counter(plain_terms(text)) for text in documents]
    postings, width = shard.postings, len(shard.terms)
    for term, (start, end) in zip(shard.terms, pairwise(postings.starts), strict=True):
        listed = list(zip(postings.documents[start:end], postings.counts[start:end], strict=True))
        assert listed == [(row, counts[term]) for row, counts in enumerate(expected) if term in counts]
    matrix = shard.counts(np.arange(width, dtype=np.int32), width).toarray()
    assert matrix.tolist() == [[counts[term] for term in shard.terms] for counts in expected]
    assert postings.lengths.tolist() == (matrix @ shard.is_content).tolist()


@settings(seeded, max_examples=40)
@given(texts, texts)
def test_selecting_and_merging_keep_each_document(first, second):
    merged = merge([select(shard_of(first), np.arange(0, len(first), 2)), shard_of(second)])
    assert sequences(merged) == list(map(plain_terms, first[::2] + second))
    assert merged.text_column.to_list() == first[::2] + second
    assert merged.is_content.tolist() == [term not in ENGLISH.stop_words for term in merged.terms]


@pytest.mark.parametrize(
    ("language", "text", "expected"),
    [
        ("en", "AIDS, aids, aid", ["AIDS", "aid", "aid"]),
        ("en", "US, U.S. and us; IT it", ["US", "US", "and", "us", "IT", "it"]),
        ("en", "C++ c# X a+b", ["c++", "c#", "x", "a", "b"]),
        ("en", "We'll see John’s U.S.A. co\xadop", ["we", "see", "john", "usa", "coop"]),
        ("en", "data " + "x" * 101, ["data"]),
        ("vi", "y tế", ["y", "y tế", "tế"]),
        ("zh", "明月光", ["明", "明月", "月", "月光", "光"]),
        ("tr", "IRMAK İL", ["ırmak", "il"]),
        ("ru", "Выборы выборов", ["выбор", "выбор"]),
    ],
)
def test_special_words(language, text, expected):
    assert Analyser(language).terms([text]) == [expected]


@pytest.mark.parametrize("count", [1, 1500])
@pytest.mark.parametrize(
    ("language", "text"),
    [("vi", "đầu tư Việt Nam"), ("en", "đầu tư Việt Nam"), ("ko", "한국어 뉴스"), ("ja", "がっこう")],
)
def test_composed_and_decomposed_text_give_the_same_terms(language, text, count):
    forms = pl.Series([unicodedata.normalize(form, text) for form in ("NFC", "NFD")] * count)
    composed, decomposed = Analyser(language).terms(forms)[-2:]
    assert composed == decomposed != []


@pytest.mark.parametrize("language", ["en", "hi", "zh"])
def test_scripts_are_split_whatever_the_language(language):
    hindi, chinese = Analyser(language).terms(["दिल्ली हिन्दी", "床前明月光"])
    assert len(hindi) == 2
    assert "明月" in chinese


def test_words_that_differ_only_in_length_or_in_one_letter_stay_apart():
    distinct = ["7" * size for size in range(1, 101)] + [f"{'7' * at}8{'7' * (60 - at)}" for at in range(61)]
    assert ENGLISH.terms([" ".join(distinct)]) == [distinct]


def test_english_words_are_stemmed_whatever_they_end_in():
    """Only words with certain endings are given to the stemmer, so a new release of it must agree."""
    ends = ["".join(letters) for letters in product(string.ascii_lowercase, repeat=3)]
    starts = ["relat", "relatio", "relation", "generalo", "generaliz", "possibi", "hopef", "agreem", "sk"]
    text = " ".join(start + end for start in starts for end in ends)
    assert ENGLISH.terms([text]) == [plain_terms(text)]


def test_a_text_of_nothing_but_new_words_outgrows_the_first_table():
    distinct = list(map(str, range(100_000)))
    assert ENGLISH.terms([" ".join(distinct)]) == [distinct]


def test_a_term_is_shown_in_its_commonest_spelling():
    assert ENGLISH.analyse(["run Running", "runs Running"]).words == ["Running"]


def test_terms_are_located_by_character():
    assert ENGLISH.locate("🙂 Cafés closing") == [(2, 7, "café"), (8, 15, "close")]


def test_languages_as_users_type_them():
    assert Analyser.of(" DE-at") == Analyser("de")
    with pytest.raises(InputError, match="ISO 639-1"):
        Analyser.of("klingon")


def test_every_listed_stemmer_exists():
    assert set(STEMMERS.values()) <= set(Stemmer.algorithms())
