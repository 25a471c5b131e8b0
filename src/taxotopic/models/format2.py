"""Writing and reading a model in format 2, which docs/stored.md describes.

Every name in the format is spelt out here, so that renaming a field elsewhere changes no stored model.
"""

from collections.abc import Mapping
from typing import Any

import numpy as np

from taxotopic._linalg.sparse import Csr
from taxotopic.baselines.thesis import Sampler
from taxotopic.corpus import Vocabulary
from taxotopic.models.fitted import Fitted, Origin, Profile, WordModels
from taxotopic.tagging.calibrating import Calibration, Relevance
from taxotopic.tagging.corrections import Corrections
from taxotopic.tagging.features.spellings import Spellings
from taxotopic.tagging.features.vectors import Embedder, WordVectors
from taxotopic.tagging.features.words import Features, Matching, NameIndex
from taxotopic.tagging.multi.cues import Cues
from taxotopic.tagging.multi.detector import Detector
from taxotopic.tagging.scorers.directions import Directions
from taxotopic.tagging.scorers.titles import Titles
from taxotopic.tagging.scorers.words import Words
from taxotopic.tagging.tagger import Tagger
from taxotopic.tagging.tree import Tree
from taxotopic.taxonomies import Taxonomy
from taxotopic.text import Analyser
from taxotopic.text.encoder import Encoder

Arrays = Mapping[str, np.ndarray]
Stored = tuple[dict[str, Any], dict[str, np.ndarray]]  # The JSON settings, and the arrays.

_ORIGIN = "fast", "seed", "references"


def write(fitted: Fitted) -> Stored:
    corrections, models, profile = fitted.corrections, fitted.word_models, fitted.profile
    feature_settings, feature_arrays = _write_features(fitted.features)
    method = fitted.method
    method_settings, method_arrays = (
        _write_tagger(method) if isinstance(method, Tagger) else _write_sampler(method)
    )
    settings: dict[str, Any] = {
        "language": fitted.analyser.language,
        "taxonomy": fitted.tree.taxonomy.to_json(),
        "fitted_with": fitted.encoder_name,
        "origin": dict(zip(_ORIGIN, fitted.origin, strict=True)),
        "profile": {key: profile[key] for key in ("documents", "words", "warnings", "typical", "themes")},
    }
    arrays = {
        "notices": fitted.notices,
        "corrections.word_keys": corrections.word_keys,
        "corrections.text_keys": corrections.text_keys,
        "corrections.topics": corrections.topics,
        "corrections.votes": corrections.votes,
        **_write_rows("topic_words", models.topics),
        "background": models.background,
        **_write_rows("evidence", models.evidence),
        "title_rates": models.title_rates,
    }
    if fitted.detector is not None:
        settings["multi"], detector_arrays = _write_detector(fitted.detector)
        arrays |= detector_arrays
    return settings | feature_settings | method_settings, arrays | feature_arrays | method_arrays


def read(settings: Mapping[str, Any], arrays: Arrays) -> Fitted:
    profile: Profile = settings["profile"]
    return Fitted(
        Tree(Taxonomy.from_json(settings["taxonomy"])),
        Analyser(settings["language"]),
        arrays["notices"],
        _read_features(settings, arrays),
        _read_tagger(settings, arrays) if settings["method"] == "default" else _read_sampler(arrays),
        Corrections(
            *(arrays[f"corrections.{name}"] for name in ("word_keys", "text_keys", "topics", "votes"))
        ),
        WordModels(
            read_rows("topic_words", arrays),
            arrays["background"],
            read_rows("evidence", arrays),
            arrays["title_rates"],
        ),
        profile,
        settings["fitted_with"],
        _read_detector(settings["multi"], arrays) if "multi" in settings else None,
        Origin(*(settings["origin"][key] for key in _ORIGIN)) if "origin" in settings else Origin(),
    )


def read_rows(name: str, arrays: Arrays) -> Csr:
    return Csr(arrays[f"{name}.starts"], arrays[f"{name}.columns"], arrays[f"{name}.values"])


def _write_rows(name: str, rows: Csr) -> dict[str, np.ndarray]:
    return {f"{name}.starts": rows.starts, f"{name}.columns": rows.columns, f"{name}.values": rows.values}


def _write_features(features: Features) -> Stored:
    how, spellings, names = features.matching, features.spellings, features.names
    settings = {
        "usual_length": features.usual_length,
        "lead": [how.lead, how.lead_span],
        "bm25": [how.saturation, how.length_bias],
        "gains": [how.phrase_gain, how.ancestor_gain, how.definition_gain, how.outdone],
        "spellings": {
            "aliases": spellings.aliases,
            "prefixes": spellings.prefixes,
            "unaccented": spellings.unaccented,
            "heads": spellings.heads,
            "tails": spellings.tails,
            "acronyms": spellings.acronyms,
            "roots": spellings.roots,
        },
    }
    arrays = {
        **features.vocabulary.to_arrays(),
        "phrases": features.phrases,
        "idf": features.idf,
        **_write_rows("names.by_column", names.by_column),
        **_write_rows("names.longer", names.longer),
        "names.topics": names.topics,
        "names.kinds": names.kinds,
        "names.strengths": names.strengths,
        "names.ancestors": names.ancestors,
    }
    return settings, arrays


