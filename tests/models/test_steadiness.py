"""The ready model's right answers survive changes that leave the language as it was.

This is a small form of the table of `make bench BENCH=ready`, on other text. All of it is
model-written and model-labelled.
"""

import itertools

import pytest
from ready_answers import labels

SENTENCES = {
    "cs": "zítra ráno musím jít k lékaři",
    "da": "jeg har ikke fået noget svar endnu",
    "de": "wir kommen heute leider etwas später",
    "el": "θα σε πάρω τηλέφωνο αύριο το πρωί",
    "es": "todavía no he terminado el trabajo",
    "fi": "en ehdi tulla huomenna töihin",
    "fr": "je ne peux pas venir demain soir",
    "hu": "holnap reggel korán kell felkelnem",
    "id": "saya belum sempat makan sejak tadi pagi",
    "it": "stasera non ho voglia di uscire",
    "nl": "ik kom morgen niet naar kantoor",
    "pl": "nie mam dzisiaj czasu na zakupy",
    "pt": "ainda não consegui falar com ela",
    "ro": "mâine plecăm la bunici cu trenul",
    "ru": "мы вчера весь вечер сидели дома",
    "sv": "jag hinner inte komma i kväll",
    "sw": "kesho tutakwenda sokoni kununua matunda",
    "tr": "yarın sabah okula gitmem gerekiyor",
    "uk": "я ще не знаю коли повернуся",
    "vi": "hôm nay tôi phải làm việc muộn",
}
OPENINGS = ["By the way,", "Sorry, but", "Good news!", "Honestly", "One more thing:"]
CLOSINGS = ["sorry about that", "Take care!", "I guess", "Thanks a lot.", "oh well"]
FILMS = ["The Matrix", "Jurassic Park", "The Wizard of Oz", "Groundhog Day", "West Side Story"]
SHORTCODES = [":wink:", ":sleepy_face:", ":ok_hand: :tada:", ":face_with_rolling_eyes:", ":sob:"]


def insert(text, words):
    parts = text.split(" ")
    return " ".join([*parts[:3], words, *parts[3:]])


CHANGES = {
    "phrase before": lambda text: [f"{phrase} {text}" for phrase in OPENINGS],
    "phrase after": lambda text: [f"{text}, {phrase}" for phrase in CLOSINGS],
    "film title": lambda text: [insert(text.capitalize(), film) for film in FILMS],
    "film title in lower case": lambda text: [insert(text, film.lower()) for film in FILMS],
    "capitals and title case": lambda text: [text.upper(), text.title()],
    "shortcodes": lambda text: [f"{text} {codes}" for codes in SHORTCODES],
}

PARAGRAPHS = {
    "br": "Warc'hoazh ez in d'ar marc'had gant ma mamm evit prenañ bara ha legumaj. Goude-se e "
    "vo debret ganimp e ti ma c'hoar, hag a zo o chom e-kichen ar mor.",
    "fi": "Kirjasto on suljettu koko ensi viikon remontin vuoksi. Lainat voi palauttaa oven "
    "vieressä olevaan laatikkoon.",
    "gv": "Ta mee goll dys y valley moghrey mairagh dy chionnaghey arran as bainney. Cha nel "
    "monney argid aym, agh bee my vraar cheet marym.",
    "ki": "Rũciũ nĩ tũgathiĩ thoko na maitũ kũgũra irio. Thutha ũcio nĩ tũgacoka mũciĩ "
    "na tũrugĩre ciana ciothe.",
    "nv": "Díí jį́ tʼáá íiyisíí deesdoi, áko tó ła' deeshdlį́į́ł. Yiską́ągo shimá bił kintahgóó "
    "deeshááł dóó chʼiyáán nahideeshnih.",
    "rm": "Damaun giain nus cun ils uffants en la citad per cumprar in pèr chalzers novs. Suenter "
    "vulain nus anc far ina visita a la tatta.",
    "tpi": "Tumora bai mipela i go long maket bilong baim kaikai. Bihain bai mipela i kam bek "
    "long haus na kukim bilong ol pikinini.",
    "uk": "Бібліотека буде зачинена весь наступний тиждень через ремонт. Книжки можна "
    "повернути до скриньки біля входу.",
}
QUOTATIONS = [
    "上海市浦东新区人民政府网站",
    "ありがとうございました",
    "부산 국제 영화제",
    "שלום לכולם",
    "ภาษาไทย",
]


def find_failures(lidkit, cases):
    answers = labels(lidkit, [text for _, text in cases])
    return [
        (*case, answer) for case, answer in zip(cases, answers, strict=True) if answer != case[0]
    ]


def test_the_texts_are_right_as_they_stand(lidkit):
    assert find_failures(lidkit, [*SENTENCES.items(), *PARAGRAPHS.items()]) == []


def test_an_english_opening_does_not_decide(lidkit):
    assert labels(lidkit, ["By the way, ik kom morgen niet"]) == ["nl"]


@pytest.mark.parametrize("name", CHANGES)
def test_short_sentences_stay_right(lidkit, name):
    cases = [(label, new) for label, text in SENTENCES.items() for new in CHANGES[name](text)]
    failures = find_failures(lidkit, cases)
    assert len(failures) <= 0.02 * len(cases), failures


def test_names_do_not_take_the_few_words_between_them(lidkit):
    frames = {
        "de": "{} besucht {} in {}",
        "en": "{} has invited {} to {}",
        "es": "{} recibió a {} en {}",
        "fr": "{} accueille {} à {}",
        "it": "{} riceve {} a {}",
        "nl": "{} ontmoet {} in {}",
    }
    people = ["Marta Kowalska", "Jean Dupont", "Hans Becker", "Giulia Conti", "Ravi Sharma"]
    cases = [
        (label, frame.format(host, guest, city))
        for label, frame in frames.items()
        for host, guest in itertools.permutations(people, 2)
        for city in ("Helsinki", "Sevilla", "Chicago")
    ]
    failures = find_failures(lidkit, cases)
    assert len(failures) <= 0.05 * len(cases), failures


def test_a_few_words_of_another_script_do_not_take_a_paragraph(lidkit):
    cases = [
        (label, insert(text, words)) for label, text in PARAGRAPHS.items() for words in QUOTATIONS
    ]
    assert find_failures(lidkit, cases) == []


@pytest.mark.parametrize("before", [0, 3, 6])
def test_a_long_text_in_two_languages_gets_the_greater_one(lidkit, before):
    cases = [
        (label, " ".join([other] * before + [text] * 24 + [other] * (6 - before)))
        for (label, text), (_, other) in itertools.permutations(PARAGRAPHS.items(), 2)
    ]
    assert find_failures(lidkit, cases) == []
