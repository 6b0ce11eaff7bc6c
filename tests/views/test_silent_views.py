"""The players, EM's views and the diagram of models with silent states, against listed paths."""

import itertools
import re
from collections import Counter
from fractions import Fraction

import pytest
import sympy
from hypothesis import given, settings

import hmmteach as ht
from hmmteach import views
from hmmteach.bio import textbook_profile
from hmmteach.views.drawing.scene import Box, leaves
from hmmteach.views.learning.em_animation import EMAnimation
from hmmteach.views.learning.em_tables import step_table, worked_em
from hmmteach.views.player.offline import offline_player
from hmmteach.views.results.worked import as_text, worked_solution
from hmmteach.views.trellis.algorithms import ANIMATIONS, window
from tests.core.test_silent_states import SHARED_ROW, TWO_ROUTES, listed, problems
from tests.views.test_learning import shown, texts
from tests.views.test_trellis import check_arithmetic, frames, printed_results, words

SWEEPS = ["forward", "backward", "viterbi"]
PROFILE = textbook_profile(["AC-G", "A--G", "ACTG", "-C-G"]).model
LOOP = ht.HMM(
    transition={"X": {"D": 1}, "D": {"E": 0.5, "X": 0.5}, "E": {"D": 0.5, "X": 0.5}},
    initial={"X": 1},
    emission={"X": {"a": 1}},
    silent=["D", "E"],
)


def cells_of(model, route):
    """The (n, state) of each visit, where n is the position of the last symbol so far."""
    n = -1
    for state in route:
        if state not in model.silent:
            n += 1
        yield n, state


def best_path_named(animation):
    caption = frames(animation, animation.readings[0])[len(animation) - 1].caption_html
    return tuple(re.search(r"The best path[a-z ]*: (.*?)\.", words(caption))[1].split(" → "))


@pytest.mark.parametrize("algorithm", SWEEPS)
@settings(max_examples=25)
@given(problems())
def test_every_formula_comes_to_its_result_and_the_total_is_that_of_the_routes(algorithm, problem):
    probabilities = listed(*problem).values()
    name, total = ("P*", max) if algorithm == "viterbi" else ("L", sum)
    for silent_rows in (True, False):
        animation = ANIMATIONS[algorithm](*problem, silent_rows=silent_rows)
        check_arithmetic(animation)
        shown_total = printed_results(animation, "fractions")[name]
        assert shown_total == pytest.approx(float(total(probabilities)), rel=1e-3)


@settings(max_examples=40)
@given(problems())
def test_alpha_times_beta_is_the_sum_of_the_routes_through_a_cell(problem):
    model, o = problem
    through = Counter()
    for route, probability in listed(model, o).items():
        for cell in cells_of(model, route):
            through[cell] += probability
    forward, backward = (ANIMATIONS[name](model, o) for name in ("forward", "backward"))
    alpha = forward.writers["fractions"].sweeps.table("forward")
    beta = backward.writers["fractions"].sweeps.table("backward")
    for column, row in itertools.product(range(forward.N + 1), range(forward.J)):
        cell = column - forward.sweeps.first_emission, forward.sweeps.labels[row]
        assert alpha[column, row] * beta[column, row] == through[cell]


@pytest.mark.parametrize("algorithm", ["forward", "backward"])
@settings(max_examples=25)
@given(problems())
def test_a_cell_is_the_sum_of_the_routes_that_it_lists(algorithm, problem):
    for step, frame in frames(ANIMATIONS[algorithm](*problem), "fractions").items():
        assert all(parent < step for parent in frame.parents)
        values = re.findall("<td>(.*?)</td>", frame.detail)
        if values and "≈" not in frame.caption_html + frame.detail:
            assert sum(map(Fraction, values)) == Fraction(frame.quiz.value)


@settings(max_examples=40)
@given(problems())
def test_the_backtrack_finds_the_best_routes(problem):
    model, o = problem
    routes = listed(model, o)
    best = {route for route, probability in routes.items() if probability == max(routes.values())}
    for silent_rows in (False, True):
        animation = ANIMATIONS["viterbi"](model, o, silent_rows=silent_rows)
        chosen = tuple(animation.sweeps.labels[row] for row in animation.path)
        route = model.chain.labels(animation.sweeps.best_route(model))
        assert route in best
        assert [s for s in route if s in animation.sweeps.labels] == list(chosen)
        if len(route) <= 8:
            assert best_path_named(animation) == route
    if animation.sweeps.silent_rows:
        assert len(animation.sweeps.best) == min(21, len(best))


@pytest.mark.parametrize("silent_rows", [None, False])
def test_the_best_single_route_beats_a_larger_sum(silent_rows):
    animation = views.viterbi(TWO_ROUTES, "a", silent_rows=silent_rows).player.animation
    assert best_path_named(animation) == ("begin", "Y", "end")
    assert printed_results(animation)["δ_0(X)"] == 0.3


