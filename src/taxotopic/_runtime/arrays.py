"""Annotations that give a contiguous array's type and dimensions, from which a kernel's signature follows."""

from collections.abc import Callable
from inspect import get_annotations
from typing import Annotated, Any, get_args, get_origin

import numba
import numpy as np

Bools = Annotated[np.ndarray, np.bool_, 1]
Int32s = Annotated[np.ndarray, np.int32, 1]
Int64s = Annotated[np.ndarray, np.int64, 1]
Uint16s = Annotated[np.ndarray, np.uint16, 1]
Uint64s = Annotated[np.ndarray, np.uint64, 1]
Float32s = Annotated[np.ndarray, np.float32, 1]
Float64s = Annotated[np.ndarray, np.float64, 1]

Int8Grid = Annotated[np.ndarray, np.int8, 2]
Int32Grid = Annotated[np.ndarray, np.int32, 2]
Int64Grid = Annotated[np.ndarray, np.int64, 2]
Uint64Grid = Annotated[np.ndarray, np.uint64, 2]
Float32Grid = Annotated[np.ndarray, np.float32, 2]
Float64Grid = Annotated[np.ndarray, np.float64, 2]


def signature_of(function: Callable[..., Any]) -> tuple[Any, ...]:
    """Numba's type for each parameter, or None where its annotation leaves that open."""
    return tuple(_type_of(kind) for name, kind in get_annotations(function).items() if name != "return")


def _type_of(annotation: Any) -> Any:
    if annotation in (bool, int, float, np.uint64):
        return numba.from_dtype(np.dtype(annotation))
    if get_origin(annotation) is Annotated:
        _, element, dimensions = get_args(annotation)
        return numba.types.Array(numba.from_dtype(element), dimensions, "C")
    named = annotation if hasattr(annotation, "_fields") else None
    if named or get_origin(annotation) is tuple:
        members = [*map(_type_of, get_annotations(named).values() if named else get_args(annotation))]
        return None if None in members else numba.types.BaseTuple.from_types(members, named)
    return None
