"""`rebalance`, against a search of every way to label the words."""

import itertools

import pytest

# How often each word has each label.
COUNTS = {
    "a": {"common": 600, "rare": 3},
    "b": {"common": 36, "rare": 18},
    "c": {"rare": 6},
    "d": {"common": 30, "middle": 150},
    "e": {"common": 120, "middle": 12},
}
LABELS = ["common", "middle", "rare"]

CONFIG = """
    [data]
    train = words.conll
    test = words.conll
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


@pytest.fixture
def config(lidkit):
    items = [
        (word, label) for word, row in COUNTS.items() for label in row for _ in range(row[label])
    ]
    # Equal sentences would share a fold, so a number tells them apart.
    sentences = [f"{word}{number}\t{label}\n" for number, (word, label) in enumerate(items)]
    lidkit.write("words.conll", "\n".join(sentences))
    return lidkit.write("rebalance.ini", CONFIG)


def macro_f1(answers):
    total = 0
    for label in LABELS:
        chosen = [word for word, answer in zip(COUNTS, answers, strict=True) if answer == label]
        correct = sum(COUNTS[word].get(label, 0) for word in chosen)
        predicted = sum(sum(COUNTS[word].values()) for word in chosen)
        total += 2 * correct / (predicted + sum(row.get(label, 0) for row in COUNTS.values()))
    return total / len(LABELS)


@pytest.mark.parametrize("balance", ["none", "oversample"])
def test_reaches_the_best_possible_macro_f1(lidkit, config, balance):
    best = max(map(macro_f1, itertools.product(LABELS, repeat=len(COUNTS))))
    member, rebalanced = lidkit.json("run", config, f"--set=data.balance={balance}")["results"]
    assert rebalanced["macro_f1"] == pytest.approx(best, abs=1e-4)
    assert balance != "none" or member["macro_f1"] < best - 0.01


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
