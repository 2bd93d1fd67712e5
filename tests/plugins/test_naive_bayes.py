"""Naive Bayes, and through it the linear scorer."""

import json
import math
import random
from collections import Counter, defaultdict

import pytest
from ngram_reference import ngrams, section, write_items

THREE_WORDS = [("es", "blanco"), ("es", "hablo"), ("en", "ablaze")]


def train(lidkit, items, lengths="2", **options):
    write_items(lidkit, items)
    lidkit.write(
        "nb.ini",
        section("data", train="train.tsv")
        + section("featurizer grams", plugin="count", ngrams=lengths)
        + section("classifier nb", plugin="naive-bayes", features="grams", **options),
    )
    lidkit("train", "nb.ini", "-o", "nb.model")


def detect(lidkit, text, model="nb.model"):
    label, confidence = lidkit("detect", "-m", model, stdin=f"{text}\n").split()
    return label, pytest.approx(float(confidence), abs=1e-3)


def posteriors(items, texts, alpha):
    """Multinomial naive Bayes over 1-3-grams, straight from its formula."""
    counts, priors = defaultdict(Counter), Counter(label for label, _ in items)
    for label, text in items:
        counts[label] += ngrams(text, longest=3)
    known = set().union(*counts.values())
    totals = {label: counts[label].total() + alpha * len(known) for label in priors}
    for text in texts:
        grams = {gram: count for gram, count in ngrams(text, longest=3).items() if gram in known}
        logs = {
            label: math.log(priors[label])
            + sum(n * math.log((counts[label][g] + alpha) / total) for g, n in grams.items())
            for label, total in totals.items()
        }
        odds = {label: math.exp(log - max(logs.values())) for label, log in logs.items()}
        yield {label: value / sum(odds.values()) for label, value in odds.items()}


def test_the_worked_example(lidkit):
    lidkit("train", lidkit.source / "examples/naive-bayes/able.ini", "-o", "able.model")
    spanish, english = 4 / 243, 1 / 75
    assert detect(lidkit, "able", "able.model") == ("es", spanish / (spanish + english))


def test_uniform_priors(lidkit):
    train(lidkit, THREE_WORDS, alpha=0, priors="uniform")
    assert detect(lidkit, "able") == ("en", (1 / 25) / (1 / 25 + 2 / 81))


def test_a_text_that_every_label_rules_out_is_undetermined(lidkit):
    train(lidkit, THREE_WORDS, alpha=0)
    assert detect(lidkit, "haz") == ("und", 0)
    assert detect(lidkit, "az") == ("en", 1)


@pytest.mark.parametrize(
    ("labels", "letters"), [(3, 6), (8, 6), (11, 6), (24, 4), (58, 3), (120, 26)]
)
def test_posteriors_follow_the_formula(lidkit, labels, letters):
    """The sizes reach each width of the dense scorer, and the sparse one."""
    generator = random.Random(labels)
    alphabet = "abcdefghijklmnopqrstuvwxyz"[:letters]

    def word(length):
        return "".join(generator.choices(alphabet, k=length))

    items = [(f"l{i % labels}", word(12)) for i in range(2 * labels + 1)]
    texts = [word(generator.randrange(1, 9)) for _ in range(150)]
    texts[70] = word(3000)
    train(lidkit, items, "1-3", alpha=0.5)
    arrays = {a["name"] for s in lidkit.json("inspect", "nb.model")["steps"] for a in s["arrays"]}
    assert ("output_ids" in arrays) == (labels == 120)

    lines = "".join(f"{text}\n" for text in texts)
    answers = lidkit("detect", "-m", "nb.model", "--json", "--top", labels, stdin=lines)
    for line, expected in zip(answers.splitlines(), posteriors(items, texts, 0.5), strict=True):
        found = {answer["label"]: answer["confidence"] for answer in json.loads(line)["top"]}
        assert dict.fromkeys(expected, 0) | found == pytest.approx(expected, abs=2e-4)


def test_explain_lists_the_evidence_on_each_side(lidkit):
    train(lidkit, THREE_WORDS)
    step = lidkit.json("explain", "-m", "nb.model", "hahaz")["items"][0]["steps"][0]
    tables = {table["title"]: table["rows"] for table in step["tables"]}
    # The vocabulary has 10 bigrams; Spanish has 9 occurrences and English 5.
    for_spanish, for_english = 2 * math.log(2 / 19 * 15), math.log(2 / 15 * 19)
    assert tables == {
        "For es, against en": [["ha", 2, pytest.approx(for_spanish, abs=1e-5)]],
        "For en, against es": [["az", 1, pytest.approx(for_english, abs=1e-5)]],
    }
    margin = math.log(2) + for_spanish - for_english
    assert step["metrics"]["margin"] == pytest.approx(margin, abs=1e-5)


@pytest.mark.parametrize(
    "name", ["two-languages", "eight-languages", "smoothing-and-case", "ngram-sweep"]
)
def test_the_examples_learn(lidkit, name):
    results = lidkit.json("run", lidkit.source / f"examples/naive-bayes/{name}.ini")["results"]
    assert max(row["accuracy"] for row in results) >= 0.85


@pytest.mark.parametrize(
    ("task", "plugin", "accuracy", "macro_f1"),
    [
        ("tatoeba8/{}.tsv", "count", 0.9973, 0.9973),
        ("fire2015/{}.conll", "count", 0.6585, 0.4235),
        ("fire2015/{}.conll", "tfidf", 0.6135, 0.3331),
    ],
)
def test_real_data_scores_as_with_scikit_learn(lidkit, real_data, task, plugin, accuracy, macro_f1):
    files = {part: real_data / "tasks" / task.format(part) for part in ("train", "test")}
    lidkit.write(
        "nb.ini",
        section("data", **files)
        + section("featurizer grams", plugin=plugin, redact="false")
        + section("classifier nb", plugin="naive-bayes", features="grams"),
    )
    row = lidkit.json("run", "nb.ini")["results"][0]
    assert (row["accuracy"], row["macro_f1"]) == pytest.approx((accuracy, macro_f1), abs=0.001)


def test_a_thousand_labels_are_scored_by_the_formula(lidkit):
    """So many outputs take the scorer's path that merges repeats and adds full columns together."""
    choose = random.Random(1).choices
    items = [
        (f"l{label}", "".join(choose("abcdefghijkl", k=5)) + chr(0x4E00 + label))
        for label in range(1100)
    ]
    train(lidkit, items, "1-3")
    texts = ["a", "abcdefghijkllkjaaab", items[7][1] * 2]
    for text, expected in zip(texts, posteriors(items, texts, 1), strict=True):
        top = lidkit.json("detect", "-m", "nb.model", "--top", 3, stdin=text)["top"]
        found = [answer["confidence"] for answer in top]
        assert found == pytest.approx(sorted(expected.values())[:-4:-1], abs=1e-4)
        assert found == pytest.approx([expected[answer["label"]] for answer in top], abs=1e-4)
    assert "output_ids" in lidkit("inspect", "nb.model")
