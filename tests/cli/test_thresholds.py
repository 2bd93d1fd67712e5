"""`--min-confidence @FILE`, and `eval --precision`, which writes such a file."""

import json
import random

import pytest

GERMAN = "Wann fährt der nächste Zug nach Hamburg"
CYRILLIC = "Сваког јутра идем на посао аутобусом, а увече се враћам пешке"
LATIN = "Svakog jutra idem na posao autobusom, a uveče se vraćam peške"
WORDS = f"{GERMAN} wanneer vertrekt de volgende trein naar Hamburg in de winter".split()


def accepted(lidkit, least):
    lines = f"Zug\n{CYRILLIC[:12]}\n{LATIN[:12]}\n"
    output = lidkit("detect", "-l", "de,nl,sr,hr=0.001", "--min-confidence", least, stdin=lines)
    return [label != "und" for label in output.split()[::2]]


@pytest.mark.parametrize(
    "contents",
    [
        "de=1\nsrp_Latn=1\nsrp_Cyrl=0.001",
        "\ufeff# mine\r\n\r\ndeu_Latn = 1.0\r\nsr-Latn = 1\r\n",
        "1\nsr-Cyrl=1e-3\n",
        "label\tthreshold\tnote\nde\t1\ta\nsr-Latn\t1\tb\n",
        '"code","least"\n"de","1"\n"sr-Latn","1"\n',
        "de;1\nsr-Latn;1\n",
        "de;1,0\nsr-Latn;1\nsr-Cyrl;0,001\n",
        "code,least,lines\nde,1,50\nsr-Latn,1,20\n",
        'de,"1,0"\nsr-Latn,1.0,20\n# was,0,5\n',
        "code least\nde  1\nsr-Latn 1\n",
    ],
)
def test_a_file_as_people_write_it(lidkit, contents):
    lidkit.write("least.txt", contents.encode())
    assert accepted(lidkit, "@least.txt") == [False, True, False]
    assert accepted(lidkit, "@least.txt,de-Latn=0") == [True, True, False]


@pytest.mark.parametrize(
    ("contents", "line"),
    [("de=0,8\nen=0,9", 1), ("de;1,000\nen;0,9", 1), ("de=0.5\nen=80", 2), ("de\nen=1", 1)],
)
def test_a_fault_is_named_by_its_line(lidkit, contents, line):
    lidkit.write("least.txt", contents)
    message = lidkit.error("detect", "--min-confidence=@least.txt", status=2)
    assert f"least.txt:{line}: expected a number from 0 to 1" in message


@pytest.mark.parametrize(
    ("contents", "line"),
    [
        ("de,0,5\n", 1),
        ("en,1\nde, 0,5\n", 2),
        ("label,least,\nde,0,5\n", 2),
        ("label,least,note\nde,0,5,mine\n", 2),
    ],
)
def test_a_decimal_comma_among_commas_is_refused(lidkit, contents, line):
    lidkit.write("least.txt", contents)
    message = lidkit.error("detect", "--min-confidence=@least.txt", status=2)
    assert f"least.txt:{line}: a comma may be inside the number" in message


def test_a_column_of_numbers_alone_is_refused(lidkit):
    lidkit.write("least.txt", "0.5\n0.8\n")
    assert ":2: a second number" in lidkit.error("detect", "--min-confidence=@least.txt", status=2)


def test_labels_that_the_model_lacks_get_one_warning(lidkit):
    lidkit.write("least.txt", "qaa_Latn=0.5\nde=0.1\nqab_Latn=0.5")
    result = lidkit.run("detect", "--min-confidence=@least.txt", stdin=GERMAN)
    (warning,) = result.stderr.splitlines()
    assert warning.endswith("labels that the model lacks: qaa_Latn, qab_Latn")
    assert "no label 'qaa'" in lidkit.error("detect", "--min-confidence=qaa=0.5", status=2)


def test_fineweb_2s_thresholds_can_be_read(lidkit, real_data):
    least = f"--min-confidence=@{real_data}/crawl/fineweb2-thresholds.txt"
    assert lidkit("detect", least, stdin=GERMAN).startswith("de\t")


@pytest.mark.parametrize("precision", [0.6, 0.8, 1])
def test_precision_keeps_the_most_answers_that_reach_it(lidkit, precision):
    generator = random.Random(1)
    texts = [" ".join(generator.sample(WORDS, generator.randint(1, 3))) for _ in range(400)]
    flags = ("detect", "-l", "de,nl", "--json")
    answers = [json.loads(line) for line in lidkit(*flags, stdin="\n".join(texts)).splitlines()]
    # The surer an answer is, the likelier it is made right.
    gold = [
        each["label"] if generator.random() < each["confidence"] ** 6 else "fy" for each in answers
    ]
    names = {"de": "deu_Latn", "nl": "nld_Latn", "fy": "fry_Latn", "und": "fry_Latn"}
    rows = "".join(f"{names[label]}\t{text}\n" for label, text in zip(gold, texts, strict=True))
    found = lidkit("eval", "-l", "de,nl", "--precision", precision, stdin=f"label\ttext\n{rows}")
    lidkit.write("least.txt", found)
    output = lidkit(*flags, "--min-confidence=@least.txt", stdin="\n".join(texts))
    kept = [json.loads(line)["label"] for line in output.splitlines()]
    for label in ("de", "nl"):
        own = [i for i, each in enumerate(answers) if each["label"] == label]

        def reaches(items, label=label):
            return not items or sum(gold[i] == label for i in items) / len(items) >= precision

        cuts = (
            [i for i in own if answers[i]["confidence"] >= answers[j]["confidence"]] for j in own
        )
        chosen = [i for i in own if kept[i] == label]
        assert reaches(chosen)
        assert len(chosen) >= max(map(len, filter(reaches, cuts)), default=0)


def test_precision_goes_by_script_and_needs_enough_examples(lidkit):
    rows = (
        [("sr", CYRILLIC)] * 20 + [("sr", LATIN)] * 20 + [("hr", LATIN)] * 5 + [("de", GERMAN)] * 19
    )
    table = "label\ttext\n" + "".join(f"{label}\t{text}\n" for label, text in rows)
    result = lidkit.run("eval", "-l", "sr,de", "--precision=0.95", stdin=table)
    found = dict(line.split("=") for line in result.stdout.splitlines())
    assert found.keys() == {"sr", "sr-Cyrl", "sr-Latn"}
    assert (found["sr-Cyrl"], found["sr-Latn"]) == ("0", "1")
    assert "sr-Latn" in result.stderr
    as_json = lidkit.json("eval", "-l", "sr,de", "--precision=0.95", stdin=table)["thresholds"]
    assert {"label": "sr-Cyrl", "threshold": 0, "kept": 20, "right": 20} in as_json
    few = f"label\ttext\nde\t{GERMAN}\n"
    assert "20 examples" in lidkit.error("eval", "--precision=0.95", stdin=few)
    assert "up to 1" in lidkit.error("eval", "--precision=95", stdin=table, status=2)
