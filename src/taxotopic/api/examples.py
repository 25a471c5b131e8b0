"""`--examples`: a table of labels, as the fit takes it."""

from collections.abc import Iterable

import polars as pl

from taxotopic.corpus import Shard
from taxotopic.errors import InputError, log
from taxotopic.labels.locating import by_id, text_key
from taxotopic.labels.reading import Labels
from taxotopic.labels.votes import tally
from taxotopic.tagging.learning.sources import Labelled
from taxotopic.tagging.tree import Tree
from taxotopic.text import Analyser

MOST_EXAMPLES = 200_000


def examples_from(labels: Labels, documents: Iterable[Shard], tree: Tree, analyser: Analyser) -> Labelled:
    """One row for each distinct text."""
    labels = by_id(labels, documents)
    texts = labels.rows["text"]
    votes = tally(labels, map(text_key, texts), tree.taxonomy)
    if (count := len(votes.firsts)) > MOST_EXAMPLES:
        raise InputError(f"{labels.place} has {count:,} examples. Give at most {MOST_EXAMPLES:,}.")
    shard = Shard(pl.DataFrame({"id": [""] * count, "text": texts.gather(votes.firsts)}), analyser)
    if not shard.is_content.any():
        raise InputError(f"{labels.place} has no usable word. Check its column of text, and --language.")
    if several := int(((votes.weights > 0).sum(axis=1) > 1).sum()):
        log.info(f"{labels.place}: {several:,} of {count:,} examples have several topics. All of them teach.")
    return Labelled(shard, votes.weights[:, tree.order].sorted_indices(), votes.is_none, labels.is_drawn)
