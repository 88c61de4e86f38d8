"""Times kernels on several OpenCL drivers, checks that their results agree, and prints a Markdown table."""

import argparse
import math
import multiprocessing
import os
import statistics
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from unittest.mock import patch

import numpy as np
from launch import Array, Image, Launch, Local
from workloads import WORKLOADS

SCRIPT_DIRECTORY = Path(__file__).resolve().parent
VENDORS = Path(os.environ.get("OCL_ICD_VENDORS", "/etc/OpenCL/vendors"))
LAUNCH_COUNT = 8
ROUND_COUNT = 2


@dataclass
class Timing:
    """In seconds. `build` is what building and the first launch take beyond a later launch."""

    run: float
    build: float
    result: Array


def find_sources(names: str) -> list[Path]:
    """Returns the kernel files that `names`, a comma-separated list of directories and kernels, selects."""
    requested = set(names.split(","))
    return [path for path in sorted(SCRIPT_DIRECTORY.glob("*/*.cl")) if {path.stem, path.parent.name} & requested]


def create_launch(source: Path) -> Launch:
    launch: Launch = WORKLOADS[source.stem](np.random.default_rng(1))
    return launch


def time_in_process(source: Path, divisor: int, launch_count: int) -> Timing:
    """Runs the first `1 / divisor` of the range, and times `launch_count` launches after the first."""
    import pyopencl as cl  # The loader reads its environment once, so only a fresh process may import it.

    launch, context = create_launch(source), cl.create_some_context(interactive=False)
    queue, copied = cl.CommandQueue(context), cl.mem_flags.COPY_HOST_PTR

    def upload(argument: Any) -> Any:
        match argument:
            case Local(size):
                return cl.LocalMemory(size)
            case Image(pixels):
                kind = cl.channel_type.FLOAT if pixels.dtype == np.float32 else cl.channel_type.UNORM_INT8
                layout = cl.ImageFormat(cl.channel_order.RGBA if pixels.ndim == 3 else cl.channel_order.R, kind)
                return cl.create_image(context, copied, layout, shape=pixels.shape[1::-1], hostbuf=pixels)
            case np.ndarray():
                return cl.Buffer(context, copied, hostbuf=argument)
        return argument

    def launch_and_time(start: float) -> float:
        cl.enqueue_nd_range_kernel(queue, kernel, size, launch.group)
        queue.finish()
        return time.perf_counter() - start

    multiple = launch.group[-1] if launch.group else 1
    size = (*launch.size[:-1], math.ceil(launch.size[-1] / divisor / multiple) * multiple)
    arguments = [upload(argument) for argument in launch.arguments]
    start = time.perf_counter()
    kernel = cl.Kernel(cl.Program(context, source.read_text()).build(), source.stem)
    kernel.set_args(*arguments)
    first = launch_and_time(start)
    output = launch.arguments[launch.output]
    result = np.empty_like(output.pixels if isinstance(output, Image) else output)
    image_region = {"origin": (0, 0), "region": result.shape[1::-1]} if isinstance(output, Image) else {}
    cl.enqueue_copy(queue, result, arguments[launch.output], **image_region)
    run = min((launch_and_time(time.perf_counter()) for _ in range(launch_count)), default=first)
    return Timing(run, first - run, result)


