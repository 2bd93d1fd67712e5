"""Models whose files change, saves that are killed, and limits on memory and cores."""

import os
import resource
import shutil
import signal
import stat
import subprocess

import pytest
from conftest import SOURCE

EXAMPLE = SOURCE / "examples/naive-bayes/eight-languages.ini"
ENGLISH = b"The weather is lovely this morning\n"


@pytest.fixture
def detector(lidkit):
    """A running `detect` that has answered once from a.lid, and that answer."""
    shutil.copyfile(SOURCE / "models/ready.lidkit", lidkit.folder / "a.lid")
    pipes = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.PIPE)
    command = [lidkit.program, "detect", "-m", "a.lid"]
    with subprocess.Popen(
        command, cwd=lidkit.folder, env=lidkit.environment, bufsize=0, **pipes
    ) as process:
        process.stdin.write(ENGLISH)
        yield process, process.stdout.readline()


@pytest.mark.parametrize("size", [100, None], ids=["shorter", "as long"])
def test_a_model_that_is_written_into_stops_the_command(lidkit, detector, size):
    path = lidkit.folder / "a.lid"
    path.write_bytes(path.read_bytes()[::-1][:size])
    output, message = detector[0].communicate(ENGLISH)
    assert (output, detector[0].returncode) == (b"", 1)
    assert b"a.lid was overwritten while in use" in message


@pytest.mark.parametrize("is_damaged", [False, True])
def test_a_model_that_is_only_touched_goes_on(lidkit, detector, is_damaged):
    process, answer = detector
    with (lidkit.folder / "a.lid").open("r+b") as file:
        file.seek(1_000_003)
        file.write(b"damage" * is_damaged)
    os.utime(lidkit.folder / "a.lid", (1, 1))
    assert process.communicate(ENGLISH)[0] == (b"" if is_damaged else answer)
    assert process.returncode == is_damaged


def test_a_model_that_is_replaced_keeps_its_answers(lidkit, detector):
    process, answer = detector
    lidkit("train", EXAMPLE, "-o", "a.lid")
    assert process.communicate(ENGLISH) == (answer, b"")


def test_an_installed_model_is_found_by_name_unless_a_file_has_it(lidkit):
    installed = lidkit.json("inspect", SOURCE / "models/romanised.lidkit")["labels"]
    assert lidkit.json("inspect", "-m", "romanised")["labels"] == installed
    lidkit("train", EXAMPLE, "-o", "romanised")
    assert len(lidkit.json("inspect", "-m", "romanised")["labels"]) == 8
    assert "cannot read nonesuch" in lidkit.error("detect", "-m", "nonesuch")


def test_saving_keeps_permissions_that_the_umask_would_take(lidkit):
    lidkit("train", EXAMPLE, "-o", "a.lid")
    (lidkit.folder / "a.lid").chmod(0o664)
    lidkit("train", EXAMPLE, "-o", "a.lid", umask=0o077)
    assert stat.S_IMODE((lidkit.folder / "a.lid").stat().st_mode) == 0o664


def test_a_killed_save_leaves_nothing_that_lasts(lidkit):
    try:
        os.close(os.open(lidkit.folder, os.O_TMPFILE | os.O_WRONLY))
    except OSError:
        pytest.skip("this file system has no nameless files")
    kill_at_sync = ["strace", "-fo", os.devnull, "-e", "inject=fsync:signal=KILL"]
    command = [*kill_at_sync, lidkit.program, "train", EXAMPLE, "-o", lidkit.folder / "a.lid"]
    assert (
        subprocess.run(command, env=lidkit.environment, check=False).returncode == -signal.SIGKILL
    )
    if "O_TMPFILE 1" in (lidkit.build / "config.h").read_text():
        assert os.listdir(lidkit.folder) == []
    lidkit("train", EXAMPLE, "-o", "a.lid")
    assert os.listdir(lidkit.folder) == ["a.lid"]


