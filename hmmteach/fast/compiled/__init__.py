"""The numba backend: the engine's answers from compiled kernels. Importing it loads numba.

Sums are tried in the scaled format, and done again in the wide one where that is not provably
right. Read the files in this order:

    sweep, replay           run the kernels along a batch, a segment at a time
    kernels, columns        the recursions, and the pieces that they are made of
    tables, layout          a model as the kernels read it
    emission_rows           b_j(o_n) as the kernels read it
    gaussians               ln b_j(o_n) for Gaussians of several features
    formats                 three ways to store a probability
    lanes, vector           several states at once, with the processor's vector instructions
    loading                 compiles a kernel, or fetches it from the cache
"""

import math
from collections.abc import Callable
from functools import partial
from typing import Any, TypeVar

import numpy as np

from hmmteach.core import HMM, Counts
from hmmteach.errors import ImpossibleError
from hmmteach.fast import emitting
from hmmteach.fast.compiled import kernels
from hmmteach.fast.compiled.columns import END, START
from hmmteach.fast.compiled.formats import FLOOR, TOP
from hmmteach.fast.compiled.loading import run
from hmmteach.fast.compiled.replay import replay_alpha
from hmmteach.fast.compiled.sweep import NO_TALLIES, Group, OutOfRangeError, Sweep, Tallies
from hmmteach.fast.compiled.tables import NOT_WANTED, aligned, tables_of
from hmmteach.inputs.batch import Batch
from hmmteach.inputs.numbers import Array

T = TypeVar("T")

STORED_CELLS = 2**24  # training stores an α up to this size, and works a larger one out twice
DRAWS_AT_ONCE = 2**13  # random numbers
# Small densities are raised in the scaled format. That could show in the counts of a state that
# is left fewer times than this.
FEWEST_DEPARTURES = 1e-150
NO_FLOOR = 0.0  # for a forward sweep alone, which checks small entries and does not raise them


def _scaled_or_wide(
    work: Callable[..., T], model: HMM, batch: Batch, floor: float, *arguments: Any
) -> T:
    """Call `work(sweep, *arguments)` in the scaled format, and if that fails in the wide one."""
    try:
        return work(Sweep(model, batch, "scaled", floor), *arguments)
    except OutOfRangeError:
        pass  # leaving the handler frees the first attempt's memory
    return work(Sweep(model, batch, "wide"), *arguments)


def log_likelihoods(model: HMM, batch: Batch) -> Array:
    """The logarithm of the likelihood of each sequence."""
    scaled = Sweep(model, batch, "scaled")
    for group in scaled.groups():
        try:
            _score(scaled, group)
        except OutOfRangeError:
            wide = scaled.widened(group)
            _score(wide, group)
            if wide.has_zero_likelihood(group) and not wide.zeros_are_true:
                raise  # that 0 may be an underflow, so numpy's logarithms must decide
    return scaled.logs


def _score(sweep: Sweep, group: Group) -> None:
    """Put the ln L of each sequence of a group in `sweep.logs`."""
    column = sweep.new_column()
    for first, stop in group.segments:
        sweep.forward(group.first_sequence, first, stop, column, NOT_WANTED)


def filtered(model: HMM, batch: Batch) -> Array:
    """α_n(j) divided by its sum over j, as [n, j]. One sequence only."""
    return _scaled_or_wide(_filtered, model, batch, NO_FLOOR)


def _filtered(sweep: Sweep) -> Array:
    """`filtered` in the sweep's format."""
    spec = sweep.tables.spec
    return _beliefs(sweep, partial(run, kernels.normalise, spec.name, spec, sweep.tables.ones))


def predicted(model: HMM, batch: Batch, log_weights: Array | None, moves: Array) -> Array:
    """α_n(i) times any weight of i, normalised, and multiplied by `moves`. One sequence only."""
    return _scaled_or_wide(_predicted, model, batch, NO_FLOOR, log_weights, moves)


def _predicted(sweep: Sweep, log_weights: Array | None, moves: Array) -> Array:
    """`predicted` in the sweep's format. The product with `moves` is always in plain floats."""
    tables = sweep.tables
    plain = tables_of(sweep.model, "scaled")
    terms = plain.forward_terms if moves is plain.transition else plain.terms_of(moves)
    weights = tables.ones if log_weights is None else tables.row_from_logs(log_weights)
    arguments = (tables.spec, plain.spec, terms, weights, plain.empty(1), plain.new_scratch())
    return _beliefs(sweep, partial(run, kernels.predict, tables.spec.name, *arguments))


def _beliefs(sweep: Sweep, fill: Callable[[Array, Array], int]) -> Array:
    """Sweep forward, and let `fill(alpha, beliefs)` make each segment's part of a table [n, j].

    `fill` returns the first row that it could not make because α is 0 there, or else −1.
    """
    beliefs = np.empty((sweep.N, sweep.tables.J))
    alpha = sweep.segment_table()
    column = sweep.new_column()
    [group] = sweep.groups()
    for first, stop in group.segments:
        sweep.forward(0, first, stop, column, alpha)
        zero_row = fill(alpha, beliefs[np.newaxis, first:stop])
        if zero_row >= 0:
            raise ImpossibleError(first + zero_row) if sweep.zeros_are_true else OutOfRangeError
    return beliefs


