"""The algorithms, their general formulas, and the arithmetic of one cell with the numbers in."""

import math
import re
from collections.abc import Sequence
from decimal import Decimal
from fractions import Fraction
from typing import Any, NamedTuple, get_args

from markupsafe import Markup, escape

from hmmteach.core import HMM, Algorithm
from hmmteach.inputs.numbers import Array
from hmmteach.inputs.observations import Observed
from hmmteach.notation import numerals
from hmmteach.notation.letters import NotationLike, as_text, get_notation
from hmmteach.notation.numerals import Base

SWEEPS: tuple[Algorithm, ...] = get_args(Algorithm)  # those that fill one table
ALGORITHMS = {
    "forward": "Forward algorithm",
    "backward": "Backward algorithm",
    "posterior": "Forward meets backward",
    "viterbi": "Viterbi algorithm",
}

# What stands between « and » belongs to a model with an end.
_FORMULAS = {
    "forward about": r"\alpha_n(j) = P(Y_0 = o_0, \dots, Y_n = o_n,\; X_n = j)",
    "forward start": r"\alpha_0(j) = \pi_j \cdot b_j(o_0)",
    "forward step": r"\alpha_n(j) = \left[ \sum_i \alpha_{n-1}(i) \cdot a_{ij} \right] "
    r"\cdot b_j(o_n)",
    "forward close": r"L = \sum_j \alpha_N(j)« \cdot \mathrm{end}_j»",
    "backward about": r"\beta_n(i) = P(Y_{n+1} = o_{n+1}, \dots, Y_N = o_N"
    r"«, \text{then the end}» \mid X_n = i)",
    "backward start": r"\beta_N(i) = 1",
    "backward step": r"\beta_n(i) = \sum_j a_{ij} \cdot b_j(o_{n+1}) \cdot \beta_{n+1}(j)",
    "backward close": r"L = \sum_j \pi_j \cdot b_j(o_0) \cdot \beta_0(j)",
    "viterbi about": r"\delta_n(j) = \max_{X_0 \dots X_{n-1}} "
    r"P(X_0, \dots, X_{n-1}, X_n = j,\; Y_0 = o_0, \dots, Y_n = o_n)",
    "viterbi start": r"\delta_0(j) = \pi_j \cdot b_j(o_0)",
    "viterbi step": r"\delta_n(j) = \left[ \max_i \delta_{n-1}(i) \cdot a_{ij} \right] "
    r"\cdot b_j(o_n)",
    "viterbi pointer": r"\psi_n(j) = \arg\max_i \delta_{n-1}(i) \cdot a_{ij}",
    "viterbi close": r"P^* = \max_j \delta_N(j)« \cdot \mathrm{end}_j»",
    "viterbi back": r"j^*_n = \psi_{n+1}(j^*_{n+1})",
    "posterior about": r"\gamma_n(j) = P(X_n = j \mid Y_0 = o_0, \dots, Y_N = o_N)",
    "posterior meet": r"L = \sum_j \alpha_n(j) \cdot \beta_n(j)",
    "posterior gamma": r"\gamma_n(j) = \alpha_n(j) \cdot \beta_n(j) \,/\, L",
    "posterior xi": r"\xi_n(i,j) = \alpha_n(i) \cdot a_{ij} \cdot b_j(o_{n+1}) "
    r"\cdot \beta_{n+1}(j) \,/\, L",
    "posterior close": r"\hat j_n = \arg\max_j \gamma_n(j)",
    "filter": r"P(X_n = j \mid Y_0, \dots, Y_n) = \frac{\alpha_n(j)}{\sum_i \alpha_n(i)}",
    "predict": r"\hat\pi_j(n+1|N) = \sum_i \hat\pi_i(n|N) \cdot a_{ij}",
    "scale": r"c_0 = \sum_j \alpha_0(j), \qquad "
    r"c_n = \frac{\sum_j \alpha_n(j)}{\sum_j \alpha_{n-1}(j)}",
    "path": r"P(x, o) = \pi_{x_0} \cdot b_{x_0}(o_0) \prod_{n=1}^{N} a_{x_{n-1} x_n} "
    r"\cdot b_{x_n}(o_n)« \cdot \mathrm{end}_{x_N}»",
    "count initial": r"\text{starts in } j = \gamma_0(j)",
    "count transition": r"c_{ij} = \sum_{n=0}^{N-1} \xi_n(i,j)",
    "count emission": r"d_{jk} = \sum_{n:\, o_n = k} \gamma_n(j)",
    "count end": r"\text{stops in } j = \gamma_N(j)",
    "update initial": r"\pi^*_j = \gamma_0(j)",
    "update transition": r"a^*_{ij} = \frac{\sum_{n=0}^{N-1} \xi_n(i,j)}"
    r"{\sum_{n=0}^{N-1} \gamma_n(i)}",
    "update emission": r"b^*_j(k) = \frac{\sum_{n:\, o_n = k} \gamma_n(j)}"
    r"{\sum_{n=0}^{N} \gamma_n(j)}",
    "update end": r"\mathrm{end}^*_j = \frac{\gamma_N(j)}{\sum_{n=0}^{N} \gamma_n(j)}",
    "bound": r"\ln L^* - \ln L \;\ge\; (Q(\lambda,\lambda^*) - Q(\lambda,\lambda)) \,/\, L",
}
_WITH_END = {
    "backward start": r"\beta_N(i) = \mathrm{end}_i",
    "update transition": r"a^*_{ij} = \frac{\sum_{n=0}^{N-1} \xi_n(i,j)}"
    r"{\sum_{n=0}^{N} \gamma_n(i)}",
}
_IN_LOGS = {  # where `_in_logs` cannot find the factors
    "path": r"\log P(x, o) = \log \pi_{x_0} + \log b_{x_0}(o_0) + \sum_{n=1}^{N} "
    r"\left[ \log a_{x_{n-1} x_n} + \log b_{x_n}(o_n) \right]« + \log \mathrm{end}_{x_N}»",
}
_FACTOR = re.compile(
    r"(?:\\(?:alpha|beta|gamma|delta|xi|pi|mathrm\{end\})|\b[ab])_(?:\{[^{}]*\}|\w)(?:\([^()]*\))?"
    r"|\bL\b|P\^\*"
)


