"""A problem on a page. The same layout serves the widget, the printout, the key and feedback."""

import base64
import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import lru_cache
from typing import Any, TypeAlias

import msgspec
from markupsafe import Markup, escape

from hmmteach.homework.checking.mistakes import Mistake
from hmmteach.homework.checking.verdict import Cell, Place
from hmmteach.homework.problems.answers import fingerprint
from hmmteach.homework.questions.sheet import Form, Sheet, box
from hmmteach.inputs.delimited import mark_text
from hmmteach.notation import Notation, get_notation, using
from hmmteach.views.drawing.lettering import shortened
from hmmteach.views.html.maths import maths, prose
from hmmteach.views.html.parameters import parameter_tables
from hmmteach.views.html.style import asset
from hmmteach.views.html.tables import side_by_side, table
from hmmteach.views.proofs.rule_menu import rule_menu

Filler: TypeAlias = Callable[[Place], Markup]
Names: TypeAlias = tuple[str, ...]

SIGNS = {
    "right": "✓",
    "carried": "(✓)",
    "wrong": "✗",
    "unreadable": "?",
    "blank": "",
    "unjudged": "",
}
LONGEST, LONGEST_TEXT = 200, 20_000  # characters of a typed answer that a page repeats
PRECISION = "Keep three significant figures, unless a question says otherwise."
ZEROS = "In a table of several rows and columns, you may leave a box empty if its value is 0."
HOW_TO_TYPE = f"Type 0.06, 3/50, 6e-2 or 0.3*0.2. {PRECISION} {ZEROS} Enter goes to the next box."
PREVIEW = 60  # characters of a data file
_FORMULA_AND_STOP = re.compile(r'<span class="math inline">(?:(?!</span>).)*</span>[.,;:?]')


def style() -> str:
    """Claims are typeset as they are in the proofs."""
    return asset("proofs/proofs.css") + asset("homework/homework.css")


def style_tag() -> Markup:
    return Markup(f"<style>{style()}</style>")


def tag(template: str, *values: object) -> Markup:
    """`Markup(template).format(...)`, at a third of the cost."""
    return Markup(template.format(*(v if type(v) is Markup else escape(v) for v in values)))


def joined(parts: Iterable[str]) -> Markup:
    return Markup("".join([part if type(part) is Markup else escape(part) for part in parts]))


@lru_cache(maxsize=2048)  # a class shares nearly all of its text
def markdown(text: str) -> Markup:
    """As HTML. A browser would otherwise end a line between a formula and its full stop."""
    return Markup(_FORMULA_AND_STOP.sub(r"<span data-unbroken>\g<0></span>", str(prose(text))))


def headline(mistake: Mistake) -> Markup:
    """Its title in upright letters, with any indices lowered."""
    pieces = enumerate(mistake.headline.split("$"))  # words and symbols by turns
    title = joined(get_notation().html(piece) if k % 2 else piece for k, piece in pieces)
    return Markup(re.sub("</?i>", "", str(title)))


def marks_text(worth: float) -> str:
    return f"{mark_text(worth)} {'mark' if worth == 1 else 'marks'}"


@lru_cache(maxsize=256)
def marks(worth: float, earned: float | None = None) -> Markup:
    share = "" if earned is None else f"{mark_text(earned)} of "
    return tag('<span class="hmm-marks">{}{}</span>', share, marks_text(worth))


def problem(sheet: Sheet, number: int, questions: Iterable[Markup], footer: str = "") -> Markup:
    """The questions are drawn here, in the problem's own notation if it has one."""
    level = tag('<span class="hmm-level">{}</span>', sheet.level) if sheet.level else ""
    with using(sheet.notation):
        body = joined([markdown(sheet.text), given(sheet), *questions, footer])
    section = '<section class="hmm-problem" data-id="{}"><h2>{}. {} {}</h2>{}</section>'
    return tag(section, sheet.id, number, sheet.title, level, body)


def question(part: str, form: Form, content: str, earned: float | None = None) -> Markup:
    return tag(
        '<div class="hmm-question" data-part="{0}"><b>({0})</b><div>{1}{2}{3}</div></div>',
        part,
        marks(form.marks, earned),
        prompt(form),
        content,
    )


def prompt(form: Form) -> Markup:
    """The question, with any claim, and any options to choose from."""
    text = markdown(form.prompt)
    if form.claim:
        text += _claim(form.claim, get_notation())
    if form.options:
        option = "<li><b>{}</b> <div>{}</div></li>"
        listed = joined(tag(option, name, markdown(words)) for name, words in form.options.items())
        text += tag('<ul class="hmm-options">{}</ul>', listed)
    return text


