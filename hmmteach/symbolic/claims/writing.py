"""Writing claims in the current notation, as LaTeX or as text that can be parsed again.

A typeset formula cannot wrap. So LaTeX comes as a list of *pieces*, between which a line may break.
"""

from fractions import Fraction

from hmmteach.notation import get_notation
from hmmteach.symbolic.claims.shorthand import symbol_latex
from hmmteach.symbolic.claims.spelling import HIDDEN_AND_OBSERVED, spelling
from hmmteach.symbolic.claims.syntax import (
    Claim,
    Condition,
    Conditions,
    Expression,
    Index,
    Over,
    Plus,
    Probability,
    Product,
    Sum,
    Times,
    VariableRun,
    VariableRuns,
    letters_in,
)

_RELATIONS_IN_LATEX = {"<=": r"\le", ">=": r"\ge", "!=": r"\ne"}


def claim_pieces(claim: Claim) -> list[str]:
    """The sides with = between them, and then the conditions."""
    pieces = latex_pieces(claim.left)
    for side in claim.sides[1:]:
        pieces += prefixed("=", latex_pieces(side))
    return pieces + condition_pieces(claim.where)


def prefixed(sign: str, pieces: list[str]) -> list[str]:
    """The pieces, with a sign before the first. The {} gives the sign its usual spacing."""
    if not pieces:
        return []
    return [f"{{}}{sign} {pieces[0]}", *pieces[1:]]


def condition_pieces(where: Conditions) -> list[str]:
    """The word "for" and the conditions, or nothing if there are none."""
    chains = [_chain_latex(chain) for chain in _chained_conditions(where)]
    with_commas = [chain + r",\;" for chain in chains[:-1]] + chains[-1:]
    return prefixed(r"\quad\text{for}\;", with_commas)


def _chained_conditions(where: Conditions) -> list[list[Condition]]:
    """The conditions in groups that can be written as one: 0 ≤ n and n ≤ N make 0 ≤ n ≤ N."""
    chains = []
    waiting = list(where)
    while waiting:
        chain = [waiting.pop(0)]
        while onward := [other for other in waiting if _continues(chain[-1], other)]:
            chain.append(onward[0])
            waiting.remove(onward[0])
        chains.append(chain)
    return chains


def _continues(first: Condition, second: Condition) -> bool:
    """Does the second condition start from the letter that ends the first, and go the same way?"""
    if first.relation == "!=" or not first.right.letter:
        return False
    return second.left == first.right and second.relation[0] == first.relation[0]


def _chain_latex(chain: list[Condition]) -> str:
    text = str(chain[0].left)
    for _, relation, right in chain:
        text += f" {_RELATIONS_IN_LATEX.get(relation, relation)} {right}"
    return text


def as_latex(node: Expression) -> str:
    """An expression as LaTeX, in one piece."""
    return r"\,".join(latex_pieces(node))


def latex_pieces(node: Expression) -> list[str]:
    """An expression as LaTeX, with about one piece for each factor."""
    match node:
        case Probability():
            return [symbol_latex(node) or _probability_latex(node)]
        case Times(parts):
            pieces = []
            for number, part in enumerate(parts, start=1):
                pieces += _factor_pieces(part, is_first=number == 1, is_last=number == len(parts))
            return pieces
        case Plus(parts):
            pieces = latex_pieces(parts[0])
            for part in parts[1:]:
                pieces += prefixed("+", latex_pieces(part))
            return pieces
        case Over(top, bottom):
            return [rf"\frac{{{as_latex(top)}}}{{{as_latex(bottom)}}}"]
        case Sum(over, body):
            below = over[0].value or r" \\ ".join(map(run_latex, over))
            if len(over) > 1:
                below = rf"\substack{{{below}}}"
            return prefixed(rf"\sum\limits_{{{below}}}", _factor_pieces(body))
        case Product(letter, first, last, body):
            sign = rf"\prod\limits_{{{Index(letter)}={first}}}^{{{last}}}"
            inside = [_bracketed(body)] if isinstance(body, Times) else _factor_pieces(body)
            return prefixed(sign, inside)
    if node.denominator == 1:
        return [str(node)]
    return [rf"\frac{{{node.numerator}}}{{{node.denominator}}}"]


def _probability_latex(node: Probability) -> str:
    inside = ", ".join(map(run_latex, node.of))
    if node.given:
        inside += r" \mid " + ", ".join(map(run_latex, node.given))
    return f"{get_notation()['probability']}({inside})"


def _factor_pieces(node: Expression, is_first: bool = True, is_last: bool = True) -> list[str]:
    """One factor of a product, with brackets or a dot where they are needed."""
    if isinstance(node, Plus) or (not is_last and _ends_in_big_operator(node)):
        return [_bracketed(node)]
    if isinstance(node, Fraction) and not is_first:
        return prefixed(r"\cdot", latex_pieces(node))
    return latex_pieces(node)


def _ends_in_big_operator(node: Expression) -> bool:
    """Does it end in a Σ or Π, which would seem to take in the next factor?"""
    if isinstance(node, Times):
        return _ends_in_big_operator(node.parts[-1])
    return isinstance(node, Sum | Product)


def _bracketed(node: Expression) -> str:
    return rf"\left({as_latex(node)}\right)"


def run_latex(run: VariableRun) -> str:
    """A run of variables as LaTeX, with its value if it has one."""
    if run.first.letter == run.last.letter and run.first.offset > run.last.offset:
        return r"\text{nothing}"
    times = str(run.first) if run.is_single else rf"{run.first}\text{{..}}{run.last}"
    name = f"{get_notation()[HIDDEN_AND_OBSERVED[run.kind]]}_{{{times}}}"
    if run.has_indexed_value:
        return f"{name} = {run.value}{{{times}}}"
    return f"{name} = {run.value}" if run.value else name


def every_size(claim: Claim | None = None) -> str:
    """All that a claim speaks of, in words: "every J and K, and all n, N in this range"."""
    sizes = "every " + " and ".join(spelling().sizes.values())
    letters = letters_in(*claim.sides) if claim else []
    if not letters:
        return sizes
    return f"{sizes}, and all {', '.join(letters)} in this range"


def as_typed(node: Expression) -> str:
    """An expression as a student could type it, such as "sum_{X[n]} P(Y[n], X[n])"."""
    match node:
        case Probability(of, given):
            return f"P({_listed(of)} | {_listed(given)})" if given else f"P({_listed(of)})"
        case Times(parts):
            return " ".join(
                _typed_factor(part, is_last=number == len(parts))
                for number, part in enumerate(parts, start=1)
            )
        case Plus(parts):
            return " + ".join(map(as_typed, parts))
        case Over(top, bottom):
            return f"{_typed_factor(top, is_last=False)} / {_typed_as_one(bottom)}"
        case Sum(over, body):
            return f"sum_{{{_listed(over)}}} {_typed_factor(body, is_last=True)}"
        case Product(letter, first, last, body):
            return f"prod_{{{Index(letter)}={first}}}^{{{last}}} {_typed_as_one(body)}"
    return str(node)


def _listed(runs: VariableRuns) -> str:
    return ", ".join(map(str, runs))


def _typed_factor(node: Expression, is_last: bool) -> str:
    """One factor as text, in brackets if it could otherwise be misunderstood."""
    if isinstance(node, Plus | Over | Fraction) or (not is_last and _ends_in_big_operator(node)):
        return f"({as_typed(node)})"
    return as_typed(node)


def _typed_as_one(node: Expression) -> str:
    """An expression as text, in brackets unless it is a single probability."""
    return as_typed(node) if isinstance(node, Probability) else f"({as_typed(node)})"
