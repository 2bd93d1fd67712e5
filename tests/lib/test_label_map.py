"""Where a saved model meets data whose labels are in other codes."""

import json
import math
import struct

import pytest
from model_files import resealed


def train(lidkit, counts):
    """A model that gives the text "x" each label in proportion to its count."""
    rows = "".join(f"{label}\tx\n" * count for label, count in counts.items())
    lidkit.write("train.tsv", f"label\ttext\n{rows}")
    steps = "[featurizer f]\nplugin = count\n[classifier c]\nplugin = naive-bayes\nfeatures = f\n"
    lidkit("train", lidkit.write("a.ini", f"[data]\ntrain = train.tsv\n{steps}"), "-o", "m.lidkit")


def meet(lidkit, labels, keys=""):
    """A config of that model alone, on an item for each label."""
    lidkit.write("test.tsv", "label\ttext\n" + "".join(f"{label}\tx\n" for label in labels.split()))
    return lidkit.write("b.ini", f"[data]\ntest = test.tsv\n[model m]\npath = m.lidkit\n{keys}")


def ranking(lidkit, model):
    cells = lidkit("detect", "-m", model, "--top=9", stdin="x\n").split()
    pairs = zip(cells[::2], map(float, cells[1::2]), strict=True)
    return {label: probability for label, probability in pairs if probability > 0}


@pytest.mark.parametrize(
    ("counts", "labels", "expected"),
    [
        ({"eng_Latn": 3, "deu_Latn": 1, "fra_Latn": 9}, "en de", {"en": 3, "de": 1}),
        ({"en": 3, "de": 1}, "English deu", {"English": 3, "deu": 1}),
        ({"srp_Cyrl": 3, "srp_Latn": 3, "hrv_Latn": 4}, "hr sr", {"sr": 6, "hr": 4}),
        ({"srp_Cyrl": 1, "srp_Latn": 3, "hrv_Latn": 6}, "hr sr", {"hr": 6, "sr": 4}),
        ({"pes_Arab": 2, "prs_Arab": 2, "arb_Arab": 3}, "ar fa", {"fa": 4, "ar": 3}),
        ({"cmn_Hani": 3, "jpn_Jpan": 1}, "zho_Hans ja", {"zho_Hans": 3, "ja": 1}),
        # What the model tells apart stays apart, when the data names one side.
        ({"pt": 1, "pt-BR": 5, "es": 3}, "pt es", {"es": 3, "pt": 1}),
        ({"zho_Hans": 1, "zho_Hant": 5, "jpn": 3}, "zh-Hans ja", {"ja": 3, "zh-Hans": 1}),
        ({"pes_Arab": 1, "prs_Arab": 5, "urd_Arab": 3}, "pes ur", {"ur": 3, "pes": 1}),
        # Among two-letter codes `als` is Alemannic, and elsewhere Albanian.
        ({"als": 4, "sq": 2, "de": 1}, "gsw sq de", {"gsw": 4, "sq": 2, "de": 1}),
        ({"als": 4, "sq": 2, "de": 1}, "als deu", {"als": 2, "deu": 1}),
        ({"als": 4, "sq": 2, "de": 1}, "als de", {"als": 4, "de": 1}),
        ({"als": 4, "de": 1}, "sq de", {"de": 1}),
        ({"als": 4, "gsw": 2, "de": 1}, "sq de", {"sq": 4, "de": 1}),
        ({"als_Latn": 4, "gsw_Latn": 2}, "als sq", {"sq": 4, "als": 2}),
    ],
)
def test_a_saved_pipeline_answers_in_the_datas_labels(lidkit, counts, labels, expected):
    train(lidkit, counts)
    lidkit("run", meet(lidkit, labels), "--out", "run")
    (lidkit.folder / "m.lidkit").unlink()
    shares = {label: count / sum(expected.values()) for label, count in expected.items()}
    found = ranking(lidkit, "run/best.lidkit")
    assert list(found) == list(expected)
    assert found == pytest.approx(shares, abs=1e-4)
    first = json.loads((lidkit.folder / "run/predictions/m.jsonl").read_text().splitlines()[0])
    assert first["predicted"] == next(iter(expected))
    assert first["confidence"] == pytest.approx(max(shares.values()), abs=1e-4)


def test_languages_takes_any_code_and_is_saved(lidkit):
    train(lidkit, {"srp_Cyrl": 1, "srp_Latn": 2, "hrv_Latn": 1, "eng_Latn": 9})
    lidkit("run", meet(lidkit, "en hr sr", "languages = sr, Croatian=7"), "--out", "run")
    assert ranking(lidkit, "run/best.lidkit") == pytest.approx({"hr": 0.7, "sr": 0.3}, abs=1e-4)
    assert "no label 'fr'" in lidkit.error("run", meet(lidkit, "en hr", "languages = fr"))


