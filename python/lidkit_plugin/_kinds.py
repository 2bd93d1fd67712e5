"""The classes that plugins derive from."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping
from typing import Any, ClassVar, Literal

from numpy.typing import ArrayLike

from ._batches import Batch, Outcome, Scores, Training
from ._report import Report
from ._state import State


class ConfigError(Exception):
    """Refuses the options or the kind of data. Start with the key at fault: "weights: ..."."""

    blames_config = True


class Plugin(ABC):  # noqa: B024
    """The first line of a plugin's docstring is its summary.

    `check`, `fit` and `load` each get a new object, and only the last is kept. After `load`, calls
    must not change what it answers.
    """

    version: ClassVar[str | None] = None
    # Whether calls may overlap. If not, they take turns with those of all other such plugins.
    thread_safe: ClassVar[bool] = False

    # These are set before `fit` and `load`.
    unit: Literal["text", "word"]
    labels: list[str]  # sorted; a label may have no training items
    _shape: object

    def check(self, input_count: int) -> None:  # noqa: B027
        """Raises ConfigError for what the options' own types and bounds cannot find."""

    def load(self) -> None:  # noqa: B027
        """Prepares to answer, both straight after `fit` and from a model file."""


class Step(Plugin):
    """A plugin that a model holds."""

    # "text", or one of "rows", "sequences", "scores" and "models", or both.
    takes: ClassVar[str | tuple[str, ...]] = "text"
    # Whether an item's output depends on its own text and input alone.
    ignores_context: ClassVar[bool] = False

    state: State  # what `fit` returned; set before `load`
    input_columns: int
    member_names: list[str]
    member_labels: list[list[str]]  # `labels`, but a saved model brings its own

    def fit(self, train: Training) -> Mapping[str, ArrayLike]:
        """Returns all that it learns, as named arrays of numbers or strings."""
        return {}

    def describe(self, report: Report) -> None:
        """For `lidkit inspect`."""

    def name_input_column(self, column: int) -> str:
        """What its featurizer calls a column of `batch.rows`."""
        from . import _host

        return _host.name_column(self._shape, range(self.input_columns)[column])

    def ask(self, member: int, texts: Iterable[str]) -> Scores:
        """Scores any texts with one of the saved models that it takes."""
        from . import _host

        if "models" not in self.takes:
            raise TypeError('to ask a model, add "models" to the class\'s `takes`')
        return Scores(_host.ask(self._shape, range(len(self.member_names))[member], list(texts)))


class Preprocessor(Step):
    @abstractmethod
    def preprocess(self, batch: Batch) -> Iterable[str]:
        """A text for each item."""


class Featurizer(Step):
    gives: ClassVar[Literal["rows", "sequences"]] = "rows"
    columns: int  # the width of a row, or the number of ids; set it in the class or in `load`

    @abstractmethod
    def featurize(self, batch: Batch) -> Any:
        """Rows as a dense array or a SciPy sparse matrix; or a list of ids for each item."""

    def name_column(self, column: int) -> str:
        """For `lidkit explain`."""
        return str(column)


class Classifier(Step):
    @abstractmethod
    def predict(self, batch: Batch) -> ArrayLike | tuple[ArrayLike, ArrayLike]:
        """Items x labels numbers from 0 up. Each row is scaled to sum to 1; all zeros abstain.

        A second array may give each item's chance that any label is right.
        """

    def explain(self, batch: Batch, scores: Scores, item: int, report: Report) -> None:
        """For `lidkit explain`: the evidence behind one item of `scores`."""


class Combiner(Classifier):
    """It is given `batch.members`, whatever else it takes."""

    takes: ClassVar[str | tuple[str, ...]] = "scores"


class Evaluator(Plugin):
    # Whether it wants `outcome.unseen`.
    reads_unseen: ClassVar[bool] = False

    @abstractmethod
    def evaluate(self, outcome: Outcome, report: Report) -> None:
        """Adds metrics and tables to `report`."""
