"""Problems of the types that well-known books set, each written as its lecturer would write it.

Every part is answered rightly, by arithmetic that shares nothing with the marker, and then as a
student typically gets it wrong. The wording is ours, and many of the models' figures are from the
book or course that each problem is named after.
"""

import itertools
import math

import numpy as np
import pytest

from hmmteach.errors import InputError
from hmmteach.homework.problems.dealer import Dealer
from hmmteach.homework.problems.problemset import parse_problems
from hmmteach.inputs.expressions import read


def trellis(start, a, b, combine=np.sum):
    """`b` has a row of emission probabilities for each time."""
    rows = [np.multiply(start, b[0])]
    for column in b[1:]:
        rows.append(combine(rows[-1][:, None] * np.array(a), axis=0) * column)
    return np.array(rows)


def backward(a, b, last=1):
    rows = [np.ones(len(a)) * last]
    for column in b[:0:-1]:
        rows.insert(0, np.array(a) @ (column * rows[0]))
    return np.array(rows)


def read_off(emission, symbols, observations):
    return np.array([np.array(emission)[:, symbols.index(o)] for o in observations])


def paths(start, a, b, end=None):
    """The probability of each path with the observations."""
    return {
        x: start[x[0]]
        * math.prod(a[i][j] for i, j in itertools.pairwise(x))
        * math.prod(b[n][j] for n, j in enumerate(x))
        * (end[x[-1]] if end else 1)
        for x in itertools.product(range(len(a)), repeat=len(b))
    }


def best(probabilities, states):
    return [[states[j]] for j in max(probabilities, key=probabilities.get)]


def shares(rows):
    return np.array(rows) / np.sum(rows, axis=-1, keepdims=True)


def log2(x):
    with np.errstate(divide="ignore"):
        return np.log2(x)


PROBLEMS = []
problem = PROBLEMS.append

# Each problem yields its notation and text, and then each part: the question, the right answer, a
# wrong one, and the mistake that is named.


@problem
def durbin_casino():
    a, e = [[0.95, 0.05], [0.1, 0.9]], [[1 / 6] * 6, [0.1] * 5 + [0.5]]
    b = read_off(e, "123456", "6266")
    f, every = trellis([0.5, 0.5], a, b), paths([0.5, 0.5], a, b)
    text = """
    observations = [6, 2, 6, 6]
    [problem.model]
    states = ["F", "L"]
    symbols = [1, 2, 3, 4, 5, 6]
    initial = ["1/2", "1/2"]
    transition = [[0.95, 0.05], [0.1, 0.9]]
    emission = [["1/6", "1/6", "1/6", "1/6", "1/6", "1/6"], [0.1, 0.1, 0.1, 0.1, 0.1, 0.5]]
    """
    viterbi = trellis([0.5, 0.5], a, b, np.max)
    yield "durbin", text
    yield "ask='viterbi'", viterbi, f, "sum-for-max"
    yield "ask='best-path'", best(every, "FL"), list("LFLL"), None
    yield (
        "ask='posterior'\ni=2\nstate='L'",
        (f * backward(a, b))[1, 1] / f[-1].sum(),
        shares(f)[1, 1],
        "filtered-for-smoothed",
    )


@problem
def durbin_cpg():
    plus = [
        [0.180, 0.274, 0.426, 0.120],
        [0.171, 0.368, 0.274, 0.188],
        [0.161, 0.339, 0.375, 0.125],
        [0.079, 0.355, 0.384, 0.182],
    ]
    minus = [
        [0.300, 0.205, 0.285, 0.210],
        [0.322, 0.298, 0.078, 0.302],
        [0.248, 0.246, 0.298, 0.208],
        [0.177, 0.239, 0.292, 0.292],
    ]
    text = f"""
    observations = "CGCGA"
    [problem.model]
    states = "ACGT"
    initial = [0.25, 0.25, 0.25, 0.25]
    row_sums = "as typed"
    transition = {plus}  # as printed: the row of C sums to 1.001
    emission = "states"
    """
    moves = [(1, 2), (2, 1), (1, 2), (2, 0)]
    score = sum(math.log2(plus[i][j] / minus[i][j]) for i, j in moves)
    other = f"background={{initial=[0.25,0.25,0.25,0.25], transition={minus}, emission='states'}}"
    p = math.prod(plus[i][j] for i, j in moves)
    yield "durbin", text
    yield "ask='likelihood'", p / 4, p, "missing-initial"
    yield f"ask='log-odds'\n{other}", score, score * math.log(2), "wrong-base"
    yield f"ask='log-odds'\nbackground={{transition={minus}}}", score, -score, "inverted-odds"


