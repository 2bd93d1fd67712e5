"""`make bench`: installs the peers that the chosen scripts declare, then runs each script."""

import ast
import os
import platform
import re
import subprocess
import sys
from pathlib import Path

from harness import BUILD, DATA

HERE = Path(__file__).resolve().parent


def choose_scripts(topics: list[str]) -> list[Path]:
    scripts = {path.stem.removeprefix("bench_"): path for path in sorted(HERE.glob("bench_*.py"))}
    topics = [topic.replace("-", "_") for topic in topics]
    if unknown := [topic for topic in topics if topic not in scripts]:
        sys.exit(f"no benchmark {', '.join(unknown)}; there are {', '.join(scripts)}")
    return [scripts[topic] for topic in topics or scripts]


def declared_peers(script: Path) -> list[str]:
    """The script's top-level list PEERS, read without running it."""
    for statement in ast.parse(script.read_text()).body:
        if isinstance(statement, ast.Assign) and ast.unparse(statement.targets[0]) == "PEERS":
            return list(ast.literal_eval(statement.value))
    return []


def install(python: Path, peer: str) -> str:
    """Installs a peer if it is missing, and names it with its version."""
    pip = [str(python), "-m", "pip", "--disable-pip-version-check"]
    print(f"Installing {peer}", file=sys.stderr)
    subprocess.run([*pip, "install", "--quiet", peer], check=False)
    name = re.split(r"[^\w.-]", peer)[0]
    shown = subprocess.run([*pip, "show", name], capture_output=True, text=True, check=False)
    version = re.search(r"^Version: (.*)", shown.stdout, re.MULTILINE)
    return f"{name} {version[1] if version else '(did not install)'}"


def describe_machine() -> str:
    model = re.search(r"^model name\s*: (.*)", Path("/proc/cpuinfo").read_text(), re.MULTILINE)
    memory = os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES") / 2**30
    return (
        f"{model[1] if model else platform.machine()}, {len(os.sched_getaffinity(0))} cores, "
        f"{memory:.0f} GiB, {platform.freedesktop_os_release()['PRETTY_NAME']}"
    )


def main() -> None:
    scripts = choose_scripts(sys.argv[1:])
    if not DATA.is_dir():
        sys.exit(f"{DATA} is missing: set LIDKIT_DATA to the folder of real corpora")
    environment = Path(os.environ.get("BENCH_VENV") or BUILD / "bench-venv").resolve()
    python = environment / "bin" / "python"
    if not python.exists():
        subprocess.run([sys.executable, "-m", "venv", environment], check=True)
    wanted = sorted({peer for script in scripts for peer in declared_peers(script)})
    peers = [install(python, peer) for peer in wanted]

    print(f"Machine: {describe_machine()}.\nPeers: {', '.join(peers) or 'none'}.", flush=True)
    failed = [script.name for script in scripts if subprocess.call([python, script]) != 0]
    if failed:
        sys.exit(f"failed: {', '.join(failed)}")


if __name__ == "__main__":
    main()
