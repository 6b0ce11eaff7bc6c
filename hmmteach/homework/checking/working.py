"""A problem as a student works it: the core's algorithms, on the numbers that the sheet gives.

A `Working` does everything right. Each mistake is a subclass that gets one method wrong. Any of
them can also carry on from the student's `own` earlier answers.
"""

import itertools
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from decimal import Decimal
from functools import cached_property, partial, reduce
from typing import Any, ClassVar, NamedTuple, TypeAlias

import numpy as np

from hmmteach.core import (
    EXACT,
    HMM,
    Algorithm,
    Arithmetic,
    Counts,
    ForwardBackward,
    Held,
    Likelihoods,
    Ratio,
    advance,
    expected_counts,
    forward_backward,
    ratios,
)
from hmmteach.core.backward import backward_recursion
from hmmteach.core.forward import forward_recursion
from hmmteach.core.viterbi import viterbi_recursion
from hmmteach.errors import InputError
from hmmteach.families import Family, Weighted
from hmmteach.homework.checking.decimals import ONE, antilog, as_decimal, decimals, each, log
from hmmteach.homework.checking.tolerance import Precision
from hmmteach.inputs.arguments import Rules, checked_model
from hmmteach.inputs.numbers import Array
from hmmteach.inputs.observations import Observations, Observed
from hmmteach.notation import SWEEPS
from hmmteach.notation.numerals import Base
from hmmteach.training.counting import path_counts

EXACT_TIE = 1 - Decimal("1e-15")  # the least share of the best that is equal to it
SHORT = 6  # observations, in which errors that all lean one way stay inside the tolerance
_RECURSIONS = {
    "forward": forward_recursion,
    "backward": backward_recursion,
    "viterbi": viterbi_recursion,
}
# What a student wrote, by its name and its sequence. A box that is empty holds None.
# A table of the model is under "model" and the table's name.
Own: TypeAlias = Mapping[tuple[str, int | str], Array]
Paths: TypeAlias = Mapping[int, Array | None]  # by sequence; None is every path


class Rounding(NamedTuple):
    """The model's numbers are rounded as they are taken down, and perhaps each result too."""

    precision: Precision
    at_each_step: bool = False
    direction: int = 0  # in which the errors in working out a density all lean


