"""Other systems' predictions: read, lined up, scored and ranked."""

import json
import random
import statistics

import pytest
from pytest import approx

TEXTS = ["the cat", "der Hund", "le chat", "=a dog", "die Katze"]
GOLD = ["en", "de", "fr", "en", "de"]
ANSWERS = ["en", "de", "it", "en", "en"]
ROWS = list(zip(TEXTS, GOLD, ANSWERS, strict=True))
# en: 2 of 3 predicted, both found. de: 1 of 2 found. fr: none.
MACRO_F1 = (0.8 + 2 / 3 + 0) / 3


def lines(pattern, header=""):
    return header + "".join(
        pattern.format(n=n, text=text, gold=gold, answer=answer) + "\n"
        for n, (text, gold, answer) in enumerate(ROWS)
    )


@pytest.fixture(autouse=True)
def gold(lidkit):
    lidkit.write("gold.tsv", lines("{gold}\t{text}", "label\ttext\n"))


def score(lidkit, name, contents, gold="gold.tsv"):
    lidkit.write(name, contents.encode())
    return lidkit.json("eval", "--predictions", name, gold)["results"]


FILES = {
    "plain.txt": lines("{answer}"),
    "windows.txt": "\ufeff" + lines("{answer}\r", "label\r\n") + "\r\n",
    "detect.tsv": lines("{answer}\t0.75"),
    "quoted.tsv": lines('"{answer}"\t"0.75"'),
    "top.txt": lines("__label__{answer} 0.75 __label__xx 0.25"),
    "codes.txt": "eng_Latn\ndeu_Latn\nita_Latn\nEN\nEnglish\n",
    "texts.ft": lines("__label__{answer} {text}"),
    "submission.csv": lines("{n},{answer}", "id,label\n"),
    "contest.csv": lines("{n},{answer}", "Id,Predicted\n"),
    "answers.csv": lines("{answer},0.75", "prediction,confidence\n"),
    "headless.csv": lines("{answer},0.75"),
    "commas.csv": lines("{n};{answer};0,75", "id;predicted;confidence\n"),
    "commas.txt": lines("{answer};0,75"),
    "both.csv": lines("{n},{text},{gold},{answer},0.75", "id,content,label,predicted,confidence\n"),
    "guarded.csv": lines("{text},{answer}", "text,label\n").replace("=", "'="),
    "run.jsonl": lines(
        '{{"text": "{text}", "label": "{gold}", "predicted": "{answer}", "confidence": 0.75}}'
    ),
    "sklearn.csv": lines("{text},{gold},{answer}", "text,label,y_pred\n"),
    "named.csv": lines("{n},{answer},svm", "id,predicted,model\n"),
    "noted.csv": lines("{text},{answer},web", "text,label,source\n"),
    "twice.csv": lines(
        "{text},{gold},fr,0.1,{answer},0.75",
        "text,label,detected_label,detected_confidence,"
        "detected_detected_label,detected_detected_confidence\n",
    ),
    "log.csv": lines("{text},{gold},{answer},0.75", "query,lang,label,confidence\n"),
    "bare.jsonl": lines('{{"id": {n}, "lang": "{answer}"}}'),
}


@pytest.mark.parametrize("name", FILES)
def test_each_kind_of_file_gives_the_same_scores(lidkit, name):
    (row,) = score(lidkit, name, FILES[name])
    assert (row["name"], row["accuracy"], row["macro_f1"]) == (name, 0.6, approx(MACRO_F1))
    assert row["expected_calibration_error"] == approx(0.15 if "75" in FILES[name] else 0.4)
    assert "log_loss" not in row


@pytest.mark.parametrize(
    "header", ["label,mine", "lang,tag", "pred,prediction", "y_pred,detected_label"]
)
def test_an_unclear_column_must_be_named(lidkit, header):
    lidkit.write("a.csv", lines("{text},{gold},{answer}", f"text,{header}\n"))
    message = lidkit.error("eval", "--predictions=a.csv", "gold.tsv")
    for column, accuracy in zip(header.split(","), (1, 0.6), strict=True):
        assert f'"{column}"' in message
        result = lidkit.run("eval", f"--predictions=a.csv:{column}", "gold.tsv", "--json")
        (row,) = json.loads(result.stdout)["results"]
        assert (row["column"], row["accuracy"]) == (column, accuracy)
        assert f'from its column "{column}"' in result.stderr
    assert 'no label column "x"' in lidkit.error("eval", "--predictions=a.csv:x", "gold.tsv")


