"""Forward and backward as animations: an empty trellis, then each cell in turn, then the total."""

from collections.abc import Sequence
from functools import lru_cache
from typing import ClassVar

from hmmteach.core import Algorithm, possible
from hmmteach.errors import ImpossibleError
from hmmteach.inputs.numbers import Array
from hmmteach.notation import using
from hmmteach.notation.cells import Factor
from hmmteach.notation.numerals import in_base
from hmmteach.views.drawing.scene import Group, Line, Point, Shape
from hmmteach.views.player.animation import Frame, Quiz
from hmmteach.views.player.caption import PRESS_NEXT, Caption, sentence
from hmmteach.views.trellis.captions import TermBoxes, emission_note, equation, unmarked
from hmmteach.views.trellis.cell_order import CellOrder
from hmmteach.views.trellis.layout import CellLayout, number_shapes
from hmmteach.views.trellis.paging import PageColumns, PageContent, TrellisAnimation
from hmmteach.views.trellis.pathlists import PathLists
from hmmteach.views.trellis.writers import Writer

LOG_LEEWAY = 0.002  # what a sum of logarithms loses when each is shown to three places


class SweepAnimation(TrellisAnimation):
    """One sweep over the trellis, with a frame for each cell."""

    algorithm: ClassVar[Algorithm]

    def _number_frames(self) -> None:
        self.steps = self.sweeps[self.algorithm]
        self.order = CellOrder(self.sweeps, self.algorithm)
        self.groups = self.order.groups()
        self.path_lists = PathLists(self.sweeps, self.algorithm)
        self.term_shares = lru_cache(maxsize=512)(self._term_shares)  # each writer asks again

    def frame_of(self, n: int, j: int) -> int:
        return self.order.frame_of(n, j)

    def frame_at(self, n: int) -> int:
        return self.order.last_frame_in(n)

    def column_of(self, step: int) -> int:
        return self.order.column_of(step)

    def cell_values(self) -> Array:
        return self.sweeps.table(self.algorithm)

    def _term_shares(self, n: int) -> list[list[float]]:
        """Each term's share of the sum of its cell's terms in column n, as [j][i]."""
        return list(self.as_shares(self.steps[n].stored_terms.T).tolist())


class ForwardAnimation(SweepAnimation):
    """The forward algorithm."""

    algorithm = "forward"

    def draw(self, columns: PageColumns, writer: Writer) -> PageContent:
        return ForwardPage(self, columns, writer).content()


class BackwardAnimation(SweepAnimation):
    """The backward algorithm."""

    algorithm = "backward"

    def draw(self, columns: PageColumns, writer: Writer) -> PageContent:
        return BackwardPage(self, columns, writer).content()


