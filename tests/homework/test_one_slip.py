"""One slip in α, β or δ is charged once, whichever questions a problem asks."""

import random
from decimal import Decimal
from functools import cached_property

import pytest

from tests.benchmarks.fairness import generated
from tests.homework.students import Habits, Solver, honest

SUMS = [
    *(f"ask = '{ask}'" for ask in ("forward", "backward", "likelihood", "log-likelihood")),
    *(f"ask = '{ask}'" for ask in ("filtered", "scale-factors", "predicted")),
    *(f"ask = '{ask}'" for ask in ("posterior", "pairs", "best-states")),
    *(f"ask = 'update'\ntable = '{table}'" for table in ("initial", "transition", "emission")),
]
MAXIMA = [f"ask = '{ask}'" for ask in ("viterbi", "pointers", "best-path", "best-probability")]


def slipping(table, time, state, factor):
    """A student who gets one cell wrong, and goes on rightly from it."""

    def spoiled(name, n, column):
        if (name, n) == (table, time):
            column[state] = (column[state] * factor).noted()
        return column

    class Slipping(Solver):
        def sweep(self, join, base=None):
            name = "δ" if join is max else "α"
            rows = [spoiled(name, 0, [(self.pi[j] * self.b(j, 0)).noted() for j in self.J])]
            for n in range(1, self.N + 1):
                rows.append(spoiled(name, n, self.step(rows[-1], n, join)))
            return rows

        @cached_property
        def beta(self):
            rows = [[self.number(1) for _ in self.J]]
            for n in range(self.N, 0, -1):
                later = [self.b(j, n) * rows[0][j] for j in self.J]
                column = self.moved(later, list(zip(*self.a, strict=True)))
                rows.insert(0, spoiled("β", n - 1, [x.noted() for x in column]))
            return rows

    return Slipping


@pytest.mark.parametrize("seed", range(300))
def test_no_second_part_loses_marks_without_a_person(seed):
    rng, table = random.Random(seed), "ααββδ"[seed % 5]
    pool = MAXIMA if table == "δ" else SUMS
    questions = sorted(rng.sample(pool, rng.randint(2, 4)), key=pool.index)
    for exercise in generated("\n[[problem.question]]\n".join(questions), 4, 3, seed):
        habits = Habits(rng)
        habits.scales = habits.backwards = False  # which would work α a second time
        habits.heed(" ".join(form.prompt for form in exercise.sheet.forms.values()))
        factor = Decimal(rng.choice(["0.1", "0.5", "0.7", "1.15", "1.3"]))
        paper = honest(
            exercise, habits, slipping(table, rng.randrange(3), rng.randrange(2), factor)
        )

        verdicts = [exercise.mark(part, paper) for part in exercise.parts]
        assert sum(one.credit < 1 and not one.needs_person for one in verdicts) <= 1
