"""Earlier results and the user's edits, and what happens when a write fails."""

import io
import os
import shutil
import signal
import subprocess
import sys
import time
import zlib
from unittest.mock import patch

import polars as pl
import pytest

from taxotopic import InputError
from taxotopic._runtime import storage
from taxotopic.cli import main
from taxotopic.errors import log
from taxotopic.io import read_documents, replacing_result, write_table

HITS = pl.DataFrame({"query": ["q"], "id": ["d"], "rank": [1], "score": [0.5]})


def visible(folder):
    return sorted(path.name for path in folder.glob("[!.]*"))


def texts(source):
    return pl.concat(read_documents(source))["text"].to_list()


def stamp_as_the_first_release_did(path):
    start = 1_700_000_000 * 10**9
    time = start + zlib.crc32(f"{start} {path.stat().st_size}".encode()) * 100 % 10**8
    os.utime(path, ns=(time, time))


@pytest.mark.parametrize("ending", [".csv", ".xlsx", ".csv.gz"])
def test_each_edit_is_moved_aside_and_an_untouched_result_is_replaced(tmp_path, caplog, ending):
    path = tmp_path / f"hits.v2{ending}"
    write_table(HITS, path)
    for edit in (b"first edit", b"second edit"):
        path.unlink()  # A spreadsheet saves a new file in the old one's place.
        path.write_bytes(edit)
        write_table(HITS, path)
        write_table(HITS, path)
    kept = [tmp_path / f"hits.v2.edited-{number}{ending}" for number in (1, 2)]
    assert [each.read_bytes() for each in kept] == [b"first edit", b"second edit"]
    assert len(visible(tmp_path)) == 3 and all(str(each) in caplog.text for each in kept)


def test_an_edit_during_the_run_is_kept_though_size_and_time_are_the_same(tmp_path):
    path = tmp_path / "hits.csv"
    write_table(HITS, path)
    before = path.stat()
    with replacing_result(path) as draft:
        draft.write_text("new")
        path.write_text(path.read_text().replace("0.5", "0.9"))
        os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert "0.9" in (tmp_path / "hits.edited-1.csv").read_text()


def test_a_copied_folder_of_results_is_still_replaced(tmp_path):
    write_table(HITS, tmp_path / "a/hits.xlsx")
    shutil.copytree(tmp_path / "a", tmp_path / "b", copy_function=shutil.copy)
    write_table(HITS, tmp_path / "b/hits.xlsx")
    assert visible(tmp_path / "b") == ["hits.xlsx"]


def test_results_of_the_first_release_are_replaced_if_untouched_and_else_kept(tmp_path):
    storage.save(tmp_path / "model", "model", {}, {})
    (tmp_path / "report.html").write_text('<meta name="generator" content="taxotopic">')
    for name in ("labels.csv", "trends.csv"):
        HITS.write_csv(tmp_path / name)
    stamp_as_the_first_release_did(tmp_path / "trends.csv")
    (tmp_path / "docs.csv").write_text("text\nmine\n")
    assert texts(tmp_path) == ["mine"]
    for name in ("labels.csv", "trends.csv"):
        write_table(HITS, tmp_path / name)
    assert [name for name in visible(tmp_path) if "edited" in name] == ["labels.edited-1.csv"]


def test_a_result_is_input_only_when_it_is_asked_for(tmp_path):
    result, mine = tmp_path / "out/words.csv", tmp_path / "docs.csv"
    mine.write_text("text\nmine\n")
    write_table(pl.DataFrame({"text": ["old"]}), result)
    result.write_text("text\nedited\n")
    write_table(pl.DataFrame({"text": ["ours"]}), result)
    storage.save(tmp_path / "index", "corpus", {}, {})
    assert texts(tmp_path) == texts([mine, result]) == texts([mine, result.parent]) == ["mine"]
    assert texts(result) == ["ours"]
    with pytest.raises(InputError, match="only results"):
        texts(result.parent)


