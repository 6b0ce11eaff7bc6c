"""Completing a claim with the conditions that its author left unsaid, and checking its ranges."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import TypeVar

from hmmteach.errors import InputError
from hmmteach.symbolic.claims.cases import describe_case
from hmmteach.symbolic.claims.connections import connected
from hmmteach.symbolic.claims.named_values import check_named_values
from hmmteach.symbolic.claims.solver import implies, smallest_solution, solve
from hmmteach.symbolic.claims.spelling import spelling
from hmmteach.symbolic.claims.syntax import (
    BOUND,
    Claim,
    Condition,
    Conditions,
    Expression,
    Index,
    Indices,
    Product,
    VariableRun,
    children,
    compared_indices,
    conditions_inside,
    first_index,
    fixed_index,
    indices_in,
    last_index,
    letters_in,
    own_runs,
    runs_in,
    with_children,
    with_runs,
)

MAX_LETTERS = 8
MAX_NESTED_PRODUCTS = 2
MAX_PRODUCT = 2_500  # factors

Ranged = TypeVar("Ranged", VariableRun, Product)


def completed(typed: Claim) -> Claim:
    """The claim with all its conditions written out. Raises InputError if it makes no sense."""
    _check_size(typed)
    _check_for_letter_o(typed)

    up_to_N = _letters_limited_by_N(typed)
    added = [Condition(first_index(), "<=", Index(letter)) for letter in typed.letters]
    added += [Condition(Index(letter), "<=", last_index()) for letter in up_to_N if letter]
    stops_at_N = not _goes_past_N(typed)
    sides = tuple(_ascending(side, (*typed.where, *added), stops_at_N) for side in typed.sides)
    added += _conditions_for_variables_to_exist(Claim(sides, typed.where))

    where = (*typed.where, *added)
    if solve(where) is None:
        end = f"to {last_index()}" if up_to_N else "up"
        raise InputError(
            f"No times from {first_index()} {end} satisfy "
            f"{', '.join(map(str, typed.where))} and give every variable a place, "
            "so the claim speaks of nothing."
        )
    # The values come first, because a wrong value can put an a_ij at a time that nobody typed.
    check_named_values(sides, where)
    _check_times_exist(sides, where)
    return Claim(sides, typed.where + _without_redundant(added, typed.where))


# Limits and slips


def _check_size(claim: Claim) -> None:
    """Refuse a claim that is too large, or that uses J or K as a time."""
    if len(claim.letters) > MAX_LETTERS:
        raise InputError(
            f"This has {len(claim.letters)} index letters; the limit is {MAX_LETTERS}."
        )
    size_letters = spelling().sizes.values()
    if any(letter in claim.letters for letter in size_letters):
        raise InputError(
            f"{' and '.join(size_letters)} count the states and symbols, and a claim speaks of all "
            "of them. Use other letters for times."
        )
    if max(map(_product_depth, claim.sides)) > MAX_NESTED_PRODUCTS:
        raise InputError(f"Products may be nested {MAX_NESTED_PRODUCTS} deep, and no deeper.")
    # With every letter at 0, only the numbers that were typed make a product long.
    all_zero = dict.fromkeys(claim.letters, 0)
    factors = max(_longest_product(side, all_zero) for side in claim.sides)
    if factors > MAX_PRODUCT:
        raise InputError(f"These products have {factors:,} factors; the limit is {MAX_PRODUCT:,}.")


def _longest_product(node: Expression, indices: Indices) -> int:
    """The number of factors in the longest product here, with nested products multiplied out."""
    if not isinstance(node, Product):
        return max((_longest_product(child, indices) for child in children(node)), default=1)
    if _product_depth(node) == 1:
        return len(list(node.steps(indices)))
    return sum(_longest_product(node.body, step) for step in node.steps(indices))


def _product_depth(node: Expression) -> int:
    """How deeply products are nested: 0 if there is none, and 2 if one is inside another."""
    inner = max(map(_product_depth, children(node)), default=0)
    return inner + 1 if isinstance(node, Product) else inner


def _check_for_letter_o(claim: Claim) -> None:
    """Refuse a letter O as a slip for 0, unless the claim counts with it, as in O+1 or O >= 2."""
    counted_with = {index.letter for index in indices_in(*claim.sides) if index.offset}
    for condition in claim.where:
        compares_with_number = not (condition.left.letter and condition.right.letter)
        if compares_with_number:
            counted_with |= condition.letters
    for letter in letters_in(*claim.sides):
        if letter in "Oo" and letter not in counted_with:
            raise InputError(
                f"An index here is the letter {letter}. If you mean zero, type the digit 0. "
                "If you mean a time that varies, choose another letter."
            )


def _check_times_exist(nodes: tuple[Expression, ...], where: Conditions) -> None:
    """Refuse expressions that have, in some allowed case, a variable before the first time."""
    for node in nodes:
        for run in own_runs(node):
            _check_run_exists(run, where)
        inner_where = conditions_inside(node, where) if isinstance(node, Product) else where
        _check_times_exist(children(node), inner_where)


def _check_run_exists(run: VariableRun, where: Conditions) -> None:
    """Refuse a run that starts before the first time in a case where it is not empty."""
    start = spelling().first_time_of(run.kind)
    letter, offset = run.first
    # A free letter is never before the first time, so most runs need no question to the solver.
    lowest_safe_offset = 0 if letter else start
    if offset >= lowest_safe_offset and not letter.endswith(BOUND):
        return
    is_early = Condition(run.first, "<", fixed_index(start))
    is_not_empty = Condition(run.first, "<=", run.last)
    case = smallest_solution((*where, is_early, is_not_empty))
    if case is None:
        return
    if not letter:
        raise InputError(f"{run} does not exist: time starts at {start}.")
    shown = {name: case[name] for name in (letter, run.last.letter) if name}
    raise InputError(
        f"{run} does not exist when {describe_case(shown)}: time starts at {start}. "
        "Narrow the range of the index."
    )


# Ranges that run downwards


def _ascending(node: Expression, where: Conditions, stops_at_N: bool) -> Expression:
    """The expression with every range running upwards: X_n, …, X_0 becomes X[0..n]."""
    if isinstance(node, Product):
        node = _turned_upwards(node, where, stops_at_N)
        where = conditions_inside(node, where)
    node = with_runs(node, lambda run: _turned_upwards(run, where, stops_at_N))
    return with_children(node, lambda child: _ascending(child, where, stops_at_N))


def _turned_upwards(ranged: Ranged, where: Conditions, stops_at_N: bool) -> Ranged:
    """The run or product, with its ends exchanged if it runs downwards.

    Only dots may run downwards. X[2..0] is refused, because to take it as empty would prove a
    claim that its author did not make.
    """
    if not _runs_downwards(ranged, where, stops_at_N):
        return ranged
    if ranged.dotted:
        return replace(ranged, first=ranged.last, last=ranged.first)
    name = str(ranged)
    if isinstance(ranged, Product):
        name = f"The product from {ranged.first} to {ranged.last}"
    raise InputError(
        f"{name} runs downwards. Write it from {ranged.last} to {ranged.first}, "
        "or leave it out if you mean it to be empty."
    )


def _runs_downwards(ranged: VariableRun | Product, where: Conditions, stops_at_N: bool) -> bool:
    """Did the author mean this range to count down, as opposed to being sometimes empty?

    It *can rise by* k if `where` allows last ≥ first + k, and *can fall by* k if it allows
    first ≥ last + k. `stops_at_N` says that the claim has no variable after time N.
    """
    first, last = ranged.first, ranged.last

    def can_rise_by(steps: int) -> bool:
        return not implies(where, Condition(last, "<", first.plus(steps)))

    def can_fall_by(steps: int) -> bool:
        return not implies(where, Condition(first, "<", last.plus(steps)))

    if first.letter == last.letter:
        if stops_at_N and (first, last) == (last_index().plus(1), last_index()):
            return False  # Y_{N+1}, …, Y_N is the usual way to write no symbols
        return first.offset > last.offset
    if not can_fall_by(1):
        return False

    # X[0..n-1] at n = 0 and Y[n+1..N] at n = N are general formulas that have become empty.
    is_general_formula = bool(last.letter) and (not first.letter or first.offset > last.offset)
    if not can_rise_by(1) and not is_general_formula:
        return True

    # Otherwise it counts down if it is always short when read upwards, but not when read downwards.
    shortest_fall = 1 if last == first_index() else 2
    if not can_rise_by(2) and can_fall_by(shortest_fall):
        return True
    # Dots, as in X_n, …, X_3, may be a little longer upwards, if downwards they have no limit.
    return ranged.dotted and not can_rise_by(4) and can_fall_by(10**6)


def _goes_past_N(claim: Claim) -> bool:
    """Does the claim have a variable after time N, such as X[N+1]?"""
    N = spelling().last
    return any(run.last.letter == N and run.last.offset > 0 for run in runs_in(*claim.sides))


# The conditions that go without saying


def _letters_limited_by_N(claim: Claim) -> list[str]:
    """The letters that are taken to be at most N, because no condition ties them to N.

    The empty letter stands for the plain numbers. It is included if no condition mentions N.
    """
    N = spelling().last
    letters = letters_in(*claim.sides)
    if N not in letters:
        return []
    tied_to_N = connected({N}, [condition.letters for condition in claim.where])
    untied = [letter for letter in letters if letter not in tied_to_N]
    if any(N in condition.letters for condition in claim.where):
        return untied
    return ["", *untied]


def _conditions_for_variables_to_exist(claim: Claim) -> Iterator[Condition]:
    """Conditions that keep the variables between the first time and N: X[n-1] needs 1 <= n."""
    has_typed_condition = {index.letter for index in compared_indices(claim.where) if index.letter}
    up_to_N = _letters_limited_by_N(claim)
    for run in runs_in(*claim.sides):
        letter, offset = run.first
        if offset < 0 and letter not in has_typed_condition and not letter.endswith(BOUND):
            lowest = spelling().first_time_of(run.kind) - offset
            yield Condition(fixed_index(lowest), "<=", Index(letter))
        if run.last.letter in up_to_N:
            yield Condition(run.last, "<=", last_index())


def _without_redundant(added: Iterable[Condition], typed: Conditions) -> Conditions:
    """Those added conditions that do not follow from the typed ones and from each other."""
    needed = list(dict.fromkeys(added))
    # The solver knows only the letters in its premises. Conditions such as n = n bring them all in.
    premises = typed + tuple(Condition(index, "=", index) for index in compared_indices(needed))
    if implies(premises, *needed):
        return ()
    for condition in reversed(needed.copy()):
        others = tuple(other for other in needed if other != condition)
        if implies(premises + others, condition):
            needed.remove(condition)
    return tuple(needed)
