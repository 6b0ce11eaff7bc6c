"""Tables, and other small pieces of a page. A str is escaped; a `Markup` is used as it is."""

import re
from collections.abc import Iterable
from typing import Literal

from markupsafe import Markup, escape

from hmmteach.views.drawing.lettering import shortened
from hmmteach.views.drawing.palette import state_colour


def _html(item: object) -> str:
    return item if type(item) is Markup else escape(item)  # which would copy it


def table(header: Iterable[object], rows: Iterable[Iterable[object]], caption: str = "") -> Markup:
    """The first item of each row is its heading."""
    head = "".join(
        f'<th scope="col">{_html(name)}</th>' if name != "" else "<td></td>" for name in header
    )
    body = "".join(
        f'<tr><th scope="row">{_html(name)}</th>'
        + "".join([f"<td>{_html(cell)}</td>" for cell in cells])
        + "</tr>"
        for name, *cells in rows
    )
    title = f"<caption>{escape(caption)}</caption>" if caption else ""
    return Markup(
        f'<div class="hmm-table"><table>{title}<thead><tr>{head}</tr></thead>'
        f"<tbody>{body}</tbody></table></div>"
    )


def state_name(label: object, j: int) -> Markup:
    """A state's label in its colour."""
    return Markup(f'<span class="hmm-{state_colour(j)}">{escape(shortened(label))}</span>')


def side_by_side(*parts: str) -> Markup:
    return Markup('<div class="hmm-row">{}</div>').format(Markup().join(parts))


def paragraph(*parts: str) -> Markup:
    return Markup("<p>{}</p>").format(Markup().join(parts))


def note(message: str, tone: Literal["plain", "good", "bad"] = "plain") -> Markup:
    return Markup('<div class="hmm-note hmm-{}">{}</div>').format(tone, message)


def with_code(message: str) -> Markup:
    """What stands in backticks is set as code. A person's own text, in “quotes”, stays as it is."""
    parts = []
    for piece in re.split(r"(“[^”]*”|`[^`]+`)", message):
        if re.fullmatch(r"`[^`]+`", piece):
            parts.append(Markup("<code>{}</code>").format(piece[1:-1]))
        else:
            parts.append(escape(piece))
    return Markup().join(parts)


def folded(summary: str, content: str) -> Markup:
    return Markup("<details><summary>{}</summary>{}</details>").format(summary, content)
