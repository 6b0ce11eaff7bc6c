"""The inputs that a function is given, and the core's results on them.

Apart from the one long input, none has more than about a thousand paths. So a function that lists
every path is quick on them.
"""

import itertools
import random
from collections.abc import Iterator
from fractions import Fraction
from functools import cache, cached_property

import numpy as np

from hmmteach import scoring
from hmmteach.core import HMM, backward_steps, forward_steps, held_path_probability, viterbi_steps
from hmmteach.errors import InputError
from hmmteach.homework.checking.functions.forms import TABLES
from hmmteach.homework.checking.working import Working
from hmmteach.inputs.arguments import checked_model
from hmmteach.inputs.numbers import Array
from hmmteach.inputs.observations import Observations
from hmmteach.sampling import sample
from hmmteach.training.baum_welch import em_steps

LONG = 3_000  # observations, on which an unscaled product underflows
SMALL = 1e-25  # a product of eight of these is still a float
RARE = 1e-200  # less than the floors that people put under a probability
STEPS = {"forward": forward_steps, "backward": backward_steps, "viterbi": viterbi_steps}
CAN_UNDERFLOW = (*STEPS, "likelihood")


def check_is_three_tables(model: HMM) -> None:
    """Refuse a model that a student's function cannot be given."""
    refusal = "The function is given three tables, which cannot hold"
    if "emission" not in checked_model(model).parameters:
        raise InputError(f"{refusal} a family's emissions.")
    if model.end is not None:
        raise InputError(f"{refusal} end probabilities.")


class Example:
    """One input, which is a model and its observations, and the right results on it.

    `feature` says what is special about it, as in "a probability of 0".
    """

    def __init__(self, model: HMM, observations: Observations, feature: str = "") -> None:
        check_is_three_tables(model)
        self.model = model.folded  # three tables have no place for silent states
        self.observed = model.observe(observations)
        self.feature = feature
        self._logs: dict[str, Array] = {}

    @cached_property
    def floats(self) -> HMM:
        return self.model.as_floats()

    @cached_property
    def work(self) -> Working:
        return Working(self.model, [self.observed])

    @cached_property
    def arguments(self) -> list[Array]:
        """What the student's function is given: initial, transition, emission, observations."""
        initial, transition, emission = (getattr(self.model, t).astype(float) for t in TABLES)
        if self.observed.missing.any():  # it becomes a further symbol, which every state emits
            emission = np.column_stack([emission, np.ones(self.model.J)])
        return [initial, transition, emission, self.observed.values.astype(int)]

    def logs(self, name: str) -> Array:
        """The logarithm of a trellis, or of the likelihood."""
        if name == "likelihood":
            return np.asarray(np.logaddexp.reduce(self.logs("forward")[-1]))
        if name not in self._logs:
            steps = sorted(STEPS[name](self.floats, self.observed), key=lambda step: step.n)
            self._logs[name] = np.array([step.log_values for step in steps])
        return self._logs[name]

    def log_of_path(self, path: Array) -> float:
        """The logarithm of the joint probability of a path and the observations."""
        model = self.floats
        # A model of floats holds its probabilities as logarithms.
        return float(held_path_probability(model, model.b(self.observed), path.astype(int)))

    def truth(self, name: str) -> Array:
        """The right value of one of the `parts` of a `ReturnForm`."""
        if name in CAN_UNDERFLOW:
            return np.asarray(np.exp(self.logs(name)))
        if name == "log-likelihood":
            return self.logs("likelihood")
        if name in TABLES:
            return self._updated[name]
        if name == "best-path":
            return self._best_path
        if name == "posterior":
            return self._posterior
        log_sums = np.logaddexp.reduce(self.logs("forward"), axis=1)  # of each column of α
        if name == "filtered":
            return np.asarray(np.exp(self.logs("forward") - log_sums[:, np.newaxis]))
        # A scale factor is the sum of its column of α, over the sum of the column before.
        return np.asarray(np.exp(np.diff(log_sums, prepend=0)))

    @cached_property
    def _updated(self) -> dict[str, Array]:
        return next(em_steps(self.floats, [self.observed])).model.parameters

    @cached_property
    def _best_path(self) -> Array:
        return scoring.viterbi(self.model, self.observed).indices

    @cached_property
    def _posterior(self) -> Array:
        return scoring.posterior(self.floats, self.observed)


def examples(algorithm: str) -> Iterator[Example]:
    """The inputs for an algorithm. The plainest come first, since they can be worked by hand."""
    for example in _short_examples():
        # A state that makes no move has 0/0 in its new row of A, and the lesson leaves that open.
        if algorithm == "em" and not _every_state_may_move(example):
            continue
        yield example
    if algorithm == "scaled":
        yield _long_example()


def _every_state_may_move(example: Example) -> bool:
    """Whether each state is possible at some time before the last."""
    return bool(example.truth("posterior")[:-1].any(axis=0).all())


@cache
def _short_examples() -> list[Example]:
    rng = random.Random(0)
    return [
        *_plain(rng),
        *_wide(rng),
        *_with_zeros(rng),
        *_with_small_numbers(rng),
        *_with_equal_numbers(rng),
    ]


