"""hashcat's benchmark mode, which checks each kernel against a known hash before it measures the hash rate."""

import functools
import shutil
import subprocess

from numpy.random import Generator

from .common import Case, JobSets, MissingLibraryError

HASH_COUNT = 1_000_000
MD5, SHA256 = 0, 1400
TIMEOUT_SECONDS = 50


def measure_hash_rate(hash_type: int) -> float:
    """Returns hashes per second."""
    options = ["--benchmark", "--machine-readable", "--opencl-device-types=1", f"--hash-type={hash_type}"]
    process = subprocess.run(
        ["hashcat", *options], capture_output=True, errors="replace", timeout=TIMEOUT_SECONDS, check=False
    )
    output = process.stdout + process.stderr
    # A line of results starts with the device's index and the hash type, and ends with the hash rate.
    rates = [float(line.split(":")[-1]) for line in output.splitlines() if line.startswith(f"1:{hash_type}:")]
    if process.returncode != 0 or not rates or "self-test failed" in output:
        raise RuntimeError(f"hashcat failed with exit status {process.returncode}: {output.strip()}")
    return rates[0]


def create_case(hash_type: int, _rng: Generator) -> Case:
    """The steady time is that of `HASH_COUNT` hashes at the measured rate."""
    if not shutil.which("hashcat"):
        raise MissingLibraryError("hashcat is not on the PATH. Run: apt-get install hashcat")
    run = functools.partial(measure_hash_rate, hash_type)
    return Case(run, read=lambda: None, run_native=None, measure_steady=lambda: HASH_COUNT / run())


SETS: JobSets = {
    "other": {
        "hashcat_md5": functools.partial(create_case, MD5),
        "hashcat_sha256": functools.partial(create_case, SHA256),
    },
}
