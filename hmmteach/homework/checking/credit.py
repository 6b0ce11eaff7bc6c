"""What the boxes of an answer earn together.

One slip costs one box, since what follows from it still earns its marks. That is only so where the
answer is work on this problem, so nonsense and another student's numbers earn nothing by it.
"""

from collections.abc import Collection, Mapping
from dataclasses import replace
from decimal import Decimal

from hmmteach.homework.checking.decimals import LOG_OF_ZERO, THREE_FIGURES, UNDEFINED
from hmmteach.homework.checking.tolerance import ONE_ROUNDING
from hmmteach.homework.checking.verdict import (
    Cell,
    Entries,
    Entry,
    Place,
    Verdict,
    number_entry,
    values_in,
)
from hmmteach.notation.numerals import Base

_DASHES = ("-", "–", "—", "−")
WRONG_ZERO = 0.1  # what it weighs, beside an ordinary box
FREE_ZERO = "A zero takes no work, so it earns nothing here, although it follows from your numbers."


def share_earned(cells: Mapping[Place, Cell], free: Collection[Place] = ()) -> float:
    """Each box has an equal share. The `free` ones take no work, so they can only cost."""
    worked = [cell for place, cell in cells.items() if place not in free]
    earned = sum(cell.earns for cell in worked)
    missed = sum(not cells[place].earns for place in free)
    # A wrong number there that the work goes on from is a slip like any other, and costs a box.
    carried_on = min(missed, sum(cell.outcome == "carried" for cell in worked))
    return (earned - carried_on) / (len(worked) + WRONG_ZERO * missed)


def forced_zeros(truth: Mapping[Place, Decimal], in_logs: bool) -> dict[Place, Decimal]:
    """The boxes of a table that hold nothing, unless nothing is all that there is to find."""
    nothing = (LOG_OF_ZERO,) if in_logs else (0, UNDEFINED)
    zeros = {place: value for place, value in truth.items() if value in nothing}
    is_table = any(column > 0 for _, column in truth)
    return zeros if is_table and len(zeros) < len(truth) else {}


def with_blanks_read(entries: Entries, zeros: Mapping[Place, object]) -> Entries:
    """A blank, a dash or "n/a" is read as the zero that belongs there, in a table that is begun."""
    if not values_in(entries):
        return entries
    read = dict(entries)
    for place, zero in zeros.items():
        typed, value, note = entries[place]
        is_blank = not typed and not note
        if value is UNDEFINED or (value is None and (is_blank or typed.strip() in _DASHES)):
            read[place] = Entry(typed, zero)
    return read


def is_filler(entries: Entries) -> bool:
    """Is it the same number in every box, or nothing but zeros?"""
    numbers = [entry.value for entry in entries.values() if entry.typed and entry.value is not None]
    if len(set(numbers)) != 1:
        return False
    return numbers[0] == 0 or len(numbers) == len(entries) > 1


def saves_work(model: Verdict) -> bool:
    """Does a student's wrong table of the model make later parts easier than the right one does?

    Each wrong zero takes a term out of every sum, and equal numbers make the terms alike.
    """
    if model.wrong and len({cell.typed for cell in model.cells.values()}) == 1:
        return True
    return any(number_entry(model.cells[place].typed).value == 0 for place in model.wrong)


def without_free_zeros(
    verdict: Verdict,
    truth: Mapping[Place, Decimal],
    free: Collection[Place],
    base: Base | None = None,
) -> Verdict:
    """The verdict with no follow-through for wrong zeros, where they made the answer shorter."""
    if not verdict.carried:
        return verdict
    zero = LOG_OF_ZERO if base else 0
    typed = {place: number_entry(cell.typed).value for place, cell in verdict.cells.items()}
    worked = sum(number not in (None, zero) for number in typed.values())
    if worked >= sum(number not in (zero, UNDEFINED) for number in truth.values()):
        return verdict

    refused = {
        place: cell._replace(outcome="wrong")
        for place, cell in verdict.cells.items()
        if cell.outcome == "carried" and typed[place] == zero
    }
    if not refused:
        return verdict
    cells = verdict.cells | refused
    return replace(
        verdict,
        cells=cells,
        credit=min(verdict.credit, share_earned(cells, free)),
        suspects=() if verdict.may_fit_by_chance else verdict.suspects,
        remarks=(*verdict.remarks, FREE_ZERO),
    )


def is_mostly_explained(explained: int, worked: int) -> bool:
    """Do the right method or one known mistake give most of the boxes, or half of a few?"""
    return 2 * explained > worked or (2 * explained == worked and worked <= 4)


def without_follow_through(
    verdict: Verdict, free: Collection[Place], spared: Collection[Place] = ()
) -> Verdict:
    """The verdict on an answer that is not work on this problem."""
    cells = dict(verdict.cells)
    for place, cell in cells.items():
        if cell.outcome == "carried" and place not in spared:
            cells[place] = cell._replace(outcome="wrong")
    return replace(verdict, cells=cells, credit=share_earned(cells, free), is_work=False)


def is_slip_of_the_pen(typed: Decimal, true: Decimal) -> bool:
    """Is it the right number with one digit wrong, two digits exchanged, or the point moved?"""
    if not (typed.is_finite() and true.is_finite() and typed and true):
        return False
    sign, digits, place = THREE_FIGURES.plus(typed).as_tuple()
    meant = [typed * 10, typed / 10, -typed]
    for k in range(len(digits) - 1):
        exchanged = (*digits[:k], digits[k + 1], digits[k], *digits[k + 2 :])
        meant.append(Decimal((sign, exchanged, int(place))))
    if any(abs(number - true) <= ONE_ROUNDING * abs(true) for number in meant):
        return True
    # Only in three figures, since every guess of one figure is another with one digit wrong.
    if len(THREE_FIGURES.normalize(true).as_tuple().digits) < 3:
        return False
    ours, theirs = (f"{THREE_FIGURES.normalize(number):e}" for number in (true, typed))
    return len(ours) == len(theirs) and sum(a != b for a, b in zip(ours, theirs, strict=True)) == 1
