"""`detect` and `tag`, with a model whose answers can be worked out by hand."""

import csv
import gzip
import io
import json
import os
import pty
import random
import signal
import socket
import subprocess

import pytest

# Unsmoothed letter counts: a, b and é occur under one label only, and x is 3 to 1 for "aa".
TRAINING = "label\ttext\naa\taxxx\nbb\tbbéx\n"
CONFIG = """
    [data]
    train = train.tsv
    [featurizer letters]
    plugin = count
    ngrams = 1
    [classifier bayes]
    plugin = naive-bayes
    features = letters
    alpha = 0
"""
DETECT = ("detect", "-m", "m.lid")
TAG = ("tag", "-m", "m.lid")


@pytest.fixture(autouse=True)
def model(lidkit, saved={}):  # noqa: B006 - trained once for the module
    if not saved:
        lidkit.write("train.tsv", TRAINING)
        lidkit.write("m.ini", CONFIG)
        lidkit("train", "m.ini", "-o", "m.lid")
        saved["model"] = (lidkit.folder / "m.lid").read_bytes()
    lidkit.write("m.lid", saved["model"])


def start(lidkit, *arguments, **options):
    pipes = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.PIPE)
    return subprocess.Popen(
        [lidkit.program, *arguments], cwd=lidkit.folder, env=lidkit.environment, **pipes | options
    )


def objects(output):
    return [json.loads(line) for line in output.split("\n")[:-1]]


@pytest.mark.parametrize(
    ("flags", "expected"),
    [
        ([], "aa\t0.7500\nbb\t1.0000\n"),
        (["--languages", "aa,bb=9"], "bb\t0.7500\nbb\t1.0000\n"),
        (["--keep", "BB"], "b\n"),
        (["--keep", "und", "--min-confidence", "0.8"], "x\r\n"),
        (["--keep", "bb", "--json"], '{"text": "b", "label": "bb", "confidence": 1.0000}\n'),
        (["--whole"], "bb\t1.0000\n"),
    ],
)
def test_detect_lines(lidkit, flags, expected):
    assert lidkit(*DETECT, *flags, stdin="\ufeffx\r\nb") == expected


def test_spaces_around_a_line_change_nothing(lidkit):
    lidkit.write("train.tsv", "label\ttext\naa\tx x\nbb\txxx\n")
    lidkit.write("m.ini", CONFIG)
    lidkit("train", "m.ini", "-o", "m.lid")
    assert lidkit(*DETECT, "--keep", "bb", stdin="x x\n x \n") == " x \n"


def test_top(lidkit):
    assert lidkit(*DETECT, "--top", 9, stdin="x\n") == "aa\t0.7500\tbb\t0.2500\n"
    top = [{"label": "aa", "confidence": 0.75}, {"label": "bb", "confidence": 0.25}]
    assert lidkit.json(*DETECT, "--top", 2, stdin="x\n") == {**top[0], "top": top}


def test_whole_files_are_named(lidkit):
    lidkit.write("one", "x\na\n")
    lidkit.write("two.gz", gzip.compress(b"x\nb\n"))
    files = ["--whole", "one", "two.gz"]
    assert lidkit(*DETECT, *files) == "aa\t1.0000\tone\nbb\t1.0000\ttwo.gz\n"
    assert lidkit(*DETECT, *files, "--keep", "bb") == "two.gz\n"
    assert [row["file"] for row in objects(lidkit(*DETECT, *files, "--json"))] == files[1:]


@pytest.mark.parametrize("threads", [1, 4])
def test_no_bytes_lose_or_shift_a_line(lidkit, threads):
    generator = random.Random(threads)
    noise = [b"\0", b"\r", b"\xff\xfe", b"\xc2", b'"', b"\t", b"\x0b", "\u2028\x85".encode(), b" "]
    letters = generator.choices([b"a", b"b"], k=40000)
    lines = [b"".join(generator.choices(noise, k=6)) + letter for letter in letters]
    lines[20000] *= 50000
    output = lidkit(*DETECT, "--threads", threads, stdin=b"\n".join(lines))
    is_noise = [line.count(b"\xff") * 2 + line.count(b"\xc2") > 1 for line in lines]
    for answer, letter, may_be_und in zip(output.splitlines(), letters, is_noise, strict=True):
        assert answer == f"{letter.decode() * 2}\t1.0000" or (may_be_und and answer[:3] == "und")


