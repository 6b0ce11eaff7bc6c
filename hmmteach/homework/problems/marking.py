"""Marking the parts of one problem together: what carries on from what, and who is to decide."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from functools import cached_property
from typing import TYPE_CHECKING, Any

from hmmteach.homework.checking.credit import saves_work
from hmmteach.homework.checking.other_forms import with_powers_of_ten
from hmmteach.homework.checking.verdict import FEW_BOXES, Verdict, is_blank
from hmmteach.homework.checking.working import overlaid
from hmmteach.homework.questions.inference import FilteredQuestion
from hmmteach.homework.questions.learning import ModelQuestion
from hmmteach.homework.questions.question import MODEL_PARTS, Question
from hmmteach.homework.questions.sheet import box
from hmmteach.inputs.numbers import Array
from hmmteach.notation import SWEEPS

if TYPE_CHECKING:
    from hmmteach.homework.problems.exercise import Exercise

_FROM_PATHS = ("likelihood", "log-likelihood", "best-path", "best-probability", "posterior")
# What a student may work from an earlier answer, although the key does not. Counts are used again
# with a pseudocount, and predictions share their first steps.
_WORKED_FROM = {"path-probability": _FROM_PATHS, "count": ("count",), "predicted": ("predicted",)}
_NEEDS_ONLY = {"predicted": "filtered", "log-likelihood": "likelihood", "best-states": "posterior"}
_FROM_BOTH_TABLES = ("posterior", "pairs", "update")
_BY_MANY_METHODS = (*_FROM_BOTH_TABLES, "formula")
_SHARED_WORKING = (*SWEEPS, "posterior")


class Marking:
    """The verdicts on one student's boxes. Each is worked out when it is first needed."""

    def __init__(self, exercise: "Exercise", typed: Mapping[str, str]) -> None:
        self.exercise, self.parts, self.typed = exercise, exercise.parts, dict(typed)
        self._verdicts: dict[str, Verdict] = {}

    def verdict(self, part: str) -> Verdict:
        if part not in self._verdicts:
            self._verdicts[part] = self._by_the_kinder_reading(part)
        return self._verdicts[part]

    def _by_the_kinder_reading(self, part: str) -> Verdict:
        """A blank may be a box that was not reached, or a zero of the student's own working."""
        verdict = self._judged(part)
        if not verdict.wrong or verdict.needs_person or self._with_zeros is None:
            return verdict
        other = self._with_zeros.verdict(part)
        return other if other.credit > verdict.credit or other.needs_person else verdict

    @cached_property
    def _with_zeros(self) -> "Marking | None":
        """The same paper with a zero in each blank of a table that is begun, if it has such."""
        zeros: dict[str, str] = {}
        for part, form in self.exercise.sheet.forms.items():
            boxes = [box(part, place) for place in form.places]
            blanks = [name for name in boxes if is_blank(self.typed.get(name))]
            is_table = form.takes == "number" and len(form.rows) > 1 and len(form.columns) > 1
            if is_table and len(blanks) < len(boxes):
                in_logs = getattr(self.parts[part], "base", None)
                zeros |= dict.fromkeys(blanks, "-inf" if in_logs else "0")
        return Marking(self.exercise, self.typed | zeros) if zeros else None

    def _judged(self, part: str) -> Verdict:
        earlier = self._earlier(part)
        verdict = self._check(part, carrying_on_from=_sure_work(earlier))
        if self.parts[part].ask in MODEL_PARTS:  # they work the rest with the model that they wrote
            verdict = replace(verdict, is_work=None if saves_work(verdict) else True)
        if not verdict.wrong or verdict.needs_person:
            return verdict

        if doubt := next(self._doubts(part, verdict, earlier), None):
            return verdict.unjudged(doubt)
        if excuse := next(self._excuses(part, verdict, earlier), None):
            return replace(verdict.referred(excuse), may_fit_by_chance=True, is_work=None)
        return verdict

    def _doubts(self, part: str, verdict: Verdict, earlier: dict[str, Verdict]) -> Iterator[str]:
        """Each reason why the boxes that seem wrong may be right, or may follow."""
        work = _sure_work(earlier)
        respelt = {box: with_powers_of_ten(text) for box, text in self.typed.items()}
        as_meant = Marking(self.exercise, respelt)
        if respelt != self.typed and as_meant._check(part, work).credit > verdict.credit:
            yield (
                "This is wrong as it is read, but a power of 10 may be meant in another way. "
                "Write it as in 2e-3, which is always read as one number."
            )
        for name, other in earlier.items():
            if other.unreadable:
                yield f"This may follow from a box in ({name}) that cannot be read."

        doubtful = [name for name, other in earlier.items() if other.is_work is None]
        if doubtful and self._check(part, work + doubtful).credit > verdict.credit:
            yield (
                f"This follows from the answer to ({doubtful[0]}), which was not accepted. It "
                "earns its marks if that answer was real work on this problem, and not a guess."
            )

    def _excuses(self, part: str, verdict: Verdict, earlier: dict[str, Verdict]) -> Iterator[str]:
        """Each reason why boxes that are surely wrong may still come from one slip elsewhere."""
        if self.exercise.problem.data:  # a program makes no slips
            return
        question = self.parts[part]
        is_short = len(verdict.cells) <= FEW_BOXES

        # After a slip the books' methods disagree, and the student's may not be known here.
        slipped = self._wrong_sources(part, verdict)
        if verdict.is_unexplained_table or (is_short and question.ask in _BY_MANY_METHODS):
            slipped += [name for name, other in earlier.items() if _may_hold_a_slip(other)]
        for name in slipped:
            yield f"It may follow from the error in ({name}), in a way that the checker cannot see."

        for name in self._sharing_unseen_tables(part):
            if _may_hold_a_slip(self._check(name, carrying_on_from=[])):
                yield (
                    f"This and ({name}) are worked from a table that the checker cannot see. One "
                    "error there may have spoiled both."
                )

        # A slip in α or β would have shown in an earlier γ or ξ.
        is_first = all(self.parts[name].ask not in ("posterior", "pairs") for name in earlier)
        # One that spoils a single row costs that row, as it would in a table that is seen.
        is_spread = verdict.is_work is None or len({row for row, _ in verdict.wrong}) > 1
        is_hidden = hides_slips(question, self.parts.values())
        if is_hidden and is_first and is_spread and verdict.is_unexplained_table:
            yield "It may come from one slip in a table that the checker cannot see."

    def _sharing_unseen_tables(self, part: str) -> Iterator[str]:
        """Each part before this one that is worked from the same table, which no part shows."""
        question = self.parts[part]
        unseen = _unseen_tables(question, self.parts.values())
        for name, other in self.parts.items():
            is_worked_first = name < part and not other.follows_from(question, is_earlier=False)
            if is_worked_first and other.sequence == question.sequence and unseen & set(other.uses):
                yield name

    def _wrong_sources(self, part: str, verdict: Verdict) -> list[str]:
        """Each wrong earlier answer that this one may have been worked from, such as a path's."""
        question, found = self.parts[part], []
        for name, other in self.parts.items():
            is_source = name < part and question.ask in _WORKED_FROM.get(other.ask, ())
            is_same_table = getattr(other, "table", None) == getattr(question, "table", None)
            if is_source and is_same_table:
                source = self._check(name, carrying_on_from=[])
                has_the_same_mistake = set(source.suspects) & set(verdict.suspects)
                if _may_hold_a_slip(source) and not has_the_same_mistake:
                    found.append(name)
        return found

    def _earlier(self, part: str) -> dict[str, Verdict]:
        """The verdict on each other part that this one may carry on from."""
        if self.exercise.problem.data:
            return {}
        question, others = self.parts[part], dict(self.parts)
        start = self.exercise.start_part
        if start and question.ask not in (*MODEL_PARTS, "stationary"):
            others[start] = ModelQuestion(table="initial")  # which is what it asks for, in effect
        return {
            name: self.verdict(name)
            for name, other in others.items()
            if name != part and question.follows_from(other, is_earlier=name < part)
        }

    def _check(self, part: str, carrying_on_from: list[str]) -> Verdict:
        exercise, own = self.exercise, dict[Any, Array]()
        if isinstance(self.parts[part], FilteredQuestion) and not exercise.problem.data:
            carrying_on_from = [*carrying_on_from, part]  # each column follows the one before
        for name in carrying_on_from:
            with exercise.working_on(name) as (other, case):
                for key, table in other.own(case, exercise.sheet.filled(name, self.typed)).items():
                    if any(x is not None for x in table.flat):
                        own[key] = overlaid(own[key], table) if key in own else table
        with exercise.working_on(part) as (question, case):
            return question.check(case.carrying_on(own), exercise.sheet.filled(part, self.typed))


def _sure_work(verdicts: Mapping[str, Verdict]) -> list[str]:
    """The parts that are surely work on this problem."""
    return [name for name, verdict in verdicts.items() if verdict.is_work]


def _may_hold_a_slip(verdict: Verdict) -> bool:
    """Is it wrong, or perhaps wrong, and yet not surely a guess?"""
    return bool(verdict.wrong or verdict.needs_person) and verdict.is_work is not False


def _unseen_tables(question: Question, parts: Iterable[Question]) -> set[str]:
    """Those of α, β, δ and γ from which the question may be worked, and for which no part asks."""
    asked = {part.ask for part in parts}
    if _NEEDS_ONLY.get(question.ask) in asked:
        return set()
    return set(question.uses).intersection(_SHARED_WORKING) - asked


def hides_slips(question: Question, parts: Iterable[Question]) -> bool:
    """Can one slip in an α or β that is not asked for spoil the whole of this answer?"""
    unseen = _unseen_tables(question, parts)
    return question.ask in _FROM_BOTH_TABLES and not unseen.isdisjoint(SWEEPS)
