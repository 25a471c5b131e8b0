"""The constants of each kind of feedback."""

from dataclasses import dataclass

from taxotopic.topicmodels.hierarchical import MixtureSettings

# Counts are damped before the fit, which leaves a private topic nothing to explain.
# More sweeps than one ranked no better.
_MIXTURE = MixtureSettings(sweeps=1, alpha=1.0, beta=0.0, most_private=0.0, least_background=0.5)


@dataclass(frozen=True)
class TopicSettings:
    # The topic is fitted to this many hits, and its best words join the query.
    examples: int = 30
    words: int = 50
    # Hits below this share of the best score would weigh too little to be worth reading.
    least_score: float = 0.45
    # The original query's share of the weight.
    query_share: float = 0.25
    # A hit weighs (score / best score) ** score_power / rank ** rank_power / length ** length_power.
    # So a query with one clear answer learns from that alone, and a broad one from all its hits.
    score_power: float = 5.0
    rank_power: float = 0.5
    length_power: float = 0.3
    mixture: MixtureSettings = _MIXTURE
    # The mixture credits only words that hits share. This much of every count is added, for a lone hit.
    unshared: float = 0.3
    # A word weighs count ** count_power × idf ** idf_power.
    count_power: float = 0.7
    idf_power: float = 1.25
    # This many hits of the expanded query are reordered. Their scores, as shares of the best, gain:
    pool: int = 3000
    # this times the cosine of their themes and the query's,
    theme_gain: float = 0.3
    # this times (score / best score) ** score_power in the first search,
    first_hit_gain: float = 0.2
    # and up to this if they are among fewer than `rare_matches` that hold any of the query's own words.
    # So the documents with a rare name come before those that only resemble them.
    rare_gain: float = 1.5
    rare_matches: int = 30
    # Half of a query's themes are those of this many first hits, by (score / best score) ** theme_power.
    theme_examples: int = 100
    theme_power: float = 3.0


@dataclass(frozen=True)
class ThemeSettings:
    # At most this many themes, and one for so many documents.
    themes: int = 64
    documents_per_theme: int = 20
    # Bounds on the sample from which they are learnt.
    most_shards: int = 16
    most_documents: int = 30_000
    most_tokens: int = 6_000_000
    most_terms: int = 30_000
    least_documents: int = 2
    # A theme weighs its singular value to this power.
    strength_power: float = 0.5


@dataclass(frozen=True)
class Rm3Settings:
    """Anserini's defaults."""

    examples: int = 10
    words: int = 10
    query_share: float = 0.5
    # Terms in a larger share of the documents are never added.
    largest_share: float = 0.1


@dataclass(frozen=True)
class ThesisSettings:
    """Section 4.3.1 of the thesis. It gives no share for the original query, so that is RM3's."""

    examples: int = 50
    words: int = 50
    query_share: float = 0.5
    # Queries are fitted together, so memory grows with their number.
    most_queries: int = 5_000


TOPIC, THEMES, RM3, THESIS = TopicSettings(), ThemeSettings(), Rm3Settings(), ThesisSettings()
