"""The figures that the lessons quote, worked out again; and the mock exam, sat by hand.

Lessons 9 to 11 are in tests/bio, and the long runs of lesson 7 in tests/views.
"""

import itertools
import math
import random
import re
from fractions import Fraction
from statistics import NormalDist

import nbformat
import numpy as np
import pytest

import hmmteach as ht
from hmmteach import bio
from hmmteach.course import EXERCISES, NOTEBOOKS
from hmmteach.homework.problems.dealer import Dealer
from hmmteach.homework.problems.problemset import load_problems
from hmmteach.homework.questions.sheet import box

ROLLS, DICE = ht.examples.casino_rolls, np.array(ht.examples.casino_dice)
CASINO = ht.examples.casino
LESSONS = sorted(NOTEBOOKS.glob("*.ipynb"))[1:-1]


class Lesson:
    """Its prose, and the names that its cells make. Only cells with one of the `words` are run."""

    def __init__(self, prefix, *words):
        [path] = NOTEBOOKS.glob(f"{prefix}*.ipynb")
        cells, self.names = nbformat.read(path, 4).cells, {}
        self.prose = " ".join(cell.source for cell in cells if cell.cell_type == "markdown")
        self.code = [cell.source for cell in cells if cell.cell_type == "code"]
        for source in self.code:
            if any(word in source for word in words):
                exec(source, self.names)

    def __getitem__(self, name):
        return self.names[name]

    def says(self, *phrases):
        prose = self.prose.replace("−", "-").replace(r"\cdot", "·").replace(r"\approx", "≈")
        assert [phrase for phrase in phrases if phrase not in prose] == []


class Paths:
    """Every quantity from its definition, as a sum or a maximum over the list of paths."""

    def __init__(self, initial, transition, b):
        self.pi, self.a, self.b = (np.array(x, float) for x in (initial, transition, b))
        self.states, self.times = range(len(self.pi)), range(len(self.b))
        self.joint = self.listed(self.pi, self.b)
        self.L = self.joint.sum()

    @classmethod
    def of(cls, model, observations):
        b = [model.emission[:, model.symbols.index(o)] for o in observations]
        return cls(model.initial, model.transition, b)

    def listed(self, start, b):
        """An array with an axis for each time."""
        joint = np.zeros([len(start)] * len(b))
        for x in np.ndindex(joint.shape):
            moves = [self.a[move] for move in itertools.pairwise(x)]
            joint[x] = math.prod([start[x[0]], *moves, *(b[n][j] for n, j in enumerate(x))])
        return joint

    def columns(self, reduce):
        lists = (self.listed(self.pi, self.b[: n + 1]) for n in self.times)
        return np.array([reduce(x.reshape(-1, len(self.pi)), axis=0) for x in lists])

    def alpha(self):
        return self.columns(np.sum)

    def delta(self):
        return self.columns(np.max)

    def filtered(self):
        return self.alpha() / self.alpha().sum(axis=1, keepdims=True)

    def beta(self):
        rests = ([np.ones(len(self.pi)), *self.b[n + 1 :]] for n in self.times)
        return np.array([[self.listed(s, b).sum() for s in np.eye(len(self.pi))] for b in rests])

    def posterior(self, *times):
        return self.joint.sum(axis=tuple(set(self.times) - set(times))) / self.L

    def best(self):
        return np.unravel_index(self.joint.argmax(), self.joint.shape)


def all_differ(*tables):
    numbers = [f"{float(x):.3g}" for table in tables for x in np.ravel(table)]
    return len(set(numbers)) == len(numbers)


def right(path):
    return int((np.array(list(path)) == DICE).sum())


def test_the_warm_up():
    lesson = Lesson("00-warm", "ht.HMM")
    a = lesson["town"].transition.astype(float)
    week, settled = (np.linalg.matrix_power(a, n)[0] for n in (7, 100))
    lesson.says(f"{week[1]:.3f}. It levels off at {settled[1]:.1f}", f"= {(a @ a)[0, 1]:.1f}$")
    lesson.says(f"$s = ({settled[0]:.1f}, {settled[1]:.1f})$", f"there are {2**6} ways")


