"""A problem set on paper, as LaTeX: with room for working, or with its worked solutions."""

import re
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache

from markupsafe import Markup

from hmmteach.homework.classroom.assignment import Assignment
from hmmteach.homework.classroom.students import Student
from hmmteach.homework.problems.exercise import Exercise
from hmmteach.homework.questions.sheet import SHEET_FORMAT, Form, Sheet
from hmmteach.inputs.delimited import mark_text
from hmmteach.notation import using
from hmmteach.views.blocks import Content
from hmmteach.views.drawing.tikz import latex_text
from hmmteach.views.export.blocks import (
    PREAMBLE,
    Abreast,
    Block,
    Tabular,
    as_latex,
    measured,
    read_blocks,
)
from hmmteach.views.export.latex_tables import Cell, Table, narrow_tables, short_tables, tabular
from hmmteach.views.homework import grids, sheets
from hmmteach.views.homework.solutions import solution
from hmmteach.views.html.rendering import html_of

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
_read_grid = lru_cache(maxsize=1024)(read_blocks)  # a class shares most of its empty grids


def exam(
    assignment: Assignment,
    papers: Iterable[tuple[Student | None, Sequence[Exercise]]],
    solutions: bool = False,
) -> str:
    """One document. Each paper starts a sheet of its own, also when both sides are printed."""
    body = "\n".join(
        _paper(assignment, student, exercises, solutions) for student, exercises in papers
    )
    return f"{DEALT}\n{PREAMBLE}{_MACROS}\\begin{{document}}\n{body}\\end{{document}}\n"


def _paper(
    assignment: Assignment, student: Student | None, exercises: Sequence[Exercise], solutions: bool
) -> str:
    title = latex_text(assignment.problems.title + ": solutions" * solutions)
    blanks = r"Name: \rule{7cm}{0.4pt}\hfill Id: \rule{4cm}{0.4pt}" * (not solutions)
    whose = latex_text(str(student)) if student else ""
    lines = [
        rf"\setcounter{{page}}{{1}}\markright{{\upshape {whose or title}}}",
        rf"{{\LARGE\bfseries {title}\par}}\medskip",
        rf"\textbf{{{whose}}}" if student else blanks,
        f"{sheets.marks_text(assignment.out_of)}." + ("" if solutions else f" {sheets.PRECISION}"),
        _tex(sheets.markdown(assignment.problems.text)),
    ]
    for number, exercise in enumerate(exercises, start=1):
        with using(exercise.notation):
            lines += _problem(exercise, number, solutions)
    new_sheet = r"\ifodd\value{page}\else\null\clearpage\fi" * (bool(student) and not solutions)
    return "\n\n".join(filter(None, lines)) + f"\n\\clearpage{new_sheet}\n"


def _problem(exercise: Exercise, number: int, solutions: bool) -> Iterator[str]:
    sheet = exercise.sheet
    heading = (
        rf"\problem{{{number}. {latex_text(sheet.title)}}}{{{sheets.marks_text(sheet.marks)}}}"
    )
    opening = [heading, _tex(sheets.markdown(sheet.text)), _tex(sheets.given(sheet))]
    for part, form in sheet.forms.items():
        first, _, rest = _tex(sheets.prompt(form)).partition("\n\n")
        worth = rf"\nobreak\hfill\mbox{{\quad[{mark_text(form.marks)}]}}"
        asked = [rf"\subproblem{{{part}}}{{{first}{worth}}}", rest]
        if solutions:
            answer = [_tex(solution(exercise, part))]
        else:
            answer = [rf"\working{{{_room(form):.1f}}}", _boxes(form, sheet, f"{number}({part})")]
        # A problem's numbers stay on the page of its first question.
        yield from (*opening, *asked, *answer, r"\filbreak")
        opening = []


