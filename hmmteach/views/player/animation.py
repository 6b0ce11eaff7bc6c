"""An animation is a run of frames, drawn a page at a time as they are needed."""

import re
from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from markupsafe import Markup

from hmmteach.errors import InputError
from hmmteach.notation.letters import as_html
from hmmteach.views.drawing.lettering import plain, text_width, wrapped
from hmmteach.views.drawing.scene import (
    Box,
    Group,
    Scene,
    Shape,
    Text,
    at_frame,
    beside,
    scaled,
    stacked,
)

PRESS_NEXT = "<p>Press Next, or the right arrow key.</p>"
NARROWEST_CAPTION = 620

_TERM = re.compile(
    r'<span class="hmm-term hmm-(\w+)( hmm-beaten)?"[^>]*>'
    r"<span>(.*?)</span><small>(.*?)</small></span>"
)


class Quiz(NamedTuple):
    name: str  # of the hidden cell, as HTML
    feeders: Sequence[Sequence[int]]  # each set of frames that counts as a right answer
    value: str  # such as "3/50" or "1.5e-400"; empty where the cell holds no number
    given: str = ""  # the entries that it needs and no table shows, as HTML
    leeway: float = 0  # an error that is let by, however small the value


class Frame(NamedTuple):
    """One step. Its captions are HTML, with any labels already escaped."""

    caption: str
    rule: str = ""  # the general formulas above the caption, a line of LaTeX each
    overlay: Sequence[Shape] = ()  # drawn over the scene, in this frame alone
    lit: Sequence[tuple[str, str, str]] = ()  # in the aside: (an entry's key, colour, term's key)
    x: float | None = None  # the part of a wide scene to keep in view
    parents: Sequence[int] = ()  # the frames that this one was made from
    detail: str = ""  # added to the caption when the frame's cell is clicked
    quiz: Quiz | None = None
    spare: bool = False  # at the edge of the page: here to be clicked, but played on another page


@dataclass(frozen=True)
class Page:
    scene: Scene
    frames: Mapping[int, Frame]
    gutter: Scene | None = None  # row labels; with them, a wide scene scrolls instead of shrinking
    aside: str = ""  # HTML beside the caption
    table: str = ""  # HTML that says in numbers what the scene shows
    span: tuple[float, float] = (0, 1)  # how much of the overview the scene covers
    is_draft: bool = False
    inset: Scene | None = None  # beside the caption; a group with a key shows only while it is lit
    part: str = ""  # says, on paper, that the scene is not the whole


class Overview(NamedTuple):
    scene: Scene
    frames: Sequence[int]  # where a click leads, from left to right


def chosen_reading(readings: Sequence[str], reading: str | None) -> str:
    if reading is not None and reading not in readings:
        raise InputError(f"This can be read as {', '.join(readings)}; not as {reading!r}.")
    return reading or readings[0]


class Animation(ABC):
    title: str
    groups: Sequence[tuple[int, int]]  # the frames in order, as (how many groups, frames in each)
    units: Sequence[str] = ("cell", "column")  # what a frame and a group are called
    joins_groups = True  # stepping by group shows all of its captions and overlays together
    readings: Sequence[str] = ("",)  # ways to print the numbers; the first is the default
    rare_readings: Sequence[str] = ()  # an offline page holds these only when they are chosen

    @abstractmethod
    def page(self, step: int, reading: str) -> Page:
        """A page that plays this frame."""

    def draft(self, step: int, reading: str) -> Page:
        """Just enough for this frame while a slider moves. The page follows once it rests."""
        return self.page(step, reading)

    def overview(self) -> Overview | None:
        return None

    def printed_page(self, step: int, reading: str) -> Page:
        """A page for paper, which cannot scroll."""
        return self.page(step, reading)

    def __len__(self) -> int:
        return sum(count * size for count, size in self.groups)

    def checked_reading(self, reading: str | None) -> str:
        return chosen_reading(self.readings, reading)

    def pages(self, reading: str) -> Iterator[Page]:
        played: set[int] = set()
        for step in range(len(self)):
            if step not in played:
                yield (page := self.page(step, reading))
                played |= {index for index, frame in page.frames.items() if not frame.spare}

    def checked_step(self, step: int) -> int:
        """Negative steps count from the end."""
        if not -len(self) <= step < len(self):
            raise InputError(f"There is no step {step}: the steps run from 0 to {len(self) - 1}.")
        return step % len(self)

    def still(self, step: int = -1, reading: str | None = None) -> Scene:
        """One frame, with its general formula and its caption."""
        step = self.checked_step(step)
        return printed(self.printed_page(step, self.checked_reading(reading)), step)


