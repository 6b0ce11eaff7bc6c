"""What the trellis animations say and how they are laid out, without a browser."""

import math
import re
from fractions import Fraction

import numpy as np
import pytest
import sympy
from hypothesis import given, settings
from markupsafe import Markup

import hmmteach as ht
from hmmteach import examples, views
from hmmteach.notation.numerals import from_log
from hmmteach.training.entries import with_entry
from hmmteach.views.display import mimebundle
from hmmteach.views.drawing.lettering import plain
from hmmteach.views.drawing.scene import Text, leaves
from hmmteach.views.trellis.algorithms import ANIMATIONS, window
from tests.strategies import possible_problems


def frames(animation, reading):
    pages = animation.pages(reading)
    return {step: f for page in pages for step, f in page.frames.items() if not f.spare}


def words(html):
    return plain(Markup(re.sub("<small>.*?</small>", "", html)))


def worked_out(text):
    """Evaluate a printed formula, which the animation itself made, as Python."""
    text = (
        re.sub(r"×10\^", "e", re.sub(r"(?<=\d),(?=\d)", "", text))
        .replace("−", "-")
        .replace("∞", "inf")
        .replace("≈", "")
    )
    text = re.sub(r"(\d+/\d+)", r"(\1)", text).replace("max {", "max(-inf,")
    text = text.translate(str.maketrans("[]}·÷", "())*/"))

    def ln(value):
        return math.log(value) if value else -math.inf

    text = re.sub(r"(2|10)\^", r"\1**", text).replace("log₂", "log2").replace("log₁₀", "log10")
    logs = {f"log{base}": lambda value, base=base: ln(value) / ln(base) for base in (2, 10)}
    return eval(text, {**logs, "ln": ln, "exp": math.exp, "inf": math.inf})


def printed_results(animation, reading="decimals"):
    """The value that each caption gives to each name."""
    captions = "".join(frame.caption_html for frame in frames(animation, reading).values())
    lines = (words(line).split(" = ") for line in re.findall('"hmm-sum">(.*?)</p>', captions))
    numbers = (line for line in lines if not line[0].startswith(("j*", "ψ")))
    return {name: worked_out(rest[-1]) for name, *rest in numbers}


@pytest.mark.parametrize("algorithm", ANIMATIONS)
@settings(max_examples=15)
@given(possible_problems(longest=4))
def test_every_printed_formula_comes_to_its_printed_result(algorithm, problem):
    check_arithmetic(ANIMATIONS[algorithm](*problem))


def check_arithmetic(animation):
    checked = 0
    for reading in set(animation.readings) - {"symbols"}:
        played = frames(animation, reading)
        assert sorted(played) == list(range(len(animation)))
        for frame in played.values():
            for line in re.findall('<p class="hmm-sum">(.*?)</p>', frame.caption_html):
                name, working, *result = words(line).split(" = ")
                if result and not name.startswith("j*"):
                    tolerance = {"abs": 0.004} if "log" in reading else {"rel": 0.003, "abs": 0}
                    assert worked_out(working) == pytest.approx(worked_out(result[0]), **tolerance)
                    checked += 1
    assert checked


@pytest.mark.parametrize("algorithm", ["forward", "backward"])
@settings(max_examples=15)
@given(possible_problems(longest=3))
def test_a_cell_is_the_sum_of_the_paths_that_it_lists(algorithm, problem):
    for frame in frames(ANIMATIONS[algorithm](*problem), "fractions").values():
        if listed := re.findall("<td>(.*?)</td>", frame.detail):
            assert sum(map(Fraction, listed)) == Fraction(frame.quiz.value)


def test_a_term_lights_its_edge_and_its_entry():
    frame = frames(ANIMATIONS["forward"](examples.clinic, "normal cold"), "decimals")[4]
    assert words(frame.caption_html) == "α_1(fever) = [ 0.3 · 0.3 + 0.04 · 0.6 ] · 0.3 = 0.0342"
    assert [(entry, term) for entry, _, term in frame.lit] == [
        ("a0_1", "1:0"),
        ("a1_1", "1:1"),
        ("b1_1", "1b"),
    ]
    assert [edge.key for edge in frame.overlay] == ["1:0", "1:1"]


