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
from hmmteach.training.sharing import Sharing


class Guesses:
    """Every guess shares the observations out among the states, and fits a model to the shares."""

    def __init__(
        self, emitter: Emitter, data: Batch, states: tuple[Label, ...], rng: np.random.Generator
    ) -> None:
        """Make a model of the right shape, whose tables each guess replaces."""
        self.data = data
        self.rng = rng
        self.sharing = Sharing(data, rng)
        self.turns = itertools.count()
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

    def first(self) -> Iterator[HMM]:
        """Endless guesses from the data alone."""
        present = 1.0 - self.data.observed.missing
        for turn in self.turns:
            gamma = self.sharing.shared_out(turn, present, self.blank.J)
            yield self._fitted_to(gamma, blur=0.3 if self.data.observed.symbols else 0.02)

    def repairs(self, model: HMM) -> Iterator[HMM]:
        """Endless variations of a model. Each merges two states, and splits one in two.

        EM is often stuck with two states doing the work of one, and one doing the work of two.
        """
        posterior = fast.posteriors(model, self.data)
        merges = _cheapest_merges(model, self.data, posterior)
        for turn in self.turns:
            freed, kept = merges[(self.rng.geometric(1 / model.J) - 1) % len(merges)]
            gamma = posterior.copy()
            gamma[:, kept] += gamma[:, freed]
            gamma[:, freed] = 0
            chances = np.sqrt(gamma.sum(axis=0))  # a large state is more likely to hide two
            split = self.rng.choice(model.J, p=chances / chances.sum())
            gamma[:, [split, freed]] = self.sharing.shared_out(turn, gamma[:, split], 2)
            yield self._fitted_to(gamma, blur=0.1 if self.data.observed.symbols else 0.01)

    def _fitted_to(self, gamma: Array, blur: float) -> HMM:
        """The model that counting gives, if gamma[n, j] is the share of o_n that is in state j.

        EM is slow to move a probability that is near 0, so each state also gets a little of every
        observation, as `blur` says, and each start and move gets a small count.
        """
        observed, firsts, J = self.data.observed, self.data.bounds[:-1], self.blank.J
        if observed.known is not None:
            is_known = observed.known >= 0
            gamma[is_known] = observed.allowed(J)[is_known]
        arriving = gamma.copy()
        arriving[firsts] = 0  # no move leads from one sequence into the next
        moves = gamma[:-1].T @ arriving[1:] + 1 / J
        starts = gamma[firsts].sum(axis=0) + 1
        blurred = gamma + blur * (gamma.mean(axis=0) + 1 / len(gamma))
        tables = {
            "initial": starts / starts.sum(),
            "transition": moves / moves.sum(axis=1, keepdims=True),
            "emission": self.blank.emitter.refitted(emitting.counts(self.blank, observed, blurred)),
        }
        return self.blank.with_valid_tables(tables)


def _cheapest_merges(model: HMM, data: Batch, gamma: Array) -> list[tuple[int, int]]:
    """Each pair (i, j), in order of how little is lost if j emits the observations of i."""
    log_b = np.maximum(model.emitter.log_table(data.observed.values), -1e3)  # 0 · ∞ is no number
    scores = gamma.T @ log_b  # [i, j]
    pairs = itertools.permutations(range(model.J), 2)
    return sorted(pairs, key=lambda pair: scores[pair[0], pair[0]] - scores[pair])
