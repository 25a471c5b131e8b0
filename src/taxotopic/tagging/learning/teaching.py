"""Learning a whole tagger from a training set: a first look, self-training, and calibration."""

from functools import partial

import numpy as np

from taxotopic._linalg.sparse import values_at
from taxotopic.tagging.calibrating import Calibration, Relevance, logistic
from taxotopic.tagging.features.names import catch_alls
from taxotopic.tagging.learning.regions import Regions
from taxotopic.tagging.learning.relevance import WITH_ENCODER, WITHOUT_ENCODER, Signals
from taxotopic.tagging.learning.training import Trained, Trainer
from taxotopic.tagging.scorers.titles import wholeness

# Where a share s of the corpus is relevant to any topic, a document's log odds of being so are shifted by
# coverage × log(s / (1 - s)) + benefit, within bounds.
COVERAGE, BENEFIT, SHIFTS = 2.2, 0.44, (-0.66, 0.5)
# A document teaches half as much at minus these log odds.
_LENIENCE, _LEAST_TRUST = 1.0, 0.05
SHARPNESS, SHARPNESS_POWER = 0.575, 0.05
GAP_POWER = 0.65
_ENOUGH_ROWS = 4000  # To estimate a share.


def teach(trainer: Trainer) -> tuple[Trained, Calibration]:
    data, tree = trainer.data, trainer.tree
    regions = trainer.workers.meanwhile(
        lambda: Regions.of(data.batch.vectors, trainer.centroids.axis_weights, data.weights)
    )
    everyone, trust = np.arange(data.batch.size), np.ones(data.batch.size)
    # Documents on other subjects would draw the topics away, so a first look finds and quietens them.
    # Without an encoder it would quieten too many that belong.
    if trainer.meaning_size:
        _, log_odds = _relevance(trainer, trainer.train(1, trust), regions(), everyone)
        trust = _LEAST_TRUST + (1 - _LEAST_TRUST) * logistic(2 * (log_odds + _LENIENCE))
    rounds = trainer.settings.rounds if data.is_encoded else trainer.settings.fast_rounds
    trust = np.where(trainer.is_example, 1, trust)
    rest, found = np.full(len(tree) + 1, -1, np.int32), np.flatnonzero(catch_alls(tree))
    rest[tree.parents[found]] = found
    # The fewer documents a topic has, the more each of them has confirmed its own tag.
    sharpness = SHARPNESS * float(data.weights.sum() / len(tree) / 100) ** SHARPNESS_POWER
    if trainer.is_example.any() or data.denials:
        # These need SciPy's optimisers, whose import would be a tenth of a quick fit.
        from taxotopic.tagging.learning.belonging import correct_relevance
        from taxotopic.tagging.learning.correcting import corrected

        # While most documents are unlabelled, self-training spreads the correction to them.
        guide = partial(corrected, trainer) if 0 < trainer.is_example.mean() < 0.5 else None
        trained = trainer.train(rounds, trust, guide)
        relevance, log_odds = _relevance(trainer, trained, regions(), everyone)
        correct_relevance(relevance, log_odds, trainer, trained)
        return corrected(trainer, trained), Calibration(relevance, sharpness, GAP_POWER, rest)
    trained = trainer.train(rounds, trust)
    relevance, _ = _relevance(trainer, trained, regions(), everyone[:: len(everyone) // _ENOUGH_ROWS + 1])
    return trained, Calibration(relevance, sharpness, GAP_POWER, rest)


def _relevance(
    trainer: Trainer, trained: Trained, regions: Regions, rows: np.ndarray
) -> tuple[Relevance, np.ndarray]:
    """The topics' relevance, and by it the log odds that each of some `rows` has any."""
    batch, presence = trainer.data.batch, (trainer.data.presence * ~trainer.is_example)[rows]
    weights = WITH_ENCODER if trainer.meaning_size else WITHOUT_ENCODER
    best = trained.topics[rows, 0].clip(min=0)
    titled = wholeness(values_at(batch.matches, trained.topics)[rows, 0])
    nodes = [best, trainer.tree.lineages[best, 0]][: trainer.tree.lineages.shape[1]]
    relevance = Signals(trainer, trained, regions).relevance(weights)
    judged = trainer.workers.map(lambda each: relevance.log_odds(batch, rows, each, titled), nodes)
    log_odds = np.max(list(judged), axis=0)
    share = (presence @ logistic(log_odds) + 1) / (presence.sum() + 2)
    # A large taxonomy that covers most of a corpus was probably made to cover it all.
    highest = SHIFTS[1] + 0.5 * np.log(max(len(trainer.tree) / 30, 1))
    shift = float(np.clip(COVERAGE * np.log(share / (1 - share)) + BENEFIT, SHIFTS[0], highest))
    titled_gain = max(-shift, 0)  # That topics are rare does not make a document with the title less likely.
    relevance.offsets[:] += shift
    relevance.title_gains[:] += titled_gain
    return relevance, log_odds + shift + titled_gain * titled
