"""The ready model on text as it really comes, by kind.

The rows of tests/models/real-text.tsv were mostly gathered because they once went wrong, and have
been looked at since. Those of fresh-text.tsv are not to be tuned on.
"""

from collections import defaultdict
from pathlib import Path

from dev_sets import detect
from harness import SOURCE, Table


def mark_by_kind(path: Path) -> dict[str, list[bool]]:
    lines = [line for line in path.read_text().split("\n") if line and not line.startswith("#")]
    rows = [line.split("\t") for line in lines[1:]]
    marks = defaultdict(list)
    for flags in dict.fromkeys(row[1] for row in rows):
        group = [row for row in rows if row[1] == flags]
        # Each line is a whole text already.
        answers = detect(
            [(row[3], "") for row in group], flags=flags.replace("--whole", "").split()
        )
        for (kind, _, expected, _), (label, _) in zip(group, answers, strict=True):
            for key in (kind, "all"):
                marks[key].append(label in expected.split("|"))
    return marks


def show(marks: list[bool]) -> str:
    return f"{sum(marks)} of {len(marks)}" if marks else ""


def score_real_text() -> None:
    known = mark_by_kind(SOURCE / "tests" / "models" / "real-text.tsv")
    fresh = mark_by_kind(Path(__file__).with_name("fresh-text.tsv"))
    table = Table("Ready model: rows of real-text.tsv that are right, and fresh ones", "fresh rows")
    for kind in [*sorted({*known, *fresh} - {"all"}), "all"]:
        table.row(kind, show(known[kind]), show(fresh[kind]))
