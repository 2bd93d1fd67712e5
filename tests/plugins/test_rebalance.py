"""`rebalance`, against a search of every way to label the words."""

import itertools
import random

import pytest
from conftest import SOURCE
from toolchain import build_module

# How often each word has each label.
COUNTS = {
    "a": {"common": 600, "rare": 3},
    "b": {"common": 36, "rare": 18},
    "c": {"rare": 6},
    "d": {"common": 30, "middle": 150},
    "e": {"common": 120, "middle": 12},
}
LABELS = ["common", "middle", "rare"]
SIZES = {label: sum(row.get(label, 0) for row in COUNTS.values()) for label in LABELS}

CONFIG = """
    [data]
    train = words.conll
    test = others.conll
    [preprocessor letters]
    plugin = replace
    pattern = [0-9]
    [featurizer words]
    plugin = count
    preprocess = letters
    ngrams = 1
    [classifier nb]
    plugin = naive-bayes
    features = words
    alpha = 0.01
    [combiner best]
    plugin = rebalance
    members = nb
"""


def write_words(lidkit, repeats=1):
    items = [
        (word, label) for word, row in COUNTS.items() for label in row for _ in range(row[label])
    ] * repeats
    # Equal sentences would share a fold, so a number tells them apart.
    for name, first in (("words.conll", 0), ("others.conll", 10000)):
        sentences = [f"{word}{n}\t{label}\n" for n, (word, label) in enumerate(items, first)]
        lidkit.write(name, "\n".join(sentences))


@pytest.fixture
def config(lidkit):
    write_words(lidkit)
    return lidkit.write("rebalance.ini", CONFIG)


def mean_f1(answers, weights):
    total = 0
    for label in LABELS:
        chosen = [word for word, answer in zip(COUNTS, answers, strict=True) if answer == label]
        correct = sum(COUNTS[word].get(label, 0) for word in chosen)
        predicted = sum(sum(COUNTS[word].values()) for word in chosen)
        total += weights[label] * 2 * correct / (predicted + SIZES[label])
    return total / sum(weights.values())


def best_mean_f1(weights):
    return max(mean_f1(answers, weights) for answers in itertools.product(LABELS, repeat=5))


@pytest.mark.parametrize("balance", ["none", "oversample"])
def test_reaches_the_best_possible_macro_f1(lidkit, config, balance):
    best = best_mean_f1(dict.fromkeys(LABELS, 1))
    member, rebalanced = lidkit.json("run", config, f"--set=data.balance={balance}")["results"]
    assert rebalanced["macro_f1"] == pytest.approx(best, abs=1e-4)
    assert balance != "none" or member["macro_f1"] < best - 0.01


def test_aims_at_the_pipelines_metric(lidkit, config):
    write_words(lidkit, 8)
    flags = ["--set=pipeline.metric=weighted_f1", "--set=data.balance=oversample"]
    member, rebalanced = lidkit.json("run", config, *flags)["results"]
    assert rebalanced["weighted_f1"] == pytest.approx(best_mean_f1(SIZES), abs=1e-4)
    assert member["weighted_f1"] < best_mean_f1(SIZES) - 0.005


def test_aims_at_a_third_partys_loss(lidkit, config):
    """To miss `middle` costs 30, and any other mistake 1."""
    build_module(SOURCE / "tests/lib/mistakes.c", lidkit.folder / "mistakes.so")
    config.write_text(config.read_text() + "[evaluator mine]\nplugin = mistakes\n")
    costs = [[n * (30 if x == "middle" else 1) for x, n in row.items()] for row in COUNTS.values()]
    least = sum(sum(row) - max(row) for row in costs) / sum(SIZES.values())
    flags = ["--plugin-path=.", "--set=pipeline.metric=cost"]
    member, rebalanced = lidkit.json("run", config, *flags)["results"]
    assert rebalanced["cost"] == pytest.approx(least, abs=0.02)
    assert member["cost"] > least + 0.2


def test_leaves_its_member_alone_where_weights_gain_nothing(lidkit, config):
    """Each word has one label, which the member knows."""
    sentences = [f"{'aaaab'[n % 5]}{n}\t{'xxxxy'[n % 5]}\n" for n in range(100)]
    lidkit.write("words.conll", "\n".join(sentences))
    lidkit("train", config, "-o", "model")
    assert lidkit.json("inspect", "model")["steps"][-1]["tables"][0]["rows"] == [["x", 1], ["y", 1]]


def test_backs_off_where_its_gain_is_luck(lidkit, config):
    """With random labels of equal shares, all that tuning can find is noise."""
    strengths = []
    for seed in range(10):
        pick = random.Random(seed)
        lines = (f"{pick.choice('abcdefghijkl')}{n}\t{pick.choice('xyz')}\n" for n in range(300))
        lidkit.write("words.conll", "\n".join(lines))
        row = lidkit.json("run", config, "--set=pipeline.metric=accuracy")["results"][-1]
        metrics = row["training"][-1]["metrics"]
        assert (metrics["strength"] > 0) == (metrics["held_out_gain"] > 0)
        strengths.append(metrics["strength"])
    assert strengths.count(0) >= 2
    assert max(strengths) < 1


def test_accuracy_can_outweigh_macro_f1(lidkit, config):
    best = sum(max(row.values()) for row in COUNTS.values())
    row = lidkit.json("run", config, "--set=best.accuracy_weight=100")["results"][-1]
    assert row["accuracy"] == pytest.approx(best / row["items"], abs=1e-4)


def test_explains_an_overruled_decision(lidkit, config):
    lidkit("train", config, "-o", "model")
    weights = dict(lidkit.json("inspect", "model")["steps"][-1]["tables"][0]["rows"])
    item = lidkit.json("explain", "-m", "model", "b")["items"][0]
    common, rare = item["steps"][0]["tables"][0]["rows"]
    assert item["label"] == "rare"
    assert common[:3] == ["common", pytest.approx(2 / 3, abs=0.01), weights["common"]]
    assert rare[3] / common[3] == pytest.approx(weights["rare"] / weights["common"] / 2, rel=0.01)


def test_averages_several_members(lidkit, config):
    even = (
        "[classifier even]\nplugin = naive-bayes\nfeatures = words\nalpha = 1e9\npriors = uniform"
    )
    config.write_text(f"{even}\n{config.read_text()}")
    lidkit("train", config, "--set=best.members=nb,even", "-o", "model")
    item = lidkit.json("explain", "-m", "model", "c")["items"][0]
    assert item["steps"][0]["tables"][0]["rows"][0][:2] == ["rare", pytest.approx(2 / 3, abs=0.02)]
