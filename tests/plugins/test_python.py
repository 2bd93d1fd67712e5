"""Plugins in Python, from the command."""

import json
import signal
import subprocess
import sys
import textwrap

import pytest
from conftest import BUILD, SOURCE
from model_files import resealed
from toolchain import configured, output, python_environment

pytestmark = pytest.mark.skipif(
    not configured("PYTHON_CFLAGS"), reason="built without Python's headers"
)

EXAMPLE = SOURCE / "examples/python-plugin"
TEXTS = SOURCE / "examples/naive-bayes"
HEADER = "import os, sys, time, numpy as np\nfrom lidkit_plugin import *\n"
CLASSIFIER = "[data]\ntrain=train.tsv\ntest=test.tsv\n[classifier c]\nplugin=mine\n"
FEATURIZER = CLASSIFIER.replace("mine", "naive-bayes\nfeatures=f") + "[featurizer f]\nplugin=mine\n"
UNIFORM = "def predict(self, batch): return np.ones((len(batch), len(self.labels)))"


@pytest.fixture
def lidkit(lidkit):
    lidkit.environment |= python_environment() | {"LIDKIT_PLUGIN_PATH": "plugins"}
    lidkit.write("train.tsv", "label\ttext\nen\tyes\nen\tthe cat\nde\tja\nde\tdie Bäume\n")
    lidkit.write("test.tsv", "label\ttext\nen\tno\nen\tthe dog\nde\tnein\nde\tdie Träume\n")
    return lidkit


def define(lidkit, *members, kind="Classifier", config=CLASSIFIER):
    """Writes plugins/mine.py, whose first member is on line 5, and a.ini."""
    body = "\n".join(textwrap.dedent(member).strip() for member in ['"""mine"""', *members])
    lidkit.write("a.ini", config)
    text = f"{HEADER}class Mine({kind}):\n{textwrap.indent(body, '    ')}\n"
    return lidkit.write("plugins/mine.py", text)


def train(lidkit, *flags):
    """What the plugin printed."""
    return lidkit.run("train", "a.ini", "-o", "model", *flags).stderr


# ---- The examples ----


@pytest.mark.parametrize("path", sorted(EXAMPLE.glob("*.py")), ids=lambda path: path.stem)
def test_an_example_conforms(lidkit, path):
    assert lidkit.json("plugins", "--check", path)["passed"]


def test_the_scikit_learn_example_answers_as_scikit_learn_does(lidkit):
    from sklearn.feature_extraction.text import CountVectorizer
    from sklearn.naive_bayes import ComplementNB

    assert len((EXAMPLE / "complement.py").read_text().splitlines()) < 40
    labels, texts = zip(
        *(line.split("\t") for line in (TEXTS / "train.tsv").read_text().splitlines()[1:]),
        strict=True,
    )
    counter = CountVectorizer(analyzer="char", ngram_range=(1, 2))
    expected = ComplementNB(alpha=0.5).fit(counter.fit_transform(texts), labels)
    lidkit.write(
        "a.ini",
        f"[data]\ntrain={TEXTS}/train.tsv\n[featurizer f]\nplugin=count\nngrams=1-2\n"
        "[classifier c]\nplugin=complement\nfeatures=f\nalpha=0.5\n",
    )
    lidkit.environment["LIDKIT_PLUGIN_PATH"] = str(EXAMPLE)
    train(lidkit)
    questions = ["the house", "la casa", "zwischen", "não sei"]
    answers = lidkit("detect", "-m", "model", stdin="\n".join(questions)).split()
    rows = counter.transform(questions)
    assert answers[::2] == list(expected.predict(rows))
    confidences = expected.predict_proba(rows).max(axis=1)
    assert list(map(float, answers[1::2])) == pytest.approx(confidences, abs=1e-4)


def test_all_five_kinds_are_swept_in_folds_alike_on_any_threads(lidkit):
    def run(threads):
        settings = ["data.test=", "data.folds=3", "sweep.common.keep=2|50"]
        flags = [f"--set={setting}" for setting in settings]
        document = lidkit.json(
            "run", EXAMPLE / "plugins.ini", "--plugin-path", EXAMPLE, "--threads", threads, *flags
        )
        return [(row["name"], row["macro_f1"], row["evaluators"]) for row in document["results"]]

    rows = run(4)
    assert rows == run(1)
    few, many = sorted(score for name, score, _ in rows if name == "by-letters")
    assert many > 0.7 and few < 0.4
    assert rows[0][2][0]["tables"][0]["rows"][1][:2] == [80, 240]


