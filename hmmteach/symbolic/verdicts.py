"""Deciding a claim, and saying exactly how much was shown."""

import itertools
from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal, TypeAlias, get_args

from hmmteach.displayable import Displayable
from hmmteach.errors import InputError
from hmmteach.notation import NotationLike, using
from hmmteach.symbolic.claims.budget import TooHard
from hmmteach.symbolic.claims.cases import describe_case
from hmmteach.symbolic.claims.parser import parse_conditions, parse_line
from hmmteach.symbolic.claims.ranges import completed
from hmmteach.symbolic.claims.solver import solve
from hmmteach.symbolic.claims.syntax import (
    Claim,
    Condition,
    Conditions,
    Indices,
    Product,
    VariableRun,
    letters_in,
    ranges_in,
    without_shared_parts,
)
from hmmteach.symbolic.expansion import THOROUGH_STEPS, Expansion, expand_claim
from hmmteach.symbolic.prover.counterexamples import Counterexample, search_for_counterexample
from hmmteach.symbolic.prover.induction import holds_by_induction
from hmmteach.symbolic.prover.separation import case_where_links_differ

ClaimStatus: TypeAlias = Literal["refuted", "undecided", "listed sizes", "proved"]  # worst first

# The limits of `expand`.
MAX_JOINT_ENTRIES = 1_300
MAX_STATES_OR_SYMBOLS = 6

_SUMMARIES = {
    "proved": "true for every size",
    "listed sizes": "true for the sizes checked, and not shown beyond them",
    "undecided": "undecided",
}


@dataclass(frozen=True, repr=False)
class ClaimVerdict(Displayable):
    """What `verify` found out about a claim. In an `if`, it is true only if the claim is proved.

    Attributes
    ----------
    claim : Claim
        The claim as it was understood, with any conditions that were added to it.
    status : {"proved", "refuted", "listed sizes", "undecided"}
        "proved": it holds for every J and K, and all index values in its range.
        "refuted": there is a counterexample.
        "listed sizes": it holds for every J and K with index letters up to `up_to`; or, if that
        is None, for J = K = 2 in `expansion.cases`. No counterexample was found.
        "undecided": no case could be confirmed, and no counterexample was found.
    counterexample : Counterexample or None
        It has a `model` in simple fractions, the `indices`, an `assignment` of the variables, and
        the exact values `left` and `right` of the two sides.
    up_to : int or None
        The largest index value up to which a claim of "listed sizes" was shown.
    is_only_fault : bool
        False if the claim has another = sign that is not proved either.

    Examples
    --------
    >>> from hmmteach.symbolic import verify
    >>> verdict = verify("P(Y_2 | Y_0, Y_1) = P(Y_2 | Y_1)")
    >>> verdict.status, verdict.holds
    ('refuted', False)
    >>> verdict.counterexample.left != verdict.counterexample.right
    True
    """

    claim: Claim
    status: ClaimStatus
    counterexample: Counterexample | None = None
    up_to: int | None = None
    is_only_fault: bool = True

    @property
    def holds(self) -> bool | None:
        """True if shown for every size that the claim speaks of, False if refuted, else None."""
        return {"proved": True, "refuted": False}.get(self.status)

    @cached_property
    def expansion(self) -> Expansion:
        """A second opinion by sympy, on the cases within the first four times at J = K = 2."""
        return expand_claim(self.claim)

    @cached_property
    def empty_ranges(self) -> Mapping[VariableRun | Product, Condition]:
        """If only empty ranges refute the claim: each, with the condition that it is not empty."""
        if not self.counterexample or not self.is_only_fault:
            return {}
        with using(self.claim.notation):
            return _empty_ranges(self)

    @property
    def holds_where(self) -> Conditions:
        """If only an empty range refutes the claim: the further conditions that make it true."""
        return tuple(self.empty_ranges.values())

    @property
    def empty_range_note(self) -> str:
        """If only an empty range refutes the claim: words that name it, and say where it holds."""
        if not self.empty_ranges:
            return ""
        with using(self.claim.notation):
            names = [
                "a product" if isinstance(one, Product) else str(one) for one in self.empty_ranges
            ]
        where = ", ".join(map(str, self.holds_where))
        return f"only because {' or '.join(names)} is empty; it holds for {where}"

    @property
    def summary(self) -> str:
        """The verdict in a few words, such as "false at n = 1"."""
        if not self.counterexample:
            return _SUMMARIES[self.status]
        text = "false"
        if self.counterexample.indices:
            text += f" at {describe_case(self.counterexample.indices)}"
        if self.empty_ranges:
            text += f", {self.empty_range_note}"
        return text

    def __bool__(self) -> bool:
        return self.holds is True

    def __repr__(self) -> str:
        return f"<Verdict: {self.summary}>"


