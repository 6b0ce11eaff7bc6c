"""What the boxes of an answer earn together.

One slip costs one box, since what follows from it still earns its marks. That is only so where the
answer is work on this problem, so nonsense and another student's numbers earn nothing by it.

A box is called "free" if it takes no work, as the zero of an impossible state does.
"""

from collections.abc import Collection, Iterator, Mapping
from dataclasses import replace
from decimal import Decimal

from hmmteach.homework.checking.boxes import (
    FEW_BOXES,
    Cell,
    Entries,
    Entry,
    Place,
    number_entry,
    values_in,
)
from hmmteach.homework.checking.decimals import LOG_OF_ZERO, THREE_FIGURES, UNDEFINED
from hmmteach.homework.checking.tolerance import ONE_ROUNDING
from hmmteach.homework.checking.verdict import Verdict
from hmmteach.notation.numerals import Base

_DASHES = ("-", "–", "—", "−")
WRONG_ZERO = 0.1  # a wrong number in a free box weighs this much, and an ordinary box weighs 1
FREE_ZERO = "A zero takes no work, so it earns nothing here, although it follows from your numbers."


def share_earned(
    cells: Mapping[Place, Cell], free: Collection[Place] = (), carried_elsewhere: int = 0
) -> float:
    """The share of the marks that these boxes earn, from 0 to 1.

    Each box that takes work is worth the same. A `free` box earns nothing, and can only cost.
    `carried_elsewhere` counts the boxes that earn by follow-through in another part of this table.
    """
    worked = [cell for place, cell in cells.items() if place not in free]
    earning = [cell for cell in worked if cell.earns]
    wrong_free = [place for place in free if not cells[place].earns]
    # If other boxes follow from a wrong free box, it is a slip like any other, and costs a box.
    carried = count_carried(cells, free) + carried_elsewhere
    slips = min(len(wrong_free), carried, len(earning))
    return (len(earning) - slips) / (len(worked) + WRONG_ZERO * len(wrong_free))


def count_carried(cells: Mapping[Place, Cell], free: Collection[Place]) -> int:
    """How many of the boxes that take work earn their marks only by follow-through."""
    return [cell.outcome for place, cell in cells.items() if place not in free].count("carried")


def forced_zeros(truth: Mapping[Place, Decimal], in_logs: bool) -> dict[Place, Decimal]:
    """The boxes whose true value is 0 or undefined, with that value.

    There are none in an answer of one column, or where the zeros are all that there is to find.
    """
    nothing = (LOG_OF_ZERO,) if in_logs else (0, UNDEFINED)
    zeros = {place: value for place, value in truth.items() if value in nothing}
    is_table = any(column > 0 for _, column in truth)
    return zeros if is_table and len(zeros) < len(truth) else {}


def with_blanks_read(entries: Entries, free: Mapping[Place, object]) -> Entries:
    """The entries, with a blank, a dash or "n/a" in a free box read as the value that it has.

    A table that has not been begun stays blank.
    """
    if not values_in(entries):
        return entries
    read = dict(entries)
    for place, value in free.items():
        if _says_nothing(entries[place]):
            read[place] = Entry(entries[place].typed, value)
    return read


def _says_nothing(entry: Entry) -> bool:
    """Whether the box is blank, or holds a dash or a word such as "n/a"."""
    if entry.value is not None:
        return entry.value is UNDEFINED
    is_blank = not entry.typed and not entry.note  # a box that cannot be read has a note
    return is_blank or entry.typed.strip() in _DASHES


def typed_values(entries: Entries) -> dict[Place, Decimal]:
    """The numbers that the student typed, without any blank that was read as a number."""
    return {place: value for place, value in values_in(entries).items() if entries[place].typed}


def is_filler(entries: Entries) -> bool:
    """Whether the answer is the same number in each of several boxes, or nothing but zeros."""
    numbers = list(typed_values(entries).values())
    if len(set(numbers)) != 1:
        return False
    fills_every_box = len(entries) > 1 and len(numbers) == len(entries)
    return numbers[0] == 0 or fills_every_box


def saves_work(verdict: Verdict) -> bool:
    """Whether a student's wrong π, A or B makes the later parts easier than the right one does.

    Each wrong zero takes a term out of every sum, and equal numbers make the terms alike.
    """
    is_one_number = len({cell.typed for cell in verdict.cells.values()}) == 1
    if verdict.wrong and is_one_number:
        return True
    return any(number_entry(verdict.cells[place].typed).value == 0 for place in verdict.wrong)


def is_mostly_explained(explained: int, worked: int) -> bool:
    """Whether so many of the worked boxes are most of them. Of up to four, half will do."""
    return 2 * explained > worked or (2 * explained == worked and worked <= 4)


