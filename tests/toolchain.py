"""Compiles C at test time, with the compiler and flags of the build under test."""

import functools
import os
import re
import shlex
import subprocess
import sys

from conftest import BUILD, SOURCE


def output(*command, **options):
    """What a command prints. It must succeed."""
    result = subprocess.run(
        list(map(str, command)), capture_output=True, text=True, check=False, **options
    )
    assert result.returncode == 0, result.stdout + result.stderr
    return result.stdout


@functools.cache
def configured(variable):
    makefile = (BUILD / "Makefile").read_text()
    return shlex.split(re.search(f"^{variable} = ?(.*)", makefile, re.MULTILINE)[1])


def cc(*arguments, **options):
    flags = [*configured("CFLAGS"), *configured("LDFLAGS"), "-O0", "-Wall", "-Wextra", "-Werror"]
    output(*configured("CC"), *flags, *arguments, **options)


def build_module(source, module, *flags):
    """Builds a plugin against the build tree."""
    cc(
        *("-shared", "-fPIC", "-o", module, source, *flags),
        *("-I", SOURCE / "include", *configured("GLIB_CFLAGS")),
        *("-L", BUILD / ".libs", "-llidkit", *configured("GLIB_LIBS"), "-lm"),
    )
    return module


def python_environment():
    """Runs plugins in the tests' own Python, which keeps its memory to the end."""
    return {
        "VIRTUAL_ENV": "",
        "PATH": os.path.dirname(sys.executable) + os.pathsep + os.environ["PATH"],
        "ASAN_OPTIONS": os.environ.get("ASAN_OPTIONS", "") + ":detect_leaks=0",
    }
