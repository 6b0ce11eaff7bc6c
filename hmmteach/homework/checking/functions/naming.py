"""Finding the mistake behind a function's results.

Many mistakes agree on one input. So the function is run on some further inputs, the probes. A
mistake is named only if making it gives the function's whole result on every probe, and if that is
the wrong result on several of them.
"""

from collections.abc import Callable, Iterator
from decimal import localcontext
from functools import cache, partial
from itertools import combinations
from typing import Any, NamedTuple

import numpy as np

from hmmteach.homework.checking.decimals import FINE
from hmmteach.homework.checking.functions.comparing import RELATIVE, read_parts
from hmmteach.homework.checking.functions.examples import CAN_UNDERFLOW, Example, probes
from hmmteach.homework.checking.functions.forms import TABLES, ReturnForm, forms_of
from hmmteach.homework.checking.functions.running import run
from hmmteach.homework.checking.functions.trial import Function
from hmmteach.homework.checking.mistakes import MISTAKES, Mistake, MistakenPath, mistakes_in
from hmmteach.homework.checking.working import Working
from hmmteach.inputs.numbers import Array

SEVERAL = 3  # the mistake must give a wrong result on at least so many probes
_QUANTITIES: dict[str, Callable[[Working], Any]] = {  # how a working finds each part of a form
    "forward": lambda way: way.table("forward"),
    "backward": lambda way: way.table("backward"),
    "viterbi": lambda way: way.table("viterbi"),
    "likelihood": lambda way: way.likelihood(),
    "log-likelihood": lambda way: way.log(way.likelihood(), "e"),
    "filtered": lambda way: way.filtered(),
    "scale-factors": lambda way: way.scale_factors(),
    "posterior": lambda way: way.posterior(),
    "initial": lambda way: way.estimate("initial", {0: None}, pseudocount=0)[0],
    "transition": lambda way: way.estimate("transition", {0: None}, pseudocount=0),
    "emission": lambda way: way.estimate("emission", {0: None}, pseudocount=0),
}


class Suspect(NamedTuple):
    """A way in which a function can go wrong: a known mistake, or a slip in its layout."""

    result: Callable[[Working], list[Any]]  # the parts that it returns, from the right working
    mistake: str | None = None  # its name in `MISTAKES`
    hint: str = ""  # a sentence that explains a slip


def suspect_behind(function: Function, form: ReturnForm) -> Suspect | None:
    """The way to go wrong that gives the function's results, if there is just one."""
    # Each suspect that still fits, with the number of probes on which it gave a wrong result.
    times_wrong = dict.fromkeys(_suspects(form), 0)
    for probe in probes():
        call = run(function, probe.arguments, form.words)
        if call.fault == "stopped":
            return None
        parts = [] if call.fault else read_parts(form, call.returned)
        is_right = _are_equal(parts, _result_on(probe, _right_way(form)))
        for suspect in list(times_wrong):
            if suspect.mistake and not MISTAKES[suspect.mistake].needs(probe.work):
                continue  # it cannot be made on this probe
            if not _are_equal(parts, _result_on(probe, suspect)):
                del times_wrong[suspect]
            elif not is_right:
                times_wrong[suspect] += 1
    fitting = [suspect for suspect, count in times_wrong.items() if count >= SEVERAL]
    # Several suspects may be forms of one mistake, and then they count as one.
    explanations = {(suspect.mistake, suspect.hint) for suspect in fitting}
    return fitting[0] if len(explanations) == 1 else None


def _are_equal(parts: list[Array | None], others: list[Array]) -> bool:
    """Whether two results have the same shapes and, but for rounding, the same numbers."""
    if len(parts) != len(others):
        return False
    for part, other in zip(parts, others, strict=True):
        if part is None or part.shape != other.shape:
            return False
        if not np.allclose(part, other, rtol=RELATIVE, atol=0):
            return False
    return True


@cache
def _result_on(probe: Example, suspect: Suspect) -> list[Array]:
    with localcontext(FINE):
        return [np.array(part, float) for part in suspect.result(probe.work)]


@cache
def _right_way(form: ReturnForm) -> Suspect:
    """The way that goes wrong nowhere."""
    return Suspect(partial(_result_with_mistake, form, Working, form.parts))


@cache
def _suspects(form: ReturnForm) -> list[Suspect]:
    """Every way to go wrong that is looked for in a function of this form."""
    suspects = list(_mistakes_made_throughout(form))
    if form.algorithm == "posterior":
        suspects += _mistakes_in_beta_alone()
    if form.algorithm == "em":
        suspects += _mistakes_in_some_tables(form)
    suspects += _right_but_in_logarithms(form)
    suspects += _right_but_misplaced(form)
    return suspects


# The known mistakes


def _known_mistakes(*topics: str) -> list[Mistake]:
    # Every mistake that can be made on some probe can be made on the first.
    return mistakes_in(topics, probes()[0].work)


