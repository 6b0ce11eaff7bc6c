"""Problems on models of several features."""

import io

import msgspec
import numpy as np
import pytest

import hmmteach as ht
from hmmteach.homework import check_table, check_update
from hmmteach.homework.problems.exercise import Exercise
from hmmteach.homework.problems.variant import Variant
from hmmteach.views.display import drawn
from hmmteach.views.export.paper_latex import latex_of
from hmmteach.views.homework import sheets
from tests.classroom import desk
from tests.features import MODELS, two_states
from tests.homework.simulated import boxes, run
from tests.homework.test_problems import dealt, typed
from tests.needs import needs

CHAIN = """parameters = {m = [50, 55, 60], p = [0.7, 0.8]}
model.states = ["long", "short"]
model.initial = "random"
model.transition = "random"
"""
EMISSIONS = {
    "full": """{family = "multivariate", features = ["wait", "duration"], \
means = [["m", 4], [70, 3]], covariances = [[[64, "-p"], ["-p", 0.25]], [[49, 1], [1, 0.5]]]}""",
    "diagonal": '{family = "diag", means = {long = ["m", 4], short = [70, 3]}, '
    "sds = {short = [7, 1], long = [8, 1]}}",
    "mixed": """{family = "independent", parts = {calls = {family = "poisson", \
rates = [1, "m/10"]}, door = [{shut = "p", open = "?"}, {shut = 0.3, open = 0.7}]}}""",
    "listed": """{family = "independent", features = ["noise", "door"], parts = [\
{family = "gaussian", means = ["m", 70], sds = [9, 9]}, \
{family = "categorical", symbols = ["shut", "open"], table = "random"}]}""",
}
ASKS = "emissions forward backward viterbi likelihood log-likelihood best-path posterior pairs"
QUESTIONS = [f'ask = "{ask}"' for ask in [*ASKS.split(), "filtered", "path-probability"]]
QUESTIONS += [f'ask = "{ask}"\ntable = "emission"' for ask in ("update", "count")]
UPDATE = 'ask = "update", table = "emission"'
GEYSER = f"{CHAIN}model.emission = {EMISSIONS['full']}\n"


@pytest.mark.parametrize("name", EMISSIONS)
def test_a_random_variant_is_stored_shown_and_marked(name):
    setting = f'{CHAIN}model.emission = {EMISSIONS[name]}\nlength = 6\npath = "random"'
    first = dealt(setting, *QUESTIONS, seed="a")
    assert first.variant != dealt(setting, QUESTIONS[0], seed="b").variant
    assert all(len(text) < 16 for text in first.variant.observations)  # rounded, as if measured

    stored = msgspec.json.decode(msgspec.json.encode(first.variant), type=Variant)
    assert stored == first.variant
    exercise = Exercise(first.problem, stored)
    assert exercise.case.model == first.case.model
    answers = boxes(first)
    for part in exercise.parts:
        assert exercise.mark(part, answers).credit == 1
        assert exercise.worked(part)
        exercise.working(part)
    page = sheets.blank_problem(exercise.sheet, 1)
    assert first.variant.observations[0] in drawn(page)
    assert first.variant.observations[0] in latex_of(page)


def test_fixed_observations_may_have_gaps_and_the_key_agrees_with_scipy():
    stats = needs("scipy.stats")
    exercise = dealt(f'{GEYSER}observations = [[62, 3.5], ["?", 3], "?"]', 'ask = "emissions"')
    assert exercise.sheet.observations == ("(62, 3.5)", "(?, 3)", "(?, ?)")
    assert "Observations of (wait, duration)" in drawn(sheets.given(exercise.sheet))
    emission = exercise.case.model.emission
    both = list(zip(emission.means, emission.covariances, strict=True))
    rows = [
        [stats.multivariate_normal(mean, cov).pdf([62, 3.5]) for mean, cov in both],
        [stats.norm(mean[1], cov[1, 1] ** 0.5).pdf(3) for mean, cov in both],
        [1, 1],
    ]
    assert exercise.mark("a", typed(a=rows)).credit == 1
    assert exercise.mark("a", typed(a=np.multiply(rows, 1.2))).credit == 0


def test_an_update_takes_no_pseudocount():
    update = 'ask = "update"\ntable = "emission"'
    setting = f"{GEYSER}observations = [[62, 3.5], [50, 4.2], [71, 3.1], [75, 3.6]]"
    with pytest.raises(ht.InputError, match="takes no pseudocount"):
        dealt(setting, f"{update}\npseudocount = 1")


def test_an_observation_of_the_wrong_size_is_refused():
    with pytest.raises(ht.InputError, match=r"observations.*2 features"):
        dealt(f"{GEYSER}observations = [62, 3.5]", 'ask = "forward"')
    with pytest.raises(ht.InputError, match="observations"):
        dealt('model = "earthquakes"\nobservations = [[1, 2], [3, 4]]', 'ask = "forward"')


@pytest.mark.parametrize("count", [20, 21])
def test_the_limit_on_features(count):
    ones = [[1] * count]
    emission = f'{{family = "diagonal", means = {ones}, sds = {ones}}}'
    chain = 'states = ["only"], initial = [1], transition = [[1]]'
    setting = f"model = {{{chain}, emission = {emission}}}\nlength = 1"
    if count == 20:
        assert "sd of feature 19" in drawn(sheets.given(dealt(setting, 'ask = "forward"').sheet))
    else:
        with pytest.raises(ht.InputError, match="up to 20 features"):
            dealt(setting, 'ask = "forward"')


