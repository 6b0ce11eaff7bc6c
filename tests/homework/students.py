"""Simulated students who read a worksheet and work it. They import nothing from hmmteach.

Each has their own habits: how many figures they keep, when they round, in which order they
multiply, which of two methods they use, and whether a last probability is 1 minus the rest.
"""

import itertools
import math
import operator
import random
from decimal import ROUND_HALF_EVEN, ROUND_HALF_UP, Context, Decimal
from fractions import Fraction
from functools import cached_property, reduce

import numpy as np


class Habits:
    def __init__(self, rng, logs_to_figures=False):
        """Logarithms are kept to two decimal places or three, unless the sheet asks for figures."""
        self.context = Context(
            rng.choice([3, 3, 3, 4]), rng.choice([ROUND_HALF_UP, ROUND_HALF_EVEN])
        )
        self.places = None if logs_to_figures else self.context.prec - 1
        self.rounds = rng.choice(["each operation", "each operation", "each cell", "at the end"])
        self.order = rng.choice(["(Σ xa)b", "Σ (xa)b", "Σ x(ab)", "Σ (xb)a"])
        flips = (rng.random() < 0.5 for _ in itertools.count())
        self.subtracts, self.scales, self.by_beta, self.by_row, self.backwards = itertools.islice(
            flips, 5
        )
        self.style = rng.choice(["{}", "{:f}", "{:e}"])

    def heed(self, prompts):
        """Do what the sheet says."""
        if "Keep four significant figures" in prompts:
            self.context.prec = 4
        if "Keep three decimal places" in prompts:
            self.context.prec, self.places = 4, 3
        if "as 1 minus the others" in prompts:
            self.subtracts = False
        if "Round only at the end" in prompts:
            self.rounds = "at the end"

    def number(self, x):
        exact = Fraction(x)
        return Hand(Decimal(exact.numerator) / exact.denominator, self)

    def rounded(self, value, is_log):
        if is_log and self.places and value.is_finite():
            return value.quantize(Decimal(10) ** -self.places, self.context.rounding)
        return self.context.plus(value)


class Flawless(Habits):
    """Whose answers are the true values."""

    def __init__(self):
        super().__init__(random.Random(0))
        self.context, self.places, self.subtracts, self.style = Context(20), 15, False, "{}"


class Hand:
    """A number on a calculator, which its owner may round after every operation."""

    def __init__(self, value, habits, is_log=False):
        self.habits, self.is_log = habits, is_log
        self.value = habits.rounded(value, is_log) if habits.rounds == "each operation" else value

    def _with(self, function, other):
        is_log = self.is_log and function in (operator.add, operator.sub)
        return Hand(function(self.value, getattr(other, "value", other)), self.habits, is_log)

    def __add__(self, other):
        return self._with(operator.add, other)

    def __sub__(self, other):
        return self._with(operator.sub, other)

    def __rsub__(self, other):
        return self._with(lambda x, y: y - x, other)

    def __mul__(self, other):
        return self._with(operator.mul, other)

    def __truediv__(self, other):
        return self._with(operator.truediv, other)

    def __rtruediv__(self, other):
        return self._with(lambda x, y: y / x, other)

    def __pow__(self, other):
        return self._with(operator.pow, other)

    __radd__, __rmul__ = __add__, __mul__

    def __lt__(self, other):
        return self.value < other.value

    def log(self, base="e", is_log=True):
        value = self.value.ln() / (1 if base == "e" else Decimal(base).ln())
        return Hand(value, self.habits, is_log)

    def exp(self, base="e"):
        return Hand((self.value * (1 if base == "e" else Decimal(base).ln())).exp(), self.habits)

    def noted(self):
        """As it is copied from the table into the next calculation."""
        if self.habits.rounds == "at the end":
            return self
        return Hand(self.habits.rounded(self.value, self.is_log), self.habits, self.is_log)

    def __str__(self):
        value = self.habits.rounded(self.value, self.is_log)
        return self.habits.style.format(value) if value.is_finite() else "-inf"


def ln(x):
    """Within a formula, where it is kept to figures as any other number is."""
    return x.log(is_log=False)


