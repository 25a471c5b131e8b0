"""A whole fit: gather the sample, find each topic's first examples, train, and describe the result."""

from dataclasses import replace

import numpy as np
from scipy.sparse import csr_array
from threadpoolctl import threadpool_limits

from taxotopic.csr import row_shares
from taxotopic.guided import describing
from taxotopic.guided.classifier import CANDIDATES, Classifier, Posterior, evidence_of
from taxotopic.guided.deciding import decide
from taxotopic.guided.encoder import Encoder
from taxotopic.guided.features import Features, Weighed
from taxotopic.guided.fitted import Fitted, Languages, Profile
from taxotopic.guided.latent import LatentSpace
from taxotopic.guided.learning import best_in_rows, members_of
from taxotopic.guided.lessons import Lessons, consult, gather_lessons
from taxotopic.guided.names import is_glossary, names_of
from taxotopic.guided.pooling import Pool, Sources, pool_sources
from taxotopic.guided.rows import BLOCK, Rows
from taxotopic.guided.senses import plausibility
from taxotopic.guided.settings import Settings, crowding_of
from taxotopic.guided.themes import find_themes
from taxotopic.guided.thesis import fit_sampler
from taxotopic.guided.training import Trainer
from taxotopic.guided.tree import Tree
from taxotopic.text import Analyser
from taxotopic.workers import Workers

_STORED_WORDS = 1000  # Of each topic's distribution.


def fit_model(
    tree: Tree,
    analyser: Analyser,
    sources: Sources,
    *,
    method: str,
    encoder: Encoder | None,
    seed: int,
    workers: Workers,
    settings: Settings = Settings(),  # noqa: B008 (it is frozen)
) -> Fitted:
    if method == "thesis":
        settings = replace(settings, lead=0.0)  # The published algorithm counts every token once.
    names = names_of(tree, analyser)
    pool = pool_sources(sources, names, tree, settings, seed, workers)
    shard = pool.shard
    # A general reference matches titles by accident just as a general taxonomy does.
    borrowed = (
        (len(shard) - pool.own_count) / (len(shard) + settings.few_documents) if sources.references else 0
    )
    settings = settings.crowded(crowding_of(len(tree), is_glossary(tree.descriptions)), borrowed)
    # A few documents beside a large reference, and the examples, keep even their rarest words.
    precious = np.flatnonzero(np.diff(pool.examples.indptr))
    if pool.own_count < settings.few_documents:
        precious = np.union1d(precious, np.arange(pool.own_count))
    features = Features.learn(shard, names, tree, settings, settings.most_terms, workers, precious)
    documents = features.read_all(shard, workers)
    with threadpool_limits(1):  # BLAS adds up in another order on more threads.
        classifier: Classifier
        tokens = None
        if method == "thesis":
            lessons = gather_lessons(pool, documents, features, None)
            classifier, tokens = fit_sampler(documents.counts, lessons.bonuses, features, seed)
        else:
            space = LatentSpace.learn(documents.weights, features.width, settings.dimensions, seed, workers)
            points = space.place_all(documents.weights, workers)
            if (factors := plausibility(documents, points, space, features)) is not None:
                features = features.weakened(factors)
                documents = features.rematch(documents, workers)
            adviser = None if encoder is None else consult(encoder, pool, features, seed, workers)
            if adviser is not None and pool.own_count:
                # The encoder has read each parent's title, so where it is loud the ancestors' words give way.
                weight = settings.ancestor_weight / float(adviser.loudness[: pool.own_count].mean())
                features = replace(features, settings=replace(settings, ancestor_weight=weight))
            lessons = gather_lessons(pool, documents, features, adviser)
            classifier = Trainer(documents, points, space, features, workers).train(lessons)
        posterior = _classify(classifier, documents, features, workers)
        languages, profile = _describe(pool, documents, features, lessons, posterior, tokens, workers)
    return Fitted(method, analyser, features, classifier, languages, profile)


def _classify(classifier: Classifier, documents: Weighed, features: Features, workers: Workers) -> Posterior:
    def classify(first: int, last: int) -> Posterior:
        room = min(CANDIDATES, len(features.tree))
        return classifier.posterior(documents.between(first, last), features, False, room)

    blocks = workers.map_blocks(classify, len(documents.lengths), BLOCK)
    return Posterior(*map(np.concatenate, zip(*blocks, strict=True)))


def _describe(
    pool: Pool,
    documents: Weighed,
    features: Features,
    lessons: Lessons,
    posterior: Posterior,
    tokens: csr_array | None,
    workers: Workers,
) -> tuple[Languages, Profile]:
    """`tokens` (topics × words) are the hierarchical model's counts, if the method has made them already."""
    tree, shard, counts = features.tree, pool.shard, documents.counts.matrix(features.width)
    chances = posterior.chances * posterior.belongs[:, None]
    members = members_of(posterior.topics, chances, chances > 0.01, len(tree))
    tags = decide(posterior, tree)

    def explain() -> tuple[np.ndarray, Rows, list[list[str]]]:
        frequencies = np.bincount(counts.indices, counts.data, features.width) + 1e-9
        background, found = frequencies / frequencies.sum(), tokens
        if found is None:
            # A topic that nothing was tagged with is shown by its title's documents.
            examples = csr_array(members.power(3) + 1e-2 * row_shares(lessons.seeds.power(2)))
            found = describing.explained_words(counts, examples, tree.lineages, background)
        stored = Rows.of(best_in_rows(row_shares(found), _STORED_WORDS).sorted_indices())
        return background, stored, describing.topic_word_lists(found, counts, members, background, features)

    explained = workers.meanwhile(explain)
    evidence = describing.evidence_votes(documents.weights, members, lessons.seeds, features, workers)
    untagged = np.flatnonzero((tags.topics < 0) & (pool.stands_for > 0))
    themes = find_themes(shard, untagged, pool.stands_for[untagged].sum(), workers)
    titled = pool.presence[:, None] * chances * posterior.titled
    title_rates = tree.sums(posterior.topics, titled) / pool.presence.sum()
    tagged = describing.tagged_counts(tags, tree, pool.stands_for)
    # Typical documents are the user's own where there are any, and full of the topic's words.
    fullness, _ = evidence_of(
        documents.weights, tags.rows, tags.topics.astype(np.int32), evidence, len(tree), 0
    )
    preference = np.where(np.arange(len(shard)) < pool.own_count, 1, 1e-3) * (fullness + 1e-6)
    shown = csr_array(tree.subtrees @ members.multiply(members > 0.5).multiply(preference[None, :]))
    typical = describing.typical_documents(shown, shard)
    warnings = describing.warnings_for(features, lessons, members, tagged if pool.own_count else None)
    background, distributions, words = explained()
    profile = Profile(
        documents=tagged.round().astype(int).tolist(),
        words=words,
        warnings=warnings,
        typical=typical,
        themes=themes,
    )
    return Languages(distributions, background, evidence, title_rates), profile
