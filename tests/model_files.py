"""Alters model files."""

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
