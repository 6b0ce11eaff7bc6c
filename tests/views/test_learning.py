"""The EM animation, the surface, the state diagram, and the displays of models and trainings."""

import re
import subprocess
import sys

import numpy as np
import pytest
import sympy
from hypothesis import given, settings

import hmmteach as ht
from hmmteach import examples as ex
from hmmteach import views
from hmmteach.views.drawing.lettering import plain
from hmmteach.views.drawing.scene import Text, leaves
from hmmteach.views.drawing.svg import svg
from hmmteach.views.learning.em_animation import EMAnimation
from hmmteach.views.learning.em_tables import worked_em
from hmmteach.views.player.offline import offline_player
from hmmteach.views.results.worked import as_text
from tests.needs import needs
from tests.strategies import possible_problems

ICE, DIARY = ex.ice_cream, ex.ice_cream_diary
AWKWARD = ex.umbrella.replace(states=["</script>", "50% $_&"], symbols=["<b>x</b>", "{0}"])


def random_model(J, K, end=False, **labels):
    rng = np.random.default_rng(J * K)
    tables = rng.random(J), rng.random((J, J)) ** 3, rng.random((J, K))
    return ht.HMM(*tables, end=rng.random(J) / 9 if end else None, row_sums="normalise", **labels)


def texts(scene):
    return [plain(shape.text) for shape, _, _ in leaves(scene.shapes) if isinstance(shape, Text)]


def shown(result):
    return result._repr_mimebundle_()["text/html"].rpartition("</style>")[2]


def test_eisners_published_values_are_on_show():
    animation = EMAnimation(ICE.replace(initial=[0.3, 0.7]), DIARY)
    assert {"0.060", "0.940", "0.880", "0.105", "0.092", "0.866"} <= {*texts(animation.still(1))}
    assert {"0.934", "0.066", "0.641", "0.148", "0.211", "0.534"} <= {*texts(animation.still(-1))}
    assert "0.9337" in animation.page(20, "").table


def test_the_e_frame_keeps_the_new_parameters_back():
    animation = EMAnimation(ICE, DIARY)
    e, m = texts(animation.still(0)), texts(animation.still(1))
    assert "9.93" in e and "0.677" not in e
    assert {"9.93 / 14.68", "0.677", "real gain", "lower bound"} <= {*m}
    assert len({animation.page(step, "").scene.height for step in range(len(animation))}) == 1


def test_a_count_opens_into_its_terms():
    gamma, xi = ht.smoothed(ex.clinic, "cold dizzy cold"), ht.smoothed_pairs(ex.clinic, "cold cold")
    animation = EMAnimation(ex.clinic, ["cold dizzy cold", "cold cold"])
    captions = [frame.caption_html for frame in animation.page(0, "").frames.values()]
    [emitting] = (text for text in captions if "fever emits cold" in text)
    assert f"{float(gamma[0, 1]):.3f} + {float(gamma[2, 1]):.3f} + " in emitting
    [moving] = (text for text in captions if "from healthy to fever" in text)
    assert moving.count("+") == 2 and f"+ {float(xi[0, 0, 1]):.3f} =" in moving


@pytest.mark.parametrize(
    ("model", "sequence", "options", "step", "words"),
    [
        (([1, 0], [[1, 0], [0.5, 0.5]], [[0.5] * 2] * 2), "010", {}, 1, "keeps its emission row"),
        (([0.5] * 2, [[0.5] * 2] * 2, [[0.5] * 2] * 2), "0001", {}, -1, "are identical"),
        (
            ([0.5] * 2, [[0.5] * 2] * 2, [[0.9, 0.1]] * 2),
            "0000000001",
            {"pseudocounts": {"emission": 1}},
            1,
            "ln L falls to −3.711",
        ),
    ],
)
def test_awkward_cases_are_explained(model, sequence, options, step, words):
    assert words in EMAnimation(ht.HMM(*model), sequence, **options).still(step).description


@settings(max_examples=25)
@given(possible_problems())
def test_every_frame_of_any_problem_can_be_drawn(problem):
    model, observations = problem
    animation = EMAnimation(model, [observations], 2)
    for step in range(len(animation)):
        assert "nan" not in " ".join(texts(animation.still(step)))
    assert "nan" not in offline_player(animation, "")