def largest(values):
    return max(range(len(values)), key=lambda k: values[k].value)


# What is not arithmetic on a trellis, by problem and part. `s` is the solver, `v` the values.
SPECIAL = {
    "plain-chain b": lambda s, v: 1 / (1 - s.a[0][0]),
    "no-evidence b": lambda s, v: [s.moved(row, s.a) for row in s.a],
    "fixed-point b": "C",
    "one-path c": lambda s, v: (s.joint([0] * 4) + s.joint([1] * 4)) / s.L,
    "comparing c": lambda s, v: "AB"[largest([other.L for other in s.all])],
    "silent-states c": lambda s, v: [[s.habits.number(s.tables["transition"][0][2]), "0", "0"]],
    "one-step c": [["true"], ["false"], ["true"], ["false"]],
    "in-letters a": [["1 - p/(q+p)", "1/(1 + q/p)"]],
    "in-letters b": "false",
    "dna c": lambda s, v: 1 / (1 - v["s"]),
    "theory a": "true",
    "theory b": "1/(1+p/q)",
    "emissions a": [["1-p1", "p_1"], ["1-(p0+p1)", "p1+p0"]],
    "prediction a": "(1-f)p + f(1-q)",
    "prediction b": "r(1-p0-p1)/((1-r)(1-p1) + r(1-p0-p1))",
    "far-ahead a": "p(2-p-q) + f(1-p-q)^2",
    "far-ahead b": "p/(q+p)",
    "far-ahead c": lambda s, v: ln(s.number("1/2")) / ln(1 - v["u"] - v["v"]),
    "how-soon a": lambda s, v: ln(1 / v["K"]) * v["T"],
    "how-soon b": lambda s, v: 324 / v["K"].log(10, is_log=False),
    "adding-logs a": lambda s, v: ln(1 + (0 - v["d"]).exp()),
    "adding-logs b": lambda s, v: 1 / (1 + v["d"].exp()),
}


