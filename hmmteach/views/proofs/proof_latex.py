"""A proof as LaTeX, for paper."""

from collections.abc import Sequence

from hmmteach.notation import using
from hmmteach.symbolic.claims.writing import claim_pieces, latex_pieces, prefixed
from hmmteach.symbolic.proofs.proof import Proof, ProofStep
from hmmteach.views.drawing.tikz import latex_text

LINE_WIDTH = 300  # characters of LaTeX, about as many as fill a printed line


def proof_latex(proof: Proof) -> str:
    """The claim and its proof. A reason that does not justify its step has the fault beside it."""
    text = "\\allowdisplaybreaks\n"
    with using(proof.notation):
        if proof.conclusion:
            title = latex_text(proof.title or "Claim")
            text += f"\\noindent\\textbf{{{title}.}}\n"
            text += _align([_wrapped(claim_pieces(proof.conclusion))])
        text += "\\textit{Proof.}\n" + _align(_step_rows(proof.steps))
    return f"{text}{_ending(proof)}\n"


def _step_rows(steps: Sequence[ProofStep]) -> list[str]:
    """The rows of the proof: each side on a row, and each reason on a row below its step."""
    rows = []
    previous_side = None
    for step in steps:
        left, right = step.claim.sides
        if left != previous_side:  # a new chain of equalities starts here
            rows.append(_wrapped(latex_pieces(left)))
        rows.append(_wrapped(prefixed("=", latex_pieces(right))))
        words = step.reason
        if step.justification.message:
            words += f" [{step.justification.message}]"
        rows.append(
            rf"&\qquad\parbox[t]{{0.8\linewidth}}{{\small\itshape {latex_text(words.strip())}}}"
        )
        previous_side = right
    return rows


def _ending(proof: Proof) -> str:
    """The square that ends a proof, or why there is none."""
    if proof.justified:
        return r"\hfill$\square$"
    if proof.doubt:
        return latex_text(f"This proof may have been misread. {proof.doubt}")
    return latex_text(f"This is not a proof. {proof.gap}")


def _align(rows: list[str]) -> str:
    return "\\begin{align*}\n" + " \\\\\n".join(rows) + "\n\\end{align*}\n"


def _wrapped(pieces: list[str]) -> str:
    """One formula as a row of an align*, which goes on in indented rows if it is long."""
    lines = [""]
    for piece in pieces:
        if lines[-1] and len(lines[-1] + piece) > LINE_WIDTH:
            lines.append("")
        lines[-1] += piece + r"\,"
    return "&" + " \\\\\n&\\qquad ".join(lines)
