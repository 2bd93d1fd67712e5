"""The evaluators, against scikit-learn 1.9's metrics for MultinomialNB on the same rows."""

import pytest
from pytest import approx

TRAIN = {"aaaaab": "A", "bbbbbcc": "B", "ccca": "C", "dddddddd": "D", "ee": "E"}
# Text, gold label and hint. The model answers A A A B B B C D C A C B, so D is only predicted,
# X is only gold, and E is neither.
TEST = [
    ("a", "A", "A"),
    ("aaa", "A", "a-GB"),
    ("aab", "A", "B_BR"),
    ("bb", "A", ""),
    ("b", "B", "B"),
    ("bbbc", "B", "A"),
    ("cccc", "B", "zz"),
    ("dd", "B", "b"),
    ("cc", "C", ""),
    ("aaaaaaa", "C", "A"),
    ("ac", "X", ""),
    ("bbbbbb", "X", ""),
]
MATRIX = [[3, 1, 0, 0, 0], [0, 2, 1, 1, 0], [1, 0, 1, 0, 0], [0, 0, 0, 0, 0], [0, 1, 1, 0, 0]]


@pytest.fixture
def evaluate(lidkit):
    """Runs one evaluator, and returns the leaderboard's row with that evaluator's report."""
    lidkit.write("train.tsv", "text\tlabel\n" + "".join(f"{t}\t{g}\n" for t, g in TRAIN.items()))
    lidkit.write("test.csv", "text,label,hint\n" + "".join(",".join(row) + "\n" for row in TEST))

    def run(plugin, *assignments, **options):
        lidkit.write(
            "run.ini",
            "[data]\ntrain = train.tsv\ntest = test.csv\n"
            "[featurizer letters]\nplugin = count\nngrams = 1\n"
            "[classifier nb]\nplugin = naive-bayes\nfeatures = letters\n"
            f"[evaluator judge]\nplugin = {plugin}\n"
            + "".join(f"{key} = {value}\n" for key, value in options.items()),
        )
        flags = [f"--set={assignment}" for assignment in assignments]
        (row,) = lidkit.json("run", "run.ini", *flags)["results"]
        return row, row["evaluators"][0]

    return run


def rows(report, index=0):
    return report["tables"][index]["rows"]


def close_rows(expected):
    return [approx(row, abs=1e-4) for row in expected]


@pytest.mark.parametrize(
    ("options", "macro", "weighted"),
    [
        ({}, [0.316667, 0.35, 0.33], [0.472222, 0.5, 0.483333]),
        ({"labels": "gold"}, [0.395833, 0.4375, 0.4125], [0.472222, 0.5, 0.483333]),
        ({"ignore_labels": "x"}, [0.395833, 0.4375, 0.4125], [0.566667, 0.6, 0.58]),
        (
            {"labels": "gold", "ignore_labels": "A, X"},
            [0.416667, 0.5, 0.45],
            [0.444444, 0.5, 0.466667],
        ),
    ],
)
def test_report_averages(evaluate, options, macro, weighted):
    row, report = evaluate("report", **options)
    for average, expected in (("macro", macro), ("weighted", weighted)):
        found = [report["metrics"][f"{average}_{name}"] for name in ("precision", "recall", "f1")]
        assert found == approx(expected, abs=1e-6)
    assert row["macro_f1"] == approx(macro[2])
    assert row["accuracy"] == report["metrics"]["accuracy"] == 0.5


def test_report_per_label(evaluate):
    assert rows(evaluate("report")[1]) == close_rows(
        [
            ["A", 0.75, 0.75, 0.75, 4],
            ["B", 0.5, 0.5, 0.5, 4],
            ["C", 0.333333, 0.5, 0.4, 2],
            ["D", 0, 0, 0, 0],
            ["X", 0, 0, 0, 2],
        ]
    )


@pytest.mark.parametrize(
    ("orientation", "corner", "matrix"),
    [
        ("gold", "gold \\ predicted", MATRIX),
        ("predicted", "predicted \\ gold", list(zip(*MATRIX, strict=True))),
    ],
)
def test_confusion(evaluate, orientation, corner, matrix):
    (table,) = evaluate("confusion", rows=orientation)[1]["tables"]
    assert table["columns"] == [corner, *"ABCDX"]
    assert table["rows"] == [
        [label, *counts] for label, counts in zip("ABCDX", matrix, strict=True)
    ]


def test_confusion_pools_the_rarest_labels(evaluate):
    report = evaluate("confusion", max_labels=2)[1]
    assert rows(report) == [["A", 3, 1, 0], ["B", 0, 2, 2], ["(the rest)", 1, 1, 2]]


def test_errors_are_the_most_confident(evaluate):
    report = evaluate("errors", top=3, max_characters=6)[1]
    assert rows(report) == close_rows(
        [
            [10, "C", "A", 0.9981, "aaaaaa…"],
            [12, "X", "B", 0.997, "bbbbbb"],
            [8, "B", "D", 0.909, "dd"],
        ]
    )


def test_errors_at_full_confidence_are_still_ordered(lidkit, evaluate):
    lidkit.write("sure.tsv", f"text\tlabel\n{'d' * 15}\tA\n{'d' * 20}\tA\n")
    report = evaluate("errors", "data.test=sure.tsv")[1]
    assert [(row[0], row[3]) for row in rows(report)] == [(2, 1), (1, 1)]


