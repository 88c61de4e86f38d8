"""Gathers the licenses of what Rust links into a crate's library: `licenses.py CRATE DIRECTORY TARGET`.

Those of the C and C++ libraries are kept in java/natives/licenses, as the toolchain does not install them.
"""

import json
import re
import shutil
import subprocess
import sys
from pathlib import Path

RUST_DOCS = Path(subprocess.check_output(["rustc", "--print", "sysroot"], text=True).strip()) / "share/doc/rust"
LICENSE_FILE = re.compile(r"(UN)?LICEN[CS]E|COPYING|COPYRIGHT|NOTICE", re.IGNORECASE)


def run_cargo(*arguments: str) -> str:
    return subprocess.check_output(["cargo", *arguments, "--locked", "--quiet"], encoding="utf-8")


def copy_files(files: list[Path], directory: Path) -> None:
    directory.mkdir(parents=True)
    for file in files:
        shutil.copyfile(file, directory / file.name)


def find_standard_texts(expression: str) -> list[Path]:
    """The text of each license in an SPDX expression. One that the toolchain lacks fails the copy."""
    names = set(re.findall(r"[\w.-]+", expression)) - {"AND", "OR", "WITH"}
    return [RUST_DOCS / "licenses" / f"{name}.txt" for name in names]


def main(crate: str, output_directory: Path, target: str) -> None:
    shutil.rmtree(output_directory, ignore_errors=True)
    copy_files([RUST_DOCS / "COPYRIGHT-library.html"], output_directory / "rust-std")
    copy_files(find_standard_texts("GPL-3.0-or-later WITH GCC-exception-3.1"), output_directory / "libstdc++")

    tree = run_cargo(
        "tree", "--package", crate, "--target", target, "--edges", "normal,no-proc-macro", "--prefix", "none"
    )
    linked = {tuple(line.split()[:2]) for line in tree.splitlines()}
    index = []
    for package in json.loads(run_cargo("metadata", "--format-version=1", f"--filter-platform={target}"))["packages"]:
        name, version = package["name"], package["version"]
        if package["source"] and (name, f"v{version}") in linked:
            files = Path(package["manifest_path"]).parent.iterdir()
            packaged_files = [file for file in files if file.is_file() and LICENSE_FILE.match(file.name)]
            copy_files(
                packaged_files or find_standard_texts(package["license"]),
                output_directory / "crates" / f"{name}-{version}",
            )
            index.append("\t".join([name, version, package["license"], ", ".join(package["authors"])]) + "\n")
    (output_directory / "crates/index.tsv").write_text("".join(index), encoding="utf-8")


if __name__ == "__main__":
    main(sys.argv[1], Path(sys.argv[2]), sys.argv[3])
