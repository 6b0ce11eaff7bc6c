"""The arithmetic of one cell of a trellis, written out with its numbers."""

import math
import re
from collections.abc import Sequence
from decimal import Decimal
from fractions import Fraction
from typing import Any, NamedTuple

from markupsafe import Markup, escape

from hmmteach.core import HMM
from hmmteach.inputs.numbers import Array
from hmmteach.inputs.observations import Observed
from hmmteach.notation import numerals
from hmmteach.notation.choosing import NotationLike, get_notation
from hmmteach.notation.inline import as_text
from hmmteach.notation.numerals import Base


class Factor(NamedTuple):
    """One number in a cell's arithmetic."""

    table: str  # "initial", "transition", "end", "emission", or "cell" for the trellis itself
    at: tuple[int, ...]  # its index in the table; for "emission" and "cell" that is (n, state)


class Recipe(NamedTuple):
    """A cell is the sum of its terms (for Viterbi, the largest), times the `shared` factors."""

    terms: dict[int, list[Factor]]  # the factors of each, by its state in the neighbouring column
    shared: list[Factor]


def recipe(algorithm: str, moves: Array, end: bool, length: int, n: int, j: int) -> Recipe:
    """The factors of cell (n, j) in a trellis of `length` columns, in the formula's order.

    `moves` is the transition matrix, and `end` says whether the model has end probabilities.
    Moves of probability 0 are left out.
    """
    if algorithm == "backward":
        if n == length - 1:
            return Recipe({}, [Factor("end", (j,))] if end else [])
        onward = {
            i: [
                Factor("transition", (j, i)),
                Factor("emission", (n + 1, i)),
                Factor("cell", (n + 1, i)),
            ]
            for i, a in enumerate(moves[j].tolist())
            if a != 0
        }
        return Recipe(onward, [])
    emission = Factor("emission", (n, j))
    if n == 0:
        return Recipe({}, [Factor("initial", (j,)), emission])
    arriving = {
        i: [Factor("cell", (n - 1, i)), Factor("transition", (i, j))]
        for i, a in enumerate(moves[:, j].tolist())
        if a != 0
    }
    return Recipe(arriving, [emission])


class Signs(NamedTuple):
    """Joins written numbers with the right signs. With a `base`, the numbers are logarithms."""

    base: Base | None = None

    def product(self, *factors: str) -> str:
        """The product: a · b, or a + b in logarithms."""
        if not self.base:
            return " · ".join(factors) or "1"
        return " + ".join(factors).replace("+ −", "− ").replace("+ -", "- ") or "0"

    def quotient(self, top: str, bottom: str) -> str:
        """The quotient: a ÷ b, or a − (b) in logarithms."""
        return f"{top} − ({bottom})" if self.base else f"{top} ÷ {bottom}"

    def sum(self, terms: Sequence[str], bracketed: bool = False) -> str:
        """The sum: a + b, or ln [ exp(a) + exp(b) ] in logarithms."""
        if not terms:
            return "−∞" if self.base else "0"
        if len(terms) == 1:
            return terms[0]
        if not self.base:
            return f"[ {' + '.join(terms)} ]" if bracketed else " + ".join(terms)
        power = "exp" if self.base == "e" else f"{self.base}^"
        log = as_text(numerals.log_name(self.base))
        return f"{log} [ {' + '.join(f'{power}({term})' for term in terms)} ]"

    def max(self, terms: Sequence[str]) -> str:
        """The maximum: max { a , b }."""
        return f"max {{ {' , '.join(terms) or self.sum([])} }}"

    def cell(
        self, algorithm: str, terms: Sequence[str] | None, shared: Sequence[str], more: bool = False
    ) -> str:
        """The whole of a cell's arithmetic, from the written parts of its `Recipe`.

        `terms` is None in the column where the recursion starts, which for backward is the last.
        `more` says that a further factor will follow, so that a sum needs brackets.
        """
        if terms is None:
            return self.product(*shared)
        if algorithm == "viterbi":
            return self.product(self.max(terms), *shared)
        return self.product(self.sum(terms, bracketed=bool(shared) or more), *shared)


