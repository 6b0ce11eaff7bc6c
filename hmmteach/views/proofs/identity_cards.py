"""The cards of the algorithms' identities, and of the quasi-log-likelihood inequality."""

import re

import numpy as np
from markupsafe import Markup

from hmmteach.core import EXACT
from hmmteach.notation import get_notation
from hmmteach.notation.numerals import decimal, fixed
from hmmteach.symbolic.identities.identity import Identity
from hmmteach.symbolic.identities.quasi import QuasiLikelihood
from hmmteach.views.blocks import (
    LINE_BREAK,
    Content,
    FoldedPart,
    Formula,
    Paragraph,
    Stack,
    Table,
    bold,
)
from hmmteach.views.html.phrases import state_name
from hmmteach.views.proofs.cards import MOST_TICKS, card, derivation_line, ticks, wrapping_formula

MOST_PATHS_UNFOLDED = 16


def identity_card(identity: Identity) -> Content:
    """An identity, a tick for each of its checks, and its worked example."""
    checks = sorted(identity.checks, key=lambda check: check.agrees)  # any failure comes first
    labelled = [
        (Formula(get_notation().tex(label)), agrees) for label, agrees in checks[:MOST_TICKS]
    ]
    parts = [_long_formula(formula) for formula in identity.statement]
    parts += [Paragraph(f"Checked for {identity.scope}:"), ticks(labelled)]
    if len(checks) > MOST_TICKS:
        parts.append(Paragraph(f"… and {len(checks) - MOST_TICKS} more."))
    for line in identity.example:
        parts.append(derivation_line(None, _long_formula(line.latex), line.reason))
    headline = identity.title if identity.holds else f"This check fails: {identity.title}"
    return card(identity.holds, headline, *parts)


def _long_formula(formula: str) -> Content:
    """A formula in the current notation. Outside brackets, it may wrap at =, + or a gap."""
    pieces = [""]
    for part in re.split(r"(?= [=+] |\\qquad)", get_notation().tex(formula)):
        so_far = pieces[-1]
        is_balanced = so_far.count("(") + so_far.count("{") == so_far.count(")") + so_far.count("}")
        if so_far and is_balanced:
            pieces.append("{}")  # this gives the sign that follows its usual spacing
        pieces[-1] += part
    return wrapping_formula(pieces)


def quasi_likelihood_card(quasi: QuasiLikelihood) -> Content:
    """The table of paths, and each step of the inequality with its value."""
    headline = "The quasi-log-likelihood inequality"
    if not quasi.holds:
        headline += ": this check fails"
    new_model = "one Baum-Welch step from λ" if quasi.reestimated else "the second model"
    paths = _table_of_paths(quasi)
    if len(quasi.rows) > MOST_PATHS_UNFOLDED:
        paths = FoldedPart(f"All {len(quasi.rows)} paths", paths)
    return card(
        quasi.holds,
        headline,
        Paragraph(f"Observed: {' '.join(map(str, quasi.observations))}. Here λ* is {new_model}."),
        paths,
        _inequality(quasi),
        ticks((Formula(label), agrees) for label, agrees in quasi.checks),
    )


def _inequality(quasi: QuasiLikelihood) -> Content:
    """The derivation from ln(L*/L) down to the bound."""

    def line(formula: str, *margin: Content) -> Content:
        return derivation_line(None, wrapping_formula([formula]), Stack(*margin))

    likelihoods = Markup(", as L&nbsp;=&nbsp;{} and L*&nbsp;=&nbsp;{}")
    return Stack(
        line(
            r"\,\ln\,\frac{L^*}{L}",
            bold(decimal(quasi.gain)),
            likelihoods.format(decimal(quasi.L), decimal(quasi.L_star)),
        ),
        line(
            r"{}\ge \,\ln\,\frac{\sum_s v_s}{L} = \ln\,\sum_s \frac{u_s}{L}\cdot\frac{v_s}{u_s}",
            bold(decimal(quasi.gain_on_rows)),
            ": λ* may allow further paths, which only add to L*",
        ),
        line(
            r"{}\ge \sum_s \frac{u_s}{L}\,\ln\,\frac{v_s}{u_s}",
            bold(decimal(quasi.bound)),
            ": the log of an average is at least the average of the logs (Jensen)",
        ),
        line(
            r"{}= \frac{Q(\lambda,\lambda^*) - Q(\lambda,\lambda)}{L}",
            Stack("Q(λ, λ*) = ", bold(decimal(quasi.Q_star))),
            LINE_BREAK,
            Stack("Q(λ, λ) = ", bold(decimal(quasi.Q))),
        ),
    )


def _table_of_paths(quasi: QuasiLikelihood) -> Content:
    """A row for each path s with its u_s and v_s, and a last row with their totals.

    These are the probabilities of the path and the observations together, under λ and under λ*.
    """
    rows: list[list[object]] = []
    for s, (path, u, v) in enumerate(quasi.rows, start=1):
        states = Markup(" ").join(state_name(state, quasi.states.index(state)) for state in path)
        log_ratio = float(EXACT.log(np.array(v / u)))
        rows.append([s, states, *map(decimal, (u, v, u / quasi.L, v / u)), fixed(log_ratio)])
    u_total = sum(row.u for row in quasi.rows)
    v_total = sum(row.v for row in quasi.rows)
    rows.append(["", "sum", bold(decimal(u_total)), bold(decimal(v_total)), "1", "", ""])
    headings = ["u_s", "v_s", "u_s / L", "v_s / u_s", r"\ln(v_s / u_s)"]
    return Table([Formula("s"), "path", *map(Formula, headings)], rows)
