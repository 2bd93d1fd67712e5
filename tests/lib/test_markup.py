"""The prose of a page is the text that html5lib finds in it. The inputs are model-written."""

import html
import json
import os
import random
import re
from pathlib import Path

import html5lib
import pytest

CODE = {"script", "style", "code", "samp", "kbd"}
WORDS = ["Haus", "дом", "家族", "&#1055&#1088", "&eacute", "&hyphen;", "1 < 2", "3 > 2", '"', "'"]
NAMES = ["a", "P", "o:p", "my-card", "scripts", "span", "br", "größe", "v:x.y"]
ATTRIBUTES = ["id", "(click)", "@submit.prevent", "*ngIf", "[(model)]", "#ref", ":a", "имя", 'x"']
VALUES = ["", "=x?a='b", '="a > b"', "='a > b'", ' = "<i>no"', '="no="', "='no \"no\" >'", "=a/b"]
VALUES += ['="no\'"', '=no"no', '=""', f'="{"no " * 20}>"', '=\n"no >"']
ODDITIES = [
    '<?xml:namespace prefix = o ns = "urn:no" />',
    '<?xml version="1.0"?>',
    "<!-- no --!>",
    "<!-- no > no -- no -->",
    "<!-->",
    "<!--->",
    "<!---!> no -->",
    "<!--[if IE]><p>no</p><![endif]-->",
    "<![if !IE]>",
    "<! no>",
    "<!>",
    "<script>no</scripts>no</script >",
    "<SCRIPT a='>'>no < no '</p>'</ScRiPt\nno='>'>",
    "<script><!-- write('<script>no</script>'); no //--></script>",
    "<script><!-- no </script>",
    "<script><!-- no --><script>no</script>",
    "<style>no > no { no: '<!--' }</style/>",
    "<code>no <b><code>no</code></b> no</code >",
    "<<b>",
]


def text_of(element):
    if isinstance(element.tag, str) and element.tag not in CODE:
        yield element.text or ""
        for child in element:
            yield from text_of(child)
    yield element.tail or ""


def expected_text(page):
    return "".join(text_of(html5lib.parse(page, namespaceHTMLElements=False)))


def found_texts(lidkit, pages):
    """`tag` gives each word of the prose, as it is written in the page."""
    lidkit.write("pages.jsonl", "".join(f"{json.dumps({'text': p})}\n" for p in pages).encode())
    tagger = lidkit.source / "tests/fixtures/v1/word-network.lidkit"
    lines = lidkit("tag", "-m", tagger, "--json", "pages.jsonl").rstrip("\n").split("\n")
    for page, line in zip(pages, lines, strict=True):
        words = json.loads(line)["words"]
        yield "".join(html.unescape(page[word["start"] : word["end"]]) for word in words)


def make_tag(generator):
    attributes = [
        generator.choice([" ", "\n", " /"])
        + generator.choice(ATTRIBUTES)
        + generator.choice(VALUES)
        for _ in range(generator.randrange(4))
    ]
    opening, closing = generator.choice(["<", "</"]), generator.choice([">", " >", " />"])
    return opening + generator.choice(NAMES) + "".join(attributes) + closing


def make_page(generator):
    parts = [
        generator.choice([make_tag(generator), generator.choice(ODDITIES)])
        + generator.choice(WORDS)
        for _ in range(12)
    ]
    return "".join(parts) + "</p>"


def test_generated_pages(lidkit):
    generator = random.Random(1)
    pages = [make_page(generator) for _ in range(500)]
    for page, found in zip(pages, found_texts(lidkit, pages), strict=True):
        assert found == "".join(expected_text(page).split()), page


def test_a_line_of_a_page_needs_no_end_tag(lidkit):
    tags = [f"<p {name}{value}>" for name in ATTRIBUTES[:-2] for value in VALUES]
    tags += [oddity for oddity in ODDITIES if oddity not in ("<! no>", "<!>", "<<b>")]
    assert set(found_texts(lidkit, [f"{tag}Haus" for tag in tags])) == {"Haus"}


def test_backticks_and_brackets_hide_no_more_than_their_paragraph(lidkit):
    page = "<p>un `a</p><p>deux [b=1</p><p>trois` ]</p>"
    assert list(found_texts(lidkit, [page])) == ["un`adeux[b=1trois`]"]


def test_code_that_is_never_closed_ends_at_the_next_end_tag(lidkit):
    assert list(found_texts(lidkit, ["<code>no<code> no <code>no</code> Haus"])) == ["Haus"]


def test_real_pages(lidkit):
    """Debian's translated manuals, such as debian-faq-ja and maint-guide-ru."""
    folder = Path(os.environ.get("LIDKIT_PAGES", "/usr/share/doc/debian/FAQ"))
    paths = sorted(path for path in folder.rglob("*.html") if path.is_file())
    if not paths:
        pytest.skip("install debian-faq-ja, or set LIDKIT_PAGES to a folder of pages")
    # Backticks and BBCode are markup to lidkit, but not to HTML.
    pages = [
        re.sub(r"`|(?<!<!)\[", "|", path.read_text(errors="replace")).strip() for path in paths
    ]
    for path, page, found in zip(paths, pages, found_texts(lidkit, pages), strict=True):
        expected = expected_text(re.sub("<code[^>]*/>", "", page))  # XHTML's empty elements
        assert re.sub(r"\W", "", found) == re.sub(r"\W", "", expected), path