def test_a_silent_cell_takes_its_terms_from_its_own_column():
    animation = ANIMATIONS["forward"](SHARED_ROW, "ax", notation="durbin")
    row = animation.sweeps.labels.index
    frame = frames(animation, "decimals")[animation.frame_of(1, row("D"))]
    assert words(frame.caption_html) == "f_D(1) = 0.5 · 1 + 0 · 1 = 0.5"
    assert frame.parents == [animation.frame_of(1, row("A"))]
    assert "positions 0 to 2" in animation.still().description
    aside = animation.page(0, "decimals").aside
    for frame in frames(animation, "decimals").values():
        assert all(f'data-key="{key}"' in aside for key, _, _ in frame.lit)


def test_silent_rows_are_the_default_wherever_they_can_be_drawn():
    def has_rows(view):
        return bool(view.player.animation.sweeps.silent_rows)

    assert has_rows(views.forward(PROFILE, "AG"))
    assert not has_rows(views.forward(PROFILE, "AG", reading="normalised"))
    endless = ht.HMM({"D": 1}, {"X": {"D": 1}, "D": {"X": 1}}, {"X": {"a": 1}}, silent=["D"])
    assert has_rows(views.forward(endless, "aa"))
    assert not has_rows(views.forward(endless, "aa", function=lambda *_: None))
    assert not has_rows(views.posterior(PROFILE, "AG"))
    folded = views.forward(LOOP, "aa")
    assert not has_rows(folded)
    assert (
        "Silent states have no rows here (D and E)" in folded.player.animation.still(0).description
    )
    with pytest.raises(ht.InputError, match="form a loop"):
        views.forward(LOOP, "aa", silent_rows=True)
    with pytest.raises(ht.InputError, match="cannot have rows"):
        views.posterior(PROFILE, "AG", silent_rows=True)


@pytest.mark.parametrize("algorithm", SWEEPS)
def test_pages_drafts_and_stills_of_a_long_trellis(algorithm):
    view = getattr(views, algorithm)(PROFILE, "ACGT" * 9, at=20, origin=5)
    animation = view.player.animation
    assert animation.column_of(view.player.step) == 16
    assert sorted(frames(animation, "logs")) == list(range(len(animation)))
    for step in (*range(0, len(animation), 41), len(animation) - 1):
        draft, page = animation.draft(step, "logs"), animation.page(step, "logs")
        assert draft.frames[step] == page.frames[step]._replace(detail="")
        assert animation.still(step).width < 1100


@pytest.mark.parametrize("algorithm", SWEEPS)
def test_numbers_known_states_and_missing_values_beside_silent_rows(algorithm):
    model = SHARED_ROW.replace(emission=ht.Poisson([1, 5, 2, 9]))
    observed = model.observe([3, None], known={0: "B"})
    animation = ANIMATIONS[algorithm](model, observed)
    check_arithmetic(animation)
    assert "nan" not in offline_player(animation, "decimals")
    if algorithm != "viterbi":
        expected = float(ht.likelihood(model, observed))
        assert printed_results(animation)["L"] == pytest.approx(expected, rel=1e-3)


@pytest.mark.parametrize("algorithm", ["forward", "backward"])
def test_sympy_symbols_and_impossible_sequences(algorithm):
    p = sympy.Symbol("p")
    moves = {"X": {"X": p, "D": 1 - p}, "D": {"X": 1}}
    model = ht.HMM({"D": 1}, moves, {"X": {"a": 1}}, silent=["D"])
    captions = [
        f.caption_html for f in frames(ANIMATIONS[algorithm](model, "aa"), "symbols").values()
    ]
    assert "(1 − p)" in "".join(captions)
    assert "position 1" in ANIMATIONS[algorithm](SHARED_ROW, "aa").still().description


def test_a_window_names_the_silent_states_on_its_stretch():
    animation = window("viterbi", SHARED_ROW, "ax", range(2), 0)
    assert best_path_named(animation) == ("A", "D", "X")


def test_em_shows_the_counts_of_the_listed_routes():
    uses = Counter()
    routes = listed(PROFILE, "AG")
    for route, probability in routes.items():
        for i, j in itertools.pairwise(route):
            uses[f"a_{i},{j}"] += probability / sum(routes.values())
    table = step_table(next(ht.em_steps(PROFILE, ["AG"], exact=True)))
    names = [words(row[0]) for row in table.rows]
    moves = [name for name in names if name.startswith("a_")]
    assert set(uses) <= set(moves) and not any(name.startswith(("π", "end")) for name in names)
    table = step_table(next(ht.em_steps(PROFILE, ["AG"])))
    for name, _, count, *_ in table.rows:
        if words(name) in moves and "×" not in count:
            assert float(count) == pytest.approx(float(uses[words(name)]), abs=1e-4)


