"""Kernels that turn each topic's documents into its words' votes."""

import numpy as np

from taxotopic._linalg.sparse import Csr
from taxotopic._runtime.arrays import Float32Grid, Float32s, Int32s
from taxotopic._runtime.kernels import inlined, kernel

_BINS = 256
_LARGEST_VOTE = 16.0


@inlined
def _log(value: np.float32) -> np.float32:
    """The logarithm to about three digits, from the bits of the number. Libm's would dominate a fit."""
    bits = np.float32(value).view(np.int32)
    fraction = np.float32(bits & 0x7FFFFF) * np.float32(2.0**-23)
    curve = fraction * (np.float32(1) - fraction) * (np.float32(0.42086) - np.float32(0.15639) * fraction)
    return (np.float32((bits >> 23) - 127) + fraction + curve) * np.float32(0.693147)


@kernel
def count_votes(
    members: Csr,
    documents: Csr,
    rarities: Float32s,
    floors: Float32s,
    dilution: float,
    discount: float,
    masses: Float32Grid,
    votes: Csr,
    corrections: Float32s,
) -> None:
    """Fill `votes` (topics × words) from each topic's weighted `members`.

    vote = log(1 + rarity × p(word | topic)), where rarity is odds / p(word | background). A topic with
    few members is drawn to the background, since `dilution` is added to its mass.
    A `discount` of one leaves nothing of a word that only one member has. `corrections` get the change in
    each member's summed votes if its own words were left out, given the words' `floors`.
    `masses`, words × 2, is zeroed scratch space.
    """
    starts, words, weights = documents
    member_starts, member_rows, member_weights = members
    vote_starts, vote_words, vote_weights = votes
    filled, cut, zero, one = 0, np.float32(discount), np.float32(0), np.float32(1)
    for topic in range(len(member_starts) - 1):
        first, total, largest = filled, dilution, 0.0
        for member in range(member_starts[topic], member_starts[topic + 1]):
            row, share = member_rows[member], member_weights[member]
            largest = max(largest, share)
            length = np.float32(0)
            for entry in range(np.uint64(starts[row]), np.uint64(starts[row + 1])):
                word = np.uint32(words[entry])
                vote_words[filled] = word
                filled += masses[word, 0] == 0
                masses[word, 0] += share * weights[entry]
                masses[word, 1] += (share * weights[entry]) ** 2
                length += weights[entry]
            corrections[member] = share * length
            total += share * length

        scale = np.float32(1 / total)
        for member in range(member_starts[topic], member_starts[topic + 1]):
            row, share, change = member_rows[member], member_weights[member], np.float32(0)
            if share > 0.03 * largest:
                scale_without = np.float32(1 / max(total - corrections[member], 1e-20))
                for entry in range(np.uint64(starts[row]), np.uint64(starts[row + 1])):
                    word, weight = np.uint32(words[entry]), weights[entry]
                    mass, square, part = masses[word, 0], masses[word, 1], share * weight
                    rest = mass - part
                    if cut > 0:
                        mass -= cut * np.sqrt(square)
                        rest -= cut * np.sqrt(max(square - part * part, zero))
                    without = _log(one + rarities[word] * max(rest, zero) * scale_without)
                    within = _log(one + rarities[word] * max(mass, zero) * scale)
                    change += weight * (max(without, floors[word]) - max(within, floors[word]))
            corrections[member] = change
        for place in range(first, filled):
            word = np.uint32(vote_words[place])
            mass = max(masses[word, 0] - cut * np.sqrt(masses[word, 1]), zero)
            vote_weights[place] = _log(one + rarities[word] * mass * scale)
            masses[word, 0] = masses[word, 1] = 0
        vote_starts[topic + 1] = filled


@kernel
def prune_votes(
    votes: Csr,
    topic_count: int,
    most: int,
    least: float,
    floors: Float32s,
    histogram: Int32s,
    kept: Csr,
) -> None:
    """Keep at most `most` of each word's votes (words × topics), and none below `least`.

    The cut is the word's floor, and is taken off the votes that stay. Every topic loses the same,
    so their order is as if those that were cut had voted the floor. In a small taxonomy, a word with
    many votes gets a full row, zeros included, which is faster to read.
    """
    starts, topics, weights = votes
    kept_starts, kept_topics, kept_weights = kept
    filled = 0
    for word in range(len(starts) - 1):
        floor = np.float32(least)
        if starts[word + 1] - starts[word] > most:
            for level in range(_BINS):
                histogram[level] = 0
            for place in range(starts[word], starts[word + 1]):
                histogram[min(int(weights[place] * (_BINS / _LARGEST_VOTE)), _BINS - 1)] += 1
            level, above = _BINS - 1, histogram[_BINS - 1]
            while level > 0 and above + histogram[level - 1] <= most:
                level -= 1
                above += histogram[level]
            floor = max(floor, np.float32(level * (_LARGEST_VOTE / _BINS)))
        if topic_count <= most and 4 * (starts[word + 1] - starts[word]) > topic_count:
            for topic in range(topic_count):
                kept_topics[filled + topic], kept_weights[filled + topic] = topic, 0
            for place in range(starts[word], starts[word + 1]):
                vote = weights[place] - floor
                kept_weights[filled + topics[place]] = vote * (vote > 1e-3)
            filled += topic_count
        else:
            for place in range(starts[word], starts[word + 1]):
                kept_topics[filled], kept_weights[filled] = topics[place], weights[place] - floor
                filled += weights[place] > floor + 1e-3
        floors[word], kept_starts[word + 1] = floor, filled
