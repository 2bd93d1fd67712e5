"""The newest wheel in $LIDKIT_WHEELS works in fresh environments, and on an old system."""

import os
import re
import shutil
import zipfile
from pathlib import Path

import pytest
from conftest import BUILD, SOURCE
from toolchain import configured, output
from user import GERMAN, new_user

WHEEL = max(Path(os.environ["LIDKIT_WHEELS"]).glob("*.whl"), key=os.path.getmtime)
VERSIONS = [f"3.{tag[3:]}" for tag in WHEEL.name.split("-")[2].split(".")]
SYSTEM_LIBRARY = re.compile(r"(ld-linux.*|lib(c|m|mvec|dl|pthread|rt|gcc_s|z))\.so\.\d+")

LABEL_A_COLUMN = """
import sys, lidkit
texts = [f"Grüße aus Köln, Nummer {number}" for number in range(1000)]
sizes = list(map(sys.getsizeof, texts))
assert {answer.label for answer in lidkit.detect(texts)} == {"de"}
assert list(map(sys.getsizeof, texts)) == sizes
"""

USE_EVERY_LIBRARY = f"""
import lidkit
assert lidkit.detect({GERMAN!r}).label == "de"
assert lidkit.plugins()["rejected"] == []
for name in ("bayes", "networks", "solvers"):
    assert lidkit.train(f"tests/fixtures/{{name}}.ini").labels
print(open("/proc/self/maps").read())
"""


def create(folder, *packages):
    output("micromamba", "create", "-qy", "-p", folder, "-c", "conda-forge", *packages)


def install(user, version, *others):
    shutil.copy(WHEEL, user.folder)
    for folder in ("examples", "include", "models", "tests"):
        shutil.copytree(SOURCE / folder, user.folder / folder)
    user.take(user.folder)
    create(user.folder / "python", f"python={version}")
    user.shell(f"python/bin/python -m venv venv && venv/bin/pip install *.whl {' '.join(others)}")


@pytest.mark.parametrize("version", VERSIONS)
def test_labelling_leaves_strings_as_they_were(version):
    with new_user() as user:
        install(user, version)
        user.shell('venv/bin/python -c "$code"', code=LABEL_A_COLUMN)


@pytest.mark.parametrize("version", [VERSIONS[0], VERSIONS[-1]])
def test_beside_the_usual_packages(version):
    with new_user() as user:
        install(user, version, "--only-binary=:all:", "scikit-learn", "pandas", "pyarrow", "pytest")
        # Plugins that a third party built against an ordinary installation.
        shutil.copy(BUILD / ".libs/liblidkit.so", user.folder)
        glib = " ".join(configured("GLIB_CFLAGS") + configured("GLIB_LIBS"))
        user.build_example_plugins(f"-Iinclude -L. -llidkit {glib} -lm")
        user.assert_package_works(WHEEL.name, BUILD / "plugins/.libs")
        if version == VERSIONS[0]:  # conda-forge's newest comes without its shared library
            user.run_a_python_plugin_in_the_command()
        user.shell(
            'venv/bin/python -c "import pyarrow, sklearn.svm; $code"', code=USE_EVERY_LIBRARY
        )


def test_on_the_oldest_glibc():
    glibc = ".".join(re.search(r"manylinux_(\d+)_(\d+)", WHEEL.name).groups())
    platform = re.search(r"platform : (\S+)", output("micromamba", "info"))[1]
    with new_user() as user:
        install(user, VERSIONS[0])
        create(user.folder / "old", f"sysroot_{platform}={glibc}")
        (folder,) = user.folder.glob("old/*/sysroot/lib64")
        (loader,) = folder.glob("ld-linux*")
        start = f"{loader} --inhibit-cache --library-path {folder}:python/lib"
        maps = user.shell(f'{start} venv/bin/python -c "$code"', code=USE_EVERY_LIBRARY)
        libraries = set(re.findall(r"/\S+\.so\S*", maps))
        assert f"{folder}/libc-{glibc}.so" in libraries
        assert [path for path in libraries if not path.startswith(str(user.folder))] == []
        command = f"{start} venv/lib/*/site-packages/lidkit/bin/lidkit detect"
        assert user.shell(f'echo "{GERMAN}" | zstd | {command}').startswith("de\t")


def test_it_brings_its_libraries_and_their_licences(tmp_path):
    with zipfile.ZipFile(WHEEL) as wheel:
        wheel.extractall(tmp_path)
    modules = [*tmp_path.rglob("*.so*"), tmp_path / "lidkit/bin/lidkit"]
    headers = output("objdump", "-p", *modules)
    outside = set(re.findall(r"NEEDED +(\S+)", headers)) - {path.name for path in modules}
    assert [name for name in outside if not SYSTEM_LIBRARY.fullmatch(name)] == []
    paths = ":".join(re.findall(r"R(?:UN)?PATH +(\S+)", headers)).split(":")
    assert [path for path in paths if not path.startswith("$ORIGIN")] == []
    assert [path for path in modules if re.search(rb"[^_]/tools/share", path.read_bytes())] == []

    (info,) = tmp_path.glob("*.dist-info")
    metadata = (info / "METADATA").read_text()
    assert re.search("^License-Expression: MIT AND CC-BY-SA-4.0 AND .*LGPL", metadata, re.M)
    texts = [
        (info / "licenses" / name).read_text(errors="replace")
        for name in re.findall("^License-File: (.*)", metadata, re.M)
    ]
    for words in ("GNU LESSER GENERAL", "RUNTIME LIBRARY EXCEPTION", "LIBLINEAR", "Apache License"):
        assert any(words in text for text in texts), words
