"""Logistic regression against scikit-learn's newton-cg and liblinear solvers."""

import math

import pytest
from solver_words import WORDS, explain, probabilities, table, train, write_config

PROBES = "to thani nahin"
BALANCED = [0.575, 0.4008, 0.0241, 0.2803, 0.3965, 0.3232, 0.077, 0.3914, 0.5316]


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ("", [0.694, 0.29, 0.0159, 0.3821, 0.4154, 0.2025, 0.1196, 0.4741, 0.4063]),
        ("c = 100", [0.6923, 0.3073, 0.0004, 0.1975, 0.5954, 0.2071, 0.0378, 0.7274, 0.2348]),
        ("c = 0.01", [0.5988, 0.2929, 0.1083, 0.4903, 0.3679, 0.1417, 0.4124, 0.399, 0.1886]),
        (
            "class_weights = ta=5, en=0.5",
            [0.5328, 0.4388, 0.0284, 0.2353, 0.3642, 0.4005, 0.06, 0.3377, 0.6023],
        ),
        ("class_weights = balanced", BALANCED),
        (
            "multiclass = ovr",
            [0.6729, 0.2863, 0.0408, 0.4859, 0.3751, 0.1389, 0.1113, 0.5105, 0.3782],
        ),
    ],
)
def test_probabilities_equal_scikit_learns(lidkit, options, expected):
    assert "converged" not in train(lidkit, "logistic", options)
    assert probabilities(lidkit, PROBES) == pytest.approx(expected, abs=3e-4)


def test_balancing_by_weights_is_scikit_learns_balanced(lidkit):
    train(lidkit, "logistic", "", "--set", "data.balance=weights")
    assert probabilities(lidkit, PROBES) == pytest.approx(BALANCED, abs=3e-4)


def test_two_labels_are_one_sigmoid(lidkit):
    train(lidkit, "logistic", words={label: WORDS[label] for label in ("en", "hi")})
    found = probabilities(lidkit, PROBES, labels=["en"])
    assert found == pytest.approx([0.7019, 0.5564, 0.306], abs=3e-4)


@pytest.mark.parametrize("labels", [3, 12, 20, 33, 75])
def test_the_free_intercept_makes_probabilities_add_up_to_the_label_counts(lidkit, labels):
    words = {
        f"l{label:02}": " ".join(f"{chr(97 + (label * i) % 26)}{i}" for i in range(2 + label % 4))
        for label in range(labels)
    }
    train(lidkit, "logistic", words=words)
    lines = "".join(f"{word}\n" for text in words.values() for word in text.split())
    totals = dict.fromkeys(words, 0)
    for line in lidkit("detect", "-m", "model.lid", "--top", labels, stdin=lines).splitlines():
        cells = line.split("\t")
        for label, confidence in zip(cells[::2], cells[1::2], strict=True):
            totals[label] += float(confidence)
    counts = {label: len(text.split()) for label, text in words.items()}
    assert totals == pytest.approx(counts, abs=0.01)


def test_it_says_when_it_has_not_converged(lidkit):
    assert "not converged after 2 iterations" in train(lidkit, "logistic", "max_iterations = 2")


def test_a_weight_for_an_unknown_label_is_refused(lidkit):
    config = write_config(lidkit, "logistic", "class_weights = fr=2")
    assert 'no label "fr"' in lidkit.error("train", config, "-o", "model.lid")


def test_the_evidence_adds_up_to_the_log_odds(lidkit):
    train(lidkit, "logistic")
    (item,) = explain(lidkit, "to")
    evidence = sum(row[2] for row in table(item, "For en")) - sum(
        row[2] for row in table(item, "For hi")
    )
    bias = item["steps"][0]["metrics"]["bias"]
    assert bias + evidence == pytest.approx(math.log(0.694 / 0.29), abs=2e-3)


def test_one_vs_rest_takes_whole_weights_exactly(lidkit):
    counts = {"en": {"the": 97, "to": 101}, "hi": {"hai": 89, "to": 103}}
    words = {
        label: "".join(f"{word} " * n for word, n in counts[label].items()) for label in counts
    }
    train(lidkit, "logistic", "multiclass = ovr", words=words)
    repeated = probabilities(lidkit, PROBES)
    for label in counts:
        lidkit.write(
            f"counts/{label}.txt", "".join(f"{w}\t{n}\n" for w, n in counts[label].items())
        )
    train(lidkit, "logistic", "multiclass = ovr", "--set", "data.train=counts")
    assert probabilities(lidkit, PROBES) == pytest.approx(repeated, abs=1e-5)
