"""The pieces of the kernels: what can be done to one column of the trellis.

A column is stored as a table of one row, which is `blocks` blocks long. `source` is a column that
is being read to make the next one. It has a margin of one block on each side, for the diagonals
of the transition matrix to run into, so its state j is at index `width + j`.

Indices are made unsigned with `uint64`, which spares numba's check for a negative one.
"""

import math
from typing import Any, NamedTuple

from numpy import uint64

from hmmteach.core import TIE_TOLERANCE
from hmmteach.fast.compiled.formats import FLOOR, SAFE, STRIDE, STRIDE_BITS, TOP
from hmmteach.fast.compiled.lanes import (
    above,
    add_floats,
    below,
    broadcast,
    is_scaled,
    is_single,
    larger,
    load,
    lowest_bit,
    parabola,
    raised,
    reaches,
    renormalised,
    store,
    store_floats,
    total,
    width_of,
)
from hmmteach.fast.compiled.loading import inlined
from hmmteach.inputs.numbers import Array

START, END = 0, 1  # the rows of a table that has one for n = 0 and one for n = N

_RENORMALISE_EVERY = 8  # steps; a power of two


class Terms(NamedTuple):
    """A transition matrix as a list of terms. `layout.py` explains them."""

    first: Array  # for each block, where its row terms and its diagonal terms begin
    source: Array  # [term] the index in `source` of the state that feeds the first lane
    weights: Array  # a table of one row, with a block of weights for each term


class Arrivals(NamedTuple):
    """The edges into each state, which Viterbi needs to trace a path back."""

    starts: Array  # [j] the index of the first edge into j
    sources: Array  # [edge] the state i that it comes from
    log_weights: Array  # [edge] ln a_ij
    matrix: Array  # for a single block: the rows of ln A if `all_at_once`, or else its columns
    all_at_once: bool  # whether to find ψ_n(j) for every j, before j is known


# Whole columns.


