"""However long the sequence, a picture shows every state and the extreme values."""

import re

import numpy as np
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st
from matplotlib.backends.backend_agg import FigureCanvasAgg

import hmmteach as ht
from hmmteach import views
from hmmteach.sampling import Sample
from hmmteach.views.display import drawn, load_views_of, picture
from hmmteach.views.drawing.chart import Chart, limits_around
from hmmteach.views.drawing.figure import image
from hmmteach.views.drawing.palette import print_colour
from hmmteach.views.drawing.scene import Area, Box, Line, leaves, strokes
from hmmteach.views.drawing.series import MOST_DOTS, MOST_DRAWN
from hmmteach.views.drawing.thinning import BIN_WIDTH, Bins
from hmmteach.views.drawing.tikz import tikz
from hmmteach.views.genome.track_scene import POSTERIOR_HEIGHT
from hmmteach.views.learning.em_pictures import StateLanes
from hmmteach.views.learning.em_run import EMRun
from hmmteach.views.trellis.overview import HEIGHT, coloured_strip

MILLION = 1_000_000
STORMS = {
    "states": ["calm", "storm"],
    "initial": [0.5, 0.5],
    "transition": [[0.999, 0.001], [0.5, 0.5]],
}
MEASURED = ht.HMM(**STORMS, emission=ht.Gaussian([0, 30], [1, 1]))
SPELT = ht.HMM(**STORMS, symbols="ab", emission=[[1, 0], [0, 1]])
QUICK = settings(max_examples=12, deadline=None, derandomize=True)


def one_storm(length, n):
    values = np.random.default_rng(0).normal(size=length)
    values[n] = 30
    return values


@st.composite
def episodes(draw):
    length = draw(st.integers(2, 30_000))
    return length, draw(st.integers(0, length - 1))


def charts_of(result):
    load_views_of(result)
    return picture(result).charts(range(picture(result).length))


def drawn_in(shapes, colour, kind):
    found = (shape for shape, _, _ in leaves(shapes) if isinstance(shape, kind))
    return [one for one in found if colour == (one.stroke if isinstance(one, Line) else one.fill)]


def corners(shapes):
    return np.array([point for shape in shapes for point in shape.points if point])


@QUICK
@given(episodes())
@example((MILLION, 0))
@example((MILLION, 654_321))
@example((MILLION, MILLION - 1))
def test_a_certain_episode_of_one_step_shows_at_1(episode):
    length, n = episode
    values = one_storm(length, n)
    _, chart = charts_of(views.beliefs(MEASURED, values, "storm"))
    for colour in ("s1", "muted"):  # smoothed and filtered
        points = corners(drawn_in(chart.shapes, colour, Line))
        assert points[points[:, 1].argmin()] == pytest.approx([chart.x(n), chart.y(1)])
        assert len(points) <= MOST_DRAWN + 2
    _, chart = charts_of(views.beliefs(MEASURED, values, "calm", show="smoothed"))
    assert corners(drawn_in(chart.shapes, "s0", Line))[:, 1].max() == pytest.approx(chart.y(0))

    data, lanes = charts_of(ht.viterbi(MEASURED, values))
    [dot] = drawn_in(data.shapes, "s1", Box)
    assert (dot.x + dot.radius, dot.y + dot.radius) == pytest.approx((data.x(n), data.y(30)))
    xs = corners(drawn_in(lanes.shapes, "s1", Area))[:, 0]
    assert xs.min() <= lanes.x(n) <= xs.max() and np.ptp(xs) >= BIN_WIDTH - 1e-9


@QUICK
@given(episodes())
@example((MILLION, 654_321))
def test_tracks_keep_both_an_episode_and_the_gap_that_it_leaves(episode):
    length, n = episode
    scene = views.tracks(SPELT, "a" * n + "b" + "a" * (length - n - 1)).still()
    highs, _, path_highs, _ = drawn_in(scene.shapes, "s1", Area)
    for bars in (highs, path_highs):
        points = corners([bars])
        assert np.ptp(points[points[:, 1] == points[:, 1].min(), 0]) >= 1
    assert corners([highs])[:, 1].min() == 0
    _, _, _, calm_lows, _, _ = drawn_in(scene.shapes, "s0", Area)
    assert corners([calm_lows])[1:-1, 1].max() == POSTERIOR_HEIGHT or n in (0, length - 1)


def test_the_players_keep_an_episode():
    run = EMRun(MEASURED, one_storm(50_000, 777), 1)
    lanes = StateLanes(run, 570)
    [curve] = drawn_in(lanes.scene(0, [], "").shapes, "s1", Line)
    assert corners([curve])[:, 1].min() == pytest.approx(lanes.y(1, 1))
    _, band = coloured_strip(run.gamma(0), Bins(50_000, 300)).shapes
    assert corners([band])[:, 1].min() == pytest.approx(HEIGHT / 2)  # an equal part for each state


