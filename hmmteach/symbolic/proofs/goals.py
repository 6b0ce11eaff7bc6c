"""A claim that a student is to prove: how far an attempt gets, and what could come next.

An attempt's text may be read in several ways. If one of them is a proof, the claim is proved.
Anything less is final only if no step is false, and nothing had to be guessed.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

from hmmteach.errors import InputError
from hmmteach.notation import get_notation, using
from hmmteach.symbolic.claims.budget import TooHard
from hmmteach.symbolic.claims.solver import covers
from hmmteach.symbolic.claims.writing import as_typed
from hmmteach.symbolic.proofs.chains import Equality, EqualityChain, chains_in, completed_equalities
from hmmteach.symbolic.proofs.credit import (
    WORKED_STEP_COST,
    ProofProgress,
    first_unconnected,
    measure_progress,
    next_step_hint,
)
from hmmteach.symbolic.proofs.guesses import each_readable
from hmmteach.symbolic.proofs.letters import Lettering, letterings
from hmmteach.symbolic.proofs.lines import ProofLayout, ProofLine, layouts, reasons_in
from hmmteach.symbolic.proofs.matching import RuleMatcher, follows_from
from hmmteach.symbolic.proofs.names import (
    BOTH_PROPERTIES,
    CONDITIONAL_INDEPENDENCE,
    D_SEPARATION,
    LINES_ABOVE,
    PROPOSITION_NAMES,
)
from hmmteach.symbolic.proofs.proof import Proof, ProofStep
from hmmteach.symbolic.proofs.propositions import stated_proposition
from hmmteach.symbolic.proofs.reasons import MUST_SHOW
from hmmteach.symbolic.proofs.rulebook import (
    ALWAYS_ALLOWED,
    BOOK_ASSUMPTIONS,
    WITH_ASSUMPTIONS,
    MayUse,
    allowed_rules,
    proposition_number,
)
from hmmteach.symbolic.proofs.steps import (
    checked_placements,
    justified_count,
    layout_score,
    placement_score,
    refuted_count,
    shown_by,
    with_faults_in_doubt,
)
from hmmteach.symbolic.proofs.wording import read_reason
from hmmteach.symbolic.prover.algebra import algebra_keys
from hmmteach.symbolic.verdicts import read_claim

_IN_WORDS = "The checker cannot follow a step that is given in words. Write it as an equation."

# As Markdown, in the lecture's notation. A formula is in pieces so that a narrow page can wrap it.
_DERIVE = r"""
Work from properties I and III as they are stated here. Some books assume more under the names
“the Markov property” and “output independence”, but here that is what you must show.

**Property I.** Given one state, the earlier states are independent of the later ones:
$P(X_{n+1..N} \mid X_{0..n})$ $= P(X_{n+1..N} \mid X_n)$

**Property III.** Given the states, the symbols are independent, and each depends only on its own
state: $P(Y_{0..n} \mid X_{0..n})$ $= P(Y_0 \mid X_0) \cdots P(Y_n \mid X_n)$
"""


@dataclass(frozen=True)
class ProofAttempt:
    """A student's attempt at a goal, once it has been checked."""

    steps: tuple[ProofStep, ...]
    credit: float  # from 0 to 1, where 1 means proved
    hint: str = ""  # Markdown, about the next step
    needs_person: bool = False  # a person might give more credit
    narrow_lines: tuple[int, ...] = ()  # the lines that cover only a part of the claim's range
    comments: tuple[str, ...] = ()  # Markdown: whatever the steps' own messages leave unsaid
    doubt: str = ""  # why an unfinished proof may have been misread
    lines: Sequence[ProofLine] = ()  # as they were read

    @property
    def is_proof(self) -> bool:
        return self.credit == 1