class Solver:
    """One sequence of one problem. `tables` is the model with the keys of a model file."""

    def __init__(self, habits, tables, observations, path):
        self.habits, self.number, self.tables = habits, habits.number, tables
        if not tables:
            return
        silent = tables.get("silent", ())
        self.states = [state for state in tables["states"] if state not in silent]
        self.symbols = tables.get("symbols", self.states)
        self.o, self.x = observations, [self.states.index(state) for state in path]
        self.J, self.N = range(len(self.states)), len(observations) - 1
        self.a, self.end = self.grid(tables["transition"]), None
        if silent:
            self.skip_silent(silent)
        elif "prior" in tables:
            self.prior = self.grid([tables["prior"]])[0]
            self.pi = [x.noted() for x in self.moved(self.prior, self.a)]
        else:
            self.pi = self.grid([tables["initial"]])[0]

    def grid(self, rows):
        return [list(map(self.number, row)) for row in rows]

    def skip_silent(self, silent):
        """The first state begins, and the last one ends."""
        names, a = self.tables["states"], self.a
        between = [k for k, name in enumerate(names[1:-1], start=1) if name in silent]

        def reach(i, j):
            return self.total([a[i][j], *(a[i][k] * a[k][j] for k in between)])

        emitting = list(map(names.index, self.states))
        self.pi, self.end = [reach(0, j) for j in emitting], [reach(i, -1) for i in emitting]
        self.a = [[reach(i, j) for j in emitting] for i in emitting]

    def b(self, j, n):
        emission, o = self.tables["emission"], self.o[n]
        if emission == "states":
            return self.number(int(self.states[j] == o))
        if isinstance(emission, list):
            return self.number([row for row in emission if row][j][self.symbols.index(o)])
        if emission["family"] == "poisson":
            rate = self.number(emission["rates"][j])
            return ((0 - rate).exp() * rate ** int(o) / math.factorial(int(o))).noted()
        if emission["family"] == "multivariate":
            return self.of_a_pair(o, emission["means"][j], emission["covariances"][j])
        return self.gaussian(o, emission["means"][j], self.number(emission["sds"][j]))

    def gaussian(self, x, mean, sd):
        z = self.number(Fraction(x) - Fraction(mean)) / sd
        return ((z * z / -2).exp() / (sd * self.number(math.sqrt(2 * math.pi)))).noted()

    def of_a_pair(self, pair, means, covariances):
        """The density of "(62, 3.8)", by the inverse of a 2 × 2 matrix; or of "(74, ?)"."""
        x, y = pair.strip("()").split(", ")
        (xx, xy), (_, yy) = ([self.number(entry) for entry in row] for row in covariances)
        half = Decimal("0.5")
        if y == "?":
            return self.gaussian(x, means[0], xx**half)
        d, e = (self.number(Fraction(v) - Fraction(m)) for v, m in zip((x, y), means, strict=True))
        determinant = xx * yy - xy * xy
        square = (yy * d * d - xy * d * e * 2 + xx * e * e) / determinant
        return ((square / -2).exp() / (determinant**half * self.number(2 * math.pi))).noted()

    def total(self, terms):
        return reduce(operator.add, list(terms)[:: -1 if self.habits.backwards else 1])

    def moved(self, row, table):
        return [
            self.total(x * y for x, y in zip(row, to, strict=True))
            for to in zip(*table, strict=True)
        ]

    def distribution(self, row):
        row = [x.noted() for x in row]
        if self.habits.subtracts and (last := 1 - self.total(row[:-1])).value > 0:
            row[-1] = last
        return row

    def normalised(self, row):
        total = self.total(row).noted()
        return self.distribution([x / total for x in row])

    def step(self, column, n, join, times=operator.mul, held=lambda x: x):
        def cell(j):
            b, pairs = held(self.b(j, n)), [(column[i], held(self.a[i][j])) for i in self.J]
            match self.habits.order:
                case "(Σ xa)b":
                    return times(join([times(x, a) for x, a in pairs]), b)
                case "Σ (xa)b":
                    return join([times(times(x, a), b) for x, a in pairs])
                case "Σ x(ab)":
                    return join([times(x, times(a, b)) for x, a in pairs])
            return join([times(times(x, b), a) for x, a in pairs])

        return [cell(j).noted() for j in self.J]

    def sweep(self, join, base=None):
        held = (lambda x: x.log(base).noted()) if base else (lambda x: x)
        times = operator.add if base else operator.mul
        rows = [[times(held(self.pi[j]), held(self.b(j, 0))).noted() for j in self.J]]
        for n in range(1, self.N + 1):
            rows.append(self.step(rows[-1], n, join, times, held))
        return rows

    @cached_property
    def alpha(self):
        return self.sweep(self.total)

    @cached_property
    def beta(self):
        def term(a, b, x):
            return {"Σ x(ab)": a * b * x, "Σ (xa)b": x * a * b}.get(self.habits.order, b * x * a)

        rows = [self.end or [self.number(1) for _ in self.J]]
        for n in range(self.N, 0, -1):
            terms = ([term(self.a[i][j], self.b(j, n), rows[0][j]) for j in self.J] for i in self.J)
            rows.insert(0, [self.total(row).noted() for row in terms])
        return rows

    @cached_property
    def L(self):
        n = 0 if self.habits.by_beta else -1
        return self.total(x * y for x, y in zip(self.alpha[n], self.beta[n], strict=True)).noted()

    @cached_property
    def scaled(self):
        """The filter, and the scale factors."""
        if not self.habits.scales:
            totals = [self.total(row).noted() for row in self.alpha]
            factors = [totals[0], *(y / x for x, y in itertools.pairwise(totals))]
            return list(map(self.normalised, self.alpha)), factors
        columns = [self.alpha[0]]
        for n in range(1, self.N + 1):
            columns.append(self.step(self.normalised(columns[-1]), n, self.total))
        return list(map(self.normalised, columns)), [self.total(u).noted() for u in columns]

    @cached_property
    def gamma(self):
        joint = [list(map(operator.mul, x, y)) for x, y in zip(self.alpha, self.beta, strict=True)]
        if self.habits.by_row:
            return list(map(self.normalised, joint))
        return [self.distribution([x / self.L for x in row]) for row in joint]

    @cached_property
    def xi(self):
        def pair(n, i, j):
            factors = [self.alpha[n][i], self.a[i][j], self.b(j, n + 1), self.beta[n + 1][j]]
            return (math.prod(factors[:: -1 if self.habits.backwards else 1]) / self.L).noted()

        return [[[pair(n, i, j) for j in self.J] for i in self.J] for n in range(self.N)]

    def log_total(self, base):
        """How a sum is taken in logarithms: the largest term comes out first."""

        def total(terms):
            top = max(terms)
            if not top.value.is_finite():
                return top
            return top + self.total((term - top).exp(base) for term in terms).log(base)

        return total

    def joint(self, x, of="both", base=None):
        moves = [self.pi[x[0]], *(self.a[i][j] for i, j in itertools.pairwise(x))]
        emissions = [self.b(j, n) for n, j in enumerate(x)]
        story = (
            moves + emissions
            if self.habits.by_row
            else itertools.chain(*zip(moves, emissions, strict=True))
        )
        factors = list({"both": story, "path": moves, "observations": emissions}[of])
        if base and self.habits.scales:
            return self.total(factor.log(base).noted() for factor in factors)
        return math.prod(factors).log(base) if base else math.prod(factors)

    def decoded(self, base):
        """δ, ψ and the best path."""
        delta, held = self.sweep(max, base), (lambda x: x.log(base).noted()) if base else None

        def term(x, a):
            return x + held(a) if base else x * a

        psi = [
            [largest([term(row[i], self.a[i][j]) for i in self.J]) for j in self.J]
            for row in delta[:-1]
        ]
        x = [largest(delta[-1])]
        for pointers in reversed(psi):
            x.insert(0, pointers[x[0]])
        return delta, psi, x

    def update(self, table):
        if table == "initial":
            return [self.gamma[0]]
        if table == "transition":
            tops = [[self.total(xi[i][j] for xi in self.xi) for j in self.J] for i in self.J]
            if self.habits.by_row:
                return list(map(self.normalised, tops))
            visits = [self.total(row[i] for row in self.gamma[:-1]) for i in self.J]
            return [self.distribution([x / visits[i] for x in tops[i]]) for i in self.J]
        visits = [self.total(row[j] for row in self.gamma) for j in self.J]

        def mean(j, values):
            return (
                self.total(row[j] * x for row, x in zip(self.gamma, values, strict=True))
                / visits[j]
            )

        if isinstance(self.tables["emission"], dict) and "means" in self.tables["emission"]:
            x = list(map(self.number, self.o))
            means = [mean(j, x).noted() for j in self.J]
            squares = ([(y - means[j]) * (y - means[j]) for y in x] for j in self.J)
            sds = [mean(j, terms) ** Decimal("0.5") for j, terms in enumerate(squares)]
            return list(map(list, zip(means, sds, strict=True)))
        if isinstance(self.tables["emission"], dict):
            return [[mean(j, map(int, self.o))] for j in self.J]
        rows = ([mean(j, [int(o == k) for o in self.o]) for k in self.symbols] for j in self.J)
        return list(map(self.distribution, rows))

    def count(self, table, pseudocount):
        rows = [
            [pseudocount] * len(self.symbols if table == "emission" else self.J) for _ in self.J
        ]
        for solver in self.all:
            emitted = zip(solver.x, map(self.symbols.index, solver.o), strict=True)
            for i, j in emitted if table == "emission" else itertools.pairwise(solver.x):
                rows[i][j] += 1
        return [
            self.normalised(self.grid([row])[0]) if any(row) else ["0/0"] * len(row) for row in rows
        ]

    def settled(self, symbol):
        """Solved exactly, by repeating the step."""
        a, belief = np.array(self.tables["transition"], object), np.ones(len(self.J))
        a = np.vectorize(lambda x: float(Fraction(x)))(a)
        if symbol:
            a *= [
                float(Fraction(row[self.symbols.index(symbol)])) for row in self.tables["emission"]
            ]
        belief = belief @ np.linalg.matrix_power(a / abs(np.linalg.eigvals(a)).max(), 500)
        return [self.normalised(self.grid([belief])[0])]

    def log_odds(self, background):
        chance = self.number(Fraction(1, len(self.symbols)))
        if self.x and self.habits.scales:  # a score for each move and each emission
            moves = [self.pi[self.x[0]], *(self.a[i][j] for i, j in itertools.pairwise(self.x))]
            odds = [self.b(j, n) / chance for n, j in enumerate(self.x)]
            return self.total(x.log(2).noted() for x in moves + odds)
        rival = chance ** len(self.o)
        if background:
            rival = Solver(self.habits, background | {"states": self.states}, self.o, ()).L
        return ((self.joint(self.x) if self.x else self.L) / rival).log(2)

    def solve(self, ask, keys, in_logs):
        base, n, names = keys.get("base"), keys.get("n"), self.states
        match ask:
            case "forward":
                return self.sweep(self.log_total(base), base) if base else self.alpha
            case "backward":
                return self.beta
            case "emissions":
                return [[self.b(j, n) for j in self.J] for n in range(self.N + 1)]
            case "viterbi":
                return self.decoded(base)[0]
            case "pointers":
                return [[names[i] for i in row] for row in self.decoded(in_logs)[1]]
            case "best-path":
                return [[names[j]] for j in self.decoded(in_logs)[2]]
            case "best-probability":
                return max(self.decoded(base)[0][-1])
            case "best-states":
                return [[names[largest(row)]] for row in self.gamma]
            case "likelihood":
                return [[solver.L] for solver in self.all]
            case "log-likelihood":
                if self.habits.scales:
                    return self.total(c.log(base).noted() for c in self.scaled[1])
                if self.habits.backwards and not self.end:
                    return self.log_total(base)(self.sweep(self.log_total(base), base)[-1])
                return self.L.log(base)
            case "scale-factors":
                return [[c] for c in self.scaled[1]]
            case "filtered" | "posterior":
                rows = self.gamma if ask == "posterior" else self.scaled[0]
                rows = rows if n is None else [rows[n]]
                if keys["state"]:
                    return [[row[names.index(keys["state"])]] for row in rows]
                return rows
            case "pairs":
                return [list(itertools.chain(*xi)) for xi in self.xi] if n is None else self.xi[n]
            case "predicted":
                belief = self.scaled[0][-1] if self.o else self.prior
                for _ in range(keys["ahead"]):
                    belief = self.distribution(self.moved(belief, self.a))
                if keys["of"] == "symbol":
                    belief = self.distribution(
                        self.moved(belief, self.grid(self.tables["emission"]))
                    )
                return [belief]
            case "stationary":
                return self.settled(keys["symbol"])
            case "path-probability":
                x = (
                    [names.index(state) for state in keys["path"].split()]
                    if keys["path"]
                    else self.x
                )
                return self.joint(x, keys["of"], base)
            case "log-odds":
                return self.log_odds(keys["background"])
            case "model":
                table = self.tables[keys["table"]]
                return [table] if keys["table"] == "initial" else table
            case "update":
                return self.update(keys["table"])
            case "count":
                return self.count(keys["table"], int(keys["pseudocount"]))
        raise KeyError(ask)


