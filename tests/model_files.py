"""Reads and alters model files."""

import ctypes
import ctypes.util
import struct


def resealed(contents):
    """The file with a checksum that matches, as an attacker would make it."""
    xxh3 = ctypes.CDLL(ctypes.util.find_library("xxhash")).XXH3_64bits_withSeed
    xxh3.argtypes = [ctypes.c_char_p, ctypes.c_size_t, ctypes.c_uint64]
    xxh3.restype = ctypes.c_uint64
    body = bytes(contents[32:])
    checksum = xxh3(body, len(body), struct.unpack_from("I", contents, 12)[0])
    return bytes(contents[:24]) + struct.pack("Q", checksum) + body


def floats(contents, name):
    """The f32 array of that name, found as doc/model-format.md says."""
    for index in range(struct.unpack_from("I", contents, 12)[0]):
        start, count, _, name_start = struct.unpack_from("QQII", contents, 32 + 24 * index)
        if contents.startswith(f"{name}\0".encode(), name_start):
            return struct.unpack_from(f"{count}f", contents, start)
    raise KeyError(name)
