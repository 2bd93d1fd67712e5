"""Training and experiments, from a config's file or text."""

import os
from collections.abc import Mapping
from typing import cast

from . import _calls, _lidkit
from ._model import Model
from ._types import Json, Path, Paths, Progress, Source


def _configure(
    config: Path, settings: Mapping[str, object] | None, **sources: Source | None
) -> object:
    data = {
        f"data.{key}": (
            source if _calls.is_in_memory(source) else list(_calls.list_paths(cast(Paths, source)))
        )
        for key, source in sources.items()
        if source is not None
    }
    return _calls.new_config(config, {**(settings or {}), **data})


def train(
    config: Path,
    data: Source | None = None,
    *,
    dev: Source | None = None,
    settings: Mapping[str, object] | None = None,
    threads: int = 0,
    plugin_path: Paths = (),
    progress: Progress | None = None,
) -> Model:
    """Does what `lidkit train` does. `data` and `dev` replace the config's `train` and `dev`."""
    made = _configure(config, settings, train=data, dev=dev)
    return _calls.call(
        lambda host: _lidkit.train(host, made, Model), threads, plugin_path, progress
    )


def run(
    config: Path,
    data: Source | None = None,
    *,
    dev: Source | None = None,
    test: Source | None = None,
    settings: Mapping[str, object] | None = None,
    out: Path | None = None,
    threads: int = 0,
    plugin_path: Paths = (),
    progress: Progress | None = None,
) -> Json:
    """Returns what `lidkit run --json` prints, and keeps the run in the folder `out`."""
    made = _configure(config, settings, train=data, dev=dev, test=test)
    folder = [] if out is None else [os.fsencode(out)]
    return _calls.call(
        lambda host: _lidkit.run(host, made, *folder), threads, plugin_path, progress
    )


def plugins(plugin_path: Paths = ()) -> Json:
    """What `lidkit plugins --json` prints."""
    return _lidkit.describe_plugins(_calls.list_folders(plugin_path))
