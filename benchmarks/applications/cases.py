"""The registry of jobs. `runpy.run_path` can load this file from any directory."""

import sys
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "kernels"))
sys.path.insert(0, str(Path(__file__).resolve().parent))

from jobs import clblast, clesperanto, clfft, hashcat, opencv, pyopencl, reikna, tinygrad
from jobs.common import CaseFactory

LIBRARIES = [library.SETS for library in (opencv, clblast, pyopencl, clfft, tinygrad, reikna, clesperanto, hashcat)]
SETS: dict[str, dict[str, CaseFactory]] = {
    set_name: {name: factory for sets in LIBRARIES for name, factory in sets.get(set_name, {}).items()}
    for set_name in ("main", "other", "holdout")
}
CASES: dict[str, CaseFactory] = {name: factory for jobs in SETS.values() for name, factory in jobs.items()}
