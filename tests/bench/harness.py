"""Times lidkit and its peers, and prints them side by side as Markdown tables.

A benchmark is a script, bench_TOPIC.py, whose top-level list PEERS names the PyPI packages that it
needs. A peer that is missing or fails gives None, which a table reports in place of a ratio.
"""

import atexit
import functools
import inspect
import json
import os
import shutil
import subprocess
import sys
import tempfile
import textwrap
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

SOURCE = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("LIDKIT_BUILD", SOURCE / "build")).resolve()
DATA = Path(os.environ.get("LIDKIT_DATA", SOURCE.parent / "shared" / "data")).resolve()
LIDKIT = BUILD / ".libs" / "lidkit"

Environment = dict[str, str]
Argument = str | int | float | Path


@dataclass
class Timing:
    seconds: float
    peak_bytes: int = 0
    output: str = ""  # what the command printed
    values: dict[str, Any] = field(default_factory=dict)  # what a peer or `predict` reported
    processor_seconds: float = 0  # of a whole process, summed over its threads


@functools.cache
def scratch() -> Path:
    """A folder that lasts as long as the script."""
    folder = Path(tempfile.mkdtemp(prefix="lidkit-bench-"))
    atexit.register(shutil.rmtree, folder)
    return folder


def write(name: str, text: str) -> Path:
    """Writes a scratch file, such as a config, without the text's indentation."""
    path = scratch() / name
    path.write_text(textwrap.dedent(text).lstrip("\n"))
    return path


def read_sentences(path: Path) -> list[list[tuple[str, str]]]:
    """The (text, label) items of a task's file by sentence; a TSV row is a sentence of one item."""
    text = path.read_text()
    if path.suffix == ".tsv":
        rows = [line.split("\t") for line in text.split("\n")[1:] if line]
        return [[(row[1], row[0])] for row in rows]
    blocks = [[line.split("\t") for line in b.split("\n") if line] for b in text.split("\n\n")]
    if path.suffix == ".conll":
        return [[(row[0], row[-1]) for row in block] for block in blocks if block]
    return [
        [(row[1], row[9].split("CSID=")[1].split("|")[0]) for row in block if row[0].isdigit()]
        for block in blocks
        if block
    ]


def read_items(path: Path) -> tuple[list[str], list[str]]:
    """The texts and the labels of a task's file."""
    items = [item for sentence in read_sentences(path) for item in sentence]
    return [text for text, _ in items], [label for _, label in items]


def run(
    *command: Argument,
    stdin: Path | None = None,
    stdout: Path | str | None = None,
    environment: Environment | None = None,
    repeats: int = 1,
) -> Timing:
    """Times a whole process, the quickest of `repeats` runs. Pass os.devnull to drop its output."""
    # These two would pin OpenBLAS to kernels that may not be its best here.
    pinned = ("OPENBLAS_CORETYPE", "OPENBLAS_L2_SIZE")
    variables = {name: value for name, value in os.environ.items() if name not in pinned}
    report, output = scratch() / "measured", scratch() / "output"
    timings = []
    for _ in range(repeats):
        with open(stdin or os.devnull, "rb") as source, open(stdout or output, "wb") as sink:
            subprocess.run(
                [BUILD / "tests" / "bench" / "measure", report, *map(str, command)],
                stdin=source,
                stdout=sink,
                env=variables | (environment or {}),
                check=True,
            )
        seconds, processor, peak = report.read_text().split()
        printed = "" if stdout else output.read_text()
        timings.append(Timing(float(seconds), int(peak), printed, {}, float(processor)))
    return min(timings, key=lambda timing: timing.seconds)


def lidkit(*arguments: Argument, **options: Any) -> Timing:
    """Times the built command; the options are those of `run`."""
    return run(LIDKIT, *arguments, environment={"LD_LIBRARY_PATH": str(LIDKIT.parent)}, **options)


def predict(model: Path, data: Path, threads: int = 1) -> Timing:
    """The time of one pass over a labelled file with the model loaded; values: items, accuracy.

    With 0 threads, each sentence is a call of its own.
    """
    timing = run(BUILD / "tests" / "bench" / "predict", model, data, threads)
    timing.values = json.loads(timing.output)
    timing.seconds = timing.values["seconds"]
    return timing


