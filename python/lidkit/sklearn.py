"""A lidkit pipeline as a scikit-learn classifier of texts. Only this module needs scikit-learn."""

from __future__ import annotations

import unicodedata
from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, Any

import numpy
from numpy.typing import ArrayLike, NDArray
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, column_or_1d

from ._experiments import train
from ._frames import is_frame
from ._types import Data, Path, Paths, Text

if TYPE_CHECKING:
    from typing_extensions import Self

DEFAULT_CONFIG = """
[featurizer chars]
plugin = count

[classifier nb]
plugin = naive-bayes
features = chars
"""


class LidkitClassifier(ClassifierMixin, BaseEstimator):
    """Trains a config's output on X, a sequence of texts. The arguments are those of `train`.

    scikit-learn has no "und", so a text on which the model abstains gets the classes' shares of
    the training data.
    """

    def __init__(
        self,
        config: Path = DEFAULT_CONFIG,
        *,
        settings: Mapping[str, object] | None = None,
        threads: int = 0,
        plugin_path: Paths = (),
    ) -> None:
        self.config = config
        self.settings = settings
        self.threads = threads
        self.plugin_path = plugin_path

    def fit(self, X: Iterable[Text], y: ArrayLike) -> Self:
        targets = column_or_1d(y, warn=True)
        check_classification_targets(targets)
        classes, indexes, counts = numpy.unique(targets, return_inverse=True, return_counts=True)
        names = [unicodedata.normalize("NFC", str(name).strip()) for name in classes]
        model = train(
            self.config,
            Data(_check_texts(X), [names[index] for index in indexes]),
            settings=self.settings,
            threads=self.threads,
            plugin_path=self.plugin_path,
        )
        if sorted(names) != sorted(model.labels):
            raise ValueError(
                f"the model's labels, {model.labels}, are not the classes of y: classes must "
                "differ by more than letter case, and the config must neither add nor drop one"
            )
        # Any of these would make a failed fit pass for a good one.
        self.model_, self.classes_, self.class_prior_ = model, classes, counts / counts.sum()
        self._columns = {name: column for column, name in enumerate(names)}
        return self

    def predict(self, X: Iterable[Text]) -> NDArray[Any]:
        check_is_fitted(self)
        commonest = self.class_prior_.argmax()
        answers = self.model_.detect(_check_texts(X), threads=self.threads)
        columns = [self._columns.get(label, commonest) for label, _ in answers]
        return numpy.asarray(self.classes_[columns])

    def predict_proba(self, X: Iterable[Text]) -> NDArray[numpy.float64]:
        check_is_fitted(self)
        rankings = self.model_.rank(_check_texts(X), len(self.classes_), threads=self.threads)
        probabilities = numpy.zeros((len(rankings), len(self.classes_)))
        for row, ranking in zip(probabilities, rankings, strict=True):
            if ranking[0].confidence == 0:
                row[:] = self.class_prior_
            else:
                row[[self._columns[label] for label, _ in ranking]] = [p for _, p in ranking]
        # The library rounds to 32 bits, and scikit-learn checks the sums more finely.
        return numpy.asarray(probabilities / probabilities.sum(axis=1, keepdims=True))

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.string = True
        tags.input_tags.two_d_array = False
        return tags

    def _more_tags(self) -> dict[str, Any]:
        """The same, for scikit-learn before 1.6."""
        return {"X_types": ["string"]}


def _check_texts(X: Iterable[Text]) -> Iterable[Text]:
    """Iterating over one string, or over a table's column names, would pass for texts."""
    if isinstance(X, str | bytes) or is_frame(X) or getattr(X, "ndim", 1) != 1:
        raise ValueError("X must be a one-dimensional sequence of texts")
    return X
