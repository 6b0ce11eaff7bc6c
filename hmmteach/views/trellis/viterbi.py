"""Viterbi as an animation: the sweep, which keeps its survivors, and the backtrack along them.

A cell's survivors are the rows whose terms win its maximum. There are several if they tie.
"""

import bisect
from collections.abc import Sequence
from typing import NamedTuple

from hmmteach.inputs.listing import with_and
from hmmteach.notation.cells import Factor
from hmmteach.views.drawing.scene import Group, Line, Shape
from hmmteach.views.player.animation import Frame
from hmmteach.views.player.caption import Caption, sentence
from hmmteach.views.trellis.captions import TermBoxes, equation
from hmmteach.views.trellis.cells import ForwardPage, SweepAnimation
from hmmteach.views.trellis.paging import PageColumns, PageContent
from hmmteach.views.trellis.sweeps import MOST_TIES_COUNTED
from hmmteach.views.trellis.writers import Writer, names_on_route, written_path


class Visits(NamedTuple):
    """A path through the trellis. Its visit k is to the cell (columns[k], rows[k])."""

    columns: Sequence[int]
    rows: Sequence[int]

    def in_column(self, n: int) -> range:
        """The visits to column n. There are several if the path passes through silent states."""
        return range(bisect.bisect_left(self.columns, n), bisect.bisect_right(self.columns, n))

    def moves_into(self, n: int) -> set[tuple[int, int]]:
        """The path's moves (i, j) into the cells of column n."""
        return {(self.rows[k - 1], self.rows[k]) for k in self.in_column(n) if k > 0}


class ViterbiAnimation(SweepAnimation):
    """Viterbi's algorithm.

    The frame of the total finds the best path's last visit. Each earlier visit then has a frame.
    """

    algorithm = "viterbi"

    def _number_frames(self) -> None:
        super()._number_frames()
        self.path = self.sweeps.best[0]  # as rows; `best` has the same path with its columns
        self.best, *self.tied = [Visits(self.sweeps.columns_of(p), p) for p in self.sweeps.best]
        self.last_visit = len(self.path) - 1
        self.groups = [*self.groups, (self.last_visit, 1)]  # the frames of the backtrack

    def frame_of_visit(self, k: int) -> int:
        """The frame in which the backtrack reaches visit k."""
        return self.order.total_frame + self.last_visit - k

    def column_of(self, step: int) -> int:
        steps_back = step - self.order.total_frame
        if steps_back > 0:
            return self.best.columns[self.last_visit - steps_back]
        return super().column_of(step)

    def result_at(self, n: int) -> int:
        return self.frame_of_visit(self.best.in_column(n).start)

    def draw(self, columns: PageColumns, writer: Writer) -> PageContent:
        return ViterbiPage(self, columns, writer).content()


