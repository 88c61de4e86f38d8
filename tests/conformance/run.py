"""Installs test suites that others wrote, and runs them with Clove's ICD as the only OpenCL driver."""

import argparse
import bz2
import json
import os
import re
import shutil
import subprocess
import sys
import tarfile
import tomllib
from collections import Counter
from collections.abc import Callable
from fnmatch import fnmatchcase
from pathlib import Path
from xml.etree import ElementTree

SCRIPT_DIRECTORY = Path(__file__).resolve().parent
ROOT = SCRIPT_DIRECTORY.parent.parent
OUTPUT_DIRECTORY = ROOT / "build/conformance"
PYOPENCL_VERSION = "2026.1.5"
TEST_TIMEOUT_SECONDS = 600

# Each test's name, and "pass", "skip" or the kind of failure.
type Results = dict[str, str]


def run_command(*command: str | Path) -> None:
    subprocess.run(command, check=True, cwd=ROOT)


def install_with_apt(program: str) -> None:
    if not shutil.which(program):
        apt = ["apt-get"] if os.geteuid() == 0 else ["sudo", "apt-get"]
        run_command(*apt, "update")
        run_command(*apt, "install", "--yes", "--no-install-recommends", program, "ocl-icd-libopencl1")


def capture_output(program: str) -> str:
    install_with_apt(program)
    process = subprocess.run([program], stdout=subprocess.PIPE, text=True, check=True, timeout=TEST_TIMEOUT_SECONDS)
    (OUTPUT_DIRECTORY / f"{program}.txt").write_text(process.stdout)
    return process.stdout


def to_result(has_passed: object) -> str:
    return "pass" if has_passed else "fail"


def run_clinfo(_: list[str]) -> Results:
    text = capture_output("clinfo")
    counts = re.findall(r"^Number of (?:platforms|devices) +(\d+)", text, re.MULTILINE)
    return {
        "one device": to_result(counts == ["1", "1"]),
        "device name": to_result(re.search(r"Device Name +Clove", text)),
        # clinfo prints a failed query in angle brackets.
        "queries": to_result(not re.search(r"<.*(error|mismatch|:\d+).*>", text)),
    }


def run_clpeak(_: list[str]) -> Results:
    text = capture_output("clpeak")
    subtests = ["Global memory", "Single-precision", "Double-precision", "Integer compute", "Transfer", "Kernel launch"]
    results = {subtest: to_result(re.search(rf"{subtest}[^:]*: *\d", text)) for subtest in subtests}
    return results | {"errors": to_result(not re.search(r"Tests skipped|Build Log|\(-\d+\)", text))}


def run_piglit(extra: list[str]) -> Results:
    install_with_apt("piglit")
    limit = f"--timeout={TEST_TIMEOUT_SECONDS}"
    run_command("piglit", "run", "--no-concurrency", "--overwrite", limit, *extra, "cl", OUTPUT_DIRECTORY / "piglit")
    results: Results = {}
    report = json.loads(bz2.decompress((OUTPUT_DIRECTORY / "piglit/results.json.bz2").read_bytes()))
    for name, test in report["tests"].items():
        # As in piglit's own summary, a test with subtests counts once for each.
        subtests = {
            f"{name}@{subtest}": result for subtest, result in test["subtests"].items() if subtest != "__type__"
        }
        exited_normally = test["returncode"] in (0, 1)
        results |= subtests if subtests and exited_normally else subtests | {name: test["result"]}
    return results


