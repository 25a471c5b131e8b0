"""A whole fit: gather the sample, prepare it, train, calibrate, and describe the result."""

from dataclasses import replace

import numpy as np
from scipy.sparse import csr_array

from taxotopic._linalg.sparse import BLOCK, Csr, members_of, row_shares
from taxotopic._linalg.topk import best_in_rows
from taxotopic._runtime.workers import Workers
from taxotopic.baselines.thesis import MATCHING, Sampler, fit_sampler
from taxotopic.models import describing
from taxotopic.models.faults import warnings_for
from taxotopic.models.fitted import Fitted, Profile, WordModels
from taxotopic.models.themes import find_themes
from taxotopic.models.verdicts import documents_under
from taxotopic.tagging.calibrating import Posterior
from taxotopic.tagging.combining import CANDIDATES
from taxotopic.tagging.corrections import Corrections
from taxotopic.tagging.deciding import Tags, decide
from taxotopic.tagging.features.lexicon import learn_features
from taxotopic.tagging.features.names import names_of
from taxotopic.tagging.features.words import Batch, Features
from taxotopic.tagging.learning.preparing import prepare, vocabulary_of
from taxotopic.tagging.learning.sources import Sample, Sources, gather
from taxotopic.tagging.learning.teaching import teach
from taxotopic.tagging.learning.training import Trainer
from taxotopic.tagging.multi.deciding import decide_each
from taxotopic.tagging.multi.learning import learn_detector, without_labels
from taxotopic.tagging.multi.passages import with_cues
from taxotopic.tagging.settings import Settings
from taxotopic.tagging.tagger import Tagger
from taxotopic.tagging.tree import Tree
from taxotopic.text import Analyser
from taxotopic.text.encoder import Encoder, VectorCache

_STORED_WORDS = 1000  # Of each topic's distribution.


def fit_model(
    tree: Tree,
    analyser: Analyser,
    sources: Sources,
    *,
    method: str,
    encoder: Encoder | None,
    fast: bool,
    multi: bool,
    cache: VectorCache | None,
    seed: int,
    workers: Workers,
    settings: Settings = Settings(),  # noqa: B008 (it is frozen)
) -> Fitted:
    names = names_of(tree, analyser)
    sample = gather(sources, names, tree, seed, workers)
    learnt: Tagger | Sampler
    tokens = detector = None
    if method == "thesis":
        features = learn_features(sample.shard, vocabulary_of(sample), names, tree, MATCHING, workers)
        batch = features.read_all(sample.shard, workers)
        matches = csr_array(batch.matches.matrix(len(tree)).maximum(0) + sample.found + 20 * sample.examples)
        learnt, tokens = fit_sampler(batch.counts, matches, features, tree, seed)
        seeds = csr_array(matches.T.tocsr())
    else:
        features, embedder, data = prepare(
            without_labels(sample) if multi else sample,
            names,
            tree,
            encoder=encoder,
            fast=fast,
            cache=cache,
            settings=settings,
            seed=seed,
            workers=workers,
            may_compress=not multi,
        )
        trainer = Trainer(data, settings, seed, workers)
        trained, calibration = teach(trainer)
        learnt = Tagger(embedder, *trained.scorers, trained.biases, calibration)
        batch, seeds = data.batch, trained.seeds
        if multi:
            detector = learn_detector(learnt, data, sample, features, names, encoder, cache, seed, workers)
    corrections = Corrections.of(batch.counts, sample)

    def judge(first: int, last: int) -> Posterior:
        some = batch.between(first, last)
        posterior = learnt.posterior(some, features, tree, multi, CANDIDATES)
        if detector is not None:
            posterior = detector.posterior(posterior, some, tree, False)
        return corrections.applied(posterior, some, sample.shard, tree, False, multi)

    posterior = Posterior(
        *map(np.concatenate, zip(*workers.map_blocks(judge, batch.size, BLOCK), strict=True))
    )
    tags = (decide_each if multi else decide)(posterior, tree)
    models, profile = _describe(sample, batch, features, tree, seeds, posterior, tags, tokens, workers)
    if detector is not None:
        models = replace(models, evidence=with_cues(models.evidence, detector.cues, features, len(tree)))
    return Fitted(
        tree,
        analyser,
        sample.notices,
        features,
        learnt,
        corrections,
        models,
        profile,
        None if encoder is None else encoder.name,
        detector,
    )


def _describe(
    sample: Sample,
    batch: Batch,
    features: Features,
    tree: Tree,
    seeds: csr_array,
    posterior: Posterior,
    tags: Tags,
    tokens: csr_array | None,
    workers: Workers,
) -> tuple[WordModels, Profile]:
    """`tokens` (topics × words) are the hierarchical model's counts, if the method has made them already."""
    counts = batch.counts.matrix(features.width)
    chances = posterior.chances * posterior.belongs[:, None]
    members = members_of(posterior.topics, chances, chances > 0.01, len(tree))

    def explain() -> tuple[np.ndarray, Csr, list[list[str]]]:
        frequencies = np.bincount(counts.indices, counts.data, features.width)
        background, found = (frequencies + 0.01) / (frequencies + 0.01).sum(), tokens
        if found is None:
            # A topic that nothing was tagged with is shown by its seeds.
            examples = csr_array(members.power(3).multiply(members > 0.2) + 1e-2 * row_shares(seeds.power(2)))
            found = describing.explained_words(counts, examples, tree.lineages, background)
        stored = Csr.of(best_in_rows(row_shares(found), _STORED_WORDS).sorted_indices())
        return (
            background,
            stored,
            describing.topic_word_lists(found, counts, members, background, features, tree),
        )

    explained = workers.meanwhile(explain)
    untagged = tags.rows[(tags.topics < 0) & (sample.stands_for[tags.rows] > 0)]
    themes = workers.meanwhile(lambda: find_themes(sample.shard, untagged, sample.stands_for[untagged].sum()))
    evidence = describing.evidence_votes(batch.weights, members + seeds, features, tree, workers)
    titled = sample.presence[:, None] * chances * posterior.titled
    title_rates = tree.sums(posterior.topics, titled) / sample.presence.sum()
    holders = documents_under(tags.rows, tags.topics, batch.size, tree).T
    tagged = holders @ sample.stands_for
    seen = tagged if sample.own_count else holders @ sample.presence
    warnings = warnings_for(tree, seeds, members, seen)
    background, distributions, words = explained()
    profile = Profile(
        documents=tagged.round().astype(int).tolist(),
        words=words,
        warnings=warnings,
        typical=[[] for _ in range(len(tree))],
        themes=[theme | {"typical": []} for theme in themes()],
    )
    return WordModels(distributions, background, evidence, title_rates), profile