def test_an_answer_with_a_stray_full_stop_gets_a_warning(lidkit):
    lidkit.write("a.txt", "en.\nde\nfr\nen\nde\n")
    (warning,) = lidkit.json("eval", "--predictions=a.txt", "gold.tsv")["warnings"]
    assert "'en' and 'en.'" in warning


def test_texts_under_any_name_must_line_up(lidkit):
    rows = lines("svm,{text},{answer}").splitlines()[::-1]
    lidkit.write("a.csv", "\n".join(["model,content,predicted", *rows]))
    assert "does not line up" in lidkit.error("eval", "--predictions=a.csv", "gold.tsv")


@pytest.mark.parametrize("flags", [[], ["--top=2"], ["--json"], ["--format=csv"]])
def test_detects_own_output_is_read_whatever_its_labels(lidkit, flags):
    labels = ["EN-GB,EN-US", "Old Norse", "a; b", "class 1", "EN-GB"]
    rows = "".join(f"{label}\t{text}\n" for label, text in zip(labels, TEXTS, strict=True))
    lidkit.write("gold.tsv", "label\ttext\n" + rows)
    steps = "[featurizer f]\nplugin = count\n[classifier c]\nplugin = naive-bayes\nfeatures = f"
    lidkit("train", lidkit.write("a.ini", "[data]\ntrain = gold.tsv\n" + steps), "-o", "m.lid")
    texts = "\n".join(["text"] * ("--format=csv" in flags) + TEXTS)
    output = lidkit("detect", "-m", "m.lid", "--verbatim", *flags, stdin=texts)
    assert score(lidkit, "a.txt", output)[0]["accuracy"] == 1
    assert score(lidkit, "b.txt", "\n".join(labels))[0]["accuracy"] == 1


@pytest.mark.parametrize(
    ("thresholds", "accuracy"), [("0.5", 0.5), ("0.9,x=0.1", 0.5), ("x=0.9,de=0.9", 0), ("0.1", 1)]
)
def test_min_confidence_applies_to_a_file(lidkit, thresholds, accuracy):
    lidkit.write("gold.tsv", "label\ttext\nx\ta\nde\tb\n")
    lidkit.write("a.txt", "x\t0.4\ndeu\t0.6\n")
    flags = ("--predictions=a.txt", "--min-confidence", thresholds, "gold.tsv")
    assert lidkit.json("eval", *flags)["results"][0]["accuracy"] == accuracy


def test_a_flag_that_cannot_apply_to_a_file_is_not_passed_over(lidkit):
    lidkit.write("a.txt", FILES["plain.txt"])
    command = ("eval", "--predictions=a.txt", "gold.tsv")
    unknown, unused = lidkit.json(*command, "--min-confidence=sw=0.5")["warnings"]
    assert unknown.endswith("labels: sw") and "has no confidences" in unused
    assert "needs --model" in lidkit.error(*command, "--languages=en", status=2)


def test_a_blank_line_abstains_on_a_text_and_ends_a_sentence_of_words(lidkit):
    (row,) = score(lidkit, "a.txt", "en\n\nfr\nund\nde\n")
    assert (row["accuracy"], row["macro_precision"]) == (0.6, 1)
    lidkit.write("gold.conll", "yaar\thi\nplease\ten\n\nchalo\thi\n")
    for contents in ("hi\nhi\n\nhi\n\n", "yaar\thi\nplease\thi\n\nchalo\thi\n"):
        assert score(lidkit, "a.conll", contents, "gold.conll")[0]["accuracy"] == approx(2 / 3)


def test_a_rows_number_is_not_taken_for_its_label(lidkit):
    lidkit.write("gold.tsv", "label\ttext\n1\tyes\n0\tno\n1\tsure\n")
    lidkit.write("a.tsv", "0\t1\n1\t0\n2\t1\n")
    assert "a.tsv:1: " in lidkit.error("eval", "--predictions", "a.tsv", "gold.tsv")


