"""Sets of variables with letters in their indices, and their links as integer arithmetic."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import TypeAlias

from hmmteach.symbolic.claims.solver import both, either, number, term
from hmmteach.symbolic.claims.syntax import Span


@dataclass(frozen=True)
class Without:
    whole: "Region"
    removed: "Region"


Region: TypeAlias = frozenset[Span | Without]  # a set of variables: the union of its parts
Form: TypeAlias = Mapping[Region, int]  # the power of each region's probability


def _spans(region: Region) -> Iterator[Span]:
    for part in region:
        yield from [part] if isinstance(part, Span) else _spans(part.whole | part.removed)


def _has(region: Region, kind: str, time: str) -> str:
    return either(
        sorted(
            f"(<= {term(part.first)} {time} {term(part.last)})"
            if isinstance(part, Span)
            else f"(and {_has(part.whole, kind, time)} (not {_has(part.removed, kind, time)}))"
            for part in region
            if isinstance(part, Without) or part.kind == kind
        )
    )


def stray_link(form: Form, touching: Region | None = None) -> str:
    """A script that asks for a link whose powers in the form do not add up to 0.

    It is either P(Y_cut | X_cut), or P(some Y's, X_next | X_cut). In the second kind cut = −1
    stands for no condition, and `endless` for no X_next. Between the two X's, membership of a
    span can change only at a span's edge, so the edges are the only times that need testing.
    """
    spans = [span for region in [*form, touching or frozenset()] for span in _spans(region)]

    def edges(kind: str) -> list[str]:
        times = {term(i) for s in spans if s.kind == kind for i in (s.first, s.last.plus(1))}
        return ["(+ cut 1)", *sorted(times)]

    def between(time: str) -> str:
        return f"(and (< cut {time}) (or endless (< {time} next)))"

    chosen = {time: f"chosen{k}" for k, time in enumerate(edges("Y"))}  # is Y_time in the link?

    def emission(r: Region) -> str:
        return f"(and {_has(r, 'X', 'cut')} {_has(r, 'Y', 'cut')})"

    def stretch(r: Region) -> str:
        ends = f"(or (= cut (- 1)) {_has(r, 'X', 'cut')}) (or endless {_has(r, 'X', 'next')})"
        uncut = (f"(not (and {between(t)} {_has(r, 'X', t)}))" for t in edges("X"))
        same = (f"(= {y} (and {between(t)} {_has(r, 'Y', t)}))" for t, y in chosen.items())
        return both([ends, *uncut, *same])

    counts = (
        f"(ite (ite emits {emission(r)} {stretch(r)}) {number(n)} 0)" for r, n in form.items()
    )
    facts = [
        f"(distinct 0 (+ 0 {' '.join(counts)}))",
        "(ite emits (<= 0 cut) (and (<= (- 1) cut) (< cut next)))",
        f"(or emits (not endless) {either(chosen.values())})",  # a link is never empty
    ]
    if touching is not None:
        ends = [f"(and (<= 0 cut) {_has(touching, 'X', 'cut')})"]
        ends += [f"(and emits {_has(touching, 'Y', 'cut')})"]
        within = [f"(and (not endless) {_has(touching, 'X', 'next')})"]
        within += [f"(and {y} {_has(touching, 'Y', t)})" for t, y in chosen.items()]
        facts.append(either([*ends, f"(and (not emits) {either(within)})"]))
    flags = "".join(f"(declare-const {f} Bool)" for f in ["emits", "endless", *chosen.values()])
    return f"(declare-const cut Int)(declare-const next Int){flags}(assert {both(facts)})"
