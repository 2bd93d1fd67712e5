"""Records of WARC files, as ISO 28500 lays them out."""


def record(kind, content, content_type, url="http://a.example/"):
    header = (
        f"WARC/1.0\r\nWARC-Type: {kind}\r\nWARC-Target-URI: {url}\r\n"
        "WARC-Record-ID: <urn:uuid:1>\r\nWARC-Date: 2024-05-18T01:58:10Z\r\n"
        f"Content-Type: {content_type}\r\nContent-Length: {len(content)}\r\n\r\n"
    )
    return header.encode() + content + b"\r\n\r\n"


def page(text, url="http://a.example/"):
    """A record of a WET file."""
    return record("conversion", text.encode(), "text/plain", url)


def response(body, content_type="text/html", fields=""):
    head = f"HTTP/1.1 200 OK\r\ncontent-type: {content_type}\r\n{fields}\r\n"
    return record("response", head.encode() + body, "application/http; msgtype=response")