class Goal:
    """A claim to prove, with the rules that may be used and one worked proof.

    `claim` is an equation or the number of a proposition. A proposition needs no `proof`, since
    the course has its own. Raises InputError if the proof is not a justified proof of the claim.
    """

    def __init__(
        self, claim: str | int, where: str = "", proof: str = "", may_use: MayUse = None
    ) -> None:
        self.notation = get_notation()
        if isinstance(claim, int):
            claim, where, _ = stated_proposition(claim)
        self.claim_text = claim
        self.where_text = where
        self.claim = read_claim(claim, where)
        if len(self.claim.sides) > 2:
            raise InputError("the claim must have just two sides.")

        self._proposition = proposition_number(self.claim)
        if proof:
            self.worked_text = proof
        elif self._proposition:
            self.worked_text = stated_proposition(self._proposition).proof
        else:
            raise InputError("this needs a proof, as the solution and to measure progress by.")
        self.allowed = self._allowed_rules(may_use)
        self.worked = max(
            each_readable(self._worked_proof, layouts(self.worked_text)), key=layout_score
        )
        self._check_worked_proof()

    @property
    def permitted(self) -> str:
        """What a student is told that they may use, as Markdown in the lecture's notation."""
        *others, last = [
            name for name in self.allowed if name not in (LINES_ABOVE, BOTH_PROPERTIES)
        ]
        listed = f"You may use {', '.join(others)} and {last}."
        return listed if CONDITIONAL_INDEPENDENCE in self.allowed else f"{listed}\n{_DERIVE}"

    def attempt(self, text: str, allowed: tuple[str, ...] | None = None) -> ProofAttempt:
        """Check a student's text, by fewer rules if `allowed` is given. May raise InputError."""
        rules = allowed or self.allowed
        with using(self.notation):
            attempts = each_readable(
                lambda layout: self._attempt_in_layout(layout, rules), layouts(text)
            )
            attempt = _best_attempt(attempts)
            if not attempt.is_proof and _has_unchecked_words(text, attempt.steps):
                return replace(attempt, needs_person=True, comments=(_IN_WORDS, *attempt.comments))
        return attempt

    # The author's side: the rules and the worked proof

    def _allowed_rules(self, may_use: MayUse) -> tuple[str, ...]:
        """The rules that may be cited. By default, none that gives the whole claim at once."""
        whole = RuleMatcher(self.claim)  # this takes the whole claim as one step
        must_derive_assumptions = self._proposition or whole.follows_by(
            [CONDITIONAL_INDEPENDENCE], allowed=(*ALWAYS_ALLOWED, *BOOK_ASSUMPTIONS)
        )
        allowed = allowed_rules(
            may_use, self._proposition, default=(), with_assumptions=not must_derive_assumptions
        )
        if whole.first_fit([BOTH_PROPERTIES]):
            return tuple(name for name in allowed if name != BOTH_PROPERTIES)
        return allowed

    def _worked_proof(self, layout: ProofLayout) -> Proof:
        """Check the author's proof. A reason that is not understood becomes a remark."""
        equalities = completed_equalities(chains_in(layout.lines), self.claim.where)
        while True:  # check again after any change, since a later line may cite the lines above
            steps = max(
                checked_placements(equalities, self.allowed, self.claim), key=placement_score
            )
            if all(_reason_with_its_rule(step) == step.reason for step in steps):
                return Proof(steps, conclusion=None)
            equalities = [
                Equality(step.line, step.claim, _reason_with_its_rule(step), step.start)
                for step in steps
            ]

    def _check_worked_proof(self) -> None:
        """Raise InputError unless it is one justified chain from the left side to the right."""
        if step := self.worked.first_unjustified:
            fault = step.justification.message + self._advice_on_may_use(step)
            raise InputError(f"in the proof, line {step.line}: {fault}")

        steps = self.worked.steps
        sides = [side for step in steps for side in step.claim.sides]
        keys = algebra_keys([*self.claim.sides, *sides], self.claim.where)
        starts = [keys[step.claim.left] for step in steps]
        ends = [keys[step.claim.right] for step in steps]
        left, right = keys[self.claim.left], keys[self.claim.right]
        joins_up = starts == [left, *ends[:-1]] and ends[-1] == right
        if not joins_up or not all(map(self._covers_the_claim, steps)):
            raise InputError("the proof must lead from the claim's left side to its right side.")
        if left == right:
            raise InputError("the two sides differ only by algebra, which leaves nothing to cite.")

    def _advice_on_may_use(self, step: ProofStep) -> str:
        """For an author whose own step is refused: the entry in `may_use` that would allow it."""
        judged = step.justification
        # There is no use in suggesting a rule that is allowed already, or the claim itself.
        unusable = (*self.allowed, f"Proposition {self._proposition}")
        optional = (*PROPOSITION_NAMES, *BOOK_ASSUMPTIONS, D_SEPARATION)
        candidates = [name for name in optional if name not in unusable]
        candidates.sort(key=lambda name: name not in judged.cited)  # the cited ones first
        if judged.message == MUST_SHOW:
            candidates = [name for name in candidates if name in BOOK_ASSUMPTIONS]
        elif judged.rule and judged.outcome != "not allowed":
            return ""  # the message already names a rule that is allowed

        needed = RuleMatcher(step.claim).first_fit(candidates)
        if not needed:
            return ""
        if needed in PROPOSITION_NAMES:
            entry = needed.removeprefix("Proposition ")
        elif needed == D_SEPARATION:
            entry = f'"{D_SEPARATION}"'
        else:
            entry = f'"{WITH_ASSUMPTIONS}"'
        return f" To let you and your students use {needed} here, list {entry} in may_use = […]."

    # The student's side: an attempt

    def _attempt_in_layout(self, layout: ProofLayout, rules: tuple[str, ...]) -> ProofAttempt:
        """The best attempt under one guess at the lines, over all guesses at the letters."""
        side_texts = {"L": as_typed(self.claim.left), "R": as_typed(self.claim.right)}
        chains = chains_in(layout.lines, side_texts)
        typed_text = " ".join(line.text for line in layout.lines)
        guesses = letterings(chains, self.claim, typed_text)
        attempts = each_readable(
            lambda guess: self._attempt_in_letters(layout, guess, rules), guesses
        )
        return _best_attempt(attempts)

    def _attempt_in_letters(
        self, layout: ProofLayout, lettering: Lettering, rules: tuple[str, ...]
    ) -> ProofAttempt:
        """The attempt under one guess at the lines and the letters, with any doubt about them."""
        attempt = replace(self._attempt_from_chains(lettering.chains, rules), lines=layout.lines)
        if attempt.is_proof:
            return attempt
        doubt = layout.doubt or lettering.doubt or self._doubt_about_connection(attempt.steps)
        if not doubt:
            return attempt
        return replace(
            attempt, steps=with_faults_in_doubt(attempt.steps), needs_person=True, doubt=doubt
        )

    def _attempt_from_chains(
        self, chains: list[EqualityChain], rules: tuple[str, ...]
    ) -> ProofAttempt:
        """Check and mark the chains, with the reasons placed in the way that earns most."""
        if not chains:
            return self._marked(steps=())
        equalities = completed_equalities(chains, self.claim.where)
        attempts = map(self._marked, checked_placements(equalities, rules, self.claim))
        return max(attempts, key=lambda attempt: (attempt.credit, placement_score(attempt.steps)))

    def _doubt_about_connection(self, steps: Sequence[ProofStep]) -> str:
        """A doubt, if some step is not connected to the claim. It may have been misread."""
        try:
            step = first_unconnected(self.claim, steps)
        except TooHard:
            return "The checker could not compare its lines with the claim."
        return f"No chain of = signs joins line {step.line} to a side of the claim." if step else ""

    def _covers_the_claim(self, step: ProofStep) -> bool:
        """Does the step speak of every case that the claim does?"""
        try:
            return covers(step.claim.where, self.claim.where)
        except TooHard:
            return False

    def _marked(self, steps: tuple[ProofStep, ...]) -> ProofAttempt:
        """The credit that these checked steps earn, and what their author is told."""
        narrow_lines = tuple(s.line for s in steps if s.justified and not self._covers_the_claim(s))
        true_steps = [step for step in steps if step.verdict.holds and self._covers_the_claim(step)]
        try:
            progress = measure_progress(self.claim, self.worked.steps, true_steps)
        except TooHard:
            comments = ("It was too large to follow.",)
            return ProofAttempt(
                steps, 0, needs_person=True, narrow_lines=narrow_lines, comments=comments
            )

        # Steps off the route may prove the claim in another arrangement, such as multiplied out.
        if progress.credit == 1 or (
            progress.has_stray_step and follows_from(self.claim, shown_by(steps))
        ):
            has_false_step = any(step.is_refuted for step in steps)
            return ProofAttempt(steps, 1, needs_person=has_false_step, narrow_lines=narrow_lines)
        return _unfinished_attempt(steps, progress, narrow_lines)


