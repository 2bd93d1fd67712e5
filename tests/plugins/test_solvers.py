"""What logistic regression, SVMs and trees have in common: odd data, limits and real tasks."""

import random
import resource
import signal
import subprocess

import pytest
import toolchain
from solver_words import explain, train, write_config

SOLVERS = [
    ("logistic", ""),
    ("logistic", "multiclass = ovr"),
    ("svm", ""),
    ("svm", "solver = libsvm"),
    ("svm", "kernel = rbf"),
    ("tree", ""),
]
each_solver = pytest.mark.parametrize(("plugin", "options"), SOLVERS)


def random_words(labels, count):
    generator = random.Random(1)
    return {
        f"l{label}": " ".join(
            "".join(generator.choices("abcdefghijklmnopqrstuvwxyz", k=6)) for _ in range(count)
        )
        for label in range(labels)
    }


@each_solver
def test_one_label(lidkit, plugin, options):
    train(lidkit, plugin, options, words={"en": "the and"})
    assert explain(lidkit, "naan")[0]["top"] == [{"label": "en", "confidence": 1}]


@each_solver
def test_rows_that_cannot_be_told_apart_get_the_commoner_label(lidkit, plugin, options):
    train(lidkit, plugin, options, words={"en": "to to", "hi": "to to to to to"})
    assert explain(lidkit, "to")[0]["label"] == "hi"


@each_solver
def test_a_label_without_training_rows_is_never_given(lidkit, plugin, options):
    words = {"aa": "rare", "en": "the then they them there these", "ta": "naan nee avan aval naam"}
    config = write_config(lidkit, plugin, options, words)
    lidkit.write("solver.ini", config.read_text() + "[evaluator matrix]\nplugin = confusion\n")
    (row,) = lidkit.json("run", config, "--set", "data.folds=2")["results"]
    counts = {line[0]: line[1:] for line in row["evaluators"][0]["tables"][0]["rows"]}
    assert counts["aa"][0] == 0
    assert row["accuracy"] > 0.5


@pytest.fixture(scope="module")
def signed_featurizer(tmp_path_factory):
    module = tmp_path_factory.mktemp("plugins") / "signed.so"
    return toolchain.build_module(toolchain.SOURCE / "tests/plugins/signed.c", module)


@each_solver
def test_values_may_be_negative_or_zero(lidkit, signed_featurizer, plugin, options):
    path = ["--plugin-path", signed_featurizer.parent]
    words = {"low": "-9 -8 -7 " * 9, "middle": "-1 0 1 " * 9, "high": "7 8 9 " * 9}
    config = write_config(lidkit, plugin, options, words)
    lidkit.write(config.name, config.read_text().replace("count\nngrams = 1-2", "signed"))
    lidkit("train", config, "-o", "model.lid", *path)
    lines = lidkit("detect", "-m", "model.lid", *path, stdin="-8\n-0.5\n0\n0.5\n8\n").splitlines()
    assert [line.split()[0] for line in lines] == ["low", "middle", "middle", "middle", "high"]


@pytest.mark.parametrize(("plugin", "options"), SOLVERS[:4])
def test_threads_change_no_bit(lidkit, plugin, options):
    """The data are large enough for the softmax to be cut into several tasks."""
    models = []
    for threads in (1, 3):
        words = random_words(3, 3000 if plugin == "logistic" else 150)
        train(lidkit, plugin, options, "--threads", threads, words=words)
        models.append((lidkit.folder / "model.lid").read_bytes())
    assert models[0] == models[1]


def test_repeated_words_get_the_answers_that_they_get_alone(lidkit):
    train(lidkit, "logistic")
    words = ["to", "thani", "", "nahin", "To", "t"]
    lines = random.Random(1).choices(words, k=300)

    def detect(texts):
        stdin = "".join(f"{text}\n" for text in texts)
        return lidkit("detect", "-m", "model.lid", "--top", 2, stdin=stdin).splitlines()

    alone = dict(zip(words, detect(words), strict=True))
    assert detect(lines) == [alone[line] for line in lines]