def test_a_saved_model_explains_itself_through_python(lidkit):
    lidkit.environment["LIDKIT_PLUGIN_PATH"] = str(EXAMPLE)
    lidkit("train", EXAMPLE / "plugins.ini", "-o", "model")
    product, bayes = lidkit.json("explain", "-m", "model", "the why")["items"][0]["steps"]
    assert [row[0] for row in product["tables"][0]["rows"]] == ["by-ngrams", "by-letters"]
    assert "w" in [row[0] for table in bayes["tables"] for row in table["rows"]]
    wrong = lidkit.error("check", EXAMPLE / "plugins.ini", "--set=both.powers=1")
    assert "[combiner both] powers: needs one for each of the 2 members" in wrong


# ---- What a plugin is given, and gives ----


def test_each_type_of_option_is_parsed_checked_and_listed(lidkit):
    options = """
        version = "1.2"
        flag = Boolean("a flag", False)
        size = Integer("a size", 3, min=1, max=9)
        rate = Real("a rate", above=0)
        title = Text("a title", "a #1")
        mode = Choice("a mode", "soft", choices=["hard", "soft"])
        span = Range("a span", "1-5")
        names = Names("some names", "")
        sizes = Integers("some sizes", "1, 2")
        rates = Reals("some rates", 0.5)
        shares = Weights("some shares", "en=3, de")
        files = Paths("some files", "")
        def show(self):
            print([getattr(self, key) for key in vars(Mine) if key in vars(self)])
        def fit(self, train): return self.show() or {}
        def describe(self, report): self.show()
    """
    define(lidkit, options, UNIFORM, config=CLASSIFIER + "rate=2\nflag=yes\nfiles=train.tsv\n")
    values = [True, 3, 2.0, "a #1", "soft", (1, 5), [], [1, 2], [0.5], {"en": 3.0, "de": 1.0}]
    assert str([*values, ["train.tsv"]]) in train(lidkit)
    assert str([*values, []]) in lidkit.run("inspect", "model").stderr
    wrong = lidkit.error("check", "a.ini", "--set=c.size=10", "--set=c.rate=0")
    assert "a whole number from 1 to 9" in wrong and "a number above 0" in wrong
    (plugin,) = lidkit.json("plugins", "mine")["plugins"]
    assert (plugin["version"], plugin["summary"]) == ("1.2", "mine")
    assert [option["name"] for option in plugin["options"] if option["required"]] == ["rate"]


def test_arrays_come_back_with_their_types_and_shapes(lidkit):
    members = """
        def fit(self, train=None):
            state = {kind: np.arange(6).reshape(2, 3).T.astype(kind) for kind in "?bBhHiIlLefdF"}
            return state | {"one": 2.5, "none": np.zeros((0, 4)), "a/b": ["ñ", "日本"]}
        def load(self):
            for name, array in self.fit().items():
                np.testing.assert_array_equal(self.state.pop(name), array, strict=True)
            print("left:", self.state)
    """
    define(lidkit, members, UNIFORM)
    train(lidkit)
    assert "left: {}" in lidkit.run("detect", "-m", "model", stdin="a").stderr


def test_words_come_in_their_sentences(lidkit):
    lidkit.write("train.conll", "ja\tde\nyes\ten\n\nno\ten\n")
    members = """
        def fit(self, train):
            print(self.unit, self.labels, [train.texts[own] for own in train.sentences])
            print(train.gold, train.weights, train.hints, train.dev.texts)
            train.warn("few words")
            return {}
    """
    config = CLASSIFIER.replace(".tsv", ".conll").replace("test=test", "dev=train")
    define(lidkit, members, UNIFORM, config=config)
    printed = train(lidkit)
    assert "word ['de', 'en'] [['ja', 'yes'], ['no']]" in printed
    assert "[0 1 1] [1. 1. 1.] ['', '', ''] ['ja', 'yes', 'no']" in printed
    assert "[classifier c] few words" in printed


