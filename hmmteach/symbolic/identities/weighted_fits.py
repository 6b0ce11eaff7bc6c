"""The M steps of the Poisson and Gaussian families, compared with the maximum of Q.

One state's part of Q is Q_j = Σ_n γ_n(j) ln b_j(o_n). It is checked for three observations.
"""

from typing import TYPE_CHECKING

import numpy as np

from hmmteach.families import Family, Gaussian, Poisson
from hmmteach.symbolic.identities.identity import Check, Identity

if TYPE_CHECKING:  # the views import this module, and most of them need no sympy
    import sympy

# The families' own code works in floats, so it is compared with the formulas on these numbers.
OBSERVED = (1, 2, 7)
WEIGHTS = (0.2, 0.5, 0.9)


def poisson_fit() -> Identity:
    """Check that the best Poisson rate is the mean of the counts, weighted by γ.

    Returns
    -------
    Identity
        With letters for the counts and their weights, Q_j must be level at that rate, and concave.
        On one example, `Poisson.fit` must give that rate.

    Examples
    --------
    >>> from hmmteach.symbolic import identities
    >>> identities.poisson_fit().holds
    True
    """
    import sympy

    o, gamma = sympy.symbols("o:3", positive=True), sympy.symbols("gamma:3", positive=True)
    r = sympy.Symbol("r", positive=True)
    Q = np.dot(gamma, [x * sympy.log(r) - r - sympy.log(sympy.factorial(x)) for x in o])
    rate = np.dot(gamma, o) / sum(gamma)

    example = dict(zip(o + gamma, OBSERVED + WEIGHTS, strict=True))
    return Identity(
        title="The weighted mean is the best rate",
        statement=(r"r^*_j = \frac{\sum_n \gamma_n(j)\,o_n}{\sum_n \gamma_n(j)}",),
        scope="three counts and their weights, in symbols",
        checks=(
            Check(r"r^*_j \text{ is the maximum}", _is_maximum(Q, r, rate)),
            _code_agrees(Poisson([1]), [rate.subs(example)]),
        ),
    )


def gaussian_fit() -> Identity:
    """Check that the best Gaussian has the mean and the variance of the data, weighted by γ.

    Returns
    -------
    Identity
        With letters for the measurements and their weights, the mean must maximise Q_j for every
        variance, and the variance must maximise it for that mean. On one example, `Gaussian.fit`
        must give both.

    Examples
    --------
    >>> from hmmteach.symbolic import identities
    >>> identities.gaussian_fit().holds
    True
    """
    import sympy

    o, gamma = sympy.symbols("o:3", real=True), sympy.symbols("gamma:3", positive=True)
    # Q_j is not concave in σ. It is concave in the precision 1/σ², so the check uses that.
    mu, precision = sympy.Symbol("mu", real=True), sympy.Symbol("precision", positive=True)
    squares = [(x - mu) ** 2 for x in o]
    Q = np.dot(
        gamma, [(sympy.log(precision / (2 * sympy.pi)) - precision * d) / 2 for d in squares]
    )
    mean = np.dot(gamma, o) / sum(gamma)
    variance = np.dot(gamma, squares) / sum(gamma)  # the best for any mu, and so for the mean

    example = dict(zip(o + gamma, OBSERVED + WEIGHTS, strict=True))
    sd = sympy.sqrt(variance.subs(mu, mean))
    return Identity(
        title="The weighted mean and variance give the best Gaussian",
        statement=(
            r"\mu^*_j = \frac{\sum_n \gamma_n(j)\,o_n}{\sum_n \gamma_n(j)}",
            r"(\sigma^*_j)^2 = \frac{\sum_n \gamma_n(j)\,(o_n - \mu^*_j)^2}{\sum_n \gamma_n(j)}",
        ),
        scope="three measurements and their weights, in symbols",
        checks=(
            Check(r"\mu^*_j \text{ is the maximum}", _is_maximum(Q, mu, mean)),
            Check(r"\sigma^*_j \text{ is the maximum}", _is_maximum(Q, precision, 1 / variance)),
            _code_agrees(Gaussian([0], [1]), [mean.subs(example), sd.subs(example)]),
        ),
    )


def _is_maximum(Q: "sympy.Expr", parameter: "sympy.Symbol", best: "sympy.Expr") -> bool:
    """Is Q level where the parameter has its `best` value, and concave everywhere?"""
    slope = Q.diff(parameter)
    is_level = slope.subs(parameter, best).together().as_numer_denom()[0].expand() == 0
    return bool(is_level and slope.diff(parameter).is_negative)


def _code_agrees(family: Family, expected: list["sympy.Expr"]) -> Check:
    """Does the family's own M step give these parameters, on the example?"""
    fitted = family.fit(np.array([OBSERVED], float).T, np.array([WEIGHTS]).T)
    agrees = np.allclose(fitted.matrix[0], np.array(expected, float))
    return Check(r"\text{the code agrees on an example}", agrees)