def peer_command(*command: Argument, **options: Any) -> Timing | None:
    """Like `run`, for a program that may be missing."""
    try:
        return run(*command, **options)
    except subprocess.CalledProcessError:
        print(f"The peer {command[0]} did not run.", file=sys.stderr)
        return None


def peer(function: Callable[..., dict[str, Any]], *arguments: Any, **options: Any) -> Timing | None:
    """Calls a script's function, which imports its peer, in a fresh Python.

    The arguments travel as JSON, with paths as strings. The dictionary that the function returns
    becomes `values`; its "seconds", if any, replaces the time of the whole process.
    """
    script, result = Path(inspect.getfile(function)), scratch() / "result.json"
    code = (
        f"import json, sys; sys.path.insert(0, {str(script.parent)!r}); import {script.stem}\n"
        f"values = {script.stem}.{function.__name__}(*json.loads(sys.argv[1]))\n"
        f"with open({str(result)!r}, 'w') as file: json.dump(values, file)"
    )
    timing = peer_command(sys.executable, "-c", code, json.dumps(arguments, default=str), **options)
    if timing:
        timing.values = json.loads(result.read_text())
        timing.seconds = timing.values.get("seconds", timing.seconds)
    return timing


def seconds_per_call(action: Callable[[], object], at_least: float = 1.0) -> float:
    """The mean time of a call, over enough calls to last `at_least` seconds; 0 calls it once."""
    start, calls = time.perf_counter(), 0
    while calls == 0 or time.perf_counter() - start < at_least:
        action()
        calls += 1
    return (time.perf_counter() - start) / calls


def part(timing: Timing | None, key: str) -> Timing | None:
    """A peer's timing with the seconds that it reported under `key`."""
    return timing and Timing(timing.values[key], timing.peak_bytes, values=timing.values)


def show_seconds(seconds: float) -> str:
    return f"{seconds:.2f} s" if seconds >= 1 else f"{seconds * 1000:.3g} ms"


class Table:
    """Prints its heading at once and each row as it is added."""

    def __init__(self, title: str, peer_name: str = "peer") -> None:
        print(f"\n### {title}\n")
        self.row("", "lidkit", peer_name, "ratio", "target")
        self.row(*["---"] * 5)

    def row(self, name: str, ours: str, theirs: str = "", ratio: str = "", goal: str = "") -> None:
        print(f"| {name:<44} | {ours:>10} | {theirs:>12} | {ratio:>7} | {goal:<22} |", flush=True)

    def ratio(
        self,
        name: str,
        ours: float,
        theirs: float | None,
        show: Callable[[float], str],
        target: float | None = None,
    ) -> None:
        """A cost, such as time. The ratio is the peer's over lidkit's; `target` is its least."""
        if theirs is None:
            self.row(name, show(ours), "did not run", goal=f"{target:g}x" if target else "")
            return
        goal = verdict(f"{target:g}x", theirs / ours >= target) if target else ""
        self.row(name, show(ours), show(theirs), f"{theirs / ours:.1f}x", goal)

    def speed(
        self, name: str, ours: Timing, theirs: Timing | None, target: float | None = None
    ) -> None:
        self.ratio(name, ours.seconds, theirs.seconds if theirs else None, show_seconds, target)

    def memory(
        self, name: str, ours: Timing, theirs: Timing | None, target: float | None = None
    ) -> None:
        peak = theirs.peak_bytes if theirs else None
        self.ratio(name, ours.peak_bytes, peak, lambda size: f"{size / 1e6:.0f} MB", target)

    def score(
        self, name: str, ours: float, theirs: float | None = None, at_least: float | None = None
    ) -> None:
        """An accuracy or the like, where more is better."""
        goal = "" if at_least is None else verdict(f"{at_least:.4f}", ours >= at_least)
        self.row(name, f"{ours:.4f}", "" if theirs is None else f"{theirs:.4f}", goal=goal)

    def error(self, name: str, ours: float, at_most: float | None = None) -> None:
        """An error rate or the like, where less is better."""
        goal = "" if at_most is None else verdict(f"{at_most:g}", ours <= at_most)
        self.row(name, f"{ours:.4f}", goal=goal)


def verdict(target: str, met: bool) -> str:
    return f"{target}: {'met' if met else 'MISSED'}"
