"""The models from which `fit` starts EM: first guesses, and repairs of the best model so far."""

import itertools
from collections.abc import Iterator

import numpy as np

from hmmteach import fast
from hmmteach.core import HMM, Emitter
from hmmteach.fast import emitting
from hmmteach.inputs.alphabet import Label
from hmmteach.inputs.batch import Batch
from hmmteach.inputs.numbers import Array
from hmmteach.training.sharing import Sharing, Way


class Guesses:
    """Every guess shares the observations out among the states, and fits a model to the shares."""

    def __init__(
        self, emitter: Emitter, data: Batch, states: tuple[Label, ...], rng: np.random.Generator
    ) -> None:
        """Make a model of the right shape, whose tables each guess replaces."""
        self.data = data
        self.rng = rng
        self.sharing = Sharing(data, rng)
        observed, J = data.observed, len(states)
        values = observed.values[~observed.missing]
        emission = emitter.first_guess(values, np.full((len(values), J), 1 / J), rng).as_given
        self.blank = HMM(
            np.ones(J),
            np.ones((J, J)),
            emission,
            states=states,
            symbols=observed.symbols,
            row_sums="normalise",
        )
        self.are_symbols = all(part.symbols for part in parts_of(self.blank.emitter))
        self.room = 0.05 / len(self.blank.emitter.column_names)  # for what a state never emitted

    def first(self) -> Iterator[HMM]:
        """Endless guesses from the data alone. The ways of sharing take turns."""
        for way in itertools.cycle(self.sharing.ways):
            yield self._fresh(way)

    def rearranged(self, model: HMM) -> Iterator[HMM]:
        """Endless models with two states merged and one split, and a few fresh guesses."""
        gamma = fast.posteriors(model, self.data)
        merges = _cheapest_merges(model.emitter.loosened(self.room), self.data, gamma)
        while True:
            for _ in range(3):
                yield self._merged_and_split(gamma, merges)
            yield self._fresh(self.sharing.random_way())

    def shaken(self, model: HMM) -> Iterator[HMM]:
        """Endless models with partly random moves. EM is stuck if a move wrongly comes near 0."""
        J, emitter = model.J, model.emitter.loosened(self.room)
        while True:
            share = self.rng.uniform(0.05, 0.6)
            random_moves = self.rng.dirichlet(np.full(J, 0.3), J) + 1e-6  # a few large, and none 0
            moves = (1 - share) * model.transition + share * random_moves
            yield self._with(model.initial + 1 / J, moves, emitter)

    def _fresh(self, way: Way) -> HMM:
        """Counted moves are too even if the shares are mostly wrong, so some are made sharper."""
        present = 1.0 - self.data.observed.missing
        gamma = self.sharing.shared_out(way, present, self.blank.J)
        return self._fitted_to(gamma, sharpness=self.rng.choice([1, 3]))

    def _merged_and_split(self, posterior: Array, merges: list[tuple[int, int]]) -> HMM:
        """EM is often stuck with two states doing the work of one, and one doing that of two."""
        J = self.blank.J
        # Any pair may be merged, but it is usually one of the J cheapest.
        freed, kept = merges[(self.rng.geometric(1 / J) - 1) % len(merges)]
        gamma = posterior.copy()
        gamma[:, kept] += gamma[:, freed]
        gamma[:, freed] = 0
        split = self.rng.choice(np.delete(np.arange(J), freed))
        way = self.sharing.random_way()
        if self.rng.random() < 0.5:
            gamma[:, [split, freed]] = self.sharing.shared_out(way, gamma[:, split], 2)
        else:
            gamma[:, [split, freed]] = self.sharing.with_end_cut_off(way, gamma[:, split])
        return self._fitted_to(gamma)

    def _fitted_to(self, gamma: Array, sharpness: int = 1) -> HMM:
        """The model that counting gives, if gamma[n, j] is the share of o_n that is in state j.

        EM is slow to move a probability that is near 0, so each state also gets a little of every
        observation, and each start and move gets a small count.
        """
        observed, firsts, J = self.data.observed, self.data.bounds[:-1], self.blank.J
        if observed.known is not None:
            is_known = observed.known >= 0
            gamma[is_known] = observed.allowed(J)[is_known]
        arriving = gamma.copy()
        arriving[firsts] = 0  # no move leads from one sequence into the next
        moves = gamma[:-1].T @ arriving[1:] + 1 / J
        # A state may have only one symbol, and needs much of the others. Numbers overlap anyway.
        blur = self.rng.uniform(0.05, 1.5) if self.are_symbols else 10 ** self.rng.uniform(-5, -1.5)
        blurred = gamma + blur * (gamma.mean(axis=0) + 1 / len(gamma))
        emitter = self.blank.emitter.refitted(emitting.counts(self.blank, observed, blurred))
        starts = gamma[firsts].sum(axis=0) + 1
        return self._with(starts, moves**sharpness, emitter.loosened(self.room))

    def _with(self, starts: Array, moves: Array, emitter: Emitter) -> HMM:
        """The model whose π and A are in proportion to these starts and moves."""
        tables = {
            "initial": starts / starts.sum(),
            "transition": moves / moves.sum(axis=1, keepdims=True),
            "emission": emitter,
        }
        return self.blank.with_valid_tables(tables)


def parts_of(emitter: Emitter) -> list[Emitter]:
    """The emitter of each feature alone, or the emitter itself if it has single values."""
    return [emitter.marginal(feature) for feature in emitter.features] or [emitter]


def _cheapest_merges(emitter: Emitter, data: Batch, gamma: Array) -> list[tuple[int, int]]:
    """Each pair (i, j), in order of how little is lost if j emits the observations of i."""
    log_b = np.maximum(emitter.log_table(data.observed.values), -1e3)  # 0 · ∞ is no number
    scores = gamma.T @ log_b  # [i, j]
    pairs = itertools.permutations(range(len(scores)), 2)
    return sorted(pairs, key=lambda pair: scores[pair[0], pair[0]] - scores[pair])
