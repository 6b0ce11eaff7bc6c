"""The recursions that numba compiles. Each runs over one segment of a batch, in any format.

These arguments mean the same in every kernel:

    spec            what the kernel is compiled for: the format, and the width of a block
    terms           the transition matrix, transposed for a kernel that goes backwards
    ends            a table with π in the row START, and β_N in the row END
    b, codes, origin
                    b_j(o_n) is b[:, codes[n − origin], j]
    bounds          sequence s runs from n = bounds[s] to bounds[s + 1] − 1
    s               the sequence in which the kernel begins its work
    first, stop     the segment, which is n = first, …, stop − 1
    carried         a column that the segment starts from, and leaves for the next segment
    scratch         memory for the column `source`, which `columns.py` explains
    alpha, delta    the segment's part of the trellis, whose row 0 is for n = first

A table with no rows stands for one that the caller does not want.
"""

from typing import Any

from numpy import uint64

from hmmteach.fast.compiled.columns import (
    END,
    START,
    Arrivals,
    Terms,
    accumulate_chances,
    advance,
    best_state,
    choose,
    copy,
    count_blocks,
    count_moves,
    dot,
    emit,
    first_survivor_of_few,
    first_survivor_of_many,
    is_unsafe,
    keep_in_range,
    log_b,
    step_back,
    survivors,
)
from hmmteach.fast.compiled.formats import OVERLAP, SAFE, TOP
from hmmteach.fast.compiled.lanes import (
    add_floats,
    below,
    broadcast,
    from_log,
    is_scaled,
    is_single,
    larger,
    load,
    log_likelihood,
    lowest_bit,
    over_top,
    store,
    store_down,
    store_floats,
    store_floats_within_row,
    times_top,
    vanishes,
    width_of,
    working_row,
)
from hmmteach.fast.compiled.vector import LN2
from hmmteach.inputs.numbers import Array

_LOWEST = -1e300  # stands in for −∞ as something to subtract, since −∞ − (−∞) is NaN


def forward(
    spec: Any,
    terms: Terms,
    ends: Array,
    b: Array,
    codes: Array,
    origin: int,
    bounds: Array,
    s: int,
    first: int,
    stop: int,
    carried: Array,
    scratch: Array,
    alpha: Array,
    offsets: Array,
    logs: Array,
    floor: float,
    suspect_zeros: Array,
) -> bool:
    """Fill in `alpha`, and add to each sequence's ln L in `logs`. Returns False if out of range.

    The column is Σ_i α_{n−1}(i) · a_ij, which is α_n(j) before the emission. `offsets`, unless it
    is empty, has the logarithm of what each row of b was divided by. The scaled format raises
    small entries to `floor`. If that is 0, it checks that no entry is too small.
    """
    width = width_of(spec)
    blocks = count_blocks(spec, carried)
    column = working_row(spec, carried)
    source = working_row(spec, scratch)
    copy(spec, carried, 0, 0, column, 0, blocks)
    begin = first
    while begin < stop:  # once for each sequence in the segment
        last = bounds[s + 1] - 1
        doublings = 0
        offset = 0.0
        for n in range(begin, stop):
            k = codes[uint64(n - origin)]
            if k >= b.shape[1]:  # nothing else checks bounds, and every sweep starts with this one
                return False
            emit(spec, column, floor, b, k, source, blocks)
            if len(offsets):
                offset += offsets[k]
            if alpha.shape[1]:
                copy(spec, source, 0, width, alpha, n - first, blocks)
            if n == last:
                break
            advance(spec, terms, source, column, blocks)
            if is_scaled(spec) and not floor and is_unsafe(spec, column, suspect_zeros, blocks):
                return False
            doublings += keep_in_range(spec, column, n, blocks)
        logs[s] += offset - doublings * LN2
        if last < stop:
            likelihood = dot(spec, source, 0, width, ends, END, blocks)
            if is_scaled(spec) and below(likelihood, SAFE * TOP):
                return False
            logs[s] += log_likelihood(likelihood)
            copy(spec, ends, START, 0, column, 0, blocks)
        s += 1
        begin = last + 1
    copy(spec, column, 0, 0, carried, 0, blocks)
    return True