@pytest.mark.parametrize(
    ("takes", "result", "expected"),
    [
        ("rows", "[[len(text), 0, -1] for text in batch.texts]", "[[2.0, 0.0, -1.0]]"),
        ("rows", "scipy.sparse.eye(len(batch), 3, 1)", "[[0.0, 1.0, 0.0]]"),
        ("sequences", "[[2, 0, 2] if text == 'ab' else [] for text in batch.texts]", "[[2, 0, 2]]"),
    ],
)
def test_features_pass_between_plugins(lidkit, takes, result, expected):
    featurize = f"def featurize(self, batch):\n    import scipy.sparse\n    return {result}"
    config = FEATURIZER.replace("naive-bayes", "reader")
    define(lidkit, f"columns, gives = 3, {takes!r}", featurize, kind="Featurizer", config=config)
    reader = f"""
        from lidkit_plugin import Classifier
        class Reader(Classifier):
            '''prints its input'''
            takes = {takes!r}
            def predict(self, batch):
                given = batch.rows.toarray() if self.takes == "rows" else batch.sequences
                print([row.tolist() for row in given], self.name_input_column(2))
                return [[1, 3]] * len(batch), [0.5] * len(batch)
    """
    lidkit.write("plugins/reader.py", reader)
    train(lidkit)
    result = lidkit.run("detect", "-m", "model", stdin="ab")
    assert (result.stderr, result.stdout) == (f"{expected} f #2\n", "en\t0.3750\n")


def test_an_evaluator_ranks_the_rows_and_learns_which_words_are_new(lidkit):
    lidkit.write("old.conll", "ja\tde\nyes\ten\n\nno\ten\n\nsí\tes\n")
    lidkit.write("new.conll", "ja\tde\nnein\tde\n\nBäume\tde\nyes\ten\n")
    lidkit.write("theirs.txt", "de\nen\nde\nen\n")
    members = """
        reads_unseen = True
        def evaluate(self, outcome, report):
            wrong = outcome.gold != outcome.predicted
            report.metric("new_errors", np.sum(wrong & outcome.unseen))
            new = np.array(outcome.texts)[outcome.unseen]
            counted = np.array(outcome.labels)[outcome.averaged]
            row = " ".join(new), " ".join(counted), str(outcome.lacks_probabilities)
            report.table("Seen", ["new", "averaged", "from a file"], [row])
    """
    config = """
        [data]
        train = old.conll
        test = new.conll
        [pipeline]
        metric = new_errors
        [classifier c]
        plugin = prior
        default = en
        [predictions theirs]
        path = theirs.txt
        [evaluator e]
        plugin = mine
    """
    define(lidkit, members, kind="Evaluator", config=config)
    rows = sorted(lidkit.json("run", "a.ini")["results"], key=lambda row: row["rank"])
    assert [(row["name"], row["new_errors"]) for row in rows] == [("theirs", 1), ("c", 2)]
    assert [row["evaluators"][0]["tables"][0]["rows"] for row in rows] == [
        [["nein Bäume", "de en", from_a_file]] for from_a_file in ("True", "False")
    ]


def test_a_plugin_asks_a_saved_model_that_is_in_python_too(lidkit):
    define(lidkit, "def predict(self, batch): return [[len(text), 1] for text in batch.texts]")
    train(lidkit)
    asker = """
        from lidkit_plugin import Classifier
        class Asker(Classifier):
            '''asks about each text twice over'''
            takes = "text", "models"
            def predict(self, batch):
                return self.ask(0, [text * 2 for text in batch.texts]).probabilities
    """
    lidkit.write("plugins/asker.py", asker)
    lidkit.write("b.ini", CLASSIFIER.replace("mine", "asker\nfeatures=m\n[model m]\npath=model"))
    lidkit("train", "b.ini", "-o", "outer")
    assert lidkit("detect", "-m", "outer", stdin="ab") == "de\t0.8000\n"


# ---- Faults ----


