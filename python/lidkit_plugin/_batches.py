"""What a plugin is given. The constructors take the tuples of plugins/python/inputs.c."""

from functools import cached_property
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ._report import Report


def unpack(texts: tuple[bytes, bytearray]) -> list[str]:
    from . import _host

    return _host.read_texts(*texts)


class Scores:
    """What a step made of each item. One that abstains has zeros, and the decision -1."""

    def __init__(self, parts: Any) -> None:
        width, probabilities, decisions, confidences = parts
        self.probabilities = np.frombuffer(probabilities, np.float32).reshape(-1, width)
        self.decisions = np.frombuffer(decisions, np.int32)
        self.confidences = np.frombuffer(confidences, np.float32)


class Batch:
    """Items in whole sentences: texts, or words."""

    def __init__(self, parts: Any) -> None:
        self._count: int = parts[0]
        self._texts, self._hints, self._starts_sentence, self._rows, members = parts[1:]
        self.members = list(map(Scores, members))

    def __len__(self) -> int:
        return self._count

    @cached_property
    def texts(self) -> list[str]:
        if self._texts is None:
            raise AttributeError('to read texts, add "text" to the class\'s `takes`')
        return unpack(self._texts)

    @cached_property
    def hints(self) -> list[str]:
        """An empty hint is no hint."""
        return unpack(self._hints) if self._hints else [""] * len(self)

    @cached_property
    def sentences(self) -> list[slice]:
        """The items of each sentence. A text is a sentence by itself."""
        flags = np.frombuffer(self._starts_sentence or b"\1" * len(self), np.uint8)
        starts = sorted({0, *np.flatnonzero(flags).tolist(), len(self)})
        return [slice(start, end) for start, end in pairwise(starts)]

    def _entries(self) -> tuple[NDArray[np.float32], NDArray[np.int32], NDArray[np.intp]]:
        if self._rows is None:
            raise AttributeError('add "rows" or "sequences" to the class\'s `takes`')
        _, starts, indices, values = self._rows
        bounds = np.frombuffer(starts, np.intp)
        return (
            np.frombuffer(values, np.float32),
            np.frombuffer(indices, np.int32),
            bounds - bounds[0],
        )

    @cached_property
    def rows(self) -> Any:
        """The featurizers' rows side by side, as a scipy.sparse.csr_matrix."""
        from scipy.sparse import csr_matrix

        rows = csr_matrix(self._entries(), shape=(len(self), self._rows[0]))
        rows.sort_indices()
        return rows

    @cached_property
    def sequences(self) -> list[NDArray[np.int32]]:
        """Each item's ids, in reading order."""
        _, ids, starts = self._entries()
        return [ids[start:end] for start, end in pairwise(starts.tolist())]


class Examples(Batch):
    """Labelled items. `gold` indexes the labels; an item of weight 0 is only context."""

    def __init__(self, parts: Any) -> None:
        batch, gold, weights = parts
        super().__init__(batch)
        self.gold = np.frombuffer(gold, np.int32)
        self.weights = np.frombuffer(weights, np.float32) if weights else np.ones(len(self), "f")


class Training(Examples):
    """What `fit` learns from. In `dev`, a label that training lacks is -1."""

    def __init__(self, handle: object, train: Any, dev: Any, seed: int, threads: int) -> None:
        super().__init__(train)
        self._handle = handle
        self.dev = Examples(dev) if dev else None
        self.seed = seed
        self.threads = threads
        self.report = Report()

    def progress(self, done: float, note: str | None = None) -> None:
        """`done` is from 0 to 1."""
        from . import _host

        _host.progress(self._handle, done, note)

    def warn(self, message: str) -> None:
        from . import _host

        _host.warn(self._handle, message)


class Outcome(Examples):
    """What an evaluator judges. `gold` and `predicted` index `labels`: the model's, then those that
    only the data has, and "und". `scores` is over the model's labels."""

    def __init__(self, parts: Any) -> None:
        examples, labels, predicted, scores, averaged, unseen, lacks_probabilities = parts
        super().__init__(examples)
        self.labels: list[str] = labels
        self.predicted = np.frombuffer(predicted, np.int32)
        self.scores = Scores(scores)
        self.averaged = np.frombuffer(averaged, np.bool_)
        self.unseen = np.frombuffer(unseen, np.bool_) if unseen else None
        self.lacks_probabilities = bool(lacks_probabilities)
