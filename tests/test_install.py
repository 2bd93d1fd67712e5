"""`make install` into a scratch prefix, and what third parties then do with it."""

import contextlib
import os
import shlex
import shutil
import subprocess
from pathlib import Path

import pytest
from conftest import BUILD, SOURCE
from toolchain import cc, configured, output, python_environment

PLUGINS = ["centroid", "coverage", "drop", "endings", "keywords", "surest"]
SPANISH = "¿Dónde está la estación?"
GERMAN = "Wir wohnen zwischen Bahnhof und Kirche"


class Prefix:
    """An installed tree, which is used with nothing from the build tree."""

    def __init__(self, root, folder):
        self.root = root
        self.folder = folder
        self.environment = {"PATH": os.environ["PATH"], "PKG_CONFIG_PATH": f"{root}/lib/pkgconfig"}
        self.environment |= {key: os.environ[key] for key in os.environ if "SAN_OPTIONS" in key}

    def run(self, *command, **options):
        return output(*command, **{"env": self.environment, "cwd": self.folder, **options})

    def lidkit(self, *arguments, **options):
        return self.run(self.root / "bin" / "lidkit", *arguments, **options)

    def make(self, target):
        staged = str(self.root).removesuffix(configured("prefix")[0])
        output("env", "-u", "MAKEFLAGS", "make", "-s", "-C", BUILD, f"DESTDIR={staged}", target)

    def pkg_config(self, *flags):
        return shlex.split(self.run("pkg-config", *flags, "lidkit"))

    def build(self, source, *flags):
        target = self.folder / (source.stem + (".so" if "-shared" in flags else ""))
        cc(*flags, "-o", target, source, *self.pkg_config("--cflags", "--libs"))
        return target

    def build_program(self, name):
        return self.build(SOURCE / "examples" / "embed" / name, f"-Wl,-rpath,{self.root}/lib")


@pytest.fixture(scope="module")
def prefix(tmp_path_factory):
    """Afterwards, `make uninstall` must leave no file."""
    staged = tmp_path_factory.mktemp("staged")
    tree = Prefix(staged / configured("prefix")[0].lstrip("/"), tmp_path_factory.mktemp("work"))
    tree.make("install")
    # lidkit.pc names the prefix that configure was given.
    output("sed", "-i", f"s|^prefix=.*|prefix={tree.root}|", tree.root / "lib/pkgconfig/lidkit.pc")
    yield tree
    tree.make("uninstall")
    assert [path for path in staged.rglob("*") if not path.is_dir()] == []


@pytest.fixture(scope="module")
def small_model(prefix):
    model = prefix.folder / "small.lidkit"
    prefix.run(prefix.build_program("train.c"), model)
    return model


def test_what_is_installed(prefix):
    assert (prefix.root / "share/man/man1/lidkit.1").is_file()
    completion = prefix.root / "share/bash-completion/completions/lidkit"
    assert " lidkit" in output("bash", "-c", 'source "$0" && complete -p lidkit', completion)
    (folder,) = prefix.pkg_config("--variable=plugindir")
    built = {path.name for path in (BUILD / "plugins/.libs").glob("*.so")}
    assert {name for name in os.listdir(folder) if name.endswith(".so")} == built


def test_each_header_stands_alone(prefix):
    folder = prefix.root / "include" / "lidkit"
    for header in set(folder.iterdir()) - {folder / "sized.h"}:  # which is the end of lidkit.h
        cc(
            "-std=c11",
            "-fsyntax-only",
            "-include",
            header,
            "-xc",
            "/dev/null",
            *prefix.pkg_config("--cflags"),
        )


def test_the_example_plugins_build_conform_train_and_reload(prefix):
    folder = prefix.folder
    for name in PLUGINS:
        module = prefix.build(SOURCE / "examples" / "plugin" / f"{name}.c", "-shared", "-fPIC")
        prefix.lidkit("plugins", "--check", module)
    config = SOURCE / "examples" / "plugin" / "plugins.ini"
    assert "Coverage" in prefix.lidkit("run", config, "--plugin-path", folder)
    prefix.lidkit("train", config, "-o", "plugins.lidkit", "--plugin-path", folder)
    environment = {**prefix.environment, "LIDKIT_PLUGIN_PATH": str(folder)}
    answer = prefix.lidkit("detect", "-m", "plugins.lidkit", input=SPANISH, env=environment)
    assert answer.startswith("es\t")
    keywords = ("detect", "-m", config.with_name("keywords.txt"), "--plugin-path", folder)
    answers = prefix.lidkit(*keywords, input="the cat and el gato\nund\nx\n")
    assert answers == "en\t0.6667\nde\t1.0000\nund\t0.0000\n"


