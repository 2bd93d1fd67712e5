"""`lidkit plugins --check`: every bundled plugin passes, and each broken promise is found."""

import functools
import json
import subprocess

import pytest
from conftest import BUILD, SOURCE
from toolchain import build_module

BUNDLED = sorted((BUILD / "plugins" / ".libs").glob("*.so"))

# Smaller than the defaults, to save time.
SETTINGS = {"bilstm": ["layers=12,8", "epochs=2"], "feedforward": ["epochs=2"]}


def check(lidkit, module, *settings, status=0):
    """Each check's outcome, by name."""
    flags = [f"--set={setting}" for setting in settings]
    result = lidkit.run("plugins", "--json", "--check", module, *flags, status=status)
    document = json.loads(result.stdout)
    assert document["passed"] == (status == 0)
    return {outcome["name"]: outcome for outcome in document["checks"]}


@pytest.fixture(scope="module")
def faulty(tmp_path_factory):
    @functools.cache
    def build(kind, *flags):
        module = tmp_path_factory.mktemp(kind) / "faulty.so"
        source = SOURCE / "tests/lib/faulty.c"
        return build_module(source, module, f"-DKIND=LK_{kind.upper()}", *flags)

    return build


@pytest.mark.parametrize("module", BUNDLED, ids=lambda path: path.stem)
def test_a_bundled_plugin_conforms(lidkit, module):
    flags = [f"--set={setting}" for setting in SETTINGS.get(module.stem, [])]
    # A failure shows its reasons in stdout, and the fixture would show only stderr.
    result = subprocess.run(
        [lidkit.program, "plugins", "--check", module, *flags], env=lidkit.environment, check=False
    )
    assert result.returncode == 0


@pytest.mark.parametrize(
    "kind", ["preprocessor", "featurizer", "classifier", "combiner", "evaluator"]
)
def test_a_sound_plugin_passes_with_its_required_options_made_up(lidkit, faulty, kind):
    outcomes = check(lidkit, faulty(kind))
    assert {"options", "well-formed output", "threads", "empty and odd text"} <= set(outcomes)


@pytest.mark.parametrize("flow", ["ROWS", "SEQUENCES", "SCORES", "MODELS"])
def test_every_flow_is_fed(lidkit, faulty, flow):
    module = faulty("classifier", f"-DTAKES=(LK_FLOW_TEXT|LK_FLOW_{flow})")
    assert check(lidkit, module)["save and load"]["passed"]


@pytest.mark.parametrize(
    "kind, fault, failed, reason",
    [
        ("classifier", "untrainable", "training", "needs other data"),
        ("classifier", "unscaled", "well-formed output", "do not sum to 1"),
        ("classifier", "unsure", "well-formed output", "confidence"),
        ("classifier", "batch", "any batch size", "a batch of one sentence"),
        ("classifier", "sloppy", "shortcuts", "best_only"),
        ("classifier", "unweighted", "label weights", "weight 0"),
        ("classifier", "thread-count", "threads", "1 and 2 threads"),
        ("classifier", "global", "save and load", "after saving and loading"),
        ("classifier", "needs-every-label", "odd training data", "a label that has no items"),
        ("classifier", "needs-two-labels", "odd training data", "one label"),
        ("combiner", "unweighted", "label weights", "weight 0"),
        ("featurizer", "wide", "well-formed output", "past the `columns`"),
        ("featurizer", "repeats", "well-formed output", "repeats a column"),
        ("featurizer", "doubles", "shortcuts", "may_repeat_columns"),
        ("featurizer", "peeks", "items alone", "LK_IGNORES_CONTEXT"),
        ("featurizer", "divides", "empty and odd text", "not finite"),
        ("preprocessor", "cuts-characters", "well-formed output", "not UTF-8"),
        ("preprocessor", "drops-empty", "empty and odd text", "results for"),
        ("evaluator", "silent", "well-formed output", "no metric"),
        ("evaluator", "unsteady", "threads", "differs"),
        ("evaluator", "known-labels", "empty and odd text", "a gold label is unknown"),
    ],
)
def test_the_first_check_to_fail_names_the_fault(lidkit, faulty, kind, fault, failed, reason):
    outcomes = check(lidkit, faulty(kind), f"fault={fault}", status=1)
    first = next(outcome for outcome in outcomes.values() if not outcome["passed"])
    assert first["name"] == failed
    assert reason in first["reason"]


def test_options_that_share_a_field_fail(lidkit, faulty):
    outcomes = check(lidkit, faulty("classifier", "-DSIZE_OFFSET=0"), status=1)
    assert "'size' shares its field" in outcomes["options"]["reason"]


def test_a_setting_out_of_range_fails(lidkit, faulty):
    outcomes = check(lidkit, faulty("classifier"), "size=10", status=1)
    assert "from 7 to 9" in outcomes["options"]["reason"]


def test_a_plugin_may_refuse_one_unit(lidkit, faulty):
    outcomes = check(lidkit, faulty("classifier"), "fault=words-only")
    assert "it refuses texts" in outcomes["training"]["reason"]


def test_no_file_is_left_behind(lidkit, faulty, tmp_path):
    lidkit.environment["TMPDIR"] = str(tmp_path)
    check(lidkit, faulty("featurizer", "-DTAKES=(LK_FLOW_TEXT|LK_FLOW_SCORES)"))
    assert not list(tmp_path.iterdir())
