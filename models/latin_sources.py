"""Adds to an unpacked corpus the words of languages as they are typed in Latin letters.

    latin_sources.py CORPUS FOLDER

Each list that it writes is `word<TAB>count`, in one of these folders of FOLDER/romanised:

    typed/SOURCE    what people wrote, less its English words
    mapped          the native words, spelled as people spelled them in the corpus's pairs
    sampled         the native words, spelled by the rules of spellings.txt
"""

import math
import re
import sys
import tempfile
import unicodedata
from collections import Counter, defaultdict
from pathlib import Path

import romanise
from spelling import read_rules, sample_spellings
from unpack import extract
from word_counts import Frequencies, commonest_words, count_words, read_folded, write_counts

NATIVE_WORDS = 40_000
NATIVE_WORD = re.compile("[\u0370-\u04ff\u0621-\u06d3\u0900-\u0963\u0970-\u0df4\uabc0-\uabed]+")
LATIN_WORD = re.compile("[a-z]+")
ARABIZI_WORD = re.compile("[a-z2356789]*[a-z][a-z2356789]*")
ARABIC_DIALECTS = {"ar.Latn-east": ["arz", "apc"], "ar.Latn-west": ["ary", "aeb", "arq"]}
# A language whose pairs cover less of its running words gets no mapped list.
LEAST_COVERAGE = 0.4
# Languages that drop the inherent vowel wherever they can.
CLIPPED = {"hi", "mr", "bn", "as", "pa", "gu"}
# Nigerian Pidgin has most of its words from English.
KEEPS_ENGLISH = {"pcm"}
FOREIGN_SHARE = 0.3
UNLISTED_SHARE = 0.3


def native_words(folder: Path, languages: list[str]) -> Frequencies:
    sources = (
        path
        for language in languages
        for path in folder.rglob(f"{language}.*")
        if ".Latn" not in path.name
    )
    return commonest_words(sources, NATIVE_WORD, NATIVE_WORDS)


def as_rules_read(word: str, name: str) -> str:
    if name in romanise.BLOCKS:
        sounds = romanise.sounds_of(word, name)
        return romanise.drop_silent_vowels(sounds) if name in CLIPPED else sounds
    if name == "el":
        word = unicodedata.normalize("NFD", word)
    return "".join(letter for letter in word if not unicodedata.combining(letter))


def sampled_words(folder: Path) -> dict[str, Frequencies]:
    sampled = {}
    for name, rules in read_rules("spellings.txt").items():
        words: Frequencies = defaultdict(float)
        for word, frequency in native_words(folder, ARABIC_DIALECTS.get(name, [name])).items():
            words[as_rules_read(word, name)] += frequency
        spellings = sample_spellings(words, rules).items()
        latin = {word: frequency for word, frequency in spellings if word.isascii()}
        sampled[name if "." in name else f"{name}.Latn"] = latin
    return sampled


def mapped_words(folder: Path, pairs: Path) -> dict[str, Frequencies]:
    mapped = {}
    for name in sorted({path.stem for path in pairs.glob("*/*")}):
        spellings: dict[str, Counter[str]] = defaultdict(Counter)
        for path in sorted(pairs.glob(f"*/{name}.tsv")):
            for native, roman, count in (line.split("\t") for line in read_folded(path)):
                spellings[native][roman] += int(count)
        words: Frequencies = defaultdict(float)
        for native, frequency in native_words(folder, [name.split(".")[0]]).items():
            for roman, times in spellings[native].items():
                words[roman] += frequency * times / spellings[native].total()
        if sum(words.values()) >= LEAST_COVERAGE:
            mapped[name] = words
    return mapped


class NativeModel:
    """How likely a language is to use a word: by its lists, or else by trigrams of letters."""

    def __init__(self, lists: list[Frequencies]) -> None:
        self.lists = lists
        self.grams: Frequencies = defaultdict(float)
        for words in lists:
            for word, frequency in words.items():
                weight = math.sqrt(frequency * 1e6)
                for trigram in self.trigrams(word):
                    self.grams[trigram] += weight
                    self.grams[trigram[:2]] += weight

    @staticmethod
    def trigrams(word: str) -> list[str]:
        return [f"  {word} "[at : at + 3] for at in range(len(word) + 1)]

    def probability(self, word: str) -> float:
        listed = sum(words.get(word, 0) for words in self.lists) / len(self.lists)
        spelled = math.prod(
            (self.grams[trigram] + 1) / (self.grams[trigram[:2]] + 30)
            for trigram in self.trigrams(word)
        )
        return (1 - UNLISTED_SHARE) * listed + UNLISTED_SHARE * spelled


def without_foreign(counts: Frequencies, native: NativeModel, foreign: Frequencies) -> Frequencies:
    """Keeps of each word's count the share that is likely to be the language's own."""
    kept = {}
    for word, count in counts.items():
        if word in foreign:
            own = (1 - FOREIGN_SHARE) * native.probability(word)
            count *= own / (own + FOREIGN_SHARE * foreign[word])
        if count >= 0.5:
            kept[word] = count
    return kept


def write_typed(folder: Path, packed: Path, spelled: list[tuple[str, Frequencies]]) -> None:
    wordfreq = folder / "counts" / "wordfreq"
    english = commonest_words([wordfreq / "en.tsv"], LATIN_WORD, NATIVE_WORDS)
    # North African Arabic mixes with French as well.
    with_french = commonest_words(
        [wordfreq / "en.tsv", wordfreq / "fr.tsv"], LATIN_WORD, NATIVE_WORDS
    )
    sources: dict[str, list[Path]] = defaultdict(list)
    for path in sorted([*packed.glob("text/*/*"), *packed.glob("counts/*/*")]):
        sources[path.name.split(".")[0]].append(path)
    for language, paths in sources.items():
        native = NativeModel([words for name, words in spelled if name.startswith(f"{language}.")])
        word, foreign = (ARABIZI_WORD, with_french) if language == "ar" else (LATIN_WORD, english)
        for path in paths:
            counts = count_words(path, word)
            if language not in KEEPS_ENGLISH:
                counts = without_foreign(counts, native, foreign)
            write_ranked(folder / "romanised" / "typed" / path.parent.name, path.stem, counts, 1)


def write_ranked(folder: Path, name: str, words: Frequencies, scale: float) -> None:
    ranked = sorted(words, key=words.__getitem__, reverse=True)
    write_counts(folder / f"{name}.tsv", ((word, words[word] * scale) for word in ranked))


def main(corpus: Path, folder: Path) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        extract(corpus / "romanised.tar.zst", Path(scratch))
        packed = Path(scratch, "romanised")
        mapped, sampled = mapped_words(folder, packed / "pairs"), sampled_words(folder)
        write_typed(folder, packed, [*mapped.items(), *sampled.items()])
    for kind, lists in ("mapped", mapped), ("sampled", sampled):
        for name, words in lists.items():
            write_ranked(folder / "romanised" / kind, name, words, 1e7)


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2]))
