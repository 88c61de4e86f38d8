"""The kernels that tinygrad generates for its OpenCL back end, against NumPy."""

import os
from collections.abc import Callable
from typing import Any

import numpy as np
from data import random_floats
from launch import Array
from numpy.lib.stride_tricks import sliding_window_view
from numpy.random import Generator

from .common import Case, CaseFactory, JobSets, import_library


def create_case(
    operation: Callable[..., Any],
    native_operation: Callable[..., Array],
    *shapes: tuple[int, ...],
    tolerance: float = 1e-3,
) -> CaseFactory:
    """Both operations take one random tensor for each of `shapes`."""

    def create(rng: Generator) -> Case:
        os.environ.update(DEV="CL", CACHELEVEL="0")
        tinygrad = import_library("tinygrad")
        inputs = [random_floats(rng, shape, -1, 1) for shape in shapes]
        tensors = [tinygrad.Tensor(array, device="CL").realize() for array in inputs]
        # From its third call, TinyJit replays the launches without scheduling them again.
        launch_kernels = tinygrad.TinyJit(lambda *arguments: operation(*arguments).realize())
        result: Any = None

        def run() -> None:
            nonlocal result
            result = launch_kernels(*tensors)
            tinygrad.Device["CL"].synchronize()

        return Case(run, lambda: result.numpy(), lambda: native_operation(*inputs), tolerance)

    return create


def compute_softmax(logits: Array) -> Array:
    exponentials = np.exp(logits - logits.max(-1, keepdims=True))
    return exponentials / exponentials.sum(-1, keepdims=True)


def compute_convolution(images: Array, filters: Array) -> Array:
    patches = sliding_window_view(images, filters.shape[2:], (2, 3))
    return np.einsum("nchwij,ocij->nohw", patches, filters, optimize=True)


def compute_layer_norm(values: Array) -> Array:
    return (values - values.mean(-1, keepdims=True)) / np.sqrt(values.var(-1, keepdims=True) + 1e-5)


SETS: JobSets = {
    "other": {
        "tinygrad_matmul": create_case(lambda a, b: a @ b, np.matmul, (768, 768), (768, 768)),
        "tinygrad_softmax": create_case(lambda logits: logits.softmax(), compute_softmax, (4096, 1000), tolerance=1e-6),
    },
    "holdout": {
        "tinygrad_convolution": create_case(
            lambda images, filters: images.conv2d(filters), compute_convolution, (4, 32, 66, 66), (64, 32, 3, 3)
        ),
        "tinygrad_layer_norm": create_case(lambda values: values.layernorm(), compute_layer_norm, (4096, 1024)),
    },
}
