"""Compares `-clove-check` with Oclgrind: their times, or their verdicts once a barrier is deleted."""

import argparse
import math
import os
import re
import statistics
import sys
import tempfile
from pathlib import Path
from unittest.mock import patch

from compare import Timing, find_sources, time_in_subprocess

OCLGRIND = "/usr/lib/oclgrind/liboclgrind-rt-icd.so"
# Oclgrind would take hours for the whole ranges.
TIMING_DIVISOR = 64


def run_checked(source: Path, library: str, divisor: int, launch_count: int, log: Path) -> Timing | None:
    """Clove fails the launch if it finds anything, and Oclgrind writes to `log`."""
    environment = {"CLOVE_BUILD_OPTIONS": "-clove-check", "OCLGRIND_LOG": str(log)}
    with patch.dict(os.environ, environment | {"OCLGRIND_DATA_RACES": "1", "OCLGRIND_UNINITIALIZED": "1"}):
        return time_in_subprocess(source, library, divisor, launch_count)


def compare_times(sources: list[Path], library: str, directory: Path) -> bool:
    print("| Kernel | Unchecked, ms | Checked, ms | Slowdown | A part: checked, ms | Oclgrind, ms | Speed-up |")
    print(f"|---|{'---:|' * 6}")
    slowdowns, speedups, log = [], [], directory / "log"
    for source in sources:
        unchecked, checked = time_in_subprocess(source, library), run_checked(source, library, 1, 2, log)
        part, peer = (run_checked(source, driver, TIMING_DIVISOR, 1, log) for driver in (library, OCLGRIND))
        if not (unchecked and checked and part):
            return False
        slowdowns.append(checked.run / unchecked.run)
        speedups += [peer.run / part.run] if peer else []
        comparison = f"{peer.run * 1e3:.0f} | {speedups[-1]:.0f}x" if peer else "fails |"
        times = f"{unchecked.run * 1e3:.1f} | {checked.run * 1e3:.1f} | {slowdowns[-1]:.1f}x | {part.run * 1e3:.2f}"
        print(f"| {source.stem} | {times} | {comparison} |", flush=True)
    slowdown, speedup = statistics.geometric_mean(slowdowns), statistics.geometric_mean(speedups or [math.nan])
    print(f"| **Geometric mean** | | | **{slowdown:.1f}x** | | | **{speedup:.0f}x** |")
    return True


def compare_verdicts(sources: list[Path], library: str, directory: Path) -> bool:
    """Returns whether Clove fails every launch in which Oclgrind finds a race."""
    print(
        "| Kernel | Line of the deleted barrier | Clove fails the launch | Oclgrind finds a race |\n|---|---:|---|---|"
    )
    # Oclgrind then runs only the first and the last work-group.
    os.environ["OCLGRIND_QUICK"] = "1"
    has_missed, log = False, directory / "log"
    for source in sources:
        text, mutant = source.read_text(), directory / source.name
        for barrier in re.finditer(r"\bbarrier\(", text):
            mutant.write_text(f"{text[: barrier.start()]}(void)({text[barrier.end() :]}")
            has_failed = run_checked(mutant, library, 1, 0, log) is None
            has_run = run_checked(mutant, OCLGRIND, 1, 0, log) is not None
            has_race = "data race" in log.read_text()
            has_missed |= has_race and not has_failed
            line = text.count("\n", 0, barrier.start()) + 1
            print(
                f"| {source.stem} | {line} | {has_failed} | {has_race if has_run or has_race else 'fails'} |",
                flush=True,
            )
    return not has_missed


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("library")
    parser.add_argument("--only", default="main", help="comma-separated directories and kernels (default: main)")
    parser.add_argument("--verdicts", action="store_true", help="delete each barrier in turn, and compare the verdicts")
    options = parser.parse_args()
    sources = find_sources(options.only)
    if not Path(OCLGRIND).exists() or not sources:
        parser.error(
            "install Debian's package oclgrind" if sources else f"no directory or kernel is named {options.only}"
        )
    with tempfile.TemporaryDirectory() as directory:
        compare = compare_verdicts if options.verdicts else compare_times
        sys.exit(not compare(sources, options.library, Path(directory)))


if __name__ == "__main__":
    main()
