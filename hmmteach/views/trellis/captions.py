"""The pieces of a caption, as HTML. Every text that is passed in is already escaped."""

import re
from collections.abc import Iterable, Sequence
from functools import lru_cache
from html import unescape

from hmmteach.notation.cells import Factor
from hmmteach.views.trellis.writers import CellTexts, Writer

_TAG = re.compile("<[^>]*>")


class TermBoxes:
    """Writes the terms of one caption as coloured boxes, and notes the entries that they use.

    Under the pointer, a box lights up with its edge in the trellis and its entries of π, A and B.
    """

    def __init__(self, writer: Writer, cells: CellTexts = lambda n, j: "") -> None:
        """`cells` gives the text of the factors that are cells of the trellis."""
        self.writer = writer
        self.cells = cells
        self.used: list[Factor] = []  # the entries of the model in the boxes so far
        self.lit: list[tuple[str, str, str]] = []  # the same, in the form of `Frame.lit`

    def box(
        self,
        key: str,
        row: int | None,
        factors: Sequence[Factor | str],
        note: str,
        beaten: bool = False,
    ) -> str:
        """The product of some factors in the colour of a row, with a note under it.

        The edge that has the same `key` lights up with it. A term that loses in Viterbi's
        maximum is `beaten`.
        """
        sweeps = self.writer.sweeps
        colour = "ink" if row is None or row == sweeps.outside_row else sweeps.colours[row]
        texts = []
        for factor in factors:
            if isinstance(factor, str):
                texts.append(factor)
            elif factor.table == "cell":
                texts.append(self.cells(*factor.at))
            else:
                text, entry_key = self.writer.factor_and_key(factor)
                texts.append(text)
                self.used.append(factor)
                self.lit.append((entry_key, colour, key))
        classes = f"hmm-term hmm-{colour}"
        if beaten:
            classes += " hmm-beaten"
        return (
            f'<span class="{classes}" data-key="{key}">'
            f"<span>{self.writer.signs.product(*texts)}</span><small>{note}</small></span>"
        )


def emission_note(writer: Writer, n: int, j: int) -> str:
    """The note under b_j(o_n), such as "emit 6"."""
    if writer.sweeps.is_ruled_out(n, j):
        return "known to be another state"
    if writer.is_missing[n]:
        return "not observed"
    if writer.is_density:
        return f"density at {writer.symbol(n)}"
    return f"emit {writer.symbol(n)}"


def equation(name: str, *sides: str) -> str:
    """The line "name = arithmetic = result". A result that is empty or a repeat is left out."""
    *arithmetic, result = sides
    line = " = ".join([name, *arithmetic])
    if result not in ("", name, *arithmetic):
        line += f" <b>= {result}</b>"
    return f'<p class="hmm-sum">{line}</p>'


def sentence(text: str) -> str:
    """A paragraph of words."""
    return f"<p>{text}</p>"


def listed(names: Iterable[str]) -> str:
    """Join names as in "a, b and c"."""
    *others, last = names
    return f"{', '.join(others)} and {last}" if others else last


@lru_cache(maxsize=4096)
def unmarked(html: str) -> str:
    """HTML as plain text for a terminal or a screen reader, as in α_3(fair) or 10^−5."""
    with_signs = str(html).replace("<sub>", "_").replace("<sup>", "^")
    return unescape(_TAG.sub("", with_signs))
