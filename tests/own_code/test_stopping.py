"""A function that never ends is stopped, a slow one is not, and prints come from one input."""

import sys
import time

import numpy as np
import pytest

import hmmteach as ht
from hmmteach.homework import check_function
from hmmteach.homework.checking.functions import try_function, watch
from hmmteach.views.display import drawn
from tests.homework.test_functions import forward
from tests.own_code.measuring import ways
from tests.own_code.tasks import tasks
from tests.views.test_trellis_attempt import played


@pytest.fixture
def impatient(monkeypatch):
    monkeypatch.setattr(watch, "SECONDS", 0.3)
    monkeypatch.setattr(watch, "SEARCH", 0.2)


def stuck(pi, a, b, o):
    n, rows = 1, [pi * b[:, o[0]]]
    while n < len(o):
        for j in range(len(pi)):
            print("state", j)
        rows[-1] = forward(pi, a, b, o[:n])[-1]
    return rows


def in_a_helper(*given):
    for _ in range(2):
        rows = stuck(*given)
    return rows


def catching(pi, a, b, o):
    while len(o):
        try:  # noqa: SIM105
            forward(pi, a, b, o)
        except:  # noqa: E722
            pass


def one_line(*_):
    while True: pass  # noqa: E701  # fmt: skip


def sleeping(*_):
    while True:
        time.sleep(0.01)


@pytest.mark.parametrize(
    ("function", "said"),
    [
        (stuck, "“while n < len(o):”. In that line, n = 1, o is an array of length 2."),
        (in_a_helper, "“while n < len(o):”"),
        (catching, "“while len(o):”"),
        (one_line, "“while True: pass"),
        (sleeping, "“while True:”"),
    ],
)
def test_an_endless_loop_is_stopped_at_its_first_line(impatient, function, said):
    tracer, trial = sys.gettrace(), check_function(function, "forward")
    assert trial.fault == "stopped" and said in trial.message, trial
    assert "observations = np.array([" in drawn(trial) and sys.gettrace() is tracer
    assert len(trial.printed) < 1000


def test_a_sampler_and_the_player_are_stopped_too(impatient):
    trial = check_function(one_line, "sample")
    assert trial.fault == "stopped" and "length = 4" in drawn(trial)
    assert "still repeating line" in played("forward", stuck)[1]


def test_one_slow_line_is_not_a_loop(impatient):
    def importing(*given):
        time.sleep(1)
        return forward(*given)

    assert try_function(importing, "forward", ht.examples.clinic, "normal cold")


def test_plain_loops_have_time_for_a_whole_genome():
    function = tasks()["scaled_forward"].defined(ways("scaled_forward")["lists"])
    assert try_function(function, "scaled", ht.examples.gc_content, ht.bio.lambda_phage())


def test_the_prints_are_those_of_one_input(capsys):
    def printing(pi, a, b, o):
        print("<b>seen", o.tolist())
        return forward(pi, a, b, o)

    trial = check_function(printing, "forward")
    assert trial.correct and len(trial.observations) == 3
    assert trial.printed == f"<b>seen {list(trial.observations)}"
    assert drawn(trial).count("&lt;b&gt;seen") == 1

    trial = check_function(lambda pi, a, b, o: printing(pi, a.T, b, o), "forward")
    assert trial.mistake and trial.printed == f"<b>seen {list(trial.observations)}"
    for function in (printing, lambda *given: np.square(printing(*given))):
        assert played("forward", function)[1].count("seen [0, 1, 2]") == 1
    assert capsys.readouterr().out == ""