def test_a_bad_character_in_another_encoding_shifts_nothing(lidkit):
    text = "a\ud800\né\n".encode("utf-16", "surrogatepass")
    assert lidkit(*DETECT, "--encoding", "UTF-16", stdin=text) == "aa\t1.0000\nbb\t1.0000\n"
    assert "--encoding" in lidkit.error(*DETECT, stdin=text)
    assert lidkit(*DETECT, stdin=b"\xff\xfe\x00\na\n").count("\n") == 2
    assert "--encoding" in lidkit.error(*DETECT, "--text-column", "a", stdin=text)


@pytest.mark.parametrize(
    ("name", "log", "expected"),
    [
        (
            "log.csv",
            'Report\r\nid;q;rest\r\n1;"a;\n""x";=2\r\n\r\n2;b\r\n3;b;;;\r\n',
            'Report\r\nid;q;rest;label;confidence\r\n1;"a;\n""x";\'=2;aa;1.0000\r\n\r\n'
            "2;b;;bb;1.0000\r\n3;b;;bb;1.0000\r\n",
        ),
        (
            "log",
            'q\tlabel\n"a\udcff\tzz\n',
            'q\tlabel\tdetected_label\tdetected_confidence\n"a\udcff\tzz\taa\t1.0000\n',
        ),
        (
            "log.jsonl",
            '{"n": [1e0, {"q": "a"}], "q": "\\u00e9" }\n',
            '{"n": [1e0, {"q": "a"}], "q": "\\u00e9", "label": "bb", "confidence": 1.0000}\n',
        ),
    ],
)
def test_logs_pass_through(lidkit, name, log, expected):
    lidkit.write(name, log.encode(errors="surrogateescape"))
    assert lidkit(*DETECT, "--text-column", "q", name) == expected


def test_table_flags(lidkit):
    lidkit.write("log.csv", 'id,q\n1,"x,"\n2,b\n')
    lidkit.write("other.csv", "q\nb\n")
    log = [*DETECT, "--text-column", "q", "log.csv"]
    assert lidkit(*log, "log.csv", "--keep", "bb") == "id,q\n2,b\n2,b\n"
    assert lidkit(*log, "--top", 2).splitlines()[:2] == [
        "id,q,label,confidence,label_2,confidence_2",
        '1,"x,",aa,0.7500,bb,0.2500',
    ]
    first = {"id": "1", "q": "x,", "label": "aa", "confidence": 0.75}
    assert objects(lidkit(*log, "--json"))[0] == first
    assert "other.csv has other columns" in lidkit.error(*log, "other.csv")


def test_a_bad_row_stops_after_the_rows_above_it(lidkit):
    log = "id,q\n" + '1,"a\n"\n' * 30000 + "2,b,b\n" + "3,a\n" * 30000
    result = lidkit.run(*DETECT, "--text-column", "q", "--threads", 3, stdin=log, status=1)
    assert "stdin:60002: 3 cells" in result.stderr
    assert result.stdout == "id,q,label,confidence\n" + '1,"a\n",aa,1.0000\n' * 30000


@pytest.mark.parametrize(
    ("arguments", "exchange"),
    [
        (DETECT, [("a\n", "aa\t1.0000\n"), ("b\n", "bb\t1.0000\n")]),
        ((*DETECT, "--text-column", "2"), [("1\ta\n", "1\ta\taa\t1.0000\n")]),
        (
            (*DETECT, "--text-column", "q"),
            [("n,q\n", "n,q,label,confidence\n"), ("1,a\n", "1,a,aa,1.0000\n")],
        ),
        (TAG, [("a b\n", "a\taa\nb\tbb\n\n"), ("\n", "\n")]),
        ((*TAG, "--format", "conll"), [("a\nb\n\n", "a\taa\nb\tbb\n\n"), ("b\n\n", "b\tbb\n\n")]),
    ],
)
def test_each_line_is_answered_before_the_next_is_sent(lidkit, arguments, exchange):
    with start(lidkit, *arguments, text=True, preexec_fn=lambda: signal.alarm(60)) as process:
        for question, answer in exchange:
            process.stdin.write(question)
            process.stdin.flush()
            assert process.stdout.read(len(answer)) == answer
    assert process.returncode == 0


@pytest.mark.parametrize("command", [DETECT, TAG])
def test_output_faults(lidkit, command):
    path = lidkit.write("in.txt", "a\n" * 200000)
    with open("/dev/full", "wb") as full, start(lidkit, *command, path, stdout=full) as process:
        assert b"cannot write" in process.stderr.read()
    assert process.returncode == 1

    with start(lidkit, *command, path) as process:
        process.stdout.readline()
        process.stdout.close()
        assert process.stderr.read() == b""

    with path.open("ab") as same, start(lidkit, *command, path, stdout=same) as process:
        assert b"both an input and the output" in process.stderr.read()


