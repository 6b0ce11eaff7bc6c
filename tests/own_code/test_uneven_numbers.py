"""Code that is right only for round numbers, or for unequal ones, fails."""

import random

import pytest

from hmmteach.homework import check_function
from hmmteach.homework.checking.functions.examples import examples


def by_value(row, rng):
    return list(row).index(rng.choice(row, p=row))


def hat(whole, size):
    def draw(row, rng):
        tickets = [k for k, p in enumerate(row) for _ in range(whole(p * size))]
        return tickets[rng.integers(len(tickets))]

    return draw


def rightly(row, rng):
    return random.choices(range(len(row)), row)[0]


def sampler(start=rightly, move=rightly, emit=rightly):
    def sample(initial, transition, emission, length, rng):
        states = [start(initial, rng)]
        while len(states) < length:
            states.append(move(transition[states[-1]], rng))
        return states, [emit(emission[state], rng) for state in states]

    return sample


@pytest.mark.parametrize("where", ["start", "move", "emit"])
@pytest.mark.parametrize("draw", [by_value, hat(int, 10), hat(round, 100)])
def test_a_wrong_draw_from_any_one_table_fails(draw, where):
    assert check_function(sampler(**{where: draw}), "sample").fault == "wrong"


def test_a_right_sampler_with_its_own_random_numbers_passes():
    random.seed(0)
    assert check_function(sampler(), "sample")


def test_the_other_algorithms_get_equal_numbers_that_are_not_round():
    rows = [example.arguments[1][0] for example in examples("forward")]
    assert any(len(set(row)) < len(row) and abs(row - row.round(3)).min() > 1e-6 for row in rows)
