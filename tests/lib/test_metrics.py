"""Ranking by any metric, with its interval and paired test, against scikit-learn."""

import json
import math
import random
import statistics

import pytest
from conftest import SOURCE
from pytest import approx
from toolchain import build_module

metrics = pytest.importorskip("sklearn.metrics")

CONFIG = """
[data]
train = train.tsv
test = test.tsv
[featurizer chars]
plugin = count
ngrams = 1
[classifier sharp]
plugin = naive-bayes
features = chars
[classifier blunt]
plugin = naive-bayes
features = chars
alpha = 300
[evaluator scores]
plugin = report
"""
ALPHABETS = {"a": "abcdef", "b": "bcdefg", "c": "cdefgh"}


def write_rows(lidkit, name, rows):
    lidkit.write(name, "label\ttext\n" + "".join(f"{label}\t{text}\n" for label, text in rows))


@pytest.fixture(autouse=True)
def files(lidkit):
    pick = random.Random(1)
    for name in ("train.tsv", "test.tsv"):
        labels = pick.choices("abc", [6, 3, 1], k=400)
        write_rows(lidkit, name, [(x, "".join(pick.choices(ALPHABETS[x], k=6))) for x in labels])
    lidkit.write("a.ini", CONFIG)


def ranked_by(lidkit, metric, *flags):
    return lidkit.json("run", "a.ini", f"--set=pipeline.metric={metric}", *flags)


@pytest.fixture
def third_party(lidkit):
    build_module(SOURCE / "tests/lib/mistakes.c", lidkit.folder / "mistakes.so")
    lidkit.environment["LIDKIT_PLUGIN_PATH"] = str(lidkit.folder)
    lidkit.write("a.ini", CONFIG + "[evaluator mine]\nplugin = mistakes\n")


def test_weighted_f1_ranks_with_the_interval_of_a_plain_bootstrap(lidkit):
    lidkit.write("a.ini", CONFIG.split("[evaluator")[0])
    sharp, blunt = ranked_by(lidkit, "weighted_f1", "--out=run")["results"]
    lines = (lidkit.folder / "run/predictions/sharp.jsonl").read_text().splitlines()
    pairs = [(item["label"], item["predicted"]) for item in map(json.loads, lines)]

    def score(some):
        return metrics.f1_score(*zip(*some, strict=True), average="weighted")

    pick = random.Random(2)
    margin = 1.96 * statistics.stdev(score(pick.choices(pairs, k=400)) for _ in range(150))
    assert sharp["weighted_f1"] == approx(score(pairs))
    expected = [score(pairs) - margin, score(pairs) + margin]
    assert sharp["weighted_f1_interval"] == approx(expected, abs=0.008)
    assert (sharp["rank"], blunt["rank"]) == (1, 2)
    assert blunt["p_value"] < 0.01
    assert "ranked by weighted F1" in lidkit("report", "run")


def test_log_loss_is_scikit_learns_and_the_lowest_ranks_first(lidkit):
    results = ranked_by(lidkit, "log_loss")
    lidkit("train", "a.ini", "--set=pipeline.output=sharp", "-o", "model")
    rows = [line.split("\t") for line in (lidkit.folder / "test.tsv").read_text().splitlines()[1:]]
    answers = lidkit("detect", "-m", "model", "--top=3", stdin="\n".join(row[1] for row in rows))
    tops = [dict(zip(c[::2], c[1::2], strict=True)) for c in map(str.split, answers.splitlines())]
    probabilities = [[float(top.get(label, 0)) for label in "abc"] for top in tops]
    probabilities = [[value / sum(row) for value in row] for row in probabilities]
    sharp, blunt = results["results"]
    expected = metrics.log_loss([row[0] for row in rows], probabilities)
    assert sharp["log_loss"] == approx(expected, abs=1e-3)
    assert sharp["evaluators"][0]["metrics"]["log_loss"] == sharp["log_loss"] < blunt["log_loss"]
    assert (results["direction"], sharp["rank"]) == ("minimize", 1)


@pytest.mark.parametrize("flags", [[], ["--set=data.test=", "--set=data.folds=3"]], ids=str)
@pytest.mark.parametrize(
    ("theirs", "ours"), [("share_right", "accuracy"), ("mine.surprise", "log_loss")]
)
def test_a_third_partys_metric_gets_the_same_resamples(lidkit, third_party, theirs, ours, flags):
    found, expected = (ranked_by(lidkit, name, *flags)["results"] for name in (theirs, ours))
    for row, twin in zip(found, expected, strict=True):
        for suffix in ("", "_sd", "_interval"):
            assert row.get(theirs + suffix) == approx(twin.get(ours + suffix), abs=1e-5)
        assert (row["rank"], row["p_value"]) == (twin["rank"], approx(twin["p_value"], abs=0.002))


