"""Runs the `console` and `python` blocks of each page in order, in a scratch folder with a copy of examples/.

Pages that fit a model use the real default encoder, and are skipped if it cannot be had.
`UPDATE_DOCS=1 pytest tests/test_docs.py` rewrites the pages' shown output from the real runs.
"""

import csv
import io
import math
import os
import re
import shlex
import shutil
import subprocess
import sys
import textwrap
from contextlib import redirect_stderr, redirect_stdout
from datetime import date
from pathlib import Path
from unittest.mock import patch

import pytest

from taxotopic.cli import main
from taxotopic.errors import log
from taxotopic.text.encoder.choosing import from_hub
from taxotopic.text.encoder.defaults import ENGLISH
from taxotopic.text.encoder.files import Unavailable

ROOT = Path(__file__).parents[1]
BLOCK = re.compile(r"^( *)```(console|python)\n(.*?)^\1```$", re.M | re.S)
COMMAND = re.compile(r"^\$ ((?:.*\\\n)*.*)\n", re.M)
# Our command with nothing for a shell to do, perhaps piped into others.
PLAIN = re.compile(r"""taxotopic ((?:[^|&;<>$`*?~"'\\]|"[^"$`\\]*"|'[^']*')*)(?:\| (.*))?""", re.S)
FITS = re.compile(r"taxotopic (fit|run|map|match) |--rerank|\btt\.(fit|run|TaxonomyClassifier)\(")
HEADER = re.compile(r"[a-z]\w*(,[a-z]\w*)+")
# Decimals, and the counts that tags decide. Other whole numbers, such as ranks and dates, must be equal.
FIGURE = re.compile(r"(\d+\.\d+(?:e-?\d+)?|\d+(?= (?:un)?tagged| more\.))")
TAG_COUNTS = ("documents", "before", "after", "gained", "lost")
LISTS = {"evidence": ", ", "words": ", ", "rising": ", ", "typical": " | "}
PAGES = [
    page
    for page in (ROOT / "README.md", *sorted(ROOT.glob("docs/*.md")))
    if BLOCK.search(page.read_text("utf-8"))
]


def in_shell(line, given=""):
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    done = subprocess.run(
        ["sh", "-c", line],
        input=given,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        encoding="utf-8",
        env=os.environ | {"PATH": path},
    )
    return done.returncode, done.stdout


def in_process(arguments, out, err):
    level, status = log.level, 0
    with (
        patch.object(sys, "argv", ["taxotopic", *arguments]),
        patch.dict(os.environ),
        patch.multiple(log, handlers=[], propagate=log.propagate),
        redirect_stdout(out),
        redirect_stderr(err),
    ):
        try:
            main()
        except SystemExit as stop:
            status = stop.code or 0
        finally:
            log.setLevel(level)
    return status


def execute(line):
    """The exit status, and what a reader would see. Our own command runs in this process, for speed."""
    if plain := PLAIN.fullmatch(line.replace("\\\n", "")):
        screen = io.StringIO()
        out = io.StringIO() if plain[2] else screen
        status = in_process(shlex.split(plain[1], comments=True), out, screen)
        last_status, filtered = in_shell(plain[2], out.getvalue()) if plain[2] else (0, "")
        status, output = status or last_status, screen.getvalue() + filtered
    else:
        status, output = in_shell(line)
    lines = [
        line.rstrip() for line in output.splitlines() if not line.startswith("Compiling for this machine")
    ]
    return status, "".join(f"{line}\n" for line in lines)


def is_close(real, shown, encoded):
    """CPUs round the quantised encoder differently, which moves scores and can change a few tags."""
    if not encoded:
        return math.isclose(float(real), float(shown), rel_tol=0.002, abs_tol=1e-5)
    least = 3 if "." not in shown else 1 if float(shown) > 1 else 0.1
    return abs(float(real) - float(shown)) <= max(least, 0.05 * float(shown))


