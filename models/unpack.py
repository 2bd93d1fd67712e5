"""Unpacks the ready model's sources into a file per source and language.

Usage: unpack.py CORPUS FOLDER. It needs tar, zstd, ICU's uconv and the Python package msgpack.
"""

import gzip
import subprocess
import sys
from pathlib import Path

import msgpack

# wordfreq's `sh` merges Bosnian, Croatian and Serbian, which the model must tell apart.
RENAMED = {"fil": "tl", "sh": None}


def convert_wordfreq(packed: Path, folder: Path) -> None:
    """Writes counts per 10^9 words. Bucket i holds the words of frequency 10^(-i/100)."""
    name = packed.name.split(".")[0].split("_")[1]
    if tag := RENAMED.get(name, name):
        buckets = msgpack.unpackb(gzip.decompress(packed.read_bytes()))[1:]
        with (folder / f"{tag}.tsv").open("w", encoding="utf-8") as table:
            for index, words in enumerate(buckets):
                count = round(10 ** (9 - index / 100))
                table.writelines(f"{word}\t{count}\n" for word in words if word.isprintable())


def add_traditional_chinese(simplified: Path) -> None:
    """wordfreq's Chinese is all simplified, which would leave traditional text to Cantonese."""
    traditional = simplified.with_name("zh.traditional.tsv")
    convert = ["uconv", "-f", "utf-8", "-t", "utf-8", "-x", "Hans-Hant"]
    subprocess.run([*convert, "-o", traditional, simplified], check=True)


def main(corpus: Path, folder: Path) -> None:
    wordfreq = folder / "counts" / "wordfreq"
    wordfreq.mkdir(parents=True, exist_ok=True)
    for kind in ("text", "counts", "words"):
        archive = corpus / f"{kind}.tar.zst"
        subprocess.run(["tar", "-I", "zstd --long=27", "-xf", archive, "-C", folder], check=True)
    for packed in sorted((corpus / "wordfreq").glob("*.msgpack.gz")):
        convert_wordfreq(packed, wordfreq)
    add_traditional_chinese(wordfreq / "zh.tsv")


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2]))
