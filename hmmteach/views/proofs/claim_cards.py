"""The cards that show a claim's verdict, a counterexample, and sympy's check."""

import math
from collections.abc import Mapping
from fractions import Fraction
from typing import Any

from markupsafe import Markup

from hmmteach.notation import get_notation
from hmmteach.notation.numerals import decimal
from hmmteach.symbolic.claims.budget import Budget, TooHard
from hmmteach.symbolic.claims.cases import all_cases, describe_case
from hmmteach.symbolic.claims.spelling import spelling
from hmmteach.symbolic.claims.syntax import (
    Claim,
    Indices,
    Probability,
    Product,
    Sum,
    Times,
    Variable,
    as_runs,
    letters_in,
    walk,
)
from hmmteach.symbolic.claims.writing import as_latex, every_size, latex_pieces, run_latex
from hmmteach.symbolic.expansion import Expansion
from hmmteach.symbolic.proofs.distributions import Distribution
from hmmteach.symbolic.prover.counterexamples import Counterexample
from hmmteach.symbolic.prover.factors import Link, link_form
from hmmteach.symbolic.prover.powers import denominator_factors, numerator_factors
from hmmteach.symbolic.verdicts import ClaimVerdict
from hmmteach.views.blocks import (
    Content,
    FoldedPart,
    Formula,
    Note,
    Paragraph,
    Section,
    Stack,
    Table,
    bold,
    separated,
    small,
)
from hmmteach.views.html.parameters import model_tables
from hmmteach.views.proofs.cards import MOST_TICKS, card, equation, ticks, wrapping_formula

MOST_LINKS = 14  # in the example of a true claim
MOST_TERMS = 20  # in a side that sympy wrote out


def verdict_card(verdict: ClaimVerdict) -> Content:
    """A claim, with the argument for it or a counterexample, and sympy's second opinion."""
    claim = equation(verdict.claim)
    by_sympy = second_opinion(verdict.expansion, verdict.holds)
    if verdict.counterexample:
        headline = f"False, but {verdict.empty_range_note}" if verdict.empty_ranges else "False"
        folded = FoldedPart("The two sides in sympy", by_sympy) if by_sympy else ""
        return card(False, headline, claim, counterexample_blocks(verdict.counterexample), folded)
    if verdict.holds:
        argument = _titled(
            "For every size", _argument(verdict.claim), _links_example(verdict.claim)
        )
        methods = Section(argument, by_sympy, css="hmm-parts")
        return card(True, f"True for {every_size(verdict.claim)}", claim, methods)
    headline = "Undecided" if verdict.status == "undecided" else "True for the listed sizes only"
    return card(None, headline, claim, Paragraph(what_is_known(verdict)), by_sympy)


def what_is_known(verdict: ClaimVerdict) -> str:
    """How far a claim that was neither proved nor refuted was checked."""
    caution = "No counterexample turned up, which proves nothing."
    if verdict.up_to is None:
        return f"The checker has no rule that settles this for {every_size()}. {caution}"
    letters = ", ".join(letters_in(*verdict.claim.sides))
    return f"Shown for {every_size()}, with {letters} up to {verdict.up_to}. {caution}"


def _titled(title: str, *parts: Content) -> Content:
    return Section(Paragraph(bold(title)), *parts, css="hmm-part")


def _index_values(indices: Indices) -> Stack:
    """Such as "n = 1, N = 3"."""
    return separated(", ", [Formula(f"{letter} = {value}") for letter, value in indices.items()])


def _variable_values(assignment: Mapping[Variable, object]) -> Stack:
    """Such as "X_1 = 2 and Y_{0..2} = a b a"."""
    parts = []
    for run in as_runs(assignment):
        labels = " ".join(str(assignment[variable]) for variable in run.at({}))
        parts.append(Stack(Formula(run_latex(run)), f" = {labels}"))
    return separated(" and ", parts)


# A false claim


