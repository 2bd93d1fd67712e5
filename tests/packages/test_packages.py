"""Each source package builds and installs without privileges, and works with its source deleted.

The git clone is of the last commit, not of the working tree.
"""

import os
import shutil
import subprocess
import sys

import pytest
from conftest import SOURCE
from user import GERMAN, new_user

FLAGS = "$(PKG_CONFIG_PATH=prefix/lib/pkgconfig pkg-config --cflags --libs lidkit)"


def clone(user):
    subprocess.run(["git", "clone", "-q", SOURCE.as_uri(), user.folder / "source"], check=True)
    user.take(user.folder)


def use_installed_tree(user):
    """Deletes the source, and builds and runs the examples against `prefix`."""
    user.shell("cp -r source/examples . && rm -rf source")
    user.build_example_plugins(FLAGS)
    printed = user.shell(
        f"""
        prefix/bin/lidkit run examples/plugin/plugins.ini --plugin-path .
        cc -o label examples/embed/label.c {FLAGS} -Wl,-rpath,"$PWD/prefix/lib"
        ./label - "{GERMAN}"
        """
    )
    assert "Coverage" in printed
    assert "The first text is de." in printed
    assert (user.folder / "prefix/share/bash-completion/completions/lidkit").is_file()


@pytest.fixture(scope="module")
def installer():
    """Has installed the tarball, and built the example plugins against it."""
    with new_user() as user:
        shutil.copy(os.environ["LIDKIT_TARBALL"], user.folder / "lidkit.tar.gz")
        user.shell(
            """
            mkdir source && tar -xf lidkit.tar.gz -C source --strip-components=1 && cd source
            ./configure --prefix="$OLDPWD/prefix" && make -j"$(nproc)" && make install
            """
        )
        use_installed_tree(user)
        yield user


def test_quickstart_in_a_git_clone_and_again_with_a_prefix():
    with new_user() as user:
        clone(user)
        assert "Next, try" in user.shell("source/quickstart")
        user.shell('CONFIGURE_FLAGS="--prefix=$PWD/prefix" source/quickstart')
        user.shell("make -C source/build install")
        use_installed_tree(user)


def test_pip_from_a_git_url(installer):
    clone(installer)
    installer.shell(
        """
        "$python" -m venv venv
        venv/bin/pip wheel "git+file://$PWD/source"
        rm -rf source prefix/lib/liblidkit*
        venv/bin/pip install lidkit-*.whl scikit-learn
        """,
        python=sys.executable,
    )
    (wheel,) = installer.folder.glob("lidkit-*.whl")
    installer.assert_package_works(wheel, installer.folder / "prefix/lib/lidkit-1")
    installer.run_a_python_plugin_in_the_command()
