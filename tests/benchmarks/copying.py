"""Is anybody accused falsely, and are copies found? `python -m tests.benchmarks.copying`.

A third of the class misreads something, and a tenth makes slips in arithmetic. Then one student in
twenty hands in a classmate's answers.
"""

import random
import sys
import tempfile
from pathlib import Path

from hmmteach.course import EXERCISES
from hmmteach.homework.classroom.assigning import assign
from hmmteach.homework.classroom.copying import PapersSideBySide, numbers_in
from hmmteach.homework.classroom.students import Student
from tests.homework.students import WRONG, Habits, Solver, honest

WEATHER = """
[[problem]]
id = "weather"
length = 3
[problem.model]
states = ["sunny", "rainy"]
symbols = ["happy", "grumpy"]
initial = "random"
transition = "random"
emission = [[0.8, 0.2], [0.4, 0.6]]
[[problem.question]]
ask = "forward"
[[problem.question]]
ask = "likelihood"
"""
SETS = {"weather": WEATHER, "sample": (EXERCISES / "sample-assignment.toml").read_text("utf-8")}


def a_class(problems, size, seed=0):
    students = [Student(f"s{k}", f"Test Student{k}") for k in range(size)]
    with tempfile.TemporaryDirectory() as folder:
        (path := Path(folder, "hw.toml")).write_text(problems, "utf-8")
        return assign(path, students, str(seed))


def _twice(first, second):
    def solver(*given):
        once = first(*given)
        if not once.tables:
            return once
        return second(once.habits, once.tables, once.o, given[-1])

    return solver


def honest_paper(exercises, rng):
    """What a student types in each problem. Whatever they misread, they misread in every one."""
    habits, chance, wrong = Habits(rng), rng.random(), list(WRONG.values())
    solver = Solver
    if chance < 0.33:
        solver = _twice(*rng.sample(wrong, 2)) if chance < 0.08 else rng.choice(wrong)
    paper = [honest(exercise, habits, solver) for exercise in exercises]
    if rng.random() < 0.1:
        for typed in paper:
            for box in (box for box in typed if typed[box][0].isdigit() and rng.random() < 0.4):
                typed[box] = f"{typed[box]} * {rng.uniform(0.5, 1.5):.2f}"
    return paper


def flagged(assignment, papers):
    """Who is said to have another's variant, with whose; and who is said to be identical."""
    marked, alike = {}, {}
    for paper, typed in zip(assignment.papers, papers, strict=True):
        exercises = zip(assignment.exercises(paper), typed, strict=True)
        verdicts = [(e, {part: e.mark(part, boxes) for part in e.parts}) for e, boxes in exercises]
        marked[paper.code] = numbers_in(verdicts)
        alike.setdefault(repr(typed), []).append(paper)
    comparison, place = PapersSideBySide(assignment, marked), assignment.papers.index
    others = {place(paper): place(other) for paper, _, other in comparison.fitting_another()}
    copies = {assignment.papers[k].code for k in others}
    pairs = (pair for group in alike.values() for pair in comparison.sharing_errors(group, copies))
    return others, {place(paper) for paper, _ in pairs}


def measure(problems, size, seed=0):
    """The honest students who are flagged; and of the copiers, those who are, and how many."""
    assignment, rng = a_class(problems, size, seed), random.Random(seed)
    papers = [honest_paper(assignment.exercises(paper), rng) for paper in assignment.papers]
    others, identical = flagged(assignment, papers)
    accused = others.keys() | identical
    copiers = range(0, size - 1, 20)
    for k in copiers:
        papers[k] = [honest(e, Habits(rng)) for e in assignment.exercises(assignment.papers[k + 1])]
    return len(accused), len(flagged(assignment, papers)[0].keys() & copiers), len(copiers)


def main(sizes):
    print("| set | students | falsely flagged | copiers found |")
    for name, problems in SETS.items():
        for size in sizes:
            classes = [measure(problems, size, seed) for seed in range(max(1, 1000 // size))]
            accused, found, copiers = map(sum, zip(*classes, strict=True))
            print(f"| {name} | {len(classes)} × {size:,} | {accused} | {found} of {copiers} |")


if __name__ == "__main__":
    main([int(size) for size in sys.argv[1:]] or [20, 200, 2000])
