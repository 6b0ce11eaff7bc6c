"""Arrows, straight or curved. Points here are complex numbers, so that turning is multiplying."""

import math
from collections.abc import Sequence

import numpy as np

from hmmteach.views.drawing.scene import Line, Shape, arrowhead

TO_THE_LEFT = -1j  # Multiplying a direction by this turns it to the left, since y runs down.
CLOSEST_POINTS = 4  # pixels; closer points on a line would add only bytes


def curve(
    tail: complex, tip: complex, bend: float = 0, clear: tuple[float, float] = (0, 0)
) -> list[complex]:
    """The points of a parabola, whose middle lies `bend` pixels to the left of straight.

    `clear` gives the distances that it keeps from the tail and from the tip.
    """
    t = np.linspace(0, 1, 161)
    left = (tip - tail) / abs(tip - tail) * TO_THE_LEFT
    # 4t(1 − t) is 0 at both ends, and 1 in the middle.
    points = tail + (tip - tail) * t + 4 * t * (1 - t) * bend * left
    is_clear = (abs(points - tail) >= clear[0]) & (abs(points - tip) >= clear[1])
    return list(points[is_clear].tolist())


def loop(centre: complex, radius: float, outward: complex = -1j, size: float = 15) -> list[complex]:
    """The points of a small circle, of radius `size`, that lie outside a state's circle.

    It points in the direction `outward`, and reaches radius + 1.6 · size from the centre.
    """
    turns = np.exp(1j * np.linspace(0, math.tau, 60))
    points = centre + outward * (radius + 0.6 * size - size * turns)
    return list(points[abs(points - centre) > radius + 1].tolist())


def arrow(
    path: Sequence[complex], probability: float = 0.1, colour: str = "muted", opacity: float = 1
) -> list[Shape]:
    """An arrow along any path. The likelier the move, the heavier the line."""
    width = 1 + 2.5 * probability
    head_size = 6 + 1.5 * width
    tip = path[-1]
    # The line stops just inside the head, or its square end would blunt the tip.
    shaft = [point for point in path if abs(point - tip) > head_size] or [path[0]]
    neck = tip + (shaft[-1] - tip) / abs(shaft[-1] - tip) * head_size * 0.8
    points = [(point.real, point.imag) for point in (*_spaced_out(shaft), neck)]
    head = arrowhead(points[-1], (tip.real, tip.imag), colour, head_size)
    return [Line(points, colour, round(width, 2), opacity), head._replace(opacity=opacity)]


def _spaced_out(path: Sequence[complex]) -> list[complex]:
    """The path without the points that lie too close to the last one that was kept."""
    kept = [path[0]]
    for point in path:
        if abs(point - kept[-1]) > CLOSEST_POINTS:
            kept.append(point)
    return kept
