"""The recursions, over one segment of the observations, in any format.

`codes` holds whole sequences end to end, and sequence s is codes[bounds[s]:bounds[s + 1]].
`column` carries the recursion from one segment to the next. `source` is room for the column that
is being read, with a margin of one block on each side for diagonals to run into.
"""

from typing import Any

import numpy as np

from hmmteach.core.arithmetic import TIE_TOLERANCE
from hmmteach.core.compiled.formats import FLOOR, STRIDE, STRIDE_BITS, TOP
from hmmteach.core.compiled.lanes import (
    above,
    below,
    is_single,
    load,
    reciprocal,
    released,
    spread,
    store,
    tally,
    tidy,
    times_top,
    total,
    width_of,
)
from hmmteach.core.compiled.loading import inlined
from hmmteach.core.numbers import Array

OUT_OF_RANGE = 1 << 62  # returned when the scaled format cannot vouch for its result
START, STOP = 0, 1  # the rows of `ends`


@inlined
def _term(form: Any, edges: Any, source: Array, block: int, t: int) -> Any:
    if is_single(form):
        values = spread(form, source, 0, width_of(form) + t)
    elif edges[1][block]:
        values = load(form, source, 0, edges[2][t])
    else:
        values = spread(form, source, 0, edges[2][t])
    return values * load(form, edges[3], t, 0)


@inlined
def _advance(form: Any, edges: Any, source: Array, column: Array, blocks: int) -> None:
    """column[j] = Σ_i source[i] · weight[i, j]."""
    width = width_of(form)
    for block in range(blocks):
        t = 0 if is_single(form) else np.int64(edges[0][block])
        stop = width if is_single(form) else np.int64(edges[0][block + 1])
        x = _term(form, edges, source, block, t)
        t += 1
        while t + 1 < stop:  # in pairs, so that each addition need not wait for the one before
            x = x + (
                _term(form, edges, source, block, t) + _term(form, edges, source, block, t + 1)
            )
            t += 2
        if t < stop:
            x = x + _term(form, edges, source, block, t)
        store(tidy(x), column, 0, block * width)


@inlined
def _rescale(form: Any, column: Array, doubtful: Array, blocks: int) -> int:
    """Keep a scaled column near TOP. Returns the power of two by which it was multiplied."""
    width, large, too_large, too_small = width_of(form), 0, 0, 0
    for block in range(blocks):
        x = load(form, column, 0, block * width)
        large |= above(x, TOP / STRIDE)
        too_large |= above(x, TOP)
        too_small |= below(x, FLOOR) & (above(x, 0.0) | doubtful[block])
    if too_small:
        return OUT_OF_RANGE
    if large and not too_large:
        return 0
    for j in range(blocks * width):
        column[0, 0, j] *= 1 / STRIDE if large else STRIDE
    return -STRIDE_BITS if large else STRIDE_BITS


def forward(
    form: Any,
    edges: Any,
    doubtful: Array | None,
    emitting: Array,
    ends: Array,
    codes: Array,
    bounds: Array,
    s: int,
    first: int,
    stop: int,
    column: Array,
    source: Array,
    kept: Array,
    likelihoods: Array,
) -> int:
    """Write α_n to any rows of `kept`, and L for each sequence that ends. Returns the rescaling.

    `column` holds Σ_i α_{n−1}(i) a_ij, which is α_n(j) before the emission.
    """
    width, shift = width_of(form), 0
    blocks = 1 if is_single(form) else column.shape[2] // width
    last = bounds[s + 1] - 1
    for n in range(first, stop):
        k = codes[np.uint64(n)]
        for block in range(blocks):
            j = block * width
            alpha = load(form, column, 0, j) * load(form, emitting, k, j)
            if kept.shape[1]:
                store(alpha, kept, n - first, j)
            store(alpha, source, 0, width + j)
        if n < last:
            _advance(form, edges, source, column, blocks)
            if doubtful is not None:
                moved = _rescale(form, column, doubtful, blocks)
                if moved == OUT_OF_RANGE:
                    return OUT_OF_RANGE
                shift += moved
        else:
            store(_dot(form, source, 0, width, ends, STOP, blocks), likelihoods, s, 0)
            s += 1
            last = bounds[min(s + 1, len(bounds) - 1)] - 1
            for block in range(blocks):
                store(load(form, ends, START, block * width), column, 0, block * width)
    return shift


