"""The CLIJ kernels of pyclesperanto-prototype, against SciPy's ndimage."""

from collections.abc import Callable
from typing import Any

import numpy as np
from data import random_floats
from launch import Array
from numpy.random import Generator

from .common import Case, CaseFactory, JobSets, import_library


def create_case(
    shape: tuple[int, ...], operation: Callable[[Any, Any], Any], native_operation: Callable[[Any, Array], Array]
) -> CaseFactory:
    """Each operation takes its library's module and a random image."""

    def create(rng: Generator) -> Case:
        cle, ndimage = import_library("pyclesperanto_prototype"), import_library("scipy.ndimage")
        image = random_floats(rng, shape)
        device_image = cle.push(image)
        result: Any = None

        def run() -> None:
            nonlocal result
            result = operation(cle, device_image)
            cle.get_device().queue.finish()

        return Case(run, lambda: cle.pull(result), lambda: native_operation(ndimage, image))

    return create


def compute_gradient_magnitude(ndimage: Any, image: Array) -> Array:
    return np.hypot(ndimage.sobel(image, 0, mode="nearest"), ndimage.sobel(image, 1, mode="nearest"))


SETS: JobSets = {
    "other": {
        "clesperanto_gaussian": create_case(
            (64, 128, 128),
            lambda cle, image: cle.gaussian_blur(image, None, 2, 2, 2),
            lambda ndimage, image: ndimage.gaussian_filter(image, 2, mode="nearest"),
        ),
        "clesperanto_median": create_case(
            (512, 512),
            lambda cle, image: cle.median_box(image, None, 1, 1),
            lambda ndimage, image: ndimage.median_filter(image, 3, mode="nearest"),
        ),
    },
    "holdout": {
        "clesperanto_maximum": create_case(
            (64, 128, 128),
            lambda cle, image: cle.maximum_box(image, None, 2, 2, 2),
            lambda ndimage, image: ndimage.maximum_filter(image, 5, mode="nearest"),
        ),
        "clesperanto_sobel": create_case((2048, 2048), lambda cle, image: cle.sobel(image), compute_gradient_magnitude),
    },
}
