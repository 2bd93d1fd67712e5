"""Identifies the language of sentences, queries and each word of code-mixed text.

>>> import lidkit
>>> lidkit.detect("Wo ist der Bahnhof?").label
'de'
"""

from ._experiments import plugins, run, train
from ._lidkit import detect
from ._lidkit import version as __version__
from ._model import Model, rank, ready_model, tag
from ._types import (
    Answer,
    ConfigError,
    Data,
    DataError,
    Error,
    FileError,
    LimitError,
    ModelError,
    PluginError,
    TrainingError,
    Word,
)

__all__ = [
    "Answer",
    "ConfigError",
    "Data",
    "DataError",
    "Error",
    "FileError",
    "LimitError",
    "Model",
    "ModelError",
    "PluginError",
    "TrainingError",
    "Word",
    "__version__",
    "detect",
    "plugins",
    "rank",
    "ready_model",
    "run",
    "tag",
    "train",
]
