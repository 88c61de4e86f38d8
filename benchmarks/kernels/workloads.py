"""The arguments and sizes with which each kernel is timed."""

from collections.abc import Callable

import numpy as np
from data import M, random_banded_columns, random_floats, random_integers, to_row_offsets
from launch import Image, Launch, Local
from numpy import float16 as f16
from numpy import float32 as f32
from numpy import float64 as f64
from numpy import int8 as i8
from numpy import int16 as i16
from numpy import int32 as i32
from numpy import int64 as i64
from numpy import uint8 as u8
from numpy import uint16 as u16
from numpy import uint32 as u32
from numpy import uint64 as u64
from numpy import zeros
from numpy.random import Generator

WORKLOADS: dict[str, Callable[[Generator], Launch]] = {}


def workload(create_launch: Callable[[Generator], Launch]) -> None:
    WORKLOADS[create_launch.__name__] = create_launch


@workload
def saxpy(rng: Generator) -> Launch:
    n = 16 * M
    return Launch((n,), (256,), [random_floats(rng, n), random_floats(rng, n), zeros(n, f32), f32(2), i32(n)], 2)


@workload
def mandelbrot(_: Generator) -> Launch:
    return Launch((1024, 1024), None, [zeros(M, i32), i32(1024), i32(1024), i32(256)], 0, max_mismatch_fraction=0.01)


@workload
def black_scholes(rng: Generator) -> Launch:
    n = 4 * M
    options = [random_floats(rng, n, 5, 30), random_floats(rng, n, 1, 100), random_floats(rng, n, 0.25, 10)]
    return Launch((n,), None, [*options, zeros(n, f32), f32(0.02), f32(0.3)], 3)


@workload
def nbody(rng: Generator) -> Launch:
    n = 8192
    return Launch((n,), (64,), [random_floats(rng, 4 * n), zeros(4 * n, f32), i32(n)], 1)


@workload
def gemm_naive(rng: Generator) -> Launch:
    n = 640
    return Launch((n, n), None, [random_floats(rng, n * n), random_floats(rng, n * n), zeros(n * n, f32), i32(n)], 2)


@workload
def gemm_tiled(rng: Generator) -> Launch:
    n = 640
    return Launch(
        (n, n), (16, 16), [random_floats(rng, n * n), random_floats(rng, n * n), zeros(n * n, f32), i32(n)], 2
    )


