import json
import lzma
import os
import pickle
import shutil
import signal
import subprocess
import time

import lidkit
import pytest
from conftest import BUILD, CONFIG, EXAMPLE, SOURCE, command, python, read

PIPELINE = """
[featurizer chars]
plugin = count
ngrams = 1-4

[classifier nb]
plugin = naive-bayes
features = chars
"""


def scores(results):
    return [(row["accuracy"], row["macro_f1"], row["evaluators"]) for row in results["results"]]


def test_training_gives_the_commands_model_from_files_and_from_lists(model_path, tmp_path):
    awkward = shutil.copy(EXAMPLE / "train.tsv", tmp_path / "a, b #c.tsv")
    texts, labels = read("train.tsv")
    for model in (
        lidkit.train(CONFIG),
        lidkit.train(PIPELINE, awkward),
        lidkit.train(PIPELINE, [str(awkward)]),
        lidkit.train(PIPELINE, (texts, labels)),
        lidkit.train(PIPELINE, lidkit.Data(iter(texts), iter(labels))),
        lidkit.train(PIPELINE, settings={"data.train": (texts, labels)}),
    ):
        assert model.to_bytes() == model_path.read_bytes()


def test_sentences_of_words_train_as_a_word_file_does(tmp_path):
    (tmp_path / "words.conll").write_text("ich\tde\nlove\ten\n\ndich\tde\n")
    data = lidkit.Data([["ich", "love"], ["dich"]], [["de", "en"], ["de"]])
    model = lidkit.train(PIPELINE, data)
    assert model.unit == "word"
    assert model.to_bytes() == lidkit.train(PIPELINE, tmp_path / "words.conll").to_bytes()
    assert [word.label for word in model.tag("love ich")] == ["en", "de"]
    assert [item["text"] for item in model.explain("love ich")["items"]] == ["love", "ich"]


def test_run_agrees_with_the_command(tmp_path):
    flags = ["--set=chars.ngrams=1", "--set=nb.alpha=0.5", "--set=chars.lowercase=false"]
    expected = scores(json.loads(command("run", CONFIG, "--json", *flags)))
    settings = {"chars.ngrams": 1, "nb.alpha": 0.5, "chars.lowercase": False}
    assert scores(lidkit.run(CONFIG, settings=settings, out=tmp_path / "run")) == expected
    assert scores(json.loads(command("report", tmp_path / "run", "--json"))) == expected
    in_memory = lidkit.run(CONFIG, read("train.tsv"), test=read("test.tsv"), settings=settings)
    assert scores(in_memory) == expected


def test_evaluate_agrees_with_the_command(model, model_path, tmp_path):
    expected = scores(json.loads(command("eval", "-m", model_path, EXAMPLE / "test.tsv", "--json")))
    assert scores(model.evaluate(read("test.tsv"))) == expected
    renamed = shutil.copy(EXAMPLE / "test.tsv", tmp_path / "test.csv")
    assert scores(model.evaluate(renamed, format="tsv")) == expected
    assert model.evaluate(read("test.tsv"), languages="en")["results"][0]["accuracy"] == 1 / 8


def test_evaluate_reads_a_crawl(model, tmp_path):
    path = tmp_path / "a.jsonl.xz"
    path.write_bytes(lzma.compress(b'{"meta": {"text": "Der Zug kommt"}, "label": "de"}\n{\n'))
    with pytest.warns(UserWarning, match="skipped 1 bad row, on line 2"):
        results = model.evaluate(path, text_column="meta.text", skip_bad_rows=True)
    assert results["results"][0]["accuracy"] == 1


def test_progress_and_warnings_arrive():
    steps = []
    with pytest.warns(UserWarning, match="xx"):
        lidkit.run(CONFIG, test=(["a"], ["xx"]), progress=lambda *step: steps.append(step))
    assert ("nb", 1.0, None) in steps


