"""A problem set on paper, as LaTeX: with room for working, or with its worked solutions."""

from collections.abc import Iterable, Iterator, Sequence

from hmmteach.homework.classroom.assignment import Assignment
from hmmteach.homework.classroom.students import Student
from hmmteach.homework.problems.exercise import Exercise
from hmmteach.homework.questions.sheet import SHEET_FORMAT, QuestionForm, Sheet
from hmmteach.inputs.delimited import mark_text
from hmmteach.notation import using
from hmmteach.views.blocks import Content
from hmmteach.views.drawing.tikz import latex_text
from hmmteach.views.export.latex_tables import (
    LatexCell,
    LatexTable,
    narrow_tables,
    short_tables,
    tabular,
)
from hmmteach.views.export.paper import Abreast, PaperItem, Tabular, on_paper
from hmmteach.views.export.paper_latex import PREAMBLE, latex_of_items, measured
from hmmteach.views.homework import grids, sheets
from hmmteach.views.homework.solutions import solution

_MACROS = r"""\pagestyle{myheadings}\geometry{includehead,top=1.3cm}\raggedbottom\sloppy
\DeclareMathSizes{10}{10}{8}{7}\setlength{\lineskip}{1.5ex}\setlength{\normallineskip}{1.5ex}
% The room for working, in ten strips between which a page may end.
% Make \workingunit 0pt to leave it out.
\newlength{\workingunit}\setlength{\workingunit}{1cm}
\newcommand{\working}[1]{\par\foreach \strip in {1,...,10}
  {\vspace*{\dimexpr#1\workingunit/10\relax}\vfil\penalty0\vfilneg}}
\newcommand{\answerbox}[1]{\raisebox{-2ex}[4ex][2.6ex]{\framebox[#1]{\rule{0pt}{4ex}}}}
\newcommand{\problem}[2]{\par\bigskip{\large\bfseries #1}\hfill\emph{#2}\par\nopagebreak}
\newcommand{\subproblem}[2]{\par\medskip\makebox[2em][l]{\textbf{(#1)}}\ignorespaces#2\par}
% What stands between two \filbreak commands stays on one page, unless it is longer than a page.
"""
# An exam without this line was drawn by an older rule, from which the same seed gave other numbers.
DEALT = f"% Sheets of format {SHEET_FORMAT}"
BOX_LINES = 2.5  # the height of an answer box, in lines of text
POINTS_PER_MM = 72.27 / 25.4
MOST_ROOM = 12  # centimetres


def exam(
    assignment: Assignment,
    papers: Iterable[tuple[Student | None, Sequence[Exercise]]],
    solutions: bool = False,
) -> str:
    """One LaTeX document with these papers. A paper with no student has blanks for a name.

    Each paper starts a sheet of its own, also when both sides are printed.
    """
    body = "\n".join(
        _paper(assignment, student, exercises, solutions) for student, exercises in papers
    )
    return f"{DEALT}\n{PREAMBLE}{_MACROS}\\begin{{document}}\n{body}\\end{{document}}\n"


def _paper(
    assignment: Assignment, student: Student | None, exercises: Sequence[Exercise], solutions: bool
) -> str:
    """One student's exam, or its solutions."""
    paragraphs = _paper_heading(assignment, student, solutions)
    for number, exercise in enumerate(exercises, start=1):
        with using(exercise.notation):
            paragraphs += _problem(exercise, number, solutions)
    ending = r"\clearpage"
    if student and not solutions:  # a blank page, if the next paper would start on this one's back
        ending += r"\ifodd\value{page}\else\null\clearpage\fi"
    return "\n\n".join(filter(None, paragraphs)) + f"\n{ending}\n"


def _paper_heading(assignment: Assignment, student: Student | None, solutions: bool) -> list[str]:
    """The paragraphs before the first problem: the title, whose paper it is, and its marks."""
    title = assignment.problems.title
    marks = f"{sheets.marks_text(assignment.out_of)}."
    if solutions:
        title += ": solutions"
    else:
        marks += f" {sheets.PRECISION}"
    whose = latex_text(str(student)) if student else ""
    paragraphs = [
        rf"\setcounter{{page}}{{1}}\markright{{\upshape {whose or latex_text(title)}}}",
        rf"{{\LARGE\bfseries {latex_text(title)}\par}}\medskip",
    ]
    if student:
        paragraphs.append(rf"\textbf{{{whose}}}")
    elif not solutions:
        paragraphs.append(r"Name: \rule{7cm}{0.4pt}\hfill Id: \rule{4cm}{0.4pt}")
    return [*paragraphs, marks, _latex(sheets.markdown(assignment.problems.text))]


