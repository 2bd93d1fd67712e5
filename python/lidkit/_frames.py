"""Columns and data frames of pandas, Polars, Arrow and Hugging Face's datasets.

None of these is imported here: a caller who passes one's objects has done that already.
"""

import sys
from collections.abc import Iterable, Mapping
from itertools import pairwise
from typing import Any

from . import _lidkit
from ._types import Data


def library_of(value: object) -> str:
    """The package of the nearest class that is a known library's, since users derive their own."""
    packages = (kind.__module__.partition(".")[0] for kind in type(value).__mro__)
    return next(
        (name for name in packages if name in {"pandas", "polars", "pyarrow", "datasets"}), ""
    )


def is_frame(value: object) -> bool:
    """Iterating over one would give the names of its columns, or else its rows."""
    return isinstance(value, Mapping) or any(
        hasattr(type(value), name) for name in ("columns", "column_names")
    )


def pick_columns(frame: Any, labelled: bool, **reading: str | None) -> tuple[list[Any], bool]:
    """The texts, labels, hints and sentence ids, or None; and whether the texts are words."""
    keys = list(
        frame
        if isinstance(frame, Mapping)
        else getattr(frame, "column_names", None) or frame.columns
    )
    *places, of_words = _lidkit.find_columns(tuple(map(str, keys)), labelled, **reading)
    columns = [frame[keys[place]] if place >= 0 else None for place in places]
    for place, column in zip(places, columns, strict=True):
        if place >= 0 and (is_frame(column) or not is_list(column)):
            raise TypeError(f"{keys[place]!r} must be one column, not {type(column).__name__}")
    return columns, of_words


def text_column(texts: Any) -> Any:
    if not is_frame(texts):
        return texts
    try:
        return pick_columns(texts, labelled=False)[0][0]
    except ValueError as error:
        cause = str(error).partition("; ")[0]
        raise TypeError(f"{cause}; pass one column, as in frame['name']") from None


def open_column(texts: Any) -> Any:
    """The texts as a list or, where they are in Arrow's form already, as an Arrow stream."""
    column = text_column(texts)
    library = library_of(column)
    if library == "pandas":
        dtype = column.dtype
        if not str(getattr(dtype, "storage", "")).startswith("pyarrow"):
            return column.tolist()
        column, library = getattr(column, "array", column).__arrow_array__(), "pyarrow"
    if library == "pyarrow" and not hasattr(column, "__arrow_c_stream__"):
        return sys.modules[library].chunked_array([column])
    return column


def list_values(column: Any) -> list[Any]:
    """Plain Python values, by the library's own quick way where it has one."""
    if library_of(column) == "datasets":
        return list(column[:])
    for method in ("to_pylist", "to_list", "tolist"):
        if hasattr(column, method):
            return list(getattr(column, method)())
    return list(column)


def is_missing(value: object) -> bool:
    return (
        value is None
        or type(value).__name__ == "NAType"
        or (isinstance(value, float) and value != value)
    )


def is_list(value: object) -> bool:
    return isinstance(value, Iterable) and not isinstance(value, str | bytes)


def spell_label(label: object) -> Any:
    """A file does not tell a number from a string, so neither does a frame."""
    if isinstance(label, int):
        return str(label)
    if is_list(label):
        return list(map(spell_label, list_values(label)))
    return "" if is_missing(label) else str(label)


def split_sentences(words: list[Any], labels: list[str], ids: list[Any], end: str) -> list[range]:
    """As in a word file: at an empty row, after the word `end`, and at a new id."""
    cuts, latest = {0, len(words)}, None
    blanks = set()
    for row, (word, label, sentence) in enumerate(zip(words, labels, ids, strict=True)):
        if not label and (is_missing(word) or not word):
            blanks.add(row)
            cuts |= {row, row + 1}
        elif end and isinstance(word, str) and word == end:
            cuts.add(row + 1)
        if not is_missing(sentence) and sentence != latest:
            cuts.add(row)
            latest = sentence
    return [range(*ends) for ends in pairwise(sorted(cuts)) if ends[0] not in blanks]


def frame_data(frame: Any, sentence_end: str | None = None, **reading: str | None) -> Data:
    """Reads a frame as the same table would be read from a file."""
    columns, of_words = pick_columns(frame, labelled=True, **reading)
    texts, labels, hints, ids = (None if each is None else list_values(each) for each in columns)
    assert texts is not None and labels is not None
    if set(map(type, labels)) != {str}:
        labels = list(map(spell_label, labels))
    if not of_words or any(map(is_list, texts[:1])):
        return Data(texts, labels, hints)
    end = "*" if sentence_end is None else sentence_end
    sentences = split_sentences(texts, labels, ids or [None] * len(texts), end)
    return Data(
        [texts[rows.start : rows.stop] for rows in sentences],
        [labels[rows.start : rows.stop] for rows in sentences],
        hints and [hints[rows.start] for rows in sentences],
    )


def answer_table(column: Any, names: list[str], indexes: bytearray, confidences: bytearray) -> Any:
    """The columns `label` and `confidence`, in a table of the library that `column` is from."""
    library = library_of(column)
    numbers, reals = memoryview(indexes).cast("i"), memoryview(confidences).cast("f")
    if library == "pandas":
        numpy, pandas = sys.modules["numpy"], sys.modules[library]
        labels = pandas.Series(names, dtype=str).array.take(numpy.asarray(numbers))
        table = {"label": labels, "confidence": numpy.asarray(reals)}
        return pandas.DataFrame(table, index=column.index if hasattr(column, "iloc") else None)
    if library == "pyarrow":
        pyarrow = sys.modules[library]

        def wrap(kind: object, values: bytearray) -> object:
            return pyarrow.Array.from_buffers(kind, len(numbers), [None, pyarrow.py_buffer(values)])

        labels = pyarrow.array(names, pyarrow.string()).take(wrap(pyarrow.int32(), indexes))
        table = {"label": labels, "confidence": wrap(pyarrow.float32(), confidences)}
        return pyarrow.RecordBatch.from_pydict(table)
    if library == "polars":
        polars = sys.modules[library]
        labels = polars.Series(names, dtype=polars.String).gather(numbers.tolist())
        table = {"label": labels, "confidence": polars.Series(reals.tolist(), dtype=polars.Float32)}
        return polars.DataFrame(table)
    return {"label": [names[number] for number in numbers], "confidence": reals.tolist()}
