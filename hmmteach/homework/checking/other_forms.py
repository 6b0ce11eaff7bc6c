"""Right numbers in a form that was not asked for, such as logarithms for probabilities."""

import re
import unicodedata
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from decimal import Decimal
from typing import NamedTuple

from hmmteach.homework.checking.credit import is_filler
from hmmteach.homework.checking.decimals import ZERO, antilog, as_decimal, log
from hmmteach.homework.checking.tolerance import LAST_PLACE, Precision
from hmmteach.homework.checking.verdict import FEW_BOXES, Entries, Place, Verdict
from hmmteach.notation.numerals import Base

_POWER_OF_TEN = re.compile(
    r"(?<=\d)(?:[\s*]*e\s*\^?"  # 2e^-3, where e is read as 2.718
    r"|\s*[x×*·]\s*10(?:\s*\^|\s*\*\*|\s(?=\s*[-−]))\s*"  # 1/2×10^-3, and 2 x 10 -3
    r"|\^(?=[-−]))"  # 1.79^-5, as a calculator shows it
    r"(?:[({]([-−+]?\d+)[)}]|([-−+]?\d+))"
)
_RAISED = re.compile("[⁻⁰¹²³⁴⁵⁶⁷⁸⁹]+")


def with_powers_of_ten(typed: str) -> str:
    """With each thing that may be meant as one number with a power of 10 written as in 2e-3."""
    lowered = _RAISED.sub(lambda found: "^" + unicodedata.normalize("NFKC", found[0]), typed)
    return _POWER_OF_TEN.sub(r"e\1\2", lowered).replace("e−", "e-")


class _Form(NamedTuple):
    base: Base | None
    factor: int = 1

    def __str__(self) -> str:
        if self.base is None:
            return "probabilities" if self.factor == 1 else "percentages"
        kind = "natural logarithms" if self.base == "e" else f"logarithms to base {self.base}"
        return kind if self.factor > 0 else f"{kind}, without their minus signs"

    def fits(self, typed: Decimal, probability: Decimal, columns: float) -> bool:
        # Each column adds two logarithms, whose errors in the second place can all lean one way.
        least = LAST_PLACE * as_decimal(columns) if self.base else ZERO
        precision = Precision(self.base, least=least, old_sheet=True)
        true = log(probability, self.base)
        return precision.interval(true, max(columns, 1)).accepts(typed / self.factor)


_FORMS = [_Form(None), _Form(None, 100), *(_Form(b, f) for f in (1, -1) for b in (2, "e", 10))]


def in_other_form(
    verdict: Verdict,
    entries: Entries,
    truth: Mapping[Place, Decimal],
    base: Base | None,
    columns: float,
) -> Verdict | None:
    """The verdict that says so, if every number is right in one other form."""
    typed = {
        p: entry.value for p, entry in entries.items() if entry.typed and entry.value is not None
    }
    if 2 * sum(entry.value is not None for entry in entries.values()) <= len(entries):
        return None
    if is_filler(entries):
        return None
    # The sheet says to write -inf, so that may have its minus sign where no other number has.
    typed = {p: x for p, x in typed.items() if x.is_finite() or x != truth[p]}
    if not typed:
        return None
    # Any wrong probability is near to some logarithm without its sign, so that would show nothing.
    may_be_as_asked = base is None and all(0 <= number <= 1 for number in typed.values())
    for form in _FORMS:
        if form.factor < 0 and may_be_as_asked:
            continue
        with suppress(ArithmeticError):  # a negative number has no logarithm
            fitting = (form.fits(typed[p], antilog(truth[p], base), columns) for p in typed)
            if form != _Form(base) and all(fitting):
                return _told(verdict, entries, form, _Form(base))
    return None


def _told(verdict: Verdict, entries: Entries, given: _Form, asked: _Form) -> Verdict:
    is_other_base = asked.base and given.base and given.factor == 1
    wanted = "those signs" if given.base == asked.base and given.factor < 0 else asked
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
