"""Examples for topics from Wikipedia, another MediaWiki, or the web through SearXNG."""

from taxotopic.sources.examples import fetch_examples, is_service

__all__ = ["fetch_examples", "is_service"]
