"""The meaning of titles: each topic's direction in the encoder's space."""

import numpy as np

from taxotopic._linalg.dense import unit
from taxotopic._runtime.workers import Workers
from taxotopic.tagging.features.names import catch_alls
from taxotopic.tagging.features.words import Features
from taxotopic.tagging.tree import Tree
from taxotopic.text.encoder import Encoder

_COMMON_WORDS, _WORDS_A_CONTEXT = 300, 3
_WHITENING, _MANY_TITLES, _MOST_WHITENED = 0.3, 1000, 6000
_MOST_CONTEXTS, _MOST_PHRASINGS = 8, 1200


def title_vectors(
    encoder: Encoder,
    tree: Tree,
    features: Features,
    frequencies: np.ndarray,
    context: float,
    workers: Workers,
) -> np.ndarray:
    """Topics × dimensions: each title read after its parent's, with its synonyms and its definition.

    `context` weighs a further reading beside the corpus's common words, which picks the title's sense.
    """
    synonyms, definitions = map(tree.in_order, (tree.taxonomy.synonyms, tree.taxonomy.definitions))
    synonyms = [[synonym.replace("*", "") for synonym in some] for some in synonyms]
    # The encoder ignores case, so it would read "CAR" as a vehicle.
    acronyms = set(features.spellings.acronyms.values())
    titles = [
        some[0] if title in acronyms and some else title
        for title, some in zip(tree.titles, synonyms, strict=True)
    ]
    paths = [
        f"{titles[parent]}: {title}" if parent >= 0 else title
        for title, parent in zip(titles, tree.parents.tolist(), strict=True)
    ]
    vectors = encoder.embed_short(paths, workers)
    for details in ([", ".join(some) for some in synonyms], definitions):
        described = [topic for topic, text in enumerate(details) if text]
        vectors[described] += encoder.embed_short(
            [f"{titles[topic]}: {details[topic]}" for topic in described], workers
        )
    vectors = unit(vectors)
    if context and (
        contexts := _contexts(features, frequencies, min(_MOST_PHRASINGS // len(tree), _MOST_CONTEXTS))
    ):
        alone = encoder.embed_short(contexts, workers)[:, None, :]
        beside = encoder.embed_short([f"{path} {words}" for words in contexts for path in paths], workers)
        beside = beside.reshape(len(contexts), len(tree), -1)
        beside -= alone * (beside * alone).sum(axis=2, keepdims=True)
        vectors = unit(vectors + np.float32(context) * unit(beside.mean(axis=0)))
    vectors[catch_alls(tree) & (tree.parents < 0) & ~np.array(list(map(bool, tree.descriptions)))] = 0
    return vectors


def _contexts(features: Features, frequencies: np.ndarray, count: int) -> list[str]:
    """A few draws of common words. Unlike passages, they come from no one document."""
    common = np.argsort(-frequencies, kind="stable")[:_COMMON_WORDS]
    common, generator = common[frequencies[common] > 1], np.random.default_rng(0)
    if len(common) < _COMMON_WORDS:
        return []
    shares = frequencies[common] / frequencies[common].sum()
    draws = [generator.choice(common, _WORDS_A_CONTEXT, replace=False, p=shares) for _ in range(count)]
    return [" ".join(features.words[column] for column in draw) for draw in draws]


def whitened(titles: np.ndarray, documents: np.ndarray) -> np.ndarray:
    """The titles, with less weight on the directions in which the `documents`' vectors vary most.

    In news those are countries. Among a thousand titles one lies near each of them by chance, as "Taekwondo"
    does near Korea, and would take all its documents. Among a few that is rare, and so the effect is slight.
    """
    documents = documents[:: len(documents) // _MOST_WHITENED + 1]
    variances, axes = np.linalg.eigh(documents.T @ documents)
    least = (
        variances.mean() * (1 + len(variances) / len(documents)) + 1e-9
    )  # Few documents show few directions.
    scales = (variances.clip(min=0) + least) ** -(_WHITENING * min(len(titles) / _MANY_TITLES, 1))
    return unit((titles @ axes * scales @ axes.T).astype(np.float32))