def formula(
    name: str,
    notation: NotationLike = None,
    *,
    end: bool = False,
    base: Base | None = None,
    scaled: bool = False,
    density: bool = False,
) -> str:
    """A general formula as LaTeX: for a model with an `end`, in logarithms to a `base`, with
    columns `scaled` to sum to 1, or with p for P where the emission is a `density`."""
    latex = _WITH_END.get(name, _FORMULAS[name]) if end else _FORMULAS[name]
    if base and name in _IN_LOGS:
        latex = _IN_LOGS[name].replace(r"\log", _log(base))
    latex = re.sub("«(.*?)»", r"\1" if end else "", latex)
    algorithm, _, stage = name.partition(" ")
    is_arithmetic = stage in ("start", "step", "close", "meet", "gamma", "xi", "pointer")
    if base and is_arithmetic and name != "posterior close":
        latex = _in_logs(latex, base)
    elif scaled and algorithm in SWEEPS and stage in ("start", "step", "close"):
        left, right = re.sub(r"(?=\\(alpha|beta|delta))", r"\\hat", latex).split(" = ")
        n = "n" if stage == "step" else "N" if name == "backward start" else "0"
        latex = f"{left} = " + (
            rf"c_0 \cdots c_N \cdot {right}" if stage == "close" else rf"{right} \,/\, c_{n}"
        )
    if density and stage == "about" and algorithm in SWEEPS:
        latex = latex.replace("P(", "p(")
    return get_notation(notation).tex(latex)


def _log(base: Base) -> str:
    return r"\ln" if base == "e" else rf"\log_{{{base}}}"


def _in_logs(latex: str, base: Base) -> str:
    """A product becomes a sum, and a sum goes through the exponential and back."""
    log = _log(base)
    power = r"\exp(#)" if base == "e" else f"{base}^{{#}}"
    latex = _FACTOR.sub(lambda factor: f"{log} {factor[0]}", latex).replace("= 1", "= 0")
    latex = latex.replace(r"\cdot", "+").replace(r"\,/\,", "-")
    latex = re.sub(r"(?<=\\max_\w )(.* \+ .*?)$(?<!o_n\))", r"\\left[ \1 \\right]", latex)
    latex = re.sub(r"\\left\[ (\\max_\w)", r"\1 \\left[", latex)
    return re.sub(
        r"((?:\\left\[ )?\\sum_\w) (.*?)(?= \\right|$)",
        lambda found: f"{log} {found[1]} {power.replace('#', found[2])}",
        latex,
    )


class Factor(NamedTuple):
    """One number in a cell's arithmetic."""

    table: str  # "initial", "transition", "end", "emission", or "cell" for the trellis itself
    at: tuple[int, ...]  # the last two are indexed by (n, state)


class Recipe(NamedTuple):
    """A cell is the sum, or for Viterbi the largest, of its terms, times what they share."""

    terms: dict[int, list[Factor]]  # by the state of the neighbouring column
    shared: list[Factor]


