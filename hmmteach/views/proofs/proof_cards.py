"""The card that shows a proof's lines and their marks."""

from collections.abc import Sequence
from typing import NamedTuple

from hmmteach.symbolic.claims.syntax import Claim
from hmmteach.symbolic.claims.writing import condition_pieces, every_size, latex_pieces, prefixed
from hmmteach.symbolic.proofs.proof import Proof, ProofStep
from hmmteach.symbolic.proofs.reasons import MUST_SHOW
from hmmteach.symbolic.proofs.wording import read_reason
from hmmteach.views.blocks import LINE_BREAK, Content, Paragraph, Stack, small
from hmmteach.views.proofs.cards import card, derivation_line, equation, mark, wrapping_formula
from hmmteach.views.proofs.claim_cards import (
    counterexample_blocks,
    distribution_blocks,
    second_opinion,
    what_is_known,
)


class ShownStep(NamedTuple):
    """What a card needs in order to show one = sign."""

    claim: Claim
    start: int  # the line of its left side
    line: int  # the line of its right side
    margin: Content
    is_wrong: bool = False


def proof_card(proof: Proof, with_sympy: bool = True) -> Content:
    """A checked proof, under a headline that says how far it is right."""
    claim = equation(proof.conclusion) if proof.conclusion else ""
    lines = marked_steps(proof.steps)
    if wrong := proof.first_wrong:
        return card(False, f"Line {wrong.line} is the first that fails", claim, lines)
    if proof.doubt:
        return misread_card(proof.doubt, claim, lines)
    if not proof.holds:
        unsettled = [step for step in proof.steps if not step.verdict.holds]
        notes = [
            Paragraph(f"Line {step.line}. {what_is_known(step.verdict)}") for step in unsettled
        ]
        return card(None, "No line fails, but some are not settled", claim, lines, *notes)
    if step := proof.first_unjustified:
        return card(None, f"Each line is true, but line {step.line} is not justified", claim, lines)
    if proof.gap or not proof.conclusion:
        return card(None, f"Each line is true and justified. {proof.gap}", claim, lines)

    by_sympy: Content = ""
    if with_sympy and proof.expansion:
        by_sympy = second_opinion(proof.expansion, holds=True)
    outcome = f"{proof.title} is proved" if proof.title else "Each line is true and justified"
    return card(True, f"{outcome}, for {every_size(proof.conclusion)}", claim, lines, by_sympy)


def misread_card(doubt: str, *parts: Content) -> Content:
    """The card for a proof that is false as it was read, but may have been meant differently."""
    advice = Paragraph(f"{doubt} The lines below show how it was read.")
    return card(None, "The checker may have misread this proof", advice, *parts)


def marked_steps(steps: Sequence[ProofStep]) -> Content:
    """The lines with their marks, and then the evidence against one of them, if there is any."""
    shown = [
        ShownStep(step.claim, step.start, step.line, _margin(step), step.is_false) for step in steps
    ]
    return Stack(derivation(shown), _evidence(steps))


def _evidence(steps: Sequence[ProofStep]) -> Content:
    """The first counterexample to a step, or else the first distribution that refutes a reason."""

    def restated(step: ProofStep) -> Content:
        return Stack(Paragraph(f"Line {step.line} claims that"), equation(step.claim))

    for step in steps:
        verdict = step.verdict
        if verdict.counterexample:
            note = (
                Paragraph(f"It fails {verdict.empty_range_note}.") if verdict.empty_ranges else ""
            )
            return Stack(restated(step), note, counterexample_blocks(verdict.counterexample))
    for step in steps:
        if step.justification.distribution:
            return Stack(restated(step), distribution_blocks(step.justification.distribution))
    return ""


def _margin(step: ProofStep) -> Content:
    """A step's mark and words. A tick stands only beside the name of the rule that was checked."""
    if step.justified:
        remark = read_reason(step.reason).remark
        below = Stack(LINE_BREAK, small(remark)) if remark else ""
        return Stack(mark(True), f" {step.justification.rule}", below)
    message = step.justification.message
    if step.verdict.holds and message != MUST_SHOW:  # which starts with "True" already
        message = f"True. {message}"
    sign = mark(False) if is_faulty(step) else mark(None)
    return Stack(sign, f" {step.reason}", LINE_BREAK, small(message))


def is_faulty(step: ProofStep) -> bool:
    """Is the step shown in red? Only a certain fault is: a false step, or a refuted reason."""
    judged = step.justification
    if judged.outcome in ("justified", "no reason") or judged.message == MUST_SHOW:
        return False
    return not judged.is_doubtful


def derivation(steps: Sequence[ShownStep]) -> Content:
    """A proof's lines, typeset. A line shows only those conditions that not all the lines have."""
    shared_conditions = set.intersection(*(set(step.claim.where) for step in steps))
    rows = []
    previous_side = None
    for step in steps:
        left, right = step.claim.sides
        pieces = prefixed("=", latex_pieces(right))
        if left != previous_side:  # a new chain of equalities starts here
            if step.start < step.line:  # the left side was typed on a line of its own
                rows.append(derivation_line(step.start, wrapping_formula(latex_pieces(left)), ""))
            else:
                pieces = latex_pieces(left) + pieces
        own_conditions = tuple(one for one in step.claim.where if one not in shared_conditions)
        pieces += condition_pieces(own_conditions)
        rows.append(
            derivation_line(step.line, wrapping_formula(pieces), step.margin, step.is_wrong)
        )
        previous_side = right
    return Stack(*rows)
