"""A model as circles and arrows. As in `state_places`, a point is a complex number."""

import cmath
import itertools
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from markupsafe import Markup

from hmmteach.core import HMM
from hmmteach.inputs.arguments import checked_model
from hmmteach.inputs.numbers import Number, is_symbolic
from hmmteach.notation.numerals import as_typed
from hmmteach.views.display import notated
from hmmteach.views.drawing.arrows import arrow, curve, loop
from hmmteach.views.drawing.lettering import plain, shortened, text_width
from hmmteach.views.drawing.palette import state_colour
from hmmteach.views.drawing.scene import Box, Group, Line, Scene, Shape, Text, dot
from hmmteach.views.html.parameters import is_plain_chain
from hmmteach.views.learning.pattern import pattern
from hmmteach.views.learning.shown_states import ShownChain, ShownState
from hmmteach.views.learning.state_places import (
    DOWN,
    StatePlace,
    in_a_ring,
    in_a_row,
    in_layers,
    layers_of,
)

MAX_IN_A_ROW = 5
MAX_IN_A_RING = 8
MAX_IN_LAYERS = 14
MAX_LAYERS = 9
MAX_IN_ONE_LAYER = 3
MAX_EMISSIONS = 8  # listed under each state
MAX_LABELLED = 14  # with more arrows between states, only each state's likeliest has its number
SMALL = 12  # the size of a label's text
LABEL_SPOTS = (0.42, 0.3, 0.55, 0.2, 0.68, 0.12, 0.78)  # to try, as shares of an arrow's length


@notated
def diagram(model: HMM) -> Scene:
    """Draw a model's states, and the moves between them.

    The thicker an arrow is, the likelier its move. A silent state is a grey, dashed circle. States
    that stand in a row also list their emissions. A model of more than 8 states is drawn as a
    shaded matrix, though one with silent states that runs from left to right may have up to 14.

    Parameters
    ----------
    model : HMM
        The model to draw.
    notation : str or dict, optional
        The letters of a book, as for `use_notation`.

    Returns
    -------
    Scene
        A picture, which shows itself in a notebook. `views.save` writes it to a file.

    Examples
    --------
    >>> from hmmteach import examples, views
    >>> print(views.diagram(examples.clinic))  # in words
    State diagram. From healthy: to healthy 0.7, to fever 0.3. From fever: to healthy 0.4, to ...
    """
    chain = checked_model(model).chain
    count = len(chain.states)
    if count <= MAX_IN_A_ROW and all(abs(i - j) == 1 for i, j in _moves_between_states(model)):
        return _RowDiagram(model).scene()
    if chain.silent and count <= MAX_IN_LAYERS:
        layers = layers_of(chain)
        if 1 < len(layers) <= MAX_LAYERS and max(map(len, layers)) <= MAX_IN_ONE_LAYER:
            return _LayeredDiagram(model).scene()
    if count <= MAX_IN_A_RING:
        return _RingDiagram(model).scene()
    return pattern(model)


def _moves_between_states(model: HMM) -> list[tuple[int, int]]:
    """Each possible move (i, j) that is not a loop."""
    return [(i, j) for i, j in np.argwhere(model.chain.transition != 0).tolist() if i != j]


def _written(probability: Number) -> Markup:
    """A probability, short enough for a label."""
    if is_symbolic(probability):
        return Markup("{}").format(shortened(as_typed(probability, 3).unescape(), 14))
    return as_typed(probability, 3 if probability >= 0.001 else 1)


def _weight(probability: Number) -> float:
    """What decides the thickness of an arrow. A sympy expression gets a middling one."""
    return 0.3 if is_symbolic(probability) else float(probability)


class _Rectangle(NamedTuple):
    """The room that something takes in the picture."""

    centre: complex
    half_size: complex  # half its width, and half its height

    @classmethod
    def around_label(cls, centre: complex, text: str) -> "_Rectangle":
        return cls(centre, complex(text_width(text, SMALL) / 2 + 2, 8))

    def overlaps(self, other: "_Rectangle") -> bool:
        apart = self.centre - other.centre
        reach = self.half_size + other.half_size
        return abs(apart.real) <= reach.real and abs(apart.imag) <= reach.imag


