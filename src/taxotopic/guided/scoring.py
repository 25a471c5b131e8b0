"""Kernels that score documents against topics."""

import numpy as np

from taxotopic.arrays import Float32Grid, Float32s, Int32Grid, Int32s, Int64s, Uint32Grid
from taxotopic.guided.rows import Rows, insert_best
from taxotopic.kernels import kernel


@kernel
def score_topics(
    documents: Rows,
    points: Float32Grid,
    corrections: Rows,
    bonuses: Rows,
    votes: Rows,
    centroids: Float32Grid,
    biases: Float32s,
    contexts: Uint32Grid,
    context_shares: Float32Grid,
    ancestor_weight: float,
    bonus_weight: float,
    sums: Float32Grid,
    lists: Uint32Grid,
    topics: Int32Grid,
    scores: Float32Grid,
    found_bonuses: Float32Grid,
) -> None:
    """Write each document's best `topics`, padded with -1, with their `scores` and `found_bonuses`.

    A score is the words' mean vote for the topic and for its ancestors' subtrees, plus the topic's
    bias and the document's bonus for it, plus the closeness of its point to the topic's centroid.
    `votes` is words × columns, so a branch that no word votes for is never visited, and only
    the topics that fit in the row get the last term. `corrections` (documents × columns) are added
    to the votes. A topic whose bias or bonus is far below zero is out.
    `sums` (3 × columns, zeroed) and `lists` (2 × one more than the columns) are scratch space.
    """
    starts, words, weights = documents
    vote_starts, vote_columns, vote_weights = votes
    topic_count, room = len(biases), topics.shape[1]
    votes_for, bonus_for, found, width = sums[0], sums[1], sums[2], np.uint64(sums.shape[1])
    touched, contenders = lists[0], lists[1]
    for document in range(len(starts) - 1):
        total, count, any_full = np.float32(1e-20), np.uint64(0), False
        for entry in range(np.uint64(starts[document]), np.uint64(starts[document + 1])):
            word, weight = np.uint32(words[entry]), weights[entry]
            first, last = np.uint64(vote_starts[word]), np.uint64(vote_starts[word + 1])
            total += weight
            if last - first == width:  # A full row needs no look-ups, so it runs on vectors.
                any_full = True
                for offset in range(width):
                    votes_for[offset] += weight * vote_weights[first + offset]
                continue
            for place in range(first, last):
                column = np.uint32(vote_columns[place])
                before = votes_for[column]
                touched[count] = column
                count += np.uint64(before == 0)
                votes_for[column] = before + weight * vote_weights[place]
        if any_full:
            count = np.uint64(0)
            for offset in range(width):
                touched[count] = offset
                count += np.uint64(votes_for[offset] != 0)
        for place in range(bonuses.starts[document], bonuses.starts[document + 1]):
            column = np.uint32(bonuses.columns[place])
            touched[count] = column
            count += np.uint64(votes_for[column] == 0)
            bonus_for[column] = bonuses.values[place] * bonus_weight
        for place in range(corrections.starts[document], corrections.starts[document + 1]):
            column = np.uint32(corrections.columns[place])
            votes_for[column] = max(votes_for[column] + corrections.values[place], 0)

        own_scale = np.float32((1 - ancestor_weight) / total)
        context_scale = np.float32(ancestor_weight / total)
        best, best_scores, own_count = topics[document], scores[document], np.uint64(0)
        for place in range(count):
            contenders[own_count] = touched[place]
            own_count += np.uint64(touched[place] < topic_count)
        # Each place of the row first holds the best of its share of the contenders. The least of
        # those is a bar that most contenders miss, which saves sorting them in.
        for lane in range(room):
            best_scores[lane] = -100
        lane = 0
        for place in range(own_count):
            topic, context = contenders[place], np.float32(0)
            for level in range(contexts.shape[1]):
                context += votes_for[contexts[topic, level]] * context_shares[topic, level]
            score = own_scale * votes_for[topic] + context_scale * context + biases[topic] + bonus_for[topic]
            found[place], best_scores[lane] = score, max(best_scores[lane], score)
            lane = lane + 1 if lane + 1 < room else 0
        kept, bar = 0, best_scores[0]
        for lane in range(room):
            bar = min(bar, best_scores[lane])
        for place in range(own_count):
            if found[place] >= bar:
                kept = insert_best(best, best_scores, kept, contenders[place], found[place])
                bar = best_scores[room - 1] if kept == room else bar

        if kept == 0 and total > 1e-9:  # Known words that vote for no topic leave it to the points.
            for topic in range(topic_count):
                if biases[topic] + bonus_for[topic] > bar:
                    kept = insert_best(best, best_scores, kept, topic, biases[topic])
                    bar = best_scores[room - 1] if kept == room else bar
        for place in range(kept):
            topic, closeness = best[place], np.float32(0)
            for axis in range(points.shape[1]):
                closeness += points[document, axis] * centroids[topic, axis]
            insert_best(best, best_scores, place, topic, best_scores[place] + closeness)
        for place in range(kept):
            found_bonuses[document, place] = bonus_for[best[place]] / bonus_weight
        for place in range(kept, room):
            best[place], best_scores[place], found_bonuses[document, place] = -1, -1e4, 0
        for place in range(count):
            votes_for[touched[place]] = bonus_for[touched[place]] = 0


@kernel
def weigh_evidence(
    documents: Rows,
    rows: Int64s,
    topics: Int32s,
    votes: Rows,
    topic_count: int,
    means: Float32s,
    best_words: Int32Grid,
    best_votes: Float32s,
) -> None:
    """For each pair of one of `rows` and one of `topics`, find the words' mean vote and the strongest words.

    `best_words` is pairs × some, and comes filled with -1. `best_votes` is scratch space for one row.
    Each word's topics in `votes` are ascending.
    """
    starts, words, weights = documents
    vote_starts, vote_columns, vote_weights = votes
    for pair in range(len(rows)):
        topic, best = topics[pair], best_words[pair]
        total, voted, kept = np.float32(1e-20), np.float32(0), 0
        first, last = starts[rows[pair]], starts[rows[pair] + (topic >= 0)]
        for entry in range(np.uint64(first), np.uint64(last)):
            word = np.uint32(words[entry])
            total += weights[entry]
            place, size = np.int64(vote_starts[word]), vote_starts[word + 1] - vote_starts[word]
            if size == topic_count:
                place, size = place + topic, 1
            while size > 1:
                half = size >> 1
                place += half * (vote_columns[np.uint64(place + half)] <= topic)
                size -= half
            if size:
                at = np.uint64(place)
                vote = weights[entry] * vote_weights[at] * np.float32(vote_columns[at] == topic)
                voted += vote
                if len(best) and vote > 0 and (kept < len(best) or vote > best_votes[kept - 1]):
                    kept = insert_best(best, best_votes, kept, word, vote)
        means[pair] = voted / total


@kernel
def add_closeness(
    points: Float32Grid, rows: Int64s, centroids: Float32Grid, topics: Int32s, sums: Float32s
) -> None:
    """For each pair of one of `rows` and one of `topics`, add the product of the point and the centroid."""
    for pair in range(len(rows)):
        row, topic, closeness = rows[pair], topics[pair], np.float32(0)
        for axis in range(points.shape[1]):
            closeness += points[row, axis] * centroids[topic, axis]
        sums[pair] += closeness
