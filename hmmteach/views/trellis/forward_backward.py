"""The animation of forward meeting backward: at each n, the likelihood, then γ, then ξ."""

from functools import cached_property

import numpy as np
from markupsafe import Markup

from hmmteach.inputs.numbers import Array, Number
from hmmteach.notation.cells import Factor
from hmmteach.scoring import posterior_decoding
from hmmteach.views.drawing.palette import state_colour
from hmmteach.views.drawing.scene import Group, Line, Shape, Text
from hmmteach.views.player.animation import Frame
from hmmteach.views.player.caption import Caption, sentence
from hmmteach.views.trellis.captions import TermBoxes, emission_note, unmarked
from hmmteach.views.trellis.excerpt import Excerpt
from hmmteach.views.trellis.layout import CellLayout, number_shapes
from hmmteach.views.trellis.paging import SYMBOLIC_SHARE, PageColumns, PageContent, TrellisAnimation
from hmmteach.views.trellis.writers import Writer

UPPER, LOWER = -0.5, 0.5  # the two lines of a cell, in line heights from its centre


class PosteriorAnimation(TrellisAnimation):
    """Each column has a frame for L, J frames for γ, and J frames for the ξ that leave it.

    The last column has no ξ. A frame of introduction comes first, and the decoded path last.
    """

    algorithm = "posterior"

    def _number_frames(self) -> None:
        # This refuses an impossible sequence, which has no posterior.
        self.joint: Array = self.sweeps.forward_backward.joint.array
        self.frames_per_column = 1 + 2 * self.J
        # The introduction, the columns that have ξ, the last column, and the decoded path.
        self.groups = [(1, 1), (self.N, self.frames_per_column), (1, 1 + self.J), (1, 1)]

    def frame_at(self, n: int) -> int:
        return 1 + n * self.frames_per_column

    def frame_of(self, n: int, j: int) -> int:
        return self.frame_at(n) + 1 + j

    def result_at(self, n: int) -> int:
        """The frame after the last γ of column n."""
        return self.frame_at(n) + 1 + self.J

    def column_of(self, step: int) -> int:
        return min(self.N, max(0, step - 1) // self.frames_per_column)

    def cell_values(self) -> Array:
        return self.joint

    @cached_property
    def decoded(self) -> list[int]:
        """The row of the likeliest state in each column. A model of sympy symbols has none."""
        if self.model.kind == "symbolic":
            return []
        if isinstance(self.sweeps, Excerpt):  # which gives each column's likeliest state a row
            own_rows = self.joint[:, : len(self.sweeps.states)]
            return list(own_rows.argmax(axis=1).tolist())
        return list(posterior_decoding(self.model, self.observed).indices.tolist())

    def draw(self, columns: PageColumns, writer: Writer) -> PageContent:
        page = PosteriorPage(self, columns.laid_out, writer)
        return PageContent(page.layout, page.cells(columns.drawn), page.frames(columns.captioned))


class PosteriorPage:
    """Draws one page of the animation. A cell has α on its upper line, and β or γ on its lower."""

    def __init__(self, animation: PosteriorAnimation, columns: range, writer: Writer) -> None:
        """Lay out the columns, with room for the numbers as this writer writes them."""
        self.animation = animation
        self.writer = writer
        self.sweeps = writer.sweeps
        self.moves = animation.sweeps.moves
        self.rows = range(animation.J)
        # For each row, the rows that A allows a move from, and a move to.
        self.sources = [np.flatnonzero(column).tolist() for column in self.moves.T]
        self.targets = [np.flatnonzero(row).tolist() for row in self.moves]
        self.tables = animation.tables(writer)
        self.alpha = self.tables["forward"]
        self.beta = self.tables["backward"]
        self.letters = {setting: Markup(writer.letter(setting)) for setting in self.tables}
        self.L = writer.number(self.sweeps.forward_backward.L.array) or writer.total("forward")
        # In symbols, each text has its letter already.
        self.letter_width = 0 if writer.reading == "symbols" else 16

        texts = []
        for text in self.tables.values():
            texts += [text(n, j) for n in columns for j in self.rows]
        self.layout = CellLayout(writer, columns, texts, lines=2, prefix_width=self.letter_width)

    def cells(self, columns: range) -> list[Shape]:
        """The cells, column by column."""
        return [self._cell(n, j) for n in columns for j in self.rows]

    def _cell(self, n: int, j: int) -> Group:
        """α appears when the column is reached. γ replaces β once the column's γ are all known."""
        animation, layout = self.animation, self.layout
        own_frame = animation.frame_of(n, j)
        # A student's own γ appears at once, because its frame says whether it is right.
        gamma_since = own_frame if animation.attempt else animation.result_at(n)
        parts: list[Shape] = [
            layout.box(n, j),
            Group([layout.tint(n, j, float(animation.shares[n, j]))], since=own_frame),
            Group(self._line(n, j, "forward", UPPER), since=animation.frame_at(n)),
            Group(self._line(n, j, "backward", LOWER), until=gamma_since - 1),
            Group(self._line(n, j, "posterior", LOWER), since=gamma_since),
        ]
        name = unmarked(self.writer.variable("posterior", n, j))
        return Group(parts, link=own_frame, label=name)

    def _line(self, n: int, j: int, setting: str, line: float) -> list[Shape]:
        """One line of a cell: a letter, and then its value."""
        x = self.layout.x(n)
        y = self.layout.y(j) + line * self.layout.line_height
        number = number_shapes(x + self.letter_width / 2, y, self.tables[setting](n, j), 13)
        if not self.letter_width:
            return number
        left = x - self.layout.cell_width / 2 + 11
        letter = Text(left, y, self.letters[setting], 13, "muted", bold=setting == "posterior")
        return [letter, *number]

    def frames(self, columns: range) -> dict[int, Frame]:
        """The frames of these columns, by their numbers."""
        animation = self.animation
        frames: dict[int, Frame] = {}
        for n in columns:
            in_order = [self._likelihood_frame(n), *(self._gamma_frame(n, j) for j in self.rows)]
            if n < animation.N:
                xi = self.sweeps.xi(n).tolist()
                in_order += [self._xi_frame(n, i, xi[i]) for i in self.rows]
            frames.update(enumerate(in_order, start=animation.frame_at(n)))
        if 0 in columns:
            frames[0] = self._opening_frame()
        if animation.N in columns:
            frames[animation.result_at(animation.N)] = self._decoding_frame()
        return frames

    def _opening_frame(self) -> Frame:
        writer = self.writer
        caption = sentence(
            f"The backward sweep has filled in {writer.letter('backward')}, which explains "
            f"the future. Now {writer.letter('forward')}, which explains the past, comes "
            "from the left. Slide to choose where they meet."
        )
        caption += self.animation.about_silent_states()
        return Frame(caption, writer.rule("posterior about"), x=0)

    def _likelihood_frame(self, n: int) -> Frame:
        """L = Σ_j α_n(j) · β_n(j)."""
        writer = self.writer
        boxes = TermBoxes(writer)
        terms = [
            boxes.box(str(j), j, [self.alpha(n, j), self.beta(n, j)], writer.states[j])
            for j in self.rows
        ]
        total = self.sweeps.arithmetic.sum(self.sweeps.forward_backward.joint.array[n])
        arithmetic = writer.signs.sum(terms)
        caption = boxes.equation(writer.total("forward"), arithmetic, writer.number(total))
        time = writer.time(n, separator="")
        caption += sentence(
            f"Every path crosses column {time} once, so each column gives the same "
            f"{writer.notation.html('L')}."
        )
        return Frame(
            caption, writer.rule("posterior meet"), [self.layout.band(n)], x=self.layout.x(n)
        )

    def _gamma_frame(self, n: int, j: int) -> Frame:
        """γ_n(j) = α_n(j) · β_n(j) / L."""
        writer, signs = self.writer, self.writer.signs
        boxes = TermBoxes(writer)
        past = boxes.box(f"{j}past", j, [self.alpha(n, j)], "the past")
        future = boxes.box(f"{j}future", j, [self.beta(n, j)], "the future")
        arithmetic = signs.quotient(signs.product(past, future), self.L)
        caption = boxes.equation(writer.variable("posterior", n, j), arithmetic, writer.gamma(n, j))
        if j == self.sweeps.others_row:
            caption += sentence(
                f"Over the states that are not drawn, {self.letters['forward']} is summed, "
                f"and {self.letters['backward']} is averaged with those weights."
            )
        arriving = [(i, j) for i in self.sources[j]]
        leaving = [(j, i) for i in self.targets[j]]
        edges = [
            Line(self.layout.edges(n, arriving), state_colour(j), 3, key=f"{j}past"),
            Line(self.layout.edges(n + 1, leaving), state_colour(j), 3, key=f"{j}future"),
        ]
        return Frame(caption, writer.rule("posterior gamma"), edges, x=self.layout.x(n))

    def _xi_frame(self, n: int, i: int, xi: list[Number]) -> Frame:
        """ξ_n(i, j) for each move out of cell (n, i). `xi` has their values, by j."""
        writer = self.writer
        rule = writer.rule("posterior xi")
        ring = self.layout.ring(n, i)
        if i == self.sweeps.others_row:
            rest = sentence("The moves out of the states that are not drawn make up the rest.")
            return Frame(rest, rule, [ring], x=self.layout.x(n))

        boxes = TermBoxes(writer)
        caption: Caption = ()
        edges: list[Shape] = []
        for j in self.targets[i]:
            name = writer.variable("pair", n, i, j)
            arithmetic = self._xi_arithmetic(boxes, n, i, j)
            caption += boxes.equation(name, arithmetic, writer.number(xi[j]))
            if self.sweeps.model.kind == "symbolic":
                share = SYMBOLIC_SHARE
            else:
                share = float(self.sweeps.arithmetic.plain(xi[j]))
            points = self.layout.edge(n + 1, i, j)
            edges.append(Line(points, state_colour(j), 2 + 5 * share, key=f"{i}:{j}"))
        caption = caption or sentence(f"No move leaves {writer.states[i]}.")
        return Frame(caption, rule, [*edges, ring], boxes.lit, self.layout.x(n))

    def _xi_arithmetic(self, boxes: TermBoxes, n: int, i: int, j: int) -> str:
        """α_n(i) · a_ij · b_j(o_{n+1}) · β_{n+1}(j) / L, with the numbers in."""
        writer, signs = self.writer, self.writer.signs
        key = f"{i}:{j}"
        note = f"to {writer.states[j]}, {emission_note(writer, n + 1, j)}"
        if j == self.sweeps.others_row:  # one number stands for a · b · β, summed over its states
            term = writer.number(self.sweeps["backward"][n].stored_terms[j, i])
            product = signs.product(self.alpha(n, i), boxes.box(key, j, [term], note))
        else:
            factors = [Factor("transition", (i, j)), Factor("emission", (n + 1, j))]
            move = boxes.box(key, j, factors, note)
            product = signs.product(self.alpha(n, i), move, self.beta(n + 1, j))
        return signs.quotient(product, self.L)

    def _decoding_frame(self) -> Frame:
        """The likeliest state of each column, joined up as a path."""
        layout, path = self.layout, self.animation.decoded
        rule = self.writer.rule("posterior close")
        x = layout.x(self.animation.N)
        if not path:
            caption = sentence("Which state is likeliest depends on the values of the symbols.")
            return Frame(caption, rule, x=x)
        shapes: list[Shape] = []
        for n in layout.columns:
            # The first column in the picture has no move into it: its edge has no points.
            is_allowed = self.moves[path[n - 1], path[n]]
            edge = layout.edge(n, path[n - 1], path[n])
            shapes.append(Line(edge, "ink" if is_allowed else "bad", 4, dashed=not is_allowed))
            shapes.append(layout.ring(n, path[n], state_colour(path[n])))
        return Frame(self._decoding_caption(path), rule, shapes, x=x)

    def _decoding_caption(self, path: list[int]) -> Caption:
        """Name the path, and the first of its moves that A forbids."""
        writer = self.writer
        time = writer.notation.html("n")
        caption = sentence(f"The likeliest state at each {time}: <b>{writer.path(path)}</b>.")
        is_forbidden = ~self.moves[path[:-1], path[1:]]
        if is_forbidden.any():
            n = int(is_forbidden.argmax())
            caption += sentence(
                f"<b>As a path this is impossible:</b> {writer.notation.html('A')} forbids the "
                f"move from {writer.states[path[n]]} to {writer.states[path[n + 1]]} "
                f"after {time} = {writer.time(n, separator='')}."
            )
        return caption
