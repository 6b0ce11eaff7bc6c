"""Saying where an answer went wrong, and why."""

import re
from collections.abc import Iterator

from markupsafe import Markup

from hmmteach.homework.checking.boxes import Place, number_entry
from hmmteach.homework.checking.decimals import written
from hmmteach.homework.checking.mistakes import MISTAKES, Mistake
from hmmteach.homework.checking.verdict import Verdict
from hmmteach.notation import get_notation
from hmmteach.views.blocks import (
    Content,
    Note,
    Paragraph,
    Section,
    Stack,
    Table,
    bold,
    separated,
    style_block,
)
from hmmteach.views.display import layout
from hmmteach.views.drawing.lettering import shortened
from hmmteach.views.homework import grids, sheets
from hmmteach.views.homework.markup import joined, tag
from hmmteach.views.homework.solutions import rule
from hmmteach.views.html.rendering import html_of, prerendered
from hmmteach.views.trellis.marked import marked_trellis

WINDOW = 6  # columns of the trellis around the first wrong cell
CELL = 11  # characters that fit in one of its cells
_CORRECT = prerendered(Note("✓ Correct.", "good"))
_CARRIED = Note("(✓) This follows from your other answers, so it earns full marks.", "good")
_FOR_A_PERSON = Note("Only a person can mark this. Compare it with the solution.")
_NOT_AS_IT_STANDS = Note("The checker cannot accept this yet. In homework, a person would mark it.")
_PERHAPS = Paragraph(
    "The checker cannot see your working. Check whether you made this mistake, which can lead to "
    "this answer:",
    css="hmm-muted",
)
_OR_ELSE = Paragraph("Or, which gives the same answer here:", css="hmm-muted")


def feedback(verdict: Verdict) -> Markup:
    """What a student is told, as HTML. It never holds a number that they did not type."""
    return html_of(_feedback(verdict))


def findings(verdict: Verdict) -> Markup:
    """What the marker found in an answer whose mark a person gives, as HTML."""
    return html_of(Stack(_faults(verdict), *map(sheets.markdown, verdict.remarks)))


@layout.register
def _verdict_layout(verdict: Verdict) -> Content:
    """A verdict as a cell's last line: the feedback, and the table that was typed."""
    is_one_box = len(verdict.cells) == 1
    if is_one_box and verdict.correct:
        return Stack(_feedback(verdict), verdict.cells[0, 0].note)
    parts = [style_block(sheets.style()), _feedback(verdict)]
    is_right_trellis = verdict.trellis and verdict.correct
    if not (is_one_box or is_right_trellis):
        fill = grids.judged(verdict.cells)
        columns = range(len(verdict.columns))
        rows = ([row, *(fill((r, c)) for c in columns)] for r, row in enumerate(verdict.rows))
        parts.append(Section(Table(["", *verdict.columns], rows), css="hmm-grid"))
    return Stack(*parts)


def _feedback(verdict: Verdict) -> Content:
    return Stack(_judgement(verdict), *map(sheets.markdown, verdict.remarks))


def _judgement(verdict: Verdict) -> Content:
    """Whether the answer is right, and if it is not, what is wrong with it."""
    outcomes = {cell.outcome for cell in verdict.cells.values()}
    if verdict.needs_person:
        return Stack(_NOT_AS_IT_STANDS if verdict.remarks else _FOR_A_PERSON, _faults(verdict))
    if verdict.correct:
        return _CARRIED if "carried" in outcomes else _CORRECT
    if outcomes == {"blank"}:
        return Note("Not answered.")
    return _faults(verdict)


def _faults(verdict: Verdict) -> Content:
    """A summary; and for a wrong answer, where it goes wrong and which mistake would explain it."""
    if not verdict.wrong:
        summary = Markup(" ").join(_about_the_other_cells(verdict))
        return Note(summary) if summary else ""

    first_wrong = verdict.wrong[0]
    sentences = [_what_is_wrong(verdict, first_wrong)]
    if how_it_was_read := verdict.cells[first_wrong].note:
        sentences.append(f"{shortened(how_it_was_read, 200)}.")
    sentences += _about_the_other_cells(verdict)
    if verdict.kind == "numbers" and not verdict.suspects and not verdict.remarks:
        sentences.append("No usual mistake fits.")
        if verdict.is_near:
            sentences.append("Check the arithmetic, and keep more digits when you round.")
        else:
            sentences.append("Check your method, and then the arithmetic.")
    parts = [Note(Markup(" ").join(sentences), "bad"), _on_the_trellis(verdict, first_wrong)]
    if verdict.suspects and verdict.may_fit_by_chance:
        parts.append(_PERHAPS)
    return Stack(*parts, explanation(verdict.suspects), rule(verdict.rule))