def train_on_huge_counts(lidkit, plugin, options):
    lidkit.write("counts/en.txt", "the\t4000000000\nrare\t1\n")
    lidkit.write("counts/ta.txt", "naan\t4000000000\narithu\t1\n")
    config = write_config(lidkit, plugin, options)
    return "train", config, "--set", "data.train=counts", "-o", "model.lid"


def test_descent_takes_any_counts(lidkit):
    lidkit(*train_on_huge_counts(lidkit, "svm", ""))
    assert [item["label"] for item in explain(lidkit, "the naan")] == ["en", "ta"]


@pytest.mark.parametrize(
    ("plugin", "options"), [SOLVERS[1], ("svm", "solver = liblinear"), *SOLVERS[3:5]]
)
def test_more_rows_than_the_libraries_can_count_are_refused(lidkit, plugin, options):
    message = lidkit.error(*train_on_huge_counts(lidkit, plugin, options))
    assert "8000000002 rows" in message
    assert "use smaller weights" in message


@pytest.mark.parametrize("plugin", ["logistic", "svm"])
@pytest.mark.usefixtures("no_sanitizer")
def test_a_problem_too_large_for_memory_is_refused(lidkit, plugin):
    config = write_config(lidkit, plugin, words=random_words(5000, 2))
    message = lidkit.error(
        *("train", config, "--set", "chars.ngrams=1-5", "-o", "model.lid", "--threads", 1),
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_AS, (1 << 30, 1 << 30)),
    )
    assert "MB of memory" in message
    assert "5000 labels" in message
    assert "max_features" in message


def test_an_interrupt_inside_libsvm_leaves_the_old_model(lidkit):
    train(lidkit, "tree")
    old = (lidkit.folder / "model.lid").read_bytes()
    config = write_config(lidkit, "svm", "kernel = rbf", random_words(2, 30000))
    with subprocess.Popen(
        [lidkit.program, "train", config, "-o", "model.lid"],
        cwd=lidkit.folder,
        env=lidkit.environment,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as process:
        with pytest.raises(subprocess.TimeoutExpired):
            process.wait(0.3)
        process.send_signal(signal.SIGINT)
        assert process.wait(10) == -signal.SIGINT
    assert (lidkit.folder / "model.lid").read_bytes() == old


def test_ten_pipelines_match_scikit_learn_on_sagt(lidkit, real_data):
    expected = {
        "count": {"nb": 0.9017, "lr": 0.9555, "svm": 0.9539, "tree": 0.9433, "vote": 0.9557},
        "tfidf": {"nb": 0.9077, "lr": 0.9481, "svm": 0.9580, "tree": 0.9445, "vote": 0.9572},
    }
    task = real_data / "tasks/sagt"
    settings = [f"train={task}/train.conllu", f"test={task}/dev.conllu", "balance=none"]
    flags = [f"--set=data.{setting}" for setting in (*settings, "pool=", "pool_labels=")]
    rows = lidkit.json("run", lidkit.source / "examples/dravidian/dravidian.ini", *flags)["results"]
    assert len(rows) == 10
    for row in rows:
        model, featurizer = row["name"].split("-")
        assert row["accuracy"] >= expected[featurizer][model] - 0.005, row["name"]


def test_the_example_goes_from_a_config_to_a_submission(lidkit):
    example = lidkit.source / "examples/dravidian"
    malayalam = [
        example / "dravidian.ini",
        f"--set=data.train={example}/ml-train.csv",
        f"--set=data.test={example}/ml-test.csv",
        "--set=count.preprocess=digits",
        "--set=tfidf.preprocess=digits",
    ]
    rows = lidkit.json("run", *malayalam)["results"]
    assert len(rows) == 10
    assert min(row["accuracy"] for row in rows) > 0.7

    lidkit("train", *malayalam, "-o", "model.lid")
    lidkit.write("words.csv", "Word\nnjan\nmovie\n*\n230\nMadurai\n")
    assert lidkit("tag", "-m", "model.lid", "--output=csv", "--verbatim", "words.csv").split() == [
        "Word,Tag",
        "njan,ml",
        "movie,en",
        "*,sym",
        "230,number",
        "Madurai,location",
    ]
