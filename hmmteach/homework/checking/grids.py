"""The grid of numbers that a question asks for, and what each of its boxes accepts."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from decimal import Decimal
from functools import cached_property
from typing import NamedTuple, TypeAlias

from hmmteach.errors import InputError
from hmmteach.homework.checking import credit
from hmmteach.homework.checking.boxes import Place
from hmmteach.homework.checking.decimals import ONE, THIRD_PLACE, ZERO, written
from hmmteach.homework.checking.tolerance import Interval, Precision, Tolerance, rule
from hmmteach.homework.checking.verdict import Verdict
from hmmteach.homework.checking.working import Working
from hmmteach.inputs.numbers import Array

Numbers: TypeAlias = Mapping[Place, Decimal]

_NOISE = Decimal("1e-9")  # by which the true probabilities of a distribution may miss a sum of 1
_FAR_FROM_ONE = Decimal("0.4")  # one slip in α or β often moves the sum of γ by less than this


class _Result(NamedTuple):
    """What one way of working gives for one box."""

    exact: Decimal
    columns: float  # how many columns of working lie behind it
    rounded: list[Decimal]  # what the same work gives on rounded numbers


@dataclass(frozen=True)
class Grid:
    """The numbers that a question asks for.

    In its methods, `typed` is the student's numbers, and `earning` is the boxes that earn so far.
    """

    work: Working  # the right way, with any earlier answers of the student's own
    values: Callable[[Working], Array]  # finds the grid's numbers by any way of working
    precision: Precision
    columns_worked: Sequence[float]  # for each row, how many columns of working lie behind it
    # A box that is found as 1 minus the others takes on their rounding errors. It may be out by an
    # amount that is this part of the tolerance's share: by 0.01, if that is 2% and this is 0.5.
    passed_on: Decimal = Decimal("0.5")
    is_smoothed: bool = False  # it rests on α and β, which the student need not have shown
    old: Numbers = field(default_factory=dict)  # for an update, the table before the step
    # For the emitting or the silent rows of a trellis: how many more cells that are not 0 the
    # student has in the other rows than the right answer has. It is negative if they have fewer.
    extra_elsewhere: int = 0
    # For the parameters of several features, which have different units: each box's own precision.
    own_precisions: Mapping[Place, Precision] = field(default_factory=dict)

    def precision_at(self, place: Place) -> Precision:
        """What is asked of one box."""
        return self.own_precisions.get(place, self.precision)

    # The right answer

    def _results(self, way: Working) -> dict[Place, _Result]:
        rounded_tables = [self.values(other) for other in way.roundings(self.precision)]
        results = {}
        for r, row in enumerate(self.values(way).tolist()):
            for c, exact in enumerate(row):
                rounded = [table[r, c] for table in rounded_tables]
                results[r, c] = _Result(exact, self.columns_worked[r], rounded)
        return results

    def intervals(self, way: Working) -> dict[Place, Interval]:
        """For each box, the numbers that a student who works in this way may reach."""
        results = self._results(way).items()
        return {place: self.precision_at(place).interval(*result) for place, result in results}

    @cached_property
    def key(self) -> dict[Place, Interval]:
        """For each box, the numbers that are right."""
        return self.intervals(self.work.unaided)

    @cached_property
    def truth(self) -> dict[Place, Decimal]:
        """For each box, its exact value."""
        return {place: interval.true for place, interval in self.key.items()}

    @cached_property
    def free(self) -> dict[Place, Decimal]:
        """The boxes that take no work: the zeros, and any 1 that an update cannot change."""
        zeros = credit.forced_zeros(self.truth, in_logs=bool(self.precision.base))
        ones = {place: ONE for place, old in self.old.items() if old == self.truth[place] == ONE}
        free = zeros | ones
        return free if len(free) < len(self.truth) else zeros  # some box must carry the marks

    @cached_property
    def distributions(self) -> list[list[Place]]:
        """The groups of two or more boxes that sum to 1: its rows, or else the whole grid."""
        if self.precision.base:
            return []
        height = len(self.columns_worked)
        rows = [[place for place in self.truth if place[0] == r] for r in range(height)]
        groups = [row for row in rows if _sums_to_one(self.truth, row, _NOISE)]
        if not groups and _sums_to_one(self.truth, list(self.truth), _NOISE):
            groups = [list(self.truth)]
        return [group for group in groups if len(group) > 1]

    def tolerance_at(self, place: Place, true: Decimal = ZERO) -> Tolerance:
        """The tolerance of one box. That of a logarithm can depend on its `true` value."""
        row, _ = place
        return self.precision_at(place).tolerance(self.columns_worked[row], true)

    @cached_property
    def rule(self) -> str:
        """The sentence that says which numbers are accepted."""
        if self.own_precisions:
            return "Each number is accepted within an interval that suits its parameter and units."
        tolerances = set()
        is_stretched = False
        for place, interval in self.key.items():
            tolerance = self.tolerance_at(place, interval.true)
            tolerances.add(tolerance)
            if interval.width > tolerance.around(interval.true).width:
                is_stretched = True
        return rule(tolerances, is_stretched)

    def written(self, way: Working) -> list[list[str]]:
        """The numbers that this way of working gives, as a key shows them."""
        is_log = bool(self.precision.base)
        return [[written(x, is_log) for x in row] for row in self.values(way).tolist()]

    # A student's numbers

    def right(self, typed: Numbers) -> set[Place]:
        """The boxes whose numbers are right."""
        return {place for place, number in typed.items() if self.key[place].accepts(number)}

    def are_near(self, typed: Numbers, places: list[Place]) -> bool:
        """Whether each of these numbers is so near to its interval that rounding may be why."""
        keys = [(typed[place], self.key[place]) for place in places]
        return all(
            key.true.is_finite() and abs(number - key.true) <= 2 * key.width for number, key in keys
        )

    def given_by(self, way: Working, typed: Numbers) -> set[Place]:
        """The boxes whose numbers this way of working gives."""
        try:
            intervals = self.intervals(way)
            return {place for place, number in typed.items() if intervals[place].accepts(number)}
        except (ArithmeticError, InputError):  # a mistake can leave 0/0
            return set()

    def impossible(self, typed: Numbers, earning: set[Place]) -> set[Place]:
        """The earning boxes that are plainly no probabilities: over 1, or far from a sum of 1."""
        if not self.precision.is_probability:
            return set()
        largest = ONE + self.precision.tolerance(max(self.columns_worked)).share
        found = {place for place in earning if typed[place] > largest}

        def earns_with_a_wrong_sum(group: list[Place]) -> bool:
            return earning.issuperset(group) and not _sums_to_one(typed, group, _FAR_FROM_ONE)

        # One slip spoils the sums of some rows of a table. A wrong method spoils them all.
        if all(earns_with_a_wrong_sum(group) for group in self._worked_distributions):
            found.update(*self._worked_distributions)
        return found

    def without_free_zeros(self, verdict: Verdict) -> Verdict:
        """The verdict with no follow-through for wrong zeros, where they saved work."""
        base = self.precision.base
        return credit.without_free_zeros(verdict, self.truth, self.free, base, self.extra_elsewhere)

    # Rounding that leads too far

    def needs_one_more_digit(self) -> bool:
        """Whether the usual rounding can lead outside the interval of some box."""
        if not self.work.roundings(self.precision):  # no errors of rounding add up here
            return False
        results = self._results(self.work.unaided).items()
        return any(self.precision_at(place).too_wide_interval(*result) for place, result in results)

    def may_lack_the_extra_digit(self, typed: Numbers, wrong: list[Place]) -> bool:
        """Whether right work without that extra digit could give each of these wrong numbers."""
        if not self.work.roundings(self.precision):
            return False
        results = self._results(self.work.unaided)
        for place in wrong:
            true, columns, rounded = results[place]
            if self.precision.may_have_drifted(typed[place], true, columns):
                continue
            reach = self.precision_at(place).too_wide_interval(true, columns, rounded)
            if reach is None or not reach.accepts(typed[place]):
                return False
        return True

    # Remainders: boxes that were found as 1 minus the others of their distribution

    @property
    def _worked_distributions(self) -> list[list[Place]]:
        """The distributions in which one box may have been worked out from the others.

        There are none if the numbers are only read off, or if the author gave the tolerance.
        """
        if self.precision.stated or not any(self.columns_worked):
            return []
        return self.distributions

    def remainders(self, typed: Numbers, earning: set[Place]) -> Iterator[Place]:
        """Each box that is 1 minus the others, where those earn, or one has a slip of the pen."""
        for group in self._worked_distributions:
            missed = [place for place in group if place not in earning]
            if not missed or not _sums_to_one(typed, group, THIRD_PLACE):
                continue
            if len(missed) == 1 and self._may_be_remainder(missed[0], group, typed):
                yield missed[0]
            if len(missed) == 2:
                first, second = missed
                if self.key[first].accepts(typed[second]):  # the two were only exchanged
                    continue
                if credit.is_slip_of_the_pen(typed[first], self.truth[first]):
                    yield second
                elif credit.is_slip_of_the_pen(typed[second], self.truth[second]):
                    yield first

    def _may_be_remainder(self, place: Place, group: list[Place], typed: Numbers) -> bool:
        """Whether the errors of the group's other boxes, which all earn, explain this one's."""
        number = typed[place]
        true = self.truth[place]
        if number <= 0:  # certainty is no rounding of 0.99
            return number == 0 and true < THIRD_PLACE
        if not all(self.key[other].accepts(typed[other]) for other in group if other != place):
            return True  # they follow from a slip, so the true value says nothing of what is left
        return abs(number - true) <= self.tolerance_at(place).share * self.passed_on

    def has_far_remainder(self, typed: Numbers, remainders: set[Place]) -> bool:
        """Whether a remainder is far out, although the other boxes of its distribution are right.

        Subtraction turns a small error of a large probability into a large error of a small one.
        So does a slip before the division by their sum, and the numbers do not show which it was.
        """
        right = self.right(typed)
        for group in self.distributions:
            for place in remainders.intersection(group):
                true = self.truth[place]
                is_far_out = abs(typed[place] - true) > 2 * self.tolerance_at(place).width(true)
                if is_far_out and right.issuperset(set(group) - {place}):
                    return True
        return False

    # Wrong answers that would pass, which make a variant unfit to hand out

    def accepts_zero(self) -> bool:
        """Whether 0 would pass in most of the boxes where it is wrong."""
        nonzero = [interval for interval in self.key.values() if interval.true != 0]
        passing = [interval for interval in nonzero if interval.accepts(ZERO)]
        return 2 * len(passing) > len(nonzero)

    def accepts_equal_shares(self) -> bool:
        """Whether the commonest guess, one number throughout each distribution, would pass."""
        guess: dict[Place, Decimal] = {}
        for group in self.distributions:
            guess |= dict.fromkeys(group, ONE / len(group))
        return len(self.right(guess)) == len(self.key)

    def would_pass(self, values: Array) -> bool:
        """Whether these numbers would earn full marks, with no earlier answer to follow from."""
        typed = {place: values[place] for place in self.key}
        right = self.right(typed)
        earning = right.union(self.remainders(typed, right))
        return len(earning) == len(typed)


def _sums_to_one(numbers: Numbers, group: list[Place], within: Decimal) -> bool:
    """Whether every box of the group holds a number, and their sum is so near to 1."""
    if not all(place in numbers and numbers[place].is_finite() for place in group):
        return False
    excess = sum((numbers[place] for place in group), start=-ONE)
    return abs(excess) <= within
