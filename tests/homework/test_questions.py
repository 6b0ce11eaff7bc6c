"""Problems as books set them, against published values or plain enumeration."""

import math

import numpy as np
import pytest

import hmmteach as ht
from hmmteach.homework import MISTAKES, check_table, check_update
from hmmteach.homework.problems.dealer import Dealer
from hmmteach.homework.problems.problemset import load_problems, parse_problems
from hmmteach.notation import BOOKS, using
from tests.homework import by_hand
from tests.homework.test_problems import CLINIC, PROBLEMS, dealt, typed

UMBRELLA = """
[problem.model]
states = ["rain", "dry"]
symbols = ["umbrella", "none"]
prior = PRIOR
transition = [[0.7, 0.3], [0.3, 0.7]]
emission = [[0.9, 0.1], [0.2, 0.8]]
"""


def marked(exercise, rows, part="a"):
    return exercise.mark(part, typed(**{part: rows}))


def formula(equals, text="?", more=""):
    return f"ask = 'formula'\ntext = '{text}'\nequals = {equals!r}\n{more}"


def gc_table():
    model, o = ht.examples.gc_content, "GGCACTGAA"
    codes = [model.symbols.index(base) for base in o]
    return model, o, np.array(by_hand.table(model, codes, "viterbi", write=by_hand.exactly), float)


@pytest.mark.parametrize(("base", "log"), [(2, np.log2), ("e", np.log), (10, np.log10)])
def test_a_table_of_logarithms(base, log):
    model, o, delta = gc_table()
    rows = log(delta).round(2)
    assert check_table(model, o, "viterbi", rows, base=base).correct
    rows[6, 1] -= 0.3
    verdict = check_table(model, o, "viterbi", rows, base=base)
    assert (verdict.first_wrong, verdict.credit) == ((6, model.states[1]), 17 / 18)


@pytest.mark.parametrize("algorithm", by_hand.MISTAKES)
def test_mistakes_are_named_in_logarithms_too(algorithm):
    model, o = ht.examples.clinic, "normal cold dizzy"
    for mistake in (None, "transposed-transition", "previous-symbol"):
        table = np.array(by_hand.table(model, [0, 1, 2], algorithm, mistake), float)
        verdict = check_table(model, o, algorithm, np.log(table).round(3), base="e")
        assert (verdict.correct, verdict.mistake) == (mistake is None, mistake)


def test_the_logarithm_of_zero():
    model = ht.HMM([1, 0], [[0.5, 0.5], [0, 1]], [[0.5, 0.5], [0.25, 0.75]])
    for nothing in ("-inf", "−∞", -math.inf):
        assert check_table(model, "00", "forward", [[-1, nothing], [-3, -4]], base=2).correct
    assert check_table(model, "00", "forward", [[-1, 0], [-3, -4]], base=2).credit == 3 / 3.1
    assert check_table(model, "00", "likelihood", "log2(3/16)", base=2).correct


@pytest.mark.parametrize(
    ("form", "base", "mistake", "words"),
    [
        (np.log2, None, "other-form", "logarithms to base 2, but the question asks for probab"),
        (np.log, 2, "wrong-base", "natural logarithms"),
        (np.array, 10, "other-form", "right in probabilities"),
        (lambda x: -np.log2(x), 2, "other-form", "minus signs"),
    ],
)
def test_a_right_table_in_another_form_is_told_so(form, base, mistake, words):
    model, o, delta = gc_table()
    verdict = check_table(model, o, "viterbi", form(delta), base=base)
    assert (verdict.correct, verdict.mistake, verdict.needs_person) == (False, mistake, True)
    assert words in verdict.remarks[0]


def test_times_are_read_and_shown_in_the_sets_notation(tmp_path):
    problem = f'[[problem]]\nid = "p"\n{CLINIC}\n[[problem.question]]\nask = "pairs"\nn = 1'
    (tmp_path / "ours.toml").write_text("first = 1\npair = 'z'", encoding="utf-8")
    (tmp_path / "set.toml").write_text(f'notation = "ours.toml"\n{problem}', encoding="utf-8")

    def asked(problems):
        exercise = Dealer(problems.problem[0]).deal("")
        return exercise.parts["a"].n, exercise.sheet.forms["a"].name

    assert asked(parse_problems(problem, "")) == (1, r"\xi_{1}(i,j)")
    assert asked(parse_problems(f'notation = "rabiner"\n{problem}', "")) == (0, r"\xi_{1}(i,j)")
    assert asked(parse_problems(f'notation = "koski"\n{problem}', "", "rabiner")) == (
        1,
        r"\xi_{2}(i,j)",
    )
    assert asked(parse_problems(problem, "", "rabiner")) == (1, r"\xi_{2}(i,j)")
    assert asked(load_problems(tmp_path / "set.toml")) == (0, "z_{1}(i,j)")
    assert asked(load_problems(tmp_path / "set.toml", "koski")) == (0, r"\xi_{0}(i,j)")
    with pytest.raises(ht.InputError, match="n is 0, but the times are 1 to 3"):
        dealt(f'notation = "durbin"\n{CLINIC}', 'ask = "posterior"\nt = 0')


