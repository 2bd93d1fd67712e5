"""Teaching a lexicon changes nothing else. The texts are model-written and model-labelled."""

import json
import math
import random
import shutil
import struct

import pytest
from conftest import BUILD, SOURCE
from model_files import resealed

CONFIG = SOURCE / "examples/adapt/add-language.ini"
STORED = SOURCE / "tests/fixtures/v2/add-ons/tok.lidkit"
TOKI_PONA = (SOURCE / "examples/adapt/pages/tok.txt").read_text().splitlines()
TOKI_PONA_LINE = "jan pona mi li kama tawa tomo sina"
CANTONESE = [
    "你今日食咗飯未呀？我哋一齊去啦。",
    "佢哋唔喺屋企，你聽日再嚟啦。",
    "我唔知佢去咗邊度，你問下佢阿媽啦。",
    "呢啲嘢係邊個嘅？唔該你攞走佢。",
    "點解你唔早啲同我講呀，而家太遲喇。",
    "我哋聽日去邊度玩好呢？你話事啦。",
]
RUNES = ["ᚠᚢᚦᚨᚱᚲ ᚱᚢᚾᛟ ᛊᛏᚨᛁᚾ", "ᚱᚢᚾᛟ ᚠᚨᚺᛁᛞᛟ ᛖᚲ"]


def rows_of(path):
    rows = [line.split("\t") for line in (SOURCE / path).read_text().splitlines()[1:]]
    return [(row[0], row[-1]) for row in rows]


QUERIES = rows_of("examples/queries/log.tsv")
SENTENCES = rows_of("examples/naive-bayes/train.tsv")
SPANISH = (SOURCE / "examples/queries/collection/es.txt").read_text().splitlines()
LESSONS = {
    "new": [("tok", text) for text in TOKI_PONA],
    "known": [("gl", text) for text in SPANISH],
    "shared script": [("yue", text) for text in CANTONESE],
    "new script": [("non", text) for text in RUNES],
    "domain": QUERIES,
}
LESSONS["several"] = [row for name in list(LESSONS)[:4] for row in LESSONS[name]]


def teach(lidkit, rows, *settings, model="mine.lidkit"):
    table = lidkit.write("train.tsv", "label\ttext\n" + "".join(f"{a}\t{b}\n" for a, b in rows))
    flags = [f"--set={setting}" for setting in (f"data.train={table}", *settings)]
    return lidkit.json("train", CONFIG, *flags, "-o", model)


def answers(lidkit, model, texts, *flags):
    printed = lidkit("detect", "-m", model, "--json", *flags, stdin="\n".join(texts) + "\n")
    return [json.loads(line) for line in printed.splitlines()]


def labels(lidkit, model, texts, *flags):
    return [answer["label"] for answer in answers(lidkit, model, texts, *flags)]


def made_up_texts():
    """Stretches of one text or two, from a word to pages, and random letters."""
    chance = random.Random(22)
    sources = [text for _, text in LESSONS["several"] + QUERIES + SENTENCES]
    sources += [
        "明日は東京で友達と会います。",
        "圖書館的開放時間是幾點到幾點",
        "Її друг у Львові",
    ] * 9

    def stretch():
        words = chance.choice(sources).split()
        start = chance.randrange(len(words))
        return " ".join(words[start : start + chance.choice([1, 2, 3, 20])])

    texts = [" ".join(stretch() for _ in range(n)) for n in [1] * 900 + [2] * 300 + [300] * 5]
    texts += ["".join(chance.choices("qwrtzxcvbj ", k=30)) for _ in range(20)]
    return [*texts, *sources, "", "12 34"]


@pytest.mark.parametrize("flags", [[], ["--languages", "en,es,gl,ja,zh,yue"], ["--hint", "es"]])
@pytest.mark.parametrize("lesson", LESSONS)
def test_an_answer_is_the_bases_or_a_taught_one(lidkit, lesson, flags):
    taught, texts = {label for label, _ in LESSONS[lesson]}, made_up_texts()
    teach(lidkit, LESSONS[lesson])
    before, after = (
        answers(lidkit, m, texts, "--top", 5, *flags) for m in ("ready", "mine.lidkit")
    )
    assert labels(lidkit, "mine.lidkit", texts, *flags) == [answer["label"] for answer in after]
    assert before != after or lesson.startswith("new") and "--languages" in flags
    for text, old, new in zip(texts, before, after, strict=True):
        assert new["label"] in {old["label"], *taught}, text
        chances = {entry["label"]: entry["confidence"] for entry in old["top"]}
        for entry in new["top"]:
            most = chances.get(entry["label"], min(chances.values(), default=0))
            assert entry["label"] in taught or entry["confidence"] <= most + 1e-4, text