def test_errors_show_a_word_within_its_sentence(lidkit, evaluate):
    lidkit.write("train.conll", "aa\tA\nbb\tB\n")
    lidkit.write("test.conll", "a\tA\n\nbbb\tA\naa\tA\naaa\tA\nbb\tA\naaaa\tA\n\na\tA\n")
    report = evaluate("errors", "data.train=train.conll", "data.test=test.conll", context=2)[1]
    assert [row[-1] for row in rows(report)] == ["[bbb] aa aaa …", "… aa aaa [bb] aaaa"]


def test_calibration(evaluate):
    assert evaluate("calibration")[0]["expected_calibration_error"] == approx(0.425908, abs=1e-5)
    row, report = evaluate("calibration", bins=4)
    assert row["expected_calibration_error"] == approx(0.423481, abs=1e-5)
    assert rows(report) == close_rows(
        [[0.493725, 1, 1], [0.561673, 0.666667, 3], [0.907565, 0.375, 8]]
    )


def test_breakdown(evaluate):
    row, report = evaluate("breakdown", lengths="1, 3")
    assert row["hint_equals_label"] == approx(4 / 8)
    assert rows(report, 0) == close_rows(
        [["(none)", 4, 1 / 4, 0], ["A", 4, 3 / 4, 2 / 4], ["B", 3, 2 / 3, 2 / 3], ["zz", 1, 0, 0]]
    )
    assert rows(report, 1) == close_rows([["1", 2, 1], ["2-3", 6, 3 / 6], ["4+", 4, 1 / 4]])


def test_breakdown_counts_characters_or_words(lidkit, evaluate):
    lidkit.write("short.tsv", "text\tlabel\naéé\tA\na  a a\tA\n")
    for measure, groups in (("characters", ["2-3", "4+"]), ("words", ["1", "2-3"])):
        row, report = evaluate("breakdown", "data.test=short.tsv", lengths="1, 3", measure=measure)
        assert [group[0] for group in rows(report)] == groups
        assert "hint_equals_label" not in row


def test_breakdown_refuses_lengths_out_of_order(lidkit, evaluate):
    evaluate("breakdown")
    assert "lengths" in lidkit.error("check", "run.ini", "--set", "judge.lengths=5, 3")


def test_breakdown_compares_groups_of_hints_with_the_rest(lidkit, evaluate):
    hinted = [("a", "en-GB"), ("b", "eng"), ("a", "de_AT"), ("a", "nl"), ("b", "fr"), ("a", "")]
    lines = "".join(f"{text}\tA\t{hint}\n" for text, hint in hinted)
    lidkit.write("hinted.tsv", "text\tlabel\thint\n" + lines)
    report = evaluate("breakdown", "data.test=hinted.tsv", hint_groups="en, Near = de nl, sv")[1]
    assert [row[:3] for row in rows(report)] == [
        ["(none)", 1, 1],
        ["(the rest)", 1, 0],
        ["Near", 2, 1],
        ["en", 2, 0.5],
        ["sv", 0, None],
    ]


@pytest.fixture
def mixed(lidkit):
    """The model answers `en` for words of a, `hi` for those of b and `name` for those of c."""
    lidkit.write("train.conll", "aa\ten\nbb\thi\n\ncc\tname\naaa\ten\nbbb\thi\nccc\tname\n")
    sentences = ["aa:en cc:name bb:hi aaaa:hi AA:en", "bb:hi bbbb:hi", "cccc:name"]
    text = "\n\n".join(sentences).replace(" ", "\n").replace(":", "\t")
    lidkit.write("test.conll", text)
    return "data.train=train.conll", "data.test=test.conll"


def test_code_mixing(evaluate, mixed):
    report = evaluate("code-mixing", *mixed)[1]
    assert report["metrics"] == approx(
        {
            "cmi": 50 / 3,
            "cmi_of_mixed": 50,
            "mixed_sentences": 1 / 3,
            "switch_points": 2,
            "predicted_cmi": 25 / 3,
            "predicted_switch_points": 2,
            "switch_point_f1": 0.5,
            "switch_point_accuracy": 1,
            "unseen_accuracy": 2 / 3,
        }
    )
    assert [row[1] for row in rows(report)] == [2, 6, 3, 5]
    assert rows(report, 1) == [["en", 2], ["hi", 4]]
    report = evaluate("code-mixing", *mixed, languages="en, name")[1]
    assert report["metrics"]["cmi"] == approx(100 / 3 / 3)


def test_code_mixing_finds_unseen_words_fold_by_fold_and_can_rank(lidkit, evaluate):
    words = [f"ab\ten\nw{'ab'[n % 2] * n}\thi\n" for n in range(1, 13)]
    lidkit.write("train.conll", "\n".join(words))
    folds = ["data.train=train.conll", "data.test=", "data.folds=3"]
    row, report = evaluate("code-mixing", *folds, "pipeline.metric=unseen_accuracy")
    assert [row[1] for row in rows(report)][2:] == [12, 12]
    assert len(row["unseen_accuracy_interval"]) == 2
    assert "did you mean 'hi'" in lidkit.error(
        "check", "run.ini", *(f"--set={each}" for each in [*folds, "judge.languages=en,hii"])
    )