def printed(
    page: Page,
    step: int,
    large: bool = False,
    with_rule: bool = True,
    least: float = NARROWEST_CAPTION,
) -> Scene:
    """`large` is for a slide, which shrinks a wide picture: its caption makes up for that.

    `least` is the width that the caption has, however narrow the picture.
    """
    frame, scene = page.frames[step], page.scene
    shapes = [*at_frame(scene.shapes, step), *frame.overlay]
    picture = Scene(scene.width, scene.height, shapes, scene.description)
    if page.gutter:
        picture = beside(page.gutter, picture, gap=0)
    aside = page.inset.width + 16 if page.inset else 0
    room = max(picture.width, least + aside / 2)
    scale = min(1.6, room / (least + aside / 2)) if large else 1
    width = room / scale - aside
    rules = frame.rule.splitlines() * with_rule
    caption = re.sub("<style>.*?</style>", "", frame.caption.replace(PRESS_NEXT, ""))
    paragraphs = caption.replace("</p>", "\n").splitlines()
    below = stacked(
        *(_lines(as_html(rule), width, 15, "muted") for rule in rules),
        *(
            _terms(text, width) if _TERM.search(text) else _lines(text, width)
            for text in paragraphs
        ),
        _lines(page.part, width, 12, "muted"),
        gap=2,
    )
    if inset := page.inset:
        lit = {"", *(key for key, _, _ in frame.lit)}
        shapes = [s for s in inset.shapes if not isinstance(s, Group) or s.key in lit]
        below = beside(below, Scene(inset.width, inset.height, shapes, ""))
    picture = stacked(picture, scaled(below, scale) if large else below)
    padded = [Group(picture.shapes, 12, 12)]
    return Scene(picture.width + 24, picture.height + 24, padded, picture.description)


def _lines(html: str, width: float, size: float = 14, fill: str = "ink") -> Scene:
    """A paragraph as wrapped lines, without its small print. Only ink is read out."""
    lines = wrapped(Markup(re.sub("<small>.*?</small>", "", html)), width, size) if html else []
    texts = [Text(0, 13 + 24 * row, line, size, fill, "start") for row, line in enumerate(lines)]
    return Scene(width, 24 * len(lines), texts, " ".join(map(plain, lines)) * (fill == "ink"))


def _terms(html: str, width: float) -> Scene:
    """An equation whose terms stand in boxes, each with its note beneath, as in the player."""
    pieces: list[tuple[float, list[Shape]]] = []  # each drawn around x = 0
    parts = _TERM.split(html)
    for at in range(0, len(parts), 5):
        for words in filter(plain, wrapped(Markup(parts[at]), width)):
            pieces.append((text_width(words), [Text(0, 0, words)]))
        if term := parts[at + 1 : at + 5]:
            colour, beaten, text, note = term[0], bool(term[1]), Markup(term[2]), Markup(term[3])
            inner = text_width(text) + 10
            box = Box(-inner / 2, -11, inner, 22, colour, colour, 5, 1, 0.1 * (not beaten), beaten)
            shapes: list[Shape] = [
                box,
                Text(0, 0, text, fill=colour),
                Text(0, 22, note, 12, colour),
            ]
            pieces.append((max(inner, text_width(note, 12)), shapes))
    x, y, placed = 0.0, 15.0, []
    for needed, shapes in pieces:
        if x and x + needed > width:
            x, y = 24, y + 48
        placed.append(Group(shapes, x + needed / 2, y))
        x += needed + 5
    return Scene(width, y + 32, placed, _lines(html, width).description)