@pytest.mark.parametrize(
    ("member", "message"),
    [
        ("def predict(self, batch):\n    return 1 / 0", "mine.py:6: ZeroDivisionError: division"),
        ("def predict(self, batch):\n    np.stack([])", "mine.py:6: ValueError: need at least"),
        ("def predict(self, batch): sys.exit(3)", "mine.py:5: SystemExit: 3"),
        ("def predict(self, batch): pass", "mine.py:5: predict: it returned nothing"),
        ("def predict(self, batch): return [[1, 2]]", "shape (1, 2), not (4, 2), which is items x"),
        ("def predict(self, batch): return -np.ones((4, 2))", "negative or not finite"),
        ("def predict(self, batch): return np.full((4, 2), np.nan)", "negative or not finite"),
        ("def predict(self, batch): return np.ones((4, 2)), [2] * 4", "not from 0 to 1"),
        ("def predict(self, batch): batch.rows", "to the class's `takes`"),
        (f"def fit(self, train): pass\n{UNIFORM}", "mine.py:5: fit: it must return a dict"),
        (f"def fit(self, train): return dict(a=self)\n{UNIFORM}", "'a' is a Mine that makes no"),
        (
            "def fit(self, train): Mine.kept = train; return {}\n"
            "def predict(self, batch): self.kept.progress(1)",
            "mine.py:6: RuntimeError: the fit that this belongs to is over",
        ),
        ("def predict(self batch)", "mine.py:5: SyntaxError"),
        ("import absent", "mine.py:5: ModuleNotFoundError: No module named 'absent' in /"),
        ("pass", "Mine needs the method `predict`"),
        (f"takes = 'words'\n{UNIFORM}", "`takes` has 'words'"),
        (f"labels = Names('help')\n{UNIFORM}", "option 'labels' has a name that the class keeps"),
        (f"size = Integer('help', 0, min=1)\n{UNIFORM}", "does not accept its own default"),
    ],
)
def test_a_fault_is_an_error_with_its_place(lidkit, member, message):
    define(lidkit, member)
    assert message in lidkit.error("run", "a.ini")


@pytest.mark.parametrize(
    ("members", "message"),
    [
        ("def featurize(self, batch): pass", "must set `columns`"),
        ("columns = 2\ndef featurize(self, batch): return np.ones((len(batch), 3))", "x columns"),
        ("columns = 1\ndef featurize(self, batch): return [[np.inf]] * len(batch)", "not finite"),
        ("columns, gives = 2, 'sequences'\ndef featurize(_, b): return [[2]] * len(b)", "0 to 1"),
        ("def preprocess(self, batch): return batch.texts[1:]", "a text for each item"),
        ("def preprocess(self, batch): return [b''] * len(batch)", "expected str"),
    ],
)
def test_malformed_rows_and_texts_fail_the_checks(lidkit, members, message):
    define(lidkit, members, kind="Preprocessor" if "preprocess" in members else "Featurizer")
    checks = json.loads(lidkit.run("plugins", "--json", "--check", "mine", status=1).stdout)
    assert message in checks["checks"][-1]["reason"]


@pytest.mark.parametrize(
    ("layout", "message"),
    [(b'["|O8", [2]]', "neither numbers nor strings"), (b'["<f8", [9]]', "cannot reshape")],
)
def test_a_model_that_misdescribes_an_array_is_refused(lidkit, layout, message):
    define(lidkit, "def fit(self, train): return dict(a=[1.0, 2.0])", UNIFORM)
    train(lidkit)
    contents = (lidkit.folder / "model").read_bytes()
    lidkit.write("model", resealed(contents.replace(b'["<f8", [2]]', layout)))
    assert message in lidkit.error("inspect", "model")


def test_an_exception_in_an_explanation_is_shown_in_its_place(lidkit):
    define(lidkit, "def describe(self, report): report.table('t', ['a'], [(1, 2)])", UNIFORM)
    train(lidkit)
    (table,) = lidkit.json("inspect", "model")["steps"][0]["tables"]
    assert "mine.py:5: ValueError: a row has 2 cells for 1 columns" in table["rows"][0][0]


# ---- Which code runs, and in which Python ----


def test_python_starts_only_for_a_plugin_that_is_used(lidkit):
    define(lidkit, UNIFORM)
    lidkit.environment["VIRTUAL_ENV"] = "absent"
    lidkit("run", TEXTS / "eight-languages.ini")
    assert "not a" in lidkit.error("detect", "-m", "train.tsv", stdin="a")
    assert "needs Python, and absent/bin/python3 does not run" in lidkit.error("run", "a.ini")
    assert "python" not in output("ldd", BUILD / ".libs/liblidkit.so")


def test_the_active_environment_and_the_plugins_folder_are_imported_from(lidkit):
    output(sys.executable, "-m", "venv", "--without-pip", lidkit.folder / "venv")
    lidkit.environment["VIRTUAL_ENV"] = str(lidkit.folder / "venv")
    define(lidkit, "import installed, beside\n__doc__ = installed.word + beside.word", UNIFORM)
    assert f"needs NumPy in {lidkit.folder}/venv/bin/python3" in lidkit.error("plugins", "mine")

    (packages,) = lidkit.folder.glob("venv/lib/*/site-packages")
    lidkit.write(packages / "outer.pth", "\n".join(filter(None, sys.path)))
    lidkit.write(packages / "installed.py", "word = 'from '")
    lidkit.write("plugins/beside.py", "word = 'both'")
    assert lidkit.json("plugins", "mine")["plugins"][0]["summary"] == "from both"


