"""WARC files that warcio writes read as warcio reads them. `make check-crawl` runs this."""

import gzip
import io
import json
import random

import pytest
from warcio.archiveiterator import ArchiveIterator
from warcio.statusandheaders import StatusAndHeaders
from warcio.warcwriter import WARCWriter

WORDS = ["Bahnhof", "вокзал", "\n", "\r\n\r\nWARC/1.0\r\n", '"', "\\", "\t", "<b>", "0"]


def write_record(writer, generator, url):
    text = "".join(generator.choices(WORDS, k=int(generator.paretovariate(0.5)) % 60_000))
    kind = generator.choice(["conversion", "response", "response", "resource", "metadata"])
    if kind != "response":
        body = io.BytesIO(text.encode())
        record = writer.create_warc_record(url, kind, body, warc_content_type="text/plain")
        writer.write_record(record)
        return
    charset = generator.choice(["utf-8", "koi8-r", "windows-1251"])
    body, fields = text.encode(charset), [("Content-Type", f"text/plain; charset={charset}")]
    if generator.random() < 0.2:
        body, fields = generator.randbytes(500), [("Content-Type", "image/png")]
    if generator.random() < 0.3:
        body = gzip.compress(body)
        fields.append(("Content-Encoding", "gzip"))
    if generator.random() < 0.3:
        chunks = [body[start : start + 999] for start in range(0, len(body), 999)]
        body = b"".join(b"%x\r\n%s\r\n" % (len(chunk), chunk) for chunk in [*chunks, b""])
        fields.append(("Transfer-Encoding", "chunked"))
    head = StatusAndHeaders("200 OK", fields, protocol="HTTP/1.1")
    writer.write_record(writer.create_warc_record(url, kind, io.BytesIO(body), http_headers=head))


def read_pages(contents):
    for record in ArchiveIterator(io.BytesIO(contents)):
        content_type = (record.http_headers or record.rec_headers)["Content-Type"]
        if record.rec_type in ("conversion", "response") and content_type.startswith("text/"):
            text = record.content_stream().read().decode(content_type.partition("=")[2] or "utf-8")
            names = ("WARC-Target-URI", "WARC-Record-ID", "WARC-Date")
            yield [*(record.rec_headers[name] for name in names), text.strip()]


@pytest.mark.parametrize("compresses", [False, True])
@pytest.mark.parametrize("version", ["1.0", "1.1"])
def test_the_pages_are_warcios(lidkit, compresses, version):
    file, generator = io.BytesIO(), random.Random(version)
    writer = WARCWriter(file, gzip=compresses, warc_version=version)
    writer.write_record(writer.create_warcinfo_record("a.warc", {"software": "warcio"}))
    for number in range(500):
        write_record(writer, generator, f"https://example.org/{number}?q=ä")
    result = lidkit.run("detect", stdin=file.getvalue())
    found = [list(json.loads(line).values())[:4] for line in result.stdout.split("\n")[:-1]]
    assert found == list(read_pages(file.getvalue()))
    assert len(found) > 200
    assert f"skipped {501 - len(found)} records" in result.stderr
