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
    student_tokens: int = 200_000  # What the encoder reads of a larger one, to teach the student.
    student_words: int = 12_000  # The corpus's commonest words, which the student starts from.
    scored_pairs: int = 500_000_000  # Documents × topics × rounds.


LIMITS = Limits()


@dataclass(frozen=True)
class Settings:
    """Weights are in a document's log odds for a topic. A weight of zero switches its scorer off."""

    # The prior: the cosine to the title's meaning, and the title's match.
    meaning: float = 12.0
    titles: float = 4.0
    # A topic with n documents multiplies those two by 1 + doubt × few / (n + few).
    doubt: float = 2.0
    few: float = 5.0
    student_trust: float = 1.0  # Multiplies `meaning` when no document was encoded.
    context: float = 1.0  # The weight of a title read beside the corpus's common words.
    uncentre: float = 0.0

    # A seed's weight is (scale × (match + meaning × cosine))² × its probability under the prior.
    seed_scale: float = 2.0
    seed_meaning: float = 0.0
    seed_floor: float = 0.15
    seed_power: float = 2.0
    seed_chance: float = 0.5
    seeds: float = 0.25  # The weight of the scorers learnt from seeds alone, beside the self-trained ones.
    first_seeds: float = 0.5
    first_meaning: float = 24.0
    first_titles: float = 8.0
    anchor: float = 0.1

    # What the corpus teaches, for a topic and for its ancestors' subtrees.
    words: float = 4.0
    ancestor_words: float = 1.5
    centroids: float = 3.0
    ancestor_centroids: float = 3.0
    neighbours: float = 2.5
    size: float = 0.7  # Times the log of a topic's number of documents.
    parent: float = 0.0  # Added for a topic that has children.
    rounds: int = 7
    confidence: float = 1.0
    outsiders: float = 0.0

    topic_odds: float = 4.0  # A topic's word distribution is mixed with the background's at these odds.
    prior_documents: float = 3.0  # Background documents that every topic starts with.
    length_power: float = 0.3  # The words of a longer text say more, by this power of its length.
    shrinkage: float = 1.5  # Draws the centroid of a small topic towards zero.
    meaning_share: float = 0.75  # Of the encoder's space, beside the latent one, in a centroid.

    example_weight: float = 5.0  # The documents that one of the user's examples counts for.
    reference_weight: float = 0.2  # And one passage of a reference.
