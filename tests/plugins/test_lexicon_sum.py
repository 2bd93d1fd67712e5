"""A lexicon's answer is a sum of evidence and a prior, whose weights training fits."""

import math
import random

import pytest
from lexical_models import CYRILLIC, GREEK, LATIN, confidences, invent_words, train, write_ranked
from model_files import floats

# Enough words for the weights to be fitted, and enough sparse lanes to leave some out.
LANGUAGES = {
    f"{name}{number}": invent_words(letters, 2200, seed=f"{name}{number}")
    for name, letters, count in (("latn", LATIN, 26), ("cyrl", CYRILLIC, 3), ("grek", GREEK, 1))
    for number in range(count)
}
LISTED = 2000  # the other words are unknown, but spelled like the listed ones
LEXICON = """plugin = lexicon
dense_labels = 4
order = 3
open_set = true
noise = 1e-5
popularity = latn0=100, latn1=20, latn2=10, latn3=10, cyrl0=30"""


def write_lists(lidkit, words=LISTED):
    for label, own in LANGUAGES.items():
        write_ranked(lidkit, label, own[:words])


def make_text(generator, vocabularies):
    """Known and unknown words in all their forms, most of them from the first vocabulary."""
    words = []
    for _ in range(generator.choice([1, 2, 3, 5, 8, 40])):
        vocabulary = generator.choice([vocabularies[0], *vocabularies])
        word = vocabulary[int(len(vocabulary) ** generator.random()) - 1]
        forms = [word] * 5 + [word.title(), word.upper(), f"{word}_2", f"{word} {word} {word}"]
        words.append(generator.choice(forms))
    return " ".join(words)


def sum_terms(step):
    """Every term that `explain` shows, for the answer and against it."""
    favouring, opposing = ([row[2] for row in table["rows"]] for table in step["tables"])
    others = [value for name, value in step["metrics"].items() if name != "log_odds"]
    return sum(favouring) - sum(opposing) + sum(others)


def check_sum(lidkit, text, *flags):
    """Returns whether the answer had a rival with a confidence to compare."""
    item = lidkit.json("explain", "--top", 9999, *flags, text)["items"][0]
    if len(item["top"]) < 2 or item["top"][1]["confidence"] < 1e-20:
        return False
    (step,) = item["steps"]
    answer, rival = step["tables"][0]["title"].removeprefix("For ").split(", against ")
    top = {entry["label"]: entry["confidence"] for entry in item["top"]}
    case = (text, flags)
    assert answer == item["label"], case
    assert top[rival] == pytest.approx(item["top"][1]["confidence"], rel=1e-3), case
    assert sum_terms(step) == pytest.approx(step["metrics"]["log_odds"], abs=0.002), case
    assert sum_terms(step) == pytest.approx(math.log(top[answer] / top[rival]), abs=0.01), case
    detected = lidkit.json("detect", "--top", 2, *flags, stdin=text)["top"]
    assert [top[entry["label"]] for entry in detected] == pytest.approx(
        [entry["confidence"] for entry in detected], abs=1e-4
    ), case
    return True


def draw_flags(generator, labels):
    """No prior of the user's, a hint, a choice of labels with weights, or both."""
    hint = ["--hint", generator.choice(labels)]
    choice = ["--languages", ",".join(f"{label}={generator.randint(1, 9)}" for label in labels)]
    return generator.choice([[], hint, choice, [*choice, *hint], [*choice, "--keep-prior"]])


@pytest.mark.parametrize("words", [200, LISTED], ids=["default weights", "fitted weights"])
def test_the_terms_add_up_to_the_log_odds(lidkit, words):
    write_lists(lidkit, words)
    train(lidkit, LEXICON)
    generator, compared = random.Random(words), 0
    # The dense lanes and the other scripts come more often than the many sparse lanes.
    pool = [*LANGUAGES, *["latn0", "latn1", "cyrl0", "cyrl1", "grek0"] * 4]
    for _ in range(100):
        labels = list(dict.fromkeys(generator.sample(pool, 4)))
        text = make_text(generator, [LANGUAGES[label] for label in labels[:3]])
        compared += check_sum(lidkit, text, "-m", "model.lidkit", *draw_flags(generator, labels))
    assert compared > 60


