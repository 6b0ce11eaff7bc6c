"""Gaussians of several features beside hmmlearn and dynamax, by the method of `engine`.

    python -m tests.benchmarks.features [--only REGEX] [--memory] [--seconds S]

dynamax's recursions get their densities from jax.scipy, which is quicker than its own GaussianHMM.
"""

from functools import partial

import numpy as np

import hmmteach as ht
from tests.benchmarks.engine import Problem, drawn, main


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

if __name__ == "__main__":
    main(INPUTS, __doc__)
