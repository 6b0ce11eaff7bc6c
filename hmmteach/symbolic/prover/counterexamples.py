"""Looking for a small model in which the two sides of a claim differ, in exact fractions."""

import itertools
import math
import random
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from functools import cache
from typing import NamedTuple

import numpy as np

from hmmteach.core import HMM
from hmmteach.displayable import Displayable
from hmmteach.inputs.alphabet import Label
from hmmteach.notation import Notation, get_notation
from hmmteach.symbolic.claims.budget import Budget, TooHard
from hmmteach.symbolic.claims.cases import all_cases, sampled_cases
from hmmteach.symbolic.claims.solver import implies, smallest_solution
from hmmteach.symbolic.claims.spelling import spelling
from hmmteach.symbolic.claims.syntax import (
    Claim,
    Condition,
    Index,
    Indices,
    Times,
    Variable,
    VariableValues,
    compared_indices,
    fixed_index,
    free_variables,
    in_time_order,
    indices_in,
    letters_in,
)
from hmmteach.symbolic.prover.factors import (
    Link,
    LinkFactor,
    LinkForm,
    LinkSum,
    equals_one,
    link_form,
)
from hmmteach.symbolic.prover.powers import divide

# The values of J and K to try. Some false claims hold whenever J = 2, or whenever J = K.
MODEL_SIZES = ((2, 2), (3, 2), (2, 3), (4, 4))

# The short cases are all those up to this index value, which is lower if there are many letters.
SHORT_CASE_LIMIT = 12
SHORT_CASE_LIMIT_BY_LETTERS = {3: 6, 4: 4, 5: 2, 6: 1, 7: 1, 8: 1}
SHORTEST_LONG_CASE = 6

STEPS_FOR_A_LIST = 1_000_000  # the budget for the short cases, and again for the long ones
STEPS_FOR_A_LIKELY_CASE = 5_000_000


@dataclass(frozen=True)
class Counterexample(Displayable):
    """A model, index values and values of the variables, at which a claim's sides differ."""

    model: HMM
    indices: Indices
    assignment: Mapping[Variable, Label]
    left: Fraction
    right: Fraction
    notation: Notation = field(default_factory=get_notation, repr=False)


class SearchResult(NamedTuple):
    """A counterexample, or else how far the search showed the sides to be equal."""

    counterexample: Counterexample | None = None
    up_to: int | None = None  # the sides are equal while no letter exceeds this
    covers_every_case: bool = False  # they are equal in every case that there is


class _CaseResult(NamedTuple):
    """What came of one case. If it has neither of these, the case is still open."""

    counterexample: Counterexample | None = None
    is_equal: bool = False  # for every J and K


