"""Sums over all paths: in the scaled format where that is provably right, or else the wide one."""

import math
from collections.abc import Callable, Iterator, Sequence
from typing import TypeVar

import numpy as np

from hmmteach.core.compiled.formats import FLOOR, SAFE, TOP
from hmmteach.core.compiled.sweep import OutOfRangeError, Sweep, segment_length
from hmmteach.core.compiled.tables import Tables, aligned, tables_of
from hmmteach.core.counts import Counts
from hmmteach.core.model import HMM
from hmmteach.core.numbers import Array
from hmmteach.core.observations import Observed

T = TypeVar("T")

STORED_CELLS = 2**24  # training stores an α up to this size
_NO_ROWS = np.empty((1, 0, 1))


def log_likelihood(model: HMM, sequences: Sequence[Observed]) -> float:
    def compute(tables: Tables) -> float:
        sweep = Sweep(tables, [observed.codes for observed in sequences])
        return _forward(sweep, _NO_ROWS)[0]

    return _in_range(model, compute)


def posterior(model: HMM, observed: Observed) -> Array:
    gamma = np.empty((len(observed), model.J))

    def compute(tables: Tables) -> None:
        sweep = Sweep(tables, [observed.codes], FLOOR)
        if _forward_backward(sweep, _NO_ROWS, _NO_ROWS, gamma) == -math.inf:
            raise sweep.impossibility()

    _in_range(model, compute)
    return gamma


def expectation(model: HMM, sequences: Sequence[Observed]) -> tuple[Counts, float]:
    """The expected counts and ln L, both summed over the sequences."""
    codes = [observed.codes for observed in sequences]

    def compute(tables: Tables) -> tuple[Counts, float]:
        layout, total = tables.backward_layout, 0.0
        moves, visits = (
            aligned(1, *tables.backwards[3].shape[1:]),
            aligned(1, model.K + 3, tables.size),
        )
        for first, stop in _batches(tables, codes):
            sweep = Sweep(tables, codes[first:stop], FLOOR)
            total += _forward_backward(sweep, moves, visits, None)
            if total == -math.inf:
                s = first + int(tables.format.is_zero(sweep.likelihoods[:, :, 0]).argmax())
                raise Sweep(tables, [codes[s]]).impossibility().among(s, len(codes))
        arriving = np.zeros((model.J, model.J))
        arriving.put(layout.cells, moves.take(layout.slots))
        transition = (arriving.T * model.transition if tables.is_scaled else arriving.T) / TOP
        by_state = visits[0, :, : model.J]
        return Counts(by_state[-2], transition, by_state[: model.K].T, by_state[-1]), total

    return _in_range(model, compute)


def _in_range(model: HMM, compute: Callable[[Tables], T]) -> T:
    try:
        return compute(tables_of(model, "scaled"))
    except OutOfRangeError:
        pass
    return compute(tables_of(model, "wide"))


def _batches(tables: Tables, codes: Sequence[Array]) -> Iterator[tuple[int, int]]:
    """Runs of sequences that fit in one segment, and so need no second forward sweep."""
    room, first, filled = segment_length(tables, 0), 0, 0
    for s, length in enumerate(map(len, codes)):
        if filled and filled + length > room:
            yield first, s
            first, filled = s, 0
        filled += length
    yield first, len(codes)


def _forward(sweep: Sweep, kept: Array, alpha: Array | None = None) -> tuple[float, list[Array]]:
    """ln L, and the column at the start of each segment.

    The last segment of α is left in `kept`, and the others go to `alpha`, if there is one.
    """
    column, saved, shift = sweep.first_column(), [], 0
    for first, stop in sweep.segments:
        if kept.size:
            saved.append(column.copy())
        wanted = stop == sweep.N or alpha is not None
        shift += sweep.forward(first, stop, column, kept if wanted else _NO_ROWS)
        if alpha is not None and stop < sweep.N:
            _rows(alpha, alpha.shape[1])[first:stop] = _rows(kept[0], alpha.shape[1])

    m, *e = sweep.likelihoods[:, :, 0].tolist()
    if not e:
        if min(m) < SAFE * TOP:
            raise OutOfRangeError
        m = [x / TOP**2 for x in m]  # π and the end probabilities are both held times TOP
    elif sweep.tables.format.is_zero(sweep.likelihoods).any():
        return -math.inf, saved
    else:
        shift -= sum(e[0])
    return math.fsum(map(math.log, m)) - shift * math.log(2), saved


def _forward_backward(sweep: Sweep, moves: Array, visits: Array, gamma: Array | None) -> float:
    """Add to the counts, or fill in γ, unless the ln L that it returns is −∞."""
    J, alpha = sweep.tables.J, None
    # With one block, or an exponent to store as well, α is computed again rather than stored.
    if sweep.tables.is_scaled and J > sweep.tables.width and len(sweep.segments) > 1:
        alpha = np.empty((sweep.N, J)) if gamma is None and sweep.N * J < STORED_CELLS else gamma
    kept, beta = sweep.rows(sweep.length), sweep.first_column()
    total, saved = _forward(sweep, kept, alpha)
    if total == -math.inf:
        return total
    for first, stop in reversed(sweep.segments):
        column = saved.pop()
        if stop < sweep.N and alpha is not None:
            _rows(kept[0], J)[:] = _rows(alpha, J)[first:stop]
        elif stop < sweep.N:
            sweep.forward(first, stop, column, kept)
        sweep.backward(first, stop, beta, kept, moves, visits)
        if gamma is not None:
            _rows(gamma, J)[first:stop] = _rows(kept[0], J)[: stop - first]
    return total


def _rows(table: Array, J: int) -> Array:
    """The first J entries of each row as one item, which numpy copies much faster."""
    return table[:, :J].view(f"V{8 * J}")
