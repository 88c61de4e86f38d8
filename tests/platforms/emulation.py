"""What the tests need to know about a platform that they cross-build for."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Emulation:
    triple: str
    compiler_prefix: Path
    """The path of GCC, without `gcc`."""
    llvm_prefix: Path
    runner: Path
    """Runs the platform's program that is its first argument."""
    java: Path
    library_name: str
    """The format of a shared library's file name."""
    register_driver: Callable[[Path], Iterator[str]]
    """Registers a driver in each way in turn, and yields the description of that way."""
    skipped_tests: tuple[str, ...] = ()
    """The Rust tests that need something that the emulator lacks."""
