"""Adds the licences of the bundled libraries to an unpacked wheel: add_licences.py TOOLS WHEEL

TOOLS is the conda environment that the libraries came from.
"""

import json
import re
import shutil
import sys
from pathlib import Path
from typing import NamedTuple


class Package(NamedTuple):
    name: str
    version: str
    licence: str
    texts: list[Path]  # folders of them
    source: str


def list_packages(tools: Path) -> dict[str, Package]:
    """The package that each library comes from, by the library's file name."""
    texts = tools / "share/licenses"
    linear = Package(
        "liblinear", "2.50", "BSD-3-Clause", [texts / "liblinear"], "liblinear-official on PyPI"
    )
    packages = {"liblinear.so": linear}
    records = [json.loads(path.read_text()) for path in tools.glob("conda-meta/*.json")]
    folders = {r["name"]: Path(r["extracted_package_dir"], "info/licenses") for r in records}
    for record in records:
        name, licence = record["name"], record["license"]
        # GCC's packages hold only its exception, and not the GPL that it amends.
        own = [texts / "gcc", folders["make"]] if "GCC-exception" in licence else [folders[name]]
        source = f"conda-forge, build {record['build']}"
        package = Package(name, record["version"], licence, own, source)
        packages |= {Path(file).name: package for file in record["files"] if ".so" in file}
    return packages


def add_licences(tools: Path, wheel: Path) -> None:
    known = list_packages(tools)
    # auditwheel has put a digest into each name.
    names = [re.sub(r"-[0-9a-f]{8}\.", ".", path.name) for path in wheel.glob("*.libs/*")]
    bundled = sorted({known[name].name: known[name] for name in names}.values())

    (info,) = wheel.glob("*.dist-info")
    folder = info / "licenses/bundled"
    for package in bundled:
        for texts in package.texts:
            shutil.copytree(texts, folder / package.name, dirs_exist_ok=True)
    rows = [f"{p.name} {p.version}: {p.licence}; from {p.source}\n" for p in bundled]
    (folder / "README").write_text("".join(rows))

    metadata = (info / "METADATA").read_text()
    (line,) = re.findall("^License-Expression: .*\n", metadata, re.MULTILINE)
    terms = [*line.split(": ")[1].strip().split(" AND "), *(p.licence for p in bundled)]
    terms = [f"({term})" if " OR " in term else term for term in dict.fromkeys(terms)]
    lines = f"License-Expression: {' AND '.join(terms)}\n"
    for path in sorted(folder.rglob("*")):
        if path.is_file():
            lines += f"License-File: {path.relative_to(folder.parent)}\n"
    (info / "METADATA").write_text(metadata.replace(line, lines, 1))


if __name__ == "__main__":
    add_licences(Path(sys.argv[1]), Path(sys.argv[2]))
