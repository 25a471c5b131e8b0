"""From a fit's sample to a training set: its columns, its vectors and its weights."""

import numpy as np
from scipy.sparse import csr_array

from taxotopic._linalg.sparse import BLOCK, Csr, row_shares, rows_of, unit_rows
from taxotopic._linalg.svd import LatentSpace
from taxotopic._runtime.workers import Workers
from taxotopic.corpus import Shard, Vocabulary
from taxotopic.corpus.sampling import select
from taxotopic.tagging.corrections import word_set_keys
from taxotopic.tagging.features.lexicon import learn_features
from taxotopic.tagging.features.names import Name
from taxotopic.tagging.features.student import WordEncoder, centre_of, compressed, learn_student
from taxotopic.tagging.features.vectors import Embedder, WordVectors
from taxotopic.tagging.features.words import Batch, Features, Matching
from taxotopic.tagging.learning.labelled import denials_of, labelled_weights
from taxotopic.tagging.learning.sources import Sample
from taxotopic.tagging.learning.training import TrainingSet
from taxotopic.tagging.scorers.meaning import title_vectors, whitened
from taxotopic.tagging.settings import LIMITS, Settings
from taxotopic.tagging.tree import Tree
from taxotopic.text.encoder import Encoder, VectorCache

_DIMENSIONS = 128  # Of the latent space.
_NAME_NEED = 5  # A word of a name needs a vector as much as one that this many more documents have.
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
    shard, words = sample.shard, WordEncoder.of(encoder, workers) if encoder else None
    # Much of this holds the GIL, which the encoder does not need.
    reading = workers.meanwhile(lambda: _read_words(sample, names, tree, words, seed))
    rows, is_whole = (
        _rows_to_encode(sample, encoder, seed) if encoder and not fast else (np.zeros(0, int), False)
    )
    texts = [shard.texts[row] for row in rows.tolist()]
    exact = encoder.embed(texts, workers, cache) if encoder else np.zeros((0, 0))
    features, batch, frequencies, latent, starting = reading()
    embedder, titles = Embedder(latent), np.zeros((len(tree), 0), np.float32)
    if encoder and starting:
        centre = centre_of(exact[: sample.own_count] if is_whole and sample.own_count else exact)
        documents = batch.weights.matrix(features.width)
        meant = workers.meanwhile(
            lambda: title_vectors(encoder, tree, features, frequencies, settings.context, Workers.current())
        )
        student = learn_student(*starting, features.idf, documents, rows, exact - centre, workers)
        embedder = Embedder(latent, student, *((encoder, centre) if is_whole else (None, None)))
        vectors = _vectors(embedder, batch, workers)
        if is_whole:  # The user's documents and examples must look like the texts that the model will tag.
            is_read = (rows < sample.own_count) | sample.is_labelled[rows]
            vectors[rows[is_read]] = embedder.vectors(batch.weights.taken(rows[is_read]), exact[is_read])
        meanings = vectors[:, : embedder.meaning_size]
        titles = whitened(meant(), meanings)
        if may_compress and len(tree) * sample.stands_for.sum() > LIMITS.uncompressed_pairs:
            student, titles = compressed(student, titles, meanings)
            embedder = Embedder(latent, student)
            vectors = _vectors(embedder, batch, workers)
    else:
        vectors = _vectors(embedder, batch, workers)
    weights = _weights(sample, batch, settings)
    data = TrainingSet(
        tree,
        features.width,
        batch._replace(vectors=vectors),
        titles,
        not fast,
        weights,
        weights * sample.presence,
        csr_array(sample.found.T.tocsr()),
        csr_array(row_shares(sample.examples).T.tocsr()),
        word_vectors=starting,
        denials=denials_of(sample, tree),
        are_examples_drawn=sample.are_examples_drawn,
    )
    return features, embedder, data


def _read_words(
    sample: Sample, names: list[Name], tree: Tree, words: WordEncoder | None, seed: int
) -> tuple[Features, Batch, np.ndarray, WordVectors, tuple[np.ndarray, np.ndarray] | None]:
    """The columns, the documents, how many have each column, and its latent and its encoded vector."""
    shard, vocabulary, workers = sample.shard, vocabulary_of(sample), Workers.current()
    if words:
        vocabulary = words.widened(vocabulary, shard.analyser)
    features = learn_features(shard, vocabulary, names, tree, Matching(), workers)
    batch = features.read_all(shard, workers)
    frequencies = np.bincount(batch.counts.columns, minlength=features.width)
    latent = workers.meanwhile(lambda: _latent_vectors(batch.weights, frequencies, seed, workers))
    in_name = np.diff(features.names.by_column.starts) > 0
    needs = (frequencies + _NAME_NEED * in_name)[: len(features.vocabulary)]
    encoded = words.encode(features.vocabulary.words, needs, workers) if words else None
    return features, batch, frequencies, latent(), encoded


def _weights(sample: Sample, batch: Batch, settings: Settings) -> np.ndarray:
    """How much each document teaches. Copies of a text together teach as much as one."""
    _, copy_of, copies = np.unique(word_set_keys(batch.counts), return_inverse=True, return_counts=True)
    is_own = np.arange(batch.size) < (sample.own_count or batch.size)
    return labelled_weights(np.where(is_own, 1, settings.reference_weight) / copies[copy_of], copy_of, sample)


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


def _vectors(embedder: Embedder, batch: Batch, workers: Workers) -> np.ndarray:
    """From the documents' words alone."""
    vectors = np.empty((batch.size, embedder.meaning_size + len(embedder.latent.centre)), np.float32)

    def fill(first: int, last: int) -> None:
        vectors[first:last] = embedder.vectors(batch.weights.between(first, last))

    workers.map_blocks(fill, batch.size, BLOCK)
    return vectors
