"""Viterbi as an animation: the sweep, which keeps its survivors, and the backtrack along them.

A cell's survivors are the rows whose terms win its maximum. There are several if they tie.
"""

import bisect
from collections.abc import Sequence
from functools import cached_property

from hmmteach.notation.formulas import Factor
from hmmteach.views.drawing.palette import state_colour
from hmmteach.views.drawing.scene import Group, Line, Shape
from hmmteach.views.player.animation import Frame
from hmmteach.views.trellis.captions import TermBoxes, equation, listed, sentence
from hmmteach.views.trellis.cells import ForwardPage, SweepAnimation
from hmmteach.views.trellis.paging import PageColumns, PageContent
from hmmteach.views.trellis.sweeps import MOST_TIES_COUNTED
from hmmteach.views.trellis.writers import Writer


class ViterbiAnimation(SweepAnimation):
    """Viterbi's algorithm. Visit k of the best path is to row `path[k]` of `path_columns[k]`.

    The frame of the total finds the last visit. Each earlier visit then has a frame of its own.
    """

    algorithm = "viterbi"

    def _number_frames(self) -> None:
        super()._number_frames()
        self.path = self.sweeps.best[0]
        self.path_columns = self.sweeps.columns_of(self.path)
        self.last_visit = len(self.path) - 1
        self.groups = [*self.groups, (self.last_visit, 1)]

    def frame_of_visit(self, k: int) -> int:
        """The frame in which the backtrack reaches visit k."""
        return self.order.total_frame + self.last_visit - k

    def visits_in(self, columns: range) -> range:
        """The visits that the best path makes in these columns."""
        start = bisect.bisect_left(self.path_columns, columns.start)
        stop = bisect.bisect_left(self.path_columns, columns.stop)
        return range(start, stop)

    def column_of(self, step: int) -> int:
        steps_back = step - self.order.total_frame
        if steps_back > 0:
            return self.path_columns[self.last_visit - steps_back]
        return super().column_of(step)

    def result_at(self, n: int) -> int:
        return self.frame_of_visit(bisect.bisect_left(self.path_columns, n))

    @cached_property
    def best_endings(self) -> list[int]:
        """The rows whose terms win the last maximum, which gives P*."""
        arithmetic = self.sweeps.arithmetic
        terms = self.sweeps.closing_terms("viterbi")
        wins = arithmetic.reaches(terms, arithmetic.max(terms))
        return [j for j in range(self.J) if wins[j]]

    def draw(self, columns: PageColumns, writer: Writer) -> PageContent:
        return ViterbiPage(self, columns, writer).content()


