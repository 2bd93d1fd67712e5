"""fastText files as models. The `fasttext` command trains them and says what they answer."""

import functools
import json
import os
import random
import struct
import subprocess

import pytest
from conftest import SOURCE

EXAMPLE = SOURCE / "examples" / "naive-bayes"
CODES = {"de": "deu_Latn", "en": "eng_Latn", "es": "spa_Latn", "fr": "fra_Latn"}
CODES |= {"it": "ita_Latn", "ru": "rus_Cyrl", "tr": "tur_Latn", "zh": "zho_Hans"}
CHARACTERS = "-minn 2 -maxn 4"

# The options of `fasttext supervised`, and of `fasttext quantize` or None.
MODELS = {
    "softmax": (CHARACTERS, None),
    "words only": ("-dim 10", None),
    "hierarchical": (f"-loss hs {CHARACTERS}", None),
    "one-vs-all": (f"-loss ova {CHARACTERS}", None),
    "negative sampling": (f"-loss ns {CHARACTERS}", None),
    "word n-grams": ("-wordNgrams 3 -dim 23", None),
    "single characters": ("-minn 1 -maxn 9 -wordNgrams 2 -dim 85 -bucket 701", None),
    "no end of line": (f"-minCount 1000 {CHARACTERS}", None),
    "quantized": (f"-dim 6 -bucket 500 -minCount 2 {CHARACTERS}", ""),
    "pruned": (f"-loss hs -dim 7 -wordNgrams 2 {CHARACTERS}", "-cutoff 400 -qnorm -dsub 3"),
    "many labels": (f"-dim 5 {CHARACTERS}", "-cutoff 300 -qnorm -qout"),
    "many labels in a tree": (f"-loss hs {CHARACTERS}", None),
}


def rows(name):
    return [line.split("\t") for line in (EXAMPLE / name).read_text().splitlines()[1:]]


def fasttext(*arguments, stdin=b""):
    command = ["fasttext", *map(str, arguments)]
    return subprocess.run(command, input=stdin, capture_output=True, check=True).stdout.decode()


def train(folder, examples, options, quantizing=None):
    data = folder / "train.txt"
    data.write_text("".join(f"__label__{label} {text}\n" for label, text in examples))
    files = ["-input", data, "-output", folder / "model", "-thread", 1]
    defaults = "-dim 16 -bucket 3000 -epoch 50 -lr 1"
    fasttext("supervised", *files, *defaults.split(), *options.split())
    if quantizing is not None:
        fasttext("quantize", *files, *quantizing.split())
    return folder / ("model.bin" if quantizing is None else "model.ftz")


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    @functools.cache
    def make(name):
        examples = [(CODES[label], text) for label, text in rows("train.tsv")]
        random.Random(1).shuffle(examples)
        if "many" in name:
            examples = [(f"l{i}", text) for i, (_, text) in enumerate(examples + examples[:30])]
        return train(tmp_path_factory.mktemp("fasttext"), examples, *MODELS[name])

    return make


@functools.cache
def questions():
    """Sentences, mixtures of their words, and odd bytes."""
    generator = random.Random(1)
    sentences = [text.encode() for _, text in rows("test.tsv")]
    odd = [
        b"__label__eng_Latn",
        b"__label__x",
        b"\x80\xbfstray",
        b"cutoff\xe4\xb8",
        b"a\tb\x0bc\x0cd",
        b"<",
    ]
    odd += ["é".encode(), "e\u0301\u00a0x".encode(), b"\x01", b">", "很长的句子".encode() * 60]
    words = [word for sentence in sentences for word in sentence.split()] + odd * 5
    mixtures = [b" ".join(generator.choices(words, k=k)) for k in [1, 2, 3, 5, 23, 24, 60] * 40]
    return b"".join(line + b"\n" for line in sentences + mixtures + odd)


def ranking(cells):
    labels = [label.removeprefix("__label__") for label in cells[::2]]
    return {label: float(p) for label, p in zip(labels, cells[1::2], strict=True) if label}


def expected(path, top=1, lines=None):
    printed = fasttext("predict-prob", path, "-", top, stdin=lines or questions())
    # A text with no feature has the vector of a blank line.
    texts = b"\n" + (lines or questions())
    blank, *vectors = fasttext("print-sentence-vectors", path, stdin=texts).splitlines()
    pairs = zip(printed.splitlines(), vectors, strict=True)
    return [{"und": 0} if vector == blank else ranking(line.split()) for line, vector in pairs]