class _RingDiagram:
    """The states in a ring, which suits any moves. The other diagrams override what differs."""

    start_angle = 1.15  # in radians, from a state's loop to its arrows for the start and the end
    bend = 15  # of two arrows that join the same states, so that they keep apart
    most_labelled = MAX_LABELLED

    def __init__(self, model: HMM) -> None:
        self.model = model
        self.chain = model.chain
        self.shown = ShownChain(model)
        self.states = self.shown.states
        self.names = [shortened(state.label, 12) for state in self.states]
        widest_name = max(text_width(name, 13, True) for name in self.names)
        self.radius = min(46, max(22, widest_name / 2 + 5))
        self.places = self.arranged()
        self.shapes: list[Shape] = []
        self.labels: list[Shape] = []  # which are drawn over all the shapes
        self.occupied: list[_Rectangle] = []  # where no label may go
        self.outermost_points: list[complex] = []  # whatever else the picture must hold

    def arranged(self) -> list[StatePlace]:
        """The place of each state."""
        count = len(self.states)
        spacing = self._least_spacing()
        if count < 7:  # a small ring has room to spare
            spacing += 30
        return in_a_ring(count, spacing)

    def _least_spacing(self) -> float:
        """How far apart two states must be, for an arrow and its label to fit between them."""
        widest_label = max(text_width(_written(a), SMALL) for a in self.chain.transition.flat)
        return 2 * self.radius + max(84, widest_label + 40)

    def scene(self) -> Scene:
        for state in self.states:
            self.draw_state(state)
        self.draw_moves()
        if self.chain.silent:
            self._draw_key()
        left, top, right, bottom = self._bounds()
        everything = Group(self.shapes + self.labels, -left, -top)
        return Scene(right - left, bottom - top, [everything], self._description())

    def _bounds(self) -> tuple[float, float, float, float]:
        """The left, top, right and bottom of all that is drawn, with a small margin."""
        corners = [*self.outermost_points]
        for centre, half_size in self.occupied:
            corners += [centre - half_size, centre + half_size]
        xs, ys = np.real(corners), np.imag(corners)
        return xs.min() - 4, ys.min() - 4, xs.max() + 4, ys.max() + 4

    # A state, and the arrows that touch no other.

    def draw_state(self, state: ShownState) -> None:
        """Draw the circle and its loop, with any start on one side and any end on the other."""
        j = state.in_chain
        self._draw_circle(state)
        if self.chain.transition[j, j] != 0:
            self._draw_loop(state)
        if self.shown.has_start and self.chain.initial[j] != 0:
            self._draw_start_or_end(state, "start", self.chain.initial[j])
        if self.chain.end is not None and self.chain.end[j] != 0 and state in self.shown.rows:
            self._draw_start_or_end(state, "end", self.chain.end[j])

    def _draw_circle(self, state: ShownState) -> None:
        centre = self.places[state.in_chain].centre
        name = self.names[state.in_chain]
        circle = dot(centre.real, centre.imag, self.radius, state.colour, state.colour)
        if state.is_silent:
            circle = circle._replace(fill=None, dashed=True)
        else:
            circle = circle._replace(opacity=0.1, stroke_width=2)
        size_that_fits = (2 * self.radius - 6) / max(1, text_width(name, 1, True))
        size = round(min(14, size_that_fits), 1)
        self.shapes += [circle, Text(centre.real, centre.imag, name, size, state.colour, bold=True)]
        self.occupied.append(_Rectangle(centre, complex(self.radius + 1, self.radius + 1)))

    def _draw_loop(self, state: ShownState) -> None:
        centre, outward = self.places[state.in_chain]
        stay = self.chain.transition[state.in_chain, state.in_chain]
        self.shapes += arrow(loop(centre, self.radius, outward), _weight(stay), state.colour)
        top_of_loop = centre + outward * (self.radius + 25)
        self._label_beyond(top_of_loop, outward, _written(stay), state.colour)

    def _draw_start_or_end(self, state: ShownState, word: str, probability: Number) -> None:
        """Draw the short arrow for "start", which points at the state, or for "end"."""
        centre, outward = self.places[state.in_chain]
        angle = -self.start_angle if word == "start" else self.start_angle
        direction = outward * cmath.exp(1j * angle)
        inner = centre + direction * (self.radius + 2)
        outer = centre + direction * (self.radius + 26)
        self.shapes += arrow([outer, inner] if word == "start" else [inner, outer])
        self._label_beyond(outer, direction, f"{word} " + _written(probability), "muted")

    def _draw_key(self) -> None:
        """Say under the picture what a dashed circle means."""
        left, _, _, bottom = self._bounds()
        words = "silent: it emits nothing"
        y = bottom + 12
        circle = dot(left + 12, y, 7, None, "muted")._replace(dashed=True)
        self.shapes += [circle, Text(left + 25, y, words, SMALL, "muted", "start")]
        half_width = (21 + text_width(words, SMALL)) / 2
        self.occupied.append(_Rectangle(complex(left + 4 + half_width, y), complex(half_width, 8)))

    # The arrows between states.

    def draw_moves(self) -> None:
        """Draw the likeliest moves first, so that their labels get the best places."""
        moves = _moves_between_states(self.model)
        weights = np.vectorize(_weight)(self.chain.transition)
        np.fill_diagonal(weights, 0)
        for i, j in sorted(moves, key=lambda move: -weights[move]):
            is_labelled = len(moves) <= self.most_labelled or j == weights[i].argmax()
            path = self.path_of_move(i, j)
            colour = self.states[i].colour
            self.shapes += arrow(path, float(weights[i, j]), colour, 1 if is_labelled else 0.45)
            if is_labelled:
                self.label_move(path, _written(self.chain.transition[i, j]), colour)

    def path_of_move(self, i: int, j: int) -> list[complex]:
        """The points of an arrow. It is straight, unless another arrow comes the other way."""
        has_opposite = self.chain.transition[j, i] != 0
        return self._curve(i, j, self.bend if has_opposite else 0)

    def _curve(self, i: int, j: int, bend: float) -> list[complex]:
        clearance = self.radius + 2
        return curve(self.places[i].centre, self.places[j].centre, bend, (clearance, clearance))

    def label_move(self, path: list[complex], text: str, colour: str) -> None:
        """Put the label at the first free spot on the arrow. If there is none, leave it out."""
        spots = [path[int(share * len(path))] for share in LABEL_SPOTS]
        free_spots = [spot for spot in spots if self._is_free(spot, text)]
        if free_spots:
            self._label(free_spots[0], text, colour)

    # Labels.

    def _is_free(self, spot: complex, text: str) -> bool:
        """Whether a label here would keep clear of all that is drawn so far."""
        label = _Rectangle.around_label(spot, text)
        return not any(label.overlaps(other) for other in self.occupied)

    def _label_beyond(self, point: complex, direction: complex, text: str, colour: str) -> None:
        """Put a label just past a point, or a little further on if something is in the way."""
        half_size = _Rectangle.around_label(point, text).half_size
        # The label's near edge goes at the point, and not its centre. So the centre moves by up to
        # half the label's size, and by all of that once the direction is 30° towards that side.
        across, down = np.clip([2 * direction.real, 2 * direction.imag], -1, 1)
        spot = point + direction * 2 + complex(across * half_size.real, down * half_size.imag)
        for _ in range(8):
            if self._is_free(spot, text):
                break
            spot += direction * 4
        self._label(spot, text, colour)

    def _label(self, spot: complex, text: str, colour: str) -> None:
        room = _Rectangle.around_label(spot, text)
        self.occupied.append(room)
        corner = spot - room.half_size
        size = 2 * room.half_size
        self.labels += [
            Box(corner.real, corner.imag, size.real, size.imag, "paper", radius=5),
            Text(spot.real, spot.imag, text, SMALL, colour),
        ]

    def _description(self) -> str:
        """The diagram in words, for those who cannot see it."""
        sentences = ["State diagram."]
        for state in self.shown.rows:
            row = self.chain.transition[state.in_chain]
            moves = [
                f"to {self.names[j]} {plain(_written(a))}" for j, a in enumerate(row) if a != 0
            ]
            sentences.append(f"From {self.names[state.in_chain]}: {', '.join(moves)}.")
        if self.chain.silent:
            sentences.append(f"Silent: {', '.join(self.names[j] for j in self.chain.silent)}.")
        return " ".join(sentences)


