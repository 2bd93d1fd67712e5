"""Models and run folders that earlier releases saved keep opening, and answer as they did."""

import json
import shutil
from pathlib import Path

import pytest

FIXTURES = Path(__file__).parents[1] / "fixtures"
MODELS = sorted([*FIXTURES.glob("v*/*.lidkit"), *FIXTURES.glob("v*/*.bin")])


def cells(table):
    return [float(cell) if cell[:2] in ("0.", "1.") else cell for cell in table.split()]


@pytest.mark.parametrize("model", MODELS, ids=lambda path: path.stem)
def test_a_stored_model_gives_its_recorded_answers(lidkit, model):
    columns = ["--text-column", "text", "--hint-column", "hint", "--top", "3"]
    answers = lidkit("detect", "-m", model, *columns, FIXTURES / "questions.tsv")
    assert cells(answers) == pytest.approx(cells(model.with_suffix(".tsv").read_text()), abs=2e-3)


def test_every_plugin_that_a_model_can_hold_is_in_a_stored_one(lidkit):
    stored = {step["plugin"] for model in MODELS for step in lidkit.json("inspect", model)["steps"]}
    plugins = lidkit.json("plugins")["plugins"]
    assert {plugin["name"] for plugin in plugins if plugin["kind"] != "evaluator"} <= stored
    assert "model" in stored


def test_a_stored_run_folder_merges_into_its_recorded_results(lidkit):
    shutil.copytree(FIXTURES / "v1" / "run", lidkit.folder / "run", copy_function=shutil.copyfile)
    (lidkit.folder / "run").chmod(0o700)
    recorded = json.loads((lidkit.folder / "run" / "results.json").read_text())
    merged = lidkit.json("report", "run")
    assert merged["winner"] == recorded["winner"]
    assert merged["results"] == [{**row, "run": "run"} for row in recorded["results"]]


@pytest.mark.parametrize("space", "\t\x0b\x85\xa0\u2009\u3000")
def test_a_model_of_words_splits_a_text_at_any_white_space(lidkit, space):
    detect = ("detect", "-m", FIXTURES / "v1/tagger.lidkit", "--top", "2")
    words = ["the", "gato", "is", "aquí"]
    assert lidkit(*detect, stdin=space.join(words)) == lidkit(*detect, stdin=" ".join(words))
