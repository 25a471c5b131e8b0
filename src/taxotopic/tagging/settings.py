"""The constants of a fit. One set serves all data, and a model needs none of them once it is learnt."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Limits:
    """What a fit may look at, so that its time and memory do not grow with the corpus."""

    documents: int = 60_000
    tokens: int = 6_000_000
    terms: int = 60_000
    added_matches: int = 15_000  # Title matches from beyond the sample, shared among the topics.
    encoded_tokens: int = 400_000  # A corpus within this is read whole by the encoder.
    student_tokens: int = 150_000  # What the encoder reads of a larger one, to teach the student.
    student_words: int = 12_000  # The corpus's commonest words, which the student starts from.
    uncompressed_pairs: int = 2_000_000_000  # Documents × topics. Beyond, the student gets fewer axes.
    scored_pairs: int = 500_000_000  # Documents × topics × rounds.


LIMITS = Limits()


@dataclass(frozen=True)
class Settings:
    """Weights are in a document's log odds for a topic. A weight of zero switches its scorer off."""

    # The prior: the cosine to the title's meaning, and the title's match. For a topic with n documents
    # both are multiplied by 1 + doubt × few / (n + few).
    meaning: float = 12.0
    titles: float = 6.0
    whole_title: float = 4.0  # More, for a whole title in a very short text, where there is no encoder.
    doubt: float = 2.0
    few: float = 9.0
    fast_meaning: float = 0.67  # Multiplies `meaning` when the encoder has read no document.
    context: float = 1.0  # The weight of a title read beside the corpus's common words.

    # What the corpus teaches, of a topic and of its ancestors' subtrees.
    words: float = 3.5
    ancestor_words: float = 2.25
    centroids: float = 4.0
    ancestor_centroids: float = 4.0
    neighbours: float = 3.3
    size: float = 0.9  # Times the log of a topic's number of documents.
    rounds: int = 8
    fast_rounds: int = 4

    # The same scorers, learnt from the seeds alone, keep a topic near its title. They have this share.
    seeds: float = 0.5
    seed_meaning: float = 0.6  # What a cosine is worth beside a match, in a seed's weight.
    # With g times this many documents a leaf, words weigh √g times as much, and seeds g times less.
    plenty: float = 200.0

    topic_odds: float = 2.7  # A topic's word distribution is mixed with the background's at these odds.
    prior_documents: float = 7.0  # Background documents that every topic starts with.
    discount: float = 0.45  # The share that a word loses if only one of a topic's documents has it.
    length_power: float = 0.45  # The words of a longer text say more, by this power of its length.
    shrinkage: float = 1.8  # Draws the centroid of a small topic towards zero.
    meaning_share: float = 0.8  # Of the encoder's space, beside the latent one, in a centroid.

    example_weight: float = 2.0  # The documents that one of the user's examples counts for.
    reference_weight: float = 0.2  # And one passage of a reference.