@workload
def reduce(rng: Generator) -> Launch:
    n = 8 * M
    return Launch((n,), (256,), [random_floats(rng, n), zeros(n // 256, f32), Local(1024)], 1)


@workload
def scan(rng: Generator) -> Launch:
    n = 4 * M
    return Launch((n,), (256,), [random_integers(rng, n, i32, 0, 99), zeros(n, i32), Local(1024)], 1)


@workload
def convolve(rng: Generator) -> Launch:
    n = 3 * M
    return Launch(
        (2048, 1536),
        None,
        [random_floats(rng, n), zeros(n, f32), random_floats(rng, 25), i32(2048), i32(1536), i32(2)],
        1,
    )


@workload
def histogram(rng: Generator) -> Launch:
    n = 32 * M
    return Launch((64000,), (256,), [random_integers(rng, n, u8), zeros(256, u32), i32(n)], 1)


@workload
def transpose(rng: Generator) -> Launch:
    n = 3008
    return Launch((n, n), (16, 16), [random_floats(rng, n * n), zeros(n * n, f32), i32(n)], 1)


@workload
def hash(_: Generator) -> Launch:
    return Launch((M,), None, [zeros(M, u32), u32(0x9E3779B9)], 0)


@workload
def spmv(rng: Generator) -> Launch:
    n = M // 2
    row_offsets = to_row_offsets(rng.integers(4, 28, n))
    return Launch(
        (n,),
        None,
        [
            row_offsets,
            random_banded_columns(rng, row_offsets, 2000),
            random_floats(rng, row_offsets[-1]),
            random_floats(rng, n),
            zeros(n, f32),
        ],
        4,
    )


@workload
def resize(rng: Generator) -> Launch:
    return Launch(
        (1920, 1080), None, [Image(random_integers(rng, (720, 1280, 4), u8)), Image(zeros((1080, 1920, 4), u8))], 1
    )


@workload
def raytrace(rng: Generator) -> Launch:
    scene = np.hstack(
        [random_floats(rng, (48, 3), -5, 5), random_floats(rng, (48, 1), 0.4, 1.2), random_floats(rng, (48, 4), 0.3, 1)]
    )
    return Launch((1024, 1024), None, [scene, i32(48), zeros(M, f32), i32(1024)], 2, max_mismatch_fraction=0.01)


@workload
def gamma(rng: Generator) -> Launch:
    return Launch((2 * M,), None, [random_integers(rng, 8 * M, u8), zeros(8 * M, u8), f32(2.2)], 1)


@workload
def heat3d(rng: Generator) -> Launch:
    n = 192
    return Launch((n, n, n), None, [random_floats(rng, n**3), zeros(n**3, f32), i32(n), f32(0.1)], 1)


@workload
def life(rng: Generator) -> Launch:
    n = 2000
    return Launch((n, n), None, [random_integers(rng, n * n, u8, 0, 2), zeros(n * n, u8), i32(n), i32(n)], 1)


@workload
def bitonic(rng: Generator) -> Launch:
    n = M // 2
    return Launch((n,), (256,), [random_integers(rng, n, u32), zeros(n, u32), Local(1024)], 1)


@workload
def monte_carlo(_: Generator) -> Launch:
    return Launch((32768,), None, [zeros(32768), i32(50), f64(1e-4), f64(0.02)], 0)


@workload
def pagerank(rng: Generator) -> Launch:
    n = M // 4
    row_offsets = to_row_offsets(np.minimum(rng.zipf(1.8, n) + 3, 300))
    graph = [row_offsets, random_integers(rng, row_offsets[-1], i32, 0, n)]
    return Launch(
        (n,), (64,), [*graph, random_floats(rng, n), random_integers(rng, n, i32, 1, 30), zeros(n, f32), i32(n)], 4
    )


@workload
def fir(rng: Generator) -> Launch:
    samples, taps = random_integers(rng, M + 63, i16, -9999, 9999), random_integers(rng, 63, i16, -999, 999)
    return Launch((M,), None, [samples, taps, zeros(M, i16), i32(63)], 2)


@workload
def sobel(rng: Generator) -> Launch:
    return Launch(
        (1920, 1080), None, [Image(random_integers(rng, (1080, 1920, 4), u8)), Image(zeros((1080, 1920, 4), u8))], 1
    )


@workload
def substring(rng: Generator) -> Launch:
    n = 16 * M
    return Launch(
        (n,),
        None,
        [random_integers(rng, n + 4, u8, 97, 123), random_integers(rng, 4, u8, 97, 123), i32(4), zeros(1, i32)],
        3,
    )


@workload
def crc32(rng: Generator) -> Launch:
    n = 16384
    return Launch(
        (n,), None, [random_integers(rng, n * 600, u8), random_integers(rng, 256, u32), zeros(n, u32), i32(600)], 2
    )


@workload
def conv_layer(rng: Generator) -> Launch:
    n = 56
    pixels, weights = random_floats(rng, 32 * n * n), random_floats(rng, 64 * 32 * 9, -1, 1)
    return Launch((n, n, 64), None, [pixels, weights, zeros(64 * n * n, f32), i32(32), i32(n)], 2)


@workload
def softmax(rng: Generator) -> Launch:
    n = 8192
    return Launch((n,), None, [random_floats(rng, n * 250, -5, 5), zeros(n * 250, f32), i32(250)], 1)


@workload
def kmeans(rng: Generator) -> Launch:
    n = 65536
    return Launch(
        (n,),
        (128,),
        [random_floats(rng, n * 18), random_floats(rng, 20 * 18), zeros(n, i32), i32(20), i32(18)],
        2,
        max_mismatch_fraction=0.01,
    )


@workload
def matvec(rng: Generator) -> Launch:
    return Launch((2048,), (64,), [rng.random(2048 * 1500), rng.random(1500), zeros(2048), u32(1500)], 2)


@workload
def fft_pass(rng: Generator) -> Launch:
    return Launch((M,), None, [random_floats(rng, 4 * M), zeros(4 * M, f32), i32(512)], 1)


@workload
def lennard_jones(rng: Generator) -> Launch:
    n = 32768
    neighbors = (np.arange(n, dtype=i32) + random_integers(rng, (64, n), i32, 1, 900)) % n
    return Launch(
        (n,),
        (128,),
        [random_floats(rng, 4 * n, 0, 4), neighbors, zeros(4 * n, f32), i32(64), f32(9)],
        2,
        max_mismatch_fraction=0.01,
    )


@workload
def particles(rng: Generator) -> Launch:
    return Launch((M,), None, [random_floats(rng, 8 * M, -0.1, 1), f32(0.01)], 0)


@workload
def binary_search(rng: Generator) -> Launch:
    n = M // 4
    return Launch(
        (n,),
        None,
        [np.sort(random_integers(rng, 100000, i64)), i32(100000), random_integers(rng, n, i64), zeros(n, i32)],
        3,
    )


@workload
def edit_distance(rng: Generator) -> Launch:
    n = 65536
    return Launch(
        (n,),
        None,
        [random_integers(rng, n * 24, i8, 97, 105), random_integers(rng, 20, i8, 97, 105), i32(20), zeros(n, i32)],
        3,
    )


@workload
def median(rng: Generator) -> Launch:
    n = 1280 * 720
    return Launch((1280, 720), (16, 16), [random_integers(rng, n, u16), zeros(n, u16), i32(1280), i32(720)], 1)


@workload
def base64(rng: Generator) -> Launch:
    return Launch((4 * M,), None, [random_integers(rng, 12 * M, u8), zeros(16 * M, i8)], 1)


@workload
def hough(rng: Generator) -> Launch:
    angles = np.arange(90) * np.pi / 90
    normals = (np.round(np.stack([np.cos(angles), np.sin(angles)], 1) * 256) / 256).astype(f32)
    return Launch(
        (1024, 768), None, [random_integers(rng, 1024 * 768, u8), normals, zeros(90 * 340, i32), i32(90), i32(340)], 2
    )


@workload
def binomial(rng: Generator) -> Launch:
    n = 16384
    return Launch(
        (n,),
        None,
        [random_floats(rng, n, 50, 150), random_floats(rng, n, 50, 150), zeros(n, f32), f32(1.02), f32(0.51)],
        2,
    )


@workload
def max_pool(rng: Generator) -> Launch:
    n = 56 * 56 * 1024
    return Launch((n,), None, [random_integers(rng, 4 * n, i8), zeros(n, i8), i32(112), i32(112)], 1)


@workload
def dct(rng: Generator) -> Launch:
    return Launch(
        (2048, 1024),
        (8, 8),
        [random_floats(rng, 2 * M), zeros(2 * M, f32), random_floats(rng, 64, -1, 1), i32(2048)],
        1,
    )


@workload
def sha256(rng: Generator) -> Launch:
    return Launch((M // 8,), None, [random_integers(rng, 2 * M, u32), random_integers(rng, 72, u32), zeros(M, u32)], 2)


@workload
def bfs(rng: Generator) -> Launch:
    row_offsets = to_row_offsets(rng.integers(2, 12, M))
    graph = [np.stack([row_offsets[:-1], np.diff(row_offsets)], 1), random_integers(rng, row_offsets[-1], u32, 0, M)]
    return Launch((M,), (256,), [*graph, rng.random(M) < 0.2, rng.random(M) < 0.4, zeros(M, i8)], 4)


@workload
def floyd(rng: Generator) -> Launch:
    n = 2048
    return Launch((n, n), (16, 16), [random_integers(rng, n * n, u32, 1, 200), zeros(n * n, u32), u32(n), u32(77)], 0)


@workload
def lattice_boltzmann(rng: Generator) -> Launch:
    n = 640 * 480
    grids = [rng.uniform(0.1, 0.2, 9 * n), zeros(9 * n), rng.random(n) < 0.05]
    return Launch((640, 480), None, [*grids, i32(640), i32(480), f64(1.2)], 1)


@workload
def bilateral(rng: Generator) -> Launch:
    n = 3 * 1000 * 600
    return Launch((1008, 608), (16, 16), [random_integers(rng, n, u8), zeros(n, u8), i32(1000), i32(600), i32(2)], 1)


@workload
def layer_norm(rng: Generator) -> Launch:
    n = 4096 * 768
    return Launch(
        (64 * 4096,),
        (64,),
        [rng.normal(size=n).astype(f16), random_floats(rng, 768), zeros(n, f16), i32(768)],
        2,
        max_mismatch_fraction=0.01,
    )


@workload
def dense_int8(rng: Generator) -> Launch:
    inputs, weights = random_integers(rng, 128 * 784, i8), random_integers(rng, 512 * 784, i8)
    return Launch((512, 128), None, [inputs, weights, zeros(512 * 128, i8), i32(784), i32(512)], 2)


@workload
def modular_power(rng: Generator) -> Launch:
    n = 65536
    return Launch((n,), None, [random_integers(rng, n, u32, 2**30), zeros(n, u8)], 1)


@workload
def merge_pass(rng: Generator) -> Launch:
    return Launch((16384,), None, [np.sort(random_floats(rng, (32768, 64))), zeros(2 * M, f32), i32(64)], 1)


@workload
def swirl(rng: Generator) -> Launch:
    shape = (720, 1280, 4)
    return Launch((1280, 720), None, [Image(random_integers(rng, shape, u8)), Image(zeros(shape, u8)), f32(3)], 1)


@workload
def biquad(rng: Generator) -> Launch:
    n = 256 * 12000
    coefficients = np.array([0.2, 0.4, 0.2, -0.6, 0.3], f32)
    return Launch(
        (256,), None, [random_floats(rng, n, -1, 1), zeros(n, f32), zeros(512, f32), coefficients, i32(12000)], 1
    )


@workload
def deposit(rng: Generator) -> Launch:
    return Launch((M // 4,), None, [random_floats(rng, M // 2, 0, 0.999), zeros(512 * 512, f32), i32(512)], 1)


@workload
def chunks(rng: Generator) -> Launch:
    a, b = random_integers(rng, (2, 4 * M), i16, -999, 999)
    return Launch((2,), (1,), [a, b, zeros(4 * M, i32), zeros(2, i32), i32(2 * M)], 2)


@workload
def wave(rng: Generator) -> Launch:
    n = 1284 * 1028
    return Launch((1280, 1024), (16, 16), [rng.random(n), rng.random(n), rng.random(n) / 10, i32(1284)], 1)


@workload
def radix_split(rng: Generator) -> Launch:
    return Launch((M // 2,), (128,), [random_integers(rng, M // 2, u16), zeros(M // 2, u16)], 1)


@workload
def aes(rng: Generator) -> Launch:
    return Launch(
        (M // 8,),
        None,
        [
            random_integers(rng, 2 * M, u8),
            zeros(2 * M, i8),
            random_integers(rng, 256, u8),
            random_integers(rng, 160, u8),
        ],
        1,
    )


@workload
def automaton(rng: Generator) -> Launch:
    n = 100000
    row_offsets = to_row_offsets(rng.integers(20, 120, n))
    text = random_integers(rng, row_offsets[-1], u8, 32, 127)
    text[row_offsets[1:] - 1] = 10
    return Launch((n,), None, [text, row_offsets, random_integers(rng, 40 * 128, u16, 0, 40), zeros(n, i32)], 3)


@workload
def dilate(rng: Generator) -> Launch:
    return Launch(
        (1280, 960), None, [Image(random_floats(rng, (960, 1280))), Image(zeros((960, 1280), f32)), i32(3)], 1
    )


@workload
def yuv(rng: Generator) -> Launch:
    n = 3840 * 2160
    return Launch((3840, 2160), None, [random_integers(rng, n * 3 // 2, u8), zeros(4 * n, u8), i32(3840), i32(2160)], 1)


@workload
def gelu(rng: Generator) -> Launch:
    n = 3072 * 1024
    return Launch((n // 8,), None, [random_floats(rng, n, -4, 4), random_floats(rng, 3072), zeros(n, f32), u32(384)], 2)


@workload
def implied_volatility(rng: Generator) -> Launch:
    n = 65536
    return Launch((n,), None, [rng.uniform(95, 130, n), rng.uniform(8, 20, n), zeros(n)], 2)


@workload
def triangles(rng: Generator) -> Launch:
    n = 16384
    row_offsets = to_row_offsets(rng.integers(4, 40, n))
    source = np.repeat(np.arange(n, dtype=i32), np.diff(row_offsets))
    to = random_banded_columns(rng, row_offsets, 200)
    to = to[np.lexsort([to, source])]
    return Launch((len(to),), None, [np.stack([source, to], 1), row_offsets, to, zeros(len(to), i32)], 3)


@workload
def bloom(rng: Generator) -> Launch:
    return Launch((M // 4,), None, [random_integers(rng, M // 4, u64), zeros(100000, u32), u64(3199997), i32(5)], 1)


@workload
def backproject(rng: Generator) -> Launch:
    return Launch(
        (320, 320),
        (16, 8),
        [random_floats(rng, 120 * 400), zeros(320 * 320, f32), i32(120), i32(400)],
        1,
        max_mismatch_fraction=0.01,
    )


@workload
def tridiagonal(rng: Generator) -> Launch:
    n = 16384
    return Launch((n,), (64,), [random_floats(rng, 4 * 96 * n), zeros(96 * n, f32)], 1)


@workload
def gray_scott(rng: Generator) -> Launch:
    n = 1024
    return Launch(
        (n, n), (32, 8), [random_floats(rng, 2 * n * n), zeros(2 * n * n, f32), i32(n), f32(0.04), f32(0.06)], 1
    )


@workload
def pendulum(_: Generator) -> Launch:
    n = 4096
    return Launch((n,), None, [zeros(2 * n), i32(200), f64(0.05)], 0)


@workload
def bonds(rng: Generator) -> Launch:
    n = 65536
    terms = np.stack([random_integers(rng, n, i16, 4, 61), rng.choice(np.array([2, 4], i16), n)], 1).view(f32)
    records = np.hstack([random_floats(rng, (n, 1), 100, 1000), random_floats(rng, (n, 1), 0, 0.1), terms])
    return Launch((n,), (64,), [records, random_floats(rng, 41, 0.02, 0.05), zeros(2 * n, f32)], 2)


@workload
def relax_edges(rng: Generator) -> Launch:
    n = 100000
    ends, distance = random_integers(rng, (2, 2 * M), i32, 0, n), random_integers(rng, n, i32, 0, 5000)
    return Launch(
        (2 * M,), None, [np.sort(ends[0]), ends[1], random_integers(rng, 2 * M, u16, 1, 3000), distance, distance], 4
    )


@workload
def rank_sort(rng: Generator) -> Launch:
    n = 65536
    return Launch((n,), (128,), [random_integers(rng, n, i64), zeros(n, i64), i32(512)], 1)


@workload
def decimate(rng: Generator) -> Launch:
    n = 400000
    return Launch(
        (n,),
        None,
        [
            random_integers(rng, 2 * (5 * n + 41), i16),
            random_floats(rng, 41, -1, 1),
            zeros(2 * n, f32),
            i32(41),
            f32(0.01),
        ],
        2,
    )


@workload
def block_match(rng: Generator) -> Launch:
    left, right = random_integers(rng, (2, 640 * 480), u8)
    return Launch((640, 480), None, [left, right, zeros(640 * 480, u8), i32(640), i32(480)], 2)


@workload
def hue(rng: Generator) -> Launch:
    shape = (720, 1280, 4)
    return Launch((1280, 720), None, [Image(random_floats(rng, shape)), Image(zeros(shape, f32)), f32(1.3)], 1)


@workload
def parse_numbers(rng: Generator) -> Launch:
    numbers = rng.integers(-(10**10), 10**10, M // 2) // 10 ** rng.integers(0, 9, M // 2)
    return Launch(
        (M // 2,),
        None,
        [np.frombuffer("".join(f"{number:12}" for number in numbers).encode(), i8), zeros(M // 2, i64)],
        1,
    )


@workload
def minhash(rng: Generator) -> Launch:
    return Launch((48, 500), None, [random_integers(rng, 500 * 400, u8, 97, 123), zeros(48 * 500, u64), i32(400)], 1)


@workload
def attention(rng: Generator) -> Launch:
    n = 16 * 256 * 32
    return Launch((256, 16), None, [*random_floats(rng, (3, n), -1, 1), zeros(n, f32)], 3)


@workload
def compact(rng: Generator) -> Launch:
    n = 4 * M
    return Launch(
        (n,), (256,), [random_floats(rng, n), zeros(n, f32), zeros(n // 256, u32), zeros(1, u32), f32(0.7)], 2
    )


@workload
def red_black(rng: Generator) -> Launch:
    n = 1282
    return Launch((640, 1280), None, [rng.random(n * n), rng.random(n * n), i32(n), i32(1), f64(1.5)], 0)


@workload
def ising(rng: Generator) -> Launch:
    n = 1536
    return Launch(
        (n, n),
        (64, 2),
        [rng.choice(np.array([-1, 1], i8), n * n), zeros(n * n, i8), i32(n), f32(0.44), u32(7)],
        1,
        max_mismatch_fraction=0.001,
    )


@workload
def drawdown(rng: Generator) -> Launch:
    prices = 100 * np.exp(rng.normal(0, 0.01, (8192, 500)).cumsum(1)).astype(f32)
    return Launch((8192,), None, [prices, zeros(2 * 8192, f32), i32(500)], 1, max_mismatch_fraction=0.01)


@workload
def coloring(rng: Generator) -> Launch:
    n = M // 4
    neighbors = np.where(np.arange(16)[:, None] < rng.integers(4, 17, n), random_integers(rng, (16, n), i32, 0, n), -1)
    return Launch((n,), (128,), [neighbors, random_integers(rng, n, u8, 0, 12), zeros(n, i8), i32(16)], 2)


@workload
def top_k(rng: Generator) -> Launch:
    return Launch((4096,), None, [random_floats(rng, 4096 * 1000), zeros(4096 * 8, i32), i32(1000)], 1)


@workload
def wavelet(rng: Generator) -> Launch:
    n = 2048
    return Launch((n // 2, n), None, [random_integers(rng, n * n, i16, 0, 4096), zeros(n * n, i16), i32(n)], 1)


@workload
def demosaic(rng: Generator) -> Launch:
    n = 2000 * 1504
    return Launch((2000, 1504), (16, 8), [random_integers(rng, n, u16), zeros(4 * n, u16), i32(2000), i32(1504)], 1)


@workload
def motion_blur(rng: Generator) -> Launch:
    shape = (540, 960, 4)
    return Launch((960, 540), None, [Image(random_integers(rng, shape, u8)), Image(zeros(shape, u8)), i32(8)], 1)


@workload
def kmers(rng: Generator) -> Launch:
    genome = rng.choice(np.frombuffer(b"ACGTN", i8), 2 * M + 8, p=[0.249] * 4 + [0.004])
    return Launch((2 * M,), None, [genome, zeros(65536, u32)], 1)


@workload
def hash_join(rng: Generator) -> Launch:
    keys, table = random_integers(rng, 30000, u64, 1), zeros((65536, 2), u64)
    table[keys * u64(0x9E3779B97F4A7C15) >> u64(48)] = np.stack([keys, keys >> u64(9)], 1)
    return Launch(
        (M,), None, [rng.choice(np.concatenate([keys, keys + u64(1)]), M), table, zeros(M, i64), u32(65535)], 2
    )


@workload
def lstm(rng: Generator) -> Launch:
    n = 1000 * 1000
    return Launch(
        (n,), None, [random_floats(rng, 4 * n, -3, 3), random_floats(rng, n, -1, 1), zeros(2 * n, f32), i32(1000)], 2
    )


@workload
def batch_statistics(rng: Generator) -> Launch:
    return Launch((256 * 128,), (128,), [random_floats(rng, 256 * 4 * 6272), zeros(256, f32), Local(512), i32(6272)], 1)
