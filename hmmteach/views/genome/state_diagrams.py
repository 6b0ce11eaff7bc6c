"""The gene model and profiles as diagrams of states, and an alignment's row as a path.

As in `drawing.arrows`, a place is a complex number: x + y·1j.
"""

import itertools
from collections.abc import Iterable, Sequence

import ipywidgets
import numpy as np

from hmmteach.bio.genemodel import gene_model
from hmmteach.bio.genes import Prediction
from hmmteach.bio.profiles import Profile
from hmmteach.bio.textbook import TextbookProfile, textbook_profile
from hmmteach.errors import InputError
from hmmteach.notation.numerals import figures
from hmmteach.views.drawing.arrows import TO_THE_LEFT, arrow, curve, loop
from hmmteach.views.drawing.scene import Area, Box, Line, Scene, Shape, Text, dot
from hmmteach.views.genome.profile_charts import letter_stack
from hmmteach.views.widgets.panel import LiveView, Slider

_GENE_STATES = {
    "between": 70 + 175j,
    "+codon": 475 + 20j,
    "−codon": 475 + 330j,
    "+start": 240 + 96j,
    "+2": 390 + 96j,
    "+3": 560 + 96j,
    "+stop": 710 + 96j,
    "−stop": 240 + 254j,
    "−2": 390 + 254j,
    "−3": 560 + 254j,
    "−start": 710 + 254j,
}
_STRAND_COLOURS = {"+": "s0", "−": "s1"}

# The diagram of a profile.
POSITIONS_SHOWN = 5
POSITION_WIDTH = 168
LEFT = 112
DELETE_Y, INSERT_Y, MATCH_Y, LETTERS_Y = 36, 146, 226, 340
MATCH_COLOUR, DELETE_COLOUR, INSERT_COLOUR = "s0", "s1", "s2"

# The largest alignment whose rows are traced, and the room for each of its letters.
MAX_PATH_MATCHES, MAX_PATH_ROWS, MAX_PATH_COLUMNS = 10, 12, 30
LETTER_ROOM = 22


def _labelled_arrow(
    path: Sequence[complex],
    probability: float,
    *,
    left: float,
    along: float = 0.5,
    colour: str = "muted",
    label: str = "",
) -> list[Shape]:
    """An arrow with a label, which by default is its probability.

    The label stands a share `along` of the way, and `left` pixels to the left of the arrow.
    """
    k = round(along * (len(path) - 2))  # the share is of the path's points, not of its length
    step = path[k + 1] - path[k]
    place = path[k] + left * TO_THE_LEFT * step / abs(step)
    ink = "ink" if colour == "muted" else colour
    text = Text(place.real, place.imag, label or _briefly(probability), 11, ink)
    return [*arrow(path, probability, colour), text]


def _briefly(probability: float) -> str:
    if probability < 1e-4:
        return "≈ 0"
    return figures(probability, 3 if probability > 0.1 else 2)


def gene_diagram(prediction: Prediction) -> Scene:
    """The states of the gene model, with the transition probabilities that training found.

    The states that emit a start, a stop or a codon are tinted. The rest emit any triplet. The
    states for genes that overlap are left out.

    Parameters
    ----------
    prediction : Prediction
        The result of `bio.find_genes`.

    Returns
    -------
    view
        The diagram.

    Examples
    --------
    >>> from hmmteach import bio, views
    >>> views.gene_diagram(bio.find_genes(bio.chlamydia()[:10_000]))
    From the state between genes, a cycle of states for each strand.
    """
    model = gene_model(prediction.usage, overlaps=False)
    index = {name: model.states.index(name) for name in _GENE_STATES}
    shapes: list[Shape] = []
    for source, target in itertools.product(_GENE_STATES, repeat=2):
        probability = float(model.transition[index[source], index[target]])
        if probability > 0:
            shapes += _gene_move(source, target, probability)
    for name in _GENE_STATES:
        shapes += _gene_state(name)
    shapes.append(Text(0, 28, "a gene on the forward strand", 13, "s0", "start", bold=True))
    shapes.append(Text(0, 322, "a gene on the reverse strand", 13, "s1", "start", bold=True))
    about = "From the state between genes, a cycle of states for each strand."
    return Scene(760, 352, shapes, about)


