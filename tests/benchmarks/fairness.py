"""Do honest students lose marks, and do wrong ones earn any? `python -m tests.benchmarks.fairness`.

Arguments: the number of honest students for each problem (100), and of variants (10).
"""

import math
import random
import sys
from collections import Counter, defaultdict
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass, field
from decimal import Decimal
from typing import NamedTuple

from hmmteach.course import EXERCISES
from hmmteach.homework.problems.dealer import Dealer, draw
from hmmteach.homework.problems.dice import Dice
from hmmteach.homework.problems.exercise import Exercise
from hmmteach.homework.problems.problemset import load_problems, parse_problems
from tests.homework.students import WRONG, Flawless, Habits, honest, junk

SETS = ("examples", "sample-assignment", "05-binary-channel", "08-underflow-and-scaling")
LENGTHS = (3, 4, 12, 40, 100)
ERRORS = (1, 2, 3, 4, 5, 6, 8, 10, 12, 15, 20, 25, 30, 40, 60, 100)  # percent
# Each is asked alone, so that nothing earns its marks by following from another part.
QUESTIONS = [
    *(f"ask = '{ask}'" for ask in ("forward", "backward", "viterbi", "emissions", "likelihood")),
    *(f"ask = '{ask}'" for ask in ("filtered", "scale-factors", "posterior", "pairs", "predicted")),
    *(f"ask = '{ask}'" for ask in ("best-probability", "path-probability", "stationary")),
    *(f"ask = '{ask}'" for ask in ("pointers", "best-path", "best-states", "log-likelihood")),
    *(f"ask = 'update'\ntable = '{table}'" for table in ("initial", "transition", "emission")),
    "ask = 'filtered'\nn = 2\nstate = 'A'",
    "ask = 'predicted'\nof = 'symbol'\nahead = 3",
    "ask = 'count'\ntable = 'transition'\npseudocount = 1",
    "ask = 'forward'\nbase = 'e'",
    "ask = 'viterbi'\nbase = 2",
    "ask = 'best-probability'\nbase = 2",
    "ask = 'path-probability'\nbase = 'e'",
    "ask = 'log-odds'",
]


def _three_decimals(rng, size):
    cuts = [0, *sorted(rng.sample(range(20, 980, 21), size - 1)), 1000]
    return [(cuts[k + 1] - cuts[k]) / 1000 for k in range(size)]


def models(rng):
    """In tenths; in three decimals; and the casino's, with its 1/6 and its long stays."""
    pi, a, b = ([_three_decimals(rng, size) for _ in range(2)] for size in (2, 2, 3))
    die = ["1/6"] * 6, [0.1] * 5 + [0.5]
    return [
        "states = 'ABC', symbols = 'xy', initial = 'random', transition = 'random', "
        "emission = 'random'",
        f"states = 'AB', symbols = 'xyz', initial = {pi[0]}, transition = {a}, emission = {b}",
        "states = 'AB', symbols = 'uvwxyz', initial = [0.5, 0.5], "
        f"transition = [[0.95, 0.05], [0.1, 0.9]], emission = {list(die)}",
    ]


def generated(question, length, variants, seed=0, sheet_format=2):
    """Variants as they are first drawn, before any is passed over for hiding a mistake."""
    rng = random.Random(f"{seed}/{question}/{length}")
    for k in range(variants):
        setting = f"length = {length}\npath = 'random'\nmodel = {{ {models(rng)[k % 3]} }}"
        text = f"[[problem]]\nid = 'p'\n{setting}\n[[problem.question]]\n{question}"
        [problem] = parse_problems(text, "set").problem
        problem.sheet_format = sheet_format
        yield Exercise(problem, *draw(problem, Dice(str(rng.random()))))


def problems():
    return [p for name in SETS for p in load_problems(EXERCISES / f"{name}.toml").problem]


class Loss(NamedTuple):
    part: str
    variant: object
    habits: dict
    cells: dict
    is_referred: bool  # so a person may yet give the marks


def losses(exercise, habits):
    """Each part in which this honest student loses marks, with what a person needs to see why."""
    habits.heed(" ".join(form.prompt for form in exercise.sheet.forms.values()))
    typed = honest(exercise, habits)
    for part in exercise.parts:
        if f"{part}:0,0" in typed and (verdict := exercise.mark(part, typed)).credit < 1:
            cells = {place: cell.typed for place, cell in verdict.cells.items() if not cell.earns}
            yield Loss(part, exercise.variant, vars(habits), cells, verdict.needs_person)


def widest_error(exercise, rng):
    """The largest of ERRORS that earns full marks: in every box, or in one, either way.

    The error of a logarithm is that of its probability. One box alone is not tried if it is a
    probability so small that its third decimal place is more than 3% of it.
    """
    question, truth = exercise.parts["a"], honest(exercise, Flawless())
    base = getattr(question, "base", None)
    unit = Decimal(1 if base == "e" else math.log(base or 2))
    is_distribution = getattr(question, "is_distribution", False)
    boxes = [
        box
        for box, text in truth.items()
        if Decimal(text).is_finite() and (base or float(text) > is_distribution / 30)
    ]
    if not boxes:
        return 0

    def passes(percent, changed):
        for factor in (1 + Decimal(percent) / 100, 1 / (1 + Decimal(percent) / 100)):
            values = {box: Decimal(truth[box]) for box in changed}
            moved = {b: x + factor.ln() / unit if base else x * factor for b, x in values.items()}
            if exercise.mark("a", truth | {box: f"{x:.9e}" for box, x in moved.items()}).correct:
                return True
        return False

    widest = 0
    for changed in (boxes, [boxes[0]], [boxes[-1]], [rng.choice(boxes)]):
        for percent in (percent for percent in ERRORS if percent > widest):
            if not passes(percent, changed):
                break
            widest = percent
    return widest


