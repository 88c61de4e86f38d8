"""Installs packages into directories of the cache. Nothing here needs root or changes the system."""

import getpass
import os
import shlex
import shutil
import subprocess
import tempfile
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

CACHE = Path(os.environ["CLOVE_TOOLS_DIR"])
KEYRING = "/usr/share/keyrings/debian-archive-keyring.gpg"

type Argument = str | Path


def run_command(*command: Argument, cwd: Path | None = None) -> None:
    subprocess.run(command, cwd=cwd, check=True)


def install_once(name: str, recipe: Sequence[str], install: Callable[[Path], object]) -> Path:
    """Returns the directory that `install` fills. It is filled again only if `recipe` changes."""
    directory, description = CACHE / name, "\n".join(recipe)
    marker = directory / "complete"
    if not marker.exists() or marker.read_text() != description:
        print(f"Installing {directory}", flush=True)
        marker.unlink(missing_ok=True)
        install(directory)
        marker.write_text(description)
    return directory


def install_conda_packages(name: str, packages: Sequence[str]) -> Path:
    def install(directory: Path) -> None:
        shutil.rmtree(directory, ignore_errors=True)
        installer = shutil.which("micromamba") or "conda"
        options = ["--yes", "--quiet", "--override-channels", "--channel=conda-forge"]
        run_command(installer, "create", *options, "--prefix", directory, *packages)

    return install_once(name, packages, install)


@contextmanager
def open_apt(suites: Sequence[str], architecture: str) -> Iterator[tuple[list[Argument], Path]]:
    """Yields an apt-get that knows only `suites` of the system's mirror, and the directory that it downloads to."""
    query = ["apt-get", "indextargets", "--no-release-info", "--format", "$(REPO_URI)"]
    mirrors = [uri for uri in subprocess.check_output(query, text=True).split() if uri.endswith("/debian/")]
    if not mirrors:
        raise SystemExit("The emulators and the compiler's sources are Debian packages, but apt has no Debian mirror.")
    with tempfile.TemporaryDirectory() as name:
        state = Path(name)
        for directory in ("lists/partial", "archives/partial"):
            (state / directory).mkdir(parents=True)
        (state / "status").touch()
        lines = [f"{kind} [signed-by={KEYRING}] {mirrors[0]} {s} main\n" for s in suites for kind in ("deb", "deb-src")]
        (state / "sources.list").write_text("".join(lines))
        (state / "apt.conf").write_text(f"""
            #clear APT::Update;
            #clear APT::Architectures;
            APT {{ Architecture "{architecture}"; Default-Release "{suites[-1]}"; Sandbox::User "{getpass.getuser()}"; }};
            Dir::Etc {{ SourceList "{state}/sources.list"; SourceParts "-"; }};
            Dir::State {{ Lists "{state}/lists"; Status "{state}/status"; }};
            Dir::Cache "{state}";
            Debug::NoLocking true;
            """)
        apt: list[Argument] = ["apt-get", "-qq", "-c", state / "apt.conf"]
        run_command(*apt, "update")
        yield apt, state / "archives"


def unpack_debian_packages(root: Path, suites: Sequence[str], architecture: str, packages: Sequence[str]) -> None:
    """Unpacks `packages` and their dependencies, preferring the last of `suites`."""
    shutil.rmtree(root, ignore_errors=True)
    (root / "usr/lib").mkdir(parents=True)
    (root / "lib").symlink_to("usr/lib")
    with open_apt(suites, architecture) as (apt, downloads):
        run_command(*apt, "install", "--yes", "--download-only", "--no-install-recommends", *packages)
        for package in downloads.glob("*.deb"):
            contents = subprocess.check_output(["dpkg-deb", "--fsys-tarfile", package])
            subprocess.run(["tar", "--extract", "--keep-directory-symlink", "-C", root], input=contents, check=True)
    for link in [path for path in root.rglob("*") if path.is_symlink() and path.readlink().is_absolute()]:
        target = root / link.readlink().relative_to("/")
        link.unlink()
        link.symlink_to(target)


def relocate_programs(root: Path, programs: Sequence[str]) -> None:
    """Makes `programs` use the dynamic linker and the libraries of `root`, which are newer than the system's."""
    libraries = root / "usr/lib/x86_64-linux-gnu"
    for program in (root / name for name in programs):
        # A program finds its files from the path of the executable, which is the dynamic linker's.
        linker = shutil.copy(libraries / "ld-linux-x86-64.so.2", program.parent)
        original = program.rename(program.with_name(f"{program.name}.original"))
        write_script(program, [linker, "--library-path", libraries, "--argv0", program, original])


def write_script(path: Path, command: Sequence[Argument]) -> Path:
    """Writes a script that appends its arguments to `command`."""
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(f'#!/bin/sh\nexec {shlex.join(map(str, command))} "$@"\n')
    path.chmod(0o755)
    return path
