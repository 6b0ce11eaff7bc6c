"""Trying a student's own function, in their own kernel, and saying where it first goes wrong."""

import ast
import dis
import inspect
import itertools
import math
import random
import sys
import textwrap
import traceback
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from decimal import Decimal, localcontext
from functools import partial
from typing import Any, Literal, TypeAlias, cast

import numpy as np

from hmmteach import scoring
from hmmteach.core import (
    HMM,
    Algorithm,
    backward_steps,
    forward_steps,
    held_path_probability,
    viterbi_steps,
)
from hmmteach.displayable import Displayable
from hmmteach.errors import InputError
from hmmteach.homework.checking.decimals import FINE, written
from hmmteach.homework.checking.grids import Grid
from hmmteach.homework.checking.mistakes import MISTAKES, mistakes_in
from hmmteach.homework.checking.numbers import check_numbers
from hmmteach.homework.checking.paths import check_best_path
from hmmteach.homework.checking.tolerance import Precision, Tolerance
from hmmteach.homework.checking.trellis import check_trellis, trellis_grid
from hmmteach.homework.checking.verdict import number_entries
from hmmteach.homework.checking.working import Working
from hmmteach.inputs.arguments import checked_model
from hmmteach.inputs.numbers import Array
from hmmteach.inputs.observations import Observations, Observed
from hmmteach.notation import get_notation, written_cell
from hmmteach.notation.letters import as_text
from hmmteach.notation.numerals import figures, from_log
from hmmteach.sampling import sample
from hmmteach.training.baum_welch import em_steps

Fault: TypeAlias = Literal[
    "skeleton", "exception", "no return", "changed input", "shape", "underflow", "wrong"
]
Function: TypeAlias = Callable[..., Any]

RETURNS = {
    "sample": "(states, observations), as indices",
    "forward": "α as [n][j], or the likelihood",
    "backward": "β as [n][j]",
    "posterior": "γ as [n][j]",
    "viterbi": "the best path as state indices, or δ as [n][j]",
    "em": "the new (initial, transition, emission)",
    "scaled": "ln L, or (the scaled α as [n][j], the scale factors)",
}
ARGUMENTS = ("initial", "transition", "emission", "observations")
DIAGNOSED = 200  # observations, beyond which no mistake is looked for
SAMPLES = 1_000  # of each model
_STEPS = {"forward": forward_steps, "backward": backward_steps, "viterbi": viterbi_steps}
_SMALLEST = math.log(sys.float_info.min)
_SKELETON = (
    "is still the skeleton. Put your own code in place of each `...`, run that cell again, "
    "and then this one."
)
_ADVICE = {
    IndexError: "An index is past the end. The states and times count from 0, and the emission "
    "is indexed as emission[state, symbol].",
    NameError: "Check the spelling, and that you have run the cell that defines it.",
    ValueError: "If two shapes do not fit, print each .shape: there are J states and K symbols.",
    TypeError: "An array is indexed with square brackets, and numpy's sum and max take a list.",
    ZeroDivisionError: "A sum that you divide by is 0.",
}


@dataclass(frozen=True, eq=False)
class Trial(Displayable):
    """How a function did. If it failed, the model and observations are the smallest that did."""

    algorithm: str
    passed: int
    model: HMM | None = None
    observations: tuple[int, ...] = ()
    returned: Any = None
    expected: Any = None
    error: str | None = None  # why there is nothing to compare, as a sentence
    mistake: str | None = None
    fault: Fault | None = None
    first_wrong: tuple[Any, ...] = ()  # its indices, after the table's name if there are several
    detail: str = ""  # that number, and how the right one is made

    @property
    def correct(self) -> bool:
        return self.fault is None

    @property
    def message(self) -> str:
        """All that there is to say, as plain text."""
        if self.correct:
            return "Your function agrees with the course's."
        return self.error or self.detail + (
            f" {MISTAKES[self.mistake].title}." if self.mistake else ""
        )

    def __bool__(self) -> bool:
        return self.correct

    def __repr__(self) -> str:
        return f"Trial({self.algorithm!r}, correct={self.correct}, {self.message!r})"


