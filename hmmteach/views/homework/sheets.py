"""A problem on a page. The same layout serves the widget, the printout, the key and feedback."""

import base64
import re
from collections.abc import Iterable, Iterator, Mapping
from functools import lru_cache
from typing import Any

import msgspec
from markupsafe import Markup

from hmmteach.homework.problems.answers import fingerprint
from hmmteach.homework.questions.sheet import QuestionForm, Sheet
from hmmteach.inputs.delimited import mark_text
from hmmteach.inputs.features import are_numbered
from hmmteach.notation import Notation, get_notation, using
from hmmteach.views.blocks import (
    Content,
    Heading,
    Listing,
    OwnHtml,
    Paragraph,
    Phrase,
    Prose,
    Section,
    SideBySide,
    Stack,
    Table,
    style_block,
)
from hmmteach.views.homework import grids
from hmmteach.views.homework.markup import tag
from hmmteach.views.html.maths import prose
from hmmteach.views.html.parameters import model_tables
from hmmteach.views.html.rendering import html_of, prerendered
from hmmteach.views.html.style import asset

PRECISION = "Keep three significant figures, unless a question says otherwise."
ZEROS = "In a table of several rows and columns, you may leave a box empty if its value is 0."
HOW_TO_TYPE = f"Type 0.06, 3/50, 6e-2 or 0.3*0.2. {PRECISION} {ZEROS} Enter goes to the next box."
PREVIEW = 60  # characters of a data file
_FORMULA_AND_STOP = re.compile(r'<span class="math inline">(?:(?!</span>).)*</span>[.,;:?]')


def style() -> str:
    """The stylesheet of a problem. It includes that of the proofs, for any claim."""
    return asset("proofs/proofs.css") + asset("homework/homework.css")


def style_tag() -> Markup:
    """The stylesheet as HTML."""
    return html_of(style_block(style()))


@lru_cache(maxsize=2048)  # a class shares nearly all of its text
def markdown(text: str) -> OwnHtml:
    """Markdown with formulas. A line never ends between a formula and its full stop."""
    html = _FORMULA_AND_STOP.sub(r"<span data-unbroken>\g<0></span>", str(prose(text)))
    return OwnHtml(Markup(html), on_paper=Prose(text))


# A whole problem


def problem(
    sheet: Sheet, number: int, questions: Iterable[Content], footer: Content = ""
) -> Section:
    """A problem's heading, its text and what it gives, and then its questions.

    Pass `questions` as a generator: they are then made here, in the problem's own notation.
    """
    level = Phrase(sheet.level, css="hmm-level") if sheet.level else ""
    heading = Heading(f"{number}. {sheet.title} ", level)
    with using(sheet.notation):
        body = [markdown(sheet.text), given(sheet), *questions, footer]
    return Section(
        heading, *body, tag="section", css="hmm-problem", attributes={"data-id": sheet.id}
    )


def blank_problem(sheet: Sheet, number: int, after: Mapping[str, Content] | None = None) -> Section:
    """A problem to fill in on paper. `after` gives anything that follows a part's boxes."""

    def blank_question(part: str, form: QuestionForm) -> Section:
        content = [grids.grid(form, sheet, grids.empty(form)), grids.advice(form)]
        if form.takes == "choice" and len(form.places) > 1:
            content.append(Paragraph(grids.choices(form), css="hmm-muted"))
        if after and part in after:
            content.append(after[part])
        return question(part, form, Stack(*content))

    questions = (blank_question(part, form) for part, form in sheet.forms.items())
    return problem(sheet, number, questions)


# One question


def question(
    part: str, form: QuestionForm, content: Content, earned: float | None = None
) -> Section:
    """A part's letter, its marks and its wording, with the content under them."""
    return Section(
        tag("<b>({})</b>", part),
        Section(_marks(form.marks, earned), prompt(form), content),
        css="hmm-question",
        attributes={"data-part": part},
    )


def marks_text(worth: float) -> str:
    """Such as "1 mark" or "2.5 marks"."""
    return f"{mark_text(worth)} {'mark' if worth == 1 else 'marks'}"


@lru_cache(maxsize=256)
def _marks(worth: float, earned: float | None) -> Content:
    share = "" if earned is None else f"{mark_text(earned)} of "
    return prerendered(Phrase(share + marks_text(worth), css="hmm-marks"))