@pytest.mark.parametrize("book", BOOKS)
def test_advice_follows_the_notation(book):
    with using(book):
        assert all(m.title and "$" not in m.title and m.advice for m in MISTAKES.values())
        assert ("$a_{lk}$" in MISTAKES["transposed-transition"].advice) == (book == "durbin")


def test_russell_and_norvigs_umbrella():
    setting = 'notation = "russell-norvig"\nobservations = "umbrella umbrella"' + UMBRELLA
    asks = ('ask = "filtered"', 'ask = "posterior"\nt = 1', 'ask = "predicted"\nof = "symbol"')
    limits = ('ask = "stationary"', 'ask = "stationary"\nsymbol = "umbrella"')
    exercise = dealt(setting.replace("PRIOR", "[0.5, 0.5]"), *asks, *limits)
    point = (math.sqrt(3049) - 5) / 56
    paper = typed(a=[[0.818, 0.182], [0.883, 0.117]], b=[[0.883, 0.117]], c=[[0.657, 0.343]])
    paper |= typed(d=[["1/2", "1/2"]], e=[["(sqrt(3049)-5)/56", 1 - point]])
    assert all(exercise.mark(part, paper).correct for part in "abcde")
    assert marked(exercise, [[0.9, 0.1]], "c").mistake == "likeliest-state-only"
    assert marked(exercise, [[0.5, 0.5]], "e").mistake == "missing-evidence"


def test_a_prior_must_be_moved_on():
    exercise = dealt(
        'observations = "none"' + UMBRELLA.replace("PRIOR", "[0.9, 0.1]"), 'ask = "forward"'
    )
    assert marked(exercise, [[0.066, 0.272]]).correct
    assert marked(exercise, [[0.09, 0.08]]).mistake == "prior-as-initial"
    assert exercise.sheet.model["prior"] == ["0.9", "0.1"]


def test_paths_through_silent_states_count():
    setting = """observations = "x"
        [problem.model]
        silent = ["B", "D", "E"]
        transition = {B = {M = 0.6, D = 0.4}, D = {M = 0.5, E = 0.5}, M = {E = 1}}
        emission = {M = {x = 0.3, y = 0.7}}"""
    exercise = dealt(setting, 'ask = "likelihood"')
    assert marked(exercise, [["(0.6 + 0.4*0.5) * 0.3"]]).correct
    assert marked(exercise, [["0.6*0.3"]]).mistake == "missing-silent-routes"


def test_a_table_from_a_story_is_not_shown():
    exercise = Dealer(PROBLEMS["examples/from-a-story"]).deal("a")
    a = np.array(exercise.variant.model["transition"])
    assert exercise.sheet.model == {}
    assert marked(exercise, a, "b").correct
    assert marked(exercise, a.T, "b").mistake == "transposed-transition"


def test_several_sequences_and_a_state_that_is_never_visited():
    exercise = Dealer(PROBLEMS["examples/counting"]).deal("")
    right = [["1/3", "2/3", 0], ["1/5", "4/5", 0], ["undefined", "0/0", "n/a"]]
    assert marked(exercise, right).correct
    assert marked(exercise, [*right[:2], [0, 0, 0]]).credit == 4 / 4.3
    joined = [["2/4", "2/4", 0], ["1/6", "5/6", 0], right[2]]
    assert marked(exercise, joined).mistake == "joined-sequences"
    assert exercise.mark("c", {"c:0,0": "Zeros."}).needs_person
    assert not exercise.mark("c", {}).needs_person


def test_baum_welch_on_several_sequences():
    sequences = ["normal cold", "dizzy dizzy cold"]
    exercise = dealt(
        f'model = "clinic"\nsequences = {sequences}', 'ask = "update"\ntable = "transition"'
    )
    assert marked(
        exercise, next(ht.em_steps(ht.examples.clinic, sequences)).model.transition
    ).correct


