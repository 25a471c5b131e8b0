"""The tuned constants and the limits of tracking."""

from dataclasses import dataclass


@dataclass(frozen=True)
class TrackingSettings:
    candidates: int = 5  # Topics kept for each document between the two passes.
    sharpness: int = 4  # The power to which a document's odds are raised.
    prior_documents: float = (
        0.5  # Added to a period's observed and expected title matches, to steady their ratio.
    )
    # A period's words come from this many of a topic's documents, cut to this many characters.
    examples: int = 60
    example_length: int = 1500
    least_documents: float = 2.5  # With fewer, a topic gets no words for the period.
    shown_words: int = 8
    headlines: int = 3
    # The weight of the static model, in tokens, over the sweeps of a period's refit.
    prior_tokens: tuple[float, float] = (100.0, 20.0)
    sweeps: int = 3

    # The thesis's candidates have `least_hits` of a topic's `top_words`; its prior is equation 6.1's.
    top_words: int = 20
    least_hits: int = 2
    published_prior_tokens: tuple[float, float] = (10_000.0, 1_000.0)

    documents_at_once: int = 50_000  # Small periods are worked on together, up to this many documents.
    most_periods: int = 40_000


TRACKING = TrackingSettings()