def prompt(form: QuestionForm) -> Content:
    """The wording of a question, with any claim, and any options to choose from."""
    parts: list[Content] = [markdown(form.prompt)]
    if form.claim:
        parts.append(_claim(*form.claim, get_notation()))
    if form.options:
        options = (_option(name, words) for name, words in form.options.items())
        parts.append(Section(*options, tag="ul", css="hmm-options"))
    return Stack(*parts)


@lru_cache(maxsize=1024)
def _option(name: str, words: str) -> OwnHtml:
    """One option of a choice. On paper it is one paragraph, which starts with its letter."""
    html = tag("<li><b>{}</b> <div>{}</div></li>", name, markdown(words))
    return OwnHtml(html, on_paper=Prose(f"**{name}** {words}"))


@lru_cache(maxsize=256)
def _claim(claim: str, conditions: str, notation: Notation) -> Content:
    # These load sympy, which most problems do not need.
    from hmmteach.symbolic.verdicts import read_claim
    from hmmteach.views.proofs.cards import equation

    with using(notation):
        return prerendered(Paragraph(equation(read_claim(claim, conditions or None))))


# What a problem gives


def given(sheet: Sheet) -> Content:
    """The model, and the observations or the file that holds them."""
    parts = list(_model_tables(sheet.model))
    emission = sheet.model.get("emission")
    features = tuple(emission.get("features", ())) if isinstance(emission, dict) else ()
    for name, observations, path in sheet.sequences or [("", sheet.observations, sheet.path)]:
        if observations or path:
            parts.append(_sequence(name, observations, path, features, get_notation()))
    if sheet.data:
        parts.append(_data_file(sheet))
    return Section(SideBySide(*parts), css="hmm-given") if parts else ""


def _model_tables(model: Mapping[str, Any]) -> Iterator[Content]:
    """Each table that a sheet shows of its model, drawn from a model that has only that table.

    Each is cached on its own, since a class shares tables far more often than models.
    """
    for names in (["prior"], ["initial"], ["transition", "end"], ["emission"]):
        if any(name in model for name in names):
            piece = {key: model[key] for key in ("states", "symbols", *names) if key in model}
            if isinstance(piece.get("emission"), dict):  # only a state that emits has parameters
                silent = model.get("silent", ())
                piece["states"] = [state for state in model["states"] if state not in silent]
            yield _cached_table(msgspec.json.encode(piece), get_notation())


@lru_cache(maxsize=4096)
def _cached_table(table_as_json: bytes, notation: Notation) -> Content:
    with using(notation):
        return prerendered(model_tables(msgspec.json.decode(table_as_json)))


@lru_cache(maxsize=1024)
def _sequence(
    name: str,
    observations: tuple[str, ...],
    path: tuple[str, ...],
    features: tuple[object, ...],
    notation: Notation,
) -> Content:
    """A table with a column for each time, and a row for the path and for the observations."""
    rows = []
    if path:
        rows.append([notation.html("x_n"), *path])
    if observations:
        rows.append([notation.html("o_n"), *observations])
    times = map(notation.shown, range(len(observations or path)))
    caption = name or ("Path and observations" if path else "Observations")
    if not are_numbered(features):
        caption += f" of ({', '.join(map(str, features))})"
    return prerendered(Table([notation.html("n"), *times], rows, caption))


def _data_file(sheet: Sheet) -> Section:
    """A link that holds the whole file, and the file's first few lines."""
    name = data_name(sheet)
    encoded = base64.b64encode(sheet.data.encode()).decode()
    link = tag(
        '<a download="{0}" href="data:text/plain;charset=utf-8;base64,{1}">{0}</a>', name, encoded
    )
    start = "\n".join(sheet.data[:PREVIEW].splitlines()[:4])
    return Section(
        OwnHtml(link, on_paper=name),
        " holds your observations. It begins:",
        Listing(f"{start} …"),
        css="hmm-data",
    )


def data_name(sheet: Sheet) -> str:
    """The data file's name. It depends on the content, so no two variants share a name."""
    return f"{sheet.id}-{fingerprint(sheet.data)[:6]}.txt"
