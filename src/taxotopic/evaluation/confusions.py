"""Which topics are taken for which."""

import polars as pl


def confusions(best: pl.DataFrame, gold: pl.DataFrame) -> pl.DataFrame:
    """`gold`, `found` and `documents`, most frequent first, over the documents whose best tag is wrong.

    Both sides are rows of `id` and `topic`. Null stands for no topic.
    """
    right = best.join(gold, on=["id", "topic"], how="semi")
    wanted = gold.join(right, on="id", how="anti").select("id", gold="topic")
    given = best.join(right, on="id", how="anti").select("id", found="topic")
    pairs = wanted.join(given, on="id", how="full").group_by("gold", "found").len("documents")
    return pairs.sort("documents", "gold", "found", descending=[True, False, False], nulls_last=True)
