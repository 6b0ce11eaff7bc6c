"""Learning by counting along single paths: known ones, or Viterbi's."""

import math
from collections.abc import Collection, Iterable, Sequence
from fractions import Fraction
from functools import cache, partial
from typing import Any

import numpy as np

from hmmteach import fast
from hmmteach.core import HMM, Counts, Pseudocounts, Ratio, Rules, m_step, ratios
from hmmteach.core.em import uncounted_rows
from hmmteach.errors import InputError
from hmmteach.inputs.alphabet import Alphabet, Label, States, labels, labels_of
from hmmteach.inputs.arguments import check_counts, checked_model
from hmmteach.inputs.batch import Batch, observe_each
from hmmteach.inputs.features import has_features
from hmmteach.inputs.numbers import Array
from hmmteach.inputs.observations import Observations, Observed, observe
from hmmteach.inputs.splitting import split_alike
from hmmteach.progress import with_progress
from hmmteach.training.kinds import Attempt, attempts_for
from hmmteach.training.pairs import paths_and_sequences
from hmmteach.training.result import (
    Stop,
    Training,
    collapsed_states,
    free_parameters,
)

MAX_ENTRIES = 10**7  # in a table of fractions
MOST_REFITS = 1000
MANY_STATES = 50  # more than this, and twice the symbols, suggest that each pair is back to front


def path_counts(model: HMM, o: Array, x: Array, bounds: Array | None = None) -> Counts:
    """The counts along a path, for the values o of the observations and the state indices x.

    They are in the model's kind of number, and of its emitting states. With a batch's `bounds`, o
    and x hold several sequences, end to end.
    """
    if bounds is None:
        bounds = np.array([0, len(x)])
    counts = _whole_counts(model, o, x, bounds)
    # Adding this 0 gives a table the model's kind of number. A family's counts are no table.
    zero = model.initial[0] * 0
    return Counts(*(table + zero if isinstance(table, np.ndarray) else table for table in counts))


def _whole_counts(model: HMM, o: Array, x: Array, bounds: Array) -> Counts:
    """`path_counts`, in whole numbers."""
    J, x = model.J, x.astype(np.intp)
    firsts, lasts = bounds[:-1], bounds[1:].astype(np.intp) - 1
    moves = x[:-1] * J + x[1:]  # each as its place in the flattened table [i, j]
    moves = np.delete(moves, lasts[:-1])  # none leads from one sequence into the next
    return Counts(
        initial=np.bincount(x[firsts], minlength=J),
        transition=np.bincount(moves, minlength=J * J).reshape(J, J),
        emission=model.emitter.count_along(o, x),
        end=np.bincount(x[lasts], minlength=J),
    )


def from_paths(
    labelled: Iterable[tuple[Iterable[Label], Observations]],
    *,
    states: Iterable[Label] | None = None,
    symbols: Iterable[Label] | None = None,
    pseudocounts: Pseudocounts | None = None,
    end: bool = False,
    unknown: Label | None = None,
    emission: Any = None,
) -> HMM:
    """The most likely model for data whose paths are known, in exact fractions.

    Each parameter is a count over the total of its row: a_ij = (moves i → j) / (moves from i).
    With a family, each state's parameters are fitted to its own observations, in floats.

    Parameters
    ----------
    labelled : list of (path, observations)
        Each as a list, or as a string with spaces. A sentence of (word, tag) items, as NLTK has
        them, may stand for a pair, and so may a result of `sample`.
    states, symbols : labels in order, optional
        By default they are those of the data, sorted.
    pseudocounts : number or dict, optional
        Added to every count, or by table, as in {"emission": 1}. By default there are none. With
        `unknown`, starts, moves and ends get 1 by default, so that no new text is impossible.
    end : bool, default False
        Also count where the paths end, and give the model end probabilities.
    unknown : label, optional
        A symbol that stands for every unseen one. Each state emits it as often as it emits symbols
        that were seen only once.
    emission : optional
        The kind of emission, as in `fit`. By default single values are labels, and several
        features are measurements with full covariances.

    Returns
    -------
    HMM

    Examples
    --------
    >>> import hmmteach as ht
    >>> pairs = [("DET NOUN VERB", "the dog barks"), ("DET NOUN VERB", "the cat sleeps")]
    >>> tagger = ht.from_paths(pairs, unknown="<unk>")
    >>> ht.viterbi(tagger, "the fox runs").path.tolist()
    ['DET', 'NOUN', 'VERB']
    """
    if end not in (True, False):
        raise InputError(f"end is True or False, not {end!r}.")
    paths, sequences = paths_and_sequences(labelled, knows_states=states is not None)
    if emission not in (None, "categorical") or has_features(sequences[0]):
        if symbols is not None or unknown is not None:
            raise InputError("symbols and unknown are only for observations of single labels.")
        attempt = attempts_for(list(sequences), emission)[0]
        return _with_family(paths, attempt, states, Rules.checked((), pseudocounts or 0), end)
    if symbols is None:
        sequences = split_alike(sequences)
        symbols = labels_of(map(_labels, sequences), "symbols")
    symbols = labels("symbols", symbols)
    if states is None:
        paths = split_alike(paths)
        states = labels_of(map(_labels, paths), "states")
        _check_paths_come_first(states, symbols)
    blank = _uniform_model(labels("states", states), _alphabet(symbols, unknown), end)

    x = _end_to_end(States(blank.states), paths)
    o = _end_to_end(blank.symbols, sequences)
    _check_same_lengths(x, o)
    counts = _whole_counts(blank, o.observed.values, x.observed.values, x.bounds)
    if unknown is not None:
        _count_unknown(counts.emission, blank.symbols.codes[unknown])
    if pseudocounts is None:
        pseudocounts = 0 if unknown is None else {"initial": 1, "transition": 1, "end": 1}
    return _divided(blank, counts, Rules.checked((), pseudocounts))