class ViterbiPage(ForwardPage):
    """Draws one page of Viterbi's algorithm."""

    animation: ViterbiAnimation
    introduction = "Each cell will hold the {} of the single best path that reaches it."
    shared_row_holds = "largest"

    def _survivors(self, n: int, j: int) -> Sequence[int]:
        return self.animation.steps[n].survivors[j]

    # The sweep.

    def counted_rows(self, n: int, j: int, rows: Sequence[int]) -> Sequence[int]:
        return self._survivors(n, j)

    def is_beaten(self, n: int, j: int, i: int) -> bool:
        return i not in self._survivors(n, j)

    def note(self, n: int, j: int, i: int) -> str:
        """The term's state and its value, as in "✓ hot: 0.192"."""
        note = self.writer.states[i]
        value = self.writer.sweeps.arriving("viterbi", n)[i, j]
        if written := self.writer.scaled(self.steps[n - 1], value):
            note += f": {written}"
        return note if self.is_beaten(n, j, i) else f"✓ {note}"

    def remark(self, n: int, j: int) -> str:
        names = [self.writer.states[i] for i in self._survivors(n, j)]
        if not names:
            return ""
        if len(names) > 1:
            return sentence(f"A tie: {listed(names)} survive. The backtrack takes the first.")
        return sentence(f"Survivor: {self.writer.plain_variable('pointer', n, j)} = {names[0]}.")

    def combined(
        self, boxes: TermBoxes, terms: dict[int, Sequence[Factor | str]], bracketed: bool
    ) -> str:
        """The terms of the total, which are given by row, as their maximum."""
        term_boxes = []
        for j, factors in terms.items():
            name = self.writer.states[j]
            if j in self.animation.best_endings:
                term_boxes.append(boxes.box(str(j), j, factors, f"✓ {name}"))
            else:
                term_boxes.append(boxes.box(str(j), j, factors, name, beaten=True))
        return self.writer.signs.max(term_boxes)

    def conclusion(self) -> str:
        path = self.animation.path
        last = f"<b>{self.writer.states[path[-1]]}</b>"
        if self.positions_ahead:
            words = sentence(f"From there the backtrack comes to this column in {last}.")
        else:
            tie = self._tie(self.animation.best_endings)
            words = sentence(f"{tie}The best path ends in {last}.")
        if len(path) > 1:
            words += sentence("Now follow the survivors back.")
        return words

    def _tie(self, rows: Sequence[int]) -> str:
        """Say how the backtrack chooses among these rows, if there is more than one."""
        if len(rows) < 2:
            return ""
        return f"A tie between {listed(self.writer.states[j] for j in rows)}: take the first. "

    # The lines behind the cells.

    def shapes(self) -> list[Shape]:
        return [*self._survivor_edges(), *self._best_path(), *super().shapes()]

    def _survivor_edges(self) -> list[Shape]:
        """The edges that win, which stay in the picture once their cell is worked out."""
        shapes: list[Shape] = []
        for n in self.columns.drawn:
            if self.sweeps.starts_at("viterbi", n):
                continue
            for j in self.order.rows_in(n):
                moves = [(i, j) for i in self._survivors(n, j)]
                line = Line(self.layout.edges(n, moves), "muted", 2)
                shapes.append(Group([line], since=self.order.frame_of(n, j)))
        return shapes

    def _best_path(self) -> list[Shape]:
        """The best path, which appears from right to left, and at the end any that tie with it."""
        animation, layout, path = self.animation, self.layout, self.animation.path
        shapes: list[Shape] = []
        for k in animation.visits_in(self.columns.drawn):
            n, j = animation.path_columns[k], path[k]
            reached = animation.frame_of_visit(k)
            shapes.append(Group([layout.ring(n, j, state_colour(j), 7)], since=reached))
            if k == 0:
                continue
            backwards = layout.edge(n, path[k - 1], j)[::-1]  # the page draws it in this direction
            shapes.append(
                Group([Line(backwards, "ink", 5)], since=reached + 1, role="hmm-backtrack")
            )
            moves_of_all = {(tied[k - 1], tied[k]) for tied in self.sweeps.best}
            other_moves = sorted(moves_of_all - {(path[k - 1], j)})
            dashed = Line(layout.edges(n, other_moves), "ink", 4, dashed=True)
            shapes.append(Group([dashed], since=animation.frame_of_visit(0)))
        return shapes

    # The backtrack.

    def frames(self) -> dict[int, Frame]:
        frames = super().frames()
        for k in self.animation.visits_in(self.columns.captioned):
            if k < self.animation.last_visit:
                frames[self.animation.frame_of_visit(k)] = self._backtrack_frame(k)
        return frames

    def _backtrack_frame(self, k: int) -> Frame:
        """Visit k is the survivor of the visit after it."""
        writer, path, columns = self.writer, self.animation.path, self.animation.path_columns
        n = columns[k]
        next_cell = (columns[k + 1], path[k + 1])
        best_state = str(writer.notation.html(f"j^*_{{{n + writer.origin}}}"))
        pointer = writer.plain_variable("pointer", *next_cell)
        caption = equation(best_state, pointer, writer.states[path[k]])
        if tie := self._tie(self._survivors(*next_cell)):
            caption += sentence(tie)
        if k == 0:
            caption += self._summary()
        return Frame(
            caption, writer.rule("viterbi back"), [self.layout.band(n)], x=self.layout.x(n)
        )

    def _summary(self) -> str:
        """The whole path, and how many tie with it."""
        subject = "The best path"
        if self.positions_behind or self.positions_ahead:
            subject += " in this stretch"
        summary = sentence(f"{subject}: <b>{self.writer.path(self.animation.path)}</b>.")
        count = len(self.sweeps.best)
        if count > MOST_TIES_COUNTED:
            summary += sentence(f"More than {count - 1} paths tie; some others are dashed.")
        elif count > 1:
            summary += sentence(f"{count} paths tie for best. Where they part is dashed.")
        return summary
