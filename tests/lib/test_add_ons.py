"""Models that keep their base, in an installation whose ready model each test may replace."""

import json
import os
import random
import shutil
import struct
import subprocess

import pytest
from conftest import BUILD, SOURCE
from model_files import resealed
from toolchain import build_module

CONFIG = "[data]\ntrain = train.tsv\n[classifier memo]\nplugin = memo\n"
FIRST_RELEASE = {"ja": "de", "yes": "en", "pona": "en", "oui": "fr"}
LATER_RELEASE = {"ja": "de", "yes": "en", "sina": "TOK", "da": "bg"}
ON_READY = ("data.base=ready", "pipeline.add_on=true")
PADDING = 20000


@pytest.fixture(scope="module")
def memo(tmp_path_factory):
    return build_module(
        SOURCE / "tests/plugins/memo.c", tmp_path_factory.mktemp("memo") / "memo.so"
    )


def training(lidkit, path, texts, *settings):
    lidkit.write("a.ini", CONFIG)
    rows = "".join(f"{label}\t{text}\n" for text, label in texts.items())
    lidkit.write("train.tsv", "label\ttext\n" + rows)
    return ("train", "a.ini", "-o", path, *(f"--set={setting}" for setting in settings))


def train(lidkit, *arguments):
    return lidkit.run(*training(lidkit, *arguments))


def release(lidkit, texts, *settings):
    padded = {**texts, "x" * PADDING: "de"}
    train(lidkit, "lib/lidkit-1/ready.lidkit", padded, "pipeline.licence=CC BY-SA 4.0", *settings)


@pytest.fixture
def lidkit(lidkit, memo):
    """The library finds installed models beside its own file."""
    installed = lidkit.folder / "lib/lidkit-1"
    installed.mkdir(parents=True)
    shutil.copy(BUILD / ".libs/liblidkit.so.0", installed.parent)
    for module in [memo, *lidkit.plugins.glob("*.so")]:
        (installed / module.name).symlink_to(module)
    lidkit.environment["LD_LIBRARY_PATH"] = str(installed.parent)
    release(lidkit, FIRST_RELEASE)
    return lidkit


def uninstall(lidkit):
    (lidkit.folder / "lib/lidkit-1/ready.lidkit").unlink()


def answers(lidkit, model, texts, *flags, warnings=0):
    result = lidkit.run("detect", "-m", model, *flags, stdin="\n".join(texts.split()) + "\n")
    assert len(result.stderr.splitlines()) == warnings, result.stderr
    return " ".join(line.split("\t")[0] for line in result.stdout.splitlines())


def contents(lidkit, name):
    return (lidkit.folder / name).read_bytes()


def test_a_model_is_whole_by_default(lidkit):
    train(lidkit, "mine", {"pona": "tok"}, "data.base=ready")
    assert contents(lidkit, "lib/lidkit-1/ready.lidkit") in contents(lidkit, "mine")
    uninstall(lidkit)
    assert answers(lidkit, "mine", "pona ja oui hm") == "tok de fr und"


def test_an_add_on_needs_its_base(lidkit):
    said = train(lidkit, "mine", {"pona": "tok"}, *ON_READY).stderr
    assert "4 labels" in said and "as an add-on to ready" in said
    assert len(contents(lidkit, "mine")) < 2000
    lidkit.write("ready", "a file of that name is not the base")
    assert answers(lidkit, "mine", "pona ja oui hm") == "tok de fr und"
    uninstall(lidkit)
    assert "an add-on to the model 'ready', which is not installed" in lidkit.error(
        "inspect", "mine"
    )


def test_only_a_kept_base_raises_the_format(lidkit):
    train(lidkit, "whole", {"pona": "tok"}, "data.base=ready")
    train(lidkit, "add-on", {"pona": "tok"}, *ON_READY)
    train(lidkit, "plain", {"pona": "tok"}, "data.base=ready", "memo.keep=no", "data.names=tok=T")
    for name, version in {"whole": 2, "add-on": 2, "plain": 1}.items():
        assert struct.unpack_from("I", contents(lidkit, name), 8) == (version,)
        assert lidkit.json("inspect", name)["format"] == version


