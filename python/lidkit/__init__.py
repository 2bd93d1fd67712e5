"""Identifies the language of sentences, queries and each word of code-mixed text.

>>> import lidkit
>>> lidkit.detect("Wo ist der Bahnhof?").label
'de'
"""

from ._experiments import plugins, run, train
from ._lidkit import detect
from ._lidkit import version as __version__
from ._model import Model, detect_columns, languages, rank, ready_model, shares, spans, tag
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
    Share,
    Span,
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
    "Share",
    "Span",
    "TrainingError",
    "Word",
    "__version__",
    "detect",
    "detect_columns",
    "languages",
    "plugins",
    "rank",
    "ready_model",
    "run",
    "shares",
    "spans",
    "tag",
    "train",
]
