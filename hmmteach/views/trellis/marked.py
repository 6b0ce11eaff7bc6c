"""A still trellis with some cells and moves picked out, for the feedback on a student's table."""

import itertools
from collections.abc import Mapping, Sequence

from markupsafe import escape

from hmmteach.core import HMM
from hmmteach.inputs.observations import Observations
from hmmteach.notation import get_notation
from hmmteach.views.drawing.scene import Line, Scene, beside
from hmmteach.views.trellis.layout import CellLayout, number_shapes
from hmmteach.views.trellis.sweeps import Sweeps
from hmmteach.views.trellis.writers import Writer


def marked_trellis(
    model: HMM,
    observations: Observations,
    description: str,
    *,
    texts: Sequence[Sequence[str]] | None = None,
    rings: Mapping[tuple[int, int], str] | None = None,
    edges: Mapping[tuple[int, int, int], str] | None = None,
    columns: range | None = None,
) -> Scene:
    """Draw some `columns` of a trellis (by default, all) with `texts[n][j]` in the cells.

    `rings` gives colours to cells (n, j), and `edges` to moves (n, i, j) from row i into cell
    (n, j).
    """
    observed = model.observe(observations)
    columns = columns or range(len(observed))
    rings = rings or {}
    edges = edges or {}
    written = {}
    for n, j in itertools.product(columns, range(model.J)):
        written[n, j] = str(escape(texts[n][j])) if texts else ""
    writer = Writer(model.folded, Sweeps(model.folded, observed), get_notation(), origin=0)
    layout = CellLayout(writer, columns, written.values())

    shapes = layout.backdrop()
    shapes += [Line(layout.edge(*move), colour, 4) for move, colour in edges.items()]
    for (n, j), text in written.items():
        shapes += [layout.box(n, j), *number_shapes(layout.x(n), layout.y(j), text)]
        if (n, j) in rings:
            shapes.append(layout.ring(n, j, rings[n, j], 3.5))
    return beside(layout.gutter(), Scene(layout.width, layout.height, shapes, description), gap=0)
