"""Writes the tables of disguised letters, and the library's table of character references.

Usage: generate.py confusables.txt, the data file of Unicode's UTS #39. The rest comes from Python's
copies of the Unicode Character Database and of HTML's list of references.
"""

import html
import html.entities
import re
import sys
import textwrap
import unicodedata
from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path

HERE = Path(__file__).parent
ALPHABETS = ["LATIN", "GREEK", "CYRILLIC", "ARMENIAN"]  # as in look-alikes.c
END_OF_ALPHABETS = 0x590
STYLED = re.compile(
    r"(?:LATIN (?:CAPITAL )?LETTER SMALL (CAPITAL)"
    r"|(?:NEGATIVE )?(?:CIRCLED|SQUARED|PARENTHESIZED) LATIN (CAPITAL|SMALL) LETTER) ([A-Z])"
)
# Fonts lack the small capitals of these, so text generators borrow other letters.
BORROWED_SMALL_CAPITALS = {"ғ": "f", "ǫ": "q"}


def array(declaration: str, items: Iterable[str]) -> str:
    indent = " " * 4
    rows = textwrap.fill(", ".join(items), 100, initial_indent=indent, subsequent_indent=indent)
    return f"\nstatic const {declaration} = {{\n{rows}}};\n"


def write(path: Path, source: str, *arrays: str) -> None:
    heading = f"/* Written by plugins/common/prose/generate.py from {source}. */\n"
    path.write_text(heading + "".join(arrays), encoding="utf-8")


def write_references() -> None:
    """A name that needs no semicolon is there twice. Of two characters, the first is kept."""
    codes = {name: ord(text[0]) for name, text in html.entities.html5.items()}
    windows = (html.unescape(f"&#{code};") for code in range(0x80, 0xA0))
    write(
        HERE / "../../../lib/markup/references.inc",
        "the HTML standard",
        array("Entity entities[]", (f'{{"{name}",{codes[name]}}}' for name in sorted(codes))),
        array("uint16_t windows_characters[]", (str(ord(text)) for text in windows)),
    )


def write_styled_letters() -> None:
    plain = dict(BORROWED_SMALL_CAPITALS)
    for letter in map(chr, range(0x20000)):
        if found := STYLED.fullmatch(unicodedata.name(letter, "")):
            plain[letter] = found[3] if found[2] == "CAPITAL" else found[3].lower()
    rows = (f"{{0x{ord(letter):X},'{plain[letter]}'}}" for letter in sorted(plain))
    write(HERE / "styled-letters.inc", "Unicode's names", array("Styled styled_letters[]", rows))


def read_prototypes(confusables: Path) -> dict[int, str]:
    prototypes = {}
    for line in confusables.read_text(encoding="utf-8-sig").split("\n"):
        if ";" in line.split("#")[0]:
            source, target = line.split(";")[:2]
            prototypes[int(source, 16)] = "".join(chr(int(code, 16)) for code in target.split())
    return prototypes


def is_usual(letter: str, alphabet: str) -> bool:
    """Latin and Greek have phonetic and archaic letters, into which no word should be turned."""
    base = unicodedata.normalize("NFD", letter)[0].lower()
    if alphabet == "GREEK":
        return "α" <= base <= "ω"
    return alphabet != "LATIN" or base.isascii() or base in "æəɛ"


def write_look_alikes(confusables: Path) -> None:
    prototypes = read_prototypes(confusables) | dict.fromkeys(map(ord, "кκ"), "k")
    letters: dict[str, tuple[str, str, bool]] = {}
    alikes: dict[tuple[str, bool], dict[str, int]] = defaultdict(dict)
    for letter in map(chr, range(END_OF_ALPHABETS)):
        alphabet = unicodedata.name(letter, "-").split()[0]
        if alphabet in ALPHABETS and letter.isalpha():
            skeleton = unicodedata.normalize("NFD", letter).translate(prototypes)
            letters[letter] = alphabet, skeleton, letter.isupper()
            if is_usual(letter, alphabet):
                alikes[skeleton, letter.isupper()].setdefault(alphabet, ord(letter))
    rows = []
    for letter, (alphabet, skeleton, is_upper) in letters.items():
        codes = alikes[skeleton, is_upper] | {alphabet: ord(letter)}
        if len(codes) > 1:
            rows.append(f"[{ord(letter)}]={{{','.join(str(codes.get(a, 0)) for a in ALPHABETS)}}}")
    write(
        HERE / "look-alikes.inc",
        "confusables.txt, © Unicode, Inc",
        array("uint16_t look_alikes[END_OF_ALPHABETS][ALPHABET_COUNT]", rows),
    )


if __name__ == "__main__":
    write_references()
    write_styled_letters()
    write_look_alikes(Path(sys.argv[1]))
