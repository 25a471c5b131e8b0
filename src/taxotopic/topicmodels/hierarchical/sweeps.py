"""The mixture's kernels. An entry is one word of one example; a pair is one word of one topic."""

import numpy as np

from taxotopic._runtime.arrays import (
    Float32Grid,
    Float32s,
    Float64Grid,
    Float64s,
    Int32Grid,
    Int32s,
    Int64Grid,
)
from taxotopic._runtime.kernels import kernel, next_random


@kernel
def number_pairs(
    starts: Int32s,
    words: Int32s,
    paths: Int32Grid,
    orders: Int64Grid,
    pair_of_word: Int32s,
    pairs: Int32Grid,
    pair_topics: Int32s,
    pair_words: Int32s,
) -> int:
    """Number the (topic, word) pairs that occur, and return how many there are.

    `orders[level]` lists the examples so that those of one topic are together. `pair_of_word`
    starts at -1. Fills `pairs` (entries × levels) and each pair's topic and word.
    """
    filled = 0
    for level in range(paths.shape[1]):
        current, first = -1, filled
        for example in orders[level]:
            topic = paths[example, level]
            if topic < 0:
                continue
            if topic != current:
                current, first = topic, filled
            for entry in range(starts[example], starts[example + 1]):
                word = words[entry]
                if pair_of_word[word] < first:
                    pair_of_word[word], pair_topics[filled], pair_words[filled] = filled, topic, word
                    filled += 1
                pairs[entry, level] = pair_of_word[word]
    return filled


@kernel
def sweep(
    starts: Int32s,
    counts: Float32s,
    background: Float64s,
    paths: Int32Grid,
    weights: Float64s,
    pairs: Int32Grid,
    pair_mass: Float64s,
    topic_mass: Float64s,
    shares: Float64Grid,
    assigned: Float32Grid,
    tokens: Float64Grid,
    next_pair_mass: Float64s,
    beta: float,
    beta_total: float,
    published: bool,
    state: np.uint64,
    odds: Float64Grid,
) -> None:
    """Share each example's tokens among its topics, its private topic and the background.

    Columns of `shares`, `tokens` (examples × sources) and `assigned` (entries × sources) are the
    path's levels, then private, then background. `assigned` and `tokens` come in from the last
    sweep and go out from this one, whose weighted counts are added to `next_pair_mass`.

    p(source | word) ∝ share × p(word | source), with p(word | topic) = pair mass / topic mass.
    As `published`, each token draws one source. Otherwise it is split in expectation, and
    leave-one-out: the example's own counts are subtracted from each topic's, and the private
    topic explains only the repeats of a word. `odds` is scratch space, 2 × sources.
    """
    private, common = paths.shape[1], paths.shape[1] + 1
    chances, scales = odds[0], odds[1]
    for example in range(len(paths)):
        depth, weight, length = 0, weights[example], 0.0
        own = 0.0 if published else weight
        while depth < private and paths[example, depth] >= 0:
            mass = topic_mass[paths[example, depth]] - own * tokens[example, depth]
            scales[depth] = shares[example, depth] / max(mass, 1e-3)
            depth += 1
        for entry in range(starts[example], starts[example + 1]):
            length += counts[entry]
        private_mass = tokens[example, private] + beta_total if published else max(length - 1, 1.0)
        private_scale = shares[example, private] / private_mass
        for source in range(common + 1):
            tokens[example, source] = chances[source] = 0

        for entry in range(starts[example], starts[example + 1]):
            count = counts[entry]
            repeats = assigned[entry, private] + beta if published else max(count - 1, 0.0)
            chances[private] = private_scale * repeats
            chances[common] = shares[example, common] * background[entry]
            total = chances[private] + chances[common] + 1e-30
            for level in range(depth):
                mass = pair_mass[pairs[entry, level]] - own * assigned[entry, level]
                chances[level] = scales[level] * max(mass, 0.0)
                total += chances[level]
            for source in range(common + 1):
                assigned[entry, source] = 0 if published else count * chances[source] / total
            if published:
                for _ in range(int(count)):
                    state, draw = next_random(state)
                    remaining, source = draw * total - chances[0], 0
                    while remaining >= 0 and source < common:
                        source += 1
                        remaining -= chances[source]
                    assigned[entry, source] += 1
            for source in range(common + 1):
                tokens[example, source] += assigned[entry, source]
            for level in range(depth):
                next_pair_mass[pairs[entry, level]] += weight * assigned[entry, level]
