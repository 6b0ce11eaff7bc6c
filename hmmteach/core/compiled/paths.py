"""The best path, without a table of back-pointers.

Best paths soon merge as they go back. So each segment is traced back as soon as it is computed,
from the best state a little way past its end. If the true path turns out to leave the segment by
another state, that segment is computed and traced again.
"""

import math
from typing import cast

import numpy as np

from hmmteach.core.arithmetic import LOGS
from hmmteach.core.compiled import kernels
from hmmteach.core.compiled.loading import run
from hmmteach.core.compiled.sweep import Sweep
from hmmteach.core.compiled.tables import tables_of
from hmmteach.core.model import HMM
from hmmteach.core.numbers import Array
from hmmteach.core.observations import Observed


def viterbi(model: HMM, observed: Observed) -> tuple[Array, float]:
    tables = tables_of(model, "best")
    sweep = Sweep(tables, [observed.codes])
    N, ahead = sweep.N, min(256, sweep.length // 8 + 1)
    x = np.empty(N, np.intp)
    column, delta = sweep.first_column(), sweep.rows(sweep.length + ahead)

    def trace(first: int, last: int) -> None:
        place = (tables.by_state, sweep.codes, first, last, delta, x)
        if tables.size <= 4:  # with more states, the branches cost less than the bits
            run(kernels.backtrack_one_block, sweep.variant, tables.form, tables.forwards[3], *place)
        else:
            run(kernels.backtrack, sweep.codes.dtype.char, tables.arrivals, *place)

    guesses = []
    for first, stop in sweep.segments:
        saved, last = column.copy(), min(stop + ahead, N) - 1
        sweep.forward(first, stop, column, delta)
        if stop < N:
            sweep.forward(stop, last + 1, column.copy(), delta[:, stop - first :])
        terms = delta[0, last - first]
        if last == N - 1:
            terms = terms + tables.by_state[0, -1]
        if (best := float(terms[terms.argmax()])) == -math.inf:
            raise sweep.impossibility()
        x[last] = LOGS.reaches(terms, cast(Array, best)).argmax()
        trace(first, last)
        if stop < N:
            guesses.append((first, stop, saved, x[stop]))

    for first, stop, saved, guess in reversed(guesses):
        if x[stop] != guess:
            sweep.forward(first, stop + 1, saved, delta)
            trace(first, stop)
    return x, best