@problem
def durbin_begin_and_end():
    start, a, end = [0.6, 0.4], [[0.5, 0.3], [0.2, 0.7]], [0.2, 0.1]
    b = read_off([[0.7, 0.3], [0.1, 0.9]], "xy", "xyy")
    text = """
    observations = "xyy"
    [problem.model]
    silent = ["B", "E"]
    transition.B = { 1 = 0.6, 2 = 0.4 }
    transition.1 = { 1 = 0.5, 2 = 0.3, E = 0.2 }
    transition.2 = { 1 = 0.2, 2 = 0.7, E = 0.1 }
    emission.1 = { x = 0.7, y = 0.3 }
    emission.2 = { x = 0.1, y = 0.9 }
    """
    f = trellis(start, a, b)
    yield "durbin", text
    yield "ask='likelihood'", f[-1] @ end, f[-1].sum(), "missing-end"
    yield "ask='backward'", backward(a, b, end), backward(a, b), "missing-end"
    yield (
        "ask='path-probability'\npath='122'",
        paths(start, a, b, end)[0, 1, 1],
        paths(start, a, b)[0, 1, 1],
        "missing-end",
    )
    yield "ask='path-probability'\npath='B 1 2 2 E'", paths(start, a, b, end)[0, 1, 1], 0.5, None
    yield "ask='formula'\ntext='?'\nequals='a[B,1] a[1,E]'", 0.12, 0.6, None


@problem
def durbin_profile_by_counting():
    text = """
    text = "The rows are AG, A-, -G, ACG and TG."
    sequences = ["AG", "A", "G", "ACG", "TG"]
    paths = ["B M1 M2 E", "B M1 D2 E", "B D1 M2 E", "B M1 I1 M2 E", "B M1 M2 E"]
    [problem.model]
    states = ["B", "M1", "D1", "I1", "M2", "D2", "E"]
    silent = ["B", "D1", "D2", "E"]
    symbols = "ACGT"
    """
    moves = np.zeros((6, 6))  # from B to D2, and into M1 to E
    moves[0, :2], moves[1, 2:5], moves[2:4, 3], moves[4:, 5] = (4, 1), (1, 2, 1), 1, (4, 1)
    emitted = np.array([[3, 0, 0, 1], [0, 1, 0, 0], [0, 0, 4, 0]])
    yield "durbin", text
    yield (
        "ask='count'\ntable='emission'\npseudocount=1",
        shares(emitted + 1),
        shares(emitted),
        "missing-pseudocounts",
    )
    yield "ask='count'\ntable='transition'", shares(moves), moves, "undivided-counts"


PROFILE = """
    [problem.model]
    states = ["B", "M1", "D1", "I1", "M2", "D2", "E"]
    silent = ["B", "D1", "D2", "E"]
    symbols = "ACGT"
    transition.B = { M1 = 0.8, D1 = 0.2 }
    transition.M1 = { M2 = 0.6, I1 = 0.1, D2 = 0.3 }
    transition.D1 = { M2 = 0.5, I1 = 0.1, D2 = 0.4 }
    transition.I1 = { M2 = 0.5, I1 = 0.3, D2 = 0.2 }
    transition.M2 = { E = 1 }
    transition.D2 = { E = 1 }
    emission.M1 = [0.7, 0.1, 0.1, 0.1]
    emission.I1 = [0.25, 0.25, 0.25, 0.25]
    emission.M2 = [0.1, 0.1, 0.7, 0.1]
"""


