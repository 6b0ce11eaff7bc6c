"""The working for a sequence that is too long for a person. It is done by the fast engine."""

import itertools
from functools import cache, cached_property
from typing import Any, Self

import numpy as np

from hmmteach import beliefs, scoring
from hmmteach.core import EXACT, HMM
from hmmteach.homework.checking.decimals import antilog, as_decimal, decimals
from hmmteach.homework.checking.tolerance import Precision
from hmmteach.homework.checking.working import Working
from hmmteach.inputs.numbers import Array
from hmmteach.training.baum_welch import em_steps


class ByProgram(Working):
    """A working in floats, which rounds nothing. Its single numbers are still decimals."""

    def making(self, mistake: type[Any]) -> Self:
        return super().making(_made_by_program(mistake))  # type: ignore[arg-type]

    def roundings(self, precision: Precision) -> list[Working]:
        return []

    @cached_property
    def floats(self) -> HMM:
        """The `model`, with any mistake in it, in floats."""
        return _in_floats(self.model)

    def check_possible(self) -> None:
        if self.likelihood() == 0:
            scoring.posterior(self.floats, self.observed)  # says where they become impossible

    def likelihood(self) -> Any:
        takes_max_for_sum = self.arithmetic().sum is EXACT.max
        if takes_max_for_sum:  # the engine has no other arithmetic, but Viterbi does just that
            return self.best_probability()
        return antilog(as_decimal(scoring.log_likelihood(self.floats, self.observed)), "e")

    def best_probability(self) -> Any:
        best = scoring.viterbi(_in_floats(self.for_viterbi.model), self.observed)
        return antilog(as_decimal(best.log_probability), "e")

    def filtered(self) -> Array:
        return beliefs.filtered(self.floats, self.observed)

    def belief(self, n: int) -> Array:
        return decimals(self.filtered()[n])

    def posterior(self) -> Array:
        return scoring.posterior(self.floats, self.observed)

    def unnormalised_posterior(self) -> Array:
        return self.posterior()  # since α · β would underflow

    def trained(self, table: str, steps: int, pseudocount: float) -> Array:
        """One table of the model after so many steps of Baum-Welch."""
        unknown_path = {self.index: None}
        start = _in_floats(self.reestimated(unknown_path))
        all_steps = em_steps(start, [self.observed], pseudocounts=pseudocount)
        model = next(itertools.islice(all_steps, steps - 1, None)).model
        if table == "emission":
            return model.emitter.matrix
        return np.atleast_2d(model.parameters[table])


def _in_floats(model: HMM) -> HMM:
    tables = {name: table.astype(float) for name, table in model.parameters.items()}
    return model.with_valid_tables(tables)


@cache
def _made_by_program(mistake: type[Working]) -> type[Working]:
    """A class that makes the mistake, and otherwise works as `ByProgram` does."""
    if mistake is Working:
        return ByProgram
    return type(mistake.__name__, (mistake, ByProgram), {})
