"""The tuned constants of the default method. One set serves all data; a model saves its own copy."""

import math
from dataclasses import dataclass, replace


@dataclass(frozen=True)
class Settings:
    # What a fit may look at, so that its memory does not grow with the corpus.
    most_documents: int = 60_000
    most_tokens: int = 6_000_000
    most_terms: int = 60_000
    few_documents: int = 2000  # Below this, even a word that only one document has is worth knowing.
    most_added_hits: int = 15_000  # Title matches from beyond that sample, shared among the topics.

    # A word at the very start of a text counts 1 + `lead` times; the extra fades over `lead_span` words.
    lead: float = 0.5
    lead_span: float = 12.0

    # Matching titles: BM25's two constants, then the gains for words in the title's order, for a
    # matching ancestor and for a matching definition.
    saturation: float = 1.3
    length_bias: float = 0.4
    phrase_gain: float = 0.4
    ancestor_gain: float = 4.0
    definition_gain: float = 3.0
    sharing: float = 0.3  # The power of the number of titles that share a word, which divides its weight.
    part_strength: float = 0.8  # Of "science" alone, in the title "science and technology".
    definition_idf: float = 14.0  # Words of a definition with this much idf are a whole match.
    definition_strength: float = 0.8  # Of a definition's words without the title.

    # A defined topic's matches count fully if their documents agree this well with its context, or if
    # this share of them has the title's words in order.
    full_agreement: float = 1.4
    full_phrasing: float = 0.5
    least_plausibility: float = 0.1  # The root of this weakens them.

    # A topic's model is mixed with the background at these odds, and with this many documents of it.
    topic_odds: float = 2.0
    background_documents: float = 3.0
    topics_per_word: int = 48  # A word votes for this many topics at most, which keeps large trees fast.

    # The latent space that gives a second opinion.
    dimensions: int = 128
    latent_weight: float = 1.0

    # A document's log odds for a topic.
    ancestor_weight: float = 0.35  # The share that goes to the ancestors' subtrees.
    title_weight: float = 0.45
    temperature: float = 0.054
    title_prior: float = 0.6  # Exponents of the topic's title matches and of its estimated size.
    size_prior: float = 0.5

    # A taxonomy of hundreds of topics comes off the shelf, and most of them are absent from any one
    # corpus. `crowding` is how far that holds of this one. At full crowding, `title_prior` and
    # `background_documents` are higher by this much, and a definition finds fewer examples.
    crowding: float = 0.0
    crowded_prior: float = 1.2
    crowded_dilution: float = 80.0
    crowded_sharpness: float = 2.2  # Dilution draws the scores together; this much more sharpness undoes it.
    # More again, where the taxonomy is the cause and not a general reference; and more `sharing` and
    # `most_share`.
    shelf_prior: float = 1.4
    shelf_dilution: float = 80.0
    shelf_sharing: float = 0.4
    shelf_share: float = 1.8
    # Its own text then has a say: a word that it uses in one place only casts this vote there, and a
    # document's closeness to a topic's text has this weight. A definition's word counts less than a title's.
    glossary_vote: float = 25.0
    glossary_closeness: float = 1.3
    definition_share: float = 0.3
    # The powers with which a match is weakened if its documents suit another top-level branch better,
    # and if the rest of its branch has few matches.
    stray_power: float = 2.0
    lonely_power: float = 0.4
    chance_sureness: float = 0.015  # The whole matches that each of a topic's documents adds by chance.

    # Self-training.
    rounds: int = 10
    first_temperature: float = 0.038
    # The share of a topic's model that stays with its title's documents. Rare topics get the extra,
    # or they would adopt whatever large cluster has no topic of its own.
    anchor: float = 0.04
    rare_anchor: float = 0.55
    rare_share: float = 0.01

    # Other sources. A reference document counts this much towards a topic's size, and a page that a
    # service found for a topic is this good a match.
    reference_presence: float = 0.2
    found_strength: float = 0.4
    # Each of the user's examples weighs this share of all its topic's title matches, and gets this bonus.
    example_share: float = 0.4
    example_bonus: float = 20.0
    example_sureness: float = 5.0  # The whole matches that one example is worth in telling "none".

    # Telling "none". A core widens in this many steps, by the documents whose closeness is at least
    # reach × (that of the title's documents)^power. They then weigh `core_widening` against the title's.
    core_steps: int = 3
    core_reach: float = 0.8
    core_power: float = 1.5
    core_widening: float = 2.0
    whole_match: float = 0.45  # The score of a usual document that has a whole title once.
    agreement: float = 0.3  # The closeness at which part of a title counts fully.
    least_sure: float = 2.0  # With this many whole matches, a core is half trusted.
    # n whole matches vouch for at most reach × n^1.5 more documents, for a title of one word or of several.
    word_reach: float = 2.5
    phrase_reach: float = 1.0
    # The least threshold, and the least and most as shares of the closeness of the title's documents.
    least_closeness: float = 0.05
    least_share: float = 0.42
    most_share: float = 1.2
    # A core of n sure documents has a further noise / √n, unless this share of all documents has a title.
    core_noise: float = 0.8
    usual_coverage: float = 0.2
    unrelated_odds: float = 3.0  # The log odds against a document that is no closer than the others.
    title_closeness: float = 0.7  # What a whole title adds to a document's closeness.
    closeness_scale: float = 0.4  # The closeness that is worth one unit of log odds.

    # Reported scores are softer than those that train best, and more so among many topics.
    sharpness: float = 7.0
    sharpness_decay: float = 0.22

    # With an encoder: how many documents it reads; how close a title must be to make one a seed, how
    # sharply titles compete for it and how much it then weighs; and the weight of closeness to a
    # title and to a topic's documents in every round.
    encoded_documents: int = 8_000
    encoder_floor: float = 0.1
    encoder_temperature: float = 0.03
    encoder_match: float = 2.2
    encoder_title_weight: float = 4.0
    encoder_sharpness: float = 7.0  # Of the last opinion, which the words learn.
    encoder_brevity: float = 20.0  # A text of n words hears it 1 + this / n² times as loud.
    encoder_weight: float = 4.0

    def crowded(self, of_tree: float, of_reference: float) -> "Settings":
        """These settings where titles match by accident, in a crowded tree or a general reference."""
        crowding = max(of_tree, of_reference)
        return replace(
            self,
            crowding=of_tree,
            rounds=round(self.rounds * (1 - of_tree / 2)),  # Diluted topics move little, and soon settle.
            sharing=self.sharing + of_tree * self.shelf_sharing,
            most_share=self.most_share + of_tree * self.shelf_share,
            title_prior=self.title_prior + crowding * self.crowded_prior + of_tree * self.shelf_prior,
            sharpness=self.sharpness * (1 + crowding * self.crowded_sharpness),
            definition_idf=self.definition_idf / max(1 - crowding, 0.1),
            definition_strength=self.definition_strength * (1 - 0.6 * crowding),
            background_documents=self.background_documents
            + crowding * self.crowded_dilution
            + of_tree * self.shelf_dilution,
        )


def crowding_of(topics: int, is_glossary: bool) -> float:
    """From zero to one: how many of a taxonomy's topics will match only by accident.

    People seldom write definitions for many topics of their own, so a glossary is crowded sooner.
    """
    least, most = (50, 200) if is_glossary else (400, 1000)
    return min(max(math.log(topics / least) / math.log(most / least), 0.0), 1.0)
