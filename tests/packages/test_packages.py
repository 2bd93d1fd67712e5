"""Each package builds, installs and works from another directory, with its source deleted.

The git clone is of the last commit, not of the working tree.
"""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

SOURCE = Path(__file__).resolve().parents[2]
TARBALL = os.environ["LIDKIT_TARBALL"]
GERMAN = "Wir wohnen zwischen Bahnhof und Kirche"

# What a wheel may ask of the system.
SYSTEM_LIBRARY = re.compile(r"(ld-linux.*|lib(c|m|mvec|dl|pthread|rt|gcc_s|stdc\+\+|z))\.so\.\d+")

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


def shell(script, folder, **variables):
    """Runs a script as a user would type it, and returns what it prints."""
    kept = {key: value for key, value in os.environ.items() if not re.match("MAKE|LIDKIT", key)}
    # Optimising would only make the builds slower.
    environment = kept | {"CFLAGS": "-O0"} | {key: str(value) for key, value in variables.items()}
    result = subprocess.run(
        ["sh", "-ec", script], cwd=folder, env=environment, capture_output=True, text=True
    )
    assert result.returncode == 0, result.stdout[-3000:] + result.stderr[-3000:]
    return result.stdout


def unpack_tarball(folder):
    shell(
        'mkdir source && tar -xf "$tarball" -C source --strip-components=1', folder, tarball=TARBALL
    )


def install_and_use(folder):
    """Installs the tree in `source`, deletes it, and builds and runs the examples elsewhere."""
    shell(
        """
        (cd source && ./configure --prefix="$OLDPWD/prefix" && make -j"$(nproc)" && make install)
        mkdir elsewhere && cp -r source/examples elsewhere && rm -rf source
        """,
        folder,
    )
    printed = shell(
        """
        PATH=$prefix/bin:$PATH
        export PKG_CONFIG_PATH=$prefix/lib/pkgconfig
        flags=$(pkg-config --cflags --libs lidkit)
        for name in centroid coverage drop endings surest; do
            cc -shared -fPIC -o $name.so examples/plugin/$name.c $flags
        done
        lidkit run examples/plugin/plugins.ini --plugin-path .
        cc -o label examples/embed/label.c $flags -Wl,-rpath,"$prefix/lib"
        ./label - "$text"
        """,
        folder / "elsewhere",
        prefix=folder / "prefix",
        text=GERMAN,
    )
    assert "Coverage" in printed
    assert "The first text is de." in printed


@pytest.fixture(scope="module")
def installed(tmp_path_factory):
    """The tarball's installation, beside which are plugins that were built against it."""
    folder = tmp_path_factory.mktemp("tarball")
    unpack_tarball(folder)
    install_and_use(folder)
    return folder


def install_with_pip(requirement, folder):
    shell(
        '"$python" -m venv venv && venv/bin/pip install "$what" scikit-learn',
        folder,
        python=sys.executable,
        what=requirement,
    )


def assert_works_from_python(folder, installed):
    python = folder / "venv/bin/python"
    names = shell(
        '"$python" -c "$code"', installed / "elsewhere", python=python, code=USE_FROM_PYTHON
    )
    assert set(names.split()) == {path.stem for path in installed.glob("prefix/lib/lidkit-1/*.so")}
    printed = shell(
        'echo "$text" | xz | venv/bin/lidkit detect; venv/bin/python -m lidkit --version',
        folder,
        text=GERMAN,
    )
    assert re.fullmatch(r"de\t.*\nlidkit .*\n", printed)
    plugin = installed / "elsewhere/examples/python-plugin/complement.py"
    shell('venv/bin/lidkit plugins --check "$plugin"', folder, plugin=plugin, VIRTUAL_ENV="")


def test_the_tarball(installed):
    assert (installed / "prefix/share/bash-completion/completions/lidkit").is_file()


def test_a_git_clone(tmp_path):
    shell('git clone "$url" source && cd source && autoreconf -i', tmp_path, url=SOURCE.as_uri())
    install_and_use(tmp_path)


def test_pip_from_a_git_url(tmp_path, installed):
    install_with_pip(f"git+{SOURCE.as_uri()}", tmp_path)
    assert_works_from_python(tmp_path, installed)


def test_the_wheel_brings_its_libraries(tmp_path, installed):
    unpack_tarball(tmp_path)
    shell("source/python/build-wheel wheels", tmp_path, PYTHON=sys.executable)
    shutil.rmtree(tmp_path / "source")
    install_with_pip(*(tmp_path / "wheels").glob("*manylinux*.whl"), tmp_path)
    assert_works_from_python(tmp_path, installed)

    modules = list(tmp_path.glob("venv/lib/*/site-packages/lidkit*/**/*.so*"))
    modules += tmp_path.glob("venv/lib/*/site-packages/lidkit/bin/lidkit")
    headers = subprocess.check_output(["objdump", "-p", *modules], text=True)
    outside = set(re.findall(r"NEEDED +(\S+)", headers)) - {path.name for path in modules}
    assert [name for name in outside if not SYSTEM_LIBRARY.fullmatch(name)] == []
    assert all(path.startswith("$ORIGIN") for path in re.findall(r"R(?:UN)?PATH +(\S+)", headers))
