"""Models, and the ready model's shortcuts."""

from __future__ import annotations

import functools
import os
from typing import TYPE_CHECKING, Any, cast, overload

from . import _calls, _frames, _lidkit
from ._types import (
    Answer,
    Frame,
    Json,
    Languages,
    Options,
    Path,
    Paths,
    Share,
    Source,
    Span,
    Text,
    Texts,
    Word,
)

if TYPE_CHECKING:
    from typing_extensions import Self, Unpack


class Model(_lidkit.Model):
    """A trained pipeline. It never changes, so threads and forked processes may share it."""

    _is_ready = False

    @classmethod
    def load(cls, path: Path | None = None, *, plugin_path: Paths = ()) -> Self:
        """Reads a model file, or the installed model of that name; by default the ready one."""
        file = None if path is None else os.fsdecode(path)
        model = cls._open(file, _calls.list_folders(plugin_path))
        model._is_ready = path is None
        return model

    @classmethod
    def from_bytes(cls, contents: bytes, plugin_path: Paths = ()) -> Self:
        """Loads what `to_bytes` gave."""
        return cls._open(bytes(memoryview(contents)), _calls.list_folders(plugin_path))

    def languages(self, search: str | None = None) -> list[Json]:
        """What `lidkit languages` shows: each label with its codes, name and data."""
        return list(self._describe_languages(search)["languages"])

    def detect_columns(self, texts: Texts | Frame, **options: Unpack[Options]) -> Any:
        """The columns `label` and `confidence`, in the library of `texts` or as a dictionary."""
        column = _frames.text_column(texts)
        return _frames.answer_table(column, *self._detect_arrays(column, **options))

    def evaluate(
        self,
        data: Source,
        *,
        evaluators: Path | None = None,
        languages: Languages | None = None,
        keep_prior: bool = False,
        threads: int = 0,
        **reading: Any,
    ) -> Json:
        """What `lidkit eval --json` prints. `reading` says how to read files and frames."""
        if not _calls.is_in_memory(data):
            items = _lidkit.read_data(_calls.list_paths(cast(Paths, data)), **reading)
        elif reading and not _frames.is_frame(data):
            raise TypeError(f"{', '.join(reading)}: not an option for data in memory")
        else:
            items = _calls.new_data(data, **reading)
        config = _calls.new_config(evaluators, {})
        return _calls.call(
            lambda host: _lidkit.evaluate(host, self, items, config, languages, keep_prior),
            threads,
            self.plugin_path,
        )

    def __reduce__(self) -> tuple[Any, ...]:
        # Every installation has the ready model, so it need not travel.
        if self._is_ready and not self.plugin_path:
            return ready_model, ()
        return type(self).from_bytes, (self._to_whole_bytes(), self.plugin_path)

    def __repr__(self) -> str:
        return f"<lidkit.Model of {len(self.labels)} labels, trained on {self.unit}s>"


@functools.cache
def ready_model() -> Model:
    """The model that comes with lidkit, loaded at its first use."""
    return Model.load()


@overload
def rank(text: Text, top: int = 3, **options: Unpack[Options]) -> list[Answer]: ...
@overload
def rank(text: Texts, top: int = 3, **options: Unpack[Options]) -> list[list[Answer]]: ...
def rank(text: Any, top: int = 3, **options: Unpack[Options]) -> Any:
    """The ready model's likeliest Answers for a text, or such a list for each text."""
    return ready_model().rank(text, top, **options)


@overload
def tag(text: Text, **options: Unpack[Options]) -> list[Word]: ...
@overload
def tag(text: Texts, **options: Unpack[Options]) -> list[list[Word]]: ...
def tag(text: Any, **options: Unpack[Options]) -> Any:
    """The ready model's Word for each word of a text, or such a list for each text."""
    return ready_model().tag(text, **options)


@overload
def shares(text: Text, **options: Unpack[Options]) -> list[Share]: ...
@overload
def shares(text: Texts, **options: Unpack[Options]) -> list[list[Share]]: ...
def shares(text: Any, **options: Unpack[Options]) -> Any:
    """The ready model's Shares for a document, or such a list for each document."""
    return ready_model().shares(text, **options)


@overload
def spans(text: Text, **options: Unpack[Options]) -> list[Span]: ...
@overload
def spans(text: Texts, **options: Unpack[Options]) -> list[list[Span]]: ...
def spans(text: Any, **options: Unpack[Options]) -> Any:
    """The ready model's Spans for a document, or such a list for each document."""
    return ready_model().spans(text, **options)


def detect_columns(texts: Texts | Frame, **options: Unpack[Options]) -> Any:
    """The ready model's answers as the columns `label` and `confidence`."""
    return ready_model().detect_columns(texts, **options)


def languages(search: str | None = None) -> list[Json]:
    """The ready model's languages; with `search`, those that have this code or name."""
    return ready_model().languages(search)