def check_function(
    function: Function,
    algorithm: str,
    model: HMM | None = None,
    observations: Observations | None = None,
) -> Trial:
    """Test `function(initial, transition, emission, observations)` against the core.

    It is given numpy arrays, with states and symbols numbered from 0: ever larger ones, and then
    any `model` and `observations`. `RETURNS` says what it must return for each algorithm. For
    "sample" it takes `length` and a numpy Generator `rng` in place of the observations.
    """
    if not isinstance(algorithm, str) or algorithm not in RETURNS:
        raise InputError(f"{algorithm!r} is not one of {', '.join(RETURNS)}.")
    if not callable(function):
        raise InputError("Give the function itself, by its name, with no brackets after it.")
    if (model is None) != (observations is None) and algorithm != "sample":
        raise InputError("Give a model together with its observations.")
    inputs = itertools.chain(_inputs(algorithm), [(model, observations)] if model else [])
    for passed, (example, o) in enumerate(inputs):
        if not (trial := try_function(function, algorithm, example, o)):
            return replace(trial, passed=passed, mistake=_confirmed(trial, function))
    return Trial(algorithm, (passed + 1) * (SAMPLES if algorithm == "sample" else 1))


def _confirmed(trial: Trial, function: Function) -> str | None:
    """Several mistakes agree on a tiny input, so a larger one decides."""
    if trial.fault != "wrong" or trial.algorithm == "sample":
        return trial.mistake
    a, b = [[6, 3, 1], [2, 1, 7], [4, 5, 1]], [[7, 2, 1], [1, 5, 4], [3, 1, 6]]
    model = HMM([5, 2, 3], a, b, row_sums="normalise")
    larger = try_function(function, trial.algorithm, model, [2, 0, 1])
    return larger.mistake if larger.fault == "wrong" else trial.mistake


def try_function(function: Function, algorithm: str, model: HMM, observations: Any) -> Trial:
    """The same on one input."""
    if checked_model(model).family or model.end is not None:
        what = "a family's emissions" if model.family else "end probabilities"
        raise InputError(f"The function is given three tables, which cannot hold {what}.")
    is_sampler = algorithm == "sample"
    trial = (
        _try_sampler(function, model)
        if is_sampler
        else _try(function, algorithm, model, observations)
    )
    if trial or (unfinished := next(filter(_has_gaps, _with_helpers(function)), None)) is None:
        return trial
    subject = "This" if unfinished is function else f"`{unfinished.__name__}`, which this calls,"
    return replace(trial, fault="skeleton", error=f"{subject} {_SKELETON}")


def _with_helpers(function: Function) -> list[Function]:
    """It, and the student's other functions that it names."""
    found = [function]
    for known in found:
        names = getattr(getattr(known, "__code__", None), "co_names", ())
        for other in map(getattr(known, "__globals__", {}).get, names):
            if inspect.isfunction(other) and other.__module__ == function.__module__:
                found += [other] * (other not in found)
    return found


def _try(function: Function, algorithm: str, model: HMM, observations: Observations) -> Trial:
    observed = model.observe(observations)
    trial = Trial(algorithm, 0, model, tuple(observed.values.tolist()))
    tables = _tables(model)
    if observed.missing.any():  # a further symbol, which every state is sure to emit
        tables[2] = model.as_floats().emitting.T.copy()
    trial = _called(trial, function, [*tables, observed.values.astype(int)])
    if trial.fault:
        return trial
    with localcontext(FINE):
        return _compared(trial, model, observed)


def _tables(model: HMM) -> list[Array]:
    return [getattr(model, name).astype(float) for name in ARGUMENTS[:3]]


