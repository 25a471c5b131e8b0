"""Finding a topic by its id, or by the start of anything that it is called."""

import unicodedata

import polars as pl

from taxotopic.tagging.tree import Tree
from taxotopic.taxonomies import Taxonomy

_MOST_WORDS = 10


def position_of(topic_id: str, taxonomy: Taxonomy) -> int | None:
    """By the id alone: in another version of a taxonomy, the same words may be another topic's title."""
    return next((topic for topic in taxonomy.matches(topic_id) if taxonomy.ids[topic] == topic_id), None)


def number_of(topic_id: str, tree: Tree) -> int:
    """The same in a tree's order, where -1 is none."""
    return -1 if (topic := position_of(topic_id, tree.taxonomy)) is None else int(tree.number_of[topic])


def described(topic: int, taxonomy: Taxonomy) -> dict[str, str]:
    """How the page names a topic."""
    parent = taxonomy.parents[topic]
    above = taxonomy.paths[parent] if parent >= 0 else ""
    return {"topic": taxonomy.ids[topic], "title": taxonomy.titles[topic], "above": above}


class Finder:
    def __init__(self, taxonomy: Taxonomy) -> None:
        others = zip(taxonomy.synonyms, taxonomy.labels, taxonomy.notations, taxonomy.ids, strict=True)
        # An id that is a path would make a parent's title count as its children's own name.
        names = [
            " ".join([*synonyms, *labels.values(), notation, name * (name != path)])
            for (synonyms, labels, notation, name), path in zip(others, taxonomy.paths, strict=True)
        ]
        texts = {"title": taxonomy.titles, "names": names, "path": taxonomy.paths}
        self._table = pl.DataFrame({key: _folded(list(each)) for key, each in texts.items()}).with_row_index()

    def find(self, query: str, most: int) -> list[int]:
        """Topics that have every word. Titles go before other names, and a word's start before its middle."""
        typed = _folded([query])[0]
        if not (words := typed.split()[:_MOST_WORDS]):
            return []

        def has_all(text: pl.Expr, lead: str) -> pl.Expr:
            return pl.all_horizontal(text.str.contains(lead + word, literal=True) for word in words)

        title, names, path = pl.col("title"), pl.col("names"), pl.col("path")
        merits = [
            title == typed,
            title.str.starts_with(typed),
            has_all(title, " "),
            (names + " ").str.contains(typed + " ", literal=True),
            has_all(names, " "),
            has_all(title, ""),
        ]
        found = self._table.filter(has_all(path + names, ""))
        order = [*(~merit for merit in merits), title.str.len_bytes(), pl.col("index")]
        return found.sort(order).head(most)["index"].to_list()


def _folded(texts: list[str]) -> pl.Series:
    """Without case or accents, and with a space before each word."""
    plain = pl.Series([unicodedata.normalize("NFKD", text.casefold()) for text in texts], dtype=pl.String)
    words = plain.str.replace_all("[\u0300-\u036f]", "").str.replace_all(r"""[\s,;:>()/"'-]+""", " ")
    return " " + words.str.strip_chars()
