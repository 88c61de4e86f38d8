"""Times third-party OpenCL libraries on several drivers and in native code, and prints a Markdown table."""

import argparse
import json
import math
import os
import signal
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

import numpy as np
from cases import CASES, SETS
from compare import VENDORS
from jobs.common import Case, MissingLibraryError

TIMEOUT_SECONDS = 120
STEADY_BUDGET_SECONDS = 1
STEADY_CALL_COUNT = 5
MAX_CALL_COUNT = 1000
CHILD_FLAG = "--child"
MISSING_LIBRARY_STATUS = 77


class Timing(NamedTuple):
    """In seconds. A failed measurement is infinite."""

    steady: float = math.inf
    cold: float = math.inf
    restart: float = math.inf


def time_call(function: Callable[[], object]) -> float:
    start = time.perf_counter()
    function()
    return time.perf_counter() - start


def time_steady_call(function: Callable[[], object]) -> float:
    """Repeats `function` for the time budget, and returns the median duration of the last calls."""
    durations = [time_call(function) for _ in range(STEADY_CALL_COUNT)]
    while sum(durations) < STEADY_BUDGET_SECONDS and len(durations) < MAX_CALL_COUNT:
        durations.append(time_call(function))
    return statistics.median(durations[-STEADY_CALL_COUNT:])


def check_result(case: Case) -> None:
    """Exits if the result of the last run differs from the native result."""
    if not case.run_native:
        return
    actual, expected = np.asarray(case.read()), np.asarray(case.run_native())
    if actual.shape != expected.shape:
        sys.exit(f"wrong result: the shape is {actual.shape}, expected {expected.shape}")
    match_fraction = np.isclose(actual, expected, rtol=case.tolerance, atol=case.tolerance).mean()
    if match_fraction < case.min_match_fraction:
        sys.exit(f"wrong result: {match_fraction:.3%} of the elements match, expected {case.min_match_fraction:.1%}")


def time_in_process(name: str, mode: str) -> dict[str, float]:
    """Returns the fields of `Timing` that `mode` measures. `mode` is cold, restart or native."""
    case = CASES[name](np.random.default_rng(1))
    if mode == "native":
        return {"steady": time_steady_call(case.run_native)} if case.run_native else {}
    fields = {mode: time_call(case.run)}
    if mode == "cold":
        fields["steady"] = case.measure_steady() if case.measure_steady else time_steady_call(case.run)
    check_result(case)
    return fields


def run_child(name: str, mode: str) -> None:
    try:
        print(json.dumps(time_in_process(name, mode)), flush=True)
    except MissingLibraryError as error:
        print(error)
        sys.exit(MISSING_LIBRARY_STATUS)


@contextmanager
def create_environment(library: str) -> Iterator[dict[str, str]]:
    """Yields the environment of a process that sees only the driver `library`, and an empty cache directory."""
    excluded = {"CLOVE_CACHE_DIR", "OCL_ICD_FILENAMES", "POCL_CACHE_DIR", "POCL_KERNEL_CACHE"}
    with tempfile.TemporaryDirectory() as directory:
        Path(directory, "driver.icd").write_text(library)
        yield {name: value for name, value in os.environ.items() if name not in excluded} | {
            "CLOVE_DRIVERS": "none",
            # A driver from conda needs the libraries of its own environment.
            "LD_LIBRARY_PATH": ":".join(str(parent) for parent in Path(library).parents[:2]),
            "OCL_ICD_VENDORS": directory,
            "PYOPENCL_NO_CACHE": "1",
            "PYTHONWARNINGS": "ignore",
            "XDG_CACHE_HOME": directory,
            "XDG_DATA_HOME": directory,
        }


def time_in_subprocess(name: str, mode: str, driver: str, environment: dict[str, str]) -> dict[str, float]:
    """Returns the result of `time_in_process` in a new process. On failure, prints the cause and returns no fields."""
    command = [sys.executable, __file__, CHILD_FLAG, name, mode]
    try:
        child = subprocess.run(
            command, env=environment, capture_output=True, errors="replace", timeout=TIMEOUT_SECONDS, check=False
        )
    except subprocess.TimeoutExpired:
        cause = f"timeout after {TIMEOUT_SECONDS} s"
    else:
        if child.returncode == 0:
            return dict(json.loads(child.stdout.splitlines()[-1]))
        if child.returncode == MISSING_LIBRARY_STATUS:
            raise MissingLibraryError(child.stdout.strip())
        status = signal.strsignal(-child.returncode) if child.returncode < 0 else f"exit status {child.returncode}"
        cause = f"{status}\n{child.stderr.strip()[-600:]}"
    print(f"{name} ({mode}) failed on {driver}: {cause}", file=sys.stderr)
    return {}


