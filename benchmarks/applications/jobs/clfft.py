"""clFFT through its C API, against SciPy's FFT."""

import atexit
import ctypes
import functools
import math
from typing import Any

import numpy as np
from numpy.random import Generator

from .common import Case, JobSets, get_context, get_handle, get_queue, import_library, load_shared_library, upload_array

SINGLE_PRECISION, DOUBLE_PRECISION = 1, 2
OUT_OF_PLACE = 2
FORWARD = -1


def create_transform(batch_size: int, shape: tuple[int, ...], dtype: Any, rng: Generator) -> Case:
    """Returns a batch of complex transforms over every dimension of `shape`."""
    library, fft = load_shared_library("libclFFT.so.2", "libclfft2"), import_library("scipy.fft")
    signal = rng.normal(0, math.prod(shape) ** -0.5, (batch_size, *shape, 2)).view(np.complex128)[..., 0].astype(dtype)
    device_signal, spectrum, queue = upload_array(signal), upload_array(np.zeros_like(signal)), get_queue()

    def call_function(name: str, *arguments: Any) -> None:
        if status := library[name](*arguments):
            raise RuntimeError(f"{name} returned status {status}")

    @functools.cache
    def get_plan() -> ctypes.c_size_t:
        plan, lengths = ctypes.c_size_t(), (ctypes.c_size_t * len(shape))(*reversed(shape))
        call_function("clfftSetup", None)
        atexit.register(call_function, "clfftTeardown")
        call_function("clfftCreateDefaultPlan", ctypes.byref(plan), get_handle(get_context()), len(shape), lengths)
        call_function("clfftSetPlanPrecision", plan, SINGLE_PRECISION if dtype == np.complex64 else DOUBLE_PRECISION)
        call_function("clfftSetPlanBatchSize", plan, ctypes.c_size_t(batch_size))
        call_function("clfftSetResultLocation", plan, OUT_OF_PLACE)
        return plan

    def run() -> None:
        queues, inputs, outputs = (
            ctypes.byref(get_handle(item)) for item in (queue, device_signal.data, spectrum.data)
        )
        call_function("clfftEnqueueTransform", get_plan(), FORWARD, 1, queues, 0, None, None, inputs, outputs, None)
        queue.finish()

    return Case(run, spectrum.get, lambda: fft.fftn(signal, axes=range(1, signal.ndim), workers=-1), 1e-4)


SETS: JobSets = {
    "other": {"clfft_1d": functools.partial(create_transform, 2048, (1024,), np.complex64)},
    "holdout": {"clfft_2d_double": functools.partial(create_transform, 1, (600, 1000), np.complex128)},
}