def test_a_step_of_viterbi_training():
    exercise = dealt(
        CLINIC, 'ask = "count"\ntable = "transition"\nalong = "best-path"\nunvisited = "uniform"'
    )
    assert exercise.answer("a") == [["0.5", "0.5"], ["0.5", "0.5"]]


def test_choices():
    one = (
        'ask = "choice"\ntext = "?"\noptions = ["x", "y", "z"]\nwhy = ["Not x.", "", ""]\nright = '
    )
    exercise = dealt("", one + '"b"', one + '["B", "C"]')
    assert marked(exercise, [["B"]]).correct
    assert marked(exercise, [["A"]]).remarks == ("Not x.",)
    assert marked(exercise, [["false"], ["true"], ["true"]], "b").correct
    assert marked(exercise, [["true"]] * 3, "b").credit == pytest.approx(1 / 3)


@pytest.mark.parametrize(
    ("equals", "answer"),
    [
        ("(sqrt(3049)-5)/56", "0.897"),
        ("1/(1-a11)", "3.33"),
        ("1/(1-a11)", "1/(1-a_11)"),
        ("pi1 b12 + pi[fever] b[fever, cold]", "0.36"),
        ("alpha[1, fever] beta[1, fever] / L[1]", "0.377"),
        ("P[healthy, healthy, fever] / L[1]", "0.417"),
        ("e^-a12 + 8^(1/3)", "2.74"),
    ],
)
def test_a_formula_in_the_models_entries(equals, answer):
    exercise = dealt(CLINIC, formula(equals))
    assert exercise.sheet.forms["a"].takes == "number"
    assert marked(exercise, [[answer]]).correct
    assert not marked(exercise, [[f"1.1*({answer})"]]).correct


def test_letters_that_are_meant_as_letters():
    exercise = dealt(CLINIC, formula("a11^(d-1) (1-a11)", "For $d$ steps", 'letters = ["a11"]'))
    assert marked(exercise, [["a11^(d-1) - a11^d"]]).correct
    assert not marked(exercise, [["a11^d (1-a11)"]]).correct
    exercise = dealt("", formula("sqrt(λ) + p_0", r"With $\lambda$ and $p_{0}$"))
    assert marked(exercise, [["p0 + λ^0.5"]]).correct


@pytest.mark.parametrize(
    ("setting", "question", "message"),
    [
        ("", formula("sin(1)"), "uses sin"),
        ("", formula("sqr(2)"), "uses sqr"),
        ("", formula("1/(1-a11)"), "a11, which the student is never given"),
        (CLINIC, formula("1/(1-a13)"), "a13, which"),
        ("", formula("q/(p+q)", "With $p$"), "q, which"),
        ("parameters = {k = [1, 2]}", formula("2k"), "Show its value"),
        (CLINIC, formula("a[healthy, ill]"), "ill"),
        (CLINIC, formula(["1", "2"]), "1 × 1"),
        (CLINIC, 'ask = "forward"\nsequence = 2', "the problem has 1"),
        (CLINIC, 'ask = "forward"\nbase = 3', "base of a logarithm"),
        (CLINIC, 'ask = "choice"\ntext = "?"\noptions = ["x", "y"]\nright = "C"', "one option"),
        (CLINIC + "\ndata = true", 'ask = "forward"', "by hand"),
        (CLINIC + "\ndata = true", 'ask = "posterior"', "needs an n"),
        (
            'model = {initial = {a = 1}, transition = {a.a = 1, b.b = 1}, emission = "states"}',
            'ask = "stationary"',
            "depends on the start",
        ),
    ],
)
def test_a_key_that_cannot_be_right_is_refused(setting, question, message):
    with pytest.raises(ht.InputError, match=message):
        dealt(setting, question)


def test_data_is_marked_more_finely_than_by_hand():
    dealer = Dealer(PROBLEMS["examples/own-data"])
    exercise, model = dealer.deal("a"), ht.examples.casino
    rolls = exercise.sheet.data.strip()
    assert (len(rolls), exercise.sheet.observations) == (2000, ())
    assert rolls != dealer.deal("b").sheet.data.strip()
    log, best = ht.log_likelihood(model, rolls), ht.viterbi(model, rolls)
    assert marked(exercise, [[f"{log:.2f}"]]).correct
    assert not marked(exercise, [[log + 0.5]]).correct
    assert marked(exercise, [[best.log_probability]]).mistake == "max-for-sum"
    assert marked(exercise, [[log / math.log(2)]]).mistake == "wrong-base"
    assert marked(exercise, [[" ".join(best.path)]], "b").correct
    states = " ".join(ht.posterior_decoding(model, rolls).path)
    assert marked(exercise, [[states]], "b").mistake == "posterior-path"
    assert marked(exercise, [["fair loaded"]], "b").unreadable


