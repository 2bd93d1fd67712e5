"""How many right answers stay right after a change that leaves the text's language as it was.

`python3 steadiness.py [MODEL]` measures the tuning halves, and shows some failures of each kind.
"""

import random
import sys
import unicodedata
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass

from dev_sets import Half, Items, detect, reporting_half, tuning_half
from harness import Table

# fmt: off
OPENINGS = (
    "By the way,", "To be honest,", "Oh my god,", "Just saying:", "Good morning!", "Fun fact:",
    "Long story short,", "Sorry guys,", "I mean,", "You know what,", "Breaking news:", "Anyway,",
    "Quick question:", "No offence, but", "Guess what!", "For the record,", "Hey everyone,",
    "Believe it or not,", "Please note:", "In my opinion", "Well, actually", "Thank you!",
    "Happy birthday!", "Last but not least,", "First of all,", "Wait a minute,", "okay so",
    "not gonna lie", "Just so you know,", "Heads up:",
)
CLOSINGS = (
    "Thanks in advance!", "Best regards", "you know", "Have a nice day!", "Oh well.", "Read more",
    "just kidding", "Let me know.", "What a joke!", "No comment.", "See you soon!", "for real",
    "Good luck!", "I love it", "Never mind.", "Stay tuned!", "Link in bio", "Who knows?",
    "That's life.", "by the way", "So true!", "Click here", "End of story.", "if you ask me",
    "Sent from my phone", "Thank you so much", "All rights reserved.", "no way", "Well done!",
    "as usual",
)
FILMS = (
    "The Dark Knight", "Back to the Future", "Gone with the Wind", "Pulp Fiction", "Star Wars",
    "The Lord of the Rings", "Saving Private Ryan", "Finding Nemo", "Home Alone", "Fight Club",
    "Beauty and the Beast", "The Sound of Music", "Pretty Woman", "Black Swan", "Toy Story",
    "No Time to Die", "A Beautiful Mind", "Dead Poets Society", "The Lion King", "Inside Out",
    "Lost in Translation", "Catch Me If You Can", "The Truman Show", "Blade Runner", "Get Out",
    "Pirates of the Caribbean", "Little Women", "Good Will Hunting", "The Green Mile", "Die Hard",
)
NAMES = (
    "Maria Callas", "Nelson Mandela", "Wisława Szymborska", "Hayao Miyazaki", "Frida Kahlo",
    "Astrid Lindgren", "Orhan Pamuk", "Chinua Achebe", "Johan Cruyff", "Édith Piaf", "Ravi Shankar",
    "Günter Grass", "Fernando Pessoa", "Jane Austen", "Béla Bartók", "Lagos", "Tampere", "Kraków",
    "Stuttgart", "São Paulo", "Marseille", "Surabaya", "Eindhoven", "Los Angeles", "Bologna",
)
SHORTCODES = (
    ":smile:", ":thumbs_up:", ":fire:", ":face_with_tears_of_joy:", ":sparkles:", ":thinking_face:",
    ":folded_hands:", ":white_check_mark:", ":see_no_evil:", ":rocket:", ":clapping_hands:",
    ":slightly_smiling_face:", ":heart_eyes:", ":rolling_on_the_floor_laughing:", ":sunglasses:",
    ":crying_cat:", ":warning:", ":hot_beverage:", ":man_shrugging:", ":sun_behind_cloud:",
)
# By the first word of their letters' Unicode names. Han comes twice, having the most to gain.
QUOTATIONS = (
    ("CJK", "中华人民共和国国家统计局"), ("CJK", "千里之行始於足下"), ("CJK", "北京大学图书馆"),
    ("CJK", "今天天气很好我们去公园吧"), ("CJK", "東京都の天気予報です"), ("CJK", "香港國際機場"),
    ("HANGUL", "서울특별시 강남구 도서관"), ("HANGUL", "오늘도 좋은 하루 보내세요"),
    ("CYRILLIC", "Война и мир"), ("CYRILLIC", "Московский государственный университет"),
    ("CYRILLIC", "Щиро дякую за допомогу"), ("GREEK", "γνῶθι σεαυτόν"),
    ("GREEK", "Εθνική Βιβλιοθήκη της Ελλάδος"), ("ARABIC", "ألف ليلة وليلة"),
    ("ARABIC", "دانشگاه تهران"), ("HEBREW", "האוניברסיטה העברית בירושלים"),
    ("DEVANAGARI", "भारतीय रेल की समय सारणी"), ("THAI", "กรุงเทพมหานครยินดีต้อนรับ"),
    ("TAMIL", "யாதும் ஊரே யாவரும் கேளிர்"), ("GEORGIAN", "კეთილი იყოს თქვენი მობრძანება"),
    ("ETHIOPIC", "አዲስ አበባ ዩኒቨርሲቲ"), ("LATIN", "United Nations General Assembly"),
    ("LATIN", "Médecins sans frontières"), ("LATIN", "New York Times"),
)
# fmt: on