def search_for_counterexample(claim: Claim, suspect: Indices | None) -> SearchResult:
    """Try the `suspect` case, where the links are known to differ, and then short and long ones.

    A case stays *open* if its sides were neither shown to be equal nor found to differ. The more
    cases are open, the less work the next one gets.
    """
    letters = letters_in(*claim.sides)
    if suspect or not letters:
        result = _examine(claim, suspect or {}, tries=8, budget=Budget(STEPS_FOR_A_LIKELY_CASE))
        if result.counterexample or not letters:
            return SearchResult(result.counterexample, covers_every_case=result.is_equal)

    limit = SHORT_CASE_LIMIT_BY_LETTERS.get(len(letters), SHORT_CASE_LIMIT)
    short_cases = all_cases(claim, range(limit + 1))
    open_sizes: list[int] = []  # the largest index value of each case that is still open
    for cases in (short_cases, _long_cases(claim, letters)):
        list_budget = Budget(STEPS_FOR_A_LIST)
        for case in cases:
            if open_sizes:
                budget = Budget(STEPS_FOR_A_LIST // 4, parent=list_budget)
            else:  # the first case that does not cancel is the likeliest to be false
                budget = Budget(STEPS_FOR_A_LIKELY_CASE)
            tries = 4 if len(open_sizes) < 3 else 1
            result = _examine(claim, case, tries, budget)
            if result.counterexample:
                return SearchResult(result.counterexample)
            if not result.is_equal:
                open_sizes.append(_size(case))

    # The sides are known to be equal only below the smallest open case.
    up_to = min([limit, *(size - 1 for size in open_sizes)])
    is_any_shown = bool(short_cases) and _size(short_cases[0]) <= up_to
    all_short = [Condition(Index(letter), "<=", fixed_index(limit)) for letter in letters]
    return SearchResult(
        up_to=up_to if is_any_shown else None,
        covers_every_case=not open_sizes and implies(claim.where, *all_short),
    )


def _size(case: Indices) -> int:
    """The largest index value in a case."""
    return max(case.values())


def _long_cases(claim: Claim, letters: Sequence[str]) -> list[Indices]:
    """The smallest case, and then large ones with index values next to the claim's own numbers."""
    smallest = smallest_solution(claim.where) or {}
    indices = [*indices_in(*claim.sides), *compared_indices(claim.where)]
    numbers = {SHORT_CASE_LIMIT, *smallest.values(), *(abs(index.offset) for index in indices)}
    nearby: set[int] = set()
    for number in numbers:
        nearby.update(range(max(number - 1, 0), number + 3))
    sample = sorted(sampled_cases(claim, sorted(nearby), count=60), key=_size)
    large = [case for case in sample if _size(case) >= SHORTEST_LONG_CASE]
    # A letter that only the conditions use is left out.
    return [{letter: case[letter] for letter in letters} for case in (smallest, *large)]


def _examine(claim: Claim, case: Indices, tries: int, budget: Budget) -> _CaseResult:
    """Compare the sides' links in one case. If they differ, try a few models of each size."""
    try:
        left = link_form(claim.left, case, budget)
        right = link_form(claim.right, case, budget)
        if equals_one(divide(left, right)):
            return _CaseResult(is_equal=True)
        return _CaseResult(_try_models(claim, case, left, right, tries, budget))
    except TooHard:
        return _CaseResult()


def _try_models(
    claim: Claim, case: Indices, left: LinkForm, right: LinkForm, tries: int, budget: Budget
) -> Counterexample | None:
    """Evaluate both sides `tries` times for each size of model, until they differ."""
    free = in_time_order(free_variables(Times(claim.sides), case))
    generator = random.Random(0)
    for (J, K), attempt in itertools.product(MODEL_SIZES, range(tries)):
        model = simple_model(J, K, seed=attempt // 2)  # each model gets two assignments
        labels = {"X": model.states, "Y": model.symbols}
        if attempt == 0:  # the easiest assignment for a reader to check
            assignment = dict.fromkeys(free, 0)
        else:
            assignment = {v: generator.randrange(len(labels[v.kind])) for v in free}
        left_value = _Evaluator(model, budget).product(left.items(), assignment)
        right_value = _Evaluator(model, budget).product(right.items(), assignment)
        if left_value != right_value:
            labelled = {v: labels[v.kind][code] for v, code in assignment.items()}
            return Counterexample(model, case, labelled, left_value, right_value)
    return None


@cache
def simple_model(J: int, K: int, seed: int) -> HMM:
    """A model in small fractions. It has no zeros, so every conditional probability is defined."""
    generator = random.Random(seed)

    def random_row(size: int) -> list[int]:
        return [generator.randint(1, 3 + 2 * seed) for _ in range(size)]

    if (J, K, seed) == (2, 2, 0):
        # A reader usually meets this model, so it is chosen to put the two sides far apart.
        initial = [4, 1]
        transition = [[9, 1], [1, 5]]
        emission = [[1, 15], [7, 1]]
    else:
        initial = random_row(J)
        transition = [random_row(J) for _ in range(J)]
        emission = [random_row(K) for _ in range(J)]
    states = range(1, J + 1)
    symbols = "abcdefgh"[:K]
    return HMM(initial, transition, emission, states=states, symbols=symbols, row_sums="normalise")


class _Evaluator:
    """Finds the exact value of a normal form in one model.

    It remembers the value of each inner sum, which makes this variable elimination.
    """

    def __init__(self, model: HMM, budget: Budget) -> None:
        self.model = model
        self.budget = budget
        self.known_values: dict[tuple[LinkFactor, tuple[int, ...]], Fraction] = {}

    def product(
        self, powers: Iterable[tuple[LinkFactor, int]], assignment: VariableValues
    ) -> Fraction:
        """The value of a product of factors, each with its power."""
        values = [(self._factor(factor, assignment), power) for factor, power in powers]
        bits = sum(value.denominator.bit_length() * abs(power) for value, power in values)
        self.budget.spend(bits**2 // 100_000)  # reducing a fraction takes quadratic time
        return math.prod((value**power for value, power in values), start=Fraction(1))

    def _factor(self, factor: LinkFactor, assignment: VariableValues) -> Fraction:
        """The value of one factor, which is worked out once for each value of its variables."""
        if isinstance(factor, Fraction):
            return factor
        own_values = tuple(assignment[variable] for variable in sorted(factor.scope))
        self.budget.spend(10 + len(own_values))
        value = self.known_values.get((factor, own_values))
        if value is None:
            if isinstance(factor, Link):
                value = self._link(factor, assignment)
            else:
                value = self._sum(factor, assignment)
            self.known_values[factor, own_values] = value
        return value

    def _sum(self, factor: LinkSum, assignment: VariableValues) -> Fraction:
        """Add up the terms, for every value of the summed variable if there is one."""
        assignments = [assignment]
        if factor.over:
            count = len(self.model.states if factor.over.kind == "X" else self.model.symbols)
            assignments = [{**assignment, factor.over: code} for code in range(count)]
        pairs = itertools.product(factor.terms, assignments)
        return sum((self.product(term, one) for term, one in pairs), Fraction(0))

    def _link(self, link: Link, assignment: VariableValues) -> Fraction:
        """The value of a link, by the forward recursion from its condition to its last variable."""
        model = self.model
        start = link.given.time if link.given else spelling().first_state_time
        last = max(link.of, key=lambda variable: variable.time)
        self.budget.spend(5 * model.J**2 * (last.time + 1 - start))

        if link.given:  # the first state is certain
            column = np.full(model.J, Fraction(0))
            column[assignment[link.given]] = Fraction(1)
        else:
            column = model.initial
        for time in range(start, last.time + 1):
            if time > start:
                column = column @ model.transition
            symbol = Variable("Y", time)
            if symbol in link.of:
                column = column * model.emission[:, assignment[symbol]]
        return Fraction(column[assignment[last]] if last.kind == "X" else column.sum())
