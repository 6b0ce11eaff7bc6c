"""The best path, without a table of back-pointers.

Best paths soon merge as they go back. So each segment is traced back as soon as it is computed,
from the best state a little way past its end. If the true path turns out to leave the segment by
another state, that segment is computed and traced again.
"""

import math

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
    x = np.empty(N, np.uint8 if model.J <= 256 else np.uint16)
    column, delta = sweep.first_column(), sweep.rows(sweep.length + ahead)

    def trace(first: int, last: int) -> None:
        arguments = (tables.arrivals, tables.emitting[0], sweep.codes, first, last, delta[0], x)
        run(kernels.backtrack, sweep.codes.dtype.char + x.dtype.char, *arguments)

    guesses = []
    for first, stop in sweep.segments:
        saved, last = column.copy(), min(stop + ahead, N) - 1
        sweep.forward(first, stop, column, delta)
        if stop < N:
            sweep.forward(stop, last + 1, column.copy(), delta[:, stop - first :])
        terms = delta[0, last - first]
        if last == N - 1:
            terms = terms + tables.ends[0, kernels.STOP]
        if (best := float(terms.max())) == -math.inf:
            raise sweep.impossibility()
        x[last] = LOGS.reaches(terms, np.float64(best)).argmax()
        trace(first, last)
        if stop < N:
            guesses.append((first, stop, saved, x[stop]))

    for first, stop, saved, guess in reversed(guesses):
        if x[stop] != guess:
            sweep.forward(first, stop + 1, saved, delta)
            trace(first, stop)
    return x, best
