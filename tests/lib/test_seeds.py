"""Sweeps over `pipeline.seed`, against runs with one seed each."""

import csv
import io
import json
import random
from statistics import mean, stdev

import pytest

CONFIG = """
    [data]
    train = train.tsv
    folds = 3
    [featurizer chars]
    plugin = count
    [classifier nb]
    plugin = naive-bayes
    features = chars
    [evaluator scores]
    plugin = report
    [sweep]
    pipeline.seed = 5 | 6 | 7
    chars.ngrams = 1-2 | 1 | 2 | 1-3
"""
SEEDS, NGRAMS = ("5", "6", "7"), ("1-2", "1", "2", "1-3")


@pytest.fixture(autouse=True)
def files(lidkit):
    generator = random.Random(1)
    alphabets = {"a": "abcdef", "b": "bcdefg", "c": "cdefgh"}
    for name in ("train.tsv", "test.tsv"):
        rows = [
            f"{label}\t{''.join(generator.choices(letters, k=7))}\n"
            for label, letters in list(alphabets.items()) * 80
        ]
        lidkit.write(name, "label\ttext\n" + "".join(rows))
    lidkit.write("a.ini", CONFIG)


def alone(lidkit, ngrams, *flags):
    """The row of each seed, from a run of its own."""
    flags = (*flags, f"--set=chars.ngrams={ngrams}")
    runs = [lidkit.json("run", "a.ini", *flags, f"--set=pipeline.seed={seed}") for seed in SEEDS]
    return [run["results"][0] for run in runs]


def scores(results):
    keys = ("setting", "macro_f1", "macro_f1_sd", "macro_f1_interval", "rank", "p_value")
    return [[row[key] for key in keys] for row in results["results"]]


@pytest.mark.parametrize("metric", ["macro_f1", "log_loss"])
def test_seeds_are_one_row_with_their_mean_and_deviation(lidkit, metric):
    flag = f"--set=pipeline.metric={metric}"
    results = lidkit.json("run", "a.ini", flag)
    assert [row["setting"] for row in results["results"]] == [{"chars.ngrams": n} for n in NGRAMS]
    assert results["warnings"] == []
    for row, ngrams in zip(results["results"], NGRAMS, strict=True):
        runs = alone(lidkit, ngrams, flag)
        for key in ("accuracy", metric):
            own = [run[key] for run in runs]
            assert [seed[key] for seed in row["seeds"]] == own
            assert (row[key], row[f"{key}_sd"]) == pytest.approx((mean(own), stdev(own)))
            assert row[f"{key}_interval"][0] < row[key] < row[f"{key}_interval"][1]
        assert row["weighted_f1"] == pytest.approx(mean(run["weighted_f1"] for run in runs))
        assert (row["p_value"] is None) == (row["rank"] == 1)


def test_the_interval_of_a_nearly_perfect_score_ends_at_one(lidkit):
    rows = ["a\taaa", "b\tbbgg", "c\thhh"] * 4 + ["a\thhh"]
    lidkit.write("test.tsv", "label\ttext\n" + "\n".join(rows))
    flags = ("--set=data.test=test.tsv", "--set=chars.ngrams=1")
    (row,) = lidkit.json("run", "a.ini", *flags)["results"]
    assert row["macro_f1_interval"] == [pytest.approx(row["seeds"][0]["macro_f1_interval"][0]), 1]


def test_the_winner_has_the_best_mean_and_the_first_seed(lidkit):
    flags = ["--set=data.test=test.tsv"]
    runs = {n: [r["validation"]["macro_f1"] for r in alone(lidkit, n, *flags)] for n in NGRAMS}
    best = max(runs, key=lambda ngrams: mean(runs[ngrams]))
    assert runs[best][0] < max(runs[best]), "another seed is luckier"

    results = lidkit.json("run", "a.ini", *flags, "--out", "run")
    winner = results["results"][results["winner"]]
    assert winner["setting"] == {"chars.ngrams": best}
    assert winner["validation"]["macro_f1_sd"] == pytest.approx(stdev(runs[best]))
    kept = json.loads((lidkit.folder / "run/best.json").read_text())
    assert kept["setting"] == {"chars.ngrams": best, "pipeline.seed": "5"}
    lidkit("train", "a.ini", *flags, "-o", "tuned")
    fixed = (f"--set=chars.ngrams={best}", "--set=pipeline.seed=5")
    lidkit("train", "a.ini", *flags, *fixed, "-o", "fixed")
    assert (lidkit.folder / "tuned").read_bytes() == (lidkit.folder / "fixed").read_bytes()


def test_a_sample_draws_settings_and_runs_every_seed(lidkit):
    rows = lidkit.json("run", "a.ini", "--set=sweep.sample=2")["results"]
    seeds = [tuple(seed["setting"]["pipeline.seed"] for seed in row["seeds"]) for row in rows]
    assert seeds == [SEEDS, SEEDS]


@pytest.mark.parametrize(("shards", "sizes"), [(3, [6, 3, 3]), (12, [1] * 12)])
def test_shards_part_seeds_only_when_there_are_shards_to_spare(lidkit, shards, sizes):
    folders = [f"part{shard}" for shard in range(1, shards + 1)]
    parts = [lidkit.json("run", "a.ini", f"--shard={f[4:]}/{shards}", "-o", f) for f in folders]
    assert [part["settings_done"] for part in parts] == sizes
    assert scores(lidkit.json("report", *folders)) == scores(lidkit.json("run", "a.ini"))


def test_unrelated_runs_keep_their_own_seeds(lidkit):
    lidkit("run", "a.ini", "-o", "one")
    lidkit("run", "a.ini", "-o", "two", "--set=nb.alpha=5")
    rows = lidkit.json("report", "one", "two")["results"]
    assert [len(row["seeds"]) for row in rows] == [3] * 8


def test_tables_show_means_over_seeds(lidkit):
    flag = "--set=chars.ngrams=1"
    runs = alone(lidkit, "1")
    own = [run["macro_f1"] for run in runs]
    shown = " ".join(lidkit("run", "a.ini", flag).split())
    assert f"{mean(own):.4f} ± {stdev(own):.3f}" in shown
    assert "means over 3 seeds" in shown
    by_label = lidkit("run", "a.ini", flag, "--export=csv", "--by-label")
    (row,) = csv.DictReader(io.StringIO(by_label))
    first_label = [run["evaluators"][0]["tables"][0]["rows"][0][3] for run in runs]
    assert float(row["a"]) == pytest.approx(mean(first_label))
