"""What `assign` writes: each student's worksheet, one page for the class, and the key."""

from collections.abc import Iterator
from typing import NamedTuple

from markupsafe import Markup

from hmmteach.homework.classroom.assignment import Assignment
from hmmteach.homework.questions.sheet import Sheet
from hmmteach.progress import with_progress
from hmmteach.views.blocks import Content
from hmmteach.views.classroom.class_page import CLASS_PAGE, CutPaper, class_data
from hmmteach.views.classroom.key_pages import key_index, key_page
from hmmteach.views.classroom.pages import page, script
from hmmteach.views.classroom.worksheet_notebook import worksheet_notebook
from hmmteach.views.homework import answers_page, grids, sheets
from hmmteach.views.homework.markup import joined, tag
from hmmteach.views.html.style import asset

_PREVIEW = Markup(
    '<hmm-preview class="hmm-note hmm-plain"><b>This is only a preview. You cannot answer here.</b>'
    "<ol><li>Download this file, with the download link or button of the site that shows it.</li>"
    "<li>Open it from your downloads in a web browser, with JavaScript switched on.</li></ol>"
    "If your phone shows this message again, use a computer.</hmm-preview>"
)
_ASK_FOR_ID = Markup(
    '<div id="hmm-entry" class="hmm-entry"><label for="hmm-id">Your student id</label>'
    '<input id="hmm-id" type="text" autocapitalize="off" autocorrect="off" spellcheck="false">'
    '<button id="hmm-enter" class="hmm-main">Open my worksheet</button></div>'
    '<div id="hmm-unknown" class="hmm-note hmm-bad" role="alert" hidden></div>'
    '<p id="hmm-whose" hidden></p>'
)
_STORAGE_WARNING = Markup(  # worksheet.js writes its text
    '<div id="hmm-storage" class="hmm-note hmm-bad hmm-unsaved" role="alert" hidden></div>'
)
_BAR = Markup(
    '<div class="hmm-bar" hidden><div id="hmm-message" class="hmm-note hmm-plain" role="alert" '
    'hidden></div><div class="hmm-actions">'
    '<button id="hmm-download" class="hmm-main">Download answers</button>'
    '<button id="hmm-open">Open answers</button>'
    '<input id="hmm-file" type="file" aria-label="An answers file" hidden>'
    '<small id="hmm-count" class="hmm-muted"></small></div></div>'
)


class Handout(NamedTuple):
    """One file that `assign` writes. Its name is a path from the assignment's folder."""

    name: str
    text: str
    is_private: bool = False


def handouts(assignment: Assignment) -> Iterator[Handout]:
    """Each student's worksheet, notebook, key and data, and then the pages for the whole class."""
    cut_papers = []
    for paper in with_progress(assignment.papers, "Writing worksheets", len(assignment.papers)):
        worksheet = assignment.worksheet(paper)
        problems = joined(_problem(sheet, n) for n, sheet in enumerate(worksheet.sheets, start=1))
        whose = tag("<p><b>{}</b></p>", paper.student)
        data = {"owner": worksheet.owner, "file": worksheet.file}
        stem = f"worksheets/{paper.stem}"
        yield Handout(f"{stem}.ipynb", worksheet_notebook(worksheet))
        yield Handout(f"{stem}.html", _fillable_page(assignment, whose, problems, data))
        yield Handout(f"key/{paper.stem}.html", key_page(assignment, paper), is_private=True)
        for sheet in worksheet.sheets:
            if sheet.data:
                yield Handout(f"{stem}-{sheets.data_name(sheet)}", sheet.data)
        cut_papers.append(CutPaper.of(paper.code, problems))
    data_of_class = class_data(assignment, cut_papers)
    yield Handout(CLASS_PAGE, _fillable_page(assignment, _ASK_FOR_ID, Markup(), data_of_class))
    yield Handout("key.html", key_index(assignment), is_private=True)


def _problem(sheet: Sheet, number: int) -> Content:
    """One problem, with fields to type the answers in."""
    questions = (
        sheets.question(part, form, grids.inputs(part, form, sheet))
        for part, form in sheet.forms.items()
    )
    return sheets.problem(sheet, number, questions)


def _fillable_page(assignment: Assignment, whose: Markup, problems: Markup, data: object) -> str:
    """A page on which a student types answers and downloads them.

    `whose` is the student's name, or else the field for their id. `data` is for worksheet.js.
    """
    return page(
        assignment.problems.title,
        answers_page.style_tag(),
        Markup(f"<style>{asset('classroom/worksheet.css')}</style>"),
        _PREVIEW,
        Markup('<div id="hmm-framed" class="hmm-note hmm-plain" hidden></div>'),
        _STORAGE_WARNING,
        whose,
        tag(
            '<p>{}. {} <span class="hmm-on-screen">{}</span></p>',
            sheets.marks_text(assignment.out_of),
            f"{sheets.PRECISION} {sheets.ZEROS}",
            "Type 0.06, 3/50, 6e-2 or 0.3*0.2. When you have finished, download your answers and "
            "hand in that file.",
        ),
        sheets.markdown(assignment.problems.text),
        tag('<div id="hmm-paper">{}</div>', problems),
        _BAR,
        tag(
            '<template id="hmm-heading">{}</template>',
            answers_page.heading(assignment.problems.title, "", assignment.problems.text),
        ),
        script("worksheet.js", data),
    )
