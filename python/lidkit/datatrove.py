"""A step for datatrove's pipelines, in the place of its own LanguageFilter."""

import functools
import os
from collections.abc import Iterable
from typing import Literal

from datatrove.data import Document
from datatrove.pipeline.filters.base_filter import BaseFilter
from datatrove.pipeline.writers.disk_base import DiskWriter

from ._model import Model
from ._types import Answer, Path

# Kept out of the filter, which is pickled for each worker.
_load = functools.cache(Model.load)


@functools.cache
def _find_labels(model: str | None, name: str) -> frozenset[str]:
    """The labels that a code or a whole name stands for."""
    found = _load(model).languages(name)
    is_code = len(name) <= 3
    return frozenset(row["label"] for row in found if is_code or name in row.values())


class LanguageFilter(BaseFilter):
    """Sets `language` and `language_score` in each document's metadata, and filters by them.

    The first six arguments are datatrove's. `backend` only chooses how labels are spelled: "ft176"
    gives "de", and "glotlid" gives "deu" with "Latn" in `language_script`. `model` is any file or
    name that `Model.load` takes, which each worker opens for itself.
    """

    name = "🌍 Language ID (lidkit)"

    def __init__(
        self,
        languages: Iterable[str] | str | None = None,
        language_threshold: float = 0.65,
        exclusion_writer: DiskWriter | None = None,
        backend: Literal["ft176", "glotlid"] = "ft176",
        label_only: bool = False,
        keep_top_pairs_threshold: float = -1,
        *,
        model: Path | None = None,
        batch_size: int = 64,
    ) -> None:
        super().__init__(exclusion_writer, batch_size)
        if backend not in ("ft176", "glotlid"):
            raise ValueError(f'backend must be "ft176" or "glotlid", not {backend!r}')
        names = [languages] if isinstance(languages, str) else languages
        self.languages = None if names is None else list(names)
        self.language_threshold = language_threshold
        self.backend = backend
        self.label_only = label_only
        self.keep_top_pairs_threshold = keep_top_pairs_threshold
        self.model = None if model is None else os.fsdecode(model)
        for name in self.languages or []:
            if not _find_labels(self.model, self._divide(name)[0]):
                raise ValueError(
                    f'the model has no language {name!r}; a script needs backend="glotlid"'
                )

    def _divide(self, name: str) -> tuple[str, str]:
        """A language and its script, which may be empty."""
        language, _, script = name.partition("_")
        return (language, script) if self.backend == "glotlid" else (name, "")

    def _score(self, name: str, answers: list[Answer]) -> float:
        language, script = self._divide(name)
        wanted = _find_labels(self.model, language)
        for answer in answers:
            own_language, own_script = self._divide(answer.label)
            if script in ("", own_script) and wanted & _find_labels(self.model, own_language):
                return answer.confidence
        return 0.0

    def _judge(self, document: Document, answers: list[Answer]) -> bool:
        language, script = self._divide(answers[0].label)
        if self.backend == "glotlid":
            document.metadata["language_script"] = script or "Zyyy"
        document.metadata["language"] = language
        document.metadata["language_score"] = answers[0].confidence
        scores = {answer.label: answer.confidence for answer in answers}
        if self.languages is not None:
            scores = {name: self._score(name, answers) for name in self.languages}
        for name, score in scores.items():
            if self.keep_top_pairs_threshold != -1 and score > self.keep_top_pairs_threshold:
                document.metadata[f"top_language_{name}_score"] = score
        return self.label_only or any(score > self.language_threshold for score in scores.values())

    def filter_batch(self, batch: list[Document]) -> list[bool]:
        # At most 1/p answers can be above p. The executor gives each worker a core of its own.
        least = self.language_threshold if self.languages else 1
        if self.keep_top_pairs_threshold != -1:
            least = min(least, self.keep_top_pairs_threshold)
        ranked = _load(self.model).rank(
            [document.text for document in batch],
            max(int(1 / max(least, 1e-4)), 1),
            codes="fineweb" if self.backend == "glotlid" else None,
            threads=1,
        )
        return list(map(self._judge, batch, ranked))

    def filter(self, doc: Document) -> bool:
        return self.filter_batch([doc])[0]
