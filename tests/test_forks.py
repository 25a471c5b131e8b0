"""A forked child works or says why it cannot. It never waits."""

import runpy
import subprocess
import sys
from pathlib import Path

import pytest

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="needs fork, and a list of threads")

START = """
import multiprocessing, sys, time

def attempt(job):
    import taxotopic as tt
    try:
        return eval(job, globals() | {"tt": tt})
    except tt.TaxotopicError as error:
        return "refused" if 'get_context("spawn")' in str(error) else error

def in_child(*jobs):
    with multiprocessing.get_context("fork").Pool(1) as pool:
        return pool.map_async(attempt, jobs).get(60)
"""
READ = """
job = "len(tt.Taxonomy.read('topics.csv').titles)"
import polars as pl
print(in_child(job), in_child("pl.read_csv('topics.csv').height", job))
pl.read_csv("topics.csv")
print(in_child(job), attempt(job))
start = time.monotonic()
print(in_child(job), time.monotonic() - start < 2)
"""
APPLY = """
import taxotopic as tt
docs = ["The ferry left the harbour", "Cider is made from apples"] * 10
estimator = tt.TaxonomyClassifier(["Ferry", "Cider"], threads=2).fit(docs)
encoding = tt.fit(["Boats", "Drinks"], docs, encoder="./encoder", threads=2)
tt.index(docs, "corpus")
jobs = [
    "encoding.classify([*docs, 'A ferry on the river'], threads=2).rows()",
    "encoding.classify(['<p>The ferry</p>', 'apples'], fast=True).rows()",
    "estimator.model_.classify(docs * 100, threads=2).rows()",
    "estimator.predict([*docs, 'unknown']).tolist()",
    "tt.search(docs, ['ferry', 'cider'], show='words').rows()",
    "tt.search(['渡轮', '港口'] * 600, '渡轮', language='zh', feedback='none').rows()",
]
expected = list(map(attempt, jobs))
print(in_child(*jobs) == expected and "refused" not in expected)
print(*in_child("tt.fit(['Ferry'], docs)", "tt.search('corpus', 'ferry')", "tt.index(docs, 'other')"))
"""


def run(script, folder):
    (folder / "topics.csv").write_text("id,title\na,Ferry\nb,Cider\n")
    done = subprocess.run([sys.executable, "-c", START + script], cwd=folder, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done.stdout.splitlines()


def test_a_child_reads_files_until_its_parent_has_and_then_names_the_remedy_at_once(tmp_path):
    assert run(READ, tmp_path) == ["[2] [2, 2]", "['refused'] 2", "['refused'] True"]


def test_a_child_applies_its_parents_models_to_lists_of_texts(tmp_path):
    tiny = runpy.run_path(str(Path(__file__).parent / "encoder/tiny.py"))
    tiny["write_tiny_encoder"](tmp_path / "encoder", [["Boats", "ferry"], ["Drinks", "cider", "apples"]])
    assert run(APPLY, tmp_path) == ["True", "refused refused refused"]
