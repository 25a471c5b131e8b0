"""How every Numba kernel is compiled, and the primitives that several kernels share."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba
import numpy as np
from numba.core import event
from numba.core.caching import FunctionCache
from numba.core.runtime import rtsys

from taxotopic.errors import log

Function = TypeVar("Function", bound=Callable[..., Any])

# Casts for use inside kernels, where every whole number is a machine word and mypy may take it for
# an `int`. An unsigned index skips the test for a negative one.
signed = cast(Callable[[Any], int], np.int64)
unsigned = cast(Callable[[Any], int], np.uint64)


def kernel(function: Function) -> Function:
    """Compile on first use, without the GIL, so that a thread pool can run the function.

    Kernels are serial: Numba's own `parallel=True` hangs or aborts under threads and fork.
    Sums may be reordered, which lets loops use vector instructions; the order is fixed at compile time.
    The caller makes every array.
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
        "_nrt": allocates,
        "no_cfunc_wrapper": True,  # Nothing calls a kernel from C, and the wrapper takes time to compile.
    }
    compiled = numba.njit(**options)(function)
    try:
        compiled._cache = _Cache(function, allocates)
    except RuntimeError:  # A read-only install with no writable home has nowhere to keep a cache.
        _FirstUseNotice.advice = "It recurs on every run until NUMBA_CACHE_DIR names a writable folder."
    return cast(Function, compiled)


class _Cache(FunctionCache):
    """Numba's cache, except that loading does not first set up the compiler: a quarter of a short run."""

    def __init__(self, function: Callable[..., Any], allocates: bool) -> None:
        super().__init__(function)
        self.allocates = allocates

    def load_overload(self, sig: Any, target_context: Any) -> Any:
        if self.allocates:
            rtsys.initialize(target_context)
        with self._guard_against_spurious_io_errors():
            return self._load_overload(sig, target_context)


def inlined(function: Function) -> Function:
    """Compile a small helper into each kernel that calls it."""
    return cast(Function, numba.njit(inline="always", error_model="numpy")(function))


@inlined
def next_random(state: np.uint64) -> tuple[np.uint64, float]:
    """One step of SplitMix64: the next state, and a number in [0, 1). Any value is a good seed."""
    state = state + np.uint64(0x9E3779B97F4A7C15)
    bits = (state ^ (state >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    bits = (bits ^ (bits >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return state, float((bits ^ (bits >> np.uint64(31))) >> np.uint64(11)) * 2.0**-53


class _FirstUseNotice(event.Listener):
    """Says, once, why a first run is slower than the later ones."""

    announced = False
    advice = "This takes several seconds, on first use only."

    def on_start(self, compilation: event.Event) -> None:
        if not self.announced and compilation.data["dispatcher"].py_func.__module__.startswith("taxotopic"):
            self.announced = True
            log.info(f"Compiling for this machine. {self.advice}")

    def on_end(self, compilation: event.Event) -> None:
        """Nothing more needs saying."""


event.register("numba:compile", _FirstUseNotice())