def test_a_program_opens_a_fasttext_file(prefix):
    model = SOURCE / "tests/fixtures/v1/fasttext.bin"
    theirs = output("fasttext", "predict", model, "-", input=f"{SPANISH}\n").strip()
    label = theirs.removeprefix("__label__")
    _, row = prefix.run(prefix.build_program("label.c"), model, SPANISH).splitlines()
    assert row.split()[0] == label


@pytest.mark.skipif(not configured("PYTHON_CFLAGS"), reason="built without Python's headers")
def test_a_plugin_in_python_needs_no_package(prefix):
    environment = {**prefix.environment, **python_environment()}
    prefix.lidkit(
        "plugins", "--check", SOURCE / "examples/python-plugin/letters.py", env=environment
    )


def test_a_program_trains_in_memory_and_labels_as_the_command_does(prefix, small_model):
    texts = [SPANISH, "the whale", "la"]
    first, *rows = prefix.run(prefix.build_program("label.c"), small_model, *texts).splitlines()
    assert first == "The first text is es."
    expected = prefix.lidkit("detect", "-m", small_model, "--top", 2, input="\n".join(texts))
    assert [row.rsplit("\t", 1)[0] for row in rows] == expected.splitlines()


def test_threads_keep_answering_while_the_model_is_swapped(prefix, small_model, tmp_path):
    served, eight = tmp_path / "served.lidkit", tmp_path / "eight.lidkit"
    prefix.lidkit("train", SOURCE / "examples/naive-bayes/eight-languages.ini", "-o", eight)
    shutil.copy(small_model, served)
    command = ["timeout", "60", prefix.build_program("swap.c"), served, GERMAN, SPANISH]
    pipes = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.PIPE)
    with subprocess.Popen(command, env=prefix.environment, text=True, **pipes) as server:

        def replace_with(contents):
            (tmp_path / "next").write_bytes(contents)
            (tmp_path / "next").rename(served)
            print(file=server.stdin, flush=True)

        def answers():
            return [server.stdout.readline() for _ in range(4)]

        for _ in range(5):
            assert answers() == ["en es\n"] * 4
            replace_with(eight.read_bytes())
            assert answers() == ["de es\n"] * 4
            replace_with(eight.read_bytes()[:-1])
            assert "served.lidkit" in server.stderr.readline()
            replace_with(small_model.read_bytes())
        assert answers() == ["en es\n"] * 4
        assert server.communicate() == ("", "")
    assert server.returncode == 0


def test_only_installed_models_are_mapped_and_installing_leaves_them_intact(prefix, small_model):
    program = prefix.build_program("swap.c")

    @contextlib.contextmanager
    def serving(model):
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
        with subprocess.Popen([program, model, SPANISH], env=prefix.environment, **pipes) as server:
            assert server.stdout.readline() == "es\n"
            yield Path(f"/proc/{server.pid}/maps")
            server.communicate()
        assert server.returncode == 0

    link = prefix.root / "lib/lidkit-1/linked.lidkit"
    link.symlink_to(small_model)
    for model in (small_model, "linked"):
        with serving(model) as maps:
            assert small_model.name not in maps.read_text()
    link.unlink()
    with serving("ready") as maps:
        assert "ready.lidkit\n" in maps.read_text()
        prefix.make("install-dist_pluginDATA")
        assert "ready.lidkit (deleted)\n" in maps.read_text()


def test_the_tree_can_be_moved(prefix, small_model):
    moved = Prefix(prefix.root.rename(prefix.folder / "moved"), prefix.folder)
    try:
        assert f"{moved.root}/lib/lidkit-1" in moved.lidkit("plugins", "count")
        assert moved.lidkit("detect", "-m", small_model, input=SPANISH).startswith("es\t")
        if (moved.root / "lib/lidkit-1/ready.lidkit").exists():
            assert moved.lidkit("detect", input=SPANISH).startswith("es\t")
    finally:
        moved.root.rename(prefix.root)
