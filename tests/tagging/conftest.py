"""The sample news, texts with planted subjects, and the command run in this process."""

import os
import random
import runpy
import shutil
import sys
from pathlib import Path
from types import SimpleNamespace
from unittest.mock import patch

import polars as pl
import pytest

import taxotopic as tt
from taxotopic.cli import main
from taxotopic.errors import log

EXAMPLES = Path(__file__).parents[2] / "examples"
SUBJECTS = {
    "football": "goal striker league referee penalty keeper stadium midfield corner offside",
    "tennis": "racket serve volley baseline umpire deuce backhand tiebreak seed clay",
    "flood": "river rain levee rescue sandbags evacuation waters downpour mud boats",
    "opera": "soprano aria tenor libretto overture chorus baritone conductor curtain duet",
    "baking": "oven flour butter recipe dough sugar pastry whisk yeast crust",
    "astronomy": "comet orbit nebula telescope quasar lunar eclipse galaxy planet meteor",
}
COMMON = "people today said year week town local new plan first last group time place long small"
# Words that only the tiny encoder ties to a subject, since `write` never uses them. The first is a title.
RELATED = {
    "baking": "Kitchen scone brioche",
    "opera": "Singing cantata diva",
    "flood": "Deluge torrent inundation",
    "astronomy": "Heavens pulsar asteroid",
}


@pytest.fixture(scope="session")
def examples():
    return EXAMPLES


@pytest.fixture(scope="session")
def news():
    return pl.read_csv(EXAMPLES / "news.csv")


@pytest.fixture(scope="session")
def model(news):
    return tt.fit(EXAMPLES / "topics.txt", news, threads=1)


@pytest.fixture(scope="session")
def encoder(tmp_path_factory):
    """The folder of a tiny encoder that knows the subjects' words."""
    tiny = runpy.run_path(str(Path(__file__).parents[1] / "encoder/tiny.py"))
    meanings = [f"{name} {words} {RELATED.get(name, '')}".split() for name, words in SUBJECTS.items()]
    return tiny["write_tiny_encoder"](tmp_path_factory.mktemp("encoders") / "tiny", meanings)


@pytest.fixture
def write():
    """Makes texts on a subject. Every second one also has `name`, which by default is the subject's."""
    draw = random.Random(0)

    def texts(subject, count=100, name=None):
        made = []
        for number in range(count):
            words = draw.sample(SUBJECTS[subject].split(), 6) + draw.sample(COMMON.split(), 4)
            words += [subject if name is None else name] * (number % 2 == 0)
            made.append(" ".join(draw.sample(words, len(words))))
        return made

    return texts


@pytest.fixture(scope="session")
def share():
    """The share of some texts that a model tags with this title, or with None."""

    def of(model, texts, title, **options):
        return model.classify(texts, **options)["title"].eq_missing(title).mean()

    return of


@pytest.fixture
def folder(tmp_path, monkeypatch):
    """The working folder, which holds the sample files."""
    for name in ("topics.txt", "news.csv", "next-week.csv", "corrections.csv"):
        shutil.copy(EXAMPLES / name, tmp_path)
    monkeypatch.chdir(tmp_path)
    return tmp_path


@pytest.fixture(scope="session")
def contents():
    """Every file below a folder, with its bytes."""
    return lambda top: {
        str(path.relative_to(top)): path.read_bytes() for path in Path(top).rglob("*") if path.is_file()
    }


@pytest.fixture
def command(folder, capsys):
    def run(line):
        level = log.level
        capsys.readouterr()
        with (
            patch.object(sys, "argv", ["taxotopic", *line.split()]),
            patch.dict(os.environ),
            patch.multiple(log, handlers=[], propagate=log.propagate),
            pytest.raises(SystemExit) as stop,
        ):
            main()
        log.setLevel(level)
        out, err = capsys.readouterr()
        notes = [note for note in err.splitlines() if not note.startswith("Compiling")]
        return SimpleNamespace(status=stop.value.code, out=out, notes=notes)

    return run
