"""The page that is handed in: what it shows is what is marked."""

import csv
import json
import shutil
from html.parser import HTMLParser
from pathlib import Path

import pytest
from hypothesis import HealthCheck, example, given, settings
from hypothesis import strategies as st

from hmmteach.homework.classroom.assignment import load_assignment
from hmmteach.homework.problems.answers import MAX_BYTES, MAX_PAGE_BYTES, Answers, parse_answers
from hmmteach.views.homework.answers_page import AnswersPage
from tests.classroom.handing_in import PROBLEMS, RELEASED, handed_in, opened
from tests.homework.simulated import answers, run
from tests.keeping import enter

FORMULA = ">q/(p+q)<"


@pytest.fixture
def assignment(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("roster.csv").write_text("id,name\ns1,Test Alpha\ns2,Test Béta\n", encoding="utf-8")
    run("assign", PROBLEMS, "roster.csv", "--seed", "1")
    return load_assignment("hw")


@pytest.fixture
def page(assignment):
    paper = assignment.papers[0]
    typed = answers(assignment, paper)["answers"] | {"limit": {"a:0,0": FORMULA.strip("><")}}
    return handed_in(paper, typed)[1]


def graded(text, name="hw-s1-answers (1).html"):
    """The first student's total, and the kind and the words of any notice about them."""
    Path(name).write_bytes(text.encode())
    run("grade", "hw", name)
    marks, notices = (
        list(csv.DictReader(Path("hw/marks", table).read_text(encoding="utf-8-sig").splitlines()))
        for table in ("marks.csv", "attention.csv")
    )
    said = [f"{row['kind']}: {row['reason']}" for row in notices if row["id"] == "s1"]
    return marks[0]["total"], " ".join(said)


class Reader(HTMLParser):
    """The tags of a page, and the text in each of its boxes."""

    def __init__(self, page):
        super().__init__()
        self.tags, self.boxes, self.box = [], {}, None
        self.feed(page)

    def handle_starttag(self, tag, attributes):
        self.tags.append(tag)
        self.box = dict(attributes).get("data-hmm-box")

    def handle_endtag(self, tag):
        self.box = None

    def handle_data(self, text):
        if self.box:
            self.boxes[self.box] = self.boxes.get(self.box, "") + text


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.text(st.characters(codec="utf-8", exclude_characters="\r"), min_size=1))
@example('</span><script>x</script><span data-hmm-box="walk/a:0,0">1</span>')
@example('<div data-hmm-label="{}"> &amp; &#60; <hmm-gap> id="hmm-paper" <!--\n  ')
def test_any_text_is_shown_and_read_as_it_was_typed(assignment, text):
    write = AnswersPage(assignment.worksheet(assignment.papers[0])).filled
    typed = {"walk": {"a:1,0": text}}
    page = write(Answers(format=1, answers=typed))
    assert parse_answers(page).answers == typed
    assert Reader(page).boxes == {"walk/a:1,0": text}
    assert Reader(page).tags == Reader(write(Answers(format=1, answers={}))).tags


def test_the_page_has_the_questions_and_no_name_script_or_control(page):
    assert "The limit" in page
    assert "Alpha" not in page
    assert not {"script", "input", "select", "textarea", "button", "a"} & set(Reader(page).tags)


@pytest.mark.parametrize(
    ("change", "total"),
    [
        (lambda page: page, "10"),
        (lambda page: "\ufeff" + page.replace("\n", "\r\n"), "10"),
        (lambda page: page.replace("<span ", "<span\n  ").replace("</span>", "</span\n>"), "10"),
        (lambda page: page + "<script>throw 1</script>", "10"),
        (lambda page: page.ljust(MAX_PAGE_BYTES - 1000), "10"),
        (lambda page: page.replace(FORMULA, ">p<"), "8"),
    ],
    ids=["as saved", "Windows", "formatted", "script", "large", "edited"],
)
def test_what_the_page_shows_is_marked(page, change, total):
    assert graded(change(page)) == (total, "")


@pytest.mark.parametrize(
    ("change", "notice"),
    [
        (lambda page: page[: page.index(FORMULA)], "corrupt: The file cannot be read: it is inc"),
        (lambda page: page.replace(FORMULA, "><font>p</font><"), "changed its boxes"),
        (lambda page: page.replace("walk/a:0,0", "walk/a:0,1"), "changed its boxes"),
        (lambda page: page + page, "not one worksheet's"),
        (lambda page: page.replace("format&#34;:1", "format&#34;:2"), "needs a newer hmmteach"),
        (lambda page: page.replace(FORMULA, f">&#{'9' * 5000};<"), "it is damaged"),
        (lambda page: page.replace(FORMULA, f">{'1' * MAX_BYTES}<"), "limit of 2 MB"),
        (lambda page: page.ljust(MAX_PAGE_BYTES + 1), "oversized"),
        (lambda page: "<p>My answers</p>", "wrong file: The file is a web page, not the answers"),
    ],
    ids=["cut", "marked up", "twice", "two", "newer", "entity", "long", "large", "other"],
)
def test_a_page_in_doubt_gets_no_mark(page, change, notice):
    total, said = graded(change(page))
    assert total == ""
    assert notice in said


@pytest.mark.parametrize("name", ["class.html", "worksheets/hw-s1.html"])
def test_the_worksheet_itself_is_not_the_answers(assignment, name):
    total, said = graded(Path("hw", name).read_text(encoding="utf-8"), "hw-s1.html")
    assert total == ""
    assert said.startswith("wrong file: The file is the worksheet itself")


def test_json_under_the_name_of_a_page_is_marked_and_opened(assignment):
    """An older hmmteach saves that, when it runs a newer notebook."""
    saved = json.dumps(answers(assignment, assignment.papers[0]))
    assert graded(saved, "hw-s1-answers.html") == ("10", "")
    assert "Every answer is filled in" in opened("hw/worksheets/hw-s1.ipynb").status()


def test_the_notebook_leaves_another_file_of_that_name_alone(assignment):
    Path("hw-s1-answers.html").write_text("<p>My notes</p>", encoding="utf-8")
    widget = opened("hw/worksheets/hw-s1.ipynb")
    assert "has been left as it is" in widget.problem.html
    enter(widget, "walk", {"a:0,0": "1"})
    assert Path("hw-s1-answers.html").read_text(encoding="utf-8") == "<p>My notes</p>"


def test_answers_saved_by_the_release_carry_on_in_its_notebook_and_in_a_new_one(
    tmp_path, monkeypatch
):
    monkeypatch.chdir(tmp_path)
    saved = Path(shutil.copy(RELEASED / "hw-Teilnehmer-in40.json", "."))
    old = opened(RELEASED / "hw-Teilnehmer-in40.ipynb.txt")
    enter(old, "walk", {"a:0,0": "1/3"})
    assert f"Hand in {saved.name}" in old.status()
    typed = json.loads(saved.read_bytes())["answers"]
    assert typed["walk"]["a:0,0"] == "1/3"

    Path("hw").mkdir()
    shutil.copy(RELEASED / "assignment.json", "hw")
    run("assign", PROBLEMS, RELEASED / "worksheet.csv")
    new = opened("hw/worksheets/hw-Teilnehmer-in40.ipynb")
    assert "Hand in hw-Teilnehmer-in40-answers.html" in new.status()
    assert parse_answers(new.file.path.read_text(encoding="utf-8")).answers == typed
    assert json.loads(saved.read_bytes())["answers"] == typed