def test_on_another_base_it_warns_once_and_merges_labels(lidkit):
    train(lidkit, "mine", {"pona": "tok", "jes": "eo"}, *ON_READY)
    train(lidkit, "french", {"non": "fr"}, *ON_READY)
    release(lidkit, LATER_RELEASE)
    result = lidkit.run("inspect", "mine", "--json")
    assert "mine was trained on another version of the model 'ready'" in result.stderr
    assert json.loads(result.stdout)["labels"] == ["TOK", "bg", "de", "en", "eo"]
    assert answers(lidkit, "mine", "pona sina da jes oui", warnings=1) == "TOK TOK bg eo und"
    assert answers(lidkit, "french", "non da", warnings=1) == "fr bg"


def test_labels_are_the_union_on_any_base(lidkit):
    generator = random.Random(1)
    names = [f"l{number}" for number in range(12)]
    for _ in range(5):
        first, later, own = (generator.sample(names, generator.randint(1, 8)) for _ in range(3))
        release(lidkit, {f"first-{label}": label for label in first})
        train(lidkit, "mine", {f"own-{label}": label for label in own}, *ON_READY)
        release(lidkit, {f"later-{label}": label for label in later})
        assert lidkit.json("inspect", "mine")["labels"] == sorted({"de", *later, *own})
        texts = [f"later-{label}" for label in later] + [f"own-{label}" for label in own]
        assert answers(lidkit, "mine", " ".join(texts), warnings=1).split() == later + own


def test_a_base_of_another_plugin_is_refused(lidkit):
    train(lidkit, "mine", {"pona": "tok"}, *ON_READY)
    release(lidkit, FIRST_RELEASE, "memo.plugin=prior")
    assert "its base is not one step of the plugin 'memo'" in lidkit.error("inspect", "mine")


@pytest.mark.parametrize("first_is_add_on", [True, False])
def test_models_build_on_each_other(lidkit, first_is_add_on):
    train(
        lidkit, "1.lidkit", {"pona": "tok"}, "data.base=ready", f"pipeline.add_on={first_is_add_on}"
    )
    train(lidkit, "2.lidkit", {"jes": "eo"}, "data.base=1.lidkit")
    train(lidkit, "3.lidkit", {"si": "it"}, "data.base=2.lidkit", "pipeline.add_on=true")
    (lidkit.folder / "1.lidkit").unlink()
    assert len(contents(lidkit, "3.lidkit")) < PADDING < len(contents(lidkit, "2.lidkit"))
    assert answers(lidkit, "3.lidkit", "pona jes si oui da") == "tok eo it fr und"
    release(lidkit, LATER_RELEASE)
    assert answers(lidkit, "3.lidkit", "pona jes si oui da", warnings=1) == "TOK eo it und bg"
    assert answers(lidkit, "2.lidkit", "pona jes si oui da") == "tok eo und fr und"


def test_an_add_on_that_is_its_own_base_is_refused(lidkit):
    train(lidkit, "mine", {"pona": "tok"}, *ON_READY)
    (lidkit.folder / "mine").replace(lidkit.folder / "lib/lidkit-1/ready.lidkit")
    assert "more than 64 nested models" in lidkit.error("inspect")


def test_a_model_section_embeds_the_base(lidkit):
    train(lidkit, "mine.lidkit", {"pona": "tok"}, *ON_READY)
    lidkit.write("both.tsv", "label\ttext\ntok\ta\nde\tb\n")
    lidkit.write("outer.ini", "[data]\ntrain = both.tsv\n[model inner]\npath = mine.lidkit\n")
    lidkit("train", "outer.ini", "-o", "outer")
    uninstall(lidkit)
    assert answers(lidkit, "outer", "pona ja") == "tok de"
    assert "whose licence is CC BY-SA 4.0" in lidkit("inspect", "outer")


