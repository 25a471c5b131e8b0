"""How every Numba kernel is compiled, and the primitives that several kernels share."""

import gc
from collections.abc import Callable
from pkgutil import resolve_name
from typing import Any, TypeVar, cast

import numba
import numpy as np
from numba.core import event

from taxotopic._runtime import compilers
from taxotopic._runtime.arrays import signature_of
from taxotopic._runtime.checksums import code_checksum
from taxotopic.errors import log

Function = TypeVar("Function", bound=Callable[..., Any])

# Casts for use inside kernels, where every whole number is a machine word and mypy may take it for
# an `int`. An unsigned index skips the test for a negative one.
signed = cast(Callable[[Any], int], np.int64)
unsigned = cast(Callable[[Any], int], np.uint64)

STREAM_STEP = np.uint64(0x9E3779B97F4A7C15)  # What `next_random` adds to its state.

# The kernels imported so far whose annotations give a whole signature, which helpers can compile ahead.
declared: list[Any] = []


def kernel(function: Function) -> Function:
    """Compile on first use, without the GIL, so that a thread pool can run the function.

    Kernels are serial: Numba's own `parallel=True` hangs or aborts under threads and fork.
    Sums may be reordered, which lets loops use vector instructions; the order is fixed at compile time.
    The caller makes every array. If it is slow to compile, annotate its arrays as `arrays.py` allows.
    """
    return _compiled(function, allocates=False)


def allocating_kernel(function: Function) -> Function:
    """A kernel that makes arrays of its own, at some cost in compiling and loading."""
    return _compiled(function, allocates=True)


def _compiled(function: Function, allocates: bool) -> Function:
    options: dict[str, Any] = {
        "nogil": True,
        "error_model": "numpy",
        "fastmath": {"reassoc", "contract", "nsz"},
        "_nrt": allocates,  # As `register_jitable` documents, False does without reference counts.
    }
    # Numba notices only a change to the function's own file, and names its cache files after the function.
    # With the checksum in that name, a change to any module that the kernel draws on compiles it anew.
    function.__qualname__ += f"_{code_checksum(function.__module__):08x}"
    try:
        compiled = numba.njit(cache=True, **options)(function)
    except RuntimeError:  # A read-only install with no writable home has nowhere to keep a cache.
        _FirstUse.advice = "It recurs on every run until NUMBA_CACHE_DIR names a writable folder."
        return cast(Function, numba.njit(**options)(function))
    if None not in signature_of(function):
        declared.append(compiled)
    return cast(Function, compiled)


def compile_named(names: list[str]) -> None:
    """What a helper process does. Each name is `module:function`."""
    gc.disable()  # The process is brief, and searching the compiler's objects for cycles is slow.
    for compiled in map(resolve_name, names):
        compiled.compile(signature_of(compiled.py_func))


def inlined(function: Function) -> Function:
    """Compile a small helper into each kernel that calls it."""
    return cast(Function, numba.njit(inline="always", error_model="numpy")(function))


@inlined
def next_random(state: np.uint64) -> tuple[np.uint64, float]:
    """One step of SplitMix64: the next state, and a number in [0, 1). Any value is a good seed."""
    state = state + STREAM_STEP
    bits = (state ^ (state >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    bits = (bits ^ (bits >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return state, float((bits ^ (bits >> np.uint64(31))) >> np.uint64(11)) * 2.0**-53


class _FirstUse(event.Listener):
    """Says, once, why a first run is slower than the later ones, and starts the helpers."""

    announced = False
    advice = "This takes several seconds, on first use only."

    def on_start(self, compilation: event.Event) -> None:
        if not self.announced and compilation.data["dispatcher"].py_func.__module__.startswith("taxotopic"):
            self.announced = True
            log.info(f"Compiling for this machine. {self.advice}")
            waiting = [each.py_func for each in declared if each is not compilation.data["dispatcher"]]
            waiting.sort(key=lambda function: -len(function.__code__.co_code))
            compilers.start([f"{function.__module__}:{function.__name__}" for function in waiting])

    def on_end(self, compilation: event.Event) -> None:
        """Nothing more needs saying."""


event.register("numba:compile", _FirstUse())
