"""A proof that has been checked."""

from dataclasses import dataclass
from typing import NamedTuple

from hmmteach.displayable import Displayable
from hmmteach.notation import Notation
from hmmteach.symbolic.claims.syntax import Claim
from hmmteach.symbolic.expansion import Expansion, expand_claim
from hmmteach.symbolic.proofs.reasons import Justification
from hmmteach.symbolic.verdicts import ClaimVerdict


class ProofStep(NamedTuple):
    """One = sign of a proof, with the judgements on its equation and on its reason.

    Lines are numbered as they were typed, from the first that is not empty.
    """

    line: int  # the line of its right side
    verdict: ClaimVerdict
    reason: str
    justification: Justification
    start: int  # the line of its left side

    @property
    def claim(self) -> Claim:
        return self.verdict.claim

    @property
    def justified(self) -> bool:
        return self.justification.outcome == "justified"

    @property
    def is_refuted(self) -> bool:
        """Is it false as it was read?"""
        return self.verdict.holds is False

    @property
    def is_false(self) -> bool:
        """Is it refuted, and surely read as it was meant?"""
        return self.is_refuted and not self.justification.is_doubtful


@dataclass(frozen=True, repr=False)
class Proof(Displayable):
    """What `check_proof` found out about a proof. In an `if`, it is true if every step is true.

    Attributes
    ----------
    steps : tuple of ProofStep
        One for each = sign, with its `line`, `verdict`, `reason` and `justification`.
        `justification.message` is what the author is told, and `justification.outcome` is one of:

        - "justified": a tick, beside the name of the rule.
        - "false": the step has a counterexample.
        - "wrong reason": `justification.rule` gives the step, or it also uses a second rule.
        - "leap": no single use of an allowed rule gives it, so it needs more steps.
        - "not allowed", "no reason": just that.
        - "undecided": the reason was not understood or names a rule too many, or the step is
          beyond the checker.

        A step that is neither justified nor refuted has `justification.is_doubtful`, unless it is
        a true step that gives no reason or assumes what is to be shown. One that cites only rules
        of pure probability and needs the model has `justification.distribution`: a joint
        distribution of up to seven two-valued variables, in which it fails.
    conclusion : Claim or None
        First side = last side, if each step starts where the one before ended.
    gap : str
        Why the steps do not add up to the claim that was to be proved. Empty if they do.
    title : str
        A name such as "Proposition 4", or empty.
    doubt : str
        Why a step that is false as it was read may have been misread. `holds` is then None.

    Examples
    --------
    >>> from hmmteach.symbolic import check_proof
    >>> proof = check_proof("P(X[2] | X[0..1]) = P(X[2] | X[1])  # Bayes' rule")
    >>> proof.holds, proof.justified
    (True, False)
    >>> proof.first_unjustified.justification.rule
    'property I'
    """

    steps: tuple[ProofStep, ...]
    conclusion: Claim | None
    gap: str = ""
    title: str = ""
    doubt: str = ""

    @property
    def notation(self) -> Notation:
        """The notation in which the proof was checked."""
        return self.steps[0].claim.notation

    @property
    def first_wrong(self) -> ProofStep | None:
        """The first step that is certainly false, if any."""
        return next((step for step in self.steps if step.is_false), None)

    @property
    def first_unjustified(self) -> ProofStep | None:
        """The first step that does not get a tick, if any."""
        return next((step for step in self.steps if not step.justified), None)

    @property
    def holds(self) -> bool | None:
        """True if every step is true for every size, False if one is refuted, else None."""
        if self.first_wrong:
            return False
        if all(step.verdict.holds for step in self.steps):
            return True
        return None

    @property
    def justified(self) -> bool:
        """Whether each step is one true use of what it cites, and they join up over the range."""
        return self.first_unjustified is None and not self.gap

    @property
    def expansion(self) -> Expansion | None:
        """The check of the conclusion by sympy, from the definition alone."""
        return expand_claim(self.conclusion) if self.conclusion else None

    def __bool__(self) -> bool:
        return self.holds is True

    def __repr__(self) -> str:
        if wrong := self.first_wrong:
            return f"<Proof: line {wrong.line} is {wrong.verdict.summary}>"
        if self.doubt:
            return f"<Proof: it may have been misread. {self.doubt}>"
        truth = "every step is true" if self.holds else "some steps are not settled"
        if step := self.first_unjustified:
            return f"<Proof: {truth}. Line {step.line}: {step.justification.message}>"
        return f"<Proof: {truth}. {self.gap}>" if self.gap else f"<Proof: {truth} and justified>"