def posterior(model: HMM, batch: Batch) -> Array:
    """γ as [n, j], for the sequences end to end."""
    scaled = Sweep(model, batch, "scaled", FLOOR)
    gamma = np.empty((scaled.N, scaled.tables.J))
    for group in scaled.groups():
        try:
            _smooth(scaled, group, gamma, NO_TALLIES)
        except OutOfRangeError:
            _smooth(scaled.widened(group), group, gamma, NO_TALLIES)
    return gamma


def _smooth(sweep: Sweep, group: Group, gamma: Array, tallies: Tallies) -> None:
    """Forward-backward for one group: fill in its part of γ, where α waits meanwhile."""
    tables = sweep.tables
    works_in_gamma = tables.is_scaled and tables.size == tables.J
    beta = sweep.new_column()
    for first, stop, alpha in replay_alpha(sweep, group, gamma[np.newaxis, group.begin :]):
        if works_in_gamma:
            sweep.backward(group.last_sequence, first, stop, beta, alpha, alpha, tallies)
        else:
            padded = sweep.segment_table()
            sweep.backward(group.last_sequence, first, stop, beta, alpha, padded, tallies)
            sweep.drop_padding(padded, gamma[np.newaxis, first:stop])


def posterior_pairs(model: HMM, batch: Batch) -> Array:
    """ξ as [n, i, j]. One sequence only."""
    return _scaled_or_wide(_posterior_pairs, model, batch, FLOOR)


def _posterior_pairs(sweep: Sweep) -> Array:
    """`posterior_pairs` in the sweep's format."""
    J = sweep.tables.J
    xi = np.empty((sweep.N - 1, J, J))
    xi_rows = xi.reshape(1, -1, J)  # the same memory, as the table that the kernel writes
    beta = sweep.new_column()
    [group] = sweep.groups()
    for first, stop, alpha in replay_alpha(sweep, group):
        sweep.backward_pairs(first, stop, beta, alpha, xi_rows)
    return xi


def expectation(model: HMM, batch: Batch) -> tuple[Counts, float]:
    """The expected counts and ln L, both summed over the sequences."""
    return _scaled_or_wide(_expectation, model, batch, FLOOR)


def _expectation(sweep: Sweep) -> tuple[Counts, float]:
    """`expectation` in the sweep's format.

    The emission's counts come from γ summed for each row of b. Streamed rows are not kept, so for
    them the whole of γ is kept instead.
    """
    tables = sweep.tables
    J = tables.J
    moves = aligned(1, 1, tables.backward_terms.weights.shape[2])
    at_ends = aligned(1, 2, tables.size)
    if sweep.is_streamed:
        gamma = np.empty((sweep.N, J))
        for group in sweep.groups():
            _smooth(sweep, group, gamma, Tallies(moves, at_ends, NOT_WANTED))
        emitted = emitting.counts(sweep.model, sweep.batch.observed, gamma)
    else:
        visits = aligned(1, sweep.rows.b.shape[1], tables.size)
        for group in sweep.groups():
            _count(sweep, group, Tallies(moves, at_ends, visits))
        emitted = _emitted_by_row(sweep, visits[0, :, :J])
    transition = _transition_counts(sweep, moves)
    counts = Counts(at_ends[0, START, :J], transition, emitted, at_ends[0, END, :J])
    return counts, math.fsum(sweep.logs.tolist())


def _count(sweep: Sweep, group: Group, tallies: Tallies) -> None:
    """Forward-backward for one group, adding to the counts without keeping γ."""
    length = group.end - group.begin
    storage = None
    if sweep.tables.is_scaled and length * sweep.tables.size <= STORED_CELLS:
        storage = sweep.tables.empty(length)
    beta = sweep.new_column()
    for first, stop, alpha in replay_alpha(sweep, group, storage):
        sweep.backward(group.last_sequence, first, stop, beta, alpha, NOT_WANTED, tallies)


def _transition_counts(sweep: Sweep, moves: Array) -> Array:
    """The expected moves as [i, j], from what the kernel gathered for each term."""
    tables = sweep.tables
    layout = tables.backward_layout
    if tables.is_scaled:
        moves *= tables.backward_terms.weights  # the factor a_ij, which the kernel left out
    transposed = np.zeros((tables.J, tables.J))
    transposed.put(layout.cells, moves.take(layout.slots) / TOP)
    counts = transposed.T.copy()
    has_raised_densities = tables.is_scaled and tables.by_code is None
    if has_raised_densities and min(counts.sum(axis=1).tolist()) < FEWEST_DEPARTURES:
        raise OutOfRangeError
    return counts


def _emitted_by_row(sweep: Sweep, visits: Array) -> Any:
    """The emission's counts, from the sum of γ for each row of b, as [row, j]."""
    if sweep.tables.by_code is not None:
        # As `count_totals` would give, without copying a large table. The last row of b is that
        # of a missing observation.
        return visits[:-1].T
    values = sweep.batch.observed.listed.values
    visits = visits[: len(values)]
    seen = visits.any(axis=1)  # the list may have values that were not observed
    return sweep.model.emitter.count_totals(values[seen], visits[seen])