@pytest.mark.parametrize("megabytes", [150, 250])
@pytest.mark.usefixtures("no_sanitizer")
def test_running_out_of_memory_is_an_error_that_names_the_limit(lidkit, megabytes):
    words = (
        f"w{number * 7919:x}\t{'ab'[number % 2]}\n" + "\n" * (number % 9 == 0)
        for number in range(600_000)
    )
    data = lidkit.write("words.conll", "".join(words).encode())
    message = lidkit.error(
        *(
            "train",
            SOURCE / "examples/code-mixed/best.ini",
            "--set",
            f"data.train={data}",
            "-o",
            "m",
        ),
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_AS, (megabytes << 20,) * 2),
    )
    assert "`ulimit -v`" in message


def in_groups(lidkit, membership, files, *arguments):
    """Runs the command where the kernel's files tell of these control groups."""
    for name, text in {**files, "membership": membership}.items():
        lidkit.write(f"groups/{name}", text)
    script = "mount --bind groups /sys/fs/cgroup && "
    script += 'mount --bind groups/membership /proc/$$/cgroup && exec "$@"'
    start = ["unshare", "-rm", "sh", "-c", script, "sh"]
    if subprocess.run(
        [*start, "true"], cwd=lidkit.folder, capture_output=True, check=False
    ).returncode:
        pytest.skip("needs a mount namespace")
    return {
        "args": [*start, lidkit.program, *arguments],
        "cwd": lidkit.folder,
        "env": lidkit.environment,
    }


@pytest.mark.parametrize(
    ("membership", "files"),
    [
        (
            "0::/job/step\n",
            {
                "job/memory.max": "9000000\n",
                "job/step/memory.max": "max\n",
                "job/memory.stat": "anon 2000000\n",
            },
        ),
        ("4:memory:/slurm/job\n", {"memory/slurm/memory.limit_in_bytes": "7000000\n"}),
    ],
)
def test_the_memory_limit_of_an_outer_group_counts(lidkit, membership, files):
    train = ("train", SOURCE / "examples/code-mixed/best.ini", "-o", "m")
    result = subprocess.run(
        **in_groups(lidkit, membership, files, *train), capture_output=True, text=True, check=False
    )
    assert "7 MB is available under the limit of this job" in result.stderr


FIRST_VERSION_QUOTA = {f"cpu,cpuacct/cpu.cfs_{name}_us": "100000\n" for name in ("quota", "period")}


@pytest.mark.parametrize(
    ("membership", "files"),
    [
        ("0::/a/b\n", {"a/cpu.max": "50000 100000\n", "a/b/cpu.max": "max 100000\n"}),
        ("2:cpu,cpuacct:/\n", FIRST_VERSION_QUOTA),
        ("2:cpuacct,cpu:/\n", FIRST_VERSION_QUOTA),
    ],
)
def test_a_cpu_quota_lowers_the_number_of_threads(lidkit, membership, files):
    options = in_groups(lidkit, membership, files, "detect")
    with subprocess.Popen(
        **options, stdin=subprocess.PIPE, stdout=subprocess.PIPE, bufsize=0
    ) as process:
        process.stdin.write(ENGLISH * 1000)
        process.stdout.readline()
        assert len(os.listdir(f"/proc/{process.pid}/task")) == 1
        process.communicate()


@pytest.mark.usefixtures("no_sanitizer")
def test_a_system_without_proc_trains_saves_and_labels(lidkit, is_musl):
    if is_musl:
        pytest.skip("musl's loader needs /proc to follow a program's search path")
    options = in_groups(lidkit, "", {})
    script = 'mount -t tmpfs none /proc && "$0" train "$1" -o m && "$0" detect -m m'
    options["args"] = ["unshare", "-rm", "sh", "-c", script, lidkit.program, EXAMPLE]
    assert subprocess.check_output(**options, input=ENGLISH).startswith(b"en\t")


@pytest.mark.usefixtures("no_sanitizer")
def test_data_that_does_not_fit_is_refused_as_it_is_read(lidkit):
    lidkit.write("a.ini", "[data]\ntrain = -\n[classifier p]\nplugin = prior\n")
    message = lidkit.error(
        *("check", "a.ini", "--set", "data.skip_bad_rows=true"),
        stdin="label\ttext\n" + f"en\t{'word ' * 200}\n" * 100_000,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_AS, (100 << 20,) * 2),
    )
    assert "cannot read more of stdin: this needs" in message