def _gene_move(source: str, target: str, probability: float) -> list[Shape]:
    """The arrow between two states of the gene model. Each kind has its label where it fits."""
    tail, tip = _GENE_STATES[source], _GENE_STATES[target]
    side = -1 if "−" in source + target else 1  # the reverse strand mirrors the forward one
    if source == target:
        return _labelled_arrow(loop(tail, 17), probability, left=10)
    if target == "between":
        path = curve(tail, tip - 7j * side, bend=24 * side, clear=(38, 44))
        return _labelled_arrow(path, probability, left=-11 * side, along=0.45)
    if "codon" in source + target:
        return _labelled_arrow(curve(tail, tip, clear=(28, 28)), probability, left=-20 * side)
    distance = 18 if source == "between" else 11
    return _labelled_arrow(curve(tail, tip, clear=(42, 42)), probability, left=distance * side)


def _gene_state(name: str) -> list[Shape]:
    x, y = _GENE_STATES[name].real, _GENE_STATES[name].imag
    colour = _STRAND_COLOURS.get(name[0], "muted")
    box = Box(x - 38, y - 16, 76, 32, "paper", colour, radius=16, stroke_width=2)
    is_tinted = name.endswith(("start", "stop", "codon"))
    tint = box._replace(fill=colour, opacity=0.18 if is_tinted else 0)
    return [box, tint, Text(x, y, name, 13)]


def _profile_state(name: str, place: complex, colour: str = "") -> list[Shape]:
    """A square for a match state, a diamond for an insert, and a circle for a silent one."""
    x, y = place.real, place.imag
    outline: list[Shape]
    if name.startswith("M"):
        stroke = colour or MATCH_COLOUR
        outline = [Box(x - 23, y - 21, 46, 42, "paper", stroke, radius=4, stroke_width=2)]
    elif name.startswith("I"):
        corners = [(x - 27, y), (x, y - 25), (x + 27, y), (x, y + 25), (x - 27, y)]
        outline = [Area(corners, "paper"), Line(corners, colour or INSERT_COLOUR, 2)]
    else:
        outline = [dot(x, y, 21, "paper", colour or DELETE_COLOUR)]
    return [*outline, Text(x, y, name, 12 if len(name) > 4 else 13)]


class profile(LiveView):
    """A profile's match, insert and delete states, five positions at a time, with a slider.

    Parameters
    ----------
    profile : Profile
        The result of `bio.profile_from_alignment`.
    at : int, default 1
        The first match state to show, counted from 1.
    folded : bool, default False
        Leave out the delete states, and show the skips that replace them from that position.

    Examples
    --------
    >>> from hmmteach import bio, views
    >>> views.profile(bio.profile_from_alignment(bio.fn3()), at=23).still()
    Positions 23 to 27 of the profile, as a diagram of states and moves.
    """

    def __init__(self, profile: Profile, at: int = 1, *, folded: bool = False) -> None:
        if not isinstance(profile, Profile):
            raise InputError("This draws a profile_from_alignment. Try views.row_as_path.")
        if not 1 <= at <= len(profile):
            raise InputError(f"at is {at}, but the match states run from 1 to {len(profile)}.")
        self.profile = profile
        last_start = max(1, len(profile) - POSITIONS_SHOWN + 1)
        self.first = Slider("Position", min(at, last_start), 1, last_start, 1)
        self.folded = ipywidgets.Checkbox(
            folded, description="Bypass the delete states", indent=False
        )
        super().__init__(self.draw, [self.first, self.folded])

    def draw(self) -> Scene:
        """The diagram that the controls ask for."""
        return _ProfileDiagram(self.profile, self.first.value, self.folded.value).scene()