def _inputs(algorithm: str) -> Iterator[tuple[HMM, Any]]:
    """Shortest first. The models are lopsided, since symmetry hides swapped indices."""
    if algorithm == "sample":
        # The columns of this A sum to 1 too, so that taking one for a row does not raise.
        a = [[0.1, 0.7, 0.2], [0.2, 0.1, 0.7], [0.7, 0.2, 0.1]]
        yield HMM([0.7, 0.2, 0.1], a, [[0.9, 0.1], [0.5, 0.5], [0.1, 0.9]]), None
        yield HMM([0.2, 0.8], [[0.9, 0.1], [0.4, 0.6]], [[0.7, 0.3, 0], [0.1, 0.2, 0.7]]), None
        return
    rng = random.Random(0)

    def row(size: int) -> list[int]:
        cuts = [0, *sorted(rng.sample(range(1, 10), size - 1)), 10]
        return [high - low for low, high in itertools.pairwise(cuts)]

    for length in (*range(2 if algorithm == "em" else 1, 6), 8, 12):
        for J, K, _ in itertools.product((2, 3, 4), (2, 3), range(6 if length < 6 else 1)):
            tables = row(J), [row(J) for _ in range(J)], [row(K) for _ in range(J)]
            o = tuple(rng.randrange(K) for _ in range(length))
            yield (model := HMM(*tables, row_sums="normalise")), o
    if algorithm == "scaled":
        yield model, sample(model, 3_000, seed=0).observations


def _called(trial: Trial, function: Function, arguments: list[Any]) -> Trial:
    """With what the function returned, or with what went wrong before that could be compared."""
    given = [x.copy() if isinstance(x, np.ndarray) else x for x in arguments]
    try:
        with np.errstate(all="ignore"):
            returned = function(*given)
    except NotImplementedError:
        return replace(trial, fault="skeleton", error=f"This {_SKELETON}")
    except Exception as error:
        code = getattr(function, "__code__", None)
        return replace(trial, fault="exception", error=_raised(error, code, trial.algorithm))
    if returned is None:
        advice = (
            f"Your function returned nothing. It should return {RETURNS[trial.algorithm]}: end it "
            "with a `return`, outside every loop."
        )
        return replace(trial, fault="no return", error=advice)
    for name, before, after in zip(ARGUMENTS, arguments, given, strict=False):
        if isinstance(before, np.ndarray) and not np.array_equal(before, after):
            advice = (
                f"Your function changed the array `{name}` that it was given, so its next call "
                "would get other numbers. `x = y` makes no copy, and `x *= …` then changes y too: "
                "write `x = x * …`, or use `y.copy()`."
            )
            return replace(trial, returned=returned, fault="changed input", error=advice)
    return replace(trial, returned=returned)


def _has_gaps(function: Function) -> bool:
    """Does it hold a `...` that is not an index, or do nothing at all?"""
    if (code := getattr(function, "__code__", None)) is None:
        return False
    idle = ("RESUME", "NOP", "LOAD_CONST", "RETURN_VALUE", "RETURN_CONST")
    if all(step.opname in idle for step in dis.get_instructions(code)):
        return {*code.co_consts} <= {None, ..., function.__doc__}
    try:
        nodes = list(ast.walk(ast.parse(textwrap.dedent(inspect.getsource(function)))))
    except (OSError, SyntaxError):  # its source is not to be had
        return ... in code.co_consts
    indices = {x for node in nodes if isinstance(node, ast.Subscript) for x in ast.walk(node.slice)}
    return any(isinstance(x, ast.Constant) and x.value is ... for x in {*nodes} - indices)


def _raised(error: Exception, code: Any, algorithm: str) -> str:
    frames = traceback.extract_tb(error.__traceback__)[1:]
    if not frames and isinstance(error, TypeError):
        names = [*ARGUMENTS[:3], "length", "rng"] if algorithm == "sample" else ARGUMENTS
        return f"Your function must take ({', '.join(names)}). Python says: {error}."
    own = [frame for frame in frames if code and frame.filename == code.co_filename] or frames
    where = f", at “{own[-1].line}”" if own and own[-1].line else ""
    advice = next((text for kind, text in _ADVICE.items() if isinstance(error, kind)), "")
    what = f"{type(error).__name__}: {str(error).strip('. ')}"
    return f"Your function raised {what}{where}. {advice}".strip()