def test_a_terminal_gets_no_control_characters(lidkit):
    ours, theirs = pty.openpty()
    with start(lidkit, *DETECT, "--keep", "aa", stdout=theirs) as process:
        process.communicate(b"a\t\x1b[2J\n")
    assert os.read(ours, 100) == b"a\t\\u001b[2J\r\n"


def test_an_endless_line_is_refused(lidkit):
    lidkit.write("bomb.gz", gzip.compress(b"a\n") + gzip.compress(b"a" * 2**20) * 10000)
    result = lidkit.run(*DETECT, "bomb.gz", status=1)
    assert "bomb.gz:2: the line is longer than the limit of 256 MiB" in result.stderr
    assert result.stdout == "aa\t1.0000\n"


@pytest.mark.parametrize("flags", [("--top", 0), ("--keep", ""), ("--whole", "--text-column", "q")])
def test_bad_usage(lidkit, flags):
    assert flags[0] in lidkit.error(*DETECT, *flags, status=2)


def test_keep_needs_labels_of_the_model(lidkit):
    assert "no label 'cc'" in lidkit.error(*DETECT, "--keep", "aa,cc")


def test_tag_sentences(lidkit):
    assert lidkit(*TAG, stdin="Aa b\n\nab\n") == "Aa\taa\nb\tbb\n\n\nab\tund\n\n"
    assert lidkit(*TAG, "--top", 2, stdin="x") == "x\taa\t0.7500\tbb\t0.2500\n\n"
    assert lidkit(*TAG, "--format", "csv", stdin='id,text\n1,"a\nb"\n') == "a\taa\nb\tbb\n\n"


def test_tag_a_long_line(lidkit):
    word = "a" * 1000
    output = lidkit(*TAG, stdin=f"{word} b " * 2500 + "\nb\n")
    assert output == f"{word}\taa\nb\tbb\n" * 2500 + "\nb\tbb\n\n"


def test_tag_offsets(lidkit):
    line = "  é🙂b\tab b\udcff a".encode(errors="surrogateescape")
    result = lidkit.json(*TAG, "--min-confidence", 0.9, stdin=line)
    text = line.decode(errors="replace")
    assert result["text"] == text
    assert [word["text"] for word in result["words"]] == ["é", "🙂", "b", "ab", "b\ufffd", "a"]
    spans = [(span["text"], span["label"]) for span in result["spans"]]
    assert spans == [("é🙂b\tab b\ufffd", "bb"), ("a", "aa")]
    for part in result["words"] + result["spans"]:
        assert text[part["start"] : part["end"]] == part["text"]
        assert line[part["byte_start"] : part["byte_end"]].decode(errors="replace") == part["text"]


def test_tag_a_word_file(lidkit):
    lidkit.write("words.csv", 'Word\n=a\n"b,"""\n*\n\n\nb b\n')
    flags = [*TAG, "--min-confidence", 0.9, "words.csv"]
    assert lidkit(*flags) == '=a\taa\nb,"\tbb\n*\tund\n\nb b\tbb\n\n'
    rows = 'Word,Tag\n=a,aa\n"b,""",bb\n*,und\n\n\nb b,bb\n'
    assert lidkit(*flags, "--output", "csv", "--verbatim") == rows
    assert lidkit(*flags, "--output", "csv") == rows.replace("=", "'=")
    assert [row["text"] for row in objects(lidkit(*flags, "--json"))] == ['=a b," *', "b b"]


@pytest.mark.parametrize("header", ["", "Word\n", "Test words\n\nWord\n"])
def test_a_word_called_text_is_no_header(lidkit, header):
    lidkit.write("words.csv", header + "b\ntext\n,\n")
    assert lidkit(*TAG, "--min-confidence", 0.6, "words.csv") == "b\tbb\ntext\taa\n,\tund\n\n"


def test_tag_gives_a_row_for_each_row(lidkit):
    generator = random.Random(3)
    choices = [["a", "aa"], ['b"\n,', "bb"], ["-a", "aa"], ["é", "bb"], []]
    rows = [["Word", "Tag"], *generator.choices(choices, k=40000), *[choices[0]] * 5000]
    file = io.StringIO()
    csv.writer(file).writerows(rows)
    lidkit.write("words.csv.gz", gzip.compress(file.getvalue().encode()))
    output = lidkit(*TAG, "--output", "csv", "--verbatim", "--threads", 3, "words.csv.gz")
    assert list(csv.reader(io.StringIO(output))) == rows


