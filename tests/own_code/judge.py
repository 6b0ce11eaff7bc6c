"""Is a program right, and is what the check said of it true? Judged on other inputs than its."""

import ast
import contextlib
import io
import signal
from functools import cache

import numpy as np

from tests.own_code import textbook

INPUTS = 400
PATIENCE = 2  # seconds


class TooSlow(BaseException):
    pass


def _give_up(*_):
    raise TooSlow


def outcome(function, *arguments):
    """What it returns; or the exception, which a changed input also counts as."""
    given = [x.copy() if isinstance(x, np.ndarray) else x for x in arguments]
    earlier = signal.signal(signal.SIGALRM, _give_up)
    signal.setitimer(signal.ITIMER_REAL, PATIENCE)
    try:
        with np.errstate(all="ignore"), contextlib.redirect_stdout(io.StringIO()):
            returned = function(*given)
        assert all(np.array_equal(x, y) for x, y in zip(arguments[:3], given, strict=False))
        assert not isinstance(given[3], np.ndarray) or np.array_equal(arguments[3], given[3])
    except (Exception, TooSlow) as error:
        return error
    finally:
        signal.setitimer(signal.ITIMER_REAL, 0)
        signal.signal(signal.SIGALRM, earlier)
    return returned


def _parts(task, returned):
    """As a list of arrays, which is empty if it is no such thing."""
    if isinstance(returned, tuple | list) and _holds_itself(returned):
        return []
    try:
        several = task in ("em_step", "scaled_forward") and isinstance(returned, tuple | list)
        return [np.array(part, float) for part in (returned if several else [returned])]
    except (TypeError, ValueError, OverflowError):
        return []


def _holds_itself(items, outer=()):
    inner = (item for item in items if isinstance(item, tuple | list))
    return id(items) in outer or any(_holds_itself(x, (*outer, id(items))) for x in inner)


def _same(parts, others, atol=0.0):
    pairs = list(zip(parts, others, strict=False))
    fits = all(x.shape == y.shape and np.allclose(x, y, 1e-6, atol) for x, y in pairs)
    return fits and len(parts) == len(others)


@cache
def _inputs(is_long=False):
    """Models of many sizes: plain, with zeros, and with zeros and a few very small numbers."""
    rng, found = np.random.default_rng(7), []
    while len(found) < (3 if is_long else INPUTS):
        J, K, N = rng.integers(2, 7), rng.integers(2, 9), rng.integers(1, 10)
        tables = [rng.random(shape) + 0.02 for shape in (J, (J, J), (J, K))]
        for table in tables * (len(found) % 3 > 0 and not is_long):
            table *= rng.random(table.shape) < 0.7
        for table in tables * (len(found) % 3 == 2 and not is_long):
            table *= np.where(rng.random(table.shape) < 0.3, 1e-50, 1)
        if J**N > 1500 or not all(table.sum(axis=-1).all() for table in tables):
            continue
        given = *map(textbook.shares, tables), rng.integers(K, size=2000 if is_long else N)
        if is_long or textbook.sweep("forward", *given)[-1].sum() > 1e-120:
            found.append(given)
    if not is_long:  # observations that are certain, so that L is 1
        half = np.full((2, 2), 0.5)
        found[-1] = half[0], half, np.array([[1.0, 0], [1, 0]]), np.zeros(3, int)
    return found


def is_right(task, function, long=True):
    """Does it do as the folded solution does?"""
    if task.name == "sample":
        return _samples_as(function, None)
    is_scaled = long and task.name.startswith("scaled")
    for n, given in enumerate([*_inputs(), *(_inputs(True) if is_scaled else [])]):
        right = _solved(task, n)
        if any(np.isnan(part).any() for part in right):
            continue  # a state that is never left, for which the solution has 0/0
        parts = _parts(task.name, outcome(function, *given))
        is_shares = "posterior" in task.name or task.name in ("em_step", "scaled_forward")
        if not _same(parts, right, 1e-14 * is_shares) and not _ties(task, given, parts, right):
            return False
    return True


@cache
def _solved(task, n):
    given = [*_inputs(), *_inputs(True)][n]
    return _parts(task.name, outcome(task.defined(task.solution), *given))


def _ties(task, given, parts, right):
    pi, a, b, o = given
    if task.name != "viterbi" or [x.shape for x in parts] != [o.shape]:
        return False
    if not np.isin(parts[0], range(len(pi))).all():
        return False
    paths = (x.astype(int) for x in (*parts, *right))
    yours, best = (pi[x[0]] * a[x[:-1], x[1:]].prod() * b[x, o].prod() for x in paths)
    return np.isclose(yours, best, 1e-9, 0)