def time_driver(name: str, driver: str, library: str) -> Timing:
    with create_environment(library) as environment:
        fields = time_in_subprocess(name, "cold", driver, environment)
        if fields:
            fields |= time_in_subprocess(name, "restart", driver, environment)
    return Timing(**fields)


def time_native(name: str, driver: str, library: str) -> float:
    """Returns the steady time in native code. The driver only serves to create the case."""
    with create_environment(library) as environment:
        return Timing(**time_in_subprocess(name, "native", driver, environment)).steady


def format_time(seconds: float, digit_count: int, placeholder: str = "fails") -> str:
    return f"{seconds * 1e3:.{digit_count}f}" if math.isfinite(seconds) else placeholder


def format_speedup(speedup: float) -> str:
    return f"{speedup:.2f}x" if math.isfinite(speedup) else ""


def print_row(cells: Iterable[str]) -> None:
    print(f"| {' | '.join(cells)} |", flush=True)


def print_summary(label: str, aggregate: Callable[[list[float]], float], rows: list[list[float]], indent: int) -> None:
    """Prints `aggregate` of each column of speed-ups, after `indent` empty cells."""
    columns = [list(filter(math.isfinite, column)) for column in zip(*rows, strict=True)]
    cells = [f"**{format_speedup(aggregate(column))}**" if column else "" for column in columns]
    print_row([f"**{label}**", *[""] * indent, *cells])


def compare_drivers(names: list[str], drivers: dict[str, str]) -> bool:
    """Prints the table, and returns whether the first driver passed every job that was not skipped."""
    time_headings = [f"{column}, ms" for column in (*drivers, "Native", "Cold", "Restart")]
    speedup_headings = ["Speed-up", "Cold speed-up", "Restart speed-up", "Against native"]
    print_row(["Job", *time_headings, *speedup_headings])
    print(f"|---|{'---:|' * (len(time_headings) + len(speedup_headings))}")
    rows, failed = [], []
    for name in names:
        try:
            subject, *peers = timings = [time_driver(name, *driver) for driver in drivers.items()]
            native = time_native(name, *next(iter(drivers.items())))
        except MissingLibraryError as error:
            print(f"{name} skipped: {error}", file=sys.stderr)
            continue
        cells = [name, *(format_time(timing.steady, 2) for timing in timings), format_time(native, 2, "")]
        cells += [format_time(subject.cold, 0), format_time(subject.restart, 0)]
        if math.inf in subject:
            failed.append(name)
            print_row([*cells, *[""] * len(speedup_headings)])
            continue
        best_times = [min(column) for column in zip(Timing(), *peers, strict=True)]
        rows.append([*(best / own for best, own in zip(best_times, subject, strict=True)), native / subject.steady])
        print_row([*cells, *map(format_speedup, rows[-1])])
    if rows:
        print_summary("Geometric mean", statistics.geometric_mean, rows, len(time_headings))
        print_summary("Worst", min, rows, len(time_headings))
    if failed:
        print(f"Failed: {', '.join(failed)}", file=sys.stderr)
    return not failed


def main() -> None:
    if sys.argv[1:2] == [CHILD_FLAG]:
        run_child(*sys.argv[2:])
        return
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("drivers", nargs="+", metavar="NAME=LIBRARY", help="the subject, then its peers")
    parser.add_argument(
        "--only", default="main", help=f"comma-separated jobs and sets ({', '.join(SETS)}; default: main)"
    )
    options = parser.parse_intermixed_args()
    if malformed := [driver for driver in options.drivers if "=" not in driver]:
        parser.error(f"expected NAME=LIBRARY, got {malformed[0]}")
    drivers = dict(driver.split("=", 1) for driver in options.drivers)
    drivers = {name: os.path.abspath(library) if "/" in library else library for name, library in drivers.items()}
    if len(drivers) == 1:
        drivers |= {file.stem: file.read_text().strip() for file in sorted(VENDORS.glob("*.icd"))}
    names = list(dict.fromkeys(name for word in options.only.split(",") for name in SETS.get(word, [word])))
    if unknown := [name for name in names if name not in CASES]:
        parser.error(f"no set or job is named {unknown[0]!r}. The names are: {', '.join([*SETS, *CASES])}")
    sys.exit(not compare_drivers(names, drivers))


if __name__ == "__main__":
    main()
