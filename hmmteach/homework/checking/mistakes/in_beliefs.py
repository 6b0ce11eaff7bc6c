"""Mistakes in filtering, smoothing and prediction."""

import numpy as np

from hmmteach.homework.checking.mistakes.catalogue import mistake
from hmmteach.homework.checking.working import Working
from hmmteach.inputs.numbers import Array


@mistake(
    "unnormalised-posterior",
    "Did not divide by $L$",
    "These are joint probabilities with the observations. To condition on the observations, "
    "divide by their probability $L$.",
    usual_in="posterior pairs",
)
class UnnormalisedPosterior(Working):
    """Gives γ · L for γ, and ξ · L for ξ."""

    def posterior(self) -> Array:
        return self.unnormalised_posterior()

    def pairs(self) -> Array:
        return np.asarray(super().pairs() * self.L)


@mistake(
    "filtered-for-smoothed",
    "Ignored the later symbols",
    r"This uses only the symbols up to time $n$. The later ones are evidence too, and $\beta$ "
    "brings them in.",
    usual_in="posterior update:initial update:emission",
    also_in="data:posterior",
)
class FilteredForSmoothed(Working):
    """Takes the filter for γ."""

    def posterior(self) -> Array:
        return self.filtered()


@mistake(
    "unnormalised-filter",
    r"Gave $\alpha$ for the filter",
    r"These are joint probabilities with the symbols so far. To condition on those symbols, "
    r"divide each column of $\alpha$ by its sum.",
    usual_in="filtered",
)
class UnnormalisedFilter(Working):
    """Takes α for the filter."""

    def filtered(self) -> Array:
        return self.table("forward")


@mistake(
    "missing-move",
    "Did not move the chain on",
    "This rests on the belief about the present state. To predict, push that belief through $A$ "
    "once for each step ahead.",
    usual_in="predicted",
)
class MissingMove(Working):
    """Predicts no steps ahead."""

    def predicted(self, n: int, ahead: int) -> Array:
        return super().predicted(n, 0)


@mistake(
    "likeliest-state-only",
    "Used only the likeliest state",
    "This is one state's row of $B$. Any state may emit the symbol, so weigh each row by the "
    "probability of its state, and add.",
    also_in="predicted:symbol",
)
class LikeliestStateOnly(Working):
    """Lets only the likeliest state emit."""

    def emitted(self, belief: Array) -> Array:
        return np.asarray(self.model.emission[belief.argmax()])


@mistake(
    "missing-evidence",
    "Ignored the symbol",
    "This is where the chain settles when nothing is seen. The filter also multiplies by the "
    "emission at every step, and then divides by the sum.",
    usual_in="stationary:symbol",
)
class MissingEvidence(Working):
    """Finds where the belief settles if nothing is seen."""

    def fixed_point(self, symbol: int | None) -> Array:
        return super().fixed_point(None)


@mistake(
    "one-move-short",
    "Made one move too few",
    "This is the prediction for one step earlier. Count the moves between the two times.",
    usual_in="predicted:far",
)
class OneMoveShort(Working):
    """Predicts one step less far ahead."""

    def predicted(self, n: int, ahead: int) -> Array:
        return super().predicted(n, ahead - 1)


@mistake(
    "stationary-for-predicted",
    "Gave the stationary distribution",
    "This rests on where the chain settles after very many moves. Start from the present belief, "
    "and make only as many moves as the question asks for.",
    usual_in="predicted:far",
    needs=lambda work: work.given.end is None,
)
class StationaryForPredicted(Working):
    """Predicts as if the time were very far ahead."""

    def predicted(self, n: int, ahead: int) -> Array:
        return self.fixed_point(None)


@mistake(
    "reciprocal-scale",
    "Gave the reciprocals of the scale factors",
    "Some books call the sum of a column its scale factor, and others 1 divided by that sum. "
    "The question asks for the other one.",
    also_in="scale-factors",
)
class ReciprocalScale(Working):
    """Gives 1 / c_n for c_n."""

    def scale_factors(self) -> Array:
        return np.asarray(1 / super().scale_factors())


@mistake(
    "exchanged-shares",
    "Exchanged the shares of the two states",
    "The chain spends more time in the state that it leaves less often. A state's share is in "
    "proportion to the probability of moving **into** it from the other state.",
    also_in="stationary",
    needs=lambda work: work.given.J == 2,
)
class ExchangedShares(Working):
    """Gives each of two states the stationary probability of the other."""

    def fixed_point(self, symbol: int | None) -> Array:
        return super().fixed_point(symbol)[::-1]
