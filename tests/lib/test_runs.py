"""Sweeps, run folders, shards, and the statistics of the leaderboard."""

import hashlib
import json
import math
import random
import shutil
import statistics

import pytest
from conftest import SOURCE
from toolchain import build_module

CONFIG = """
[data]
train = train.tsv
folds = 3
[featurizer chars]
plugin = count
[classifier nb]
plugin = naive-bayes
features = chars
[sweep]
chars.plugin = count | tfidf
chars.ngrams = 1 | 2 | 6
"""


@pytest.fixture(autouse=True)
def files(lidkit):
    generator = random.Random(1)
    alphabets = {"a": "abcdef", "b": "bcdefg", "c": "cdefgh"}
    rows = [
        f"{label}\t{''.join(generator.choices(alphabet, k=7))}\n"
        for label, alphabet in list(alphabets.items()) * 80
    ]
    lidkit.write("train.tsv", "label\ttext\n" + "".join(rows))
    lidkit.write("a.ini", CONFIG)


def stable(results):
    """The results without times and folder names."""
    varying = {"train_seconds", "items_per_second", "run"}
    return [{k: v for k, v in row.items() if k not in varying} for row in results["results"]]


def test_a_sweep_has_a_row_per_setting_that_equals_a_run_of_its_own(lidkit):
    results = lidkit.json("run", "a.ini")
    rows = results["results"]
    assert [tuple(row["setting"].values()) for row in rows] == [
        (plugin, ngrams) for plugin in ["count", "tfidf"] for ngrams in "126"
    ]
    assert results["winner"] == max(range(6), key=lambda i: rows[i]["macro_f1"])
    alone = lidkit.json("run", "a.ini", "--set", "chars.plugin=tfidf", "--set", "chars.ngrams=2")
    assert alone["results"][0]["folds"] == rows[4]["folds"]

    scores = [fold["accuracy"] for fold in rows[4]["folds"]]
    assert rows[4]["accuracy"] == pytest.approx(statistics.mean(scores))
    assert rows[4]["accuracy_sd"] == pytest.approx(statistics.stdev(scores))


def test_results_do_not_depend_on_the_threads(lidkit):
    runs = [stable(lidkit.json("run", "a.ini", "--threads", count)) for count in [1, 2, 7]]
    assert runs[0] == runs[1] == runs[2]


def test_a_sample_is_seeded_and_has_no_repeats(lidkit):
    def sample(seed):
        results = lidkit.json(
            "run", "a.ini", "--set", "sweep.sample=4", "--set", f"pipeline.seed={seed}"
        )
        return tuple(tuple(row["setting"].values()) for row in results["results"])

    assert len(set(sample(1))) == 4
    assert sample(1) == sample(1)
    assert len({sample(seed) for seed in range(4)}) > 1


def test_a_folder_keeps_the_run_and_its_config_repeats_it(lidkit):
    results = lidkit.json("run", "a.ini", "--out", "run")
    folder = lidkit.folder / "run"
    assert json.loads((folder / "results.json").read_text()) == results
    checksums = json.loads((folder / "run.json").read_text())["sha256"]
    train = lidkit.folder / "train.tsv"
    assert checksums == {str(train): hashlib.sha256(train.read_bytes()).hexdigest()}
    assert stable(lidkit.json("run", "run/config.ini")) == stable(results)

    lidkit("train", "a.ini", "-o", "winner.lidkit")
    assert (folder / "best.lidkit").read_bytes() == (lidkit.folder / "winner.lidkit").read_bytes()
    ngrams = results["results"][results["winner"]]["setting"]["chars.ngrams"]
    assert f"ngrams = {ngrams}\n" in lidkit.json("inspect", "winner.lidkit")["config"]


def test_an_interrupted_sweep_resumes_without_redoing_what_is_done(lidkit):
    whole = lidkit.json("run", "a.ini", "--out", "run")
    folder = lidkit.folder / "run"
    for name in ["parts/2.json", "parts/6.json", "results.json", "best.lidkit"]:
        (folder / name).unlink()
    done = (folder / "parts/1.json").stat()
    resumed = lidkit.run("run", "a.ini", "--out", "run", "--json")
    assert "already holds 4 of the 6 settings" in resumed.stderr
    assert stable(json.loads(resumed.stdout)) == stable(whole)
    assert (folder / "parts/1.json").stat().st_mtime_ns == done.st_mtime_ns
    assert (folder / "best.lidkit").exists()