class Exponential(ht.Family):
    def log_density(self, x):
        return np.log(self.rates) - self.rates * x

    def fit(self, x, gamma):
        return Exponential(rates=gamma.sum(0) / (x * gamma).sum(0))


@pytest.mark.parametrize(
    ("family", "density", "o"),
    [
        (
            ht.Poisson([1, 4]),
            lambda x, j: (1, 4)[j] ** x / math.exp((1, 4)[j]) / math.factorial(x),
            [2, 0, 5],
        ),
        (
            ht.Gaussian([0, 1], [0.2, 0.2]),
            lambda x, j: math.exp(-12.5 * (x - j) ** 2) * 1.99471,
            [0.1, 0.6, 0.9],
        ),
        (
            Exponential(rates=[1, 3]),
            lambda x, j: (1, 3)[j] * math.exp(-(1, 3)[j] * x),
            [0.2, 1.5, 0.1],
        ),
    ],
)
def test_any_family_is_marked(family, density, o):
    pi, a = np.array([0.6, 0.4]), np.array([[0.7, 0.3], [0.1, 0.9]])
    model, b = ht.HMM(pi, a, family), np.array([[density(x, j) for j in (0, 1)] for x in o])

    def alpha(a):
        rows = [pi * b[0]]
        for column in b[1:]:
            rows.append(rows[-1] @ a * column)
        return np.array(rows)

    assert check_table(model, o, "emissions", b).correct
    assert check_table(model, o, "forward", alpha(a)).correct
    assert check_table(model, o, "forward", np.log2(alpha(a)), base=2).correct
    assert check_table(model, o, "forward", alpha(a.T)).mistake == "transposed-transition"
    assert check_table(model, o, "forward", alpha(a) * [[1, 1], [1, 1], [1, 1.1]]).credit == 5 / 6
    assert check_table(model, o, "posterior", ht.posterior(model, o)).correct
    new = np.column_stack(list(next(ht.em_steps(model, [o])).model.emission.parameters.values()))
    assert check_update(model, o, "emission", new).correct
    assert not check_update(model, o, "emission", new * 1.3).correct


def test_mistakes_in_a_density_are_named():
    counts = ht.HMM([0.5, 0.5], [[0.5, 0.5]] * 2, ht.Poisson([1, 2]))
    rows = [[math.exp(-1), 8 * math.exp(-2)]]
    assert check_table(counts, [3], "emissions", rows).mistake == "missing-factorial"
    heights = counts.replace(emission=ht.Gaussian([0, 2], [4, 4]))
    rows = [[math.exp(-0.5) / 2 / 2.5066, 1 / 2 / 2.5066]]
    assert check_table(heights, [2], "emissions", rows).mistake == "sd-as-variance"


def test_an_outlier_is_marked_in_logarithms():
    model = ht.HMM([0.5, 0.5], [[0.5, 0.5]] * 2, ht.Gaussian([0, 1], [1, 1]))
    logs = [[math.log(0.5 / math.sqrt(2 * math.pi)) - z * z / 2 for z in (1000, 999)]]
    assert check_table(model, [1000], "forward", logs, base="e").correct
    assert not check_table(model, [1000], "forward", [[0, 0]]).correct


@pytest.mark.parametrize(
    ("name", "part", "forbidden"),
    [
        ("04-backward-and-posterior/from-the-end", "b", r"\alpha"),
        ("04-backward-and-posterior/switch", "c", r"\beta"),
        *(("08-underflow-and-scaling/scaled", part, r"\alpha") for part in "abc"),
        ("01-what-is-an-hmm/every-story", "c", r"\alpha"),
    ],
)
def test_hints_and_solutions_keep_to_the_method_that_is_asked_for(name, part, forbidden):
    exercise = Dealer(PROBLEMS[name]).deal("")
    tables = [form.name for form, _ in exercise.worked(part)]
    assert forbidden not in " ".join([*exercise.hints(part), *exercise.working(part), *tables])