def test_teaching_nothing_changes_nothing(lidkit):
    lidkit.write("a.ini", "[data]\nbase = ready\n[classifier words]\nplugin = lexicon\n")
    lidkit("train", "a.ini", "-o", "mine.lidkit")
    texts = made_up_texts()
    assert answers(lidkit, "mine.lidkit", texts) == answers(lidkit, "ready", texts)


def test_a_taught_model_can_be_taught_more(lidkit):
    teach(lidkit, LESSONS["new"], model="first.lidkit")
    teach(lidkit, LESSONS["new script"], f"data.base={lidkit.folder}/first.lidkit")
    texts = [TOKI_PONA_LINE, "ᚱᚢᚾᛟ ᛊᛏᚨᛁᚾ", "The train leaves at nine"]
    assert labels(lidkit, "mine.lidkit", texts) == ["tok", "non", "en"]


def test_a_taught_label_can_be_asked_for_or_left_out(lidkit):
    teach(lidkit, LESSONS["new"])
    texts = [TOKI_PONA_LINE, "The train to the coast leaves at nine"]
    assert labels(lidkit, "mine.lidkit", texts, "--languages", "en,tok") == ["tok", "en"]
    assert labels(lidkit, "mine.lidkit", texts, "--languages", "tok") == ["tok", "und"]
    assert "tok" not in labels(lidkit, "mine.lidkit", texts, "--languages", "en,eo")
    assert labels(lidkit, "mine.lidkit", ["mi"], "--hint", "tok") == ["tok"]


def test_adaptation_overrides_the_prior(lidkit):
    confidences = []
    for adaptation in (0, 0.5):
        teach(lidkit, LESSONS["new"], f"words.adaptation={adaptation}")
        top = answers(lidkit, "mine.lidkit", ["mi wile lape at home now"], "--top", 2000)[0]["top"]
        confidences += [entry["confidence"] for entry in top if entry["label"] == "tok"] or [0]
    assert 1 - confidences[1] < (1 - confidences[0]) / 4


def test_tag_follows_taught_languages(lidkit):
    teach(lidkit, LESSONS["new"] + LESSONS["new script"])
    printed = lidkit("tag", "-m", "mine.lidkit", stdin=f"She told them: {TOKI_PONA_LINE} ᚱᚢᚾᛟ")
    tags = dict(line.split("\t") for line in printed.splitlines() if line)
    assert [tags[word] for word in ("told", "kama", "tawa", "ᚱᚢᚾᛟ")] == ["en", "tok", "tok", "non"]


@pytest.mark.parametrize(
    "text", ["mi wile lape", "jan pona mi li kama, my friend", "ᚱᚢᚾᛟ ᛊᛏᚨᛁᚾ of"]
)
def test_the_terms_of_a_taught_answer_add_up(lidkit, text):
    teach(lidkit, LESSONS["new"] + LESSONS["new script"])
    step = lidkit.json("explain", "-m", "mine.lidkit", text)["items"][0]["steps"][0]
    pro, contra = ([row[2] for row in table["rows"]] for table in step["tables"])
    metrics = step["metrics"]
    assert any(label in step["tables"][0]["title"] for label in ("tok", "non"))
    assert "other_words" not in metrics
    total = sum(pro) - sum(contra) + metrics["bias"] + metrics["prior_log_odds"]
    total += metrics.get("other_terms", 0)
    assert total == pytest.approx(metrics["log_odds"], abs=1e-3)


@pytest.mark.parametrize("flags", [[], ["--languages", "en,es,gl,sv,ja,zh,yue"]])
@pytest.mark.parametrize("lesson", ["several", "domain"])
def test_explain_agrees_with_the_confidences(lidkit, lesson, flags):
    teach(lidkit, LESSONS[lesson])
    texts = ["Jag älskar dig", *made_up_texts()[3:1205:30]]
    explained = (lidkit.json("explain", "-m", "mine.lidkit", *flags, text) for text in texts)
    items = [document["items"][0] for document in explained]
    items = [item for item in items if item["top"][1:] and item["top"][1]["confidence"] > 1e-30]
    assert len(items) > 25
    for item in items:
        (step,) = item["steps"]
        top = {entry["label"]: entry["confidence"] for entry in item["top"]}
        first, second = list(top.values())[:2]
        label, rival = step["tables"][0]["title"].removeprefix("For ").split(", against ")
        assert (label, top.get(rival)) == (item["label"], second), item["text"]
        assert step["metrics"]["log_odds"] == pytest.approx(math.log(first / second), abs=1e-3)