def test_formulas_name_the_parameters_of_features():
    setting = f"{GEYSER}length = 2\n"
    text = "{{means[short,wait]}} {{covariances[short,duration,wait]}} {{b[short,70,?]}}"
    sheet = dealt(f'{setting}text = "{text}"', 'ask = "forward"').sheet
    assert sheet.text.startswith("70 1 0.05699")  # 1 / (7 · √(2π))
    with pytest.raises(ht.InputError, match="one of wait, duration"):
        dealt(f'{setting}text = "{{{{means[short]}}}}"', 'ask = "forward"')


def test_data_are_handed_out_as_csv():
    pandas = needs("pandas")
    setting = f"{CHAIN}model.emission = {EMISSIONS['listed']}\nlength = 300\ndata = true"
    update = 'ask = "update"\ntable = "emission"\nsteps = 3'
    exercise = dealt(setting, 'ask = "log-likelihood"', update)
    frame = pandas.read_csv(io.StringIO(exercise.data))
    model = exercise.case.model
    trained = ht.baum_welch(model, frame, 3).model.emitter.matrix
    answers = typed(a=[[ht.log_likelihood(model, frame)]], b=trained)
    assert [exercise.mark(part, answers).credit for part in "ab"] == [1, 1]


def test_a_class_is_assigned_printed_and_graded(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    problems = 'title = "Features"'
    for name in ("full", "mixed"):
        problems += f'\n[[problem]]\nid = "{name}"\n{CHAIN}model.emission = {EMISSIONS[name]}'
        problems += f"\nlength = 4\nquestion = [{{{QUESTIONS[1]}}}, {{{UPDATE}}}]"
    for k, right in enumerate(desk.assigned(problems, count=3)):
        desk.write(f"in/{k}.json", right)
    desk.graded()
    assert desk.totals() == ["4"] * 3
    run("exam", "hw", "-o", "out")


def test_a_path_through_silent_states_is_scored():
    setting = f"""parameters = {{m = [55], p = [0.7]}}
model.states = ["long", "s", "short"]
model.silent = ["s"]
model.initial = [1, 0, 0]
model.transition = [[0.5, 0.5, 0], [0, 0, 1], [0.5, 0, 0.5]]
model.emission = {EMISSIONS["diagonal"]}
observations = [[55, 4], [70, 3]]
path = ["long", "s", "short"]"""
    exercise = dealt(setting, 'ask = "path-probability"')
    assert exercise.mark("a", typed(a=[[0.5 / (8 * 7 * (2 * np.pi) ** 2)]])).credit == 1
    assert "mean of feature 1" in drawn(sheets.given(exercise.sheet))


def test_mistakes_in_a_density_are_named():
    o = [(60, 4.0), (75, 2.4)]

    def mistake(model, instead):
        return check_table(model, o, "emissions", np.exp(instead.log_table(np.array(o)))).mistake

    full, diagonal = MODELS["full"].emission, MODELS["diagonal"].emission
    assert mistake(MODELS["full"], ht.DiagonalGaussian(full.means, full.sds)) == (
        "missing-covariance"
    )
    roots = ht.DiagonalGaussian(diagonal.means, diagonal.sds**0.5)
    assert mistake(MODELS["diagonal"], roots) == "sd-as-variance"


@pytest.mark.parametrize("is_full", [False, True])
def test_each_parameter_is_marked_in_the_units_of_its_own_feature(is_full):
    """A pressure near 1,000 needs more than 3 figures, and must not loosen a rainfall near 0.01."""
    means, sds = [[1000, 0.01], [1004, 0.03]], np.array([[3, 0.01], [3, 0.01]])
    emission = ht.DiagonalGaussian(means, sds)
    if is_full:
        emission = ht.MultivariateGaussian(means, [np.diag(row**2) for row in sds])
    model = two_states(emission)
    o = [(999, 0.012), (1002, 0.021), (1005, 0.028), (1001, 0.006), (1003, 0.035)]
    right = next(ht.em_steps(model, [o])).model.emitter.matrix
    assert check_update(model, o, "emission", right).correct
    for k, name in enumerate(emission.column_headings):
        for factor, passes in ((1.00001, True), (1.01 if name == "mean 0" else 1.3, False)):
            changed = right.copy()
            changed[0, k] *= factor
            assert check_update(model, o, "emission", changed).correct == passes, name


def three_figures(x):
    return np.vectorize(lambda value: float(f"{value:.3g}"))(x)


@pytest.mark.parametrize("seed", range(12))
def test_a_student_who_keeps_three_figures_gets_the_marks(seed):
    """The densities by the 2 × 2 formula, and an M step from γ, with every result rounded."""
    r = three_figures
    questions = ('ask = "emissions"', 'ask = "posterior"', 'ask = "update"\ntable = "emission"')
    exercise = dealt(f"{GEYSER}length = 5", *questions, seed=str(seed))
    model, x = exercise.case.model, exercise.case.work.observed.values
    gamma = r(ht.posterior(model, x))
    densities, fitted = [], []
    for j, ((a, c), (_, b)) in enumerate(model.emission.covariances):
        u, v = (x - model.emission.means[j]).T
        determinant = r(a * b - c * c)
        square = r(r(r(b * u * u) - r(2 * c * u * v) + r(a * v * v)) / determinant)
        densities.append(r(r(np.exp(-square / 2)) / r(2 * np.pi * r(determinant**0.5))))
        mean = gamma[:, j] @ x / gamma[:, j].sum()
        covariance = np.cov(x.T, aweights=gamma[:, j], ddof=0)
        fitted.append([*mean.round(2), *r(covariance[np.triu_indices(2)])])
    answers = typed(a=np.transpose(densities), b=gamma, c=fitted)
    assert [exercise.mark(part, answers).credit for part in "abc"] == [1, 1, 1]
