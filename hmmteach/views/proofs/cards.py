"""What the cards of verdicts, proofs and identities are built from.

Wherever a function takes `holds`, True means a tick, False a cross, and None a question mark.
"""

from collections.abc import Iterable

from markupsafe import Markup

from hmmteach.notation import using
from hmmteach.symbolic.claims.syntax import Claim
from hmmteach.symbolic.claims.writing import claim_pieces
from hmmteach.views.blocks import Content, Formula, Phrase, Section, Stack, small, style_block
from hmmteach.views.html.style import asset

MOST_TICKS = 40  # on one card

_TONES = {True: "good", False: "bad", None: "muted"}
_MARKS = {True: "✓", False: "✗", None: "?"}


def mark(holds: bool | None) -> Markup:
    """A coloured ✓, ✗ or ?."""
    return Markup('<b class="hmm-{}">{}</b>').format(_TONES[holds], _MARKS[holds])


def card(holds: bool | None, headline: str, *parts: Content) -> Content:
    """A card with a mark and a headline at its top."""
    tone = _TONES[holds]
    heading = Section(mark(holds), " ", headline, css=f"hmm-headline hmm-{tone}")
    return plain_card(heading, *parts, tone=tone)


def plain_card(*parts: Content, tone: str = "muted") -> Content:
    """A card without a headline."""
    return Stack(
        style_block(asset("proofs/proofs.css")),
        Section(*parts, css="hmm-card", attributes={"data-tone": tone}),
    )


def derivation_line(
    number: int | None, formula: Content, margin: Content, is_wrong: bool = False
) -> Content:
    """One line of a derivation, with its number before it and its reason in the margin."""
    return Section(
        small("" if number is None else str(number)),
        formula,
        Section(margin),
        css="hmm-step",
        attributes={"data-wrong": ""} if is_wrong else {},
    )


def ticks(checks: Iterable[tuple[Content, bool]]) -> Content:
    """A row of labels, each with a tick or a cross."""
    return Section(*(Phrase(mark(holds), " ", label) for label, holds in checks), css="hmm-ticks")


def wrapping_formula(pieces: Iterable[str]) -> Content:
    """A formula that can wrap between these pieces of LaTeX. One MathML formula never wraps."""
    return Phrase(*(Formula(rf"\displaystyle {piece}") for piece in pieces), css="hmm-flow")


def equation(claim: Claim) -> Content:
    """A claim with its conditions, typeset in its own notation."""
    with using(claim.notation):
        return wrapping_formula(claim_pieces(claim))