def verify(claim: str, where: str | None = None, *, notation: NotationLike = None) -> ClaimVerdict:
    """Decide whether an equation between probabilities is true of every hidden Markov model.

    The claim speaks of every model without an end state, of every number of states J and symbols
    K, and of all values of its variables. docs/claims.md says how to write one.

    Parameters
    ----------
    claim : str
        An equation such as "P(Y[n] | X[0..n]) = P(Y[n] | X[n])", or an independence such as
        "Y[0] ⊥ Y[2] | X[1]". If it has several = signs, the worst verdict on them is given.
    where : str, optional
        Conditions on the index letters, such as "0 <= n < N". By default they take every value
        at which the claim's variables exist.
    notation : str or Notation, optional
        The book whose letters the claim uses. By default it is the current notation.

    Returns
    -------
    ClaimVerdict
        Its `holds` is True, False or None. A false claim has a `counterexample`.

    Raises
    ------
    InputError
        If the claim cannot be read, or no index values meet its conditions.

    Examples
    --------
    >>> from hmmteach.symbolic import verify
    >>> verify("P(Y[m..N] | X[n..N]) = P(Y[m..N] | X[m..N])", where="0 <= n <= m <= N").holds
    True
    >>> verify("P(q_{t+1} | q_1, …, q_t) = P(q_{t+1} | q_t)", notation="rabiner")
    <Verdict: true for every size>
    """
    with using(notation):
        whole = read_claim(claim, where)
        verdicts = [decide(Claim(pair, whole.where)) for pair in itertools.pairwise(whole.sides)]
    unproved = [verdict for verdict in verdicts if not verdict.holds]
    worst = min(verdicts, key=lambda verdict: get_args(ClaimStatus).index(verdict.status))
    if worst.holds is False or len(verdicts) == 1:
        return replace(worst, is_only_fault=len(unproved) < 2)
    # The whole chain is shown only as far as each of its unproved equations is.
    limits = [verdict.up_to for verdict in unproved if verdict.up_to is not None]
    up_to = min(limits) if unproved and len(limits) == len(unproved) else None
    return replace(worst, claim=whole, up_to=up_to)


def expand(
    claim: str,
    where: str | None = None,
    *,
    N: int = 3,
    J: int = 2,
    K: int = 2,
    notation: NotationLike = None,
) -> Expansion:
    """Check a claim with sympy alone, in a model of one size whose entries are all symbols.

    Each probability is written out from the definition, as π · Π a · Π b added up over the paths.
    Unlike `verify`, this shows nothing about other sizes.

    Parameters
    ----------
    claim : str
        An equation between probabilities, as for `verify`.
    where : str, optional
        Conditions on the index letters, such as "0 <= n < N".
    N : int, default 3
        Every case within the first N + 1 times is checked. (J · K)^(N+1) may be at most 1,300.
    J, K : int, default 2
        The numbers of states and of symbols, which may be at most 6.
    notation : str or Notation, optional
        The book whose letters the claim uses. By default it is the current notation.

    Returns
    -------
    Expansion
        `agrees` says whether the sides were always equal, and `cases` lists the index values that
        were covered. `left` and `right` are the sides as sympy expressions, at `indices` and
        `assignment`: the case that fails, or else the smallest in which the sides differ by more
        than algebra. Each row of the model ends in 1 minus the rest.

    Examples
    --------
    >>> from hmmteach.symbolic import expand
    >>> checked = expand("P(Y[0..n] | X[0..N]) = P(Y[0..n] | X[0..n])", "n <= N", N=2, J=3)
    >>> checked.agrees, len(checked.cases)
    (True, 6)
    """
    if not all(isinstance(size, int) for size in (N, J, K)) or N < 0 or J < 1 or K < 1:
        raise InputError(f"Give whole numbers N ≥ 0, J ≥ 1 and K ≥ 1, not {N!r}, {J!r} and {K!r}.")
    # The 2 also limits N when J = K = 1, and the 64 keeps a huge N from making a huge number.
    entries = max(J * K, 2) ** min(N + 1, 64)
    if entries > MAX_JOINT_ENTRIES or max(J, K) > MAX_STATES_OR_SYMBOLS:
        raise InputError(
            f"The joint distribution would have ({J} · {K})^{N + 1} entries. The limits are "
            f"{MAX_JOINT_ENTRIES:,} entries, and {MAX_STATES_OR_SYMBOLS} states or symbols; "
            "verify has no such limit."
        )
    with using(notation):
        return expand_claim(read_claim(claim, where), N, J, K, THOROUGH_STEPS)


