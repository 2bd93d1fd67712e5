"""Prepares Python's values for the library's longer calls, and makes those calls."""

import os
import threading
import warnings
from collections.abc import Callable, Iterable, Mapping
from itertools import chain
from typing import Any, TypeVar, cast

from . import _lidkit
from ._frames import frame_data, is_frame, is_list, list_values, text_column
from ._types import Data, Host, Path, Paths, Progress, Source, spell

Result = TypeVar("Result")
SIGNAL_CHECK_SECONDS = 0.1
FRAME_OPTIONS = ("unit", "text_column", "label_column", "hint_column", "sentence_end")


def list_paths(paths: Paths) -> tuple[str, ...]:
    many = [paths] if isinstance(paths, str | os.PathLike) else paths
    return tuple(map(os.fsdecode, many))


def list_folders(plugin_path: Paths) -> tuple[str, ...]:
    """In full, so that a pickled model finds its plugins from any directory."""
    return tuple(map(os.path.abspath, list_paths(plugin_path)))


def is_in_memory(source: object) -> bool:
    """Whether this is a frame, Data or a pair of texts and labels, and not a tuple of paths."""
    if is_frame(source):
        # A dictionary of numbers is a setting's weights.
        return not isinstance(source, Mapping) or any(map(is_list, source.values()))
    if not isinstance(source, tuple) or len(source) not in (2, 3):
        return False
    return isinstance(source[1], Iterable) and not isinstance(source[1], str)


def new_data(source: Source, **reading: str | None) -> object:
    """`reading` chooses the columns of a frame."""
    data = frame_data(source, **reading) if is_frame(source) else Data(*cast(Data, source))
    texts = list_values(text_column(data.texts))
    labels: list[Any] = list_values(data.labels)
    of_words = any(map(is_list, texts[:1]))
    if of_words:
        texts = [list_values(words) if is_list(words) else [] for words in texts]
        labels = [list_values(own) if is_list(own) else None for own in labels]
        if None in labels or list(map(len, texts)) != list(map(len, labels)):
            raise ValueError("each sentence needs a list with a label for each of its words")
        labels = list(chain.from_iterable(labels))
    return _lidkit.new_data(texts, tuple(labels), data.hints, of_words)


def new_config(config: Path | None, settings: Mapping[str, object]) -> object:
    """A string of several lines is a config's text. None gives the default evaluators."""
    if config is None or (isinstance(config, str) and "\n" in config):
        made = _lidkit.new_config(config)
    else:
        made = _lidkit.new_config(None, os.fsencode(config))
    in_memory = {key: cast(Source, value) for key, value in settings.items() if is_in_memory(value)}
    for key, value in settings.items():
        if key not in in_memory:
            _lidkit.set_value(made, os.fsencode(f"{key}={spell(value)}"))
    for key, source in in_memory.items():
        section = key.partition(".")[0]
        reading = {name: _lidkit.get_value(made, section, name) for name in FRAME_OPTIONS}
        _lidkit.set_data(made, key, new_data(source, **reading))
    return made


def call_cancellably(action: Callable[[Host], Result], host: Host) -> Result:
    """Signals reach only the main thread, so that waits while another one works."""
    if threading.current_thread() is not threading.main_thread():
        return action(host)
    # Imported here, to keep `import lidkit` quick.
    from concurrent.futures import ThreadPoolExecutor, wait

    with ThreadPoolExecutor(1) as pool:
        try:
            work = pool.submit(action, host)
            # A signal that comes just before a wait, or to another thread, does not end the wait.
            while not wait([work], SIGNAL_CHECK_SECONDS).done:
                pass
            return work.result()
        finally:
            host.stop[0] = True


def call(
    action: Callable[[Host], Result],
    threads: int,
    plugin_path: Paths,
    progress: Progress | None = None,
) -> Result:
    """Gives `action` a host, and passes its warnings on."""
    if threads < 0:
        raise ValueError("threads must be 0 or more")
    messages: list[str] = []
    host = Host(threads, list_folders(plugin_path), progress, messages.append, bytearray(1))
    result = call_cancellably(action, host)
    for message in messages:
        warnings.warn(message, stacklevel=3)
    return result