def test_an_earlier_result_is_never_overwritten(lidkit):
    lidkit("run", "a.ini", "--out", "run")
    kept = (lidkit.folder / "run/results.json").read_bytes()
    assert "another config" in lidkit.error("run", "a.ini", "--out", "run", "--set", "nb.alpha=2")
    with (lidkit.folder / "train.tsv").open("a") as train:
        train.write("a\tone more\n")
    assert "other data" in lidkit.error("run", "a.ini", "--out", "run")
    assert (lidkit.folder / "run/results.json").read_bytes() == kept
    assert "not a run's" in lidkit.error("run", "a.ini", "--out", ".")


def test_a_rebuilt_plugin_does_not_get_the_old_scores(lidkit):
    source = (SOURCE / "tests/lib/mistakes.c").read_text()
    command = ["run", "a.ini", "--set=evaluator.mine.plugin=mistakes", "--plugin-path=."]
    for folder, code in (("one", source), ("two", source.replace("1 - wrong", "2 - wrong"))):
        build_module(lidkit.write("mistakes.c", code), lidkit.folder / "mistakes.so")
        lidkit(*command, "--out", folder)
    assert "another build of mistakes" in lidkit.error(*command, "--out=one")
    assert "already holds 6" in lidkit.run(*command, "--out=two").stderr
    assert len(lidkit.json("report", "one", "two")["results"]) == 12


def test_the_plugins_inside_a_saved_model_are_covered_too(lidkit):
    lidkit("train", "a.ini", "-o", "saved.lidkit")
    lidkit.write("b.ini", "[data]\ntest = train.tsv\n[model saved]\npath = saved.lidkit\n")
    lidkit("run", "b.ini", "--out=run")
    module = (lidkit.plugins / "naive-bayes.so").read_bytes()
    lidkit.write("moved/naive-bayes.so", module)
    lidkit("run", "b.ini", "--out=run", "--plugin-path=moved")
    lidkit.write("moved/naive-bayes.so", module + b"rebuilt")
    assert "build of naive-bayes" in lidkit.error(
        "run", "b.ini", "--out=run", "--plugin-path=moved"
    )


def test_a_folder_of_the_first_release_is_not_resumed(lidkit):
    shutil.copytree(SOURCE / "tests/fixtures/v1/run", lidkit.folder / "old")
    assert "an earlier release" in lidkit.error("run", "a.ini", "--out=old")


def test_a_third_partys_paths_are_saved_in_full_and_its_folders_are_covered(lidkit):
    source = (SOURCE / "tests/lib/mistakes.c").read_text()
    option = '{.name = "lists", .help = "some", .type = LK_OPTION_PATHS}'
    more = f".instance_size = sizeof(LkList), .options = (const LkOption[]){{{option}, {{0}}}},"
    code = lidkit.write("mistakes.c", source.replace(".evaluate =", more + ".evaluate ="))
    build_module(code, lidkit.folder / "mistakes.so")
    lidkit.write("one/words.txt", "a")
    lidkit.write("two.txt", "b")
    lidkit.write(
        "a.ini", CONFIG + "mine.lists = one | two.txt\n[evaluator mine]\nplugin = mistakes"
    )
    command = ["run", "a.ini", "--plugin-path=.", "--out=run"]
    lidkit(*command)
    saved = (lidkit.folder / "run/config.ini").read_text()
    assert f"mine.lists = {lidkit.folder}/one | {lidkit.folder}/two.txt\n" in saved
    lidkit.write("one/words.txt", "c")
    assert "other data" in lidkit.error(*command)


def test_a_section_may_be_named_after_its_kind(lidkit):
    config = CONFIG.replace("chars", "featurizer").replace(" nb]", " classifier]")
    lidkit.write("a.ini", config + "[evaluator evaluator]\nplugin = report\n")
    results = lidkit.json("run", "a.ini", "--out=run")
    assert lidkit("detect", "-m", "run/best.lidkit", stdin="aaabaaa").startswith("a\t")
    assert stable(lidkit.json("run", "run/config.ini")) == stable(results)


def test_set_adds_a_section_when_it_is_given_the_kind(lidkit):
    added = ["classifier.flat.plugin=naive-bayes", "flat.features=chars", "classifier flat.alpha=9"]
    found = lidkit.json("run", "a.ini", *(f"--set={each}" for each in added))
    lidkit.write("b.ini", CONFIG + "[classifier flat]\nplugin=naive-bayes\nfeatures=chars\nalpha=9")
    assert stable(found) == stable(lidkit.json("run", "b.ini"))
    for assignment, message in (
        ("flat.plugin=tree", "--set KIND.NAME.KEY=VALUE"),
        ("clasifier.flat.plugin=tree", "did you mean 'classifier'"),
        ("featurizer.nb.plugin=count", "'nb' is already used"),
    ):
        assert message in lidkit.error("check", "a.ini", "--set", assignment)