def test_a_run_scores_on_the_base_and_keeps_a_whole_model(lidkit):
    lidkit.write("test.tsv", "label\ttext\ntok\tpona\nde\tja\n")
    settings = training(lidkit, "", {"pona": "tok"}, *ON_READY, "data.test=test.tsv")[4:]
    (row,) = lidkit.json("run", "a.ini", "-o", "run", *settings)["results"]
    assert row["model_bytes"] > PADDING
    lines = contents(lidkit, "run/predictions/memo.jsonl").splitlines()
    assert [json.loads(line)["predicted"] for line in lines] == ["tok", "de"]
    uninstall(lidkit)
    assert answers(lidkit, "run/best.lidkit", "pona ja") == "tok de"


@pytest.mark.parametrize(
    "use", ["base = mine.lidkit\n[classifier memo]\nplugin = memo", "[model m]\npath = mine.lidkit"]
)
def test_a_run_does_not_resume_on_another_base(lidkit, use):
    train(lidkit, "mine.lidkit", {"pona": "tok"}, *ON_READY)
    lidkit.write("test.tsv", "label\ttext\ntok\tpona\nde\tja\n")
    lidkit.write("own.tsv", "label\ttext\ntok\tsina\nde\tnein\n")
    lidkit.write("outer.ini", f"[data]\ntrain = own.tsv\ntest = test.tsv\n{use}\n")
    command = ("run", "outer.ini", "-o", "run")
    lidkit(*command)
    assert "already holds" in lidkit.run(*command).stderr
    release(lidkit, {**FIRST_RELEASE, "ja": "en"})
    assert "is left as it is" in lidkit.error(*command)


def test_a_split_does_not_resume_on_another_base(lidkit):
    train(lidkit, "mine", {"pona": "tok"}, *ON_READY)
    lidkit.write("log.txt", "pona\nja\n")
    command = ("detect", "-m", "mine", "--split=out", "--resume", "log.txt")
    for _ in range(2):
        lidkit(*command)
    release(lidkit, LATER_RELEASE)
    assert "the model differs" in lidkit.error(*command)


@pytest.mark.parametrize("change", ["shorter", "as long", "touched", "renamed over"])
def test_a_base_that_is_written_into_stops_the_command(lidkit, change):
    train(lidkit, "mine", {"pona": "tok"}, *ON_READY)
    base = lidkit.folder / "lib/lidkit-1/ready.lidkit"
    pipes = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.PIPE)
    command = [lidkit.program, "detect", "-m", "mine", "--format=lines"]
    with subprocess.Popen(
        command, cwd=lidkit.folder, env=lidkit.environment, bufsize=0, **pipes
    ) as process:
        process.stdin.write(b"ja\n")
        answer = process.stdout.readline()
        if change == "renamed over":
            release(lidkit, {"ja": "en"})
        elif change == "touched":
            for path in (base, lidkit.folder / "mine"):
                os.utime(path, (1, 1))
        else:
            base.write_bytes(base.read_bytes()[::-1][: 100 if change == "shorter" else None])
        output, message = process.communicate(b"ja\n", timeout=60)
    assert answer.startswith(b"de\t")
    if change in ("touched", "renamed over"):
        assert (output, message, process.returncode) == (answer, b"", 0)
    else:
        assert (output, process.returncode) == (b"", 1)
        assert b"ready.lidkit was overwritten while in use" in message


SEVERAL_STEPS = ("combiner.vote.plugin=voting", "vote.members=memo")


