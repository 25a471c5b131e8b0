import logging

import pytest

from taxotopic.api.corpora import open_documents

GERMAN = [
    "Die Fähre fährt wegen des Sturms heute nicht auf die Insel",
    "Der Stadtrat hat den Bau einer neuen Brücke beschlossen",
    "Nach dem langen Winter fliegen die Bienen wieder aus",
]
CHINESE = ["渡轮因为大风今天停止开往海岛", "市议会决定在河上修建一座新的大桥", "漫长的冬天过后蜜蜂又飞出来了"]
ENGLISH = ["The ferry will not sail to the island today because of the storm"]


@pytest.mark.parametrize(
    ("texts", "language", "found"),
    [
        (GERMAN, None, "de"),
        (CHINESE * 3, None, "zh"),
        (GERMAN, "fr", "fr"),
        (GERMAN[:1], None, "en"),
        (GERMAN + ENGLISH * 4, None, "en"),
        (["", "12", "ok", "Paris"] * 5, None, "en"),
    ],
)
def test_the_language_is_the_given_one_or_the_clear_one_or_english(texts, language, found):
    assert open_documents(texts, language, {}).analyser.language == found


def test_other_languages_are_reported_and_an_iterator_loses_no_text(caplog, monkeypatch):
    monkeypatch.setattr("taxotopic.corpus.collection.SHARD_DOCUMENTS", 8)
    texts = (GERMAN + ENGLISH) * 3
    with caplog.at_level(logging.INFO, "taxotopic"):
        opened = open_documents(iter(texts), None, {})
    assert "Language: de, with 25% of texts in others (en)." in caplog.text
    assert [text for shard in opened.shards for text in shard.text_column] == texts
