"""The backward algorithm: β, the probability of what is still to come."""

from collections.abc import Iterator

from hmmteach.core.emissions import Likelihoods
from hmmteach.core.model import HMM
from hmmteach.core.steps import Step, advance
from hmmteach.inputs.arguments import checked_model
from hmmteach.inputs.observations import Observations


def backward_recursion(model: HMM, b: Likelihoods) -> Iterator[Step]:
    """The columns of β, from right to left."""
    N = len(b) - 1
    beta = model.last_beta  # β_N(j) = 1, or any end_j
    yield Step("backward", N, model, beta)
    for n in reversed(range(N)):
        # terms[j, i] = β_{n+1}(j) · a_ij · b_j(o_{n+1})
        terms = advance(beta, (model.a * b[n + 1]).T)
        beta = terms.sum(axis=0)  # β_n(i) = their sum over j
        yield Step("backward", n, model, beta, terms)


def backward_steps(model: HMM, observations: Observations) -> Iterator[Step]:
    """The backward algorithm, a column at a time, for n = N, …, 0.

    β_n(i) = P(Y_{n+1} = o_{n+1}, …, Y_N = o_N | X_n = i) = Σ_j a_ij · b_j(o_{n+1}) · β_{n+1}(j)

    Parameters
    ----------
    model : HMM
        The steps are in its kind of number. β_N is 1, or the model's end probabilities.
    observations : str, list or array
        One sequence of symbols or numbers.

    Returns
    -------
    iterator of Step
        The last column comes first. Each has `.n`, `.values[i]`, the `.terms[j, i]` that were
        added to give them, and their logarithms, `.log_values` and `.log_terms`.

    Examples
    --------
    >>> import hmmteach as ht
    >>> last, first = ht.backward_steps(ht.examples.casino, "66")
    >>> first.n, first.values.tolist()
    (0, [Fraction(11, 60), Fraction(7, 15)])
    """
    return backward_recursion(model, checked_model(model).b(observations))