def _problem(exercise: Exercise, number: int, solutions: bool) -> Iterator[str]:
    """The paragraphs of one problem. Each part has its solution, or else room and boxes."""
    sheet = exercise.sheet
    yield rf"\problem{{{number}. {latex_text(sheet.title)}}}{{{sheets.marks_text(sheet.marks)}}}"
    yield _latex(sheets.markdown(sheet.text))
    # No \filbreak follows, so that a problem's numbers stay on the page of its first question.
    yield _latex(sheets.given(sheet))
    for part, form in sheet.forms.items():
        first_paragraph, _, rest = _latex(sheets.prompt(form)).partition("\n\n")
        worth = rf"\nobreak\hfill\mbox{{\quad[{mark_text(form.marks)}]}}"
        yield rf"\subproblem{{{part}}}{{{first_paragraph}{worth}}}"
        yield rest
        if solutions:
            yield _latex(solution(exercise, part))
        else:
            yield rf"\working{{{_room_for_working(form):.1f}}}"
            yield _answer_boxes(form, sheet, f"{number}({part})")
        yield r"\filbreak"


def _room_for_working(form: QuestionForm) -> float:
    """The height to leave empty, in centimetres. It grows with the marks and the numbers asked."""
    if form.takes == "text":
        return min(MOST_ROOM, 5 + 1.5 * form.marks)
    if form.options or form.claim:
        return 0
    room = 1 + 0.8 * form.marks
    if form.takes == "number":
        room += 0.4 * len(form.places)
    return min(MOST_ROOM, room)


def _answer_boxes(form: QuestionForm, sheet: Sheet, label: str) -> str:
    """The empty boxes for one answer, with any advice. A written answer has none."""
    if form.takes == "text":
        return ""
    if form.takes == "choice" and len(form.places) == 1:
        return r"\qquad ".join(rf"\mbox{{$\square$ {latex_text(x)}}}" for x in form.choices_in(0))

    empty_grid = on_paper(grids.grid(form, sheet, lambda _: ""))
    match empty_grid:
        case [Tabular() as table]:
            pieces = _page_sized_pieces(_with_boxes(measured(table), form), align="c", ruled=False)
            # It is named, since the room for working may put it on a later page than its question.
            paragraphs = [rf"\emph{{Answer to {label}}}", "\n\n\\medskip ".join(pieces)]
        case _:  # one box, after its name if it has one
            paragraphs = [" ".join([latex_of_items(empty_grid), *_box(form, 0).lines])]
    paragraphs += [_latex(grids.advice(form)), latex_text(grids.choices(form))]
    return "\n\n\\nopagebreak ".join(filter(None, paragraphs))


def _with_boxes(grid: LatexTable, form: QuestionForm) -> LatexTable:
    """The same table, with a box to write in in each cell that is not a heading."""
    head, *body = grid
    filled = [head]
    for r, (heading, *cells) in enumerate(body):
        # A timed form is drawn with its columns as rows.
        boxes = (_box(form, r if form.timed else c) for c in range(len(cells)))
        filled.append([heading, *boxes])
    return filled


def _box(form: QuestionForm, column: int) -> LatexCell:
    """A box that is wide enough to write a number, a formula or the longest choice by hand."""
    if form.takes == "formula":
        millimetres = 70 if len(form.places) == 1 else 35
    elif form.takes == "choice":
        longest = max(map(len, form.choices_in(column)))
        millimetres = min(70, max(12, 3 * longest + 3))
    else:
        millimetres = 21
    return LatexCell([rf"\answerbox{{{millimetres}mm}}"], millimetres * POINTS_PER_MM, BOX_LINES)


def _page_sized_pieces(table: LatexTable, align: str = "r", ruled: bool = True) -> list[str]:
    """The table as LaTeX, cut into pieces that each fit on a page."""
    pieces = (piece for narrow in narrow_tables(table) for piece in short_tables(narrow))
    return [tabular(piece, align, ruled) for piece in pieces]


def _latex(content: Content) -> str:
    """Content as LaTeX. Unlike in a saved view, tables are cut to fit a page."""
    return "\n\n".join(map(_latex_of_item, on_paper(content)))


def _latex_of_item(item: PaperItem) -> str:
    if isinstance(item, Abreast):
        return "\n".join(_side_by_side(item))
    if isinstance(item, Tabular):
        return "\n\n".join(_captioned_pieces(item))
    return latex_of_items([item])


def _captioned_pieces(table: Tabular) -> list[str]:
    """The table in pieces that fit a page, each under the table's caption if it has one."""
    pieces = _page_sized_pieces(measured(table))
    if not table.caption.latex:
        return pieces
    captioned = []
    for index, piece in enumerate(pieces):
        caption = rf"\textbf{{{table.caption.latex}}}"
        if index > 0:
            caption += " (continued)"
        captioned.append(rf"\begin{{tabular}}[t]{{@{{}}l@{{}}}}{caption}\\{piece}\end{{tabular}}")
    return captioned


def _side_by_side(row: Abreast) -> Iterator[str]:
    """A model's tables, side by side as far as the line allows. Anything else gets its own line."""
    for item in row.items:
        if isinstance(item, Abreast):
            yield from _side_by_side(item)
        elif isinstance(item, Tabular):
            for piece in _captioned_pieces(item):
                yield piece + r"\hfil\penalty0\hfilneg\hspace{2em}%"  # the line may end here
        else:
            yield rf"\par {latex_of_items([item])}\par"
