"""The files of dev/ in halves, the ready model's answers to them, and the scores of answers.

Settings are tuned on the first, third, fifth... text of each language, and only the other texts
are reported. udhr.tsv is split by language instead.
"""

import csv
import functools
import json
import os
import subprocess
import zlib
from collections import Counter
from collections.abc import Callable, Sequence
from pathlib import Path
from statistics import fmean

import harness
from harness import DATA

Items = list[tuple[str, str]]  # texts and their labels
Half = Callable[[str], Items]


@functools.cache
def halves(name: str) -> tuple[Items, Items]:
    seen: Counter[str] = Counter()
    parts: tuple[Items, Items] = ([], [])
    for text, label in zip(*harness.read_items(DATA / "dev" / f"{name}.tsv"), strict=True):
        parts[zlib.crc32(label.encode()) % 2 if name == "udhr" else seen[label] % 2].append(
            (text, label)
        )
        seen[label] += 1
    return parts


def tuning_half(name: str) -> Items:
    return list(halves(name)[0])


def reporting_half(name: str) -> Items:
    return list(halves(name)[1])


def languages_of(items: Items) -> str:
    return ",".join(sorted({label for _, label in items}))


def write_lines(items: Items) -> Path:
    path = harness.scratch() / "lines.txt"
    path.write_text("".join(f"{text}\n" for text, _ in items))
    return path


def printed(*arguments: Path | str) -> str:
    environment = os.environ | {"LD_LIBRARY_PATH": str(harness.LIDKIT.parent)}
    return subprocess.check_output([harness.LIDKIT, *arguments], env=environment, text=True)


def detect(
    items: Items, languages: str = "", model: Path | str = "ready", flags: Sequence[str] = ()
) -> list[list[str]]:
    """A label and a confidence for each item."""
    if languages:
        flags = [*flags, "--languages", languages]
    output = printed("detect", "-m", model, *flags, write_lines(items))
    return [line.split("\t") for line in output.splitlines()]


def mean_accuracy(items: Items, answers: list[str]) -> float:
    gold = Counter(label for _, label in items)
    right = Counter(a for (_, label), a in zip(items, answers, strict=True) if a == label)
    return sum(right[label] / count for label, count in gold.items()) / len(gold)


def accuracy(items: Items, languages: str = "") -> float:
    return mean_accuracy(items, [label for label, _ in detect(items, languages)])


def f1_by_label(items: Items, answers: list[str]) -> dict[str, float]:
    gold, given = Counter(label for _, label in items), Counter(answers)
    right = Counter(a for (_, label), a in zip(items, answers, strict=True) if a == label)
    return {label: 2 * right[label] / (gold[label] + given[label]) for label in gold}


def macro_f1(items: Items, answers: list[str]) -> float:
    return fmean(f1_by_label(items, answers).values())


def calibration_error(items: Items, answers: list[list[str]]) -> float:
    """Over ten equal bins of confidence, without `und`."""
    gaps, count = [0.0] * 10, 0
    for (_, label), (answer, confidence) in zip(items, answers, strict=True):
        if answer != "und":
            gaps[min(int(float(confidence) * 10), 9)] += float(confidence) - (answer == label)
            count += 1
    return sum(map(abs, gaps)) / count


def known_languages() -> set[str]:
    return {row["label"] for row in json.loads(printed("languages", "--json"))["languages"]}


def kinds_of_data() -> dict[str, str]:
    """For each language, what the corpus has of it: rich, some, bible or list."""
    with (DATA / "corpus" / "languages.tsv").open() as file:
        return {row["tag"]: row["data"] for row in csv.DictReader(file, delimiter="\t")}


def texts_by_language(items: Items) -> dict[str, list[str]]:
    texts: dict[str, list[str]] = {}
    for text, label in items:
        texts.setdefault(label, []).append(text)
    return texts
