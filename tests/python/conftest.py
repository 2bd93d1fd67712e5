"""The package is compared with the command, on the model-written examples."""

import os
import subprocess
import sys
from pathlib import Path

import lidkit
import pytest

SOURCE = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ["LIDKIT_BUILD"])
EXAMPLE = SOURCE / "examples" / "naive-bayes"
CONFIG = EXAMPLE / "eight-languages.ini"


def command(*arguments, lines=()):
    stdin = "".join(f"{line}\n" for line in lines)
    return subprocess.check_output([BUILD / "lidkit", *map(str, arguments)], input=stdin, text=True)


def python(code):
    """What a fresh interpreter prints."""
    return subprocess.check_output([sys.executable, "-c", code], text=True, timeout=120)


def read(name):
    """The texts and labels of an example file."""
    rows = [line.split("\t") for line in (EXAMPLE / name).read_text().splitlines()[1:]]
    return [text for _, text in rows], [label for label, _ in rows]


@pytest.fixture(scope="session")
def texts():
    return read("test.tsv")[0]


@pytest.fixture(scope="session")
def model_path(tmp_path_factory):
    path = tmp_path_factory.mktemp("model") / "eight.lidkit"
    command("train", CONFIG, "-o", path)
    return path


@pytest.fixture(scope="session")
def model(model_path):
    return lidkit.Model.load(model_path)
