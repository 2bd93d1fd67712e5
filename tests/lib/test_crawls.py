"""Files as crawls come: compressed, nested, in other encodings, with bad rows, or not text."""

import bz2
import gzip
import io
import json
import lzma
import random
import subprocess
import tarfile
import zipfile

import pytest

GERMAN, FRENCH = "Wir wohnen zwischen Bahnhof und Kirche", "Nous habitons près de la gare"
ROWS = "".join(
    json.dumps({"id": number, "meta": {"text": text, "lang": label}}) + "\n"
    for number, (text, label) in enumerate([(GERMAN, "de"), (FRENCH, "fr")] * 2000)
).encode()
NESTED = ("--text-column", "meta.text")


def zstd(contents, *flags):
    return subprocess.check_output(["zstd", "-c", *flags], input=contents)


PACKERS = {"gz": gzip.compress, "zst": zstd, "xz": lzma.compress}


def labels(output):
    return [json.loads(line)["label"] for line in output.splitlines()]


@pytest.mark.parametrize("suffix", PACKERS)
def test_compressed_files_read_like_plain_ones(lidkit, suffix):
    pack = PACKERS[suffix]
    joined = pack(ROWS[:1001]) + pack(b"") + pack(ROWS[1001:])
    assert labels(lidkit("detect", *NESTED, stdin=joined)) == ["de", "fr"] * 2000
    assert lidkit("detect", stdin=pack(b"")) == ""
    lidkit.write(f"a.csv.{suffix}", pack(b'word,tag\n"a,b",en\n'))
    assert lidkit("tag", f"a.csv.{suffix}").startswith("a,b\t")


@pytest.mark.parametrize("suffix", PACKERS)
def test_damage_is_an_error(lidkit, suffix):
    packed = PACKERS[suffix](ROWS)
    flipped = packed[:-6] + bytes([packed[-6] ^ 1]) + packed[-5:]
    for damaged in (packed[:6], packed[:-3], flipped, packed + b"and more lines of text\n"):
        assert "data is damaged" in lidkit.error("detect", stdin=damaged)


def test_padding_and_skippable_frames(lidkit):
    line = f"{GERMAN}\n".encode()
    padded = gzip.compress(line) + bytes(100_000)
    assert lidkit("detect", stdin=padded * 2).split()[::2] == ["de", "de"]
    for first in range(0x50, 0x60):
        frame = bytes([first]) + b"*M\x18\1\0\0\0x"
        assert lidkit("detect", stdin=frame + zstd(line) + frame).split()[::2] == ["de"]


def test_a_long_zstd_window_is_explained(lidkit):
    assert "zstd -dc --long=31" in lidkit.error("detect", stdin=zstd(ROWS, "--long=30"))


@pytest.mark.parametrize("suffix", PACKERS)
def test_rows_before_the_damage_are_labelled(lidkit, suffix):
    packed = PACKERS[suffix](ROWS)
    flipped = packed[:-1] + bytes([packed[-1] ^ 1])
    for damaged in (packed[:-1], flipped, packed + b"and more lines of text\n"):
        result = lidkit.run("detect", *NESTED, stdin=damaged, status=1)
        assert labels(result.stdout) == ["de", "fr"] * 2000


@pytest.mark.parametrize("suffix", PACKERS)
def test_members_of_any_size_arrive_whole(lidkit, suffix):
    generator = random.Random(3)
    text = b"".join(b'{"text": "%x"}\n' % generator.getrandbits(512) for _ in range(6000))
    cuts = sorted(int(len(text) * generator.random() ** 6) for _ in range(30))
    members = [text[start:end] for start, end in zip([0, *cuts], [*cuts, None], strict=True)]
    flags = [["--no-check"], ["--check"]] if suffix == "zst" else [[]]
    packed = b"".join(PACKERS[suffix](member, *generator.choice(flags)) for member in members)
    assert lidkit("detect", stdin=packed) == lidkit("detect", stdin=text)


def archive(kind):
    file = io.BytesIO()
    if kind == "zip":
        with zipfile.ZipFile(file, "w") as folder:
            folder.writestr("a.txt", GERMAN)
    else:
        with tarfile.open(fileobj=file, mode=kind) as folder:
            folder.addfile(tarfile.TarInfo("a.txt"))
    return file.getvalue()


