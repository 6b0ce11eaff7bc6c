"""How a proof's lines make chains of = signs, and which reason belongs to which step."""

import itertools
import re
from collections.abc import Mapping
from typing import NamedTuple, TypeAlias

from hmmteach.errors import InputError
from hmmteach.symbolic.claims.parser import parse_line
from hmmteach.symbolic.claims.ranges import completed
from hmmteach.symbolic.claims.syntax import Claim, Conditions, Expression
from hmmteach.symbolic.proofs.guesses import without_repeats
from hmmteach.symbolic.proofs.lines import SIDE_NAME, ProofLine
from hmmteach.symbolic.proofs.names import ALGEBRA
from hmmteach.symbolic.proofs.rewrite import Rewrite

MAX_STEPS = 40


class Equality(NamedTuple):
    """One = sign as it was read, before it is checked."""

    line: int  # the line of its right side
    claim: Claim
    reason: str  # what stands beside its line, or below it
    start: int  # the line of its left side
    reason_above: str = ""  # its reason, if the author writes reasons above their steps
    reason_before: str = ""  # its reason, if the author writes each at the end of the line before


EqualityChain: TypeAlias = list[Equality]  # a = b = c, where each step starts from the last side


def chain_ends(chain: EqualityChain) -> tuple[Expression, Expression]:
    """The first and the last side of a chain."""
    return chain[0].claim.left, chain[-1].claim.right


def chains_in(
    lines: list[ProofLine], side_texts: Mapping[str, str] | None = None
) -> list[EqualityChain]:
    """Each unbroken chain of = signs in these lines.

    A `for` belongs to its own line or, if it follows the expression that opens a chain, to that
    whole chain. `side_texts` has the text that LHS stands for under "L", and for RHS under "R".
    """
    chains: list[EqualityChain] = []
    last_side: tuple[Expression, ...] = ()  # what a line that starts with = carries on from, if any
    chain_where: Conditions = ()
    for position, line in enumerate(lines):
        if line.is_gap:
            last_side = ()
            continue
        typed = _parsed_line(line, last_side, side_texts)
        is_lone_expression = len(typed.sides) == 1 and not line.starts_with_equals
        is_stray = is_lone_expression and _is_stray(
            lines[position + 1 :], bool(last_side), bool(chains)
        )
        if is_stray or (line.starts_with_equals and position == 0):
            raise InputError(
                f"Line {line.number}: a proof starts with an expression, and each later line "
                "starts with = or is a whole equation."
            )

        if line.starts_with_equals and last_side:
            line_before = lines[position - 1]
            sides = last_side + typed.sides
        else:
            chains.append([])
            chain_where = typed.where if len(typed.sides) == 1 else ()
            line_before = None
            sides = typed.sides
        claims = [Claim(pair, chain_where + typed.where) for pair in itertools.pairwise(sides)]
        chains[-1] += _equalities(claims, line, line_before, opens_chain=not chains[-1])
        last_side = typed.sides[-1:]
        if sum(map(len, chains)) > MAX_STEPS:
            raise InputError(f"This proof has more than {MAX_STEPS} steps, which is the limit.")
    return [chain for chain in chains if chain]


def _parsed_line(
    line: ProofLine, before: tuple[Expression, ...], side_texts: Mapping[str, str] | None
) -> Claim:
    """Parse a line, with LHS and RHS written out. An error gets the line's number."""
    text = line.text.lstrip("=")
    if side_texts:
        text = SIDE_NAME.sub(lambda name: f"({side_texts[name[1].upper()]})", text)
    try:
        return parse_line(text, before)
    except InputError as error:
        raise InputError(f"Line {line.number}. {error}") from None


def _is_stray(later_lines: list[ProofLine], follows_a_side: bool, follows_a_chain: bool) -> bool:
    """Is a line that holds only an expression out of place?

    It is in place if the next line carries on from it, or is a gap. Otherwise it is out of place
    if it follows a side with no gap between, or if an equation follows it before any chain began.
    """
    if not later_lines:
        return follows_a_side
    following = later_lines[0]
    if following.starts_with_equals or following.is_gap:
        return False
    is_unused_opening = not follows_a_chain and "=" in following.text
    return follows_a_side or is_unused_opening