def _room(form: Form) -> float:
    """In centimetres: more for more marks, and for more boxes to work out."""
    if form.takes == "text":
        return min(MOST_ROOM, 5 + 1.5 * form.marks)
    if form.options or form.claim:
        return 0
    return min(MOST_ROOM, 1 + 0.8 * form.marks + 0.4 * len(form.places) * (form.takes == "number"))


def _boxes(form: Form, sheet: Sheet, label: str) -> str:
    if form.takes == "text":
        return ""
    if form.takes == "choice" and len(form.places) == 1:
        return r"\qquad ".join(rf"\mbox{{$\square$ {latex_text(x)}}}" for x in form.choices_in(0))

    blocks = _read_grid(html_of(grids.grid(form, sheet, lambda _: Markup())))
    match blocks:
        case [Tabular() as grid]:
            pieces = _on_pages(_with_boxes(measured(grid), form), align="c", ruled=False)
            # It is named, since the room for working may put it on a later page than its question.
            paragraphs = [rf"\emph{{Answer to {label}}}", "\n\n\\medskip ".join(pieces)]
        case _:  # one box, after its name if it has one
            paragraphs = [" ".join([as_latex(blocks), *_box(form, 0).lines])]
    paragraphs += [_tex(grids.advice(form)), latex_text(grids.choices(form))]
    return "\n\n\\nopagebreak ".join(filter(None, paragraphs))


def _with_boxes(grid: Table, form: Form) -> Table:
    head, *body = grid
    filled = [head]
    for r, (heading, *cells) in enumerate(body):
        # A timed form is drawn with its columns as rows.
        boxes = (_box(form, r if form.timed else c) for c in range(len(cells)))
        filled.append([heading, *boxes])
    return filled


def _box(form: Form, column: int) -> Cell:
    """Wide enough to write a number, a formula or the longest choice by hand."""
    if form.takes == "formula":
        millimetres = 70 if len(form.places) == 1 else 35
    elif form.takes == "choice":
        longest = max(map(len, form.choices_in(column)))
        millimetres = min(70, max(12, 3 * longest + 3))
    else:
        millimetres = 21
    return Cell([rf"\answerbox{{{millimetres}mm}}"], millimetres * POINTS_PER_MM, BOX_LINES)


def _on_pages(table: Table, align: str = "r", ruled: bool = True) -> list[str]:
    """The table in pieces, of which each fits on a page."""
    pieces = (piece for narrow in narrow_tables(table) for piece in short_tables(narrow))
    return [tabular(piece, align, ruled) for piece in pieces]


def _tex(content: Content) -> str:  # TRANSITIONAL: use export.paper.on_paper
    return _tex_of_html(html_of(content))


@lru_cache(maxsize=2048)  # a class shares nearly all of its text
def _tex_of_html(page: str) -> str:
    page = re.sub(r"(?s)<li><b>(.*?)</b> <div><p>", r"<li><div><p><b>\1</b> ", str(page))
    return "\n\n".join(map(_block, read_blocks(page)))


def _block(block: Block) -> str:
    if isinstance(block, Abreast):
        return "\n".join(_abreast(block))
    if isinstance(block, Tabular):
        return "\n\n".join(_captioned(block))
    return as_latex([block])


def _captioned(table: Tabular) -> Iterator[str]:
    for k, piece in enumerate(_on_pages(measured(table))):
        if table.caption.latex:
            caption = rf"\textbf{{{table.caption.latex}}}" + (" (continued)" if k else "")
            piece = rf"\begin{{tabular}}[t]{{@{{}}l@{{}}}}{caption}\\{piece}\end{{tabular}}"
        yield piece


def _abreast(row: Abreast) -> Iterator[str]:
    """A model's tables, side by side as far as the line allows."""
    for block in row.blocks:
        if isinstance(block, Abreast):
            yield from _abreast(block)
        elif isinstance(block, Tabular):
            for piece in _captioned(block):
                yield piece + r"\hfil\penalty0\hfilneg\hspace{2em}%"
        else:
            yield rf"\par {as_latex([block])}\par"
