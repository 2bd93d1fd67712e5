"""Rebuilds ICU's data library without what spelling out numbers never reads: trim_icu.py LIBRARY

The data is a header, the number of items, the offsets of each one's name and contents, and then
those. ICU's own tool for this is not in conda-forge's package.
"""

import re
import struct
import subprocess
import sys
import tempfile
from pathlib import Path

UNUSED = re.compile(
    rb"/(brkitr|coll|lang|region|translit|unit|zone)/|\.(cnv|cfu|spp)$|unames"
    rb"|/curr/(?!root|pool|res_index|supplementalData)"  # every format of numbers opens these
)
ALIGNMENT = 16


def read_items(data: bytes) -> dict[bytes, bytes]:
    (count,) = struct.unpack_from("I", data)
    offsets = struct.unpack_from(f"{2 * count}I", data, 4)
    names = [data[start : data.index(0, start)] for start in offsets[::2]]
    starts = offsets[1::2]
    ends = [*starts[1:], len(data)]
    return {name: data[start:end] for name, start, end in zip(names, starts, ends, strict=True)}


def write_items(items: dict[bytes, bytes]) -> bytes:
    data = bytearray(struct.pack("I", len(items)) + bytes(8 * len(items)))
    for index, name in enumerate(items):
        struct.pack_into("I", data, 4 + 8 * index, len(data))
        data += name + b"\0"
    for index, contents in enumerate(items.values()):
        data += bytes(-len(data) % ALIGNMENT)
        struct.pack_into("I", data, 8 + 8 * index, len(data))
        data += contents
    return bytes(data)


def trim(library: Path, folder: Path) -> None:
    version = library.name.split(".")[2]
    file = folder / "data"
    subprocess.run(["objcopy", "-Obinary", "--only-section=.rodata", library, file], check=True)
    data = file.read_bytes()
    (header_size,) = struct.unpack_from("H", data)
    items = read_items(data[header_size:])
    kept = {name: contents for name, contents in items.items() if not UNUSED.search(name)}
    file.write_bytes(data[:header_size] + write_items(kept))

    symbol = f"icudt{version}_dat"
    assembly = f"""
        .section .rodata
        .balign {ALIGNMENT}
        .globl {symbol}
        .type {symbol}, %object
        {symbol}: .incbin "{file}"
    """
    flags = ["-shared", "-nostdlib", f"-Wl,-z,noexecstack,-soname,libicudata.so.{version}"]
    command = ["gcc", *flags, "-o", str(library), "-xassembler", "-"]
    subprocess.run(command, input=assembly, text=True, check=True)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        trim(Path(sys.argv[1]).resolve(), Path(scratch))
