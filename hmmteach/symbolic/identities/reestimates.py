"""Baum-Welch's re-estimates, compared with counts along paths and with the maximum of Q.

u_s is the probability of path s and the observations under λ, and v_s is the same under λ*.
"""

import itertools
from fractions import Fraction
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from hmmteach.core import Rules, em, enumerate_paths
from hmmteach.errors import InputError
from hmmteach.symbolic.expansion import general_model
from hmmteach.symbolic.identities.identity import Check, Identity, WorkedLine, check_path_count
from hmmteach.symbolic.prover.powers import divide, multiply

if TYPE_CHECKING:  # the views import this module, and most of them need no sympy
    import sympy

    from hmmteach.symbolic.expansion.polynomials import GeneralModel, Quotient

MAX_EM_PATHS = 32


class SymbolicEMStep(NamedTuple):
    """One step of the core's EM on a general model, and the paths that the core never lists."""

    general: "GeneralModel"
    reestimates: dict["sympy.Symbol", "Quotient"]  # for each entry of the model
    u: list["sympy.Expr"]  # each path's probability, as a product of entries
    scope: str  # what the step stands for, in words

    def times_used(self, entry: "sympy.Symbol") -> list[int]:
        """How often each path uses this entry."""
        return [int(u.as_powers_dict().get(entry, 0)) for u in self.u]


def symbolic_em_step(observations: str, J: int) -> SymbolicEMStep:
    """Take one EM step in the general model with J states, on a sequence such as "121"."""
    if not isinstance(observations, str) or not (observations.isascii() and observations.isalnum()):
        raise InputError('Give the observations as digits or letters, such as "121".')
    check_path_count(J, len(observations) - 1, MAX_EM_PATHS)
    symbols = sorted(set(observations))
    if len(symbols) == 1:  # or its emission probability would be 1 in every model
        symbols.append("rest")
    general = general_model(J, symbols)

    counts, _ = em.e_step(general.hmm, [general.hmm.observe(observations)])
    values = []
    for ratio in em.ratios(general.hmm, counts, Rules()).values():  # those of π, A and B
        values += list((ratio.numerator / ratio.denominator).flat)
    entries = itertools.chain(*general.rows)
    return SymbolicEMStep(
        general,
        reestimates=dict(zip(entries, map(general.convert, values), strict=True)),
        u=[u for _, u in enumerate_paths(general.hmm, observations)],
        scope=f"every model with {J} states and the sequence {observations}, in symbols",
    )


def weighted_counts(observations: str = "121", J: int = 2) -> Identity:
    """Check that each re-estimate from α and β is its count along the paths, weighted by u_s.

    For example, a*_ij = Σ_s u_s n_ij(s) / Σ_l Σ_s u_s n_il(s), where path s has the probability
    u_s and moves n_ij(s) times from i to j. The model's entries are sympy symbols.

    Parameters
    ----------
    observations : str, default "121"
        One digit or letter for each time.
    J : int, default 2
        The number of states. There may be at most 32 paths.

    Returns
    -------
    Identity
        It has one check for each entry of π, A and B.

    Examples
    --------
    >>> from hmmteach.symbolic import identities
    >>> identities.weighted_counts("ab").holds
    True
    """
    step = symbolic_em_step(observations, J)
    general = step.general
    checks = []
    for row in general.rows:
        counts = [general.convert(np.dot(step.u, step.times_used(entry))) for entry in row]
        row_total = general.total(counts)
        for entry, count in zip(row, counts, strict=True):
            agrees = general.equal(step.reestimates[entry], divide(count, row_total))
            checks.append(Check(_starred(entry), agrees))
    return Identity(
        title="The re-estimates are u-weighted counts",
        statement=(
            r"\pi^*_j = \frac{\alpha_0(j)\,\beta_0(j)}{L}"
            r" = \frac{\sum_s u_s\,r_j(s)}{\sum_s u_s}",
            r"a^*_{ij} = \frac{\sum_{n<N} \alpha_n(i)\,a_{ij}\,b_j(o_{n+1})\,\beta_{n+1}(j)}"
            r"{\sum_{n<N} \alpha_n(i)\,\beta_n(i)}"
            r" = \frac{\sum_s u_s\,n_{ij}(s)}{\sum_l \sum_s u_s\,n_{il}(s)}",
            r"b^*_j(k) = \frac{\sum_{n:\,o_n = k} \alpha_n(j)\,\beta_n(j)}"
            r"{\sum_n \alpha_n(j)\,\beta_n(j)}"
            r" = \frac{\sum_s u_s\,m_{jk}(s)}{\sum_l \sum_s u_s\,m_{jl}(s)}",
        ),
        scope=step.scope,
        checks=tuple(checks),
        example=(_a12_written_out(step),),
    )


