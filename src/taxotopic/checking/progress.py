"""How a review stands: what the sample measures, and what a refit would change or has changed."""

import shlex
import time
from typing import Any

import polars as pl
from scipy.sparse import csr_array

from taxotopic.checking.desk import Desk
from taxotopic.checking.editing import edited_titles
from taxotopic.checking.measuring import Measured
from taxotopic.checking.versions import Version
from taxotopic.counting.comparison import Comparison
from taxotopic.labels.reading import MEASURING, TEACHING
from taxotopic.models.verdicts import documents_under

_MOST_TOPICS, _MOST_DOCUMENTS = 100, 8
_EXCERPT = 240


def figures(desk: Desk) -> dict[str, Any]:
    """`counted` is below `answered` if some answers are from a sample of other documents or another seed."""
    with desk:  # Not for the sums, which would keep the next answer waiting.
        version, answers = desk.versions.current, desk.answers[MEASURING]
        measured = Measured.of(desk)
    model = str(desk.versions.record.folder_of(version.number)) if version.number else "MODEL"
    sheet = str(answers.file.path)
    return {
        "answered": len(answers.given()),
        "counted": len(measured.documents),
        "outdated": measured.outdated,
        "accuracy": measured.accuracies([version])[0],
        "shares": measured.shares(version),
        "topics": len(version.fitted.tree),
        "command": shlex.join(
            ["taxotopic", "report", model, "DOCS", "--checked", sheet, "-o", "report.html"]
        ),
    }


def refit_status(desk: Desk) -> dict[str, Any]:
    versions = desk.versions
    running, offer, current = versions.running, versions.offer, versions.current
    if running:  # The page asks again and again.
        return {"seconds": round(time.monotonic() - running.start)}
    answers, taught = desk.answers[TEACHING].given(), set(current.fitted.corrections.text_keys.tolist())
    edited = edited_titles(current.fitted.tree.taxonomy, desk.draft.taxonomy)
    return {
        "number": current.number,
        "folder": str(versions.record.folder_of(current.number)) if current.number else None,
        "answers": len(answers),
        "new_answers": sum(answer.key not in taught for answer in answers),
        "edited": len(edited),
        "edited_titles": edited[:_MOST_DOCUMENTS],
        "obstacle": desk.recipe.obstacle,
        "failure": versions.failure,
        "offer": offer and _changes(desk, current, offer),
    }


def _changes(desk: Desk, old: Version, new: Version) -> dict[str, Any]:
    measured, comparison = Measured.of(desk), Comparison(old.fitted.tree, new.fitted.tree)
    sums, changed = comparison.changes(_tagged(old, len(desk.shelf)), _tagged(new, len(desk.shelf)))
    moved = pl.col("gained") + pl.col("lost")
    topics = comparison.table(sums).filter(moved > 0).sort(moved, descending=True, maintain_order=True)
    # Answered documents change as they were told to, and the sample's tags must stay unseen.
    answered = desk.answers[TEACHING].rows
    shown: list[dict[str, Any]] = []
    for position in changed[:: max(len(changed) // (6 * _MOST_DOCUMENTS), 1)].tolist():
        name, text = desk.shelf.name(position), desk.shelf.text(position)
        if len(shown) < _MOST_DOCUMENTS and name not in answered and desk.may_teach(text):
            before, after = _paths(old, position), _paths(new, position)
            excerpt = text[:_EXCERPT] + "…" * (len(text) > _EXCERPT)
            shown.append({"id": name, "text": excerpt, "before": before, "after": after})
    return {
        "number": new.number,
        "accuracies": measured.accuracies([old, new]),
        "outdated": measured.outdated,
        "changed": len(changed),
        "topics": topics.head(_MOST_TOPICS).to_dicts(),
        "documents": shown,
        "warnings": new.warnings,
    }


def _tagged(version: Version, size: int) -> csr_array:
    tags = version.survey.tags
    return documents_under(tags["document"].to_numpy(), tags["topic"].to_numpy(), size, version.fitted.tree)


def _paths(version: Version, position: int) -> list[str]:
    topics = version.survey.tags.filter(document=position)["topic"]
    return [version.fitted.tree.paths[topic] for topic in topics if topic >= 0]