def cells_agree(column, real, shown, encoded):
    if encoded and column in LISTS:  # Near ties swap places, and the last items come and go.
        ours, theirs = (set(filter(None, cell.split(LISTS[column]))) for cell in (real, shown))
        longest = max(len(ours), len(theirs))
        return longest - len(ours & theirs) <= max(1, longest // 2)
    if encoded and column in ("start", "decline") and real and shown:  # A burst may gain or lose a week.
        return abs(date.fromisoformat(real) - date.fromisoformat(shown)).days <= 7
    if column in TAG_COUNTS and real.isdigit() and shown.isdigit():
        return is_close(real, shown, encoded)
    ours, theirs = FIGURE.split(real), FIGURE.split(shown)
    return ours[::2] == theirs[::2] and all(
        is_close(*pair, encoded) for pair in zip(ours[1::2], theirs[1::2], strict=True)
    )


def cells_of(output, encoded):
    """Each `(column, cell)`, where a line outside a table is one cell. The encoder may reorder rows."""
    lines, header, table = [], [], 0
    for number, line in enumerate(output.rstrip().splitlines()):
        row = next(csv.reader([line]))
        if header and len(row) == len(header):
            lines.append(((table, row[0] if encoded else ""), list(zip(header, row, strict=True))))
        else:
            header, table = row if HEADER.fullmatch(line) else [], number
            lines.append(((table, ""), [(None, line)]))
    return [cell for _, cells in sorted(lines, key=lambda line: line[0]) for cell in cells]


def agrees(real, shown, encoded):
    """Whether the whole output is as shown, within the tolerances."""
    ours, theirs = cells_of(real, encoded), cells_of(shown, encoded)
    return [column for column, _ in ours] == [column for column, _ in theirs] and all(
        cells_agree(column, cell, other, encoded)
        for (column, cell), (_, other) in zip(ours, theirs, strict=True)
    )


def run_console(block, *, compare=True, encoded=False):
    """The block with real output."""
    rewritten, *parts = COMMAND.split(block)
    assert parts and not rewritten, f"A console block starts with a command, not:\n{block}"
    for line, shown in zip(parts[::2], parts[1::2], strict=True):
        status, real = execute(line)
        assert status == (2 if shown.startswith("Error:") else 0), f"$ {line}\n{real}"
        if compare:
            assert agrees(real, shown, encoded), (
                f"$ {line}\n{real}The page has the following instead.\n{shown}"
            )
        rewritten += f"$ {line}\n{real}" + "\n" * (
            f"\n{shown}".endswith("\n\n") and not real.endswith("\n\n")
        )
    return rewritten


@pytest.fixture(scope="session")
def default_encoder():
    """Fetched beforehand, so that no example's output tells of the download."""
    try:
        from_hub(ENGLISH, quiet=True)
    except Unavailable as error:
        pytest.skip(f"The page's examples need the encoder {ENGLISH.name}. {error}")


@pytest.fixture(autouse=True)
def scratch_folder(tmp_path, monkeypatch):
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_a_pages_examples_run_as_shown(page, request, monkeypatch):
    text, names, updating = page.read_text("utf-8"), {"__name__": "__main__"}, os.getenv("UPDATE_DOCS") == "1"
    if encoded := any(FITS.search(block[3]) for block in BLOCK.finditer(text)):
        request.getfixturevalue("default_encoder")
        monkeypatch.delenv("TAXOTOPIC_ENCODER")

    def run_block(block):
        indent, language, content = block[1], block[2], textwrap.dedent(block[3])
        if language == "python":  # Padded, so that a traceback gives the page's own line numbers.
            exec(compile("\n" * text.count("\n", 0, block.start(3)) + content, str(page), "exec"), names)
            return block[0]
        real = textwrap.indent(run_console(content, compare=not updating, encoded=encoded), indent)
        return f"{indent}```console\n{real}{indent}```"

    rewritten = BLOCK.sub(run_block, text)
    if updating and rewritten != text:
        page.write_text(rewritten, "utf-8")


@pytest.mark.parametrize(
    "block",
    [
        "$ taxotopic taxonomy absent.txt | head -1\n",
        "$ taxotopic taxonomy examples/topics.txt\nError: it works\n",
        "$ head -1 examples/news.csv\nid,day,text\n",
        "$ head -2 examples/news.csv\nid,date,text\n",
        "$ head -2 examples/topics.txt\nSport\n  Tennis\n",
        "$ echo score 0.25\nscore 0.26\n",
    ],
)
def test_a_stale_example_is_caught(block):
    with pytest.raises(AssertionError):
        run_console(block)


def test_digits_may_differ_and_are_brought_up_to_date():
    assert run_console("$ echo score 0.25\nscore 0.2501\n") == "$ echo score 0.25\nscore 0.25\n"


@pytest.mark.parametrize(
    ("old", "new", "is_allowed"),
    [
        ("0.91", "0.87", True),
        ("34", "36", True),
        ("225 tagged, 13", "223 tagged, 15", True),
        ("rain, river, dam, boat", "river, rain, dam, mud", True),
        ("0.91", "0.7", False),
        ("34", "44", False),
        ("238", "239", False),
        ("225 tagged, 13", "200 tagged, 38", False),
        ("n01,1", "n02,1", False),
        ("n01,1", "n01,2", False),
        ("Floods", "Tennis", False),
        ("rain, river, dam, boat", "rain, goal, cup, net", False),
        ("rain, river, dam, boat", "", False),
    ],
)
def test_the_encoder_may_move_figures_and_word_lists_a_little(old, new, is_allowed):
    shown = (
        'id,rank,title,score,documents,words\nn01,1,Floods,0.91,34,"rain, river, dam, boat"\n'
        "Read 238 documents: 225 tagged, 13 untagged, 0 empty.\n"
    )
    assert agrees(shown.replace(old, new), shown, encoded=True) == is_allowed
    assert not agrees(shown.replace(old, new), shown, encoded=False)


def test_only_the_encoder_may_reorder_rows():
    real, shown = "id,score\nb,0.5\na,0.5\n", "id,score\na,0.5\nb,0.5\n"
    assert agrees(real, shown, encoded=True) and not agrees(real, shown, encoded=False)
