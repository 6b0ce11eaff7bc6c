"""What the animations of a trellis share, and how a long one is cut into pages."""

from abc import abstractmethod
from dataclasses import replace
from functools import cache, cached_property
from typing import TYPE_CHECKING, ClassVar, NamedTuple

import numpy as np
from markupsafe import Markup

from hmmteach.core import HMM
from hmmteach.errors import InputError
from hmmteach.inputs.listing import with_and
from hmmteach.inputs.numbers import Array
from hmmteach.inputs.observations import Observations, Observed
from hmmteach.notation import ALGORITHMS, NotationLike, get_notation, using
from hmmteach.views.blocks import Table
from hmmteach.views.drawing.scene import Scene, Shape
from hmmteach.views.drawing.thinning import Bins
from hmmteach.views.html.parameters import model_tables
from hmmteach.views.html.rendering import html_of
from hmmteach.views.learning.densities import DensityInset, has_curves
from hmmteach.views.player.animation import Animation, Frame, Overview, Page
from hmmteach.views.player.caption import Caption, sentence
from hmmteach.views.trellis.excerpt import Excerpt
from hmmteach.views.trellis.layout import CellLayout
from hmmteach.views.trellis.overview import coloured_strip, plain_strip
from hmmteach.views.trellis.silent_rows import why_no_silent_rows
from hmmteach.views.trellis.sweeps import shares_of
from hmmteach.views.trellis.writers import CellTexts, Writer, names_on_route, writers_for

if TYPE_CHECKING:
    from hmmteach.views.trellis.attempt import FunctionAttempt

MAX_STATES = 24
MAX_ROWS_WITH_SILENT = 36  # a profile of 11 columns, whose 23 emitting states just fit
MAX_COLUMNS = 200_000
MAX_EDGES = 13_000_000
MAX_TABULATED = 600  # entries of B in the tables beside a caption
OVERLAP = 8  # columns drawn on each side of a page, so that scrolling never runs off it
WIDEST_PRINTED_WHOLE = 1200  # a wider trellis is printed in parts
PRINTED_PART_WIDTH = 860
OVERVIEW_BINS = 300
COLOURED_FROM = 20  # columns; the overview of fewer would give away what is worked out by hand
SYMBOLIC_SHARE = 0.3  # stands in for the size of a sympy expression, which has none