class _ProfileDiagram:
    """The positions of a profile from `first`, counted from 1."""

    def __init__(self, profile: Profile, first: int, is_folded: bool) -> None:
        self.profile = profile
        self.first = first
        self.is_folded = is_folded
        self.positions = range(first, min(first + POSITIONS_SHOWN, len(profile) + 1))
        xs = {k: LEFT + POSITION_WIDTH * (k - first) for k in self.positions}
        # The places of the states at each position.
        self.match = {k: complex(x, MATCH_Y) for k, x in xs.items()}
        self.insert = {k: complex(x + POSITION_WIDTH / 2, INSERT_Y) for k, x in xs.items()}
        self.delete = {k: complex(x, DELETE_Y) for k, x in xs.items()}

    def scene(self) -> Scene:
        shapes = self._row_names()
        for k in self.positions[:-1]:
            shapes += self._match_and_insert_moves(k)
            shapes += _profile_state(f"I{k}", self.insert[k])
            if not self.is_folded:
                shapes += self._delete_moves(k)
        for k in self.positions:
            shapes += _profile_state(f"M{k}", self.match[k])
            shapes += letter_stack(self.profile, k, self.match[k].real, LETTERS_Y, 34, 80)
            if self.is_folded and k > self.first + 1:
                shapes += self._skip_to(k)
            elif not self.is_folded and k > 1:  # the first position has no delete state
                shapes += _profile_state(f"D{k}", self.delete[k])
        about = (
            f"Positions {self.first} to {self.positions[-1]} of the profile, "
            "as a diagram of states and moves."
        )
        width = LEFT + POSITION_WIDTH * (POSITIONS_SHOWN - 1) + 30
        return Scene(width, LETTERS_Y + 6, shapes, about)

    def _row_names(self) -> list[Shape]:
        rows = [
            ("insert", INSERT_Y, INSERT_COLOUR),
            ("match", MATCH_Y, MATCH_COLOUR),
            ("emits", LETTERS_Y - 35, "muted"),
            ("skip" if self.is_folded else "delete", DELETE_Y, DELETE_COLOUR),
        ]
        return [Text(0, y, name, 13, colour, "start", bold=True) for name, y, colour in rows]

    def _match_and_insert_moves(self, k: int) -> list[Shape]:
        match_to_match, match_to_insert, _ = self.profile.moves.match[k - 1]
        insert_to_match, insert_to_insert = self.profile.moves.insert[k - 1]
        here, insert, after = self.match[k], self.insert[k], self.match[k + 1]
        up = curve(here, insert, clear=(32, 21))
        down = curve(insert, after, clear=(21, 33))
        return [
            *_labelled_arrow(curve(here, after, clear=(24, 24)), match_to_match, left=-11),
            *_labelled_arrow(up, match_to_insert, left=-17, along=0.6),
            *_labelled_arrow(down, insert_to_match, left=-17, along=0.4),
            *_labelled_arrow(loop(insert, 21, size=12), insert_to_insert, left=9),
        ]

    def _delete_moves(self, k: int) -> list[Shape]:
        _, _, match_to_delete = self.profile.moves.match[k - 1]
        delete_to_match, delete_to_delete = self.profile.moves.delete[k - 1]
        colour = DELETE_COLOUR
        up = curve(self.match[k], self.delete[k + 1], bend=52, clear=(27, 23))
        shapes = _labelled_arrow(up, match_to_delete, left=23, along=0.3, colour=colour)
        if k > 1:
            across = curve(self.delete[k], self.delete[k + 1], clear=(24, 24))
            down = curve(self.delete[k], self.match[k + 1], bend=52, clear=(23, 27))
            shapes += _labelled_arrow(across, delete_to_delete, left=10, colour=colour)
            shapes += _labelled_arrow(down, delete_to_match, left=-17, along=0.7, colour=colour)
        return shapes

    def _skip_to(self, k: int) -> list[Shape]:
        """The arrow from the first match state shown to M_k. A longer one goes higher."""
        distance = k - self.first
        tail = self.match[self.first] + complex(24 - 8 * distance, -24)
        path = _bridge(tail, self.match[k] - 24j, top=124 - 26 * distance)
        probability = self.profile.deletions[self.first - 1, k - 1]
        return _labelled_arrow(path, probability, left=10, along=0.3, colour=DELETE_COLOUR)


def _bridge(tail: complex, tip: complex, top: float) -> list[complex]:
    """Straight up, across and down again, so that it clears whatever stands between."""
    radius = 20  # of its two corners
    quarter_turn = radius * np.exp(1j * np.linspace(0, np.pi / 2, 12))
    left_centre = complex(tail.real + radius, top + radius)
    right_centre = complex(tip.real - radius, top + radius)
    left_corner = left_centre - quarter_turn
    right_corner = right_centre - 1j * quarter_turn
    # A label's place is a share of the points. With so many here, it lands near the right corner.
    across = np.linspace(right_corner[0] - 60, right_corner[0], 30, endpoint=False)
    down = np.linspace(right_centre + radius, tip, 60)[1:]
    return list(np.hstack([tail, left_corner, across, right_corner, down]).tolist())


