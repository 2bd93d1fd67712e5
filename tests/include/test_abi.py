"""What the library exports, and that a plugin of ABI version 1 still works."""

import re

from conftest import BUILD, SOURCE
from toolchain import build_module, cc, configured, output

FROZEN = (SOURCE / "tests/include/plugin-1.h").read_text()
PROTOTYPE = re.compile(r"^LK_API [^;=]*?\b(lk_\w+)\([^;]*;", re.MULTILINE)

# A plugin meets these only alone and by pointer, so they may grow at their end.
MAY_GROW = {"LkPlugin", "LkCall", "LkOutcome", "LkFit", "LkLoad", "LkShape", "LkExamples"}


def exports(module):
    names = output("nm", "-D", "--defined-only", "--format=just-symbols", module).split()
    return set(names) - {"_init", "_fini"}  # musl's start files export these


def test_the_library_exports_what_its_headers_declare_and_only_lk_names():
    headers = "".join(path.read_text() for path in (SOURCE / "include/lidkit").glob("*.h"))
    assert exports(BUILD / ".libs/liblidkit.so") == set(PROTOTYPE.findall(headers))


def test_a_bundled_plugin_exports_one_name():
    for module in (BUILD / "plugins/.libs").glob("*.so"):
        names = {name for name in exports(module) if not name.startswith("__odr_asan")}
        assert names == {"lk_plugin"}, module


def test_a_plugin_built_against_the_frozen_header_answers(lidkit):
    module = build_module(SOURCE / "tests/include/initials.c", lidkit.folder / "initials.so")
    lidkit("plugins", "--check", module)
    lidkit.write("train.tsv", "label\ttext\nde\tja\nde\tjetzt\nen\tjust\nen\tyes\n")
    lidkit.write("a.ini", "[data]\ntrain=train.tsv\n[classifier c]\nplugin=initials\nalpha=0.5\n")
    lidkit("train", "a.ini", "-o", "model", "--plugin-path", ".")
    answers = lidkit("detect", "-m", "model", "--plugin-path", ".", stdin="jam\nyam\n")
    assert answers == "de\t0.6250\nen\t0.7500\n"  # 2.5 / 4 and 1.5 / 2


def layout_claims():
    """C expressions that compare today's declarations with the frozen ones, renamed Old..."""
    for body, name in re.findall(r"typedef struct \{(.*?)\} (\w+);", FROZEN, re.DOTALL):
        yield f"sizeof({name}) {'>=' if name in MAY_GROW else '=='} sizeof(Old{name})"
        plain = re.sub(r"\(\*(\w+)\)\(.*?\)", r"\1", body, flags=re.DOTALL)
        for member in re.findall(r"(\w+)[,;]", plain):
            yield f"offsetof({name}, {member}) == offsetof(Old{name}, {member})"
            yield f"sizeof(({name} *)0)->{member} == sizeof((Old{name} *)0)->{member}"
    for body in re.findall(r"typedef enum \{(.*?)\}", FROZEN, re.DOTALL):
        for constant in re.findall(r"LK_\w+", body):
            yield f"(int){constant} == (int)Old{constant}"
    yield "LK_ABI_VERSION == 1 && LK_NO_LABEL == OldLK_NO_LABEL"


def test_no_layout_constant_or_signature_has_changed(lidkit):
    prototypes = list(PROTOTYPE.finditer(FROZEN))
    claims = list(layout_claims())
    assert len(prototypes) > 25 and len(claims) > 250
    assert {match[1] for match in prototypes} <= exports(BUILD / ".libs/liblidkit.so")
    lines = [
        "#include <lidkit/plugin.h>",
        *(match[0] for match in prototypes),
        re.sub(r"\b(?=Lk|LK_|lk_)", "Old", FROZEN),
        *(f'_Static_assert({claim}, "{claim}");' for claim in claims),
    ]
    source = lidkit.write("layout.c", "\n".join(lines).encode())
    cc("-fsyntax-only", source, "-I", SOURCE / "include", *configured("GLIB_CFLAGS"))


def test_every_struct_that_grows_is_passed_with_its_size():
    headers = "".join(path.read_text() for path in (SOURCE / "include/lidkit").glob("*.h"))
    growing = {
        match[1]: re.findall(r"Lk(?:Host|Request|ReadOptions) \*(\w+)", match[0])
        for match in PROTOTYPE.finditer(headers)
    }
    wrappers = re.findall(r"^static inline [^{]*?(lk_\w+)_sized\((.*?)\n}", headers, re.M | re.S)
    sized = {name: re.findall(r"LK_ADD_SIZE\((\w+)\)", body) for name, body in wrappers}
    assert sized == {name: structs for name, structs in growing.items() if structs}
    assert re.findall(r"#define (\w+) \1_sized", headers) == list(sized)


def test_a_request_is_read_as_far_as_its_program_knows_it(lidkit):
    program = lidkit.folder / "requests"
    cc(
        *("-o", program, SOURCE / "tests/include/requests.c"),
        *("-I", SOURCE / "include", *configured("GLIB_CFLAGS")),
        *("-L", BUILD / ".libs", "-llidkit", *configured("GLIB_LIBS")),
    )
    assert output(program, env=lidkit.environment).split() == ["und", "und", "de", "und", "und"]