def _most_columns(rows: int) -> int:
    """The length of the longest trellis that is shown with so many rows."""
    return min(MAX_COLUMNS, MAX_EDGES // rows**2)


def obstacle_to_silent_rows(algorithm: str, model: HMM, length: int) -> str:
    """Say why silent states cannot have rows for so many observations, or nothing if they can."""
    rows = model.J + len(model.chain.between)
    if algorithm == "posterior":
        return "γ is the probability of the state that emits each observation"
    if rows > MAX_ROWS_WITH_SILENT:
        return f"with them there are {rows} rows, and the limit is {MAX_ROWS_WITH_SILENT}"
    if length >= _most_columns(rows):
        return f"with them a trellis shows up to {_most_columns(rows) - 1:,} observations"
    return why_no_silent_rows(model.chain)


def about_moves_as_routes(algorithm: str, model: HMM, lacking: str = "rows") -> str:
    """Say, in HTML, what a move means when the silent states between begin and end are left out."""
    names = names_on_route(model, model.chain.between)
    if len(names) > 4:
        names = [*names[:3], f"{len(names) - 3:,} more"]
    routes = "the best of its routes" if algorithm == "viterbi" else "the sum of its routes"
    return (
        f"Silent states have no {lacking} here ({with_and(names)}). Each move stands for {routes} "
        "through them."
    )


class PageColumns(NamedTuple):
    """Which columns of the trellis a page holds."""

    laid_out: range  # the picture has room for these
    drawn: range  # it shows the cells of these
    captioned: range  # and the page has the frames of these
    with_details: bool = False  # the table of numbers, and what a click on a cell opens


class PageContent(NamedTuple):
    """What one algorithm puts on a page."""

    layout: CellLayout
    shapes: list[Shape]
    frames: dict[int, Frame]  # by their numbers


class TrellisAnimation(Animation):
    """An algorithm at work on a trellis of J rows, whose columns run from 0 to N."""

    algorithm: ClassVar[str]
    rare_readings = ("log2", "log10")
    opening = 0  # the frame to show first
    attempt: "FunctionAttempt | None" = None  # a student's own numbers, to show in the cells

    def __init__(
        self,
        model: HMM,
        observations: Observations | Excerpt,
        origin: int = 0,
        notation: NotationLike = None,
        silent_rows: bool | None = None,
    ) -> None:
        """`origin` is the position of the first observation, if it is part of a longer sequence.

        By default the silent states between begin and end have rows, wherever that is possible.
        """
        given = observations if isinstance(observations, Excerpt) else model.observe(observations)
        self.model = model
        self.notation = get_notation(notation)
        self.title = ALGORITHMS[self.algorithm]
        self.origin = origin
        silent_rows = self._has_silent_rows(given, silent_rows)
        self.writers = writers_for(self.algorithm, model, given, self.notation, origin, silent_rows)
        self.readings = list(self.writers)
        # Shades and ties come from the first writer's numbers, so that every reading has the same.
        self.sweeps = self.writers[self.readings[0]].sweeps
        self.observed = self.sweeps.emitting_only.observed
        self.J = len(self.sweeps.labels)
        self.N = len(self.sweeps.observed) - 1
        self._check_size()
        self.hidden = self.sweeps.undrawn_count  # how many states have no row of their own
        self.has_tables = not self.hidden and model.emitter.matrix.size <= MAX_TABULATED
        self._printed_columns = cache(self._count_printed_columns)
        self._number_frames()

    def _has_silent_rows(self, given: Observed | Excerpt, wanted: bool | None) -> bool:
        """Decide whether the silent states get rows. Refuse if they are wanted but cannot."""
        if wanted is False or isinstance(given, Excerpt) or not self.model.chain.between:
            return False
        obstacle = obstacle_to_silent_rows(self.algorithm, self.model, len(given))
        if obstacle and wanted:
            raise InputError(f"The silent states cannot have rows: {obstacle}.")
        return not obstacle

    def _check_size(self) -> None:
        states = self.J - len(self.sweeps.silent_rows)
        if states > MAX_STATES:
            raise InputError(f"A trellis shows up to {MAX_STATES} states; this model has {states}.")
        most = _most_columns(self.J)
        if self.N >= most:
            raise InputError(
                f"A trellis of {self.J} states shows up to {most:,} observations, and these are "
                f"{self.N + 1:,}. Show a stretch, such as observations[:{most}]."
            )

    # What each algorithm supplies.

    @abstractmethod
    def _number_frames(self) -> None:
        """Run the algorithm, and set `groups` and whatever else the frames' numbers depend on."""

    @abstractmethod
    def column_of(self, step: int) -> int:
        """The column that a frame is about."""

    @abstractmethod
    def frame_of(self, n: int, j: int) -> int:
        """The frame that works out this cell."""

    @abstractmethod
    def frame_at(self, n: int) -> int:
        """The frame that shows column n best."""

    def result_at(self, n: int) -> int:
        """The frame by which all is known of column n: its values, its γ, or its best state."""
        return self.frame_at(n)

    @abstractmethod
    def cell_values(self) -> Array:
        """The numbers that shade the cells and draw the overview, as [n, j]."""

    @abstractmethod
    def draw(self, columns: PageColumns, writer: Writer) -> PageContent:
        """The cells and the frames of one page."""

    # What they share.

    def about_silent_states(self) -> Caption:
        """What the opening frame says about any silent states between begin and end."""
        if not self.model.chain.between:
            return ()
        if self.sweeps.silent_rows:
            return sentence(
                "A round cell is a silent state, <i>s</i> in the formulas. It emits nothing, so a "
                "move into it stays in the same column. The first column is before any observation."
            )
        return sentence(about_moves_as_routes(self.algorithm, self.model))

    def tables(self, writer: Writer) -> dict[str, CellTexts]:
        """What the cells show. A student's own numbers take the place of the true ones."""
        tables = writer.tables(self.algorithm)
        if self.attempt:
            tables[self.algorithm] = self.attempt.text
        return tables

    @cached_property
    def shares(self) -> Array:
        """Each cell's share of its column, as [n, j]."""
        return self.as_shares(self.cell_values())

    def as_shares(self, values: Array) -> Array:
        """Each number's share of the total along the last axis."""
        if self.model.kind == "symbolic":
            return np.full(values.shape, SYMBOLIC_SHARE)
        return shares_of(values)

    def page(self, step: int, reading: str) -> Page:
        columns, played = self._page_around(step)
        everything = PageColumns(columns, columns, columns, with_details=True)
        return self._page(everything, played, reading)

    def draft(self, step: int, reading: str) -> Page:
        """The page's layout, with only the nearby cells and the frames of this step's column."""
        columns, _ = self._page_around(step)
        n = self.column_of(step)
        reach = min(OVERLAP, 48 // self.J)  # columns on each side of n: about 100 cells in all
        count = 2 * reach + 1
        first = max(columns.start, min(n - reach, columns.stop - count))
        nearby = range(first, min(columns.stop, first + count))
        this_column = range(n, n + 1)
        page = self._page(PageColumns(columns, nearby, this_column), this_column, reading)
        return replace(page, is_draft=True)

    def printed_page(self, step: int, reading: str) -> Page:
        """The part of the trellis that holds this step. It keeps still for several steps."""
        n = self.column_of(step)
        count = self._printed_columns(reading)
        own_columns = max(1, count - 2)  # a part also repeats one column of each neighbour
        first_own_column = n // own_columns * own_columns
        first = max(0, min(first_own_column - 1, self.N + 1 - count))
        columns = range(first, first + count)
        return self._page(PageColumns(columns, columns, range(n, n + 1)), columns, reading)

    def _count_printed_columns(self, reading: str) -> int:
        """How many columns fit on paper. The widest numbers are at one end or the other."""
        length = self.N + 1
        at_start = self._empty_layout(range(min(12, length)), reading)
        if length <= 12 and at_start.width <= WIDEST_PRINTED_WHOLE:
            return length
        at_end = self._empty_layout(range(max(0, length - 12), length), reading)
        fitting = int(PRINTED_PART_WIDTH // max(at_start.pitch, at_end.pitch))
        return min(length, max(3, fitting))

    def _empty_layout(self, columns: range, reading: str) -> CellLayout:
        """Lay out some columns without drawing them."""
        return self.draw(PageColumns(columns, range(0), range(0)), self.writers[reading]).layout

    def _page_around(self, step: int) -> tuple[range, range]:
        """The columns on this step's page, and those of them whose frames it plays."""
        # A column has J² edges, and a page plays from 4 to 48 columns with about 1,500 of them.
        size = min(48, max(4, 1500 // self.J**2))
        if self.N < size + 2 * OVERLAP:
            return range(self.N + 1), range(self.N + 1)
        first = self.column_of(step) // size * size
        columns = range(max(0, first - OVERLAP), min(self.N + 1, first + size + OVERLAP))
        return columns, range(first, first + size)

    def _page(self, columns: PageColumns, played: range, reading: str) -> Page:
        """Put a page together. The frames of columns that are not `played` can only be clicked."""
        writer = self.writers[reading]
        content = self.draw(columns, writer)
        if self.attempt:
            content = self.attempt.marked(content, columns)
        layout = content.layout

        frames = {}
        for step, frame in content.frames.items():
            n = self.column_of(step)
            if n in columns.captioned:
                frames[step] = frame if n in played else frame._replace(spare=True)

        first, last = columns.laid_out[0], columns.laid_out[-1]
        shown = f"{writer.time(first)} to {writer.time(last)}"
        states = self.model.J + len(self.sweeps.silent_rows)
        description = f"{self.title}: a trellis of {states} states, at positions {shown}."
        shapes = [*layout.backdrop(columns.drawn), *content.shapes]
        numbers = ""
        if columns.with_details:
            numbers = html_of(Table(*writer.table(self.tables(writer), columns.captioned)))
        return Page(
            Scene(layout.width, layout.height, shapes, description),
            frames,
            gutter=layout.gutter(),
            aside=self._parameter_tables(writer),
            table=numbers,
            span=(first / (self.N + 1), (last + 1) / (self.N + 1)),
            inset=self._densities(writer, columns.captioned),
            part=self._which_part(writer, shown),
        )

    def _which_part(self, writer: Writer, shown: str) -> str:
        """Say which positions are `shown`, unless they are all that there are."""
        first = writer.time(-self.sweeps.positions_before)
        last = writer.time(self.N + self.sweeps.positions_after)
        whole = f"{first} to {last}"
        return "" if shown == whole else f"Positions {shown}, out of {whole}."

    def _parameter_tables(self, writer: Writer) -> str:
        """π, A and B beside the caption, if they are small enough."""
        if not self.has_tables:
            return ""
        with using(self.notation):
            log = Markup(writer.log_prefix.strip())
            return html_of(model_tables(writer.model, writer.parameter, log))

    def _densities(self, writer: Writer, columns: range) -> Scene | None:
        """The curves from which b_j(o_n) is read in these columns, if the model emits numbers."""
        if not has_curves(self.model) or self.hidden:
            return None
        first = max(columns.start, self.sweeps.first_emission)
        # A backward cell uses the observation of the next column.
        with_next = range(first, min(self.N + 1, columns.stop + 1))
        labels = {n: writer.symbol(n) for n in with_next if not writer.is_missing[n]}
        return self._density_inset.with_marks(labels)

    @cached_property
    def _density_inset(self) -> DensityInset:
        return DensityInset(self.model, self.sweeps.observed)

    def overview(self) -> Overview:
        bins = Bins(self.N + 1, OVERVIEW_BINS)
        frames = [self.frame_at(n) for n in bins.starts.tolist()]
        if self.N + 1 < COLOURED_FROM:
            return Overview(plain_strip(self.N + 1), frames)
        shares = self.shares
        if self.sweeps.silent_rows:
            shares = self.as_shares(np.delete(self.cell_values(), self.sweeps.silent_rows, axis=1))
        return Overview(coloured_strip(shares, bins), frames)
