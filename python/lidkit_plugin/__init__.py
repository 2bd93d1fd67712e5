"""Write a lidkit plugin in Python: NAME.py, on the plugin path, subclasses one of the five kinds.

doc/writing-plugins.md has an example of each.
"""

from ._batches import Batch, Examples, Outcome, Scores, Training
from ._kinds import Classifier, Combiner, ConfigError, Evaluator, Featurizer, Preprocessor
from ._options import (
    Boolean,
    Choice,
    Integer,
    Integers,
    Names,
    Paths,
    Range,
    Real,
    Reals,
    Text,
    Weights,
)
from ._report import Report
from ._state import State

__all__ = [
    "Batch",
    "Boolean",
    "Choice",
    "Classifier",
    "Combiner",
    "ConfigError",
    "Evaluator",
    "Examples",
    "Featurizer",
    "Integer",
    "Integers",
    "Names",
    "Outcome",
    "Paths",
    "Preprocessor",
    "Range",
    "Real",
    "Reals",
    "Report",
    "Scores",
    "State",
    "Text",
    "Training",
    "Weights",
]
