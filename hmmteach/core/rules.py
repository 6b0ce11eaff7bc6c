"""The ways to steer EM: tables that stay fixed, pseudocounts, and a stationary start."""

import reprlib
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, field
from fractions import Fraction
from typing import Any, Literal, TypeAlias

import numpy as np

from hmmteach.core.chain import OUTSIDE, Chain, joined
from hmmteach.core.counts import Counts, Ratio
from hmmteach.core.model import HMM
from hmmteach.errors import InputError
from hmmteach.inputs.numbers import Array, Number, exact
from hmmteach.inputs.probabilities import TABLES

Pseudocounts: TypeAlias = float | str | Fraction | Mapping[str, Any]
Initial: TypeAlias = Literal["free", "stationary"]


@dataclass(frozen=True)
class Rules:
    """Which tables training leaves alone, and what it adds to the counts of the others."""

    fixed: frozenset[str] = frozenset()
    pseudocounts: Mapping[str, Number] = field(default_factory=dict)
    stationary: bool = False  # π is not learnt, but is the stationary distribution of A

    @classmethod
    def checked(
        cls, fixed: Collection[str] = (), pseudocounts: Pseudocounts = 0, initial: Initial = "free"
    ) -> "Rules":
        """From the options as a user gives them: one name or several, one number or a dict."""
        if isinstance(pseudocounts, int) and pseudocounts == 0:
            pseudocounts = {}
        elif not isinstance(pseudocounts, Mapping):
            pseudocounts = dict.fromkeys(TABLES, pseudocounts)
        if isinstance(fixed, str) or not isinstance(fixed, Iterable):
            fixed = [fixed]
        names = {str(name) for name in fixed if name is not None}
        for name in [*names, *pseudocounts]:
            if name not in TABLES:
                raise InputError(f"{name!r} is not a table: choose from {', '.join(TABLES)}.")
        if "transition" in names:
            names.add("end")  # it is whatever each row leaves over
        added = {name: _pseudocount(name, count) for name, count in pseudocounts.items()}
        in_use = {name: count for name, count in added.items() if count and name not in names}
        return cls(frozenset(names), in_use, _is_stationary(initial, names))

    def adjusted(self, model: HMM, counts: Counts) -> Counts:
        """The counts that the M step divides. With no rules, they are the counts themselves."""
        if self.pseudocounts:
            counts = self._with_pseudocounts(counts, model)
        if self.fixed:
            counts = self._keeping_fixed_moves(counts, model.chain)
        return counts

    def fixed_moves(self, chain: Chain) -> Array:
        """True for each entry of `chain.moves` that training leaves alone.

        A begin state's row says how a path starts, so it is fixed with "initial". In the same way,
        the moves to an end state are fixed with "end".
        """
        size = len(chain.states) + 1
        fixed = np.zeros((size, size), bool)
        if "transition" in self.fixed:
            fixed[:-1] = True  # every row but that of the start
        if "initial" in self.fixed:
            fixed[[*chain.begins, OUTSIDE]] = True
        if "end" in self.fixed:
            fixed[:-1, [*chain.ends, OUTSIDE]] = True
        return fixed

    def may_change_moves_from(self, chain: Chain, i: int) -> bool:
        """Does state i lead to any state by a move that is not fixed?"""
        if not chain.silent:
            return "transition" not in self.fixed
        is_free = ~self.fixed_moves(chain)[i, :-1]
        return bool((chain.transition[i, is_free] != 0).any())

    def log_prior(self, model: HMM) -> float:
        """Σ pseudocount · ln(parameter): with ln L, what EM with pseudocounts really climbs."""
        if not self.pseudocounts:
            return 0.0
        total = 0.0
        for name, added in self._added(model, in_floats=True).items():
            table = model.parameters[name]
            logs = np.log(np.where(table > 0, table, 1))  # a zero gets no pseudocount
            total += float((added * logs).sum())
        return total

    def _added(self, model: HMM, in_floats: bool) -> dict[str, Any]:
        """For each table that gets pseudocounts, one number for all its entries, or a table.

        As in `fixed_moves`, a begin state's row goes with "initial", and the moves to an end state
        with "end". If that name has no pseudocount, they keep the one for "transition".
        """
        given = self.pseudocounts
        if in_floats:
            given = {name: float(count) for name, count in given.items()}
        added = {name: count for name, count in given.items() if name in model.parameters}
        chain = model.chain
        if chain.silent and ("initial" in given or "end" in given):
            dtype = float if in_floats else object
            of_moves = np.full(chain.transition.shape, given.get("transition", 0), dtype)
            if "end" in given:
                of_moves[:, chain.ends] = given["end"]
            if "initial" in given:
                of_moves[chain.begins] = given["initial"]
            added["transition"] = of_moves
        return added

    def _with_pseudocounts(self, counts: Counts, model: HMM) -> Counts:
        """A zero is part of the model's topology, so it gets no pseudocount."""
        by_name = counts._asdict()
        in_floats = counts.initial.dtype != object
        for name, added in self._added(model, in_floats).items():
            table = model.parameters[name]
            by_name[name] = np.where(table != 0, by_name[name] + added, by_name[name])
        return Counts(**by_name)

    def _keeping_fixed_moves(self, counts: Counts, chain: Chain) -> Counts:
        """Give each fixed move the count that, divided by its row's total, leaves it as it is."""
        if chain.end is None and not chain.silent:
            return counts  # only whole tables are fixed, and the M step skips those
        moves, fixed = chain.moves, self.fixed_moves(chain)
        end = counts.end * 0 if chain.end is None else counts.end
        uses = joined(counts.initial, counts.transition, end)
        # In each row, the moves that are not fixed must fill `free_share` of the probability. So
        # the row's total is their count divided by that share.
        free_uses = np.where(fixed, uses * 0, uses).sum(axis=1)
        free_share = np.where(fixed, moves * 0, moves).sum(axis=1)
        totals = Ratio(free_uses, free_share).divided(otherwise=free_uses * 0)
        uses = np.where(fixed, moves * totals[:, np.newaxis], uses)
        return Counts(uses[OUTSIDE, :-1], uses[:-1, :-1], counts.emission, uses[:-1, OUTSIDE])


def _pseudocount(name: str, given: Any) -> Number:
    try:
        count = exact(given)
    except InputError as error:
        raise InputError(f"pseudocounts: {error}.") from None
    if count < 0:
        raise InputError(f"The pseudocount for {name} is {count}; it cannot be negative.")
    return count


def _is_stationary(initial: Any, fixed: Collection[str]) -> bool:
    word = initial.strip().lower() if isinstance(initial, str) else None
    if word not in ("free", "stationary"):
        raise InputError(f'initial must be "free" or "stationary", not {reprlib.repr(initial)}.')
    if word == "stationary" and "initial" in fixed:
        raise InputError('initial="stationary" follows the transitions, so it cannot be fixed.')
    return word == "stationary"
