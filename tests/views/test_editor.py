"""The editor, driven by the messages that its form sends."""

import itertools
import json
import shutil
from fractions import Fraction
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given

import hmmteach as ht
from hmmteach import examples as ex
from hmmteach import views
from hmmteach.views.editor import draft_files
from hmmteach.views.editor.draft import Draft
from hmmteach.views.editor.review import Review
from tests.keeping import entry
from tests.strategies import models


@pytest.fixture(autouse=True, scope="module")
def _away_from_the_project(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(tmp_path_factory.mktemp("editor"))
        yield


@pytest.fixture
def editor(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return views.edit(ex.clinic, ex.clinic_visits)


def do(editor, action, place="", text=""):
    message = {"act": action, "place": place, "text": text}
    if action == "type":
        typed = entry("draft", place, text, [editor.session.text_at(place) or ""])
        message = {"act": "sync", "typed": [typed]}
    editor.form.receive(message | {"ticket": entry("", "", "")["id"]})
    assert not editor.problem.html


@given(models())
def test_a_model_survives_being_a_draft(model):
    assert Review(Draft.of(model, "?")).model == model
    assert Review(Draft.of(model.as_floats(), "?")).model == model.as_floats()


def test_odd_models_survive_too():
    tiny = ex.clinic.replace(initial=np.array([5e-324, 1.0]))
    loose = ex.clinic.replace(initial=[0.333, 0.333], row_sums="as typed")
    for model in (tiny, loose, ex.gc_content.replace(symbols="ab c")):
        assert Review(Draft.of(model, "?")).model == model


def test_a_half_finished_edit_stays_in_the_form_and_out_of_the_views(editor):
    followers = [getattr(views, n)(editor) for n in ("forward", "viterbi", "baum_welch")]
    do(editor, "type", "transition:0:0", "1/")
    do(editor, "type", "emission:1:2", "0,7")
    assert 'value="1/"' in editor.form.html and "sums to 1.1, not 1" in editor.form.html
    assert all("In the editor: A, row" in v.problem.html and v.problem.hiding for v in followers)
    with pytest.raises(ht.InputError, match=r"not finished\. A, row 'healthy'"):
        editor.model  # noqa: B018
    do(editor, "type", "transition:0:0", "1/2")
    do(editor, "normalise")
    assert editor.model.transition.tolist()[0] == [Fraction(5, 8), Fraction(3, 8)]
    assert editor.model.emission[1, 2] == Fraction(7, 11)
    assert followers[0].player.animation.model == editor.model
    assert followers[2].player.animation.run.models[0] == editor.model.as_floats()


def test_thirds_can_be_normalised_or_used_as_typed(editor):
    do(editor, "paste", "emission:0:0", ".333 .333 .333")
    assert "sums to 0.999, not 1" in editor.form.html
    do(editor, "as typed")
    assert editor.model.emission[0, 0] == Fraction(333, 1000)
    do(editor, "normalise")
    assert editor.model.emission[0, 0] == Fraction(1, 3)


def test_a_transposed_matrix_is_called_so(editor):
    do(editor, "paste", "transition:0:0", ".7 .4\n.3 .6")
    assert "looks transposed" in editor.form.html


def test_states_and_symbols_come_and_go_while_every_view_follows(editor):
    names = ("forward", "backward", "posterior", "viterbi", "baum_welch", "likelihood_surface")
    followers = [getattr(views, name)(editor) for name in names]
    do(editor, "add", "states")
    do(editor, "add", "symbols")
    assert (editor.inputs.model.J, editor.inputs.model.K) == (3, 4)
    do(editor, "remove", "states:0")
    do(editor, "normalise")
    do(editor, "end")
    do(editor, "type", "transition:0:2", "1")
    do(editor, "normalise")
    assert editor.model.states == ("fever", "state3") and editor.model.end[0] == 0.5
    assert [view.problem.html for view in followers] == [""] * 6
    for _ in range(7):
        do(editor, "undo")
    assert editor.inputs.model == ex.clinic
    do(editor, "redo")
    assert editor.model.J == 3


def test_renaming_a_symbol_renames_it_in_the_observations(editor):
    for text in ("", "cold", "c", "calm day"):
        do(editor, "type", "symbols:0", text)
    assert editor.inputs.observed.labels == ["calm day", "cold", "dizzy"]
    do(editor, "undo")
    assert editor.inputs.observed.labels == ["normal", "cold", "dizzy"]


def test_removing_a_symbol_leaves_the_observations_as_typed(editor):
    do(editor, "remove", "symbols:0")
    do(editor, "add", "symbols")
    do(editor, "normalise")
    assert "normal, cold, dizzy</textarea>" in editor.form.html
    assert "at position 0" in editor.form.html and editor.inputs.model == ex.clinic
    do(editor, "sample")
    assert len(editor.inputs.observed) == 12 and editor.inputs.model == editor.model


def test_a_refused_paste_changes_nothing(editor):
    do(editor, "paste", "transition:0:0", "\ta\tb\nc\t1\t0\nd\t0\t1")
    assert "do not match" in editor.form.html and editor.model == ex.clinic


def test_saving_asks_before_it_replaces_a_different_file(editor):
    (path := Path("my-model.toml")).write_text("# mine", encoding="utf-8")
    for action in ("replace", "cancel", "save"):  # the first was never offered
        do(editor, action)
        assert path.read_text(encoding="utf-8") == "# mine"
    assert "Replace it" in editor.form.html
    do(editor, "replace")
    assert ht.load(path) == ex.clinic
    do(editor, "paste", "initial:0:0", "1/6 5/6")
    do(editor, "save")
    assert ht.load(path).initial[0] == Fraction(1, 6)
    ht.save(ex.casino, path, overwrite=True)
    do(editor, "save")
    assert ht.load(path) == ex.casino


def test_a_half_finished_model_is_not_saved_and_a_notebook_is_never_the_target(editor):
    do(editor, "type", "file", "notes.ipynb")
    do(editor, "type", "initial:0:0", "x")
    do(editor, "save")
    assert "not finished" in editor.form.html and not list(Path().glob("notes*"))
    do(editor, "undo")
    do(editor, "save")
    assert list(Path().glob("notes*")) == [Path("notes.ipynb.toml")]


def test_opening_can_be_undone(editor):
    do(editor, "type", "initial:0:0", "half")
    do(editor, "open")
    assert "my-model.toml: " in editor.form.html and 'value="half"' in editor.form.html
    ht.save(ex.casino, "my-model.toml")
    do(editor, "open")
    assert editor.model == ex.casino
    do(editor, "undo")
    assert 'value="half"' in editor.form.html


def test_typing_in_a_later_run_keeps_the_earlier_edits(editor):
    do(editor, "type", "initial:0:0", "first")
    do(views.edit(ex.clinic, ex.clinic_visits), "type", "initial:0:0", "second")
    again = views.edit(ex.clinic, ex.clinic_visits)
    assert 'value="second"' in again.form.html and views.forward(again).problem.hiding
    do(again, "undo")
    assert 'value="first"' in again.form.html


def test_what_is_typed_stays_as_typed_and_undo_keeps_redo(editor):
    views.forward(editor)
    do(editor, "type", "initial:0:1", "0.50")
    for text in ("1", "1/", "1/2", "1/20"):
        do(editor, "type", "initial:0:0", text)
        assert f'value="{text}"' in editor.form.html and 'value="0.50"' in editor.form.html
    do(editor, "type", "initial:0:1", "95%")
    do(editor, "type", "observations", "normal  cold cold ")
    typed = editor.form.html
    assert "normal  cold cold </textarea>" in typed and editor.model.initial[0] == Fraction(1, 20)
    for action in ["undo"] * 4 + ["redo"] * 4:
        do(editor, action)
    assert editor.form.html == typed


def test_a_blank_first_column_is_zeros(editor):
    do(editor, "paste", "emission:0:0", "\t1\t\n\t0.5\t0.5")
    assert editor.model.emission.tolist() == [[0, 1, 0], [0, 0.5, 0.5]]


def test_edits_outlive_the_cell_until_they_are_given_up(editor):
    do(editor, "paste", "initial:0:0", "1/6 5/6")
    do(editor, "type", "observations", "dizzy dizzy")
    again = views.edit(ex.clinic, ex.clinic_visits)
    assert again.inputs.model == editor.model and again.inputs.observed.labels == ["dizzy"] * 2
    assert views.edit(ex.casino, "66").model == ex.casino
    do(again, "start again")
    assert views.edit(ex.clinic, ex.clinic_visits).model == ex.clinic


def test_a_copy_of_a_notebook_starts_with_its_edits_and_then_has_its_own(editor, monkeypatch):
    def run(notebook):
        monkeypatch.setenv("JPY_SESSION_NAME", notebook)
        return views.edit(ex.clinic, ex.clinic_visits)

    do(run("week3.ipynb"), "paste", "initial:0:0", "1 0")
    assert run("week4.ipynb").model.initial[0] == 1
    do(run("week3.ipynb"), "paste", "initial:0:0", "0 1")
    assert [run(f"week{k}.ipynb").model.initial[0] for k in (4, 3)] == [1, 0]


def test_a_draft_of_the_release_opens(editor):
    shutil.copytree(Path(__file__).parents[1] / "released" / "editor", ".hmmteach-drafts")
    again = views.edit(ex.clinic, "normal cold dizzy dizzy normal")
    assert again.model == ex.clinic.replace(states=["healthy", "flu"], initial=["1/20", "19/20"])
    assert again.inputs.observed.labels == ["cold", "cold", "dizzy"]


def test_the_players_follow_open_and_a_saved_file_keeps_the_observations(editor):
    player = views.forward(editor)
    ht.save(ex.casino, "my-model.toml")
    do(editor, "open")
    assert player.player.animation.model == ex.casino and "sampled" in editor.form.html
    do(editor, "type", "observations", "66\n12")
    for action, text in [("save", ""), ("type", "1"), ("open", "")]:
        do(editor, action, "observations", text)
    assert player.inputs.observed.labels == list("6612") and not player.problem.html
    assert ht.load("my-model.toml") == ex.casino


def test_a_follower_waits_for_a_model_that_it_can_show(editor):
    for _ in range(11):
        do(editor, "add", "states")
    followers = [views.baum_welch(editor), views.likelihood_surface(editor)]
    followers[1].sliders[0].value = 0.2
    assert all("up to 12 states" in view.problem.html for view in followers)
    do(editor, "start again")
    assert [(view.problem.html, view.player.step) for view in followers] == [("", 0)] * 2


def test_families(editor):
    for model in (ex.nile, ex.earthquakes):
        assert Review(Draft.of(model, "1")).model == model
    names = ("forward", "baum_welch", "likelihood_surface", "densities")
    do(editor, "family", "Gaussian")
    do(editor, "sample")
    followers = [getattr(views, name)(editor) for name in names]
    do(editor, "type", "emission:0:1", "0")
    assert "an sd is more than 0" in editor.form.html
    do(editor, "paste", "emission:0:0", "state,sds,means\nfever,2,-5\nhealthy,0.5,30")
    do(editor, "add", "states")
    do(editor, "normalise")
    assert editor.model.emission == ht.Gaussian([30, -5, -5], [0.5, 2, 2])
    assert [view.problem.html for view in followers] == [""] * 4


def test_editing_goes_on_where_no_spare_copy_can_be_kept(editor):
    Path(".hmmteach-drafts").touch()
    do(editor, "paste", "initial:0:0", "1 0")
    assert "will not outlast" in editor.form.html and editor.inputs.model.initial[0] == 1


def test_a_change_from_python_shows_and_can_be_undone(editor):
    do(editor, "type", "initial:0:0", "half")
    editor.inputs.set(ex.casino, "66")
    assert editor.model == ex.casino
    do(editor, "undo")
    assert 'value="half"' in editor.form.html


def test_labels_stay_text(editor):
    for place in ("states:0", "symbols:0", "initial:0:0", "observations", "file"):
        do(editor, "type", place, '"></textarea><img src=x>{{ 7*7 }}')
        assert "<img" not in editor.form.html
        assert editor.inputs.error or "<img" not in editor.offline()


def test_limits():
    def uniform(J, K):
        return ht.HMM([1] * J, [[1] * J] * J, [[1] * K] * J, row_sums="normalise")

    do(largest := views.edit(uniform(24, 64), [0]), "add", "states")
    assert "up to 24 states" in largest.form.html and largest.model.J == 24
    for model, observations in [(uniform(25, 1), [0]), (ex.casino, "6" * 200_001)]:
        with pytest.raises(ht.InputError, match="takes up to"):
            views.edit(model, observations)


def test_each_editor_keeps_its_own_edits(editor, monkeypatch):
    code, runs = "views.edit(ex.clinic, ex.clinic_visits)", iter(range(99))

    def write(notebook, *ids):
        cells = [{"id": cell, "source": [code]} for cell in ids]
        Path(notebook).write_text(json.dumps({"cells": cells}))

    def run(notebook, cell=None, editors=1):
        monkeypatch.setenv("JPY_SESSION_NAME", notebook)
        request = {"header": {"msg_id": str(next(runs))}, "content": {"code": code}}
        monkeypatch.setattr(
            draft_files, "_request", lambda: request | {"metadata": {"cellId": cell}}
        )
        return [views.edit(ex.clinic, ex.clinic_visits) for _ in range(editors)]

    def starts(*where):
        return [float(one.model.initial[0]) for one in run(*where)]

    write("a.ipynb", "one", "two")
    write("other.ipynb", "three")
    do(run("a.ipynb", "one")[0], "paste", "initial:0:0", "0.1 0.9")
    assert starts("a.ipynb", "two") == starts("other.ipynb", "three") == [0.6]
    do(run("a.ipynb", "two")[0], "paste", "initial:0:0", "0.2 0.8")
    assert starts("a.ipynb", "one", 2) == [0.1, 0.6]  # a second editor in the same cell
    assert starts("copy.ipynb", "one") == [0.1]
    monkeypatch.setattr(draft_files, "_made", [])
    assert starts("a.ipynb") + starts("a.ipynb") == [0.1, 0.2]  # an export names no cell
    write("a.ipynb", "one", "pasted")
    assert starts("a.ipynb", "pasted") == [0.2]


def test_undo_reaches_the_edits_from_before_the_cell_was_changed(editor, monkeypatch):
    def run(cell, observations):
        request = {"header": {"msg_id": cell}, "content": {"code": observations}}
        monkeypatch.setattr(
            draft_files, "_request", lambda: request | {"metadata": {"cellId": cell}}
        )
        return views.edit(ex.clinic, observations)

    do(run("one", "cold"), "paste", "initial:0:0", "0.1 0.9")
    assert "earlier edits" not in run("two", "cold cold").form.html
    changed = run("one", "cold cold")
    assert changed.model == ex.clinic and "earlier edits" in changed.form.html
    do(changed, "undo")
    assert float(changed.model.initial[0]) == 0.1 and "earlier edits" not in changed.form.html


def test_edits_go_to_the_live_site_and_back(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    runs = itertools.count()

    def run(notebook):
        """The live site gives no notebook's name."""
        monkeypatch.setenv("JPY_SESSION_NAME", notebook)
        monkeypatch.setattr(draft_files, "IN_BROWSER", not notebook)
        request = {"content": {"code": "edit"}, "header": {"msg_id": f"carried {next(runs)}"}}
        monkeypatch.setattr(
            draft_files, "_request", lambda: request | {"metadata": {"cellId": "one"}}
        )
        return views.edit(ex.clinic, ex.clinic_visits)

    last = "healthy"
    for day, notebook in enumerate(["", "a.ipynb", "", "a.ipynb"]):
        editor = run(notebook)
        assert editor.model.states[0] == last
        do(editor, "type", "states:0", last := f"day{day}")
    editor = run("")
    do(editor, "undo")
    assert editor.model.states[0] == "day2"
