"""From a fit's sample to a training set: its columns, its vectors and its weights."""

import numpy as np
from scipy.sparse import csr_array

from taxotopic._linalg.sparse import BLOCK, Csr, row_shares, rows_of, unit_rows
from taxotopic._linalg.svd import LatentSpace
from taxotopic._runtime.workers import Workers
from taxotopic.corpus import Shard, Vocabulary
from taxotopic.corpus.sampling import select
from taxotopic.tagging.corrections import word_set_keys
from taxotopic.tagging.features.lexicon import extended, learn_features
from taxotopic.tagging.features.names import Name
from taxotopic.tagging.features.student import centre_of, compressed, encode_words, learn_student
from taxotopic.tagging.features.vectors import Embedder, WordVectors
from taxotopic.tagging.features.words import Batch, Features, Matching
from taxotopic.tagging.learning.labelled import denials_of, labelled_weights
from taxotopic.tagging.learning.sources import Sample
from taxotopic.tagging.learning.training import TrainingSet
from taxotopic.tagging.scorers.meaning import title_vectors, whitened
from taxotopic.tagging.settings import LIMITS, Settings
from taxotopic.tagging.tree import Tree
from taxotopic.text.encoder import Encoder, VectorCache
from taxotopic.text.encoder.words import word_vectors

_DIMENSIONS = 128  # Of the latent space.
_FEW_DOCUMENTS = 2000  # Below this, even a word that only one document has is worth knowing.


def vocabulary_of(sample: Sample) -> Vocabulary:
    """The common words. Examples, and a few documents beside a large reference, keep even their rarest."""
    shard, precious = sample.shard, np.flatnonzero(np.diff(sample.examples.indptr))
    if sample.own_count < _FEW_DOCUMENTS:
        precious = np.union1d(precious, np.arange(sample.own_count))
    rare = set(select(shard, precious).terms[: LIMITS.terms]) - shard.analyser.stop_words
    least = 1 if len(shard) < _FEW_DOCUMENTS else 2
    return Vocabulary.of(shard, least_documents=least, most_terms=LIMITS.terms, keep=rare)


def prepare(
    sample: Sample,
    names: list[Name],
    tree: Tree,
    *,
    encoder: Encoder | None,
    fast: bool,
    cache: VectorCache | None,
    settings: Settings,
    seed: int,
    workers: Workers,
    may_compress: bool = True,
) -> tuple[Features, Embedder, TrainingSet]:
    shard, vocabulary = sample.shard, vocabulary_of(sample)
    if encoder is not None:
        # With the encoder's own words, the student also knows words that the sample lacks.
        words, vectors = word_vectors(encoder, workers)
        analysis = shard.analyser.analyse(words)
        spellings = zip(analysis.terms, analysis.words, analysis.is_content.tolist(), strict=True)
        vocabulary = extended(vocabulary, {term: word for term, word, is_content in spellings if is_content})
    features = learn_features(shard, vocabulary, names, tree, Matching(), workers)
    batch = features.read_all(shard, workers)
    frequencies = np.bincount(batch.counts.columns, minlength=features.width)
    embedder = Embedder(_latent_vectors(batch.weights, frequencies, seed, workers))
    titles, encoded, starting = np.zeros((len(tree), 0), np.float32), None, None
    if encoder is not None:
        rows, is_whole = (np.zeros(0, int), False) if fast else _rows_to_encode(sample, encoder, seed)
        exact = encoder.embed([shard.texts[row] for row in rows.tolist()], workers, cache)
        centre = centre_of(exact[: sample.own_count] if is_whole and sample.own_count else exact)
        known = {word.casefold(): row for row, word in reversed(list(enumerate(words)))}
        starting = encode_words(encoder, known, vectors, features, frequencies, workers)
        student = learn_student(
            *starting, features, batch.weights.matrix(features.width), rows, exact - centre, workers
        )
        embedder = Embedder(embedder.latent, student, *((encoder, centre) if is_whole else (None, None)))
        encoded = exact[: sample.own_count] if is_whole else None
        titles = title_vectors(encoder, tree, features, frequencies, settings.context, workers)
    batch = batch._replace(vectors=_vectors(embedder, batch, encoded, workers))
    if encoder is not None:
        # The examples must look like the texts that the model will tag.
        if (is_read := is_whole & (rows >= sample.own_count) & sample.is_labelled[rows]).any():
            batch.vectors[rows[is_read]] = embedder.vectors(
                batch.weights.taken(rows[is_read]), exact[is_read]
            )
        titles = whitened(titles, batch.vectors[:, : embedder.meaning_size])
    if (
        embedder.student is not None
        and may_compress
        and len(tree) * sample.stands_for.sum() > LIMITS.uncompressed_pairs
    ):
        student, titles = compressed(embedder.student, titles, batch.vectors[:, : embedder.meaning_size])
        embedder = Embedder(embedder.latent, student)
        batch = batch._replace(vectors=_vectors(embedder, batch, None, workers))

    # Copies of a text together teach as much as one.
    _, copy_of, copies = np.unique(word_set_keys(batch.counts), return_inverse=True, return_counts=True)
    is_own = np.arange(batch.size) < (sample.own_count or batch.size)
    weights = np.where(is_own, 1, settings.reference_weight) / copies[copy_of]
    weights = labelled_weights(weights, copy_of, sample)
    found, examples = (csr_array(each.T.tocsr()) for each in (sample.found, row_shares(sample.examples)))
    data = TrainingSet(
        tree,
        features.width,
        batch,
        titles,
        not fast,
        weights,
        weights * sample.presence,
        found,
        examples,
        word_vectors=starting,
        denials=denials_of(sample, tree),
        are_examples_drawn=sample.are_examples_drawn,
    )
    return features, embedder, data


