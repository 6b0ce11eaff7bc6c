"""Checking a proof's steps one after another, and comparing different guesses at its layout."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import lru_cache

from hmmteach.progress import with_progress
from hmmteach.symbolic.claims.syntax import Claim, Conditions
from hmmteach.symbolic.proofs.chains import Equality, reason_placements
from hmmteach.symbolic.proofs.matching import RuleMatcher, follows_from
from hmmteach.symbolic.proofs.proof import Proof, ProofStep
from hmmteach.symbolic.proofs.reasons import Justification, justify
from hmmteach.symbolic.proofs.rewrite import differ_only_by_algebra
from hmmteach.symbolic.verdicts import ClaimVerdict, decide


def checked_placements(
    equalities: list[Equality], allowed: tuple[str, ...], goal: Claim | None
) -> Iterator[tuple[ProofStep, ...]]:
    """The checked steps for each way to give them their reasons, until one way justifies them all.

    `goal` is what is to be proved, which no short cut may give in one step.
    """
    for placed in reason_placements(equalities):
        steps = _checked_steps(placed, allowed, goal)
        yield steps
        if all(step.justified for step in steps):
            return


def _checked_steps(
    equalities: list[Equality], allowed: tuple[str, ...], goal: Claim | None
) -> tuple[ProofStep, ...]:
    """Check each step in turn. It may cite what the steps before it have shown."""
    steps: list[ProofStep] = []
    for equality in with_progress(equalities, "Checking", len(equalities)):
        justification = _justification(
            equality.claim, equality.reason, allowed, shown_by(steps), goal
        )
        # An equal claim in the cache may have been typed with other names for its values.
        verdict = replace(_verdict(equality.claim), claim=equality.claim)
        steps.append(
            ProofStep(equality.line, verdict, equality.reason, justification, equality.start)
        )
    return tuple(steps)


# These two are cached, as a student checks again after each line, and a class writes much the same.
@lru_cache(maxsize=4096)
def _verdict(claim: Claim) -> ClaimVerdict:
    return decide(claim)


@lru_cache(maxsize=4096)
def _justification(
    claim: Claim,
    reason: str,
    allowed: tuple[str, ...],
    shown_above: tuple[Claim, ...],
    goal: Claim | None,
) -> Justification:
    """Judge one step's reason. It may take a short cut, unless the step is the whole goal."""

    def may_take_short_cut() -> bool:
        if goal is None:
            return True
        return not follows_from(claim, [goal]) and not follows_from(goal, [claim])

    matcher = RuleMatcher(claim, shown_above, may_take_short_cut)
    return justify(_verdict(claim), reason, allowed, matcher)


def shown_by(steps: Iterable[ProofStep]) -> tuple[Claim, ...]:
    """What the steps prove. If a = b = c are justified in a row, that is a = b and a = c."""
    shown: list[Claim] = []
    so_far: Claim | None = None  # from the start of the current justified chain to its latest side
    for step in steps:
        if not step.justified:
            so_far = None
            continue
        claim = step.claim
        if so_far and differ_only_by_algebra(so_far.right, claim.left, claim.where):
            so_far = Claim((so_far.left, claim.right), all_conditions([so_far, claim]))
        else:
            so_far = claim
        shown.append(so_far)
    return tuple(shown)


def all_conditions(claims: Iterable[Claim]) -> Conditions:
    """The conditions of all these claims, each once."""
    return tuple(dict.fromkeys(condition for claim in claims for condition in claim.where))


def justified_count(steps: Sequence[ProofStep]) -> int:
    """How many of the steps get a tick."""
    return len([step for step in steps if step.justified])


def refuted_count(steps: Sequence[ProofStep]) -> int:
    """How many of the steps are false as they were read."""
    return len([step for step in steps if step.is_refuted])


def placement_score(steps: Sequence[ProofStep]) -> tuple[int, int]:
    """A score for one way to give the steps their reasons. The highest is taken to be meant."""
    with_reason = [step for step in steps if step.reason]
    return justified_count(steps), len(with_reason)


def layout_score(proof: Proof) -> tuple[bool, int, int]:
    """A score for one way to split a text into steps. The highest is taken to be meant."""
    return proof.justified, justified_count(proof.steps), -refuted_count(proof.steps)


def with_faults_in_doubt(steps: Iterable[ProofStep]) -> tuple[ProofStep, ...]:
    """The steps of a proof that may have been misread, with no fault in them marked as certain."""
    result = []
    for step in steps:
        judged = step.justification
        if judged.outcome == "false":
            judged = replace(
                judged, message="As it was read, this step is false.", is_doubtful=True
            )
        elif judged.outcome == "wrong reason":
            judged = replace(judged, is_doubtful=True)
        result.append(step._replace(justification=judged))
    return tuple(result)
