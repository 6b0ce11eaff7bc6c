"""Where the cells of a trellis stand, and the shapes that every picture of a trellis has."""

import math
import re
from collections.abc import Iterable, Sequence
from functools import lru_cache

from markupsafe import Markup

from hmmteach.views.drawing.lettering import text_width
from hmmteach.views.drawing.scene import Box, Line, Point, Scene, Shape, Text
from hmmteach.views.trellis.writers import Writer

HEADER_HEIGHT = 50
MARGIN = 8
COMFORTABLE_WIDTH = 700  # a short trellis spreads out to about this
WIDEST_ARC = 26  # how far a move within one column swings out to the right
MOST_ROOMY_ROWS = 4  # with more rows, the cells are lower and closer together
_DIGITS_TO_ZEROS = str.maketrans("123456789", "000000000")
_FRACTION = re.compile(r"(\d+)/(\d+)")


@lru_cache(maxsize=1024)
def number_width(text: str, size: float = 14) -> float:
    """The width of what `number_shapes` draws."""
    fraction = _FRACTION.fullmatch(text)
    lines = fraction.groups() if fraction else [text]
    return max(text_width(Markup(line), size) for line in lines)


def number_shapes(x: float, y: float, text: str, size: float = 14) -> list[Shape]:
    """Draw a number, given as HTML. A fraction has its numerator above its denominator."""
    fraction = _FRACTION.fullmatch(text)
    if not fraction:
        return [Text(x, y, Markup(text), size)]
    numerator, denominator = fraction.groups()
    half = number_width(text, size - 1) / 2
    return [
        Text(x, y - 8.5, numerator, size - 1),
        Line([(x - half, y), (x + half, y)]),
        Text(x, y + 8.5, denominator, size - 1),
    ]


def _patterns(texts: Iterable[str]) -> set[str]:
    """The different texts once every digit is 0. Digits are equally wide, so these few will do."""
    # One long string is translated much faster than many short ones.
    return set("\0".join(texts).translate(_DIGITS_TO_ZEROS).split("\0"))


def _line_height(has_fractions: bool, lines: int, is_roomy: bool) -> int:
    """The height of one line of text in a cell."""
    if has_fractions:
        return 38
    if lines > 1:
        return 19
    return 32 if is_roomy else 24