class row_as_path(LiveView):
    """A small alignment beside its profile's states, with one row traced as a path.

    Each arrow is labelled with the number of rows that take it. A slider chooses the row.

    Parameters
    ----------
    alignment : sequence of str, or TextbookProfile
        The rows, or a `bio.textbook_profile` of them. There is room for 12 rows and 30 columns,
        of which 10 may be match columns.
    row : int, default 1
        The row to trace at first, counted from 1.

    Examples
    --------
    >>> from hmmteach import views
    >>> views.row_as_path(["WKD", "WRE", "F-D"], row=3).still()
    Row 3, F-D, takes the path begin → M1 → D2 → M3 → end.
    """

    def __init__(self, alignment: Iterable[str] | TextbookProfile, row: int = 1) -> None:
        if not isinstance(alignment, TextbookProfile):
            alignment = textbook_profile(alignment)
        self.profile = alignment
        rows = self.profile.rows
        if (
            len(self.profile.columns) > MAX_PATH_MATCHES
            or len(rows) > MAX_PATH_ROWS
            or len(rows[0]) > MAX_PATH_COLUMNS
        ):
            raise InputError(
                f"There is room for {MAX_PATH_ROWS} rows and {MAX_PATH_COLUMNS} columns, "
                f"{MAX_PATH_MATCHES} of them match columns. Show a part of the alignment."
            )
        self.row = Slider("Row", row, 1, len(rows), 1)
        super().__init__(self.draw, [self.row])

    def draw(self) -> Scene:
        """The picture for the row that the slider gives."""
        chosen = self.row.value - 1
        rows, path = self.profile.rows, self.profile.paths[chosen]
        shapes = [*self._alignment(chosen), *self._moves(path), *self._states(rows[chosen], path)]
        about = f"Row {chosen + 1}, {rows[chosen]}, takes the path {' → '.join(path)}."
        height = max(268, 56 + LETTER_ROOM * len(rows))
        return Scene(self._place("end").real + 26, height, shapes, about)

    def _alignment(self, chosen: int) -> list[Shape]:
        """The letters, with M or I above each column, and the chosen row tinted."""
        rows = self.profile.rows
        width = LETTER_ROOM * len(rows[0]) + 4
        tint = Box(2, 50 + LETTER_ROOM * chosen, width, LETTER_ROOM, "accent", opacity=0.2)
        shapes: list[Shape] = [tint]
        for column, letters in enumerate(zip(*rows, strict=True)):
            x = 15 + LETTER_ROOM * column
            if column in self.profile.columns:
                shapes.append(Text(x, 36, "M", 12, MATCH_COLOUR, bold=True))
            else:
                shapes.append(Text(x, 36, "I", 12, INSERT_COLOUR, bold=True))
            for row, letter in enumerate(letters):
                shapes.append(Text(x, 61 + LETTER_ROOM * row, letter, 15))
        return shapes

    def _place(self, state: str) -> complex:
        """Where a state such as "M2" is drawn: deletes on top, then inserts, and then the rest."""
        if state == "begin":
            position = 0
        elif state == "end":
            position = len(self.profile.columns) + 1
        else:
            position = int(state[1:])
        x = LETTER_ROOM * len(self.profile.rows[0]) + 70 + 120 * position
        if state.startswith("D"):
            return complex(x, 28)
        if state.startswith("I"):
            return complex(x + 60, 140)
        return complex(x, 216)

    def _moves(self, path: Sequence[str]) -> list[Shape]:
        """An arrow for every move that some row makes, with its count. The path's are heavy."""
        shapes = []
        taken = set(itertools.pairwise(path))
        for move, count in self.profile.moves.items():
            heaviness, colour = (0.8, "accent") if move in taken else (0, "muted")
            line = self._line(*move)
            shapes += _labelled_arrow(line, heaviness, left=10, colour=colour, label=str(count))
        return shapes

    def _line(self, source: str, target: str) -> list[complex]:
        if source == target:
            return loop(self._place(source), 21, size=12)
        # An arrow between the top row and the bottom one bends round the insert state.
        kinds = [source[0], target[0]]
        bend = 38 if kinds.count("D") == 1 and "I" not in kinds else 0
        return curve(self._place(source), self._place(target), bend, clear=(28, 28))

    def _states(self, row: str, path: Sequence[str]) -> list[Shape]:
        """Every state that some row visits, above the letters that it emits in this row."""
        shapes = []
        visits = list(self.profile.visits(row))
        for state in dict.fromkeys(itertools.chain(*self.profile.paths)):
            place = self._place(state)
            shapes += _profile_state(state, place, "accent" if state in path else "line")
            emitted = " ".join(letter for visited, letter in visits if visited == state).strip()
            shapes.append(Text(place.real, place.imag + 38, emitted, 15, "accent", bold=True))
        return shapes
