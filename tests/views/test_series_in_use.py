"""Real series: large and small numbers, dates, named states and long runs."""

import datetime

import numpy as np
import pandas as pd
import pytest

import hmmteach as ht
from hmmteach import views
from hmmteach.notation import get_notation
from hmmteach.training.entries import with_entry
from hmmteach.views.display import drawn, load_views_of, picture
from hmmteach.views.drawing.lettering import text_width
from hmmteach.views.drawing.scene import Text, leaves
from hmmteach.views.learning.em_animation import EMAnimation
from hmmteach.views.results.timelines import paths_picture
from hmmteach.views.widgets.parameter_menu import menu_items, slider_range
from hmmteach.views.widgets.zoom import NARROWEST, TimelineZoom

A = [[0.9, 0.1], [0.2, 0.8]]
FLOWS = ht.HMM([0.5, 0.5], A, ht.Gaussian([0, 4], [1, 1]))
VALUES = np.array(ht.sample(FLOWS, 60, seed=0).observations)
DAYS = np.arange("2011-05-01", "2011-06-30", dtype="datetime64[D]")
DATES = {
    "numpy": DAYS,
    "python": DAYS.tolist(),
    "text": [str(day) for day in DAYS],
    "zoned": pd.DatetimeIndex(DAYS).tz_localize("Asia/Tokyo"),
    "periods": pd.DatetimeIndex(DAYS).to_period("D"),
}


def clipped(scene):
    """The labels that reach past the left or the right edge."""
    found = []
    for leaf, dx, _ in leaves(scene.shapes):
        if isinstance(leaf, Text) and leaf.upright:
            width = text_width(leaf.text, leaf.size, leaf.bold)
            start = dx + leaf.x - width * {"start": 0, "middle": 0.5, "end": 1}[leaf.anchor]
            if start < -1 or start + width > scene.width + 1:
                found.append(leaf.text)
    return found


@pytest.mark.parametrize(("offset", "unit"), [(1000, 9), (-1e9, 1), (0, 1e15), (0, 1e-9)])
@pytest.mark.parametrize("features", [1, 2, 3])
def test_no_label_is_clipped(offset, unit, features):
    means = offset + unit * np.array([0, 4])
    emission = ht.Gaussian(means, [unit] * 2)
    if features > 1:
        emission = ht.Independent([emission] * features)
    model = FLOWS.replace(emission=emission)
    o = model.observe(ht.sample(model, 60, seed=0).observations, index=DAYS)
    fit = ht.baum_welch(model, [o], 2)
    path = paths_picture(o, model.states, {"path": np.zeros(60, int)})
    results = fit, ht.forecast(model, o, 9), ht.residuals(model, o), ht.bootstrap(fit, 3)
    for result in results:
        load_views_of(result)
    scenes = [*map(picture, results), path, path.for_a_phone()]
    scenes += [views.densities(model, o), views.densities(model, o).for_a_phone()]
    scenes.append(EMAnimation(model, [o], 1).page(1, "").scene)
    assert [label for scene in scenes for label in clipped(scene)] == []


@pytest.mark.parametrize("dates", DATES.values(), ids=DATES)
def test_dates_that_run_backwards_are_a_question(dates):
    ht.forecast(FLOWS, FLOWS.observe(VALUES, index=dates))
    with pytest.raises(ht.InputError, match="dates run backwards"):
        ht.forecast(FLOWS, FLOWS.observe(VALUES, index=dates[::-1]))


def test_another_index_may_fall():
    ht.forecast(FLOWS, FLOWS.observe(VALUES, index=range(60, 0, -1)))


@pytest.mark.parametrize("dates", DATES.values(), ids=DATES)
def test_a_window_takes_dates(dates):
    whole = views.beliefs(FLOWS, FLOWS.observe(VALUES, index=dates), 1)
    expected = whole.window(0, 31).description
    assert whole.window("2011-05", datetime.date(2011, 6, 1)).description == expected
    assert whole.window(dates[0], dates[31]).description == expected
    for ends in [("2012-01-01", "2012-02-01"), ("May", 9), (0, 2.5), ("2011-02-30", 9)]:
        with pytest.raises(ht.InputError, match="The window"):
            whole.window(*ends)
    with pytest.raises(ht.InputError, match="no dates"):
        views.beliefs(FLOWS, VALUES, 1).window(dates[0], dates[31])


def test_a_fit_says_what_it_was_given_and_how_it_named_the_states():
    page = drawn(ht.fit([VALUES, [*VALUES, None]], ["high", "low"]))
    assert "120 observations in 2 sequences, not counting 1 missing" in page
    assert "order of their mean, from the lowest (high) to the highest (low)" in page
    noise = np.random.default_rng(0).normal(size=60)
    assert ht.fit({"a": noise, "b": VALUES}, 2).order == "mean of the feature 'b'"
    assert "The names" not in drawn(ht.fit([VALUES], 2))


@pytest.mark.parametrize(("run", "is_widened"), [(3, True), (4, False)])
def test_only_short_runs_are_said_to_be_widened(run, is_widened):
    path = np.repeat([0, 1, 0], [600, run, 600])
    scene = paths_picture(FLOWS.observe(4.0 * path), FLOWS.states, {"path": path})
    assert ("widened" in drawn(scene)) == is_widened


@pytest.mark.parametrize("length", [NARROWEST, NARROWEST + 1])
def test_the_closest_zoom_does_not_offer_more(length):
    zoom = TimelineZoom(views.beliefs(FLOWS, VALUES, 1))
    zoom.show(0, length)
    assert ("Drag" in zoom.caption.html) == (length > NARROWEST)


@pytest.mark.parametrize(
    "emission",
    [FLOWS.emission, ht.MultivariateGaussian(np.zeros((2, 3)), [np.eye(3) + 4] * 2)],
)
def test_a_model_can_have_both_ends_of_every_slider(emission):
    model = FLOWS.replace(emission=emission)
    for _, entry in menu_items(model, get_notation()).values():
        low, high, _ = slider_range(model, entry)
        assert low < high
        for end in (low, high):
            with_entry(model, entry, end)
