"""A fastText file in the package, beside the `fasttext` command."""

import pickle
import struct
import subprocess

import lidkit
import pytest
from conftest import SOURCE, python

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


def test_a_large_file_is_held_once(tmp_path):
    """The file has a hole for 128 MB of rows."""
    contents = bytearray(MODEL.read_bytes())
    (dimensions,), (buckets,) = (struct.unpack_from("i", contents, offset) for offset in (8, 40))
    words, labels = struct.unpack_from("ii", contents, 68)
    output = len(contents) - (17 + 4 * dimensions * labels)
    more = 32_000_000 // dimensions
    struct.pack_into("i", contents, 40, buckets + more)
    size = output - 4 * dimensions * (words + buckets) - 16
    struct.pack_into("q", contents, size, words + buckets + more)
    large = tmp_path / "large.bin"
    with large.open("wb") as file:
        file.write(contents[:output])
        file.seek(output + 4 * dimensions * more)
        file.write(contents[output:])

    def peak(path):
        code = f"import lidkit; lidkit.Model.load({str(path)!r}).detect('hola')\n"
        status = python(code + "print(open('/proc/self/status').read())")
        return 1024 * int(status.split("VmHWM:")[1].split()[0])

    assert peak(large) - peak(MODEL) < 1.5 * large.stat().st_size