def _what_is_wrong(verdict: Verdict, first_wrong: Place) -> str:
    if len(verdict.cells) == 1:
        is_partly_right = verdict.kind == "other" and verdict.credit > 0
        return "✗ That is only partly right." if is_partly_right else "✗ That is not right."
    if verdict.kind == "path":
        return "✗ Another path is more probable."
    return tag("✗ The first wrong cell is {}.", _cell_name(verdict, first_wrong))


def _about_the_other_cells(verdict: Verdict) -> Iterator[str]:
    """A sentence each on any cells that follow from an error, are empty, or cannot be read."""
    outcomes = [cell.outcome for cell in verdict.cells.values()]
    if "carried" in outcomes:
        yield "Cells marked (✓) follow from your other numbers, and earn their marks."
    if blanks := outcomes.count("blank"):
        # A true 0 may be left empty, and then it is not counted among the blanks.
        rightly_empty = [cell for cell in verdict.cells.values() if cell.earns and not cell.typed]
        if not rightly_empty:
            yield f"{blanks} of the {len(outcomes)} boxes {'is' if blanks == 1 else 'are'} empty."
        elif blanks == 1:
            yield "1 box that needs an answer is empty."
        else:
            yield f"{blanks} boxes that need an answer are empty."
    if verdict.unreadable:
        first = verdict.unreadable[0]
        yield f"You typed “{shortened(first.typed, 30)}”. {first.note}"


def _cell_name(verdict: Verdict, place: Place) -> Markup:
    """In bold: a trellis cell's symbol, such as α₁(hot), or else the box's row and column."""
    r, c = place  # in a trellis, the time and the state
    row = verdict.rows[r]
    column = verdict.columns[c]
    if verdict.trellis:
        _, algorithm = verdict.trellis
        return tag("<b>{}</b>", get_notation().symbol(algorithm, r, column))
    labels = [grids.time_label(row) if isinstance(row, int) else row]
    if len(verdict.columns) > 1 and column:
        labels.append(str(column))
    return tag("<b>{}</b>", ", ".join(label for label in labels if label))


def _on_the_trellis(verdict: Verdict, wrong: Place) -> Content:
    """The student's numbers on the trellis, with the wrong cell and the edges that feed it lit."""
    if verdict.trellis is None:
        return ""
    work, algorithm = verdict.trellis
    n, j = wrong
    times = range(len(work.observed))
    states = range(len(verdict.columns))
    # The window is centred on the wrong cell, as far as it stays within the trellis.
    start = max(0, min(n - WINDOW // 2, len(times) - WINDOW))
    # An edge is the time at which it arrives, the state that it leaves, and the one it enters.
    if algorithm == "backward":
        edges = [(n + 1, j, k) for k in states]
    else:
        edges = [(n, i, j) for i in states]
    name = _cell_name(verdict, wrong).striptags()
    scene = marked_trellis(
        work.given,
        work.observed,
        f"Your table on the trellis. The first wrong cell is {name}.",
        texts=[[_brief(verdict.cells[t, s].typed) for s in states] for t in times],
        rings={wrong: "bad"},
        edges={(t, i, k): "bad" for t, i, k in edges if work.given.transition[i, k] != 0},
        columns=times[start : start + WINDOW],
    )
    return Section(scene)  # on a phone, it scrolls inside this


def _brief(typed: str) -> str:
    """What was typed, short enough for a cell. Working that is too long is shown by its value."""
    value = number_entry(typed).value if len(typed) > CELL else None
    return shortened(typed if value is None else written(value), CELL)


def explanation(suspects: tuple[str, ...]) -> Content:
    """The title and the advice of the one or two mistakes that best explain an answer."""
    cards = [
        Section(bold(headline(mistake), "."), sheets.markdown(mistake.advice), css="hmm-mistake")
        for mistake in (MISTAKES[name] for name in suspects[:2])
    ]
    return separated(_OR_ELSE, cards)


def headline(mistake: Mistake) -> Markup:
    """A mistake's title in upright letters, with any indices lowered."""
    pieces = mistake.headline.split("$")  # words and symbols by turns
    pieces[1::2] = [get_notation().html(symbol) for symbol in pieces[1::2]]
    return Markup(re.sub("</?i>", "", str(joined(pieces))))
