"""The log odds that two groups of author records are one person: a weighted sum of signals.

What the groups share speaks for it, the more the rarer it is, and so do their sizes. Against it speak the
features that they might have shared, many namesakes, and a gap in years. No table of all pairs is made.
"""

import numpy as np
from scipy.sparse import csr_array

from taxotopic._linalg.sparse import Csr, places_of, rows_of, unit_rows
from taxotopic._runtime.workers import Workers
from taxotopic.retrieval.selection import Hits, best_keys
from taxotopic.shorttext.evidence import FIELDS, Evidence

# By logistic regression, on whole and thinned records of the names that benchmarks/authors.py leaves out.
# Signals overlap, so each weight says only what its signal adds to the others.
WEIGHTS = {
    "constant": 7.44,
    "similarity": 2.06,
    "share of best similarity": -0.96,
    "shared coauthors": 1.31,
    "same affiliation": 3.62,
    "coauthors lift": 1.52,
    "title lift": 0.9,
    "venue lift": 0.72,
    "coauthors features": -0.71,
    "title features": -0.82,
    "venue features": -0.36,
    "affiliation features": -0.9,
    "topics features": -0.08,
    "smaller": 0.91,
    "larger": 0.47,
    "namesakes": -0.77,
    "common families": -0.51,
    "years apart": -0.29,
}
# Similarity is the sum of the fields' cosines with these weights. It picks each group's candidates.
_FIELD_WEIGHTS = np.array([3, 0.6, 0.25, 0.4, 0.04])
_CANDIDATES = 8
_SLIGHT_SIMILARITY = 0.02
_OWN_SHARE = 0.2  # In a lift, the weight of a group's own use of a feature beside everyone's.
_TASK_GROUPS = 2048


def pair_signals(
    evidence: Evidence, groups: np.ndarray, workers: Workers
) -> tuple[np.ndarray, np.ndarray, dict[str, np.ndarray]]:
    """Pairs of similar groups, the smaller first, and their signals. `groups` numbers each record's."""
    sizes = np.bincount(groups)
    members = csr_array((np.ones(len(groups), np.float32), (groups, np.arange(len(groups)))))
    counts = Csr.of((members @ evidence.features).sorted_indices())
    owners, features = rows_of(counts.starts), counts.columns
    fields, trust, shares = evidence.fields[features], evidence.trust[features], evidence.shares[features]
    # Not idf, which is near zero for what all records share: in a file of one author, that is the evidence.
    weights = unit_rows(owners * len(FIELDS) + fields, counts.values * np.log1p(1 / shares))
    profiles = Csr.typed(counts.starts, features, weights * np.sqrt(trust * _FIELD_WEIGHTS[fields]))
    small, large, similarity, best = _similar_pairs(profiles, len(evidence.fields), sizes, workers)
    pairs, ours, theirs = _shared_entries(counts, len(evidence.fields), small, large)

    def summed(values: np.ndarray) -> np.ndarray:
        """Fields × pairs."""
        return _by_field(fields[ours], pairs, trust[ours] * values, len(small))

    # The lift is ln p(feature | larger group) / p(feature | anyone), for a mean record of the smaller.
    use = counts.values / sizes[owners]
    lifts = np.log1p(summed(use[ours] * np.log1p(_OWN_SHARE * use[theirs] / shares[ours])))
    held = _by_field(fields, owners, np.ones(len(owners)), len(sizes))
    shareable = np.log1p(np.minimum(held[:, small], held[:, large]))
    blocks, spellings = np.empty((2, len(sizes)), np.int64)
    blocks[groups], spellings[:] = evidence.blocks, 0
    np.maximum.at(spellings, groups, evidence.spellings)
    # Initials could stand for any name of their block.
    namesakes = np.where(spellings > 0, np.bincount(spellings)[spellings], np.bincount(blocks)[blocks])
    # Where co-authors have common family names, so has the author, and strangers share co-authors by chance.
    totals = np.bincount(blocks[owners], np.log(evidence.relatives[features]), blocks.max() + 1)
    commonness = totals / (1 + np.bincount(blocks, held[FIELDS.index("coauthors")]))
    signals = {
        "constant": np.ones(len(small)),
        "similarity": np.log(similarity + _SLIGHT_SIMILARITY),
        "share of best similarity": similarity / np.maximum(best[large], similarity),
        "shared coauthors": np.log1p(summed(np.ones(len(ours)))[FIELDS.index("coauthors")]),
        "same affiliation": summed(weights[ours] * weights[theirs])[FIELDS.index("affiliation")],
        **{f"{field} lift": values for field, values in zip(FIELDS, lifts, strict=True)},
        **{f"{field} features": values for field, values in zip(FIELDS, shareable, strict=True)},
        "smaller": np.log(sizes[small]),
        "larger": np.log(sizes[large]),
        "namesakes": np.log(np.maximum(namesakes[small], namesakes[large])),
        "common families": np.log(commonness[blocks[small]] + 0.3),
        "years apart": np.log1p(_years_apart(evidence.years, groups, small, large)),
    }
    return small, large, signals


def log_odds(signals: dict[str, np.ndarray]) -> np.ndarray:
    return np.sum([weight * signals[name] for name, weight in WEIGHTS.items()], axis=0)


def _similar_pairs(
    profiles: Csr, width: int, sizes: np.ndarray, workers: Workers
) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
    """Each pair's smaller group, larger group and similarity, and each group's highest similarity."""
    postings, count = Csr.of(profiles.matrix(width).T.tocsr()), len(sizes)

    def search(first: int, last: int) -> np.ndarray:
        return best_keys(postings, profiles.between(first, last), count, _CANDIDATES + 1)

    hits = Hits.of(np.concatenate(workers.map_blocks(search, count, _TASK_GROUPS)))
    hits = hits.where(hits.queries != hits.rows)
    best = np.zeros(count)
    np.maximum.at(best, hits.queries, hits.scores)
    low, high = np.minimum(hits.queries, hits.rows), np.maximum(hits.queries, hits.rows)
    small, large = np.where(sizes[low] <= sizes[high], [low, high], [high, low])
    _, once = np.unique(small * count + large, return_index=True)
    return small[once], large[once], hits.scores[once], best


def _shared_entries(
    counts: Csr, width: int, small: np.ndarray, large: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """For each feature that a pair shares: the pair, and the entry of `counts` in each of its groups."""
    lengths = np.diff(counts.starts)[small]
    ours, pairs = places_of(counts.starts[small], lengths), np.arange(len(small)).repeat(lengths)
    keys = rows_of(counts.starts) * width + counts.columns
    wanted = large[pairs] * width + counts.columns[ours]
    theirs = np.minimum(keys.searchsorted(wanted), len(keys) - 1)
    is_shared = keys[theirs] == wanted
    return pairs[is_shared], ours[is_shared], theirs[is_shared]


def _by_field(fields: np.ndarray, owners: np.ndarray, values: np.ndarray, count: int) -> np.ndarray:
    return np.bincount(fields * count + owners, values, len(FIELDS) * count).reshape(len(FIELDS), count)


def _years_apart(years: np.ndarray, groups: np.ndarray, ones: np.ndarray, others: np.ndarray) -> np.ndarray:
    """The gap between two groups' spans of work. It is zero if they overlap, or one has no year."""
    first, last = np.full((2, len(years)), np.nan)
    np.fmin.at(first, groups, years)
    np.fmax.at(last, groups, years)
    return np.fmax(np.maximum(first[ones] - last[others], first[others] - last[ones]), 0)
