"""The strip that stands for the whole sequence when a trellis is too wide to be seen at once."""

from hmmteach.inputs.numbers import Array
from hmmteach.views.drawing.palette import state_colour
from hmmteach.views.drawing.scene import Area, Box, Point, Scene
from hmmteach.views.drawing.thinning import Bins

HEIGHT = 20


def plain_strip(columns: int) -> Scene:
    """A grey box for each column."""
    boxes = [Box(20 * n + 1, 0, 18, HEIGHT, "line", opacity=0.5) for n in range(columns)]
    return Scene(20 * columns, HEIGHT, boxes, "Every column.")


def coloured_strip(shares: Array, bins: Bins) -> Scene:
    """A band for each state, in proportion to the highest of its `shares[n, j]` in each bin."""
    highs = bins.highs(shares)
    totals = highs.sum(axis=1, keepdims=True).clip(min=1)  # an impossible column has no shares
    lower_edges = (highs / totals).cumsum(axis=1) * HEIGHT
    width = len(bins.starts)
    bands = []
    upper = _staircase([0] * width)
    for j in range(shares.shape[1]):
        lower = _staircase(lower_edges[:, j].tolist())
        opacity = 0.35 if j % 2 else 0.7  # so that neighbours differ in more than their hue
        bands.append(Area(upper + lower[::-1], state_colour(j), opacity))
        upper = lower
    return Scene(width, HEIGHT, bands, "The likely states along the whole sequence.")


def _staircase(heights: list[float]) -> list[Point]:
    """A line that is level across each bin: [5, 7] gives (0, 5), (1, 5), (1, 7), (2, 7)."""
    points: list[Point] = []
    for x, y in enumerate(heights):
        points += [(x, y), (x + 1, y)]
    return points
