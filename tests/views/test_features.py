"""Models of several features in every view."""

import math
import re

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import hmmteach as ht
from hmmteach import examples as ex
from hmmteach import views
from hmmteach.families.meanings import column_meanings
from hmmteach.notation import get_notation
from hmmteach.notation.numerals import observation
from hmmteach.training.entries import with_entry
from hmmteach.views.display import drawn
from hmmteach.views.drawing.lettering import plain
from hmmteach.views.drawing.scene import Line
from hmmteach.views.editor.draft import Draft
from hmmteach.views.editor.review import Review
from hmmteach.views.learning.em_animation import EMAnimation
from hmmteach.views.learning.em_columns import ParameterSheet
from hmmteach.views.results.worked import worked_solution
from hmmteach.views.widgets.inputs import written_out
from hmmteach.views.widgets.parameter_menu import menu_items, slider_range, value_of
from tests.features import MODELS, NAMES, of_many, two_states, with_gaps
from tests.homework.simulated import run
from tests.needs import needs
from tests.views.test_editor import do

every_model = pytest.mark.parametrize("model", MODELS.values(), ids=MODELS)
EDITABLE = {name: model for name, model in MODELS.items() if name != "thirteen"}
FULL = MODELS["full"]


@pytest.fixture(autouse=True)
def _away_from_the_project(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def test_an_observation_is_written_in_one_way():
    assert observation((79, -3.6, "?")) == "(79, −3.6, ?)"
    assert observation((1, 2, 3), most=3) == "(1, 2, 3)"
    assert observation((1, 2, 3, 4), most=3) == "(1, 2, …)"
    assert observation((12345, "<b>")) == "(12,345; &lt;b&gt;)"


@every_model
@pytest.mark.parametrize("algorithm", ["forward", "backward", "posterior", "viterbi"])
def test_every_player_reaches_the_right_result(model, algorithm):
    observed = with_gaps(model, 6)
    player = getattr(views, algorithm)(model, observed)
    animation = player.player.animation
    for reading in animation.readings:
        assert animation.page(len(animation) - 1, reading).frames
    table, *sentences = worked_solution(model, observed, algorithm, "logs")
    assert len(table.header) == len(table.rows[0]) > len(observed.features)
    assert table.rows[1][1] == "?"
    total = ht.log_likelihood(model, observed)
    if algorithm == "viterbi":
        total = ht.viterbi(model, observed).log_probability
    assert f"{total:.3f}".replace("-", "−") in sentences[0]


@every_model
def test_the_box_of_observations_reads_back_what_it_shows(model):
    observed = with_gaps(model, 6)
    player = views.forward(model, observed)
    player.controls.text.value += " ?"
    assert player.inputs.observed.labels[:-1] == observed.labels
    player.controls.text.value = "(1, 2, 3, 4)"
    assert "features" in player.inputs.error


@pytest.mark.parametrize("model", EDITABLE.values(), ids=EDITABLE)
def test_a_slider_changes_its_parameter_and_a_click_on_the_table_chooses_it(model):
    items = menu_items(model, get_notation())
    assert len(items) == 6 + model.emitter.matrix.size
    assert set(re.findall('data-key="([^"]*)"', drawn(model))) == set(items)
    for _, entry in items.values():
        low, high, _ = slider_range(model, entry)
        assert low <= value_of(model, entry) <= high
        for end in (low, high):
            assert value_of(with_entry(model, entry, end), entry) == pytest.approx(end)


def test_parameters_with_numbers_for_names_have_different_keys():
    J = 12
    emission = ht.DiagonalGaussian(np.zeros((J, 12)), np.ones((J, 12)))
    model = ht.HMM(np.full(J, 1 / J), np.eye(J), emission)
    assert len(menu_items(model, get_notation())) == J * J + J + J * 24


@every_model
@pytest.mark.parametrize("has_gaps", [False, True])
def test_the_arithmetic_of_an_m_step_gives_its_result(model, has_gaps):
    data = with_gaps(model, 80) if has_gaps else ht.sample(model, 80, seed=0).observations
    step = next(ht.em_steps(model, [data]))
    checked = 0
    for column, state in ParameterSheet(model).entries():
        text = plain(column.arithmetic(step, state, 6)).replace("−", "-").replace(",", "")
        if text == "fit with gaps":
            assert has_gaps
            assert "missing" in column.remark(step, state)
        elif "×" not in text:
            top, bottom = map(float, text.strip("√()").split(" / "))
            value = math.sqrt(top / bottom) if "√" in text else top / bottom
            assert value == pytest.approx(column.value(step.model, state), rel=1e-4, abs=1e-5)
            checked += column.table == "emission"
    assert checked or (has_gaps and model is FULL)


@every_model
def test_ems_frames_keep_their_size_and_explain_every_number(model):
    animation = EMAnimation(model, [with_gaps(model, 40), with_gaps(model, 30)], 2)
    pages = [animation.page(step, "") for step in range(len(animation))]
    assert len({(page.scene.width, page.scene.height) for page in pages}) == 1
    assert len(pages[1].frames) > 12
    assert all(str(heading) in pages[1].table for heading in model.emitter.column_headings)


def test_em_refuses_too_many_parameters():
    model = of_many(20)
    EMAnimation(model, with_gaps(model, 100), 1)
    with pytest.raises(ht.InputError, match=r"up to 250 emission parameters.*has 252"):
        EMAnimation(of_many(21), np.zeros((5, 21)), 1)


@pytest.mark.parametrize("name", ["full", "diagonal"])
def test_an_ellipse_holds_95_percent_of_its_state(name):
    path = needs("matplotlib.path")
    model = MODELS[name]
    [axes] = views.figure(views.densities(model)).axes
    assert (axes.get_xlabel(), axes.get_ylabel()) == tuple(NAMES)
    ellipses = [line.get_xydata() for line in axes.lines if len(line.get_xdata()) > 1]
    assert len(ellipses) == 2
    for j, ellipse in enumerate(ellipses):
        points = model.emission.draw(np.random.default_rng(0), np.full(20_000, j))
        assert path.Path(ellipse).contains_points(points).mean() == pytest.approx(0.95, abs=0.005)


def test_a_scatter_keeps_every_point_and_an_outlier_is_on_its_axes():
    values = np.array(ht.sample(FULL, 5000, seed=0).observations)
    values[1234] = (900, -40)
    [axes] = views.figure(views.densities(FULL, values)).axes
    points = {tuple(point) for line in axes.lines for point in line.get_xydata()}
    assert points >= set(map(tuple, values))
    assert axes.get_xlim()[1] > 900
    assert axes.get_ylim()[0] < -40
    inset = views.forward(FULL, values[1230:1236]).player.animation.page(0, "decimals").inset
    assert "(900, −40) is off the scale" in drawn(inset)


@pytest.mark.parametrize(("length", "is_marked"), [(20, False), (100_000, True)])
def test_an_outlier_whose_bar_is_too_low_to_see_gets_a_stroke(length, is_marked):
    values = np.append(np.linspace(800, 1100, length), 5000)
    [whole] = views.densities(ex.nile, values).shapes
    strokes = [shape for shape in whole.chart.shapes if isinstance(shape, Line)]
    assert len(strokes) == is_marked
    if is_marked:
        assert strokes[0].points[-2][0] == pytest.approx(whole.chart.x(5000), abs=10)


@pytest.mark.parametrize(("count", "charts"), [(3, 3), (24, 24), (25, 24)])
def test_more_features_get_a_chart_each(count, charts):
    model = of_many(count)
    picture = views.densities(model, with_gaps(model, 30))
    assert len(views.figure(picture).axes) == charts
    assert ("The first 24 of 25 features" in drawn(picture)) == (count > charts)
    assert ("of 25 features" in drawn(model)) == (count > charts)


@every_model
def test_a_feature_with_no_values_is_drawn(model):
    rows = [[None, *row[1:]] for row in ht.sample(model, 8, seed=0).observations]
    assert "nan" not in drawn(views.densities(model, rows))
    assert "nan" not in drawn(views.baum_welch(model, rows, 1).still())


@pytest.mark.parametrize("suffix", [".html", ".svg", ".tex"])
@pytest.mark.parametrize("name", ["full", "mixed"])
def test_every_view_is_saved(name, suffix, tmp_path):
    model = MODELS[name]
    observed = with_gaps(model, 12)
    shown = [
        model,
        ht.sample(model, 5, seed=0),
        ht.viterbi(model, observed),
        ht.baum_welch(model, observed, 2),
        next(ht.em_steps(model, [observed])),
        views.solution(model, observed, "viterbi"),
        views.forward(model, observed[:3]),
        views.baum_welch(model, observed, 1),
        views.edit(model, observed),
        views.guessing_game(model, length=10),
    ]
    for k, view in enumerate(shown):
        views.save(view, tmp_path / f"{k}{suffix}")


def test_the_names_of_features_stay_text():
    names = ["<b>&}", r"$\q%"]
    for emission in (
        ht.MultivariateGaussian(FULL.emission.means, FULL.emission.covariances, names),
        ht.Independent([ht.Poisson([1, 2]), [{"<b>&}": 1}, {"<b>&}": 1}]], names),
    ):
        model = two_states(emission)
        observed = with_gaps(model, 8)
        pages = [drawn(model), views.edit(model, observed).form.html]
        pages.append(drawn(views.solution(model, observed, "forward")))
        page = EMAnimation(model, observed, 1).page(1, "")
        pages += [drawn(page.scene), page.table, *(repr(f.caption) for f in page.frames.values())]
        assert not any("<b>&}" in html for html in pages)
        assert not any(r"\q%" in frame.rule for frame in page.frames.values())


def test_silent_states_have_rows_beside_features():
    moves = [[0.5, 0, 0.5], [0.3, 0.7, 0], [0, 1, 0]]
    model = ht.HMM([1, 0, 0], moves, FULL.emission, states="abs", silent="s")
    observed = model.observe([(55, 4), (80, None)], index=[1990, 1991])
    table, *_ = worked_solution(model, observed, "forward")
    assert [row[1:3] for row in table.rows] == [["–", "–"], ["55", "4"], ["80", "?"]]
    assert views.viterbi(model, observed).still()
    assert views.baum_welch(model, with_gaps(FULL, 30), 1).still()
    assert Review(Draft.of(model, "(1, 2)")).model == model


@pytest.mark.parametrize("name", ["full", "counts", "mixed"])
def test_the_command_line_takes_typed_observations_and_columns(name, tmp_path):
    model = MODELS[name]
    observed = with_gaps(model, 6)
    ht.save(model, "model.toml")
    lines = [["day", *observed.features], *([n, *row] for n, row in enumerate(observed.labels, 1))]
    (tmp_path / "data.csv").write_text("".join(",".join(map(str, line)) + "\n" for line in lines))
    total = f"{ht.log_likelihood(model, observed):.3f}"
    for data in (written_out(observed), "data.csv"):
        said = run("solve", "model.toml", data, "--algorithm", "forward", "--reading", "logs")
        assert total in said.replace("−", "-")


# A fit


def test_a_fit_shows_its_regimes_by_the_datas_index_and_names_a_stationary_start():
    counts = ex.earthquakes.observe(ex.earthquakes_counts, index=range(1900, 2007))
    free = drawn(ht.baum_welch(ex.earthquakes, counts))
    assert ">1960<" in free  # on the axis
    assert ">1905<" in free  # where the first active run begins
    assert "stationary" not in free
    assert "The start is stationary" in drawn(
        ht.baum_welch(ex.earthquakes, counts, initial="stationary")
    )


def test_a_fit_says_which_sequence_it_shows():
    assert "the first of the 2 sequences" in drawn(ht.baum_welch(ex.casino, ["1266", "66"], 2))


# The editor


@given(st.integers(1, 9), st.floats(1e-9, 1e9))
def test_a_model_survives_being_a_draft(count, scale):
    emission = of_many(count).emission
    model = two_states(
        ht.MultivariateGaussian(emission.means * scale, emission.covariances * scale**2)
    )
    assert Review(Draft.of(model, "")).model == model


@pytest.mark.parametrize("model", EDITABLE.values(), ids=EDITABLE)
def test_the_editor_keeps_a_model_through_its_buttons_and_files(model):
    observed = with_gaps(model, 6)
    editor = views.edit(model, observed)
    assert editor.model == model
    assert "cannot add, remove or rename a feature" in editor.form.html
    do(editor, "normalise")
    do(editor, "save")
    assert ht.load("my-model.toml") == model
    do(editor, "add", "states")
    assert editor.model.emitter[:2] == model.emitter
    do(editor, "sample")
    assert len(editor.inputs.observed) == 12
    do(editor, "family", "Poisson")
    assert not editor.model.emitter.features
    do(editor, "open")
    assert editor.model == model
    assert written_out(editor.inputs.observed) == written_out(observed)


def test_the_editor_changes_a_covariance_on_both_sides_and_refuses_an_impossible_one():
    editor = views.edit(FULL, "(55, 4) (80, ?)")
    do(editor, "type", "emission:0:3", "1/2")
    assert editor.model.emission.covariances[0].tolist() == [[64, 0.5], [0.5, 0.25]]
    do(editor, "type", "emission:0:3", "5")
    assert list(editor.session.review.problems) == ["emission:0"]
    assert f"row {FULL.states[0]!r}: The covariance matrix is not positive" in editor.inputs.error
    do(editor, "type", "observations", "(55, four)")
    assert f"Column {FULL.emitter.features[1]!r}" in editor.session.review.problems["observations"]


def test_the_editor_offers_another_family_only_for_one_feature():
    assert "family/Poisson" not in views.edit(FULL, "(55, 4)").form.html
    assert "family/Poisson" in views.edit(ht.examples.nile, "900").form.html


def test_the_editor_takes_a_pasted_column_by_its_heading():
    editor = views.edit(MODELS["mixed"], "(1, shut, 30)")
    do(editor, "paste", "emission:0:0", "\trate calls\nlong\t2\nshort\t9")
    assert editor.model.emission.marginal("calls").rates.tolist() == [2, 9]
    do(editor, "type", "emission:0:1", "0.5")
    assert "'door'" in editor.inputs.error


@pytest.mark.parametrize("symbol", ["a, b", "a (b)", "a;b", " c"])
def test_the_editor_refuses_a_symbol_that_it_would_misread(symbol):
    model = two_states(ht.Independent([ht.Poisson([1, 2]), [{symbol: 0.5, "c": 0.5}] * 2]))
    if symbol == "a, b":
        assert views.edit(model, [(1, symbol)]).session.review.observed.labels == [(1, symbol)]
    else:
        with pytest.raises(ht.InputError, match="cannot write the symbol"):
            views.edit(model, [(1, symbol)])


def test_the_editor_refuses_too_many_parameters():
    def diagonal(count):
        return two_states(ht.DiagonalGaussian(np.zeros((2, count)), np.ones((2, count))))

    views.edit(diagonal(32), np.zeros((2, 32)))
    with pytest.raises(ht.InputError, match=r"up to 64 emission parameters.*has 66"):
        views.edit(diagonal(33), np.zeros((2, 33)))


@every_model
def test_each_column_has_its_meaning(model):
    emitter = model.emitter
    for column, meaning in zip(emitter.matrix.T, column_meanings(emitter).values(), strict=True):
        part = emitter.marginal(emitter.features[meaning.features[0]])
        if meaning.parameter == "covariances":
            expected = emitter.covariances[:, *meaning.features]
        else:
            expected = part.matrix[:, part.column_names.index(meaning.parameter)]
        assert column.tolist() == expected.tolist()