# Model-written. The labels of the last three have a lane in more than one script.
PHRASES = {
    "de": "wir treffen uns morgen am Bahnhof vor dem Hotel",
    "pt": "a loja fica aberta até às oito horas no domingo",
    "gv": "ta mee goll dys y valley moghrey mairagh",
    "zh": "我们 明天 在 火车站 见面",
    "ja": "明日 は 駅 で 会い ましょう",
    "ru": "завтра встретимся на вокзале у кассы",
    "sr": "видимо се сутра vidimo se sutra na stanici",
    "hi": "कल स्टेशन पर मिलते हैं kal milte hain",
}


@pytest.mark.parametrize("count", [1, 2], ids=["one language", "two languages"])
def test_the_terms_add_up_in_the_ready_model(lidkit, count):
    generator, compared = random.Random(count), 0
    for _ in range(60):
        labels = generator.sample(list(PHRASES), 4)
        text = make_text(generator, [PHRASES[label].split() for label in labels[:count]])
        compared += check_sum(lidkit, text, *draw_flags(generator, labels))
    assert compared > 30


def test_the_terms_add_up_in_a_long_text(lidkit):
    write_lists(lidkit)
    train(lidkit, f"{LEXICON}\ntemperature = 50")
    generator = random.Random(1)
    for second_share in (0.1, 0.5):
        languages = generator.choices(["latn0", "latn1"], [1 - second_share, second_share], k=3000)
        text = " ".join(generator.choice(LANGUAGES[label][:300]) for label in languages)
        assert check_sum(lidkit, text, "-m", "model.lidkit")


def stored_weights(lidkit):
    return floats((lidkit.folder / "model.lidkit").read_bytes(), "it/weights")


def test_weights_are_fitted_only_on_enough_data(lidkit):
    weights = []
    for words in (100, 300, 1900, LISTED):
        write_lists(lidkit, words)
        train(lidkit, LEXICON)
        weights.append(stored_weights(lidkit))
    defaults, on_little, *fitted = weights
    assert on_little == defaults
    assert len({defaults, *fitted}) == 3
    assert all(math.isfinite(weight) for each in fitted for weight in each)


def test_temperature_plays_no_part_in_fitting(lidkit):
    write_lists(lidkit)
    train(lidkit, LEXICON)
    weights = stored_weights(lidkit)
    train(lidkit, f"{LEXICON}\ntemperature = 3")
    assert stored_weights(lidkit) == weights


def test_fitted_weights_are_the_same_bits_on_any_number_of_threads(lidkit):
    write_lists(lidkit)
    train(lidkit, LEXICON)
    saved = (lidkit.folder / "model.lidkit").read_bytes()
    for threads in (1, 2, 5):
        lidkit("train", "model.ini", "-o", "again.lidkit", "--threads", threads)
        assert (lidkit.folder / "again.lidkit").read_bytes() == saved


def test_fitted_confidence_is_low_for_a_language_that_the_model_lacks(lidkit):
    write_lists(lidkit)
    train(lidkit, LEXICON)
    generator = random.Random(1)

    def mean_confidence(vocabularies):
        weights = [1 / rank for rank in range(1, 2201)]
        texts = [" ".join(generator.choices(words, weights, k=12)) for words in vocabularies]
        rows = confidences(lidkit, texts)
        return sum(max(row.values()) for row in rows) / len(rows)

    assert mean_confidence(LANGUAGES.values()) > 0.9
    assert mean_confidence(invent_words(LATIN, 2200, seed) for seed in range(30)) < 0.3
