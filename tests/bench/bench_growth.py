"""How time and memory grow: training on ten times a task's data, and one line of 100 MB."""

import os
import string
from pathlib import Path

import harness
import pipelines
from harness import DATA, Timing

COPIES = 10
LINE_BYTES = 100_000_000
TASKS = {
    "fire2015/train.conll": list(pipelines.PIPELINES),
    "sagt/train.conllu": ["tfidf, svm"],
    "ijelid/train.conll": ["tfidf, logistic"],
    "kenya5/train.tsv": ["sequence, feedforward"],
    "tatoeba8/train.tsv": ["count, naive-bayes"],
}


def enlarge(path: Path, copies: int) -> Path:
    """Each copy has its alphabet rotated, so that its words are as new as real ones would be."""
    letters, sentences = string.ascii_lowercase, harness.read_sentences(path)
    ending = "" if path.suffix == ".tsv" else "\n"
    rows = ["text\tlabel\n" if path.suffix == ".tsv" else "word\tlabel\n"]
    for copy in range(copies):
        cipher = str.maketrans(letters, letters[copy:] + letters[:copy])
        for sentence in sentences:
            rows += [f"{text.translate(cipher)}\t{label}\n" for text, label in sentence] + [ending]
    enlarged = harness.scratch() / f"{copies}.tsv"
    enlarged.write_text("".join(rows))
    return enlarged


def cost(timing: Timing) -> str:
    return f"{harness.show_seconds(timing.seconds)}, {timing.peak_bytes / 1e6:.0f} MB"


def main() -> None:
    pipelines.print_heading("Training on ten times the data", "task", "pipeline", "1x", "10x")
    for task, names in TASKS.items():
        sizes = [enlarge(DATA / "tasks" / task, copies) for copies in (1, COPIES)]
        for name in names:
            costs = [cost(pipelines.train(name, data)[1]) for data in sizes]
            pipelines.print_row(Path(task).parent, name, *costs)

    texts, labels = harness.read_items(DATA / "tasks/tatoeba8/test.tsv")
    rows = [f"{label}\t{text}\n" for text, label in zip(texts[:2000], labels, strict=False)]
    data = harness.write("train.tsv", "label\ttext\n" + "".join(rows))
    text = " ".join(texts).encode()
    line = harness.scratch() / "line.txt"
    line.write_bytes((text * (LINE_BYTES // len(text) + 1))[:LINE_BYTES])
    pipelines.print_heading("`detect` on one line of 100 MB", "pipeline", "time, memory")
    for name in pipelines.PIPELINES:
        model, _ = pipelines.train(name, data)
        timing = harness.lidkit("detect", "-m", model, line, stdout=os.devnull)
        pipelines.print_row(name, cost(timing))
    pipelines.print_row("the ready model", cost(harness.lidkit("detect", line, stdout=os.devnull)))


if __name__ == "__main__":
    main()