def backward(
    spec: Any,
    terms: Terms,
    ends: Array,
    b: Array,
    codes: Array,
    origin: int,
    bounds: Array,
    s: int,
    first: int,
    stop: int,
    carried: Array,
    scratch: Array,
    alpha: Array,
    gamma: Array,
    moves: Array,
    at_ends: Array,
    visits: Array,
) -> bool:
    """Bring β back to meet `alpha`, and add to any counts. Returns False if out of range.

    `moves` gathers TOP · ξ for each edge, `at_ends` gathers γ_0 and γ_N, and `visits` gathers γ
    for each row of b. If `visits` is not wanted, γ goes to `gamma` as plain floats. That may be
    the same table as `alpha`.
    """
    width = width_of(spec)
    blocks = count_blocks(spec, carried)
    beta = working_row(spec, carried)
    source = working_row(spec, scratch)
    copy(spec, carried, 0, 0, beta, 0, blocks)
    begin = bounds[s]
    last = bounds[s + 1] - 1
    for n in range(stop - 1, first - 1, -1):
        if n < begin:  # n is the last column of the sequence before
            s -= 1
            begin = bounds[s]
            last = n
        if n == last:
            copy(spec, ends, END, 0, beta, 0, blocks)
        else:
            step_back(spec, terms, b, codes[uint64(n + 1 - origin)], beta, source, blocks)

        likelihood = dot(spec, alpha, n - first, 0, beta, 0, blocks)
        for block in range(blocks):
            j = block * width
            alpha_n = load(spec, alpha, n - first, j)
            gamma_n = alpha_n * load(spec, beta, 0, j) / likelihood
            if visits.shape[1]:
                add_floats(gamma_n, visits, codes[uint64(n - origin)], j)
            else:
                store_floats(gamma_n, gamma, n - first, j)
            if not moves.shape[1]:
                continue
            if n == begin:
                add_floats(gamma_n, at_ends, START, j)
            if n == last:
                add_floats(gamma_n, at_ends, END, j)
            else:
                count_moves(spec, terms, source, times_top(alpha_n) / likelihood, block, moves)

        if is_scaled(spec) and below(likelihood, OVERLAP):
            return False
        keep_in_range(spec, beta, n, blocks)
    copy(spec, beta, 0, 0, carried, 0, blocks)
    return True


def backward_pairs(
    spec: Any,
    terms: Terms,
    ends: Array,
    b: Array,
    codes: Array,
    origin: int,
    bounds: Array,
    first: int,
    stop: int,
    carried: Array,
    scratch: Array,
    alpha: Array,
    transition: Array,
    xi: Array,
) -> bool:
    """Bring β back to meet `alpha` in a single sequence, and write ξ. False if out of range.

    `transition` is the whole matrix as a table. ξ_n(i, j) goes to xi[0, n · J + i, j].
    """
    width = width_of(spec)
    blocks = count_blocks(spec, carried)
    J = xi.shape[2]
    beta = working_row(spec, carried)
    source = working_row(spec, scratch)
    copy(spec, carried, 0, 0, beta, 0, blocks)
    last = bounds[1] - 1
    for n in range(stop - 1, first - 1, -1):
        if n == last:
            copy(spec, ends, END, 0, beta, 0, blocks)
        else:
            step_back(spec, terms, b, codes[uint64(n + 1 - origin)], beta, source, blocks)
        likelihood = dot(spec, alpha, n - first, 0, beta, 0, blocks)
        if is_scaled(spec) and below(likelihood, OVERLAP):
            return False

        if n < last:
            # `source` becomes TOP · b_j · β_{n+1}(j) / L. Without TOP it could underflow.
            for block in range(blocks):
                at = width + block * width
                store(times_top(load(spec, source, 0, at)) / likelihood, source, 0, at)
            for i in range(J):
                alpha_i = broadcast(spec, alpha, n - first, i)
                for block in range(blocks):
                    j = block * width
                    move = alpha_i * load(spec, source, 0, width + j) * load(spec, transition, i, j)
                    store_floats_within_row(over_top(move), xi, n * J + i, j)
        keep_in_range(spec, beta, n, blocks)
    copy(spec, beta, 0, 0, carried, 0, blocks)
    return True


def backtrack(
    spec: Any,
    arrivals: Arrivals,
    ends: Array,
    b: Array,
    codes: Array,
    origin: int,
    bounds: Array,
    s: int,
    first: int,
    last: int,
    delta: Array,
    x: Array,
    from_best: bool,
) -> bool:
    """Fill in the path x[first:last] by the tie rule. Returns False if there is no path.

    It goes back from the best state at `last` if `from_best`, or else from the x[last] given.
    """
    width = width_of(spec)
    while last >= first:  # once for each sequence in the segment
        if from_best:
            x[last] = best_state(delta, last - first, ends, last == bounds[s + 1] - 1)
            if x[last] < 0:
                return False
        begin = max(first, bounds[s])
        n = last
        j = x[last]
        while n > begin:
            k = codes[uint64(n - origin)]
            if not is_single(spec):
                j = first_survivor_of_many(arrivals, b, k, delta, n - first, j)
            elif width <= 4 or (width == 8 and arrivals.all_at_once):
                j = first_survivor_of_few(spec, arrivals, b, k, delta, n - first, j)
            else:
                # While the path stays in j, the processor can predict so and run ahead.
                i = lowest_bit(survivors(spec, arrivals, b, k, delta, n - first, j))
                while i == j and n - 1 > begin:
                    n -= 1
                    x[uint64(n)] = j
                    k = codes[uint64(n - origin)]
                    i = lowest_bit(survivors(spec, arrivals, b, k, delta, n - first, j))
                j = i
            n -= 1
            x[uint64(n)] = j
        s -= 1
        last = begin - 1
    return True