@problem
def durbin_laplace_on_the_moves_of_a_profile():
    text = f"""
    sequences = ["AG", "A", "G"]
    paths = ["M1 M2", "M1 D2", "D1 M2"]
    show = []
    {PROFILE}"""
    moves, allowed = np.zeros((2, 6, 6))
    allowed[0, :2] = allowed[1:4, 2:5] = allowed[4:, 5] = 1
    moves[0, :2], moves[1, 3:5], moves[2, 3], moves[4:, 5] = (2, 1), 1, 1, (2, 1)
    yield "durbin", text
    yield (
        "ask='count'\ntable='transition'\npseudocount=1",
        shares(moves + allowed),
        moves + allowed,
        "undivided-counts",
    )
    yield (
        "ask='log-odds'\nsequence=2",
        math.log2(0.8 * 0.7 * 0.3 * 4),
        math.log(0.8 * 0.7 * 0.3 * 4),
        "wrong-base",
    )


@problem
def durbin_viterbi_through_deletes():
    yield "durbin", f'observations = "G"\n{PROFILE}'
    yield (
        "ask='viterbi'",
        [0.08, 0.2 * 0.1 * 0.25, 0.2 * 0.5 * 0.7],
        [0.08, 0, 0],
        "missing-silent-routes",
    )
    yield (
        "ask='silent-cells'\nof='viterbi'",
        [[0.2, 0], [0.08, 0.024]],
        [[0.2, 0], [0.08, 0.025]],
        "sum-for-max",
    )
    yield (
        "ask='silent-cells'\nbase=2",
        log2([[0.2, 0], [0.08, 0.025]]),
        [[0.2, 0], [0.08, 0.025]],
        "other-form",
    )
    yield "ask='best-probability'", 0.07, 0.08, "missing-end"
    yield "ask='best-path'", ["M2"], ["M1"], "column-maxima"
    yield "ask='formula'\ntext='?'\nequals='P[D1,M2] / L[1]'", 0.07 / 0.095, 0.07, None
    yield "ask='path-probability'\npath='B D1 M2 E'", 0.07, 0.35, None


@problem
def durbin_two_silent_routes():
    """Viterbi takes the better of two routes between the same states, where forward adds them."""
    text = """
    observations = "xy"
    [problem.model]
    states = ["B", "P", "D", "Q", "E"]
    silent = ["B", "D", "E"]
    transition.B = { P = 1 }
    transition.P = { Q = 0.3, D = 0.5, P = 0.2 }
    transition.D = { Q = 0.8, E = 0.2 }
    transition.Q = { E = 1 }
    emission.P = { x = 0.9, y = 0.1 }
    emission.Q = { x = 0.4, y = 0.6 }
    """
    yield "durbin", text
    yield (
        "ask='forward'",
        [[0.9, 0], [0.018, 0.9 * 0.7 * 0.6]],
        [[0.9, 0], [0.018, 0.9 * 0.3 * 0.6]],
        "missing-silent-routes",
    )
    yield (
        "ask='viterbi'",
        [[0.9, 0], [0.018, 0.9 * 0.4 * 0.6]],
        [[0.9, 0], [0.018, 0.9 * 0.7 * 0.6]],
        "summed-silent-routes",
    )
    yield "ask='best-probability'", 0.9 * 0.4 * 0.6, 0.9 * 0.7 * 0.6, "summed-silent-routes"


@problem
def borodovsky_viterbi_in_bits():
    a, e = [[0.5, 0.5], [0.4, 0.6]], [[0.2, 0.3, 0.3, 0.2], [0.3, 0.2, 0.2, 0.3]]
    b = read_off(e, "ACGT", "GGCACTGAA")
    v = trellis([0.5, 0.5], a, b, np.max)
    text = f"""
    observations = "GGCACTGAA"
    [problem.model]
    states = "HL"
    symbols = "ACGT"
    initial = [0.5, 0.5]
    transition = {a}
    emission = {e}
    """
    yield "durbin", text
    yield "ask='viterbi'\nbase=2", log2(v), np.log(v), "wrong-base"
    yield "ask='viterbi'\nbase=2", log2(v), -log2(v), "other-form"
    yield "ask='viterbi'", v, log2(v), "other-form"
    yield "ask='best-path'", list("HHHLLLLLL"), list("HHHLHLHLL"), "column-maxima"


