"""Small pieces of styled text: a state's name in its colour, and words with code in them."""

import re

from markupsafe import Markup, escape

from hmmteach.views.drawing.lettering import shortened
from hmmteach.views.drawing.palette import state_colour


def state_name(label: object, j: int | None) -> Markup:
    """A state's label in the colour of emitting state j. A silent state, with None, is muted."""
    colour = "muted" if j is None else state_colour(j)
    return Markup(f'<span class="hmm-{colour}">{escape(shortened(label))}</span>')


def with_code(message: str) -> Markup:
    """What stands in backticks is set as code. A person's own text, in “quotes”, stays as it is."""
    parts = []
    for piece in re.split(r"(“[^”]*”|`[^`]+`)", message):
        if re.fullmatch(r"`[^`]+`", piece):
            parts.append(Markup("<code>{}</code>").format(piece[1:-1]))
        else:
            parts.append(escape(piece))
    return Markup().join(parts)