def _read_features(settings: Mapping[str, Any], arrays: Arrays) -> Features:
    tables = ("aliases", "prefixes", "unaccented", "heads", "tails", "acronyms", "roots")
    names = NameIndex(
        read_rows("names.by_column", arrays),
        read_rows("names.longer", arrays),
        *(arrays[f"names.{name}"] for name in ("topics", "kinds", "strengths", "ancestors")),
    )
    return Features(
        Vocabulary.from_arrays(arrays),
        Spellings(*(settings["spellings"][table] for table in tables)),
        arrays["phrases"],
        arrays["idf"],
        settings["usual_length"],
        names,
        Matching(*settings["lead"], *settings["bm25"], *settings["gains"]),
    )


def _write_tagger(tagger: Tagger) -> Stored:
    embedder, calibration = tagger.embedder, tagger.calibration
    settings = {
        "method": "default",
        "length_power": tagger.words.length_power,
        "sharpness": calibration.sharpness,
        "gap_power": calibration.gap_power,
        "whole_title": tagger.titles.whole,
    }
    arrays = {
        **_write_vectors("latent", embedder.latent),
        "title_weights": tagger.titles.weights,
        **_write_rows("votes", tagger.words.votes),
        "directions": tagger.directions.vectors,
        "biases": tagger.biases,
        **_write_rows("relevance.votes", calibration.relevance.votes),
        **_write_rows("relevance.usual_votes", calibration.relevance.usual_votes),
        "relevance.usual": calibration.relevance.usual,
        "relevance.directions": calibration.relevance.directions,
        "relevance.title_gains": calibration.relevance.title_gains,
        "relevance.offsets": calibration.relevance.offsets,
        "relevance.regions": calibration.relevance.regions.vectors,
        "relevance.regional": calibration.relevance.regional,
        "catch_alls": calibration.catch_alls,
    }
    if embedder.student is not None:
        arrays |= _write_vectors("student", embedder.student)
    if embedder.encoder is not None and embedder.centre is not None:
        settings["encoder"], files = embedder.encoder.to_arrays()
        arrays |= files | {"centre": embedder.centre}
    return settings, arrays


def _read_tagger(settings: Mapping[str, Any], arrays: Arrays) -> Tagger:
    embedder = Embedder(
        _read_vectors("latent", arrays),
        _read_vectors("student", arrays) if "student.rows" in arrays else None,
        Encoder.from_arrays(settings["encoder"], arrays) if "encoder" in settings else None,
        arrays.get("centre"),
    )
    relevance = Relevance(
        read_rows("relevance.votes", arrays),
        read_rows("relevance.usual_votes", arrays),
        arrays["relevance.usual"],
        arrays["relevance.directions"],
        arrays["relevance.title_gains"],
        arrays["relevance.offsets"],
        Directions(arrays["relevance.regions"]),
        arrays["relevance.regional"],
    )
    return Tagger(
        embedder,
        Titles(arrays["title_weights"], settings["whole_title"]),
        Words(read_rows("votes", arrays), settings["length_power"]),
        Directions(arrays["directions"]),
        arrays["biases"],
        Calibration(relevance, settings["sharpness"], settings["gap_power"], arrays["catch_alls"]),
    )


def _write_detector(detector: Detector) -> Stored:
    settings = {
        "subject": detector.subject,
        "relevant": detector.relevant,
        "cue": detector.cues.weight,
        "part_power": detector.cues.part_power,
    }
    arrays = {
        **_write_rows("multi.cues", detector.cues.shares),
        "multi.biases": detector.biases,
        "multi.catch_alls": detector.catch_alls,
    }
    if detector.taught is not None:
        directions, words = detector.taught
        settings["length_power"] = words.length_power
        arrays |= {"multi.directions": directions.vectors, **_write_rows("multi.votes", words.votes)}
    return settings, arrays


def _read_detector(settings: Mapping[str, Any], arrays: Arrays) -> Detector:
    taught = None
    if "multi.directions" in arrays:
        words = Words(read_rows("multi.votes", arrays), settings["length_power"])
        taught = Directions(arrays["multi.directions"]), words
    cues = Cues(read_rows("multi.cues", arrays), settings["cue"], settings["part_power"])
    return Detector(
        settings["subject"],
        settings["relevant"],
        cues,
        arrays["multi.biases"],
        arrays["multi.catch_alls"],
        taught,
    )


def _write_vectors(name: str, vectors: WordVectors) -> dict[str, np.ndarray]:
    parts = {"rows": vectors.rows, "table": vectors.table, "scales": vectors.scales, "centre": vectors.centre}
    return {f"{name}.{part}": array for part, array in parts.items()}


def _read_vectors(name: str, arrays: Arrays) -> WordVectors:
    return WordVectors(*(arrays[f"{name}.{part}"] for part in ("rows", "table", "scales", "centre")))


def _write_sampler(sampler: Sampler) -> Stored:
    arrays = _write_rows("sampler.models", sampler.models) | _write_rows("sampler.children", sampler.children)
    return {"method": "thesis"}, arrays | {"sampler.bases": sampler.bases, "sampler.seed": sampler.seed}


def _read_sampler(arrays: Arrays) -> Sampler:
    models, children = read_rows("sampler.models", arrays), read_rows("sampler.children", arrays)
    return Sampler(models, arrays["sampler.bases"], children, arrays["sampler.seed"])