def _unfinished_attempt(
    steps: tuple[ProofStep, ...], progress: ProofProgress, narrow_lines: tuple[int, ...]
) -> ProofAttempt:
    """An attempt that is not yet a proof, with its hint, and whether a person should look at it."""
    has_doubtful_step = any(
        _may_earn_more(step, step in progress.whole_claim_steps) for step in steps
    )
    comments = []
    if narrow_lines:  # the other cases may be dealt with elsewhere, or be trivial
        comments.append("The checker cannot put several ranges together.")
    elif progress.has_stray_step and not has_doubtful_step:
        comments.append("The checker cannot tell how near your route is to its end.")
    # The message on a step with a wrong reason has named the right rule already.
    not_yet_told = [e for e in progress.route if e.cost == WORKED_STEP_COST or not e.step.reason]
    if further_hint := next_step_hint(not_yet_told, progress.has_stray_step):
        comments.append(further_hint)
    return ProofAttempt(
        steps,
        progress.credit,
        hint=next_step_hint(progress.route, progress.has_stray_step),
        needs_person=has_doubtful_step or progress.has_stray_step or bool(narrow_lines),
        narrow_lines=narrow_lines,
        comments=tuple(comments),
    )


def _may_earn_more(step: ProofStep, is_whole_claim: bool) -> bool:
    """Might a person give this step more than the checker does?"""
    judged = step.justification
    if judged.outcome == "false":  # it may be a slip of the pen, or notation that was misread
        return True
    if not is_whole_claim:
        return not step.justified  # what a missing or wrong reason costs is a matter of judgement
    # To state the whole claim beside the name of one rule that does not give it is no proof at all.
    no_rule_gives_it = judged.outcome in ("leap", "not allowed") and not judged.rule
    is_bare_name = len(judged.cited) == 1 and not read_reason(step.reason).remark
    return judged.is_doubtful and not (no_rule_gives_it and is_bare_name)


