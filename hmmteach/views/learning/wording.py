"""The letters and the numbers in EM's captions and tables, as HTML."""

from functools import cache

from markupsafe import Markup

from hmmteach.inputs.numbers import Number, is_symbolic
from hmmteach.notation import Notation, get_notation
from hmmteach.notation.numerals import as_typed, decimal, fixed, fraction

_LETTERS = {
    "model": r"\lambda",
    "gamma": r"\gamma",
    "xi": r"\xi",
    "pi": r"\pi",
    "A": "A",
    "B": "B",
    "L": "L",
    "n": "n",
}


def in_notation(template: str, *values: object) -> Markup:
    """Fill in a template of HTML, such as "ln {L} = {}".

    Each {} takes one of the values, which is escaped. {L}, {model}, {gamma} and the rest of
    _LETTERS become the letters that the current notation uses.
    """
    return Markup(template).format(*values, **_letters(get_notation()))


@cache
def _letters(notation: Notation) -> dict[str, Markup]:
    return {name: notation.html(latex) for name, latex in _LETTERS.items()}


def iterations_in_words(count: int) -> str:
    """Such as "1 iteration" or "1,000 iterations"."""
    return "1 iteration" if count == 1 else f"{count:,} iterations"


def written_probability(value: Number, places: int = 3) -> Markup:
    """A probability to so many decimal places, or as a fraction or an expression if it is one.

    Only a true zero is written as 0, because EM can raise a tiny probability but never a zero.
    """
    if is_symbolic(value):
        return as_typed(value)
    if not isinstance(value, float):
        return fraction(value)
    if value < 10**-places:
        return decimal(value, 1)
    return Markup(f"{value:.{places}f}")


def written_count(value: Number, places: int = 2) -> Markup:
    """An expected count. From 100 on it has fewer decimal places, so that it is no wider."""
    if not isinstance(value, float):
        return written_probability(value, places)
    if value < 0:  # a weighted sum of measurements can be negative
        return "−" + written_count(-value, places)
    if value >= 1e7:
        return decimal(value, places + 1)
    if value >= 100:
        whole_digits = len(str(int(value)))
        return fixed(value, max(0, places + 2 - whole_digits))
    return written_probability(value, places)