def test_a_whole_model_may_have_several_steps_and_fewer_labels(lidkit):
    train(lidkit, "steps", {"pona": "tok"}, "data.base=ready", *SEVERAL_STEPS)
    train(lidkit, "fewer", {"pona": "tok"}, "data.base=ready", "data.labels=tok,de")
    uninstall(lidkit)
    assert answers(lidkit, "steps", "pona ja oui") == "tok de fr"
    assert answers(lidkit, "fewer", "pona ja oui") == "tok de und"


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ((), "needs `base` under [data]"),
        (("data.base=own.lidkit",), "an installed model's name"),
        (("data.base=fewer.lidkit",), "an installed model's name"),
        (("data.base=ready", *SEVERAL_STEPS), "an output of one step"),
        (("data.base=ready", "data.labels=tok,de"), "cannot leave any out"),
        (("data.base=ready", "memo.keep=no"), "does not add to its base"),
    ],
)
def test_what_cannot_be_an_add_on_is_refused(lidkit, settings, cause):
    train(lidkit, "own.lidkit", FIRST_RELEASE)
    train(lidkit, "fewer.lidkit", {"ne": "de"}, "data.base=ready", "data.labels=de")
    message = lidkit.error(
        *training(lidkit, "mine", {"pona": "tok"}, "pipeline.add_on=true", *settings)
    )
    assert "add_on: " in message and cause in message
    assert not (lidkit.folder / "mine").exists()


@pytest.mark.parametrize(
    ("sound", "damaged", "cause"),
    [
        (b'{"base":', b'["base":', "'about' is damaged"),
        (b'"name":"ready"', b'"name":"../ab"', "'../ab', which is not installed"),
        (b'"name":"ready"', b'"name":1234567', "does not name its base"),
        (b"eo\0tok\0", b"zz\0tok\0", "its labels are damaged"),
    ],
)
def test_a_damaged_add_on_gets_its_cause(lidkit, sound, damaged, cause):
    train(lidkit, "mine", {"pona": "tok", "jes": "eo"}, *ON_READY)
    shutil.copy(lidkit.folder / "lib/lidkit-1/ready.lidkit", lidkit.folder / "lib/ab.lidkit")
    lidkit.write("bad", resealed(contents(lidkit, "mine").replace(sound, damaged)))
    assert cause in lidkit.error("inspect", "bad")


# ---- What train, inspect and languages say ----


def test_train_shows_what_the_fit_reported_but_no_curves(lidkit):
    command = training(lidkit, "mine", {"pona": "tok"}, *ON_READY)
    assert lidkit(*command).split() == "memo: memo Taken for text before pona en".split()
    assert lidkit(*command, "--quiet") == ""
    (report,) = lidkit.json(*command)["training"]
    assert {table["title"]: table["rows"] for table in report["tables"]} == {
        "Taken for": [["pona", "en"]],
        "Epochs": [[1]],
    }
    assert "training" not in lidkit.json("inspect", "mine")
    assert train(lidkit, "plain", FIRST_RELEASE).stdout == ""


def test_no_report_follows_a_model_on_standard_output(lidkit):
    train(lidkit, "mine", {"pona": "tok"}, *ON_READY)
    piped = train(lidkit, "/dev/stdout", {"pona": "tok"}, *ON_READY).stdout
    assert piped.encode(errors="surrogateescape") == contents(lidkit, "mine")


@pytest.mark.parametrize("keep", ["yes", "no"])
def test_inspect_shows_each_licence(lidkit, keep):
    settings = ("data.base=ready", f"memo.keep={keep}", "pipeline.licence=CC0")
    train(lidkit, "first.lidkit", {"pona": "tok"}, *settings)
    train(lidkit, "second", {"jes": "eo"}, f"data.base={lidkit.folder}/first.lidkit")
    checksums = [
        f"{struct.unpack_from('Q', contents(lidkit, name), 24)[0]:016x}"
        for name in ("first.lidkit", "lib/lidkit-1/ready.lidkit")
    ]
    assert "Its licence is CC0." in lidkit("inspect", "first.lidkit")
    described = lidkit.json("inspect", "second")
    assert "licence" not in described
    assert described["base"] == {
        **{"name": "first.lidkit", "installed": False, "checksum": checksums[0], "licence": "CC0"},
        "base": {
            "name": "ready",
            "installed": True,
            "checksum": checksums[1],
            "licence": "CC BY-SA 4.0",
        },
    }
    assert f"'ready' (checksum {checksums[1]}), whose licence is CC BY-SA 4.0" in lidkit(
        "inspect", "second"
    )