@problem
def rabiner_weather():
    text = """
    observations = "sun sun sun rain rain sun cloud sun"
    [problem.model]
    states = ["rain", "cloud", "sun"]
    initial = { sun = 1 }
    transition = [[0.4, 0.3, 0.3], [0.2, 0.6, 0.2], [0.1, 0.1, 0.8]]
    emission = "states"
    """
    yield "rabiner", text
    yield "ask='likelihood'", 1.536e-4, 0.8 * 0.8 * 0.3 * 0.4 * 0.1 * 0.2 * 0.1 * 2, None
    yield (
        "ask='formula'\ntext='Mean stay?'\ncolumns='states'\nequals='1/(1-a[j,j])'",
        [1.67, 2.5, 5],
        [2.5, 1.67, 1.25],
        None,
    )
    yield (
        "ask='formula'\ntext='A sunny spell of $d$ days?'\nequals='a33^(d-1) (1-a33)'",
        ["0.2*0.8^(d-1)"],
        ["0.2*0.8^d"],
        None,
    )
    yield "ask='stationary'", [2 / 11, 3 / 11, 6 / 11], [1 / 3] * 3, "transposed-transition"


@problem
def rabiner_coins():
    text = """
    observations = "HHHHTHTTTT"
    [problem.model]
    states = [1, 2, 3]
    symbols = "HT"
    initial = ["1/3", "1/3", "1/3"]
    transition = [[0.9, 0.05, 0.05], [0.45, 0.1, 0.45], [0.45, 0.45, 0.1]]
    emission = [[0.5, 0.5], [0.75, 0.25], [0.25, 0.75]]
    """
    p = 0.5**10 * 0.9**9 / 3
    yield "rabiner", text
    yield (
        "ask='path-probability'\npath=[1,1,1,1,1,1,1,1,1,1]",
        ["(1/3)(0.5)^10(0.9)^9"],
        p * 3,
        "missing-initial",
    )
    yield "ask='best-path'", list("1111111111"), list("2222323333"), None


@problem
def rabiner_reestimation():
    start, a, e = [0.6, 0.4], [[0.7, 0.3], [0.4, 0.6]], [[0.1, 0.9], [0.8, 0.2]]
    every = paths(start, a, read_off(e, "HT", "HTT"))
    xi = np.zeros((2, 2, 2))
    for x, p in every.items():
        for t in range(2):
            xi[t, x[t], x[t + 1]] += p / sum(every.values())
    text = f"""
    observations = "HTT"
    [problem.model]
    states = [1, 2]
    symbols = "HT"
    initial = {start}
    transition = {a}
    emission = {e}
    """
    gamma = xi.sum((0, 2)) + xi[1].sum(0)
    yield "rabiner", text
    yield "ask='pairs'\nt=1", xi[0], xi[0] * sum(every.values()), "unnormalised-posterior"
    yield (
        "ask='update'\ntable='transition'",
        shares(xi.sum(0)),
        xi.sum(0) / gamma[:, None],
        "last-visit-counted",
    )


@problem
def jurafsky_ice_cream():
    start, a, e = [0.8, 0.2], [[0.6, 0.4], [0.5, 0.5]], [[0.2, 0.4, 0.4], [0.5, 0.4, 0.1]]
    b = read_off(e, "123", "313")
    text = f"""
    observations = "3 1 3"
    [problem.model]
    states = ["HOT", "COLD"]
    symbols = [1, 2, 3]
    initial = {start}
    transition = {a}
    emission = {e}
    """
    yield "jurafsky", text
    yield (
        "ask='forward'",
        trellis(start, a, b),
        trellis(start, np.transpose(a), b),
        "transposed-transition",
    )
    yield (
        "ask='path-probability'\npath='hot hot cold'\nof='observations'",
        0.008,
        0.008 * 0.8 * 0.24,
        "joint-for-conditional",
    )
    yield "ask='best-path'", ["HOT", "COLD", "HOT"], ["HOT"] * 3, "missing-emission"