def test_what_is_an_hmm():
    lesson = Lesson("01", "ht.HMM")
    one, listed = Paths.of(lesson["casino"], "624").joint[0, 1, 1], Paths.of(CASINO, "661")
    lesson.says(f"{one:.7f} = {Fraction(one).limit_denominator()}", f"list, {listed.L:.5f}")
    assert listed.best() == (1, 1, 1)
    years = 200 * 2**100 / 1e9 / (365.25 * 86_400)
    lesson.says(rf"about ${years / 1e15:.0f} \times 10^{{15}}$ years", f"{2**14:,} paths")


def test_forward():
    paths, other = Paths.of(CASINO, "66163"), Paths.of(CASINO, "62").alpha()[1, 1]
    Lesson("03").says(
        f"Its {paths.alpha()[2, 1]:.4f}",
        f"≈ {other:.4f}",
        f"L = {paths.L:.5f}",
        f"are {paths.filtered()[1, 1]:.0%} sure",
        f"still {paths.filtered()[2, 1]:.0%} sure",
    )
    assert round(paths.L * 6**5) == 5


def test_backward():
    lesson = Lesson("04", "ht.HMM")
    model = lesson["umbrella"]
    paths = Paths.of(model, lesson["week"].split())
    beta, first, second = paths.beta(), paths.posterior(1)[0], paths.posterior(2)[0]
    filtered = np.where(ht.filtered(CASINO, ROLLS)[:, 1] > 0.5, "loaded", "fair")
    lesson.says(
        f"by {beta[2, 0]:.3f} to {beta[2, 1]:.3f}",
        f"= {beta[3, 0]:.2f}$",
        f"probability of {paths.filtered()[2, 0]:.2f}",
        f"rises to {second:.2f}",
        f"always {paths.L:.4f}",
        f"= {paths.posterior(1, 2)[0, 0]:.3f}$",
        f"{first:.3f} · {second:.3f} = {first * second:.3f}",
        f"filter is right {right(filtered)} times",
        f"posterior is right {right(ht.posterior_decoding(CASINO, ROLLS).path)} times",
    )
    assert all_differ(*model.parameters.values())


def test_viterbi():
    lesson = Lesson("06", "ht.HMM")
    model, best = lesson["weather"], ht.viterbi(CASINO, ROLLS)
    paths = Paths.of(model, lesson["moods"].split())
    assert paths.best()[2] == 1 and all_differ(*model.parameters.values(), paths.delta())
    share = float(ht.path_probability(CASINO, ROLLS, best.path) / ht.likelihood(CASINO, ROLLS))
    lesson.says(
        "leads, {:.4f} to {:.4f}".format(*paths.delta()[2]),
        f"Both get {right(best.path)} rolls",
        rf"{share * 1e10:.1f} \times 10^{{-10}}",
        "only {:.0f}, and five win {:.0f}".format(
            *(3**n * (0.9 / 0.95) ** (n - 1) for n in (4, 5))
        ),
    )
    bursts = (ht.viterbi(CASINO, f"2341523{'6' * n}41532").path for n in (4, 5))
    assert ["loaded" in list(path) for path in bursts] == [False, True]
    commute = Paths.of(lesson["commute"], ["tick"] * 2)
    assert commute.best() == (0, 0) and commute.posterior(1) == pytest.approx([0.4, 0, 0.6])


