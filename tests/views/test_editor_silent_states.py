"""The editor and the sliders show and change the book's own parameters."""

from fractions import Fraction as F

import pytest
from hypothesis import given

import hmmteach as ht
from hmmteach import bio, views
from hmmteach.views.editor.draft import Draft
from hmmteach.views.editor.review import Review
from hmmteach.views.widgets.inputs import InputControls
from tests.core.test_silent_states import problems
from tests.views.test_editor import do

# A and B both lead to the silent D, so they share its row.
TIED = ht.HMM(
    states=["begin", "A", "B", "D", "X", "Y", "end"],
    silent=["begin", "D", "end"],
    transition={
        "begin": {"A": 0.5, "B": 0.5},
        "A": {"D": 1},
        "B": {"D": 1},
        "D": {"X": 0.25, "Y": 0.75},
        "X": {"end": 1},
        "Y": {"end": 1},
    },
    emission={"A": {"a": 1}, "B": {"b": 1}, "X": {"x": 1}, "Y": {"y": 1}},
)


@pytest.fixture(autouse=True)
def _away_from_the_project(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@given(problems())
def test_any_model_with_silent_states_survives_being_a_draft(problem):
    model, _ = problem
    for one in (model, model.as_floats()):
        assert Review(Draft.of(one, "?")).model == one


@pytest.mark.parametrize(
    ("model", "observations"),
    [
        (TIED, "ax"),
        (TIED.replace(emission=ht.Poisson(rates=[1, 2, 3, 4])), [1, 5]),
        (bio.textbook_profile(["ACGTACGT", "AC-TACGT"]).model, "ACGT"),  # 27 states in all
    ],
)
def test_saving_and_opening_keep_the_model(model, observations):
    do(views.edit(model, observations), "save")
    assert ht.load("my-model.toml") == model
    other = views.edit(ht.examples.clinic, "cold")
    do(other, "open")
    assert other.model == model


def test_a_silent_states_row_stays_tied_and_is_resumed():
    editor = views.edit(TIED, "ax")
    assert "end state" in editor.form.html and 'name="emission:3:0"' not in editor.form.html
    do(editor, "paste", "transition:3:4", "0.9 0.1")
    assert editor.model.silent == TIED.silent
    assert editor.model.transition[:2, 2].tolist() == [F(9, 10), F(9, 10)]
    assert views.edit(TIED, "ax").model == editor.model


def test_adding_and_removing_states_keeps_the_right_ones_silent():
    editor = views.edit(TIED, "ax")
    do(editor, "add", "states")
    do(editor, "remove", "states:1")
    do(editor, "normalise")
    do(editor, "type", "states:2", "skip")
    assert editor.model.silent == ("begin", "skip", "end")
    assert editor.model.states == ("B", "X", "Y", "state8")


def test_ticking_makes_a_state_silent_and_unticking_brings_back_its_emissions():
    editor = views.edit(ht.examples.clinic, "cold")
    assert "is silent" not in editor.form.html
    do(editor, "silent states")
    do(editor, "silent", "states:0")
    assert (editor.model.silent, editor.model.states) == (("healthy",), ("fever",))
    do(editor, "silent", "states:1")
    assert "Every state is silent" in editor.form.html
    do(editor, "silent states")
    assert editor.model == ht.examples.clinic


def test_silent_states_that_cannot_be_left_are_reported():
    editor = views.edit(TIED, "ax")
    do(editor, "silent", "states:1")
    do(editor, "paste", "transition:3:1", "1 0 0 0 0")
    assert "never leaves" in editor.session.review.problems["transition"]


@pytest.mark.parametrize(
    "text",
    [
        "0 1 0 0\n1 0 0 0\n0 0 1 0\n0 0 0 1",
        "0 0 0 0\n0 1 0 0\n1 0 0 0\n0 0 0 0\n0 0 1 0\n0 0 0 1\n0 0 0 0",
        "B 1 0 0 0\nD 0 0 0 0\nA 0 1 0 0",
    ],
)
def test_a_pasted_table_of_emissions_goes_to_the_states_that_emit(text):
    editor = views.edit(TIED, "ax")
    do(editor, "paste", "emission:1:0", text)
    assert editor.model == TIED.replace(emission=TIED.emission[[1, 0, 2, 3]])


def test_pasting_emissions_never_loses_a_silent_state():
    editor = views.edit(TIED, "ax")
    do(editor, "paste", "emission:1:0", "P 1 0 0 0\nQ 0 1 0 0\nX 0 0 1 0\nY 0 0 0 1")
    assert (editor.model.states, editor.model.silent) == (tuple("PQXY"), TIED.silent)
    do(editor, "paste", "emission:0:0", "D 1 0 0 0\nX 0 0 1 0")
    assert "'D' is silent" in editor.session.status


def test_a_slider_moves_a_silent_states_own_row():
    editor = views.edit(TIED, "ax")
    controls = InputControls(editor.inputs, editor)
    keys = dict(controls.menu.options)
    assert not [title for title in keys if "A: end" in title or "begin" in title[-5:]]
    assert not [title for title in keys if title.startswith(("π", "end after", "B: D"))]
    controls.choose(keys["A: D → X"])
    assert controls.slider.value == 0.25
    controls.slider.value = 0.6
    assert editor.model.silent == TIED.silent
    assert editor.model.transition[:2, 2].tolist() == [F(3, 5), F(3, 5)]
    controls.choose(keys["B: X emits a"])
    controls.slider.value = 0.5
    assert editor.model.emission[2].tolist() == [F(1, 2), 0, F(1, 2), 0]
