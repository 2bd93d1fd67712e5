"""Scored sentences are kept out of training by their contents, whatever their files are called."""

import random
import shutil
import unicodedata

import pytest

CONFIG = """
[data]
train = train.conll
test = test.conll
[featurizer chars]
plugin = count
ngrams = 3-5
[classifier nb]
plugin = naive-bayes
features = chars
alpha = 0.01
"""


def conll(sentences):
    return "\n".join("".join(f"{word}\t{label}\n" for word, label in s) for s in sentences)


@pytest.fixture(autouse=True)
def sentences(lidkit):
    """The labels are random, so only a leak can score well."""
    pick = random.Random(1)
    made = [
        [("".join(pick.choices("abcdéfghijklmnñp", k=8)), pick.choice("xy")) for _ in range(4)]
        for _ in range(300)
    ]
    lidkit.write("train.conll", conll(made[:100]))
    lidkit.write("test.conll", conll(made[100:200]))
    lidkit.write("other.conll", conll(made[200:]))
    lidkit.write("a.ini", CONFIG)
    return made


def run(lidkit, *assignments):
    return lidkit.json("run", "a.ini", *(f"--set={each}" for each in assignments))


@pytest.mark.parametrize("more", [[], ["data.pool_labels=x"]], ids=str)
@pytest.mark.parametrize(
    ("first", "scoring"),
    [
        (100, []),
        (100, ["data.test=", "data.dev=test.conll"]),
        (0, ["data.test=", "data.folds=3"]),
        (0, ["data.test=", "data.split=0.3"]),
    ],
    ids=["test", "dev", "folds", "split"],
)
def test_a_copy_of_scored_data_is_never_pooled(lidkit, sentences, first, scoring, more):
    copy = [
        [(unicodedata.normalize("NFD", word.upper()), label) for word, label in sentence]
        for sentence in reversed(sentences[first : first + 100])
    ]
    lidkit.write("mixed.conll", conll(copy + sentences[200:]))
    leaky = run(lidkit, "data.pool=mixed.conll", *scoring, *more)
    clean = run(lidkit, "data.pool=other.conll", *scoring, *more)
    assert leaky["results"][0]["macro_f1"] == clean["results"][0]["macro_f1"] < 0.65
    assert "400 of its 800 items are left out" in leaky["warnings"][0]
    assert clean["warnings"] == []


def test_train_leaves_the_test_data_out_of_the_pool_as_a_run_does(lidkit, sentences):
    lidkit.write("copy.conll", conll([[(word, "z") for word, _ in s] for s in sentences[100:200]]))
    lidkit("run", "a.ini", "--set=data.pool=copy.conll", "--out=run")
    lidkit("train", "a.ini", "--set=data.pool=copy.conll", "-o", "model")
    assert (lidkit.folder / "model").read_bytes() == (
        lidkit.folder / "run/best.lidkit"
    ).read_bytes()
    assert lidkit.json("inspect", "model")["labels"] == ["x", "y"]
    lidkit("train", "a.ini", "--set=data.pool=copy.conll", "--set=data.test=absent", "-o", "model")


@pytest.mark.parametrize(
    "assignments",
    [
        ["data.test=train.conll"],
        ["data.test=shuffled.conll"],
        ["data.dev=shuffled.conll"],
        ["data.test=train.conll", "data.max_per_label=20"],
        ["data.train=other.conll, train.conll", "data.test=shuffled.conll"],
        ["data.more.train=test.conll", "nb.data=more"],
    ],
    ids=str,
)
def test_scoring_on_the_training_data_is_refused(lidkit, sentences, assignments):
    lidkit.write("shuffled.conll", conll(sentences[99::-1]).replace("\n", "\r\n").encode())
    flags = [f"--set={each}" for each in assignments]
    for command in ("check", "run"):
        assert "is the same data as" in lidkit.error(command, "a.ini", *flags)
    lidkit("train", "a.ini", *flags, "-o", "model")


def test_a_copy_in_a_steps_own_data_is_refused_under_folds(lidkit):
    shutil.copy(lidkit.folder / "train.conll", lidkit.folder / "copy.conll")
    flags = ["--set=data.own.train=copy.conll", "--set=nb.data=own", "--set=data.folds=2"]
    assert "[data own] and [data] both" in lidkit.error("run", "a.ini", *flags)


def test_heavy_overlap_is_in_the_results_and_the_report(lidkit, sentences):
    lidkit.write("test.conll", conll(sentences[95:195]))
    results = run(lidkit)
    assert results["data"][1]["sentences_also_in_training"] == 5
    assert results["warnings"] == []

    lidkit.write("test.conll", conll(sentences[60:160]))
    lidkit("run", "a.ini", "--out=run")
    warning = "40% of `test` is also trained on (40 of its 100 sentences)"
    assert warning in lidkit.json("report", "run")["warnings"][0]
    assert warning in (lidkit.folder / "run/report.html").read_text()
