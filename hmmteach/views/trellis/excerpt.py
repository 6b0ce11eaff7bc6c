"""A few columns of a long sequence's trellis, which the fast engine computes."""

from functools import cache, cached_property

import numpy as np

from hmmteach import fast
from hmmteach.core import HMM, LOGS, Algorithm, Probabilities, Step, advance
from hmmteach.core.paths import held_path_probability
from hmmteach.inputs.numbers import Array, Number
from hmmteach.inputs.observations import Observed
from hmmteach.views.trellis.sweeps import Sweeps, folded_for, shares_of

# How many states of a large model get a row of their own.
USUAL_ROWS = 9
MOST_ROWS = 23


class Excerpt(Sweeps):
    """Some columns of a trellis, with the numbers that the whole sequence gives them.

    Of a large model it keeps the states that matter in those columns. The others share a last row,
    which holds the sum of their α, the largest of their δ, and the mean of their β weighted by α.
    With that mean, α · β / L is still the row's γ. All numbers are logarithms.
    """

    def __init__(
        self,
        algorithm: str,
        model: HMM,
        whole: Observed,
        columns: range,
        at: int,
        path: Array | None,
    ) -> None:
        """Cut `columns` out of `whole`. The states that are likely at position `at` get rows.

        `path` is the best path of the whole sequence, as state indices, if the caller has it.
        """
        model = folded_for(algorithm, model.as_floats())
        super().__init__(model, whole[columns.start : columns.stop])
        self.whole = whole
        self.columns = columns
        self.positions_before = columns.start
        self.positions_after = len(whole) - columns.stop
        self._logs = cache(self._log_columns)

        if path is None and algorithm == "viterbi":
            path = fast.viterbi(model, whole)[0]
        self._whole_path = path
        self._path = [] if path is None else path[columns.start : columns.stop].tolist()

        if model.J > USUAL_ROWS + 1:
            shares = shares_of(self._importance(algorithm))
            self.states = _worth_showing(shares, at - columns.start, self._path)
        self._others = np.setdiff1d(np.arange(model.J), self.states)
        self.undrawn_count = len(self._others)
        if self.undrawn_count:
            self.others_row = len(self.states)

    def _log_columns(self, algorithm: Algorithm) -> Array:
        """The algorithm's values in these columns for every state of the model, as [n, state]."""
        columns = self.columns
        return fast.log_columns(self.model, self.whole, algorithm, columns.start, columns.stop)

    def _importance(self, algorithm: str) -> Array:
        """The logarithms by which states are chosen, as [n, state]: of δ, of α, or of α · β."""
        if algorithm in ("forward", "viterbi"):
            return self._logs(algorithm)
        return np.asarray(self._logs("forward") + self._logs("backward"))

    def _by_row(self, logs: Array, largest: bool = False) -> Array:
        """Turn a first axis of states into one of rows.

        The shared row gets the sum of its states, or with `largest` their maximum.
        """
        kept = logs[self.states]
        if not self.undrawn_count:
            return kept
        others = logs[self._others]
        shared = LOGS.max(others) if largest else LOGS.sum(others)
        return np.concatenate([kept, shared[np.newaxis]])

    def _terms_by_row(self, terms: Array, algorithm: Algorithm) -> Array:
        """Turn terms [any state, kept state] into [row, row].

        The terms of the shared row's own cell are not worked out, and stay at probability 0.
        """
        by_row = self._by_row(terms, largest=algorithm == "viterbi")
        if not self.undrawn_count:
            return by_row
        return np.pad(by_row, [(0, 0), (0, 1)], constant_values=-np.inf)

    @cached_property
    def moves(self) -> Array:
        allowed = np.asarray(self.model.transition > 0)
        from_rows = self._any_by_row(allowed)
        return self._any_by_row(from_rows.T).T

    def _any_by_row(self, flags: Array) -> Array:
        """Like `_by_row`, for truth values: the shared row is true where any of its states is."""
        if not self.undrawn_count:
            return flags
        return np.vstack([flags[self.states], flags[self._others].any(axis=0)])

    def _arriving(self, algorithm: Algorithm, n: int) -> Array:
        previous = Probabilities(self._logs(algorithm)[n - 1], LOGS)
        into_kept = self.model.store(self.model.transition[:, self.states])
        return self._terms_by_row(advance(previous, into_kept).array, algorithm)

    def _steps(self, algorithm: Algorithm) -> list[Step]:
        kept = len(self.states)
        steps = []
        for n, column in enumerate(self._values(algorithm)):
            if self.starts_at(algorithm, n):
                steps.append(Step(algorithm, n, self.model, Probabilities(column, LOGS)))
                continue
            terms = self._terms(algorithm, n)
            if algorithm == "viterbi":
                # The engine rounds differently, and a cell must equal its largest term exactly.
                column[:kept] = terms[:, :kept].max(axis=0)
            steps.append(
                Step(
                    algorithm,
                    n,
                    self.model,
                    Probabilities(column, LOGS),
                    Probabilities(terms, LOGS),
                )
            )
        return steps

    def _values(self, algorithm: Algorithm) -> Array:
        """The value of every cell, as [n, row]."""
        logs = self._logs(algorithm)
        values = self._by_row(logs.T, largest=algorithm == "viterbi").T
        if algorithm == "backward" and self.undrawn_count:
            # The shared row's β is Σ α · β / Σ α, over its states.
            alpha = self._logs("forward")
            weighted_sum = self._by_row((alpha + logs).T)[-1]
            total_weight = self._by_row(alpha.T)[-1]
            # To subtract logarithms is to divide. Where every α is 0, the result stays 0.
            values[:, -1] = weighted_sum - np.where(total_weight == -np.inf, 0, total_weight)
        return values

    def _terms(self, algorithm: Algorithm, n: int) -> Array:
        """The terms of the cells in column n, as [the term's row, the cell's row]."""
        b = self.b.array
        if algorithm == "backward":
            following = Probabilities(self._logs("backward")[n + 1] + b[n + 1], LOGS)
            from_kept = self.model.store(self.model.transition[self.states].T)
            return self._terms_by_row(advance(following, from_kept).array, algorithm)
        terms = self._arriving(algorithm, n)
        terms[:, : len(self.states)] += b[n, self.states]
        return terms

    def closing_terms(self, algorithm: str) -> Array:
        if algorithm == "backward":
            return np.asarray(self.forward_backward.joint.array[0])
        terms = self._logs(algorithm)[-1] + LOGS.store(self.model.stopping)
        return self._by_row(terms, largest=algorithm == "viterbi")

    def total(self, algorithm: str) -> Number:
        if algorithm == "viterbi":
            b = self.model.b(self.whole)
            return held_path_probability(self.model, b, np.asarray(self._whole_path))
        return fast.log_likelihood(self.model, [self.whole])

    @cached_property
    def best(self) -> list[tuple[int, ...]]:
        """The part of the whole sequence's best path that lies in these columns."""
        row_of = {state: row for row, state in enumerate(self.states)}
        shared_row = len(self.states)
        return [tuple(row_of.get(state, shared_row) for state in self._path)]

    def best_route(self, model: HMM) -> list[int]:
        """The best path in these columns, with the silent states between its emitting ones."""
        emitting = model.chain.emitting
        route = [emitting[self._path[0]]]
        for j in self._path[1:]:
            route += [*model.best_routes.route(route[-1], emitting[j]), emitting[j]]
        return route


def _worth_showing(shares: Array, at: int, path: list[int]) -> list[int]:
    """Choose the states that get a row, from their `shares[n, state]` of each column.

    These come first: the three likeliest in column `at`, those on the best path, and the likeliest
    of each column, up to MOST_ROWS in all. If they are fewer than USUAL_ROWS, the room that is
    left goes to the states whose shares rise highest.
    """
    nearest_first = sorted(range(len(shares)), key=lambda n: abs(n - at))
    needed = [j for j in np.argsort(-shares[at])[:3].tolist() if shares[at, j] > 0]
    if path:
        needed += [path[n] for n in nearest_first]
    needed += shares[nearest_first].argmax(axis=1).tolist()

    peaks = shares.max(axis=0)
    highest_first = np.argsort(-peaks)[: np.count_nonzero(peaks)].tolist()
    without_repeats = list(dict.fromkeys(needed + highest_first))
    room = min(MOST_ROWS, max(USUAL_ROWS, len(set(needed))))
    return sorted(without_repeats[:room])