def options_of(lidkit, model):
    lines = lidkit.json("inspect", model)["config"].splitlines()
    return dict(line.split(" = ") for line in lines if " = " in line)


@pytest.mark.parametrize("kept", [[], ["--set=data.labels=en,es"]])
def test_an_option_is_the_bases_unless_the_section_sets_it(lidkit, kept):
    usual = {"temperature": "1", "hint_trust": "0.5", "noise": "0"}
    usual |= {"open_set": "false", "prose": "true"}
    odd = dict(zip(usual, ["3", "0.9", "0.01", "true", "false"], strict=True))
    texts = ["la casa", "<table>casa</table>", "hotel", "qwrtzx cvbj", "Ik ga naar de winkel"]

    def train(model, base, options, *flags):
        lines = "".join(f"{key} = {value}\n" for key, value in options.items())
        lidkit.write("a.ini", f"[data]\nbase = {base}\n[classifier w]\nplugin = lexicon\n{lines}")
        lidkit("train", "a.ini", *flags, "-o", model)
        shown = options_of(lidkit, model)
        return {key: shown[key] for key in usual}, answers(lidkit, model, texts, "--hint", "es")

    for name, options in {"usual": usual, "odd": odd}.items():
        train(f"{name}.lidkit", "ready", options, "--set=data.labels=en,es,nl")
    plain, changed = (train("m", f"{name}.lidkit", {}, *kept) for name in ("usual", "odd"))
    assert (plain[0], changed[0]) == (usual, odd)
    assert plain[1] != changed[1]
    assert train("m", "odd.lidkit", usual, *kept) == plain
    assert train("m", "usual.lidkit", odd, *kept) == changed


def test_an_add_on_takes_unset_options_from_a_later_base(lidkit):
    base = install(lidkit, [("es", text) for text in SPANISH] + [("en", "the cat is on the mat")])
    teach(lidkit, LESSONS["new"], "words.hint_trust=0.5")
    later = ["--set=words.temperature=3", "--set=words.hint_trust=0.9", "--set=words.order=4"]
    lidkit("train", "base.ini", *later, "-o", base)
    shown = options_of(lidkit, "mine.lidkit")
    assert [shown[key] for key in ("temperature", "hint_trust", "order")] == ["3", "0.5", "4"]
    assert options_of(lidkit, STORED)["temperature"] == "3"
    texts = ["the cat", "la biblioteca"]
    for own, theirs in zip(
        *(answers(lidkit, m, texts) for m in ("mine.lidkit", base)), strict=True
    ):
        assert own["confidence"] == pytest.approx(theirs["confidence"], abs=0.02)


def test_a_run_folders_config_has_the_options_in_force(lidkit):
    config = SOURCE / "examples/adapt/domain.ini"
    lidkit("run", config, "--set=data.folds=2", "-o", "run")
    assert "\nopen_set = true\n" in (lidkit.folder / "run/config.ini").read_text()
    assert "no effect" not in lidkit.run("train", "run/config.ini", "-o", "mine.lidkit").stderr
    teach(lidkit, LESSONS["new"], "words.open_set=false")
    lidkit.write("a.ini", f"{config.read_text()}[sweep]\ndata.base = ready | ./mine.lidkit\n")
    lidkit("run", "a.ini", "--set=data.train=train.tsv", "--set=data.folds=2", "-o", "swept")
    assert "open_set" not in (lidkit.folder / "swept/config.ini").read_text()


@pytest.mark.parametrize(
    ("data", "warning"),
    [
        ("train = tok.txt\nlabel_from = file", "adaptation: no effect without a base"),
        ("train = tok.txt\nbase = ready", "dense_labels, loan_share, code_mixed: no effect with a"),
        (
            "base = ready\nlabels = en",
            "prune, dense_labels, loan_share, code_mixed, adaptation: no",
        ),
    ],
)
def test_options_without_effect_get_one_warning(lidkit, data, warning):
    lidkit.write("tok.txt", "\n".join(TOKI_PONA))
    options = "prune = 5\ndense_labels = 3\nloan_share = 0\ncode_mixed = tok=0.1\nadaptation = 0.5"
    lidkit.write("a.ini", f"[data]\n{data}\n[classifier words]\nplugin = lexicon\n{options}\n")
    said = lidkit.run("train", "a.ini", "-o", "mine.lidkit").stderr
    assert said.count("warning") == 1
    assert f"[classifier words] {warning}" in said


def test_teaching_refuses_another_order(lidkit):
    assert "must be 5" in lidkit.error("train", CONFIG, "--set=words.order=3", "-o", "mine.lidkit")


