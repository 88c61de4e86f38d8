"""CLBlast through its C API, against the OpenBLAS of NumPy and SciPy."""

import ctypes
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
from data import M, random_floats
from numpy.lib.stride_tricks import sliding_window_view
from numpy.random import Generator

from .common import Case, JobSets, get_handle, get_queue, import_library, load_shared_library, upload_array

ROW_MAJOR, NO_TRANSPOSE, TRANSPOSE, LOWER, NON_UNIT, LEFT, CROSS_CORRELATION = map(
    ctypes.c_int, (101, 111, 112, 122, 131, 141, 151)
)


def bind_routine(name: str, *arguments: Any) -> Callable[[], None]:
    """Returns a function that calls a routine and waits for it.

    In `arguments`, an `int` is a `size_t`, a `float` has the routine's precision, and a device array is a buffer and its
    offset.
    """
    routine, queue = load_shared_library("libclblast.so.1", "libclblast1")[f"CLBlast{name}"], get_queue()

    def convert_argument(argument: Any) -> list[Any]:
        match argument:
            case ctypes.c_int():
                return [argument]
            case int():
                return [ctypes.c_size_t(argument)]
            case float():
                return [ctypes.c_double(argument) if name.startswith("D") else ctypes.c_float(argument)]
        return [get_handle(argument.data), ctypes.c_size_t(0)]

    def run() -> None:
        c_arguments = [value for argument in arguments for value in convert_argument(argument)]
        if status := routine(*c_arguments, ctypes.byref(get_handle(queue)), None):
            raise RuntimeError(f"CLBlast{name} returned status {status}")
        queue.finish()

    return run


def create_gemm(name: str, dtype: Any, n: int, rng: Generator) -> Case:
    a, b = rng.random((n, n), dtype), rng.random((n, n), dtype)
    product = upload_array(np.zeros_like(a))
    operands = (1.0, upload_array(a), n, upload_array(b), n, 0.0, product, n)
    run = bind_routine(name, ROW_MAJOR, NO_TRANSPOSE, NO_TRANSPOSE, n, n, n, *operands)
    return Case(run, product.get, lambda: a @ b)


def create_gemv(transposition: ctypes.c_int, rng: Generator) -> Case:
    n = 4000
    a, x = rng.random((n, n), np.float32), rng.random(n, np.float32)
    y = upload_array(np.zeros_like(x))
    run = bind_routine("Sgemv", ROW_MAJOR, transposition, n, n, 1.0, upload_array(a), n, upload_array(x), 1, 0.0, y, 1)
    return Case(run, y.get, lambda: (a.T if transposition is TRANSPOSE else a) @ x)


def create_dot(rng: Generator) -> Case:
    x, y = random_floats(rng, (2, 16 * M), -1, 1)
    product = upload_array(np.zeros(1, np.float32))
    run = bind_routine("Sdot", x.size, product, upload_array(x), 1, upload_array(y), 1)
    return Case(run, lambda: product.get()[0], lambda: x @ y)


def create_axpy(rng: Generator) -> Case:
    """Accumulates into a copy of `y`, so that every call has the same result."""
    blas = import_library("scipy.linalg.blas")
    x, y = random_floats(rng, (2, 8 * M))
    device_y, result, native_result = upload_array(y), upload_array(y), y.copy()
    copy_y = bind_routine("Scopy", y.size, device_y, 1, result, 1)
    add_x = bind_routine("Saxpy", x.size, 2.0, upload_array(x), 1, result, 1)
    return Case(lambda: (copy_y(), add_x()), result.get, lambda: blas.saxpy(x, blas.scopy(y, native_result), a=2))


def create_syrk(rng: Generator) -> Case:
    blas, n = import_library("scipy.linalg.blas"), 512
    a = random_floats(rng, (n, n))
    product = upload_array(np.zeros_like(a))
    run = bind_routine("Ssyrk", ROW_MAJOR, LOWER, NO_TRANSPOSE, n, n, 1.0, upload_array(a), n, 0.0, product, n)
    return Case(run, product.get, lambda: blas.ssyrk(1, a.T, trans=1).T)


def create_trsm(rng: Generator) -> Case:
    linalg, n = import_library("scipy.linalg"), 512
    a, b = np.tril(random_floats(rng, (n, n)) / n) + np.eye(n, dtype=np.float32), random_floats(rng, (n, n))
    solution = upload_array(b)
    # The solution overwrites the right-hand side.
    copy_b = bind_routine("Scopy", b.size, upload_array(b), 1, solution, 1)
    solve = bind_routine(
        "Strsm", ROW_MAJOR, LEFT, LOWER, NO_TRANSPOSE, NON_UNIT, n, n, 1.0, upload_array(a), n, solution, n
    )
    return Case(
        lambda: (copy_b(), solve()), solution.get, lambda: linalg.solve_triangular(a, b, lower=True, check_finite=False)
    )


def create_im2col(rng: Generator) -> Case:
    image, window, padding, stride, dilation = random_floats(rng, (64, 130, 130)), (3, 3), (0, 0), (1, 1), (1, 1)
    patches = sliding_window_view(image, window, (1, 2)).transpose(0, 3, 4, 1, 2)
    columns = upload_array(np.zeros(patches.shape, np.float32))
    geometry = (*image.shape, *window, *padding, *stride, *dilation)
    return Case(
        bind_routine("Sim2col", CROSS_CORRELATION, *geometry, upload_array(image), columns),
        columns.get,
        patches.copy,
        0,
    )


SETS: JobSets = {
    "main": {
        "clblast_sgemm": partial(create_gemm, "Sgemm", np.float32, 1024),
        "clblast_dgemm": partial(create_gemm, "Dgemm", np.float64, 500),
        "clblast_sgemv": partial(create_gemv, NO_TRANSPOSE),
    },
    "other": {
        "clblast_sdot": create_dot,
        "clblast_sgemv_transposed": partial(create_gemv, TRANSPOSE),
        "clblast_strsm": create_trsm,
    },
    "holdout": {"clblast_saxpy": create_axpy, "clblast_ssyrk": create_syrk, "clblast_sim2col": create_im2col},
}
