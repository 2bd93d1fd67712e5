"""Reads and writes the word frequencies of an unpacked corpus."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path

Frequencies = dict[str, float]


def read_folded(path: Path) -> list[str]:
    text = unicodedata.normalize("NFC", path.read_text(encoding="utf-8")).lower()
    return re.sub("[\u200c\u200d]", "", text).strip().split("\n")


def count_words(path: Path, word: re.Pattern[str]) -> Frequencies:
    """Reads a file of any of the corpus's kinds: counts, ranked words or text."""
    kind = path.parts[-3]
    counts: Frequencies = defaultdict(float)
    for rank, line in enumerate(read_folded(path)):
        weight = 1 / (rank + 11) if kind == "words" else 1
        for found in word.findall(line):
            counts[found] += float(line.split("\t")[1]) if kind == "counts" else weight
    return counts


def commonest_words(paths: Iterable[Path], word: re.Pattern[str], limit: int) -> Frequencies:
    """Relative frequencies, in which a source counts by the root of its vocabulary."""
    mixed: Frequencies = defaultdict(float)
    for path in sorted(paths):
        if counts := count_words(path, word):
            scale = len(counts) ** 0.5 / sum(counts.values())
            for found, count in counts.items():
                mixed[found] += count * scale
    total = sum(mixed.values())
    commonest = sorted(mixed, key=mixed.__getitem__, reverse=True)[:limit]
    return {found: mixed[found] / total for found in commonest}


def write_counts(path: Path, counts: Iterable[tuple[str, float]]) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    lines = (f"{word}\t{max(1, round(count))}\n" for word, count in counts if word)
    path.write_text("".join(lines), encoding="utf-8")
