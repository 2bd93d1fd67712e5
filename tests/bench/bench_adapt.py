"""The three configs of examples/adapt, which start from the ready model.

Their settings were chosen on the parts of dev/ that bench_ready.py does not score.
"""

from collections import defaultdict
from pathlib import Path

import harness
from bench_ready import (
    Items,
    detect,
    known_languages,
    macro_f1,
    mean_accuracy,
    reporting_half,
    tuning_half,
)
from harness import Table, Timing, verdict

PEERS: list[str] = []

MODEL = harness.scratch() / "adapted.lidkit"


def adapt(name: str, rows: Items | None = None) -> Timing:
    flags = []
    if rows:
        table = "label\ttext\n" + "".join(f"{label}\t{text}\n" for text, label in rows)
        flags = ["--set", f"data.train={harness.write('train.tsv', table)}"]
    return harness.lidkit("train", harness.SOURCE / "examples/adapt" / name, *flags, "-o", MODEL)


def labels(items: Items, model: Path | str = MODEL, languages: str = "") -> list[str]:
    return [label for label, _ in detect(items, languages, model)]


def flores_loss(flores: Items) -> float:
    return macro_f1(flores, labels(flores, "ready")) - macro_f1(flores, labels(flores))


def add_languages(flores: Items) -> None:
    known = known_languages()
    missing: dict[str, Items] = defaultdict(list)
    for text, label in reporting_half("udhr"):
        if label not in known:
            missing[label].append((text, label))
    recalls, losses, seconds = [], [], []
    for items in missing.values():
        middle = len(items) // 2
        seconds.append(adapt("add-language.ini", items[:middle]).seconds)
        recalls.append(mean_accuracy(items[middle:], labels(items[middle:])))
        losses.append(flores_loss(flores))
    table = Table(f"Adding each of {len(missing)} languages, from half of its UDHR paragraphs", "")
    table.score("mean recall of the other half", sum(recalls) / len(recalls), None, 0.85)
    worst = max(losses)
    table.row("greatest loss on FLORES", f"{worst:.4f}", goal=verdict("0.002", worst <= 0.002))
    table.row("longest training", f"{max(seconds):.1f} s")


def lean_towards_queries(flores: Items) -> None:
    queries = reporting_half("queries")
    adapt("domain.ini", tuning_half("queries"))
    before, after = (1 - mean_accuracy(queries, labels(queries, m)) for m in ("ready", MODEL))
    table = Table("Leaning towards one half of the shop queries", "")
    table.row("errors on the other, unrestricted", f"{before:.4f} to {after:.4f}")
    table.score("share of errors removed", 1 - after / before, None, 0.25)
    loss = flores_loss(flores)
    table.row("loss on FLORES", f"{loss:.4f}", goal=verdict("0.005", loss <= 0.005))


def keep_five() -> None:
    kept = "de,en,es,fr,it"
    pairs = [item for item in reporting_half("lingua-pairs") if item[1] in kept.split(",")]
    adapt("small.ini")
    whole = mean_accuracy(pairs, labels(pairs, "ready", kept))
    table = Table(f"{kept} in {MODEL.stat().st_size:,} bytes", "whole model")
    table.score("word pairs", mean_accuracy(pairs, labels(pairs, MODEL, kept)), whole, whole - 0.01)


def main() -> None:
    flores = reporting_half("flores")
    add_languages(flores)
    lean_towards_queries(flores)
    keep_five()


if __name__ == "__main__":
    main()
