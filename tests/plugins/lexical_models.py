"""Trains a model that counts words, on real or invented languages, and asks it."""

import json
import random

LATIN, CYRILLIC, GREEK = "abcdefghiklmnoprstuv", "абвгдежзиклмнопрстуя", "αβγδεζηθικλμνξοπρτυω"


def train(lidkit, section, data="lists"):
    lidkit.write("model.ini", f"[data]\ntrain = {data}\n[classifier it]\n{section}\n")
    lidkit("train", "model.ini", "-o", "model.lidkit")


def confidences(lidkit, texts, *flags):
    """For each text, a confidence per label."""
    command = ("detect", "-m", "model.lidkit", "--top", 9, "--json", *flags)
    lines = lidkit(*command, stdin="\n".join(texts) + "\n").splitlines()
    return [{top["label"]: top["confidence"] for top in json.loads(line)["top"]} for line in lines]


def labels(lidkit, texts, *flags):
    return [max(row, key=row.get) for row in confidences(lidkit, texts, *flags)]


def invent_words(letters, count, seed):
    """Distinct words, the commonest first, from syllables that each seed draws for itself."""
    generator = random.Random(seed)
    syllables = ["".join(generator.choices(letters, k=generator.randint(2, 3))) for _ in range(80)]
    words = {}
    while len(words) < count:
        words["".join(generator.choices(syllables, k=min(1 + len(words) // 20, 3)))] = None
    return list(words)


def write_ranked(lidkit, name, words):
    """With counts that follow Zipf's law."""
    rows = (f"{word}\t{1_000_000 // rank}\n" for rank, word in enumerate(words, 1))
    lidkit.write(f"lists/{name}.tsv", "".join(rows))
