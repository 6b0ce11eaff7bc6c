"""A frame's caption as data, from which both the player's HTML and the printed picture are made.

A caption is a tuple of paragraphs, so two captions are joined with +, and () says nothing. Every
text in it is HTML for one line, with any labels already escaped.
"""

from collections.abc import Sequence
from typing import TypeAlias

import msgspec


class _Part(msgspec.Struct, frozen=True, gc=False):
    """A page has thousands of parts, and a Struct is much quicker to make than a NamedTuple.

    No part can refer to itself, so the garbage collector need not watch them.
    """


class Sentence(_Part, frozen=True):
    """A paragraph of words."""

    text: str
    css: str = ""
    hint: str = ""  # small print after the text, about what to click; paper leaves it out

    def html(self) -> str:
        """The paragraph as the player shows it."""
        opening = f'<p class="{self.css}">' if self.css else "<p>"
        hint = f"<small> {self.hint}</small>" if self.hint else ""
        return f"{opening}{self.text}{hint}</p>"


class Term(_Part, frozen=True):
    """A part of an equation that stands in a coloured box, with a note under it."""

    text: str
    note: str
    colour: str
    key: str  # the edge that has the same key lights up with it
    beaten: bool  # whether it loses in Viterbi's maximum


class Equation(_Part, frozen=True):
    """A line of arithmetic. Each term stands between two of the texts, which may be empty."""

    texts: Sequence[str]
    terms: Sequence[Term]

    def html(self) -> str:
        """The paragraph as the player shows it."""
        line = self.texts[0]
        for index, term in enumerate(self.terms, start=1):
            beaten = " hmm-beaten" if term.beaten else ""
            line += (
                f'<span class="hmm-term hmm-{term.colour}{beaten}" data-key="{term.key}">'
                f"<span>{term.text}</span><small>{term.note}</small></span>{self.texts[index]}"
            )
        return f'<p class="hmm-sum">{line}</p>'


class Insert(_Part, frozen=True):
    """Any other HTML, such as a note or a folded listing, and the lines that paper shows for it."""

    on_screen: str
    on_paper: Sequence[str]

    def html(self) -> str:
        """The paragraph as the player shows it."""
        return self.on_screen


Caption: TypeAlias = tuple[Sentence | Equation | Insert, ...]

PRESS_NEXT: Caption = (Insert("<p>Press Next, or the right arrow key.</p>", on_paper=()),)


def sentence(text: str, css: str = "", hint: str = "") -> Caption:
    """A caption of one `Sentence`."""
    return (Sentence(text, css, hint),)


def caption_html(caption: Caption) -> str:
    """The caption as the player shows it."""
    html = ""
    for paragraph in caption:
        html += paragraph.html()
    return html
