"""Usage, exit statuses, the output streams, the man page and completion."""

import fcntl
import json
import os
import pty
import re
import resource
import signal
import struct
import subprocess
import termios

import pytest

CONFIG = """
    [data]
    train = rows.tsv
    test = others.tsv
    [featurizer letters]
    plugin = count
    ngrams = 1
    [classifier nb]
    plugin = naive-bayes
    features = letters
    [evaluator mistakes]
    plugin = errors
    [evaluator matrix]
    plugin = confusion
"""
COMMANDS = {
    "run",
    "train",
    "detect",
    "tag",
    "eval",
    "explain",
    "check",
    "report",
    "plugins",
    "inspect",
}


@pytest.fixture(autouse=True)
def experiment(lidkit):
    lidkit.write("rows.tsv", "text\tlabel\naaa\ten\nbbb\tde\naab\ten\n")
    lidkit.write("others.tsv", "text\tlabel\naaaa\ten\nbbbb\tde\naaab\ten\n")
    lidkit.write("run.ini", CONFIG)


@pytest.fixture
def model(lidkit):
    lidkit("train", "run.ini", "-o", "nb.lidkit")
    return "nb.lidkit"


def start(lidkit, *arguments, **options):
    options = {"cwd": lidkit.folder, "env": lidkit.environment, **options}
    return subprocess.Popen([lidkit.program, *arguments], **options)


def on_terminal(lidkit, *arguments, **variables):
    """What a command writes to a terminal of 60 columns."""
    reader, writer = pty.openpty()
    fcntl.ioctl(writer, termios.TIOCSWINSZ, struct.pack("4H", 24, 60, 0, 0))
    environment = {**lidkit.environment, "TERM": "xterm", "NO_COLOR": "", **variables}
    with start(lidkit, *arguments, stdout=writer, stderr=writer, env=environment):
        os.close(writer)
        output = b""
        try:
            while chunk := os.read(reader, 65536):
                output += chunk
        except OSError:  # the last writer has gone
            pass
    os.close(reader)
    return output.decode()


def test_version(lidkit):
    assert re.fullmatch(r"lidkit \d+\.\d+\.\d+\n", lidkit("--version"))


@pytest.mark.parametrize("command", sorted(COMMANDS))
def test_help_and_man_page_cover(lidkit, command):
    assert f"\n  {command} " in lidkit("--help")
    usage, examples = lidkit(command, "--help").split("Examples:")
    assert f"lidkit {command}" in examples
    manual = (lidkit.source / "doc" / "lidkit.1").read_text().replace("\\-", "-")
    assert set(re.findall(r"--[a-z-]+", usage)) <= set(re.findall(r"--[a-z-]+", manual))


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("", "a command is missing"),
        ("trian", "did you mean 'train'"),
        ("--quiet run", "the command comes first"),
        ("run", "needs CONFIG"),
        ("run run.ini extra", "unexpected argument 'extra'"),
        ("run run.ini --nonsense", "--nonsense"),
        ("run run.ini --threads -1", "--threads"),
        ("run run.ini --threads many", "--threads"),
        ("run run.ini --set alpha", "NAME.KEY=VALUE"),
        ("run run.ini --shard 0/2", "I/N"),
        ("run run.ini --shard 3/2", "I/N"),
        ("run run.ini --export word", "markdown, csv or latex"),
        ("run run.ini --export csv --json", "exclude"),
        ("train run.ini", "-o MODEL"),
        ("eval --min-confidence nan", "from 0 to 1"),
        ("eval --format xlsx", "conllu"),
        ("detect -m a -m b", "--model can be given only once"),
        ("inspect -m a -m b", "--model can be given only once"),
        ("detect --split a --split b", "--split can be given only once"),
        ("eval --config a --config b", "names 'a' and 'b'"),
        ("run run.ini -o a --out b", "--out can be given only once"),
        ("report kept -o a -o b", "--out can be given only once"),
        ("train run.ini -o a -o b", "--output can be given only once"),
        ("plugins --check a --check b", "--check can be given only once"),
    ],
)
def test_bad_usage(lidkit, arguments, message):
    assert message in lidkit.error(*arguments.split(), status=2)


