"""Whether the rules that a step's reason names justify it, and what its author is told."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass
from typing import Literal, NamedTuple, TypeAlias

from hmmteach.symbolic.proofs.distributions import Distribution, failing_distribution
from hmmteach.symbolic.proofs.matching import RuleMatcher, allowed_meanings, name_of_uses
from hmmteach.symbolic.proofs.names import (
    ALGEBRA,
    BOTH_PROPERTIES,
    CONDITIONING,
    DEFINITION,
    LINES_ABOVE,
    OUTPUT_INDEPENDENCE,
    PROPERTY_I,
    PROPERTY_III,
)
from hmmteach.symbolic.proofs.rulebook import BOOK_ASSUMPTIONS, PROBABILITY_RULES
from hmmteach.symbolic.proofs.wording import Citation, read_reason
from hmmteach.symbolic.verdicts import ClaimVerdict

ReasonOutcome: TypeAlias = Literal[
    "justified", "false", "no reason", "wrong reason", "not allowed", "leap", "undecided"
]

MUST_SHOW = "True, but this is what you must show. Derive it from properties I and III."
_NEEDS_MODEL = "It needs the model: it fails for some joint distributions."
# How a message refers to a cited rule, where its name alone would be unclear.
_NAME_IN_MESSAGE = {
    DEFINITION: "a definition",
    PROPERTY_I: f"{PROPERTY_I} (the states are a Markov chain)",
    PROPERTY_III: f"{OUTPUT_INDEPENDENCE} ({PROPERTY_III})",
}


@dataclass(frozen=True)
class Justification:
    """The judgement on the reason that one step gives."""

    outcome: ReasonOutcome
    message: str = ""  # for the proof's author
    cited: tuple[str, ...] = ()
    rule: str = ""  # what would justify the step, whether or not it was cited
    distribution: Distribution | None = None  # one that shows the step to need the model
    is_doubtful: bool = False  # the step is not refuted, and a person might accept its reason


class _Fault(NamedTuple):
    """Why a step that is not false is still not justified."""

    outcome: ReasonOutcome
    message: str
    is_doubtful: bool = True
    distribution: Distribution | None = None


def justify(
    verdict: ClaimVerdict, reason: str, allowed: Collection[str], matcher: RuleMatcher
) -> Justification:
    """Judge the reason that a step gives. `verdict` and `matcher` belong to that step."""
    citation = read_reason(reason)
    if verdict.holds is False:
        return Justification("false", "This step is false.", citation.names)

    cited_rule = matcher.follows_by(citation.names, allowed)
    if verdict.holds and citation.is_understood and cited_rule:
        return Justification("justified", "", citation.names, cited_rule)

    right_rule = cited_rule or name_of_uses(matcher.uses(allowed))
    if not reason.strip():
        message = "It gives no reason. Name a rule after a #."
        fault = _Fault("no reason", message, is_doubtful=not verdict.holds)
    elif not verdict.holds:
        fault = _Fault("undecided", "It was neither refuted nor shown for every size.")
    elif not citation.is_understood:
        fault = _not_understood(right_rule)
    elif forbidden := _forbidden_rule(matcher, citation, allowed, right_rule):
        fault = forbidden
    elif right_rule:
        fault = _wrongly_named(matcher, citation, allowed)
    else:
        fault = _no_rule_fits(matcher, citation)
    return Justification(
        fault.outcome,
        fault.message,
        citation.names,
        right_rule,
        fault.distribution,
        fault.is_doubtful,
    )


def _not_understood(right_rule: str) -> _Fault:
    """The fault of a true step whose reason has words that the checker cannot follow."""
    message = "The reason was not understood."
    if right_rule:
        message += f" The step follows by {right_rule}."
    message += " Give the name of a rule, and put any other words after a colon."
    return _Fault("undecided", message)


def _forbidden_rule(
    matcher: RuleMatcher, citation: Citation, allowed: Collection[str], right_rule: str
) -> _Fault | None:
    """The fault of a true step that relies on a rule which this proof may not use, if it does."""
    instead = f" It follows by {right_rule}." if right_rule else ""
    forbidden = [name for name in citation.names if not allowed_meanings(name, allowed)]
    if forbidden:
        return _Fault("not allowed", f"This proof may not use {forbidden[0]}.{instead}")

    # An allowed name, such as "Markov", may have been meant in the books' wider sense.
    with_assumptions = (*allowed, *BOOK_ASSUMPTIONS, BOTH_PROPERTIES)
    if not matcher.follows_by(citation.names, with_assumptions):
        return None
    if not right_rule:
        return _Fault("not allowed", MUST_SHOW, is_doubtful=False)
    if right_rule in (PROPERTY_I, PROPERTY_III):
        return None  # the step is within the lecture's properties, and has only the wrong name
    return _Fault("not allowed", f"This goes beyond what properties I and III state.{instead}")


def _wrongly_named(matcher: RuleMatcher, citation: Citation, allowed: Collection[str]) -> _Fault:
    """The fault of a true step that the allowed rules give, but not just those that it cites."""
    uses = matcher.uses(allowed)
    right_rule = name_of_uses(uses)
    cited_rules = set()
    for name in citation.names:
        cited_rules.update(allowed_meanings(name, allowed))
    uncited_uses = [use for use in uses if cited_rules.isdisjoint(use)]

    if not uncited_uses or any(matcher.follows_by([name], allowed) for name in citation.names):
        return _Fault("undecided", f"It follows by {right_rule} alone, so name only that.")
    if len(uncited_uses) < len(uses):
        message = f"This step also uses {name_of_uses(uncited_uses)}. Name that too."
        return _Fault("wrong reason", message)

    cited = " and ".join(_NAME_IN_MESSAGE.get(name, name) for name in citation.names)
    message = f"The reason names {cited}, but the step follows by {right_rule}."
    needs_model = not _are_pure_probability(use[0] for use in uses)
    if needs_model and _are_pure_probability(citation.names):
        distribution = failing_distribution(matcher.claim)
        if distribution:
            # If the step splits no factor, the cited rule cannot even be a part of its reason.
            is_certain = matcher.rewrite.changes_only_conditions and not citation.remark
            return _Fault("wrong reason", f"{message} {_NEEDS_MODEL}", not is_certain, distribution)
    return _Fault("wrong reason", message)


def _no_rule_fits(matcher: RuleMatcher, citation: Citation) -> _Fault:
    """The fault of a true step that no allowed rule was found to give."""
    if not matcher.is_conclusive:
        return _Fault("undecided", "Its rule could not be decided. Try it in more steps.")
    if LINES_ABOVE in citation.names:
        message = "The justified lines above do not give this, so it needs more steps."
    else:
        message = "No single use of an allowed rule gives this. Write it in more steps."
    if _are_pure_probability(citation.names):
        distribution = failing_distribution(matcher.claim)
        if distribution:
            return _Fault("leap", f"{message} {_NEEDS_MODEL}", distribution=distribution)
    return _Fault("leap", message)


def _are_pure_probability(names: Iterable[str]) -> bool:
    """Do all these rules hold for every joint distribution, and not only in an HMM?"""
    return set(names) <= {ALGEBRA, CONDITIONING, *PROBABILITY_RULES}
