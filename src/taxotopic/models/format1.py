"""Reading a model in format 1. Its scores were linear too, so they carry over as a tagger with no encoder."""

import re
from collections.abc import Mapping
from typing import Any

import numpy as np

from taxotopic._linalg.sparse import Csr
from taxotopic.baselines.thesis import Sampler
from taxotopic.corpus import Vocabulary
from taxotopic.models.fitted import Fitted, WordModels
from taxotopic.models.format2 import Arrays, read_rows
from taxotopic.tagging.calibrating import Calibration, Relevance
from taxotopic.tagging.corrections import ANY_TEXT, Corrections
from taxotopic.tagging.features.spellings import Spellings
from taxotopic.tagging.features.vectors import Embedder, WordVectors
from taxotopic.tagging.features.words import Features, Matching, NameIndex
from taxotopic.tagging.scorers.directions import Directions
from taxotopic.tagging.scorers.titles import Titles
from taxotopic.tagging.scorers.words import Words
from taxotopic.tagging.tagger import Tagger
from taxotopic.tagging.tree import Tree
from taxotopic.taxonomies import Taxonomy
from taxotopic.text import Analyser


def read(settings: Mapping[str, Any], arrays: Arrays) -> Fitted:
    tree, constants = Tree(Taxonomy.from_format_1(settings["taxonomy"])), settings["constants"]
    method: Tagger | Sampler
    if settings["method"] == "thesis":
        models, children = read_rows("classifier.models", arrays), read_rows("classifier.children", arrays)
        method = Sampler(models, arrays["classifier.bases"], children, arrays["classifier.seed"])
    else:
        method = _tagger(tree, constants, arrays)
    keys = arrays.get("classifier.corrections.keys", np.zeros(0, np.uint64))
    topics = arrays.get("classifier.corrections.topics", np.zeros(0, np.int32))
    word_models = WordModels(
        read_rows("languages.topics", arrays),
        arrays["languages.background"],
        read_rows("languages.evidence", arrays),
        arrays["languages.title_rates"],
    )
    return Fitted(
        tree,
        Analyser(settings["language"]),
        np.zeros(0, np.int64),
        _features(tree, constants, arrays),
        method,
        Corrections(keys, np.full(len(keys), ANY_TEXT, np.uint64), topics, np.ones_like(topics)),
        word_models,
        settings["profile"],
        None,
    )


def _features(tree: Tree, constants: Mapping[str, float], arrays: Arrays) -> Features:
    ancestors = tree.parents
    if constants.get("crowding"):  # There a parent's match did not help a title that holds the parent's.
        words = [set(re.findall(r"\w+", title.casefold())) for title in tree.titles]
        holds = [parent >= 0 and words[parent] <= own for parent, own in zip(ancestors, words, strict=True)]
        ancestors = np.where(holds, ancestors[ancestors], ancestors)
    topics, kinds, strengths = (arrays[f"lexicon.name_{part}"] for part in ("topics", "kinds", "strengths"))
    names = NameIndex(
        read_rows("lexicon.names", arrays), Csr.allocate(len(topics), 0), topics, kinds, strengths, ancestors
    )
    how = (
        "lead",
        "lead_span",
        "saturation",
        "length_bias",
        "phrase_gain",
        "ancestor_gain",
        "definition_gain",
    )
    return Features(
        Vocabulary.from_arrays(arrays),
        Spellings.none(),
        arrays["lexicon.phrases"],
        arrays["lexicon.idf"],
        float(arrays["lexicon.usual_length"][0]),
        names,
        Matching(*(constants[name] for name in how)),
    )


def _tagger(tree: Tree, constants: Mapping[str, float], arrays: Arrays) -> Tagger:
    vectors, centroids = arrays["classifier.space.vectors"], arrays["classifier.ranker.centroids"]
    latent = WordVectors.of(np.arange(len(vectors)), vectors, len(vectors), arrays["classifier.space.centre"])
    votes, share = read_rows("classifier.ranker.votes", arrays), constants["ancestor_weight"]
    votes = votes._replace(values=votes.values * tree.column_weights(1 - share, share)[votes.columns])
    # Format 1 divided a document's margin by a slope for each side of the threshold. This is their mean.
    scale = constants["closeness_scale"]
    steep = np.minimum(arrays["classifier.cores.spans"] / constants["unrelated_odds"], scale)
    slopes = (4 / (3 * steep + scale)).astype(np.float32)
    core_votes = read_rows("classifier.cores.votes", arrays)
    relevance = Relevance(
        core_votes._replace(values=core_votes.values * slopes[core_votes.columns]),
        Csr.allocate(core_votes.height, 0),
        np.zeros(len(tree), np.float32),
        arrays["classifier.cores.centroids"] * slopes[:, None],
        np.float32(constants["title_closeness"]) * slopes,
        (-arrays["classifier.cores.thresholds"] * slopes).astype(np.float32),
        Directions(np.zeros((1, centroids.shape[1]), np.float32)),
        np.zeros((1, len(tree)), np.float32),
    )
    sharpness = constants["sharpness"] * len(tree) ** -constants["sharpness_decay"]
    return Tagger(
        Embedder(latent),
        Titles(np.full(len(tree), constants["title_weight"], np.float32), 0.0),
        Words(votes, 0.0),
        Directions.of(centroids),
        arrays["classifier.ranker.biases"],
        Calibration(relevance, sharpness, 1.0, np.full(len(tree) + 1, -1, np.int32)),
    )
