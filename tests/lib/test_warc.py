"""WARC and WET files, written here by the standard. tests/crawl compares with warcio."""

import gzip
import json
import random
import subprocess

import pytest
from warc_files import page, record, response

GERMAN, FRENCH = "Wir wohnen zwischen Bahnhof und Kirche", "Nous habitons près de la gare"
RUSSIAN = "Мы живём между вокзалом и церковью"


def rows(output):
    return [json.loads(line) for line in output.splitlines()]


def texts(lidkit, contents, *flags):
    return [row["text"] for row in rows(lidkit("detect", *flags, stdin=contents))]


@pytest.mark.parametrize("pack", [bytes, gzip.compress])
@pytest.mark.parametrize(("name", "flags"), [("a.wet", []), ("a", []), ("a", ["--format=wet"])])
def test_a_page_is_a_row(lidkit, pack, name, flags):
    records = [
        record("warcinfo", b"software: x\r\n", "application/warc-fields"),
        response(random.Random(1).randbytes(9000), "image/png"),
        page(f"{GERMAN}\n\nWARC/1.0\n{GERMAN}\n", "<http://a.example/>"),
        record("request", b"GET / HTTP/1.1\r\n\r\n", "application/http"),
        response(f"<p>{FRENCH}".encode()),
        response(b"p { color: red }", "text/css"),
        page(""),
    ]
    lidkit.write(name, b"".join(map(pack, records)))
    result = lidkit.run("detect", *flags, name)
    first, second, third = rows(result.stdout)
    assert first.pop("confidence") > 0.5
    assert first == {
        "url": "http://a.example/",
        "id": "<urn:uuid:1>",
        "date": "2024-05-18T01:58:10Z",
        "text": f"{GERMAN}\n\nWARC/1.0\n{GERMAN}",
        "label": "de",
    }
    assert (second["text"], second["label"], third["label"]) == (FRENCH, "fr", "und")
    assert result.stderr == "lidkit: skipped 4 records that are neither HTML nor plain text\n"


def test_text_about_warc_stays_lines(lidkit):
    assert lidkit("detect", stdin="WARC/1.0 is a format\nfor crawls\n").count("\t") == 2
    assert lidkit("detect", "--format", "lines", stdin=page(GERMAN)).count("\t") > 5


@pytest.mark.parametrize(
    ("html", "text"),
    [
        ("<title>A</title><p>b\n  c<p>d<br>e</p>f", "A\nb c\nd\ne\nf"),
        ("<b>un</b>usual <i>a</i> <i>b</i><a href='x y'>c</a>", "unusual a bc"),
        ("<TR><TD>a</TD><TD>b</TD></TR><TR><TD>c", "a b\nc"),
        ("a<script>if (x) y('b')</script> <!-- c -->d<style>e{}</style>", "a d"),
        ("<pre>a\n<b>b</b>\n<b>c</b></pre><p>d\ne", "a\nb\nc\nd e"),
        ("&auml;&#32;&lt;p&gt; a&b &#x1F642;<p>&nbsp;</p>", "ä <p> a&b 🙂"),
    ],
)
def test_html_becomes_lines(lidkit, html, text):
    assert texts(lidkit, response(html.encode())) == [text]


@pytest.mark.parametrize(
    ("text", "codec", "content_type", "head"),
    [
        (RUSSIAN, "koi8-r", 'text/html; Charset="KOI8-R"', '<meta charset="windows-1251">'),
        (RUSSIAN, "cp1251", "text/html", "<script charset=utf-8></script><META CHARSET=cp1251>"),
        (RUSSIAN, "cp866", "text/html", '<meta content="text/html; charset=ibm866">'),
        (RUSSIAN, "cp1251", "application/xhtml+xml", "<?xml version='1' encoding='cp1251'?>"),
        (RUSSIAN, "utf-16", "text/plain; charset=latin1", ""),
        (RUSSIAN, "utf-8-sig", "text/plain; charset=latin1", ""),
        (RUSSIAN, "utf-8", "text/html", "<meta charset=utf-16>"),
        (RUSSIAN, "utf-8", "text/html; charset=none", ""),
        ("L’œuvre coûte 5 €", "cp1252", "text/plain; charset=ISO-8859-1", ""),
        ("①テストを始めます", "cp932", "text/plain; charset=Shift_JIS", ""),
        ("這家圖書館", "gbk", "text/plain; charset=gb2312", ""),
        ("똠방각하", "cp949", "text/plain; charset=ks_c_5601-1987", ""),
        ("שלום", "cp1255", "text/plain; charset=windows-1255", ""),
    ],
)
def test_a_page_is_decoded_as_it_declares(lidkit, is_musl, text, codec, content_type, head):
    if is_musl and codec in ("cp866", "cp932"):
        pytest.skip("musl's iconv lacks the names IBM866 and CP932")
    assert texts(lidkit, response((head + text * 999).encode(codec), content_type)) == [text * 999]