def _floats(returned: Any) -> Array | None:
    with suppress(TypeError, ValueError, OverflowError):
        return np.array(returned, float)
    return None


def _expected(algorithm: str, model: HMM, o: Observed, returned: Any) -> dict[str, Array]:
    """Each table, in whichever allowed form the function chose. A trellis is as logarithms."""
    values, floats = _floats(returned), model.as_floats()
    dimensions = None if values is None else values.ndim
    if algorithm == "em":
        return next(em_steps(model, [o])).model.parameters
    if algorithm == "posterior":
        return {"posterior": scoring.posterior(model, o)}
    if dimensions == 0 and algorithm in ("forward", "scaled"):
        name = "likelihood" if algorithm == "forward" else "log-likelihood"
        return {name: np.array(scoring.log_likelihood(model, o))}
    if algorithm == "viterbi" and dimensions != 2:
        return {"best-path": scoring.viterbi(model, o).indices}
    steps = sorted(_STEPS.get(algorithm, forward_steps)(floats, o), key=lambda step: step.n)
    logs = np.array([step.log_values for step in steps])
    if algorithm != "scaled":
        return {algorithm: logs}
    totals = np.logaddexp.reduce(logs, axis=1)
    c = np.exp(np.diff(totals, prepend=0))
    if get_notation().has_reciprocal_scale and _looks_reciprocal(returned, c):
        c = 1 / c
    return {"filtered": np.exp(logs - totals[:, np.newaxis]), "scale-factors": c}


def _looks_reciprocal(returned: Any, sums: Array) -> bool:
    """Rabiner's scale factors are 1 over the sums of the columns. The lessons' are the sums."""
    is_pair = isinstance(returned, tuple | list) and len(returned) == 2
    factors = _floats(returned[1]) if is_pair else None
    return factors is None or factors.shape != sums.shape or not factors.flat[0] <= 1


def _compared(trial: Trial, model: HMM, observed: Observed) -> Trial:
    returned, algorithm = trial.returned, trial.algorithm
    held = _expected(algorithm, model, observed, returned)
    expected = {k: np.exp(x) if k in (*_STEPS, "likelihood") else x for k, x in held.items()}
    plain = [x if x.ndim else float(x) for x in expected.values()]
    trial = replace(trial, expected=tuple(plain) if len(plain) > 1 else plain[0])
    parts = list(returned) if len(held) > 1 and isinstance(returned, tuple | list) else [returned]
    if len(parts) != len(held):
        return replace(trial, fault="shape", error=f"It should return {RETURNS[algorithm]}.")
    for (name, truth), part in zip(expected.items(), parts, strict=True):
        values = _floats(part)
        if values is None or values.shape != truth.shape:
            return replace(trial, fault="shape", error=_misshapen(algorithm, part, truth.shape))
        wrong = ~np.isclose(
            values, truth, rtol=1e-6, atol=1e-12 * (name not in (*_STEPS, "likelihood"))
        )
        if name in (*_STEPS, "likelihood"):
            wrong |= (values == 0) & np.isfinite(held[name])
        if name == "best-path" and _ties(model, observed, values, truth):
            return replace(trial, expected=values.astype(int).tolist())
        if wrong.any():
            places = [tuple(place.tolist()) for place in np.argwhere(wrong)]
            place = min(places, key=lambda p: (-p[0], p[1])) if name == "backward" else places[0]
            trial = replace(trial, first_wrong=(name, *place) if len(held) > 1 else place)
            return _explained(trial, Working(model, [observed]), name, place, values, held[name])
    return trial


def _ties(model: HMM, observed: Observed, x: Array, best: Array) -> bool:
    if not np.isin(x, range(model.J)).all():
        return False
    log = partial(held_path_probability, model.as_floats(), model.as_floats().b(observed))
    return math.isclose(log(x.astype(int)), log(best), rel_tol=1e-11, abs_tol=1e-11)


