"""What `detect` writes around a log's own cells, and `--split`."""

import csv
import io
import json
import resource

import pytest

GERMAN = "Wann fährt der nächste Zug nach Hamburg"
ENGLISH = "When does the next train to London leave"


def detect(lidkit, kind, text, *flags):
    return lidkit("detect", "--format", kind, "--text-column", "text", *flags, stdin=text)


def unique_keys(pairs):
    assert len(pairs) == len(dict(pairs))
    return dict(pairs)


def objects(lines):
    return [json.loads(line, object_pairs_hook=unique_keys) for line in lines.splitlines()]


def test_a_later_row_keeps_its_own_label(lidkit):
    rows = [
        {},
        {"label": "x"},
        {"meta": {"label": 1}, "a\\": '"label":'},
        {"confidence": 1, "detected_label": 2},
    ]
    lines = "".join(json.dumps({"text": GERMAN, **row}) + "\n" for row in rows)
    result = lidkit.run("detect", "--format", "jsonl", "--text-column", "text", stdin=lines)
    found = objects(result.stdout)
    keys = ["label", "detected_label", "label", "detected_detected_label"]
    assert [each[key] for each, key in zip(found, keys, strict=True)] == ["de"] * 4
    assert all(row.items() <= each.items() for row, each in zip(rows, found, strict=True))
    assert result.stderr.count("stdin:2 has a key") == 1


@pytest.mark.parametrize(
    "header", ["label,detected_label", "a,a", "a,a,a_2", "label_2,x", "Label,label", ",", "top,x"]
)
def test_names_are_never_repeated(lidkit, header):
    cells = [str(number) for number in range(header.count(",") + 1)]
    log = f"{header},text\n{','.join(cells)},{GERMAN}\n"
    names, row = csv.reader(io.StringIO(detect(lidkit, "csv", log, "--top", "2")))
    assert len(set(names)) == len(names) == len(row) and row[: len(cells) + 2] == [
        *cells,
        GERMAN,
        "de",
    ]
    [found] = objects(detect(lidkit, "csv", log, "--top", "2", "--json"))
    assert list(found.values())[: len(cells) + 2] == [*cells, GERMAN, "de"]


@pytest.mark.parametrize("separator", ",;")
def test_formulas_stay_text_and_numbers_stay_numbers(lidkit, separator):
    formulas = ["=SUM(A1)", "+1+cmd|' /C calc'!A0", "@x", "-2+3", '=HYPERLINK("a","b;c")', " =1"]
    plain = ["-5", "+0.25", "-1,5", "-2e-3", "a=b", "well - yes"]
    log = io.StringIO()
    rows = [["=head", "text"], *([cell, GERMAN] for cell in formulas + plain)]
    csv.writer(log, delimiter=separator).writerows(rows)

    def first_cells(*flags):
        output = detect(lidkit, "csv", log.getvalue(), *flags)
        return [row[0] for row in csv.reader(io.StringIO(output), delimiter=separator)]

    assert first_cells() == ["'=head", *("'" + cell.strip() for cell in formulas), *plain]
    assert first_cells("--verbatim") == ["=head", *formulas, *plain]
    assert detect(lidkit, "csv", log.getvalue(), "--keep", "de") == log.getvalue()


def files_in(folder):
    return {path.name: path.read_bytes().decode() for path in folder.glob("[!.]*")}


def test_split_writes_the_rows_as_they_were(lidkit):
    header, german, english = "id;text\r\n", f'=1; "{GERMAN}"\r\n', f"2;{ENGLISH}\r\n"
    counts = detect(lidkit, "csv", header + english + german + german, "--split", "out")
    assert counts == "de\t2\nen\t1\n"
    assert files_in(lidkit.folder / "out") == {
        "de.csv": header + 2 * german,
        "en.csv": header + english,
    }


def test_split_follows_codes_and_thresholds_and_keep(lidkit):
    flags = ("--split", "out", "--codes", "fineweb", "--keep", "de,und", "--json")
    counts = objects(lidkit("detect", *flags, stdin=f"{GERMAN}\n{ENGLISH}\n123\n"))
    assert counts[0].items() >= {"label": "deu_Latn", "rows": 1, "file": "out/deu_Latn.txt"}.items()
    assert files_in(lidkit.folder / "out") == {"deu_Latn.txt": GERMAN + "\n", "und.txt": "123\n"}


