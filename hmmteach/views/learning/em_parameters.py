"""The picture of one iteration: π, A and B side by side, in three bands from top to bottom.

The bands are the parameters before, their expected counts, and the parameters after.
"""

import itertools
import math
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple, TypeAlias

from hmmteach.core import HMM, EMStep
from hmmteach.views.drawing.lettering import plain, shortened, text_width
from hmmteach.views.drawing.scene import Box, Group, Line, Scene, Shape, Text, stacked
from hmmteach.views.learning.em_columns import Column, ParameterSheet
from hmmteach.views.learning.shown_states import ShownState
from hmmteach.views.learning.wording import in_notation, written_count

MAX_WIDTH = 940  # wider tables go on in another block, below
HEADINGS_HEIGHT = 44
HEADING_LINE_HEIGHT = 15  # of each further line
BAND_TITLE_WIDTH = 90
SECTION_GAP = 12  # between π and A, and between A and B
ROW_HEIGHT = 21
TALL_ROW_HEIGHT = 36  # with room for the arithmetic

# Gives the number of the frame that explains one entry, if there is to be such a frame.
Link: TypeAlias = Callable[[Column, ShownState], int | None]


class BandCell(NamedTuple):
    """What one band shows for one parameter."""

    text: str = ""
    arithmetic: str = ""  # in small print, above the text
    shade: float = 0  # from 0 to 1
    link: int | None = None  # the frame that a click opens


class Band(NamedTuple):
    """A row for each state, across all the columns."""

    title_lines: Sequence[str]
    cell: Callable[[Column, ShownState], BandCell]
    row_height: float = ROW_HEIGHT
    is_current: bool = False  # it is outlined


def _no_link(column: Column, state: ShownState) -> None:
    return None


def _parameters_band(model: HMM, title: str) -> Band:
    def parameter(column: Column, state: ShownState) -> BandCell:
        return BandCell(column.written(model, state), shade=column.shade(model, state))

    return Band([title], parameter)


def iteration_bands(
    step: EMStep, is_m_step: bool, count_link: Link = _no_link, parameter_link: Link = _no_link
) -> list[Band]:
    """The bands of one iteration. Before its M step, the new parameters are question marks."""

    def count(column: Column, state: ShownState) -> BandCell:
        text = written_count(column.expected_count(step, state))
        return BandCell(text, link=count_link(column, state))

    def new_parameter(column: Column, state: ShownState) -> BandCell:
        if not is_m_step:
            return BandCell("fixed" if column.is_fixed(step, state) else "?")
        return BandCell(
            text=column.written(step.model, state),
            arithmetic=column.arithmetic(step, state),
            shade=column.shade(step.model, state),
            link=parameter_link(column, state),
        )

    return [
        _parameters_band(step.before, in_notation("before: {model}")),
        Band(["E: expected", "counts"], count, is_current=not is_m_step),
        Band([in_notation("M: after, {model}*")], new_parameter, TALL_ROW_HEIGHT, is_m_step),
    ]


def result_bands(start: HMM, trained: HMM) -> list[Band]:
    """The bands of a whole training. They are as tall as an iteration's, so nothing jumps."""

    def change(column: Column, state: ShownState) -> BandCell:
        difference = column.value(trained, state) - column.value(start, state)
        text = column.written_change(difference)
        rounds_to_zero = not text.strip("0.")
        if rounds_to_zero:
            return BandCell("–")
        return BandCell("+" + text if difference > 0 else text)

    return [
        _parameters_band(start, "at the start"),
        Band(["change"], change),
        _parameters_band(trained, "trained")._replace(row_height=TALL_ROW_HEIGHT, is_current=True),
    ]


