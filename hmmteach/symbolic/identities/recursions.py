"""The forward, backward and Viterbi recursions, compared with their definitions."""

import itertools
from collections.abc import Iterable
from fractions import Fraction
from typing import TYPE_CHECKING

from hmmteach import core, examples
from hmmteach.core import HMM, backtrack, enumerate_paths, forward_backward
from hmmteach.errors import InputError
from hmmteach.inputs.alphabet import Label
from hmmteach.inputs.observations import Observations
from hmmteach.notation import get_notation, numerals
from hmmteach.symbolic.claims.syntax import Variable
from hmmteach.symbolic.expansion import general_model
from hmmteach.symbolic.identities.identity import Check, Identity, WorkedLine, check_path_count
from hmmteach.symbolic.prover.powers import divide

if TYPE_CHECKING:  # the views import this module, and most of them need no sympy
    import sympy

    from hmmteach.symbolic.expansion.polynomials import GeneralModel, Quotient

MAX_SYMBOLIC_PATHS = 128
MAX_EXACT_PATHS = 20_000


def forward(N: int = 3, J: int = 2) -> Identity:
    """Check that the forward recursion computes α_n(j) = P(Y_0, …, Y_n, X_n = j).

    The model's entries are sympy symbols, so this covers every model and sequence of this size.

    Parameters
    ----------
    N : int, default 3
        The last time.
    J : int, default 2
        The number of states. The number of paths, J^(N+1), may be at most 128.

    Returns
    -------
    Identity
        It has one check for each cell of the trellis.

    Examples
    --------
    >>> from hmmteach.symbolic import identities
    >>> identities.forward(N=2).holds
    True
    """
    general, o = _general_problem(N, J)
    steps = list(core.forward_steps(general.hmm, o))
    checks = []
    for step in steps:
        for j, alpha in enumerate(step.values):
            definition = general.probability(_observed(range(step.n + 1)) | _in_state(step.n, j))
            agrees = general.equal(general.convert(alpha), definition)
            checks.append(Check(rf"\alpha_{{{step.n}}}({j + 1})", agrees))

    shown = steps[_moves_in_example(N, J)]
    terms = []
    for earlier in itertools.product(range(1, J + 1), repeat=shown.n):
        path = (*earlier, 1)
        terms.append(rf"\pi_{{{path[0]}}}\,b_{{{path[0]}}}(o_0){_factors_along(path, start=0)}")
    return Identity(
        title=get_notation().text(r"\alpha") + " equals its definition",
        statement=(r"\alpha_n(j) = P(Y_0 = o_0, \ldots, Y_n = o_n, X_n = j)",),
        scope=_symbolic_scope(N, J),
        checks=tuple(checks),
        example=_cell_example(
            rf"\alpha_{shown.n}(1)", shown.values[0], terms, "path that ends in state 1"
        ),
    )


def backward(N: int = 3, J: int = 2) -> Identity:
    """Check that the backward recursion computes β_n(j) = P(Y_{n+1}, …, Y_N | X_n = j).

    The model's entries are sympy symbols, so this covers every model and sequence of this size.

    Parameters
    ----------
    N : int, default 3
        The last time.
    J : int, default 2
        The number of states. The number of paths, J^(N+1), may be at most 128.

    Returns
    -------
    Identity
        It has one check for each cell of the trellis.

    Examples
    --------
    >>> from hmmteach.symbolic import identities
    >>> identities.backward(N=2).holds
    True
    """
    general, o = _general_problem(N, J)
    steps = list(core.backward_steps(general.hmm, o))

    def definition(n: int, j: int) -> "Quotient":
        joint = general.probability(_observed(range(n + 1, N + 1)) | _in_state(n, j))
        return divide(joint, general.probability(_in_state(n, j)))

    checks = []
    for step in steps:
        for j, beta in enumerate(step.values):
            agrees = general.equal(general.convert(beta), definition(step.n, j))
            checks.append(Check(rf"\beta_{{{step.n}}}({j + 1})", agrees))

    shown = steps[_moves_in_example(N, J)]
    continuations = itertools.product(range(1, J + 1), repeat=N - shown.n)
    terms = [_factors_along((1, *later), start=shown.n) for later in continuations]
    return Identity(
        title=get_notation().text(r"\beta") + " equals its definition",
        statement=(r"\beta_n(j) = P(Y_{n+1} = o_{n+1}, \ldots, Y_N = o_N \mid X_n = j)",),
        scope=_symbolic_scope(N, J),
        checks=tuple(checks),
        example=_cell_example(
            rf"\beta_{{{shown.n}}}(1)", shown.values[0], terms, "way to go on from state 1"
        ),
    )