def _rows_to_encode(sample: Sample, encoder: Encoder, seed: int) -> tuple[np.ndarray, bool]:
    """The rows that the encoder reads, and whether they begin with all the user's documents, in order."""
    shard, own, generator = sample.shard, sample.own_count, np.random.default_rng(seed)
    others = own + generator.permutation(len(shard) - own)
    examples, others = others[sample.is_labelled[others]], others[~sample.is_labelled[others]]
    own_rows, spent = _within(shard, generator.permutation(own), encoder, LIMITS.encoded_tokens)
    # The examples have a budget of their own. Beyond it, the student reads them and the documents alike.
    example_rows, more = _within(shard, examples, encoder, LIMITS.encoded_tokens)
    if len(own_rows) == own and sample.is_whole and len(example_rows) == len(examples):
        others = _within(shard, others, encoder, LIMITS.student_tokens - spent - more)[0]
        return np.concatenate([np.arange(own), examples, others]), True
    own_rows = np.append(own_rows, example_rows)
    return _within(shard, own_rows, encoder, LIMITS.student_tokens)[0], False


def _within(shard: Shard, rows: np.ndarray, encoder: Encoder, budget: int) -> tuple[np.ndarray, int]:
    """As many of the first `rows` as have at most `budget` tokens, and the number of those."""
    spent = 0
    for first in range(0, len(rows), 256):
        sums = (
            spent
            + encoder.token_counts([shard.texts[row] for row in rows[first : first + 256].tolist()]).cumsum()
        )
        if sums[-1] > budget:
            return rows[: first + int((sums <= budget).sum())], budget
        spent = int(sums[-1])
    return rows, spent


def _latent_vectors(weights: Csr, frequencies: np.ndarray, seed: int, workers: Workers) -> WordVectors:
    """A word of one document alone is left out, since its vector would be that document's."""
    columns = np.flatnonzero(frequencies > 1)
    shared = Csr.of(weights.matrix(len(frequencies))[:, columns])
    shared = shared._replace(values=unit_rows(rows_of(shared.starts), shared.values))
    space = LatentSpace.learn(shared, len(columns), _DIMENSIONS, seed, workers)
    return WordVectors.of(columns, space.vectors, len(frequencies), space.centre)


def _vectors(embedder: Embedder, batch: Batch, encoded: np.ndarray | None, workers: Workers) -> np.ndarray:
    def some(first: int, last: int) -> np.ndarray:
        return embedder.vectors(
            batch.weights.between(first, last), None if encoded is None else encoded[first:last]
        )

    return np.concatenate(workers.map_blocks(some, batch.size, BLOCK))