def recipe(algorithm: str, moves: Array, end: bool, length: int, n: int, j: int) -> Recipe:
    """The factors of cell (n, j), in the formula's order. Moves of weight 0 are left out."""
    if algorithm == "backward":
        if n == length - 1:
            return Recipe({}, [Factor("end", (j,))] * end)
        onward = {
            i: [
                Factor("transition", (j, i)),
                Factor("emission", (n + 1, i)),
                Factor("cell", (n + 1, i)),
            ]
            for i, a in enumerate(moves[j].tolist())
            if a != 0
        }
        return Recipe(onward, [])
    emission = Factor("emission", (n, j))
    if n == 0:
        return Recipe({}, [Factor("initial", (j,)), emission])
    arriving = {
        i: [Factor("cell", (n - 1, i)), Factor("transition", (i, j))]
        for i, a in enumerate(moves[:, j].tolist())
        if a != 0
    }
    return Recipe(arriving, [emission])


class Signs(NamedTuple):
    """The signs between written numbers: of probabilities, or of their logarithms to a base."""

    base: Base | None = None

    def product(self, *factors: str) -> str:
        if not self.base:
            return " · ".join(factors) or "1"
        return " + ".join(factors).replace("+ −", "− ").replace("+ -", "- ") or "0"

    def quotient(self, top: str, bottom: str) -> str:
        return f"{top} − ({bottom})" if self.base else f"{top} ÷ {bottom}"

    def sum(self, terms: Sequence[str], bracketed: bool = False) -> str:
        if len(terms) < 2:
            return terms[0] if terms else "−∞" if self.base else "0"
        if not self.base:
            return f"[ {' + '.join(terms)} ]" if bracketed else " + ".join(terms)
        power = "exp" if self.base == "e" else f"{self.base}^"
        log = as_text(numerals.log_name(self.base))
        return f"{log} [ {' + '.join(f'{power}({term})' for term in terms)} ]"

    def max(self, terms: Sequence[str]) -> str:
        return f"max {{ {' , '.join(terms) or self.sum([])} }}"

    def cell(
        self, algorithm: str, terms: Sequence[str] | None, shared: Sequence[str], more: bool = False
    ) -> str:
        """`terms` is None in the first column. `more` says that a further factor will follow."""
        if terms is None:
            return self.product(*shared)
        if algorithm == "viterbi":
            return self.product(self.max(terms), *shared)
        return self.product(self.sum(terms, bracketed=bool(shared) or more), *shared)


def typeset(arithmetic: str) -> Markup:
    """Written numbers and the signs between them, with true minus signs and raised powers."""
    text = str(escape(arithmetic)).replace("-", "−").replace("−inf", "−∞").replace("− inf", "− ∞")
    text = re.sub(r"\^\(([^()]*)\)", r"<sup>\1</sup>", text)
    return Markup(re.sub(r"(?<=\d)e(−?\d+)", r"×10<sup>\1</sup>", text))


def typeset_cell(
    model: HMM,
    observed: Observed,
    algorithm: str,
    table: Any,
    n: int,
    j: int,
    *,
    base: Base | None = None,
    notation: NotationLike = None,
) -> Markup:
    """α₁(hot) = [ 0.32 · 0.6 + 0.02 · 0.5 ] · 0.2 = 0.0404, with its indices as <sub>.

    `table[n][j]` holds the cells, as logarithms if there is a `base`. What is not a plain number
    there, such as a student's text, is written with `str`. A term that comes from a cell of
    probability 0 is left out.
    """
    signs, b = Signs(base), model.b(observed)

    def written(factor: Factor) -> str:
        if factor.table == "cell":
            cell = table[factor.at[0]][factor.at[1]]
            is_number = isinstance(cell, int | float | Fraction | Decimal)
            return numerals.figures(cell) if is_number else str(cell)
        if factor.table == "emission":
            held = b[factor.at[0]][factor.at[1]].array
            value, log = model.arithmetic.probability(held), model.arithmetic.log(held)
        else:
            value = model.parameters[factor.table][factor.at]
            log = math.log(value) if base and value else -math.inf
        return (
            numerals.figures(numerals.in_base(float(log), base)) if base else numerals.typed(value)
        )

    def counts(term: list[Factor]) -> bool:
        nothing = "-inf" if base else "0"
        return all(written(factor) != nothing for factor in term if factor.table == "cell")

    terms, shared = recipe(algorithm, model.transition, model.end is not None, len(observed), n, j)
    products = [signs.product(*map(written, term)) for term in terms.values() if counts(term)]
    is_first = n == (len(observed) - 1 if algorithm == "backward" else 0)
    working = signs.cell(algorithm, None if is_first else products, list(map(written, shared)))
    name = get_notation(notation).symbol(algorithm, n, model.states[j])
    if base:
        name = numerals.log_name(base) + " " + name
    sides = [name, typeset(working), typeset(written(Factor("cell", (n, j))))]
    return Markup(" = ").join(dict.fromkeys(sides))


def written_cell(*cell: Any, **options: Any) -> str:
    """`typeset_cell` as plain text."""
    return as_text(typeset_cell(*cell, **options))
