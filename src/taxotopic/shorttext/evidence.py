"""What each author record says of its author, as features that only same-named records share."""

from dataclasses import dataclass

import numpy as np
import polars as pl
from scipy.sparse import csr_array, hstack, vstack

from taxotopic.corpus import Shard, Vocabulary
from taxotopic.shorttext.names import Name
from taxotopic.text import Analyser
from taxotopic.topicmodels.lda.model import TopicModel

FIELDS = ("coauthors", "title", "venue", "affiliation", "topics")
# A topic describes a title from this many expected words.
LEAST_TOPIC_WORDS = 0.3


@dataclass(frozen=True)
class Evidence:
    """`features` is records × features. A co-author, word or topic is another feature in each block."""

    features: csr_array
    fields: np.ndarray
    """Each feature's place in `FIELDS`."""
    shares: np.ndarray
    """The share of all records, under any name, that have it."""
    relatives: np.ndarray
    """For a co-author, how many initials the file has with that family name: 1 for Madnick, 20 for Wang."""
    trust: np.ndarray
    """1 / √relatives for a co-author with only an initial, who may be several people. Else one."""
    blocks: np.ndarray
    """Each record's number for its author's initial and family name."""
    spellings: np.ndarray
    """Its number for the whole name, or zero if the first name is an initial."""
    years: np.ndarray


def gather_evidence(
    records: pl.DataFrame, names: list[Name], analyser: Analyser, model: TopicModel | None
) -> Evidence:
    coauthors, relatives, is_initial = _coauthors(records["coauthors"], names)
    shards = [Shard(records.select("id", text=field), analyser) for field in FIELDS[1:4]]
    matrices = [coauthors, *map(_words, shards), *([] if model is None else [_topics(shards[0], model)])]
    entries = hstack(matrices, format="coo", dtype=np.float32)
    size, width = entries.shape
    # A record without a name is a block of its own.
    blocks = _numbered([name.block or f"#{row}" for row, name in enumerate(names)])
    keys, columns = np.unique(blocks[entries.row] * width + entries.col, return_inverse=True)
    shared, others = keys % width, np.ones(width - len(relatives))
    return Evidence(
        csr_array((entries.data, (entries.row, columns)), (size, len(keys))),
        np.arange(len(matrices)).repeat([matrix.shape[1] for matrix in matrices])[shared],
        np.bincount(entries.col)[shared] / size,
        np.append(relatives, others)[shared],
        np.append(relatives ** (-0.5 * is_initial), others)[shared],
        blocks,
        _numbered(["", *(name.spelt_out for name in names)])[1:],
        records["year"].to_numpy(),
    )


def _words(shard: Shard) -> csr_array:
    return Vocabulary.of(shard, least_documents=1, most_terms=len(shard.terms)).counts(shard).sign()


def _topics(titles: Shard, model: TopicModel) -> csr_array:
    expected = map(model.topics.expected_counts, model.topics.blocks(model.counts(titles)))
    return vstack([csr_array(np.sqrt(block) * (block >= LEAST_TOPIC_WORDS)) for block in expected])


def _coauthors(lists: pl.Series, names: list[Name]) -> tuple[csr_array, np.ndarray, np.ndarray]:
    """Records × co-authors, then each one's relatives, and whether the first name is only an initial."""
    pairs = pl.DataFrame({"typed": lists, "author": [name.block for name in names]}).with_row_index("row")
    pairs = pairs.explode("typed").drop_nulls()
    distinct = pairs["typed"].unique()
    forms = pl.DataFrame(
        [
            (typed, name.block, name.spelt_out, name.family)
            for typed, name in zip(distinct, map(Name.parse, distinct), strict=True)
        ],
        dict.fromkeys(("typed", "short", "full", "family"), pl.String),
        orient="row",
    )
    full = pl.col("full").replace("", None)
    # "J. Roe" is "Jane Roe" if she is the only J. Roe among this name's co-authors.
    only = pl.when(full.drop_nulls().n_unique() == 1).then(full.max()).over("author", "short")
    pairs = (
        pairs.join(forms, on="typed")
        .filter(pl.col("short") != "", pl.col("short") != pl.col("author"))  # Lists often hold the author.
        .select(
            "row",
            column=pl.coalesce(full, only, "short").rank("dense") - 1,
            relatives=pl.col("short").n_unique().over("family"),
            is_initial=pl.coalesce(full, only).is_null(),
        )
        .unique()
    )
    each = pairs.group_by("column").max().sort("column")
    places = pairs["row"].to_numpy(), pairs["column"].to_numpy()
    matrix = csr_array((np.ones(len(pairs)), places), (len(names), len(each)))
    return matrix, each["relatives"].to_numpy(), each["is_initial"].to_numpy()


def _numbered(keys: list[str]) -> np.ndarray:
    return pl.Series(keys).rank("dense").to_numpy().astype(np.int64) - 1
