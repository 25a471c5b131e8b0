"""Search that learns from its own first hits which other words to look for."""

from taxotopic.retrieval.feedback.results import answer
from taxotopic.retrieval.feedback.searcher import Request, Searcher

__all__ = ["Request", "Searcher", "answer"]