def test_one_iteration_by_hand():
    lesson = Lesson("07-", "import", "small =", "long_night =")
    small, days = lesson["small"], lesson["days"].split()
    paths = Paths.of(small, days)
    alpha, beta, gamma = paths.alpha(), paths.beta(), np.array([*map(paths.posterior, range(3))])
    for n, day in enumerate(days):
        row = re.search(rf"\| {n} \| {day} \|(.*)\|", lesson.prose)[1].split("|")
        assert [*map(float, row)] == pytest.approx([*alpha[n], *beta[n], *gamma[n]], rel=0.003)
    xi = np.array([paths.posterior(n, n + 1) for n in (0, 1)])
    stays = xi[:, [0, 1], [0, 1]]
    a = xi.sum(axis=0) / gamma[:2].sum(axis=0)[:, np.newaxis]
    many = (gamma[0] + gamma[2]) / gamma.sum(axis=0)
    lesson.says(
        *(f"/ L = {x:.3f}" for x in stays.flat),
        *(f"≈ {x:.2f}$" for x in a.diagonal()),
        f"= {many[1]:.3f}$$",
        f"{Paths(gamma[0], a, [many, 1 - many, many]).L:.3f}, up from {paths.L:.4f}",
    )
    assert all_differ(*small.parameters.values(), alpha, beta[:2], gamma, stays)

    found = ht.baum_welch(lesson["vague"], [lesson["long_night"]], 150, tolerance=1e-4).model
    lesson.says(
        f"a six {found.emission[1, 5]:.0%} of the time",
        "probability {:.2f} and {:.2f}".format(*found.transition.diagonal()),
    )


def test_underflow():
    lesson = Lesson("08", "own_function")
    model, genome = lesson["floats"], lesson["genome"]
    alpha = lesson["forward"](*lesson["tables"], lesson["bases"][:600])
    assert np.flatnonzero(alpha.sum(axis=1))[-1] == pytest.approx(540, abs=10)
    real = ht.log_likelihood(model, genome)
    shuffles = (random.Random(seed).sample(genome, len(genome)) for seed in range(3))
    gains = real - ht.log_likelihood_each(model, list(shuffles))
    assert 650 < gains.min() < gains.max() < 700 and np.ptp(gains) == pytest.approx(20, abs=5)
    assert ht.log_likelihood(ht.from_paths([(genome, genome)]).as_floats(), genome) > real

    turn = bio.runs(ht.viterbi(model, genome).path == "GC-rich")[0].end
    steps = list(ht.viterbi_steps(model, genome[20_500:22_100]))[1_400:]
    lead = next(20_500 + step.n for step in steps if step.log_values[1] > step.log_values[0])
    assert turn == max(20_500 + step.n for step in steps if 0 in step.survivors[1])
    lesson.says(f"on to position {turn:,}", f"At position {lead:,}", f"{-600 * math.log(10):.1f}")


def test_your_own_data():
    lesson = Lesson("13-", "import", "two =", "nile =", "tagged =")
    b, two = 10**13 * math.exp(-10) / math.factorial(13), lesson["two"].model
    active = bio.runs(ht.viterbi(two, lesson["counts"]).path == "active", min_length=5)
    [low] = bio.runs(ht.viterbi(lesson["nile"], lesson["flows"]).path == "low")
    lesson.says(
        f"0.5 · {b:.4f} = {b / 2:.4f}",
        "average {:.0f} earthquakes and active ones {:.0f}".format(*two.emission.rates),
        *(f"{1900 + years.start} to {1899 + years.end}" for years in active),
        f"position {low.start}, which is {1871 + low.start}",
        " ".join(ht.viterbi(lesson["tagger"], "the otters watch the fish").path) + ".",
    )
    fits = [ht.fit([lesson["counts"]], states=J, emission="poisson") for J in (2, 3)]
    settled = [ht.fit([lesson["counts"]], J, "poisson", initial="stationary") for J in (3, 2)]
    assert fits[1].aic < fits[0].aic
    lesson.says(
        "prefers two, by {:.1f} to {:.1f}".format(*(fit.bic for fit in fits)),
        "three states too, by {:.1f} to {:.1f}".format(*(fit.bic for fit in settled)),
    )

    tagger = lesson["tagger"]
    plain = ht.from_paths(lesson["tagged"], unknown="<unk>", pseudocounts=0)
    moves = sum(path.count("DET NOUN") for path, _ in lesson["tagged"])
    lesson.says(f"NOUN {moves} times out of {moves}", f"+ 3) = {tagger.transition[0, 1]}$")
    assert plain.transition[0, 1] == 1 and tagger.emission[1, tagger.symbols.index("the")] == 0


