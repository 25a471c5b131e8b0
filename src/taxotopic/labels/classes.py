"""The classes of a scikit-learn target, and the topics that they stand for."""

from collections.abc import Sequence

import numpy as np
from scipy.optimize import linear_sum_assignment
from scipy.sparse import csr_array

from taxotopic.errors import InputError
from taxotopic.labels.cells import shortest_names
from taxotopic.taxonomies import Taxonomy

# A code that is also a topic's id keeps that topic, unless another's F1 is higher by this much.
_ID_BONUS = 0.3
_DEPTH_BONUS = 0.02  # A parent that fits no better than its child would claim the siblings too.


def match_codes(names: list[str], codes: np.ndarray, chances: csr_array, taxonomy: Taxonomy) -> list[str]:
    """A topic's name for each class. `codes` has each text's class, and `chances` is texts × topics.

    `VotingClassifier` and `cross_val_predict` replace the user's labels by 0, 1, 2 and so on. Such numbers
    say nothing, even where they are ids too, so classes and topics are paired for the highest sum of F1.
    """
    named = list(map(taxonomy.matches, names))
    if all(named) and "0" not in names:
        return names
    if len(names) > len(taxonomy):
        raise InputError(f"y has {len(names):,} classes, but there are only {len(taxonomy):,} topics.")
    members = csr_array((np.ones(len(codes)), (codes, np.arange(len(codes)))))
    running = np.pad((members @ chances).toarray().cumsum(axis=1), ((0, 0), (1, 0)))
    shared = running[:, list(taxonomy.ends)] - running[:, :-1]  # With all that is below each topic.
    fits = 2 * shared / (np.bincount(codes)[:, None] + shared.sum(axis=0))
    fits += _DEPTH_BONUS * np.array(taxonomy.depths)
    if all(named):
        fits[np.arange(len(names)), [topics[0] for topics in named]] += _ID_BONUS
    return [taxonomy.ids[topic] for topic in linear_sum_assignment(fits, maximize=True)[1]]


def class_of_topics(topics: Sequence[int], taxonomy: Taxonomy) -> csr_array:
    """Topics, then none, × classes. A topic belongs to the class of the nearest one at or above it."""
    classes = np.full(len(taxonomy) + 1, -1)
    for topic, number in sorted(zip(topics, range(len(topics)), strict=True)):
        classes[slice(topic, taxonomy.ends[topic]) if topic >= 0 else topic] = number
    rows = np.flatnonzero(classes >= 0)
    return csr_array((np.ones(len(rows)), (rows, classes[rows])), shape=(len(classes), len(topics)))


def with_other_topics(
    classes: np.ndarray, topics: list[int], taxonomy: Taxonomy, leaves_only: bool
) -> tuple[np.ndarray, list[int]]:
    """Sorted classes and their topics, with a class for each topic that has none, spelt like the others."""
    is_covered = class_of_topics(topics, taxonomy).sum(axis=1) > 0
    others = [
        topic
        for topic, children in enumerate(taxonomy.children)
        if not (is_covered[topic] or (children and leaves_only))
    ]
    spellings = taxonomy.ids, taxonomy.paths, shortest_names(taxonomy)
    given = list(zip(classes.tolist(), topics, strict=True))
    names = max(spellings, key=lambda names: sum(names[topic] == value for value, topic in given))
    added = np.array([names[topic] for topic in others], str)
    if given and classes.dtype.kind in "iuf":  # Only a number can join numbers.
        is_usable = np.array([name.isdecimal() and int(name) not in classes for name in added], bool)
        added, others = added[is_usable].astype(classes.dtype), np.array(others)[is_usable].tolist()
    joined = np.concatenate([classes, added]) if given else added
    order = np.argsort(joined)
    return joined[order], np.array([*topics, *others])[order].tolist()