@lru_cache(maxsize=256)
def _claim(claim: tuple[str, str], _: Notation) -> Markup:
    from hmmteach.symbolic.verdicts import read
    from hmmteach.views.proofs.cards import equation

    return tag("<p>{}</p>", equation(read(claim[0], claim[1] or None)))


def given(sheet: Sheet) -> Markup:
    """The model, and the observations or the file that holds them."""
    parts = list(_tables(sheet.model))
    for name, observations, path in sheet.sequences or [("", sheet.observations, sheet.path)]:
        if observations or path:
            parts.append(_sequence(name, observations, path, get_notation()))
    if sheet.data:
        parts.append(
            tag(
                '<div class="hmm-data"><a download="{0}" href="data:text/plain;charset=utf-8;'
                'base64,{1}">{0}</a> holds your observations. It begins:<pre>{2}</pre></div>',
                data_name(sheet),
                base64.b64encode(sheet.data.encode()).decode(),
                "\n".join(sheet.data[:PREVIEW].splitlines()[:4]) + " …",
            )
        )
    return tag('<div class="hmm-given">{}</div>', side_by_side(*parts)) if parts else Markup()


def _tables(model: Mapping[str, Any]) -> Iterator[Markup]:
    """One by one, since a class shares its tables far more often than whole models."""
    for names in (["prior"], ["initial"], ["transition", "end"], ["emission"]):
        if model.keys() & names:
            piece = {key: model[key] for key in ("states", "symbols", *names) if key in model}
            yield _table(msgspec.json.encode(piece), get_notation())


@lru_cache(maxsize=4096)
def _table(encoded: bytes, _: Notation) -> Markup:
    return parameter_tables(msgspec.json.decode(encoded))


def data_name(sheet: Sheet) -> str:
    """It follows the content, so that one variant's file never passes for another's."""
    return f"{sheet.id}-{fingerprint(sheet.data)[:6]}.txt"


@lru_cache(maxsize=1024)
def _sequence(
    name: str, observations: tuple[str, ...], path: tuple[str, ...], notation: Notation
) -> Markup:
    rows: list[list[Any]] = [[notation.html("x_n"), *path]] * bool(path)
    rows += [[notation.html("o_n"), *observations]] * bool(observations)
    times = map(notation.shown, range(len(observations or path)))
    caption = name or ("Path and observations" if path else "Observations")
    return table([notation.html("n"), *times], rows, caption)


def grid(form: Form, sheet: Sheet, fill: Filler) -> Markup:
    """Time runs across the page, as it does in the trellis."""
    places, seen = form.places, None
    if form.takes == "text" and len(places) == 1:
        return tag('<div class="hmm-text">{}</div>', fill((0, 0)))
    if form.timed:
        seen = sheet.sequences[form.sequence][1] if sheet.sequences else sheet.observations
        places.sort(key=lambda place: place[1])
    first, *rest = _frame(form.name, form.rows, form.columns, seen, get_notation())
    boxes = (f"{fill(place)}{after}" for place, after in zip(places, rest, strict=True))
    return Markup(first + "".join(boxes))


@lru_cache(maxsize=1024)
def _frame(
    tex: str, rows: Names, columns: Names, seen: Names | None, notation: Notation
) -> list[str]:
    """What stands around a grid's boxes, which a class shares. `seen` heads a timed one."""
    name, gap = maths(tex) if tex else Markup(), Markup("<>")  # no escaped text holds that
    if rows == columns == ("",):
        whole = tag('<div class="hmm-single">{}{}</div>', name and name + " = ", gap)
    else:
        if seen is not None:
            times = (_time(n, "".join(seen[n : n + 1]), notation) for n in map(int, rows))
            rows, columns = columns, tuple(times)
        body = ([row, *[gap] * len(columns)] for row in rows)
        whole = tag('<div class="hmm-grid">{}</div>', table([name, *columns], body))
    return str(whole).split(gap)


def _time(n: int, symbol: str, notation: Notation) -> Markup:
    return tag("{} = {}<br><b>{}</b>", notation.html("n"), notation.shown(n), symbol)


def time_label(n: int) -> str:
    return f"{get_notation().text('n')} = {get_notation().shown(n)}"


def advice(form: Form) -> Markup:
    if form.takes != "formula":
        return Markup()
    return tag(
        '<p class="hmm-muted">Give a formula. It may use {}.</p>',
        Markup(", ").join(tag("<code>{}</code>", letter) for letter in form.choices),
    )


