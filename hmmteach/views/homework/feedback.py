"""Saying where an answer went wrong and why, and, when it is asked for, the worked solution."""

from collections.abc import Iterator

from markupsafe import Markup

from hmmteach.homework.checking.decimals import written
from hmmteach.homework.checking.mistakes import MISTAKES
from hmmteach.homework.checking.tolerance import Accepted
from hmmteach.homework.checking.verdict import Place, Verdict, number_entry
from hmmteach.homework.problems.exercise import Exercise
from hmmteach.homework.questions.statements import ClaimQuestion
from hmmteach.notation import get_notation, using
from hmmteach.views.display import drawn, html
from hmmteach.views.drawing.lettering import shortened
from hmmteach.views.drawing.svg import svg
from hmmteach.views.homework import sheets
from hmmteach.views.html.tables import note, table
from hmmteach.views.trellis.marked import marked_trellis

WINDOW = 6  # columns of the trellis around the first wrong cell
CELL = 11  # characters that fit in one of its cells
_CORRECT = note("✓ Correct.", "good")
_FOR_A_PERSON = note("Only a person can mark this. Compare it with the solution.")
_NOT_AS_IT_STANDS = note("The checker cannot accept this yet. In homework, a person would mark it.")
_PERHAPS = Markup(
    '<p class="hmm-muted">The checker cannot see your working. Check whether you made this '
    "mistake, which can lead to this answer:</p>"
)
_CARRIED = note("(✓) This follows from your other answers, so it earns full marks.", "good")


def feedback(verdict: Verdict) -> Markup:
    """It never holds a number that the student did not type."""
    return sheets.joined([_judgement(verdict), *map(sheets.markdown, verdict.remarks)])


def findings(verdict: Verdict) -> Markup:
    """What the marker found in an answer whose mark a person gives."""
    return sheets.joined([_faults(verdict), *map(sheets.markdown, verdict.remarks)])


def _judgement(verdict: Verdict) -> Markup:
    outcomes = [cell.outcome for cell in verdict.cells.values()]
    if verdict.needs_person:
        return (_NOT_AS_IT_STANDS if verdict.remarks else _FOR_A_PERSON) + _faults(verdict)
    if verdict.correct:
        if "carried" in outcomes:
            return _CARRIED
        return _CORRECT
    if set(outcomes) == {"blank"}:
        return note("Not answered.")
    return _faults(verdict)


def _faults(verdict: Verdict) -> Markup:
    wrong = next((place for place, c in verdict.cells.items() if c.outcome == "wrong"), None)
    words = Markup(" ").join(_summary(verdict, wrong))
    summary = note(words, "bad" if wrong else "plain") if words else Markup()
    if wrong is None:
        return summary
    found = summary + _on_the_trellis(verdict, wrong)
    if verdict.suspects and verdict.may_fit_by_chance:
        found += _PERHAPS
    return found + explanation(verdict.suspects) + rule(verdict.rule)


def rule(sentence: str) -> Markup:
    """Which answers are accepted."""
    return sheets.tag('<p class="hmm-muted">{}</p>', sentence) if sentence else Markup()


def _summary(verdict: Verdict, wrong: Place | None) -> Iterator[str]:
    cells = list(verdict.cells.values())
    outcomes = [cell.outcome for cell in cells]
    if wrong and verdict.kind == "other" and verdict.credit and len(cells) == 1:
        yield "✗ That is only partly right."
    elif wrong and (len(cells) == 1 or verdict.kind == "path"):
        yield "✗ That is not right." if len(cells) == 1 else "✗ Another path is more probable."
    elif wrong:
        yield Markup("✗ The first wrong cell is {}.").format(_name(verdict, wrong))
    if wrong and (typed := verdict.cells[wrong]).note:
        yield f"{shortened(typed.note, 200)}."
    if "carried" in outcomes:
        yield "Cells marked (✓) follow from your other numbers, and earn their marks."
    if blank := outcomes.count("blank"):
        yield f"{blank} of the {len(cells)} boxes {'is' if blank == 1 else 'are'} empty."
    if unread := next((cell for cell in cells if cell.outcome == "unreadable"), None):
        yield f"You typed “{shortened(unread.typed, 30)}”. {unread.note}"
    if wrong and not verdict.suspects and not verdict.remarks and verdict.kind == "numbers":
        yield "No usual mistake fits. Check the arithmetic, and keep more digits when you round."


