import os
import shutil
import socket
import subprocess
import sys
from pathlib import Path

import pytest

import taxotopic as tt
from taxotopic._runtime import kernels
from taxotopic._runtime.arrays import signature_of


@pytest.fixture
def package(tmp_path):
    """A copy of the package, with nothing compiled."""
    copy = tmp_path / "site" / "taxotopic"
    return shutil.copytree(Path(tt.__file__).parent, copy, ignore=shutil.ignore_patterns("__pycache__"))


def environment(package, **more):
    kept = {
        name: value for name, value in os.environ.items() if name not in ("NUMBA_CACHE_DIR", "XDG_CACHE_HOME")
    }
    return kept | {"PYTHONPATH": str(package.parent), **more}


def test_compiled_kernels_load_from_the_cache_and_give_the_same(tmp_path, python):
    code = """
import taxotopic as tt
from taxotopic._runtime.kernels import declared
docs = ["The ferry left the harbour", "Cider is made from apples"] * 10
mixtures = tt.LDA(2, iterations=5).fit(docs).transform(docs[:1])
print(mixtures, tt.fit(["Ferry", "Cider"], docs).classify(docs).rows())
print(any(each.stats.cache_hits for each in declared), any(each.stats.cache_misses for each in declared))
"""
    first, again = (python(code, cwd=tmp_path).stdout.splitlines() for _ in range(2))
    assert again == [first[0], "True False"]


def test_an_install_with_nowhere_to_cache_works(tmp_path, python, package):
    # Permissions do not bind root, so a file stands wherever a cache folder would be made.
    home = tmp_path / "home"
    for blocked in (home, *(path.parent / "__pycache__" for path in package.rglob("__init__.py"))):
        blocked.touch()
    code = "import taxotopic as tt; print(len(tt.index(['ferry', 'cider'], 'corpus')), tt.__file__)"
    done = python(code, cwd=tmp_path, env=environment(package, HOME=str(home)))
    assert done.stdout == f"2 {package / '__init__.py'}\n", done.stderr
    assert not list(tmp_path.rglob("*.nbi"))


def test_declared_signatures_are_those_of_real_calls(made):
    docs = made(200)
    tt.fit(["Ferry", "Cider"], docs).classify(docs, leaf=True)
    tt.search(docs, "ferry")
    called = [kernel for kernel in kernels.declared if kernel.signatures]  # Others serve other jobs.
    assert len(called) > 10
    for kernel in called:
        assert kernel.signatures == [signature_of(kernel.py_func)]


def test_helpers_fill_the_cache_and_an_edit_elsewhere_outdates_it(python, package):
    (package / "steps").mkdir()
    (package / "steps/__init__.py").write_text("from taxotopic.steps.size import step\n")
    step = "from taxotopic._runtime.kernels import kernel\n@kernel\ndef step():\n    return {}\n"
    (package / "steps/size.py").write_text(step.format(1))
    (package / "made.py").write_text("""
from taxotopic._runtime.kernels import kernel
from taxotopic.steps import step

@kernel
def first(number):
    return number

@kernel
def second(number: int):
    return number + step()
""")
    code = """
import os, sys
from taxotopic import made
from taxotopic._runtime import compilers
if sys.argv[1:]:
    compilers.allow(1)
    made.first(0)
    os.wait()
print(made.second(10), sum(made.second.stats.cache_hits.values()))
"""
    assert python(code, "helped", env=environment(package)).stdout == "11 1\n"
    (package / "steps/size.py").write_text(step.format(20))
    assert python(code, env=environment(package)).stdout == "30 0\n"


def test_a_helper_ends_with_a_command_that_is_terminated(tmp_path):
    code = "import time; from taxotopic._runtime import compilers as c\n"
    code += "c.allow(1); c.start(['slow:f']); time.sleep(60)"
    with socket.create_server(("127.0.0.1", 0)) as server:
        # Importing this keeps the helper busy for as long as the test holds the connection.
        (tmp_path / "slow.py").write_text(
            f"import socket; socket.create_connection({server.getsockname()}).recv(1)"
        )
        path = os.pathsep.join([str(tmp_path), *sys.path])
        server.settimeout(60)
        with subprocess.Popen([sys.executable, "-c", code], env=os.environ | {"PYTHONPATH": path}) as command:
            helper, _ = server.accept()
            command.terminate()
    with helper:
        helper.settimeout(10)
        assert helper.recv(1) == b""
