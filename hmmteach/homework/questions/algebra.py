"""What is shared by the questions whose right answers are formulas."""

import itertools
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import replace
from decimal import Decimal

from hmmteach.errors import InputError
from hmmteach.homework.checking.boxes import (
    Entries,
    Place,
    TypedRows,
    values_in,
)
from hmmteach.homework.checking.comparing_formulas import sample_points
from hmmteach.homework.checking.credit import (
    forced_zeros,
    share_earned,
    with_blanks_read,
    without_free_zeros,
)
from hmmteach.homework.checking.decimals import as_decimal
from hmmteach.homework.checking.formulas import Key, formula_entry
from hmmteach.homework.checking.tolerance import Accepted, rule
from hmmteach.homework.checking.verdict import Verdict
from hmmteach.homework.questions.case import Case
from hmmteach.homework.questions.question import Approximate
from hmmteach.inputs.expressions import Expression, read
from hmmteach.inputs.files import naming
from hmmteach.notation.numerals import figures

COUNT_RULE = "The exact number is accepted, or that number rounded to three figures or more."
_OVER_ONE = "This follows from your other answers. But if it is a probability, it cannot be over 1."


class AlgebraQuestion(Approximate, frozen=True, kw_only=True):
    """A grid of formulas. A letter that is one of the problem's parameters stands for its value.

    A box whose formula has no other letters has a number as its answer.
    """

    def keys(self, case: Case) -> list[list[Key]]:
        """The right formula for each box, row by row."""
        raise NotImplementedError

    def keys_by_place(self, case: Case) -> dict[Place, Key]:
        """The key of each box, with the precision that is asked of it."""
        precision = self.precision(case)
        keys = {}
        for r, row in enumerate(self.keys(case)):
            for c, key in enumerate(row):
                # The tolerance of a whole set is not meant for its counts.
                is_exact = self.tolerance is None and not key.letters and key.is_count
                keys[r, c] = key if is_exact else replace(key, precision=precision)
        return keys

    def number_keys(self, case: Case) -> dict[Place, Key]:
        """The keys of just those boxes whose answer is a number."""
        return {place: key for place, key in self.keys_by_place(case).items() if not key.letters}

    def instruction(self, case: Case) -> str:
        rounded = [key for key in self.number_keys(case).values() if not key.is_count]
        if not rounded:
            return ""
        if any(key.is_large_sum for key in rounded):
            return "Round only at the end, and give the answer to two decimal places."
        if any(key.is_sensitive for key in rounded):
            return "Round only at the end, because rounding on the way changes this answer a lot."
        if any(key.is_log for key in rounded):
            return replace(self.precision(case), base="e").instruction()
        return self.precision(case).instruction()

    def entries(self, case: Case, rows: TypedRows) -> Entries:
        """What was typed in each box, read as a formula."""
        sheet_letters = self.form(case).choices
        model_letters = case.entries.keys() - set(case.parameters)  # such as a12
        entries = {}
        for (r, c), key in self.keys_by_place(case).items():
            allowed = list(sheet_letters)
            # The model's entries may be left as letters, unless reading one off is the question.
            is_read_off = len(key.expression.operations) <= 1  # a lone letter or number
            if not is_read_off:
                allowed += model_letters & key.known.keys()
            entry = formula_entry(rows[r][c], allowed)
            if entry.value is None:
                # Read it again, so that the error names only the sheet's letters.
                entry = formula_entry(rows[r][c], sheet_letters)
            entries[r, c] = entry
        return entries

    def check(self, case: Case, rows: TypedRows) -> Verdict:
        form = self.form(case)
        keys = self.keys_by_place(case.unaided)
        true_numbers = _true_numbers(keys)
        # The zeros of a table take no work, and may be left blank. One row is not such a table.
        zeros = forced_zeros(true_numbers, in_logs=False) if len(form.rows) > 1 else {}
        entries = with_blanks_read(self.entries(case.unaided, rows), dict.fromkeys(zeros, read(0)))
        typed = values_in(entries)

        right = _accepted_places(keys, typed)
        earning = self._right_by_own_numbers(case, typed, right)
        # A number over 1, where the truth looks like a probability, is for a person to judge.
        like_probabilities = {place for place, true in true_numbers.items() if 0 < true < 1}
        carried = earning - right
        over_one = {place for place in carried & like_probabilities if _is_over_one(typed[place])}
        earning = earning - over_one
        cells = {
            place: entry.judged(place in right, carried=place in earning)
            for place, entry in entries.items()
        }

        credit = share_earned(cells, zeros)
        is_same_everywhere = len(cells) > 1 and len({cell.typed for cell in cells.values()}) == 1
        if credit < 1 and is_same_everywhere:  # that takes no work
            credit = 0
        wrong = typed.keys() - earning
        has_wrong_base = any(
            _is_right_in_another_base(keys[place], typed[place]) for place in wrong
        )
        suspects = ("wrong-base",) if has_wrong_base else ()
        accepted = self.accepted(case.unaided)
        verdict = Verdict(
            cells, credit, form.rows, form.columns, suspects, rule=accepted.rule if accepted else ""
        )
        if over_one:
            return verdict.unjudged(_OVER_ONE)
        return without_free_zeros(verdict, true_numbers, zeros) if true_numbers else verdict

    def _right_by_own_numbers(
        self, case: Case, typed: Mapping[Place, Expression], right: set[Place]
    ) -> set[Place]:
        """The boxes that are `right`, and those that follow from the student's other answers.

        Of the ways to carry on from those answers, the one that explains most boxes is taken.
        """
        if len(right) == len(typed):
            return right
        best = right
        for own_case in case.carried_cases():
            with suppress(ArithmeticError, InputError):  # their numbers may give no answer at all
                explained = right | _accepted_places(self.keys_by_place(own_case), typed)
                if len(explained) > len(best):
                    best = explained
        return best

    def check_posable(self, case: Case) -> None:
        super().check_posable(case)
        for key in itertools.chain(*self.keys(case)):
            with naming("the answer cannot be worked out"):
                next(sample_points(key.expression, key.known))  # which raises if it has no value

    def answer(self, case: Case) -> list[list[str]]:
        def shown(key: Key) -> str:
            has_a_letter_of_the_sheet = key.expression.letters & set(self.form(case).choices)
            if key.letters or has_a_letter_of_the_sheet:
                return str(key.with_numbers())
            is_short_and_whole = key.value.denominator == 1 and abs(key.value) < 10**30
            return str(key.value) if is_short_and_whole else figures(key.value, 6)

        return [list(map(shown, row)) for row in self.keys(case)]

    def accepted(self, case: Case) -> Accepted | None:
        keys = self.number_keys(case)
        if not keys:
            return None
        intervals = {place: key.interval for place, key in keys.items() if not key.is_count}
        if not intervals:
            return Accepted(COUNT_RULE)
        widest = max(key.tolerance for key in keys.values())
        is_stretched = any(
            key.interval != key.tolerance.around(key.interval.true) for key in keys.values()
        )
        return Accepted(rule([widest], is_stretched), intervals)

    def blind_spots(self, case: Case) -> Iterator[str]:
        """It is "zero" if the author's tolerance is so wide that 0 would pass in every box."""
        if self.precision(case).stated is None:
            return
        nonzero = [key for key in self.number_keys(case).values() if key.value != 0]
        if nonzero and all(key.accepts(read(0)) for key in nonzero):
            yield "zero"


def _true_numbers(keys: Mapping[Place, Key]) -> dict[Place, Decimal]:
    """The right number for each box. Empty, unless every box has a number as its answer."""
    if any(key.letters for key in keys.values()):
        return {}
    return {place: as_decimal(key.value) for place, key in keys.items()}


def _accepted_places(keys: Mapping[Place, Key], typed: Mapping[Place, Expression]) -> set[Place]:
    return {place for place, expression in typed.items() if _accepts(keys[place], expression)}


def _accepts(key: Key, typed: Expression) -> bool:
    try:
        return key.accepts(typed)
    except InputError:  # what was typed may have no value where the key has one
        return False


def _is_over_one(typed: Expression) -> bool:
    return not typed.letters and typed.value() > 1


def _is_right_in_another_base(key: Key, typed: Expression) -> bool:
    """Would the answer be right if the key's logarithms had another base?"""
    return any(_accepts(other, typed) for other in key.in_other_bases())
