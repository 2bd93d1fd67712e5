"""Fixtures that drive the built command as a user would."""

import json
import os
import re
import subprocess
import textwrap
from pathlib import Path

import pytest

SOURCE = Path(__file__).resolve().parents[1]
BUILD = Path(os.environ.get("LIDKIT_BUILD", SOURCE / "build")).resolve()
NOT_BUILT = re.compile("unknown plugin '(bilstm|feedforward|numbers)'")


class Lidkit:
    """Runs `lidkit` in a scratch folder."""

    source = SOURCE
    build = BUILD
    program = BUILD / ".libs" / "lidkit"
    plugins = BUILD / "plugins" / ".libs"

    def __init__(self, folder):
        self.folder = folder
        self.environment = {**os.environ, "LD_LIBRARY_PATH": str(BUILD / ".libs")}

    def write(self, name, contents):
        """Writes bytes as they are, or text without its indentation."""
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        if isinstance(contents, str):
            contents = textwrap.dedent(contents).lstrip("\n").encode()
        path.write_bytes(contents)
        return path

    def run(self, *arguments, stdin="", status=0, **options):
        """Runs a command and checks its exit status. The result's output is text."""
        result = subprocess.run(
            [self.program, *map(str, arguments)],
            input=stdin.encode() if isinstance(stdin, str) else stdin,
            capture_output=True,
            check=False,
            **{"cwd": self.folder, "env": self.environment, "timeout": 300, **options},
        )
        result.stdout = result.stdout.decode(errors="surrogateescape")
        result.stderr = result.stderr.decode(errors="replace")
        if result.returncode != status and NOT_BUILT.search(result.stderr):
            pytest.skip("built without oneDNN or ICU")
        assert result.returncode == status, result.stderr
        return result

    def __call__(self, *arguments, **options):
        """The output of a command that succeeds."""
        return self.run(*arguments, **options).stdout

    def json(self, *arguments, **options):
        return json.loads(self(*arguments, "--json", **options))

    def error(self, *arguments, status=1, **options):
        """The message of a command that fails."""
        return self.run(*arguments, status=status, **options).stderr


@pytest.fixture
def lidkit(tmp_path):
    return Lidkit(tmp_path)


@pytest.fixture
def no_sanitizer():
    """For a test that sets a limit on memory."""
    if "fsanitize" in (BUILD / "Makefile").read_text():
        pytest.skip("sanitizers need unlimited address space")


@pytest.fixture
def is_musl():
    return b"/ld-musl-" in Lidkit.program.read_bytes()


@pytest.fixture
def real_data():
    """The folder of real corpora, which is not part of the project."""
    folder = Path(os.environ.get("LIDKIT_DATA", SOURCE.parent / "shared" / "data")).resolve()
    if not folder.is_dir():
        pytest.skip("set LIDKIT_DATA to the folder of real corpora")
    return folder