def time_in_subprocess(source: Path, library: str, divisor: int = 1, launch_count: int = LAUNCH_COUNT) -> Timing | None:
    """Times the kernel in a process that sees only one driver, with caches off. Returns None if that fails."""
    with tempfile.TemporaryDirectory() as vendors:
        Path(vendors, "driver.icd").write_text(library)
        environment = {"OCL_ICD_VENDORS": vendors, "POCL_KERNEL_CACHE": "0", "PYOPENCL_NO_CACHE": "1"}
        environment["CLOVE_CACHE_DIR"] = "off"
        # A driver from conda needs the libraries of its own environment.
        environment["LD_LIBRARY_PATH"] = ":".join(
            str(parent) for parent in Path(library).parents if parent.name == "lib"
        )
        # NumPy's own threads would spin while the first launch is timed.
        environment |= {"OPENBLAS_NUM_THREADS": "1", "PYTHONWARNINGS": "ignore"}
        with patch.dict(os.environ, environment), ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
            os.environ.pop("OCL_ICD_FILENAMES", None)
            try:
                return pool.submit(time_in_process, source, divisor, launch_count).result()
            except Exception as error:  # noqa: BLE001 A driver may fail in any way.
                print(f"{source.stem} failed on {library}: {error}", file=sys.stderr)
                return None


def are_results_close(subject: Array, reference: Array, max_mismatch_fraction: float) -> bool:
    if subject.dtype.kind == "f":
        same = np.isclose(subject, reference, rtol=2e-3, atol=2e-4 * float(np.abs(reference).mean(dtype=float)))
    else:
        is_color = subject.dtype == np.uint8 and reference.max() > 1
        same = np.abs(subject.astype(np.int16) - reference) <= 1 if is_color else subject == reference
    return bool(1 - same.mean() <= max_mismatch_fraction)


def compare_drivers(sources: list[Path], drivers: dict[str, str]) -> bool:
    """Prints the table, and returns whether the first driver's results all agree with another's."""
    print(f"| Kernel | {' | '.join(f'{name}, ms' for name in drivers)} | Speed-up | Build, ms | Build speed-up |")
    print(f"|---|{'---:|' * (len(drivers) + 3)}")
    speedups, build_speedups, failed = [], [], []
    for source in sources:
        rounds = [[time_in_subprocess(source, library) for library in drivers.values()] for _ in range(ROUND_COUNT)]
        subject, *peers = columns = [[timing for timing in column if timing] for column in zip(*rounds, strict=True)]
        runs = [min((timing.run for timing in column), default=math.inf) for column in columns]
        builds = [min((timing.build for timing in column), default=math.inf) for column in columns]
        references = [peer[0].result for peer in peers if peer]
        tolerance = create_launch(source).max_mismatch_fraction
        matches = [any(are_results_close(timing.result, peer, tolerance) for peer in references) for timing in subject]
        if len(subject) < ROUND_COUNT or not all(matches):
            failed.append(source.stem)
            continue
        speedups.append(min(runs[1:]) / runs[0])
        build_speedups.append(min(builds[1:]) / builds[0])
        times = " | ".join(f"{run * 1e3:.2f}" if run < math.inf else "fails" for run in runs)
        row = f"| {source.stem} | {times} | {speedups[-1]:.2f}x | {builds[0] * 1e3:.0f} | {build_speedups[-1]:.1f}x |"
        print(row, flush=True)
    if speedups:
        speedup, build_speedup = statistics.geometric_mean(speedups), statistics.geometric_mean(build_speedups)
        print(f"| **Geometric mean** |{' |' * len(drivers)} **{speedup:.2f}x** | | **{build_speedup:.1f}x** |")
    if failed:
        print(f"Failed, or agreed with no other driver: {', '.join(failed)}", file=sys.stderr)
    return not failed


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("drivers", nargs="+", metavar="NAME=LIBRARY", help="the subject, then its peers")
    parser.add_argument("--only", default="main", help="comma-separated directories and kernels (default: main)")
    options = parser.parse_intermixed_args()
    drivers = dict(driver.split("=", 1) for driver in options.drivers)
    if len(drivers) == 1:
        drivers |= {file.stem: file.read_text().strip() for file in sorted(VENDORS.glob("*.icd"))}
    sources = find_sources(options.only)
    if len(drivers) == 1 or not sources:
        parser.error(
            "no other driver is installed or named" if sources else f"no directory or kernel is named {options.only}"
        )
    sys.exit(not compare_drivers(sources, drivers))


if __name__ == "__main__":
    main()