def bands_scene(sheet: ParameterSheet, bands: Sequence[Band], width: float) -> Scene:
    """Draw the bands about this wide. No width depends on a number, so the frames keep still."""
    left = BAND_TITLE_WIDTH + max(text_width(_name(state), 13) for state in sheet.rows) + 8
    least_width = max(map(_least_width, sheet.columns))
    room = MAX_WIDTH - left - 2 * SECTION_GAP
    most_columns = int(room // least_width)
    if sum(map(_least_width, sheet.columns)) <= room:
        blocks = [sheet.columns]
    else:
        blocks = _split_evenly(sheet.move_columns, most_columns)
        blocks += _split_evenly(sheet.emission_columns, most_columns)
    filling_the_width = (width - left - 2 * SECTION_GAP - 6) / max(map(len, blocks))
    column_width = max(least_width, min(120, filling_the_width))
    scenes = []
    for columns in blocks:
        widths = [column_width] * len(columns)
        if len(columns) > most_columns:  # they fit only if each is as narrow as it can be
            widths = list(map(_least_width, columns))
        scenes.append(_Block(sheet.rows, columns, left, widths).scene(bands))
    if sheet.left_out:
        scenes.append(Scene(width, 20, [Text(7, 10, sheet.left_out, 12, "muted", "start")], ""))
    return stacked(*scenes, gap=4)


def _name(state: ShownState) -> str:
    return shortened(state.label, 12)


def _least_width(column: Column) -> float:
    return max(column.least_width, *(text_width(line, 13) + 8 for line in column.heading_lines))


def _split_evenly(columns: list[Column], most: int) -> list[list[Column]]:
    """As few parts as can be, of about equal size: 10 columns with 8 at most give 5 and 5."""
    parts = math.ceil(len(columns) / most)
    size = math.ceil(len(columns) / parts)
    return [columns[first : first + size] for first in range(0, len(columns), size)]


class _Block:
    """As many columns as fit side by side, with their headings and all the bands."""

    def __init__(
        self, rows: list[ShownState], columns: list[Column], left: float, widths: list[float]
    ) -> None:
        # A block that holds only emissions needs no rows for the silent states.
        self.rows = [state for state in rows if columns[0].has_entry(state)]
        self.columns = columns
        self.left = left
        self.widths = dict(zip(columns, widths, strict=True))
        self.column_lefts: list[float] = []
        self.section_titles: list[Shape] = []
        x = left
        for _, group in itertools.groupby(columns, lambda column: column.letter):
            section = list(group)
            *lefts, right = itertools.accumulate((self.widths[one] for one in section), initial=x)
            self.column_lefts += lefts
            self.section_titles += _section_title(section[0], x, right)
            x = right + SECTION_GAP
        self.width = x - SECTION_GAP + 6

    def scene(self, bands: Sequence[Band]) -> Scene:
        shapes = [*self.section_titles]
        tops = []
        heading_lines = max(len(column.heading_lines) for column in self.columns)
        y: float = HEADINGS_HEIGHT + HEADING_LINE_HEIGHT * (heading_lines - 1)
        for band in bands:
            tops.append(y)
            shapes += self._band_titles(band, y)
            y += band.row_height * len(self.rows) + 9
        # The cells go column by column, which is the order that the arrow keys expect.
        for column, x in zip(self.columns, self.column_lefts, strict=True):
            for index, line in enumerate(column.heading_lines):
                middle = (x + self.widths[column] / 2, 31 + HEADING_LINE_HEIGHT * index)
                shapes.append(Text(*middle, line, 13, column.colour))
            for band, top in zip(bands, tops, strict=True):
                shapes += self._cells(band, column, x, top)
        return Scene(self.width, y - 3, shapes, "")

    def _band_titles(self, band: Band, top: float) -> Iterator[Shape]:
        """A band's outline, its title, and the names of its rows."""
        height = band.row_height * len(self.rows)
        colour = "accent" if band.is_current else "muted"
        if band.is_current:
            yield Box(1, top - 3, self.width - 2, height + 6, None, "accent", 6, 1.5)
        # A band of one low row has room for only the last line of its title.
        lines = band.title_lines if height > 30 else band.title_lines[-1:]
        for index, line in enumerate(lines):
            y = top + height / 2 + 15 * (index - (len(lines) - 1) / 2)
            yield Text(7, y, line, 12, colour, "start")
        for row, state in enumerate(self.rows):
            y = top + (row + 0.5) * band.row_height
            yield Text(self.left - 6, y, _name(state), 13, state.colour, "end")

    def _cells(self, band: Band, column: Column, x: float, top: float) -> Iterator[Shape]:
        """The cells of one column in one band."""
        band_title = " ".join(map(plain, band.title_lines))
        place = f"{band_title}, {plain(in_notation(column.letter))}"
        for row, state in enumerate(self.rows):
            y = top + row * band.row_height
            if not column.has_entry(state):
                if column.k == 0:  # once in a row is enough
                    middle = (x + self.widths[column] / 2, y + band.row_height / 2)
                    yield Text(*middle, "silent", 12, "muted")
                continue
            cell = band.cell(column, state)
            box = Box(x + 1, y + 1, self.widths[column] - 2, band.row_height - 2, state.colour)
            shapes = _cell_shapes(cell, box)
            if cell.link is None:
                yield from shapes
            else:
                label = f"{place}, {_name(state)}, {column.heading}: {plain(cell.text)}"
                yield Group(shapes, link=cell.link, label=label)


def _section_title(first: Column, left: float, right: float) -> list[Shape]:
    """The letter above the columns of one table, with how to read it if there is room."""
    title = in_notation(first.letter + first.hint)
    if text_width(title, 12, True) >= right - left:
        title = in_notation(first.letter)
    return [
        Text((left + right) / 2, 10, title, 12, bold=True),
        Line([(left + 2, 20), (right - 2, 20)], "line"),
    ]


def _cell_shapes(cell: BandCell, box: Box) -> list[Shape]:
    x = box.x + box.width / 2
    y = box.y + box.height / 2
    shaded = box._replace(opacity=0.04 + 0.26 * min(1, cell.shade), radius=3)
    if not cell.arithmetic:
        return [shaded, Text(x, y, cell.text)]
    size_that_fits = round((box.width - 4) / text_width(cell.arithmetic, 1), 1)
    return [
        shaded,
        Text(x, y - 8, cell.arithmetic, min(11, size_that_fits)),
        Text(x, y + 7, cell.text, bold=True),
    ]
