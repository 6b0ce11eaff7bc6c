"""An animation is a run of frames, drawn a page at a time as they are needed."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from hmmteach.errors import InputError
from hmmteach.views.drawing.scene import Scene, Shape
from hmmteach.views.player.caption import Caption, caption_html


class Quiz(NamedTuple):
    """What quiz mode asks about the cell that a frame fills."""

    name: str  # of the hidden cell, as HTML
    feeders: Sequence[Sequence[int]]  # each set of frames that counts as a right answer
    value: str  # such as "3/50" or "1.5e-400"; empty where the cell holds no number
    given: str = ""  # the entries that it needs and no table shows, as HTML
    leeway: float = 0  # an absolute error that is accepted, however small the value


class Frame(NamedTuple):
    """One step: what it says, and what it adds to the page's picture."""

    caption: Caption
    rule: str = ""  # the general formulas above the caption, a line of LaTeX each
    overlay: Sequence[Shape] = ()  # drawn over the scene, in this frame alone
    lit: Sequence[tuple[str, str, str]] = ()  # in the aside: (an entry's key, colour, term's key)
    x: float | None = None  # the part of a wide scene to keep in view
    parents: Sequence[int] = ()  # the frames that this one was made from
    detail: str = ""  # HTML that is added to the caption when the frame's cell is clicked
    quiz: Quiz | None = None
    spare: bool = False  # a click opens it, but the player does not step to it on this page

    @property
    def caption_html(self) -> str:
        """The caption as the player shows it."""
        return caption_html(self.caption)


@dataclass(frozen=True)
class Page:
    """A picture and the frames that play on it. Its groups say in which frames they show."""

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
    """A small picture of a whole long animation, to find one's way by."""

    scene: Scene
    frames: Sequence[int]  # where a click leads, from left to right


def chosen_reading(readings: Sequence[str], reading: str | None) -> str:
    """The reading that was asked for, which must be on offer, or by default the first."""
    if reading is not None and reading not in readings:
        raise InputError(f"This can be read as {', '.join(readings)}; not as {reading!r}.")
    return reading or readings[0]


class Animation(ABC):
    """What a player plays. A subclass sets `title` and `groups`, and draws each `page`.

    Frames come in groups, as the cells of a trellis come in columns. A reading is one way to
    write the numbers, such as "decimals" or "logs".
    """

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
        """A picture of the whole, for an animation that does not fit on one page."""
        return None

    def printed_page(self, step: int, reading: str) -> Page:
        """A page for paper, which cannot scroll."""
        return self.page(step, reading)

    def __len__(self) -> int:
        return sum(count * size for count, size in self.groups)

    def checked_reading(self, reading: str | None) -> str:
        return chosen_reading(self.readings, reading)

    def pages(self, reading: str) -> Iterator[Page]:
        """Enough pages to play every frame."""
        played: set[int] = set()
        for step in range(len(self)):
            if step not in played:
                page = self.page(step, reading)
                yield page
                played |= {index for index, frame in page.frames.items() if not frame.spare}

    def checked_step(self, step: int) -> int:
        """The step as an index from 0. A negative step counts from the end."""
        if not -len(self) <= step < len(self):
            raise InputError(f"There is no step {step}: the steps run from 0 to {len(self) - 1}.")
        return step % len(self)

    def still(self, step: int = -1, reading: str | None = None) -> Scene:
        """One frame, with its general formula and its caption."""
        from hmmteach.views.player.printing import printed  # which imports this module

        step = self.checked_step(step)
        return printed(self.printed_page(step, self.checked_reading(reading)), step)
