"""Tag, track and search unlabelled text from a list or tree of topic titles."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from taxotopic._runtime import forks  # noqa: F401  It notes which process imported the package.
from taxotopic.errors import InputError, TaxotopicError

if TYPE_CHECKING:
    from taxotopic.api.comparing import compare
    from taxotopic.api.counts import count
    from taxotopic.api.encoders import encoder
    from taxotopic.api.estimator import TaxonomyClassifier
    from taxotopic.api.evaluation import evaluate
    from taxotopic.api.fitting import fit
    from taxotopic.api.indexing import Corpus, index
    from taxotopic.api.lda import LDA, lda
    from taxotopic.api.mapping import map as map  # Not in `__all__`, where it would hide Python's own.
    from taxotopic.api.models import Model, load
    from taxotopic.api.profiles import topics
    from taxotopic.api.reports import chart, report
    from taxotopic.api.reviewing import review
    from taxotopic.api.running import run
    from taxotopic.api.searching import search
    from taxotopic.api.short_texts import Ads, authors, enrich, match
    from taxotopic.api.tagging import classify
    from taxotopic.api.taxonomies import taxonomy
    from taxotopic.api.trends import documents, events, track
    from taxotopic.server.serving import serve
    from taxotopic.taxonomies import Taxonomy

# Each name is imported on first use, since Numba and Polars would make `--help` slow.
_HOMES: dict[str, str] = {
    "run": "api.running",
    "report": "api.reports",
    "chart": "api.reports",
    "track": "api.trends",
    "events": "api.trends",
    "documents": "api.trends",
    "TaxonomyClassifier": "api.estimator",
    "fit": "api.fitting",
    "Model": "api.models",
    "load": "api.models",
    "classify": "api.tagging",
    "review": "api.reviewing",
    "count": "api.counts",
    "compare": "api.comparing",
    "map": "api.mapping",
    "topics": "api.profiles",
    "Taxonomy": "taxonomies",
    "evaluate": "api.evaluation",
    "taxonomy": "api.taxonomies",
    "Corpus": "api.indexing",
    "index": "api.indexing",
    "LDA": "api.lda",
    "lda": "api.lda",
    "Ads": "api.short_texts",
    "authors": "api.short_texts",
    "enrich": "api.short_texts",
    "match": "api.short_texts",
    "search": "api.searching",
    "encoder": "api.encoders",
    "serve": "server.serving",
}

__all__ = [
    "LDA",
    "Ads",
    "Corpus",
    "InputError",
    "Model",
    "Taxonomy",
    "TaxonomyClassifier",
    "TaxotopicError",
    "authors",
    "chart",
    "classify",
    "compare",
    "count",
    "documents",
    "encoder",
    "enrich",
    "evaluate",
    "events",
    "fit",
    "index",
    "lda",
    "load",
    "match",
    "report",
    "review",
    "run",
    "search",
    "serve",
    "taxonomy",
    "topics",
    "track",
]


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'taxotopic' has no attribute {name!r}")
    return getattr(import_module(f"taxotopic.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return list(__all__)
