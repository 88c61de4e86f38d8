"""The description of a job, and access to the libraries and the OpenCL device."""

import ctypes
import functools
import importlib
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from launch import Array
from numpy.random import Generator


@dataclass
class Case:
    # Runs the job through OpenCL and waits for it. The first call builds the kernels.
    run: Callable[[], object]
    # Returns the result of the last run.
    read: Callable[[], Any]
    # Runs the job in native code and returns its result. None if `run` checks its own result.
    run_native: Callable[[], Any] | None
    # Both absolute and relative.
    tolerance: float = 1e-3
    min_match_fraction: float = 1
    # Returns the steady time in seconds, for a job whose `run` includes the start of a process.
    measure_steady: Callable[[], float] | None = None


type CaseFactory = Callable[[Generator], Case]
type JobSets = dict[str, dict[str, CaseFactory]]


class MissingLibraryError(Exception):
    """A job's library is not installed. The message says how to install it."""


def import_library(module: str) -> Any:
    try:
        return importlib.import_module(module)
    except ModuleNotFoundError as error:
        raise MissingLibraryError(
            f"{error.name} is not installed. Run: pip install --requirement benchmarks/applications/requirements.txt"
        ) from error


def load_shared_library(file_name: str, debian_package: str) -> ctypes.CDLL:
    try:
        return ctypes.CDLL(file_name)
    except OSError as error:
        raise MissingLibraryError(f"cannot load {file_name}. Run: apt-get install {debian_package}") from error


@functools.cache
def get_context() -> Any:
    """Returns the process's context. Intel's runtime invalidates a context that only a queue refers to."""
    return import_library("pyopencl").create_some_context(interactive=False)


@functools.cache
def get_queue() -> Any:
    return import_library("pyopencl").CommandQueue(get_context())


def upload_array(array: Array) -> Any:
    return import_library("pyopencl.array").to_device(get_queue(), array)


def get_handle(opencl_object: Any) -> ctypes.c_void_p:
    """Returns the C handle of a PyOpenCL object."""
    return ctypes.c_void_p(opencl_object.int_ptr)