def answers(lidkit, path, *flags, lines=None):
    printed = lidkit("detect", "--format=lines", "-m", path, *flags, stdin=lines or questions())
    return [ranking(line.rstrip("\t").split("\t")) for line in printed.splitlines()]


def close_to(rankings):
    return [pytest.approx(each, abs=3e-4) for each in rankings]


# ---- Answers ----


@pytest.mark.parametrize("name", MODELS)
def test_the_best_answers_are_fasttexts(lidkit, model, name):
    theirs = expected(model(name))
    assert len({label for each in theirs for label in each}) >= 8
    assert answers(lidkit, model(name)) == close_to(theirs)
    ranked = answers(lidkit, model(name), "--top=2")
    assert [dict([next(iter(each.items()))]) for each in ranked] == close_to(theirs)


@pytest.mark.parametrize("name", ["softmax", "hierarchical", "pruned"])
def test_every_label_has_fasttexts_probability(lidkit, model, name):
    unlisted = dict.fromkeys([*CODES.values(), "und"], 0)
    ours = [unlisted | each for each in answers(lidkit, model(name), "--top=8")]
    assert ours == close_to(unlisted | each for each in expected(model(name), 8))


@pytest.mark.parametrize("name", ["softmax", "hierarchical", "one-vs-all"])
def test_languages_are_chosen_by_any_code(lidkit, model, name):
    lines = "".join(f"{text}\n" for _, text in rows("test.tsv")[::3]).encode()
    ours = answers(lidkit, model(name), "--languages=es,ita", lines=lines)
    for answer, theirs in zip(ours, expected(model(name), 8, lines), strict=True):
        ((label, confidence),) = answer.items()
        chosen = [theirs.get(each, 0) for each in ("spa_Latn", "ita_Latn")]
        assert label in ("spa_Latn", "ita_Latn")
        assert theirs.get(label, 0) == max(chosen)
        if name == "one-vs-all":
            assert confidence == pytest.approx(max(chosen), abs=3e-4)
        elif min(chosen) > 0.01:
            assert confidence == pytest.approx(max(chosen) / sum(chosen), abs=3e-3)


def test_a_text_is_one_line_which_its_end_marker_ends(lidkit, model):
    cells = 'text\n"el gato\nthe cat"\nel gato </s> the big cat\n'
    printed = lidkit("detect", "-m", model("word n-grams"), "--format=csv", "--json", stdin=cells)
    theirs = expected(model("word n-grams"), lines=b"el gato the cat\nel gato\n")
    ours = [json.loads(line) for line in printed.splitlines()]
    assert [{each["label"]: each["confidence"]} for each in ours] == close_to(theirs)


def test_answers_depend_on_neither_threads_nor_earlier_texts(lidkit, model):
    lines = questions().splitlines(keepends=True)
    detect = ("detect", "--format=lines", "-m", model("single characters"), "--top=3")
    alone = lidkit(*detect, stdin=b"".join(reversed(lines))).splitlines()[::-1]
    assert lidkit(*detect, "--threads=3", stdin=b"".join(lines) * 9).splitlines() == alone * 9


def test_a_text_of_unknown_words_has_no_answer(lidkit, model):
    lines = b"qqq zzz\n__label__x\nqqq the\n"
    found = [label for each in answers(lidkit, model("words only"), lines=lines) for label in each]
    assert found == ["und", "und", "eng_Latn"]


@pytest.mark.parametrize("prefix", ["__label__", "__lang__", "__my_lang__", "lang:", "#", "L_"])
@pytest.mark.parametrize(
    ("labels", "encoding"), [("en es", "ascii"), ("en français", "latin1"), ("1 10", "ascii")]
)
def test_labels_lose_any_prefix_and_may_be_latin1(lidkit, prefix, labels, encoding):
    examples = list(zip(labels.split(), ["the cat", "el gato"], strict=True))
    contents = "".join(f"{prefix}{label} {text}\n" for label, text in examples)
    data = lidkit.write("train.txt", contents.encode(encoding) * 50)
    options = ["-label", prefix, "-thread", 1, "-lr", 1, "-epoch", 20]
    fasttext("supervised", "-input", data, "-output", lidkit.folder / "m", *options)
    assert lidkit.json("inspect", "m.bin")["labels"] == labels.split()
    gold = "label\ttext\n" + "".join(f"{label}\t{text}\n" for label, text in examples)
    assert lidkit.json("eval", "-m", "m.bin", stdin=gold)["results"][0]["accuracy"] == 1


