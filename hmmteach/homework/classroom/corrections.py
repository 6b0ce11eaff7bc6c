"""Comparing two versions of a problem set: what was corrected, and what may not be changed.

Once the worksheets are out, the answers that students type into them must still fit.
"""

from collections.abc import Mapping
from typing import Any

from hmmteach.homework.classroom.assignment import Assignment, label
from hmmteach.homework.problems.exercise import Exercise
from hmmteach.homework.problems.problemset import Problem
from hmmteach.homework.questions.question import Approximate

_WORDING_FIELDS = ("title", "level", "text")  # of a problem
_CORRECTABLE_FIELDS = (*_WORDING_FIELDS, "tolerance", "question")
_FIXED_FIELDS = [name for name in Problem.__struct_fields__ if name not in _CORRECTABLE_FIELDS]


def describe_corrections(old: Assignment, new: Assignment) -> str:
    """What differs, such as "the wording of Q1, and the key of Q2c", or else ""."""
    changes = {
        "wording": _differing(wording(old), wording(new)),
        "marks": _differing(old.worth, new.worth),
        "key": _differing(old.answer_keys, new.answer_keys),
        "tolerance": _differing(_tolerances(old), _tolerances(new)),
    }
    phrases = [f"the {what} of {', '.join(names)}" for what, names in changes.items() if names]
    return ", and ".join(phrases)


def forbidden_change(old: Assignment, new: Assignment) -> str:
    """Name the first change that could cost a right answer its marks, or give "" if none could.

    The name fits into the sentence "… has changed". A problem that cannot be solved any more
    raises an InputError.
    """
    if old.record.seed != new.record.seed:
        return "the seed"
    changed = _differing(what_is_asked(old), what_is_asked(new))
    if changed:
        return changed[0]
    check_solvable(new, old)
    return _replaced_question(old, new) or _changed_box(old, new)


def check_solvable(assignment: Assignment, earlier: Assignment | None = None) -> None:
    """Raise an InputError if a problem on the first student's paper cannot be solved.

    A problem that `earlier` has unchanged is already out, so it is too late to refuse it.
    """
    for exercise in assignment.exercises(assignment.papers[0]):
        if not earlier or exercise.problem not in earlier.problems.problem:
            exercise.check_solvable()


def what_is_asked(assignment: Assignment) -> dict[str, Any]:
    """Everything that may never change once it is out, by the name that a message gives it."""
    pieces: dict[str, Any] = {
        "the notation": assignment.notation.settings,
        "the list of questions": list(assignment.worth),
    }
    for index, problem in enumerate(assignment.problems.problem):
        pieces[label(index)] = [getattr(problem, field) for field in _FIXED_FIELDS]
    for name, question in assignment.questions.items():
        pieces[name] = question.asked()
    return pieces


def wording(assignment: Assignment) -> dict[str, Any]:
    """The lecturer's own texts, by the name that a message gives each."""
    pieces: dict[str, Any] = {"the heading": [assignment.problems.title, assignment.problems.text]}
    for index, problem in enumerate(assignment.problems.problem):
        pieces[label(index)] = [getattr(problem, field) for field in _WORDING_FIELDS]
    for name, question in assignment.questions.items():
        pieces[name] = question.text
    return pieces


def _tolerances(assignment: Assignment) -> dict[str, Any]:
    """By label, the tolerance of each question that can have one: its own, or its problem's."""
    tolerances = {}
    for index, problem in enumerate(assignment.problems.problem):
        for part, question in problem.parts.items():
            if isinstance(question, Approximate):
                own = question.tolerance
                tolerances[label(index, part)] = problem.tolerance if own is None else own
    return tolerances


def _differing(before: Mapping[str, Any], after: Mapping[str, Any]) -> list[str]:
    """The names in `before` that have another value in `after`."""
    return [name for name in before if before[name] != after.get(name)]


def _replaced_question(old: Assignment, new: Assignment) -> str:
    """Name a question with both new words and a new key, which together make another question."""
    reworded = _differing(wording(old), wording(new))
    for name in _differing(old.answer_keys, new.answer_keys):
        its_problem = name[:-1]  # "Q2" for "Q2b"
        if name in reworded or its_problem in reworded:
            return f"the wording of {name}, as well as its key,"
    return ""


def _changed_box(old: Assignment, new: Assignment) -> str:
    """Name a question whose box no longer takes or accepts what it did, on the first paper."""
    with_new_tolerance = _differing(_tolerances(old), _tolerances(new))
    paper = old.papers[0]
    pairs = zip(old.exercises(paper), new.exercises(paper), strict=True)
    for index, (before, after) in enumerate(pairs):
        for part in before.sheet.forms:
            name = label(index, part)
            if _needs_another_box(before, after, part):
                return f"the box for {name}"
            if name in with_new_tolerance and _is_stricter(before, after, part):
                return f"the tolerance of {name}, which is now narrower,"
    return ""


def _needs_another_box(old: Exercise, new: Exercise, part: str) -> bool:
    """Does a corrected formula need another kind of box, or a letter that was never offered?"""
    before, after = old.sheet.forms[part], new.sheet.forms[part]
    if before.takes != after.takes or before.places != after.places:
        return True
    return not set(after.choices) <= set(before.choices)


def _is_stricter(old: Exercise, new: Exercise, part: str) -> bool:
    """Does any box of this part now accept a narrower interval?"""
    before, after = old.accepted(part), new.accepted(part)
    if before is None or after is None:
        return False
    return any(
        after.intervals[place].width < interval.width
        for place, interval in before.intervals.items()
    )