def run_pyopencl(extra: list[str]) -> Results:
    venv = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / f"clove/pyopencl-{PYOPENCL_VERSION}"
    tests, pip = venv / f"pyopencl-{PYOPENCL_VERSION}/test", venv / "bin/pip"
    package = f"pyopencl=={PYOPENCL_VERSION}"
    if not tests.exists():
        run_command(sys.executable, "-m", "venv", venv)
        run_command(pip, "install", "--quiet", package, "mako", "pytest", "pytest-timeout", "scipy")
        run_command(pip, "download", "--quiet", "--no-deps", "--no-binary=pyopencl", f"--dest={venv}", package)
        with tarfile.open(venv / f"pyopencl-{PYOPENCL_VERSION}.tar.gz") as source:
            source.extractall(venv, filter="data")
    report = OUTPUT_DIRECTORY / "pyopencl.xml"
    report.unlink(missing_ok=True)
    options = ["--quiet", "--tb=short", f"--timeout={TEST_TIMEOUT_SECONDS}", f"--junit-xml={report}"]
    # Its program cache starts empty, so that every kernel is built from source once.
    shutil.rmtree(OUTPUT_DIRECTORY / "cache", ignore_errors=True)
    variables = os.environ | {"PYOPENCL_TEST": "Clove", "XDG_CACHE_HOME": str(OUTPUT_DIRECTORY / "cache")}
    status = subprocess.run([venv / "bin/pytest", *options, *extra], cwd=tests, env=variables, check=False).returncode
    if status not in (0, 1):
        sys.exit(f"pytest stopped with status {status}")
    results: Results = {}
    for case in ElementTree.parse(report).iter("testcase"):
        marks = {mark.tag for mark in case}
        result = "fail" if marks & {"failure", "error"} else "skip" if "skipped" in marks else "pass"
        results[f"{case.attrib['classname']}.{case.attrib['name']}"] = result
    return results


SUITES: dict[str, Callable[[list[str]], Results]] = {
    "clinfo": run_clinfo,
    "clpeak": run_clpeak,
    "piglit": run_piglit,
    "pyopencl": run_pyopencl,
}


def find_unexpected_results(suite: str, results: Results) -> list[str]:
    """Returns the results that known-failures.toml does not list. It cannot list a crash or a timeout."""
    causes = tomllib.loads((SCRIPT_DIRECTORY / "known-failures.toml").read_text()).get(suite, [])
    options = os.environ.get("CLOVE_BUILD_OPTIONS", "").split()
    patterns = [pattern for cause in causes if cause.get("unless") not in options for pattern in cause["tests"]]
    unexpected = [] if "pass" in results.values() else ["no test passed"]
    for name, result in results.items():
        is_listed = any(fnmatchcase(name, pattern) for pattern in patterns)
        if result not in (["fail"] if is_listed else ["pass", "skip"]):
            unexpected.append(f"{result}{', though listed as failing' if is_listed else ''}: {name}")
    return unexpected


def main() -> None:
    parser = argparse.ArgumentParser(prog="./dev conformance", description=__doc__)
    parser.add_argument("suite", nargs="?", choices=SUITES, help="all of them if omitted")
    parser.add_argument("extra", nargs=argparse.REMAINDER, help="options for piglit or pytest, such as a filter")
    arguments = parser.parse_args()
    # With these targets the dependencies have the features that they have in the tests, so that work is shared.
    run_command("cargo", "build", "--locked", "--workspace", "--lib", "--examples")
    (OUTPUT_DIRECTORY / "vendors").mkdir(parents=True, exist_ok=True)
    # A copy, so that building meanwhile does not change what is under test.
    library = shutil.copy(ROOT / "target/debug/libclove_jni.so", OUTPUT_DIRECTORY)
    (OUTPUT_DIRECTORY / "vendors/clove.icd").write_text(f"{library}\n")
    os.environ["OCL_ICD_VENDORS"] = str(OUTPUT_DIRECTORY / "vendors")
    are_all_expected = True
    for suite in [arguments.suite] if arguments.suite else SUITES:
        results = SUITES[suite](arguments.extra)
        print(f"{suite}:", ", ".join(f"{count} {result}" for result, count in Counter(results.values()).most_common()))
        for unexpected_result in find_unexpected_results(suite, results):
            print(f"  {unexpected_result}")
            are_all_expected = False
    sys.exit(0 if are_all_expected else 1)


if __name__ == "__main__":
    main()
