"""The data's own index on an axis and in the table of runs, and zooming in on a long picture."""

import itertools
import pickle

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from markupsafe import Markup

import hmmteach as ht
from hmmteach import examples as ex
from hmmteach import views
from hmmteach.views.display import drawn
from hmmteach.views.drawing.chart import limits_around, ticks
from hmmteach.views.drawing.lettering import text_width
from hmmteach.views.drawing.time_axis import TimeAxis
from hmmteach.views.drawing.timeline import LONG
from hmmteach.views.results.timelines import MOST_PANELS
from hmmteach.views.widgets.panel import LiveView, Slider
from hmmteach.views.widgets.zoom import NARROWEST, TimelineZoom
from tests.needs import needs

COPY = ht.HMM(
    states="xyz",
    symbols="xyz",
    initial=[1 / 3] * 3,
    transition=[[1 / 3] * 3] * 3,
    emission=np.eye(3),
)


@pytest.fixture
def pd():
    needs("pandas")
    import pandas

    return pandas


def text_of(result):
    return Markup(str(drawn(result)).replace("><", "> <")).striptags()


@settings(deadline=None, derandomize=True, max_examples=30)
@given(st.text("xyz", min_size=1, max_size=30))
def test_segments_are_the_runs_of_the_path(letters):
    expected, start = [], 0
    for state, run in itertools.groupby(letters):
        stop = start + len(list(run))
        expected.append((state, start, stop))
        start = stop
    assert ht.viterbi(COPY, letters).segments == expected
    assert ht.posterior_decoding(COPY, letters).segments == expected
    assert pickle.loads(pickle.dumps(ht.viterbi(COPY, letters).segments)) == expected


def test_the_table_of_runs_has_the_datas_own_index(pd):
    days = pd.Series(list("xxyyy"), index=pd.date_range("2024-02-27", periods=5))
    segments = ht.viterbi(COPY, days).segments
    assert pd.DataFrame(segments).to_dict("list") == {
        "state": ["x", "y"],
        "start": [0, 2],
        "stop": [2, 5],
    }
    assert "y 2024-02-29 2024-03-02 2 5 3" in text_of(segments)
    assert "y 2024-02-29 2024-03-02 2 5 3" in text_of(segments[1:])
    _, second = ht.viterbi_each(COPY, [days[:2], days[2:]])
    assert "y 2024-02-29 2024-03-02 0 3 3" in text_of(second.segments)
    assert "2024-02-27" in text_of(ht.viterbi(COPY, days))


def test_a_long_table_says_what_it_leaves_out_and_lists_every_state(tmp_path):
    assert "more" not in text_of(ht.viterbi(COPY, "xy" * 30).segments)
    segments = ht.viterbi(COPY, "xy" * 15 + "zz" + "xy" * 15).segments
    text = text_of(segments)
    assert "61 runs" in text and "41 more" in text and "z 1 2 2 2" in text
    assert "0 runs" in text_of(segments[:0])
    for suffix in ("svg", "tex"):
        views.save(segments, tmp_path / f"runs.{suffix}")
        assert "41 more" in (tmp_path / f"runs.{suffix}").read_text()


def test_an_index_stays_text(pd):
    index = pd.Index([f"<b>{n}$" for n in range(5)], name="<i>")
    decoding = ht.viterbi(ex.earthquakes, pd.Series([1, 2, 30, 40, 3], index=index))
    for page in (drawn(decoding), drawn(decoding.segments)):
        assert "&lt;b&gt;0$" in page and "<b>" not in page and "<i>" not in page


def labels(index, window=None, **options):
    return list(TimeAxis(window or range(len(index)), index, **options).ticks().values())


def test_ticks_stand_at_round_years_and_dates(pd):
    assert TimeAxis(range(100), np.arange(1871, 1971)).ticks() == {
        year - 1871: str(year) for year in (1880, 1900, 1920, 1940, 1960)
    }
    days = pd.date_range("2019-11-17", periods=2_000)
    assert TimeAxis(range(2_000), days).ticks()[45] == "2020"
    assert labels(days, range(10, 200))[:2] == ["2019-12", "2020-01"]
    hours = pd.date_range("2024-06-01", periods=13, freq="h", tz="Asia/Tokyo")
    assert "2024-06-01 06:00" in labels(hours)
    assert labels(np.arange(11) / 10)[:3] == ["0", "0.2", "0.4"]


def test_an_axis_goes_on_past_the_data():
    assert labels(np.arange(1990, 2000), range(31))[-2:] == ["2015", "2020"]
    assert TimeAxis(range(5), np.array(["a", "b"])).label(3) == "+2"


def test_dates_go_on_only_at_equal_steps(pd):
    days = pd.date_range("2024-02-25", periods=4)
    assert TimeAxis(range(6), days).label(5) == "2024-03-01"
    months = pd.date_range("2023-11-01", periods=4, freq="MS")
    assert TimeAxis(range(6), months).label(5) == "2024-04-01"
    working_days = pd.bdate_range("2024-02-01", periods=4)
    assert TimeAxis(range(6), working_days).label(5) == "+2"


def test_data_in_tiny_units_are_not_drawn_flat():
    low, high = limits_around([-1e-12, 3e-12])
    assert high - low < 5e-12
    assert list(ticks(low, high, 3).values()) == ["0", "2e−12"]
    assert limits_around([0.3, 0.1 + 0.2]) == pytest.approx((-0.2, 0.8))