@pytest.mark.parametrize(
    ("repeated", "once", "other"),
    [
        ("-l en -l de", "-l en,de", "-l de"),
        ("--keep en --keep de", "--keep en,de", "--keep de"),
        (
            "--min-confidence en=1 --min-confidence de=1",
            "--min-confidence 1",
            "--min-confidence de=1",
        ),
        ("--min-confidence 1 --min-confidence 0", "--min-confidence 0", "--min-confidence 1"),
        ("--codes name --codes iso639-3", "--codes iso639-3", "--codes name"),
    ],
)
def test_repeated_lists_add_up_and_the_last_single_value_wins(lidkit, model, repeated, once, other):
    def detect(flags):
        return lidkit("detect", "-m", model, *flags.split(), stdin="aaa\nbbb\n")

    assert detect(repeated) == detect(once) != detect(other)


def test_a_failed_write_is_a_failure(lidkit):
    with open("/dev/full", "w") as full:
        process = start(lidkit, "run", "run.ini", stdout=full, stderr=subprocess.PIPE)
    assert b"No space left" in process.communicate()[1]
    assert process.returncode == 1


def test_a_closed_pipe_ends_quietly_with_the_report_saved(lidkit):
    reader, writer = os.pipe()
    os.close(reader)
    arguments = ("run", "run.ini", "--quiet", "--out", "kept")
    streams = {"stdout": writer, "stderr": subprocess.PIPE}
    process = start(lidkit, *arguments, **streams, restore_signals=False)
    os.close(writer)
    assert process.communicate()[1] == b""
    assert process.returncode == -signal.SIGPIPE
    assert (lidkit.folder / "kept" / "report.html").exists()


def test_a_terminal_gets_progress_and_colour(lidkit):
    output = on_terminal(lidkit, "run", "run.ini")
    assert re.search(r"\r[█░]{20} +\d+%", output)
    assert "\x1b[1mLeaderboard" in output
    assert "\x1b" not in on_terminal(lidkit, "run", "run.ini", "--quiet", NO_COLOR="1")
    piped = lidkit.run("run", "run.ini")
    assert "\x1b" not in piped.stdout + piped.stderr


def test_a_narrow_terminal_gets_every_column_without_wrapping(lidkit):
    output = on_terminal(lidkit, "run", "run.ini", "--quiet", NO_COLOR="1")
    assert max(map(len, output.splitlines())) <= 60
    assert output.count("  rank  ") == 2
    assert "size" in output


def test_text_cannot_drive_the_terminal(lidkit, model):
    text = "aaa\x1b[2J\x9b\u202e\rz"
    lidkit.write("odd.jsonl", json.dumps({"text": text, "label": "de"}))
    run = ("run", "run.ini", "--set", "data.test=odd.jsonl")
    outputs = [
        lidkit(*run),
        lidkit(*run, "--json"),
        lidkit("explain", "-m", model, text),
        lidkit.error("run", text),
    ]
    for output in outputs:
        assert "aaa\\u001b[2j\\u009b\\u202e" in output.lower()
        assert not re.search("[\x1b\x9b\u202e\r]", output)
    assert json.loads(outputs[1])["results"][0]["evaluators"][0]["tables"][0]["rows"][0][-1] == text


def test_arguments_are_utf8_in_any_locale(lidkit, model):
    environment = {**lidkit.environment, "LC_ALL": "C"}
    assert lidkit.json("explain", "-m", model, "aé", env=environment)["items"][0]["text"] == "aé"


@pytest.mark.parametrize("output", ["run.ini", "./rows.tsv"])
def test_train_refuses_to_replace_an_input(lidkit, output):
    before = (lidkit.folder / output).read_bytes()
    assert os.path.basename(output) in lidkit.error("train", "run.ini", "-o", output)
    assert (lidkit.folder / output).read_bytes() == before


@pytest.mark.parametrize("output", ["missing/nb.lidkit", "."])
def test_train_tries_its_destination_before_reading_data(lidkit, output):
    lidkit.write("rows.tsv", b"\xff")
    assert f"cannot write {output}" in lidkit.error("train", "run.ini", "-o", output)