def _a12_written_out(step: SymbolicEMStep) -> WorkedLine:
    """The re-estimate of a_12, in terms of u_1, u_2 and so on."""
    import sympy

    from hmmteach.symbolic.expansion.printing import sympy_latex

    u = sympy.symbols(f"u_1:{len(step.u) + 1}")
    row = step.general.transition[0]
    counts = [np.dot(u, step.times_used(entry)) for entry in row]
    return WorkedLine(
        rf"{_starred(row[1])} = \frac{{{sympy_latex(counts[1])}}}{{{sympy_latex(sum(counts))}}}",
        "moves from 1 to 2, over all moves from 1; the paths are in dictionary order",
    )


def maximisation(observations: str = "121", J: int = 2) -> Identity:
    """Check that the re-estimates maximise Q(λ, λ*) = Σ_s u_s ln v_s.

    They must meet the Lagrange conditions, and Q must be concave. The model's entries are sympy
    symbols.

    Parameters
    ----------
    observations : str, default "121"
        One digit or letter for each time.
    J : int, default 2
        The number of states. There may be at most 32 paths.

    Returns
    -------
    Identity
        It has one check for each entry of π, A and B.

    Examples
    --------
    >>> from hmmteach.symbolic import identities
    >>> identities.maximisation("ab").holds
    True
    """
    import sympy

    step = symbolic_em_step(observations, J)
    general = step.general
    new = {entry: sympy.Dummy(positive=True) for entry in general.entries}  # the entries θ of λ*
    # v_s is the same product as u_s, with the new entries in place of the old.
    Q: sympy.Expr = sum(u * sympy.expand_log(sympy.log(u.xreplace(new))) for u in step.u)
    checks = []
    for row in general.rows:
        # Q = Σ c_θ ln θ, so c_θ = θ ∂Q/∂θ. The Lagrange condition is c_θ = μ θ, where μ = Σ c_θ.
        counts = [sympy.expand(new[entry] * Q.diff(new[entry])) for entry in row]
        is_concave = all(map(_has_no_negative_term, counts))
        row_total = general.total(step.reestimates[entry] for entry in row)
        sums_to_1 = general.equal(row_total, general.constant(Fraction(1)))
        mu = general.convert(sum(counts))
        for entry, count in zip(row, counts, strict=True):
            meets_lagrange = general.equal(
                general.convert(count), multiply(mu, step.reestimates[entry])
            )
            checks.append(Check(_starred(entry), is_concave and sums_to_1 and meets_lagrange))
    return Identity(
        title="The re-estimates maximise Q",
        statement=(
            r"Q(\lambda, \lambda^*) = \sum_s u_s\,\ln\,v_s",
            r"\frac{\partial Q}{\partial \theta} = \mu_{\text{row}}"
            r"\quad\text{for each entry }\theta\text{ of a row of }\lambda^*,"
            r"\qquad \sum_{\text{row}} \theta = 1",
        ),
        scope=step.scope,
        checks=tuple(checks),
        example=(
            WorkedLine(
                r"Q = \sum_\theta c_\theta\,\ln\,\theta", "c ≥ 0 is the u-weighted count of θ"
            ),
            WorkedLine(r"c_\theta / \theta = \mu_{\text{row}}", "the slopes in a row are equal"),
            WorkedLine(
                r"\theta = c_\theta / \textstyle\sum_{\text{row}} c",
                "the row sums to 1; Q is concave, so this is its maximum",
            ),
        ),
    )


def _has_no_negative_term(polynomial: "sympy.Expr") -> bool:
    return all(coefficient >= 0 for coefficient in polynomial.as_coefficients_dict().values())


def _starred(entry: "sympy.Symbol") -> str:
    """The name of an entry's re-estimate: a_{12} gives a^*_{12}."""
    return str(entry.name).replace("_", "^*_", 1)