class ForwardPage:
    """Draws one page of the forward algorithm. Backward and Viterbi override what differs.

    Throughout, (n, j) is the cell that is being worked out, and i is the row of one of its terms.
    """

    introduction = "Each cell will hold the {} of the observations so far, ending in its state."
    shared_row_holds = "sum"  # of the states that have no row of their own

    def __init__(self, animation: SweepAnimation, columns: PageColumns, writer: Writer) -> None:
        """Lay out the columns, with room for the numbers as this writer writes them."""
        self.animation = animation
        self.columns = columns
        self.writer = writer
        self.algorithm = animation.algorithm
        self.sweeps = animation.sweeps
        self.order = animation.order
        self.steps = writer.sweeps[self.algorithm]  # in the writer's own kind of number
        self.true_text = writer.cells(self.algorithm)
        self.shown_text = animation.tables(writer)[self.algorithm]  # which may be a student's

        texts = []
        for n in columns.laid_out:
            texts += [self.shown_text(n, j) for j in self.order.rows_in(n)]
        self.layout = CellLayout(writer, columns.laid_out, texts)

        # The positions that the sweep passes before it reaches the picture, and after it leaves.
        self.positions_behind = self.sweeps.positions_before
        self.positions_ahead = self.sweeps.positions_after
        if self.algorithm == "backward":
            self.positions_behind = self.sweeps.positions_after
            self.positions_ahead = self.sweeps.positions_before

    def content(self) -> PageContent:
        """Everything on the page."""
        return PageContent(self.layout, self.shapes(), self.frames())

    def shapes(self) -> list[Shape]:
        """The cells, column by column."""
        shapes: list[Shape] = []
        for n in self.columns.drawn:
            shapes += [self._cell(n, j) for j in sorted(self.order.rows_in(n))]
        return shapes

    def _cell(self, n: int, j: int) -> Group:
        """A box, in which the value appears once the cell's frame is reached."""
        layout = self.layout
        frame = self.order.frame_of(n, j)
        tint = layout.tint(n, j, float(self.animation.shares[n, j]))
        number = number_shapes(layout.x(n), layout.y(j), self.shown_text(n, j))
        name = unmarked(self.writer.variable(self.algorithm, n, j))
        return Group(
            [layout.box(n, j), Group([tint, *number], since=frame)], link=frame, label=name
        )

    def frames(self) -> dict[int, Frame]:
        """The frames of the page, by their numbers."""
        order = self.order
        frames = {}
        if order.first in self.columns.captioned:
            frames[0] = self._opening_frame()
        if order.last in self.columns.captioned:
            frames[order.total_frame] = self._total_frame()
        for n in self.columns.captioned:
            for j in order.rows_in(n):
                frames[order.frame_of(n, j)] = self._cell_frame(n, j)
        return frames

    def _opening_frame(self) -> Frame:
        caption = sentence(self.introduction.format(self.writer.noun))
        if self.sweeps.observed.known is not None:
            caption += sentence("A dashed cell is ruled out: the state there is known.")
        caption += self.animation.about_silent_states()
        rule = self.writer.rule(f"{self.algorithm} about")
        return Frame(caption + PRESS_NEXT, rule, x=self.layout.x(self.order.first))

    # The frame of one cell.

    def _cell_frame(self, n: int, j: int) -> Frame:
        """The cell's arithmetic, with an edge in the trellis for each of its terms."""
        name = self.writer.variable(self.algorithm, n, j)
        value = self.true_text(n, j)
        if excuse := self._why_not_worked(n, j):
            caption = equation(name, value) + sentence(excuse)
            return Frame(caption, self.rule(n, j), x=self.layout.x(n))

        boxes = TermBoxes(self.writer, self.true_text)
        arithmetic = self._arithmetic(boxes, n, j)
        terms = self.sweeps.recipe(self.algorithm, n, j).terms
        rows = [i for i in terms if i != self.sweeps.outside_row]  # those that come from cells
        counted = [i for i in self.sweeps.counted_rows(self.algorithm, n, j) if i in rows]
        parents = self._frames_of_terms(n, j, counted)
        paths = ""
        if self.columns.with_details:
            paths = self.animation.path_lists.describe(self.writer, n, j)
        return Frame(
            boxes.equation(name, arithmetic, value) + self.remark(n, j),
            self.rule(n, j),
            overlay=self._edges(n, j, rows, counted),
            lit=boxes.lit,
            x=self.layout.x(n),
            parents=parents,
            detail=paths,
            quiz=self._quiz(boxes, n, j, rows, parents),
        )

    def rule(self, n: int, j: int) -> str:
        """The general formula of a cell."""
        if j in self.sweeps.silent_rows:
            return self.writer.rule(f"{self.algorithm} silent")
        if self.sweeps.starts_at(self.algorithm, n) and not self.positions_behind:
            return self.writer.rule(f"{self.algorithm} start")
        return self.writer.rule(f"{self.algorithm} step")

    def _why_not_worked(self, n: int, j: int) -> str:
        """Say where a cell of an excerpt comes from, if its terms are not in the picture."""
        if j == self.sweeps.others_row:
            return f"This is the {self.shared_row_holds} over the states that are not drawn."
        if n == self.order.first and self.positions_behind:
            behind = self.positions_behind
            return f"The sweep arrives with this from the {behind:,} positions not drawn."
        return ""

    def _arithmetic(self, boxes: TermBoxes, n: int, j: int) -> str:
        """What stands between a cell's name and its value, such as [ 0.3 · 0.7 + … ] · 0.4."""
        terms, shared = self.sweeps.recipe(self.algorithm, n, j)
        if self.sweeps.starts_at(self.algorithm, n):
            term_boxes = None
            previous = None
        else:
            term_boxes = [self._term_box(boxes, n, j, i, factors) for i, factors in terms.items()]
            # The column that the sweep filled before this one.
            previous = None if n == self.order.first else self.steps[n - self.order.direction]

        shared_boxes = [self._shared_box(boxes, n, j, factor) for factor in shared]
        if term_boxes is None and not shared:  # β_N(j) in a model that has no end
            one = self.writer.parameter(1)
            shared_boxes = [boxes.box(f"{j}e", j, [one], "nothing left to emit")]

        divisor = self.writer.divisor(self.steps[n], previous)
        signs = self.writer.signs
        return signs.cell(self.algorithm, term_boxes, shared_boxes, more=bool(divisor)) + divisor

    def _term_box(
        self, boxes: TermBoxes, n: int, j: int, i: int, factors: Sequence[Factor | str]
    ) -> str:
        if i == self.sweeps.others_row:
            factors = [self.term_of_others(n, j)]
        return boxes.box(f"{j}:{i}", i, factors, self.note(n, j, i), self.is_beaten(n, j, i))

    def _shared_box(self, boxes: TermBoxes, n: int, j: int, factor: Factor) -> str:
        """A factor that stands outside the sum: the emission, the start or the end."""
        if factor.table == "emission":
            return boxes.box(f"{j}b", None, [factor], emission_note(self.writer, n, j))
        return boxes.box(f"{j}p", j, [factor], "end" if factor.table == "end" else "start")

    def term_of_others(self, n: int, j: int) -> str:
        """The terms of all the states that have no row of their own, as one number."""
        return self.writer.number(self.sweeps.arriving(self.algorithm, n)[-1, j])

    def note(self, n: int, j: int, i: int) -> str:
        """What stands under the term that row i gives to cell (n, j)."""
        return f"from {self.writer.source(self.algorithm, i)}"

    def is_beaten(self, n: int, j: int, i: int) -> bool:
        """Whether a term loses to another, which happens only in Viterbi's maximum."""
        return False

    def remark(self, n: int, j: int) -> Caption:
        """Any sentence that follows a cell's arithmetic."""
        return ()

    def _edges(self, n: int, j: int, rows: Sequence[int], counted: Sequence[int]) -> list[Shape]:
        """An edge for each term: thicker for a larger share, and dashed if it does not count."""
        shares = self.animation.term_shares(n)[j]
        edges: list[Shape] = []
        for i in rows:
            counts = i in counted
            width = 2 + int(35 * shares[i]) / 10 if counts else 1.5  # from 2 to 5.5, in tenths
            points = self.edge_of_term(n, j, i)
            colour = self.sweeps.colours[i]
            edges.append(Line(points, colour, width, dashed=not counts, key=f"{j}:{i}"))
        return edges

    def edge_of_term(self, n: int, j: int, i: int) -> list[Point]:
        """The move that a term stands for."""
        return self.layout.edge(n, i, j)

    def _frames_of_terms(self, n: int, j: int, rows: Sequence[int]) -> list[int]:
        """The frames that worked out the cells from which these terms come."""
        source_column, frame_of = self.sweeps.source_column, self.order.frame_of
        return [frame_of(source_column(self.algorithm, n, j, i), i) for i in rows]

    # The quiz on one cell.

    def _quiz(
        self, boxes: TermBoxes, n: int, j: int, rows: Sequence[int], parents: list[int]
    ) -> Quiz | None:
        """Ask which cells feed this one, and then for its value.

        `rows` are those whose cells give it a term. `parents` are the frames of the cells whose
        terms count: those that are not 0, or for Viterbi the winners.
        """
        if self.sweeps.undrawn_count:  # the terms of states that are not drawn cannot be worked out
            return None
        # It is right to pick every cell that has an edge to this one, or only those that count.
        feeders = []  # the right answers, each a list of frames
        if self._sources_are_on_page(n, j, rows):
            all_count = len(parents) == len(rows)
            with_edges = parents if all_count else self._frames_of_terms(n, j, rows)
            feeders = [frames for frames in (with_edges, parents) if frames]
        answer = self._quiz_answer(n, j)
        given = self._entries_not_on_show(boxes.used) if answer else ""
        leeway = LOG_LEEWAY if self.writer.log_prefix else 0.0
        return Quiz(self.writer.variable(self.algorithm, n, j), feeders, answer, given, leeway)

    def _sources_are_on_page(self, n: int, j: int, rows: Sequence[int]) -> bool:
        """Whether every cell from which these terms come can be clicked."""
        columns = self.layout.columns
        if n - 1 in columns and n + 1 in columns:  # no term comes from further away
            return True
        return all(self.sweeps.source_column(self.algorithm, n, j, i) in columns for i in rows)

    def _quiz_answer(self, n: int, j: int) -> str:
        """The cell's value as a person would type it, or nothing if it cannot be typed."""
        text = str(self.true_text(n, j))
        if self.writer.reading == "symbols" or "∞" in text or "exp" in text:
            return ""
        if base := self.writer.signs.base:  # three decimal places can be fewer than three figures
            return f"{in_base(self.steps[n].stored_values[j], base):.9f}"
        text = text.replace("×10<sup>", "e").replace("</sup>", "")
        return text.replace("−", "-").replace("≈", "").replace(",", "")

    def _entries_not_on_show(self, factors: Sequence[Factor]) -> str:
        """Write out the factors that the tables beside the caption do not show."""
        if self.animation.has_tables:
            if self.writer.b_is_in_a_table:
                return ""
            factors = [factor for factor in factors if factor.table == "emission"]
        writer = self.writer
        return ", ".join(f"{writer.factor_name(one)} = {writer.factor(one)}" for one in factors)

    # The frame of the total.

    def _total_frame(self) -> Frame:
        boxes = TermBoxes(self.writer, self.true_text)
        caption = self._total(boxes) + self.conclusion()
        rule = self.writer.rule(f"{self.algorithm} close")
        last = self.order.last
        return Frame(caption, rule, [self.layout.band(last)], boxes.lit, self.layout.x(last))

    def _total(self, boxes: TermBoxes) -> Caption:
        """The equation for L or P*."""
        writer = self.writer
        name = writer.total(self.algorithm)
        total = writer.number(writer.sweeps.total(self.algorithm))
        if self.positions_ahead:
            words = f"The sweep goes on for {self.positions_ahead:,} more positions, and ends with"
            return sentence(words) + equation(name, total)

        terms: dict[int, Sequence[Factor | str]] = {**self.sweeps.closing_factors(self.algorithm)}
        others = self.sweeps.others_row
        if others is not None:
            terms[others] = [writer.number(self.sweeps.closing_terms(self.algorithm)[others])]
        scale = writer.scale(self.steps[self.order.last])
        arithmetic = scale + self.combined(boxes, terms, bracketed=bool(scale))
        return boxes.equation(name, arithmetic, total)

    def combined(
        self, boxes: TermBoxes, terms: dict[int, Sequence[Factor | str]], bracketed: bool
    ) -> str:
        """The terms of the total, which are given by row, as their sum."""
        states = self.writer.states
        term_boxes = [boxes.box(str(j), j, factors, states[j]) for j, factors in terms.items()]
        return self.writer.signs.sum(term_boxes, bracketed)

    def conclusion(self) -> Caption:
        """What the total means."""
        if self.sweeps.total(self.algorithm) == self.sweeps.arithmetic.zero:
            return sentence(self._why_impossible())
        what = "the whole sequence"
        if self.sweeps.observed.known is not None:
            what += " with its known states"
        return sentence(
            f"This is the likelihood: the {self.writer.noun} of {what}, over all paths."
        )

    def _why_impossible(self) -> str:
        """Name the position at which every path has died, or else say that none can end."""
        origin = self.animation.origin
        with using(self.animation.notation):
            try:
                # This raises the error at the first column in which every α is 0.
                list(possible(self.sweeps.emitting_only["forward"]))
            except ImpossibleError as error:
                return str(ImpossibleError(origin + error.position))
            return str(ImpossibleError(origin + len(self.animation.observed) - 1, at_end=True))


class BackwardPage(ForwardPage):
    """Draws one page of the backward algorithm, whose terms are the moves out of a cell."""

    introduction = "Each cell will hold the {} of the observations still to come, given its state."
    shared_row_holds = "weighted mean"

    def term_of_others(self, n: int, j: int) -> str:
        return self.writer.number(self.animation.steps[n].stored_terms[-1, j])

    def note(self, n: int, j: int, i: int) -> str:
        note = f"to {self.writer.source('backward', i)}"
        if i == self.sweeps.outside_row:
            return note
        if i in self.sweeps.silent_rows:
            return f"{note}, silent"
        return f"{note}, {emission_note(self.writer, n + 1, i)}"

    def rule(self, n: int, j: int) -> str:
        if not self.sweeps.silent_rows:
            return super().rule(n, j)
        # Here a silent cell has the same formula as any other.
        if self.sweeps.starts_at("backward", n):
            return self.writer.rule("backward start")
        return self.writer.rule("backward stop" if n == self.order.first else "backward step")

    def edge_of_term(self, n: int, j: int, i: int) -> list[Point]:
        return self.layout.edge(self.sweeps.source_column("backward", n, j, i), j, i)