def test_eval_takes_default_changed_or_configured_evaluators(lidkit, model):
    def plugins(*flags):
        (row,) = lidkit.json("eval", "-m", model, "rows.tsv", *flags)["results"]
        assert row["accuracy"] == 1
        return [report["plugin"] for report in row["evaluators"]]

    assert plugins() == ["report", "confusion", "calibration", "breakdown", "errors"]
    assert plugins("--set", "calibration.plugin=report")[2] == "report"
    assert plugins("--config", "run.ini") == ["errors", "confusion"]


def test_eval_reads_stdin_and_restricts_labels(lidkit, model):
    flags = ("--format", "csv", "--text-column", "said", "--languages", "de")
    results = lidkit.json("eval", "-m", model, *flags, stdin="said,label\naaa,en\nbbb,de\n")
    assert results["results"][0]["accuracy"] == 0.5


def test_check_inspect_explain_and_plugins_draw_their_json(lidkit, model):
    assert re.search(r"\n  de +1 +1\n  en +2 +2\n", lidkit("check", "run.ini"))
    assert "Labels (2)\n  de en\n" in lidkit("inspect", model)
    assert re.match(r"de \(0\.9\d+\): bbb bb\n", lidkit("explain", "-m", model, "bbb", "bb"))
    assert len(lidkit.json("explain", "-m", model, "--words", "aa bb")["items"]) == 2
    assert re.search(r"\nEvaluators\n  breakdown +accuracy by hint", lidkit("plugins"))
    assert "\n  bins = 10\n" in lidkit("plugins", "calibration")
    assert "\n| bins | 10 |" in lidkit("plugins", "--markdown")


def test_explain_marks_the_spaces_of_an_ngram_after_its_featurizers_name(lidkit):
    lidkit.write("spaced.tsv", "label\ttext\nen\ta a\nde\tb b\n")
    pairs = ("--set=featurizer.pairs.plugin=count", "--set=pairs.ngrams=2")
    flags = ("--set=data.train=spaced.tsv", "--set=nb.features=letters,pairs", *pairs)
    lidkit("train", "run.ini", *flags, "-o", "pairs.lid")
    printed = lidkit("explain", "-m", "pairs.lid", "a a")
    assert set(re.findall(r"pairs: (..)", printed)) == {"␣a", "a␣"}


@pytest.mark.parametrize(
    ("words", "expected"),
    [
        ("t", ["tag", "train"]),
        ("run --sh", ["--shard"]),
        ("eval --mo", ["--model"]),
        ("run --export l", ["latex"]),
        ("plugins calib", ["calibration"]),
        ("run ro", []),
    ],
)
def test_completion(lidkit, words, expected):
    script = """source "$1"; shift; COMP_WORDS=("$@"); COMP_CWORD=$(($# - 1))
        _lidkit "$1" "${COMP_WORDS[-1]}" "${COMP_WORDS[-2]}"; echo "${COMPREPLY[@]}" """
    completion = lidkit.source / "cli" / "completion" / "lidkit"
    command = ["bash", "-c", script, "bash", completion, lidkit.program, *words.split()]
    output = subprocess.check_output(command, env=lidkit.environment, text=True)
    assert sorted(output.split()) == expected


def test_a_plugin_can_be_checked_by_its_name(lidkit):
    assert lidkit.json("plugins", "--check", "voting")["passed"]
    assert "did you mean 'voting'" in lidkit.error("plugins", "--check", "votng")


@pytest.mark.usefixtures("no_sanitizer")
def test_eval_holds_no_row_of_probabilities_for_each_item(lidkit):
    """With the ready model's labels, the rows of these items would take 440 MB."""
    rows = "label\ttext\n" + "de\tDas ist gut\nen\tThis is good\n" * 30_000
    limit = (200_000_000, 200_000_000)
    report = lidkit.json(
        "eval",
        "--threads",
        1,
        lidkit.write("many.tsv", rows),
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_DATA, limit),
    )
    assert report["results"][0]["accuracy"] == 1
