"""Builds and runs the detectors that the ready model is compared with."""

import functools
import importlib.util
import os
import time
from pathlib import Path

import harness
from dev_sets import Items, mean_accuracy, write_lines
from harness import Argument, Table, Timing

ELDC_LANGUAGES = (
    "am,ar,az,be,bg,bn,ca,cs,da,de,el,en,es,et,eu,fa,fi,fr,gu,he,hi,hr,hu,hy,is,it,ja,ka,kn,ko,ku,"
    "lo,lt,lv,ml,mr,ms,nl,nb,or,pa,pl,pt,ro,ru,sk,sl,sq,sr,sv,ta,te,th,tl,tr,uk,ur,vi,yo,zh"
)
# Without these, CLD2 spends most of its time on short lines in malloc.
CLD2_SETTINGS = {"MALLOC_TRIM_THRESHOLD_": "100000000", "MALLOC_TOP_PAD_": "10000000"}
PEER_TAGS = {"no": "nb", "iw": "he", "zh-Hant": "zh"}


def package_folder(name: str) -> Path | None:
    spec = importlib.util.find_spec(name)
    return Path(spec.origin).parent if spec and spec.origin else None


def build_peer(name: str, *inputs: Argument) -> Path | None:
    """Peers are compiled for this very processor, which lidkit is not."""
    program = harness.scratch() / name
    source = Path(__file__).with_name("peers") / f"{name}.cc"
    compiler = ("c++", "-O3", "-march=native", "-o", program, source)
    return program if harness.peer_command(*compiler, *inputs) else None


@functools.cache
def eldc() -> Path | None:
    sources = package_folder("eldc")
    return sources and build_peer("eldc", "-x", "c", sources / "eldc_lib.c")


@functools.cache
def cld2() -> Path | None:
    return build_peer("cld2", "-Wl,--no-as-needed", "-lcld2_full", "-lcld2")


def lingua(path: str, one_thread: bool) -> dict[str, list[str] | float]:
    """Its time leaves out the loading of its models, which varies by seconds."""
    from lingua import LanguageDetectorBuilder

    detector = LanguageDetectorBuilder.from_all_languages().with_preloaded_language_models().build()
    texts = Path(path).read_text().split("\n")[:-1]
    start = time.perf_counter()
    if one_thread:
        found = [detector.detect_language_of(text) for text in texts]
    else:
        found = detector.detect_languages_in_parallel_of(texts)
    return {
        "seconds": time.perf_counter() - start,
        "answers": [each.iso_code_639_1.name.lower() if each else "und" for each in found],
    }


def peer_accuracy(items: Items, program: Path | None) -> float | None:
    lines = write_lines(items)
    timing = program and harness.peer_command(program, stdin=lines, environment=CLD2_SETTINGS)
    if not timing:
        return None
    return mean_accuracy(items, [PEER_TAGS.get(tag, tag) for tag in timing.output.splitlines()])


def time_peer(
    program: Path | None, lines: Path, *arguments: str, repeats: int = 3
) -> Timing | None:
    options = {"stdin": lines, "stdout": os.devnull, "environment": CLD2_SETTINGS}
    return program and harness.peer_command(program, *arguments, repeats=repeats, **options)


def time_detect(path: Path, *flags: str, threads: int = 1) -> Timing:
    options = {"stdout": os.devnull, "repeats": 3}
    return harness.lidkit("detect", "--threads", threads, *flags, path, **options)


def compare_documents(title: str, ours: Timing, lines: Path, *for_cld2: str, target: float) -> None:
    table = Table(f"{title}: one thread, whole process")
    table.speed("CLD2", ours, time_peer(cld2(), lines, *for_cld2), target)
    table.speed("eldc, which reads only the first 1,000 bytes", ours, time_peer(eldc(), lines))
