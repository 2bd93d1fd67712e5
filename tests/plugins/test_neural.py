"""The sequence featurizer and the two networks. tests/plugins/network.c has their arithmetic."""

import itertools
import json
import random
import statistics

import pytest
from conftest import Lidkit

pytestmark = pytest.mark.skipif(
    not (Lidkit.plugins / "bilstm.so").exists(), reason="built without oneDNN"
)

EXAMPLE = Lidkit.source / "examples" / "kenyan"
CONFIG = f"""
[data]
train = {EXAMPLE / "train.tsv"}
[featurizer ids]
plugin = sequence
[classifier net]
plugin = feedforward
features = ids
"""
BILSTM = ["net.plugin=bilstm", "net.layers=10,6", "net.epochs=4"]
NETWORKS = pytest.mark.parametrize(
    "network", [["net.epochs=1"], BILSTM], ids=["feedforward", "bilstm"]
)


def arguments(lidkit, settings):
    return [lidkit.write("net.ini", CONFIG), *(f"--set={setting}" for setting in settings)]


def train(lidkit, *settings, threads=1):
    lidkit("train", *arguments(lidkit, settings), "-o", "model", "--threads", threads)
    return (lidkit.folder / "model").read_bytes()


def refusal(lidkit, *settings):
    message = lidkit.error("train", *arguments(lidkit, settings), "-o", "model")
    assert not (lidkit.folder / "model").exists()
    return message


def data(lidkit, key, rows):
    lidkit.write(f"{key}.tsv", "label\ttext\n" + "".join(f"{row}\n" for row in rows))
    return f"data.{key}={key}.tsv"


def scores(lidkit, *texts):
    lines = lidkit("detect", "-m", "model", "--json", "--top", 9, stdin="\n".join(texts) + "\n")
    answers = map(json.loads, lines.splitlines())
    return [{entry["label"]: entry["confidence"] for entry in answer["top"]} for answer in answers]


def labels(lidkit, command, text):
    rows = [row.split("\t") for row in lidkit(command, "-m", "model", stdin=text).splitlines()]
    return [row[command == "tag"] for row in rows if row != [""]]


def epochs(lidkit, *settings):
    """A run's row of results, its training metrics, and its curves by column."""
    row = lidkit.json("run", *arguments(lidkit, settings))["results"][0]
    table = row["training"][0]["tables"][0]
    curves = dict(zip(table["columns"], zip(*table["rows"], strict=True), strict=True))
    return row, row["training"][0]["metrics"], curves


def test_the_default_bilstm_has_the_parameters_that_keras_counts(lidkit):
    words = (f"w{number}" for number in range(140_100))
    rows = [f"l{line % 5}\t{' '.join(itertools.islice(words, 3))}" for line in range(46_700)]
    settings = [data(lidkit, "train", rows), "ids.min_count=1", "net.epochs=1"]
    train(lidkit, *settings, "net.layers=1", "net.batch_size=4096")
    network = lidkit.json("inspect", "model")["steps"][-1]
    assert network["tables"][0]["rows"][0] == ["embedding", 140_001, 16, 2_240_016]

    train(lidkit, "net.plugin=bilstm", "net.epochs=1", "net.batch_size=200")
    network = lidkit.json("inspect", "model")["steps"][-1]
    counts = [row[-1] for row in network["tables"][0]["rows"]]
    assert counts[1:] == [148_480, 164_352, 41_216, 0, 325]
    assert network["metrics"]["parameters"] - counts[0] + 2_240_016 == 2_594_389


@pytest.mark.parametrize(
    "settings, tokens",
    [
        (["ids.min_count=1"], "the cat catches cats catch"),
        (["ids.affixes=0"], "the cat"),
        ([], "the cat catc-"),
        (["ids.affixes=0", "ids.lowercase=false"], "cat"),
        (["ids.min_count=1", "ids.max_features=2"], "the cat"),
        (["ids.min_count=1", "ids.max_length=1"], "the cat catches cats catch"),
        (["ids.analyzer=char", "ids.min_count=5"], "t c a _"),
    ],
)
def test_which_tokens_get_an_id(lidkit, settings, tokens):
    rows = ["a\tThe cat catches", "b\tthe cat cats catch"]
    train(lidkit, data(lidkit, "train", rows), "net.epochs=1", *settings)
    assert lidkit.json("inspect", "model")["steps"][0]["metrics"]["ids"] == len(tokens.split()) + 1


