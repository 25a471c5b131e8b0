"""The constants of a fit with several topics a text. One set serves all data."""

from dataclasses import dataclass


@dataclass(frozen=True)
class MultiSettings:
    # A topic's log odds are base - crowding × log(leaves), plus the weighted signals below.
    base: float = -0.65
    crowding: float = 0.9
    leaves: tuple[int, int] = (12, 40)  # Beyond these, the number of leaves makes no more difference.
    parent: float = -1.0  # For a topic that has children. Only a cue speaks for it.
    subject: float = 3.1  # Times the root of the topic's chance of being the text's one subject.
    # The subject fades in a text that is less likely to have any topic than this share of the corpus is.
    doubtful_share: float = 0.25
    cue: float = 3.4  # Times the topic's share of the word that is closest to its names.
    # A whole name is a full cue, and a part of one counts by this power of that part. Where there is
    # no encoder, parts are all that there is to go on.
    part_power: float = 2.0
    part_power_alone: float = 0.3

    # A word is shared among its nearest topics, and none, by a softmax of cosines.
    rivals: int = 4
    temperature: float = 0.08
    no_topic: float = 0.35  # The cosine at which a topic draws level with none.
    shared_part: float = 0.4  # Multiplies the shares of "easy", given "easy to use" and "easy to clean".

    # Examples move the weights of a text's vector and words, by about this much.
    vector_spread: float = 3.5
    word_spread: float = 12.0
    anchors: float = 4.0  # The unlabelled documents together count for this many examples.


MULTI = MultiSettings()
