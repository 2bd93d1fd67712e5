"""The configs of examples/code-mixed."""

import pytest
from conftest import SOURCE

EXAMPLE = SOURCE / "examples" / "code-mixed"


def results(lidkit, config, *flags):
    return {row["name"]: row for row in lidkit.json("run", EXAMPLE / config, *flags)["results"]}


def test_stacking_is_more_accurate_than_what_it_stacks(lidkit):
    rows = results(lidkit, "stacking.ini")
    assert rows["stack"]["accuracy"] > max(rows["bayes"]["accuracy"], rows["tree"]["accuracy"])


def test_the_best_tagger_finds_its_languages_and_tags_new_words(lidkit):
    lidkit("train", EXAMPLE / "best.ini", "-o", "model")
    model = lidkit.json("inspect", "model")
    assert model["output"] == "best"
    stems = next(step for step in model["steps"] if step["name"] == "stems")
    assert sorted(stems["tables"][0]["rows"][:2]) == [["en"], ["es"]]

    tagged = lidkit("tag", "-m", "model", stdin="Voy a downloadear el archivo before breakfast !\n")
    assert tagged.split()[1::2] == ["es", "es", "mixed", "es", "es", "en", "en", "other"]


@pytest.mark.parametrize(
    ("task", "train", "test", "macro_f1", "accuracy"),
    [
        ("sagt", "train.conllu", "dev.conllu", 0.86, 0.9740),
        ("fire2015", "train.conll", "test.conll", 0.80, 0.8473),
    ],
)
def test_the_best_tagger_on_real_data(lidkit, real_data, task, train, test, macro_f1, accuracy):
    """The accuracies are CRFsuite's."""
    folder = real_data / "tasks" / task
    flags = [f"--set=data.train={folder / train}", f"--set=data.test={folder / test}"]
    best = results(lidkit, "best.ini", *flags)["best"]
    assert best["macro_f1"] >= macro_f1
    assert best["accuracy"] >= accuracy
