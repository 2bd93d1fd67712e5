"""Every plugin through the command, the C library and Python, on inputs that none was tuned on."""

import gzip
import itertools
import json
import os
import random
import subprocess
import sys
from pathlib import Path

import harness
import pipelines
from harness import BUILD, DATA

TRAINING_SENTENCES_PER_LABEL = 8
SECONDS_PER_INPUT = 0.4


def from_python(model: str, path: str) -> dict[str, float]:
    import lidkit

    loaded, lines = lidkit.Model.load(model), Path(path).read_text().split("\n")
    return {"seconds": harness.seconds_per_call(lambda: loaded.detect(lines, threads=1), 0.3)}


def repeat(lines: list[str], size: float) -> list[str]:
    """At least one line, and about `size` bytes of them."""
    chosen = []
    for line in itertools.cycle(lines):
        chosen.append(line)
        if (size := size - len(line.encode())) <= 0:
            break
    return chosen


def megabytes(lines: list[str]) -> float:
    return sum(len(line.encode()) for line in lines) / 1e6


class Timer:
    """Speeds in MB/s on one thread; the command's are less the time that it takes to start."""

    def __init__(self, model: Path, sentences: list[str]) -> None:
        self.model = model
        self.start = self.detect("one.txt", b"hello\n", repeats=3)
        sample = repeat(sentences, 1e6)
        self.size = min(SECONDS_PER_INPUT * self.lines(sample), 50) * 1e6

    def detect(self, name: str, contents: bytes, *flags: str, repeats: int = 1) -> float:
        path = harness.scratch() / name
        path.write_bytes(contents)
        command = ("detect", "-m", self.model, "--threads", 1, *flags, path)
        return harness.lidkit(*command, stdout=os.devnull, repeats=repeats).seconds

    def speed(self, lines: list[str], seconds: float) -> float:
        return megabytes(lines) / max(seconds - self.start, 1e-3)

    def lines(self, lines: list[str]) -> float:
        return self.speed(lines, self.detect("lines.txt", "\n".join(lines).encode()))

    def log(self, lines: list[str]) -> float:
        rows = "\n".join(json.dumps({"text": line}, ensure_ascii=False) for line in lines)
        packed = gzip.compress(rows.encode(), compresslevel=1)
        return self.speed(lines, self.detect("log.jsonl.gz", packed, "--text-column", "text"))

    def library(self, lines: list[str]) -> float:
        table = harness.write("c.tsv", "label\ttext\n" + "".join(f"x\t{t}\n" for t in lines))
        return megabytes(lines) / harness.predict(self.model, table).seconds

    def python(self, lines: list[str]) -> float:
        path = harness.write("python.txt", "\n".join(lines))
        site = {"PYTHONPATH": str(BUILD / "python/site")}
        timing = harness.peer(from_python, self.model, path, environment=site)
        return megabytes(lines) / (timing or sys.exit("the Python package failed")).seconds


def main() -> None:
    subprocess.run(["make", "-s", "-C", BUILD, "python-package"], stdout=sys.stderr, check=True)
    items = [sentence[0] for sentence in harness.read_sentences(DATA / "dev/flores.tsv")]
    rows, sentences, documents = [], [], []
    for label, group in itertools.groupby(items, key=lambda item: item[1]):
        texts = [text for text, _ in group]
        rows += [f"{label}\t{text}\n" for text in texts[:TRAINING_SENTENCES_PER_LABEL]]
        sentences += texts[TRAINING_SENTENCES_PER_LABEL:]
        documents.append(" ".join(texts[TRAINING_SENTENCES_PER_LABEL:]))
    random.Random(1).shuffle(sentences)
    random.Random(1).shuffle(documents)
    non_latin = [text for text in sentences if len(text.encode()) > 1.6 * len(text)]
    data = harness.write("train.tsv", "label\ttext\n" + "".join(rows))

    pipelines.print_heading(
        f"Every plugin with {len(documents)} labels: MB/s on one thread",
        *["pipeline", "training", "one line", "command", "C", "Python"],
        *["non-Latin", "documents", "gzipped JSON Lines"],
    )
    for name in pipelines.PIPELINES:
        model, training = pipelines.train(name, data)
        timer = Timer(model, sentences)
        lines = repeat(sentences, timer.size)
        speeds = [timer.lines(lines), timer.library(lines), timer.python(lines)]
        speeds += [timer.lines(repeat(texts, timer.size)) for texts in (non_latin, documents)]
        times = map(harness.show_seconds, (training.seconds, timer.start))
        pipelines.print_row(name, *times, *(f"{s:.3g}" for s in [*speeds, timer.log(lines)]))


if __name__ == "__main__":
    main()
