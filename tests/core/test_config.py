"""Configs: their syntax, and the faults that are found before any training."""

import pytest

DATA = "label\ttext\nen\tthe cat sat\nen\tthe dog ran\nes\tel gato come\nes\tel perro corre\n"
CLEAN = """\
[data]
train = data.tsv
test = data.tsv

[featurizer chars]
plugin = count
ngrams = 1-2

[classifier nb]
plugin = naive-bayes
features = chars
alpha = 0.5
"""


@pytest.fixture(autouse=True)
def data(lidkit):
    lidkit.write("data.tsv", DATA)


def trained(lidkit, config, *arguments):
    lidkit.write("a.ini", config)
    lidkit("train", "a.ini", "-o", "a.lidkit", *arguments)
    return (lidkit.folder / "a.lidkit").read_bytes()


@pytest.mark.parametrize(
    "saved",
    [
        "\ufeff" + CLEAN,
        CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        CLEAN.replace("\n", "  \t\n"),
        CLEAN.replace("\n", "\n\n   "),
        CLEAN.rstrip(),
        CLEAN.replace(" = ", "="),
        CLEAN.replace(" = ", "\t=\t"),
        CLEAN.replace("\n", "  # why\n"),
        "; a title\n" + CLEAN.replace("0.5", "0.5 ; tuned"),
        CLEAN.replace("[data]", "[ Data ]").replace("ngrams", "NGrams"),
        CLEAN.replace("data.tsv", '"data.tsv"'),
    ],
)
def test_a_config_as_people_save_it_gives_the_same_model(lidkit, saved):
    assert trained(lidkit, saved.encode()) == trained(lidkit, CLEAN)


def test_every_fault_is_listed_at_once_with_its_place(lidkit):
    lidkit.write(
        "bad.ini",
        """
        [data]
        train = data.tsv
        test = gone.tsv
        balance = oversampel
        [featurizer chars]
        plugin = count
        ngram = 2
        [featurizer other]
        plugin = tfdif
        [classifier nb]
        plugin = naive-bayes
        features = char
        alpha = -1
        [classifier odd]
        plugin = naive-bayes
        features = nb
        [combiner a]
        plugin = voting
        members = b
        [combiner b]
        plugin = voting
        members = a
        just some words
        [clasifier c]
        [classifier d]
        plugin = count
        [classifier e]
        plugin = naive-bayes
        alpha = 1
        alpha = 2
        """,
    )
    message = lidkit.error("run", "bad.ini")
    for expected in [
        "bad.ini:3: [data] test: cannot read gone.tsv",
        "bad.ini:4: [data] balance: expected none, oversample, undersample or weights",
        "bad.ini:7: [featurizer chars] ngram: unknown key; did you mean 'ngrams'?",
        "bad.ini:9: [featurizer other] plugin: unknown plugin 'tfdif'; did you mean 'tfidf'?",
        "bad.ini:12: [classifier nb] features: there is no section named 'char'; did you mean",
        "bad.ini:13: [classifier nb] alpha: expected a number from 0",
        "bad.ini:16: [classifier odd] features: takes rows, but [classifier nb] gives scores",
        "bad.ini:22: [combiner b] members: makes a cycle: a -> b -> a",
        "bad.ini:23: expected 'key = value'",
        "bad.ini:24: 'clasifier' is not a kind of section; did you mean 'classifier'?",
        "bad.ini:26: [classifier d] plugin: 'count' belongs in a [featurizer NAME] section",
        "bad.ini:27: [classifier e] features: is missing",
        "bad.ini:29: [classifier e] alpha: is set again at bad.ini:30",
    ]:
        assert expected in message


@pytest.mark.parametrize("value", ["1 2", "nan", "1e999", "0,5", "0x10", ""])
def test_numbers_are_read_strictly(lidkit, value):
    lidkit.write("a.ini", CLEAN)
    assert "alpha: expected a number" in lidkit.error(
        "check", "a.ini", "--set", f"nb.alpha={value}"
    )


def test_a_no_break_space_is_shown_in_a_fault(lidkit):
    lidkit.write("a.ini", CLEAN.replace("train = ", "train =\u00a0"))
    assert "cannot read <no-break space>data.tsv" in lidkit.error("check", "a.ini")


