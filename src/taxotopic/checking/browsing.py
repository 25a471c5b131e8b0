"""The tree of topics, each topic's documents, and the untagged ones."""

from typing import Any

import numpy as np
import polars as pl

from taxotopic.checking.desk import Desk
from taxotopic.checking.editing import fields_of
from taxotopic.checking.finding import described, number_of, position_of
from taxotopic.checking.tagging import marked, tags_of
from taxotopic.labels.reading import MEASURING, TEACHING

_TOPICS_A_PAGE, _DOCUMENTS_A_PAGE = 100, 10
_EXCERPT = 400


def branch(desk: Desk, parent_id: str | None, offset: int) -> dict[str, Any]:
    """A page of the topics just below one, or at the top. If they fill several, the largest come first."""
    taxonomy, survey = desk.draft.taxonomy, desk.versions.current.survey
    parent = -1 if parent_id is None else desk.draft.position(parent_id)
    topics, tagged = np.flatnonzero(np.array(taxonomy.parents) == parent), survey.census.tagged.toarray()[0]
    counts = {
        topic: None if (number := _number(desk, topic)) is None else int(tagged[number])
        for topic in topics.tolist()
    }
    order = list(counts)
    if len(order) > _TOPICS_A_PAGE:
        order.sort(key=lambda topic: (counts[topic] is not None, -(counts[topic] or 0)))
    rows = [
        described(topic, taxonomy) | {"documents": counts[topic], "is_parent": bool(taxonomy.children[topic])}
        for topic in order[offset : offset + _TOPICS_A_PAGE]
    ]
    return {"topics": rows, "total": len(order), "untagged": int((survey.tags["topic"] < 0).sum())}


def profile(desk: Desk, topic_id: str) -> dict[str, Any]:
    """`words` and `warning` are the model's, and `is_new` if it does not know the topic yet."""
    taxonomy, topic = desk.draft.taxonomy, desk.draft.position(topic_id)
    number, learnt = _number(desk, topic), desk.versions.current.fitted.profile
    return {
        **described(topic, taxonomy),
        **fields_of(topic, taxonomy)._asdict(),
        "is_new": number is None,
        "is_added": position_of(topic_id, desk.draft.original) is None,
        "outdated": len(desk.outdated.names) if topic_id in desk.outdated.added else 0,
        "words": [] if number is None else learnt["words"][number][:15],
        "warning": None if number is None else learnt["warnings"][number],
    }


def documents(desk: Desk, topic_id: str | None, surest: bool, offset: int) -> dict[str, Any]:
    """A page of those that have a topic or one below it, or with None, of the untagged.

    Those of the sample are `hidden` until they are answered, since their tags would lead the checker.
    """
    version = desk.versions.current
    first, end = -1, 0
    if topic_id is not None:
        number = _number(desk, desk.draft.position(topic_id))
        first, end = (0, 0) if number is None else (number, int(version.fitted.tree.ends[number]))
    tags = version.survey.tags.filter(pl.col("topic").is_between(first, end, closed="left"))
    tags = tags.sort("score", descending=surest, maintain_order=True)
    every, measured = tags["document"].unique(maintain_order=True), desk.answers[MEASURING]
    unanswered = [name for name in desk.shelf.sample if not measured.cell(name)]
    unseen = desk.shelf.positions(unanswered + desk.outdated.names)
    found = every.filter(~every.is_in(list(unseen.values())))
    positions = found.slice(offset, _DOCUMENTS_A_PAGE).to_list()
    texts, rows = list(map(desk.shelf.text, positions)), []
    within = set(version.fitted.tree.ids[max(first, 0) : end])
    for position, text, own in zip(positions, texts, tags_of(version.fitted, texts), strict=True):
        name, own = desk.shelf.name(position), [tag for tag in own if tag["topic"] in within]
        rows.append(
            {"id": name, "pieces": marked(version.fitted, text, own, _EXCERPT), "tags": own}
            | {
                "may_teach": desk.may_teach(text),
                "saved": desk.answers[TEACHING].cell(name) or measured.cell(name),
            }
        )
    return {"documents": rows, "total": len(found), "hidden": len(every) - len(found)}


def _number(desk: Desk, topic: int) -> int | None:
    """A topic of the draft in the tree of the model that serves, if it is there."""
    number = number_of(desk.draft.taxonomy.ids[topic], desk.versions.current.fitted.tree)
    return None if number < 0 else number
