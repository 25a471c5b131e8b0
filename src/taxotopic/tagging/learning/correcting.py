"""What the user's labels teach beyond self-training: a correction of the ranking."""

import numpy as np
from scipy.sparse import csr_array

from taxotopic._linalg.sparse import Csr, rows_of
from taxotopic.tagging.combining import NEVER
from taxotopic.tagging.learning.candidates import Candidates, rows_from
from taxotopic.tagging.learning.regression import TEMPERATURE, Regression, Terms
from taxotopic.tagging.learning.training import Trained, Trainer
from taxotopic.tagging.scorers import Fixed, Scorer
from taxotopic.tagging.scorers.directions import Directions
from taxotopic.tagging.scorers.words import Words, length_factors


def corrected(trainer: Trainer, trained: Trained) -> Trained:
    """By a regression on the examples, each scored as if it had not taught the scorers."""
    data, tree = trainer.data, trainer.tree
    barred = data.denials.barred if data.denials else csr_array(data.examples.shape)
    is_labelled = trainer.is_example | (barred.sum(axis=0) > 0)
    if data.denials:
        is_labelled &= ~data.denials.is_none
    rows = np.flatnonzero(is_labelled & (trained.topics[:, 0] >= 0))
    if not len(rows) or trained.biases.max() < NEVER / 2:
        return trained
    batch, words = rows_from(data.batch, rows), trained.scorers[1]
    given, barred, own = (each.T.tocsr()[rows] for each in (data.examples, barred, trained.own))
    parts = given.data * data.presence[rows][rows_of(given.indptr)] / (1 + trained.sizes[given.indices])
    smaller = Csr.typed(given.indptr, given.indices, trainer.size_weight * np.log1p(-parts))
    scorers: list[Scorer] = [*trained.scorers, Fixed(Csr.of(own)), Fixed(smaller)]
    candidates = Candidates.of(batch, given, barred, scorers, trained.biases, tree, trainer.workers)
    lines = rows_of(batch.weights.starts)
    factors = length_factors(batch.lengths, words.length_power) / np.bincount(lines, batch.weights.values)
    shares = batch.weights._replace(values=(batch.weights.values * factors[lines]).astype(np.float32))
    regression = Regression(candidates, shares, data.width, tree)
    return _folded(trained, regression.solve(), regression.columns, trainer)


def _folded(trained: Trained, terms: Terms, columns: np.ndarray, trainer: Trainer) -> Trained:
    """The scorers with the `terms` in them, on the scale that they had before."""
    (titles, words, directions), count = trained.scorers, trainer.tree.column_count
    gain = np.float32(1 / TEMPERATURE)
    votes = csr_array(words.votes.matrix(count) + gain * terms.votes.matrix(count))
    vectors = directions.vectors + trainer.tree.with_ancestors[:, columns] @ (gain * terms.directions)
    biases = np.where(trained.biases < NEVER / 2, NEVER, trained.biases + gain * terms.biases)
    scorers = titles, Words.of(votes, words.length_power), Directions.of(vectors)
    return trained._replace(scorers=scorers, biases=biases.astype(np.float32))
