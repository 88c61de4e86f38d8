"""PyOpenCL's parallel algorithms and elementwise kernels, against NumPy."""

import functools
from collections.abc import Callable
from typing import Any

import numpy as np
from data import M, random_integers
from launch import Array
from numpy.random import Generator

from .common import Case, JobSets, get_context, get_queue, import_library, upload_array


def create_case(
    values: Array, operation: Callable[[Any], Any], native_operation: Callable[[Array], Any], tolerance: float = 0
) -> Case:
    device_values = upload_array(values)
    result: Any = None

    def run() -> None:
        nonlocal result
        result = operation(device_values)
        get_queue().finish()

    return Case(run, lambda: result.get(), lambda: native_operation(values), tolerance)


def create_keys(rng: Generator, count: int) -> Array:
    return random_integers(rng, count, np.int32, 0, 256)


def create_scan(rng: Generator) -> Case:
    cumsum = import_library("pyopencl.array").cumsum
    return create_case(create_keys(rng, 4 * M), cumsum, lambda values: values.cumsum(dtype=np.int32))


def create_sum(rng: Generator) -> Case:
    sum_values = import_library("pyopencl.array").sum
    return create_case(create_keys(rng, 8 * M), sum_values, lambda values: values.sum(dtype=np.int32))


def create_radix_sort(rng: Generator) -> Case:
    algorithm = import_library("pyopencl.algorithm")
    get_sorter = functools.cache(lambda: algorithm.RadixSort(get_context(), "int *keys", "keys[i]", ["keys"]))
    return create_case(create_keys(rng, M), lambda keys: get_sorter()(keys, key_bits=16)[0][0], np.sort)


def create_filter(rng: Generator) -> Case:
    algorithm = import_library("pyopencl.algorithm")

    def filter_values(values: Any) -> Any:
        selected, count, _ = algorithm.copy_if(values, "ary[i] > 100")
        return selected[: count.get().item()]

    return create_case(create_keys(rng, 4 * M), filter_values, lambda values: values[values > 100])


def create_bitonic_sort(rng: Generator) -> Case:
    sorter = import_library("pyopencl.bitonic_sort").BitonicSort(get_context())
    return create_case(rng.random(M // 4, np.float32), lambda keys: sorter(keys.copy())[0], np.sort)


def create_math(dtype: Any, formula: Callable[[Any, Any], Any], tolerance: float, rng: Generator) -> Case:
    """`formula` takes a module of math functions and an array. Each of its operations is one kernel."""
    clmath = import_library("pyopencl.clmath")
    values = rng.uniform(0.1, 10, 2 * M).astype(dtype)
    return create_case(values, functools.partial(formula, clmath), functools.partial(formula, np), tolerance)


def compute_moments(samples: Array) -> Array:
    """Returns the mean, the mean square and the mean product of adjacent samples, for each quarter of `samples`."""
    return (
        np.array([[part.sum(), part @ part, part[1:] @ part[:-1]] for part in np.split(samples, 4)]) * 4 / samples.size
    )


def create_random(rng: Generator) -> Case:
    """NumPy's Philox is a different variant, so the results are the moments of the samples."""
    generator = import_library("pyopencl.clrandom").PhiloxGenerator(get_context(), seed=1)
    native_generator, samples = Generator(np.random.Philox(1)), np.zeros(4 * M, np.float32)
    device_samples = upload_array(samples)
    return Case(
        lambda: generator.fill_normal(device_samples).wait(),
        lambda: compute_moments(device_samples.get()),
        lambda: compute_moments(native_generator.standard_normal(dtype=np.float32, out=samples)),
        0.01,
    )


SETS: JobSets = {
    "main": {
        "pyopencl_scan": create_scan,
        "pyopencl_sum": create_sum,
        "pyopencl_sort": create_radix_sort,
        "pyopencl_filter": create_filter,
    },
    "other": {
        "pyopencl_math_float": functools.partial(
            create_math, np.float32, lambda math, x: math.sin(x) * math.exp(-x) + math.log(x), 1e-5
        ),
        "pyopencl_bitonic_sort": create_bitonic_sort,
        "pyopencl_random": create_random,
    },
    "holdout": {
        "pyopencl_math_double": functools.partial(
            create_math, np.float64, lambda math, x: math.tanh(x) * math.cos(x) + x**1.7, 1e-12
        ),
    },
}
