"""How much is fetched, and how patiently."""

from dataclasses import dataclass


@dataclass(frozen=True)
class WebSettings:
    # Pages kept for each topic. Twenty is also the most introductions that MediaWiki sends at once.
    pages: int = 20
    # A title that finds fewer pages than this is also searched for word by word.
    few_pages: int = 5
    most_single_words: int = 4
    # Requests for the further results of one search.
    most_result_pages: int = 4
    # A wiki page whose introduction has fewer characters is fetched whole.
    short_introduction: int = 200
    most_characters: int = 20_000
    most_bytes: int = 8 << 20
    most_redirects: int = 5
    # The longest silence, and the longest answer.
    silence_seconds: float = 15.0
    answer_seconds: float = 60.0
    # A service is tried this often, with a wait that doubles. A longer Retry-After stops the run.
    attempts: int = 4
    first_wait_seconds: float = 1.0
    longest_wait_seconds: float = 120.0
    # The least time between two requests to a service that others share.
    wikipedia_pause_seconds: float = 0.3
    searxng_pause_seconds: float = 0.5
    # The requests a minute that Wikimedia allows a program that gives a contact, and one that gives none.
    wikimedia_rate: int = 200
    wikimedia_rate_without_contact: int = 10
    # Result pages are fetched from this many sites at once, and one at a time from each.
    sites_at_once: int = 8
    cache_days: float = 7.0


WEB = WebSettings()