def likelihood(N: int = 3, J: int = 2) -> Identity:
    """Check that Σ_j α_n(j) β_n(j) is the likelihood L, whichever n is taken.

    The model's entries are sympy symbols, so this covers every model and sequence of this size.

    Parameters
    ----------
    N : int, default 3
        The last time.
    J : int, default 2
        The number of states. The number of paths, J^(N+1), may be at most 128.

    Returns
    -------
    Identity
        It has one check for each n.

    Examples
    --------
    >>> from hmmteach.symbolic import identities
    >>> len(identities.likelihood(N=2).checks)
    3
    """
    general, o = _general_problem(N, J)
    definition = general.probability(_observed(range(N + 1)))
    both = forward_backward(general.hmm, general.hmm.b(general.hmm.observe(o)))
    checks = []
    for n, alpha_times_beta in enumerate(both.joint.array):
        total = general.total(map(general.convert, alpha_times_beta))
        checks.append(Check(f"n = {n}", general.equal(total, definition)))

    alpha, beta, L, time = map(get_notation().text, (r"\alpha", r"\beta", "L", "n"))
    return Identity(
        title=f"{alpha} and {beta} give {L} at every {time}",
        statement=(
            r"L = P(Y_0 = o_0, \ldots, Y_N = o_N) = \sum_{j=1}^{J} \alpha_n(j)\,\beta_n(j)",
        ),
        scope=_symbolic_scope(N, J),
        checks=tuple(checks),
    )


def _general_problem(N: int, J: int) -> tuple["GeneralModel", list[str]]:
    """A general model, and the observations o_0, …, o_N.

    Each time has a symbol of its own, whose b_j(o_n) is free. So this stands for every sequence.
    """
    check_path_count(J, N, MAX_SYMBOLIC_PATHS)
    o = [f"o_{n}" for n in range(N + 1)]
    return general_model(J, [*o, "rest"]), o


def _observed(times: Iterable[int]) -> dict[Variable, int]:
    """The event that Y_n = o_n at these times. In the general problem, o_n is symbol number n."""
    return {Variable("Y", n): n for n in times}


def _in_state(n: int, j: int) -> dict[Variable, int]:
    """The event that X_n = j."""
    return {Variable("X", n): j}


def _symbolic_scope(N: int, J: int) -> str:
    last = f"{get_notation().text('N')} = {get_notation().shown(N)}"
    return f"every model with {J} states and every sequence with {last}, in symbols"


def _moves_in_example(N: int, J: int) -> int:
    """How far into the recursion the example is. It must have few enough paths to write out."""
    return min(N, 2 if J == 2 else 1)


def _cell_example(
    cell: str, value: "sympy.Expr", terms: list[str], one_term_for: str
) -> tuple[WorkedLine, ...]:
    """One cell, as the recursion builds it and as a sum over paths."""
    from hmmteach.symbolic.expansion.printing import sympy_latex

    return (
        WorkedLine(f"{cell} = {sympy_latex(value)}", "as the recursion builds it"),
        WorkedLine(f"= {' + '.join(terms)}", f"multiplied out: one term for each {one_term_for}"),
    )


def _factors_along(path: tuple[int, ...], start: int) -> str:
    """The factors a and b of a path that is in its first state at time `start`, as LaTeX.

    They are written here because sympy would not keep them in the order of time.
    """
    moves = enumerate(itertools.pairwise(path), start=start + 1)
    return "".join(rf"\,a_{{{i}{j}}}\,b_{{{j}}}(o_{n})" for n, (i, j) in moves)