def _misshapen(algorithm: str, part: Any, shape: tuple[int, ...]) -> str:
    wanted = f"It should return {RETURNS[algorithm]}, which here has the shape {shape}."
    if (values := _floats(part)) is None:
        return (
            f"Your function returned a {type(part).__name__} that is no array of numbers. {wanted}"
        )
    hint = ""
    if values.shape[::-1] == shape:
        hint = " Time goes down the rows, so yours looks transposed."
    elif values.shape == shape[1:]:
        hint = " That looks like one column of the trellis: keep them all."
    elif values.shape[1:] == shape[1:] and values.shape and shape:
        hint = " Check where your loop starts and stops."
    return f"Your function returned the shape {values.shape}. {wanted}{hint}"


def _explained(
    trial: Trial, work: Working, name: str, place: tuple[int, ...], values: Array, held: Array
) -> Trial:
    """Name the first wrong number, with its terms, and any mistake that explains it."""
    notation, model, is_log = get_notation(), work.given, name in (*_STEPS, "likelihood")
    setting = {"filtered": "scaled_forward"}.get(name, name)
    if name in (*_STEPS, "posterior", "filtered"):
        label = as_text(notation.symbol(setting, place[0], model.states[place[1]]))
    else:
        labels = {"likelihood": "L", "log-likelihood": "ln L"}
        label = labels.get(name, name) + (f"[{', '.join(map(str, place))}]" if place else "")
    right = as_text(from_log(held[place])) if is_log else figures(held[place].item(), 6)
    detail = f"Your {label} is {figures(float(values[place]), 6)}, and should be {right}."
    if name == "best-path" and len(held) <= DIAGNOSED:
        yours, best = (" ".join(map(figures, x.tolist())) for x in (values, held))
        detail = f"Your path is {yours}, and {best} is more probable."
    is_tiny = (
        held[place] < _SMALLEST
        if is_log
        else scoring.log_likelihood(model, work.observed) < _SMALLEST
    )
    # Below the smallest float, a number first loses its figures, then is 0, and then gives 0/0.
    is_lost = abs(values[place]) < sys.float_info.min or not np.isfinite(values[place])
    if is_tiny and (is_lost or name == "best-path"):
        detail += (
            " That is underflow: a float cannot hold a number below about 10⁻³⁰⁸, and a product "
            "of this many probabilities is smaller. Divide each column by its sum as you go, or "
            "work with logarithms."
        )
        return replace(trial, fault="underflow", detail=detail)
    if name in _STEPS:
        terms = written_cell(model, work.observed, name, np.exp(held), *place)
        detail += f" {terms}."
    elif name in ("posterior", "filtered") and not np.isclose(total := values[place[0]].sum(), 1):
        detail += f" Its column sums to {figures(float(total))}, not 1: check what you divide by."
    elif name in ("transition", "emission") and len(work.observed) <= DIAGNOSED:
        top, bottom = work.ratio(name, {0: None}, 0)
        detail += (
            f" That is an expected count of {written(top[place])}, over "
            f"{written(bottom[place[0], 0])} in its row."
        )
    if values.ndim and name != "best-path" and not values.any():
        error = "Your table is still all zeros, as the skeleton made it. Fill in its cells."
        return replace(trial, fault="skeleton", detail=error)
    return replace(trial, fault="wrong", detail=detail, mistake=_mistake(work, name, values))


