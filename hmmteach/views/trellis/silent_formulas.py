"""The general formulas that change when silent states have rows. In them, s is a silent state."""

from hmmteach.notation import Notation
from hmmteach.notation.numerals import Base

_FORMULAS = {
    "forward silent": r"\alpha_n(s) = \sum_i \alpha_n(i) \cdot a_{is}",
    "viterbi silent": r"\delta_n(s) = \max_i \delta_n(i) \cdot a_{is}",
    "backward step": r"\beta_n(i) = \sum_j a_{ij} \cdot b_j(o_{n+1}) \cdot \beta_{n+1}(j)"
    r" + \sum_s a_{is} \cdot \beta_n(s)",
    "backward stop": r"\beta_N(i) = \mathrm{end}_i + \sum_s a_{is} \cdot \beta_N(s)",
    "backward close": r"L = \sum_j \pi_j \cdot b_j(o_0) \cdot \beta_0(j)"
    r" + \sum_s \pi_s \cdot \beta_{-1}(s)",
    "viterbi back": r"\text{the state before } j = \psi_n(j)",
}
# LOG stands for the logarithm, and POWER<x> for its inverse.
_IN_LOGS = {
    "forward silent": r"LOG \alpha_n(s) = LOG \sum_i POWER<LOG \alpha_n(i) + LOG a_{is}>",
    "viterbi silent": r"LOG \delta_n(s) = \max_i \left[ LOG \delta_n(i) + LOG a_{is} \right]",
    "backward step": r"LOG \beta_n(i) = LOG \left[ \sum_j POWER<LOG a_{ij} + LOG b_j(o_{n+1})"
    r" + LOG \beta_{n+1}(j)> + \sum_s POWER<LOG a_{is} + LOG \beta_n(s)> \right]",
    "backward stop": r"LOG \beta_N(i) = LOG \left[ POWER<LOG \mathrm{end}_i>"
    r" + \sum_s POWER<LOG a_{is} + LOG \beta_N(s)> \right]",
    "backward close": r"LOG L = LOG \left[ \sum_j POWER<LOG \pi_j + LOG b_j(o_0) + LOG \beta_0(j)>"
    r" + \sum_s POWER<LOG \pi_s + LOG \beta_{-1}(s)> \right]",
}


def silent_formula(name: str, notation: Notation, base: Base | None) -> str | None:
    """A formula as LaTeX, in logarithms if there is a base. It is None if the usual one holds."""
    if name not in _FORMULAS:
        return None
    if base is None or name not in _IN_LOGS:
        return notation.tex(_FORMULAS[name])
    if base == "e":
        log, opening, closing = r"\ln", r"\exp(", ")"
    else:
        log, opening, closing = rf"\log_{{{base}}}", f"{base}^{{", "}"
    latex = _IN_LOGS[name].replace("LOG", log).replace("POWER<", opening).replace(">", closing)
    return notation.tex(latex)
