"""Gaussians of several features beside hmmlearn and dynamax, by the method of `engine`.

    python -m tests.benchmarks.features [--only REGEX] [--memory] [--seconds S]
    python -m tests.benchmarks.features --gaps
    python -m tests.benchmarks.features --resident

dynamax's recursions get their densities from jax.scipy, which is quicker than its own GaussianHMM.

`--gaps` times hmmteach with and without 5% of single values missing, which neither peer accepts.
`--resident` gives peak resident memory, on Linux, since tracemalloc cannot see jax's arrays. Each
side makes one call in a fresh process, and is charged for all that it adds after the imports and
the loading of the data. That includes compiling, or loading compiled code.
"""

import importlib
import multiprocessing
import re
import sys
from functools import partial
from pathlib import Path

import numpy as np
from tabulate import tabulate

import hmmteach as ht
from hmmteach.fast import backends
from tests.benchmarks.engine import SIDES, Problem, drawn, main, ours, timed


def measured(kind, J, N, F):
    rng = np.random.default_rng(J)
    means, roots = rng.normal(size=(J, F)), np.eye(F) + rng.normal(size=(J, F, F)) / F
    family = ht.MultivariateGaussian(means, roots @ roots.mT)
    if kind == "diagonal":
        family = ht.DiagonalGaussian(means, family.sds)
    chain = drawn(J, 1, 1, stay=0.8).model
    model = ht.HMM(chain.initial, chain.transition, family)
    return Problem(model, np.array(ht.sample(model, N, seed=0).observations))


INPUTS = {
    f"{size} {kind} J={J} {N:,} × {F}": partial(measured, kind, J, N, F)
    for size, J, N, F in [("small", 3, 300, 2), ("middle", 4, 10_000, 4), ("large", 5, 100_000, 13)]
    for kind in ("full", "diagonal")
}

TASKS = ("likelihood", "EM step")


def times_with_gaps():
    backends.PATIENCE = 0  # as after any long call
    for J, N, F in [(4, 750, 8), (5, 100_000, 13), (3, 1_000, 200)]:
        whole = measured("full", J, N, F)
        gaps = np.random.default_rng(0).random((N, F)) < 0.05
        holed = whole._replace(data=np.where(gaps, np.nan, whole.data))
        for task in TASKS:
            row = {"input": f"J={J} {N:,} × {F}", "task": task}
            for name, problem in {"no gaps, ms": whole, "5% gaps, ms": holed}.items():
                row[name] = 1e3 * min(timed(ours(task, problem))[0] for _ in range(5))
            yield row


def megabytes(field):
    status = Path("/proc/self/status").read_text(encoding="utf-8")
    return int(re.search(rf"{field}:\s*(\d+) kB", status)[1]) * 1024 / 1e6


def added_megabytes(side, task, problem):
    libraries = {"hmmteach": "numba", "dynamax": "dynamax.hidden_markov_model"}
    importlib.import_module(libraries.get(side, "hmmlearn"))
    backends.PATIENCE = 0
    Path("/proc/self/clear_refs").write_text("5", encoding="utf-8")  # forget the peak so far
    before = megabytes("VmRSS")
    SIDES[side](task, problem)()
    return megabytes("VmHWM") - before


def resident_memory():
    for name in [name for name in INPUTS if name.startswith("large")]:
        problem = INPUTS[name]()
        for task in TASKS:
            row = {"input": name, "task": task}
            for side in ("hmmteach", "hmmlearn scaling", "dynamax"):
                with multiprocessing.get_context("spawn").Pool(1) as fresh:
                    row[f"{side}, MB"] = fresh.apply(added_megabytes, (side, task, problem))
            yield row


if __name__ == "__main__":
    if "--gaps" in sys.argv:
        print(tabulate(times_with_gaps(), "keys", "github", floatfmt=".2f"))
    elif "--resident" in sys.argv:
        print(tabulate(resident_memory(), "keys", "github", floatfmt=".0f"))
    else:
        main(INPUTS, __doc__)