def test_tag_asks_about_each_word(lidkit, model):
    words = ["the", "gato", "собака", "Bahnhof"]
    printed = lidkit("tag", "-m", model("softmax"), stdin=" ".join(words))
    theirs = expected(model("softmax"), lines="\n".join([*words, ""]).encode())
    assert printed.split()[1::2] == [label for each in theirs for label in each]


@pytest.mark.parametrize("name", ["softmax", "hierarchical", "one-vs-all"])
def test_explain_scores_the_text_without_each_word(lidkit, model, name):
    (item,) = lidkit.json("explain", "-m", model(name), "the gato negro")["items"]
    (table,) = item["steps"][0]["tables"]
    theirs = expected(model(name), 8, b"gato negro\nthe negro\nthe gato\n")
    assert [row[:2] for row in table["rows"]] == [["the", 10], ["gato", 12], ["negro", 15]]
    without = [each.get(item["label"], 0) for each in theirs]
    assert [row[-1] for row in table["rows"]] == pytest.approx(without, abs=3e-4)


def test_inspect_shows_the_labels_and_options(lidkit, model):
    described = lidkit.json("inspect", model("pruned"))
    assert described["labels"] == sorted(CODES.values())
    (step,) = described["steps"]
    assert step["tables"][0]["rows"] == [["hs", 7, 2, 4, 2, 3000, "input"]]
    assert sum(step["metrics"].values()) == 400


def test_shares_keep_each_language_of_a_document(lidkit, model):
    parts = {key: [text for label, text in rows("train.tsv") if label == key] for key in CODES}
    for first, second in [("en", "de"), ("es", "tr"), ("fr", "en")]:
        texts = {CODES[key]: " ".join(parts[key][:4]) for key in (first, second)}
        sizes = {label: len(text.replace(" ", "")) for label, text in texts.items()}
        document = " ".join(texts.values())
        found = ranking(
            lidkit("detect", "--shares", "-m", model("softmax"), stdin=document).split()
        )
        total = sum(sizes.values())
        assert found == pytest.approx({key: size / total for key, size in sizes.items()}, abs=0.05)


# ---- Beside other models ----

COMPARE = ("run", SOURCE / "examples/fasttext/compare.ini", "--set=fasttext.path=theirs.bin")


def kept_answers(lidkit, name):
    lines = (lidkit.folder / "run" / "predictions" / f"{name}.jsonl").read_text().splitlines()
    return [{each["predicted"]: each["confidence"]} for each in map(json.loads, lines)]


def test_the_example_ranks_it_beside_the_ready_model_and_votes(lidkit, model):
    lidkit.write("theirs.bin", model("softmax").read_bytes())
    lines = "".join(f"{text}\n" for _, text in rows("test.tsv")).encode()
    theirs = [
        {key: each[code] for key, code in CODES.items()}
        for each in expected(model("softmax"), 8, lines)
    ]
    ready = answers(lidkit, "ready", "--top=8", f"--languages={','.join(CODES)}", lines=lines)
    means = [
        {key: (one.get(key, 0) / sum(one.values()) + other[key]) / 2 for key in CODES}
        for one, other in zip(ready, theirs, strict=True)
    ]

    def best(rankings):
        return [dict([max(each.items(), key=lambda pair: pair[1])]) for each in rankings]

    results = lidkit.json(*COMPARE, "--set=pipeline.output=both", "--out=run")["results"]
    assert {row["name"] for row in results} == {"ready", "fasttext", "both"}
    assert all(0 < row["p_value"] <= 1 for row in results[1:])
    assert kept_answers(lidkit, "fasttext") == close_to(best(theirs))
    assert kept_answers(lidkit, "both") == close_to(best(means))

    right = sum(row[0] in each for row, each in zip(rows("test.tsv"), best(theirs), strict=True))
    (alone,) = lidkit.json("eval", "-m", "theirs.bin", EXAMPLE / "test.tsv")["results"]
    accuracies = {row["name"]: row["accuracy"] for row in results}
    assert alone["accuracy"] == accuracies["fasttext"] == pytest.approx(right / len(theirs))

    (lidkit.folder / "theirs.bin").unlink()
    assert answers(lidkit, "run/best.lidkit", lines=lines) == close_to(best(means))


# ---- Files ----


def with_number(contents, offset, value):
    return contents[:offset] + struct.pack("i", value) + contents[offset + 4 :]


def refusal(lidkit, contents):
    return lidkit.error("detect", "-m", lidkit.write("bad.bin", contents), stdin="el gato\n")


