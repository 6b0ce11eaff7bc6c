"""Finding the mistake behind a function's output.

Many mistakes agree on one input. So a mistake is named only if making it gives the function's whole
output on every probe, and if that is the wrong output on several of them.
"""

from collections.abc import Callable, Iterator
from decimal import localcontext
from functools import cache, partial
from itertools import combinations
from typing import Any, NamedTuple

import numpy as np

from hmmteach.homework.checking.decimals import FINE
from hmmteach.homework.checking.functions.comparing import RELATIVE, read_parts
from hmmteach.homework.checking.functions.examples import STEPS, Example, probes
from hmmteach.homework.checking.functions.forms import TABLES, Form, forms_of
from hmmteach.homework.checking.functions.running import run
from hmmteach.homework.checking.functions.trial import Function
from hmmteach.homework.checking.mistakes import MISTAKES, MistakenPath, mistakes_in
from hmmteach.homework.checking.working import Working
from hmmteach.inputs.numbers import Array

SEVERAL = 3  # probes on which the mistake must show
_QUANTITIES: dict[str, Callable[[Any], Any]] = {
    "forward": lambda way: way.table("forward"),
    "backward": lambda way: way.table("backward"),
    "viterbi": lambda way: way.table("viterbi"),
    "likelihood": lambda way: way.likelihood(),
    "log-likelihood": lambda way: way.log(way.likelihood(), "e"),
    "filtered": lambda way: way.filtered(),
    "scale-factors": lambda way: way.scale_factors(),
    "posterior": lambda way: way.posterior(),
    "initial": lambda way: way.estimate("initial", {0: None}, 0)[0],
    "transition": lambda way: way.estimate("transition", {0: None}, 0),
    "emission": lambda way: way.estimate("emission", {0: None}, 0),
}


class Suspect(NamedTuple):
    """A way to go wrong, and the `output` that it gives.

    It is either a `mistake` of the catalogue, or a slip in the layout, which the `hint` explains.
    """

    output: Callable[[Working], list[Any]]
    mistake: str | None = None
    hint: str = ""


def suspect_behind(function: Function, form: Form) -> Suspect | None:
    """The one way to go wrong that gives the function's outputs, if there is just one."""
    shown = dict.fromkeys(_suspects(form), 0)  # on how many probes each gives a wrong output
    for probe in probes():
        outcome = run(function, probe.arguments, form.words)
        if outcome.fault == "stopped":
            return None
        parts = [] if outcome.fault else read_parts(form, outcome.returned)
        is_right = _same(parts, _output(_right(form), probe))
        for suspect in list(shown):
            if suspect.mistake and not MISTAKES[suspect.mistake].needs(probe.work):
                continue
            if _same(parts, _output(suspect, probe)):
                shown[suspect] += not is_right
            else:
                del shown[suspect]
    fitting = [suspect for suspect, count in shown.items() if count >= SEVERAL]
    is_one = len({(suspect.mistake, suspect.hint) for suspect in fitting}) == 1
    return fitting[0] if is_one else None


def _same(parts: list[Array | None], others: list[Array]) -> bool:
    return len(parts) == len(others) and all(
        part is not None and part.shape == other.shape and np.allclose(part, other, RELATIVE, 0)
        for part, other in zip(parts, others, strict=True)
    )


@cache
def _output(suspect: Suspect, probe: Example) -> list[Array]:
    with localcontext(FINE):
        return [np.array(part, float) for part in suspect.output(probe.work)]


@cache
def _right(form: Form) -> Suspect:
    return Suspect(partial(_worked, form, Working, form.parts))


def _worked(form: Form, kind: type[Working], spoilt: tuple[str, ...], work: Working) -> list[Any]:
    """The output, with a kind of mistake made in the `spoilt` parts of it."""
    way = work.making(kind)
    if form.name == "path":
        if isinstance(way, MistakenPath):
            return [way.scores().argmax(axis=1)]
        return [_backtracked(way)]
    return [_QUANTITIES[name](way if name in spoilt else work) for name in form.parts]


