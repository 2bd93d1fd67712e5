"""The multi-label evaluator."""

import random
from statistics import mean

import pytest
from conftest import SOURCE

EXAMPLE = SOURCE / "examples/varieties/varieties.ini"
SETS = ["--set=evaluator.sets.plugin=multi-label", "--set=pipeline.metric=multilabel_macro_f1"]


def evaluate(lidkit, gold, predicted, *flags):
    rows = "".join(f"{label}\ttext {number}\n" for number, label in enumerate(gold))
    lidkit.write("gold.tsv", "label\ttext\n" + rows)
    answers = "".join(f"{number}\t{label}\n" for number, label in enumerate(predicted))
    lidkit.write("theirs.tsv", "id\tpredicted\n" + answers)
    return lidkit.json("eval", "--predictions", "theirs.tsv", "gold.tsv", *flags)


def test_order_case_spaces_and_repeats_do_not_matter_and_und_is_empty(lidkit):
    gold = ["hr,sr", "hr", "sr", "bs,hr,sr", "bs"]
    (row,) = evaluate(lidkit, gold, ["SR, hr", "hr", "hr|sr", "und", "bs,me;bs"], *SETS)["results"]
    assert row["evaluators"][-1]["tables"][0]["rows"] == [
        pytest.approx(["bs", 1, 1 / 2, 2 / 3, 2]),
        pytest.approx(["hr", 2 / 3, 2 / 3, 2 / 3, 3]),
        pytest.approx(["sr", 1, 2 / 3, 4 / 5, 3]),
    ]
    assert row["multilabel_macro_f1"] == pytest.approx(32 / 45)
    assert row["multilabel_weighted_f1"] == pytest.approx((5 * 2 / 3 + 3 * 4 / 5) / 8)
    assert row["multilabel_micro_f1"] == pytest.approx(2 * 5 / (8 + 7))
    assert row["exact_match"] == pytest.approx(2 / 5)


@pytest.mark.parametrize("seed", range(3))
def test_macro_f1_is_the_mean_over_yes_or_no_questions(lidkit, seed):
    generator = random.Random(seed)
    labels = ["p", "q", "r", "s"]
    gold, predicted = (
        [generator.sample(labels, generator.randint(1, 3)) for _ in range(60)] for _ in range(2)
    )

    def f1(label):
        truth, said = ({i for i, s in enumerate(sets) if label in s} for sets in (gold, predicted))
        return 2 * len(truth & said) / (len(truth) + len(said))

    joined = (["+".join(members) for members in sets] for sets in (gold, predicted))
    results = evaluate(lidkit, *joined, *SETS, "--set=sets.separators=+")
    (row,) = results["results"]
    low, high = row["multilabel_macro_f1_interval"]
    assert low < row["multilabel_macro_f1"] == pytest.approx(mean(map(f1, labels)))
    assert row["multilabel_macro_f1"] < high
    assert results["direction"] == "maximize"


def test_a_list_of_other_labels_gets_a_hint(lidkit):
    lists, names = ["hr", "sr", "hr, sr"], ["Greek, Modern", "Greek", "sr"]
    (warning,) = evaluate(lidkit, lists, lists)["warnings"]
    assert "'hr, sr' is a list of other labels" in warning
    advice = warning.partition(" add ")[2].split()
    assert evaluate(lidkit, lists, lists, *advice)["warnings"] == []
    assert evaluate(lidkit, names, names)["warnings"] == []


@pytest.mark.parametrize("first", ["sr,hr", "hr, sr", "sr;hr\t0.5", "HR|SR", '"hr,sr"'])
def test_a_file_of_predictions_may_have_a_list_to_a_line(lidkit, first):
    lidkit.write("gold.tsv", "label\ttext\nhr,sr\tone\nhr\ttwo\nsr\tthree\n")
    lidkit.write("theirs.txt", f"{first}\nhr\nhr,sr\n")
    (row,) = lidkit.json("eval", "--predictions", "theirs.txt", "gold.tsv", *SETS)["results"]
    assert row["multilabel_macro_f1"] == pytest.approx((4 / 5 + 1) / 2)


def test_the_baseline_of_dsl_ml_gets_its_organisers_score(lidkit, real_data):
    task = real_data / "tasks/dsl-ml"
    files = ("--predictions", task / "EN.atomic.dev.out", task / "EN_dev.tsv")
    (row,) = lidkit.json("eval", *files, *SETS)["results"]
    assert round(row["multilabel_macro_f1"], 4) == 0.7651


def test_the_example_beats_the_baseline_of_dsl_ml(lidkit, real_data):
    task = real_data / "tasks/dsl-ml"
    flags = [f"--set=data.train={task}/EN_train.tsv", f"--set=data.test={task}/EN_dev.tsv"]
    best = lidkit.json("run", EXAMPLE, *flags, "--set=data.folds=2")["results"][-1]
    assert best["multilabel_macro_f1"] > 0.7651 + 0.03


def test_the_example_runs_on_its_own_data(lidkit):
    results = lidkit.json("run", EXAMPLE)
    assert results["warnings"] == []
    table = results["results"][results["winner"]]["evaluators"][0]["tables"][0]
    assert [(row[0], row[-1]) for row in table["rows"]] == [("EN-GB", 25), ("EN-US", 25)]
