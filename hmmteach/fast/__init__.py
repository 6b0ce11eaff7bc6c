"""The engine: whole sequences and batches, for a float model.

Two backends have the same functions, and give the same answers:

    vectorised      numpy alone, which starts at once and runs anywhere
    compiled        numba's kernels, which are much faster but take a moment to load

The other files serve both:

    backends        chooses which of them answers
    emitting        b_j(o_n) along a batch, and the counts to refit it
    powers          A^k without underflow, for looking ahead
    memory          how much memory is free
"""

import math
from collections.abc import Sequence

import numpy as np

from hmmteach.core import HMM, Algorithm, Counts, log_floats
from hmmteach.errors import ImpossibleError, InputError
from hmmteach.fast import emitting, powers, vectorised
from hmmteach.fast.backends import Backends, Task
from hmmteach.inputs.batch import Batch
from hmmteach.inputs.numbers import Array
from hmmteach.inputs.observations import Observed

_backends = Backends()

_LOG_LIKELIHOODS = Task("log_likelihoods")
_VITERBI = Task("viterbi", numpy_trellises=2)
_LAST_COLUMNS = Task("last_columns", numpy_trellises=1)


def log_likelihoods(model: HMM, batch: Batch) -> Array:
    """The logarithm of the likelihood of each sequence."""
    logs: Array = _backends.answer(_LOG_LIKELIHOODS, model, batch)
    return logs


def log_likelihood(model: HMM, sequences: Sequence[Observed]) -> float:
    """The logarithm of the likelihood of all the sequences together."""
    return math.fsum(log_likelihoods(model, Batch.of(sequences)).tolist())


def filtered(model: HMM, observed: Observed) -> Array:
    """P(X_n = j | Y_0, …, Y_n) as [n, j]."""
    task = Task("filtered", floats_each=model.J, numpy_trellises=2)
    beliefs: Array = _backends.answer(task, model, Batch.of([observed]))
    return beliefs


def predicted(model: HMM, observed: Observed, ahead: int) -> Array:
    """P(X_{n+ahead} = j | Y_0, …, Y_n) as [n, j], given that the sequence lasts that long."""
    if ahead == 0:
        return filtered(model, observed)
    log_lasting = None  # if the model can end, each state is weighted by its chance of lasting
    if model.end is not None:
        log_lasting, moves = powers.power(model.transition, ahead)
    elif model.row_sums == "as typed":  # its rows need not sum to 1, so they are not rescaled
        moves = np.linalg.matrix_power(model.transition, ahead)
    else:
        moves = powers.lasting_power(model.transition, ahead)
    task = Task("predicted", floats_each=model.J, numpy_trellises=2)
    try:
        beliefs: Array = _backends.answer(task, model, Batch.of([observed]), log_lasting, moves)
    except ImpossibleError as error:
        position = error.position  # there, either no state is possible or none can last
    else:
        return beliefs
    filtered(model, observed)  # raises if the observations themselves are impossible
    raise InputError(f"No path goes on for {ahead} more steps after position {position}.")


def posteriors(model: HMM, batch: Batch) -> Array:
    """γ as [n, j], for the sequences end to end."""
    task = Task("posterior", floats_each=model.J, numpy_trellises=3)
    gamma: Array = _backends.answer(task, model, batch)
    return gamma


def posterior_pairs(model: HMM, observed: Observed) -> Array:
    """ξ as [n, i, j]."""
    task = Task("posterior_pairs", floats_each=model.J**2, numpy_trellises=4)
    xi: Array = _backends.answer(task, model, Batch.of([observed]))
    return xi


def expectation(model: HMM, sequences: Sequence[Observed]) -> tuple[Counts, float]:
    """The expected counts and ln L, both summed over the sequences."""
    batch = Batch.of(sequences)
    keeps_gamma = not emitting.has_few_rows(model, batch.observed)
    task = Task("expectation", floats_each=model.J if keeps_gamma else 0, numpy_trellises=5)
    answer: tuple[Counts, float] = _backends.answer(task, model, batch)
    return answer


def best_paths(model: HMM, batch: Batch) -> tuple[Array, Array]:
    """The state indices of the best paths, end to end, and the log probability of each.

    A move through silent states counts as its best single route.
    """
    answer: tuple[Array, Array] = _backends.answer(_VITERBI, model.folded_for_viterbi, batch)
    return answer


def viterbi(model: HMM, observed: Observed) -> tuple[Array, float]:
    """The state indices of the best path of one sequence, and its log probability."""
    x, logs = best_paths(model, Batch.of([observed]))
    return x, float(logs[0])


def sampled_paths(
    model: HMM, observed: Observed, labels: Array, count: int, seed: int | None
) -> Array:
    """Paths drawn from the posterior as [path, n], with labels[j] for each state j."""
    task = Task("sampled_paths", floats_each=count * labels.itemsize / 8, numpy_trellises=2)
    paths: Array = _backends.answer(task, model, Batch.of([observed]), labels, count, seed)
    return paths.T


def log_columns(
    model: HMM, observed: Observed, algorithm: Algorithm, start: int, stop: int
) -> Array:
    """The logarithms of α, β or δ, unscaled, for n = start, …, stop − 1, as [n − start, j]."""
    model = model.as_floats()
    stop = min(stop, len(observed))
    if algorithm == "forward":
        return _last_columns(model, observed[:stop], stop - start, best=False)
    if algorithm == "viterbi":
        return _last_columns(model.folded_for_viterbi, observed[:stop], stop - start, best=True)
    if stop < len(observed):
        return _log_beta(model, observed, start, stop)
    last_column = log_floats(model.stopping)[np.newaxis]
    if start == stop - 1:
        return last_column
    return np.vstack([_log_beta(model, observed, start, stop - 1), last_column])


def _log_beta(model: HMM, observed: Observed, start: int, stop: int) -> Array:
    """The logarithm of β_n for n = start, …, stop − 1, which must all come before the last n.

    The forward algorithm, run from the end of the sequence along reversed edges, gives
    β_{n+1}(j) · b_j(o_{n+1}). One step back from that is β_n.
    """
    reversed_ending = observed[:start:-1]
    reversed_model = model.cached("reversed", lambda: _reversed(model))
    ahead = _last_columns(reversed_model, reversed_ending, stop - start, best=False)
    return vectorised.stepped_back(model, ahead[::-1])


def _last_columns(model: HMM, observed: Observed, count: int, best: bool) -> Array:
    """The last columns of ln α, or of ln δ for the `best` path, as [n, j]."""
    columns: Array = _backends.answer(_LAST_COLUMNS, model, Batch.of([observed]), count, best)
    return columns


def _reversed(model: HMM) -> HMM:
    """The model that starts with this one's β_N, and has every edge turned round."""
    tables = {"initial": model.stopping, "transition": model.transition.T.copy()}
    return model.folded.with_valid_tables(tables)


def log_weights_without_own(model: HMM, batch: Batch, with_later: bool) -> Array:
    """The logarithm of P(X_n = j | the observations before n, and any later ones) as [n, j]."""
    return vectorised.log_weights_without_own(model, batch, with_later)


def precompile(model: HMM, sequences: Sequence[Observed]) -> None:
    """Get the kernels for training on such data ready in the background. Nobody waits for it."""
    _backends.precompile(model.as_floats(), Batch.of([sequences[0][:1]]))
