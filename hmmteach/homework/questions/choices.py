"""Multiple choice, with one right option or with a box for true or false beside each."""

from contextlib import suppress
from string import ascii_uppercase
from typing import Annotated

import msgspec

from hmmteach.errors import InputError
from hmmteach.homework.checking.boxes import Entry, TypedRows, choice_entry
from hmmteach.homework.checking.credit import share_earned
from hmmteach.homework.checking.verdict import Verdict
from hmmteach.homework.questions.author_formulas import asks_named_in
from hmmteach.homework.questions.case import Case
from hmmteach.homework.questions.question import Question
from hmmteach.homework.questions.sheet import QuestionForm
from hmmteach.inputs.files import naming

TRUE_OR_FALSE = ("true", "false")


def says_truth(entry: Entry, truth: bool) -> bool:
    """Does a box in which "true" or "false" is chosen hold the right one?"""
    return bool(entry.value == TRUE_OR_FALSE.index("true" if truth else "false"))


class ChoiceQuestion(Question, frozen=True, kw_only=True):
    """Multiple choice. The `right` option is named, or is the one whose formula is `largest`."""

    options: Annotated[tuple[str, ...], msgspec.Meta(min_length=2, max_length=26)]
    right: str | tuple[str, ...] | None = None  # a list asks for every option that is true
    largest: tuple[str | float, ...] = ()
    why: tuple[str, ...] = ()  # what is said to a student who is wrong about each option

    def follows_from(self, other: Question, is_earlier: bool) -> bool:
        return other.part_of in asks_named_in(str(self.largest))

    @property
    def names(self) -> tuple[str, ...]:
        """The options' letters: A, B and so on."""
        return tuple(ascii_uppercase[: len(self.options)])

    @property
    def has_box_for_each(self) -> bool:
        """Is the student asked to say true or false of every option?"""
        return isinstance(self.right, tuple)

    def form(self, case: Case) -> QuestionForm:
        if not self.text:
            raise InputError("a choice needs a text, which asks for it.")
        options = dict(zip(self.names, map(case.fill, self.options), strict=True))
        if self.has_box_for_each:
            return QuestionForm(
                rows=self.names, takes="choice", choices=TRUE_OR_FALSE, options=options
            )
        return QuestionForm(takes="choice", choices=self.names, options=options)

    def right_options(self, case: Case) -> list[int]:
        """The index of each option that is right."""
        has_right = self.right is not None
        if has_right == bool(self.largest):
            raise InputError("a choice needs right or largest, but not both.")
        for name, items in (("largest", self.largest), ("why", self.why)):
            if items and len(items) != len(self.options):
                raise InputError(f"{name} needs one entry for each option.")
        if self.right is None:
            return self._largest_options(case)
        names = [self.right] if isinstance(self.right, str) else self.right
        return [self._option_named(name) for name in names]

    def _largest_options(self, case: Case) -> list[int]:
        """The option whose formula is largest, and then any that rounding could make its equal."""
        with naming("largest cannot be read"):
            intervals = [case.key(str(text)).interval for text in self.largest]
        largest_first = sorted(range(len(intervals)), key=lambda k: -intervals[k].true)
        best = intervals[largest_first[0]]
        threshold = (best.low + best.true) / 2  # rivals share errors, so get half the tolerance
        return [k for k in largest_first if intervals[k].true >= threshold]

    def _option_named(self, name: str) -> int:
        """The index of the option that has this letter or this text."""
        by_letter = choice_entry(name, self.names).value
        by_text = choice_entry(name, self.options).value
        meant = {by_letter, by_text} - {None}
        if len(meant) != 1:
            raise InputError(f"right is {name!r}, which must name one option, by its letter.")
        return int(meant.pop())

    def check(self, case: Case, rows: TypedRows) -> Verdict:
        form = self.form(case.unaided)
        right_options = self.right_options(case.unaided)
        right_by_own_numbers = []  # only a choice with `largest` carries on from other parts
        for own_case in case.carried_cases():
            with suppress(ArithmeticError, InputError):  # their numbers may give no answer at all
                right_by_own_numbers += self.right_options(own_case)

        cells = {}
        misjudged_options = []
        for r, row in enumerate(rows):
            entry = choice_entry(row[0], form.choices)
            if self.has_box_for_each:
                option = r
                is_right = says_truth(entry, option in right_options)
            else:
                option = entry.value
                is_right = option in right_options
            cells[r, 0] = entry.judged(is_right, entry.value in right_by_own_numbers)
            if cells[r, 0].outcome == "wrong":
                misjudged_options.append(option)

        remarks = tuple(
            case.fill(self.why[k]) for k in misjudged_options if self.why and self.why[k]
        )
        # Guessing gets half of a list right, so a wrong box cancels a right one.
        credit = max(share_earned(cells) - len(misjudged_options) / len(cells), 0)
        return Verdict(cells, credit, form.rows, remarks=remarks)

    def answer(self, case: Case) -> list[list[str]]:
        right_options = self.right_options(case)
        if self.has_box_for_each:
            return [["true" if k in right_options else "false"] for k in range(len(self.options))]
        return [[self.names[right_options[0]]]]

    def check_solvable(self, case: Case) -> None:
        super().check_solvable(case)
        for text in self.why:
            case.fill(text)
