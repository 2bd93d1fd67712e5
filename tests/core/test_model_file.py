"""The model file: damage, saving, and saved models as steps."""

import os
import random
import resource
import stat
import struct

import pytest
from model_files import resealed

CONFIG = """
[data]
train = train.tsv
[featurizer chars]
plugin = count
[classifier nb]
plugin = naive-bayes
features = chars
"""


@pytest.fixture
def model(lidkit):
    lidkit.write("train.tsv", "label\ttext\nen\tthe cat sat\nes\tel gato come\nfr\tle chat dort\n")
    lidkit.write("a.ini", CONFIG)
    lidkit("train", "a.ini", "-o", "a.lidkit")
    return (lidkit.folder / "a.lidkit").read_bytes()


def refusal(lidkit, contents):
    lidkit.write("bad.lidkit", bytes(contents))
    return lidkit.error("detect", "-m", "bad.lidkit", stdin="el gato\n")


def test_a_truncated_foreign_or_newer_file_gets_its_cause(lidkit, model):
    for length in [3, 31, 32, len(model) // 2, len(model) - 1]:
        assert "bad.lidkit is truncated" in refusal(lidkit, model[:length])
    assert "is empty" in refusal(lidkit, b"")
    assert "is not a lidkit model" in refusal(lidkit, CONFIG.encode())
    assert "is damaged" in refusal(lidkit, model + b"\0")
    assert "format version 3, which is newer" in refusal(
        lidkit, model[:8] + struct.pack("I", 3) + model[12:]
    )
    assert "not a regular file" in lidkit.error("detect", "-m", ".")


def test_any_flipped_bit_is_caught(lidkit, model):
    generator = random.Random(1)
    for offset in [*range(0, 32, 3), *generator.sample(range(len(model)), 20)]:
        damaged = bytearray(model)
        damaged[offset] ^= 1 << generator.randrange(8)
        assert "bad.lidkit " in refusal(lidkit, damaged)


def test_a_model_cannot_name_a_plugin_by_its_path(lidkit, model):
    (lidkit.folder / "x").mkdir()
    (lidkit.folder / "x/naive-bay.so").symlink_to(lidkit.plugins / "naive-bayes.so")
    lidkit.environment["LIDKIT_PLUGIN_PATH"] = str(lidkit.folder)
    forged = resealed(model.replace(b"= naive-bayes", b"= x/naive-bay"))
    assert "is not a plugin's name" in refusal(lidkit, forged)


def test_sizes_are_checked_behind_the_checksum(lidkit, model):
    arrays = struct.unpack_from("I", model, 12)[0]
    for array in range(arrays):
        for count in [1, 1 << 62]:
            forged = bytearray(model)
            if struct.unpack_from("Q", forged, 40 + 24 * array)[0] != count and array != 1:
                struct.pack_into("Q", forged, 40 + 24 * array, count)
                assert "bad.lidkit " in refusal(lidkit, resealed(forged))


def test_arrays_cannot_multiply_one_long_name(lidkit, model):
    count = 1000
    entries = struct.pack("QQII", 0, 0, 0, 32 + 24 * count) * count + b"x" * 8000 + b"\0"
    forged = model[:12] + struct.pack("=IQQ", count, 32 + len(entries), 0) + entries
    assert "names of its arrays overlap" in refusal(lidkit, resealed(forged))


def test_a_regional_tag_stands_for_its_language(lidkit, model):
    answer = lidkit("detect", "-m", "a.lidkit", "--languages", "es-FR", stdin="the cat")
    assert answer == "es\t1.0000\n"


def test_a_full_disk_leaves_the_old_model_and_no_litter(lidkit, model):
    message = lidkit.error(
        *["train", "a.ini", "-o", "a.lidkit", "--set", "nb.alpha=2"],
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (500, 500)),
    )
    assert "cannot write a.lidkit" in message
    assert [path.read_bytes() for path in lidkit.folder.glob("a.lidkit*")] == [model]


