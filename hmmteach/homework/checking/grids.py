"""The grid of numbers that a question asks for, and what each of its boxes accepts."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from decimal import Decimal
from functools import cached_property
from typing import TypeAlias

from hmmteach.errors import InputError
from hmmteach.homework.checking import credit
from hmmteach.homework.checking.decimals import ONE, THIRD_PLACE, ZERO, written
from hmmteach.homework.checking.tolerance import Interval, Precision, rule
from hmmteach.homework.checking.verdict import Place
from hmmteach.homework.checking.working import Working
from hmmteach.inputs.numbers import Array

Numbers: TypeAlias = Mapping[Place, Decimal]

_NOISE = Decimal("1e-9")
_FAR_FROM_ONE = Decimal("0.4")  # one slip in α or β often moves the sum of γ by less than this


@dataclass(frozen=True)
class Grid:
    """The numbers that a question asks for."""

    work: Working  # with any earlier answers of the student's own
    values: Callable[[Working], Array]  # as any way of working finds them
    precision: Precision
    columns: Sequence[float]  # of working, behind each row
    # How much of the tolerance the rounding of its other boxes can pass on to one that is 1 minus
    # them. That is little where the row is divided by its own sum.
    passed_on: Decimal = Decimal("0.5")
    is_smoothed: bool = False  # it rests on α and β, which the student need not have shown
    old: Numbers = field(default_factory=dict)  # of an update, the table before the step

    def _boxes(self, way: Working) -> Iterator[tuple[Place, tuple[Decimal, float, list[Decimal]]]]:
        """Each box, its value, its columns of working, and the values that rounding leads to."""
        rounded = [self.values(other) for other in way.roundings(self.precision)]
        for r, row in enumerate(self.values(way).tolist()):
            for c, value in enumerate(row):
                yield (r, c), (value, self.columns[r], [table[r, c] for table in rounded])

    def intervals(self, way: Working) -> dict[Place, Interval]:
        return {place: self.precision.interval(*box) for place, box in self._boxes(way)}

    def needs_one_more_digit(self) -> bool:
        if not self.work.roundings(self.precision):
            return False
        return any(self.precision.rough(*box) for _, box in self._boxes(self.work.unaided))

    def may_be_rough_work(self, typed: Numbers, wrong: list[Place]) -> bool:
        """Could right work that kept too few digits have given each of these wrong numbers?"""
        if not self.work.roundings(self.precision):
            return False
        boxes = dict(self._boxes(self.work.unaided))
        for place in wrong:
            true, columns, rounded = boxes[place]
            if self.precision.may_have_drifted(typed[place], true, columns):
                continue
            reach = self.precision.rough(true, columns, rounded)
            if reach is None or not reach.accepts(typed[place]):
                return False
        return True

    @cached_property
    def key(self) -> dict[Place, Interval]:
        return self.intervals(self.work.unaided)

    @cached_property
    def truth(self) -> dict[Place, Decimal]:
        return {place: interval.true for place, interval in self.key.items()}

    @cached_property
    def free(self) -> dict[Place, Decimal]:
        """The boxes that take no work: the zeros, and any 1 that those force."""
        zeros = credit.forced_zeros(self.truth, bool(self.precision.base))
        ones = {place: ONE for place, old in self.old.items() if old == self.truth[place] == ONE}
        free = zeros | ones
        return free if len(free) < len(self.truth) else zeros

    @cached_property
    def distributions(self) -> list[list[Place]]:
        """The groups of boxes that sum to 1: each row, or else the whole grid."""
        if self.precision.base:
            return []
        rows = [[p for p in self.truth if p[0] == r] for r in range(len(self.columns))]
        for groups in (rows, [list(self.truth)]):
            found = [group for group in groups if _sums_to_one(self.truth, group, _NOISE)]
            if found:
                return [group for group in found if len(group) > 1]
        return []

    @property
    def _worked_distributions(self) -> list[list[Place]]:
        """Those in which a box may be worked from the others, so that its errors are theirs."""
        if self.precision.stated or not any(self.columns):
            return []
        return self.distributions

    def right(self, typed: Numbers) -> set[Place]:
        return {place for place, number in typed.items() if self.key[place].accepts(number)}

    def given_by(self, way: Working, typed: Numbers) -> set[Place]:
        """The boxes that this way of working explains."""
        with suppress(ArithmeticError, InputError):  # a mistake can leave 0/0
            intervals = self.intervals(way)
            return {place for place, number in typed.items() if intervals[place].accepts(number)}
        return set()

    def remainders(self, typed: Numbers, earning: set[Place]) -> Iterator[Place]:
        """Each box that is 1 minus the others, where those are right but for a slip of the pen."""
        for group in self._worked_distributions:
            missed = [place for place in group if place not in earning]
            if not missed or not _sums_to_one(typed, group, THIRD_PLACE):
                continue
            slips = [p for p in missed if credit.is_slip_of_the_pen(typed[p], self.truth[p])]
            is_exchanged = self.key[missed[0]].accepts(typed[missed[-1]])
            if len(missed) == 2 and slips and not is_exchanged:
                yield next(place for place in missed if place != slips[0])
            elif len(missed) == 1 and self._may_be_left_over(missed[0], group, typed):
                yield missed[0]

    def _may_be_left_over(self, place: Place, group: list[Place], typed: Numbers) -> bool:
        number, true = typed[place], self.truth[place]
        if number <= 0:  # certainty is no rounding of 0.99
            return number == 0 and true < THIRD_PLACE
        if not all(self.key[other].accepts(typed[other]) for other in group if other != place):
            return True  # they follow from a slip, so the true value says nothing of what is left
        share = self.precision.tolerance(self.columns[place[0]]).share
        return abs(number - true) <= share * self.passed_on

    def has_far_remainder(self, typed: Numbers, remainders: set[Place]) -> bool:
        """Is one of them far out, although the other boxes of its distribution are right?

        Subtraction turns a small error of a large probability into a large error of a small one.
        So does a slip before the division by their sum, and the numbers do not show which it was.
        """
        right = self.right(typed)
        for group in self.distributions:
            for place in remainders.intersection(group):
                true = self.truth[place]
                width = self.precision.tolerance(self.columns[place[0]]).width(true)
                if right.issuperset({*group} - {place}) and abs(typed[place] - true) > 2 * width:
                    return True
        return False

    def impossible(self, typed: Numbers, earning: set[Place]) -> set[Place]:
        """Those of the earning boxes that a student should see cannot be probabilities."""
        if not self.precision.is_probability:
            return set()
        most = ONE + self.precision.tolerance(max(self.columns)).share
        found = {place for place in earning if typed[place] > most}
        # One slip spoils the sums of some rows of a table. A wrong method spoils them all.
        groups = self._worked_distributions
        if all(earning.issuperset(g) and not _sums_to_one(typed, g, _FAR_FROM_ONE) for g in groups):
            found.update(*groups)
        return found

    def accepts_zero(self) -> bool:
        """Would 0 pass in most of the boxes where it is wrong?"""
        passes = [interval.accepts(ZERO) for interval in self.key.values() if interval.true]
        return 2 * sum(passes) > len(passes)

    def accepts_equal_shares(self) -> bool:
        """Would the commonest guess earn full marks: one number throughout each distribution?"""
        guess = {place: ONE / len(group) for group in self.distributions for place in group}
        return len(self.right(guess)) == len(self.key)

    def would_pass(self, values: Array) -> bool:
        """Would these numbers earn full marks, with no earlier answer to follow from?"""
        typed = {place: values[place] for place in self.key}
        right = self.right(typed)
        return len(right | set(self.remainders(typed, right))) == len(typed)

    @cached_property
    def rule(self) -> str:
        tolerances, is_stretched = set(), False
        for (r, _), interval in self.key.items():
            tolerance = self.precision.tolerance(self.columns[r], interval.true)
            tolerances.add(tolerance)
            is_stretched |= interval.width > tolerance.around(interval.true).width
        return rule(tolerances, is_stretched)

    def written(self, way: Working) -> list[list[str]]:
        is_log = bool(self.precision.base)
        return [[written(x, is_log) for x in row] for row in self.values(way).tolist()]


def _sums_to_one(numbers: Numbers, group: list[Place], within: Decimal) -> bool:
    if not all(place in numbers and numbers[place].is_finite() for place in group):
        return False
    return abs(sum((numbers[place] for place in group), -ONE)) <= within