def _name(verdict: Verdict, place: Place) -> Markup:
    row, column = verdict.rows[place[0]], verdict.columns[place[1]]
    if verdict.trellis:
        return Markup("<b>{}</b>").format(
            get_notation().symbol(verdict.trellis[1], place[0], column)
        )
    labels = [
        sheets.time_label(row) if isinstance(row, int) else row,
        column if len(verdict.columns) > 1 else "",
    ]
    return Markup("<b>{}</b>").format(", ".join(map(str, filter(None, labels))))


def _on_the_trellis(verdict: Verdict, wrong: Place) -> Markup:
    if verdict.trellis is None:
        return Markup()
    (work, algorithm), (n, j) = verdict.trellis, wrong
    times, states = range(len(work.observed)), range(work.model.J)
    start = max(0, min(n - WINDOW // 2, len(times) - WINDOW))
    if algorithm == "backward":
        moves = [(n + 1, j, k) for k in states]
    else:
        moves = [(n, i, j) for i in states]
    scene = marked_trellis(
        work.given,
        work.observed,
        f"Your table on the trellis. The first wrong cell is {_name(verdict, wrong).striptags()}.",
        texts=[[_brief(verdict.cells[t, s].typed) for s in states] for t in times],
        rings={wrong: "bad"},
        edges={move: "bad" for move in moves if work.given.transition[move[1:]] != 0},
        columns=times[start : start + WINDOW],
    )
    return sheets.tag("<div>{}</div>", svg(scene))  # on a phone, it scrolls inside this


def _brief(typed: str) -> str:
    """Working that is too long for a cell is shown by its value."""
    value = number_entry(typed).value if len(typed) > CELL else None
    return shortened(typed if value is None else written(value), CELL)


def explanation(suspects: tuple[str, ...]) -> Markup:
    parts = [
        Markup('<div class="hmm-mistake"><b>{}</b>{}</div>').format(
            sheets.headline(MISTAKES[mistake]) + ".", sheets.markdown(MISTAKES[mistake].advice)
        )
        for mistake in suspects[:2]
    ]
    return Markup('<p class="hmm-muted">Or, which gives the same answer here:</p>').join(parts)


def key(exercise: Exercise, part: str) -> Markup:
    """The answer, with the interval that each box accepts, and the rule."""
    accepted, rows = exercise.accepted(part) or Accepted(""), exercise.answer(part)
    answer = sheets.written(rows)
    is_one_box = len(rows) == len(rows[0]) == 1
    gap = Markup(" " if is_one_box else "<br>")

    def fill(place: Place) -> Markup:
        if place not in accepted.intervals or not (ends := accepted.intervals[place].written()):
            return answer(place)
        return answer(place) + gap + sheets.interval(ends)

    return sheets.grid(exercise.sheet.forms[part], exercise.sheet, fill) + rule(accepted.rule)


def solution(exercise: Exercise, part: str) -> Markup:
    question, sheet = exercise.parts[part], exercise.sheet
    (formula, arithmetic), tables = exercise.working(part), exercise.worked(part)
    with using(exercise.notation):
        steps = [sheets.grid(form, sheet, sheets.written(rows)) for form, rows in tables[:-1]]
        parts = [
            *steps,
            sheets.formulas(formula),
            sheets.tag('<div class="hmm-lines">{}</div>', sheets.lines(arithmetic)),
            "" if question.ask == "written" and exercise.solution(part) else key(exercise, part),
            sheets.markdown(exercise.solution(part)),
            drawn(question.verdict()) if isinstance(question, ClaimQuestion) else "",
        ]
    return sheets.joined(parts)


@html.register
def _(verdict: Verdict) -> Markup:
    if len(verdict.cells) == 1 and verdict.correct:
        return feedback(verdict) + verdict.cells[0, 0].note
    if len(verdict.cells) == 1 or (verdict.trellis and verdict.correct):
        return sheets.style_tag() + feedback(verdict)
    fill, columns = sheets.judged(verdict.cells), range(len(verdict.columns))
    rows = ([row, *(fill((r, c)) for c in columns)] for r, row in enumerate(verdict.rows))
    grid = Markup('<div class="hmm-grid">{}</div>').format(table(["", *verdict.columns], rows))
    return sheets.style_tag() + feedback(verdict) + grid