def viterbi(model: HMM, batch: Batch) -> tuple[Array, Array]:
    """The state indices of the best paths, end to end, and the log probability of each."""
    sweep = Sweep(model, batch, "best")
    x = np.empty(sweep.N, np.intp)
    delta = sweep.tables.empty(sweep.length + sweep.look_ahead)
    for group in sweep.groups():
        _decode(sweep, group, delta, x)
    return x, sweep.logs


def _decode(sweep: Sweep, group: Group, delta: Array, x: Array) -> None:
    """Fill in a group's part of the best paths x, without a table of back-pointers.

    Best paths soon merge as they go back. So each segment is traced back as soon as it is computed,
    from the best state a little way past its end. If the true path turns out to leave the segment
    by another state, that segment is computed and traced again.
    """
    s = group.first_sequence
    column = sweep.new_column()
    guesses = []
    for first, stop in group.segments[:-1]:
        first_column = column.copy()
        sweep.forward(s, first, stop, column, delta)
        further = min(stop + sweep.look_ahead, group.end)
        sweep.forward(s, stop, further, column.copy(), delta[:, stop - first :], scores=False)
        sweep.backtrack(group, first, further - 1, delta, x, from_best=True)
        guesses.append((first, stop, first_column, x[stop]))

    first, stop = group.segments[-1]
    sweep.forward(s, first, stop, column, delta)
    sweep.backtrack(group, first, stop - 1, delta, x, from_best=True)

    for first, stop, first_column, guessed_state in reversed(guesses):
        if x[stop] != guessed_state:
            sweep.forward(s, first, stop + 1, first_column, delta, scores=False)
            sweep.backtrack(group, first, stop, delta, x, from_best=False)


def sampled_paths(model: HMM, batch: Batch, labels: Array, count: int, seed: int | None) -> Array:
    """Paths drawn from the posterior, as labels [n, path]. One sequence only."""
    return _scaled_or_wide(_sampled_paths, model, batch, NO_FLOOR, labels, count, seed)


def _sampled_paths(sweep: Sweep, labels: Array, count: int, seed: int | None) -> Array:
    """`sampled_paths` in the sweep's format: all the paths go back together, a few n at a time."""
    tables = sweep.tables
    rng = np.random.default_rng(seed)
    paths = np.empty((sweep.N, count), labels.dtype)
    states = np.full(count, tables.J, np.intp)  # J stands for the end
    # The kernel's working memory: the chances of X_n for each later state, and the n of each row.
    cumulative = np.empty((1, tables.J + 1, tables.size))
    made_for = np.empty(tables.J + 1, np.intp)
    steps_at_once = max(1, DRAWS_AT_ONCE // count)
    [group] = sweep.groups()
    for first, stop, alpha in replay_alpha(sweep, group):
        for high in range(stop, first, -steps_at_once):  # draw n = low, …, high − 1
            low = max(first, high - steps_at_once)
            uniforms = rng.random((high - low, count))
            drawn = np.empty(uniforms.shape, np.intp)
            run(
                kernels.draw_back,
                tables.spec.name,
                tables.spec,
                alpha,
                low - first,
                tables.arriving,
                uniforms,
                drawn,
                states,
                cumulative,
                made_for,
            )
            labels.take(drawn, out=paths[low:high], mode="clip")  # "clip" spares numpy a copy
    return paths


def last_columns(model: HMM, batch: Batch, count: int, best: bool) -> Array:
    """The last columns of ln α, or of ln δ for the `best` path, as [n, j]. One sequence only."""
    sweep = Sweep(model, batch, "best" if best else "wide")
    start = sweep.N - count
    column = sweep.new_column()
    for first in range(0, start, sweep.length):
        sweep.forward(0, first, min(first + sweep.length, start), column, NOT_WANTED)

    rows = sweep.rows
    offset = sweep.logs[0]  # so far, it is the sum of the offsets of the rows of b
    alpha = sweep.tables.empty(1)
    logs = np.empty((count, model.J))
    for n in range(start, sweep.N):
        sweep.forward(0, n, n + 1, column, alpha, scores=False)
        if len(rows.offsets):
            offset += rows.offsets[rows.codes[n - rows.origin]]
        logs[n - start] = sweep.tables.format.logs(alpha[:, 0, : model.J]) + offset
    return logs


def precompile(model: HMM, batch: Batch) -> None:
    """Load the kernels for training on such a batch, by giving each of them no columns to do."""
    for format_name in ("scaled", "wide"):
        sweep = Sweep(model, batch, format_name, FLOOR)
        sweep.rows.prepare(0, 1)
        column = sweep.new_column()
        alpha = sweep.tables.empty(0)
        sweep.forward(0, 0, 0, column, alpha)
        sweep.backward(0, 0, 0, column, alpha, alpha, NO_TALLIES)
        sweep.drop_padding(alpha, alpha)
