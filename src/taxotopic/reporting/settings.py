"""How much the report shows, and how its bytes are shared out."""

from dataclasses import dataclass

import numpy as np

DAY = "%-d %b %Y"


@dataclass(frozen=True)
class PageSettings:
    # The page must pass as a mail attachment. Each part has its bound; the list of documents gets the rest.
    most_bytes: int = 4_700_000
    word_bytes: int = 500_000
    description_bytes: int = 150_000
    curve_bytes: int = 1_400_000
    excerpt_bytes: int = 1_300_000
    cell_bytes: int = 400_000  # For the periods' words.
    most_listed: int = 100_000  # Documents from which those that fit are drawn.
    most_groups: int = 24
    least_groups: int = 2  # These are shown at any size.
    group_bytes: int = 400_000

    # Typical documents: for one topic, and for all together unless that leaves a topic with none.
    typical: int = 5
    most_typical: int = 3000
    full_length: int = 12  # In words. Shorter documents are sure too easily to be typical.
    usual_bonus: float = 0.1  # Added to the score of a tag whose evidence is its topic's first words.
    text_length: int = 1500  # Characters of a document in which its evidence is looked for,
    passage_length: int = 260  # and those that are shown below its headline.

    most_periods: int = 4000  # With more, the page holds longer ones.
    readable_periods: int = 200  # A chart opens with the shortest period that gives no more points.
    readable_documents: int = 5  # And that usually has this many documents.
    spark_periods: int = 40  # The most points of a small line in a list.
    # A period with fewer documents than this, and than a quarter of the usual, sets no chart's scale.
    thin_documents: int = 50

    # The overview's lists.
    largest: int = 10
    cards: int = 4  # For bursts or, without dates, for typical documents.
    themes: int = 6  # The rest are folded away.
    table_groups: int = 10
    group_topics: int = 3  # That stand out in one group.
    shifts: int = 4
    listed_topics: int = 200  # In the table for readers without JavaScript.
    # A subtopic is named instead of its parent if it makes this share of the parent's change.
    main_cause: float = 0.6
    # A lasting rise or fall is at least this ratio, and this many standard errors.
    least_shift: float = 1.3
    least_errors: float = 3.5


PAGE = PageSettings()


def is_thin(totals: np.ndarray) -> np.ndarray:
    """Marks the periods with too few documents for their shares to mean much."""
    return totals < min(PAGE.thin_documents, np.median(totals[totals > 0]) / 4 if totals.any() else 1)
