"""A build for ARM, under an emulator, beside the native one."""

import os
import re
import shlex
from pathlib import Path

import pytest
from conftest import SOURCE
from toolchain import output

ARM_BUILD = Path(os.environ["LIDKIT_ARM_BUILD"])
COMMAND = [*shlex.split(os.environ["LIDKIT_EMULATOR"]), ARM_BUILD / ".libs/lidkit"]
NEON_ARITHMETIC = re.compile(r"\t\w*(add|sub|mul|ml[as]|max|min|cm)\w*\tv\d+\.(8h|4s|2d|16b|8b|4h)")
KERNELS = [
    path.relative_to(SOURCE)
    for path in sorted(SOURCE.glob("plugins/classifiers/lexicon/*.c"))
    if "LK_VECTORIZED" in path.read_text()
]
CALLS = [["detect"], ["detect", "--languages", "en,de,es,hi"], ["detect", "--shares"], ["tag"]]


def assert_same_answers(lidkit, *arguments):
    """Sums may be taken in another order, so numbers may differ in their last digit."""

    def cells(printed):
        return [float(c) if re.fullmatch(r"\d\.\d+", c) else c for c in printed.split()]

    tolerance = 0.011 if "--shares" in arguments else 0.00011
    native, emulated = cells(lidkit(*arguments)), cells(output(*COMMAND, *arguments))
    assert len(emulated) == len(native) > 0
    differing = [pair for pair in zip(native, emulated, strict=True) if pair[0] != pair[1]]
    assert [pair for pair in differing if pair[1] != pytest.approx(pair[0], abs=tolerance)] == []


@pytest.mark.parametrize("source", KERNELS, ids=lambda path: path.name)
def test_the_lexicons_kernels_use_neon(source):
    built = ARM_BUILD / source.parent / ".libs" / f"{source.stem}.o"
    assert NEON_ARITHMETIC.search(output("aarch64-linux-gnu-objdump", "-d", built))


@pytest.mark.parametrize("call", CALLS, ids=" ".join)
def test_the_ready_model_on_the_examples(lidkit, call):
    assert_same_answers(lidkit, *call, SOURCE / "examples/naive-bayes/train.tsv")


@pytest.mark.parametrize("call", CALLS, ids=" ".join)
def test_the_ready_model_on_real_text(lidkit, real_data, call):
    texts = []
    for path in sorted(real_data.glob("dev/*.tsv")):
        header, *rows = (line.split("\t") for line in path.read_text().split("\n")[:-1])
        texts += [row[header.index("text")] for row in rows[:: len(rows) // 1000 + 1]]
    assert_same_answers(lidkit, *call, lidkit.write("texts.txt", "\n".join(texts).encode()))


@pytest.mark.parametrize(
    "model", sorted(SOURCE.glob("tests/fixtures/v*/*.lidkit")), ids=lambda path: path.stem
)
def test_stored_models(lidkit, model):
    assert_same_answers(lidkit, "detect", "-m", model, SOURCE / "tests/fixtures/questions.tsv")


def test_every_plugin_is_built_and_keeps_its_promises(lidkit):
    for plugin in lidkit.plugins.glob("*.so"):
        settings = ["--set=epochs=1"] if plugin.stem in ("bilstm", "feedforward") else []
        settings += ["--set=layers=8"] if plugin.stem == "bilstm" else []
        output(*COMMAND, "plugins", "--check", ARM_BUILD / "plugins/.libs" / plugin.name, *settings)
