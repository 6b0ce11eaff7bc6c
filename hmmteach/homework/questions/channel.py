"""The lecture's exercise on the binary channel. Its answers are derived from the noise rule.

`hmmteach.symbolic` is imported inside the functions, since most problem sets do not need it.
"""

from collections.abc import Mapping
from contextlib import suppress
from fractions import Fraction
from functools import cache, lru_cache
from typing import Literal

import numpy as np

from hmmteach.core import HMM
from hmmteach.errors import InputError
from hmmteach.homework.checking.boxes import TypedRows, values_in
from hmmteach.homework.checking.decimals import as_decimal
from hmmteach.homework.checking.formulas import Key
from hmmteach.homework.checking.own_numbers import Own, as_probability
from hmmteach.homework.questions.algebra import AlgebraQuestion
from hmmteach.homework.questions.case import Case
from hmmteach.homework.questions.sheet import QuestionForm
from hmmteach.inputs.expressions import Expression, read
from hmmteach.notation import get_notation


def channel_model(values: Mapping[str, Fraction]) -> HMM:
    """The channel as an HMM, from a problem's parameters p, q, a, p0 and p1."""
    names = ("p", "q", "a", "p0", "p1")
    missing = [name for name in names if name not in values]
    if missing:
        raise InputError(f"the binary channel needs the parameters {', '.join(missing)}.")
    return _cached_model(**{name: values[name] for name in names})


@lru_cache(maxsize=4096)
def _cached_model(**values: Fraction) -> HMM:
    from hmmteach.symbolic import channel

    return channel.model(**values)


@cache
def _derived_formulas(function: str, *arguments: int) -> list[list[Expression]]:
    """What a function of `symbolic.channel` derives, as a table of formulas that could be typed."""
    from hmmteach.symbolic import channel

    result = getattr(channel, function)(*arguments)
    rows = result.tolist() if result.is_Matrix else [[result]]
    return [list(map(read, row)) for row in rows]


def _channel_keys(case: Case, function: str, *arguments: int) -> list[list[Key]]:
    """Those formulas as keys, in which the problem's parameters have their values."""
    rows = _derived_formulas(function, *arguments)
    return [[Key(formula, case.parameters) for formula in row] for row in rows]


class ChannelEmissionQuestion(AlgebraQuestion, frozen=True, kw_only=True):
    """Part (a): the emission matrix B, from the noise rule."""

    rests_on_model = False
    idea = "For each value of $X$, list the values of the noise $V$ that make $Y = 1$."
    rule = r"b_j(1) = P(j + V \geq 1), \qquad b_j(0) = 1 - b_j(1)"

    def keys(self, case: Case) -> list[list[Key]]:
        return _channel_keys(case, "emission_matrix")

    def own(self, case: Case, rows: TypedRows) -> Own:
        if case.working is None or np.shape(case.tables["emission"]) != (2, 2):
            return {}
        table = np.full((2, 2), None, object)
        for place, expression in values_in(self.entries(case, rows)).items():
            with suppress(InputError):  # a formula that has no value leaves its entry empty
                table[place] = as_probability(as_decimal(expression.value(case.parameters)), None)
        return {("model", "emission"): table}

    def form(self, case: Case) -> QuestionForm:
        X, Y = map(get_notation().text, "XY")
        return QuestionForm(
            "Give the channel's emission matrix $B$.",
            name="B",
            rows=(f"{X} = 0", f"{X} = 1"),
            columns=(f"{Y} = 0", f"{Y} = 1"),
            takes="formula",
            choices=("p0", "p1"),
        )


class ChannelPredictionQuestion(AlgebraQuestion, frozen=True, kw_only=True):
    """Part (b): the prediction, in terms of the filter f."""

    rests_on_model = False
    idea = "The chain is in 1 next if it is in 0 and moves, or is in 1 and stays."
    rule = r"\hat\pi_1(n+1|n) = \hat\pi_0(n|n)\, a_{01} + \hat\pi_1(n|n)\, a_{11}"

    def keys(self, case: Case) -> list[list[Key]]:
        return _channel_keys(case, "prediction")

    def form(self, case: Case) -> QuestionForm:
        name = r"\hat\pi_1(n+1|n)"
        prompt = rf"Write $f$ for the filter $\hat\pi_1(n|n)$. What is the prediction ${name}$?"
        return QuestionForm(prompt, name, takes="formula", choices=("p", "q", "f"))


class ChannelFilterQuestion(AlgebraQuestion, frozen=True, kw_only=True):
    """The filter once the bit `y` has arrived, in terms of the prediction r."""

    y: Literal[0, 1] = 1
    rests_on_model = False
    idea = "Use Bayes' rule. The prediction is the prior, and $B$ gives the likelihood of the bit."
    rule = r"\hat\pi_1(n|n) = \frac{r\, b_1(y)}{(1 - r)\, b_0(y) + r\, b_1(y)}"

    def keys(self, case: Case) -> list[list[Key]]:
        return _channel_keys(case, "filter_update", self.y)

    def form(self, case: Case) -> QuestionForm:
        name = r"\hat\pi_1(n|n)"
        prompt = (
            rf"Write $r$ for the prediction $\hat\pi_1(n|n-1)$. Then $Y_n = {self.y}$ arrives. "
            f"What is the filter ${name}$?"
        )
        return QuestionForm(prompt, name, takes="formula", choices=("p0", "p1", "r"))