@pytest.mark.parametrize("algorithm", ANIMATIONS)
def test_pages_of_a_long_animation_play_every_frame(algorithm):
    animation = ANIMATIONS[algorithm](examples.casino, examples.casino_rolls[:130])
    assert sorted(frames(animation, "logs")) == list(range(len(animation)))


@pytest.mark.parametrize("algorithm", ANIMATIONS)
def test_a_draft_plays_its_frame_as_the_page_does(algorithm):
    animation = ANIMATIONS[algorithm](examples.casino, examples.casino_rolls[:70])
    for step in (*range(0, len(animation), 23), len(animation) - 1):
        draft, page = animation.draft(step, "decimals"), animation.page(step, "decimals")
        assert draft.frames[step] == page.frames[step]._replace(detail="")
        assert all(shape in page.scene.shapes for shape in draft.scene.shapes)


def test_nothing_shows_as_zero_through_underflow():
    model = ht.HMM([0.5, 0.5], [[0.5, 0.5]] * 2, [[0.25] * 4] * 2, symbols="ACGT")
    assert "= 5.808×10^−362" in ANIMATIONS["forward"](model, "ACGT" * 150).still().description
    *_, last = ht.forward_steps(model.as_floats(), "ACGT" * 150)
    assert "2.904×10<sup>−362</sup>" in mimebundle(last)["text/html"]
    assert from_log(math.log(9.99996e-7)) == "1×10<sup>−6</sup>"


def test_ties_and_impossibilities_are_said():
    tied = ANIMATIONS["viterbi"](examples.ice_cream, examples.ice_cream_diary)
    assert "2 paths tie" in tied.still().description
    model = ht.HMM([0.4, 0.3, 0.3], [[1, 0, 0], [0, 0, 1], [0, 0, 1]], [[1]] * 3)
    assert "impossible" in ANIMATIONS["posterior"](model, "00").still().description
    assert "impossible" in mimebundle(ht.posterior_decoding(model, "00"))["text/html"]
    assert (
        "position 1"
        in ANIMATIONS["backward"](ht.HMM([1], [[1]], [[1, 0]]), "01").still().description
    )


@pytest.mark.parametrize("algorithm", ["forward", "backward", "posterior"])
def test_a_symbolic_model_reads_as_its_expressions(algorithm):
    p = sympy.Symbol("p")
    model = ht.HMM([1, 0], [[1 - p, p], [0.5, 0.5]], [[1, 0], [0.5, 0.5]])
    view = getattr(views, algorithm)(model, "0101")
    assert any(
        "(1 − p)" in frame.caption_html
        for frame in frames(view.player.animation, "symbols").values()
    )


def test_a_slider_rescales_the_rest_of_its_row():
    changed = with_entry(examples.ice_cream, ("transition", (0, 0)), 0.5)
    assert [*changed.transition[0], changed.end[0]] == [0.5, 0.25, 0.25]
    assert changed.transition[1].tolist() == examples.ice_cream.transition[1].tolist()


def test_a_view_can_follow_another():
    leader = views.forward(examples.casino, "66")
    follower = views.viterbi(leader)
    leader.controls.text.value = "123"
    assert follower.player.animation.observed.labels == list("123")


def test_a_trellis_past_its_limit_is_refused():
    with pytest.raises(ht.InputError, match="up to 200,000 observations"):
        views.forward(examples.casino, "6" * 200_001)


def test_a_table_can_follow_a_view_too():
    leader = views.forward(examples.casino, "66")
    follower = views.solution(leader, "viterbi")
    leader.controls.text.value = "123"
    assert "Best path: fair fair fair" in follower.canvas.html


@pytest.mark.parametrize("symbols", [["the", ",", "a dog"], ["a", ",", ";"], ["x;", "y,", "z"]])
def test_the_observations_box_reads_back_what_it_shows(symbols):
    view = views.forward(examples.clinic.replace(symbols=symbols), [*symbols, symbols[0]])
    view.controls.slider.value = 0.2
    assert view.inputs.observed.labels == [*symbols, symbols[0]]