def test_a_free_threaded_python_is_refused(lidkit):
    define(lidkit, UNIFORM)
    lidkit.write("fake/sysconfig.py", "get_config_var = {'Py_GIL_DISABLED': 1}.get")
    lidkit.environment["PYTHONPATH"] = "fake"
    assert "it is free-threaded" in lidkit.error("run", "a.ini")


@pytest.mark.parametrize("edited", ["helper", "parts/__init__", "parts/inner", "late", "unused"])
def test_a_run_is_not_resumed_once_a_module_that_its_plugin_uses_is_edited(lidkit, edited):
    define(lidkit, "import helper", "def fit(self, train): return __import__('late').x", UNIFORM)
    lidkit.write("plugins/helper.py", "import parts")
    lidkit.write("plugins/parts/__init__.py", "from . import inner")
    for name in ["parts/inner", "late", "unused"]:
        lidkit.write(f"plugins/{name}.py", "x = {}")
    lidkit("run", "a.ini", "--out=run")
    with (lidkit.folder / f"plugins/{edited}.py").open("a") as file:
        file.write("\ny = 1")
    again = lidkit.run("run", "a.ini", "--out=run", status=int(edited != "unused"))
    assert ("mine" in again.stderr) == (edited != "unused")


def test_what_a_plugins_child_process_prints_is_not_among_the_results(lidkit):
    noise = "def load(self): os.system('echo child'); os.write(1, b'library')"
    define(lidkit, noise, UNIFORM)
    assert lidkit.json("run", "a.ini")["results"]
    with (lidkit.folder / "model").open("wb") as model:
        command = [lidkit.program, "train", "a.ini", "-o", "/dev/stdout"]
        subprocess.run(command, cwd=lidkit.folder, env=lidkit.environment, stdout=model, check=True)
    result = lidkit.run("detect", "-m", "model", stdin="a")
    assert (result.stdout, result.stderr) == ("de\t0.5000\n", "child\nlibrary")


def test_no_other_code_runs(lidkit):
    plugin = define(lidkit, UNIFORM)
    for name in ["plugins/script.py", "plugins/numpy.py", "sysconfig.py", "numpy.py"]:
        lidkit.write(name, "open('ran', 'w')")
    rejected = lidkit.json("plugins")["rejected"]
    assert ["does not import lidkit_plugin" in one["reason"] for one in rejected] == [True, True]
    train(lidkit)
    plugin.rename(lidkit.folder / "mine.py")
    assert "unknown plugin 'mine'" in lidkit.error("detect", "-m", "model", stdin="a")
    assert "not a plugin's name" in lidkit.error("run", "a.ini", "--set=c.plugin=../mine")
    assert not (lidkit.folder / "ran").exists()


def test_editing_the_file_does_not_disturb_a_run(lidkit):
    define(lidkit, "def fit(self, train): return open(__file__, 'w').close() or {}", UNIFORM)
    train(lidkit)
    assert "does not import" in lidkit.error("inspect", "model")


# ---- Threads and signals ----


@pytest.mark.parametrize("thread_safe", [False, True])
def test_fits_overlap_only_if_the_plugin_allows_it(lidkit, thread_safe):
    members = f"""
        thread_safe, inside = {thread_safe}, []
        def fit(self, train):
            self.inside.append(self)
            for _ in range({3000 if thread_safe else 20}):
                if len(self.inside) > 1:
                    return print("overlapped") or {{}}
                time.sleep(0.01)
            return self.inside.clear() or {{}}
    """
    define(lidkit, members, UNIFORM, config=CLASSIFIER.replace("test=test.tsv", "folds=2"))
    assert ("overlapped" in lidkit.run("run", "a.ini", "--threads", 2).stderr) == thread_safe


def test_ctrl_c_ends_the_command_during_a_fit(lidkit):
    define(
        lidkit,
        "def fit(self, train):\n    import signal\n    print('in')\n    time.sleep(99)",
        UNIFORM,
    )
    with subprocess.Popen(
        ["env", "--default-signal=INT", lidkit.program, "run", "a.ini", "--quiet"],
        cwd=lidkit.folder,
        env=lidkit.environment,
        stderr=subprocess.PIPE,
    ) as process:
        assert process.stderr.readline() == b"in\n"
        process.send_signal(signal.SIGINT)
        assert process.wait(30) == -signal.SIGINT