def test_saving_never_writes_into_the_old_file_so_a_kill_cannot_harm_it(lidkit, model):
    with (lidkit.folder / "a.lidkit").open("rb") as old:
        lidkit("train", "a.ini", "-o", "a.lidkit", "--set", "nb.alpha=2")
        assert old.read() == model
    assert (lidkit.folder / "a.lidkit").read_bytes() != model


@pytest.mark.parametrize("output", ["a.ini", "./train.tsv", "link"])
def test_an_output_that_is_an_input_is_refused(lidkit, model, output):
    (lidkit.folder / "link").symlink_to("train.tsv")
    before = (lidkit.folder / output).read_bytes()
    assert "will not write" in lidkit.error("train", "a.ini", "-o", output)
    assert (lidkit.folder / output).read_bytes() == before


FASTTEXT_START = struct.pack("ii", 793712314, 12)


@pytest.mark.parametrize("contents", [b"id,note\n1,keep me\n", b"L", FASTTEXT_START])
def test_a_file_that_is_no_model_is_refused_before_training(lidkit, model, contents):
    notes = lidkit.write("notes.csv", contents)
    lidkit.write("train.tsv", b"\xff")
    assert "notes.csv: it is not a lidkit" in lidkit.error("train", "a.ini", "-o", "notes.csv")
    assert notes.read_bytes() == contents


def test_an_empty_file_or_a_damaged_model_is_replaced(lidkit, model):
    for contents in [b"", model[:40]]:
        path = lidkit.write("b.lidkit", contents)
        lidkit("train", "a.ini", "-o", path)
        assert path.read_bytes() == model


def test_saving_keeps_a_link_and_a_private_mode(lidkit, model):
    os.chmod(lidkit.folder / "a.lidkit", 0o600)
    (lidkit.folder / "current").symlink_to("a.lidkit")
    lidkit("train", "a.ini", "-o", "current", "--set", "nb.alpha=2")
    assert (lidkit.folder / "current").is_symlink()
    assert (lidkit.folder / "a.lidkit").read_bytes() != model
    assert stat.S_IMODE((lidkit.folder / "a.lidkit").stat().st_mode) == 0o600


def test_a_saved_model_as_a_member_is_embedded_once_and_takes_the_datas_labels(lidkit, model):
    lidkit.write("two.tsv", "label\ttext\nES\tun perro\nfr\tun chien\n")
    lidkit.write(
        "b.ini",
        """
        [data]
        train = two.tsv
        [model old]
        path = a.lidkit
        [model again]
        path = a.lidkit
        [combiner both]
        plugin = voting
        mode = soft
        members = old, again
        """,
    )
    texts = "el gato\nthe cat\nle chat\n"
    expected = lidkit("detect", "-m", "a.lidkit", "--languages", "es,fr", stdin=texts)
    lidkit("train", "b.ini", "-o", "b.lidkit")
    lidkit.write("test.tsv", "label\ttext\nES\tun gato\nfr\tun chat\n")
    rows = lidkit.json("run", "b.ini", "--set", "data.test=test.tsv")["results"]
    label_map = 3 * 4
    assert [row["model_bytes"] for row in rows] == [len(model) + label_map] * 3
    (lidkit.folder / "a.lidkit").unlink()
    assert lidkit("detect", "-m", "b.lidkit", stdin=texts) == expected.replace("es", "ES")
    assert (lidkit.folder / "b.lidkit").read_bytes().count(model) == 1


def test_a_model_of_words_gives_a_text_the_mean_of_its_words(lidkit, model):
    lidkit.write("words.conll", "the\ten\ncat\ten\n\nel\tes\ngato\tes\n")
    lidkit("train", "a.ini", "-o", "w.lidkit", "--set", "data.train=words.conll")
    lines = lidkit("detect", "-m", "w.lidkit", stdin="el\ngat\nel gat\n\n").splitlines()
    first, second, both = (float(line.removeprefix("es\t")) for line in lines[:3])
    assert both == pytest.approx((first + second) / 2, abs=1e-4)
    assert lines[3].startswith("und")
