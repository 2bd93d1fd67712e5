"""What a plugin has learned: named arrays, which a model file holds flat, and their layout."""

import json
from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

State = dict[str, NDArray[Any]]

LAYOUT = "(layout)"  # JSON: each array's NumPy type and shape, by its name
STORED_TYPES = [np.dtype(name) for name in "u1 u2 u4 u8 i4 f4 f8".split()]  # as in LkType
PLAIN_KINDS = "biufcSU"  # numbers and strings: reading them runs no code


def stored_type(dtype: np.dtype[Any]) -> int:
    """Types that a model file lacks are kept as bytes."""
    return STORED_TYPES.index(dtype) if dtype in STORED_TYPES else 0


def flatten(name: str, array: NDArray[Any]) -> tuple[object, ...]:
    kind = stored_type(array.dtype)
    cells = array.ravel().view(STORED_TYPES[kind])
    return name, kind, cells.size, cells


def pack(state: object) -> list[tuple[object, ...]]:
    if not isinstance(state, Mapping):
        raise TypeError("it must return a dict of arrays: all that `load` and later calls need")
    arrays = {name: np.asarray(value) for name, value in state.items()}
    for name, array in arrays.items():
        if not isinstance(name, str) or name in ("", LAYOUT) or not name.isprintable():
            raise ValueError(f"{name!r} cannot name an array")
        if array.dtype.kind not in PLAIN_KINDS:
            raise TypeError(
                f"'{name}' is a {type(state[name]).__name__} that makes no array of numbers or "
                "strings, and a model holds nothing else"
            )
    layout = json.dumps({name: [array.dtype.str, array.shape] for name, array in arrays.items()})
    arrays[LAYOUT] = np.frombuffer(layout.encode(), np.uint8)
    return [flatten(name, array) for name, array in arrays.items()]


def read_bytes(load: object, name: str, kind: int) -> bytearray:
    from . import _host

    return _host.read_array(load, name, kind, STORED_TYPES[kind].itemsize)


def unpack(load: object) -> State:
    """The file may come from anyone. No array is made larger than the bytes that it holds."""
    state = {}
    for name, (spelling, shape) in json.loads(read_bytes(load, LAYOUT, 0)).items():
        dtype = np.dtype(str(spelling))
        if dtype.kind not in PLAIN_KINDS:
            raise TypeError(f"the array '{name}' holds neither numbers nor strings")
        state[name] = np.frombuffer(read_bytes(load, name, stored_type(dtype)), dtype).reshape(
            shape
        )
    return state