def read_claim(claim: str, where: str | None = None) -> Claim:
    """Parse an equation and its conditions, and add the conditions that go without saying."""
    typed = parse_line(claim)
    if len(typed.sides) < 2:
        raise InputError("A claim is an equation, and this has no = sign between two sides.")
    return completed(Claim(typed.sides, typed.where + parse_conditions(where)))


def decide(claim: Claim) -> ClaimVerdict:
    """The verdict on a claim that has two sides, and all its conditions written out."""
    suspect = None
    if letters_in(*claim.sides):
        try:
            suspect = case_where_links_differ(claim)
            is_proved = suspect is None
        except TooHard:
            is_proved = _whole_or_part_holds_by_induction(claim)
        if is_proved:
            return ClaimVerdict(claim, "proved")

    found = search_for_counterexample(claim, suspect)
    if found.counterexample:
        return ClaimVerdict(claim, "refuted", found.counterexample)
    if found.covers_every_case:
        return ClaimVerdict(claim, "proved")
    if found.up_to is not None:
        return ClaimVerdict(claim, "listed sizes", up_to=found.up_to)
    by_sympy = expand_claim(claim)
    return ClaimVerdict(
        claim, "listed sizes" if by_sympy.cases and by_sympy.agrees else "undecided"
    )


def _whole_or_part_holds_by_induction(claim: Claim) -> bool:
    """Try induction on the claim, and then on the part in which its two sides differ."""
    if holds_by_induction(claim):
        return True
    part = without_shared_parts(claim)
    return part != claim and holds_by_induction(part)


def _empty_ranges(verdict: ClaimVerdict) -> Mapping[VariableRun | Product, Condition]:
    """Forbid the empty range in each counterexample in turn, and see whether the claim then holds.

    The result has those ranges and the conditions that forbid them. It is empty if that fails.
    """
    claim = verdict.claim
    conditions = {}
    while verdict.counterexample:
        empty = _first_empty_range(claim, verdict.counterexample.indices)
        if empty is None:
            return {}
        conditions[empty] = _is_not_empty(empty)
        where = (*claim.where, *conditions.values())
        if solve(where) is None:
            return {}
        verdict = decide(replace(claim, where=where))
    return conditions if verdict.holds else {}


def _first_empty_range(claim: Claim, case: Indices) -> VariableRun | Product | None:
    """The first range that is empty in this case, and whose length depends on the case."""
    for ranged in ranges_in(*claim.sides):
        first, last = ranged.first, ranged.last
        has_values = {first.letter, last.letter} <= {"", *case}  # not so for a product's own letter
        if has_values and first.letter != last.letter and first.at(case) > last.at(case):
            return ranged
    return None


def _is_not_empty(ranged: VariableRun | Product) -> Condition:
    """The condition first <= last, with a bare letter on the right: X[0..n-1] gives 1 <= n."""
    shift = -ranged.last.offset if ranged.last.letter else 0
    return Condition(ranged.first.plus(shift), "<=", ranged.last.plus(shift))