class _EveryDraw:
    """In place of `rng`: it makes the given choices, and then the first that is possible."""

    def __init__(self, choices):
        self.given, self.made, self.others, self.p = choices, [], [], 1.0

    def choice(self, options, size=None, p=None):
        np.random.default_rng(0).choice(options, p=p)  # which refuses what numpy refuses
        assert size is None
        options = np.arange(options) if np.ndim(options) == 0 else options
        p = np.full(len(options), 1 / len(options)) if p is None else p
        if len(self.made) < len(self.given):
            index = self.given[len(self.made)]
        else:
            index, *rest = np.flatnonzero(p)
            self.others += [[*self.made, other] for other in rest]
        self.made.append(index)
        self.p *= p[index]
        return options[index].item() if isinstance(options, np.ndarray) else options[index]


def _samples_as(function, mistake):
    """Does it give each sample exactly the probability that the textbook does?"""
    rng = np.random.default_rng(3)
    for J, K, length in [(3, 2, 1), (2, 3, 2), (5, 7, 1), (4, 4, 2), (3, 2, 3), (2, 2, 5)]:
        pi, a, b = (textbook.shares(rng.random(shape)) for shape in (J, (J, J), (J, K)))
        if mistake == "transposed-transition":  # its columns must sum to 1 too
            a = np.array([np.roll(a[0], n) for n in range(J)])
        a[0] = a[0] if mistake or length != 3 else np.eye(J)[1]
        right = textbook.sample_probabilities(pi, a, b, length, mistake)
        found, waiting = dict.fromkeys(right, 0.0), [[]]
        while waiting:
            draws = _EveryDraw(waiting.pop())
            parts = _parts("sample", outcome(function, pi, a, b, length, draws))
            if [x.shape for x in parts] != [(2, length)]:
                return False
            if (sample := tuple(map(tuple, parts[0].tolist()))) not in found:
                return False
            found[sample] += draws.p
            waiting += draws.others
        if not np.allclose(list(found.values()), list(right.values()), 1e-6, 1e-9):
            return False
    return True


def _makes(task, function, mistake):
    """On tables whose rows sum to less than 1, since sums of 1 make different programs alike."""
    if task.name == "sample":
        return _samples_as(function, mistake)
    rng, fitting = np.random.default_rng(11), None
    for _ in range(40):
        J, K, N = rng.integers(2, 4), rng.integers(2, 6), rng.integers(2, 7)
        K = {"transposed-emission": J, "time-for-symbol": N}.get(mistake, K)
        tables = rng.random(J) / J, rng.random((J, J)) / J, rng.random((J, K)) / K
        given = *tables, rng.integers(K, size=N)
        parts = _parts(task.name, outcome(function, *given))
        ways = textbook.with_mistake(task.name, mistake, *given)
        fits = {n for n, way in enumerate(ways) if _same(parts, way)}
        fitting = fits if fitting is None else fitting & fits
    return bool(fitting)


def diagnoses(task, source, trial):
    """Each cause that the verdict names, with whether it is true. Plain facts are not causes."""
    function = task.defined(source)
    calls = [node for node in ast.walk(ast.parse(source)) if isinstance(node, ast.Call)]

    def is_right_after(change):
        return is_right(task, lambda *given: change(function(*given)))

    def gives(right):
        pairs = ((outcome(function, *given), right(*given)) for given in _inputs()[::3][:40])
        return all(_same(_parts("", yours), _parts("", other)) for yours, other in pairs)

    def on_its_input():
        tables = [table.astype(float) for table in trial.model.parameters.values()]
        last = [trial.length, np.random.default_rng(0)] if trial.length else [trial.observations]
        return outcome(function, *tables, *(np.array(x) if type(x) is tuple else x for x in last))

    solution = task.defined(task.solution)
    tests = {
        "skeleton": lambda: "..." in source or "return" not in source,
        "That is underflow": lambda: is_right(task, function, long=False),
        "was stopped": lambda: isinstance(on_its_input(), TooSlow | MemoryError),
        "Check the spelling": lambda: type(on_its_input()) is NameError,
        "A shape is one argument": lambda: any(
            ast.unparse(call.func) in ("np.zeros", "np.ones") and len(call.args) > 1
            for call in calls
        ),
        "square brackets": lambda: "not callable" in str(on_its_input()),
        "transposed:": lambda: is_right_after(np.transpose),
        "reverse order": lambda: is_right_after(lambda x: x[::-1]),
        "the other order": lambda: is_right_after(lambda x: x[::-1]),
        "the states first": lambda: is_right_after(lambda x: x[::-1]),
        "for only one time": lambda: any(gives(lambda *x, n=n: solution(*x)[n]) for n in (0, -1)),
        "δ (one row for each time) instead": lambda: gives(
            lambda *x: textbook.sweep("viterbi", *x)
        ),
        "returns the likelihood instead": lambda: gives(lambda *x: solution(*x)[-1].sum()),
        "returns ln L instead": lambda: gives(lambda *x: np.log(solution(*x)[1]).sum()),
    }
    found = {words: test() for words, test in tests.items() if words in trial.message}
    if trial.mistake:
        found[trial.mistake] = _makes(task, function, trial.mistake)
    return found
