"""The constants of mapping. docs/benchmarks.md names the pairs that they were tuned on."""

# Likeness. The topics' own meanings have the share that the first two leave.
IN_CONTEXT = 0.4
WITH_DESCENDANTS = 0.3
SAME_NAME = 0.05
DOCUMENTS = 0.5  # The part of the gap to a likeness of one that documents with the same words close.

# A candidate's log odds against no match, as a counterpart in its own right, are about
# SLOPE × likeness − RIVALRY × (the best likeness that any topic has with it − likeness).
SLOPE = 14.0
RIVALRY = 11.0
LEAST_RIVAL = 0.35  # Or in a taxonomy of few topics, each would be the best for some far-fetched match.
FAINT = 0.3  # Below this likeness, the odds fall twice as fast.
# Where a pair's counterparts are more alike than USUAL, or more than NAMED of them have the same name,
# more is asked of the others.
USUAL = 0.75
STRICTNESS = 12.0
NAMED = 0.4

# A topic with no counterpart of its own may share its parent's match. The log odds of that are
# SHARED_SLOPE × likeness − SHARED_RIVALRY × (the topic's best likeness − likeness) − SHARED_BAR.
SHARED_SLOPE = 11.0
SHARED_RIVALRY = 5.5
SHARED_BAR = 2.3
SHARED_ECHO = 0.5  # The parent hears this power of those odds, since its own likeness has counted them once.

CHILDREN_POWER = 0.55  # Siblings are not independent: their evidence is divided by this power of their count.
LONE_ORPHANS = 0.0001  # How often a topic has no match though its parent has one.
MOST_UNMATCHED = 0.1  # A cap on the learnt rate of top-level topics with no match, which feeds on itself.
ESCAPE = 3.5  # How much more often a topic leaves an unmatched branch than a matched one.
MOST_ESCAPES = 0.4
CAUTION = 0.1  # A score is the probability × this power of the likeness, so that mere elimination shows.
SURE_OF_NONE = 0.65  # From this probability, a topic gets no match.

# Merging.
SIBLINGS = 0.35  # The likeness of ordinary neighbours, which is no reason to merge them.
MERGEABLE = 0.3