def _backtracked(way: Working) -> list[int]:
    *earlier, last = way.table("viterbi")
    path = [int(last.argmax())]
    for column in reversed(earlier):
        path.insert(0, int((column * way.model.transition[:, path[0]]).argmax()))
    return path


@cache
def _suspects(form: Form) -> list[Suspect]:
    return [*_mistakes(form), *_other_forms(form), *_layouts(form)]


def _mistakes(form: Form) -> Iterator[Suspect]:
    """Those of the catalogue, made everywhere, or in only one of the places where they can be."""
    work = probes()[0].work  # which allows every mistake that any probe does
    topics = ["update"] if form.algorithm == "em" else list(form.parts)
    if form.algorithm == "scaled":
        topics.append("forward")
    for mistake in mistakes_in(topics, work):
        if (form.algorithm, mistake.name) != ("scaled", "normalised-columns"):  # which is its job
            yield Suspect(partial(_worked, form, mistake.working, form.parts), mistake.name)
    if form.algorithm == "posterior":
        for mistake in mistakes_in(["backward"], work):
            if mistake.working.kept is Working.kept:  # any scale of β cancels in a right posterior
                for divisor in ("L", "sums"):
                    yield Suspect(partial(_wrong_beta, mistake.working, divisor), mistake.name)
    if form.algorithm == "em":
        for spoilt in (*combinations(TABLES, 1), *combinations(TABLES, 2)):
            for mistake in mistakes_in([f"update:{spoilt[0]}"], work):
                if f"update:{spoilt[-1]}" in mistake.topics:
                    yield Suspect(partial(_worked, form, mistake.working, spoilt), mistake.name)


def _wrong_beta(kind: type[Working], divisor: str, work: Working) -> list[Any]:
    """γ from a right α and a wrong β."""
    joint = work.table("forward") * work.making(kind).table("backward")
    return [joint / (work.L if divisor == "L" else joint.sum(axis=1, keepdims=True))]


def _other_forms(form: Form) -> Iterator[Suspect]:
    """Right numbers, as logarithms or to another base."""
    if form.parts[0] in (*STEPS, "likelihood"):
        for base, log in (("e", np.log), ("2", np.log2), ("10", np.log10)):
            hint = f"Your function returns the logarithms (to base {base}) of the right numbers."
            yield _from_the_right(form, lambda x, log=log: [log(x)], "other-form", hint)
    if form.parts == ("log-likelihood",):
        yield _from_the_right(form, lambda x: [x / np.log(2)], mistake="wrong-base")


def _layouts(form: Form) -> Iterator[Suspect]:
    """Right numbers, in the wrong places."""
    for other in forms_of(form.algorithm):
        if other != form and len(other.parts) <= len(form.parts):
            yield _right(other)._replace(hint=f"Your function returns {other.words} instead.")
    if len(form.parts) == 2:
        hint = "Your two results are right, but they are in the other order."
        yield _from_the_right(form, lambda first, second: [second, first], hint=hint)
    elif form.name == "table":
        hint = "Your table is right, but transposed: it has one column for each time."
        yield _from_the_right(form, lambda x: [x.T], hint=hint)
        hint = "Your table is right, but its times are in reverse order."
        yield _from_the_right(form, lambda x: [x[::-1]], hint=hint)
        hint = "Your function returns the numbers for only one time. Keep those for every time."
        yield _from_the_right(form, lambda x: [x[0]], hint=hint)
        yield _from_the_right(form, lambda x: [x[-1]], hint=hint)
    elif form.name == "path":
        hint = "Your path is right, but its times are in reverse order."
        yield _from_the_right(form, lambda x: [x[::-1]], hint=hint)


def _from_the_right(
    form: Form, change: Callable[..., list[Array]], mistake: str | None = None, hint: str = ""
) -> Suspect:
    def output(work: Working) -> list[Array]:
        return change(*(np.array(part, float) for part in _right(form).output(work)))

    return Suspect(output, mistake, hint)
