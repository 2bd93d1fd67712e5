"""Samples the ways in which people spell a word, by the rules of a file such as spellings.txt."""

import random
import re
from collections import defaultdict
from pathlib import Path

from word_counts import Frequencies

# A word's frequency is shared among this many spellings; a common word gets more of them.
FEWEST_SAMPLES, MOST_SAMPLES = 3, 200

Rule = tuple[str, list[str]]


def weighted(spellings: list[str]) -> list[str]:
    """Repeats each spelling as often as its weight says."""
    choices = []
    for spelling in spellings:
        letters, _, weight = spelling.partition("*")
        choices += [letters.strip("-")] * int(weight or 1)
    return choices


def read_rules(name: str) -> dict[str, list[Rule]]:
    rules: dict[str, list[Rule]] = defaultdict(list)
    names: list[str] = []
    for line in Path(__file__).with_name(name).read_text(encoding="utf-8").split("\n"):
        if heading := re.fullmatch(r"\[([\w. -]+)\]", line):
            names = heading[1].split()
        elif line and not line.startswith("#"):
            pattern, *spellings = line.split()
            for language in names:
                rules[language].append((pattern, weighted(spellings)))
    return rules


def sample_spellings(words: Frequencies, rules: list[Rule]) -> Frequencies:
    chance = random.Random(0)
    piece = re.compile("".join(f"({pattern})|" for pattern, _ in rules) + ".")
    spellings: Frequencies = defaultdict(float)
    for word, frequency in words.items():
        count = min(MOST_SAMPLES, FEWEST_SAMPLES + int(frequency * 1e5))
        pieces = (
            chance.choices(rules[found.lastindex - 1][1] if found.lastindex else found[0], k=count)
            for found in piece.finditer(word)
        )
        for spelling in map("".join, zip(*pieces, strict=True)):
            spellings[spelling] += frequency / count
    return spellings