def _mistake(work: Working, name: str, values: Array) -> str | None:
    if len(work.observed) > DIAGNOSED or not np.isfinite(values).all():
        return None
    entries = number_entries(np.atleast_2d(values).tolist())
    # A program does not round, so its numbers must fit a mistake closely.
    close = Tolerance(Decimal("1e-4"))
    if name in _STEPS:
        algorithm = cast(Algorithm, name)
        grid = trellis_grid(work, algorithm, Precision(stated=close))
        return check_trellis(grid, algorithm, entries).mistake
    if name == "best-path":
        states = dict(enumerate(work.given.states))
        return check_best_path(work, [states.get(j) for j in values.tolist()], None).mistake
    is_reciprocal = get_notation().has_reciprocal_scale and values.flat[0] > 1
    quantities: dict[str, Callable[[Working], Any]] = {
        "likelihood": lambda way: way.likelihood(),
        "log-likelihood": lambda way: way.log(way.likelihood(), "e"),
        "filtered": lambda way: way.filtered(),
        "scale-factors": lambda way: way.scale_factors() ** (-1 if is_reciprocal else 1),
        "posterior": lambda way: way.posterior(),
    }
    quantity: Any = quantities.get(name, lambda way: way.estimate(name, {0: None}, 0))
    # A program has no slips, so any mistake of the trellises beneath may be the one.
    topics = [name, f"update:{name}", "likelihood", *["backward"] * (name == "posterior")]
    precision = Precision("e" if name == "log-likelihood" else None, close)
    columns = [0] * len(np.atleast_2d(values))
    grid = Grid(work, lambda way: np.atleast_2d(quantity(way)), precision, columns)
    return check_numbers(grid, entries, mistakes_in(topics, work)).mistake


def _try_sampler(function: Function, model: HMM) -> Trial:
    """Draw many short samples, and hold how often each thing happens against its probability."""
    trial, tables, length = Trial("sample", 0, model), _tables(model), 3
    rng, drawn = np.random.default_rng(0), []
    for _ in range(SAMPLES):
        if (trial := _called(trial, function, [*tables, length, rng])).fault:
            return trial
        pair = _floats(trial.returned)
        if pair is None or pair.shape != (2, length):
            error = _misshapen("sample", trial.returned, (2, length)).split(" Time")[0]
            return replace(trial, fault="shape", error=error)
        if (pair % 1).any() or pair.min() < 0 or (pair.max(axis=1) >= (model.J, model.K)).any():
            error = "Return the states first, and then the observations, both as indices from 0."
            return replace(trial, fault="shape", error=error)
        drawn.append(pair.astype(int))
    x, o = np.array(drawn).transpose(1, 0, 2)
    if (x == x[0]).all() and (o == o[0]).all():
        detail = "Every sample is the same. Draw each state and symbol at random, with `rng`."
        return replace(trial, fault="wrong", detail=detail)
    pi, a, b = tables
    start = np.zeros(SAMPLES, int)
    events = [("initial", pi[np.newaxis], start, x[:, 0]), ("transition", a, x[:, :-1], x[:, 1:])]
    for name, table, given, outcome in [*events, ("emission", b, x, o)]:
        if off := _unlikely(table, given, outcome):
            i, j, share = off
            what = {
                "initial": f"of your samples start in state {j}",
                "transition": f"of your moves from state {i} go to state {j}",
                "emission": f"of the symbols from state {i} are symbol {j}",
            }[name]
            place = (j,) if name == "initial" else (i, j)
            detail = f"{share:.0%} {what}, but {name}{list(place)} is {table[i, j]:g}."
            others = {
                "extra-transition": name == "initial" and ((pi @ a)[np.newaxis], start, x[:, 0]),
                "transposed-transition": name == "transition" and (a.T, given, outcome),
                "source-emission": name == "emission" and (b, x[:, :-1], o[:, 1:]),
            }
            fits = (m for m, event in others.items() if event and not _unlikely(*event))
            changes: dict[str, Any] = {"first_wrong": (name, *place), "mistake": next(fits, None)}
            return replace(trial, fault="wrong", detail=detail, **changes)
    return trial


def _unlikely(table: Array, given: Array, outcome: Array) -> tuple[int, int, float] | None:
    """An entry whose frequency is over five standard deviations out, as chance hardly ever is."""
    counts = np.zeros(table.shape)
    np.add.at(counts, (given, outcome), 1)
    totals = counts.sum(axis=1, keepdims=True)
    leeway = 5 * np.sqrt(totals * table * (1 - table)) + 2 * (table > 0)
    for i, j in np.argwhere(abs(counts - totals * table) > leeway).tolist():
        return i, j, float(counts[i, j] / totals[i, 0])
    return None
