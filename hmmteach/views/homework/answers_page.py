"""The page that a student hands in: their problems, with what they typed in the boxes.

It needs no script. The text that a reader sees in a box is the only copy of that answer, and is
what `parse_answers` takes. `answersPage` in classroom/worksheet.js makes the same page.
"""

from collections.abc import Iterator
from functools import cached_property, partial

import msgspec
from markupsafe import Markup, escape

from hmmteach.homework.checking.boxes import Place
from hmmteach.homework.problems.answers import FORMAT, Answers, PageLabel, Worksheet
from hmmteach.homework.questions.sheet import Sheet, box
from hmmteach.notation import get_notation, using
from hmmteach.views.blocks import Content, Stack
from hmmteach.views.homework import grids, sheets
from hmmteach.views.homework.markup import joined, tag
from hmmteach.views.html.style import asset, document

# It marks where each answer goes. No other text can look like it, because "<" is always escaped.
_GAP = "<hmm-gap>"


def style_tag() -> Markup:
    """The styles that a page of answers adds to those of a problem."""
    return Markup(f"<style>{asset('homework/answers_page.css')}</style>")


def heading(title: str, student: str, text: str) -> Markup:
    """The top of the page. It gives an id and no name, since marking may be anonymous."""
    return tag(
        '<h1>{}: answers</h1><p>These are the answers of <b translate="no">{}</b>. '
        "<b>This is the file to hand in.</b> To change an answer, go back to the worksheet.</p>{}",
        title,
        student,
        sheets.markdown(text),
    )


class AnswersPage:
    """The page of one worksheet's answers.

    Parameters
    ----------
    worksheet
        It is laid out once, when it is first needed, since every keystroke writes the page again.
    """

    def __init__(self, worksheet: Worksheet) -> None:
        self.worksheet = worksheet

    def filled(self, saved: Answers) -> str:
        """The whole page, with these answers in its boxes."""
        boxes, between_boxes = self._layout
        start, *after_each_box = between_boxes
        pieces = [start]
        for (problem, name), after in zip(boxes, after_each_box, strict=True):
            pieces += [escape(saved.answers.get(problem, {}).get(name, "")), after]
        return "".join(pieces)

    @cached_property
    def _layout(self) -> tuple[list[tuple[str, str]], list[str]]:
        """The (problem, box) of each box in the order of the page, and the HTML around them.

        The HTML is one piece before the first box's text, and one after each box's text.
        """
        worksheet = self.worksheet
        boxes: list[tuple[str, str]] = []

        def empty_box(problem: str, part: str, place: Place) -> Markup:
            boxes.append((problem, box(part, place)))
            span = '<span data-hmm-box="{}/{}" class="hmm-box" translate="no">{}</span>'
            return tag(span, problem, box(part, place), Markup(_GAP))

        def questions(sheet: Sheet) -> Iterator[Content]:
            for part, form in sheet.forms.items():
                grid = grids.grid(form, sheet, partial(empty_box, sheet.id, part))
                yield sheets.question(part, form, Stack(grid, grids.advice(form)))

        with using(get_notation(worksheet.notation or "koski")):
            content = heading(worksheet.title, worksheet.owner.student, worksheet.text)
            problems = []
            for number, sheet in enumerate(worksheet.sheets, start=1):
                without_data = msgspec.structs.replace(sheet, data="")  # which may be long
                problems.append(sheets.problem(without_data, number, questions(sheet)))
        label = msgspec.json.encode(PageLabel(FORMAT, worksheet.owner, len(boxes))).decode()
        content += tag('<div data-hmm-label="{}">{}</div>', label, joined(problems))
        page = document(f"{worksheet.title}: answers", content, sheets.style_tag() + style_tag())
        return boxes, page.split(_GAP)