def _equalities(
    claims: list[Claim], line: ProofLine, line_before: ProofLine | None, opens_chain: bool
) -> list[Equality]:
    """The steps of one line, with its reason on the last. It may carry on from `line_before`."""
    if not claims:
        return []
    equalities = [Equality(line.number, claim, "", start=line.number) for claim in claims]
    reason_before = ""
    if line_before:
        equalities[0] = equalities[0]._replace(start=line_before.number)
        reason_before = line_before.reason

    reason = _with_remark(line.reason, line.words_below)
    # An opening expression is no step, so its reason is for this one.
    if not reason and opens_chain:
        reason = reason_before
    equalities[-1] = equalities[-1]._replace(
        reason=reason,
        reason_above=_with_remark(line.reason, line.words_above),
        reason_before=reason_before,
    )
    return equalities


def _with_remark(reason: str, word_lines: list[str]) -> str:
    """Lines of words are a remark on the reason, or are the reason if there is no other."""
    words = " ".join(word_lines)
    return f"{reason}: {words}" if reason and words else reason or words


def completed_equalities(chains: list[EqualityChain], given: Conditions) -> list[Equality]:
    """All the steps, each with the `given` conditions and those that go without saying."""
    if not chains:
        raise InputError("A proof needs at least one = sign between two expressions.")
    equalities = []
    for chain in chains:
        try:  # what goes without saying for the chain's two ends goes for each of its steps
            equalities += [_completed_equality(one, given, chain_ends(chain)) for one in chain]
        except InputError:
            # The fault may be in the last line. Checking each step alone blames the right one.
            for equality in chain:
                _completed_equality(equality, given, ())
            raise
    return equalities


def _completed_equality(
    equality: Equality, given: Conditions, ends: tuple[Expression, ...]
) -> Equality:
    """One step, with the conditions that go without saying for it and for these `ends`."""
    conditions = tuple(dict.fromkeys(given + equality.claim.where))
    try:
        with_ends = completed(Claim(equality.claim.sides + ends, conditions))
    except InputError as error:
        raise InputError(f"Line {equality.line}. {error}") from None
    return equality._replace(claim=Claim(with_ends.sides[:2], with_ends.where))


def reason_placements(equalities: list[Equality]) -> list[list[Equality]]:
    """Each way to give the reasons to the steps that the layout allows, the usual one first."""
    placements = [equalities]
    if any(one.reason_above for one in equalities):
        placements.append([one._replace(reason=one.reason_above) for one in equalities])
    if equalities[0].reason_before and not equalities[-1].reason:
        placements.append([one._replace(reason=one.reason_before) for one in equalities])
    return [_with_reasons_shared(placement) for placement in without_repeats(placements)]


def _with_reasons_shared(equalities: list[Equality]) -> list[Equality]:
    """The steps, with the reason of a line that has several = signs shared out among them."""
    result = []
    for _, group in itertools.groupby(equalities, key=lambda equality: equality.line):
        in_line = list(group)
        *earlier, last = in_line
        if not earlier or not last.reason or any(one.reason for one in earlier):
            result += in_line
            continue
        need_a_rule = [one for one in in_line if not Rewrite(one.claim).is_algebra]
        reasons = dict(zip(need_a_rule, _split_reason(last.reason, len(need_a_rule)), strict=True))
        result += [one._replace(reason=reasons.get(one, ALGEBRA)) for one in in_line]
    return result


def _split_reason(reason: str, count: int) -> list[str]:
    """A reason for each of `count` steps: its parts if it has that many, or else all of it."""
    # Commas alone are tried first, because a rule's own name may have an "and" in it.
    for separator in (r"[,;]", r"[,;]?\s(?:and then|and|then)\s|[,;]"):
        parts = [part.strip() for part in re.split(separator, reason)]
        if len(parts) == count:
            return parts
    return [reason] * count