def test_train_reports_recall_and_neighbours(lidkit):
    report = teach(lidkit, LESSONS["new"] + [("x-es", text) for text in SPANISH])["training"][0]
    recalls, mistakes = (table["rows"] for table in report["tables"])
    assert recalls[0][:3] == ["tok", len(TOKI_PONA), 0]
    assert recalls[0][3] > 0.8
    assert [(row[0], row[3]) for row in mistakes if row[3]] == [
        ("x-es", "close: add text in es too")
    ]


def test_an_add_on_is_small_and_holds_no_text(lidkit):
    chance = random.Random(1)
    words = ["".join(chance.choices("aeiouptkmnsl", k=9)) for _ in range(20000)]
    teach(lidkit, [("x-new", " ".join(words[i : i + 20])) for i in range(0, len(words), 20)])
    saved = (lidkit.folder / "mine.lidkit").read_bytes()
    assert len(saved) < 1_000_000
    assert not any(word.encode() in saved for word in words[:200])


def test_a_base_of_an_earlier_release_is_refused(lidkit):
    old = SOURCE / "tests/fixtures/v1/lexicon.lidkit"
    settings = [f"--set=data.base={old}", "--set=pipeline.add_on=false"]
    assert "train it again" in lidkit.error("train", CONFIG, *settings, "-o", "mine.lidkit")


@pytest.mark.parametrize("field", [0, 1, 2, *range(4, 13), 15])
def test_a_damaged_lane_is_refused(lidkit, field):
    saved = bytearray(STORED.read_bytes())
    # A lane starts with its script, its first word and its number of words.
    start = saved.index(struct.pack("<III", 25, 0, 80))
    struct.pack_into("<I", saved, start + 4 * field, 0xFFFFFFFF)
    assert "damaged" in lidkit.error("inspect", lidkit.write("mine.lidkit", resealed(saved)))


def test_the_stored_add_on_opens_on_this_release(lidkit):
    texts = [TOKI_PONA_LINE, "The train to the coast leaves at nine"]
    assert labels(lidkit, STORED, texts) == ["tok", "en"]


def install(lidkit, rows):
    """Makes a lexicon of `rows` the ready model: the library finds that beside its own file."""
    lidkit.write("base.tsv", "label\ttext\n" + "".join(f"{a}\t{b}\n" for a, b in rows))
    lidkit.write("base.ini", "[data]\ntrain = base.tsv\n[classifier words]\nplugin = lexicon\n")
    installed = lidkit.folder / "lib/lidkit-1"
    installed.mkdir(parents=True)
    lidkit("train", "base.ini", "-o", installed / "ready.lidkit")
    shutil.copy(BUILD / ".libs/liblidkit.so.0", installed.parent)
    for module in lidkit.plugins.glob("*.so"):
        (installed / module.name).symlink_to(module)
    lidkit.environment["LD_LIBRARY_PATH"] = str(installed.parent)
    return installed / "ready.lidkit"


@pytest.mark.parametrize("gained", [[], [("TOK", "toki a")]])
def test_the_stored_add_on_opens_on_another_base(lidkit, gained):
    english = [text for _, text in rows_of("tests/fixtures/texts.tsv")[:4]]
    install(lidkit, [("en", text) for text in english] + [("es", t) for t in SPANISH] + gained)
    result = lidkit.run("detect", "-m", STORED, stdin=f"{TOKI_PONA_LINE}\n{english[0]}\n")
    label = "TOK" if gained else "tok"
    assert [line.split("\t")[0] for line in result.stdout.splitlines()] == [label, "en"]
    assert len(result.stderr.splitlines()) == 1
    assert sorted(lidkit.json("inspect", STORED)["labels"]) == sorted(["en", "es", label])


def test_an_add_on_folds_words_its_own_way(lidkit):
    base = install(lidkit, [("es", text) for text in SPANISH] + [("en", "the cat is on the mat")])
    teach(lidkit, [("x-new", "čača čučo čiča")], model="new.lidkit")
    texts = ["ČAČA čučo", "čiča"]
    before = answers(lidkit, "new.lidkit", texts)
    # A later alphabet, in which these are other letters. A glyph is letters, then its script.
    saved = base.read_bytes()
    glyph = b"c" + bytes([0x30C % 64 + 1, 0, 25])
    assert glyph in saved
    base.write_bytes(resealed(saved.replace(glyph, b"q" + glyph[1:])))
    after = answers(lidkit, "new.lidkit", texts)
    assert [answer["label"] for answer in after] == ["x-new", "x-new"]
    assert all(a["confidence"] > b["confidence"] - 0.05 for a, b in zip(after, before, strict=True))
