"""Serves the callbacks of plugins/python/callbacks.c with a plugin's object."""

import functools
import operator
import os
import traceback
from collections.abc import Callable
from typing import Any

from . import _outputs, _state
from ._batches import Batch, Outcome, Scores, Training
from ._kinds import ConfigError, Featurizer
from ._report import Report


def locate(error: BaseException, path: str) -> str | None:
    """The last place in the plugin's folder that the exception came through, as FILE:LINE."""
    frames = traceback.walk_tb(error.__traceback__)
    places: list[tuple[str, int | None]] = [(at.f_code.co_filename, line) for at, line in frames]
    if isinstance(error, SyntaxError):
        places.append((error.filename or "", error.lineno))
    own = [place for place in places if os.path.dirname(place[0]) == os.path.dirname(path)]
    return "{}:{}".format(*own[-1]) if own else None


def tell(error: BaseException) -> str:
    message = error.msg if isinstance(error, SyntaxError) else str(error)
    return f"{type(error).__name__}: {message}" if message else type(error).__name__


def located(method: Callable[..., Any]) -> Callable[..., Any]:
    """Gives each exception a place: its own line, or else that of the method that it is about."""

    @functools.wraps(method)
    def call(self: "Adapter", *arguments: Any) -> Any:
        try:
            return method(self, *arguments)
        except (KeyboardInterrupt, ConfigError):
            raise
        except BaseException as error:
            if place := locate(error, self.path):
                raise RuntimeError(f"{place}: {tell(error)}") from None
            code = getattr(getattr(self.plugin_class, method.__name__, None), "__code__", None)
            line = f":{code.co_firstlineno}" if code and code.co_filename == self.path else ""
            raise RuntimeError(f"{self.path}{line}: {method.__name__}: {error}") from None

    return call


class Adapter:
    """Holds one object of a plugin's class."""

    def __init__(self, plugin_class: type, path: str, attributes: dict[str, Any]) -> None:
        self.plugin_class = plugin_class
        self.path = path
        self.attributes = attributes
        self.label_count = len(attributes.get("labels", ()))
        self.columns = 0

    @functools.cached_property
    def plugin(self) -> Any:
        plugin: Any = object.__new__(self.plugin_class)
        vars(plugin).update(self.attributes)
        plugin.__init__()
        return plugin

    @located
    def check(self, input_count: int) -> None:
        self.plugin.check(input_count)

    @located
    def fit(self, *parts: Any) -> tuple[object, object]:
        train = Training(*parts)
        return _state.pack(self.plugin.fit(train)), train.report._contents()

    @located
    def load(self, handle: object | None) -> int:
        """There is no handle for a plugin without `fit`."""
        self.plugin.state = _state.unpack(handle) if handle else {}
        self.plugin.load()
        if isinstance(self.plugin, Featurizer):
            self.columns = operator.index(getattr(self.plugin, "columns", -1))
            if self.columns < 0:
                raise ValueError("a featurizer must set `columns`, in its class or in `load`")
        return self.columns

    @located
    def preprocess(self, parts: Any) -> object:
        batch = Batch(parts)
        return _outputs.plain_texts(self.plugin.preprocess(batch), len(batch))

    @located
    def featurize(self, parts: Any) -> object:
        batch = Batch(parts)
        make_plain = (
            _outputs.plain_rows if self.plugin.gives == "rows" else _outputs.plain_sequences
        )
        return make_plain(self.plugin.featurize(batch), len(batch), self.columns)

    @located
    def predict(self, parts: Any) -> object:
        batch = Batch(parts)
        return _outputs.plain_scores(self.plugin.predict(batch), len(batch), self.label_count)

    @located
    def evaluate(self, parts: Any) -> object:
        return reported(self.plugin.evaluate, Outcome(parts))

    @located
    def describe(self) -> object:
        return reported(self.plugin.describe)

    @located
    def explain(self, parts: Any, scores: Any, item: int) -> object:
        return reported(self.plugin.explain, Batch(parts), Scores(scores), item)

    @located
    def name_column(self, column: int) -> str:
        return str(self.plugin.name_column(column))


def reported(method: Callable[..., None], *arguments: object) -> object:
    report = Report()
    method(*arguments, report)
    return report._contents()
