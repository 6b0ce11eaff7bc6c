"""The algorithms, and their general formulas."""

import re
from typing import get_args

from hmmteach.core import Algorithm
from hmmteach.notation.choosing import NotationLike, get_notation
from hmmteach.notation.numerals import Base

SWEEPS: tuple[Algorithm, ...] = get_args(Algorithm)  # the algorithms that fill one table
ALGORITHMS = {
    "forward": "Forward algorithm",
    "backward": "Backward algorithm",
    "posterior": "Forward meets backward",
    "viterbi": "Viterbi algorithm",
}

# What stands between « and » is shown only for a model with end probabilities.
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
_WITH_END = {  # the formulas in which end probabilities change more than that
    "backward start": r"\beta_N(i) = \mathrm{end}_i",
    "update transition": r"a^*_{ij} = \frac{\sum_{n=0}^{N-1} \xi_n(i,j)}"
    r"{\sum_{n=0}^{N} \gamma_n(i)}",
}
_IN_LOGS = {  # the formulas that `_in_logs` cannot convert
    "path": r"\log P(x, o) = \log \pi_{x_0} + \log b_{x_0}(o_0) + \sum_{n=1}^{N} "
    r"\left[ \log a_{x_{n-1} x_n} + \log b_{x_n}(o_n) \right]« + \log \mathrm{end}_{x_N}»",
}
# One probability in a formula, with its indices.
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
    r"""One of the general formulas, as LaTeX.

    Parameters
    ----------
    name : str
        Which formula:

        - "forward", "backward" or "viterbi", and then "about" (the definition), "start", "step" or
          "close", as in "forward step"; also "viterbi pointer" and "viterbi back";
        - "posterior", and then "about", "meet", "gamma", "xi" or "close";
        - "count" or "update", and then "initial", "transition", "emission" or "end";
        - "filter", "predict", "scale", "path" or "bound".
    notation : str or Notation, optional
        The book whose symbols to use. By default, the one in use.
    end : bool, default False
        Whether the model has end probabilities.
    base : {2, "e", 10}, optional
        Write the arithmetic in logarithms to this base.
    scaled : bool, default False
        Write a recursion whose columns are scaled to sum to 1.
    density : bool, default False
        Write p for P in a definition, because the emissions are densities.

    Returns
    -------
    str
        The LaTeX, without dollar signs.

    Examples
    --------
    >>> from hmmteach.notation import formula
    >>> print(formula("forward start"))
    \alpha_0(j) = \pi_j \cdot b_j(o_0)
    >>> print(formula("forward start", base="e"))
    \ln \alpha_0(j) = \ln \pi_j + \ln b_j(o_0)
    """
    latex = _FORMULAS[name]
    if end and name in _WITH_END:
        latex = _WITH_END[name]
    if base and name in _IN_LOGS:
        latex = _IN_LOGS[name].replace(r"\log", _log(base))
    latex = re.sub("«(.*?)»", r"\1" if end else "", latex)

    algorithm, _, stage = name.partition(" ")
    is_arithmetic = stage in ("start", "step", "close", "meet", "gamma", "xi", "pointer")
    if base and is_arithmetic and name != "posterior close":
        latex = _in_logs(latex, base)
    elif scaled and algorithm in SWEEPS and stage in ("start", "step", "close"):
        latex = _scaled(latex, algorithm, stage)
    if density and stage == "about" and algorithm in SWEEPS:
        latex = latex.replace("P(", "p(")
    return get_notation(notation).tex(latex)


def _scaled(latex: str, algorithm: str, stage: str) -> str:
    """Put a hat on each cell. A column is divided by its c, and the result multiplied by all."""
    left, right = re.sub(r"(?=\\(alpha|beta|delta))", r"\\hat", latex).split(" = ")
    if stage == "close":
        return rf"{left} = c_0 \cdots c_N \cdot {right}"
    if stage == "step":
        time = "n"
    elif algorithm == "backward":
        time = "N"
    else:
        time = "0"
    return rf"{left} = {right} \,/\, c_{time}"


def _log(base: Base) -> str:
    return r"\ln" if base == "e" else rf"\log_{{{base}}}"


def _in_logs(latex: str, base: Base) -> str:
    """The same formula in logarithms: a product becomes a sum, and Σ x becomes log Σ exp(log x)."""
    log = _log(base)
    latex = _FACTOR.sub(lambda factor: f"{log} {factor[0]}", latex).replace("= 1", "= 0")
    latex = latex.replace(r"\cdot", "+").replace(r"\,/\,", "-")
    # What a maximum is taken over is now a sum, so it needs brackets: max [ a + b ]. Viterbi's
    # step, which ends in b_j(o_n), has brackets already: the second line moves them inside the max.
    latex = re.sub(r"(?<=\\max_\w )(.* \+ .*?)$(?<!o_n\))", r"\\left[ \1 \\right]", latex)
    latex = re.sub(r"\\left\[ (\\max_\w)", r"\1 \\left[", latex)

    def log_sum_exp(found: re.Match[str]) -> str:
        power = rf"\exp({found['term']})" if base == "e" else f"{base}^{{{found['term']}}}"
        return f"{log} {found['sum']} {power}"

    return re.sub(
        r"(?P<sum>(?:\\left\[ )?\\sum_\w) (?P<term>.*?)(?= \\right|$)", log_sum_exp, latex
    )
