"""The rules of doc/architecture.md about which code may know of which."""

import graphlib
import os
import re

import pytest
from conftest import BUILD, SOURCE
from toolchain import cc, configured, output

PUBLIC = ("include/lidkit/lidkit.h", "include/lidkit/types.h")
MAY_INCLUDE = {
    "include": (),
    "core": ("include/",),
    "lib": ("include/", "core/"),
    "cli": PUBLIC,
    "python": (*PUBLIC, "include/lidkit/vector.h"),
    "plugins": ("include/lidkit/plugin.h",),
}


def sources(folder):
    paths = sorted((SOURCE / folder).rglob("*.[ch]"))
    assert paths
    return paths


def includes(path):
    """The project's files that `path` includes, relative to the top."""
    for opening, name in re.findall(r'^\s*#\s*include\s*([<"])(.+?)[>"]', path.read_text(), re.M):
        if opening == '"':
            beside = path.parent / name
            yield os.path.relpath(beside if beside.exists() else SOURCE / name, SOURCE)
        elif name.startswith("lidkit/"):
            yield f"include/{name}"


@pytest.mark.parametrize("folder", MAY_INCLUDE)
def test_includes_run_one_way(folder):
    allowed = (f"{folder}/", *MAY_INCLUDE[folder])
    found = [(path.name, name) for path in sources(folder) for name in includes(path)]
    assert [(file, name) for file, name in found if not name.startswith(allowed)] == []


def objects(folders):
    """The object files of today's source."""
    for path in (path for folder in folders for path in sources(folder) if path.suffix == ".c"):
        built = BUILD / path.parent.relative_to(SOURCE)
        # Automake puts a library's name in front where that has flags of its own.
        names = (f"{path.stem}.o", f".libs/{path.stem}.o", f".libs/*_la-{path.stem}.o")
        yield from [place for name in names for place in built.glob(name)][:1]


def symbols(folders, kind):
    """Pairs of an object file and a name that it defines or uses."""
    lines = output("nm", "-gA", kind, *objects(folders)).splitlines()
    return [(line.split(":")[0], line.split()[-1]) for line in lines]


@pytest.mark.parametrize(
    "folders", [("core", "lib"), ("cli",), ("plugins",), ("python",)], ids="+".join
)
def test_no_files_need_each_other(folders):
    if "python" in folders and not configured("PYTHON_CFLAGS"):
        pytest.skip("built without Python's headers")
    homes = {name: file for file, name in symbols(folders, "--defined-only")}
    needs = {file: set() for file in homes.values()}
    for file, name in symbols(folders, "--undefined-only"):
        if name in homes:
            needs.setdefault(file, set()).add(homes[name])
    assert any(needs.values())
    graphlib.TopologicalSorter(needs).prepare()  # raises, naming the files, on a cycle


def test_the_core_is_small():
    assert sum(path.read_text().count("\n") for path in sources("core")) <= 6000


def test_the_core_alone_labels_text(lidkit):
    """Neither the program nor its plugin links the library, so a call into `lib` would fail."""
    headers = ("-I", SOURCE / "include", *configured("GLIB_CFLAGS"))
    source = SOURCE / "tests/include/initials.c"
    only_for_fitting = set(re.findall(r"lk_fit_\w+", source.read_text()))
    weak = lidkit.write("weak.h", "".join(f"#pragma weak {name}\n" for name in only_for_fitting))
    plugin = ("-shared", "-fPIC", "-include", weak, source)
    cc("-o", lidkit.folder / "initials.so", *plugin, *headers)
    lidkit.write("train.tsv", "label\ttext\nde\tja\nen\tyes\n")
    lidkit.write("a.ini", "[data]\ntrain=train.tsv\n[classifier c]\nplugin=initials\n")
    lidkit("train", "a.ini", "-o", "model", "--plugin-path", ".")

    needed = ("GLIB_LIBS", "JANSSON_LIBS", "UTF8PROC_LIBS", "XXHASH_LIBS")
    libraries = [*(flag for name in needed for flag in configured(name)), "-lltdl", "-lm"]
    program = ("-rdynamic", SOURCE / "tests/core/alone.c", *objects(["core"]))
    cc("-o", lidkit.folder / "alone", *program, *headers, *libraries)
    labels = [output("./alone", "model", ".", text, cwd=lidkit.folder) for text in ("jam", "yam")]
    assert labels == ["de\n", "en\n"]


def test_the_library_looks_up_no_plugin_by_name(lidkit):
    names = {plugin["name"] for plugin in lidkit.json("plugins")["plugins"]}
    also_words_of_the_core = {"count", "fasttext", "report", "scores"}
    assert "naive-bayes" in names
    found = [
        (path.name, name)
        for path in sources("core") + sources("lib")
        for name in names - also_words_of_the_core
        if f'"{name}"' in path.read_text()
    ]
    assert found == []


def test_only_the_command_prints_or_exits():
    forbidden = re.compile(
        r"\b(printf|puts|g_print|g_printerr|g_warning|exit|stdout|stderr)\b[(,)]"
    )
    paths = sources("core") + sources("lib") + sources("plugins") + sources("python")
    assert [path.name for path in paths if forbidden.search(path.read_text())] == []