def test_the_unknown_id_is_trained_even_when_every_word_has_an_id(lidkit):
    rows = [f"varied\tword{number}" for number in range(60)] + ["fixed\tsame"] * 100
    train(lidkit, data(lidkit, "train", rows), "ids.min_count=1", "ids.affixes=0")
    first, second = scores(lidkit, "unseen", "another")
    assert first == second
    assert first["varied"] > 0.55


def test_unseen_words_are_read_by_their_affixes_and_unspaced_scripts_by_character(lidkit):
    stems = ["".join(letters) for letters in itertools.product("bdg", "aeo", "lmr")]
    rows = [f"en\t{stem}ness" for stem in stems] + [f"de\t{stem}heit" for stem in stems]
    rows += ["zh\t我们是学生", "zh\t他们是老师", "th\tฉันกินข้าว", "th\tเขากินน้ำ"] * 7
    train(lidkit, data(lidkit, "train", rows))
    text = "kindness\nFREIHEIT\n老师是我\nกินข้าว\n\n"
    assert labels(lidkit, "detect", text) == ["en", "de", "zh", "th", "und"]


@NETWORKS
def test_an_answer_depends_on_nothing_but_its_own_text(lidkit, network):
    train(lidkit, *network, "ids.analyzer=char", "ids.max_length=40")
    chance = random.Random(1)
    texts = ["".join(chance.choices("aeikmnow", k=chance.randint(1, 60))) for _ in range(130)]
    together = scores(lidkit, *texts)
    assert scores(lidkit, *reversed(texts)) == together[::-1]
    assert [scores(lidkit, text)[0] for text in texts[:3]] == together[:3]
    assert len({answer["en"] for answer in together}) > 50


@NETWORKS
def test_a_long_text_gets_the_mean_of_its_equal_windows(lidkit, network):
    train(lidkit, *network, "ids.analyzer=char", "ids.max_length=12")
    chance = random.Random(2)
    windows = ["".join(chance.choices("aeikmnow", k=12)) for _ in range(70)]
    for parts in (windows, [window[:7] for window in windows[:2]]):
        *alone, whole = scores(lidkit, *parts, "".join(parts))
        mean = {label: statistics.mean(part[label] for part in alone) for label in whole}
        assert whole == pytest.approx(mean, abs=2e-4)


@NETWORKS
def test_the_end_of_a_long_text_counts_in_training_and_in_use(lidkit, network):
    rows = [f"en\t{'ok ' * 300}{'the cat ' * 4000}", f"de\t{'ok ' * 300}{'die katze ' * 4000}"]
    train(lidkit, data(lidkit, "train", rows), *network)
    texts = f"{'the ' * 355}{'katze die ' * 6500}\n{'die ' * 355}{'cat the ' * 6500}\n"
    assert labels(lidkit, "detect", texts) == ["de", "en"]


def test_a_tagger_reads_all_of_a_very_long_word(lidkit):
    lidkit.write("words.conll", "aaaa\tx\nbbbb\ty\naaa\tx\n\nbbb\ty\naaaa\tx\n\n" * 30)
    train(lidkit, *BILSTM, "data.train=words.conll", "ids.max_length=4")
    assert labels(lidkit, "tag", f"aaaa {'a' * 8}{'b' * 80} aaa bbb\n") == ["x", "y", "x", "y"]


@NETWORKS
def test_the_seed_fixes_the_model_at_any_thread_count(lidkit, network):
    settings = [*network, "net.batch_size=70"]
    model = train(lidkit, *settings)
    assert train(lidkit, *settings, threads=3) == model
    before = scores(lidkit, "mama")
    train(lidkit, *settings, "pipeline.seed=7")
    assert scores(lidkit, "mama") != before


def test_int8_prediction_stays_close_to_floats(lidkit):
    texts = [line.split("\t")[1] for line in (EXAMPLE / "test.tsv").read_text().splitlines()]
    train(lidkit, *BILSTM)
    rounded = scores(lidkit, *texts)
    train(lidkit, *BILSTM, "net.precision=float")
    exact = scores(lidkit, *texts)
    assert rounded != exact
    assert rounded == [pytest.approx(answer, abs=0.03) for answer in exact]


