"""The arrows of a state diagram: the likelier the move, the heavier the line."""

import numpy as np

from hmmteach.views.drawing.scene import Line, Point, Shape, Text, arrowhead


def arrow(
    tail: Point,
    tip: Point,
    probability: float,
    *,
    clear: tuple[float, float] = (24, 24),
    bend: float = 0,
    label_at: float = 0.5,
    label_off: float = 10,
    colour: str = "muted",
) -> list[Shape]:
    """From centre to centre, less the `clear` radii. `bend` and `label_off` are to its left."""
    start, end = complex(*tail), complex(*tip)
    left = (end - start) / abs(end - start) * -1j
    t = np.linspace(0, 1, 101)
    curve = start + (end - start) * t + 4 * t * (1 - t) * bend * left
    curve = curve[(abs(curve - start) > clear[0]) & (abs(curve - end) > clear[1])]
    place = curve[round(label_at * (len(curve) - 1))] + label_off * left
    return _drawn(curve, probability, place, colour)


def loop(x: float, y: float, probability: float, colour: str = "muted") -> list[Shape]:
    """Back to the same state, above the point (x, y)."""
    curve = complex(x, y - 8) + 12 * np.exp(1j * np.linspace(2.5, 7.1, 40))
    return _drawn(curve, probability, complex(x, y - 29), colour)


def bridge(tail: Point, tip: Point, top: float, probability: float, colour: str) -> list[Shape]:
    """Straight up, across and down again, so that it clears whatever stands between."""
    turn = np.exp(1j * np.linspace(0, np.pi / 2, 12))
    up, down = complex(tail[0] + 20, top + 20), complex(tip[0] - 20, top + 20)
    descent = np.linspace(down + 20, complex(*tip), 60)
    curve = np.concatenate([[complex(*tail)], up - 20 * turn, down - 20j * turn, descent])
    return _drawn(curve, probability, complex(tip[0] - 50, top - 10), colour)


def _drawn(curve: np.ndarray, probability: float, place: complex, colour: str) -> list[Shape]:
    points = [(z.real, z.imag) for z in curve.tolist()]
    neck = int(np.flatnonzero(abs(curve - curve[-1]) > 6)[-1])
    text = f"{probability:.3g}" if probability > 0.1 else f"{probability:.2g}"
    text = "≈ 0" if probability < 1e-4 else text
    return [
        Line(points[: neck + 1], colour, 0.8 + 2.4 * probability),
        arrowhead(points[neck], points[-1], colour),
        Text(place.real, place.imag, text, 11, "ink" if colour == "muted" else colour),
    ]
