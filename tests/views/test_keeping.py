"""Python's half of keeping what is typed."""

import json
import re
import tempfile
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from hmmteach import examples as ex
from hmmteach import views
from hmmteach.course import NOTEBOOKS
from hmmteach.homework.problems.answers import AnswerFile
from hmmteach.symbolic.proofs.propositions import PROPOSITIONS
from hmmteach.views.homework.progress import SET_IN_LESSONS
from hmmteach.views.html.rendering import html_of
from hmmteach.views.keeping.answers import AnswerStore, keep_journal
from hmmteach.views.keeping.boxes import KeptBoxes
from tests.keeping import entry, fill


@pytest.fixture(autouse=True, scope="module")
def _away_from_the_project(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(tmp_path_factory.mktemp("keeping"))
        yield


@pytest.fixture
def file(tmp_path):
    return AnswerFile(tmp_path / "answers.json")


def view_of(file):
    return KeptBoxes(AnswerStore(file), lambda _: None)


def offer(view, *typed):
    view.receive({"act": "sync", "typed": list(typed), "ticket": "t"})
    return view.receipt


@pytest.mark.parametrize(
    ("in_file", "known", "is_kept"),
    [
        ("", ["0.1"], True),
        ("0.1", ["0", "0.1"], True),
        ("0.15", [], True),
        ("typed on another day", ["0.1"], False),
    ],
)
def test_an_entry_never_replaces_a_text_that_its_page_did_not_see(file, in_file, known, is_kept):
    file.enter("p", {"a": in_file})
    typed = entry("p", "a", "0.15", known)
    receipt = offer(view_of(file), typed)
    assert file.read().answers["p"]["a"] == ("0.15" if is_kept else in_file)
    assert receipt["kept"] == ([typed["id"]] if is_kept else [])
    assert receipt["refused"] == ({} if is_kept else {typed["id"]: in_file})


def test_a_text_that_lost_its_place_is_set_aside_once(file, monkeypatch):
    monkeypatch.chdir(file.path.parent)
    file.enter("p", {"a": "from a zip"})
    view = view_of(file)
    offer(view, entry("p", "a", "mine", ["older"]))
    assert "unsaved-typing.txt" not in view.saved  # the page has not decided yet
    for view in (view_of(file), view_of(file)):
        offer(view, entry("p", "a", "mine", ["from a zip"], displaced=["from a zip"]))
    assert "unsaved-typing.txt" in view.saved
    assert Path("unsaved-typing.txt").read_text() == "In p, box a:\nfrom a zip\n\n"


def test_a_journal_that_is_refused_before_a_zip_is_set_aside(file, monkeypatch):
    monkeypatch.chdir(file.path.parent)
    file.enter("p", {"a": "newer"})
    keep_journal(str(file.path), json.dumps([entry("p", "a", "mine", ["older"])]))
    assert Path("unsaved-typing.txt").read_text() == "In p, box a:\nmine\n\n"


def test_an_entry_that_is_offered_again_is_written_once(file):
    view, typed = view_of(file), entry("p", "a", "0.15")
    offer(view, typed)
    file.enter("p", {"a": ""})
    assert offer(view, typed)["kept"] == [typed["id"]]
    assert file.read().answers["p"] == {}


def test_there_is_no_receipt_for_what_was_not_written(file):
    view, typed = view_of(file), entry("p", "a", "0.15")
    file.path.write_text("{")
    receipt = offer(view, typed)
    assert (receipt["kept"], receipt["refused"]) == ([], {})
    assert "left as it is" in receipt["failure"]
    file.path.unlink()
    assert offer(view, typed)["kept"] == [typed["id"]]


def test_stop_in_the_middle_of_a_write_gives_no_false_receipt(file, monkeypatch):
    def stopped(*_):
        raise KeyboardInterrupt

    view = view_of(file)
    monkeypatch.setattr("hmmteach.homework.problems.answers.write_atomically", stopped)
    with pytest.raises(KeyboardInterrupt):
        offer(view, entry("p", "a", "0.15"))
    assert view.receipt["kept"] == [] and "did not finish" in view.receipt["failure"]


@settings(max_examples=25)
@given(st.lists(st.tuples(st.integers(0, 1), st.sampled_from("abc"), st.text(max_size=4))))
def test_two_views_leave_the_last_text_of_each_box(keystrokes):
    with tempfile.TemporaryDirectory() as folder:
        file, last = AnswerFile(Path(folder, "answers.json")), {}
        tabs = view_of(file), view_of(file)
        for tab, box, text in keystrokes:
            offer(tabs[tab], entry("p", box, text, [last.get(box, "")]))
            last[box] = text
        assert file.read().answers.get("p", {}) == {box: t for box, t in last.items() if t}


def test_the_journal_reaches_the_file_with_no_view(file):
    keep_journal(str(file.path), json.dumps([entry("p", "a", "1/3", time=1, store="x")]))
    assert file.read().answers == {"p": {"a": "1/3"}}


def test_typing_for_a_state_that_has_gone_is_refused():
    editor, typed = views.edit(ex.clinic, "cold"), entry("draft", "transition:2:0", "1")
    assert offer(editor.form, typed)["refused"] == {typed["id"]: None}
    assert editor.model == ex.clinic


def test_a_proof_is_proved_on_return_and_an_unfinished_one_is_not(file):
    proof = PROPOSITIONS[3].proof
    for text, is_proved in [(proof, True), (proof.strip().rpartition("\n")[0], False)]:
        fill(views.prove(3, answers=file.path), text)
        assert ("Proved" in views.prove(3, answers=file.path).result.html) is is_proved
        shown = html_of(views.progress(file.path).result).striptags()
        assert f"proved {int(is_proved)} of 2 propositions" in shown


def test_progress_counts_the_propositions_that_the_lessons_set():
    text = "".join(path.read_text(encoding="utf-8") for path in NOTEBOOKS.glob("*.ipynb"))
    assert set(map(int, re.findall(r"views\.prove\((\d+)", text))) == set(SET_IN_LESSONS)