@pytest.mark.parametrize(
    "arguments, kind, message",
    [
        ((PIPELINE + "alfa = 1\n", (["a"], ["en"])), lidkit.ConfigError, "did you mean 'alpha'"),
        (("missing.ini",), lidkit.FileError, "cannot read missing.ini"),
        ((PIPELINE, "missing.tsv"), lidkit.ConfigError, "cannot read missing.tsv"),
        ((PIPELINE, ([], [])), lidkit.Error, "no items"),
        ((PIPELINE, (["a", "b"], ["en"])), ValueError, "1 labels for 2 texts"),
        ((PIPELINE, (["a", "b"], ["en", ""])), lidkit.DataError, "item 1"),
        ((PIPELINE, (["a", None], ["en", "de"])), lidkit.DataError, "item 1: no text"),
        ((PIPELINE, {"body": ["a"], "label": ["en"]}), lidkit.DataError, "no text column"),
        ((PIPELINE, (["a"], [1])), TypeError, "label must be str"),
        (
            (PIPELINE, ([["a"], ["b", "c"]], [["en", "en"], ["de"]])),
            ValueError,
            "each of its words",
        ),
    ],
)
def test_mistakes_raise(arguments, kind, message):
    with pytest.raises(kind, match=message):
        lidkit.train(*arguments)


def test_a_thread_can_train_after_the_main_one_has_ended():
    code = f"""if True:
        import concurrent.futures.thread, threading, lidkit
        def train():
            threading.main_thread().join()
            print(len(lidkit.train("{CONFIG}", threads=1).labels))
        threading.Thread(target=train).start()
    """
    assert python(code) == "8\n"


def test_ctrl_c_cancels_training():
    fitted = set()

    def interrupt_once(step, done, note):
        if not fitted:
            os.kill(os.getpid(), signal.SIGINT)
            time.sleep(0.5)
        fitted.add(step)

    previous = signal.signal(signal.SIGINT, signal.default_int_handler)
    with pytest.raises(KeyboardInterrupt):
        lidkit.train(CONFIG, threads=1, progress=interrupt_once)
    signal.signal(signal.SIGINT, previous)
    assert "nb" not in fitted


def test_a_third_partys_plugin_trains_and_survives_pickling(tmp_path, monkeypatch, texts):
    glib = subprocess.check_output(["pkg-config", "--cflags", "--libs", "glib-2.0"], text=True)
    subprocess.run(
        ["cc", "-shared", "-fPIC", "-o", tmp_path / "centroid.so"]
        + [SOURCE / "examples/plugin/centroid.c", f"-I{SOURCE}/include", f"-L{BUILD}/.libs"]
        + ["-llidkit", "-lm", *glib.split()],
        check=True,
    )
    monkeypatch.chdir(tmp_path)
    assert "centroid" in [plugin["name"] for plugin in lidkit.plugins(".")["plugins"]]
    model = lidkit.train(CONFIG, settings={"nb.plugin": "centroid"}, plugin_path=".")
    (tmp_path / "pickled").write_bytes(pickle.dumps(model))
    monkeypatch.chdir("/")
    code = f"import pickle; print(pickle.load(open('{tmp_path}/pickled', 'rb')).detect({texts}))"
    assert python(code) == f"{model.detect(texts)}\n"
    with pytest.raises(lidkit.ModelError, match="unknown plugin 'centroid'"):
        lidkit.Model.from_bytes(model.to_bytes())


@pytest.mark.parametrize("megabytes", [50, 80, 110, 140])
def test_running_out_of_memory_raises_and_does_not_end_the_program(tmp_path, megabytes):
    if "asan" in os.environ.get("LD_PRELOAD", ""):
        pytest.skip("sanitizers need unlimited address space")
    words = (f"w{n * 7919:x}\t{'ab'[n % 2]}\n" + "\n" * (n % 9 == 0) for n in range(150_000))
    (tmp_path / "words.conll").write_text("".join(words))
    config = SOURCE / "examples/code-mixed/best.ini"
    code = f"""if True:
        import lidkit, resource
        used = int(open("/proc/self/statm").read().split()[0]) * resource.getpagesize()
        resource.setrlimit(resource.RLIMIT_AS, (used + {megabytes} * 10**6,) * 2)
        try:
            lidkit.train("{config}", "{tmp_path}/words.conll", threads=1)
        except lidkit.LimitError as error:
            print(error)
    """
    assert "`ulimit -v`" in python(code)


def test_save_leaves_a_file_that_is_no_model(model, tmp_path):
    (tmp_path / "notes.csv").write_text("keep me")
    with pytest.raises(lidkit.FileError, match="is not a lidkit model"):
        model.save(tmp_path / "notes.csv")
    assert (tmp_path / "notes.csv").read_text() == "keep me"
