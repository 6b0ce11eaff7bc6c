"""Asking z3 for a link that does not cancel, at any values of the indices.

`factors` says what a link is. z3 describes one with these unknowns:

cut      the time of the state that the link is conditional on, or −1 if there is none
emits    true if the link is the emission P(Y_cut | X_cut). Otherwise it is a *stretch*,
         P(some Y's, X_next | X_cut), whose Y's lie between the two states
next     the time of the state that ends a stretch
endless  true if no state ends the stretch
chosenK  true if the stretch has the Y at the K-th of the times that are tested

Whether a set has a variable can change only where one of its runs starts or ends. So those times,
and the time just after `cut`, are the only ones that need testing.
"""

import itertools
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import TypeAlias

from hmmteach.symbolic.claims.solver import smt_all, smt_any, smt_index, smt_number
from hmmteach.symbolic.claims.syntax import VariableRun


@dataclass(frozen=True)
class SetDifference:
    """The variables of one set that are not in another."""

    whole: "SymbolicSet"
    removed: "SymbolicSet"


# A set of variables that depends on the index letters. It is the union of its parts.
SymbolicSet: TypeAlias = frozenset[VariableRun | SetDifference]
JointForm: TypeAlias = Mapping[SymbolicSet, int]  # the power of each set's joint probability


def uncancelled_link_script(form: JointForm, touching: SymbolicSet | None = None) -> str:
    """An SMT-LIB script that asks for a link whose powers in the form do not add up to 0.

    If `touching` is given, the link must also have one of those variables.
    """
    runs = list(_runs_in_sets([*form, touching or frozenset()]))
    state_times = _times_to_test(runs, "X")
    symbol_flags = {time: f"chosen{k}" for k, time in enumerate(_times_to_test(runs, "Y"))}

    powers = []
    for variables, power in form.items():
        has_stretch = _has_stretch(variables, state_times, symbol_flags)
        has_link = f"(ite emits {_has_emission(variables)} {has_stretch})"
        powers.append(f"(ite {has_link} {smt_number(power)} 0)")
    facts = [
        f"(distinct 0 (+ 0 {' '.join(powers)}))",
        "(ite emits (<= 0 cut) (and (<= (- 1) cut) (< cut next)))",
        f"(or emits (not endless) {smt_any(symbol_flags.values())})",  # a link is never empty
    ]
    if touching is not None:
        facts.append(_link_touches(touching, symbol_flags))

    flags = ["emits", "endless", *symbol_flags.values()]
    declarations = "(declare-const cut Int)(declare-const next Int)"
    declarations += "".join(f"(declare-const {flag} Bool)" for flag in flags)
    return f"{declarations}(assert {smt_all(facts)})"


def _runs_in_sets(sets: Iterable[SymbolicSet]) -> Iterator[VariableRun]:
    """Every run that these sets are built from, including the removed ones."""
    for part in itertools.chain(*sets):
        if isinstance(part, VariableRun):
            yield part
        else:
            yield from _runs_in_sets([part.whole, part.removed])


def _times_to_test(runs: list[VariableRun], kind: str) -> list[str]:
    """The time after `cut`, and each time at which a run of this kind starts or has just ended."""
    times = set()
    for run in runs:
        if run.kind == kind:
            times |= {smt_index(run.first), smt_index(run.last.plus(1))}
    return ["(+ cut 1)", *sorted(times)]


def _has(variables: SymbolicSet, kind: str, time: str) -> str:
    """The formula that a set has the variable of this kind at this time."""
    in_parts = []
    for part in variables:
        if isinstance(part, SetDifference):
            in_whole = _has(part.whole, kind, time)
            in_removed = _has(part.removed, kind, time)
            in_parts.append(f"(and {in_whole} (not {in_removed}))")
        elif part.kind == kind:
            in_parts.append(f"(<= {smt_index(part.first)} {time} {smt_index(part.last)})")
    return smt_any(sorted(in_parts))  # sorted, so that z3 gets the same script on every run


def _is_within_stretch(time: str) -> str:
    """The formula that a time lies strictly between the stretch's two states."""
    return f"(and (< cut {time}) (or endless (< {time} next)))"


def _has_emission(variables: SymbolicSet) -> str:
    """The formula that the set's joint probability has the link P(Y_cut | X_cut)."""
    return f"(and {_has(variables, 'X', 'cut')} {_has(variables, 'Y', 'cut')})"


def _has_stretch(
    variables: SymbolicSet, state_times: list[str], symbol_flags: dict[str, str]
) -> str:
    """The formula that the set's joint probability has the stretch as one of its links.

    The set must have the states at both ends, no state between them, and just the chosen Y's.
    """
    facts = [
        f"(or (= cut (- 1)) {_has(variables, 'X', 'cut')})",
        f"(or endless {_has(variables, 'X', 'next')})",
    ]
    for time in state_times:
        facts.append(f"(not (and {_is_within_stretch(time)} {_has(variables, 'X', time)}))")
    for time, flag in symbol_flags.items():
        facts.append(f"(= {flag} (and {_is_within_stretch(time)} {_has(variables, 'Y', time)}))")
    return smt_all(facts)


def _link_touches(variables: SymbolicSet, symbol_flags: dict[str, str]) -> str:
    """The formula that the link has at least one of these variables."""
    in_condition = f"(and (<= 0 cut) {_has(variables, 'X', 'cut')})"
    in_emission = f"(and emits {_has(variables, 'Y', 'cut')})"
    in_stretch = [f"(and (not endless) {_has(variables, 'X', 'next')})"]
    for time, flag in symbol_flags.items():
        in_stretch.append(f"(and {flag} {_has(variables, 'Y', time)})")
    return smt_any([in_condition, in_emission, f"(and (not emits) {smt_any(in_stretch)})"])
