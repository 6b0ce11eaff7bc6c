"""The transitions of a model that is too large for circles and arrows, as a shaded matrix."""

import math

import numpy as np

from hmmteach.core import HMM
from hmmteach.inputs.numbers import Array
from hmmteach.notation import get_notation
from hmmteach.views.drawing.lettering import shortened, text_width
from hmmteach.views.drawing.scene import Area, Box, Group, Point, Scene, Shape, Text
from hmmteach.views.drawing.thinning import Bins

SIDE = 300
SHADES = 10
MAX_SQUARES = 75  # along a side; with more states than this, a square stands for a block of them
MAX_NAMES = 20  # along a side


def pattern(model: HMM) -> Scene:
    """Draw A with a square for each entry. The names of silent states are in brackets."""
    chain = model.chain
    a = (chain.transition != 0 if model.kind == "symbolic" else chain.transition).astype(float)
    block_starts = Bins(len(a), MAX_SQUARES).starts
    largest_in_rows = np.maximum.reduceat(a, block_starts, axis=1)
    largest_in_blocks = np.maximum.reduceat(largest_in_rows, block_starts, axis=0)
    square = SIDE / len(block_starts)
    shapes: list[Shape] = [Box(0, 0, SIDE, SIDE, "wash", "line")]
    shapes += _shaded_squares(largest_in_blocks, square)

    names = {}  # by their distance along a side
    for block in range(0, len(block_starts), math.ceil(len(block_starts) / MAX_NAMES)):
        j = block_starts[block]
        name = shortened(chain.states[j], 14)
        names[(block + 0.5) * square] = f"({name})" if j in chain.silent else name
    shapes += [Text(-6, y, name, 11, "muted", "end") for y, name in names.items()]
    shapes += [
        Text(x, SIDE + 6, name, 11, "muted", "end", upright=False) for x, name in names.items()
    ]
    title = get_notation().html("A") + ", from row to column: stronger is likelier"
    shapes.append(Text(0, -12, title, 12, anchor="start"))

    names_width = max(text_width(name, 11) for name in names.values()) + 8
    height = SIDE + 26 + names_width
    description = (
        f"The transition matrix of {len(a):,} states: "
        f"{np.count_nonzero(a):,} of its {a.size:,} entries are not zero."
    )
    if chain.silent:
        shapes.append(Text(0, height - 14, "A state in brackets is silent.", 11, "muted", "start"))
        height += 20
    return Scene(names_width + SIDE + 2, height, [Group(shapes, names_width, 24)], description)


def _shaded_squares(probabilities: Array, side: float) -> list[Shape]:
    """One shape for all the squares of each shade, which keeps the picture small."""
    shades = np.ceil(probabilities.clip(0, 1) ** 0.5 * SHADES)  # the root brings out small ones
    shapes: list[Shape] = []
    for shade in range(1, SHADES + 1):
        corners: list[Point | None] = []
        for y, x in (np.argwhere(shades == shade) * side).tolist():
            corners += [(x, y), (x + side, y), (x + side, y + side), (x, y + side), None]
        if corners:
            shapes.append(Area(corners, "accent", 0.05 + 0.95 * (shade / SHADES) ** 1.5))
    return shapes
