"""OpenCV, which runs its OpenCL kernels on a UMat and its SIMD code on a NumPy array."""

import os
from collections.abc import Callable
from typing import Any

import numpy as np
from data import random_integers
from launch import Array
from numpy.random import Generator

from .common import Case, CaseFactory, JobSets, import_library

FULL_HD = (1920, 1080)
ULTRA_HD = (3840, 2160)
VGA = (640, 480)
QUARTER_VGA = (320, 240)
AFFINE_TRANSFORM = np.array([[0.9, 0.2, 10], [-0.2, 0.9, 200]])
HOMOGRAPHY = np.array([[1.1, 0.1, -60], [0.05, 1.2, -90], [3e-5, 6e-5, 1]])


def create_case(
    operation: Callable[..., Any],
    channel_count: int = 1,
    dtype: Any = np.uint8,
    size: tuple[int, int] = FULL_HD,
    create_inputs: Callable[[Array], list[Array]] = lambda image: [image],
    tolerance: float = 0.05,
    min_match_fraction: float = 0.98,
) -> CaseFactory:
    """`operation` takes the module cv2, then the arrays that `create_inputs` derives from a smooth random image."""

    def create(rng: Generator) -> Case:
        os.environ.update(OPENCV_OPENCL_DEVICE=":CPU:0", OPENCV_OPENCL_CACHE_ENABLE="0", OPENCV_OPENCL_RAISE_ERROR="1")
        cv = import_library("cv2")
        if not cv.ocl.useOpenCL():
            raise RuntimeError("OpenCV found no OpenCL device of type CPU")
        noise = random_integers(rng, (size[1] // 8, size[0] // 8, channel_count), np.uint8)
        inputs = create_inputs(cv.resize(noise, size, interpolation=cv.INTER_CUBIC).astype(dtype))
        device_inputs = [cv.UMat(array) for array in inputs]
        result: Any = None

        def run() -> None:
            nonlocal result
            result = operation(cv, *device_inputs)
            cv.ocl.finish()

        def run_native() -> Any:
            cv.ocl.setUseOpenCL(False)
            native_result = operation(cv, *inputs)
            cv.ocl.setUseOpenCL(True)
            return native_result

        return Case(run, lambda: result.get(), run_native, tolerance, min_match_fraction)

    return create


def create_frames(image: Array) -> list[Array]:
    """Returns two frames of a scene that moves."""
    return [image, np.roll(image, (1, 2), (0, 1))]


def create_frames_and_points(image: Array) -> list[Array]:
    points = np.mgrid[30 : image.shape[1] - 30 : 20, 30 : image.shape[0] - 30 : 20].T.reshape(1, -1, 2)
    return [*create_frames(image), np.ascontiguousarray(points, np.float32)]


def track_points(cv: Any, previous_frame: Any, next_frame: Any, points: Any) -> Any:
    """Returns the displacement of each point."""
    return cv.subtract(cv.calcOpticalFlowPyrLK(previous_frame, next_frame, points, None)[0], points)


def subtract_background(cv: Any, background: Any, frame: Any) -> Any:
    subtractor = cv.createBackgroundSubtractorMOG2()
    for _ in range(3):
        subtractor.apply(background)
    return subtractor.apply(frame, learningRate=0.01)


SETS: JobSets = {
    "main": {
        "opencv_gaussian": create_case(
            lambda cv, image: cv.GaussianBlur(image, (9, 9), 2), dtype=np.float32, tolerance=0.02
        ),
        "opencv_box": create_case(lambda cv, image: cv.blur(image, (5, 5))),
        "opencv_median": create_case(lambda cv, image: cv.medianBlur(image, 5)),
        "opencv_bilateral": create_case(lambda cv, image: cv.bilateralFilter(image, 7, 30, 3)),
        "opencv_dilate": create_case(lambda cv, image: cv.dilate(image, np.ones((5, 5), np.uint8))),
        "opencv_hsv": create_case(lambda cv, image: cv.cvtColor(image, cv.COLOR_BGR2HSV), 3),
        "opencv_warp": create_case(
            lambda cv, image: cv.warpAffine(image, AFFINE_TRANSFORM, FULL_HD), 4, min_match_fraction=0.95
        ),
        "opencv_pyr_down": create_case(lambda cv, image: cv.pyrDown(image), 3),
        "opencv_canny": create_case(lambda cv, image: cv.Canny(image, 40, 120)),
        "opencv_clahe": create_case(lambda cv, image: cv.createCLAHE().apply(image)),
    },
    "other": {
        "opencv_resize": create_case(lambda cv, image: cv.resize(image, (2560, 1440)), 3),
        "opencv_laplacian": create_case(lambda cv, image: cv.Laplacian(image, cv.CV_32F, ksize=5)),
        "opencv_integral": create_case(
            lambda cv, image: cv.integral(image), size=ULTRA_HD, tolerance=0, min_match_fraction=1
        ),
        "opencv_farneback": create_case(
            lambda cv, *frames: cv.calcOpticalFlowFarneback(*frames, None, 0.5, 3, 13, 3, 5, 1.1, 0),
            size=QUARTER_VGA,
            create_inputs=create_frames,
            min_match_fraction=0.95,
        ),
        "opencv_harris": create_case(
            lambda cv, image: cv.cornerHarris(image, 3, 3, 0.04), dtype=np.float32, tolerance=0.01
        ),
        "opencv_denoise": create_case(
            lambda cv, image: cv.fastNlMeansDenoising(image, None, 20, 7, 11), size=QUARTER_VGA
        ),
        "opencv_histogram": create_case(lambda cv, image: cv.equalizeHist(image), size=ULTRA_HD),
        "opencv_lab": create_case(lambda cv, image: cv.cvtColor(image, cv.COLOR_BGR2Lab), 3),
        "opencv_lucas_kanade": create_case(track_points, size=QUARTER_VGA, create_inputs=create_frames_and_points),
    },
    "holdout": {
        "opencv_filter_2d": create_case(lambda cv, image: cv.filter2D(image, -1, np.eye(7) / 7), dtype=np.float32),
        "opencv_erode": create_case(
            lambda cv, image: cv.erode(image, cv.getStructuringElement(cv.MORPH_ELLIPSE, (7, 7))), 3
        ),
        "opencv_resize_area": create_case(
            lambda cv, image: cv.resize(image, (700, 400), interpolation=cv.INTER_AREA), 4
        ),
        "opencv_yuv": create_case(lambda cv, image: cv.cvtColor(image, cv.COLOR_YUV2BGR_NV12), size=ULTRA_HD),
        "opencv_column_sum": create_case(
            lambda cv, image: cv.reduce(image, 0, cv.REDUCE_SUM), dtype=np.float32, size=ULTRA_HD
        ),
        "opencv_polar": create_case(
            lambda cv, x, y: cv.cartToPolar(x, y)[0], dtype=np.float32, create_inputs=create_frames
        ),
        "opencv_sobel": create_case(lambda cv, image: cv.Sobel(image, cv.CV_16S, 1, 0), 3),
        "opencv_pyr_up": create_case(lambda cv, image: cv.pyrUp(image)),
        "opencv_match_template": create_case(
            lambda cv, image, template: cv.matchTemplate(image, template, cv.TM_CCOEFF_NORMED),
            size=VGA,
            create_inputs=lambda image: [image, image[100:116, 200:216].copy()],
            tolerance=1e-3,
        ),
        "opencv_perspective": create_case(lambda cv, image: cv.warpPerspective(image, HOMOGRAPHY, FULL_HD), 3),
        "opencv_dft": create_case(lambda cv, image: cv.dft(image), 2, np.float32, (1024, 1024)),
        "opencv_background": create_case(subtract_background, 3, size=VGA, create_inputs=create_frames),
        "opencv_transpose": create_case(
            lambda cv, image: cv.transpose(image), 4, size=ULTRA_HD, tolerance=0, min_match_fraction=1
        ),
    },
}
