"""`lidkit report` on runs with different data: a table of systems by data sets."""

import csv
import io
import os
import re
import shutil
import subprocess

import pytest

CONFIG = """
    [pipeline]
    metric = accuracy
    [data]
    train = train.tsv
    [featurizer letters]
    plugin = count
    ngrams = 1
    [featurizer pairs]
    plugin = count
    ngrams = 2
    [classifier by-letters]
    plugin = naive-bayes
    features = letters
    [classifier by-pairs]
    plugin = naive-bayes
    features = pairs
    [evaluator scores]
    plugin = report
"""
# Both get "ab" right. Only by-pairs gets "ba", and only by-letters gets "z".
TESTS = {"kn": "x\tab\ny\tba\ny\tba\ny\tz\n", "ta": "x\tab\nx\tab\ny\tz\ny\tz\ny\tz\n"}


def run(lidkit, language, folder, *flags):
    lidkit("run", "a.ini", f"--set=data.test={language}.tsv", "-o", folder, *flags)


def table(lidkit, *folders):
    return list(csv.reader(io.StringIO(lidkit("report", *folders, "--export=csv"))))


@pytest.fixture(autouse=True)
def runs(lidkit):
    lidkit.write("a.ini", CONFIG)
    lidkit.write("train.tsv", "label\ttext\nx\tab\nx\tabab\nx\taab\ny\tba\ny\tzzba\n")
    for language, rows in TESTS.items():
        lidkit.write(f"{language}.tsv", "label\ttext\n" + rows)
        run(lidkit, language, f"runs/{language}")


@pytest.mark.parametrize(
    ("flags", "expected"),
    [
        ([], r"by-letters +0\.5000 +\*1\.0000 +\*0\.7500\n +by-pairs +\*0\.7500 +0\.4000 +0\.5750"),
        (["--export=markdown"], r"by-letters \| 0\.5000 \| \*\*1\.0000\*\* \| \*\*0\.7500\*\* \|"),
        (["--export=latex"], r"by-pairs & \\textbf\{0\.750\} & 0\.400 & 0\.575 \\\\"),
    ],
    ids=str,
)
def test_a_column_for_each_data_set_and_the_mean_with_the_best_marked(lidkit, flags, expected):
    shown = lidkit.run("report", "runs/kn", "runs/ta", *flags)
    assert re.search(expected, shown.stdout)
    assert "other items" not in shown.stderr


def test_csv_keeps_numbers_and_names_the_best(lidkit):
    assert table(lidkit, "runs/kn", "runs/ta/") == [
        ["name", "kn", "ta", "mean", "best_in"],
        ["by-letters", "0.5", "1", "0.75", "ta, mean"],
        ["by-pairs", "0.75", "0.4", "0.575", "kn"],
    ]


def test_the_page_marks_the_best_and_keeps_names_as_text(lidkit):
    run(lidkit, "ta", "<i>&")
    lidkit("report", "runs/kn", "<i>&")
    page = (lidkit.folder / "report.html").read_text()
    assert re.findall("<strong>(.*?)</strong>", page) == ["1.0000", "0.7500", "0.7500"]
    assert "On <bdi>&lt;i&gt;&amp;</bdi>" in page
    assert "<i>" not in page
    assert page.count('<details class="model"') == 4


def test_rows_are_ranked_and_tested_within_their_data_set(lidkit):
    merged = lidkit.json("report", "runs/kn", "runs/ta")
    assert [data_set["name"] for data_set in merged["data_sets"]] == ["kn", "ta"]
    keys = ("name", "rank", "p_value")
    for language in TESTS:
        own = lidkit.json("report", f"runs/{language}")
        assert "data_sets" not in own
        rows = [row for row in merged["results"] if row["data_set"] == language]
        assert [[r[k] for k in keys] for r in rows] == [
            [r[k] for k in keys] for r in own["results"]
        ]


def test_the_lowest_loss_is_best(lidkit):
    for language in TESTS:
        run(lidkit, language, language, "--set=pipeline.metric=log_loss")
    _, first, second = table(lidkit, "kn", "ta")
    assert float(first[3]) < float(second[3])
    assert "mean" in first[4]


def test_a_system_that_lacks_a_data_set_has_no_mean(lidkit):
    run(lidkit, "ta", "more", "--set=classifier.extra.plugin=prior", "--set=extra.default=y")
    assert table(lidkit, "runs/kn", "more")[-1] == ["extra", "", "0.6", "", ""]


def test_runs_that_share_a_data_set_share_its_column_in_their_order(lidkit):
    for language in TESTS:
        run(lidkit, language, f"flat/{language}", "--set=by-pairs.priors=uniform")
    heading, *rows = table(lidkit, "runs/kn", "runs/ta", "flat/kn", "flat/ta")
    assert heading[:4] == ["run", "name", "kn.tsv", "ta.tsv"]
    assert sorted(row[0] for row in rows) == ["flat/kn, flat/ta"] * 2 + ["runs/kn, runs/ta"] * 2


def test_folders_and_files_of_one_name_are_told_apart_by_their_paths(lidkit):
    for language, rows in TESTS.items():
        lidkit.write(f"{language}/test.tsv", "label\ttext\n" + rows)
        run(lidkit, f"{language}/test", f"{language}/run")
    assert table(lidkit, "kn/run", "ta/run")[0][1:3] == ["kn/run", "ta/run"]


def test_other_splits_of_the_same_data_are_one_data_set(lidkit):
    for seed in (1, 2):
        lidkit("run", "a.ini", "--set=data.split=0.4", f"--set=pipeline.seed={seed}", "-o", seed)
    assert "data_sets" not in lidkit.json("report", 1, 2)


def test_the_dravidian_example_gives_its_table(lidkit):
    if not (lidkit.plugins / "numbers.so").exists():
        pytest.skip("numbers needs ICU")
    example = shutil.copytree(lidkit.source / "examples/dravidian", lidkit.folder / "example")
    commands = re.search(r"```sh\n(.*?)```", (example / "README.md").read_text(), re.DOTALL)[1]
    environment = {**lidkit.environment, "PATH": f"{lidkit.program.parent}:{os.environ['PATH']}"}
    shell = ["sh", "-ec", commands]
    shown = subprocess.check_output(shell, cwd=example, env=environment, text=True)
    heading, *rows = shown.partition("Systems by data sets\n")[2].split("\n\n")[0].splitlines()
    assert heading.split() == ["name", "ta", "kn", "ml", "te", "mean"]
    assert [len(row.split()) for row in rows] == [6] * 10