def test_a_run_names_the_languages_that_a_model_lacks(lidkit):
    train(lidkit, {"sr": 1, "hr": 2})
    (warning,) = lidkit.json("run", meet(lidkit, "srp_Cyrl srp_Latn hrv fra other"))["warnings"]
    assert warning == "[model m] cannot give these labels of the data: fra, srp_Latn"


def test_a_label_that_fits_several_is_none_of_them(lidkit):
    train(lidkit, {"es": 3, "pt": 1})
    assert "fits just one" in lidkit.error("run", meet(lidkit, "ES-AR ES-ES"))
    assert lidkit.json("eval", "-m", "m.lidkit", "test.tsv")["results"][0]["accuracy"] == 0
    lidkit.write("answers.txt", "es\nes\n")
    assert "no label in common" in lidkit.error("eval", "--predictions=answers.txt", "test.tsv")
    (warning,) = lidkit.json("run", meet(lidkit, "ES-AR ES-ES PT-BR"))["warnings"]
    assert warning.endswith("cannot give these labels of the data: ES-AR, ES-ES")


def test_eval_merges_labels_and_leaves_the_others_in_the_race(lidkit):
    def scored(labels, *flags):
        meet(lidkit, labels)
        return lidkit.json("eval", "-m", "m.lidkit", "test.tsv", *flags)["results"][0]

    train(lidkit, {"srp_Cyrl": 2, "srp_Latn": 4, "hrv_Latn": 5, "eng_Latn": 1})
    assert scored("sr")["accuracy"] == 1
    assert scored("sr")["log_loss"] == pytest.approx(-math.log(6 / 12), abs=1e-5)
    assert scored("sr", "--min-confidence=0.45")["accuracy"] == 1
    assert scored("sr", "--min-confidence=sr=0.55")["accuracy"] == 0
    assert scored("sr", "--min-confidence=hr=0.55")["accuracy"] == 1
    assert scored("sr-Latn")["accuracy"] == scored("en")["accuracy"] == 0
    assert scored("en", "--languages=en")["accuracy"] == 1

    train(lidkit, {"als": 4, "sq": 2, "de": 1})
    assert scored("gsw sq")["accuracy"] == 0.5
    assert scored("als deu")["accuracy"] == scored("sq")["accuracy"] == 0


@pytest.mark.parametrize(
    ("answers", "labels", "accuracy"),
    [("als de", "gsw de", 1), ("als de", "als deu", 0.5), ("pt-BR pt-PT", "pt-BR pt-BR", 0.5)],
)
def test_a_file_of_predictions_follows_the_same_rules(lidkit, answers, labels, accuracy):
    meet(lidkit, labels)
    lidkit.write("answers.txt", answers.replace(" ", "\n"))
    (row,) = lidkit.json("eval", "--predictions=answers.txt", "test.tsv")["results"]
    assert row["accuracy"] == accuracy


@pytest.fixture
def altered(lidkit):
    """Writes a saved pipeline with some of its bytes replaced."""
    train(lidkit, {"de": 1, "eng": 2, "fr": 3, "xx": 4})
    lidkit("run", meet(lidkit, "de en fr", "languages = de=4, eng=2, fr"), "--out", "run")
    contents = (lidkit.folder / "run/best.lidkit").read_bytes()

    def write(*replacements):
        changed = contents
        for old, new in replacements:
            assert changed.count(old) == 1
            changed = changed.replace(old, new)
        return lidkit.write("altered.lidkit", resealed(changed))

    return write


def test_a_pipeline_saved_without_a_map_finds_labels_by_name(lidkit, altered):
    old = altered((b"m/map\0", b"m/xxx\0"), (b"m/weights\0", b"m/xxxxxxx\0"))
    assert ranking(lidkit, old) == pytest.approx({"de": 4 / 7, "fr": 3 / 7}, abs=1e-4)


@pytest.mark.parametrize(
    ("layout", "old", "new", "cause"),
    [
        ("4i", (0, 1, 2, -1), (0, 3, 2, -1), "does not exist"),
        ("4i", (0, 1, 2, -1), (0, 1, 2, -2), "does not exist"),
        ("4f", (1, 0.5, 0.25, 0), (1, math.nan, 0.25, 0), "outside 0 to 1"),
    ],
)
def test_a_damaged_map_is_refused(lidkit, altered, layout, old, new, cause):
    damaged = altered((struct.pack(layout, *old), struct.pack(layout, *new)))
    assert cause in lidkit.error("detect", "-m", damaged, stdin="x\n")
