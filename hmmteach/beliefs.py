"""The likelihood and the beliefs about the hidden states, in the model's own kind of number.

A float model goes through the engine, which is quick at any length. Fractions and sympy expressions
go through the core's functions of the same names, a step at a time.
"""

from hmmteach import core, fast
from hmmteach.core import HMM
from hmmteach.inputs.arguments import check_counts, checked_model
from hmmteach.inputs.batch import Batch
from hmmteach.inputs.numbers import Array, Number
from hmmteach.inputs.observations import Observations


def likelihood(model: HMM, observations: Observations) -> Number:
    """The probability of the observations, summed over every hidden path.

    L = P(Y_0 = o_0, …, Y_N = o_N) = Σ_j α_N(j) · β_N(j), where β_N(j) is 1 or the end probability.

    Parameters
    ----------
    model : HMM
        The model. Exact fractions grow with every observation, so a long sequence is refused.
        Pass `model.as_floats()` for that: it is quick at any length.
    observations : str, list or array
        One sequence of symbols or numbers. None, NaN and "?" are missing observations.

    Returns
    -------
    number
        A Fraction, a float or a sympy expression, as the model's entries are. It is a Decimal if
        it lies beyond the range of a float. For measurements it is a density.

    See Also
    --------
    log_likelihood : ln L, always as a float.

    Examples
    --------
    >>> import hmmteach as ht
    >>> casino = ht.examples.casino
    >>> ht.likelihood(casino, "66")
    Fraction(19, 144)
    >>> print(f"{ht.likelihood(casino.as_floats(), '123456' * 1000):.2e}")
    8.14e-4752
    """
    if checked_model(model).kind != "float":
        return core.likelihood(model, observations)
    return model.arithmetic.probability(fast.log_likelihood(model, [model.observe(observations)]))


def filtered(model: HMM, observations: Observations) -> Array:
    """The belief about each state, given the observations up to that time.

    P(X_n = j | Y_0, …, Y_n) = α_n(j) / Σ_i α_n(i). End probabilities play no part in it.

    Parameters
    ----------
    model : HMM
        The model. Exact fractions grow with every observation, so a long sequence is refused.
        Pass `model.as_floats()` for that: it is quick at any length.
    observations : str, list or array
        One sequence of symbols or numbers. None, NaN and "?" are missing observations.

    Returns
    -------
    array [n, j]
        In the model's kind of number. Each row sums to 1.

    Raises
    ------
    ImpossibleError
        If no path can emit the observations.

    Examples
    --------
    >>> import hmmteach as ht
    >>> casino = ht.examples.casino
    >>> ht.filtered(casino, "66")[0].tolist()
    [Fraction(1, 4), Fraction(3, 4)]
    >>> ht.filtered(casino.as_floats(), "66").round(3)
    array([[0.25 , 0.75 ],
           [0.132, 0.868]])
    """
    if checked_model(model).kind != "float":
        return core.filtered(model, observations)
    return fast.filtered(model, model.observe(observations))


def predicted(model: HMM, observations: Observations, ahead: int = 1) -> Array:
    """The belief about a later state, given the observations up to each time.

    P(X_{n+ahead} = j | Y_0, …, Y_n) is row n of `filtered`, multiplied by A^ahead. If the model
    has end probabilities, it is also given that the sequence lasts that long.

    Parameters
    ----------
    model : HMM
        The model. Exact fractions grow with every observation, so a long sequence is refused.
        Pass `model.as_floats()` for that: it is quick at any length.
    observations : str, list or array
        One sequence of symbols or numbers. None, NaN and "?" are missing observations.
    ahead : int, default 1
        How many steps after n the state is. With 0, the result is that of `filtered`.

    Returns
    -------
    array [n, j]
        In the model's kind of number. Row n is about the state at n + ahead.

    Raises
    ------
    ImpossibleError
        If no path can emit the observations.
    InputError
        If after some n every path ends in fewer than `ahead` steps.

    Examples
    --------
    >>> import hmmteach as ht
    >>> ht.predicted(ht.examples.casino, "6").tolist()
    [[Fraction(5, 16), Fraction(11, 16)]]
    >>> ht.predicted(ht.examples.casino.as_floats(), "6", ahead=100).round(3)
    array([[0.667, 0.333]])
    """
    check_counts(ahead=ahead)
    if checked_model(model).kind != "float":
        return core.predicted(model, observations, ahead)
    return fast.predicted(model, model.observe(observations), ahead)


def smoothed(model: HMM, observations: Observations) -> Array:
    """The belief about each state, given all the observations.

    γ_n(j) = P(X_n = j | Y_0, …, Y_N) = α_n(j) · β_n(j) / L.

    Parameters
    ----------
    model : HMM
        The model. Exact fractions grow with every observation, so a long sequence is refused.
        Pass `model.as_floats()` for that: it is quick at any length.
    observations : str, list or array
        One sequence of symbols or numbers. None, NaN and "?" are missing observations.

    Returns
    -------
    array [n, j]
        In the model's kind of number. Each row sums to 1.

    Raises
    ------
    ImpossibleError
        If the observations have probability 0.

    See Also
    --------
    posterior : The same numbers, always as floats.

    Examples
    --------
    >>> import hmmteach as ht
    >>> ht.smoothed(ht.examples.casino, "66")[0].tolist()
    [Fraction(11, 95), Fraction(84, 95)]
    """
    if checked_model(model).kind != "float":
        return core.smoothed(model, observations)
    return fast.posteriors(model, Batch.of([model.observe(observations)]))


def smoothed_pairs(model: HMM, observations: Observations) -> Array:
    """The belief about each move from one state to the next, given all the observations.

    ξ_n(i, j) = P(X_n = i, X_{n+1} = j | Y_0, …, Y_N)
              = α_n(i) · a_ij · b_j(o_{n+1}) · β_{n+1}(j) / L.

    Parameters
    ----------
    model : HMM
        The model. Exact fractions grow with every observation, so a long sequence is refused.
        Pass `model.as_floats()` for that: it is quick at any length.
    observations : str, list or array
        One sequence of symbols or numbers. None, NaN and "?" are missing observations.

    Returns
    -------
    array [n, i, j]
        In the model's kind of number. There is a matrix for each observation but the last, and
        each matrix sums to 1.

    Raises
    ------
    ImpossibleError
        If the observations have probability 0.

    Examples
    --------
    >>> import hmmteach as ht
    >>> ht.smoothed_pairs(ht.examples.casino.as_floats(), "66").round(3)
    array([[[0.1  , 0.016],
            [0.032, 0.853]]])
    """
    if checked_model(model).kind != "float":
        return core.smoothed_pairs(model, observations)
    return fast.posterior_pairs(model, model.observe(observations))