def test_the_diagram_reads_a_row_as_from():
    scene = views.diagram(ex.clinic)
    assert "From healthy: to healthy 0.7, to fever 0.3" in scene.description
    labels = {s.text: s for s, _, _ in leaves(scene.shapes) if isinstance(s, Text) and s.size < 13}
    assert labels["0.7"].fill == "s0" and labels["start 0.4"].x > labels["start 0.6"].x


def test_a_state_that_nearly_always_stays_does_not_show_1():
    model = ex.clinic.replace(transition=[[0.99987, 0.00013], [1e-9, 1 - 1e-9]])
    assert {"0.99987", "≈1"} <= {*texts(views.diagram(model))}


def test_results_display():
    p = sympy.Symbol("p")
    symbolic = ht.HMM([p, 1 - p], [[1 - p, p], [0.5, 0.5]], [[1, 0], [p, 1 - p]])
    assert "1 − p" in shown(symbolic)
    assert "expected count" in shown(next(ht.em_steps(symbolic, "01", exact=True)))
    assert "555/623" in shown(next(ht.em_steps(ex.clinic, "normal cold", exact=True)))
    assert "9.93 / 14.68" in shown(next(ht.em_steps(ICE, DIARY)))
    assert "Not converged" in shown(ht.baum_welch(ICE, DIARY, 3))
    assert "best of 3 runs" in shown(ht.baum_welch(ICE, DIARY, 0, restarts=2))
    assert "Converged after 2" in shown(ht.viterbi_training(ICE, DIARY))


def test_a_large_model_displays_briefly():
    model = random_model(600, 20)
    for result in (model, next(ht.em_steps(model, [[0, 1]]))):
        assert "600 states and 20 symbols" in (page := shown(result)) and len(page) < 400_000


def test_labels_stay_text():
    sequence = [list(AWKWARD.symbols) * 2]
    surface = views.likelihood_surface(AWKWARD, sequence[0], iterations=1, restarts=0)
    pages = [shown(AWKWARD), shown(next(ht.em_steps(AWKWARD, sequence)))]
    for animation in (EMAnimation(AWKWARD, sequence, 1), surface.player.animation):
        for page in animation.pages(""):
            pages += [
                shown(page.scene),
                page.table,
                *(f.caption_html for f in page.frames.values()),
            ]
    assert not any("</script>" in page or "<b>x" in page for page in pages)
    assert "&lt;/script&gt;" in pages[0]
    assert "a_</script>,50% $_&" in as_text(worked_em(AWKWARD, sequence, 1))


def test_the_worked_solution_agrees_with_hmmlearn():
    CategoricalHMM = needs("hmmlearn.hmm").CategoricalHMM
    start, peer = ex.casino.as_floats(), CategoricalHMM(2, n_iter=3, tol=0, init_params="")
    peer.startprob_, peer.transmat_, peer.emissionprob_ = map(np.array, start.parameters.values())
    peer.fit(rolls := np.array([[int(roll) - 1] for roll in ex.casino_rolls]))
    text = as_text(worked_em(ex.casino, ex.casino_rolls, 3))
    assert all(f"{b:.4f}" in text for b in peer.emissionprob_.flat)
    assert f"−{-peer.score(rolls):.4f}" in text


def test_the_animation_needs_no_widget_library():
    code = "import sys, hmmteach.views.learning.em_animation; sys.exit('ipywidgets' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0


def test_playing_with_a_view_loads_the_compiled_recursions():
    code = """if True:
        import sys, threading
        from hmmteach import examples as ex, views
        view = views.baum_welch(ex.casino, ex.casino_rolls[:90])
        view.iterations.value = 9
        [thread.join() for thread in threading.enumerate()[1:]]
        assert "numba" in sys.modules
    """
    subprocess.run([sys.executable, "-c", code], check=True)


