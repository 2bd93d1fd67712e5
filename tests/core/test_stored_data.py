"""Models and run folders that earlier releases saved keep opening, and answer as they did."""

import json
import shutil
from pathlib import Path

import pytest

FIXTURES = Path(__file__).parents[1] / "fixtures"
MODELS = sorted([*FIXTURES.glob("v*/*.lidkit"), *FIXTURES.glob("v*/*.bin")])
# Each holds an old lexicon, whose tables now feed another sum. Their confidences have moved, and
# with them the number of unlikely labels that are listed.
RESCORED = [FIXTURES / "v1" / f"{name}.lidkit" for name in ("lexicon", "sparse-lexicon", "tagger")]


def cells(table):
    return [float(cell) if cell[:2] in ("0.", "1.") else cell for cell in table.split()]


def answer(lidkit, model):
    columns = ["--text-column", "text", "--hint-column", "hint", "--top", "3"]
    return lidkit("detect", "-m", model, *columns, FIXTURES / "questions.tsv")


def ranked_labels(table):
    return [[label for label in row.split("\t")[2::2] if label] for row in table.splitlines()]


@pytest.mark.parametrize("model", sorted({*MODELS} - {*RESCORED}), ids=lambda path: path.stem)
def test_a_stored_model_gives_its_recorded_answers(lidkit, model):
    recorded = model.with_suffix(".tsv").read_text()
    assert cells(answer(lidkit, model)) == pytest.approx(cells(recorded), abs=2e-3)


@pytest.mark.parametrize("model", RESCORED, ids=lambda path: path.stem)
def test_an_old_lexicon_gives_its_recorded_labels(lidkit, model):
    recorded = ranked_labels(model.with_suffix(".tsv").read_text())
    for now, then in zip(ranked_labels(answer(lidkit, model)), recorded, strict=True):
        listed = max(min(len(now), len(then)), 1)
        assert now[:listed] == then[:listed]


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