def _has_unchecked_words(text: str, steps: Sequence[ProofStep]) -> bool:
    """Is there a remark, or are there words that were not taken as the reason for any step?"""
    if any(read_reason(step.reason).remark for step in steps):
        return True
    return any(all(words not in step.reason for step in steps) for words in reasons_in(text))


def _best_attempt(attempts: Iterable[ProofAttempt]) -> ProofAttempt:
    """Of several guesses at one text: the first that is a proof, or else the best by its score."""
    unfinished = []
    for attempt in attempts:
        if attempt.is_proof:
            return attempt
        unfinished.append(attempt)
    return max(unfinished, key=_attempt_score)


def _attempt_score(attempt: ProofAttempt) -> tuple[float, int, bool, bool, int]:
    """A score for one guess at an unfinished proof. Earlier entries count for more."""
    steps = attempt.steps
    # A gap is kept unless closing it earns something, since closing it brings in a doubt.
    keeps_gap = any(line.is_gap for line in attempt.lines)
    return attempt.credit, justified_count(steps), keeps_gap, bool(steps), -refuted_count(steps)


def _reason_with_its_rule(step: ProofStep) -> str:
    """The step's reason, with the right rule and a colon before it if it was not understood."""
    judged = step.justification
    is_only_unclear = judged.outcome == "undecided" and judged.rule and step.verdict.holds
    if is_only_unclear and not step.reason.startswith(f"{judged.rule}:"):
        return f"{judged.rule}: {step.reason}"
    return step.reason