def _plain(rng: random.Random) -> Iterator[Example]:
    """Inputs with two or three states and symbols, from the shortest on."""
    draws_by_length = {1: 2, 2: 6, 3: 4, 4: 2, 6: 2}  # for each J and K
    for length, draws in draws_by_length.items():
        for J, K, _ in itertools.product((2, 3), (2, 3), range(draws)):
            yield _random_example(rng, J, K, length)
    for length, K in itertools.product((8, 10), (2, 3)):
        yield _random_example(rng, 2, K, length)


def _wide(rng: random.Random) -> Iterator[Example]:
    """Inputs with more states or more symbols."""
    for J, K, length in [(2, 4, 4), (2, 6, 5), (4, 2, 3), (5, 4, 4), (2, 30, 6), (10, 2, 3)]:
        for _ in range(3):
            yield _random_example(rng, J, K, length, f"{J} states and {K} symbols")


def _with_zeros(rng: random.Random) -> Iterator[Example]:
    """Inputs whose models hold a probability of 0."""
    for length, J, K, _ in itertools.product((2, 3, 5), (2, 3), (2, 3), range(2)):
        yield _random_example(rng, J, K, length, "a probability of 0", zeros=True)
    # Here every possible path is so improbable that a floor in place of 0 lets another one win.
    feature = "a probability of 0, and a very small one"
    blocked_start = HMM([0.0, 1.0], [[0.6, 0.4], [0.3, 0.7]], [[0.6, 0.4], [RARE, 1.0]]).as_floats()
    blocked_move = HMM([1.0, RARE], [[1, 0], [0.3, 0.7]], [[1, 0], [0.4, 0.6]]).as_floats()
    yield Example(blocked_start, [0, 1, 1], feature)
    yield Example(blocked_move, [0, 1, 0, 0], feature)


def _with_small_numbers(rng: random.Random) -> Iterator[Example]:
    """Short inputs whose products are as small as a long one's, so that any rounding shows."""
    for length, J, K, _ in itertools.product((2, 3, 4), (2, 3), (2, 3), range(4)):
        plain = _random_example(rng, J, K, length, zeros=True)
        tables = [table.copy() for table in plain.arguments[:3]]
        for table in tables:  # make about half of the entries very small, and normalise again
            table *= np.reshape(rng.choices((1, SMALL), k=table.size), table.shape)
            table /= table.sum(axis=-1, keepdims=True)
        yield Example(HMM(*tables).as_floats(), plain.observed.values, "very small probabilities")


def _with_equal_numbers(rng: random.Random) -> Iterator[Example]:
    """Inputs that catch a function which rounds, or which finds a state by its probability."""

    def row() -> list[float]:
        repeated = rng.uniform(0.1, 0.45)
        return rng.sample([repeated, repeated, 1 - 2 * repeated], 3)

    for length in (2, 3, 4, 5):
        model = HMM(row(), [row() for _ in range(3)], [row() for _ in range(3)]).as_floats()
        observations = [rng.randrange(3) for _ in range(length)]
        yield Example(model, observations, "equal probabilities that are not round numbers")


@cache
def _long_example() -> Example:
    model = _random_example(random.Random(0), 3, 4, 1).model
    return Example(model, sample(model, LONG, seed=0).observations, f"{LONG:,} observations")


def _random_example(
    rng: random.Random, J: int, K: int, length: int, feature: str = "", zeros: bool = False
) -> Example:
    """A random model, and observations that it can emit.

    A symmetric model would hide swapped indices. With `zeros`, the model holds at least one 0.
    """
    while True:
        initial = _random_row(rng, J, zeros)
        transition = [_random_row(rng, J, zeros) for _ in range(J)]
        emission = [_random_row(rng, K, zeros) for _ in range(J)]
        if not zeros or 0 in itertools.chain(initial, *transition, *emission):
            break
    model = HMM(initial, transition, emission).as_floats()
    return Example(model, sample(model, length, seed=rng.randrange(2**30)).observations, feature)


def _random_row(rng: random.Random, size: int, zeros: bool) -> list[float]:
    """A distribution in tenths or hundredths, made by cutting the range from 0 to 1 into pieces."""
    whole = 10 if size <= 6 else 100
    cuts = [0, *sorted(rng.sample(range(1, whole), size - 1)), whole]
    if zeros and rng.random() < 0.5:  # move one cut onto its neighbour, to leave an empty piece
        moved = rng.randrange(1, size)
        cuts[moved] = cuts[moved + rng.choice((-1, 1))]
    return [(high - low) / whole for low, high in itertools.pairwise(cuts)]


@cache
def probes() -> list[Example]:
    """Inputs on which different mistakes give different outputs.

    Their numbers are not round, so no paths tie. Their rows sum to a little less than 1: with sums
    of 1, leaving the emission out of β gives the same table as never filling it in.
    """
    rng = random.Random(1)

    def row(size: int) -> list[Fraction]:
        weights = [rng.randrange(20, 1000) for _ in range(size)]
        return [Fraction(weight, sum(weights) + rng.randrange(5, 30)) for weight in weights]

    found = []
    for J, K, length in [(3, 3, 3), (2, 4, 4), (3, 2, 5), (2, 2, 7), (4, 4, 2), (3, 3, 6)] * 5:
        initial = row(J)
        transition = [row(J) for _ in range(J)]
        emission = [row(K) for _ in range(J)]
        model = HMM(initial, transition, emission, row_sums="as typed")
        found.append(Example(model, [rng.randrange(K) for _ in range(length)]))
    return found
