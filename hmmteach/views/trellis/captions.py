"""The equations in a trellis's captions. Every text that is passed in is already escaped."""

import re
from collections.abc import Sequence
from functools import lru_cache
from html import unescape

from hmmteach.notation.cells import Factor
from hmmteach.views.player.caption import Caption, Equation, Term
from hmmteach.views.trellis.writers import CellTexts, Writer

_TAG = re.compile("<[^>]*>")
# `Signs` joins only texts, so this holds a term's place among them. No escaped label can equal it.
_PLACE_OF_TERM = "<term>"


class TermBoxes:
    """Collects the boxed terms of one caption, and notes the entries that they use.

    Under the pointer, a box lights up with its edge in the trellis and its entries of π, A and B.
    """

    def __init__(self, writer: Writer, cells: CellTexts = lambda n, j: "") -> None:
        """`cells` gives the text of the factors that are cells of the trellis."""
        self.writer = writer
        self.cells = cells
        self._terms: list[Term] = []  # those of the equation that is being written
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
        """Add a `Term`, the product of some factors, in the colour of a row.

        This returns a text that holds the term's place in the arithmetic for `equation`. The
        boxes must be made in the order in which they stand there.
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
        self._terms.append(Term(self.writer.signs.product(*texts), note, colour, key, beaten))
        return _PLACE_OF_TERM

    def equation(self, name: str, arithmetic: str, result: str) -> Caption:
        """The line "name = arithmetic = result", with the boxes made since the last equation."""
        texts = _line([name, arithmetic], result).split(_PLACE_OF_TERM)
        terms = tuple(self._terms)
        self._terms.clear()
        return (Equation(tuple(texts), terms),)


def emission_note(writer: Writer, n: int, j: int) -> str:
    """The note under b_j(o_n), such as "emit 6"."""
    if writer.sweeps.is_ruled_out(n, j):
        return "known to be another state"
    if writer.is_missing[n]:
        return "not observed"
    if writer.is_density:
        return f"density at {writer.symbol(n)}"
    return f"emit {writer.symbol(n)}"


def equation(name: str, *sides: str) -> Caption:
    """The line "name = arithmetic = result", with no boxes."""
    *arithmetic, result = sides
    return (Equation(texts=(_line([name, *arithmetic], result),), terms=()),)


def _line(sides: Sequence[str], result: str) -> str:
    """Join the sides of an equation. A result that is empty or a repeat is left out."""
    line = " = ".join(sides)
    if result and result not in sides:
        line += f" <b>= {result}</b>"
    return line


@lru_cache(maxsize=4096)
def unmarked(html: str) -> str:
    """HTML as plain text for a terminal or a screen reader, as in α_3(fair) or 10^−5."""
    with_signs = str(html).replace("<sub>", "_").replace("<sup>", "^")
    return unescape(_TAG.sub("", with_signs))
