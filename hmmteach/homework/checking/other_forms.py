"""Right numbers in a form that was not asked for, such as logarithms for probabilities."""

import re
import unicodedata
from collections.abc import Mapping
from dataclasses import replace
from decimal import Decimal
from typing import NamedTuple

from hmmteach.homework.checking.boxes import FEW_BOXES, Entries, Place, values_in
from hmmteach.homework.checking.credit import is_filler, typed_values
from hmmteach.homework.checking.decimals import ZERO, antilog, as_decimal, log
from hmmteach.homework.checking.tolerance import LAST_PLACE, Precision
from hmmteach.homework.checking.verdict import Verdict
from hmmteach.notation.numerals import Base

_POWER_OF_TEN = re.compile(
    r"(?<=\d)(?:[\s*]*e\s*\^?"  # 2e^-3, where e is read as 2.718
    r"|\s*[x×*·]\s*10(?:\s*\^|\s*\*\*|\s(?=\s*[-−]))\s*"  # 1/2×10^-3, and 2 x 10 -3
    r"|\^(?=[-−]))"  # 1.79^-5, as a calculator shows it
    r"(?:[({]([-−+]?\d+)[)}]|([-−+]?\d+))"  # then the exponent, with or without brackets
)
_RAISED = re.compile("[⁻⁰¹²³⁴⁵⁶⁷⁸⁹]+")


def with_powers_of_ten(typed: str) -> str:
    """The text, with whatever may be meant as a power of 10 in e notation: 2e^-3 gives 2e-3."""
    lowered = _RAISED.sub(lambda found: "^" + unicodedata.normalize("NFKC", found[0]), typed)
    return _POWER_OF_TEN.sub(r"e\1\2", lowered).replace("e−", "e-")


class _NumberForm(NamedTuple):
    """A way to write a probability: itself or its logarithm, times a factor."""

    base: Base | None
    factor: int = 1  # 100 for a percentage, or −1 for a logarithm without its sign

    def __str__(self) -> str:
        if self.base is None:
            return "probabilities" if self.factor == 1 else "percentages"
        kind = "natural logarithms" if self.base == "e" else f"logarithms to base {self.base}"
        return kind if self.factor > 0 else f"{kind}, without their minus signs"

    def fits(self, typed: Decimal, probability: Decimal, columns: float) -> bool:
        """Whether the typed number is this probability in this form, by a generous tolerance."""
        # Each column adds two logarithms, whose errors in the second place can all lean one way.
        least = LAST_PLACE * as_decimal(columns) if self.base else ZERO
        precision = Precision(self.base, least=least, old_sheet=True)  # whose rule is the widest
        true = log(probability, self.base)
        return precision.interval(true, max(columns, 1)).accepts(typed / self.factor)


_FORMS = [
    _NumberForm(None),
    _NumberForm(None, factor=100),
    _NumberForm(2),
    _NumberForm("e"),
    _NumberForm(10),
    _NumberForm(2, factor=-1),
    _NumberForm("e", factor=-1),
    _NumberForm(10, factor=-1),
]


def in_other_form(
    verdict: Verdict,
    entries: Entries,
    truth: Mapping[Place, Decimal],
    base: Base | None,
    columns: float,
) -> Verdict | None:
    """The verdict that says so if every number is right in one other form, and otherwise None.

    `truth` is in the form that was asked for: logarithms to `base`, or probabilities if that is
    None. `columns` is how many columns of working lie behind it.
    """
    is_mostly_filled_in = 2 * len(values_in(entries)) > len(entries)
    if not is_mostly_filled_in or is_filler(entries):
        return None
    # A right −∞ is left out. The sheet says to write -inf, so it may have a minus sign where no
    # other number has one.
    typed = {p: x for p, x in typed_values(entries).items() if x.is_finite() or x != truth[p]}
    if not typed:
        return None

    asked = _NumberForm(base)
    forms = [form for form in _FORMS if form != asked]
    if base is None and all(0 <= number <= 1 for number in typed.values()):
        # Any wrong probability is near to some logarithm without its sign, so that shows nothing.
        forms = [form for form in forms if form.factor > 0]
    for form in forms:
        try:
            fits = all(form.fits(typed[p], antilog(truth[p], base), columns) for p in typed)
        except ArithmeticError:  # a negative number has no logarithm
            continue
        if fits:
            return _verdict_on_form(verdict, entries, form, asked)
    return None


def _verdict_on_form(
    verdict: Verdict, entries: Entries, given: _NumberForm, asked: _NumberForm
) -> Verdict:
    """The verdict that names both forms, takes away follow-through, and goes to a person."""
    is_other_base = asked.base is not None and given.base is not None and given.factor == 1
    lacks_only_signs = given.base == asked.base and given.factor < 0
    wanted = "those signs" if lacks_only_signs else asked
    subject = "This" if len(entries) == 1 else "This table"
    return replace(
        verdict,
        cells={p: entries[p].judged(cell.outcome == "right") for p, cell in verdict.cells.items()},
        credit=0.0,
        suspects=("wrong-base" if is_other_base else "other-form",),
        remarks=(f"{subject} would be right in {given}, but the question asks for {wanted}.",),
        is_work=False,
        needs_person=True,
        may_fit_by_chance=len(entries) <= FEW_BOXES,
    )