class ViterbiPage(ForwardPage):
    """Draws one page of Viterbi's algorithm."""

    animation: ViterbiAnimation
    introduction = "Each cell will hold the {} of the single best path that reaches it."
    shared_row_holds = "largest"

    def _survivors(self, n: int, j: int) -> Sequence[int]:
        return self.sweeps.counted_rows("viterbi", n, j)

    # The sweep.

    def is_beaten(self, n: int, j: int, i: int) -> bool:
        return i not in self._survivors(n, j)

    def note(self, n: int, j: int, i: int) -> str:
        """The term's state and its value, as in "✓ hot: 0.192"."""
        note = self.writer.source("viterbi", i)
        value = self.writer.sweeps.arriving("viterbi", n)[i, j]
        if written := self.writer.scaled(self.steps[n - 1], value):
            note += f": {written}"
        return note if self.is_beaten(n, j, i) else f"✓ {note}"

    def remark(self, n: int, j: int) -> Caption:
        names = [self.writer.source("viterbi", i) for i in self._survivors(n, j)]
        if not names:
            return ()
        if len(names) > 1 and self.sweeps.silent_rows:
            return sentence(f"A tie: {with_and(names)} survive.")
        if len(names) > 1:
            return sentence(f"A tie: {with_and(names)} survive. The backtrack takes the first.")
        return sentence(f"Survivor: {self.writer.plain_variable('pointer', n, j)} = {names[0]}.")

    def combined(
        self, boxes: TermBoxes, terms: dict[int, Sequence[Factor | str]], bracketed: bool
    ) -> str:
        """The terms of the total, which are given by row, as their maximum."""
        term_boxes = []
        for j, factors in terms.items():
            name = self.writer.states[j]
            if j in self.sweeps.best_endings:
                term_boxes.append(boxes.box(str(j), j, factors, f"✓ {name}"))
            else:
                term_boxes.append(boxes.box(str(j), j, factors, name, beaten=True))
        return self.writer.signs.max(term_boxes)

    def conclusion(self) -> Caption:
        path = self.animation.path
        last = f"<b>{self.writer.states[path[-1]]}</b>"
        if self.positions_ahead:
            words = sentence(f"From there the backtrack comes to this column in {last}.")
        else:
            tie = self._tie(self.sweeps.best_endings, path[-1])
            words = sentence(f"{tie}The best path ends in {last}.")
        if len(path) > 1:
            words += sentence("Now follow the survivors back.")
        elif self.animation.model.silent:  # no backtrack will follow to name the silent states
            words += self._summary()
        return words

    def _tie(self, rows: Sequence[int], chosen: int) -> str:
        """Say which of these rows the backtrack takes, if there is more than one."""
        if len(rows) < 2:
            return ""
        names = with_and(self.writer.source("viterbi", i) for i in rows)
        # The tie rule orders the states that emit, so among silent ones it may not take the first.
        choice = "the first" if chosen == rows[0] else self.writer.states[chosen]
        return f"A tie between {names}: take {choice}. "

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
                moves = [(i, j) for i in self._survivors(n, j) if i != self.sweeps.outside_row]
                line = Line(self.layout.edges(n, moves), "muted", 2)
                shapes.append(Group([line], since=self.order.frame_of(n, j)))
        return shapes

    def _best_path(self) -> list[Shape]:
        """The best path, which appears from right to left, and at the end any that tie with it."""
        shapes: list[Shape] = []
        for n in self.columns.drawn:
            for k in self.animation.best.in_column(n):
                shapes += self._visit(n, k)
            if not self.sweeps.starts_at("viterbi", n):
                shapes.append(self._tied_moves(n))
        return shapes

    def _visit(self, n: int, k: int) -> list[Shape]:
        """A ring on the cell of visit k, and a frame later the edge back from it."""
        path = self.animation.path
        reached = self.animation.frame_of_visit(k)
        ring = Group([self.layout.ring(n, path[k], self.sweeps.colours[path[k]], 7)], since=reached)
        if k == 0:
            return [ring]
        backwards = self.layout.edge(n, path[k - 1], path[k])[::-1]  # it grows in this direction
        return [ring, Group([Line(backwards, "ink", 5)], since=reached + 1, role="hmm-backtrack")]

    def _tied_moves(self, n: int) -> Group:
        """The moves into column n by which the paths that tie differ from the best one."""
        moves = set()
        for tied in self.animation.tied:
            moves |= tied.moves_into(n)
        moves -= self.animation.best.moves_into(n)
        dashed = Line(self.layout.edges(n, sorted(moves)), "ink", 4, dashed=True)
        return Group([dashed], since=self.animation.frame_of_visit(0))

    # The backtrack.

    def frames(self) -> dict[int, Frame]:
        frames = super().frames()
        for n in self.columns.captioned:
            for k in self.animation.best.in_column(n):
                if k < self.animation.last_visit:
                    frames[self.animation.frame_of_visit(k)] = self._backtrack_frame(k)
        return frames

    def _backtrack_frame(self, k: int) -> Frame:
        """Visit k is the survivor of the visit after it."""
        writer = self.writer
        columns, rows = self.animation.best
        n = columns[k]
        next_cell = (columns[k + 1], rows[k + 1])
        pointer = writer.plain_variable("pointer", *next_cell)
        if self.sweeps.silent_rows:  # a column may have several best states, so j*_n names none
            caption = equation(pointer, writer.states[rows[k]])
        else:
            best_state = str(writer.notation.html(f"j^*_{{{n + writer.first_position}}}"))
            caption = equation(best_state, pointer, writer.states[rows[k]])
        if tie := self._tie(self._survivors(*next_cell), rows[k]):
            caption += sentence(tie)
        if k == 0:
            caption += self._summary()
        band = self.layout.band(n)
        return Frame(caption, writer.rule("viterbi back"), [band], x=self.layout.x(n))

    def _summary(self) -> Caption:
        """The whole path with any silent states on it, and how many paths tie with it."""
        model = self.animation.model
        subject = "The best path"
        if self.positions_behind or self.positions_ahead:
            subject += " in this stretch"
        if model.silent:
            path = written_path(names_on_route(model, self.sweeps.best_route(model)))
        else:
            path = self.writer.path(self.animation.path)
        summary = sentence(f"{subject}: <b>{path}</b>.")
        if "<i>" in path:
            summary += sentence("The states in italics are silent.")
        count = len(self.sweeps.best)
        if count > MOST_TIES_COUNTED:
            summary += sentence(f"More than {count - 1} paths tie; some others are dashed.")
        elif count > 1:
            summary += sentence(f"{count} paths tie for best. Where they part is dashed.")
        return summary
