"""The constants of mapping. docs/benchmarks.md names the pairs that they were tuned on."""

# Shares of a pair's likeness. The topics' own meanings have the rest.
IN_CONTEXT = 0.4
WITH_DESCENDANTS = 0.3
SAME_NAME = 0.05

# A candidate's log odds against no match, as a counterpart in its own right:
# SLOPE × likeness − RIVALRY × (its best topic's likeness − likeness) − BAR − STRICTNESS × (usual − USUAL).
SLOPE = 14.0
RIVALRY = 11.0
BAR = 0.5
STRICTNESS = 4.5
USUAL = 0.6  # The pair's usual likeness of counterparts is learnt, and counts where it is above this.
LEAST_RIVAL = 0.3  # So that a taxonomy of few topics does not make each the best for a far-fetched match.

# The same as the match of the topic's parent, which the topic shares for lack of one of its own:
# SHARED_SLOPE × likeness − SHARED_RIVALRY × (the topic's best likeness − likeness) − SHARED_BAR.
SHARED_SLOPE = 8.7
SHARED_RIVALRY = 5.0
SHARED_BAR = 1.5

MOST_UNMATCHED = 0.9
CHILDREN_POWER = (
    0.6  # Siblings are not independent, so their evidence is divided by this power of their count.
)
LONE_ORPHANS = 0.001  # The chance of no match for a topic whose parent has one, before any learning.
ESCAPE = 4.0  # How much more often a topic leaves an unmatched branch than a matched one.
SURE_OF_NONE = 0.6  # From this probability, a topic gets no match.

DOCUMENTS = 0.5  # The part of the gap to a likeness of one that documents with the same words close.
SIBLINGS = 0.35  # The likeness of ordinary neighbours, which is no reason to merge them.
MERGEABLE = 0.3
