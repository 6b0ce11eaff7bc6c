"""The M step: each new probability is a count over the total of its row."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from fractions import Fraction
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from hmmteach.core.counts import Counts
from hmmteach.core.errors import InputError
from hmmteach.core.model import HMM
from hmmteach.core.numbers import Array, Number, exact

Pseudocounts: TypeAlias = float | str | Fraction | Mapping[str, Any]


class Ratio(NamedTuple):
    """The re-estimate of one table is numerator / denominator, which broadcast together."""

    numerator: Array
    denominator: Array


@dataclass(frozen=True)
class Rules:
    """Which tables training leaves alone, and what it adds to the counts of the others."""

    fixed: frozenset[str]
    pseudocounts: Mapping[str, Number]

    @classmethod
    def checked(cls, fixed: Collection[str] = (), pseudocounts: Pseudocounts = 0) -> "Rules":
        names = {fixed} if isinstance(fixed, str) else set(fixed or ())
        if not isinstance(pseudocounts, Mapping):
            pseudocounts = dict.fromkeys(Counts._fields, pseudocounts)
        for name in {*names, *pseudocounts} - {*Counts._fields}:
            raise InputError(f"{name!r} is not a table: choose from {', '.join(Counts._fields)}.")
        if "transition" in names:
            names.add("end")  # it is whatever each row leaves over
        added = {name: exact(count) for name, count in pseudocounts.items()}
        for name, count in added.items():
            if count < 0:
                raise InputError(f"The pseudocount for {name} is {count}; it cannot be negative.")
        return cls(frozenset(names), {n: c for n, c in added.items() if c and n not in names})

    def log_prior(self, model: HMM) -> float:
        """Σ pseudocount · ln(parameter): with ln L, what EM with pseudocounts really climbs."""
        return sum(
            float(self.pseudocounts[name]) * float(np.log(table[table > 0]).sum())
            for name, table in model.as_floats().parameters.items()
            if name in self.pseudocounts
        )


def ratios(model: HMM, counts: Counts, rules: Rules) -> dict[str, Ratio]:
    """The numerator and denominator of each table that is not fixed."""
    c = counts._asdict()
    for name, table in model.parameters.items():
        if added := rules.pseudocounts.get(name):
            # A zero is part of the model's topology, so it gets no pseudocount.
            c[name] = c[name] + (table != 0) * (float(added) if model.kind == "float" else added)
    ends_too = model.end is not None and "end" not in rules.fixed
    departures = c["transition"].sum(axis=1) + (c["end"] if ends_too else 0)
    if model.end is not None and not ends_too:
        c["transition"] = c["transition"] * (1 - model.end[:, np.newaxis])
    totals = {
        "initial": c["initial"].sum(keepdims=True),
        "transition": departures[:, np.newaxis],
        "emission": c["emission"].sum(axis=1, keepdims=True),
        "end": departures,
    }
    free = (name for name in model.parameters if name not in rules.fixed)
    return {name: Ratio(c[name], totals[name]) for name in free}


def reestimated(model: HMM, estimates: Mapping[str, Ratio]) -> HMM:
    """Divide out each ratio. A row with no counts has nothing to learn from, and stays."""
    return model.with_valid_tables(
        {
            name: np.divide(top, bottom, out=model.parameters[name].copy(), where=bottom != 0)
            for name, (top, bottom) in estimates.items()
        }
    )


def uncounted_rows(model: HMM, estimates: Mapping[str, Ratio]) -> list[tuple[str, str]]:
    """The table and a description of each row that `reestimated` leaves as it was."""
    reasons = {"transition": "is never left", "emission": "is never seen to emit"}
    return [
        (name, f"State {model.states[j]!r} {reason}")
        for name, reason in reasons.items()
        if name in estimates
        for j in np.flatnonzero(estimates[name].denominator == 0)
    ]
