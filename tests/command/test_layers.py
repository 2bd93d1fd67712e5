"""The rules of doc/architecture.md about which code may know of which."""

import re
from pathlib import Path

SOURCE = Path(__file__).resolve().parents[2]


def sources(folder):
    paths = sorted((SOURCE / folder).rglob("*.[ch]"))
    assert paths
    return paths


def includes(path):
    """The project's files that `path` includes, relative to the top."""
    for opening, name in re.findall(r'^\s*#\s*include\s*([<"])(.+?)[>"]', path.read_text(), re.M):
        if opening == '"':
            yield str((path.parent / name).resolve().relative_to(SOURCE))
        elif name.startswith("lidkit/"):
            yield f"include/{name}"


def strays(folder, *allowed):
    return [
        (path.name, name)
        for path in sources(folder)
        for name in includes(path)
        if not name.startswith(allowed)
    ]


def test_plugins_use_only_the_plugin_header_and_their_own_code():
    assert strays("plugins", "plugins/", "include/lidkit/plugin.h") == []


def test_the_command_uses_only_the_public_header():
    assert (
        strays("core/cli", "core/cli/", "include/lidkit/lidkit.h", "include/lidkit/types.h") == []
    )


def test_the_core_includes_no_plugin():
    assert strays("core", "core/", "include/") == []


def test_the_core_looks_up_no_plugin_by_name(lidkit):
    names = {plugin["name"] for plugin in lidkit.json("plugins")["plugins"]}
    also_words_of_the_core = {"count", "report", "scores"}
    assert "naive-bayes" in names
    found = [
        (path.name, name)
        for path in sources("core")
        for name in names - also_words_of_the_core
        if f'"{name}"' in path.read_text()
    ]
    assert found == []


def test_only_the_command_prints_or_exits():
    forbidden = re.compile(
        r"\b(printf|puts|g_print|g_printerr|g_warning|exit|stdout|stderr)\b[(,)]"
    )
    paths = [path for path in sources("core") + sources("plugins") if "cli" not in path.parts]
    assert [path.name for path in paths if forbidden.search(path.read_text())] == []