def choices(form: Form) -> str:
    """What a menu would offer, for a reader who has only paper."""
    if form.takes != "choice":
        return ""
    lists = dict(zip(form.columns, form.column_choices, strict=False)) or {"box": form.choices}
    return " ".join(f"For each {name}, choose from: {', '.join(x)}." for name, x in lists.items())


def empty(form: Form) -> Filler:
    if form.takes == "choice" and len(form.places) == 1:
        return lambda _: Markup(" &emsp; ").join(f"☐ {choice}" for choice in form.choices)
    blank = tag('<span class="hmm-box hmm-{}-box"></span>', form.takes)
    return lambda _: blank


def written(rows: Sequence[Sequence[str]]) -> Filler:
    def fill(place: Place) -> Markup:
        text = rows[place[0]][place[1]] or "–"  # where the right answer is an empty box
        if "\n" in text:
            return tag('<div class="hmm-box hmm-answer">{}</div>', lines(text))
        return tag('<span class="hmm-box hmm-answer">{}</span>', text)

    return fill


def interval(ends: str) -> Markup:
    """Such as "0.1 to 0.2", which takes two lines where a table is short of room."""
    start, _, end = ends.rpartition(" ")
    halves = tag("<span data-unbroken>({}</span> <span data-unbroken>{})</span>", start, end)
    return tag('<small class="hmm-interval">{}</small>', halves)


def formulas(tex: str) -> Markup:
    """Formulas that stand side by side where there is room, and else one under another."""
    if not tex:
        return Markup()
    each = (maths(formula.strip(), block=True) for formula in tex.split(r", \qquad"))
    return tag('<div class="hmm-formulas">{}</div>', joined(each))


def lines(text: str) -> Markup:
    """Each as a block of its own, which is also how LaTeX gets it."""
    return joined(tag("<div>{}</div>", line) for line in text.splitlines())


def judged(cells: Mapping[Place, Cell], form: Form | None = None) -> Filler:
    longest = LONGEST_TEXT if form and form.takes == "text" else LONGEST

    return lambda place: _judged(shortened(cells[place].typed, longest), cells[place].outcome)


@lru_cache(maxsize=4096)  # a class types much the same
def _judged(typed: str, outcome: str) -> Markup:
    return tag(
        '<span class="hmm-cell" data-outcome="{0}"><span class="hmm-box">{1}</span>'
        '<span class="hmm-sign" role="img" aria-label="{0}">{2}</span></span>',
        outcome,
        typed,
        SIGNS[outcome],
    )


def inputs(part: str, form: Form, sheet: Sheet) -> Markup:
    """Empty boxes to type in. The page's script puts in what was saved."""

    def fill(place: Place) -> Markup:
        r, c = place
        row = time_label(int(form.rows[r])) if form.timed else form.rows[r]
        label = ", ".join(filter(None, [f"Answer ({part})", row, form.columns[c]]))
        return _field(box(part, place), label, form.takes, form.choices_in(c))

    printed = tag('<p class="hmm-printed">{}</p>', choices(form)) * (form.takes == "choice")
    return grid(form, sheet, fill) + advice(form) + printed


@lru_cache(maxsize=4096)
def _field(name: str, label: str, takes: str, choices: tuple[str, ...]) -> Markup:
    named = tag('data-box="{}" aria-label="{}"', name, label)
    typed = named + Markup(' autocomplete="off" autocapitalize="off" autocorrect="off"')
    if takes == "choice":
        options = (tag('<option value="{0}">{0}</option>', choice) for choice in ("", *choices))
        field = tag("<select {}>{}</select>", named, joined(options))
    elif takes == "text":
        field = tag('<textarea {} rows="8" spellcheck="false"></textarea>', typed)
    else:
        field = tag(
            '<input type="text" {} class="hmm-{}-box" maxlength="1000" spellcheck="false">',
            typed,
            takes,
        )
    cell = tag('<span class="hmm-cell">{}<span class="hmm-sign"></span></span>', field)
    return cell + rule_menu(choices) if takes == "text" and choices else cell


def blank_problem(sheet: Sheet, number: int, after: Mapping[str, str] | None = None) -> Markup:
    """To be filled in on paper."""

    def blank(part: str, form: Form) -> Markup:
        boxes = grid(form, sheet, empty(form)) + advice(form)
        if len(form.places) > 1 and form.takes == "choice":
            boxes += tag('<p class="hmm-muted">{}</p>', choices(form))
        return question(part, form, boxes + (after or {}).get(part, ""))

    return problem(sheet, number, (blank(*pair) for pair in sheet.forms.items()))
