"""An error in a b_j(o_n) that comes from a formula is charged once, whatever the error is."""

import math

import numpy as np
import pytest

from tests.homework.fitting_by_hand import CHAIN, FITS, KINDS, A, Paper, three_figures
from tests.homework.test_fitting_by_hand import ONE_GAUSSIAN
from tests.homework.test_problems import dealt, typed

X = np.array([[52], [41], [55], [64], [61], [48], [60]])
EXPONENT = -(((X - [50, 56]) / [5, 6]) ** 2) / 2
B = np.exp(EXPONENT) / [5, 6] / math.sqrt(2 * math.pi)


def slipped(table, place, factor=10):
    table = np.array(table)
    table[place] *= factor
    return table


def worked(b, moves=A):
    """The answers of a student who has these densities, and keeps three figures."""
    r = three_figures
    b = r(b)
    alpha, delta, beta = [r([0.6, 0.4] * b[0])], [r([0.6, 0.4] * b[0])], [np.ones(2)]
    for forwards, backwards in zip(b[1:], b[:0:-1], strict=True):
        alpha.append(r(alpha[-1] @ moves * forwards))
        delta.append(r((delta[-1] * moves.T).max(axis=1) * forwards))
        beta.insert(0, r(moves @ (backwards * beta[0])))
    return {"forward": alpha, "viterbi": delta, "backward": beta, "likelihood": [[sum(alpha[-1])]]}


def outcomes(asks, answers, setting=ONE_GAUSSIAN):
    exercise = dealt(setting, *(f'ask = "{ask}"' for ask in asks.split()))
    paper = typed(**{part: answers[question.ask] for part, question in exercise.parts.items()})
    verdicts = [exercise.mark(part, paper) for part in exercise.parts]
    return " ".join("held" if v.needs_person else "full" if v.correct else "pays" for v in verdicts)


@pytest.mark.parametrize("b", [slipped(B, (4, 0)), np.exp(EXPONENT), B * 1.3, B * [5, 6]])
def test_any_error_in_the_densities_is_charged_once(b):
    assert outcomes("forward backward viterbi", worked(b)) == "pays full full"
    assert outcomes("backward viterbi forward", worked(b)) == "full pays full"
    assert outcomes("backward likelihood", worked(b)) in ("pays full", "pays held")


def test_separate_slips_and_mistakes_in_a_recursion_are_each_charged():
    answers = worked(slipped(B, (4, 0))) | {"backward": worked(slipped(B, (2, 1)))["backward"]}
    assert outcomes("forward backward", answers) == "pays pays"
    assert outcomes("forward backward", worked(B, A.T)) == "pays pays"
    assert outcomes("forward backward", worked(B)) == "full full"


@pytest.mark.parametrize("table", ["forward", "backward"])
@pytest.mark.parametrize("b", [slipped(B, (4, 0)), B * 1.3])
def test_with_another_slip_as_well_a_person_decides(b, table):
    answers = worked(b) | {table: worked(slipped(b, (2, 1)))[table]}
    assert outcomes("forward backward", answers) == "pays held"


@pytest.mark.parametrize("seed", range(5))
def test_a_guessed_table_carries_nothing(seed):
    guess, other = np.random.default_rng(seed).random((2, 7, 2)).round(3)
    asks = ("forward", "backward", "viterbi", "likelihood")
    exercise = dealt(ONE_GAUSSIAN, *(f'ask = "{ask}"' for ask in asks))
    paper = typed(a=guess, b=other, c=guess, d=[[guess[-1].sum()]])
    assert [exercise.mark(part, paper).carried for part in "abcd"] == [0] * 4
    assert not exercise.mark("b", paper).needs_person


def test_a_misread_table_is_charged_in_each_part():
    table = np.array([[0.9, 0.1], [0.2, 0.8]])
    setting = f"{CHAIN}model.symbols = 'ab'\nmodel.emission = {table.tolist()}\n"
    answers = worked(slipped(table.T[[0, 1, 1, 0]], (2, 0), 3))
    assert outcomes("forward backward", answers, f"{setting}observations = 'abba'") == "pays pays"


def test_the_constant_and_the_half_are_named():
    exercise = dealt(ONE_GAUSSIAN, 'ask = "emissions"')
    assert exercise.mark("a", typed(a=np.exp(EXPONENT) / [5, 6])).mistake == "missing-constant"
    assert exercise.mark("a", typed(a=B * np.exp(EXPONENT))).mistake == "missing-half"


@pytest.mark.parametrize("kind", KINDS)
def test_they_are_named_with_several_features_and_so_is_the_factorial(kind):
    paper = Paper(kind, seed=1, gaps=[(1, 1), 2], questions=['ask = "emissions"'])
    b, x = paper.b(), paper.x
    normal = [0] if kind == "mixed" else [0, 1]
    constants, exponents = np.ones(b.shape), np.zeros(b.shape)
    for n, j in np.ndindex(b.shape):
        has = [f for f in normal if not np.isnan(x[n, f])]
        d = (x[n] - paper.means[j])[has]
        constants[n, j] = (2 * math.pi) ** (len(has) / 2)
        exponents[n, j] = -d @ np.linalg.solve(paper.covariances[j][np.ix_(has, has)], d) / 2
    wrong = {"missing-constant": b * constants, "missing-half": b * np.exp(exponents)}
    if kind == "mixed":
        wrong["missing-factorial"] = b * [[math.factorial(int(k))] for k in np.nan_to_num(x[:, 1])]
    for name, rows in wrong.items():
        assert paper.exercise.mark("a", typed(a=rows)).sure_mistake == name


@pytest.mark.parametrize("ask", ["emissions", "forward", "backward", "viterbi"])
@pytest.mark.parametrize("second", ["41", '"?"'])
def test_the_sheet_gives_b_for_a_missing_observation(ask, second):
    form = dealt(ONE_GAUSSIAN.replace("41", second), f'ask = "{ask}"').sheet.forms["a"]
    assert ("= 1$ for every state" in form.prompt) == (second != "41")


def test_a_variance_in_every_box_is_not_taken_for_rounding():
    x = np.array([11.2, 13.1, 14.6, 15.9, 17.3, 15.9, 17.3])
    exercise = dealt(ONE_GAUSSIAN.replace(str(X.ravel().tolist()), str(x.tolist())), FITS[1])
    rows = [[part.mean(), part.var()] for part in (x[:3], x[3:])]
    verdict = exercise.mark("a", typed(a=rows))
    assert (verdict.mistake, verdict.needs_person) == ("sd-for-variance", False)
    rows[1][1] = 0.7
    assert exercise.mark("a", typed(a=rows)).needs_person


def test_a_state_that_is_seen_once_has_the_sd_0_in_the_key():
    setting = ONE_GAUSSIAN.replace("'dry', 'dry', 'dry'", "'dry', 'wet', 'wet'")
    exercise = dealt(setting, FITS[1])
    once, often = exercise.answer("a")
    assert once[1] == "0" and float(often[1]) == pytest.approx(X[1:].std(), rel=1e-3)
    assert exercise.mark("a", typed(a=[once, often])).correct
