"""The plain types of the package. The extension imports this file, and not the other way."""

import os
from collections.abc import Callable, Iterable, Mapping
from typing import Any, Literal, NamedTuple, Protocol, TypedDict

Text = str | bytes
Texts = Iterable[Text | float | None]
Path = str | os.PathLike[str]
Paths = Path | Iterable[Path]
Languages = str | Iterable[str] | Mapping[str, float]
Json = dict[str, Any]
Progress = Callable[[str, float, str | None], object]


class Answer(NamedTuple):
    """A label, which is "und" when the model has no opinion, and its probability."""

    label: str
    confidence: float


class Word(NamedTuple):
    """A word's answer. The word is `text[start:end]` of the text that was tagged."""

    text: str
    label: str
    confidence: float
    start: int
    end: int


class Share(NamedTuple):
    """A language of a document, and how much of its text is in that language."""

    label: str
    share: float


class Span(NamedTuple):
    """A stretch of a document in one language. It is `text[start:end]` of the document."""

    text: str
    label: str
    confidence: float
    start: int
    end: int


class Data(NamedTuple):
    """Labelled texts; or sentences as lists of words, each with a list of labels."""

    texts: Iterable[Text] | Iterable[Iterable[Text]]
    labels: Iterable[str] | Iterable[Iterable[str]]
    hints: Iterable[str | None] | None = None


class Frame(Protocol):
    """A data frame, or a dictionary of columns."""

    def __getitem__(self, name: str, /) -> Any: ...


Source = Data | tuple[Iterable[Any], Iterable[Any]] | Frame | Paths


class Options(TypedDict, total=False):
    """The keywords of every call that labels text."""

    languages: Languages | None
    keep_prior: bool
    hint: str | Texts | None
    min_confidence: float | str | Mapping[str, float]
    codes: Literal["label", "script", "iso639-3", "fineweb", "name"] | None
    threads: int


class Host(NamedTuple):
    """LkHost, in the order in which the extension reads it."""

    threads: int
    plugin_path: tuple[str, ...]
    progress: Progress | None
    warn: Callable[[str], object]
    stop: bytearray


class Error(Exception):
    """Anything that the library refuses, with its message."""


class ConfigError(Error, ValueError):
    """A config or an option is wrong."""


class DataError(Error, ValueError):
    """A data file or a text is wrong."""


class ModelError(Error, ValueError):
    """A model is damaged, foreign or too new, or one of its plugins is missing."""


class PluginError(Error):
    """A plugin is missing or misbehaves."""


class TrainingError(Error):
    """A fit failed."""


class LimitError(Error, ValueError):
    """The input is past a stated limit."""


class FileError(Error, OSError):
    """A file cannot be read or written."""


def new_error(code: int, message: str) -> Error:
    """The exception for an LkErrorCode."""
    kinds = [ConfigError, DataError, ModelError, PluginError, TrainingError, LimitError, FileError]
    return dict(enumerate(kinds)).get(code, Error)(message)


def copy_languages(languages: Languages) -> Languages:
    """A copy that later changes do not reach; of the same type, if that is a built-in one."""
    if isinstance(languages, str | tuple | frozenset):
        return languages
    if isinstance(languages, Mapping):
        return dict(languages)
    return set(languages) if isinstance(languages, set) else list(languages)


def spell(value: object) -> str:
    """A value as a config would hold it."""
    if isinstance(value, os.PathLike):
        return quote(os.fsdecode(value))
    if isinstance(value, Mapping):
        # Among thresholds, a bare number is for the rest.
        return ", ".join(f"{name}={number}".removeprefix("*=") for name, number in value.items())
    if isinstance(value, Iterable) and not isinstance(value, str):
        return ", ".join(quote(item) if isinstance(item, str) else spell(item) for item in value)
    return str(value)


def quote(item: str) -> str:
    """Keeps a comma, a "#" or a space within one item of a list."""
    return f"'{item}'" if '"' in item else f'"{item}"'