def _with_family(
    paths: Sequence[Any], attempt: Attempt, states: Iterable[Label] | None, rules: Rules, end: bool
) -> HMM:
    """`from_paths` for any kind of emission, in floats."""
    if states is None:
        paths = split_alike(paths)
        states = labels_of(map(_labels, paths), "states")
    names = labels("states", states)
    x = _end_to_end(States(names), paths)
    _check_same_lengths(x, attempt.data)
    observed = attempt.data.observed
    present = ~observed.missing
    gamma = np.eye(len(names))[x.observed.values[present]]
    if not gamma.any(axis=0).all():
        raise InputError(f"State {names[gamma.any(axis=0).argmin()]!r} has no observations.")
    guess = attempt.emitter.first_guess(observed.values[present], gamma, np.random.default_rng(0))
    blank = _uniform_model(names, Alphabet(["any"]), end).with_valid_tables({"emission": guess})
    counts = path_counts(blank, observed.values, x.observed.values, x.bounds)
    _check_all_counted(blank, ratios(blank, counts, rules), rules)
    model = m_step(blank, counts, rules)
    # With single values missing, a covariance matrix needs EM even though the path is known.
    for _ in range(MOST_REFITS):
        old, model = model.emitter, m_step(model, counts, rules)
        if (abs(model.emitter.matrix - old.matrix) <= 1e-10 * old.column_scales).all():
            break
    if model.emitter.warnings(observed.values):
        raise InputError(
            "The observations of one state are too few, or too much alike, to show how they "
            "spread. Add data, or use a kind of emission with fewer parameters."
        )
    return model


def _labels(sequence: Any) -> Any:
    return sequence.labels if isinstance(sequence, Observed) else sequence


def _check_paths_come_first(states: tuple[Label, ...], symbols: tuple[Label, ...]) -> None:
    if len(states) > max(MANY_STATES, 2 * len(symbols)):
        raise InputError(
            f"The data have {len(states):,} states and only {len(symbols):,} symbols. Does "
            "each pair have its path first? If it does, list them with states=."
        )


def _alphabet(symbols: tuple[Label, ...], unknown: Label | None) -> Alphabet:
    """The symbols, with `unknown` among them."""
    if isinstance(unknown, bool):
        raise InputError('unknown is the name of a symbol, such as "<unk>".')
    if unknown is not None and unknown not in symbols:
        symbols += labels("symbols", [unknown])
    return Alphabet(symbols, unknown)


def _uniform_model(states: tuple[Label, ...], symbols: Alphabet, end: bool) -> HMM:
    """A model with no zeros, which gives the counts their shapes."""
    J, K = len(states), len(symbols)
    if J * max(J, K) > MAX_ENTRIES:
        raise InputError(
            f"{J:,} states and {K:,} symbols need more than the limit of {MAX_ENTRIES:,} entries."
        )
    return HMM(
        initial=np.ones(J),
        transition=np.ones((J, J)),
        emission=np.ones((J, K)),
        end=np.ones(J) if end else None,
        states=states,
        symbols=symbols,
        row_sums="normalise",
    )


def _end_to_end(alphabet: Alphabet, sequences: Sequence[Any]) -> Batch:
    return observe_each(alphabet, sequences, partial(observe, alphabet), "Pair")