def test_tag_refuses_a_word_file_that_is_not_utf8(lidkit):
    lidkit.write("words.csv", b"Word\n\xe9\n")
    assert "--encoding" in lidkit.error(*TAG, "words.csv")
    assert lidkit(*TAG, "--encoding", "latin1", "words.csv") == "é\tbb\n\n"


@pytest.mark.parametrize("pack", [bytes, gzip.compress])
@pytest.mark.parametrize("encoding", ["UTF-8", "UTF-16LE"])
def test_input_may_arrive_a_byte_at_a_time(lidkit, pack, encoding):
    words = pack('\ufeffWord\r\n"é\n"""\r\n*\r\na\r\n\r\nb'.encode(encoding))
    flags = ["--format", "csv", "--encoding", encoding, "--min-confidence", "0.9"]
    ours, theirs = socket.socketpair(type=socket.SOCK_SEQPACKET)  # a read gets one message
    with theirs, start(lidkit, *TAG, *flags, stdin=theirs) as process:
        with ours:
            for byte in words:
                ours.send(bytes([byte]))
        assert process.stdout.read().decode() == 'é "\tbb\n*\tund\n\na\taa\n\nb\tbb\n\n'


def test_lines_may_end_in_cr_alone_but_a_stray_cr_shifts_nothing(lidkit):
    assert lidkit(*DETECT, stdin="a\rb\r" * 300_000) == "aa\t1.0000\nbb\t1.0000\n" * 300_000
    assert lidkit(*TAG, stdin="a\rb") == "a\taa\n\nb\tbb\n\n"
    for first in ["a\ra", "a\r" * 100_000, "a\r" + "a" * 2_000_000]:
        assert lidkit(*DETECT, stdin=first + "\nb\n") == "aa\t1.0000\nbb\t1.0000\n"


@pytest.mark.parametrize("encoding", ["utf-16", "utf-16-le", "utf-16-be"])
def test_one_line_of_utf16_is_refused(lidkit, encoding):
    assert "--encoding" in lidkit.error(*DETECT, stdin="aaa and aaa".encode(encoding))


def test_a_table_read_as_plain_lines_gets_a_warning(lidkit):
    lidkit.write("log.csv", "text\na\n")
    assert "--text-column" in lidkit.run(*DETECT, "log.csv").stderr
    assert not lidkit.run(*DETECT, "log.csv", "--format", "lines").stderr


@pytest.mark.parametrize("words", ["Word\na\nb.b\n", "id,word\r\n1,a\r\n2,b.b\r\n"])
def test_a_word_file_on_stdin_gives_a_row_for_each_row(lidkit, words):
    assert lidkit(*TAG, "--output", "csv", stdin=words) == "Word,Tag\na,aa\nb.b,bb\n"


def test_bare_quotes_do_not_swallow_words_in_silence(lidkit):
    lidkit.write("words.csv", 'Word\na\n"\nb\n"\n')
    assert "words.csv:3: quotes join 3 lines" in lidkit.run(*TAG, "words.csv").stderr


def test_explain_says_when_there_is_no_evidence(lidkit):
    assert "no evidence for any label" in lidkit("explain", "-m", "m.lid", "ab")


def test_inspect_takes_the_model_as_the_other_commands_do(lidkit):
    assert lidkit("inspect", "-m", "m.lid") == lidkit("inspect", "m.lid")


def test_a_text_in_the_place_of_a_file_is_pointed_to_stdin(lidkit):
    assert "give it on stdin" in lidkit.error(*DETECT, "Good evening")


def test_any_column_flag_makes_the_input_a_table(lidkit):
    output = lidkit(*DETECT, "--label-column", "gold", stdin="gold\ttext\nbb\ta\n")
    assert output == "gold\ttext\tlabel\tconfidence\nbb\ta\taa\t1.0000\n"


def test_keep_prior_restricts_the_labels_and_leaves_their_odds(lidkit):
    def odds(*flags):
        top = lidkit.json("detect", "--top", 9, *flags, stdin="radio")["top"]
        return {answer["label"]: answer["confidence"] for answer in top}

    usual = odds()
    first, second = list(usual)[:2]
    kept = odds("--languages", f"{first},{second}", "--keep-prior")
    equal = odds("--languages", f"{first},{second}")
    assert set(kept) == {first, second}
    assert kept[first] / kept[second] == pytest.approx(usual[first] / usual[second], rel=0.2)
    assert equal[first] / equal[second] != pytest.approx(usual[first] / usual[second], rel=0.2)
    for command in (["detect"], ["detect", "--shares"], ["tag"]):
        assert "en" in lidkit(*command, "-l", "en,it,de", "--keep-prior", stdin="ok").split()
