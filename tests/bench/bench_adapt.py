"""The three configs of examples/adapt, which start from the ready model.

Their settings were chosen on the parts of dev/ that bench_ready.py does not score.
"""

import functools
import os
from collections import Counter
from pathlib import Path
from statistics import median

import harness
from dev_sets import (
    Items,
    detect,
    known_languages,
    mean_accuracy,
    reporting_half,
    tuning_half,
    write_lines,
)
from harness import Table, Timing, verdict

PEERS: list[str] = []

MODEL = harness.scratch() / "adapted.lidkit"
# By F1 on FLORES, in lidkit 0.2.0.
WEAKEST = ("yue", "dyu", "awa", "bm", "bs", "rn", "hr", "rw", "zh", "ar")
# With fewer right answers, losing one would break the bound.
LEAST_RIGHT = 20


def adapt(name: str, rows: Items | None = None) -> Timing:
    flags = []
    if rows:
        table = "label\ttext\n" + "".join(f"{label}\t{text}\n" for text, label in rows)
        flags = ["--set", f"data.train={harness.write('train.tsv', table)}"]
    return harness.lidkit("train", harness.SOURCE / "examples/adapt" / name, *flags, "-o", MODEL)


def labels(items: Items, model: Path | str = MODEL, languages: str = "") -> list[str]:
    return [label for label, _ in detect(items, languages, model)]


@functools.cache
def right_answers() -> dict[str, Items]:
    """The texts of each kind that the ready model gets right."""
    kinds = {
        "sentences": reporting_half("flores") + tuning_half("udhr") + reporting_half("udhr"),
        "word pairs": reporting_half("lingua-pairs"),
        "interface": reporting_half("interface"),
    }
    return {
        kind: [
            item
            for item, label in zip(items, labels(items, "ready"), strict=True)
            if label == item[1]
        ]
        for kind, items in kinds.items()
    }


def least_kept(taught: set[str]) -> tuple[float, str]:
    """The least share of its right answers that any other language keeps, and where."""
    shares = []
    for kind, items in right_answers().items():
        right = Counter(label for _, label in items if label not in taught)
        kept = Counter(a for (_, label), a in zip(items, labels(items), strict=True) if a == label)
        shares += [(kept[k] / n, f"{k} {kind}") for k, n in right.items() if n >= LEAST_RIGHT]
    return min(shares)


def teach_each(title: str, lessons: dict[str, tuple[Items, Items]], target: float) -> None:
    table = Table(title, "before")
    recalls, bounds = [], []
    for label, (taught, rest) in lessons.items():
        adapt("add-language.ini", taught)
        recalls.append(mean_accuracy(rest, labels(rest)))
        kept, where = least_kept({label})
        bounds.append(kept)
        before = mean_accuracy(rest, labels(rest, "ready"))
        table.row(f"{label}; {where} keeps {kept:.3f}", f"{recalls[-1]:.3f}", f"{before:.3f}")
    table.score("median recall", median(recalls), None, target)
    table.score("least that a neighbour keeps", min(bounds), None, 0.95)


def of_label(items: Items, label: str) -> Items:
    return [item for item in items if item[1] == label]


def add_languages() -> None:
    known = known_languages()
    for title, items in (("", reporting_half("udhr")), (" (tuned on)", tuning_half("udhr"))):
        missing = {k: of_label(items, k) for k in sorted({k for _, k in items} - known)}
        lessons = {label: (own[::2], own[1::2]) for label, own in missing.items()}
        teach_each(f"New languages{title}, from every other UDHR paragraph", lessons, 0.95)
    taught, rest = tuning_half("flores"), reporting_half("flores")
    lessons = {label: (of_label(taught, label), of_label(rest, label)) for label in WEAKEST}
    teach_each("Badly known languages, from every other FLORES sentence", lessons, 0.85)


def moved(command: list[str], path: Path) -> float:
    """The share of a command's lines of output whose labels teaching changes."""
    before, after = (
        [
            "".join(c for c in line if not c.isdigit())
            for line in harness.lidkit(*command, "-m", model, path).output.splitlines()
            if line
        ]
        for model in ("ready", MODEL)
    )
    return sum(a != b for a, b in zip(before, after, strict=True)) / len(before)


def measure_costs() -> None:
    sentences = of_label(reporting_half("lingua-sentences") + tuning_half("lingua-sentences"), "hi")
    sentences += of_label(tuning_half("flores") + reporting_half("flores"), "hi")
    adapt("add-language.ini", [(text, "x-taught") for text, _ in sentences])
    table = Table(f"An add-on of {len(sentences)} sentences", "ready")
    size = MODEL.stat().st_size
    table.row("bytes", f"{size:,}", goal=verdict("1 MB", size < 1e6))
    line = harness.write("line.txt", "Where is the station?\n")
    ours, theirs = (harness.lidkit("detect", "-m", m, line, repeats=20) for m in (MODEL, "ready"))
    table.speed("opening", ours, theirs, 0.5)

    lines = write_lines(reporting_half("lingua-sentences"))
    for name, rows in (("tok", None), ("awa", of_label(tuning_half("flores"), "awa"))):
        adapt("add-language.ini", rows)
        table = Table(f"Other languages' sentences, after teaching {name}", "ready")
        table.row("words whose `tag` changes", f"{moved(['tag'], lines):.5f}")
        table.row("texts whose `--shares` change", f"{moved(['detect', '--shares'], lines):.5f}")
        ours, theirs = (
            harness.lidkit("detect", "--threads", 1, "-m", m, lines, stdout=os.devnull, repeats=3)
            for m in (MODEL, "ready")
        )
        table.speed("detect", ours, theirs)


def lean_towards_queries() -> None:
    queries = reporting_half("queries")
    adapt("domain.ini", tuning_half("queries"))
    before, after = (1 - mean_accuracy(queries, labels(queries, m)) for m in ("ready", MODEL))
    table = Table("Leaning towards one half of the shop queries", "")
    table.row("errors on the other, unrestricted", f"{before:.4f} to {after:.4f}")
    table.score("share of errors removed", 1 - after / before, None, 0.3)
    kept, where = least_kept({label for _, label in queries})
    table.row(f"least kept by a language that they lack: {where}", f"{kept:.3f}")
    adapt("domain.ini", of_label(tuning_half("flores"), "awa"))
    kept, where = least_kept({"awa"})
    table.score(f"with Awadhi sentences instead: {where}", kept, None, 0.95)


def keep_five() -> None:
    kept = "de,en,es,fr,it"
    pairs = [item for item in reporting_half("lingua-pairs") if item[1] in kept.split(",")]
    adapt("small.ini")
    whole = mean_accuracy(pairs, labels(pairs, "ready", kept))
    table = Table(f"{kept} in {MODEL.stat().st_size:,} bytes", "whole model")
    table.score("word pairs", mean_accuracy(pairs, labels(pairs, MODEL, kept)), whole, whole - 0.01)


def main() -> None:
    add_languages()
    measure_costs()
    lean_towards_queries()
    keep_five()


if __name__ == "__main__":
    main()
