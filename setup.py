"""Builds the Python package: Autotools makes the command, liblidkit and its plugins, which go in
lidkit/bin and lidkit/lib."""

import os
import re
import shutil
import subprocess
import sys
import sysconfig
import tempfile
from pathlib import Path

from setuptools import Extension, setup
from setuptools.command.build_ext import build_ext

SOURCE = Path(__file__).resolve().parent
IS_MACOS = sys.platform == "darwin"
LINK_NAME = "liblidkit.dylib" if IS_MACOS else "liblidkit.so"


def glib_flags(kind: str) -> list[str]:
    return subprocess.check_output(["pkg-config", kind, "glib-2.0"], text=True).split()


def install_runtime(build: Path) -> Path:
    """Builds in `build`, and returns the folder in it that everything is installed under."""
    prefix = build / "staged"

    def run(*command: str | Path) -> None:
        subprocess.run(command, cwd=build, check=True)

    if not (SOURCE / "configure").exists():
        run("autoreconf", "--install", SOURCE)
    flags = os.environ.get("CFLAGS", "-O3")
    run(
        SOURCE / "configure",
        f"--prefix={prefix}",
        f"--libdir={prefix}/lib",
        # For a system folder libtool records no search path, which would point outside the package.
        f"LT_SYS_LIBRARY_PATH={prefix}/lib:",
        "--disable-dependency-tracking",
        f"CFLAGS={flags}",
        # For the bridge to plugins in Python, which needs the headers and links nothing.
        f"PYTHON_CFLAGS=-I{sysconfig.get_path('include')}",
        "PYTHON_LIBS=-lm",
    )
    # On macOS a library is otherwise looked for only where it was first installed.
    movable = f"LIBRARY_LDFLAGS=-Wl,-install_name,@rpath/{LINK_NAME}" if IS_MACOS else ""
    make = ["make", *movable.split()]
    run(*make, f"-j{os.cpu_count() or 1}", "runtime")
    run(*make, "install-runtime", "DESTDIR=", "INSTALL_STRIP_FLAG=-s")
    return prefix


def library_name(folder: Path) -> str:
    """The name by which the loader asks for liblidkit."""
    libtool_file = (folder / "liblidkit.la").read_text()
    return LINK_NAME if IS_MACOS else str(re.findall("dlname='(.*)'", libtool_file)[0])


class BuildWithLibrary(build_ext):
    def build_extension(self, extension: Extension) -> None:
        target = Path(self.get_ext_fullpath(extension.name)).parent / "lib"
        shutil.rmtree(target, ignore_errors=True)
        with tempfile.TemporaryDirectory() as build:
            staged = install_runtime(Path(build))
            ignored = shutil.ignore_patterns("*.la")
            shutil.copytree(staged / "lib/lidkit-1", target / "lidkit-1", ignore=ignored)
            library = target / library_name(staged / "lib")
            shutil.copy(staged / "lib" / LINK_NAME, library)
            shutil.copytree(staged / "bin", target.with_name("bin"), dirs_exist_ok=True)
        extension.extra_compile_args = ["-O3", "-fvisibility=hidden", *glib_flags("--cflags")]
        extension.extra_link_args = [str(library), *glib_flags("--libs")]
        super().build_extension(extension)

    def copy_extensions_to_source(self) -> None:
        """For `pip install --editable`."""
        super().copy_extensions_to_source()
        for folder in ("lidkit/bin", "lidkit/lib"):
            # Running programs have these files mapped, so they must not be written into.
            shutil.rmtree(SOURCE / "python" / folder, ignore_errors=True)
            shutil.copytree(Path(self.build_lib, folder), SOURCE / "python" / folder)


setup(
    version=re.findall(r"AC_INIT\(\[lidkit\], \[(.*?)\]", (SOURCE / "configure.ac").read_text())[0],
    ext_modules=[
        Extension(
            "lidkit._lidkit",
            sorted(map(str, Path("python/extension").glob("*.c"))),
            include_dirs=["include"],
            runtime_library_dirs=["@loader_path/lib" if IS_MACOS else "$ORIGIN/lib"],
        )
    ],
    cmdclass={"build_ext": BuildWithLibrary},
    options={"build_ext": {"force": True}},
)