@pytest.mark.parametrize(
    ("right", "wrong", "verdicts"),
    [
        ("", "", "RRR"),
        ("return ", "return ... # ", "NN"),
        ("/ (2 * scales**2)", "/ 2 * scales**2", "N"),
        ("np.sqrt(squares / 2)", "squares / 2", "RNN"),
        (".sum(axis=0)", ".sum()", "RN"),
        ("self.scales", "scales", "RRN"),
        ("Rayleigh(scales=rayleigh_scales(x, gamma))", "rayleigh_scales(x, gamma)", "RRN"),
        ("Rayleigh(scales=rayleigh_scales(x, gamma))", "...", "RRN"),
    ],
)
def test_the_checks_of_the_rayleigh_family(right, wrong, verdicts, capsys):
    lesson = Lesson("13-", "import", "rates * x)", "gamma = ")
    solutions = re.findall(r"Solution</summary>\s*```python\n(.*?)```", lesson.prose, re.DOTALL)
    checks = [source for source in lesson.code if "check(" in source or "Not yet" in source]
    for solution, check, verdict in zip(solutions, checks, verdicts, strict=False):
        exec(solution.replace(right, wrong) + check, lesson.names)
        assert {"R": "Right.", "N": "Not yet."}[verdict] in capsys.readouterr().out
    if verdicts == "RRR":
        assert lesson["found"] == pytest.approx([2, 9], rel=0.05)


def poisson(rates, x):
    return rates**x * np.exp(-rates) / math.factorial(x)


def test_the_harbour_by_hand():
    lesson = Lesson("13b", "import numpy", "harbour =")
    model, storms = lesson["harbour"], lesson["storms"]
    a, rates = model.transition, model.emission.rates
    paths = Paths(model.initial, a, [poisson(rates, x) for x in storms])
    filtered, gamma = paths.filtered(), np.array([*map(paths.posterior, range(3))])
    for n, count in enumerate(storms):
        lesson.says(
            " | ".join([f"| {n} | {count}", *(f"{x:.3f}" for x in [*filtered[n], *gamma[n]])])
        )
    assert model.initial @ a == pytest.approx(model.initial)

    calm, stormy = storms @ gamma / gamma.sum(axis=0)
    later = filtered[2] @ a
    no_storm = later @ poisson(rates, 0)
    backwards = [paths.posterior(1, 2)[1, j] / gamma[2, j] for j in range(2)]
    places = [0.001, 0.025, no_storm / 2, 0.5, 0.975, 0.999]
    lesson.says(
        f"= {stormy:.2f}$",
        f"= {calm:.2f}$",
        f"= {later[1]:.3f}$, and calm with {later[0]:.3f}",
        f"= {no_storm:.3f}$",
        f"= {later @ rates:.2f}$",
        f"= {model.initial @ rates:.2f}$",
        f"/ 2 = {no_storm / 2:.3f}$",
        " | ".join(f"{NormalDist().inv_cdf(u):.3g}" for u in places),
        f"only {backwards[0]:.2f}",
        f"= {backwards[1]:.2f}$",
        f"= {gamma[1, 1]:.2f}$, which",
    )


