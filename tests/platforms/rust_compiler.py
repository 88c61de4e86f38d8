"""Provides a Rust compiler that has a target's standard library."""

import os
import shutil
import subprocess
from pathlib import Path

from packages import install_once, relocate_programs, run_command, unpack_debian_packages, write_script

DEBIAN_SUITES = ["trixie", "trixie-backports"]
DEBIAN_PACKAGES = ["rustc", "rust-src", "rust-clippy"]
# Rust 1.100 stabilized these, and Debian's compiler is one release older.
STABILIZED_FEATURES = "allocator_api"
# A release build needs the bitcode for link-time optimization.
STANDARD_LIBRARY_FLAGS = "-Zforce-unstable-if-unmarked -Cembed-bitcode=yes"


def get_library_directory(rustc: str | Path, triple: str) -> Path:
    return Path(subprocess.check_output([rustc, "--print=target-libdir", f"--target={triple}"], text=True).strip())


def install_debian_compiler(root: Path) -> None:
    unpack_debian_packages(root, DEBIAN_SUITES, "amd64", DEBIAN_PACKAGES)
    relocate_programs(root, ["usr/bin/rustc", "usr/bin/cargo-clippy", "usr/bin/clippy-driver"])


def build_standard_library(root: Path, triple: str, build_directory: Path) -> None:
    rustc, sources = root / "usr/bin/rustc", root / "usr/lib/rustlib/src/rust/library"
    # A shared library would need the target's linker.
    manifest = sources / "std/Cargo.toml"
    manifest.write_text(manifest.read_text().replace('["dylib", "rlib"]', '["rlib"]'))
    subprocess.run(
        ["cargo", "build", "--quiet", "--release", "--target", triple, "--package=sysroot", "--features=backtrace"],
        cwd=sources,
        env=os.environ | {"RUSTFLAGS": STANDARD_LIBRARY_FLAGS, "CARGO_TARGET_DIR": str(build_directory)},
        check=True,
    )
    directory = get_library_directory(rustc, triple)
    shutil.rmtree(directory, ignore_errors=True)
    directory.mkdir(parents=True)
    for file in (build_directory / triple).rglob("lib*-*.r[lm]*"):
        shutil.copy(file, directory)
    if triple.endswith("windows-gnu"):
        for name in ("rsbegin", "rsend"):
            source = sources / f"rtstartup/{name}.rs"
            run_command(rustc, f"--target={triple}", "--emit=obj", "-o", directory / f"{name}.o", source)
    shutil.rmtree(build_directory / triple)
    shutil.rmtree(build_directory / "release")


def select_compiler(triple: str) -> list[str]:
    """Sets the environment up for Cargo to build for `triple`, and returns the options that Cargo needs.

    The compiler on the PATH is used if `rustup target add` has given it the target. Otherwise it is Debian's, with a
    standard library that is compiled from Debian's sources.
    """
    options = ["--locked", f"--target={triple}"]
    if get_library_directory("rustc", triple).is_dir():
        return options
    root = install_once("rust", DEBIAN_SUITES + DEBIAN_PACKAGES, install_debian_compiler)
    # Cargo then prefers this compiler's clippy to the one beside itself.
    write_script(root / "commands/cargo-clippy", [root / "usr/bin/cargo-clippy"])
    os.environ["PATH"] = f"{root}/commands:{os.environ['PATH']}"
    os.environ.update(RUSTC=str(root / "usr/bin/rustc"), RUSTC_BOOTSTRAP="1")
    install_once(
        f"rust/{triple}", [STANDARD_LIBRARY_FLAGS], lambda directory: build_standard_library(root, triple, directory)
    )
    flags = f"-Zcrate-attr=feature({STABILIZED_FEATURES}) -Aunused_features -Astable_features"
    os.environ[f"CARGO_TARGET_{triple.upper().replace('-', '_')}_RUSTFLAGS"] = flags
    return [*options, "--ignore-rust-version"]
