"""Adds to an unpacked corpus the variant spellings of variants.txt, as FOLDER/counts/variants.

Usage: variants.py FOLDER
"""

import re
import sys
from pathlib import Path

from spelling import read_rules, sample_spellings
from word_counts import commonest_words, write_counts

WORDS = 60_000
WORD = re.compile("[\u0386-\u03ce\u0620-\u064a\u066e-\u06d5]+")


def main(folder: Path) -> None:
    for language, rules in read_rules("variants.txt").items():
        sources = [path for path in folder.rglob(f"{language}.*") if ".Latn" not in path.name]
        spellings = sample_spellings(commonest_words(sources, WORD, WORDS), rules)
        counts = ((word, frequency * 1e8) for word, frequency in spellings.items())
        write_counts(folder / "counts" / "variants" / f"{language}.tsv", counts)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