def test_shards_merge_into_the_whole_run(lidkit):
    whole = lidkit.json("run", "a.ini")
    for shard in range(1, 5):
        lidkit("run", "a.ini", "--shard", f"{shard}/4", "--out", f"part{shard}")
    assert lidkit.json("report", "part1", "part3")["settings_done"] < 6
    merged = lidkit.json("report", "part4", "part2", "part1", "part3", "part1")
    assert stable(merged) == stable(whole)
    assert merged["winner"] == whole["winner"]


def test_a_damaged_part_is_named(lidkit):
    lidkit("run", "a.ini", "--out", "run")
    lidkit.write("run/parts/3.json", '{"setting": 3}')
    assert "parts/3.json is damaged" in lidkit.error("report", "run")


def scored_on(lidkit, test, name):
    """Two models that know `x` is `a` and `y` is `b`, and disagree about `z`."""
    lidkit.write("one.tsv", "label\ttext\na\tx\nb\ty\na\tz\n")
    lidkit.write("two.tsv", "label\ttext\na\tx\nb\ty\nb\tz\n")
    lidkit.write(name, test)
    lidkit.write(
        "b.ini",
        f"""
        [data]
        train = one.tsv
        test = {name}
        [data other]
        train = two.tsv
        [pipeline]
        metric = accuracy
        [featurizer chars]
        plugin = count
        [classifier one]
        plugin = naive-bayes
        features = chars
        alpha = 0.01
        [classifier two]
        plugin = naive-bayes
        features = chars
        alpha = 0.01
        data = other
        """,
    )
    return lidkit.json("run", "b.ini")["results"]


def test_intervals_and_the_paired_test_match_the_normal_approximation(lidkit):
    test = "label\ttext\n" + "a\tx\n" * 700 + "a\ty\n" * 200 + "a\tz\n" * 58 + "b\tz\n" * 42
    one, two = scored_on(lidkit, test, "test.tsv")
    margin = 1.96 * math.sqrt(0.758 * 0.242 / 1000)
    assert one["accuracy_interval"] == pytest.approx([0.758 - margin, 0.758 + margin], abs=0.004)
    mcnemar = 2 * statistics.NormalDist().cdf(-(58 - 42) / math.sqrt(58 + 42))
    assert (one["rank"], one["p_value"]) == (1, None)
    assert two["p_value"] == pytest.approx(mcnemar, abs=0.03)


def test_the_bootstrap_resamples_sentences_not_words(lidkit):
    test = ("x\ta\n" * 25 + "\n") * 70 + ("y\ta\n" * 25 + "\n") * 30
    low, high = scored_on(lidkit, test, "test.conll")[0]["accuracy_interval"]
    assert high - low == pytest.approx(2 * 1.96 * math.sqrt(0.7 * 0.3 / 100), abs=0.025)


def test_a_folder_that_miscounts_its_settings_is_refused(lidkit):
    lidkit("run", "a.ini", "--out", "run")
    manifest = json.loads((lidkit.folder / "run/run.json").read_text())
    lidkit.write("run/run.json", json.dumps({**manifest, "settings": 7}))
    assert "run.json is damaged" in lidkit.error("run", "a.ini", "--out", "run")


def test_a_sweep_that_changes_the_items_it_chooses_on_gets_a_warning(lidkit):
    def warnings(axis):
        return lidkit.json("check", "a.ini", "--set", f"sweep.{axis}")["warnings"]

    assert "do not compete fairly" in warnings("data.max_per_label=3|80")[0]
    assert warnings("data.balance=none|weights") == warnings("pipeline.seed=1|2") == []


def test_folds_that_share_steps_in_any_order_equal_runs_of_their_own(lidkit):
    lidkit.write(
        "b.ini",
        CONFIG.replace("count\n", "count\npreprocess = plain\n", 1).replace(
            "[sweep]", "[preprocessor plain]\nplugin = normalize\n[sweep]\nnb.alpha = 1 | 9"
        ),
    )
    rows = lidkit.json("run", "b.ini", "--threads", 4)["results"]
    assert [row["setting"]["nb.alpha"] for row in rows] == ["1"] * 6 + ["9"] * 6
    alone = lidkit.json("run", "b.ini", "--set", "nb.alpha=9", "--threads", 1)["results"]
    assert [row["folds"] for row in rows[6:]] == [row["folds"] for row in alone]