def viterbi(model: HMM = examples.clinic, observations: Observations | None = None) -> Identity:
    """Check that δ_n(j) is the largest probability of a path to j, and check the backtracking.

    Every path is listed, in exact fractions. With silent states, a path counts by its best route.

    Parameters
    ----------
    model : HMM, default `examples.clinic`
        A model whose entries are numbers.
    observations : sequence, optional
        One sequence, which makes at most 20,000 paths. By default it is `examples.clinic_visits`.

    Returns
    -------
    Identity
        It has one check for each cell of the trellis, and one for the backtracked path.

    Examples
    --------
    >>> from hmmteach import examples
    >>> from hmmteach.symbolic import identities
    >>> identities.viterbi(examples.casino, "1666").holds
    True
    """
    model = model.as_fractions()
    if model.kind == "symbolic":
        raise InputError("This needs numbers, and the model holds sympy symbols.")
    o = model.observe(examples.clinic_visits if observations is None else observations)
    N = len(o) - 1
    check_path_count(model.J, N, MAX_EXACT_PATHS, least_N=0)
    steps = list(core.viterbi_steps(model, o))

    by_best_routes = model.folded_for_viterbi
    without_end = by_best_routes.with_valid_tables({"end": None})  # δ has no end probability in it
    checks = []
    for step in steps:
        by_last_state = _probabilities_by_last_state(without_end, o[: step.n + 1])
        for j, probabilities in enumerate(by_last_state):
            checks.append(
                Check(rf"\delta_{{{step.n}}}({j + 1})", step.values[j] == max(probabilities))
            )

    path = backtrack(steps)
    all_paths = dict(enumerate_paths(by_best_routes, o))
    is_best = all_paths[tuple(model.states[j] for j in path)] == max(all_paths.values())
    checks.append(Check(r"\text{the backtracked path}", is_best))

    # The example is the cell in which the best path ends. `by_last_state` is now that of time N.
    j = path[-1]
    example = (
        WorkedLine(
            rf"\delta_{{{N}}}({j + 1}) = {_maximum_latex(steps[N].terms[:, j])}",
            "the recursion: one term for each state at the time before",
        ),
        WorkedLine(
            f"= {_maximum_latex(by_last_state[j])}",
            f"the definition: one term for each path that ends in state {j + 1}",
        ),
        WorkedLine(f"= {_decimal_latex(steps[N].values[j])}"),
    )
    return Identity(
        title=get_notation().text(r"\delta") + " equals its definition",
        statement=(
            r"\delta_n(j) = \max_{j_0, \ldots, j_{n-1}} "
            r"P(Y_0 = o_0, \ldots, Y_n = o_n, X_0 = j_0, \ldots, X_n = j)",
        ),
        scope=f"this model and these {N + 1} observations, in exact fractions",
        checks=tuple(checks),
        example=example,
    )


def _probabilities_by_last_state(model: HMM, o: Observations) -> list[list[Fraction]]:
    """For each state, the probabilities of all the paths that end in it."""
    by_state: dict[Label, list[Fraction]] = {state: [] for state in model.states}
    for path, probability in enumerate_paths(model, o):
        by_state[path[-1]].append(probability)
    return list(by_state.values())


def _decimal_latex(value: Fraction) -> str:
    """A number to five figures, since decimals are easier to compare. The check itself is exact."""
    mantissa, _, exponent = numerals.figures(value, 5).partition("e")
    return rf"{mantissa} \times 10^{{{int(exponent)}}}" if exponent else mantissa


def _maximum_latex(values: Iterable[Fraction]) -> str:
    """max(…) as LaTeX. A formula cannot wrap, so only the three largest values are written."""
    ordered = sorted(values, reverse=True)
    shown = [_decimal_latex(value) for value in ordered[:3]]
    if len(ordered) > 3:
        shown.append(r"\ldots")
    return rf"\max\left({', '.join(shown)}\right)"
