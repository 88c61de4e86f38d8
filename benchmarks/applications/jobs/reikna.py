"""Reikna's computations, against NumPy and SciPy."""

import functools
from collections.abc import Callable
from typing import Any

import numpy as np
from data import M, random_floats
from launch import Array
from numpy.random import Generator

from .common import Case, JobSets, get_queue, import_library


def create_case(
    computation: Any, inputs: list[Array], run_native: Callable[[], Array], tolerance: float = 1e-3
) -> Case:
    """`computation` takes its output, then `inputs`."""
    thread = import_library("reikna.cluda").ocl_api().Thread(get_queue())
    output, device_inputs = thread.empty_like(computation.parameter.output), list(map(thread.to_device, inputs))
    get_compiled = functools.cache(lambda: computation.compile(thread))

    def run() -> None:
        get_compiled()(output, *device_inputs)
        thread.synchronize()

    return Case(run, output.get, run_native, tolerance)


def create_fft(rng: Generator) -> Case:
    signal, fft = random_floats(rng, (1024, 2048), -1, 1).view(np.complex64), import_library("scipy.fft")
    return create_case(import_library("reikna.fft").FFT(signal), [signal], lambda: fft.fft2(signal, workers=-1), 0.01)


def create_transpose(rng: Generator) -> Case:
    matrix = random_floats(rng, (2000, 3000))
    return create_case(import_library("reikna.algorithms").Transpose(matrix), [matrix], matrix.T.copy, 0)


def create_matmul(rng: Generator) -> Case:
    a, b = random_floats(rng, (2, 512, 512))
    return create_case(import_library("reikna.linalg").MatrixMul(a, b), [a, b], lambda: a @ b)


def create_reduction(rng: Generator) -> Case:
    values, algorithms = random_floats(rng, (256, M // 8)), import_library("reikna.algorithms")
    reduction = algorithms.Reduce(values, algorithms.predicate_sum(values.dtype), axes=(1,))
    return create_case(reduction, [values], lambda: values.sum(1), 1e-5)


SETS: JobSets = {
    "other": {"reikna_fft": create_fft, "reikna_transpose": create_transpose},
    "holdout": {"reikna_matmul": create_matmul, "reikna_reduce": create_reduction},
}
