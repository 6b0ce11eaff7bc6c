"""A match between two papers is flagged only if chance and slips cannot explain it."""

import random

import msgspec
import pytest

from hmmteach.homework.classroom.copying import PapersSideBySide, numbers_in
from hmmteach.homework.classroom.slips import differences, misreadings
from tests.benchmarks.copying import SETS, WEATHER, a_class, flagged, measure
from tests.homework.students import WRONG, Flawless, Habits, honest


def right(assignment, k):
    return [honest(e, Flawless()) for e in assignment.exercises(assignment.papers[k])]


@pytest.mark.parametrize(("name", "size", "fewest_found"), [("weather", 200, 4), ("sample", 60, 3)])
def test_nobody_honest_is_flagged_and_copiers_are(name, size, fewest_found):
    accused, found, _ = measure(SETS[name], size)
    assert accused == 0
    assert found >= fewest_found


@pytest.mark.parametrize("slip", ["swaps π", "misreads a symbol"])
def test_a_whole_class_that_misreads_its_sheets_is_not_flagged(slip):
    assignment, rng = a_class(WEATHER, 200), random.Random(0)
    dealt = [assignment.exercises(paper)[0] for paper in assignment.papers]
    papers = [[honest(exercise, Habits(rng), WRONG[slip])] for exercise in dealt]
    variants = [exercise.variant for exercise in dealt]
    assert any(misread in variants for one in variants for misread in misreadings(one))
    assert flagged(assignment, papers) == ({}, set())


def test_two_slips_are_innocent_and_a_far_variant_is_not():
    assignment = a_class(WEATHER, 30)
    own = assignment.papers[0].variants[0]
    apart = {differences(own, p.variants[0]): k for k, p in enumerate(assignment.papers)}
    papers, far = [right(assignment, k) for k in range(30)], apart[max(apart)]
    assert flagged(assignment, [papers[far], *papers[1:]])[0] == {0: far}

    rows = [["1/20", "19/20"], own.model["transition"][1]]
    near = msgspec.structs.replace(own, model=own.model | {"initial": rows[0], "transition": rows})
    assignment.papers[1].variants[0] = near
    papers[1] = right(assignment, 1)
    assert flagged(assignment, [papers[1], *papers[1:]])[0] == {}


def test_identical_papers_count_by_the_errors_that_they_share():
    fixed = "[[problem]]\nid = 'p{}'\nmodel = 'clinic'\nobservations = 'normal cold dizzy'\n"
    question = "[[problem.question]]\nask = 'forward'\n"
    assignment = a_class("".join(fixed.format(k) + question for k in range(3)), 30)
    papers = [right(assignment, k) for k in range(30)]
    errors = {"a:0,0": "0.37", "a:1,1": "0.0512", "a:2,0": "0.00911"}
    for problem, expected in enumerate([set(), set(), {0, 1}]):
        papers[0][problem] |= errors
        papers[1][problem] |= errors
        assert flagged(assignment, papers) == ({}, expected)


@pytest.mark.parametrize("errors", [{}, {"a:0,0": "0.37", "a:1,1": "0.0512", "a:2,0": "0.00911"}])
def test_the_student_whose_paper_was_copied_is_not_flagged(errors):
    problems = "".join(WEATHER.replace('"weather"', f'"p{k}"') for k in range(6))
    assignment = a_class(problems, 10)
    papers = [right(assignment, k) for k in range(10)]
    for typed in papers[1][:3]:
        typed |= errors
    papers[0] = papers[1]
    assert flagged(assignment, papers) == ({0: 1}, {0})


def test_a_paper_with_no_error_is_never_said_to_share_one():
    assignment = a_class(SETS["sample"], 10)
    source, copy = assignment.papers[:2]
    marked = {}
    for paper in (source, copy):
        pairs = zip(assignment.exercises(paper), right(assignment, 0), strict=True)
        marked[paper.code] = numbers_in(
            (e, {part: e.mark(part, typed) for part in e.parts}) for e, typed in pairs
        )
    found = PapersSideBySide(assignment, marked).sharing_errors([source, copy], copies=())
    assert list(found) == [(copy, source)]
