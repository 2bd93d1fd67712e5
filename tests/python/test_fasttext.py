"""A fastText file in the package, beside the `fasttext` command."""

import pickle
import subprocess

import lidkit
import pytest
from conftest import SOURCE

MODEL = SOURCE / "tests" / "fixtures" / "v1" / "fasttext.bin"


def test_it_answers_as_fasttext_does_and_travels_as_it_is(texts, tmp_path):
    lines = "".join(f"{text}\n" for text in texts)
    command = ["fasttext", "predict-prob", MODEL, "-"]
    printed = subprocess.check_output(command, input=lines, text=True).splitlines()
    theirs = [
        (line.split()[0], pytest.approx(float(line.split()[1]), abs=1e-4)) for line in printed
    ]
    copy = pickle.loads(pickle.dumps(lidkit.Model.load(MODEL)))
    for answers in (copy.detect(texts), map(copy.detect, texts)):
        assert [(f"__label__{each.label}", each.confidence) for each in answers] == theirs
    copy.save(tmp_path / "copy.bin")
    assert (tmp_path / "copy.bin").read_bytes() == MODEL.read_bytes()