@problem
def jurafsky_tagging():
    start, a = (
        [0.28, 0.0006, 0.003],
        [[0.38, 0.011, 0.0009], [0.0008, 0.0002, 0.8], [0.032, 0.0005, 0.005]],
    )
    e = [[0.000032, 0, 0], [0, 0.31, 0], [0, 0.000028, 0.00067]]
    text = f"""
    observations = "Ines will row"
    [problem.model]
    states = ["NNP", "MD", "VB"]
    symbols = ["Ines", "will", "row"]
    row_sums = "as typed"
    initial = {start}
    transition = {a}
    emission = {e}
    """
    b = np.transpose(e)
    yield "jurafsky", text
    yield (
        "ask='viterbi'",
        trellis(start, a, b, np.max),
        trellis([1, 1, 1], a, b, np.max),
        "missing-initial",
    )
    yield "ask='best-path'", ["NNP", "MD", "VB"], ["NNP", "VB", "VB"], None


@problem
def jurafsky_counting_tags():
    text = """
    sequences = ["the dog barks", "the barks fade", "dog the dog"]
    paths = ["DT NN VB", "DT NN VB", "VB DT NN"]
    model = { states = ["DT", "NN", "VB"], symbols = ["the", "dog", "barks", "fade"] }
    """
    moves = np.array([[0, 3, 0], [0, 0, 2], [1, 0, 0]])
    yield "jurafsky", text
    yield (
        "ask='count'\ntable='transition'\npseudocount=1",
        shares(moves + 1),
        (moves + 1) / moves.sum(1, keepdims=True),
        "pseudocounts-not-totalled",
    )
    yield "ask='count'\ntable='initial'", ["2/3", "0", "1/3"], [1 / 3] * 3, None


@problem
def bishop_gaussian():
    start, a, x = [0.5, 0.5], [[0.9, 0.1], [0.2, 0.8]], np.array([-0.5, 1.2, 2.4])

    def density(sd):
        return np.exp(-((x[:, None] - [0, 2]) ** 2) / 2 / np.square(sd)) / np.multiply(
            sd, math.sqrt(2 * math.pi)
        )

    b = density([1, 0.5])
    f = trellis(start, a, b)
    gamma = shares(f * backward(a, b))
    means = gamma.T @ x / gamma.sum(0)
    sds = np.sqrt((gamma * (x[:, None] - means) ** 2).sum(0) / gamma.sum(0))
    text = f"""
    observations = {x.tolist()}
    [problem.model]
    states = [1, 2]
    initial = {start}
    transition = {a}
    emission = {{ family = "gaussian", means = [0, 2], sds = [1, 0.5] }}
    """
    c = f.sum(1) / [1, *f.sum(1)[:-1]]
    yield "bishop", text
    yield "ask='emissions'", b, density([1, 0.5**0.5]), "sd-as-variance"
    yield "ask='scale-factors'", c, 1 / c, "reciprocal-scale"
    yield (
        "ask='update'\ntable='emission'",
        np.c_[means, sds],
        np.c_[means, sds**2],
        "sd-for-variance",
    )


UMBRELLA = """
    observations = [true, true]
    [problem.model]
    states = ["rain", "dry"]
    symbols = [true, false]
    prior = [0.5, 0.5]
    transition = [[0.7, 0.3], [0.3, 0.7]]
    emission = [[0.9, 0.1], [0.2, 0.8]]
"""


@problem
def russell_norvig_umbrella():
    limit = (math.sqrt(3049) - 5) / 56
    yield "russell-norvig", UMBRELLA
    yield (
        "ask='filtered'",
        [[0.818, 0.182], [0.883, 0.117]],
        [[0.45, 0.1], [0.3105, 0.041]],
        "unnormalised-filter",
    )
    yield "ask='posterior'\nt=1", [0.883, 0.117], [0.818, 0.182], "filtered-for-smoothed"
    yield "ask='predicted'\nahead=2", [0.561, 0.439], [0.653, 0.347], "one-move-short"
    yield "ask='stationary'\nsymbol=true", [limit, 1 - limit], [0.5, 0.5], "missing-evidence"
    yield "ask='backward'", [[0.69, 0.41], [1, 1]], [[0.9, 0.2], [1, 1]], "source-emission"


