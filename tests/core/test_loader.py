"""A plugin that cannot be used is reported with the true cause and the folders searched."""

import re

import pytest
from toolchain import build_module

SOUND = """
    #include <lidkit/plugin.h>
    BEFORE
    static gboolean predict(const void *self, const LkCall *call, LkScores *out, GError **error)
    {
        (void)self, (void)error, BODY;
        memset(out->probabilities, 0, out->count * out->labels->count * sizeof(float));
        lk_scores_normalize(out, call->label_weights);
        return TRUE;
    }
    LK_PLUGIN(.kind = LK_CLASSIFIER, .name = "mine", .summary = "SUMMARY", .predict = predict);
"""


def build(lidkit, folder, *flags, before="", body="(void)0", summary="mine"):
    text = SOUND.replace("BEFORE", before).replace("BODY", body).replace("SUMMARY", summary)
    source = lidkit.write(f"{folder}/mine.c", text)
    return build_module(source, source.with_suffix(".so"), *flags)


@pytest.fixture
def refusal(lidkit):
    """The message for a config that names a plugin. It must say where lidkit looked."""
    lidkit.write("train.tsv", "label\ttext\nen\tyes\nde\tja\n")
    lidkit.environment["LIDKIT_PLUGIN_PATH"] = "listed"

    def message(name="mine"):
        config = lidkit.write("a.ini", f"[data]\ntrain=train.tsv\n[classifier c]\nplugin={name}\n")
        text = lidkit.error("train", config, "-o", "model", "--plugin-path", "given")
        assert "[classifier c] plugin" in text
        assert f"searched given, listed, {lidkit.build}/.libs/lidkit-1" in text
        return text

    return message


def test_a_missing_plugin_gets_the_nearest_name(refusal):
    assert "unknown plugin 'naive-base'; did you mean 'naive-bayes'?" in refusal("naive-base")


def test_another_abi_version(lidkit, refusal):
    build(lidkit, "given", before="#undef LK_ABI_VERSION\n#define LK_ABI_VERSION 2")
    assert "given/mine.so was built for ABI version 2, and this lidkit has version 1" in refusal()


def test_a_missing_function_is_found_before_it_is_called(lidkit, refusal):
    build(lidkit, "listed", before="void lk_from_the_future(void);", body="lk_from_the_future()")
    message = refusal()
    assert "listed/mine.so cannot be linked" in message
    assert "lk_from_the_future" in message


def test_a_missing_library_is_named(lidkit, refusal):
    library = lidkit.folder / "libgone.so"
    build_module(lidkit.write("gone.c", "void gone(void) {}"), library)
    build(lidkit, "given", f"-L{lidkit.folder}", "-lgone", before="void gone(void);", body="gone()")
    library.unlink()
    assert re.search("cannot be linked: .*libgone.so: .*No such file", refusal())


def test_files_that_are_not_plugins(lidkit, refusal):
    module = lidkit.write("given/mine.so", "not a module " * 10)
    assert re.search("invalid ELF header|Exec format error", refusal())
    build_module(lidkit.write("plain.c", "int plain;"), module)
    assert "has no LK_PLUGIN()" in refusal()


def test_a_renamed_file_is_refused_and_listed(lidkit, refusal):
    module = build(lidkit, "given")
    module.rename(module.with_name("yours.so"))
    assert "calls itself 'mine', so its file must be mine.so" in refusal("yours")
    (rejected,) = lidkit.json("plugins", "--plugin-path", "given")["rejected"]
    assert rejected["path"] == "given/yours.so"


def test_the_flag_comes_before_the_variable_and_the_current_folder_is_never_searched(lidkit):
    def summary(*flags):
        return lidkit.json("plugins", "mine", *flags)["plugins"][0]["summary"]

    for folder in ("given", "listed"):
        build(lidkit, folder, summary=folder)
    lidkit.environment["LIDKIT_PLUGIN_PATH"] = "nowhere:listed"
    assert summary("--plugin-path", "given") == "given"
    assert summary() == "listed"
    lidkit.environment["LIDKIT_PLUGIN_PATH"] = ":"
    assert "unknown plugin" in lidkit.error("plugins", "mine", cwd=lidkit.folder / "given")


def test_a_plugin_may_state_its_version(lidkit):
    source = SOUND.replace("BEFORE", "").replace("BODY", "(void)0")
    source = lidkit.write("mine.c", source.replace(".predict =", '.version = "1.2", .predict ='))
    build_module(source, source.with_suffix(".so"))
    assert lidkit("plugins", "mine", "--plugin-path", ".").startswith("mine 1.2 (classifier)")
    assert "version" not in lidkit.json("plugins", "count")["plugins"][0]
