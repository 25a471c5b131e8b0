"""What the user's labels teach beyond self-training: a correction of the ranking, and how sure it is."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from scipy.optimize import minimize_scalar
from scipy.sparse import csr_array

from taxotopic._linalg.sparse import Csr, rows_of
from taxotopic.tagging.calibrating import Calibration
from taxotopic.tagging.combining import NEVER
from taxotopic.tagging.learning.candidates import Candidates, rows_from
from taxotopic.tagging.learning.regression import TEMPERATURE, Regression, Terms, chances_of, gaps_of
from taxotopic.tagging.learning.training import Trained, Trainer
from taxotopic.tagging.scorers import Fixed, Scorer
from taxotopic.tagging.scorers.directions import Directions
from taxotopic.tagging.scorers.titles import Titles
from taxotopic.tagging.scorers.words import Words, length_factors

_FOLDS, _ENOUGH_HELD_OUT = 3, 500
_NEGLIGIBLE_SHARE = 0.025  # A regression that lacks so few of the labels is not worth solving again.
_SHARPNESS_SPREAD = 0.25  # Of its logarithm, before any label.
_FAINT = 1e-3  # A label less likely than this says nothing more about how sure the best topic is.


def guide_for(trainer: Trainer) -> Callable[[Trained], Trained] | None:
    """A correction for self-training to spread, unless few documents are unlabelled."""

    def guide(trained: Trained) -> Trained:
        lesson = _Lesson.of(trainer, trained)
        return lesson.applied() if lesson else trained

    return guide if 0 < trainer.is_example.mean() < 0.5 else None


def corrected(trainer: Trainer, trained: Trained, calibration: Calibration) -> tuple[Trained, Calibration]:
    lesson = _Lesson.of(trainer, trained)
    if lesson is None:
        return trained, calibration
    log_odds, held_out, trained = lesson.cross_validated()
    sharpness = _sharpness(lesson.candidates, log_odds, held_out, calibration)
    is_nearly_whole = held_out.mean() < _NEGLIGIBLE_SHARE
    return trained if is_nearly_whole else lesson.applied(), replace(calibration, sharpness=sharpness)


@dataclass(frozen=True)
class _Lesson:
    """The examples, each scored as if it had not taught the scorers. `words` weigh their words' votes."""

    trainer: Trainer
    trained: Trained
    candidates: Candidates
    words: Csr

    @classmethod
    def of(cls, trainer: Trainer, trained: Trained) -> Self | None:
        data, tree = trainer.data, trainer.tree
        barred = data.denials.barred if data.denials else csr_array(data.examples.shape)
        is_labelled = trainer.is_example | (barred.sum(axis=0) > 0)
        if data.denials:
            is_labelled &= ~data.denials.is_none
        rows = np.flatnonzero(is_labelled & (trained.topics[:, 0] >= 0))
        if not len(rows) or trained.biases.max() < NEVER / 2:
            return None
        batch, (titles, words, directions) = rows_from(data.batch, rows), trained.scorers
        given, barred, *own = (each.T.tocsr()[rows] for each in (data.examples, barred, *trained.own))
        parts = given.data * data.presence[rows][rows_of(given.indptr)] / (1 + trained.sizes[given.indices])
        smaller = Csr.typed(given.indptr, given.indices, trainer.size_weight * np.log1p(-parts))
        of_words, of_centroids = (Fixed(Csr.of(each)) for each in own)
        scorers: list[list[Scorer]] = [
            [titles],
            [words, of_words],
            [directions, of_centroids],
            [Fixed(smaller)],
        ]
        candidates = Candidates.of(batch, given, barred, scorers, trained.biases, tree, trainer.workers)
        lines = rows_of(batch.weights.starts)
        factors = length_factors(batch.lengths, words.length_power) / np.bincount(lines, batch.weights.values)
        shares = batch.weights._replace(values=(batch.weights.values * factors[lines]).astype(np.float32))
        return cls(trainer, trained, candidates, shares)

    def applied(self) -> Trained:
        regression = self._regression(np.ones(self.words.height, bool))
        return _folded(self.trained, regression.solve(), regression.columns, self.trainer)

    def cross_validated(self) -> tuple[np.ndarray, np.ndarray, Trained]:
        """The pairs' log odds by a regression that has not seen them, which examples have such, and the
        result of the last of those regressions.
        """
        count = max(_FOLDS, self.words.height // _ENOUGH_HELD_OUT)
        folds = np.random.default_rng(self.trainer.seed).permutation(self.words.height) % count
        held_out, log_odds = np.zeros(len(folds), bool), np.zeros(len(self.candidates.opinions))
        for fold in range(count):
            regression = self._regression(folds != fold)
            terms = regression.solve()
            judged = regression.log_odds(terms) / TEMPERATURE
            log_odds = np.where(folds[regression.rows] == fold, judged, log_odds)
            held_out |= folds == fold
            if held_out.sum() >= _ENOUGH_HELD_OUT:
                break
        return log_odds, held_out, _folded(self.trained, terms, regression.columns, self.trainer)

    def _regression(self, is_taught: np.ndarray) -> Regression:
        return Regression(self.candidates, self.words, self.trainer.data.width, is_taught, self.trainer.tree)


def _folded(trained: Trained, terms: Terms, columns: np.ndarray, trainer: Trainer) -> Trained:
    """The scorers with the `terms` in them, on the scale that they had before."""
    (titles, words, directions), count = trained.scorers, trainer.tree.column_count
    of_titles, of_words, of_directions, of_biases = terms.scales / np.float32(TEMPERATURE)
    gain = np.float32(1 / TEMPERATURE)
    votes = csr_array(of_words * words.votes.matrix(count) + gain * terms.votes.matrix(count))
    vectors = of_directions * directions.vectors
    vectors += trainer.tree.with_ancestors[:, columns] @ (gain * terms.directions)
    biases = np.where(trained.biases < NEVER / 2, NEVER, of_biases * trained.biases + gain * terms.biases)
    scorers = (
        Titles(of_titles * titles.weights, float(of_titles * titles.whole)),
        Words.of(votes, words.length_power),
        Directions.of(vectors),
    )
    return trained._replace(scorers=scorers, biases=biases.astype(np.float32))


def _sharpness(
    candidates: Candidates, log_odds: np.ndarray, held_out: np.ndarray, calibration: Calibration
) -> float:
    """The likeliest, given the `log_odds` of examples that did not teach them."""
    pairs = candidates.pairs
    gaps, shares = (
        gaps_of(log_odds, pairs) ** calibration.gap_power,
        candidates.shares * held_out[candidates.askers],
    )

    def loss(shift: float) -> float:
        right = candidates.answers @ chances_of(-calibration.sharpness * np.exp(shift) * gaps, pairs)
        return float((shift / _SHARPNESS_SPREAD) ** 2 / 2 - (shares * np.log(right + _FAINT)).sum())

    return float(calibration.sharpness * np.exp(minimize_scalar(loss, bounds=(-2, 2)).x))