Change = Callable[[str, str, random.Random], str]  # of a text in a language


def insert(text: str, words: str, generator: random.Random) -> str:
    """Between two words, or two characters where there are no spaces."""
    spaces = [at for at, character in enumerate(text) if character == " "]
    at = generator.choice(spaces) if spaces else len(text) // 2
    return f"{text[:at]} {words} {text[at:].lstrip()}"


def upper(text: str, language: str) -> str:
    return (text.replace("i", "İ") if language in ("az", "tr") else text).upper()


def lower(text: str, language: str) -> str:
    return (text.replace("I", "ı") if language in ("az", "tr") else text).replace("İ", "i").lower()


def title_case(text: str, language: str) -> str:
    return " ".join(upper(word[:1], language) + word[1:] for word in text.split(" "))


def add_lower_case_film(text: str, language: str, generator: random.Random) -> str:
    return insert(lower(text, language), generator.choice(FILMS).lower(), generator)


def add_names(text: str, _: str, generator: random.Random) -> str:
    first, second, last = generator.sample(NAMES, 3)
    return f"{first} {insert(text, second, generator)} {last}"


def add_shortcodes(text: str, _: str, generator: random.Random) -> str:
    return " ".join([text, *generator.sample(SHORTCODES, generator.randint(1, 3))])


def add_other_script(text: str, _: str, generator: random.Random) -> str:
    scripts = {unicodedata.name(letter, "?").split()[0] for letter in set(text) if letter.isalpha()}
    foreign = [words for script, words in QUOTATIONS if script not in scripts]
    return insert(text, generator.choice(foreign), generator)


SENTENCE_CHANGES: dict[str, Change] = {
    "an English phrase before": lambda text, _, generator: f"{generator.choice(OPENINGS)} {text}",
    "an English phrase after": lambda text, _, generator: f"{text} {generator.choice(CLOSINGS)}",
    "a film title inside": lambda text, _, rng: insert(text, rng.choice(FILMS), rng),
    "a film title inside, all in lower case": add_lower_case_film,
    "with three names": add_names,
    "in capitals": lambda text, language, _: upper(text, language),
    "in title case": lambda text, language, _: title_case(text, language),
    "with emoji shortcodes": add_shortcodes,
}


@dataclass
class Outcome:
    name: str
    target: float
    count: int
    failures: list[tuple[str, str, str]]  # the label, the answer and the changed text

    @property
    def share(self) -> float:
        return 1 - len(self.failures) / self.count


def answered_rightly(items: Items, model: str) -> Items:
    answers = detect(items, model=model)
    return [item for item, (answer, _) in zip(items, answers, strict=True) if answer == item[1]]


def apply(name: str, change: Change, items: Items, model: str, target: float) -> Outcome:
    """Texts that stay as they were, as in a script without capitals, do not count."""
    changed = [
        (new, label)
        for text, label in items
        # A generator for each text gives every model the same changes.
        if (new := change(text, label, random.Random(text))) != text
    ]
    failures = [
        (label, answer, text)
        for (text, label), (answer, _) in zip(changed, detect(changed, model=model), strict=True)
        if answer != label
    ]
    return Outcome(name, target, len(changed), failures)


def measure(half: Half, model: str = "ready") -> Iterator[Outcome]:
    short = [
        (text, label)
        for text, label in half("lingua-sentences")
        if label != "en" and 5 <= len(text.split()) <= 9
    ]
    sentences = answered_rightly(short, model)
    for name, change in SENTENCE_CHANGES.items():
        yield apply(name, change, sentences, model, 0.98)
    paragraphs = answered_rightly(half("udhr"), model)
    yield apply("udhr, with words of another script", add_other_script, paragraphs, model, 0.99)


def score_steadiness() -> None:
    table = Table("Ready model: right sentences of 5 to 9 words, and paragraphs, that stay so", "")
    for outcome in measure(reporting_half):
        table.score(outcome.name, outcome.share, None, outcome.target)


def show_tuning_half(model: str = "ready") -> None:
    outcomes = list(measure(tuning_half, model))
    for outcome in outcomes:
        common = Counter(f"{label}>{answer}" for label, answer, _ in outcome.failures)
        print(f"{outcome.name}, {len(outcome.failures)} of {outcome.count}:", end=" ")
        print(*(f"{pair}:{count}" for pair, count in common.most_common(10)))
        for label, answer, text in outcome.failures[:: len(outcome.failures) // 4 + 1]:
            print(f"    {label}>{answer}\t{text[:160]}")
    print("; ".join(f"{outcome.name} {outcome.share:.2%}" for outcome in outcomes))


if __name__ == "__main__":
    show_tuning_half(*sys.argv[1:])