def test_a_third_partys_loss_is_minimized_unless_the_config_says_otherwise(lidkit, third_party):
    def ranks(*flags):
        return [row["rank"] for row in ranked_by(lidkit, "error_rate", *flags)["results"]]

    assert ranks() == [1, 2]
    assert ranks("--set=pipeline.direction=maximize") == [2, 1]


def test_a_sweeps_winner_follows_the_metric_in_shards_too(lidkit, third_party):
    flags = ["--set=sweep.sharp.alpha=900|1|500", "--set=pipeline.metric=error_rate"]
    for shard in (1, 2):
        lidkit("run", "a.ini", *flags, f"--shard={shard}/2", f"--out=part{shard}")
    merged = lidkit.json("report", "part1", "part2")
    assert merged["results"][merged["winner"]]["setting"] == {"sharp.alpha": "1"}
    lidkit("train", "a.ini", *flags, "--set=pipeline.output=sharp", "-o", "model")
    assert "alpha = 1\n" in lidkit.json("inspect", "model")["config"]


@pytest.mark.parametrize(
    ("metric", "advice"),
    [("weigted_f1", "'weighted_f1'"), ("eror_rate", "'error_rate'"), ("rank", "mine.rank")],
)
def test_an_unknown_metric_is_refused_before_a_folder_is_made(lidkit, third_party, metric, advice):
    for command in (["check"], ["run", "--out=run"]):
        assert advice in lidkit.error(*command, "a.ini", f"--set=pipeline.metric={metric}")
    assert not (lidkit.folder / "run").exists()


@pytest.fixture
def many_labels(lidkit):
    """A model that knows each of 300 labels by a character."""
    write_rows(lidkit, "train.tsv", [(f"l{n}", chr(0x4E00 + n) * 9) for n in range(300)])
    lidkit("train", "a.ini", "--set=pipeline.output=sharp", "-o", "model")


@pytest.mark.parametrize("flags", [[], ["--config=a.ini"]], ids=str)
def test_eval_averages_the_gold_labels(lidkit, many_labels, flags):
    predicted = [0] * 90 + list(range(10, 20)) + [1] * 90 + list(range(20, 30))
    gold = [0] * 100 + [1] * 100
    rows = [(f"l{label}", chr(0x4E00 + n)) for label, n in zip(gold, predicted, strict=True)]
    write_rows(lidkit, "test.tsv", rows)
    (row,) = lidkit.json("eval", "-m", "model", "test.tsv", *flags)["results"]
    assert row["macro_f1"] == row["evaluators"][0]["metrics"]["macro_f1"] == approx(18 / 19)
    margin = 1.96 * math.sqrt(0.9 * 0.1 / 200) * 2 / 1.9**2  # F1 = 2r / (1 + r)
    assert row["macro_f1_interval"] == approx([18 / 19 - margin, 18 / 19 + margin], abs=0.006)

    flags = [*flags, "--set=scores.labels=union"]
    (row,) = lidkit.json("eval", "-m", "model", "test.tsv", *flags)["results"]
    assert row["macro_f1"] == approx(metrics.f1_score(gold, predicted, average="macro"))
    low, high = row["macro_f1_interval"]
    assert row["macro_f1"] - 0.01 < low < row["macro_f1"] < high < row["macro_f1"] + 0.01


@pytest.mark.parametrize("metric", ["macro_f1", "expected_calibration_error"])
def test_a_score_lies_inside_its_interval_when_every_label_is_rare(lidkit, many_labels, metric):
    rows = [(f"l{n}", chr(0x4E00 + n - (n % 4 == 1)) * (1 + n % 3)) for n in range(300)]
    write_rows(lidkit, "test.tsv", rows)
    flag = f"--set=pipeline.metric={metric}"
    (row,) = lidkit.json("eval", "-m", "model", "test.tsv", flag)["results"]
    low, high = row[f"{metric}_interval"]
    assert low + 0.02 < row[metric] < high - 0.02


def test_a_mistyped_label_to_ignore_is_refused_before_training(lidkit):
    write_rows(lidkit, "test.tsv", [("a", "abc"), ("name", "hhh")])
    message = lidkit.error("check", "a.ini", "--set=scores.ignore_labels=a,nmae")
    assert "[evaluator scores] ignore_labels" in message
    assert "did you mean 'name'" in message
    lidkit("train", "a.ini", "--set=scores.ignore_labels=name", "-o", "model")
    assert "'nmae'" in lidkit.error(
        "eval", "-m", "model", "test.tsv", "--set=scores.ignore_labels=nmae"
    )
