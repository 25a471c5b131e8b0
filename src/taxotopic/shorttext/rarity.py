"""How much a word counts in matching.

A word that is rare in ads may be common in pages, such as "said" or "great". A topic model's corpus reveals
that. The other pages would too, but a page's result must not depend on its batch.
"""

import numpy as np

from taxotopic._linalg.tfidf import inverse_frequencies
from taxotopic.corpus import Shard, Vocabulary
from taxotopic.topicmodels.lda.model import TopicModel

# Without a model, a word of the language's long stop list counts as being in this share of pages.
_EVERYDAY_SHARE = 0.3


def rarities(
    vocabulary: Vocabulary, frequencies: np.ndarray, ads: Shard, model: TopicModel | None
) -> np.ndarray:
    """Each term's idf by the ads, of which `frequencies` have it, or by the pages if that is lower."""
    if model is None:
        import stopwordsiso

        listed = ads.analyser.terms(stopwordsiso.stopwords(ads.analyser.language))
        columns = vocabulary.find(terms[0] for terms in listed if len(terms) == 1)
        page_shares = _EVERYDAY_SHARE * np.isin(np.arange(len(vocabulary)), columns)
    else:
        columns = model.require_lexicon().vocabulary.find(vocabulary.terms)
        page_shares = np.where(columns >= 0, 0.99 * model.word_shares[columns], 0)
    return np.minimum(inverse_frequencies(frequencies, len(ads)), -np.log(np.maximum(page_shares, 1e-30)))
