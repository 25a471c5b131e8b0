"""Kernels that weigh a document's words and match them against the taxonomy's names."""

import numpy as np

from taxotopic._linalg.sparse import Csr
from taxotopic._linalg.tfidf import weigh_row
from taxotopic._linalg.topk import insert_best
from taxotopic._runtime.arrays import Bools, Float32Grid, Float32s, Float64s, Int32Grid, Int32s, Int64s
from taxotopic._runtime.kernels import kernel

_DEFINITION, _EXCLUSION = 2, 3  # The values of `names.Kind`.
EXCLUDED = -1000.0
HAS_PHRASES, DENIES = 1, 2  # What is known of a longer name that contains another.
_WHOLE = 0.999


@kernel
def weigh(
    tokens: Int32s,
    offsets: Int64s,
    column_of: Int32s,
    idf: Float32s,
    in_phrase: Bools,
    phrases: Int64s,
    leads: Float32s,
    places: Int32s,
    counts: Csr,
    weights: Float32s,
    lengths: Float64s,
) -> None:
    """Fill `counts` with each document's words and phrases, and `weights` with their tf-idf at unit length.

    `phrases` holds sorted keys, first column << 32 | second; their columns follow the words'. A
    word with no idf is a stop word, known only as part of a phrase. The token at position `n`
    counts `leads[n]`, or the last of them. `places`, one a column, starts at -1.
    """
    starts, columns, values = counts
    filled = 0
    for document in range(len(offsets) - 1):
        first, length, previous, previous_content = filled, 0, -1, -1
        for position in range(offsets[document], offsets[document + 1]):
            word = column_of[np.uint32(tokens[position])] + 0
            if word < 0:  # -1 is an unknown word, which ends a phrase; -2 is a stop word.
                previous, previous_content = -1, previous_content if word == -2 else -1
                continue
            found, is_content = -1, idf[word] > 0
            if in_phrase[word]:
                for attempt in range(2):
                    before = previous_content if attempt else previous
                    if before >= 0 and in_phrase[before]:
                        key, low, high = np.int64(before) << 32 | word, 0, len(phrases)
                        while high - low > 1:
                            middle = (low + high) >> 1
                            low, high = (middle, high) if phrases[middle] <= key else (low, middle)
                        found = len(in_phrase) + low if phrases[low] == key else found
            previous, previous_content = word, word if is_content else previous_content
            length += is_content
            column, following = (word, found) if is_content else (found, -1)
            while column >= 0:
                if places[column] < first:
                    places[column], columns[filled], values[filled] = filled, column, 0
                    filled += 1
                values[places[column]] += leads[min(position - offsets[document], len(leads) - 1)]
                column, following = following, -1
        starts[document + 1], lengths[document] = filled, length
        weigh_row(counts, document, idf, weights)


@kernel
def match_names(
    counts: Csr,
    dampings: Float64s,
    names: Csr,
    longer: Csr,
    word_count: int,
    name_topics: Int32s,
    name_kinds: Int32s,
    name_strengths: Float32s,
    parents: Int32s,
    gains: tuple[float, float, float, float],
    sums: Float32Grid,
    found: Float32Grid,
    touched: Int32Grid,
    best_topics: Int32s,
    best_scores: Float32s,
    matches: Csr,
) -> None:
    """Fill `matches` with the topics whose names each document matches best, and those it is excluded from.

    `names` lists, for each column, the names that hold it with its share of their idf. A name scores
    its BM25 times the share of it that the document has, so whole names make the best matches.
    Ancestors and definitions then only re-rank what matched. `longer` lists for each name those that
    contain it. Of "Sudan" and "South Sudan", the longest that is whole stands, and the other is multiplied
    by `outdone`. If one denies the other, as "Non-fiction" does, the other is excluded. `sums` (names × 3)
    and `found` (topics × 4) are zeroed scratch space; `touched` has two rows as long as the names.
    """
    starts, columns, values = counts
    name_starts, name_numbers, shares = names
    match_starts, match_topics, match_scores = matches
    phrase_gain, ancestor_gain, definition_gain, outdone = gains
    filled = 0
    for document in range(len(starts) - 1):
        name_count = topic_count = best_count = 0
        for entry in range(starts[document], starts[document + 1]):
            column = columns[entry]
            for place in range(name_starts[column], name_starts[column + (values[entry] > 0)]):
                name = name_numbers[place]
                touched[0, name_count] = name
                name_count += sums[name, 1] + sums[name, 2] == 0
                if column < word_count:
                    sums[name, 0] += shares[place] * values[entry] / (values[entry] + dampings[document])
                    sums[name, 1] += shares[place]
                else:
                    sums[name, 2] += shares[place]
        for place in range(name_count):
            name = touched[0, place]
            for pair in range(longer.starts[name], longer.starts[name + (sums[name, 1] > _WHOLE)]):
                other, flags = longer.columns[pair], int(longer.values[pair])
                is_whole = sums[other, 1] > _WHOLE
                if not is_whole or sums[other, 2] > _WHOLE or not flags & HAS_PHRASES:
                    loser = name if is_whole else other
                    sums[loser, 0] = -1 if flags & DENIES else sums[loser, 0] * outdone
        for place in range(name_count):
            name = touched[0, place]
            topic, score = name_topics[name], sums[name, 0] * name_strengths[name]
            if found[topic, 3] == 0:
                touched[1, topic_count], found[topic, 3] = topic, 1
                topic_count += 1
            if name_kinds[name] == _EXCLUSION:  # Its strength is 1 for a word, 2 for a phrase.
                found[topic, 2] += sums[name, 1] + sums[name, 2] > name_strengths[name] - 1e-3
            elif score < 0:
                found[topic, 2] += 1
            else:
                score *= min(sums[name, 1], 1) * (1 + phrase_gain * sums[name, 2])
                found[topic, 0] = max(found[topic, 0], score)
                if name_kinds[name] == _DEFINITION:
                    found[topic, 1] = max(found[topic, 1], min(sums[name, 0], 0.5))
            sums[name, 0] = sums[name, 1] = sums[name, 2] = 0
        for place in range(topic_count):
            topic = touched[1, place]
            if found[topic, 2]:
                match_topics[filled], match_scores[filled] = topic, EXCLUDED
                filled += 1
            elif found[topic, 0] > 0.003:
                context, ancestor = 1 + definition_gain * found[topic, 1], parents[topic]
                while ancestor >= 0:
                    context += ancestor_gain * found[ancestor, 0]
                    ancestor = parents[ancestor]
                score = np.float32(found[topic, 0] * context)
                if best_count < len(best_topics) or score > best_scores[-1]:
                    best_count = insert_best(best_topics, best_scores, best_count, topic, score)
        for place in range(best_count):
            match_topics[filled], match_scores[filled] = best_topics[place], best_scores[place]
            filled += 1
        for place in range(topic_count):
            for part in range(4):
                found[touched[1, place], part] = 0
        match_starts[document + 1] = filled
