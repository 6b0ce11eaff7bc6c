"""Gaussian and Poisson emissions beside hmmlearn and dynamax, by the method of `engine`.

    python -m tests.benchmarks.families [--beliefs] [--only REGEX] [--memory] [--seconds S]

Neighbouring states are about three standard deviations apart, so with many states most densities
are far below the smallest float.
"""

from functools import partial

import numpy as np

import hmmteach as ht
from tests.benchmarks.engine import Problem, drawn, main


def measured(name, J, N):
    rng, j = np.random.default_rng(J), np.arange(J)
    family = {
        "gaussian": ht.Gaussian(3.0 * j, rng.uniform(0.7, 1.3, J)),
        "poisson": ht.Poisson((1.5 * j + 1.5) ** 2),
    }[name]
    chain = drawn(J, 1, 1, stay=0.8).model
    model = ht.HMM(chain.initial, chain.transition, family)
    return Problem(model, np.asarray(ht.sample(model, N, seed=0).observations))


SIZES = {2: 300_000, 3: 10_000, 4: 100_000, 5: 50_000, 8: 100_000, 9: 30_000, 16: 50_000}
SIZES |= {21: 10_000, 32: 20_000}
INPUTS = {
    f"{name} J={J} N={N:,}": partial(measured, name, J, N)
    for name in ("gaussian", "poisson")
    for J, N in SIZES.items()
}

if __name__ == "__main__":
    main(INPUTS, __doc__)
