"""Search that learns from its own first hits which other words to look for."""

from taxotopic.retrieval.feedback.results import Request, answer
from taxotopic.retrieval.feedback.searcher import Searcher

__all__ = ["Request", "Searcher", "answer"]
