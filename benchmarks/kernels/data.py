"""Seeded inputs for the workloads."""

from typing import Any

import numpy as np
from launch import Array
from numpy.random import Generator

M = 1 << 20


def random_floats(rng: Generator, shape: Any, low: float = 0, high: float = 1) -> Array:
    return rng.uniform(low, high, shape).astype(np.float32)


def random_integers(rng: Generator, shape: Any, ty: Any, low: int | None = None, high: int | None = None) -> Array:
    """Returns integers from the type's whole range, unless bounds are given."""
    limits = np.iinfo(ty)
    return rng.integers(limits.min if low is None else low, limits.max + 1 if high is None else high, shape, ty)


def to_row_offsets(lengths: Array) -> Array:
    """Returns the offset of each row, followed by the end of the last."""
    return np.concatenate([[0], lengths.cumsum()]).astype(np.int32)


def random_banded_columns(rng: Generator, row_offsets: Array, band: int) -> Array:
    """Returns a column for each entry of the rows, near the diagonal."""
    row_count = len(row_offsets) - 1
    diagonal = np.repeat(np.arange(row_count), np.diff(row_offsets))
    return ((diagonal + rng.integers(0, band, row_offsets[-1])) % row_count).astype(np.int32)
