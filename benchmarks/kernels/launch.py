"""The description of a workload's kernel launch."""

from dataclasses import dataclass
from typing import Any

import numpy as np

type Array = np.ndarray[Any, Any]


@dataclass
class Local:
    size: int


@dataclass
class Image:
    """Rows of pixels, with one channel or four, of bytes or floats."""

    pixels: Array


@dataclass
class Launch:
    size: tuple[int, ...]
    group: tuple[int, ...] | None
    # An array is a buffer.
    arguments: list[Any]
    # The index of the argument that holds the result.
    output: int
    # The fraction of the result that may differ because a rounding difference changes a branch.
    max_mismatch_fraction: float = 0
