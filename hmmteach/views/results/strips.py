"""Paths of states as coloured strips under the observations."""

from collections.abc import Mapping, Sequence
from typing import Any

from hmmteach.notation import get_notation
from hmmteach.notation.numerals import figures
from hmmteach.views.drawing.lettering import shortened, text_width
from hmmteach.views.drawing.palette import state_colour
from hmmteach.views.drawing.scene import Box, Group, Scene, Shape, Text
from hmmteach.views.drawing.time_axis import index_label

WIDTH = 760
ROW_HEIGHT = 22
FIRST_ROW = 27  # the y of the observations, within a line
MOST_LINES = 8
MOST_POSITIONS = 60 * MOST_LINES  # no line has room for more than 60
MOST_DESCRIBED = 40  # states of each path, for a screen reader


class Strips:
    """The observations above each named path of state indices, wrapped like lines of text.

    Only the first `shown` positions have room. `index` is the data's own, if it has one.
    """

    def __init__(
        self,
        symbols: Sequence[object],
        states: Sequence[object],
        paths: Mapping[str, Sequence[int]],
        index: Any = None,
    ) -> None:
        self.length = len(symbols)
        self.index = index
        self.states = states
        self.paths = paths
        self.symbols = [symbol_text(symbol) for symbol in symbols[:MOST_POSITIONS]]
        visited = sorted({j for path in paths.values() for j in path[:MOST_POSITIONS]})
        visited_labels = [states[j] for j in visited]
        self.marks = {j: state_mark(states[j], visited_labels) for j in visited}

        widest = max(text_width(text, 13) for text in {*self.symbols, *self.marks.values()})
        self.column_width = widest + (3 if widest < 14 else 10)
        self.left = max(text_width(name, 12) for name in (*paths, "observed")) + 10
        self.per_line = max(1, int((WIDTH - self.left) // self.column_width))
        if self.per_line > 10:  # so that each line starts at a round position
            self.per_line -= self.per_line % 10
        self.shown = min(len(self.symbols), self.per_line * MOST_LINES)

    def scene(self) -> Scene:
        line_height = ROW_HEIGHT * (1 + len(self.paths)) + 26
        shapes: list[Shape] = []
        height = 0
        for first in range(0, self.shown, self.per_line):
            shapes.append(Group(self._line(first), dy=height))
            height += line_height
        footnote = self._footnote()
        if footnote:
            shapes.append(Text(self.left, height + 4, footnote, 12, "muted", "start"))
            height += 14
        line_width = self.column_width * min(self.shown, self.per_line)
        label_width = text_width(self._position(0), 11)
        width = self.left + max(line_width, text_width(footnote, 12), label_width) + 2
        return Scene(width, height, shapes, self._description())

    def _position(self, n: int) -> str:
        if self.index is None:
            return get_notation().html(f"n = {n}")
        return index_label(self.index[n])

    def _line(self, first: int) -> list[Shape]:
        """The line that starts at position `first`."""
        shapes: list[Shape] = [Text(self.left, 8, self._position(first), 11, "muted", "start")]
        for row, name in enumerate(("observed", *self.paths)):
            y = FIRST_ROW + ROW_HEIGHT * row
            shapes.append(Text(self.left - 8, y, name, 12, "muted", "end"))
        for n in range(first, min(first + self.per_line, self.shown)):
            shapes += self._column(n, self.left + self.column_width * (n - first))
        return shapes

    def _column(self, n: int, left: float) -> list[Shape]:
        """The observation at n, and under it the state of each path."""
        middle = left + self.column_width / 2
        shapes: list[Shape] = [Text(middle, FIRST_ROW, self.symbols[n], 13)]
        for row, path in enumerate(self.paths.values(), start=1):
            j = path[n]
            y = FIRST_ROW + ROW_HEIGHT * row
            opacity = 0.3 if j % 2 else 0.1  # neighbouring states differ in black and white too
            shapes.append(
                Box(left, y - 10, self.column_width, 20, state_colour(j), opacity=opacity)
            )
            shapes.append(Text(middle, y, self.marks[j], 13))
        return shapes

    def _footnote(self) -> str:
        """It says if the sequence is cut short, and what each abbreviation stands for."""
        remarks = []
        if self.shown < self.length:
            remarks.append(f"the first {self.shown:,} of {self.length:,} positions")
        for j, mark in self.marks.items():
            if mark != str(self.states[j]):
                remarks.append(f"{mark} = {shortened(self.states[j])}")
        return shortened(";  ".join(remarks), 95)

    def _description(self) -> str:
        sentences = []
        for name, path in self.paths.items():
            words = [str(self.states[j]) for j in path[:MOST_DESCRIBED]]
            if len(path) > MOST_DESCRIBED:
                words.append("…")
            sentences.append(f"{name}: {' '.join(words)}.")
        return " ".join(sentences)


def state_mark(label: object, labels: Sequence[object]) -> str:
    """A state's initial, or its name if that is very short or two states share an initial."""
    initials = {str(other)[0].upper() for other in labels}
    if len(str(label)) > 2 and len(initials) == len(labels):
        return str(label)[0].upper()
    return shortened(label, 12)


def symbol_text(symbol: object) -> str:
    """An observation in a few characters."""
    return figures(symbol) if isinstance(symbol, float) else shortened(symbol, 12)