def counterexample_blocks(found: Counterexample) -> Content:
    """A model in which a claim fails, and the values of its two sides there."""
    model = "this model"
    if spelling().has_state_before_symbols:
        model += ", which starts at time 0"
    return Stack(
        _introduction(found.indices, model), model_tables(found.model, Markup), _both_sides(found)
    )


def distribution_blocks(found: Distribution) -> Content:
    """A joint distribution in which a step fails, as a table with a column for each outcome."""
    rows: list[list[object]] = []
    for position, variable in enumerate(found.variables):
        [run] = as_runs([variable])
        rows.append([Formula(run_latex(run)), *(outcome[position] for outcome in found.table)])
    denominator = math.lcm(*(p.denominator for p in found.table.values()))
    rows.append(
        ["probability", *(f"{p * denominator}/{denominator}" for p in found.table.values())]
    )
    return Stack(
        _introduction(found.indices, "this joint distribution, which no HMM has"),
        Table(["outcome", *range(1, len(found.table) + 1)], rows),
        _both_sides(found),
    )


def _introduction(indices: Indices, what_follows: str) -> Content:
    """Such as "Take n = 1 and this model:"."""
    if not indices:
        return Paragraph(f"Take {what_follows}:")
    return Paragraph("Take ", _index_values(indices), f" and {what_follows}:")


def _both_sides(found: Counterexample | Distribution) -> Content:
    """The sentence that gives the values of the two sides."""
    parts: list[Content] = ["The"]
    if found.assignment:
        parts = ["With ", _variable_values(found.assignment), ", the"]
    parts += [
        " left side is ",
        _number(found.left),
        " and the right side is ",
        _number(found.right),
        ".",
    ]
    gap = abs(found.left - found.right)
    if gap < found.left / 10**4:  # the two would look the same in five figures
        parts += [" They differ by ", decimal(gap, 2), "."]
    return Paragraph(*parts)


def _number(value: Fraction) -> Markup:
    """A value in bold, to five figures. Its exact fraction comes first, if that is short."""
    if value.denominator == 1 and value < 10**6:
        return Markup("<b>{}</b>").format(value)
    if max(value.denominator, value.numerator) >= 10**9:
        return Markup("about <b>{}</b>").format(decimal(value, 5))
    fits_five_figures = value <= 1 and 10**5 % value.denominator == 0
    sign = "=" if fits_five_figures else "≈"
    return Markup("{}&nbsp;{}&nbsp;<b>{}</b>").format(value, sign, decimal(value, 5))


# A true claim


def _argument(claim: Claim) -> Content:
    """Why a proved claim holds for every size, in words."""
    nodes = list(walk(*claim.sides))
    sentences = [
        "A known state separates what lies before it, what lies after it, and its own symbol.",
        "Cut every probability at its known states, and both sides fall into the same pieces.",
    ]
    if any(isinstance(node, Sum) for node in nodes):
        sentences.append("Each sum adds up a joint distribution, so it drops its variables.")
    if any(isinstance(node, Product) for node in nodes):
        sentences.append("Products are handled by induction, a factor at a time.")
    if letters_in(*claim.sides):
        sentences.append("That was checked for all the index values allowed.")
    return Paragraph(" ".join(sentences))


def _links_example(claim: Claim) -> Content:
    """The links that both sides fall into, in one case. Nothing, if they would be too long.

    A link is a probability that no known state cuts any further, such as P(X[2] | X[1]).
    """
    case = _example_case(claim)
    if case is None:
        return ""
    try:
        form = link_form(claim.left, case, Budget(50_000))
    except TooHard:
        return ""
    # The form gives each factor its power, which is negative for a factor of the denominator.
    links = {factor: power for factor, power in form.items() if isinstance(factor, Link)}
    has_other_factors = len(links) < len(form)  # such as a sum that does not simplify
    if has_other_factors or sum(map(abs, links.values())) > MOST_LINKS:
        return ""

    top = _as_product(numerator_factors(links))
    bottom = _as_product(denominator_factors(links))
    if bottom.parts:
        pieces = [rf"\frac{{{as_latex(top) or 1}}}{{{as_latex(bottom)}}}"]
    else:
        pieces = latex_pieces(top) or ["1"]
    opening = Stack("For instance, with ", _index_values(case), " both") if case else "Both"
    return Stack(Paragraph(opening, " sides are"), wrapping_formula(pieces))


