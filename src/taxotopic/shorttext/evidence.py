"""What each author record says of its author, as sparse vectors that only same-named records share."""

import numpy as np
import polars as pl
from scipy.sparse import csr_array, vstack

from taxotopic._linalg.sparse import unit_rows
from taxotopic.corpus import Shard, Vocabulary
from taxotopic.shorttext.names import Name
from taxotopic.text import Analyser
from taxotopic.topicmodels.lda.model import TopicModel

# A topic describes a title from this many expected words.
LEAST_TOPIC_WORDS = 0.3


def gather_evidence(
    records: pl.DataFrame, names: list[Name], blocks: np.ndarray, analyser: Analyser, model: TopicModel | None
) -> dict[str, csr_array]:
    """Records × features for each field, weighted by rarity, with rows of length one."""
    fields = {"coauthors": _coauthors(records["coauthors"], names)}
    for field in ("title", "venue", "affiliation"):
        shard = Shard(records.select("id", text=field), analyser)
        fields[field] = (
            Vocabulary.of(shard, least_documents=1, most_terms=len(shard.terms)).counts(shard).sign()
        )
        if field == "title" and model is not None:
            expected = map(model.topics.expected_counts, model.topics.blocks(model.counts(shard)))
            found = [csr_array(np.sqrt(block) * (block >= LEAST_TOPIC_WORDS)) for block in expected]
            fields["topics"] = vstack(found, format="csr")
    return {field: _within_blocks(matrix, blocks) for field, matrix in fields.items() if matrix.nnz}


def _coauthors(lists: pl.Series, names: list[Name]) -> csr_array:
    pairs = pl.DataFrame({"typed": lists, "author": [name.block for name in names]}).with_row_index("row")
    pairs = pairs.explode("typed").drop_nulls()
    distinct = pairs["typed"].unique()
    parsed = list(map(Name.parse, distinct))
    forms = pl.DataFrame(
        {
            "typed": distinct,
            "short": [name.block for name in parsed],
            "full": [name.spelt_out for name in parsed],
        },
        dict.fromkeys(("typed", "short", "full"), pl.String),
    )
    full = pl.col("full").replace("", None)
    # "J. Roe" is "Jane Roe" if she is the only J. Roe among this name's co-authors.
    only = pl.when(full.drop_nulls().n_unique() == 1).then(full.max()).over("author", "short")
    pairs = (
        pairs.join(forms, on="typed")
        .filter(
            pl.col("short") != "", pl.col("short") != pl.col("author")
        )  # Lists often hold the author too.
        .select("row", column=pl.coalesce(full, only, "short").rank("dense") - 1)
        .unique()
    )
    rows, columns = pairs["row"].to_numpy(), pairs["column"].to_numpy()
    return csr_array((np.ones(len(rows)), (rows, columns)), (len(names), int(columns.max(initial=0)) + 1))


def _within_blocks(matrix: csr_array, blocks: np.ndarray) -> csr_array:
    entries, size = matrix.tocoo(), matrix.shape[0]
    # Not idf, which is near zero for what all records share: in a file of one author, that is the evidence.
    weights = entries.data * np.log1p(size / np.bincount(entries.col)[entries.col])
    features, columns = np.unique(blocks[entries.row] * matrix.shape[1] + entries.col, return_inverse=True)
    return csr_array((unit_rows(entries.row, weights), (entries.row, columns)), (size, len(features)))