def test_a_classifier_of_the_first_format_has_no_character_ngrams(lidkit, model):
    old = lidkit.write("old.bin", with_number(model("softmax").read_bytes(), 4, 11))
    assert answers(lidkit, old) == close_to(expected(old))
    assert expected(old) != expected(model("softmax"))


@pytest.mark.parametrize(
    ("offset", "value", "cause"),
    [
        (4, 13, "fastText's format 13"),
        (8, 0, "no dimensions"),
        (8, 8, "input matrix does not have the size"),
        (8, 5000, "-dim is 5000; the limit is 4096"),
        (28, 65, "-wordNgrams is 65"),
        (32, 9, "unknown loss"),
        (36, 2, "word vectors and no classifier"),
        (40, 0, "no buckets"),
        (40, 500, "points outside"),
        (48, 1000, "-maxn is 1000"),
        (64, -1, "miscounts the dictionary"),
        (84, 2**31 - 1, "truncated"),
    ],
)
def test_a_wrong_header_gets_its_cause(lidkit, model, offset, value, cause):
    assert cause in refusal(lidkit, with_number(model("pruned").read_bytes(), offset, value))


def test_a_truncated_file_says_where_it_ends(lidkit, model):
    contents = model("pruned").read_bytes()
    parts = {50: "header", 100: "dictionary", -2000: "input matrix", -1: "output matrix"}
    for length, part in parts.items():
        assert f"truncated: it ends inside its {part}" in refusal(lidkit, contents[:length])


def test_the_plugin_says_that_it_is_not_for_training(lidkit):
    config = f"[data]\ntrain = {EXAMPLE}/train.tsv\n[classifier mine]\nplugin = fasttext\n"
    assert "[model]" in lidkit.error("train", lidkit.write("a.ini", config), "-o", "a.lidkit")


def test_a_quantized_matrix_too_large_to_expand(lidkit, model):
    contents, parts, more = model("quantized").read_bytes(), 3, 1_500_000
    old_rows = struct.unpack_from("i", contents, 68)[0] + 500
    start = contents.index(struct.pack("=qqi", old_rows, 6, old_rows * parts))
    rows = old_rows + more
    matrix = struct.pack("=qqi", rows, 6, rows * parts) + random.Random(1).randbytes(more * parts)
    header = with_number(contents[:start], 40, 500 + more)
    wide = lidkit.write("wide.ftz", header + matrix + contents[start + 20 :])
    assert answers(lidkit, wide) == close_to(expected(wide))


@pytest.fixture
def large(lidkit, model):
    """A file with a hole for 256 MB of unused rows, which follow the words' own."""
    contents, buckets, dimensions = model("words only").read_bytes(), 6_400_000, 10
    words, labels = struct.unpack_from("ii", contents, 68)
    output = len(contents) - (17 + 4 * dimensions * labels)
    size = output - 4 * dimensions * words - 16
    large = lidkit.folder / "large.bin"
    with large.open("wb") as file:
        file.write(with_number(with_number(contents, 40, buckets), size, words + buckets)[:output])
        file.seek(4 * dimensions * buckets, os.SEEK_CUR)
        file.write(contents[output:])
    return large


@pytest.mark.parametrize("command", [("inspect", "theirs.bin"), (*COMPARE, "--threads=1")])
def test_a_large_model_is_not_copied(lidkit, model, large, command):
    def peak(path):
        (lidkit.folder / "theirs.bin").unlink(missing_ok=True)
        (lidkit.folder / "theirs.bin").symlink_to(path)
        options = {"env": lidkit.environment, "cwd": lidkit.folder, "stdout": subprocess.DEVNULL}
        process = subprocess.Popen([lidkit.program, *command], **options)
        _, status, usage = os.wait4(process.pid, 0)
        process.returncode = status
        assert status == 0
        return 1024 * usage.ru_maxrss

    assert peak(large) - peak(model("words only")) < 1.5 * large.stat().st_size
    assert answers(lidkit, large) == close_to(expected(model("words only")))


def test_a_run_says_that_its_folder_may_get_a_large_model(lidkit, model, large):
    def said(path, *flags):
        return lidkit.run(*COMPARE[:2], f"--set=fasttext.path={path}", *flags).stderr

    assert "copy" not in said(large) + said(model("words only"), "--out=small")
    note = said(large, "--out=run", "--set=pipeline.output=ready")
    assert "large.bin, run/best.lidkit will hold a copy of it, which takes 256." in note
