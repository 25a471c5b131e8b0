"""The columns, the tuned constants and the limits of tracking."""

from dataclasses import dataclass

COLUMNS: tuple[str, ...] = ("period", "topic", "title", "popularity", "share", "total", "words", "rising")
COLUMNS += ("low", "high", "partial", "documents")


@dataclass(frozen=True)
class TrackingSettings:
    title_weight: float = 0.3  # What a whole title adds to a topic's odds, where a sure choice has 1.
    year_odds: float = 30.0  # How much likelier a title with the document's year is than one with another.
    # Below 1, since a topic's title matches swing more widely than its documents do.
    period_power: float = 0.6
    # Added to a period's observed and expected title matches, to steady their ratio.
    prior_documents: float = 0.5
    sharpness: int = 6  # The power of the odds that a document has any topic, or with --multi, each one.

    # With checked labels, the model's size for a topic counts as this many checked documents of it.
    trusted_hits: float = 3.0
    trusted_checks: float = 50.0  # And its share in one period counts as this many checked there.
    scaling_rounds: int = 5  # Of matching a curve to its corrected size. More inflate what cannot reach it.
    false_discoveries: float = 0.05  # The expected share of the marked differences that are chance.

    # A period's words come from this many of a topic's documents, cut to this many characters.
    examples: int = 60
    example_length: int = 1500
    least_documents: int = 3  # With fewer, a topic gets no words for the period.
    shown_words: int = 8
    headlines: int = 3
    # The weight of the static model, in tokens, over the sweeps of a period's refit.
    prior_tokens: tuple[float, float] = (100.0, 20.0)
    sweeps: int = 3

    # The thesis's candidates have `least_hits` of a topic's `top_words`; its prior is equation 6.1's.
    top_words: int = 20
    least_hits: int = 2
    candidates: int = 5
    published_prior_tokens: tuple[float, float] = (10_000.0, 1_000.0)

    judged_at_once: int = 1 << 15
    documents_at_once: int = 50_000  # Small periods are refitted together, up to this many documents.
    most_periods: int = 40_000
    most_groups: int = 1_000
    most_slices: int = 1_000_000  # Periods × groups.
    most_checked_cells: int = 20_000_000  # Topics × periods × groups, each of which gets its own interval.


TRACKING = TrackingSettings()
