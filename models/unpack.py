"""Unpacks the ready model's sources into a file per source and language.

Usage: unpack.py CORPUS FOLDER. It needs tar, zstd, ICU's uconv and the Python package msgpack.
FOLDER/README.tsv, which training passes over, says what is known of each language, and
FOLDER/.popularity.tsv has each one's prior.
"""

import csv
import gzip
import subprocess
import sys
from collections import defaultdict
from pathlib import Path

import msgpack

# A small language whose vocabulary is this close to a larger one's cannot be told from it.
INSEPARABLE_SIMILARITY = 0.8
# A language with fewer distinct words is left out.
LEAST_WORDS = 100
CHINESE = ("zh", "yue", "wuu", "gan", "hak", "hsn", "nan", "cdo", "cpx", "lzh")
UNSPACED_TEXTS = ("more/text/moztw/zh.txt", "text/gatitos/bo.txt", "world/text/ud/lzh.txt")
# Round figures, where LinguaMeta has none or has that of a larger relative.
SPEAKERS = {
    **{"aeb": 12_000_000, "afb": 10_000_000, "apc": 40_000_000, "ars": 15_000_000},
    **{"jvn": 30_000, "nnb": 1_000_000, "xmv": 300_000},
}

Row = dict[str, str]


def read_table(path: Path) -> list[Row]:
    with path.open(encoding="utf-8") as table:
        return list(csv.DictReader(table, delimiter="\t", quoting=csv.QUOTE_NONE))


def extract(archive: Path, folder: Path) -> None:
    subprocess.run(["tar", "-I", "zstd --long=27", "-xf", archive, "-C", folder], check=True)


def convert_wordfreq(packed: Path, folder: Path) -> None:
    """Writes counts per 10^9 words. Bucket i holds the words of frequency 10^(-i/100)."""
    tag = packed.name.split(".")[0].split("_")[1]
    path = folder / "wordfreq" / f"{tag}.tsv"
    # `sh` pools Bosnian, Croatian and Serbian. Bosnian shares most with the others, and has least.
    if tag == "sh":
        path = folder / "pooled" / "bs.tsv"
    path.parent.mkdir(exist_ok=True)
    buckets = msgpack.unpackb(gzip.decompress(packed.read_bytes()))[1:]
    with path.open("w", encoding="utf-8") as table:
        for index, words in enumerate(buckets):
            count = round(10 ** (9 - index / 100))
            table.writelines(f"{word}\t{count}\n" for word in words if word.isprintable())


def write_both_forms(path: Path) -> None:
    """Gives a Chinese file in simplified and in traditional characters, so that the kind of
    characters says nothing about the language."""
    convert = ["uconv", "-f", "utf-8", "-t", "utf-8", "-x"]
    forms = [subprocess.check_output([*convert, form, path]) for form in ("Hant-Hans", "Hans-Hant")]
    path.write_bytes(b"".join(forms))


def join_lines(path: Path) -> None:
    """Text without spaces would otherwise be read as a list of words."""
    lines = path.read_bytes().splitlines()
    path.write_bytes(
        b"".join(b" ".join(lines[at : at + 2]) + b"\n" for at in range(0, len(lines), 2))
    )


def files_by_language(folder: Path, merged_codes: list[Row]) -> dict[str, list[Path]]:
    """Renames the files whose code is folded into another language's tag."""
    tags = {row["code"]: row["tag"] for row in merged_codes}
    files: dict[str, list[Path]] = defaultdict(list)
    for path in sorted(folder.rglob("*.t??")):
        code = path.name.split(".")[0]
        if code in tags:
            path = path.rename(path.with_name(f"{tags[code]}.{path.name}"))
        files[tags.get(code, code)].append(path)
    return files


def inseparable_twins(languages: dict[str, Row], twins: list[Row]) -> set[str]:
    left_out = set()
    for twin in twins:
        smaller = min(
            (languages[twin["tag"]], languages[twin["tag2"]]),
            key=lambda row: (row["data"] == "rich", int(row["speakers"] or 0)),
        )
        if float(twin["similarity"]) >= INSEPARABLE_SIMILARITY and smaller["data"] != "rich":
            left_out.add(smaller["tag"])
    return left_out


def count_distinct_words(paths: list[Path]) -> int:
    words: set[bytes] = set()
    for path in paths:
        words.update(path.read_bytes().lower().split())
    return sum(not word.isdigit() for word in words)


def popularity(language: Row) -> float:
    """Beside a language with plenty of text, which weighs 1."""
    if language["data"] == "rich":
        return 1
    return min(max(int(language["speakers"] or 0) / 4e7, 0.001), 0.1)


def choose_languages(corpus: Path, folder: Path) -> None:
    languages = {row["tag"]: row for row in read_table(corpus / "languages.tsv")}
    for tag, speakers in SPEAKERS.items():
        languages[tag]["speakers"] = str(speakers)
    files = files_by_language(folder, read_table(corpus / "merged-codes.tsv"))
    left_out = inseparable_twins(languages, read_table(corpus / "twins.tsv"))
    kept = []
    for tag, paths in sorted(files.items()):
        words = count_distinct_words(paths)
        if tag in left_out or words < LEAST_WORDS:
            for path in paths:
                path.unlink()
            continue
        kept.append(languages[tag] | {"words": str(words)})
        if tag in CHINESE:
            for path in paths:
                write_both_forms(path)
    columns = ["tag", "name", "scripts", "speakers", "data", "words"]
    with (folder / "README.tsv").open("w", encoding="utf-8") as table:
        print(*columns, sep="\t", file=table)
        for row in kept:
            print(*(row.get(column, "") for column in columns), sep="\t", file=table)
    rows = (f"{row['tag']}\t{popularity(row):.3g}\n" for row in kept)
    (folder / ".popularity.tsv").write_text("".join(rows))


def main(corpus: Path, folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    for archive in ("text", "counts", "words", "world", "more"):
        extract(corpus / f"{archive}.tar.zst", folder)
    for packed in sorted((corpus / "wordfreq").glob("*.msgpack.gz")):
        convert_wordfreq(packed, folder / "counts")
    # Each is full of the other's words, and of Croatian.
    for tag in ("bs", "sr"):
        (folder / "counts" / "subtitles" / f"{tag}.tsv").unlink()
    # It is headed by the words of web pages' templates.
    (folder / "words" / "tesseract" / "tt.txt").unlink()
    # Beside a large language's other sources its messages need more weight than a small one's.
    (folder / "more" / "text" / "mediawiki").rename(folder / "more" / "text" / "interface")
    for name in UNSPACED_TEXTS:
        join_lines(folder / name)
    choose_languages(corpus, folder)


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2]))
