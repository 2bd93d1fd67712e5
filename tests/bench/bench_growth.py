"""How time and memory grow: with ten times the data, four times the labels, and a 100 MB line."""

import os
import string
from collections import defaultdict
from pathlib import Path

import harness
import pipelines
from harness import DATA, SOURCE, Timing

COPIES = 10
TEXTS_PER_LABEL = 8
TEXT_CHARACTERS = 60
LINE_BYTES = 100_000_000
TAGGER_BYTES_PER_WORD = 2000
TASKS = {
    "fire2015/train.conll": list(pipelines.PIPELINES),
    "sagt/train.conllu": ["tfidf, svm"],
    "ijelid/train.conll": ["tfidf, logistic"],
    "kenya5/train.tsv": ["sequence, feedforward"],
    "tatoeba8/train.tsv": ["count, naive-bayes"],
}


def rotate(text: str, by: int) -> str:
    """With its alphabet rotated, a text's words are as new as those of another language."""
    letters = string.ascii_lowercase
    return text.translate(str.maketrans(letters, letters[by:] + letters[:by]))


def enlarge(path: Path, copies: int) -> Path:
    sentences = harness.read_sentences(path)
    ending = "" if path.suffix == ".tsv" else "\n"
    rows = ["text\tlabel\n" if path.suffix == ".tsv" else "word\tlabel\n"]
    for copy in range(copies):
        for sentence in sentences:
            rows += [f"{rotate(text, copy)}\t{label}\n" for text, label in sentence] + [ending]
    enlarged = harness.scratch() / f"{copies}.tsv"
    enlarged.write_text("".join(rows))
    return enlarged


def many_labels(count: int) -> Path:
    """The starts of FLORES sentences in Latin letters; each rotation of a language is a label."""
    by_language = defaultdict(list)
    for text, label in zip(*harness.read_items(DATA / "dev/flores.tsv"), strict=True):
        by_language[label].append(text[:TEXT_CHARACTERS].lower())
    latin = [
        texts
        for texts in by_language.values()
        if sum(map(texts[0].count, string.ascii_lowercase)) > TEXT_CHARACTERS / 2
    ]
    rows = [
        f"l{label}\t{rotate(text, label // len(latin))}\n"
        for label in range(count)
        for text in latin[label % len(latin)][:TEXTS_PER_LABEL]
    ]
    return harness.write(f"labels-{count}.tsv", "label\ttext\n" + "".join(rows))


def cost(timing: Timing) -> str:
    return f"{harness.show_seconds(timing.seconds)}, {timing.peak_bytes / 1e6:.0f} MB"


def compare_growth(title: str, plugin: str, sizes: list[Path], most: float) -> None:
    steps = pipelines.TFIDF + pipelines.classifier(plugin, features="tfidf")
    config, model = harness.write("growth.ini", steps), harness.scratch() / "growth.lidkit"
    flags = ("-o", model, "--threads=1", "--quiet")
    small, large = (
        harness.lidkit("train", config, f"--set=data.train={data}", *flags, repeats=3)
        for data in sizes
    )
    small.seconds, large.seconds = small.processor_seconds, large.processor_seconds
    ratio = large.seconds / small.seconds
    verdict = harness.verdict(f"{most}x", ratio <= most)
    pipelines.print_row(f"{plugin}, {title}", cost(small), cost(large), f"{ratio:.1f}x", verdict)


def solvers() -> None:
    title = "Solvers on tfidf: processor time on one thread"
    pipelines.print_heading(title, "solver", "before", "after", "time", "target")
    labels = [many_labels(250), many_labels(1000)]
    compare_growth("250 to 1,000 labels", "logistic", labels, 20)
    compare_growth("250 to 1,000 labels", "crf", labels, 16)
    copies = [enlarge(DATA / "tasks/fire2015/train.conll", copies) for copies in (1, COPIES)]
    compare_growth("ten times fire2015", "svm", copies, 13)


def tagger_memory() -> None:
    pipelines.print_heading("best.ini on ijelid, two threads", "words", "cost", "a word", "target")
    config, model = SOURCE / "examples/code-mixed/best.ini", harness.scratch() / "tagger.lidkit"
    source = DATA / "tasks/ijelid/train.conll"
    for copies in (1, COPIES):
        words = copies * len(harness.read_items(source)[0])
        data = f"--set=data.train={enlarge(source, copies)}"
        timing = harness.lidkit("train", config, data, "-o", model, "--threads=2", "--quiet")
        each = timing.peak_bytes / words
        verdict = harness.verdict(f"{TAGGER_BYTES_PER_WORD} B", each <= TAGGER_BYTES_PER_WORD)
        pipelines.print_row(words, cost(timing), f"{each:.0f} B", verdict)


def every_pipeline() -> None:
    pipelines.print_heading("Training on ten times the data", "task", "pipeline", "1x", "10x")
    for task, names in TASKS.items():
        sizes = [enlarge(DATA / "tasks" / task, copies) for copies in (1, COPIES)]
        for name in names:
            costs = [cost(pipelines.train(name, data)[1]) for data in sizes]
            pipelines.print_row(Path(task).parent, name, *costs)


def long_line() -> None:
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
    solvers()
    tagger_memory()
    every_pipeline()
    long_line()