@pytest.mark.parametrize("width", [280, 720])
@pytest.mark.parametrize("length", [1, 2, 17, 3_000])
def test_any_index_gives_labels_that_do_not_overlap(pd, length, width):
    n = np.arange(length)
    dates = pd.date_range("1999-12-30", periods=length, freq="37min")
    indexes = [
        None,
        dates,
        dates[::-1],
        dates.to_numpy(),
        dates.tz_localize("UTC").tz_convert("Europe/Paris"),
        dates.where(n % 5 > 0),
        pd.date_range("2000", periods=length, freq="ms"),
        pd.period_range("1950Q1", periods=length, freq="Q"),
        pd.to_timedelta(n, "s"),
        pd.MultiIndex.from_arrays([n // 12, n % 12]),
        pd.Index([None, *n[1:]], dtype="Int64"),
        n**3,
        n // 7,
        10**18 + n,
        np.zeros(length),
        np.array([f"a very long name of a place, number {k}" for k in n]),
    ]
    for index in indexes:
        chart = TimeAxis(range(length), index, width, 60).chart((0, 1))
        edges = []
        for time, label in chart.x_ticks.items():
            half = text_width(label, 12) / 2
            edges += [chart.x(time) - half, chart.x(time) + half]
        assert edges and [0, *edges, width] == sorted([0, *edges, width]), index


def casino_beliefs(length):
    return views.beliefs(ex.casino, (ex.casino_rolls * 20)[:length], "loaded", notation="rabiner")


def test_only_a_long_picture_zooms():
    assert not casino_beliefs(LONG).zooms and casino_beliefs(LONG + 1).zooms


def test_zooming_goes_down_to_single_observations():
    view = TimelineZoom(casino_beliefs(3_000))
    left, right = view.sides
    view.respond(x=left, y=50, to=(left + right) / 2)
    assert view.window == range(1_500) and "from 1 to 1,500" in view.caption.html
    for _ in range(6):
        view.respond(move="in", x=left)
    assert view.window == range(NARROWEST)
    assert " ".join(ex.casino_rolls[:NARROWEST]) in text_of(view.surface.content)
    view.resize(350)
    assert view.surface.content.width == 350 and view.still() is view.timeline


def test_a_window_is_a_picture_of_its_own():
    beliefs = casino_beliefs(3_000)
    assert views.figure(beliefs.window(100, 300)).axes[0].get_xlim() == (100.5, 300.5)
    with pytest.raises(ht.InputError, match="from 0 to 2,999"):
        beliefs.window(0, 3_001)


def test_a_live_view_zooms_while_its_picture_is_long():
    length = Slider("length", 1_000, 1, 2_000, 1)
    view = LiveView(lambda: casino_beliefs(length.value), length)
    zoom = view.children[-1]
    zoom.move("in")
    view.redraw()
    assert view.children[-1] is zoom and len(zoom.window) == 333
    length.value = 10
    assert view.children[-1] is view.canvas and "<svg" in view.canvas.html


def test_the_data_of_a_long_fit_can_be_zoomed_at_every_step():
    assert not views.baum_welch(ex.nile, ex.nile_flows, 1).data_zoom.children
    view = views.baum_welch(ex.nile, [ex.nile_flows * 2, ex.nile_flows * 2], 2)
    view.data_zoom.is_open.value = True
    zoom = view.data_zoom.zoom
    zoom.show(20, 40)
    before = zoom.surface.html
    view.player.step = 4
    assert zoom.window == range(20, 40) and zoom.surface.html != before
    view.iterations.value = 1
    assert view.problem.html == ""


def test_zooming_in_names_each_of_many_states():
    states = [f"s{j}." for j in range(60)]
    cycle = np.roll(np.eye(60), 1, axis=1)
    model = ht.HMM(np.eye(60)[0], cycle, ht.Poisson(np.ones(60)), states=states)
    picture = views.compare_paths(model, [1] * 600, mine=states * 10)
    assert all(state in text_of(picture.window(70, 86)) for state in states[10:26])


def test_years_need_no_pandas():
    observed = ex.earthquakes.observe(ex.earthquakes_counts, index=range(1900, 2007))
    decoding = ht.viterbi(ex.earthquakes, observed)
    assert "quiet 1900 1904 0 5 5" in text_of(decoding.segments)
    beliefs = views.beliefs(ex.earthquakes, observed, "active")
    for picture in (decoding, beliefs, views.tracks(ex.earthquakes, observed).still()):
        assert "1920 1940" in text_of(picture)


def test_each_feature_has_a_chart_with_its_own_missing_values():
    door = [{"shut": 0.9, "open": 0.1}, {"shut": 0.2, "open": 0.8}]
    emission = ht.Independent({"calls": ht.Poisson([1, 9]), "door": door})
    model = ht.HMM(
        states=["calm", "busy"], initial=[0.5, 0.5], transition=[[0.5] * 2] * 2, emission=emission
    )
    decoding = ht.viterbi(model, {"calls": [0, None, 12], "door": ["shut", "open", None]})
    calls, doors, _ = views.figure(decoding).axes
    np.testing.assert_array_equal(calls.lines[0].get_ydata(), [0, np.nan, 12])
    np.testing.assert_array_equal(doors.lines[0].get_ydata(), [0, 1, np.nan])
    assert [label.get_text() for label in doors.get_yticklabels()] == ["shut", "open"]
    assert "door" in text_of(ht.sample(model, 5, seed=0))
    assert "calls" in text_of(ht.viterbi(model, {"calls": [None, None], "door": ["shut"] * 2}))


@pytest.mark.parametrize("count", [MOST_PANELS, MOST_PANELS + 1])
def test_a_picture_says_when_it_has_no_room_for_every_feature(count):
    emission = ht.DiagonalGaussian(np.zeros((1, count)), np.ones((1, count)))
    sample = ht.sample(ht.HMM(initial=[1], transition=[[1]], emission=emission), 9, seed=0)
    assert len(views.figure(sample).axes) == MOST_PANELS + 1
    assert (f"feature 1 of {count}" in text_of(sample)) == (count > MOST_PANELS)
