"""Found and gold tags, as positions in one taxonomy."""

from collections.abc import Iterable

import polars as pl

from taxotopic.errors import log
from taxotopic.labels.cells import is_known, label_of, names_in
from taxotopic.taxonomies import Taxonomy
from taxotopic.taxonomies.building import Paths
from taxotopic.taxonomies.names import STEP, name_key


def implied_taxonomy(found: pl.DataFrame, gold_labels: pl.Series) -> Taxonomy:
    """The tree that the results' paths show. Gold labels that are not in it are added."""
    names = pl.coalesce(name for name in ("path", "title", "topic") if name in found)
    seen = found.drop_nulls("topic").unique("topic", maintain_order=True).select("topic", path=names)
    paths = Paths()
    for topic, path in seen.iter_rows():
        steps = path.split(STEP)
        if paths.add(steps, f"topic {topic}").id:
            steps[-1] += f" ({topic})"  # Two topics with one title.
        paths.add(steps, f"topic {topic}", topic_id=topic)
    known = Taxonomy.of(paths.entries.values())
    labels = (label for cell in _cells(gold_labels) for label in names_in(cell, known))
    unknown = {name_key(label): label for label in labels if not is_known(label, known)}
    for label in unknown.values():
        paths.add(label.split(STEP), f"label {label}")
    if unknown:
        log.warning(
            f"{len(unknown):,} gold topics, such as {next(iter(unknown.values()))!r}, are in no result, "
            "so their place in the tree is unknown. Give --taxonomy, with the taxonomy or the model."
        )
    return Taxonomy.of(paths.entries.values())


def positions(rows: pl.DataFrame, taxonomy: Taxonomy) -> pl.DataFrame:
    """One row for each label in the column `topic`, which then holds its position in the taxonomy."""
    if rows["topic"].dtype == pl.List:
        rows = rows.explode("topic")
    cells = list(_cells(rows["topic"]))
    labels = ([label_of(name, taxonomy) for name in names_in(cell, taxonomy)] for cell in cells)
    topics = [[topic for topic, is_ruled_out in each if topic >= 0 and not is_ruled_out] for each in labels]
    meaning = pl.DataFrame(
        [pl.Series("cell", cells, pl.String), pl.Series("topic", topics, pl.List(pl.Int64))]
    )
    joined = rows.rename({"topic": "cell"}).join(meaning, on="cell", maintain_order="left")
    return joined.drop("cell").explode("topic").drop_nulls("topic")


def _cells(column: pl.Series) -> Iterable[str]:
    return (column.explode() if column.dtype == pl.List else column).drop_nulls().unique(maintain_order=True)