def test_a_bad_byte_costs_one_character(lidkit):
    for charset in ("cp1251", "utf-8"):
        body = b"\x98" + RUSSIAN.encode(charset)
        assert texts(lidkit, response(body, f"text/plain;charset={charset}")) == [
            "\ufffd" + RUSSIAN
        ]


def test_http_codings_are_undone_if_they_are_there(lidkit):
    body = GERMAN.encode()
    packed = gzip.compress(body)
    chunked = b"a;x=1\r\n%s\r\n%X\r\n%s\r\n0\r\n\r\n" % (packed[:10], len(packed) - 10, packed[10:])
    fields = "Transfer-Encoding: chunked\r\nContent-Encoding: gzip\r\n"
    records = [response(each, fields=fields) for each in (chunked, packed, body)]
    assert texts(lidkit, b"".join(records)) == [GERMAN] * 3


GOOD = page(GERMAN)
LENGTH = b"Content-Length: %d" % len(GERMAN)
BOMB = subprocess.check_output(["zstd", "-c"], input=b"a" * 10_000_000)
DAMAGED = {
    "does not end where": GOOD.replace(LENGTH, b"Content-Length: 7"),
    "its Content-Length says": GOOD.replace(LENGTH, b"Content-Length: 90"),
    "is cut short": GOOD.replace(LENGTH, b"Content-Length: 9000000"),
    "no number": GOOD.replace(LENGTH, b"Content-Length: -1"),
    "limit of 256 MiB": GOOD.replace(LENGTH, b"Content-Length: " + b"9" * 30),
    "header has no end": GOOD[:50],
    "expected a record": b"junk\n" * 100_000,
    "compressed with br": response(b"\x1b\xff\x80", fields="Content-Encoding: br\r\n"),
    "gzip data is damaged": response(gzip.compress(GOOD)[:-9]),
    "unpacks to more": response(BOMB),
}


@pytest.mark.parametrize("cause", DAMAGED)
def test_a_damaged_record_is_a_bad_row(lidkit, cause):
    lidkit.write("a.warc", GOOD + DAMAGED[cause] + page(FRENCH) * 3)
    line = GOOD.count(b"\n") + 1
    stopped = lidkit.run("detect", "a.warc", status=1)
    assert [row["text"] for row in rows(stopped.stdout)] == [GERMAN]
    assert f"a.warc:{line}: " in stopped.stderr
    assert cause in stopped.stderr
    skipped = lidkit.run("detect", "--skip-bad-rows", "a.warc")
    assert [row["text"] for row in rows(skipped.stdout)] == [GERMAN] + [FRENCH] * 3
    assert f"skipped 1 bad row, on line {line}" in skipped.stderr


def test_a_download_that_was_cut_short(lidkit):
    contents = gzip.compress(GOOD) * 500 + gzip.compress(page(FRENCH))[:-30]
    assert len(rows(lidkit.run("detect", stdin=contents, status=1).stdout)) == 500
    skipped = lidkit.run("detect", "--skip-bad-rows", stdin=contents)
    assert len(rows(skipped.stdout)) == 500
    assert "skipped 1 bad row" in skipped.stderr
    assert "the rest of the file cannot be read" in skipped.stderr


def test_damage_anywhere_loses_only_its_own_records(lidkit):
    generator = random.Random(3)
    records, intact = [], []
    for number in range(2000):
        text = f"{number} " + "wort " * int(generator.paretovariate(0.8) % 50_000) + "ende"
        records.append(page(text))
        if number % 10 == 5:
            records[-1] = records[-1][: generator.randrange(1, len(records[-1]) - 4)]
        else:
            intact.append(text)
    assert texts(lidkit, b"".join(records), "--skip-bad-rows", "--threads", 3) == intact


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["detect", "--encoding", "latin1"], "each page declares"),
        (["detect", "--hint-column", "lang"], "no columns"),
        (["eval"], "has no labels"),
    ],
)
def test_what_cannot_apply_is_refused(lidkit, arguments, message):
    assert message in lidkit.error(*arguments, stdin=GOOD)


def test_tag_reads_the_pages(lidkit):
    assert lidkit("tag", stdin=GOOD).split()[::2] == GERMAN.split()


def test_common_crawls_own_page_and_its_extract_agree(lidkit, real_data):
    (ours,) = rows(lidkit("detect", real_data / "crawl" / "whirlwind.warc.gz"))
    (theirs,) = rows(lidkit("detect", real_data / "crawl" / "whirlwind.warc.wet.gz"))
    assert (ours["url"], ours["label"]) == (theirs["url"], theirs["label"])
    long_lines = {line for line in theirs["text"].splitlines() if len(line) > 100}
    assert len(long_lines & set(ours["text"].splitlines())) >= 0.8 * len(long_lines) > 0