@pytest.mark.parametrize(
    ("call", "words"),
    [
        (lambda: EMAnimation(ICE, DIARY, 0), "from 1 to 500"),
        (lambda: EMAnimation(ICE, DIARY, 501), "from 1 to 500"),
        (lambda: EMAnimation(random_model(13, 2), "01"), "up to 12 states"),
        (lambda: EMAnimation(ex.splice_site, ["AGA", "ACA"]), "Sequence 1 is impossible"),
        (lambda: views.baum_welch(ICE, DIARY, at=11), "from 1 to 10"),
        (lambda: views.baum_welch(ICE), "its observations"),
        (lambda: views.likelihood_surface(ICE, DIARY, "b(warm, 1)"), r"as in b\(cold, 1\)"),
        (lambda: views.likelihood_surface(ICE, DIARY, start=(2, 0)), "two probabilities"),
        (lambda: views.likelihood_surface(ICE, DIARY * 400), "up to 4,000 observations"),
    ],
)
def test_refusals(call, words):
    with pytest.raises(ht.InputError, match=words):
        call()


def test_the_controls_retrain():
    view = views.baum_welch(ICE, [DIARY, "113"], at="end")
    view.iterations.value, view.learn["transition"].value = 4, False
    view.pseudocount.value, view.others.value = "1/2", "113\n\n22"
    options = {"fixed": {"transition"}, "pseudocounts": 0.5}
    expected = ht.baum_welch(ICE, [DIARY, "113", "22"], 4, **options).model
    assert np.allclose(view.model.emission, expected.emission) and view.player.step == 8
    view.iterations.value = 6
    assert view.player.step == 12
    view.others.value = "113\n24"
    assert "line 2" in view.problem.html and view.problem.hiding
    with pytest.raises(ht.InputError, match="line 2"):
        view.model  # noqa: B018


def test_a_random_start_keeps_zeros_and_fixed_tables():
    view = views.baum_welch(ex.splice_site, ex.splice_site_dna, fixed={"emission"})
    view._start_at_random()
    start, old = view.inputs.model, ex.splice_site.as_floats()
    assert (start.emission == old.emission).all() and (start.transition != old.transition).any()
    assert ((start.transition == 0) == (old.transition == 0)).all()


def test_the_surface_has_two_hills():
    view = views.likelihood_surface(ICE, DIARY, "B(cold,1)", "b(hot, 1)", start=(0.5, 0.35))
    assert {round(run[-1].log_likelihood, 1) for run in view.player.animation.runs} == {
        -41.2,
        -39.0,
    }
    assert "where ln L = −41.166" in view.player.animation.still(-1).description
    view.sliders[0].value = 0.1
    assert "where ln L = −39.0" in view.player.animation.still(-1).description
    view.menus[1].value = view.menus[0].value
    assert "cannot move separately" in view.problem.html
    view.menus[1].value = ("emission", (0, 1))
    view.sliders[1].value = 0.9
    assert "share a row" in view.problem.html


@pytest.mark.parametrize("start", [(0, 0.5), (1, 0), (0.5, 0.5), (0.01, 0.99)])
@pytest.mark.parametrize(
    "axes", [("b(cold,1)", "b(hot,1)"), ("a(cold,cold)", "end(cold)"), ("pi(hot)", "a(hot,cold)")]
)
def test_the_surface_is_drawn_at_its_edges(axes, start):
    try:
        view = views.likelihood_surface(ICE, "2113", *axes, start=start, iterations=6, restarts=0)
    except ht.ImpossibleError:
        assert start in [(1, 0), (0, 0.5)]
    else:
        assert "nan" not in offline_player(view.player.animation, "")


def test_a_flat_surface():
    same = ex.umbrella.replace(emission=[[0.5, 0.5]] * 2)
    view = views.likelihood_surface(same, ex.umbrella_days, "a(rain,dry)", "a(dry,rain)")
    assert "all but stopped" in view.player.animation.still(0).description


@pytest.mark.parametrize("ends", [False, True])
def test_the_m_step_on_show_is_its_own_formula(ends):
    model = ICE if ends else ICE.replace(end=None, row_sums="normalise")
    gamma, xi = (f(model.as_floats(), DIARY) for f in (ht.smoothed, ht.smoothed_pairs))
    animation = EMAnimation(model, DIARY, 1)
    last = re.search(r"a\^\*_\{ij\} = .*\^\{(N.*?)\} \\gamma", animation.page(1, "").frames[1].rule)
    assert last[1] == ("N" if ends else "N-1")
    top, bottom = xi[:, 0, 0].sum(), gamma[: None if ends else -1, 0].sum()
    assert {f"{top:.2f} / {bottom:.2f}", f"{top / bottom:.3f}"} <= {*texts(animation.still(1))}


