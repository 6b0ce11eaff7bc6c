"""A chart keeps all of its data, and a picture of it shows only as much as it needs."""

import numpy as np

import hmmteach as ht
from hmmteach import examples as ex
from hmmteach import views
from hmmteach.views.drawing.chart import Chart
from hmmteach.views.drawing.scene import Line, leaves


def longest_line(scene):
    lines = (shape for shape, _, _ in leaves(scene.shapes) if isinstance(shape, Line))
    return max(lines, key=lambda line: len(line.points)).points


def test_a_figure_of_5000_observations_holds_every_exact_value():
    model = ex.casino.as_floats()
    rolls = ht.sample(model, 5_000, seed=0).observations
    view = views.beliefs(model, rolls, "loaded")
    filtered, smoothed = views.figure(view).axes[0].lines
    np.testing.assert_array_equal(smoothed.get_xdata(), np.arange(5_000))
    np.testing.assert_array_equal(smoothed.get_ydata(), ht.posterior(model, rolls)[:, 1])
    np.testing.assert_array_equal(filtered.get_ydata(), ht.filtered(model, rolls)[:, 1])
    assert len(longest_line(view)) <= 2_001


def test_a_figure_of_5000_measurements_holds_them_all():
    sample = ht.sample(ex.nile, 5_000, seed=0)
    line, *dots_of_each_state = views.figure(sample).axes[0].lines
    np.testing.assert_array_equal(line.get_ydata(), sample.observations)
    dots = np.concatenate([dots.get_ydata() for dots in dots_of_each_state])
    np.testing.assert_array_equal(np.sort(dots), np.sort(sample.observations))


def test_a_thinned_curve_still_reaches_both_ends():
    chart = Chart((0, 999), (0, 1))
    chart.line(range(1_000), np.ones(1_000), most_drawn=7)
    points = longest_line(chart.scene(""))
    assert len(points) <= 8 and (points[0][0], points[-1][0]) == (chart.left, chart.right)


def test_an_ellipse_is_so_many_standard_deviations_from_its_centre():
    centre, covariance = np.array([1.0, 2.0]), np.array([[4, -1.5], [-1.5, 1]])
    chart = Chart((-9, 9), (-9, 9))
    chart.ellipse(centre, covariance, sds=3)
    [curve] = views.figure(chart.scene("")).axes[0].lines
    offsets = curve.get_xydata() - centre
    np.testing.assert_allclose((offsets @ np.linalg.inv(covariance) * offsets).sum(axis=1), 9)


def test_an_interval_runs_from_its_low_to_its_high():
    for horizontal, ends in [(False, [[1, 2], [1, 5]]), (True, [[2, 1], [5, 1]])]:
        chart = Chart((0, 9), (0, 9))
        chart.intervals([1, 3], [2, 0], [5, 4], horizontal=horizontal)
        [curve] = views.figure(chart.scene("")).axes[0].lines
        assert curve.get_xydata()[:2].tolist() == ends


def test_bars_keep_their_heights_and_a_chart_its_own_copy():
    heights = np.array([1 / 3, 1e-20])
    chart = Chart((-1, 2), (0, 1))
    chart.bars([0, 1], heights)
    heights[:] = 0
    [bars] = views.figure(chart.scene("")).axes[0].containers
    assert list(bars.datavalues) == [1 / 3, 1e-20]