def _example_case(claim: Claim) -> Indices | None:
    """A small case in which the letters differ as much as they can, so that no run is trivial."""
    if len(claim.letters) > 4:  # there would be too many cases to try
        return None

    def variety(case: Indices) -> tuple[int, int]:
        """The number of different values other than 0; and to settle a tie, their total."""
        return len(set(case.values()) - {0}), sum(case.values())

    cases = all_cases(claim, range(spelling().first_symbol_time + 5))
    return max(cases, key=variety, default=None)


def _as_product(links: list[Link]) -> Times:
    """Links as a product of probabilities, in the order of time."""

    def last_variable(link: Link) -> tuple[int, str]:
        return max((variable.time, variable.kind) for variable in link.of)

    factors = []
    for link in sorted(links, key=last_variable):
        given = as_runs([link.given]) if link.given else ()
        factors.append(Probability(as_runs(link.of), given))
    return Times(tuple(factors))


# sympy's check


def expansion_card(checked: Expansion) -> Content:
    """The result of `expand`."""
    claim = equation(checked.claim)
    if not checked.agrees:
        return card(False, "False", claim, _sides_and_cases(checked))
    stopped = "" if checked.complete else Paragraph("The next case was past the limit of work.")
    if not checked.cases:
        return card(None, "Undecided", claim, stopped or Paragraph("No case fits in these times."))
    return card(None, "True for the listed sizes", claim, _sides_and_cases(checked), stopped)


def second_opinion(checked: Expansion, holds: bool | None) -> Content:
    """What sympy found, beside the prover's answer `holds`. Nothing, if it adds nothing."""
    if not checked.agrees and holds is not False:
        return Note(
            "The sympy check disagrees. That is a fault in hmmteach: please report it.", "bad"
        )
    misses_the_counterexample = holds is False and checked.agrees
    if checked.indices is None or misses_the_counterexample:
        return ""
    return _titled("By sympy, at small sizes", _sides_and_cases(checked))


def _sides_and_cases(checked: Expansion) -> Content:
    """The two sides written out in one case, and a mark for each case that was checked."""
    J, K = spelling().sizes.values()  # the book's letters for the numbers of states and symbols
    introduction: list[Content] = [
        f"Give each entry of a model with {J} = {checked.J}, {K} = {checked.K} a letter, "
        "and add up over the paths"
    ]
    values = [_index_values(checked.indices or {}), _variable_values(checked.assignment)]
    if any(values):
        introduction += [". With ", separated(", ", [part for part in values if part])]

    def label(case: Indices) -> str:
        return describe_case(case) or "the claim as it stands"

    outcomes = [(label(case), True) for case in checked.cases]
    if checked.failure is not None:
        outcomes.append((label(checked.failure), False))
    return Stack(
        Paragraph(*introduction, ":"),
        Section(small("left"), _sympy_side(checked.left), css="hmm-side"),
        Section(small("right"), _sympy_side(checked.right), css="hmm-side"),
        Paragraph("sympy compared the sides for every value of the variables, in these cases:"),
        ticks(outcomes[-MOST_TICKS:]),  # the last ones, so that a failure is among them
    )


def _sympy_side(value: Any) -> Content:
    """A sympy expression, typeset if it is short enough."""
    from hmmteach.symbolic.expansion.printing import sympy_pieces

    pieces = sympy_pieces(value)
    if len(pieces) > MOST_TERMS:
        return Paragraph(f"{len(pieces)} terms, which the result's .expansion holds.")
    return wrapping_formula(map(get_notation().tex, pieces))
