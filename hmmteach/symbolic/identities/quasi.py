"""The quasi-log-likelihood inequality, on which Baum-Welch rests, worked out path by path."""

from dataclasses import dataclass
from decimal import Context, Decimal, localcontext
from fractions import Fraction
from typing import NamedTuple

from hmmteach import core, examples
from hmmteach.core import HMM, enumerate_paths
from hmmteach.displayable import Displayable
from hmmteach.errors import InputError
from hmmteach.inputs.alphabet import Label
from hmmteach.inputs.observations import Observations
from hmmteach.symbolic.identities.identity import Check, check_path_count
from hmmteach.training.baum_welch import em_steps

MAX_QUASI_PATHS = 1_024

# Logarithms cannot be exact, so they are taken to 60 digits and compared with this allowance.
_PRECISION = Context(prec=60)
_ALLOWANCE = Decimal("1e-50")


class PathWeights(NamedTuple):
    """A path, and its probability together with the observations under each of two models."""

    path: tuple[Label, ...]
    u: Fraction  # under λ
    v: Fraction  # under λ*


@dataclass(frozen=True, repr=False)
class QuasiLikelihood(Displayable):
    """ln(L*/L) ≥ (Q(λ, λ*) − Q(λ, λ)) / L, worked out path by path."""

    states: tuple[Label, ...]
    observations: tuple[Label, ...]
    rows: tuple[PathWeights, ...]  # the paths with u_s > 0
    L: Fraction
    L_star: Fraction
    Q: float  # Q(λ, λ)
    Q_star: float  # Q(λ, λ*), which is −∞ if some v_s is 0
    gain: float  # ln(L*/L)
    gain_on_rows: float  # ln(Σ v_s / L), which lies between the gain and the bound
    bound: float  # (Q* − Q) / L
    reestimated: bool  # λ* is the Baum-Welch step from λ
    checks: tuple[Check, ...]

    @property
    def holds(self) -> bool:
        """Whether every step of the inequality is true of these numbers."""
        return all(check.agrees for check in self.checks)

    def __bool__(self) -> bool:
        return self.holds

    def __repr__(self) -> str:
        return f"<ln(L*/L) = {self.gain:.4g} ≥ {self.bound:.4g} = (Q* − Q)/L: {self.holds}>"


def quasi_likelihood(
    model: HMM = examples.clinic, observations: Observations | None = None, other: HMM | None = None
) -> QuasiLikelihood:
    """Check ln(L*/L) ≥ (Q(λ, λ*) − Q(λ, λ)) / L for two models, by listing every path.

    Q(λ, λ*) = Σ_s u_s ln v_s, where u_s and v_s are the probabilities of path s and the
    observations under λ and under λ*. They are exact fractions, and logarithms have 60 digits.

    Parameters
    ----------
    model : HMM, default `examples.clinic`
        λ, whose entries are numbers.
    observations : sequence, optional
        One sequence, which makes at most 1,024 paths. By default it is `examples.clinic_visits`.
    other : HMM, optional
        λ*, with the same states and symbols. By default it is one exact Baum-Welch step from λ.

    Returns
    -------
    QuasiLikelihood
        It has the two sides as `gain` and `bound`, and each path's u_s and v_s in `rows`.

    Examples
    --------
    >>> from hmmteach.symbolic import identities
    >>> result = identities.quasi_likelihood()
    >>> result.gain >= result.bound >= 0
    True
    """
    model = model.as_fractions()
    o = model.observe(examples.clinic_visits if observations is None else observations)
    check_path_count(model.J, len(o) - 1, MAX_QUASI_PATHS, least_N=0)
    new_model = (
        next(em_steps(model, [o], exact=True)).model if other is None else other.as_fractions()
    )
    if (new_model.states, new_model.symbols) != (model.states, model.symbols):
        raise InputError("The two models must have the same states and the same symbols.")
    if "symbolic" in (model.kind, new_model.kind):
        raise InputError("This needs numbers, and a model holds sympy symbols.")

    L = core.forward_backward(model, model.b(o)).L.array  # this also refuses L = 0
    L_star = core.likelihood(new_model, o)
    both = zip(enumerate_paths(model, o), enumerate_paths(new_model, o), strict=True)
    rows = tuple(PathWeights(path, u, v) for (path, u), (_, v) in both if u > 0)
    u_total = sum(row.u for row in rows)
    v_total = sum((row.v for row in rows), Fraction(0))

    with localcontext(_PRECISION):
        Q = sum((_decimal(row.u) * _decimal(row.u).ln() for row in rows), Decimal(0))
        Q_star = sum((_decimal(row.u) * _decimal(row.v).ln() for row in rows), Decimal(0))
        gain = _decimal(L_star / L).ln()
        gain_on_rows = _decimal(v_total / L).ln()
        bound = (Q_star - Q) / _decimal(L)
        checks = [
            Check(r"\sum_s u_s = L", u_total == L),
            Check(r"\sum_s v_s \le L^*", v_total <= L_star),
            Check(r"\text{Jensen's inequality}", gain_on_rows >= bound - _ALLOWANCE),
        ]
        if other is None:
            checks.append(
                Check(r"Q(\lambda, \lambda^*) \ge Q(\lambda, \lambda)", bound >= -_ALLOWANCE)
            )
    return QuasiLikelihood(
        states=model.states,
        observations=tuple(o.labels),
        rows=rows,
        L=L,
        L_star=L_star,
        Q=float(Q),
        Q_star=float(Q_star),
        gain=float(gain),
        gain_on_rows=float(gain_on_rows),
        bound=float(bound),
        reestimated=other is None,
        checks=tuple(checks),
    )


def _decimal(value: Fraction) -> Decimal:
    return Decimal(value.numerator) / value.denominator
