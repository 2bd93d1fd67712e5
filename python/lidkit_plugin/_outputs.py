"""Checks what a plugin returns. The bridge copies the results into buffers of exactly this size."""

from typing import Any

import numpy as np
from numpy.typing import NDArray


def check_shape(shape: tuple[int, ...], needed: tuple[int, ...], axes: str) -> None:
    if tuple(shape) != needed:
        raise ValueError(f"it returned the shape {tuple(shape)}, not {needed}, which is {axes}")


def not_none(given: Any) -> Any:
    if given is None:
        raise TypeError("it returned nothing")
    return given


def plain_texts(given: Any, count: int) -> list[str]:
    texts = [given] if isinstance(given, str) else list(not_none(given))
    check_shape((len(texts),), (count,), "a text for each item")
    "".join(texts).encode()  # raises on anything but valid text
    return texts


def plain_entries(starts: Any, indices: Any, values: Any, columns: int) -> tuple[NDArray[Any], ...]:
    if len(indices) and not 0 <= indices.min() <= indices.max() < columns:
        raise ValueError(f"it returned an id or column outside 0 to {columns - 1}")
    values = np.ascontiguousarray(values, np.float32)
    if not np.isfinite(values).all():
        raise ValueError("it returned a value that is not finite")
    return starts.astype(np.uintp), indices.astype(np.uint32), values


def starts_of(lengths: Any) -> NDArray[np.intp]:
    return np.concatenate([[0], np.cumsum(lengths, dtype=np.intp)])


def plain_rows(given: Any, count: int, columns: int) -> tuple[NDArray[Any], ...]:
    is_sparse = hasattr(given, "tocsr")
    rows: Any = given.tocsr(copy=True) if is_sparse else np.asarray(not_none(given), np.float32)
    check_shape(rows.shape, (count, columns), "items x columns")
    if is_sparse:
        rows.check_format()
        rows.sum_duplicates()
        return plain_entries(rows.indptr, rows.indices, rows.data, columns)
    is_set = rows != 0
    indices = np.broadcast_to(np.arange(columns, dtype=np.uint32), rows.shape)[is_set]
    return plain_entries(starts_of(is_set.sum(axis=1)), indices, rows[is_set], columns)


def plain_sequences(given: Any, count: int, columns: int) -> tuple[NDArray[Any], ...]:
    sequences = list(not_none(given))
    check_shape((len(sequences),), (count,), "a list of ids for each item")
    ids = np.concatenate(
        [np.empty(0, int), *filter(len, sequences)], dtype=int, casting="same_kind"
    )
    return plain_entries(starts_of(list(map(len, sequences))), ids, np.ones(len(ids)), columns)


def plain_scores(given: Any, count: int, labels: int) -> tuple[NDArray[np.float32], ...]:
    known = np.empty(0, np.float32)
    if isinstance(given, tuple) and len(given) == 2 and np.ndim(given[0]) == 2:
        given, known = given[0], np.ascontiguousarray(given[1], np.float32)
        check_shape(known.shape, (count,), "the chance for each item that any label is right")
        if not ((known >= 0) & (known <= 1)).all():
            raise ValueError("it returned a chance that is not from 0 to 1")
    scores = np.asarray(not_none(given), np.float64)
    check_shape(scores.shape, (count, labels), "items x labels")
    largest = scores.max(axis=1, keepdims=True)
    if not (scores.min(initial=0) >= 0 and np.isfinite(largest).all()):
        raise ValueError("it returned a score that is negative or not finite")
    # Scaled first, since a product of likelihoods is often too small for 32 bits.
    return np.ascontiguousarray(scores / np.where(largest > 0, largest, 1), np.float32), known