def test_words_are_tagged_by_their_characters_and_their_sentence(lidkit):
    chance = random.Random(1)

    def sentence(label, letters):
        words = ["".join(chance.choices(letters, k=4)) for _ in range(3)] + ["no"]
        return "".join(f"{word}\t{label}\n" for word in chance.sample(words, 4)) + "\n"

    lidkit.write("w.conll", "".join(sentence("x", "abc") + sentence("y", "def") for _ in range(50)))
    train(lidkit, "data.train=w.conll", "net.plugin=bilstm", "net.layers=12", "net.epochs=8")
    assert labels(lidkit, "tag", "abcab no ccc\nno fedfe ddd\n") == list("xxxyyy")
    assert labels(lidkit, "tag", "abc no " * 300 + "\n") == ["x"] * 600


def test_early_stopping_lowers_the_rate_and_restores_the_best_epoch(lidkit):
    """The dev labels contradict the training labels, so the longer it trains, the worse it is."""
    settings = [
        data(lidkit, "train", ["a\tone", "b\ttwo"] * 8),
        data(lidkit, "dev", ["a\ttwo", "b\tone"]),
        *("net.patience=5", "net.plateau=2", "net.learning_rate=0.001"),
    ]
    _, metrics, curves = epochs(lidkit, *settings)
    assert metrics == {"epochs": 6, "best_epoch": 1}
    assert curves["learning_rate"] == pytest.approx([1e-3] * 3 + [2e-4] * 2 + [4e-5])
    assert curves["loss"][-1] < curves["loss"][0]
    assert curves["dev_loss"][-1] > curves["dev_loss"][0]
    train(lidkit, *settings)
    kept = scores(lidkit, "one", "two")
    train(lidkit, *settings, "net.epochs=1")
    assert scores(lidkit, "one", "two") == kept


def test_without_dev_data_a_share_is_held_out_if_it_is_large_enough(lidkit):
    test = f"data.test={EXAMPLE / 'test.tsv'}"
    assert set(epochs(lidkit, test, "net.epochs=2")[2]["dev_loss"]) == {None}
    assert min(epochs(lidkit, test, "net.epochs=2", "net.dev_share=0.2")[2]["dev_loss"]) > 0


def test_weights_count(lidkit):
    rows = ["a\tsame"] * 60 + ["b\tsame"] * 20
    settings = [data(lidkit, "train", rows), "net.batch_size=80", "net.patience=50"]
    train(lidkit, *settings)
    assert scores(lidkit, "same")[0]["a"] == pytest.approx(0.75, abs=0.05)
    train(lidkit, *settings, "data.balance=weights")
    assert scores(lidkit, "same")[0]["a"] == pytest.approx(0.5, abs=0.05)


@pytest.mark.parametrize("settings", [[], ["net.optimizer=sgd", "net.learning_rate=0.02"]])
def test_each_optimizer_learns(lidkit, settings):
    assert epochs(lidkit, f"data.test={EXAMPLE / 'test.tsv'}", *settings)[0]["accuracy"] >= 0.8


@pytest.mark.parametrize(
    "settings",
    [
        ["net.optimizer=sgd", "net.momentum=0.99", "net.learning_rate=1", "net.clip=0"],
        [*BILSTM, "net.learning_rate=1000"],
    ],
)
def test_a_run_that_diverges_names_the_cause_and_saves_nothing(lidkit, settings):
    message = refusal(lidkit, *settings)
    assert "diverged in epoch 1" in message
    assert "lower learning_rate" in message


def test_too_many_layers_are_refused(lidkit):
    assert "from 1 to 8 sizes, not 9" in refusal(lidkit, "net.layers=" + ",".join("2" * 9))


@pytest.mark.parametrize("config", sorted(EXAMPLE.glob("*.ini")), ids=lambda path: path.name)
def test_the_examples_are_valid(lidkit, config):
    assert lidkit.json("check", config)["warnings"] == []


def test_feedforward_on_kenya5(lidkit, real_data):
    files = [f"data.{key}={real_data}/tasks/kenya5/{key}.tsv" for key in ("train", "dev", "test")]
    assert epochs(lidkit, *files, "net.epochs=3")[0]["accuracy"] >= 0.99