def by_program(tables, o, ask, keys):
    """A student's own code, for a data file."""
    pi, a, b = (
        np.vectorize(lambda x: float(Fraction(x)))(tables[k])
        for k in ("initial", "transition", "emission")
    )
    o = np.array([tables["symbols"].index(symbol) for symbol in o])
    if ask == "best-path":
        delta, psi = np.log(pi * b[:, o[0]]), []
        for k in o[1:]:
            terms = delta[:, None] + np.log(a)
            psi.append(terms.argmax(0))
            delta = terms.max(0) + np.log(b[:, k])
        x = itertools.accumulate(reversed(psi), lambda j, row: row[j], initial=delta.argmax())
        return str([tables["states"][j] for j in x][::-1])
    for _ in range(keys.get("steps", 1)):
        alpha, beta, c = np.empty((len(o), len(pi))), np.ones((len(o), len(pi))), np.empty(len(o))
        for n, k in enumerate(o):
            column = (alpha[n - 1] @ a if n else pi) * b[:, k]
            c[n] = column.sum()
            alpha[n] = column / c[n]
        for n in range(len(o) - 1, 0, -1):
            beta[n - 1] = a @ (b[:, o[n]] * beta[n]) / c[n]
        gamma = alpha * beta
        moves = a * (alpha[:-1].T @ (b[:, o[1:]].T * beta[1:] / c[1:, None]))
        pi, a, b = (
            gamma[0],
            moves / moves.sum(1)[:, None],
            (gamma.T @ np.eye(b.shape[1])[o]) / gamma.sum(0)[:, None],
        )
    if ask == "update":
        return [[f"{x:.3g}" for x in row] for row in a]
    if ask == "posterior":
        return f"{gamma[keys['n'], tables['states'].index(keys['state'])]:.3g}"
    return f"{np.log(c).sum():.2f}"