@pytest.mark.parametrize(
    ("name", "contents", "message"),
    [
        ("a.txt", "en\nde\n", "2 predictions for 5 items"),
        ("a.txt", lines("{answer}") + "en\n", "6 predictions for 5 items"),
        ("a.txt", "", "a.txt"),
        ("a.txt", "en\nde\nit 7\nen\nen\n", "a.txt:3: expected a label"),
        ("a.txt", lines("{n}"), "no label in common"),
        (
            "a.csv",
            FILES["both.csv"].replace("le chat", "la chatte"),
            "a.csv:4: this does not line up with the scored data: it has 'la chatte' where item 3",
        ),
        ("a.csv", FILES["both.csv"].replace("0.75", "75"), "a.csv:2: `confidence` is not"),
    ],
)
def test_rows_that_do_not_line_up_are_an_error(lidkit, name, contents, message):
    lidkit.write(name, contents)
    assert message in lidkit.error("eval", "--predictions", name, "gold.tsv")


def test_a_model_is_ranked_with_the_files_only_when_it_is_named(lidkit):
    lidkit.write("a.txt", FILES["plain.txt"])
    lidkit.write("b.txt", lines("{gold}"))
    model = lidkit.source / "tests/fixtures/v1/bayes.lidkit"
    files = ["--predictions=a.txt", "--predictions=b.txt", "gold.tsv"]
    assert [row["rank"] for row in lidkit.json("eval", *files)["results"]] == [2, 1]
    assert len(lidkit.json("eval", "-m", model, *files)["results"]) == 3
    assert "probability" in lidkit.error("eval", *files, "--set=pipeline.metric=log_loss")


def test_a_run_needs_no_training_data_and_its_paired_test_is_mcnemars(lidkit):
    lidkit.write("gold.tsv", "label\ttext\n" + "a\tx\nb\ty\n" * 500)
    right = ["a", "b"] * 500
    for name, wrong in (("one", range(42)), ("two", range(100, 158))):
        lidkit.write(name, "\n".join("c" if i in wrong else x for i, x in enumerate(right)))
    sections = "".join(f"[predictions {name}]\npath = {name}\n" for name in ("two", "one"))
    lidkit.write("a.ini", "[data]\ntest = gold.tsv\n[pipeline]\nmetric = accuracy\n" + sections)
    two, one = lidkit.json("run", "a.ini", "--out=run")["results"]
    assert (one["rank"], one["accuracy"], two["accuracy"]) == (1, 0.958, 0.942)
    assert one["macro_f1"] == approx(2 * 0.958 / 1.958), "no data has `c`, so it is not averaged"
    assert two["p_value"] == approx(2 * statistics.NormalDist().cdf(-1.6), abs=0.03)
    lidkit.write("one", "\n".join(right))
    assert "other data" in lidkit.error("run", "a.ini", "--out=run")


def test_a_runs_own_predictions_tie_with_it_and_never_win(lidkit):
    pick = random.Random(1)
    for name in ("train.tsv", "test.tsv"):
        rows = [(x, "".join(pick.choices(x + "cdef", k=5))) for x in pick.choices("ab", k=200)]
        lidkit.write(name, "label\ttext\n" + "".join(f"{x}\t{text}\n" for x, text in rows))
    lidkit.write("oracle.txt", "\n".join(x for x, _ in rows))
    lidkit.write(
        "a.ini",
        "[data]\ntrain = train.tsv\ntest = test.tsv\nfolds = 2\n[featurizer f]\nplugin = count\n"
        "[classifier nb]\nplugin = naive-bayes\nfeatures = f\n",
    )
    lidkit("run", "a.ini", "--out=first")
    again = "--set=predictions.again.path=first/predictions/nb.jsonl"
    nb, twin = lidkit.json("run", "a.ini", again)["results"]
    assert (twin["macro_f1"], twin["p_value"]) == (nb["macro_f1"], 1)

    oracle = "--set=predictions.oracle.path=oracle.txt"
    results = lidkit.json("run", "a.ini", again, oracle, "--out=second")
    assert [row["rank"] for row in results["results"]] == [2, 3, 1]
    assert results["winner"] == 0
    assert json.loads((lidkit.folder / "second/best.json").read_text())["name"] == "nb"