def test_split_overwrites_nothing(lidkit):
    kept = lidkit.write("out/de.txt", "mine")
    assert "holds files already" in lidkit.error("detect", "--split", "out", stdin=GERMAN)
    assert kept.read_text() == "mine"


def test_split_takes_any_labels_and_few_open_files(lidkit):
    labels = [f"l{number}" for number in range(600)] + ["../up", ".hidden", "a/b"]
    lidkit.write("train.tsv", "label\ttext\n" + "".join(f"{label}\tx\n" for label in labels))
    lidkit.write("a.ini", "[data]\ntrain = train.tsv\n[classifier p]\nplugin = prior\n")
    lidkit("train", "a.ini", "-o", "m.lid")
    rows = [json.dumps({"text": "x" * 200, "hint": label}) + "\n" for label in labels]
    lidkit(
        *("detect", "-m", "m.lid", "--format", "jsonl", "--hint-column", "hint", "--split", "out"),
        stdin="".join(rows * 3 + rows[:1] * 2000),
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_NOFILE, (256, 256)),
    )
    expected = [rows[0] * 2003] + [row * 3 for row in rows[1:]]
    assert sorted(files_in(lidkit.folder / "out").values()) == sorted(expected)


def test_a_blank_row_has_its_answer_under_the_same_key_as_the_others(lidkit):
    output = lidkit("detect", "--format", "csv", "--json", stdin="text,label\n\nWo ist er?,x\n")
    assert [json.loads(line)["detected_label"] for line in output.splitlines()] == ["und", "de"]


@pytest.mark.parametrize("flags", [[], ["--keep=de"], ["--split=out"]])
@pytest.mark.parametrize(
    ("name", "contents", "message"),
    [
        ("b.csv", f"id;text\n2;{GERMAN}\n", "b.csv has ';' between its cells"),
        ("b.tsv", f"id\ttext\n2\t{GERMAN}\n", "b.tsv is tsv, but"),
        ("b.csv", f"2,{GERMAN}\n", "b.csv has other columns"),
        ("b.jsonl", json.dumps({"id": 2, "text": GERMAN}), "b.jsonl is jsonl, but"),
    ],
)
def test_only_like_logs_share_a_header(lidkit, name, contents, message, flags):
    lidkit.write("a.csv", f"id,text\n1,{GERMAN}\n")
    lidkit.write("empty.csv", "")
    lidkit.write(name, contents)
    command = ("detect", "--text-column=2", "empty.csv", "a.csv", name)
    assert message in lidkit.error(*command, *flags)
    assert [row["label"] for row in objects(lidkit(*command, "--json"))] == ["de", "de"]


@pytest.mark.parametrize("command", ["detect", "tag", "eval"])
def test_skipping_every_row_is_an_error(lidkit, command):
    flags = (command, "--format=csv", "--skip-bad-rows", "-q")
    message = lidkit.error(*flags, stdin="text,label\n\na,b,en\nc,d,en\n")
    assert "every row is bad; on line 3: 3 cells" in message
    lidkit(*flags, stdin="text,label\na,b,en\nc,en\n")


@pytest.mark.parametrize("command", ["detect", "tag", "eval"])
def test_some_row_must_have_the_hints_key(lidkit, command):
    rows = '{"text": "a", "label": "en"}\n' * 9000 + '{"text": "a", "label": "en", "locale": null}'
    flags = (command, "--format=jsonl", "--hint-column")
    assert 'no hint column "lcoale"' in lidkit.error(*flags, "lcoale", stdin=rows)
    lidkit(*flags, "locale", stdin=rows)


@pytest.mark.parametrize(
    "first",
    [
        "%PDF-1.7",
        "a\0b\0" * 9,
        "\0" * 300,
        "PK\3\4",
        "P*M\x18abcd",
        "x" * 257 + "ustar\0",
        "a\r" * 600_000,
    ],
    ids=range(7),
)
def test_lines_that_are_asked_for_by_name_are_never_taken_for_more(lidkit, first):
    output = lidkit("detect", "--format=lines", stdin=f"{first}\n{GERMAN}\n")
    assert output.split()[2::2] == ["de"]