def _reading(change):
    """A student who works rightly, but on a problem that they have misread."""

    def solver(habits, tables, observations, path):
        tables, observations = dict(tables), list(observations)
        if tables and "transition" in tables and not tables.get("silent"):
            change(tables, observations)
        return Solver(habits, tables, observations, path)

    return solver


def _transpose(tables, _):
    tables["transition"] = list(map(list, zip(*tables["transition"], strict=True)))


def _swap_the_start(tables, _):
    name = "prior" if "prior" in tables else "initial"
    tables[name] = tables[name][::-1]


def _leave_out_the_start(tables, _):
    tables["initial"] = ["1"] * len(tables["transition"])


def _misread_a_symbol(tables, observations):
    if observations and (symbols := tables.get("symbols")):
        n = len(observations) // 2
        observations[n] = symbols[symbols.index(observations[n]) - 1]


def _swap_the_rows_of_b(tables, _):
    if isinstance(tables["emission"], list):
        tables["emission"] = tables["emission"][::-1]


class _ConfusesSumAndMax(Solver):
    def sweep(self, join, base=None):
        total = self.log_total(base) if base else self.total
        return super().sweep(total if join is max else max, base)


WRONG = {
    "transposes A": _reading(_transpose),
    "leaves out π": _reading(_leave_out_the_start),
    "confuses sum and max": _ConfusesSumAndMax,
    "swaps π": _reading(_swap_the_start),
    "misreads a symbol": _reading(_misread_a_symbol),
    "swaps the rows of B": _reading(_swap_the_rows_of_b),
}


