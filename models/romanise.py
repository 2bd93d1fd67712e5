"""Reads the words of Indian languages as sounds, which the rules of spellings.txt then spell.

Unicode lays out these scripts alike, so one table by offset in the block serves them all.
"""

import re

BLOCKS = {
    **{"hi": 0x900, "mr": 0x900, "ne": 0x900, "bn": 0x980, "as": 0x980, "pa": 0xA00},
    **{"gu": 0xA80, "or": 0xB00, "ta": 0xB80, "te": 0xC00, "kn": 0xC80, "tcy": 0xC80, "ml": 0xD00},
}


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


def drop_silent_vowels(sounds: str) -> str:
    """Northern languages lose the inherent vowel at the end, and between two open syllables."""
    backwards = re.sub("^@(?=.*[aAiIuUeo@])", "", sounds[::-1])
    vowel, consonant = "[aAiIuUeo@]", "h?[^aAiIuUeo@M]"
    backwards = re.sub(f"({vowel}{consonant})@(?={consonant}M?{vowel})", r"\1", backwards)
    return backwards.removeprefix("M")[::-1]