class CellLayout:
    """The sizes and places of the cells in some columns. A pitch is from one centre to the next."""

    def __init__(
        self,
        writer: Writer,
        columns: range,
        texts: Iterable[str],
        *,
        lines: int = 1,
        prefix_width: float = 0,
    ) -> None:
        """Make every cell large enough for `lines` lines of the widest of `texts`, which are HTML.

        `prefix_width` leaves room for a letter in front of each line.
        """
        self.writer = writer
        self.sweeps = writer.sweeps
        self.columns = columns
        self.symbols = [Markup(writer.symbol(n)) for n in columns]
        J = len(writer.states)
        is_roomy = J <= MOST_ROOMY_ROWS

        patterns = _patterns(texts)
        widest = max(map(number_width, patterns), default=0) + prefix_width
        # The width is rounded up, so that the picture keeps still while a slider moves.
        self.cell_width = max(60, math.ceil((widest + 10) / 12) * 12)
        has_fractions = any(map(_FRACTION.fullmatch, patterns))
        self.line_height = _line_height(has_fractions, lines, is_roomy)
        self.cell_height = self.line_height * lines + 4

        self.column_width = max(
            self.cell_width,
            *(text_width(symbol, 15, True) for symbol in self.symbols),
            text_width(writer.time(columns.stop), 12),
        )
        self.pitch = max(self.cell_width + self._gap(is_roomy), self.column_width + 12)
        self.width = 2 * MARGIN + self.column_width + self.pitch * (len(columns) - 1)
        if self.sweeps.silent_rows:
            self.width += WIDEST_ARC
        self._lefts = {n: self.x(n) - self.cell_width / 2 for n in columns}

        row_pitch = self.cell_height + (24 if is_roomy else 10)
        self._ys = [HEADER_HEIGHT + 6 + self.cell_height / 2 + row_pitch * j for j in range(J)]
        self._tops = [y - self.cell_height / 2 for y in self._ys]
        self._radii = [self._corner_radius(j) for j in range(J)]
        # Many edges meet at each side of a cell, so they share one point there.
        self._entries = {n: [(x, y) for y in self._ys] for n, x in self._lefts.items()}
        self._exits = {
            n: [(x + self.cell_width, y) for y in self._ys] for n, x in self._lefts.items()
        }
        self.height = self.y(J - 1) + self.cell_height / 2 + MARGIN

    def _gap(self, is_roomy: bool) -> float:
        """The room between two columns, for the edges. More rows have more edges, and need more."""
        gaps = max(1, len(self.columns) - 1)
        comfortable = (COMFORTABLE_WIDTH - self.cell_width) / gaps - self.cell_width
        least = 44 if is_roomy else 56
        return min(110, max(comfortable, least))

    def x(self, n: int) -> float:
        """The centre of column n."""
        return MARGIN + self.column_width / 2 + self.pitch * (n - self.columns.start)

    def y(self, j: int) -> float:
        """The centre of row j."""
        return self._ys[j]

    def box(self, n: int, j: int) -> Box:
        """An empty cell: round if its state is silent, and dashed if it is ruled out."""
        return self._box(n, j, "wash" if j in self.sweeps.silent_rows else "paper", "line")

    def tint(self, n: int, j: int, share: float) -> Box:
        """A cell's colour, which is deeper the larger its share of its column is."""
        return self._box(n, j, self.sweeps.colours[j], None, opacity=round(0.04 + 0.24 * share, 2))

    def ring(self, n: int, j: int, colour: str = "ink", width: float = 3) -> Box:
        """A heavy outline around a cell."""
        return self._box(n, j, None, colour, width)

    def _box(
        self,
        n: int,
        j: int,
        fill: str | None,
        stroke: str | None,
        stroke_width: float = 1.2,
        opacity: float = 1,
    ) -> Box:
        left = self.x(n) - self.cell_width / 2
        top = self._tops[j]
        width, height = self.cell_width, self.cell_height
        radius = self._radii[j]
        dashed = self.sweeps.is_ruled_out(n, j)
        return Box(left, top, width, height, fill, stroke, radius, stroke_width, opacity, dashed)

    def _corner_radius(self, j: int) -> float:
        """Beside the round cells of silent states, the others are squarer than usual."""
        if not self.sweeps.silent_rows:
            return 8
        return self.cell_height / 2 if j in self.sweeps.silent_rows else 2

    def band(self, n: int) -> Box:
        """A pale highlight over the whole of column n."""
        left = self.x(n) - self.column_width / 2 - 5
        width = self.column_width + 10
        return Box(left, 1, width, self.height - 2, "accent", radius=10, opacity=0.07)

    def edge(self, n: int, i: int, j: int) -> list[Point]:
        """The move from row i into cell (n, j). It has no points if it would leave the picture."""
        if j in self.sweeps.silent_rows:
            return self._arc(n, i, j)
        if n not in self._lefts or n - 1 not in self._lefts:
            return []
        return [self._exits[n - 1][i], self._entries[n][j]]

    def _arc(self, n: int, i: int, j: int) -> list[Point]:
        """A move within column n: half an ellipse, from the right of cell i to that of cell j."""
        if n not in self._lefts:
            return []
        right = self._lefts[n] + self.cell_width
        swing = min(WIDEST_ARC, 10 + 4 * abs(i - j))
        middle = (self._ys[i] + self._ys[j]) / 2
        half_height = (self._ys[j] - self._ys[i]) / 2
        angles = [math.pi * step / 16 for step in range(17)]
        return [(right + swing * math.sin(a), middle - half_height * math.cos(a)) for a in angles]

    def edges(self, n: int, moves: Iterable[Sequence[int]]) -> list[Point | None]:
        """Several moves (i, j) into column n, as the points of a single `Line`."""
        points: list[Point | None] = []
        if self.sweeps.silent_rows:
            for i, j in moves:
                if edge := self.edge(n, i, j):
                    points += [*edge, None]
        elif n in self._lefts and n - 1 in self._lefts:
            # The same, but quicker, for the many edges of a trellis in which all are straight.
            starts, ends = self._exits[n - 1], self._entries[n]
            for i, j in moves:
                points += (starts[i], ends[j], None)
        return points

    def backdrop(self, columns: range | None = None) -> list[Shape]:
        """The headings of these columns (by default, all), and every edge that A allows."""
        opacity = 0.9 if self.sweeps.moves.sum() < 20 else 0.5
        shapes: list[Shape] = []
        for n in columns or self.columns:
            symbol = self.symbols[n - self.columns.start]
            shapes.append(Text(self.x(n), 13, self.writer.time(n), 12, "muted"))
            shapes.append(Text(self.x(n), 35, symbol, 15, bold=True))
            if n > self.columns.start or self.sweeps.silent_rows:
                shapes.append(
                    Line(self.edges(n, self.sweeps.moves_into(n)), "line", opacity=opacity)
                )
        return shapes

    def gutter(self) -> Scene:
        """The names of the rows, which stay in place while the trellis scrolls."""
        notation = self.writer.notation
        names = [Markup(name) for name in self.writer.states]
        right = max(24, *(text_width(name, bold=True) for name in names)) + 2
        shapes = [
            Text(right, 13, notation.html("n"), 12, "muted", "end"),
            Text(right, 35, notation.html("o_n"), 15, "muted", "end"),
        ]
        for j, name in enumerate(names):
            colour = self.sweeps.colours[j]
            shapes.append(Text(right, self.y(j), name, fill=colour, anchor="end", bold=True))
        return Scene(right + 6, self.height, shapes, "")