@QUICK
@given(st.integers(0, 999), st.sampled_from([MOST_DOTS, MOST_DOTS + 1, 100_000]), st.booleans())
def test_a_crowd_of_dots_covers_every_point_and_keeps_the_extremes(seed, count, are_counts):
    rng = np.random.default_rng(seed)
    xs, ys = rng.standard_t(3, (2, count))
    if are_counts:
        ys = rng.poisson(3, count)
    chart = Chart(limits_around(xs), limits_around(ys))
    chart.dots([*xs, np.nan, 0], [*ys, 0, np.nan], radius=2)
    shapes = chart.shapes[0].in_pixels()
    if count <= MOST_DOTS:
        assert len(shapes) == count
        return
    ends = np.array(strokes(shapes[0].points))  # [stroke, end, x or y]
    points = np.array(chart.points(xs, ys))
    assert len(ends) < 2_000
    assert ends[..., 1].min() == pytest.approx(points[:, 1].min(), abs=0.06)
    assert ends[..., 1].max() == pytest.approx(points[:, 1].max(), abs=0.06)
    outliers = points[np.argsort(-np.hypot(xs, ys))[:300]][:, np.newaxis]
    distances = np.abs(outliers - outliers.clip(ends.min(axis=1), ends.max(axis=1))).max(axis=2)
    assert distances.min(axis=1).max() <= BIN_WIDTH / 2


@QUICK
@given(st.integers(0, 999), st.sampled_from([MOST_DRAWN, MOST_DRAWN + 1, 77_777]))
def test_a_curve_and_a_band_reach_the_extremes_between_missing_values(seed, count):
    rng = np.random.default_rng(seed)
    ys = np.where(rng.random(count) < 0.3, np.nan, rng.standard_cauchy(count))
    chart = Chart((0, count), limits_around(ys))
    chart.line(range(count), ys)
    chart.area(range(count), ys, ys)
    for series in chart.shapes:
        heights = corners(series.in_pixels())[:, 1]
        assert (heights.min(), heights.max()) == (chart.y(np.nanmax(ys)), chart.y(np.nanmin(ys)))


def test_a_long_gap_stays_a_gap():
    ys = np.ones(100_000)
    ys[40_000:50_000] = -np.inf
    chart = Chart((0, len(ys)), (0, 2))
    chart.line(range(len(ys)), ys)
    assert len(strokes(chart.shapes[0].in_pixels()[0].points)) == 2


def storm_pixels(pixels):
    colour = np.array(list(bytes.fromhex(print_colour("s1")[1:])))
    return (np.abs(np.asarray(pixels)[..., :3] - colour).max(axis=2) < 60).sum()


def test_the_episode_is_seen_in_every_format_and_the_picture_is_small():
    decoding = ht.viterbi(SPELT, "a" * 654_321 + "b" + "a" * 345_678)
    load_views_of(decoding)
    scene = picture(decoding)
    assert storm_pixels(image(scene)) >= 10
    assert re.search(r"\\path\[fill=hmms1", tikz(scene))
    canvas = FigureCanvasAgg(views.figure(decoding))
    canvas.draw()
    assert storm_pixels(canvas.buffer_rgba()) >= 10
    assert len(drawn(views.beliefs(MEASURED, one_storm(MILLION, 5), "storm"))) < 100_000


def test_a_stroke_for_one_outlier_is_seen_in_a_png():
    chart = Chart((0, 1), (0, 1))
    chart.dots([0.5] * 1_000, [0.5] * 1_000, "s1", radius=2)
    assert storm_pixels(image(chart.scene(""))) >= 6


def test_the_state_of_a_missing_value_is_drawn():
    alternating = MEASURED.replace(initial=[1, 0], transition=[[0, 1], [1, 0]])
    _, lanes = charts_of(ht.viterbi(alternating, [0, None, 0]))
    assert drawn_in(lanes.shapes, "s1", Area)


@pytest.mark.parametrize("length", [2, 300, 400, 401, 480, 481, 5_000])
def test_a_path_of_symbols_is_never_cut_short(length):
    letters = "a" * (length - 1) + "b"
    decoding = ht.viterbi(SPELT, letters)
    sample = Sample(tuple(decoding.path), tuple(letters), SPELT.states, SPELT)
    for result in (decoding, sample, views.compare_paths(SPELT, letters, best=decoding.path)):
        assert "var(--hmm-s1)" in drawn(result) and "the first" not in drawn(result)
