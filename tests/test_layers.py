"""The rules of doc/architecture.md about which code may know of which."""

import graphlib
import os
import re

import pytest
from conftest import BUILD, SOURCE
from toolchain import output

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


def symbols(folders, kind):
    """Pairs of an object file of today's source and a name that it defines or uses."""
    objects = []
    for path in (path for folder in folders for path in sources(folder) if path.suffix == ".c"):
        built = BUILD / path.parent.relative_to(SOURCE)
        places = (built / f"{path.stem}.o", built / ".libs" / f"{path.stem}.o")
        objects += [place for place in places if place.exists()][:1]
    lines = output("nm", "-gA", kind, *objects).splitlines()
    return [(line.split(":")[0], line.split()[-1]) for line in lines]


@pytest.mark.parametrize("folders", [("core", "lib"), ("cli",), ("plugins",)], ids="+".join)
def test_no_files_need_each_other(folders):
    homes = {name: file for file, name in symbols(folders, "--defined-only")}
    needs = {file: set() for file in homes.values()}
    for file, name in symbols(folders, "--undefined-only"):
        if name in homes:
            needs.setdefault(file, set()).add(homes[name])
    assert any(needs.values())
    graphlib.TopologicalSorter(needs).prepare()  # raises, naming the files, on a cycle


def test_the_core_is_small():
    assert sum(path.read_text().count("\n") for path in sources("core")) <= 6000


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