def _mistakes_made_throughout(form: ReturnForm) -> Iterator[Suspect]:
    topics = ["update"] if form.algorithm == "em" else list(form.parts)
    if form.algorithm == "scaled":
        topics.append("forward")
    for mistake in _known_mistakes(*topics):
        if form.algorithm == "scaled" and mistake.name == "normalised-columns":
            continue  # that is the job of the scaled algorithm
        result = partial(_result_with_mistake, form, mistake.working, form.parts)
        yield Suspect(result, mistake.name)


def _mistakes_in_beta_alone() -> Iterator[Suspect]:
    """The ways to get γ from a right α and a wrong β."""
    for mistake in _known_mistakes("backward"):
        if mistake.name == "normalised-columns":
            continue  # any scale of β cancels in a right posterior
        for divisor in ("L", "sums"):
            yield Suspect(partial(_gamma_from_wrong_beta, mistake.working, divisor), mistake.name)


def _mistakes_in_some_tables(form: ReturnForm) -> Iterator[Suspect]:
    """The ways to get one or two tables of an EM step wrong, and the others right."""
    for tables in [*combinations(TABLES, 1), *combinations(TABLES, 2)]:
        topics = [f"update:{table}" for table in tables]
        for mistake in _known_mistakes(topics[0]):
            if mistake.topics.issuperset(topics):
                result = partial(_result_with_mistake, form, mistake.working, tables)
                yield Suspect(result, mistake.name)


def _result_with_mistake(
    form: ReturnForm, mistake: type[Working], wrong_parts: tuple[str, ...], work: Working
) -> list[Any]:
    """The parts of a result, where the mistake is made in `wrong_parts` and the rest are right."""
    mistaken = work.making(mistake)
    if form.name == "path":
        return [_path_found_by(mistaken)]
    return [_QUANTITIES[name](mistaken if name in wrong_parts else work) for name in form.parts]


def _path_found_by(way: Working) -> list[int]:
    """The path that this way of working takes for the best one."""
    if isinstance(way, MistakenPath):
        return list(way.scores().argmax(axis=1))
    *earlier_columns, last_column = way.table("viterbi")
    path = [int(last_column.argmax())]
    for column in reversed(earlier_columns):
        terms = column * way.model.transition[:, path[0]]
        path.insert(0, int(terms.argmax()))
    return path


def _gamma_from_wrong_beta(mistake: type[Working], divisor: str, work: Working) -> list[Any]:
    """α · β with the mistake made in β, divided by the true "L" or else by its own "sums"."""
    joint = work.table("forward") * work.making(mistake).table("backward")
    if divisor == "L":
        return [joint / work.L]
    return [joint / joint.sum(axis=1, keepdims=True)]


# The right numbers, returned in the wrong way


def _right_but_in_logarithms(form: ReturnForm) -> Iterator[Suspect]:
    """The ways to return logarithms of the right numbers, or a logarithm to another base."""
    if form.parts[0] in CAN_UNDERFLOW:
        for base, log in (("e", np.log), ("2", np.log2), ("10", np.log10)):
            hint = f"Your function returns the logarithms (to base {base}) of the right numbers."
            yield _right_but_changed(form, lambda x, log=log: [log(x)], "other-form", hint)
    if form.parts == ("log-likelihood",):
        yield _right_but_changed(form, lambda x: [x / np.log(2)], mistake="wrong-base")


def _right_but_misplaced(form: ReturnForm) -> Iterator[Suspect]:
    """The ways to return the right numbers in another form or another order."""
    for other in forms_of(form.algorithm):
        if other != form and len(other.parts) <= len(form.parts):
            yield _right_way(other)._replace(hint=f"Your function returns {other.words} instead.")
    if len(form.parts) == 2:
        hint = "Your two results are right, but they are in the other order."
        yield _right_but_changed(form, lambda first, second: [second, first], hint=hint)
    elif form.name == "table":
        hint = "Your table is right, but transposed: it has one column for each time."
        yield _right_but_changed(form, lambda table: [table.T], hint=hint)
        hint = "Your table is right, but its times are in reverse order."
        yield _right_but_changed(form, lambda table: [table[::-1]], hint=hint)
        hint = "Your function returns the numbers for only one time. Keep those for every time."
        yield _right_but_changed(form, lambda table: [table[0]], hint=hint)
        yield _right_but_changed(form, lambda table: [table[-1]], hint=hint)
    elif form.name == "path":
        hint = "Your path is right, but its times are in reverse order."
        yield _right_but_changed(form, lambda path: [path[::-1]], hint=hint)


def _right_but_changed(
    form: ReturnForm, change: Callable[..., list[Array]], mistake: str | None = None, hint: str = ""
) -> Suspect:
    """The suspect that finds the right parts, and returns `change(*parts)`."""

    def result(work: Working) -> list[Array]:
        parts = [np.array(part, float) for part in _right_way(form).result(work)]
        return change(*parts)

    return Suspect(result, mistake, hint)
