"""The ready model. The texts here are model-written and model-labelled."""

import codecs
import json
import unicodedata
from pathlib import Path

import pytest

HARD_INPUTS = [
    line.split("\t")
    for line in (Path(__file__).parent / "hard-inputs.tsv").read_text().split("\n")[3:]
    if line
]
SENTENCES = {
    "de": "Die Größe der Wohnung überrascht mich",
    "el": "Ο καιρός αύριο θα είναι βροχερός",
    "fr": "Où est passée la clé de la chambre",
    "ja": "駅までバスで十分ぐらいかかります",
    "ko": "내일 아침에 회의가 있습니다",
    "uk": "Її найкращий друг живе у Львові",
    "vi": "Chiều nay tôi sẽ ghé thăm bà ngoại",
}


def detect(lidkit, texts, *flags):
    """A (label, confidence) pair for each text, which may be bytes."""
    lines = b"".join((t if isinstance(t, bytes) else t.encode()) + b"\n" for t in texts)
    rows = [line.split("\t") for line in lidkit("detect", *flags, stdin=lines).splitlines()]
    return [(label, float(confidence)) for label, confidence in rows]


def labels(lidkit, texts, *flags):
    return [label for label, _ in detect(lidkit, texts, *flags)]


def tags(lidkit, sentence, *flags):
    return [
        line.split("\t")[1] for line in lidkit("tag", *flags, stdin=sentence).split("\n") if line
    ]


def test_it_has_over_200_languages_in_32_megabytes_and_no_text(lidkit):
    path = lidkit.source / "models" / "ready.lidkit"
    model = lidkit.json("inspect", path)
    assert len(model["labels"]) >= 200
    assert {"ki", "luo", "kln"} <= set(model["labels"])
    assert path.stat().st_size <= 32_000_000
    assert b"government" not in path.read_bytes()


def test_hard_inputs(lidkit):
    files = []
    for kind, _, text in HARD_INPUTS:
        name, _, repeats = kind.partition("*")
        separator = b"" if name == "no-spaces" else b" "
        raw = codecs.escape_decode(text.encode())[0]
        files.append(lidkit.write(name, separator.join([raw] * int(repeats or 1))).name)
    expected = dict(zip(files, [row[1] for row in HARD_INPUTS], strict=True))
    rows = [line.split("\t") for line in lidkit("detect", "--whole", *files).splitlines()]
    assert {row[2]: row[0] for row in rows} == expected


@pytest.mark.parametrize(
    "disguise",
    [
        str.upper,
        lambda text: unicodedata.normalize("NFD", text),
        lambda text: f"«{text.replace(' ', ', ')}?!» 12 🙂",
        lambda text: f"@the_user {text} https://example.org/the/news?of=today www.the-site.example",
        lambda text: f"{text} write.to.us@example.com example.com/about",
        lambda text: (text[:3] + "\x03\u00ad").encode() + b"\xff" + text[3:].encode() + b"\xc3",
    ],
)
def test_form_changes_neither_answer_nor_confidence(lidkit, disguise):
    texts = [*SENTENCES.values(), "información", "größer", "продукт", "data"]
    plain = detect(lidkit, texts)
    assert [label for label, _ in plain[: len(SENTENCES)]] == list(SENTENCES)
    assert detect(lidkit, map(disguise, texts)) == plain


def test_all_of_a_long_text_counts(lidkit):
    english, french = "The meeting starts at noon. ", "La réunion commence à midi. "
    texts = [english * 3000 + french * 9000, french * 3000 + english * 9000]
    assert labels(lidkit, texts) == ["fr", "en"]


def test_weights_are_priors_in_the_place_of_popularity(lidkit):
    def odds(languages):
        answer = lidkit.json("detect", "--top", 2, "--languages", languages, stdin="hotel\n")
        confidence = {entry["label"]: entry["confidence"] for entry in answer["top"]}
        return confidence["en"] / confidence["de"]

    assert odds("en=3,de") == pytest.approx(3 * odds("en,de"), rel=0.01)
    assert 0.2 < odds("en,de") < 5


def test_a_restriction_holds_for_any_text(lidkit):
    texts = ["Goedemorgen allemaal", "ещё не поздно", "buenos días"]
    assert labels(lidkit, texts, "--languages", "de,pt") == ["de", "und", "pt"]


def test_a_hint_nudges_and_never_forces(lidkit):
    texts = ["hospital", "The hospital is closed on Sundays", "东京"]
    assert labels(lidkit, texts) == ["en", "en", "zh"]
    assert labels(lidkit, texts, "--hint", "pt_BR") == ["pt", "en", "zh"]


def test_each_row_has_its_own_hint(lidkit):
    rows = "query,locale\nhospital,pt-BR\nhospital,\nhospital,es\nhospital,xx\n"
    output = lidkit(
        "detect", "--text-column", "query", "--hint-column", "locale", lidkit.write("log.csv", rows)
    )
    assert [line.split(",")[2] for line in output.splitlines()[1:]] == ["pt", "en", "es", "en"]


def test_the_best_answer_is_the_first_of_the_top_ones(lidkit):
    texts = [*SENTENCES.values(), "hotel", "iphone чехол", "zorblating", "東京 tower"]
    lines = lidkit("detect", "--top", 300, "--json", stdin="\n".join(texts)).splitlines()
    tops = [json.loads(line)["top"] for line in lines]
    assert [(top[0]["label"], top[0]["confidence"]) for top in tops] == detect(lidkit, texts)
    for top in tops:
        assert sum(entry["confidence"] for entry in top) == pytest.approx(1, abs=0.01)


def test_brand_names_do_not_outvote_another_script(lidkit):
    texts = [
        "Samsung Galaxy Note 充电器",
        "чехлы для Xiaomi Redmi",
        "The word 図書館 means a library",
        "He ordered アイスクリーム at the station",
    ]
    assert labels(lidkit, texts) == ["zh", "ru", "en", "en"]


@pytest.mark.parametrize(
    ("sentence", "expected"),
    [
        ("Ich habe morgen ein appointment beim Arzt .", "de de de de en de de und"),
        ("Yarın sabah Krankenhaus için randevu aldım", "tr tr de tr tr tr"),
        ("We ordered 2 пирожки and tea @home", "en en und ru en en und"),
        ("Je ne sais pas , but I will ask her", "fr fr fr fr und en en en en en"),
        ("Die Kinder sind in der Schule", "de de de de de de"),
        ("Das Meeting wurde auf next week verschoben", "de en de de en en de"),
        ("They die in the war", "en en en en en"),
    ],
)
def test_words_are_tagged_in_context(lidkit, sentence, expected):
    assert tags(lidkit, sentence) == expected.split()


def test_explain_gives_the_words_for_and_against(lidkit):
    item = lidkit.json("explain", "--languages", "de,en", "Wir gehen heute shopping")["items"][0]
    tables = {table["title"]: table["rows"] for table in item["steps"][0]["tables"]}
    assert {row[0] for row in tables["For de, against en"]} == {"Wir", "gehen", "heute"}
    assert [row[:2] for row in tables["For en, against de"]] == [["shopping", "frequency"]]


def test_it_tags_turkish_and_german_untrained(lidkit, real_data):
    path = real_data / "tasks/sagt/dev.conllu"
    rows = [line.split("\t") for line in path.read_text().splitlines()]
    gold = [row[9].split("CSID=")[1].split("|")[0].lower() for row in rows if row[0].isdigit()]
    answers = zip(gold, tags(lidkit, "", path), strict=True)
    right = [label == answer for label, answer in answers if label in ("de", "tr")]
    assert sum(right) / len(right) >= 0.96
