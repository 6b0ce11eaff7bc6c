"""Checking a whole proof, from its text to a `Proof`."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import NamedTuple

from hmmteach.errors import InputError
from hmmteach.notation import NotationLike, using
from hmmteach.symbolic.claims.named_values import check_named_values
from hmmteach.symbolic.claims.parser import parse_conditions
from hmmteach.symbolic.claims.ranges import completed
from hmmteach.symbolic.claims.solver import covers, solve
from hmmteach.symbolic.claims.syntax import Claim, Conditions
from hmmteach.symbolic.proofs.chains import Equality, chain_ends, chains_in, completed_equalities
from hmmteach.symbolic.proofs.guesses import each_readable
from hmmteach.symbolic.proofs.lines import ProofLayout, layouts
from hmmteach.symbolic.proofs.names import LINES_ABOVE, PROPOSITION_NAMES
from hmmteach.symbolic.proofs.proof import Proof
from hmmteach.symbolic.proofs.propositions import stated_proposition
from hmmteach.symbolic.proofs.rewrite import differ_only_by_algebra
from hmmteach.symbolic.proofs.rulebook import MayUse, allowed_rules, proposition_number
from hmmteach.symbolic.proofs.steps import (
    all_conditions,
    checked_placements,
    layout_score,
    placement_score,
    with_faults_in_doubt,
)
from hmmteach.symbolic.proofs.wording import read_reason


def check_proof(
    text: str,
    where: str | None = None,
    *,
    notation: NotationLike = None,
    may_use: Iterable[str | int] | None = None,
) -> Proof:
    """Check each step of a proof twice: is it true, and is it one use of the rule that it cites?

    docs/proofs.md lists the rules, and the other ways in which a proof may be laid out.

    Parameters
    ----------
    text : str
        The proof. It starts with an expression, and each later line starts with = or is a whole
        equation. A line's reason follows a #. Expressions are written as for `verify`.
    where : str, optional
        Conditions on the index letters, such as "0 <= n < N". Every step must cover them.
    notation : str or Notation, optional
        The book whose letters the proof uses. By default it is the current notation.
    may_use : list of int or str, optional
        The results that may be cited besides the rules of probability and properties I and III,
        such as [1, 2] or ["Proposition 4", "d-separation"]. By default they are the six
        propositions or, in a proof of one of them, the earlier ones. The model's two assumptions
        may be used as other books state them, except in a proof of a proposition. The entry
        "the books' assumptions" allows that, and "only properties I and III" forbids it.

    Returns
    -------
    Proof
        Its `holds` says whether every step is true, and `justified` whether the reasons are right
        too. `first_wrong` and `first_unjustified` are the first steps that fail.

    Raises
    ------
    InputError
        If a line cannot be read.

    Examples
    --------
    >>> from hmmteach.symbolic import check_proof
    >>> check_proof('''
    ...     P(X[n+2] | X[0..n])
    ...     = sum_{X[n+1]} P(X[n+1] | X[0..n]) P(X[n+2] | X[0..n+1])  # total probability
    ...     = sum_{X[n+1]} P(X[n+1] | X[n]) P(X[n+2] | X[0..n+1])     # property I
    ... ''')
    <Proof: every step is true and justified>
    """
    if isinstance(may_use, Iterator):  # it is needed again for each layout
        may_use = list(may_use)
    with using(notation):
        given = parse_conditions(where)
        proofs = each_readable(lambda layout: _check_layout(layout, given, may_use), layouts(text))
        return max(proofs, key=layout_score)


def proposition(number: int, *, notation: NotationLike = None) -> Proof:
    """One of the lecture's six propositions, with the course's proof of it checked line by line.

    Parameters
    ----------
    number : int
        From 1 to 6.
    notation : str or Notation, optional
        The book whose letters to write it in. By default it is the current notation.

    Returns
    -------
    Proof
        Its `conclusion` is the proposition, and its `expansion` is sympy's check of that.

    Examples
    --------
    >>> from hmmteach.symbolic import proposition
    >>> proof = proposition(5)
    >>> proof.justified, [step.justification.rule for step in proof.steps]
    (True, ['total probability', 'Proposition 4', 'total probability'])
    """
    with using(notation):
        statement = stated_proposition(number)
        return replace(check_proof(statement.proof, statement.where), title=f"Proposition {number}")


def _check_layout(layout: ProofLayout, given: Conditions, may_use: MayUse) -> Proof:
    """Check the proof under one guess at how its text splits into lines."""
    equalities = completed_equalities(chains_in(layout.lines), given)
    conclusion, gap = _conclusion(equalities, given)
    gap_lines = [line for line in layout.lines if line.is_gap]
    if gap_lines:
        gap = f"Line {gap_lines[0].number} is still to be filled in."

    proving = proposition_number(conclusion) if conclusion else None
    allowed = allowed_rules(
        may_use, proving, default=PROPOSITION_NAMES, with_assumptions=not proving
    )
    # No short cut may give a whole proposition in one step. Any other claim may be so given.
    goal = conclusion if proving else None
    steps = max(checked_placements(equalities, allowed, goal), key=placement_score)
    if layout.doubt and any(step.is_false for step in steps):
        return Proof(with_faults_in_doubt(steps), conclusion, gap, doubt=layout.doubt)
    return Proof(steps, conclusion, gap)


class _Conclusion(NamedTuple):
    """What a whole proof claims, and anything that keeps it from being a proof of that."""

    claim: Claim | None
    gap: str = ""


def _conclusion(equalities: list[Equality], given: Conditions) -> _Conclusion:
    """The claim that the first side of the proof's last chain equals its last side."""
    conditions = all_conditions(equality.claim for equality in equalities)
    if solve(conditions) is None:
        return _Conclusion(None, "The lines are for ranges that have nothing in common.")

    start = _start_of_last_chain(equalities, conditions)
    chain = equalities[start:]
    # Earlier chains are lemmas, if the last one cites them.
    if start > 0 and not any(LINES_ABOVE in read_reason(one.reason).names for one in chain):
        previous = equalities[start - 1]
        gap = f"Line {chain[0].line} does not start from where line {previous.line} ended."
        return _Conclusion(None, gap)

    conditions = all_conditions(equality.claim for equality in chain)
    ends = chain_ends(chain)
    try:  # each equation may have given the same names to other variables' values
        check_named_values(ends, conditions)
    except InputError as error:
        return _Conclusion(None, f"The first and last lines do not fit together. {error}")
    if not given:
        return _Conclusion(Claim(ends, conditions))

    asked = completed(Claim(ends, given))
    for equality in chain:
        if not covers(equality.claim.where, asked.where):
            gap = f"Line {equality.line} is for only a part of the range."
            return _Conclusion(Claim(ends, conditions), gap)
    return _Conclusion(asked)


def _start_of_last_chain(equalities: list[Equality], where: Conditions) -> int:
    """The position of the last step that does not start where the one before it ended, or 0."""
    for position in reversed(range(1, len(equalities))):
        before, after = equalities[position - 1].claim, equalities[position].claim
        if not differ_only_by_algebra(before.right, after.left, where):
            return position
    return 0