@inlined
def _dot(form: Any, x: Array, x_row: int, margin: int, y: Array, y_row: int, blocks: int) -> Any:
    dot = load(form, x, x_row, margin) * load(form, y, y_row, 0)
    for block in range(1, blocks):
        j = block * width_of(form)
        dot = dot + load(form, x, x_row, margin + j) * load(form, y, y_row, j)
    return total(dot)


def backward(
    form: Any,
    edges: Any,
    doubtful: Array | None,
    emitting: Array,
    ends: Array,
    codes: Array,
    bounds: Array,
    s: int,
    first: int,
    stop: int,
    column: Array,
    source: Array,
    kept: Array,
    moves: Array,
    visits: Array,
) -> int:
    """Bring β back to meet the α in `kept`, and turn that into γ, or else add to the counts.

    `moves` gathers TOP · ξ for each of the edges. `visits` gathers γ: a row for each code, then
    one for starts and one for stops. With no rows in `visits`, nothing is counted.
    """
    width, rows = width_of(form), visits.shape[1]
    blocks = 1 if is_single(form) else column.shape[2] // width
    for n in range(stop - 1, first - 1, -1):
        if n < bounds[s]:
            s -= 1
        is_first, is_last = n == bounds[s], n == bounds[s + 1] - 1
        if is_last:
            for block in range(blocks):
                store(load(form, ends, STOP, block * width), column, 0, block * width)
        else:
            k = codes[np.uint64(n + 1)]
            for block in range(blocks):
                j = block * width
                store(load(form, column, 0, j) * load(form, emitting, k, j), source, 0, width + j)
            _advance(form, edges, source, column, blocks)

        likelihood = _dot(form, kept, n - first, 0, column, 0, blocks)
        share = reciprocal(likelihood)
        for block in range(blocks):
            j = block * width
            alpha = load(form, kept, n - first, j)
            gamma = alpha * load(form, column, 0, j) * share
            if not rows:
                store(released(gamma), kept, n - first, j)
                continue
            tally(gamma, visits, codes[np.uint64(n)], j)
            if is_first:
                tally(gamma, visits, rows - 2, j)
            if is_last:
                tally(gamma, visits, rows - 1, j)
                continue
            leaving = alpha * times_top(share)
            t = 0 if is_single(form) else np.int64(edges[0][block])
            for u in range(t, width if is_single(form) else np.int64(edges[0][block + 1])):
                tally(leaving * _term(form, edges, source, block, u), moves, u, 0)

        if doubtful is not None:
            if below(likelihood, TOP):
                return OUT_OF_RANGE
            if not is_last and _rescale(form, column, doubtful, blocks) == OUT_OF_RANGE:
                return OUT_OF_RANGE
    return 0


def backtrack(
    arrivals: Any, emitting: Array, codes: Array, first: int, last: int, delta: Array, x: Array
) -> None:
    """From x[last], fill in x[first:last] by the tie rule. Row 0 of `delta` is δ_first."""
    starts, sources, weights = arrivals
    j = np.uint64(x[last])
    for n in range(last, first, -1):
        row = np.uint64(n - first)
        best, b = delta[row, j], emitting[codes[np.uint64(n)], j]
        enough = best - TIE_TOLERANCE * (1 + abs(best))
        before, edge = np.uint64(n - first - 1), np.uint64(starts[j])
        while delta[before, sources[edge]] + weights[edge] + b < enough:
            edge += np.uint64(1)
        j = np.uint64(sources[edge])
        x[np.uint64(n - 1)] = j
