"""The constants of a fit with several topics a text. One set serves all data."""

from dataclasses import dataclass


@dataclass(frozen=True)
class MultiSettings:
    # A topic's log odds are base - crowding × log(leaves), plus the weighted signals below.
    base: float = -1.0
    crowding: float = 0.9
    leaves: tuple[int, int] = (6, 40)  # Beyond these, the number of leaves makes no more difference.
    parent: float = -1.5  # For a topic that has children.
    subject: float = 3.1  # Times the root of the topic's chance of being the text's one subject.
    cue: float = 3.4  # Times the topic's share of the word that is closest to its names.
    match: float = 1.3  # Times the root of the match of its names,
    match_alone: float = 5.5  # and the same where there is no encoder, and so no cue.

    # A word is shared among its nearest topics, and none, by a softmax of cosines.
    rivals: int = 8
    temperature: float = 0.08
    no_topic: float = 0.35  # The cosine at which a topic draws level with none.

    # Examples move the weights of a text's vector and words, by about this much.
    vector_spread: float = 4.0
    word_spread: float = 4.0
    anchors: float = 10.0  # The unlabelled documents together count for this many examples.


MULTI = MultiSettings()
