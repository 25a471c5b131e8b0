"""The themes of the untagged documents: topics that the user may want to add.

Most untagged documents are about one-off things, so clusters that cover them all are mostly noise. A theme
starts from a key word whose documents are alike in their other words too, and takes only those near them.
"""

from typing import TypedDict

import numpy as np
from scipy.sparse import csr_array

from taxotopic._linalg.sparse import Csr
from taxotopic._linalg.tfidf import inverse_frequencies, tfidf
from taxotopic._linalg.topk import best_in_rows
from taxotopic.corpus import Shard, Vocabulary
from taxotopic.corpus.sampling import select
from taxotopic.models.describing import typical_documents
from taxotopic.models.wording import is_telling

MOST_DOCUMENTS = 3000
_MOST_THEMES, _LEAST_SIZE, _WORDS = 12, 4, 10
_LEAST_SHARE = 0.005  # Of the untagged documents. A smaller theme deserves no topic.
_KEY_WORDS = 12  # Of one document.
_PHRASE = 2  # Documents that share no more words than "prime minister" have no theme.
_CHANCE = 0.03  # Unrelated texts reach this cosine. If all the sample does better, it is a theme itself.
_LEAST_LIKENESS, _LEAST_PULL = 0.03, 0.12
_NEAR = 0.6  # A member is at least this share as near to the theme as the usual document of its key word.
_SAME = 0.4  # The cosine between two themes that are one.
_LEAST_WORD_SHARE = 0.15


class Theme(TypedDict):
    documents: int
    words: list[str]
    typical: list[str]


def find_themes(shard: Shard, rows: np.ndarray, total: float) -> list[Theme]:
    """The themes among the `rows` of a shard, which stand for `total` untagged documents. Largest first."""
    sample = select(shard, rows[:: max(1, -(-len(rows) // MOST_DOCUMENTS))])
    members, words = theme_members(sample)
    if not words:
        return []
    sizes = np.diff(members.indptr) * total / len(sample)
    return [
        Theme(documents=round(size), words=some, typical=typical)
        for size, some, typical in zip(sizes.tolist(), words, typical_documents(members, sample), strict=True)
    ]


def theme_members(sample: Shard) -> tuple[csr_array, list[list[str]]]:
    """Themes × documents, with each member's nearness to its theme; and each theme's words. Largest first."""
    vocabulary = Vocabulary.of(sample, least_documents=1, most_terms=50_000)
    counts = vocabulary.counts(sample)
    idf = inverse_frequencies(np.bincount(counts.indices, minlength=len(vocabulary)), len(sample))
    weights = tfidf(Csr.of(counts), idf * np.where(is_telling(vocabulary.words), 1, 1e-3)).matrix(
        len(vocabulary)
    )
    themes: list[np.ndarray] = []
    centres: list[np.ndarray] = []
    is_free = np.ones(len(sample), bool)
    for rows in _key_word_documents(weights) if weights.nnz else ():
        if is_free[rows].mean() <= 0.5:
            continue
        nearness = _nearness(weights, rows := rows[is_free[rows]])
        rows = np.flatnonzero(is_free & (nearness >= _NEAR * np.median(nearness[rows])))
        if len(rows) < max(_LEAST_SIZE, _LEAST_SHARE * len(sample)):
            continue
        is_free[rows], centre = False, weights[rows].sum(axis=0)
        centre /= np.linalg.norm(centre)
        cosines = [centre @ other for other in centres]
        if max(cosines, default=0) >= _SAME:
            twin = int(np.argmax(cosines))
            themes[twin] = np.append(themes[twin], rows)
        elif len(themes) < _MOST_THEMES:
            themes.append(rows)
            centres.append(centre)
        else:
            break
    themes.sort(key=len, reverse=True)
    members = np.zeros((len(themes), len(sample)), np.float32)
    for theme, rows in enumerate(themes):
        members[theme, rows] = _nearness(weights, rows)[rows].clip(min=1e-3)
    return csr_array(members), [_words(weights[rows], vocabulary.words) for rows in themes]


def _key_word_documents(weights: csr_array) -> list[np.ndarray]:
    """The documents of each key word that may start a theme, most promising first.

    A word's likeness is the mean cosine between its n documents without their main phrase, less chance's.
    Its pull is (n − 1) × likeness: what one of them has in common with all the others.
    """
    keys = csr_array(best_in_rows(weights, _KEY_WORDS).T)
    words = np.flatnonzero(np.diff(keys.indptr) >= _LEAST_SIZE)
    holders, sizes = (keys[words] > 0).astype(np.float32), np.diff(keys.indptr)[words]
    # Each word's part in the cosines of all ordered pairs: the square of its sum, less its squares.
    sums = holders @ weights
    shared = csr_array(sums.multiply(sums) - holders @ weights.multiply(weights))
    pairs = shared.sum(axis=1) - best_in_rows(shared, _PHRASE).sum(axis=1)
    chance = min((weights.mean(axis=0) ** 2).sum(), _CHANCE)
    likeness = pairs / (sizes * (sizes - 1)) - chance
    pulls = (sizes - 1) * likeness
    chosen = np.flatnonzero((likeness >= _LEAST_LIKENESS) & (pulls >= _LEAST_PULL))
    ranked = chosen[np.argsort(-pulls[chosen], kind="stable")]
    return [keys.indices[keys.indptr[word] : keys.indptr[word + 1]] for word in words[ranked].tolist()]


def _nearness(weights: csr_array, rows: np.ndarray) -> np.ndarray:
    """Each document's mean cosine with those in `rows`, other than itself."""
    is_own = np.isin(np.arange(weights.shape[0]), rows)
    return (weights @ weights[rows].sum(axis=0) - is_own) / (len(rows) - is_own)


def _words(weights: csr_array, words: list[str]) -> list[str]:
    """The words that these documents share, by their part in the cosines between them."""
    shared = weights.sum(axis=0) ** 2 - weights.multiply(weights).sum(axis=0)
    shared *= (weights > 0).sum(axis=0) >= max(_LEAST_WORD_SHARE * weights.shape[0], 2)
    return [words[word] for word in np.argsort(-shared, kind="stable")[:_WORDS].tolist() if shared[word] > 0]