@pytest.mark.parametrize(
    ("model", "data"), [(ex.nile, ex.nile_flows), (ex.earthquakes, ex.earthquakes_counts)]
)
def test_a_familys_step_is_its_weighted_moments(model, data):
    x = np.array([np.nan, *data[1:]], float)
    weights = ht.smoothed(model, x)[1:, 0]
    mean = np.average(x[1:], weights=weights)
    sd = np.average((x[1:] - mean) ** 2, weights=weights) ** 0.5
    animation = EMAnimation(model, [x], 3)
    expected = [f"{weights.sum():.2f}", f"{mean:.4g}", *[f"{sd:.4g}"] * (model is ex.nile)]
    assert {*expected} <= {*texts(animation.still(1))}
    assert all(0 < animation.run.bound(t) <= animation.run.gain(t) for t in range(3))
    assert not any("nan" in svg(page.scene) + page.table for page in animation.pages(""))


def test_a_collapsed_sd_is_not_passed_off_as_a_root():
    model = ex.nile.replace(emission=ht.Gaussian([0, 50], [0.01, 9]))
    assert "its floor" in texts(EMAnimation(model, [[0, 0, 0, 48, 55]], 1).still(1))


@pytest.mark.parametrize("known", [None, {1: 0}])
@pytest.mark.parametrize(("model", "data"), [(ex.nile, ex.nile_flows[:9]), (ICE, "2113")])
def test_the_surface_is_the_likelihood(model, data, known):
    observed = model.observe(data, known and {1: model.states[0]})
    land = views.likelihood_surface(
        model, observed, iterations=1, restarts=0
    ).player.animation.landscape
    [height] = land.log_likelihoods(np.array([0.3]), np.array([0.6]))
    assert height == pytest.approx(ht.log_likelihood(land.model_at((0.3, 0.6)), observed))


def test_densities_share_out_the_histogram():
    [ax] = views.figure(views.densities(ex.nile, ex.nile_flows)).axes
    areas = [np.trapezoid(line.get_ydata(), line.get_xdata()) for line in ax.lines]
    assert np.allclose(areas, ht.posterior(ex.nile, ex.nile_flows).mean(axis=0), atol=0.005)
    assert "P(path" not in shown(ht.viterbi(ex.nile, ex.nile_flows))


def test_the_comparison_marks_what_each_criterion_prefers():
    comparison = ht.compare_states(ex.earthquakes_counts, [1, 2, 3], "poisson")
    _, two, three = (candidate.training for candidate in comparison.candidates)
    assert all(f"<b>{score:.1f}</b>" in shown(comparison) for score in (two.bic, three.aic))
    assert len(views.figure(comparison).axes) == 3


def test_a_view_keeps_its_notation():
    view = views.baum_welch(ICE, "213", notation={"first": 1, "time": "t", "likelihood": "Z"})
    view.iterations.value = 3
    page = view.player.animation.page(0, "")
    assert "ln <i>Z</i>" in page.frames[0].caption_html and r"\gamma_{1}" in page.frames[0].rule
    assert '<th scope="row">3</th>' in page.table and '<th scope="row">0</th>' not in page.table
    beliefs = views.beliefs(view, "hot", notation="rabiner")
    view.inputs.set(ICE, "2133")
    [ax] = views.figure(beliefs).axes
    assert list(ax.lines[0].get_xdata()) == [1, 2, 3, 4] and ax.get_xlabel() == "position t"
    assert "t = 1" in texts(views.compare_paths(ICE, "2", mine=["hot"], notation="rabiner"))


def test_a_plain_chain_shows_no_emissions():
    chain = ht.HMM([1, 0], [[0.9, 0.1], [0.5, 0.5]], "states", states=["sunny", "rainy"])
    assert "emits" not in shown(chain) and "emits" in shown(ex.clinic)