@inlined
def count_blocks(spec: Any, table: Array) -> int:
    """The number of blocks in a row. For a single block it is a constant, and loops vanish."""
    if is_single(spec):
        return 1
    return int(table.shape[2] // width_of(spec))


@inlined
def copy(spec: Any, old: Array, row: int, margin: int, new: Array, to: int, blocks: int) -> None:
    """Copy a row of `old`, less its margin, to the row `to` of `new`, and renormalise it."""
    for block in range(blocks):
        j = block * width_of(spec)
        store(renormalised(load(spec, old, row, margin + j)), new, to, j)


@inlined
def dot(spec: Any, x: Array, x_row: int, margin: int, y: Array, y_row: int, blocks: int) -> Any:
    """A block with Σ_j x[x_row, margin + j] · y[y_row, j] in every lane."""
    products = load(spec, x, x_row, margin) * load(spec, y, y_row, 0)
    for block in range(1, blocks):
        j = block * width_of(spec)
        products = products + load(spec, x, x_row, margin + j) * load(spec, y, y_row, j)
    return total(products)


@inlined
def emit(
    spec: Any, column: Array, floor: float, b: Array, k: int, source: Array, blocks: int
) -> None:
    """Set source[j] = column[j] · b_j(k)."""
    width = width_of(spec)
    for block in range(blocks):
        j = block * width
        emitted = raised(load(spec, column, 0, j), floor) * load(spec, b, k, j)
        store(emitted, source, 0, width + j)


# One step along the edges.


@inlined
def terms_of_block(spec: Any, terms: Terms, block: int) -> tuple[int, int, int]:
    """The indices of a block's first row term, its first diagonal term, and the end of both."""
    if is_single(spec):
        return 0, width_of(spec), width_of(spec)
    at = uint64(2 * block)
    return terms.first[at], terms.first[at + uint64(1)], terms.first[at + uint64(2)]


@inlined
def term_sources(spec: Any, terms: Terms, source: Array, is_diagonal: bool, t: int) -> Any:
    """The block of source values that term t multiplies by its weights."""
    at = width_of(spec) + t if is_single(spec) else terms.source[uint64(t)]
    if is_diagonal:
        return load(spec, source, 0, at)
    return broadcast(spec, source, 0, at)


@inlined
def term(spec: Any, terms: Terms, source: Array, is_diagonal: bool, t: int) -> Any:
    """The value of term t: its sources times its weights."""
    weights = load(spec, terms.weights, 0, t * width_of(spec))
    return term_sources(spec, terms, source, is_diagonal, t) * weights


@inlined
def add_terms(
    spec: Any, terms: Terms, source: Array, are_diagonals: bool, t: int, end: int, sums: Any
) -> Any:
    """The block `sums`, plus the terms t, …, end − 1."""
    while t + 1 < end:  # in pairs, so that each addition need not wait for the one before
        one = term(spec, terms, source, are_diagonals, t)
        other = term(spec, terms, source, are_diagonals, t + 1)
        sums = sums + (one + other)
        t += 2
    if t < end:
        return sums + term(spec, terms, source, are_diagonals, t)
    return sums


@inlined
def fill_relays(spec: Any, terms: Terms, source: Array, blocks: int) -> None:
    """Add up the edges into each relay, and store the sum after the right margin of `source`."""
    for block in range(blocks, len(terms.first) // 2):
        t, _, end = terms_of_block(spec, terms, block)
        sums = add_terms(spec, terms, source, True, t + 1, end, term(spec, terms, source, True, t))
        store(total(sums), source, 0, (block + 2) * width_of(spec))


@inlined
def advance(spec: Any, terms: Terms, source: Array, column: Array, blocks: int) -> None:
    """Set column[j] = Σ_i source[i] · weight[i, j]."""
    if not is_single(spec):
        fill_relays(spec, terms, source, blocks)
    for block in range(blocks):
        t, first_diagonal, end = terms_of_block(spec, terms, block)
        sums = term(spec, terms, source, t == first_diagonal, t)
        t += 1
        if is_single(spec):  # its terms are even in number, so the rest then come in pairs
            sums = sums + term(spec, terms, source, False, t)
            t += 1
        sums = add_terms(spec, terms, source, False, t, first_diagonal, sums)
        sums = add_terms(spec, terms, source, True, max(t, first_diagonal), end, sums)
        store(sums, column, 0, block * width_of(spec))


@inlined
def step_back(
    spec: Any, terms: Terms, b: Array, k: int, beta: Array, source: Array, blocks: int
) -> None:
    """Turn β_{n+1} into β_n, where o_{n+1} = k. That leaves b_j(k) · β_{n+1}(j) in `source`."""
    emit(spec, beta, FLOOR, b, k, source, blocks)
    advance(spec, terms, source, beta, blocks)


@inlined
def count_moves(
    spec: Any, terms: Terms, source: Array, leaving: Any, block: int, moves: Array
) -> None:
    """Add leaving(i) · a_ij · source(j) to `moves`, for each edge out of a block of states i.

    The scaled format leaves out the factor a_ij, which is the same at every n.
    """
    width = width_of(spec)
    begin, first_diagonal, end = terms_of_block(spec, terms, block)
    for t in range(begin, end):
        is_diagonal = not is_single(spec) and t >= first_diagonal
        move = leaving * term_sources(spec, terms, source, is_diagonal, t)
        if not is_scaled(spec):
            move = move * load(spec, terms.weights, 0, t * width)
        add_floats(move, moves, 0, t * width)


# Keeping a column within the range of a float.


@inlined
def is_unsafe(spec: Any, column: Array, suspect_zeros: Array, blocks: int) -> bool:
    """Whether a scaled entry may have lost digits to underflow.

    For each block, `suspect_zeros` has a bit for each state whose 0 might be an underflow.
    """
    unsafe = 0
    for block in range(blocks):
        entries = load(spec, column, 0, block * width_of(spec))
        small = below(entries, SAFE)
        if small:
            unsafe |= small & (above(entries, 0.0) | suspect_zeros[uint64(block)])
    return unsafe != 0


@inlined
def rescale(spec: Any, column: Array, blocks: int) -> int:
    """Keep a scaled column near TOP. Returns the power of two by which it was multiplied."""
    width = width_of(spec)
    largest = load(spec, column, 0, 0)
    for block in range(1, blocks):
        largest = larger(largest, load(spec, column, 0, block * width))
    is_large = above(largest, TOP / STRIDE)
    if is_large and not above(largest, TOP):
        return 0
    for j in range(blocks * width):
        column[0, 0, j] *= 1 / STRIDE if is_large else STRIDE
    return -STRIDE_BITS if is_large else STRIDE_BITS


@inlined
def keep_in_range(spec: Any, column: Array, n: int, blocks: int) -> int:
    """Rescale or renormalise column n. Returns the power of two by which it was multiplied."""
    if is_scaled(spec):
        return rescale(spec, column, blocks)
    if n & (_RENORMALISE_EVERY - 1) == 0:
        copy(spec, column, 0, 0, column, 0, blocks)
    return 0


# Tracing Viterbi's path back. Each `n` here is a row of `delta`, and o_n = k.


@inlined
def least_tie(best: float) -> float:
    """The least logarithm that ties with the best."""
    return best - TIE_TOLERANCE * (1 + abs(best))


@inlined
def ending(delta: Array, n: int, j: int, ends: Array, is_last: bool) -> float:
    """The logarithm of δ_n(j), times β_N(j) if n is the last column of its sequence."""
    return float(delta[0, n, j] + (ends[0, END, j] if is_last else 0))


@inlined
def best_state(delta: Array, n: int, ends: Array, is_last: bool) -> int:
    """The first state with the best `ending`, or −1 if no path reaches any state."""
    best = -math.inf
    for j in range(delta.shape[2]):
        best = max(best, ending(delta, n, j, ends, is_last))
    if best == -math.inf:
        return -1
    j = 0
    while ending(delta, n, j, ends, is_last) < least_tie(best):
        j += 1
    return j


@inlined
def survivors(spec: Any, arrivals: Arrivals, b: Array, k: int, delta: Array, n: int, j: int) -> Any:
    """ψ_n(j) in a single block, as a bit for each state i whose term wins."""
    moved = load(spec, delta, n - 1, 0) * load(spec, arrivals.matrix, 0, j * width_of(spec))
    return reaches(moved, broadcast(spec, b, k, j), broadcast(spec, delta, n, j))


@inlined
def first_survivor_of_few(
    spec: Any, arrivals: Arrivals, b: Array, k: int, delta: Array, n: int, j: int
) -> Any:
    """The first state in ψ_n(j), in a model of at most 8 states.

    It tests every edge, since that work need not wait until j is known.
    """
    width = width_of(spec)
    wins = 0  # bit (width · i + j) is set if i is in ψ_n(j)
    into_state_0 = 0
    for i in range(width):
        moved = broadcast(spec, delta, n - 1, i) * load(spec, arrivals.matrix, 0, i * width)
        wins |= reaches(moved, load(spec, b, k, 0), load(spec, delta, n, 0)) << (width * i)
        into_state_0 |= 1 << (width * i)
    wins_into_j = (wins >> j) & into_state_0
    return lowest_bit(wins_into_j) >> lowest_bit(width)  # the shift divides by the width


@inlined
def first_survivor_of_many(
    arrivals: Arrivals, b: Array, k: int, delta: Array, n: int, j: int
) -> Any:
    """The first state in ψ_n(j), found by trying the edges into j one at a time."""
    enough = least_tie(delta[0, uint64(n), uint64(j)])
    emitted = b[0, k, uint64(j)]
    edge = uint64(arrivals.starts[uint64(j)])
    while True:
        i = arrivals.sources[edge]
        if not delta[0, uint64(n - 1), i] + arrivals.log_weights[edge] + emitted < enough:
            return i
        edge += uint64(1)


# Drawing a state at random.


@inlined
def accumulate_chances(
    spec: Any, alpha: Array, n: int, arriving: Array, j: int, cumulative: Array, J: int
) -> None:
    """Fill row j of `cumulative` with the running sums over i of P(X_n = i | X_{n+1} = j).

    That probability is in proportion to α_n(i) · arriving[j, i].
    """
    blocks = count_blocks(spec, alpha)
    whole = dot(spec, alpha, n, 0, arriving, j, blocks)
    for block in range(blocks):
        i = block * width_of(spec)
        store_floats(load(spec, alpha, n, i) * load(spec, arriving, j, i) / whole, cumulative, j, i)
    so_far = 0.0
    for i in range(J):
        so_far += cumulative[0, uint64(j), uint64(i)]
        cumulative[0, uint64(j), uint64(i)] = so_far


@inlined
def choose(cumulative: Array, row: int, J: int, uniform: float) -> int:
    """The state on which a number in [0, 1) falls, along a row of running sums."""
    point = uniform * cumulative[0, uint64(row), uint64(J - 1)]
    passed = 0
    for i in range(J - 1):  # counting is quicker than a search, whose branches cannot be predicted
        if cumulative[0, uint64(row), uint64(i)] <= point:
            passed += 1
    return passed


# Densities.


@inlined
def log_b(spec: Any, given: Array, parabolas: Array | None, j: int, m: int) -> Any:
    """A block of ln b_j(x) for the observations from m on. See `kernels.encode_logs`."""
    if parabolas is None:
        return load(spec, given, j, m)
    centre = broadcast(spec, parabolas, 0, j)
    scale = broadcast(spec, parabolas, 1, j)
    height = broadcast(spec, parabolas, 2, j)
    return parabola(load(spec, given, 0, m), centre, scale, height)
