"""Linux on 64-bit Arm, under QEMU."""

import os
import shlex
import shutil
from collections.abc import Iterator
from pathlib import Path

from emulation import Emulation
from packages import install_conda_packages, install_once, unpack_debian_packages, write_script

COMPILER_PACKAGES = ["gxx_impl_linux-aarch64=15.2", "sysroot_linux-aarch64=2.39"]
ROOT_PACKAGES = ["openjdk-25-jdk-headless"]
LLVM_PACKAGES = ["llvm-22-dev", "zlib1g-dev"]


def install_llvm(prefix: Path) -> None:
    """Arranges Debian's packages as conda-forge does."""
    root = prefix / "root"
    shutil.rmtree(prefix, ignore_errors=True)
    unpack_debian_packages(root, ["trixie"], "arm64", LLVM_PACKAGES)
    shutil.copytree(root / "usr/lib/llvm-22/include", prefix / "include")
    (prefix / "lib").mkdir()
    for archive in [*root.glob("usr/lib/llvm-22/lib/*.a"), *root.glob("usr/lib/aarch64-linux-gnu/libz.a")]:
        archive.move_into(prefix / "lib")
    shutil.rmtree(root)


def register_driver(driver: Path) -> Iterator[str]:
    entry = driver.with_suffix(".icd")
    entry.write_text(str(driver))
    os.environ["OPENCL_VENDOR_PATH"] = str(entry.parent)
    yield "by a file"
    del os.environ["OPENCL_VENDOR_PATH"]


def write_interpreter(path: Path, qemu: Path) -> Path:
    """Writes what QEMU calls to start a program. It emulates every program but those of the host's toolchain."""
    toolchain = shlex.quote(os.environ["LLVM_SYS_221_PREFIX"])
    # The arguments are `-0 NAME PROGRAM ARGUMENT...`.
    path.write_text(f"""#!/bin/sh
        case $3 in {toolchain}/*) shift 2 && exec "$@" ;; esac
        exec {shlex.quote(str(qemu))} "$@"
        """)
    path.chmod(0o755)
    return path


def install_emulation() -> Emulation:
    compiler = install_conda_packages("linux-aarch64/compiler", COMPILER_PACKAGES)
    qemu = install_conda_packages("linux-aarch64/qemu", ["qemu-execve-aarch64=10.2"]) / "bin/qemu-execve-aarch64"
    root = install_once(
        "linux-aarch64/root",
        ROOT_PACKAGES,
        lambda root: unpack_debian_packages(root, ["trixie"], "arm64", ROOT_PACKAGES),
    )
    interpreter = write_interpreter(root.with_name("interpreter"), qemu)
    # QEMU's variables reach the programs that a test starts.
    variables = ["env", f"QEMU_LD_PREFIX={root}", f"QEMU_EXECVE={interpreter}"]
    return Emulation(
        triple="aarch64-unknown-linux-gnu",
        compiler_prefix=compiler / "bin/aarch64-conda-linux-gnu-",
        llvm_prefix=install_once("linux-aarch64/llvm", LLVM_PACKAGES, install_llvm),
        runner=write_script(root.with_name("run"), [*variables, "QEMU_CPU=neoverse-n1", qemu]),
        java=root / "usr/lib/jvm/java-25-openjdk-arm64/bin/java",
        library_name="lib{}.so",
        register_driver=register_driver,
        # QEMU has no seccomp filters.
        skipped_tests=("handlers_are_locked_on_one_thread_and_its_children",),
    )
