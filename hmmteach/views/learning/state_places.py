"""Where the circles of a state diagram stand: in a row, in a ring, or in layers.

A point is a complex number x + yj, so that to turn a direction is to multiply it. y runs down.
"""

import cmath
import math
from typing import NamedTuple

import numpy as np

from hmmteach.core.chain import Chain

UP = -1j
DOWN = 1j


class StatePlace(NamedTuple):
    """Where one state stands."""

    centre: complex
    outward: complex  # the direction in which it has room for its loop


def in_a_row(count: int, spacing: float) -> list[StatePlace]:
    """From left to right, with the loops above."""
    return [StatePlace(j * spacing, UP) for j in range(count)]


def in_a_ring(count: int, spacing: float) -> list[StatePlace]:
    """Clockwise, with the first two states side by side at the top."""
    radius = spacing / 2 / math.sin(math.pi / count)
    places = []
    for j in range(count):
        # Straight up is −π/2, and state j is j − ½ steps of 2π / count on from there.
        angle = math.pi * ((2 * j - 1) / count - 0.5)
        outward = cmath.exp(1j * angle)
        places.append(StatePlace(radius * outward, outward))
    return places


def layers_of(chain: Chain) -> list[list[int]]:
    """Sort the states into layers, so that no move goes back to an earlier layer.

    States that can each reach the other share a layer. For a profile the layers are
    [begin], [I0], [M1, D1], [I1], and so on to [end].
    """
    count = len(chain.states)
    steps = (chain.transition != 0) | np.eye(count, dtype=bool)
    reaches = np.linalg.matrix_power(steps, count)  # [i, j]: some path leads from i to j
    precedes = reaches & ~reaches.T

    layer_of = [0] * count
    # A state has more predecessors than any one of them has, so they all come before it here.
    for j in np.argsort(precedes.sum(axis=0)):
        layer_of[j] = max((layer_of[i] + 1 for i in np.flatnonzero(precedes[:, j])), default=0)
    layers: list[list[int]] = [[] for _ in range(max(layer_of) + 1)]
    for j in [*chain.silent, *chain.emitting]:  # books draw the delete states at the top
        layers[layer_of[j]].append(j)
    return layers


def in_layers(layers: list[list[int]], across: float, down: float) -> list[StatePlace]:
    """Each layer as a column, centred on one line. The result is in the order of the states."""
    places = {}
    for x, layer in enumerate(layers):
        for row, j in enumerate(layer):
            y = row - (len(layer) - 1) / 2
            places[j] = StatePlace(complex(x * across, y * down), DOWN if y > 0 else UP)
    return [places[j] for j in sorted(places)]
