"""The `lidkit` command, which pip installs and `python -m lidkit` runs."""

import os
import sys


def main() -> None:
    program = os.path.join(os.path.dirname(__file__), "bin", "lidkit")
    os.execv(program, ["lidkit", *sys.argv[1:]])


if __name__ == "__main__":
    main()
