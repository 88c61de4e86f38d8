"""Times the build and first launch of generated kernels at 1x, 10x and 100x of each kind of size."""

import argparse
import multiprocessing
import os
import resource
import tempfile
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

FACTORS = (1, 10, 100)
BARRIER = "barrier(CLK_LOCAL_MEM_FENCE);"


def create_kernel(body: str) -> str:
    return f"""kernel void k(global uint* a, global const uint* b, int m) {{
        local uint t[64]; uint g = get_global_id(0), x = b[g]; {body} a[g] = x; }}"""


def repeat_statement(template: str) -> Callable[[int], str]:
    """Returns a generator of kernels that repeat `template`, with its index in place of `#`."""
    return lambda count: create_kernel("\n".join(template.replace("#", str(index)) for index in range(count)))


def create_call_chain(depth: int) -> str:
    functions = ["uint f0(uint x) { return x; }"]
    for level in range(1, depth + 1):
        functions.append(f"uint f{level}(uint x) {{ return x & 4 ? f{level - 1}(x * 3) : f{level - 1}(x + {level}); }}")
    return "\n".join([*functions, create_kernel(f"x = f{depth}(x);")])


# Each with its size at 1x.
GENERATORS: dict[str, tuple[int, Callable[[int], str]]] = {
    "statements": (200, repeat_statement("x = x * 5 + (x >> (# % 31 + 1)) + #;")),
    "loads": (50, repeat_statement("x = x * 3 + b[g + # * m];")),
    "gathers": (50, repeat_statement("x = x * 3 + b[(x + #) & 1023];")),
    "loops": (20, repeat_statement("for (int i = 0; i < m; i++) x = x * 3 + b[g + i + #];")),
    "branches": (20, repeat_statement("if (x & 1 << # % 32) x += b[g + #]; else x *= 3;")),
    "barriers": (20, repeat_statement(f"t[g] = x; {BARRIER} x += t[(g + #) & 63]; {BARRIER}")),
    "call depth": (2, create_call_chain),
}


def measure_first_launch(source: str) -> str:
    """Returns the time, and the growth of the peak resident memory."""
    import pyopencl as cl  # The loader reads its environment once, so only a fresh process may import it.

    context = cl.create_some_context(interactive=False)
    queue = cl.CommandQueue(context)
    buffers = [cl.Buffer(context, cl.mem_flags.COPY_HOST_PTR, hostbuf=bytes(1 << 18)) for _ in range(2)]
    start_kib, start = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss, time.perf_counter()
    kernel = cl.Kernel(cl.Program(context, source).build(), "k")
    kernel.set_args(*buffers, (1).to_bytes(4, "little"))
    cl.enqueue_nd_range_kernel(queue, kernel, (64,), (64,))
    queue.finish()
    milliseconds = (time.perf_counter() - start) * 1e3
    return f"{milliseconds:.0f} ms, {(resource.getrusage(resource.RUSAGE_SELF).ru_maxrss - start_kib) / 1024:.0f} MiB"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("library", help="the driver")
    parser.add_argument("--only", choices=GENERATORS, action="append")
    parser.add_argument("--factor", type=int, action="append")
    options = parser.parse_args()
    factors = options.factor or FACTORS
    print(f"| Kind | Count at 1x | {' | '.join(f'{factor}x' for factor in factors)} |")
    print(f"|---|{'---:|' * (len(factors) + 1)}")
    with tempfile.TemporaryDirectory() as vendors:
        Path(vendors, "driver.icd").write_text(options.library)
        os.environ.update(OCL_ICD_VENDORS=vendors, CLOVE_CACHE_DIR="off", PYOPENCL_NO_CACHE="1")
        with ProcessPoolExecutor(1, multiprocessing.get_context("spawn"), max_tasks_per_child=1) as pool:
            for name in options.only or GENERATORS:
                count, generate = GENERATORS[name]
                cells = pool.map(measure_first_launch, [generate(count * factor) for factor in factors])
                print(f"| {name} | {count} | {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main()
