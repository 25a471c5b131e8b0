"""A forked child works or says why it cannot. It never waits for ever."""

import os
import subprocess
import sys

import pytest

SCRIPT = """
import multiprocessing, sys
import taxotopic as tt

def read():
    try:
        return len(tt.Taxonomy.read(sys.argv[1]).titles)
    except tt.TaxotopicError as error:
        return str(error)

def in_child():
    with multiprocessing.get_context("fork").Pool(1) as pool:
        return pool.apply_async(read).get(30)

print(in_child(), read(), in_child())
"""


@pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")
def test_a_child_reads_files_until_its_parent_has_and_then_names_the_remedy(tmp_path):
    (tmp_path / "topics.csv").write_text("id,title\na,Ferry\nb,Cider\n")
    done = subprocess.run(
        [sys.executable, "-c", SCRIPT, tmp_path / "topics.csv"], capture_output=True, text=True
    )
    assert done.stdout.startswith("2 2 This process was forked"), done.stderr
    assert 'get_context("spawn")' in done.stdout