class _RowDiagram(_RingDiagram):
    """States that move only to their neighbours, in a row, with their emissions under them."""

    start_angle = 0.95
    bend = 20

    def __init__(self, model: HMM) -> None:
        self.emissions = None
        if len(model.emitter.column_names) <= MAX_EMISSIONS and not is_plain_chain(model):
            self.emissions = _EmissionBoxes(model)
        super().__init__(model)

    def arranged(self) -> list[StatePlace]:
        # The "end" label of one state and the "start" label of the next stand between them.
        for_start_and_end = 1.6 * self.radius + 44
        for table in (self.chain.initial, self.chain.end):
            if table is not None:
                for_start_and_end += max(text_width(_written(p), SMALL) for p in table) + 44
        if not self.shown.has_start and not self.shown.has_end:
            for_start_and_end = 0
        for_emissions = self.emissions.width + 20 if self.emissions else 0
        spacing = max(self._least_spacing() + 20, for_start_and_end, for_emissions)
        return in_a_row(len(self.states), spacing)

    def draw_state(self, state: ShownState) -> None:
        super().draw_state(state)
        if self.emissions and state.emitting is not None:
            top = self.places[state.in_chain].centre + (self.radius + 26) * DOWN
            self.shapes += self.emissions.shapes(state.emitting, top)
            self.occupied.append(self.emissions.room(top))

    def label_move(self, path: list[complex], text: str, colour: str) -> None:
        self._label(path[len(path) // 2], text, colour)


class _LayeredDiagram(_RingDiagram):
    """States that run from left to right, as those of a profile do from begin to end."""

    most_labelled = 32  # the arrows seldom cross, so more of them have room for a label
    DETOURS = (45, -45, 70, -70, 100, -100, 135, -135)  # bends to try, to get past a state

    def arranged(self) -> list[StatePlace]:
        spacing = self._least_spacing()
        layers = layers_of(self.chain)
        # Between the two states of a layer, the loop of a state in the next layer must fit.
        down = spacing + 60 if max(map(len, layers)) == 2 else spacing
        return in_layers(layers, across=spacing - 10, down=down)

    def draw_moves(self) -> None:
        """First set room aside at every arrowhead and crossing, where a label would mislead."""
        paths = [self.path_of_move(i, j) for i, j in _moves_between_states(self.model)]
        for path in paths:
            self.occupied.append(_Rectangle(path[-1], complex(6, 6)))
        for path, other in itertools.combinations(paths, 2):
            # How near each point of the one arrow is to the other. Under 3 pixels is a crossing.
            distances = abs(np.subtract.outer(path, other)).min(axis=1)
            if distances.min() < 3:
                self.occupied.append(_Rectangle(path[distances.argmin()], complex(2, 2)))
        super().draw_moves()

    def path_of_move(self, i: int, j: int) -> list[complex]:
        """The straightest arrow that keeps clear of the other states, or else the clearest one."""
        bends = [self.bend] if self.chain.transition[j, i] != 0 else [0]
        bends += self.DETOURS
        paths = [self._curve(i, j, bend) for bend in bends]
        # All that have enough clearance are equally good, and `max` takes the first of them.
        enough = self.radius + 14
        path = max(paths, key=lambda path: min(self._clearance(path, i, j), enough))
        # A bent arrow may reach beyond every state, and must not be cut off.
        self.outermost_points.append(path[len(path) // 2])
        return path

    def _clearance(self, path: list[complex], i: int, j: int) -> float:
        """How near an arrow from i to j comes to the centre of another state, or of its loop."""
        obstacles = []
        for k, (centre, outward) in enumerate(self.places):
            if k not in (i, j):
                obstacles.append(centre)
                if self.chain.transition[k, k] != 0:
                    obstacles.append(centre + outward * (self.radius + 10))
        return float(abs(np.subtract.outer(path, obstacles)).min(initial=np.inf))


class _EmissionBoxes:
    """The box under each state, with a line for each of its emission parameters."""

    LINE_HEIGHT = 17

    def __init__(self, model: HMM) -> None:
        emitter = model.emitter
        self.matrix = emitter.matrix
        letters = 24 if emitter.features else 12  # a heading then names its features too
        self.headings = [shortened(heading, letters) for heading in emitter.column_headings]
        self.are_probabilities = bool(emitter.probability_tables)
        is_one_family = not self.are_probabilities and not emitter.features
        self.title = shortened(emitter.title, 14) if is_one_family else "emits"
        self.headings_width = max(text_width(heading, SMALL) for heading in self.headings) + 12
        self.bar_width = 48 if self.are_probabilities and model.kind != "symbolic" else 0
        numbers_width = max(text_width(self._number(b), SMALL) for b in self.matrix.flat) + 12
        self.width = self.headings_width + self.bar_width + numbers_width
        self.height = self.LINE_HEIGHT * len(self.headings) + 8

    def _number(self, value: Number) -> Markup:
        return _written(value) if self.are_probabilities else as_typed(value)

    def room(self, top: complex) -> _Rectangle:
        """What a box takes, with its title, if the middle of its top edge is at `top`."""
        width = max(self.width, 2 * text_width(self.title, 11) + 14)
        return _Rectangle(top + self.height / 2 * DOWN, complex(width, self.height) / 2)

    def shapes(self, j: int, top: complex) -> Iterator[Shape]:
        """The box of emitting state j, and the dashed line that joins it to the state above."""
        left, y = top.real - self.width / 2, top.imag
        bars_left = left + self.headings_width
        yield Line([(top.real, y - 25), (top.real, y)], state_colour(j), dashed=True)
        yield Text(top.real + 6, y - 12, self.title, 11, "muted", "start")
        yield Box(left, y, self.width, self.height, "wash", "line", 6)
        for k, value in enumerate(self.matrix[j]):
            middle = y + 12.5 + self.LINE_HEIGHT * k
            yield Text(bars_left - 6, middle, self.headings[k], SMALL, anchor="end")
            yield Box(bars_left, middle - 5, self.bar_width * _weight(value), 10, state_colour(j))
            yield Text(left + self.width - 6, middle, self._number(value), SMALL, "muted", "end")