def honest(exercise, habits, solver=Solver):
    """What this student types in each box. Proofs and explanations are left to other tests."""
    variant, typed = exercise.variant, {}
    stories = variant.sequences or [(variant.observations, variant.path)]
    solvers = [solver(habits, variant.model, *story) for story in stories]
    in_logs = next((q.base for q in exercise.parts.values() if q.ask == "viterbi"), None)
    for part, question in exercise.parts.items():
        keys, solver = question.asked(), solvers[(question.sequence or 1) - 1]
        solver.all = solvers
        if question.ask in ("proof", "written"):
            continue
        if exercise.problem.data:
            rows = by_program(variant.model, variant.observations, question.ask, keys)
        elif (rows := SPECIAL.get(f"{exercise.problem.id} {part}")) is None:
            rows = solver.solve(question.ask, keys, in_logs)
        elif callable(rows):
            rows = rows(solver, {name: habits.number(x) for name, x in variant.parameters.items()})
        rows = rows if isinstance(rows, list) else [[rows]]
        typed |= {
            f"{part}:{r},{c}": str(x) for r, row in enumerate(rows) for c, x in enumerate(row)
        }
    return typed


def junk(exercise, number, pick):
    """`number()` in every box, or `pick` of its choices."""
    return {
        f"{part}:{r},{c}": pick(form.choices_in(c)) if form.takes == "choice" else number()
        for part, form in exercise.sheet.forms.items()
        for r, c in form.places
    }
