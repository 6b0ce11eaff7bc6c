"""What a lecturer may want to change before handing an assignment out."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence

from hmmteach.homework.classroom.assignment import Assignment, label
from hmmteach.homework.problems.dealer import Dealer
from hmmteach.homework.problems.exercise import Exercise
from hmmteach.homework.problems.marking import hides_slips
from hmmteach.homework.problems.problemset import Problem
from hmmteach.homework.questions.learning import EstimateQuestion
from hmmteach.inputs.listing import with_and


def cautions(assignment: Assignment) -> Iterator[str]:
    """A paragraph for each kind of caution, the most serious first, judged on the first paper."""
    exercises = assignment.exercises(assignment.papers[0])
    blind_spots = _blind_spots(exercises)
    if too_wide := blind_spots.pop("zero", []):
        yield (
            f"Warning: In {with_and(too_wide)}, the tolerance is so wide that an answer of 0 "
            "earns full marks."
        )
    if assignment.problems.practice:
        yield "Warning: This set says `practice = true`, so `export` would publish its solutions."
    if hidden := list(_with_hidden_zeros(exercises)):
        yield (
            f"Note: In {with_and(hidden)}, no pseudocount is added where the model has a 0, but "
            "the sheet does not show that table. Say in your text which counts are allowed."
        )
    yield from _notes_on_renumbered_times(exercises)
    problems = assignment.problems.problem
    fixed = [label(index) for index, problem in enumerate(problems) if not Dealer(problem).varies]
    if fixed and len(assignment.papers) > 1:
        verb = "is" if len(fixed) == 1 else "are"
        yield f"Note: {with_and(fixed)} {verb} the same for every student."
    if unseen := list(_with_unseen_working(exercises)):
        yield (
            f"Note: In {with_and(unseen)}, a slip in α or β cannot be seen, so most wrong answers "
            "will go to a person. To have fewer of those, also ask for `forward` and `backward`."
        )
    if blind_spots:
        places = [f"{mistake} in {with_and(at)}" for mistake, at in sorted(blind_spots.items())]
        listed = "; ".join(places)
        yield f"Note: On the first paper, these usual mistakes can earn full marks: {listed}."


def _blind_spots(exercises: Sequence[Exercise]) -> dict[str, list[str]]:
    """For each mistake, the questions that fail to catch it. "zero" is the answer 0."""
    places = defaultdict(list)
    for index, exercise in enumerate(exercises):
        for part, mistake in sorted(exercise.blind_spots()):
            places[mistake].append(label(index, part))
    return places


def _with_hidden_zeros(exercises: Sequence[Exercise]) -> Iterator[str]:
    """The labels of the questions whose pseudocounts depend on zeros that are not shown."""
    for index, exercise in enumerate(exercises):
        for part, question in exercise.parts.items():
            if not isinstance(question, EstimateQuestion) or question.table in exercise.sheet.model:
                continue
            with exercise.working_on(part) as (_, case):
                is_hidden = question.skips_some_counts(case)
            if is_hidden:
                yield label(index, part)


def _with_unseen_working(exercises: Sequence[Exercise]) -> Iterator[str]:
    """The labels of the problems that ask for something made from α and β, but not for those."""
    for index, exercise in enumerate(exercises):
        parts = exercise.parts.values()
        if not exercise.problem.data and any(hides_slips(part, parts) for part in parts):
            yield label(index)


def _notes_on_renumbered_times(exercises: Sequence[Exercise]) -> Iterator[str]:
    """Notes on the problems whose texts and sheets count time from different numbers."""
    problems = defaultdict(list)
    for index, exercise in enumerate(exercises):
        written, shown = exercise.case.first, exercise.notation.first
        if written != shown and _names_a_time(exercise.problem):
            problems[written, shown].append(label(index))
    for (written, shown), names in problems.items():
        yield (
            f"Note: In {with_and(names)}, times are written from {written}, and are shown from "
            f"{shown}. Your own texts are not changed, so check any time that they name."
        )


def _names_a_time(problem: Problem) -> bool:
    """Do the lecturer's texts seem to name a time, as "o_2", "n = 2" and "time 2" do?"""
    texts = " ".join([problem.text, *(question.text for question in problem.question)])
    return bool(re.search(r"_\{?\d|\b[nti] ?= ?\d|\btime \d", texts))