@dataclass
class Sides:
    answers: int = 0
    lost: list = field(default_factory=list)
    widest: int = 0


def both_sides(question, length, students, variants, sheet_format=2):
    rng, sides = random.Random(0), Sides()
    for exercise in generated(question, length, variants, sheet_format=sheet_format):
        for _ in range(students // variants):
            sides.answers += 1
            sides.lost += losses(exercise, Habits(rng, logs_to_figures=sheet_format == 1))
        if exercise.sheet.forms["a"].takes == "number":
            sides.widest = max(sides.widest, widest_error(exercise, rng))
    return sides


def measure(problem, students, variants, seed=0):
    """On a whole problem as it is dealt: what honest students lose, and what the others earn."""
    rng, dealer = random.Random(f"{seed}/{problem.id}"), Dealer(problem)
    exercises = [dealer.deal(f"{seed}/{k}") for k in range(variants if dealer.varies else 1)]
    parts = {part: q for part, q in problem.parts.items() if q.ask not in ("proof", "written")}
    lost, tally = [], Counter()
    for k in range(min(students, variants) if problem.data else students):
        lost += losses(exercises[k % len(exercises)], Habits(rng))
        tally["honest", "marks"] += len(parts)
    for exercise, other in zip(exercises, exercises[1:] + exercises[:1], strict=True):
        constant = rng.choice(["1", "9", "-1", "0", "0.5", "2", "0.1"])
        papers = {
            "constant": junk(exercise, constant.strip, lambda choices: choices[0]),
            "random": junk(exercise, lambda: f"{rng.random():.3f}", rng.choice),
            "copied": honest(other, Habits(rng)),
        }
        for kind, typed in papers.items():
            for part, question in parts.items():
                tally[kind, "marks"] += question.marks
                tally[kind, "carried"] += question.marks * exercise.mark(part, typed).carried
        if exercise.variant.model and not problem.data:
            tally += _wrong_students(exercise, rng)
    return lost, tally


def _wrong_students(exercise, rng):
    """How many papers each misunderstanding changes, and how many of those earn full marks."""
    tally, truth = Counter(), honest(exercise, Flawless())
    for name, solver in WRONG.items():
        try:
            flawless, typed = (honest(exercise, h, solver) for h in (Flawless(), Habits(rng)))
        except (ArithmeticError, ValueError, TypeError):  # it can leave them nothing to write
            continue
        if any(_differs(truth[box], text) for box, text in flawless.items()):
            parts = {box.partition(":")[0] for box in typed}
            tally[name, "papers"] += 1
            tally[name, "full marks"] += all(exercise.mark(part, typed).correct for part in parts)
    return tally


def _differs(first, second):
    try:
        return not math.isclose(float(first), float(second), rel_tol=1e-6)
    except ValueError:
        return first != second


def _row(question, students, variants, sheet_format):
    return [both_sides(question, n, students, variants, sheet_format) for n in LENGTHS]


def _shipped(index, students, variants):
    return measure(problems()[index], students, variants)


def _table(pool, questions, students, variants, sheet_format):
    print(f"\nSheets of format {sheet_format}: honest answers that lost marks / widest error")
    print("| question |", " | ".join(f"{n} symbols" for n in LENGTHS), "|")
    jobs = {q: pool.submit(_row, q, students, variants, sheet_format) for q in questions}
    everything = defaultdict(list)
    for question, job in jobs.items():
        cells = (f"{len(sides.lost)} / {sides.widest}%" for sides in job.result())
        print("|", question.replace("\n", ", "), "|", " | ".join(cells), "|", flush=True)
        everything[question] += job.result()
    rows = [sides for row in everything.values() for sides in row]
    lost = [loss for sides in rows for loss in sides.lost]
    print(f"Short of full marks: {len(lost)} of {sum(s.answers for s in rows):,}")
    print(f"Of those, sent to a person: {sum(loss.is_referred for loss in lost)}")


def main(students=100, variants=10):
    with ProcessPoolExecutor() as pool:
        _table(pool, QUESTIONS, students, variants, 2)
        _table(pool, [q for q in QUESTIONS if "base" in q or "log" in q], students, variants, 1)
        jobs = [pool.submit(_shipped, k, students, variants) for k in range(len(problems()))]
        lost = [loss for job in jobs for loss in job.result()[0]]
        tally = sum((job.result()[1] for job in jobs), Counter())
    print(f"\nShipped problems. Honest answers lost: {len(lost)} of {tally['honest', 'marks']:,}")
    for loss in lost[:5]:
        print("  ", *loss)
    for kind in ("constant", "random", "copied"):
        share = tally[kind, "carried"] / tally[kind, "marks"]
        print(f"{kind} papers: {share:.1%} of the marks by follow-through")
    for name in WRONG:
        print(f"{name}: full marks on {tally[name, 'full marks']} of {tally[name, 'papers']}")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
