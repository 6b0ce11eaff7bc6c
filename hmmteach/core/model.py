"""The hidden Markov model λ = (A, B, π)."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from hmmteach.core.arithmetic import Probabilities, arithmetic_of, ones
from hmmteach.core.chain import Chain
from hmmteach.core.emissions import Likelihoods
from hmmteach.core.table import Table
from hmmteach.core.value import ModelValue
from hmmteach.displayable import Displayable
from hmmteach.inputs.alphabet import Label
from hmmteach.inputs.batch import Batch, observe_all
from hmmteach.inputs.numbers import Array
from hmmteach.inputs.observations import Observations, Observed, with_index, with_known
from hmmteach.inputs.probabilities import checked
from hmmteach.inputs.rows import RowSums


@dataclass(frozen=True, init=False, eq=False, repr=False)
class HMM(ModelValue, Displayable):
    """A hidden Markov model λ = (A, B, π). It never changes: `replace` gives a changed copy.

    Entries that a person types (0.7, "1/6", "70%") become exact fractions, numpy float arrays stay
    floats, and sympy expressions stay symbolic. A table may also be given by label, as nested dicts
    or a pandas object, and an absent entry is then 0.

    Parameters
    ----------
    initial : [j]
        π_j = P(X_0 = j). Leave it out if there is a `prior`, or one silent begin state.
    transition : [i, j]
        a_ij = P(X_{n+1} = j | X_n = i). A row is the state that is moved from.
    emission : [j, k], a family, or "states"
        b_j(k) = P(Y_n = k | X_n = j), with no rows for the silent states. A family, such as
        `Poisson` or `Gaussian`, emits numbers. "states" gives a plain Markov chain, in which each
        state emits its own name.
    end : [j], optional
        P(the sequence stops | X_n = j). A row of `transition` and its end entry then sum to 1.
    states, symbols : labels in order, optional
        By default they are the labels that the tables use, or else 0, 1, 2, …
    row_sums : "check", "normalise" or "as typed"
        What to do with a row that does not sum to 1: refuse it, rescale it, or use it as it is.
    prior : [i], optional
        The distribution of the state one step before the first observation, so π = prior · A.
    silent : labels, optional
        The states that emit nothing, such as begin, end and delete states.
    unknown : label, optional
        The symbol that stands for any observation that is not one of the symbols.

    Attributes
    ----------
    states, initial, transition, end
        Of the states that emit. A move between two of them includes its routes through silent ones.
    silent
        The labels of the silent states.
    chain
        `.states`, `.initial`, `.transition` and `.end` as they were given, with the silent states.
    emission
        The table B, or the family.
    kind
        "exact", "float" or "symbolic".

    Examples
    --------
    >>> import hmmteach as ht
    >>> casino = ht.HMM(
    ...     states=["fair", "loaded"],
    ...     symbols="123456",
    ...     initial=["1/2", "1/2"],
    ...     transition=[[0.95, 0.05], [0.10, 0.90]],
    ...     emission=[["1/6"] * 6, [0.1] * 5 + [0.5]],
    ... )
    >>> ht.likelihood(casino, "6")
    Fraction(1, 3)
    """

    def __init__(
        self,
        initial: Any = None,
        transition: Any = None,
        emission: Any = None,
        *,
        end: Any = None,
        states: Iterable[Label] | None = None,
        symbols: Iterable[Label] | None = None,
        row_sums: RowSums = "check",
        prior: Any = None,
        silent: Iterable[Label] = (),
        unknown: Label | None = None,
    ) -> None:
        tables = {"initial": initial, "transition": transition, "emission": emission, "end": end}
        given = checked(tables, states, symbols, row_sums, prior, silent, unknown)
        chain = Chain(given.states, given.initial, given.transition, given.end, given.silent)
        emitter = given.emission
        if isinstance(emitter, np.ndarray):
            emitter = Table(emitter, given.symbols)
        self._set_parts(chain, emitter, given.row_sums, arithmetic_of(chain.initial))

    @property
    def J(self) -> int:
        """The number of states that emit."""
        return len(self.states)

    @property
    def K(self) -> int:
        """The number of symbols."""
        return len(self.symbols)

    @property
    def silent(self) -> tuple[Label, ...]:
        """The labels of the states that emit nothing."""
        return self.chain.labels(self.chain.silent)

    @cached_property
    def stopping(self) -> Array:
        """β_N: the end probabilities, or ones in a model that has none."""
        return ones(self.initial) if self.end is None else self.end

    def store(self, table: Array) -> Probabilities:
        """A table of the model's kind of number, ready to compute with."""
        return self.arithmetic.probabilities(table)

    @cached_property
    def pi(self) -> Probabilities:
        """π, ready to compute with."""
        return self.store(self.initial)

    @cached_property
    def a(self) -> Probabilities:
        """A, ready to compute with."""
        return self.store(self.transition)

    @cached_property
    def last_beta(self) -> Probabilities:
        """β_N, ready to compute with."""
        return self.store(self.stopping)

    def b(self, observations: Observations) -> Likelihoods:
        """b_j(o_n) as [n][j]. It is 0 where the state is known to be another than j."""
        observed = self.observe(observations)
        b = self.emitter.b(observed)
        if observed.known is None:
            return b
        return b.times(self.store(ones(self.initial) * observed.allowed(self.J)))

    def observe(self, observations: Observations, known: Any = None, index: Any = None) -> Observed:
        """Check observations, and add any states that are known in advance.

        Parameters
        ----------
        observations : str, list or array
            Symbols or numbers. None, NaN and "?" are missing observations.
        known : dict or path, optional
            As {n: state}, or a path with None or "?" where the state is unknown.
        index : list, optional
            A year, a date or another name for each time, which tables and pictures then show. A
            pandas column or frame brings its own.

        Returns
        -------
        Observed
            Any function takes it in place of the observations. Probabilities are then joint with
            the known states.

        Examples
        --------
        >>> import hmmteach as ht
        >>> casino = ht.examples.casino
        >>> ht.likelihood(casino, casino.observe("6", known={0: "fair"}))
        Fraction(1, 12)
        """
        observed = with_index(self.emitter.observe(observations), index)
        return with_known(observed, self.states, known)

    def observe_all(self, sequences: Any) -> Batch:
        """Check a list of sequences, or one sequence on its own."""
        return observe_all(self.symbols, sequences, self.observe, self.emitter.features)