def _check_same_lengths(paths: Batch, sequences: Batch) -> None:
    differ = paths.bounds[1:] != sequences.bounds[1:]
    if differ.any():
        s = int(differ.argmax())
        raise InputError(
            f"Pair {s}: the path has {len(paths[s])} states, for {len(sequences[s])} observations."
        )


def _count_unknown(emitted: Array, k: int) -> None:
    """Add to column k how often each state emitted a symbol that was seen only once, or else 1."""
    seen_once = emitted.sum(axis=0) == 1
    emitted[:, k] += emitted[:, seen_once].sum(axis=1) if seen_once.any() else 1


def _divided(blank: HMM, counts: Counts, rules: Rules) -> HMM:
    """The M step in whole numbers, which is far quicker than in fractions."""
    # Everything is counted in units of 1 / unit, so that the pseudocounts are whole too.
    unit = math.lcm(*(added.denominator for added in rules.pseudocounts.values()))
    whole_counts = Counts(*(table.astype(object) * unit for table in counts))
    whole_pseudocounts = {name: int(added * unit) for name, added in rules.pseudocounts.items()}
    estimates = ratios(blank, whole_counts, Rules(pseudocounts=whole_pseudocounts))
    _check_all_counted(blank, estimates, rules)
    exact, floats = {}, {}
    for name, ratio in estimates.items():
        exact[name], floats[name] = _fractions_and_floats(ratio)
    model = blank.with_valid_tables(exact)
    # Turning each fraction into a float would take longer than all of the counting.
    model.remember_floats(floats)
    return model


def _check_all_counted(blank: HMM, estimates: dict[str, Ratio], rules: Rules) -> None:
    uncounted = uncounted_rows(blank, estimates, rules)
    if uncounted:
        name, reason = uncounted[0]
        raise InputError(f"{reason}, so its {name} row is 0/0. Add data, or pass pseudocounts=1.")


def _fractions_and_floats(ratio: Ratio) -> tuple[Array, Array]:
    """A large table is mostly zeros, and has few different fractions, so each is made only once."""
    top, bottom = np.broadcast_arrays(*ratio)
    fractions, floats = np.full(top.shape, Fraction(0)), np.zeros(top.shape)
    used = top.nonzero()
    fractions[used] = list(map(cache(Fraction), top[used], bottom[used]))
    floats[used] = top[used] / bottom[used]
    return fractions, floats


def viterbi_training(
    model: HMM,
    sequences: Any,
    iterations: int = 100,
    *,
    fixed: Collection[str] = (),
    pseudocounts: Pseudocounts = 0,
) -> Training:
    """Train by decoding, counting along the best paths, and repeating until they stay the same.

    This climbs the probability of the best paths, so the likelihoods that it reports can fall.

    Parameters
    ----------
    model : HMM
        Where to start.
    sequences : one sequence, a list of them, or the rows of an array
        The counts of all of them are added.
    iterations : int, default 100
        The most that it takes.
    fixed, pseudocounts : optional
        As in `baum_welch`.

    Returns
    -------
    Training
        As from `baum_welch`.

    Examples
    --------
    >>> import hmmteach as ht
    >>> result = ht.viterbi_training(ht.examples.nile, ht.examples.nile_flows)
    >>> result.stopped, result.model.emission.means.round()
    ('converged', array([1098.,  850.]))
    """
    check_counts(iterations=iterations)
    data = checked_model(model).observe_all(sequences)
    rules = Rules.checked(fixed, pseudocounts)
    start = model = model.as_floats()
    paths, counts = _along_best_paths(model, data)
    scores = [fast.log_likelihood(model, data)]
    stopped: Stop = "iteration cap"
    try:
        for _ in with_progress(range(iterations), "Viterbi training", iterations):
            new = m_step(model, counts, rules)
            scores.append(fast.log_likelihood(new, data))
            model, old_paths, old_counts = new, paths, counts
            paths, counts = _along_best_paths(model, data)
            # Only the counts show a change of route through silent states.
            same_routes = np.array_equal(counts.transition, old_counts.transition)
            if same_routes and np.array_equal(paths, old_paths):
                stopped = "converged"
                break
    except KeyboardInterrupt:
        stopped = "interrupted"
    return Training(
        model,
        tuple(scores),
        stopped,
        free_parameters(start, rules),
        data,
        rules,
        collapsed_states(model, data),
    )


def _along_best_paths(model: HMM, data: Batch) -> tuple[Array, Counts]:
    """The best paths, end to end, and the counts along them, through any silent states too."""
    paths, _ = fast.best_paths(model.folded_for_viterbi, data)
    counts = path_counts(model, data.observed.values, paths, data.bounds)
    if model.silent:
        counts = model.best_routes.unfolded(counts)
    return paths, counts