class Working:
    """One way to work a problem. Its results are arrays of decimals."""

    is_mistaken: ClassVar[bool] = False
    sweeps: ClassVar[Sequence[str]] = SWEEPS  # the trellises in which a mistake shows

    def __init__(
        self, given: HMM, sequences: Sequence[Observed], stated: Mapping[str, Array] | None = None
    ) -> None:
        """`stated` holds a "prior", or the tables without their routes through silent states."""
        if given.kind == "symbolic":
            raise InputError("Marking needs numbers, and this model holds sympy symbols.")
        self.given, self.sequences, self.stated = given, sequences, stated or {}
        self.prior = self.stated.get("prior")
        self.index = 0  # of the sequence that it is about
        self.rounding: Rounding | None = None
        self.own: Own = {}
        self._unaided: Working | None = None
        self._ways: dict[object, Working] = {(type(self), 0, None): self}  # each is made only once
        self._tables: dict[str, Array] = {}

    @classmethod
    def of(cls, model: HMM, observations: Observations) -> "Working":
        return cls(model, [checked_model(model).observe(observations)])

    @property
    def observed(self) -> Observed:
        return self.sequences[self.index]

    # Other ways to work the same problem

    def _way(self, kind: type["Working"], index: int, rounding: Rounding | None) -> "Working":
        if (kind, index, rounding) not in self._ways:
            other = kind(self.given, self.sequences, self.stated)
            other.index, other.rounding = index, rounding
            other.own, other._unaided, other._ways = self.own, self._unaided, self._ways
            self._ways[kind, index, rounding] = other
        return self._ways[kind, index, rounding]

    def making(self, mistake: type["Working"]) -> "Working":
        return self._way(mistake, self.index, self.rounding)

    def on(self, sequence: int) -> "Working":
        return self._way(type(self), sequence, self.rounding)

    def rounded_as(self, other: "Working") -> "Working":
        return self._way(type(self), self.index, other.rounding)

    def roundings(self, precision: Precision) -> list["Working"]:
        """The same work on rounded numbers. 0.167 for 1/6 errs the same way at every step."""
        found = []
        if self.given.family:
            found += [Rounding(precision, direction=-1), Rounding(precision, direction=1)]
        elif precision.base or self.unaided.making(Working)._has_long_entries:
            found.append(Rounding(precision))
        if len(self.observed) > SHORT and not self.is_mistaken:
            found.append(Rounding(precision, at_each_step=True))
        return [self._way(type(self), self.index, rounding) for rounding in found]

    @cached_property
    def _has_long_entries(self) -> bool:
        tables, copied = self.model.parameters.values(), Precision().as_copied
        return any(copied(entry) != entry for table in tables for entry in table.flat)

    def carrying_on(self, own: Own) -> "Working":
        other = Working(self.given, self.sequences, self.stated)
        other.own, other._unaided = own, self.unaided
        return other._way(type(self), self.index, self.rounding)

    @property
    def unaided(self) -> "Working":
        """The same, with nothing of the student's own."""
        return self._unaided._way(type(self), self.index, self.rounding) if self._unaided else self

    def unaided_and_own(self) -> list["Working"]:
        """The working without the student's own numbers; and then with them, if there are any."""
        return [self] if self.unaided is self else [self.unaided, self]

    def carried_ways(self) -> Iterator["Working"]:
        """After a slip the methods disagree, so each choice of what to carry on from is a way."""
        if not self.own:
            return
        yield self
        trellises = {name for name, _ in self.own if name in SWEEPS}
        others = sorted({name for name, _ in self.own} - trellises)
        for size in range(0 if trellises else 1, len(others)):
            for chosen in itertools.combinations(others, size):
                names = trellises.union(chosen)
                yield self.carrying_on({k: x for k, x in self.own.items() if k[0] in names})
        if trellises & {"forward", "backward"}:
            yield from self._by_way_of_unwritten_steps()

    def _by_way_of_unwritten_steps(self) -> Iterator["Working"]:
        """With the L, and then the γ, that the student's α and β give; or with their ξ."""
        tables = self._own_tables()
        # L may come from α or from β, and from either of them that was not asked for.
        sources = [self.carrying_on(tables), self.unaided]
        if self.has_own("forward") and self.has_own("backward"):
            sources.append(self.carrying_on({k: x for k, x in tables.items() if k[0] != "forward"}))
            yield sources[-1]
        for source in sources:
            with suppress(ArithmeticError):
                own = tables | {("likelihood", self.index): np.atleast_2d(source.likelihood())}
                way = self.carrying_on(own)
                yield way
                yield self.carrying_on(own | {("posterior", self.index): way.posterior()})
        if self.has_own("pairs") or len(self.observed) < 2:
            return
        with suppress(ArithmeticError):  # Rabiner divides each ξ_n by its own sum, and not by L
            xi = self.carrying_on(tables).pairs()
            pairs: Own = {("pairs", self.index): _normalised(xi.reshape(len(xi), -1))}
            yield self.carrying_on({**tables, **pairs})
            yield self.carrying_on({**self.own, **pairs})

    def with_implied_tables(self) -> Iterator["Working"]:
        """With the α that the student's filter implies, or the α or the β that their γ does."""
        if not (self.has_own("filtered") or self.has_own("posterior")):
            return
        own = self._own_tables()
        plain = self.carrying_on(own)
        alpha, beta = plain.table("forward"), plain.table("backward")

        def implying(gamma: Array, sweep: str, other: Array) -> "Working":
            """Since γ = αβ/L. Where the other table is 0, nothing is implied."""
            unknown = np.full(other.shape, None, object)
            table = np.divide(gamma * plain.L, other, out=unknown, where=other != 0)
            return self.carrying_on(own | {(sweep, self.index): table})

        with suppress(ArithmeticError):
            if self.has_own("filtered"):
                beliefs = self._own_or("filtered", self.filtered())
                yield implying(_normalised(beliefs * beta), "forward", beta)
            if self.has_own("posterior"):
                yield implying(self.gamma, "forward", beta)
                yield implying(self.gamma, "backward", alpha)

    def _own_tables(self) -> dict[tuple[str, int | str], Array]:
        """The student's model and trellises, without what they worked out from those."""
        return {key: x for key, x in self.own.items() if key[0] in (*SWEEPS, "model", "emissions")}

    def own_table(self, name: str) -> Array | None:
        return self.own.get((name, self.index))

    def has_own(self, name: str) -> bool:
        return (name, self.index) in self.own

    def _own_or(self, name: str, worked: Any) -> Array:
        """The student's numbers, wherever they wrote one."""
        return overlaid(np.asarray(worked), self.own_table(name))

    # What goes in. These are the methods that most mistakes get wrong.

    def tables(self) -> dict[str, Array]:
        """π, A, and any B and end."""
        if self.is_mistaken:
            return self.making(Working).model.parameters
        tables = {name: decimals(table) for name, table in self.given.parameters.items()}
        if self.own:
            tables = {k: overlaid(x, self.own.get(("model", k))) for k, x in tables.items()}
            if self.prior is not None:
                tables["initial"] = decimals(self.prior) @ tables["transition"]
        if self.rounding:
            tables = {k: each(self.rounding.precision.as_copied, x) for k, x in tables.items()}
        return tables

    def arithmetic(self) -> Arithmetic:
        if not (self.rounding and self.rounding.at_each_step):
            return EXACT
        rounded = partial(each, self.rounding.precision.as_copied)
        return replace(
            EXACT,
            times=lambda left, right: rounded(left * right),
            sum=lambda terms: rounded(terms.sum(axis=0))[()],
        )

    def family(self) -> Family | None:
        return self.given.family

    def b(self, n: int) -> Array:
        """The emission factor on the way into time n."""
        return np.asarray(self.emissions[n])

    def kept(self, column: Array) -> Array:
        """A column of a trellis as it is written down."""
        return column

    @cached_property
    def model(self) -> HMM:
        return self.given.with_valid_tables({"end": None, **self.tables()}, self.arithmetic())

    @cached_property
    def ones(self) -> Array:
        return np.full(self.given.J, ONE)

    @cached_property
    def emissions(self) -> Array:
        """b_j(o_n) as [n, j]."""
        observed, family = self.observed, self.family()
        if self.is_mistaken and family is self.given.family:
            return self.making(Working).emissions
        if family is None:
            b = np.vstack([self.model.emission.T, self.ones])[observed.values]
        else:
            b = _densities(family, observed, self.rounding)
        if observed.known is not None:
            b = b * observed.allowed(self.given.J).astype(object)
        return self._own_or("emissions", b)

    # The trellises

    def times(self, algorithm: Algorithm) -> range:
        """Each n, in the order in which the algorithm reaches it."""
        times = range(len(self.observed))
        return times[::-1] if algorithm == "backward" else times

    def _columns(self, algorithm: Algorithm) -> Iterator[Array]:
        """From the core's recursion, in its order."""
        b: Any = [self._held(self.b(n)) for n in range(len(self.observed))]
        return (self.kept(step.held_values) for step in _RECURSIONS[algorithm](self.model, b))

    def column(self, algorithm: Algorithm, n: int, previous: Array | None) -> Array:
        """Column n by one step of the core, from any column that a student had before it."""
        if previous is None:
            return next(self._columns(algorithm))
        if algorithm == "backward":
            weights = (self.model.a * self._held(self.b(n + 1))).T
        else:
            weights = self.model.a * self._held(self.b(n))
        terms = advance(self._held(previous), weights)
        return self.kept((terms.max() if algorithm == "viterbi" else terms.sum()).array)

    def table(self, algorithm: Algorithm) -> Array:
        """α, β or δ as [n, j]."""
        if algorithm not in self.sweeps:
            return self.making(Working).table(algorithm)
        if algorithm not in self._tables:
            table = np.array(list(self._columns(algorithm)))[self.times(algorithm)]
            self._tables[algorithm] = self._own_or(algorithm, table)
        return self._tables[algorithm]

    def _held(self, array: Array) -> Held:
        return Held(array, self.model.arithmetic)

    def check_possible(self) -> None:
        if not (self.table("forward")[-1] * self.model.stopping).any():
            forward_backward(self.given, self.observed)  # says where they become impossible

    # Probabilities of the whole sequence

    def likelihood(self) -> Any:
        if self.has_own("scale-factors"):
            stopping = (self.belief(-1) * self.model.stopping).sum()
            return self._own_or("scale-factors", self.scale_factors()).prod() * stopping
        if self.has_own("backward") and not self.has_own("forward"):
            terms = self.column("forward", 0, None) * self.table("backward")[0]
        else:
            terms = self.table("forward")[-1] * self.model.stopping
        return self._held(terms).sum().array

    @cached_property
    def L(self) -> Any:
        """The likelihood, as later parts use it."""
        return self._own_or("likelihood", [self.likelihood()])[0]

    def best_probability(self) -> Any:
        return self._held(self.table("viterbi")[-1] * self.model.stopping).max().array

    def path_moves(self, x: Array) -> Array:
        """From the start to the stop."""
        pi, a, stop = self.model.initial, self.model.transition, self.model.stopping
        return np.array([pi[x[0]], *a[x[:-1], x[1:]], stop[x[-1]]], object)

    def path_emissions(self, x: Array) -> Array:
        return np.array([self.b(n)[j] for n, j in enumerate(x)], object)

    def path_probability(self, x: Array) -> Any:
        probability = self.path_moves(x).prod() * self.path_emissions(x).prod()
        if self.has_own("best-probability"):
            share = self.unaided.path_probability(x) / self.unaided.best_probability()
            if share > EXACT_TIE:  # the student has written this very number as P*
                probability = self._own_or("best-probability", [probability])[0]
        return self._own_or(path_name(x), [probability])[0]

    def log(self, probability: Decimal, base: Base | None) -> Decimal:
        return log(probability, base)

    # The filter, and what follows from it

    @cached_property
    def scaled(self) -> Array:
        """The scaled forward algorithm's columns, each before it is divided by its sum."""
        own = self.own_table("filtered")
        columns = [self.column("forward", 0, None)]
        for n in range(1, len(self.observed)):
            before = overlaid(_normalised(columns[-1]), None if own is None else own[n - 1])
            columns.append(self.column("forward", n, before))
        return np.array(columns, object)

    def filtered(self) -> Array:
        return _normalised(self.scaled if self.has_own("filtered") else self.table("forward"))

    def scale_factors(self) -> Array:
        """c_n = P(Y_n = o_n | the symbols before it)."""
        if self.has_own("filtered"):
            return np.asarray(self.scaled.sum(axis=1))
        totals = self.table("forward").sum(axis=1)
        return np.asarray(totals / np.array([ONE, *totals[:-1]]))

    def belief(self, n: int) -> Array:
        """The filter at time n, as later parts use it. With no observations, it is the start."""
        if not len(self.observed):
            return self.model.initial if self.prior is None else decimals(self.prior)
        return np.asarray(self._own_or("filtered", self.filtered())[n])

    def predicted(self, n: int, ahead: int) -> Array:
        belief = self.belief(n)
        for step in range(1, ahead + 1):
            belief = belief @ self.model.transition
            belief = self._own_or(f"predicted {n + step}|{n}", belief)
        return belief if self.model.end is None else _normalised(belief)

    def emitted(self, belief: Array) -> Array:
        """The distribution of the symbol, from that of its state."""
        return np.asarray(belief @ self.model.emission)

    def fixed_point(self, symbol: int | None) -> Array:
        """The belief that one more step, on which any symbol is seen, leaves as it is."""
        b = 1 if symbol is None else self.model.emission[:, symbol]
        values, vectors = np.linalg.eig((self.model.transition * b).astype(float).T)
        first, *others = np.argsort(-values.real)
        if values[first].real < 1e-12 or np.isclose(values[others], values[first]).any():
            raise InputError("there is no one such distribution: it depends on the start.")
        return decimals(_normalised(vectors[:, first].real).round(12) + 0.0)

    # Smoothing

    @cached_property
    def both(self) -> ForwardBackward:
        alpha, beta = self._held(self.table("forward")), self._held(self.table("backward"))
        b = Likelihoods(Held(self.emissions, EXACT), np.arange(len(self.emissions)))
        return ForwardBackward(self.model, b, alpha, beta)

    def posterior(self) -> Array:
        joint = self.both.joint.array
        gamma = np.asarray(joint / self.L) if self.has_own("likelihood") else _normalised(joint)
        if (pairs := self.own_table("pairs")) is not None:
            for n in np.flatnonzero([any(x is not None for x in row) for row in pairs]):
                gamma[n], gamma[n + 1] = self.xi[n].sum(axis=1), self.xi[n].sum(axis=0)
        return gamma

    def pairs(self) -> Array:
        """ξ as [n, i, j]."""
        xi = self.both.xi
        return xi * (self.both.L.array / self.L) if self.has_own("likelihood") else xi

    @cached_property
    def gamma(self) -> Array:
        """γ, as later parts use it."""
        return self._own_or("posterior", self.posterior())

    @cached_property
    def xi(self) -> Array:
        return self._own_or("pairs", self.pairs())

    # Re-estimation

    def counts(self, x: Array | None) -> Counts:
        """Along the path x, or else expected over all paths."""
        if x is not None:
            return path_counts(self.model, self.observed.values, x)
        return expected_counts(self.model, self.observed.values, self.gamma, self.xi)

    def pooled(self, paths: Paths) -> Counts:
        """The counts of these sequences together."""
        return reduce(Counts.plus, (self.on(k).counts(x) for k, x in paths.items()))

    def ratio(self, table: str, paths: Paths, pseudocount: float) -> Ratio:
        rules = Rules(pseudocounts=dict.fromkeys(Counts._fields, as_decimal(pseudocount)))
        top, bottom = ratios(self.model, self.pooled(paths), rules)[table]
        # The books' formulae use γ as it stands, even where the student's does not sum to 1.
        is_by_own_gamma = (
            paths[min(paths)] is None and self.has_own("posterior") and not pseudocount
        )
        if is_by_own_gamma and table == "initial":
            bottom = np.full_like(bottom, Decimal(len(paths)))
        if is_by_own_gamma and table == "transition":
            last = -1 if self.model.end is None else None
            bottom = np.vstack([self.on(k).gamma[:last] for k in paths]).sum(axis=0)[:, np.newaxis]
        return Ratio(top, bottom)

    def estimate(self, table: str, paths: Paths, pseudocount: float) -> Array:
        """One table of the new model. A row with no counts stays as it was."""
        if table == "emission" and self.given.family:
            data = self.pooled(paths).emission
            return family_table(
                self.given.family.refitted(Weighted(data.x, data.gamma.astype(float)))
            )
        top, bottom = self.ratio(table, paths, pseudocount)
        old = self.model.parameters[table].copy()
        return np.atleast_2d(np.divide(top, bottom, out=old, where=bottom != 0))


