"""Someone without privileges, who installs lidkit and uses it."""

import contextlib
import os
import pwd
import re
import shutil
import subprocess
import tempfile
from pathlib import Path

GERMAN = "Wir wohnen zwischen Bahnhof und Kirche"
OPEN_TO_ALL = [Path("/tmp"), Path("/var/tmp"), Path("/dev/shm")]

USE_FROM_PYTHON = f"""
import pickle, lidkit
assert lidkit.detect({GERMAN!r}).label == "de"
assert lidkit.plugins()["rejected"] == []
model = lidkit.train("examples/plugin/plugins.ini", plugin_path=".")
assert pickle.loads(pickle.dumps(model)).detect({GERMAN!r}).label == "de"
assert model.evaluate("examples/naive-bayes/test.tsv")["results"][0]["accuracy"] > 0.8
model = lidkit.train("examples/python-plugin/plugins.ini", plugin_path="examples/python-plugin")
assert model.detect({GERMAN!r}).label == "de"
copies = {{line.split()[-1] for line in open("/proc/self/maps") if "liblidkit" in line}}
assert len(copies) == 1, copies
print(*(plugin["name"] for plugin in lidkit.plugins()["plugins"]))
"""

REINSTALL_WHILE_RUNNING = f"""
import re, subprocess, sys, lidkit
def handled():
    return re.search("SigCgt.*", open("/proc/self/status").read())[0]
before = handled()
answer = lidkit.detect({GERMAN!r})
assert handled() == before
assert "ready.lidkit\\n" in open("/proc/self/maps").read()
pip = [sys.executable, "-m", "pip", "install", "--force-reinstall", sys.argv[1]]
subprocess.run(pip, check=True)
assert "ready.lidkit (deleted)\\n" in open("/proc/self/maps").read()
assert lidkit.detect({GERMAN!r}) == answer
"""


class User:
    """Works in `folder`. When the tests run as root, this is `nobody`."""

    def __init__(self, top):
        self.folder, self.home, self.temporary = top / "work", top / "home", top / "tmp"
        nobody = pwd.getpwnam("nobody")
        ids = {"user": nobody.pw_uid, "group": nobody.pw_gid, "extra_groups": []}
        self.ids = ids if os.getuid() == 0 else {}
        top.chmod(0o755)
        for folder in (self.folder, self.home, self.temporary):
            folder.mkdir()
            self.take(folder)

    def take(self, path):
        if self.ids:
            subprocess.run(["chown", "-R", "nobody:", path], check=True)

    def shell(self, script, **variables):
        """Runs a script as it would be typed, and returns what it prints."""
        kept = {key: value for key, value in os.environ.items() if not re.match("MAKE|LIDKIT", key)}
        if self.ids:
            kept["PATH"] = "/usr/local/bin:/usr/bin:/bin"
        # Optimising would only make the builds slower.
        own = {"CFLAGS": "-O0", "HOME": self.home, "TMPDIR": self.temporary, "PIP_NO_CACHE_DIR": 1}
        result = subprocess.run(
            ["sh", "-ec", script],
            cwd=self.folder,
            env=kept | {key: str(value) for key, value in (own | variables).items()},
            capture_output=True,
            text=True,
            **self.ids,
        )
        assert result.returncode == 0, result.stdout[-3000:] + result.stderr[-3000:]
        return result.stdout

    def files_outside(self):
        """What this user could have written outside `folder`. Only nobody's can be told apart."""
        shared = [path for top in OPEN_TO_ALL if self.ids for path in top.glob("*")]
        owned = {path for path in shared if owner(path) == self.ids["user"]}
        return owned | {*self.home.iterdir(), *self.temporary.iterdir()}

    def build_example_plugins(self, flags):
        self.shell(
            f"""
            for name in centroid coverage drop endings surest; do
                cc -shared -fPIC -o $name.so examples/plugin/$name.c {flags}
            done
            """
        )

    def assert_package_works(self, wheel, plugin_folder):
        """In `venv`, beside the examples and their plugins."""
        names = self.shell('venv/bin/python -c "$code"', code=USE_FROM_PYTHON)
        assert set(names.split()) == {path.stem for path in plugin_folder.glob("*.so")}
        printed = self.shell(
            'echo "$text" | xz | venv/bin/lidkit detect; venv/bin/python -m lidkit --version',
            text=GERMAN,
        )
        assert re.fullmatch(r"de\t.*\nlidkit .*\n", printed)
        self.shell('venv/bin/python -c "$code" "$wheel"', code=REINSTALL_WHILE_RUNNING, wheel=wheel)

    def run_a_python_plugin_in_the_command(self):
        plugin = "examples/python-plugin/complement.py"
        self.shell(f"venv/bin/lidkit plugins --check {plugin}", VIRTUAL_ENV="")


def owner(path):
    with contextlib.suppress(FileNotFoundError):
        return path.lstat().st_uid


@contextlib.contextmanager
def new_user():
    """Afterwards, there must be nothing new outside their folder."""
    top = Path(tempfile.mkdtemp(prefix="lidkit-"))
    try:
        user = User(top)
        before = user.files_outside()
        yield user
        assert user.files_outside() - before == set()
    finally:
        shutil.rmtree(top)
