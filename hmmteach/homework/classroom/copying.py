"""Finding papers whose wrong numbers are another student's, where nothing innocent explains it.

Variants are made of few numbers, so a misread sheet is often a classmate's variant, and among all
the pairs in a class some wrong numbers agree by chance. A match counts only if a class of this
size, with no copying in it, would hardly ever show one.
"""

import math
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from typing import NamedTuple, TypeAlias

import msgspec
import numpy as np

from hmmteach.errors import InputError
from hmmteach.homework.checking.boxes import number_entry
from hmmteach.homework.checking.verdict import Verdict
from hmmteach.homework.classroom.assignment import Assignment, Paper
from hmmteach.homework.classroom.slips import differences, misreadings
from hmmteach.homework.problems.exercise import Exercise
from hmmteach.homework.problems.variant import Variant
from hmmteach.inputs.numbers import Array
from hmmteach.notation.numerals import Base

# Two numbers *fit* if their relative difference is below CLOSE.
CLOSE = 0.012  # the relative difference that rounding makes between two right answers
FALSE_ALARMS = 0.01  # the most reports that an honest class may be expected to get
SHARE = 0.75  # a problem fits if this share of the numbers typed in it do
FEWEST = 3  # a report needs this many different wrong numbers that fit
SLIPS = 2  # the most slips that an honest student makes in reading one problem
LEAST_CHANCE = 0.03  # the least chance that one number fits, however rare it is in this class
SAME_SLIP = 0.01  # the least chance that two students go wrong in the same way in one problem
SHORT = 12  # observations, up to which two different variants may have the same answers


class AnswerBox(NamedTuple):
    """Where one number is typed on a paper."""

    problem: int
    part: str
    row: int
    column: int


# The natural logarithm of the number in each box, so that a difference is a relative one.
LogNumbers: TypeAlias = dict[AnswerBox, float]


class PaperNumbers(NamedTuple):
    """The numbers of one paper: the right ones, and those that the student typed."""

    key: LogNumbers
    typed: LogNumbers
    unexplained: set[AnswerBox]  # wrong, and following from no other box and no known mistake

    @property
    def problems_with_errors(self) -> list[int]:
        """The problems that have an unexplained number."""
        return sorted({box.problem for box in self.unexplained})


class CopiedVariant(NamedTuple):
    """A paper that has, in some problems, the right answers to the variant of `source`."""

    paper: Paper
    problems: list[int]
    source: Paper


def numbers_in(marked: Iterable[tuple[Exercise, Mapping[str, Verdict]]]) -> PaperNumbers:
    """Collect a paper's numbers from each exercise and its verdicts. With none, only the key."""
    numbers = PaperNumbers(key={}, typed={}, unexplained=set())
    for index, (exercise, verdicts) in enumerate(marked):
        for part, form in exercise.sheet.forms.items():
            if form.takes == "number":
                _add_part(numbers, index, exercise, part, verdicts.get(part))
    return numbers


def _add_part(
    numbers: PaperNumbers, index: int, exercise: Exercise, part: str, verdict: Verdict | None
) -> None:
    """Add to `numbers` the boxes of one part of the problem with this index."""
    base = getattr(exercise.parts[part], "base", None)  # if the answers are logarithms
    cells = verdict.cells if verdict is not None else {}
    typed = {
        AnswerBox(index, part, *place): _log_size(cell.typed, base) for place, cell in cells.items()
    }
    numbers.typed.update(typed)
    if cells and all(cell.outcome == "right" for cell in cells.values()):
        numbers.key.update(typed)  # which saves working the key out
    else:
        key = exercise.answer(part)
        for row, column in exercise.sheet.forms[part].places:
            numbers.key[AnswerBox(index, part, row, column)] = _log_size(key[row][column], base)
    if verdict is not None and verdict.wrong and not verdict.mistake:
        for place in set(verdict.wrong) - _complements(verdict):
            numbers.unexplained.add(AnswerBox(index, part, *place))


def _log_size(typed: str, base: Base | None) -> float:
    """The natural logarithm of the size of what a box stands for. NaN for a zero or a blank.

    With a `base`, the typed number is already a logarithm to that base.
    """
    value = number_entry(typed).value
    if value is None or not value.is_finite():
        return math.nan
    if base:
        return float(value) * (1 if base == "e" else math.log(base))
    if value == 0:
        return math.nan
    fits_a_float = 1e-300 < abs(float(value)) < 1e300
    return math.log(abs(value)) if fits_a_float else float(abs(value).ln())