def test_em_keeps_a_shared_row_shared():
    animation = EMAnimation(SHARED_ROW, ["ax", "by"], 1)
    assert {"D", "begin", "silent", "1.00 / 2.00"} <= {*texts(animation.still(1))}
    captions = " ".join(
        words(frame.caption_html) for frame in animation.page(1, "").frames.values()
    )
    assert "a_D,X was 0.7000, and becomes 1.000 / 2.000 = 0.5000" in captions
    assert "moves from D to X is 1.000" in captions
    assert "D (silent)" in as_text(worked_em(SHARED_ROW, ["ax", "by"], 1))


def test_to_fix_the_start_fixes_the_begin_row():
    view = views.baum_welch(SHARED_ROW, ["ax", "ay"], 1, fixed={"initial"})
    table = step_table(view.player.animation.run.steps[0])
    arithmetic = {words(row[0]): row[3] for row in table.rows}
    assert arithmetic["a_begin,A"] == "fixed" and arithmetic["a_D,X"] != "fixed"
    view._start_at_random()
    assert view.inputs.model.silent == SHARED_ROW.silent


def test_a_silent_states_move_can_be_an_axis_of_the_surface():
    view = views.likelihood_surface(PROFILE, "AG", "a(D1, M2)", "a(begin, D1)", restarts=0)
    assert "a_D1,M2 and a_begin,D1" in re.sub("[{}]", "", view.still().description)


@pytest.mark.parametrize("model", [TWO_ROUTES, SHARED_ROW, PROFILE, LOOP])
def test_the_diagram_dashes_the_silent_states(model):
    scene = views.diagram(model)
    dashed = [s for s, _, _ in leaves(scene.shapes) if isinstance(s, Box) and s.dashed]
    assert len(dashed) == len(model.silent) + 1  # and one in the key
    assert {*model.chain.states} <= {*texts(scene)}


def test_a_model_displays_the_books_own_parameters():
    assert "From D: to X 0.7, to Y 0.3" in views.diagram(SHARED_ROW).description
    assert ">D<" in shown(SHARED_ROW) and ">begin<" in shown(SHARED_ROW)
    large = textbook_profile(["ACGTAC", "AC-TAC", "ACGT-C"]).model
    assert "<small>silent</small>" in shown(large)
    assert "(D2)" in texts(views.diagram(large))


@settings(max_examples=25)
@given(problems())
def test_any_model_with_silent_states_can_be_drawn(problem):
    model, o = problem
    assert "nan" not in " ".join(texts(views.diagram(model))) and shown(model)
    assert "nan" not in offline_player(EMAnimation(model, [o], 1), "")
    check_arithmetic(ANIMATIONS["posterior"](model, o))


def test_the_limit_on_rows_lets_in_the_profiles_that_books_print():
    def profile(columns):
        return textbook_profile(["A" * columns], pseudocount=1).model.as_floats()

    assert "D11" in ANIMATIONS["viterbi"](profile(11), profile(11).observe("AC")).sweeps.labels
    with pytest.raises(ht.InputError, match="37 rows, and the limit is 36"):
        views.viterbi(profile(12), "AC", silent_rows=True)


@pytest.mark.parametrize("algorithm", SWEEPS)
@settings(max_examples=25)
@given(problems())
def test_a_worked_table_has_the_cells_of_the_player(algorithm, problem):
    table, *sentences = worked_solution(*problem, algorithm, "fractions")
    animation = ANIMATIONS[algorithm](*problem)
    writer = animation.writers["fractions"]
    header, rows = writer.table(animation.tables(writer), range(animation.N + 1))
    assert table.header[: len(header)] == header
    assert [row[: len(header)] for row in table.rows] == rows
    assert ("emits nothing" in as_text(sentences)) == bool(animation.sweeps.silent_rows)


def test_a_worked_path_passes_through_its_delete_states():
    table, *sentences = worked_solution(PROFILE, "AG", "viterbi")
    assert [row[-1] for row in table.rows] == ["–", "M1 D2", "M3"]
    headings = [as_text([heading]) for heading in table.header]
    assert table.rows[-1][headings.index("ψ_n(M3)")] == "D2"
    assert "Best path: M1 D2 M3" in sentences


@pytest.mark.parametrize(
    ("model", "o", "algorithm", "reading", "routes"),
    [
        (LOOP, "aa", "forward", None, "the sum"),
        (LOOP, "aa", "viterbi", None, "the best"),
        (PROFILE, "AG", "backward", "normalised", "the sum"),
        (PROFILE, "AG", "posterior", None, "the sum"),
    ],
)
def test_a_worked_table_without_silent_cells_says_so(model, o, algorithm, reading, routes):
    table, note, *_ = worked_solution(model, o, algorithm, reading)
    assert len(table.rows) == len(o)
    assert f"Each move stands for {routes} of its routes" in note
