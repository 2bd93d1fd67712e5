"""The `lidkit` command, which pip installs and `python -m lidkit` runs."""

import os
import sys


def main() -> None:
    program = os.path.join(os.path.dirname(__file__), "bin", "lidkit")
    # Where no virtual environment is active, plugins in Python run in the package's own.
    os.environ["PATH"] = os.pathsep.join([os.path.dirname(sys.executable), *os.get_exec_path()])
    os.execv(program, ["lidkit", *sys.argv[1:]])


if __name__ == "__main__":
    main()
