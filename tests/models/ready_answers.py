"""Reads this folder's tables, and asks the ready model."""

from pathlib import Path


def read_rows(name):
    lines = (Path(__file__).parent / name).read_text().split("\n")
    return [line.split("\t") for line in lines if line and not line.startswith("#")][1:]


def detect(lidkit, texts, *flags):
    """A (label, confidence) pair for each text, which may be bytes."""
    lines = b"".join((t if isinstance(t, bytes) else t.encode()) + b"\n" for t in texts)
    rows = [line.split("\t") for line in lidkit("detect", *flags, stdin=lines).splitlines()]
    return [(label, float(confidence)) for label, confidence in rows]


def labels(lidkit, texts, *flags):
    return [label for label, _ in detect(lidkit, texts, *flags)]