@problem
def russell_norvig_sleep():
    """Two signs are seen each day, and the prior is not the stationary distribution."""
    a, b = [[0.8, 0.2], [0.3, 0.7]], np.array([[0.72, 0.21], [0.18, 0.49]])
    text = f"""
    observations = ["clear, awake", "red, awake"]
    [problem.model]
    prior = {{ rested = 0.7, tired = 0.3 }}
    transition = {a}
    symbols = ["clear, awake", "red, awake", "clear, dozing", "red, dozing"]
    emission.rested = ["0.8*0.9", "0.2*0.9", "0.8*0.1", "0.2*0.1"]
    emission.tired = ["0.3*0.7", "0.7*0.7", "0.3*0.3", "0.7*0.3"]
    """
    f = trellis([0.65, 0.35], a, b)
    yield "russell-norvig", text
    yield "ask='filtered'", shares(f), shares(trellis([0.7, 0.3], a, b)), "prior-as-initial"
    yield "ask='predicted'\nt=1", shares(f)[0] @ a, shares(f)[0], "missing-move"
    yield "ask='predicted'\nt=0", [0.65, 0.35], [0.7, 0.3], "missing-move"
    yield "ask='formula'\ntext='?'\nequals='prior[rested] a11'", 0.56, 0.7, None


@problem
def berkeley_mini_forward():
    text = """
    [problem.model]
    initial = { sun = 1 }
    transition = { sun = { sun = 0.9, rain = 0.1 }, rain = { sun = 0.3, rain = 0.7 } }
    emission = "states"
    """
    yield "russell-norvig", text
    yield "ask='predicted'\nahead=2", [0.84, 0.16], [0.9, 0.1], "one-move-short"
    yield "ask='stationary'", ["3/4", "1/4"], [0.5, 0.5], "transposed-transition"


@problem
def berkeley_a_missing_reading():
    a = [[0.6, 0.4], [0.1, 0.9]]
    text = f"""
    observations = ["good", "?", "bad"]
    [problem.model]
    states = ["+x", "-x"]
    symbols = ["good", "bad"]
    initial = [0.8, 0.2]
    transition = {a}
    emission = [[0.8, 0.2], [0.3, 0.7]]
    """
    f = shares(trellis([0.8, 0.2], a, [[0.8, 0.3], [1, 1], [0.2, 0.7]]))
    yield "russell-norvig", text
    yield "ask='filtered'\nt=3\nstate='+x'", f[2, 0], (f[1] @ a)[0], "missing-emission"
    yield (
        "ask='predicted'\nof='symbol'",
        f[2] @ a @ [[0.8, 0.2], [0.3, 0.7]],
        f[2] @ [[0.8, 0.2], [0.3, 0.7]],
        "missing-move",
    )


@problem
def zucchini_poisson():
    a, start = [[0.1, 0.9], [0.4, 0.6]], [4 / 13, 9 / 13]
    b = np.array([[math.exp(-r) * r**x / math.factorial(x) for r in (1, 3)] for x in (0, 2, 1)])
    text = f"""
    observations = [0, 2, 1]
    [problem.model]
    states = [1, 2]
    initial = "stationary"
    transition = {a}
    emission = {{ family = "poisson", rates = [1, 3] }}
    """
    L = sum(paths(start, a, b).values())
    yield "rabiner", text
    yield "ask='stationary'", start, start[::-1], "exchanged-shares"
    yield "ask='likelihood'", L, 2 * L, "missing-factorial"
    yield (
        "ask='formula'\ntext='The mean count?'\nequals='pi1 rates[1] + pi2 rates[2]'",
        ["31/13"],
        2,
        None,
    )
    yield "ask='formula'\ntext='No count?'\nequals='pi1 b[1,0] + pi2 b[2,0]'", b[0] @ start, 2, None


