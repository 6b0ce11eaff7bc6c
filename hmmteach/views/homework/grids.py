"""The grid of boxes for one answer, and the things that can stand in its boxes.

A *filler* gives the content of the box at each place: a blank, the right answer, what a student
typed, or a field to type in. The same `grid` lays out all of them.
"""

from collections.abc import Callable, Mapping, Sequence
from functools import lru_cache
from typing import TypeAlias

from markupsafe import Markup

from hmmteach.homework.checking.boxes import Cell, Place
from hmmteach.homework.questions.sheet import QuestionForm, Sheet, box
from hmmteach.notation import Notation, get_notation
from hmmteach.views.blocks import (
    Content,
    Formula,
    Paragraph,
    Phrase,
    Section,
    Stack,
    Table,
    separated,
)
from hmmteach.views.drawing.lettering import shortened
from hmmteach.views.homework.markup import joined, tag
from hmmteach.views.html.rendering import html_of, prerendered
from hmmteach.views.proofs.rule_menu import rule_menu

Filler: TypeAlias = Callable[[Place], Content]

SIGNS = {
    "right": "✓",
    "carried": "(✓)",
    "wrong": "✗",
    "unreadable": "?",
    "blank": "",
    "unjudged": "",
}
# The most characters of a typed answer that a page repeats: in a small box, and in a tall one.
LONGEST = 200
LONGEST_TEXT = 20_000


def grid(form: QuestionForm, sheet: Sheet, fill: Filler) -> Section:
    """The form's boxes with their headings. `fill` is called in the order of the page."""
    if form.takes == "text" and len(form.places) == 1:
        return Section(fill((0, 0)), css="hmm-text")
    name = _name(form.name)
    if form.rows == form.columns == ("",):  # one box, with no headings
        label = Stack(name, " = ") if form.name else ""
        return Section(label, fill((0, 0)), css="hmm-single")

    row_numbers = range(len(form.rows))
    column_numbers = range(len(form.columns))
    headings: Sequence[str]
    if form.timed:  # time runs across the page, as in a trellis, so the form's rows become columns
        headings = _time_headings(form.rows, _observations_of(form, sheet), get_notation())
        rows = [[form.columns[c], *(fill((r, c)) for r in row_numbers)] for c in column_numbers]
    else:
        headings = form.columns
        rows = [[form.rows[r], *(fill((r, c)) for c in column_numbers)] for r in row_numbers]
    return Section(Table([name, *headings], rows), css="hmm-grid")


@lru_cache(maxsize=256)
def _name(tex: str) -> Content:
    return prerendered(Formula(tex)) if tex else ""


def _observations_of(form: QuestionForm, sheet: Sheet) -> tuple[str, ...]:
    if not sheet.sequences:
        return sheet.observations
    _, observations, _ = sheet.sequences[form.sequence]
    return observations


@lru_cache(maxsize=1024)  # a class shares most of its headings
def _time_headings(
    times: tuple[str, ...], observations: tuple[str, ...], notation: Notation
) -> list[Markup]:
    """For each time, "n = 2" with the symbol that was observed then under it."""
    headings = []
    for n in map(int, times):
        symbol = observations[n] if n < len(observations) else ""
        headings.append(tag("{} = {}<br><b>{}</b>", notation.html("n"), notation.shown(n), symbol))
    return headings


def time_label(n: int) -> str:
    """A time as plain text, such as "n = 2"."""
    return f"{get_notation().text('n')} = {get_notation().shown(n)}"


# What stands under a grid


def advice(form: QuestionForm) -> Content:
    """For an answer that is a formula, the letters that it may use."""
    if form.takes != "formula":
        return ""
    letters = separated(", ", (tag("<code>{}</code>", letter) for letter in form.choices))
    return Paragraph("Give a formula. It may use ", letters, ".", css="hmm-muted")