@pytest.mark.parametrize("keep", ["yes", "no"])
def test_a_label_has_the_name_that_it_was_given(lidkit, keep):
    names = 'data.names=QAA = Lingua Ignota, "qab=Ça, \\ là", de=Deutsch, qac=lingua ignota'
    texts = {"aigonz": "qaa", "b": "qab", "c": "qac", "ja": "de", "yes": "en"}
    train(lidkit, "first.lidkit", texts, names)
    train(
        lidkit,
        "mine",
        texts,
        "data.base=first.lidkit",
        f"memo.keep={keep}",
        "data.names=de=Hochdeutsch",
    )
    named = ("--codes", "name")
    assert answers(lidkit, "mine", "aigonz ja yes", *named) == "Lingua Ignota Hochdeutsch English"
    assert lidkit.json("detect", "-m", "mine", *named, stdin="b\n")["label"] == "Ça, \\ là"
    assert answers(lidkit, "mine", "aigonz ja", "--codes", "iso639-3") == "qaa deu"
    assert (
        answers(lidkit, "mine", "aigonz c ja yes", "-l", "LINGUA IGNOTA,German") == "qaa qac de und"
    )
    assert answers(lidkit, "mine", "aigonz ja", "--min-confidence", "Hochdeutsch=0.5") == "qaa de"
    found = lidkit.json("languages", "-m", "mine", "igno")["languages"]
    assert {entry["label"]: entry["name"] for entry in found} == {
        "qaa": "Lingua Ignota",
        "qac": "lingua ignota",
    }


def test_an_add_on_has_the_names_of_a_later_base(lidkit):
    train(lidkit, "mine", {"pona": "tok"}, *ON_READY)
    release(lidkit, LATER_RELEASE, "data.names=bg=Balgarski")
    assert answers(lidkit, "mine", "da", "--codes", "name", warnings=1) == "Balgarski"


def test_faulty_names_are_reported(lidkit):
    for item in ["tok", "tok=", "=Toki", "tok=a\tb", "tok=" + "a" * 201]:
        command = training(lidkit, "mine", {"pona": "tok"}, f"data.names={item}")
        assert "names: expected LABEL=NAME" in lidkit.error(*command)
    result = train(lidkit, "mine", {"pona": "tok"}, "data.names=tk=Toki Pona")
    assert "no label 'tk' to call 'Toki Pona'" in result.stderr


def test_languages_shows_the_data_behind_each_label(lidkit):
    train(lidkit, "mine", {"a": "nl", "b": "own"})
    keys = ("label", "scripts", "learned_from", "words")
    entries = lidkit.json("languages", "-m", "mine")["languages"]
    assert [[entry[key] for key in keys] for entry in entries] == [
        ["nl", "Latn", "rote", 100],
        ["own", "Zyyy", "rote", 101],
    ]
    assert lidkit("languages", "-m", "mine", "dutch").split()[-3:] == ["Latn", "rote", "100"]
    train(lidkit, "silent", {"a": "nl"}, "memo.plugin=prior")
    assert lidkit("languages", "-m", "silent").split()[-2:] == ["Dutch", "Latn"]


def test_inspect_leaves_out_a_long_table_of_labels(lidkit):
    assert lidkit("inspect").count("rote") == 3
    train(lidkit, "mine", {f"t{number}": f"l{number}" for number in range(40)})
    assert "rote" not in lidkit("inspect", "mine")
    assert lidkit("inspect", "mine", "--all").count("rote") == 40