@pytest.mark.parametrize("name", ["a.csv", "a.parquet", "a.xlsx"])
def test_a_replaced_file_keeps_its_mode(tmp_path, name):
    write_table(HITS, tmp_path / name)
    for mode in (0o600, 0o664, 0o400):
        (tmp_path / name).chmod(mode)
        write_table(HITS, tmp_path / name)
        assert (tmp_path / name).stat().st_mode & 0o777 == mode


@pytest.mark.parametrize("name", ["a.csv", "a.parquet", "a.xlsx"])
def test_a_full_disk_names_the_result_and_leaves_nothing(tmp_path, name):
    resource = pytest.importorskip("resource")
    before = resource.getrlimit(resource.RLIMIT_FSIZE)
    with pytest.raises(OSError, match=f"{name} was not written"):
        resource.setrlimit(resource.RLIMIT_FSIZE, (20, before[1]))
        try:
            write_table(HITS, tmp_path / name)
        finally:
            resource.setrlimit(resource.RLIMIT_FSIZE, before)
    assert not list(tmp_path.iterdir())


def test_a_write_that_takes_only_a_part_is_continued(monkeypatch):
    class Narrow(io.BytesIO):
        def write(self, content):
            return super().write(content[:7])

    monkeypatch.setattr(sys, "stdout", io.TextIOWrapper(Narrow()))
    write_table(HITS, None)
    assert sys.stdout.buffer.getvalue().decode() == HITS.write_csv()


def show_taxonomy(path, stdout):
    """The exit status of `taxotopic taxonomy`."""
    level = log.level
    with (
        patch.multiple(sys, argv=["taxotopic", "taxonomy", str(path)], stdout=stdout),
        patch.dict(os.environ),
        patch.multiple(log, handlers=[], propagate=log.propagate),
        pytest.raises(SystemExit) as stop,
    ):
        main()
    log.setLevel(level)
    return stop.value.code


def test_unbuffered_output_that_is_cut_short_is_an_error(tmp_path, capsys):
    (tmp_path / "topics.txt").write_text("".join(f"{'long ' * 150}{number}\n" for number in range(200)))
    reader, writer = os.pipe()
    os.set_blocking(writer, False)  # Nobody reads, so it takes only the first part.
    with io.FileIO(reader), io.TextIOWrapper(io.FileIO(writer, "w"), write_through=True) as stdout:
        assert show_taxonomy(tmp_path / "topics.txt", stdout) == 2
    assert capsys.readouterr().err.count("\n") == 1


@pytest.mark.parametrize(("is_terminal", "shown"), [(False, "Café 茶\n".encode()), (True, b"Caf\xe9 ?\n")])
def test_a_pipe_gets_utf8_and_a_terminal_what_it_can_show(tmp_path, is_terminal, shown):
    (tmp_path / "topics.txt").write_text("Café 茶\n", "utf-8")
    stdout = io.TextIOWrapper(io.BytesIO(), "cp1252")
    stdout.isatty = lambda: is_terminal
    assert show_taxonomy(tmp_path / "topics.txt", stdout) == 0
    assert stdout.buffer.getvalue() == shown


def test_escape_codes_in_a_files_name_are_spelt_out(tmp_path, caplog):
    path = tmp_path / "a\x1b[2Jb.csv"
    path.write_text("id,title\n1,a\n1,b\n")
    with pytest.raises(InputError) as refusal:
        texts(path)
    for message in (caplog.messages[-1], str(refusal.value)):
        assert r"a\x1b[2Jb.csv" in message and "\x1b" not in message


def test_a_terminated_command_leaves_no_temporary_folder(tmp_path):
    command = [sys.executable, "-m", "taxotopic", "taxonomy", "-"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, env=os.environ | {"TMPDIR": str(tmp_path)}) as run:
        while not any(tmp_path.glob("*/input")):  # It is copying standard input there.
            assert run.poll() is None
            time.sleep(0.01)
        run.terminate()
        assert run.wait(60) == 128 + signal.SIGTERM
    assert visible(tmp_path) == []