def large_problem(seed, J=30, end=False):
    rng = np.random.default_rng(seed)
    rows = rng.dirichlet(np.full(J + end, 0.1), J) * (rng.random((J, J + end)) < 0.7)
    rows[:, J:] += 0.01
    rows /= rows.sum(axis=1, keepdims=True)
    tables = rng.dirichlet(np.ones(J)), rows[:, :J], rng.dirichlet(np.ones(3), J)
    return ht.HMM(*tables, end=rows[:, J] if end else None), rng.integers(0, 3, 40)


@pytest.mark.parametrize("algorithm", ANIMATIONS)
@pytest.mark.parametrize("columns", [range(5), range(17, 22), range(35, 40), range(9, 10)])
@pytest.mark.parametrize(("J", "end"), [(3, True), (30, False), (30, True)])
def test_a_window_shows_the_whole_sequences_numbers(algorithm, columns, J, end):
    model, o = large_problem(columns.start, J, end)
    animation = window(algorithm, model, o, columns, at := columns[len(columns) // 2])
    if len(columns) > 1:
        check_arithmetic(animation)
    if algorithm == "posterior":
        letter, truth = "γ", ht.smoothed(model, o)
    else:
        steps = sorted(getattr(ht, f"{algorithm}_steps")(model, o), key=lambda step: step.n)
        letter = {"forward": "α", "backward": "β", "viterbi": "δ"}[algorithm]
        truth = np.array([step.values for step in steps])
    shown, kept = printed_results(animation), animation.sweeps.states
    others = np.setdiff1d(range(J), kept)
    assert animation.hidden == len(others) and (len(others) > 0) == (J > 10)
    for n in columns:
        expected = {j: truth[n, j] for j in kept}
        if len(others) and algorithm != "backward":
            gather = max if algorithm == "viterbi" else sum
            expected[f"{len(others)} other states"] = gather(truth[n, others])
        for state, value in expected.items():
            assert shown[f"{letter}_{n}({state})"] == pytest.approx(value, rel=6e-4, abs=0)
    if algorithm == "viterbi":
        best = ht.viterbi(model, o)
        assert [kept[row] for row in animation.path] == best.indices[columns].tolist()
        assert shown["P*"] == pytest.approx(math.exp(best.log_probability), rel=6e-4, abs=0)
    else:
        assert shown["L"] == pytest.approx(ht.likelihood(model, o), rel=6e-4, abs=0)
    assert algorithm == "backward" or truth[at].argmax() in kept
    assert animation.column_of(animation.opening) == at - columns.start


@pytest.mark.parametrize("algorithm", ANIMATIONS)
def test_counts_measurements_and_known_states_are_worked_like_symbols(algorithm):
    for model, o, known in [
        (examples.earthquakes, [13, None, 30], {2: "quiet"}),
        (examples.nile, [1120, 813.5, None, 990], None),
        (examples.ice_cream, "2?3", {1: "cold"}),
    ]:
        animation = ANIMATIONS[algorithm](model, observed := model.observe(o, known))
        check_arithmetic(animation)
        total = (
            math.exp(ht.viterbi(model, observed).log_probability)
            if algorithm == "viterbi"
            else sum(path.probability for path in ht.enumerate_paths(model, observed))
        )
        shown = printed_results(animation)["P*" if algorithm == "viterbi" else "L"]
        assert shown == pytest.approx(float(total), rel=6e-4, abs=0)


@pytest.mark.parametrize("algorithm", ANIMATIONS)
def test_a_density_is_never_called_a_probability(algorithm):
    narrow = examples.nile.replace(emission=ht.Gaussian(means=[0, 1], sds=[0.01, 0.02]))
    animation = ANIMATIONS[algorithm](narrow, [0.001, 1.01, 10, 0])  # 10 is 1,000 sds out
    for reading in animation.readings:
        [page] = animation.pages(reading)
        texts = [text.text for text, *_ in leaves(page.inset.shapes) if isinstance(text, Text)]
        texts += [frame.caption_html + frame.detail for frame in page.frames.values()]
        assert not re.search("probabilit|nan", " ".join(texts), re.IGNORECASE)
        assert "10 is off the scale" in texts


def test_the_density_is_read_off_at_the_observation():
    [page] = ANIMATIONS["forward"](examples.nile, [1100, 800]).pages("decimals")
    marks = {group.key: group.shapes[0].shapes[-1] for group in page.inset.shapes if group.key}
    assert [key for key, *_ in page.frames[4].lit][-1] == "density1_1"
    assert marks["density1_1"].x < marks["density0_0"].x  # each is at its state's peak
    assert marks["density1_1"].y == pytest.approx(marks["density0_0"].y)
    assert marks["density1_0"].y > marks["density1_1"].y
    assert words(page.frames[4].quiz.given) == "b_low(800) = 0.00266"


def test_logarithms_to_base_2_are_the_published_ones():
    # Borodovsky and Ekisheva, Problems and Solutions in Biological Sequence Analysis.
    view = views.viterbi(examples.gc_content, "GGCACTGAA", base=2)
    shown = printed_results(view.player.animation, view.player.reading)
    assert shown["log_2 δ_1(high)"] == pytest.approx(-5.47, abs=0.01)
    assert shown["log_2 P*"] == pytest.approx(-24.49, abs=0.01)
    with pytest.raises(ht.InputError, match="2, 'e' or 10"):
        views.viterbi(examples.gc_content, "G", base=3)


@pytest.mark.parametrize("algorithm", ANIMATIONS)
def test_a_player_keeps_its_notation_everywhere(algorithm):
    view = getattr(views, algorithm)(examples.clinic, "normal cold", notation="durbin")
    view.controls.text.value = "cold dizzy"
    page = str(view.offline()) + view.still().description + str(view.controls.menu.options)
    assert not re.search("[αβγδψξ]", page)
    assert "positions 1 to 2" in page


def test_retyping_keeps_the_step_and_the_reading():
    view = views.forward(examples.casino, "66166", reading="fractions")
    view.player.step = 9
    for text in ("", "1", "12", "12x", "123", "1" * 200, "12345"):
        view.controls.text.value = text
    assert (view.player.step, view.player.reading) == (9, "fractions")


def test_a_typo_withdraws_the_results_and_loses_nothing():
    view = views.forward(examples.clinic, "normal cold")
    follower = views.viterbi(view)
    view.controls.text.value = "normal col"
    view.controls.slider.value = 0.3
    view.controls.choose("b0_1")
    assert view.problem.hiding and follower.problem.hiding
    assert view.controls.text.value == "normal col"
    with pytest.raises(ht.InputError, match="'col'"):
        view.still()
    view.controls.text.value = "normal dizzy"
    assert not view.problem.hiding and not follower.problem.hiding
    assert follower.player.animation.model.transition[0, 0] == Fraction(3, 10)
    assert view.controls.slider.value == 0.4


def test_a_familys_parameter_slides_and_known_states_stay():
    view = views.posterior(examples.nile, [1120, 813.5, 990], known={1: "high"})
    view.controls.choose("sds1")
    view.controls.slider.value = 0.0
    assert "sd is more than 0" in view.problem.html
    view.controls.slider.value = 40.0
    view.controls.text.value += " 700"
    assert view.inputs.model.emission.sds.tolist() == [150, 40]
    assert view.inputs.observed.labels == [1120, 813.5, 990, 700]
    assert view.inputs.observed.known.tolist() == [-1, 0, -1, -1]


def test_a_still_of_a_long_sequence_fits_a_page_and_says_what_it_shows():
    animation = ANIMATIONS["forward"](examples.casino, examples.casino_rolls[:120])
    for step in (0, 101, -1):
        still = animation.still(step)
        texts = [text.text for text, *_ in leaves(still.shapes) if isinstance(text, Text)]
        assert still.width < 1000 and "out of 0 to 119" in texts[-1]


def test_another_model_leaves_the_typing_alone_and_reset_undoes_both():
    view = views.forward(examples.clinic, "normal cold")
    view.controls.text.value = "Dizzy  cold "
    view.inputs.set(examples.clinic.replace(initial=[1, 0]), view.inputs.observed)
    assert view.controls.text.value == "Dizzy  cold "
    view.controls.text.value = "diz"
    view.controls._reset()
    assert (view.controls.text.value, view.problem.hiding) == ("normal, cold", False)
    assert view.player.animation.model == examples.clinic