def test_a_config_in_another_encoding_is_refused_with_its_line(lidkit):
    lidkit.write("a.ini", (CLEAN + "# café\n").encode("latin-1"))
    assert "a.ini:13: this is not UTF-8" in lidkit.error("check", "a.ini")


def test_paths_are_relative_to_the_config_but_set_ones_to_the_current_folder(lidkit):
    lidkit.write("inner/a.ini", CLEAN)
    lidkit.write("inner/data.tsv", "label\ttext\nfr\tle chat\nit\til gatto\n")
    data = lidkit.json("check", "inner/a.ini", "--set", "data.test=data.tsv")["data"]
    assert [list(entry["labels"]) for entry in data] == [["fr", "it"], ["en", "es"]]


def test_a_path_with_a_comma_or_a_hash_can_be_given(lidkit):
    lidkit.write("a, b #2.tsv", DATA)
    quoted = CLEAN.replace("train = data.tsv", 'train = "a, b #2.tsv"')
    assert trained(lidkit, quoted) == trained(lidkit, CLEAN)


def test_set_overrides_a_key_and_names_a_mistyped_section(lidkit):
    assert trained(lidkit, CLEAN, "--set", "nb.alpha=2") == trained(
        lidkit, CLEAN.replace("0.5", "2")
    )
    message = lidkit.error("check", "a.ini", "--set", "char.ngrams=2")
    assert "did you mean 'chars'?" in message


def test_a_model_holds_only_what_its_output_needs_and_no_path(lidkit):
    config = CLEAN + "[classifier spare]\nplugin = naive-bayes\nfeatures = chars\n"
    model = trained(lidkit, config, "--set", "pipeline.output=nb")
    description = lidkit.json("inspect", "a.lidkit")
    assert [step["name"] for step in description["steps"]] == ["chars", "nb"]
    assert "lowercase = true" in description["config"]
    assert b"data.tsv" not in model


def test_preprocessors_apply_in_order_and_are_saved(lidkit):
    config = CLEAN.replace("ngrams = 1-2", "preprocess = first, second") + (
        "[preprocessor first]\nplugin = replace\npattern = X\nwith = Y\n"
        "[preprocessor second]\nplugin = replace\npattern = Y\nwith = el perro\n"
    )
    trained(lidkit, config)
    replaced, plain = lidkit("detect", "-m", "a.lidkit", stdin="X\nel perro\n").splitlines()
    assert replaced == plain
    assert plain.startswith("es\t")


def chain(length):
    sections = [
        f"[combiner v{i}]\nplugin = voting\nmembers = {f'v{i - 1}' if i else 'nb'}\n"
        for i in range(length)
    ]
    return CLEAN + "".join(sections)


@pytest.mark.parametrize(
    ("config", "limit"),
    [
        (CLEAN + "#" * (1 << 20), "at most 1048576 bytes"),
        (chain(1000), "at most 1000 sections"),
        (chain(60), "more than 50 steps"),
        (CLEAN + "".join(f"k{i} = 1\n" for i in range(300)), "at most 200 keys"),
        (
            CLEAN + "[sweep]\nnb.alpha = " + "1|" * 200 + "1\nchars.min_df = " + "1|" * 200 + "1",
            "has 40401 settings; the limit is 10000",
        ),
        (
            CLEAN.replace("= chars", "= " + "chars, " * 5001),
            "5001 inputs in all; the limit is 5000",
        ),
        (
            CLEAN.replace("0.5", "0.5" + "0" * 10**5)
            + "[sweep]\nchars.min_df = "
            + "1|" * 999
            + "1",
            "the limit is 33554432 bytes in all",
        ),
    ],
    ids=["bytes", "sections", "depth", "keys", "sweep", "inputs", "swept-bytes"],
)
def test_a_config_past_a_limit_is_refused(lidkit, config, limit):
    lidkit.write("a.ini", config)
    assert limit in lidkit.error("run", "a.ini")


def test_an_endless_config_is_refused(lidkit):
    assert "at most 1048576 bytes" in lidkit.error("check", "/dev/zero")