# Taking follow-through away


def without_follow_through(
    verdict: Verdict, free: Collection[Place], spared: Collection[Place] = ()
) -> Verdict:
    """The verdict on an answer that is not work on this problem. Only `spared` boxes may carry."""
    refused = [place for place in _carried_places(verdict) if place not in spared]
    cells = verdict.cells_with("wrong", refused)
    return replace(verdict, cells=cells, credit=share_earned(cells, free), is_work=False)


def with_gaps_judged(verdict: Verdict, free: Collection[Place], base: Base | None) -> Verdict:
    """The verdict, no longer sure to be work if most boxes that take work are blank or hold 0.

    A few cells can be chosen to give any later answer. But one honest slip can also cut off most of
    a table, so a person decides on the parts that follow from it.
    """
    needed = [cell for place, cell in verdict.cells.items() if place not in free]
    if not verdict.is_work or len(needed) <= FEW_BOXES:
        return verdict
    zero = LOG_OF_ZERO if base else 0
    blanks = [cell for cell in needed if cell.outcome == "blank"]
    not_right = [cell for cell in needed if cell.outcome != "right"]
    wrong_zeros = [cell for cell in not_right if number_entry(cell.typed).value == zero]
    gaps = len(blanks) + len(wrong_zeros)
    is_begun = len(blanks) < len(needed) or bool(verdict.wrong)
    return replace(verdict, is_work=None) if is_begun and 2 * gaps > len(needed) else verdict


def without_free_zeros(
    verdict: Verdict,
    truth: Mapping[Place, Decimal],
    free: Collection[Place],
    base: Base | None = None,
    extra_elsewhere: int = 0,
) -> Verdict:
    """The verdict with no follow-through for wrong zeros, where they made the answer shorter.

    Another part of the same table has `extra_elsewhere` more boxes of work than its right answer.
    """
    if not verdict.carried:
        return verdict
    zero = LOG_OF_ZERO if base else 0
    typed = {place: number_entry(cell.typed).value for place, cell in verdict.cells.items()}
    typed_nonzero = [number for number in typed.values() if number not in (None, zero)]
    true_nonzero = [number for number in truth.values() if number not in (zero, UNDEFINED)]
    if len(typed_nonzero) + extra_elsewhere >= len(true_nonzero):  # so the zeros saved no work
        return verdict

    refused = [place for place in _carried_places(verdict) if typed[place] == zero]
    if not refused:
        return verdict
    cells = verdict.cells_with("wrong", refused)
    return replace(
        verdict,
        cells=cells,
        credit=min(verdict.credit, share_earned(cells, free)),
        suspects=() if verdict.may_fit_by_chance else verdict.suspects,
        remarks=(*verdict.remarks, FREE_ZERO),
    )


def _carried_places(verdict: Verdict) -> list[Place]:
    return [place for place, cell in verdict.cells.items() if cell.outcome == "carried"]


# Slips of the pen


def is_slip_of_the_pen(typed: Decimal, true: Decimal) -> bool:
    """Whether the typed number is the true one, but for one slip in writing it down.

    For 0.123, such slips are 1.23, −0.123, 0.132 and 0.173.
    """
    if not (typed.is_finite() and true.is_finite()) or typed == 0 or true == 0:
        return False
    may_have_meant = [typed * 10, typed / 10, -typed, *_with_two_digits_exchanged(typed)]
    if any(abs(number - true) <= ONE_ROUNDING * abs(true) for number in may_have_meant):
        return True
    return _has_one_wrong_digit(typed, true)


def _with_two_digits_exchanged(number: Decimal) -> Iterator[Decimal]:
    """Each way to exchange neighbours among its three figures: 0.123 gives 0.213 and 0.132."""
    sign, digits, exponent = THREE_FIGURES.plus(number).as_tuple()
    for k in range(len(digits) - 1):
        exchanged = (*digits[:k], digits[k + 1], digits[k], *digits[k + 2 :])
        yield Decimal((sign, exchanged, int(exponent)))


def _has_one_wrong_digit(typed: Decimal, true: Decimal) -> bool:
    """Whether the two numbers, to three figures and in the form 1.23e-4, differ in one place."""
    true = THREE_FIGURES.normalize(true)
    # Only in three figures, since every guess of one figure is another with one digit wrong.
    if len(true.as_tuple().digits) < 3:
        return False
    true_text = f"{true:e}"
    typed_text = f"{THREE_FIGURES.normalize(typed):e}"
    if len(true_text) != len(typed_text):
        return False
    differences = [k for k in range(len(true_text)) if true_text[k] != typed_text[k]]
    return len(differences) == 1
