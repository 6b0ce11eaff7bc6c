"""The numpy backend: the engine's answers with no compiler, so it starts at once and runs anywhere.

Everything here is a logarithm, so `+` multiplies. Trellises are [state, n], which makes their rows
long, and numpy is quick along long rows. `pieces.py` has the sweep itself.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from hmmteach.core import HMM, LOGS, Counts
from hmmteach.errors import ImpossibleError
from hmmteach.fast import emitting
from hmmteach.fast.vectorised.edges import FEW_TERMS, LOWEST, MANY_TERMS, Edges, edges_of
from hmmteach.fast.vectorised.pieces import Pieces
from hmmteach.inputs.batch import Batch
from hmmteach.inputs.numbers import Array


def _quietly() -> np.errstate:
    """Stop numpy from warning of ln 0 = −∞ and e^−1000 = 0, which are meant here."""
    return np.errstate(divide="ignore", under="ignore")


class Forward(NamedTuple):
    """The forward sweep of sequences that are all possible."""

    alpha: Array  # [j, n] α, or δ for Viterbi
    endings: Array  # [j, sequence] α_N(j) · β_N(j), or the same with δ
    totals: Array  # [sequence] L, or the probability of the best path


def _forward(pieces: Pieces, plus: np.ufunc = np.logaddexp) -> Forward:
    """Sweep forward, and raise an `ImpossibleError` for the first sequence that has no path."""
    endings, alpha = pieces.sweep(edges_of(pieces.model, plus), keep=True)
    alpha += pieces.log_b()
    totals = pieces.totals(plus, endings)
    is_impossible = totals == -np.inf
    if is_impossible.any():
        s = int(is_impossible.argmax())
        first, stop = pieces.bounds[s : s + 2].tolist()
        dead = _first_zero_column(alpha[:, first:stop])
        raise pieces.batch.impossibility(s, None if dead is None else first + dead)
    return Forward(alpha, endings, totals)


def _backward(pieces: Pieces) -> Array:
    """β as [j, n]."""
    edges = edges_of(pieces.model, np.logaddexp, backwards=True)
    return pieces.sweep(edges, keep=True, backwards=True).before_emission


def log_likelihoods(model: HMM, batch: Batch) -> Array:
    """The logarithm of the likelihood of each sequence."""
    with _quietly():
        pieces = Pieces(model, batch)
        endings = pieces.sweep(edges_of(model, np.logaddexp)).endings
        return pieces.totals(np.logaddexp, endings)


def filtered(model: HMM, batch: Batch, log_weights: Array | None = None) -> Array:
    """α_n(j) times any weight of j, divided by its sum over j, as [n, j]. One sequence only."""
    with _quietly():
        pieces = Pieces(model, batch)
        alpha = pieces.sweep(edges_of(model, np.logaddexp), keep=True).before_emission
        alpha += pieces.log_b()
        if log_weights is not None:
            alpha += log_weights[:, np.newaxis]
        dead = _first_zero_column(alpha)
        if dead is not None:
            raise ImpossibleError(dead)
        return _normalised(alpha).shares


def predicted(model: HMM, batch: Batch, log_weights: Array | None, moves: Array) -> Array:
    """α_n(i) times any weight of i, normalised, and multiplied by `moves`. One sequence only."""
    with _quietly():
        return np.asarray(filtered(model, batch, log_weights) @ moves)


def posterior(model: HMM, batch: Batch) -> Array:
    """γ as [n, j], for the sequences end to end."""
    with _quietly():
        pieces = Pieces(model, batch)
        joint = _forward(pieces).alpha
        joint += _backward(pieces)
        return _normalised(joint).shares


class Meeting(NamedTuple):
    """Where α and β meet. ξ_n(i, j) is leaving[i, n] · a_ij · onward[j, n]."""

    gamma: Array  # [n, j] as plain floats
    leaving: Array  # [i, n] α_n(i) / L
    onward: Array  # [j, n] b_j(o_{n+1}) · β_{n+1}(j)
    log_likelihood: float  # of all the sequences together


def _meeting(model: HMM, batch: Batch) -> Meeting:
    """Sweep both ways, and give γ and the two factors of ξ."""
    pieces = Pieces(model, batch)
    alpha, _, totals = _forward(pieces)
    beta = _backward(pieces)
    gamma, log_likelihoods = _normalised(alpha + beta)  # each n has the L of its own sequence
    alpha -= log_likelihoods
    beta += pieces.log_b()
    leaving = alpha[:, :-1]
    leaving[:, batch.bounds[1:-1] - 1] = -np.inf  # no move joins one sequence to the next
    return Meeting(gamma, leaving, beta[:, 1:], float(totals.sum()))


def posterior_pairs(model: HMM, batch: Batch) -> Array:
    """ξ as [n, i, j]. One sequence only."""
    with _quietly():
        _, leaving, onward, _ = _meeting(model, batch)
        xi: Array = np.add(leaving.T[:, :, np.newaxis], np.log(model.transition), order="C")
        xi += onward.T[:, np.newaxis, :]
        return np.exp(xi, out=xi)


def expectation(model: HMM, batch: Batch) -> tuple[Counts, float]:
    """The expected counts and ln L, both summed over the sequences."""
    with _quietly():
        gamma, leaving, onward, log_likelihood = _meeting(model, batch)
        i, j = model.transition.nonzero()  # the two ends of each edge
        a = np.log(model.transition[i, j, np.newaxis])
        moves = np.zeros((model.J, model.J))
        for part in _parts(leaving.shape[1], terms_each=len(i)):
            xi = np.exp(leaving[i, part] + a + onward[j, part])  # [edge, n]
            moves[i, j] += xi.sum(axis=1)
        counts = Counts(
            initial=gamma[batch.bounds[:-1]].sum(axis=0),
            transition=moves,
            emission=emitting.counts(model, batch.observed, gamma),
            end=gamma[batch.bounds[1:] - 1].sum(axis=0),
        )
        return counts, log_likelihood


def viterbi(model: HMM, batch: Batch) -> tuple[Array, Array]:
    """The state indices of the best paths, end to end, and the log probability of each."""
    with _quietly():
        forward = _forward(Pieces(model, batch), np.maximum)
        pointers = _back_pointers(edges_of(model, np.maximum), forward.alpha)
    # At its last n, a sequence takes the state with the best δ_N(j) · β_N(j), whatever state the
    # next sequence starts in. So that state fills the whole row of pointers.
    last_states = _first_best(forward.endings)  # [sequence]
    last_positions = batch.bounds[1:] - 1
    pointers[last_positions] = last_states[:, np.newaxis]
    any_state = 0  # nothing follows the batch, and every pointer in its last row is the same
    return _followed_back(pointers, any_state), forward.totals


def _back_pointers(edges: Edges, delta: Array) -> Array:
    """[n, j] is the state at n on the best path that has j at n + 1, from δ as [j, n]."""
    J, N = delta.shape
    pointers = np.empty((N, J), np.uint8 if J <= 256 else np.uint32)
    every_j = np.arange(J)
    for part in _parts(N, terms_each=edges.weights.size):
        terms = edges.terms(delta[:, part])  # [edge, j, n]
        best_edge = _first_best(terms).T  # [n, j]
        # edges.sources[edge, j] is the state that an edge into j comes from.
        pointers[part] = edges.sources[best_edge, every_j]
    return pointers


def sampled_paths(model: HMM, batch: Batch, labels: Array, count: int, seed: int | None) -> Array:
    """Paths drawn from the posterior, as labels [n, path]. One sequence only.

    It uses the random numbers in the same order as the numba backend, so a seed gives the same
    paths in both.
    """
    with _quietly():
        alpha = _forward(Pieces(model, batch)).alpha.T
        # Row j has a_ij for each i. Row J has β_N, so the state J stands for the end.
        arriving = np.log(np.vstack([model.transition.T, model.stopping]))
        rng = np.random.default_rng(seed)
        paths = np.empty((len(alpha), count), labels.dtype)
        states = np.full(count, model.J)
        terms_each = count * arriving.size
        # Drawing for every state is J times the arithmetic, and pays only while there is little.
        draw = _draw_every_choice if terms_each < 4 * FEW_TERMS else _draw_step_by_step
        for part in reversed(list(_parts(len(alpha), terms_each))):
            uniforms = rng.random(paths[part].shape)[::-1]  # the last n is drawn first
            drawn = draw(alpha[part], arriving, uniforms, states)
            paths[part] = labels[drawn]
            states = drawn[0]
        return paths


def _draw_step_by_step(alpha: Array, arriving: Array, uniforms: Array, states: Array) -> Array:
    """States [n, path], drawn going back from the `states` that follow the last row of α [n, i]."""
    drawn = np.empty(uniforms.shape, np.intp)
    for n in reversed(range(len(alpha))):
        states = drawn[n] = _chosen(alpha[n] + arriving[states], uniforms[n])
    return drawn


def _draw_every_choice(alpha: Array, arriving: Array, uniforms: Array, states: Array) -> Array:
    """What `_draw_step_by_step` gives, in only a few numpy calls.

    It draws X_n for every state j that X_{n+1} could be, and then follows those choices back.
    """
    log_weights = alpha[:, np.newaxis] + arriving  # [n, j, i]
    choices = _chosen(log_weights, uniforms.T[:, :, np.newaxis])  # [path, n, j]
    paths = [_followed_back(table, j) for table, j in zip(choices, states.tolist(), strict=True)]
    return np.array(paths).T


def _chosen(log_weights: Array, uniforms: Array) -> Array:
    """The index along the last axis on which each number in [0, 1) falls, by its weight.

    With the weights 1 and 3, a number below 0.25 gives the index 0, and any other gives 1.
    """
    top = log_weights.max(axis=-1, keepdims=True, initial=LOWEST)
    cumulative = np.exp(log_weights - top).cumsum(axis=-1)
    points = uniforms * cumulative[..., -1]
    return np.asarray((cumulative[..., :-1] <= points[..., np.newaxis]).sum(axis=-1))


def last_columns(model: HMM, batch: Batch, count: int, best: bool) -> Array:
    """The last columns of ln α, or of ln δ for the `best` path, as [n, j]. One sequence only."""
    with _quietly():
        pieces = Pieces(model, batch)
        edges = edges_of(model, np.maximum if best else np.logaddexp)
        before_emission = pieces.sweep(edges, keep=True).before_emission
    columns: Array = before_emission[:, -count:] + pieces.b[:, pieces.codes[-count:]]
    if pieces.offsets is not None:
        columns += pieces.offsets.cumsum()[-count:]
    return columns.T


def stepped_back(model: HMM, columns: Array) -> Array:
    """The logarithm of Σ_j a_ij · columns[n, j] as [n, i], for columns of logarithms."""
    with _quietly():
        return edges_of(model, np.logaddexp, backwards=True).advance(columns.T).transpose()


def log_weights_without_own(model: HMM, batch: Batch, with_later: bool) -> Array:
    """α_n(j) without its factor b_j(o_n), times any β_n(j), normalised; as logarithms [n, j]."""
    with _quietly():
        pieces = Pieces(model, batch)
        _forward(pieces)  # which refuses an impossible sequence
        weights = pieces.sweep(edges_of(model, np.logaddexp), keep=True).before_emission
        if with_later:
            weights += _backward(pieces)
        if batch.observed.known is not None:
            weights += np.log(batch.observed.allowed(model.J).T, dtype=float)
        weights -= weights.max(axis=0)
        weights -= np.log(np.exp(weights).sum(axis=0))
        return weights.T


class Normalised(NamedTuple):
    """A trellis with each column divided by its sum."""

    shares: Array  # [n, j] as plain floats
    log_sums: Array  # [n]


def _normalised(trellis: Array) -> Normalised:
    """Divide each column of a trellis [j, n] by its sum. The trellis is overwritten."""
    top = trellis.max(axis=0)
    trellis -= top
    sums = np.exp(trellis, out=trellis).sum(axis=0)
    trellis /= sums
    return Normalised(np.ascontiguousarray(trellis.T), top + np.log(sums))


def _first_zero_column(trellis: Array) -> int | None:
    """The first n at which no state is possible, if there is one."""
    is_zero = trellis.max(axis=0) == -np.inf
    return int(is_zero.argmax()) if is_zero.any() else None


def _first_best(terms: Array) -> Array:
    """Along the first axis, the index of the first term that ties with the largest."""
    return np.asarray(LOGS.reaches(terms, terms.max(axis=0)).argmax(axis=0))


def _followed_back(pointers: Array, j: int) -> Array:
    """The path with x_n = pointers[n, x_{n+1}], where j is the state after the last row."""
    N, width = pointers.shape
    flat = pointers.reshape(-1).data  # a memoryview gives single items faster than an array does
    path = []
    for row_start in range((N - 1) * width, -1, -width):
        j = flat[row_start + j]
        path.append(j)
    return np.array(path[::-1], np.intp)


def _parts(N: int, terms_each: int) -> Iterator[slice]:
    """Slices that cover 0, …, N − 1, each with few enough terms to stay in the cache."""
    step = MANY_TERMS // (terms_each + 1) + 1
    return (slice(n, n + step) for n in range(0, N, step))