def test_the_earthquakes_in_doubt():
    lesson = Lesson("13b", "import numpy", "two =", "one =", "refits =", "best =", "paths[")
    counts, three = lesson["counts"], lesson["three"]
    for fit, k in ((lesson["two"], 4), (three, 9)):
        log = fit.log_likelihoods[-1]
        lesson.says(f"= {log:.2f}$", rf"{k} \ln 107 + {-2 * log:.2f} = {fit.bic:.1f}$")
    assert ht.fit([counts], 3, "poisson").model.initial[0] == pytest.approx(1)
    assert ht.filtered(three.model, counts)[-1, 0] > 0.99

    checked = [ht.residuals(fit.model, counts, kind="forecast") for fit in (lesson["one"], three)]
    low, high = lesson["refits"].interval("rates", 0.95)
    assert (high - low).argmax() == ht.posterior(three.model, counts).sum(axis=0).argmin() == 2
    assert three.model.transition[2, 0] < 0.0005
    assert 0 < lesson["refits"].redrawn[2] < 15  # "a few simulated series"
    lesson.says(
        "from {:.2f} to {:.2f}".format(*(z.autocorrelation(1)[1] for z in checked)),
        f"changes state {len(lesson['best'].segments) - 1} times",
        f"the median is {np.median(lesson['changes']):.0f}",
    )


def test_the_geyser():
    lesson = Lesson("13b", "import numpy", "geyser =", "def with_a_spike", "pairs =")
    duration, pairs = np.array(lesson["duration"]), lesson["pairs"]
    is_short, fours = duration < 3, np.count_nonzero(duration == 4)
    assert not (is_short[:-1] & is_short[1:]).any() and lesson["geyser"].transition[0, 0] < 1e-9
    assert ht.baum_welch(lesson["with_a_spike"](0.1), [duration]).model.emission.sds[1] < 1e-5

    waits, durations = pairs.model.emission.means.T
    assert (durations < 3).tolist() == [False, False, True]
    assert (
        waits[1:] == pytest.approx([80, 80], abs=4) and pairs.model.transition[:2, 0].max() < 1e-3
    )
    diagonal = ht.fit(lesson["both"], states=3, emission="diagonal")
    lesson.says(
        f"of {len(duration)} eruptions",
        "rounded: " + ", ".join(f"{x:.0f}" for x in duration[:12]),
        f"the {is_short.sum()} eruptions",
        f"{fours} are exactly 4",
        rf"{fours} \ln 10 = {lesson['logs'][-1] - lesson['logs'][-2]:.0f}$",
        f"probability {pairs.model.transition[2, 0]:.2f} it is followed",
        f"about {waits[0]:.0f} minutes",
        f"from {pairs.bic:.0f} to {diagonal.bic:.0f}",
    )


