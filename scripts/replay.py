"""Runs the random kernels that CLOVE_TEST_EXPORT wrote on another OpenCL driver, and compares it with the interpreter.

The driver is the first that the system's ICD loader finds, which OCL_ICD_VENDORS can choose.
"""

import argparse
import ctypes
import re
import struct
import subprocess
import sys
from collections import Counter
from ctypes import byref, c_char_p, c_int, c_size_t, c_uint64, c_void_p
from pathlib import Path

KERNEL_TIMEOUT_SECONDS = 120
MISMATCH_EXIT_CODE = 3
ALL_DEVICES, COPY_HOST_POINTER = c_uint64(0xFFFFFFFF), c_uint64(1 << 5)
FORMATS = {"char": "b", "uchar": "B", "short": "h", "ushort": "H", "int": "i", "uint": "I", "long": "q", "ulong": "Q"}
FORMATS |= {"float": "f", "double": "d"}


class Driver:
    def __init__(self) -> None:
        self.library, platform, self.device = ctypes.CDLL("libOpenCL.so.1"), c_void_p(), c_void_p()
        self.call("GetPlatformIDs", 1, byref(platform), None)
        self.call("GetDeviceIDs", platform, ALL_DEVICES, 1, byref(self.device), None)
        self.context = self.create("Context", None, 1, byref(self.device), None, None)
        self.queue = self.create("CommandQueueWithProperties", self.context, self.device, None)

    def call(self, name: str, *arguments: object) -> None:
        if code := self.library[f"cl{name}"](*arguments):
            sys.exit(f"cl{name} returned {code}")

    def create(self, name: str, *arguments: object) -> c_void_p:
        function, code = self.library[f"clCreate{name}"], c_int()
        function.restype = c_void_p
        handle = function(*arguments, byref(code))
        if code:
            sys.exit(f"clCreate{name} returned {code.value}")
        return c_void_p(handle)


def parse_sizes(text: str) -> ctypes.Array[c_size_t] | None:
    return (c_size_t * 3)(*map(int, text.split("x"))) if text else None


def format_numbers(kind: str, data: bytes) -> list[str]:
    """Returns the numbers as text, in which all NaNs are equal and the two zeros are not."""
    return [repr(number) for (number,) in struct.iter_unpack(FORMATS[kind], data)]


def launch_kernel(driver: Driver, case: Path, source: str) -> dict[str, c_void_p]:
    """Launches the kernel, and returns its buffers by name."""
    program = driver.create("ProgramWithSource", driver.context, 1, byref(c_char_p(source.encode())), None)
    driver.call("BuildProgram", program, 0, None, b"-w -cl-fp32-correctly-rounded-divide-sqrt", None, None)
    kernel, buffers = driver.create("Kernel", program, b"test"), {}
    for index, (name, kind, rest) in enumerate(re.findall(r"^//> (\w+) = (\S+) (.*)", source, re.MULTILINE)):
        value: bytes | None = None
        if "[" in kind:
            data = (case / f"{name}.before").read_bytes()
            buffers[name] = driver.create("Buffer", driver.context, COPY_HOST_POINTER, c_size_t(len(data)), data)
            value = bytes(buffers[name])
        elif kind == "same":
            value = bytes(buffers[rest])
        elif kind != "local":
            value = b"".join(struct.pack(FORMATS[kind], int(word)) for word in rest.split())
        driver.call("SetKernelArg", kernel, index, c_size_t(len(value) if value else int(rest)), value)
    [(size, local, offset)] = re.findall(r"^//> launch test (\S+)(?: local (\S+))? offset (\S+)", source, re.MULTILINE)
    shape = size.count("x") + 1, parse_sizes(offset), parse_sizes(size), parse_sizes(local)
    driver.call("EnqueueNDRangeKernel", driver.queue, kernel, *shape, 0, None, None)
    return buffers


def check_case(case: Path) -> bool:
    driver, source = Driver(), (case / "kernel.cl").read_text()
    buffers = launch_kernel(driver, case, source)
    for name, kind in re.findall(r"^//> expect (\w+) = (\w+)", source, re.MULTILINE):
        expected = (case / f"{name}.after").read_bytes()
        actual = ctypes.create_string_buffer(len(expected))
        byte_range = c_size_t(0), c_size_t(len(expected))
        driver.call("EnqueueReadBuffer", driver.queue, buffers[name], 1, *byte_range, actual, 0, None, None)
        for index, (actual_number, expected_number) in enumerate(
            zip(format_numbers(kind, actual.raw), format_numbers(kind, expected), strict=True)
        ):
            if actual_number != expected_number:
                print(f"{case}: {name}[{index}] is {actual_number}, and the interpreter computed {expected_number}")
                return False
    return True


def run_case(case: Path) -> str:
    """Runs one case in its own process, because some kernels make a driver crash or hang."""
    try:
        status = subprocess.run(
            [sys.executable, __file__, case], timeout=KERNEL_TIMEOUT_SECONDS, check=False
        ).returncode
    except subprocess.TimeoutExpired:
        return "timed out"
    return "crashed" if status < 0 else {0: "agreed", MISMATCH_EXIT_CODE: "differed"}.get(status, "were rejected")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("directory", type=Path, help="the exported directory, or that of one seed in it")
    directory: Path = parser.parse_args().directory
    if (directory / "kernel.cl").exists():
        sys.exit(0 if check_case(directory) else MISMATCH_EXIT_CODE)
    outcomes = {source.parent.name: run_case(source.parent) for source in sorted(directory.glob("*/kernel.cl"))}
    for outcome, count in Counter(outcomes.values()).most_common():
        print(
            f"{count} {outcome}",
            *(seed for seed, seed_outcome in outcomes.items() if seed_outcome == outcome != "agreed"),
        )
    sys.exit(0 if set(outcomes.values()) == {"agreed"} else 1)


if __name__ == "__main__":
    main()