def _complements(verdict: Verdict) -> set[tuple[int, int]]:
    """The place of the last box of each typed row that sums to 1. It follows from the others."""
    rows = defaultdict(list)
    for (row, _), cell in verdict.cells.items():
        log_size = min(_log_size(cell.typed, None), 1)  # or a huge number would overflow
        rows[row].append(math.exp(log_size))
    return {
        (row, len(values) - 1)
        for row, values in rows.items()
        if len(values) > 1 and abs(sum(values) - 1) < CLOSE
    }


class PapersSideBySide:
    """The papers of a class side by side, in tables with a row for each and a column for each box.

    In the private methods, `suspect` is the row of the student who may have copied, and `other` the
    row that they may have copied from. `sources` is the table in which that row is looked at:
    either everyone's key, or what everyone typed.

    Parameters
    ----------
    assignment
        The class's papers.
    numbers
        The numbers of each paper that was marked, by the paper's code.
    classmates_papers
        By student id, a classmate's worksheet that took the place of their own.
    """

    def __init__(
        self,
        assignment: Assignment,
        numbers: Mapping[str, PaperNumbers],
        classmates_papers: Mapping[str, Paper] | None = None,
    ) -> None:
        self._assignment = assignment
        self._numbers = numbers
        self._papers = list(assignment.papers)
        for row, paper in enumerate(self._papers):
            if classmates_papers and paper.student.id in classmates_papers:
                variants = classmates_papers[paper.student.id].variants
                self._papers[row] = msgspec.structs.replace(paper, variants=variants)
        self._row_by_code = {paper.code: row for row, paper in enumerate(self._papers)}
        self._boxes = sorted({box for of_paper in numbers.values() for box in of_paper.key})
        self._problem_of_column = np.array([box.problem for box in self._boxes])
        # Every pair of students could give a false alarm, so one match must be this unlikely.
        pairs = len(self._papers) ** 2
        self._most_chance = FALSE_ALARMS / pairs

    def fitting_another(self) -> Iterator[CopiedVariant]:
        """Each paper whose wrong numbers are the right answers to a classmate's variant."""
        for suspect, paper in enumerate(self._papers):
            numbers = self._numbers.get(paper.code)
            if numbers is None or len(numbers.unexplained) < FEWEST:
                continue
            problems_by_row = defaultdict(list)  # the problems in which each classmate's key fits
            for problem in numbers.problems_with_errors:
                for other in np.flatnonzero(self._fits(suspect, problem, self._keys)).tolist():
                    problems_by_row[other].append(problem)
            problems_by_row.pop(suspect, None)
            best_first = sorted(problems_by_row.items(), key=lambda item: -len(item[1]))
            for other, problems in best_first:
                if self._is_beyond_chance(suspect, other, problems, self._keys):
                    yield CopiedVariant(paper, problems, self._papers[other])
                    break

    def sharing_errors(
        self, identical: Sequence[Paper], copies: Collection[str]
    ) -> Iterator[tuple[Paper, Paper]]:
        """Each identical paper whose errors another repeats beyond chance, with that other.

        The `identical` papers all have the same text in every box, so any one serves as the other.
        `copies` has the codes of the papers that fit another's variant. That explains why they are
        the same as its owner's paper, so they cast no doubt on a paper that is no copy.
        """
        papers = [paper for paper in identical if paper.code in self._numbers]
        originals = [paper for paper in papers if paper.code not in copies]
        for paper in papers:
            candidates = originals + papers if paper.code in copies else originals
            partner = next((other for other in candidates if other is not paper), None)
            if partner is None:
                continue
            suspect, other = self._row_by_code[paper.code], self._row_by_code[partner.code]
            problems = self._numbers[paper.code].problems_with_errors
            if self._is_beyond_chance(suspect, other, problems, self._typed):
                yield paper, partner

    @cached_property
    def _keys(self) -> Array:
        """The table of everyone's right answers, also of those who handed nothing in."""
        rows = []
        for paper in self._papers:
            numbers = self._numbers.get(paper.code)
            if numbers is None:
                exercises = self._assignment.exercises(paper)
                numbers = numbers_in((exercise, {}) for exercise in exercises)
            rows.append(self._as_row(numbers.key))
        return np.array(rows)

    @cached_property
    def _typed(self) -> Array:
        """The table of what everyone typed."""
        marked = (self._numbers.get(paper.code) for paper in self._papers)
        return np.array([self._as_row(numbers.typed if numbers else {}) for numbers in marked])

    def _as_row(self, numbers: LogNumbers) -> list[float]:
        """The numbers in the order of the tables' columns, with NaN where there is none."""
        return [numbers.get(box, math.nan) for box in self._boxes]

    def _fits(self, suspect: int, problem: int, sources: Array) -> Array:
        """For each row of `sources`: does it have most of what the suspect typed in the problem?"""
        filled = (self._problem_of_column == problem) & ~np.isnan(self._typed[suspect])
        close = abs(sources[:, filled] - self._typed[suspect, filled]) < CLOSE
        return np.asarray(close.sum(axis=1) >= max(1, SHARE * filled.sum()))

    def _is_beyond_chance(
        self, suspect: int, other: int, problems: list[int], sources: Array
    ) -> bool:
        """Do the suspect's wrong numbers fit the other's row too well for chance and slips?

        Each problem has a chance of fitting innocently. The problems are taken to be independent,
        so those chances are multiplied.
        """
        chances = {}  # by problem
        shared_numbers = 0
        for problem in problems:
            parts = self._shared_columns(suspect, other, problem, sources)
            shared_numbers += sum(map(len, parts))
            chances[problem] = self._chance_at_random(suspect, other, parts, sources)
        if shared_numbers < FEWEST:
            return False
        for problem in problems:
            # Looking for a misreading is slow, and can only raise the chance, so stop early.
            if math.prod(chances.values()) > self._most_chance:
                return False
            if self._may_be_misread(suspect, other, problem):
                by_slips = self._chance_by_slips(suspect, other, problem, sources)
                chances[problem] = max(chances[problem], by_slips)
        return math.prod(chances.values()) <= self._most_chance

    def _shared_columns(
        self, suspect: int, other: int, problem: int, sources: Array
    ) -> list[list[int]]:
        """For each part, the columns in which the other has an unexplained number of the suspect's.

        A number that the suspect typed in several boxes of a part counts once.
        """
        unexplained = self._numbers[self._papers[suspect].code].unexplained
        typed = self._typed[suspect]
        column_by_number: dict[str, dict[float, int]] = defaultdict(dict)  # for each part
        for column in np.flatnonzero(abs(sources[other] - typed) < CLOSE).tolist():
            box = self._boxes[column]
            if box.problem == problem and box in unexplained:
                column_by_number[box.part][typed[column]] = column
        return [list(columns.values()) for columns in column_by_number.values()]

    def _chance_at_random(
        self, suspect: int, other: int, parts: list[list[int]], sources: Array
    ) -> float:
        """The chance that a classmate taken at random has the suspect's numbers in these columns.

        `parts` is from `_shared_columns`. The parts of a problem follow from one another, so only
        the least likely part counts.
        """
        chance = 1.0
        for columns in parts:
            close = abs(sources[:, columns] - self._typed[suspect, columns]) < CLOSE
            close[[suspect, other]] = False  # only the rest of the class shows what is usual
            chance_of_each = np.maximum(close.mean(axis=0), LEAST_CHANCE)
            chance = min(chance, chance_of_each.prod())
        return chance

    def _chance_by_slips(self, suspect: int, other: int, problem: int, sources: Array) -> float:
        """The chance that a classmate taken at random has what a slip or two gave the suspect."""
        fits = self._fits(suspect, problem, sources)
        if self._papers[suspect].variants[problem] == self._papers[other].variants[problem]:
            # With the same variant, both must have made the same slip. The rest show how often
            # that happens.
            fits[[suspect, other]] = False
            return max(float(fits.mean()), SAME_SLIP)
        return float(fits.mean())

    def _may_be_misread(self, suspect: int, other: int, problem: int) -> bool:
        """Could a slip or two in reading their own sheet give the suspect the other's numbers?"""
        own = self._papers[suspect].variants[problem]
        theirs = self._papers[other].variants[problem]
        if differences(own, theirs) <= SLIPS:
            return True
        if self._assignment.problems.problem[problem].data:  # a file is not copied out by eye
            return False
        for misread in misreadings(own):
            if differences(misread, theirs) < SLIPS:  # the misreading was one slip already
                return True
            if len(own.observations) <= SHORT and self._has_answers_to(suspect, problem, misread):
                return True
        return False

    def _has_answers_to(self, suspect: int, problem: int, variant: Variant) -> bool:
        """Are most of the suspect's numbers in this problem right for the given variant?"""
        try:
            exercise = Exercise(self._assignment.problems.problem[problem], variant)
            key = numbers_in([(exercise, {})]).key
        except (ArithmeticError, InputError):  # a misread problem may have no answer
            return False
        # The key was made from this exercise alone, so its boxes are numbered as problem 0.
        row = self._as_row({box._replace(problem=problem): size for box, size in key.items()})
        return bool(self._fits(suspect, problem, np.array([row]))[0])