NOT_TEXT = {
    "is a zip archive": archive("zip"),
    "is a tar archive": archive("w"),
    "a tar archive; unpack": archive("w:xz"),
    "bzip2": bz2.compress(ROWS),
    "Parquet": b"PAR1\x15\x04\x15\n",
    "PDF": b"%PDF-1.7\n",
    "compressed twice": gzip.compress(gzip.compress(ROWS)),
    "is a binary file": random.Random(1).randbytes(5000),
    "a binary file, not text": bytes(5000),
}


@pytest.mark.parametrize("message", NOT_TEXT)
def test_other_files_are_refused_by_name(lidkit, message):
    lidkit.write("a.dat", NOT_TEXT[message])
    for command in (["detect"], ["detect", "--whole"], ["tag"], ["eval"]):
        result = lidkit.run(*command, "--skip-bad-rows", "a.dat", status=1)
        assert message in result.stderr
        assert result.stdout == ""


def test_text_that_starts_like_one_is_read(lidkit):
    for start in ("PAR1 is a receptor", "BZh9 is a code", "%PDF is a format", "(", "P*M"):
        assert lidkit("detect", stdin=start).count("\n") == 1


@pytest.mark.parametrize(
    ("encoding", "text", "label"),
    [
        ("windows-1251", "Мы живём между вокзалом и церковью", "ru"),
        ("shift_jis", "コンピューターのテストを始めます", "ja"),
        ("gb18030", "这家图书馆周末不开放请改天再来", "zh"),
        ("euc-kr", "우리는 역과 교회 사이에 살고 있습니다", "ko"),
    ],
)
def test_another_encoding_is_named_once_and_not_guessed_at(lidkit, encoding, text, label):
    lines = (f"{GERMAN}\n" * 9000 + f"{text}\n" * 9000).encode(encoding)
    result = lidkit.run("detect", "--threads", 3, stdin=lines)
    assert result.stdout.split()[::2] == ["de"] * 9000 + ["und"] * 9000
    (warning,) = result.stderr.splitlines()
    assert "stdin:9001: not UTF-8" in warning
    assert "--encoding" in warning
    result = lidkit.run("detect", "--encoding", encoding, stdin=lines)
    assert (result.stdout.split()[-2], result.stderr) == (label, "")


def test_a_few_stray_bytes_leave_the_answer(lidkit):
    assert lidkit("detect", stdin=FRENCH.encode("latin1")).startswith("fr\t")


def test_the_warning_is_for_exactly_the_lines_that_python_cannot_decode(lidkit):
    generator = random.Random(2)
    pieces = [b"a", b"\0", *(letter.encode() for letter in "é語🙂")]
    names = []
    for number in range(300):
        line = bytearray(b"ab" + b"".join(generator.choices(pieces, k=number % 50)))
        del line[generator.choice([2 % len(line), generator.randrange(len(line)), -1])]
        names.append(lidkit.write(f"{number}.txt", bytes(line)))
    warnings = lidkit.run("detect", *names).stderr
    for name in names:
        is_bad = "\ufffd" in name.read_bytes().decode(errors="replace")
        assert (f"{name}:1:" in warnings) == is_bad


def test_bad_rows_are_skipped_and_counted(lidkit):
    bad = b'{"meta": {"text": "cut sh\n' + b'{"meta": {"text": [1]}}\n'
    lidkit.write("a.jsonl", bad + ROWS + bad + ROWS)
    assert "a.jsonl:1: expected one JSON object" in lidkit.error("detect", *NESTED, "a.jsonl")
    result = lidkit.run("detect", *NESTED, "--skip-bad-rows", "--threads", 3, "a.jsonl")
    assert labels(result.stdout) == ["de", "fr"] * 4000
    assert "a.jsonl: skipped 4 bad rows, the first on line 1: expected one" in result.stderr


def test_a_config_reads_a_crawl(lidkit):
    lidkit.write("a.jsonl.zst", zstd(ROWS + b"{\n"))
    lidkit.write(
        "c.ini",
        """
        [data]
        train = a.jsonl.zst
        text_column = meta.text
        label_column = meta.lang
        skip_bad_rows = true
        [featurizer letters]
        plugin = count
        [classifier bayes]
        plugin = naive-bayes
        features = letters
        """,
    )
    result = lidkit.run("check", "c.ini", "--json")
    assert json.loads(result.stdout)["data"][0]["labels"] == {"de": 2000, "fr": 2000}
    assert "skipped 1 bad row, on line 4001" in result.stderr


def test_deep_nesting_is_refused(lidkit):
    row = '{"text": "a", "x": ' + "[" * 600 + "]" * 600 + "}"
    assert "nested deeper" in lidkit.error("detect", "--format", "jsonl", stdin=row)
