"""How a model was fitted, so that a refit differs from it only by the answers and the edits."""

import os
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

import polars as pl

from taxotopic.checking.answers import Answers
from taxotopic.checking.shelf import Shelf
from taxotopic.io import Reading
from taxotopic.labels.cells import NONE
from taxotopic.labels.locating import by_id, text_key
from taxotopic.labels.reading import TEACHING, read_answers
from taxotopic.models.fitted import Fitted
from taxotopic.models.verdicts import Verdicts
from taxotopic.text.encoder import Encoder
from taxotopic.text.encoder.exporting import name_of

Example = tuple[str, str]  # A text, and a cell of labels.


@dataclass(frozen=True)
class Recipe:
    """`options` are `fit`'s. `encoder` is a name, or the model's own copy.

    A model keeps no text and no path, so some of what it learnt from must be given again.
    `missing` says what, and while it does there is no refit.
    """

    options: dict[str, Any]
    encoder: str | Encoder
    examples: list[Example]
    missing: list[str]

    @classmethod
    def of(
        cls, fitted: Fitted, shelf: Shelf, examples: Any, reference: Any, encoder: Any, reading: Reading
    ) -> Self:
        missing = []
        if examples is not None:
            earlier = _listed(fitted, shelf, examples, reading)
        else:
            earlier, lost = _remembered(fitted, shelf)
            missing += [f"--examples FILE, for its examples that are not among DOCS ({lost:,})"] * (lost > 0)
        if fitted.origin.references and reference is None:
            missing.append("the --reference that it was fitted with")
        if not (chosen := _encoder(fitted) if encoder is None else os.fspath(encoder)):
            missing.append(f"--encoder FOLDER, for its encoder {fitted.encoder_name}")
        options = {
            "multi": fitted.multi,
            "method": fitted.method_name,
            "language": fitted.analyser.language,
            "fast": fitted.origin.fast,
            "seed": fitted.origin.seed,
            "reference": reference,
            "encoding": reading.encoding,
        }
        return cls(options, chosen, earlier, missing)

    @property
    def obstacle(self) -> str | None:
        if not self.missing:
            return None
        return (
            "A refit would forget part of what the model was fitted with. "
            f"Start `serve` again with {', and '.join(self.missing)}."
        )

    def lessons(self, teaching: Answers, measuring: Answers) -> pl.DataFrame | None:
        """`fit`'s examples. An answer replaces an earlier example, and no text for measuring is added."""
        shelf = teaching.shelf
        barred = shelf.reserved | {answer.key for answer in measuring.given()}
        answers = {answer.key: answer for answer in teaching.given() if answer.key not in barred}
        known = shelf.positions(answer.id for answer in answers.values() if answer.id)
        rows = [example for example in self.examples if text_key(example[0]) not in answers]
        rows += [
            (shelf.text(known[answer.id]) if answer.id in known else answer.text, answer.cell)
            for answer in answers.values()
        ]
        table = pl.DataFrame(rows, ["text", "topic"], orient="row")
        return table.with_columns(pl.lit(None if self.examples else TEACHING).alias("for")) if rows else None


def _encoder(fitted: Fitted) -> str | Encoder:
    """Empty if it was a folder that is not known. Its bare name might be a stranger's model on the hub."""
    if (name := fitted.encoder_name) is None:
        return "none"
    if fitted.encoder is not None:
        return fitted.encoder
    usual = os.environ.get("TAXOTOPIC_ENCODER", "")
    folder = Path(usual).expanduser()
    if usual and (name_of(folder) if folder.is_dir() else usual) == name:
        return usual
    return name if "/" in name else ""


def _cell(topic_id: str | None, is_ruled_out: bool) -> str:
    return "none" if topic_id is None else "not " * is_ruled_out + topic_id


def _listed(fitted: Fitted, shelf: Shelf, source: Any, reading: Reading) -> list[Example]:
    taxonomy = fitted.tree.taxonomy
    rows = by_id(read_answers(source, "examples", reading, taxonomy), shelf.corpus).rows
    return [
        (text, _cell(None if topic == NONE else taxonomy.ids[topic], is_ruled_out))
        for text, topic, is_ruled_out in rows.select("text", "topic", "is_ruled_out").iter_rows()
    ]


def _remembered(fitted: Fitted, shelf: Shelf) -> tuple[list[Example], int]:
    """The model's examples that its hashes find among the documents, and the number of the others."""
    found: dict[int, list[Example]] = {}
    for shard in shelf.corpus:
        for row, (topics, votes) in Verdicts(fitted, shard).taught.items():
            text = shard.texts[row]
            found[text_key(text)] = [
                (text, _cell(None if topic == NONE else fitted.tree.ids[topic], count < 0))
                for topic, count in zip(topics.tolist(), votes.tolist(), strict=True)
                for _ in range(abs(count))
            ]
    known = set(zip(fitted.corrections.word_keys, fitted.corrections.text_keys, strict=True))
    return [example for each in found.values() for example in each], len(known) - len(found)