def normalise(spec: Any, ones: Array, alpha: Array, beliefs: Array) -> int:
    """Fill each row of `beliefs` with α_n(j) divided by its sum over j.

    Returns the first row whose sum is too small to divide by, or −1 if there is none.
    """
    blocks = count_blocks(spec, alpha)
    for n in range(beliefs.shape[1]):
        whole = dot(spec, alpha, n, 0, ones, 0, blocks)
        if vanishes(whole):
            return n
        for block in range(blocks):
            j = block * width_of(spec)
            store_floats_within_row(load(spec, alpha, n, j) / whole, beliefs, n, j)
    return -1


def predict(
    spec: Any,
    plain_spec: Any,
    moves: Terms,
    weights: Array,
    column: Array,
    scratch: Array,
    alpha: Array,
    beliefs: Array,
) -> int:
    """Normalise α_n(i) · weights[i], multiply it by the matrix `moves`, and put it in `beliefs`.

    The product is taken in plain floats, the format of `plain_spec`, and `column` is memory for it.
    Returns the first row whose sum is too small to divide by, or −1 if there is none.
    """
    width = width_of(spec)
    blocks = count_blocks(spec, alpha)
    product = working_row(plain_spec, column)
    source = working_row(plain_spec, scratch)
    for n in range(beliefs.shape[1]):
        whole = dot(spec, alpha, n, 0, weights, 0, blocks)
        if vanishes(whole):
            return n
        for block in range(blocks):
            i = block * width
            share = load(spec, alpha, n, i) * load(spec, weights, 0, i) / whole
            store_floats(share, source, 0, width + i)
        advance(plain_spec, moves, source, product, blocks)
        for block in range(blocks):
            j = block * width
            store_floats_within_row(load(plain_spec, product, 0, j), beliefs, n, j)
    return -1


def draw_back(
    spec: Any,
    alpha: Array,
    first_row: int,
    arriving: Array,
    uniforms: Array,
    drawn: Array,
    states: Array,
    cumulative: Array,
    made_for: Array,
) -> None:
    """Draw the states of several paths, going back from the last row of `drawn` to its first.

    `drawn` is [n, path], and its rows go with those of `alpha` from `first_row` on. `uniforms` has
    a random number for each of its cells, with the rows in the order of drawing. `states` has
    each path's state one step later, and is kept up to date.

    Row j of `arriving` has a_ij for each i. Row J has β_N, so the state J stands for the end.

    Paths in the same state j share their chances, which are in row j of `cumulative`.
    `made_for[j]` is the n for which that row was made.
    """
    J = len(made_for) - 1
    steps, paths = drawn.shape
    for j in range(J + 1):
        made_for[j] = -1
    for step in range(steps):
        n = steps - 1 - step
        for path in range(paths):
            j = states[path]
            if made_for[j] != n:
                accumulate_chances(spec, alpha, first_row + n, arriving, j, cumulative, J)
                made_for[j] = n
            i = choose(cumulative, j, J, uniforms[step, path])
            drawn[uint64(n), path] = i
            states[path] = i


def encode_logs(
    spec: Any,
    logs_spec: Any,
    given: Array,
    parabolas: Array | None,
    J: int,
    b: Array,
    offsets: Array,
) -> None:
    """Set b[:, m, j] = exp(ln b_j(x_m) − offsets[0, 0, m]). An offset is the largest ln b over j.

    `given` is ln b as [0, j, m]. With a Gaussian's `parabolas`, it is x itself as [0, 0, m].
    Here the lanes run along m, since they are then full however few the states are.
    """
    width = width_of(logs_spec)
    count = given.shape[2]
    for start in range(0, count, width):
        m = min(start, count - width)  # the last block may overlap the one before it
        largest = log_b(logs_spec, given, parabolas, 0, m)
        for j in range(1, J):
            largest = larger(largest, log_b(logs_spec, given, parabolas, j, m))
        store(largest, offsets, 0, m)
        if below(largest, _LOWEST):  # no state can emit one of these observations
            for lane in range(m, m + width):
                offsets[0, 0, lane] = max(offsets[0, 0, lane], _LOWEST)
        largest = load(logs_spec, offsets, 0, m)
        for j in range(J):
            logs = log_b(logs_spec, given, parabolas, j, m)
            store_down(from_log(spec, logs, largest), b, m, j)


def drop_padding(spec: Any, padded: Array, table: Array) -> None:
    """Fill a table of plain floats from the rows of another, which are padded to whole blocks."""
    width = width_of(spec)
    _, rows, J = table.shape
    # Whole blocks are quicker to store. A row's padding lands in the next row, which then
    # overwrites it. Only the last row must keep within its end.
    for n in range(rows - 1):
        store(load(spec, padded, n, 0), table, n, 0)  # often the only block
        for j in range(width, J, width):
            store(load(spec, padded, n, j), table, n, j)
    if rows:
        for j in range(0, J, width):
            store_floats_within_row(load(spec, padded, rows - 1, j), table, rows - 1, j)