@problem
def rosalind_one_path():
    a, e = [[0.194, 0.806], [0.273, 0.727]], [[0.612, 0.314, 0.074], [0.346, 0.317, 0.336]]
    rng = np.random.default_rng(1)
    path, seen = ("".join(rng.choice(list(letters), 50)) for letters in ("AB", "xyz"))
    x = ["AB".index(s) for s in path]
    moves, emitted = np.zeros((2, 2)), np.zeros((2, 3))
    np.add.at(moves, (x[:-1], x[1:]), 1)
    np.add.at(emitted, (x, ["xyz".index(o) for o in seen]), 1)
    text = f"""
    observations = "{seen}"
    path = "{path}"
    [problem.model]
    states = "AB"
    row_sums = "as typed"
    symbols = "xyz"
    initial = [0.5, 0.5]
    transition = {a}
    emission = {e}
    """
    p, q = np.prod(a**moves), np.prod(e**emitted)
    yield "durbin", text
    yield "ask='path-probability'\nof='path'", p / 2, p, "missing-initial"
    yield "ask='path-probability'\nof='observations'", q, p * q / 2, "joint-for-conditional"
    yield "ask='count'\ntable='emission'", shares(emitted), emitted / 50, "grand-total"


@problem
def rosalind_long_sequence():
    a, e = [[0.641, 0.359], [0.729, 0.271]], [[0.117, 0.691, 0.192], [0.097, 0.42, 0.483]]
    seen = "".join(np.random.default_rng(0).choice(list("xyz"), 200))
    b = read_off(e, "xyz", seen)
    v = trellis([0.5, 0.5], a, b, np.max)
    x = [v[-1].argmax()]
    for row in v[-2::-1]:
        x.insert(0, (row * np.array(a)[:, x[0]]).argmax())
    text = f"""
    observations = "{seen}"
    data = true
    [problem.model]
    states = "AB"
    row_sums = "as typed"
    symbols = "xyz"
    initial = [0.5, 0.5]
    transition = {a}
    emission = {e}
    """
    L = trellis([0.5, 0.5], a, b)[-1].sum()
    yield "durbin", text
    yield (
        "ask='best-path'",
        ["".join("AB"[j] for j in x)],
        ["".join("AB"[j] for j in v.argmax(1))],
        None,
    )
    yield "ask='likelihood'", L, v[-1].max(), "max-for-sum"
    yield "ask='log-likelihood'", [f"{math.log(L):.2f}"], [f"{math.log2(L):.2f}"], "wrong-base"


def posed(notation, text, question):
    toml = (
        f"notation = '{notation}'\n[[problem]]\nid = 'p'\n{text}\n[[problem.question]]\n{question}"
    )
    exercise = Dealer(parse_problems(toml, "set").problem[0]).deal("")
    exercise.check_solvable()
    return exercise


def handed_in(exercise, answer):
    """To three figures, box by box."""
    rows = exercise.answer("a")
    boxes = [f"a:{r},{c}" for r, row in enumerate(rows) for c in range(len(row))]
    texts = [x if isinstance(x, str) else f"{x:.3g}" for x in np.ravel(answer)]
    return exercise.mark("a", dict(zip(boxes, texts, strict=True)))


@pytest.mark.parametrize("written", PROBLEMS, ids=lambda written: written.__name__)
def test_it_can_be_set_and_is_marked_with_diagnosis(written):
    (notation, text), *parts = written()
    for question, right, wrong, mistake in parts:
        exercise = posed(notation, text, question)
        assert handed_in(exercise, right).credit == 1, question
        verdict = handed_in(exercise, wrong)
        assert (verdict.correct, verdict.mistake) == (False, mistake), question
        assert handed_in(exercise, exercise.worked("a")[-1][1]).correct, question
        assert all(exercise.hints("a")) and len(exercise.working("a")) == 2


def test_a_path_through_silent_states_lines_up_with_its_symbols():
    text = f'observations = "AC"\npath = "B M1 I1 D2 E"\n{PROFILE}'
    assert posed("durbin", text, "ask='log-odds'").sheet.path == ("B → M1", "I1 → D2 → E")


@pytest.mark.parametrize(
    ("typed", "value"),
    [("L = 0.06", 0.06), ("1.5 e-4", 1.5e-4), ("0·25", 0.25), ("0.333…", 0.333), ("SQRT(4)", 2)],
)
def test_numbers_as_students_type_them(typed, value):
    assert float(read(typed).value()) == value


@pytest.mark.parametrize("typed", ["1.5×10−4", "0.(3)", "0.3*0.2 = 0.6", "p = 0.2, q = 0.3"])
def test_what_would_be_misread_is_refused(typed):
    with pytest.raises(InputError):
        read(typed).value()