def choices(form: QuestionForm) -> str:
    """What a menu would offer, for a reader who has only paper."""
    if form.takes != "choice":
        return ""
    menus = {"box": form.choices}
    if form.column_choices:
        menus = dict(zip(form.columns, form.column_choices, strict=False))
    return " ".join(
        f"For each {name}, choose from: {', '.join(menu)}." for name, menu in menus.items()
    )


# Fillers


def empty(form: QuestionForm) -> Filler:
    """Blank boxes to write in, or for a single choice, boxes to tick."""
    blank: Content = Phrase(css=f"hmm-box hmm-{form.takes}-box")
    if form.takes == "choice" and len(form.places) == 1:
        blank = Markup(" &emsp; ").join(f"☐ {choice}" for choice in form.choices)
    return lambda _: blank


def written(rows: Sequence[Sequence[str]]) -> Filler:
    """Boxes that show an answer."""

    def fill(place: Place) -> Content:
        r, c = place
        return _written_box(rows[r][c] or "–")  # a dash, where the right answer is an empty box

    return fill


@lru_cache(maxsize=4096)
def _written_box(text: str) -> Content:
    if "\n" in text:
        return Section(lines(text), css="hmm-box hmm-answer")
    return prerendered(Phrase(text, css="hmm-box hmm-answer"))


def lines(text: str) -> Stack:
    """Each line of the text as a block of its own, which is also how LaTeX gets it."""
    return Stack(*map(Section, text.splitlines()))


def judged(cells: Mapping[Place, Cell], form: QuestionForm | None = None) -> Filler:
    """Boxes that show what a student typed, each with the sign of its outcome."""
    longest = LONGEST_TEXT if form and form.takes == "text" else LONGEST
    return lambda place: _judged_box(shortened(cells[place].typed, longest), cells[place].outcome)


@lru_cache(maxsize=4096)  # a class types much the same
def _judged_box(typed: str, outcome: str) -> Markup:
    return tag(
        '<span class="hmm-cell" data-outcome="{0}"><span class="hmm-box">{1}</span>'
        '<span class="hmm-sign" role="img" aria-label="{0}">{2}</span></span>',
        outcome,
        typed,
        SIGNS[outcome],
    )


def inputs(part: str, form: QuestionForm, sheet: Sheet) -> Markup:
    """The grid with fields to type in. The page's script puts in what was saved."""

    def fill(place: Place) -> Markup:
        r, c = place
        row = time_label(int(form.rows[r])) if form.timed else form.rows[r]
        label = ", ".join(words for words in (f"Answer ({part})", row, form.columns[c]) if words)
        return _field(box(part, place), label, form.takes, form.choices_in(c))

    parts = [grid(form, sheet, fill), advice(form)]
    if form.takes == "choice":  # a printout does not show what is in a menu
        parts.append(Paragraph(choices(form), css="hmm-printed"))
    return html_of(Stack(*parts))


@lru_cache(maxsize=4096)
def _field(name: str, label: str, takes: str, choices: tuple[str, ...]) -> Markup:
    """A menu, a text area or a one-line box, with room beside it for a tick or a cross."""
    naming = tag('data-box="{}" aria-label="{}"', name, label)
    for_typing = naming + Markup(' autocomplete="off" autocapitalize="off" autocorrect="off"')
    if takes == "choice":
        options = (tag('<option value="{0}">{0}</option>', choice) for choice in ("", *choices))
        field = tag("<select {}>{}</select>", naming, joined(options))
    elif takes == "text":
        field = tag('<textarea {} rows="8" spellcheck="false"></textarea>', for_typing)
    else:
        field = tag(
            '<input type="text" {} class="hmm-{}-box" maxlength="1000" spellcheck="false">',
            for_typing,
            takes,
        )
    cell = tag('<span class="hmm-cell">{}<span class="hmm-sign"></span></span>', field)
    is_proof = takes == "text" and choices  # whose choices are the rules that it may use
    return cell + rule_menu(choices) if is_proof else cell
