"""A lexicon whose checksum matches, and whose arrays are not what training wrote."""

import struct

from model_files import resealed

HAN = 17  # as GLib numbers scripts


def find_array(model, name):
    """Its offset and its count of values."""
    for index in range(struct.unpack_from("I", model, 12)[0]):
        offset, count, _, name_offset = struct.unpack_from("QQII", model, 32 + 24 * index)
        if model.startswith(name + b"\0", name_offset):
            return offset, count
    raise KeyError(name)


def test_tag_ends_though_every_stray_byte_is_a_han_character(lidkit):
    model = bytearray((lidkit.source / "tests/fixtures/v1/lexicon.lidkit").read_bytes())
    offset, count = find_array(model, b"words/alphabet glyphs")
    model[offset : offset + 4 * count] = struct.pack("I", HAN << 24) * count
    damaged = lidkit.write("damaged.lidkit", resealed(model))
    text = lidkit.write("text.txt", b"the " + b"\xff" * 90 + b" dog\n")
    assert "dog" in lidkit("tag", "-m", damaged, "--json", text, timeout=20)
