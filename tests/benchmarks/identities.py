"""The checker against `sympy.cancel`, on the same identities with J = K = 2, N = 3 and n = 1.

Both cover every assignment of the variables. `cancel` is given the expressions already written
out. The checker starts from the text, with its caches emptied.
"""

import itertools
import math
import time
from functools import partial

import sympy
from tabulate import tabulate

from hmmteach.symbolic import expand, expansion, verify
from hmmteach.symbolic.claims import parser, solver
from hmmteach.symbolic.proofs.propositions import PROPOSITIONS
from hmmteach.symbolic.prover import factors

N = 3
pi, a0, a1, b0, b1 = sympy.symbols("pi a0 a1 b0 b1")
PI, A, B = (pi, 1 - pi), ((a0, 1 - a0), (a1, 1 - a1)), ((b0, 1 - b0), (b1, 1 - b1))


IDENTITIES = {  # the text; the times of its Y's and X's; and left minus right, given P
    2: (
        "P(Y[2..3] | X[0..1]) = P(Y[2..3] | X[1])",
        ((2, 3), (0, 1)),
        lambda P: P((2, 3), (0, 1)) - P((2, 3), (1,)),
    ),
    4: (
        "P(Y[0..3] | X[1]) = P(Y[0..1] | X[1]) P(Y[2..3] | X[1])",
        (range(4), (1,)),
        lambda P: P(range(4), (1,)) - P((0, 1), (1,)) * P((2, 3), (1,)),
    ),
    6: (
        "P(Y[0..3] | X[1], X[2]) = P(Y[0..1] | X[1]) P(Y[2..3] | X[2])",
        (range(4), (1, 2)),
        lambda P: P(range(4), (1, 2)) - P((0, 1), (1,)) * P((2, 3), (2,)),
    ),
}


def conditional(Y, X, ys, xs):
    def joint(ys):
        paths = itertools.product(*([X[n]] if n in xs else (0, 1) for n in range(N + 1)))
        return sum(
            PI[x[0]]
            * math.prod(A[i][j] for i, j in itertools.pairwise(x))
            * math.prod(B[x[n]][Y[n]] for n in ys)
            for x in paths
        )

    return joint(ys) / joint(())


def assignments(times):
    return [dict(zip(times, v, strict=True)) for v in itertools.product((0, 1), repeat=len(times))]


def seconds(check, repeats):
    times = []
    for _ in range(repeats):
        for cached in (parser._parsed, solver.solve, factors.links_of, expansion.expand_claim):
            cached.cache_clear()
        start = time.perf_counter()
        assert check()
        times.append(time.perf_counter() - start)
    return min(times)


def row(number):
    claim, (ys, xs), difference = IDENTITIES[number]
    written = [
        difference(partial(conditional, Y, X)) for Y in assignments(ys) for X in assignments(xs)
    ]
    general, where, _ = PROPOSITIONS[number]
    ours = [
        seconds(lambda: verify(claim).holds, 5),
        seconds(lambda: verify(general, where).holds, 5),
        seconds(lambda: expand(claim).cases, 5),
    ]
    cancel = seconds(lambda: all(sympy.cancel(one) == 0 for one in written), 1)
    return [number, f"{cancel:.1f} s", *(f"{t * 1e3:.1f} ms ({cancel / t:,.0f}×)" for t in ours)]


if __name__ == "__main__":
    heads = ["proposition", "sympy.cancel", "verify", "verify, for every N", "expand (sympy only)"]
    print(tabulate(map(row, IDENTITIES), heads, tablefmt="github"))
