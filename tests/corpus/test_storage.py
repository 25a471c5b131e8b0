import errno
import json
import os
from contextlib import contextmanager

import numpy as np
import pytest

import taxotopic as tt
from taxotopic._runtime import storage

OLD, NEW = {"weights": np.arange(6.0).reshape(2, 3).T}, {"weights": np.arange(100_000)}


@contextmanager
def full_disk(room):
    """Writes fail in the operating system, as on a full disk, once a file has `room` bytes."""
    resource = pytest.importorskip("resource")
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (room, limits[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)


@pytest.mark.parametrize(("settings", "arrays"), [({}, NEW), ({"long": "x" * 100_000}, {"few": np.zeros(1)})])
def test_a_full_disk_leaves_the_earlier_model(tmp_path, contents, settings, arrays):
    storage.save(tmp_path, "model", {}, OLD)
    before = contents(tmp_path)
    with pytest.raises(OSError, match=os.strerror(errno.EFBIG)), full_disk(50_000):
        storage.save(tmp_path, "model", settings, arrays)
    assert contents(tmp_path) == before
    assert np.array_equal(storage.load(tmp_path, "model")[1]["weights"], OLD["weights"])


@pytest.mark.parametrize("append", [False, True])
def test_a_full_disk_leaves_the_earlier_corpus(tmp_path, made, contents, append):
    tt.index(made(10), tmp_path)
    before = contents(tmp_path)
    with pytest.raises(OSError, match=tmp_path.name), full_disk(50_000):
        tt.index(made(2000, 10), tmp_path, append=append)
    assert contents(tmp_path) == before


KILLED_AT_STEP = """
import os, sys
import numpy as np
from taxotopic._runtime import storage

folder, steps = sys.argv[1:]
steps = iter(range(int(steps)))

def die(event, arguments):
    changes = event in ("open", "os.mkdir", "os.rename", "os.remove", "shutil.rmtree")
    if changes and folder in str(arguments[0]) and next(steps, None) is None:
        os._exit(9)

sys.addaudithook(die)
storage.save(folder, "model", {"size": 5}, {"weights": np.arange(5)})
"""


@pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")
def test_a_kill_at_any_step_leaves_one_model_or_the_other(tmp_path, python):
    each_step = f"""
import itertools, os, sys
import filelock, numpy as np
from taxotopic._runtime import storage

for step in itertools.count():
    storage.save(sys.argv[1], "model", {{"size": 3}}, {{"weights": np.arange(3)}})
    if not os.fork():
        sys.argv.append(step)
        exec({KILLED_AT_STEP!r})
        os._exit(0)
    killed = os.wait()[1]
    settings, arrays = storage.load(sys.argv[1], "model")
    print(settings["size"], len(arrays["weights"]))
    if not killed:
        break
"""
    done = python(each_step, tmp_path)
    assert not done.stderr
    states = done.stdout.splitlines()
    assert set(states[:-1]) == {"3 3", "5 5"}
    assert states == sorted(states)
    assert len(list(tmp_path.glob("part-*"))) == 1
    assert not list(tmp_path.glob(".unfinished*"))


def test_a_second_writer_is_refused_and_disturbs_nothing(tmp_path, made, python):
    second = "import sys; from taxotopic._runtime import storage; storage.save(sys.argv[1], 'corpus', {}, {})"
    refusals = []

    def texts():
        refusals.append(python(second, tmp_path / "corpus").stderr)
        with pytest.raises(tt.InputError, match="Another process is writing"):
            tt.index(made(3), tmp_path / "corpus", append=True)
        yield "ferry"

    assert len(tt.index(texts(), tmp_path / "corpus")) == len(tt.Corpus.read(tmp_path / "corpus")) == 1
    assert "Another process is writing" in refusals[0]


@pytest.mark.parametrize(
    "harm",
    [
        lambda path: path.unlink(),
        lambda path: path.write_bytes(b""),
        lambda path: path.write_bytes(path.read_bytes()[:-1]),
        lambda path: path.write_bytes(path.read_bytes()[:-1] + b"\x7f"),
    ],
)
def test_any_damaged_file_is_refused_and_indexing_again_mends_it(tmp_path, made, contents, harm):
    tt.index(made(10), tmp_path)
    before = contents(tmp_path)
    for path in [*tmp_path.glob("part-*/*"), tmp_path / storage.MANIFEST]:
        harm(path)
        with pytest.raises(tt.InputError, match=r"is damaged|is not a saved corpus"):
            storage.load(tmp_path, "corpus")
        tt.index(made(10), tmp_path)
        assert contents(tmp_path) == before


def test_damage_is_found_before_a_search_reads_it(tmp_path, made):
    tt.index(made(10), tmp_path)
    (path,) = tmp_path.glob("part-*/documents.npy")
    np.save(path, np.load(path) + 10**9)
    with pytest.raises(tt.InputError, match="is damaged"):
        tt.search(tmp_path, "ferry")


@pytest.mark.parametrize(
    ("change", "message"), [({"format": 99}, "newer taxotopic"), ({"parts": []}, "damaged")]
)
def test_a_newer_or_edited_manifest_is_refused(tmp_path, made, change, message):
    tt.index(made(10), tmp_path)
    manifest = tmp_path / storage.MANIFEST
    manifest.write_text(json.dumps(json.loads(manifest.read_text()) | change))
    for job in (lambda: tt.Corpus.read(tmp_path), lambda: tt.index(made(5, 10), tmp_path, append=True)):
        with pytest.raises(tt.InputError, match=message):
            job()


@pytest.mark.parametrize("append", [False, True])
def test_what_is_not_a_corpus_is_never_touched(tmp_path, made, contents, append):
    for folder, name in (("notes", "thesis.txt"), ("namesake", storage.MANIFEST)):
        (tmp_path / folder).mkdir()
        (tmp_path / folder / name).write_text("mine")
    storage.save(tmp_path / "model", "model", {}, OLD)
    before = contents(tmp_path)
    for target in ("notes", "notes/thesis.txt", "namesake", "model"):
        with pytest.raises(tt.InputError, match="is left as it is"):
            tt.index(made(10), tmp_path / target, append=append)
    assert contents(tmp_path) == before


def test_a_file_that_the_user_put_in_a_corpus_stays(tmp_path, made):
    tt.index(made(10), tmp_path)
    (tmp_path / "notes.txt").write_text("mine")
    tt.index(made(5), tmp_path)
    assert (tmp_path / "notes.txt").read_text() == "mine"
