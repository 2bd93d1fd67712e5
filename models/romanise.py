"""Writes Indian languages' words in Latin letters, as people type them, for romanised.ini.

    romanise.py CORPUS OUT

CORPUS is the unpacked corpus of the ready model. OUT gets a word<TAB>count list per language.
Unicode lays out these scripts alike, so one table by offset in the block serves them all.
"""

import re
import sys
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path

from word_counts import Frequencies, commonest_words, write_counts

BLOCKS = {
    **{"hi": 0x900, "mr": 0x900, "ne": 0x900, "bn": 0x980, "as": 0x980, "pa": 0xA00},
    **{"gu": 0xA80, "or": 0xB00, "ta": 0xB80, "te": 0xC00, "kn": 0xC80, "tcy": 0xC80, "ml": 0xD00},
}
DRAVIDIAN = {"ta", "te", "kn", "tcy", "ml"}
WORDS_PER_LANGUAGE = 60_000
KINDS = ("counts", "text", "words")


def by_offset(first: int, sounds: str) -> dict[int, str]:
    return dict(enumerate(sounds.split(), first))


# A capital is a sound whose spelling varies: a long vowel, a dental stop, or a nasal.
CONSONANTS = by_offset(
    0x15, "k kh g gh G ch chh j jh J t th d dh n T th D dh n n p ph b bh m y r r l l zh v sh sh s h"
)
VOWELS = by_offset(0x05, "a A i I u U ri li e e e ai o o o au")
VOWEL_SIGNS = by_offset(0x3E, "A i I u U ri ri e e e ai o o o au") | {0x4D: "", 0x57: "au"}
NASAL_SIGNS = {0x01: "M", 0x02: "M"}
NUKTA, WITH_NUKTA = 0x3C, {"j": "z", "ph": "f", "d": "r", "dh": "rh", "y": "Y"}
# Letters that only one script has, and that carry no vowel.
BARE_LETTERS = dict(zip("ൺൻർൽൾৎੰং", [*"nnrlltM", "ng"], strict=True))
ASSAMESE_CONSONANTS = {"ৰ": "r", "ৱ": "w"}
INHERENT = "@"

# Where a language's sounds differ from the table's: patterns and their replacements, in order.
SOUND_CHANGES = {
    "bn": [("(?<=[^aAiIuUeo@])[vy]", ""), ("v", "b"), ("y", "j"), ("^a(?![iu])", "@")],
    "ta": [
        *[("rr", "tr"), ("nr", "ndr"), ("chch", "C"), ("Jch", "nj"), ("ch", "s"), ("C", "ch")],
        *[("(?<=[aAiIuUeo@nlry])k(?!k)", "g"), ("(?<=[aAiIuUeo@n])t(?![tr])", "d"), ("mp", "mb")],
    ],
    "ml": [
        *[
            ("G[Gk]", "ng"),
            ("J(J|ch)?", "nj"),
            ("nt", "nd"),
            ("nr", "nt"),
            ("rr", "tt"),
            ("mp", "mb"),
        ],
        *[("(?<=[aAiIuUeo@])t(?![th])", "d"), ("(?<=[kTtpdDgj])$", "u"), ("TT", "T")],
    ],
}
SOUND_CHANGES["as"] = SOUND_CHANGES["bn"]


@dataclass(frozen=True)
class Habit:
    """One way to spell, and how often it is used."""

    share: float
    long_vowels: tuple[str, str, str]
    drops_silent: bool  # silent vowels inside a word, and a final nasal
    eastern_vowel: str  # the inherent vowel of Bengali and Assamese
    southern_dentals: tuple[str, str]


HABITS = [
    Habit(0.4, ("a", "i", "u"), True, "o", ("th", "d")),
    Habit(0.2, ("a", "i", "u"), False, "a", ("t", "d")),
    Habit(0.2, ("aa", "i", "u"), True, "o", ("t", "d")),
    Habit(0.2, ("aa", "ee", "oo"), False, "o", ("th", "dh")),
]


def sounds_of(word: str, language: str) -> str:
    sounds: list[str] = []
    for letter in word:
        offset = ord(letter) - BLOCKS[language]
        after_consonant = sounds[-1:] == [INHERENT]
        if letter in BARE_LETTERS:
            sounds.append(BARE_LETTERS[letter])
        elif consonant := CONSONANTS.get(offset) or ASSAMESE_CONSONANTS.get(letter):
            sounds += [consonant, INHERENT]
        elif offset in VOWEL_SIGNS and after_consonant:
            sounds[-1] = VOWEL_SIGNS[offset]
        elif offset == NUKTA and after_consonant:
            sounds[-2] = WITH_NUKTA.get(sounds[-2], sounds[-2])
        else:
            sounds.append(VOWELS.get(offset) or NASAL_SIGNS.get(offset, ""))
    spoken = "".join(sounds)
    for pattern, replacement in SOUND_CHANGES.get(language, []):
        spoken = re.sub(pattern, replacement, spoken)
    return spoken


def drop_silent_vowels(sounds: str, also_inside: bool) -> str:
    """Northern languages lose the inherent vowel at the end, and between two open syllables."""
    backwards = re.sub("^@(?=.*[aAiIuUeo@])", "", sounds[::-1])
    if also_inside:
        vowel, consonant = "[aAiIuUeo@]", "h?[^aAiIuUeo@M]"
        backwards = re.sub(f"({vowel}{consonant})@(?={consonant}M?{vowel})", r"\1", backwards)
        backwards = backwards.removeprefix("M")
    return backwards[::-1]


def spell(sounds: str, language: str, habit: Habit) -> str:
    southern = language in DRAVIDIAN
    if not southern and language != "or":
        sounds = drop_silent_vowels(sounds, habit.drops_silent)
    sounds = re.sub("M(?=[pbm]|$)" if southern else "M(?=[pb])", "m", sounds)
    sounds = re.sub("[AIU]$", lambda vowel: vowel[0].lower(), sounds).replace("chch", "ch")
    spellings = dict(zip("GJMY", "nnny", strict=True))
    spellings |= zip("AIU", habit.long_vowels, strict=True)
    spellings |= zip("TD", habit.southern_dentals if southern else "td", strict=True)
    spellings[INHERENT] = habit.eastern_vowel if language in ("bn", "as") else "a"
    return sounds.translate(str.maketrans(spellings)).replace("thth", "th")


def word_pattern(language: str) -> re.Pattern[str]:
    if language not in BLOCKS:
        return re.compile("[a-z]+")
    danda_and_digits = range(0x64, 0x70)
    letters = (chr(BLOCKS[language] + at) for at in range(0x80) if at not in danda_and_digits)
    return re.compile(f"[{''.join(letters)}]+")


def romanise(words: Frequencies, language: str) -> Frequencies:
    spellings: Frequencies = defaultdict(float)
    for word, frequency in words.items():
        if sounds := sounds_of(word, language):
            for habit in HABITS:
                spellings[spell(sounds, language, habit)] += frequency * habit.share
    return spellings


def main(corpus: Path, out: Path) -> None:
    for language in ["en", *BLOCKS]:
        sources = (path for kind in KINDS for path in corpus.glob(f"{kind}/*/{language}.*"))
        words = commonest_words(sources, word_pattern(language), WORDS_PER_LANGUAGE)
        label = language
        if language in BLOCKS:
            words, label = romanise(words, language), f"{language}-Latn"
        per_million = ((word, share * 1e6) for word, share in sorted(words.items()))
        write_counts(out / f"{label}.tsv", per_million)


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