def sit(problem, variant):
    """The answers to one question of the exam, from what the paper shows."""
    given = {name: float(Fraction(x)) for name, x in variant.parameters.items()}
    tables, o = variant.model, variant.observations
    numbers = np.vectorize(lambda x: float(Fraction(x)))

    def paths():
        if problem.id == "exam-counts":
            rates = np.array([given["r"], given["s"]])
            b = [poisson(rates, int(x)) for x in o]
        else:
            b = [numbers(tables["emission"])[:, tables["symbols"].index(x)] for x in o]
        return Paths(numbers(tables["initial"]), numbers(tables["transition"]), b)

    def story(p, d, u, v, k):
        a = np.array([[1 - p, p], [1 / d, 1 - 1 / d]])
        settled = np.linalg.matrix_power(a, 500)[0]
        return np.array([k, 1]) / (k + 1), a, [[1 - u, u], [v, 1 - v]], settled

    def independence():
        proof = """P(Y[n+1] | X[0..n])
        = sum_{X[n+1]} P(Y[n+1], X[n+1] | X[0..n])  # total probability
        = sum_{X[n+1]} P(X[n+1] | X[0..n]) P(Y[n+1] | X[0..n+1])  # the chain rule
        = sum_{X[n+1]} P(X[n+1] | X[0..n]) P(Y[n+1] | X[n+1])  # Proposition 1
        = sum_{X[n+1]} P(X[n+1] | X[n]) P(Y[n+1] | X[n+1])  # property I"""
        return "true", "false", "false", proof

    def sweeps():
        x = paths()
        return x.alpha(), x.L, x.beta(), x.posterior(1), x.posterior(0, 1), x.posterior(2) @ x.a

    def decoding(**_):
        x, names = paths(), np.array(tables["states"])
        pointers = [(column[:, np.newaxis] * x.a).argmax(axis=0) for column in x.delta()[:-1]]
        return x.delta(), names[pointers], names[list(x.best()), np.newaxis], "C"

    def counting():
        def shares(pairs, columns, extra):
            counts = np.array([[pairs.count((i, j)) + extra for j in columns] for i in "IO"])
            return counts / counts.sum(axis=1, keepdims=True)

        moves, emitted = itertools.pairwise(variant.path), zip(variant.path, o, strict=True)
        return shares(list(moves), "IO", 0), shares(list(emitted), "SW", 1)

    def baum_welch(x, y, z, u, v):
        gamma = np.array([[x, 1 - x], [y, 1 - y], [z, 1 - z]])
        xi = np.array([[u, x - u], [y - u, (1 - y) - (x - u)]])
        assert xi.min() > 0 and v < min(y, z) and y + z - v < 1
        claims = [["false"], ["true"], ["true"], ["false"]]
        return xi, (u + v) / gamma[:2, 0].sum(), gamma[::2].sum(axis=0) / gamma.sum(axis=0), claims

    def scaling():
        totals = (x := paths()).alpha().sum(axis=1)
        return x.filtered(), (totals / [1, *totals[:-1]])[:, np.newaxis], math.log(x.L)

    def logarithms(T, J, m, d):
        return str(int((T - 1) * J * J)), np.logaddexp(-m, -m - d) + m, "C"

    def profile(S, s):
        counted = bio.textbook_profile(["AC-T", "ACGT", "A--T", "GC-T"], pseudocount=0)
        moves = [float(counted.transition[i][j]) for i, j in (("M1", "D2"), ("M2", "I2"))]
        short, whole = (float(ht.likelihood(counted.model, word)) for word in ("GT", "ACT"))
        return moves, short, math.log2(whole * 4**3), S * 2**-s

    def counts(**_):
        return paths().b, paths().alpha(), "B"

    def design(k, m, w):
        arrows = np.roll(np.eye(int(k) + 2), 1, axis=1) + np.diag([1, 1] + [0] * int(k))
        return len(arrows), np.count_nonzero(arrows), (1 - 1 / w) * (1 - 1 / w) / w

    return locals()[problem.id.removeprefix("exam-").replace("-", "_")](**given)


@pytest.mark.parametrize("seed", "abcde")
def test_the_mock_exam_sat_to_three_figures_earns_all_its_marks(seed):
    problems, earned = load_problems(EXERCISES / "15-mock-exam.toml").problem, {}
    for problem in problems:
        exercise, typed = Dealer(problem).deal(seed), {}
        for part, answer in zip(exercise.parts, sit(problem, exercise.variant), strict=True):
            for place, x in np.ndenumerate(np.atleast_2d(answer)):
                typed[box(part, place)] = str(x) if isinstance(x, str) else f"{x:.3g}"
        for part, question in exercise.parts.items():
            earned[problem.id, part] = exercise.mark(part, typed).credit * question.marks
            assert earned[problem.id, part] == question.marks, (problem.id, part)
    Lesson("15").says(f"{len(problems)} questions and {sum(earned.values()):g} marks")


@pytest.mark.parametrize("path", LESSONS, ids=lambda x: x.stem)
def test_a_lesson_steps_the_core_and_shows_its_source(path):
    code = "\n".join(c.source for c in nbformat.read(path, 4).cells if c.cell_type == "code")
    assert "next(" in code and re.search(r"views\.source\(.*formula=", code, re.DOTALL)