def typeset(arithmetic: str) -> Markup:
    """Written arithmetic as HTML, with true minus signs and raised powers."""
    text = str(escape(arithmetic)).replace("-", "−").replace("−inf", "−∞").replace("− inf", "− ∞")
    text = re.sub(r"\^\(([^()]*)\)", r"<sup>\1</sup>", text)
    return Markup(re.sub(r"(?<=\d)e(−?\d+)", r"×10<sup>\1</sup>", text))


def typeset_cell(
    model: HMM,
    observed: Observed,
    algorithm: str,
    table: Any,
    n: int,
    j: int,
    *,
    base: Base | None = None,
    notation: NotationLike = None,
) -> Markup:
    """The same as `written_cell`, as HTML."""
    # A trellis has rows only for the states that emit, so its moves include the silent routes.
    model = model.folded_for_viterbi if algorithm == "viterbi" else model.folded
    signs = Signs(base)
    b = model.b(observed)
    zero = "-inf" if base else "0"

    def written(factor: Factor) -> str:
        """The factor's number as text, or its logarithm if there is a base."""
        if factor.table == "cell":
            time, state = factor.at
            return _written_entry(table[time][state])
        if factor.table == "emission":
            time, state = factor.at
            emitted = b[time][state].array
            value, log = model.arithmetic.probability(emitted), model.arithmetic.log(emitted)
        else:
            value = model.parameters[factor.table][factor.at]
            log = math.log(value) if base and value else -math.inf
        if base:
            return numerals.figures(numerals.in_base(float(log), base))
        return numerals.typed(value)

    terms, shared = recipe(algorithm, model.transition, model.end is not None, len(observed), n, j)
    products = []
    for term in terms.values():
        if all(written(factor) != zero for factor in term if factor.table == "cell"):
            products.append(signs.product(*map(written, term)))
    start_column = len(observed) - 1 if algorithm == "backward" else 0
    shared_numbers = [written(factor) for factor in shared]
    working = signs.cell(algorithm, None if n == start_column else products, shared_numbers)

    name = get_notation(notation).symbol(algorithm, n, model.states[j])
    if base:
        name = numerals.log_name(base) + " " + name
    sides = [name, typeset(working), typeset(_written_entry(table[n][j]))]
    return Markup(" = ").join(dict.fromkeys(sides))  # "β = 1 = 1" is shortened to "β = 1"


def _written_entry(entry: object) -> str:
    """An entry of a trellis. One that is not a number, such as a student's text, stays as it is."""
    if isinstance(entry, int | float | Fraction | Decimal):
        return numerals.figures(entry)
    return str(entry)


def written_cell(
    model: HMM,
    observed: Observed,
    algorithm: str,
    table: Any,
    n: int,
    j: int,
    *,
    base: Base | None = None,
    notation: NotationLike = None,
) -> str:
    """Write out how one cell of a trellis is computed, with its numbers.

    A term that comes from a cell of probability 0 is left out.

    Parameters
    ----------
    model : HMM
        The model. With silent states, a move is the sum of its routes, or for Viterbi the best.
    observed : Observed
        The observations, as `model.observe` gives them.
    algorithm : {"forward", "backward", "viterbi"}
        The recursion that fills the trellis.
    table : array or nested lists, shape (times, states)
        The cells, as logarithms if there is a `base`.
    n, j : int
        The cell's time and state, counting from 0.
    base : {2, "e", 10}, optional
        Write the arithmetic in logarithms to this base.
    notation : str or Notation, optional
        The book whose symbols to use. By default, the one in use.

    Returns
    -------
    str
        One line of plain text.

    Examples
    --------
    >>> import hmmteach as ht
    >>> from hmmteach.notation import written_cell
    >>> a = [[0.6, 0.4], [0.5, 0.5]]
    >>> model = ht.HMM([0.8, 0.2], a, [[0.4, 0.6], [0.1, 0.9]], states="HC", symbols="xy")
    >>> alpha = [[0.32, 0.02], [0.1212, 0.1242]]
    >>> print(written_cell(model, model.observe("xy"), "forward", alpha, 1, 0))
    α₁(H) = [ 0.32 · 0.6 + 0.02 · 0.5 ] · 0.6 = 0.1212
    """
    html = typeset_cell(model, observed, algorithm, table, n, j, base=base, notation=notation)
    return as_text(html)
