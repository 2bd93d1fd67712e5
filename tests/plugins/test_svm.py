"""Support vector machines against scikit-learn's SVC and one-vs-one LinearSVC(loss="hinge")."""

import random

import pytest
from solver_words import WORDS, explain, probabilities, table, train, write_config

PAIRS = [("en", "hi"), ("en", "ta"), ("hi", "ta")]
# The decision values of the three pairs for "to", "thani" and "nahin".
LINEAR = [[1, 1.0413, 1], [-0.1194, -0.0497, -0.0412], [-0.6595, 0.0012, 0.3203]]
RBF = [[1, 1, 1], [0.1321, -0.0245, -0.0692], [-0.5205, -0.0237, 0.3968]]
CASES = {
    "solver = libsvm": LINEAR,
    "solver = libsvm; c = 0.02": [[0.945, 1, 1], [0.015, 0.5738, 0.5308], [-0.13, 0.2395, 0.2246]],
    "kernel = rbf": RBF,
    "kernel = rbf; gamma = 0.02; c = 3": [
        [1, 1, 1],
        [0.1815, 0.2398, 0.1291],
        [-0.4299, -0.2116, 0.2311],
    ],
    "kernel = polynomial; degree = 2; coef0 = 1": [
        [1, 1, 1],
        [-0.1232, 0.0358, 0.1026],
        [-0.8971, -0.0987, 0.4103],
    ],
    "kernel = sigmoid; gamma = 0.05": [
        [1, 1, 1],
        [0.1645, 0.2463, 0.2522],
        [-0.057, -0.383, -0.1369],
    ],
    "solver = liblinear": [[1, 1, 1], [0.0183, -0.1257, 0], [-0.6079, 0.0597, 0.3879]],
}
CASES["solver = descent"] = CASES["solver = liblinear"]


def margins(item):
    return {(item["label"], rival): margin for rival, margin in table(item, "Machines")}


@pytest.mark.parametrize("options", CASES)
def test_decision_values_equal_scikit_learns(lidkit, options):
    train(lidkit, "svm", f"{options}; tolerance = 0.00001")
    for item, row in zip(explain(lidkit, "to thani nahin"), CASES[options], strict=True):
        expected = dict(zip(PAIRS, row, strict=True))
        expected |= {(second, first): -value for (first, second), value in expected.items()}
        found = margins(item)
        assert found == pytest.approx({pair: expected[pair] for pair in found}, abs=1e-3)


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ("solver = libsvm", "en en ta hi ta en"),
        ("kernel = sigmoid; gamma = 0.05", "en en en ta ta en"),
    ],
)
def test_votes_equal_scikit_learns(lidkit, options, expected):
    train(lidkit, "svm", options)
    items = explain(lidkit, "the to thani nahin anna water")
    assert [item["label"] for item in items] == expected.split()


@pytest.mark.parametrize(
    "options", ["solver = descent", "solver = liblinear", "solver = libsvm", "kernel = rbf"]
)
def test_a_frequent_word_gets_all_the_weight_that_it_needs(lidkit, options):
    """The word must outweigh 600 others that differ from it by a hair."""
    stem = "abcdefghijklmnopqrstuvwxyz"
    rivals = " ".join(f"{stem}{chr(0x4E00 + number)}" for number in range(600))
    settings = f"{options}; c = 0.02; gamma = 0.02; tolerance = 0.001"
    messages = train(lidkit, "svm", settings, words={"a": f"{stem} " * 2000, "b": rivals})
    if "liblinear" in options and "REGULARIZE_BIAS 1" in (lidkit.build / "config.h").read_text():
        assert "not converged" in messages  # newer versions give up after 300 passes
        return
    (item,) = explain(lidkit, stem)
    assert margins(item) == pytest.approx({("a", "b"): 1}, abs=0.01)


@pytest.mark.parametrize("options", ["solver = libsvm", "kernel = polynomial"])
def test_the_size_of_the_cache_changes_no_answer(lidkit, options):
    words = {
        label: " ".join(f"{i * step:o}" for i in range(400))
        for label, step in (("a", 7), ("b", 11))
    }
    found = []
    for size in (1, 100):
        train(lidkit, "svm", f"{options}; tolerance = 0.00001; cache_mb = {size}", words=words)
        found.append(probabilities(lidkit, "123 7070 4455", labels=words))
    assert found[0] == pytest.approx(found[1], abs=1e-3)


@pytest.mark.parametrize("seed", range(3))
def test_descent_agrees_with_liblinear_on_words_that_have_several_labels(lidkit, seed):
    chance = random.Random(seed)
    shared = ["".join(chance.choices("abcde", k=6)) for _ in range(25)]
    words = {
        label: " ".join(chance.choices(shared, range(25), k=60 * size))
        for size, label in enumerate("xyz", 1)
    }
    found = []
    for solver in ("descent", "liblinear"):
        train(
            lidkit,
            "svm",
            f"solver = {solver}; c = 0.1; tolerance = 0.00001",
            "--set=data.text_column=1",
            words=words,
        )
        found.append(probabilities(lidkit, " ".join(shared), labels=words))
    assert found[0] == pytest.approx(found[1], abs=5e-3)


def test_probabilities_follow_the_margins(lidkit):
    """In proportion to 1 / (1 + the odds against), where odds are exp(4 * value) from LINEAR."""
    train(lidkit, "svm", "solver = libsvm")
    assert probabilities(lidkit, "nahin") == pytest.approx([0.0637, 0.7547, 0.1816], abs=2e-3)


def test_an_excluded_label_does_not_vote(lidkit):
    train(lidkit, "svm", "solver = libsvm")
    found = [explain(lidkit, "thani", "-l", labels)[0]["label"] for labels in ("en,hi", "en")]
    assert found == ["hi", "en"]


def test_the_evidence_adds_up_to_the_margin(lidkit):
    train(lidkit, "svm", "solver = libsvm")
    (item,) = explain(lidkit, "nahin")
    assert item["steps"][0]["metrics"]["margin"] == pytest.approx(LINEAR[2][2], abs=2e-3)
    assert "hi" in [row[0] for row in table(item, "For hi, against ta")]


def test_liblinear_refuses_other_kernels(lidkit):
    config = write_config(lidkit, "svm", "kernel = rbf; solver = liblinear", WORDS)
    assert "only the linear kernel" in lidkit.error("check", config)


def test_a_kernel_that_would_overflow_is_refused(lidkit):
    config = write_config(lidkit, "svm", "kernel = polynomial; degree = 10; gamma = 1000")
    assert "lower gamma or degree" in lidkit.error("train", config, "-o", "model.lid")


def test_many_labels_get_a_warning(lidkit):
    words = {f"l{label}": chr(0x4E00 + label) for label in range(64)}
    config = write_config(lidkit, "svm", "c = 1", words)
    assert "64 labels take 2016 machines" in lidkit.run("train", config, "-o", "model.lid").stderr