def path_name(x: Array) -> str:
    """Under which a student's own probability of this path is kept."""
    return f"path {x.tolist()}"


def overlaid(worked: Array, own: Array | None) -> Array:
    """`worked`, with the student's own number in each place where there is one."""
    if own is None:
        return worked
    own = own.reshape(worked.shape)
    return np.where(each(lambda x: x is None, own).astype(bool), worked, own)


def as_probability(typed: Decimal | None, base: Base | None) -> Decimal | None:
    """What a box holds, if work can carry on from it."""
    if typed is None or typed > 10**6 or (typed < 0 and not base):
        return None
    return antilog(typed, base)


def family_table(family: Family) -> Array:
    """A row for each state, and a column for each parameter."""
    return decimals(np.column_stack(list(family.parameters.values())))


def _normalised(rows: Array) -> Array:
    return np.asarray(rows / rows.sum(axis=-1, keepdims=True))


def _densities(family: Family, observed: Observed, rounding: Rounding | None) -> Array:
    """b_j(o_n), from a formula of a few steps. Rounding inside an exponent counts for more."""
    logs = family.log_table(observed.values)
    if rounding:
        known = np.isfinite(logs) & ~observed.missing[:, np.newaxis]
        exponent = 0 if family.discrete else logs[known].max(initial=-np.inf) - logs
        logs = logs + rounding.direction * np.where(known, 0.003 + 0.01 * exponent, 0)
    return each(lambda logarithm: antilog(as_decimal(logarithm), "e"), logs)
