"""A picture as plain shapes. Units are CSS pixels, y runs down, and colours are palette names."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any, NamedTuple, TypeAlias

from hmmteach.displayable import Displayable

Point: TypeAlias = tuple[float, float]

PHONE_WIDTH = 300  # of a picture that is drawn again for a narrow screen
FONT_SIZE = 14


class Box(NamedTuple):
    """A rectangle from its top left corner. A square whose `radius` is half its side is a dot."""

    x: float
    y: float
    width: float
    height: float
    fill: str | None = None
    stroke: str | None = None
    radius: float = 0  # of the corners
    stroke_width: float = 1
    opacity: float = 1  # of the fill
    dashed: bool = False

    @property
    def is_dot(self) -> bool:
        return self.radius > 0 and self.width == self.height == 2 * self.radius


class Line(NamedTuple):
    """One stroke through the points. A `None` among them lifts the pen."""

    points: Sequence[Point | None]
    stroke: str = "ink"
    width: float = 1
    opacity: float = 1
    dashed: bool = False
    key: str = ""  # whatever shares a key lights up together under the pointer
    rounded: bool = False  # whether each stroke ends in a half circle


class Area(NamedTuple):
    """A filled polygon. A `None` among the points starts another."""

    points: Sequence[Point | None]
    fill: str = "ink"
    opacity: float = 1


class Text(NamedTuple):
    """One line, centred vertically on y. A `Markup` may use sub, sup, i and b; a str stays text."""

    x: float
    y: float
    text: str
    size: float = FONT_SIZE
    fill: str = "ink"
    anchor: str = "middle"  # or "start", "end"
    bold: bool = False
    upright: bool = True  # otherwise it reads from the bottom up


class Group(NamedTuple):
    """Shapes that move, appear or are clicked together."""

    shapes: Sequence["Shape"]
    dx: float = 0
    dy: float = 0
    since: int = 0  # the first frame of an animation in which it shows
    until: int | None = None  # and the last
    link: int | None = None  # the frame that a click opens
    key: str = ""  # what a click reports to Python, or what `Frame.lit` lights up in an inset
    label: str = ""  # its name for screen readers
    role: str = ""  # a CSS class
    chart: Any = None  # the Chart that this draws; the last shape is then the group of its marks

    def shows_in(self, frame: int) -> bool:
        """Whether it is visible in that frame of an animation."""
        return self.since <= frame and (self.until is None or frame <= self.until)


Leaf: TypeAlias = Box | Line | Area | Text


class Series(ABC):
    """Numbers that a chart plots. They stay numbers until a renderer asks for their shapes."""

    @abstractmethod
    def in_pixels(self) -> Sequence[Leaf]:
        """The shapes that show the numbers. A long series is thinned out here, and only here."""


Shape: TypeAlias = Leaf | Group | Series


class Scene(Displayable):
    """A whole picture. Its `description` says what it shows, for those who cannot see it."""

    def __init__(self, width: float, height: float, shapes: Iterable[Shape], description: str):
        self.width = width
        self.height = height
        self.shapes = list(shapes)
        self.description = description

    def __repr__(self) -> str:
        return self.description

    def for_a_phone(self) -> "Scene | None":
        """The same picture drawn narrower, if it can be."""
        return None


class Resizable(Scene):
    """A picture that `draw` can make at any width."""

    def __init__(self, draw: Callable[[float], Scene], width: float) -> None:
        self.draw = draw
        whole = draw(width)
        super().__init__(whole.width, whole.height, whole.shapes, whole.description)

    def for_a_phone(self) -> Scene:
        return self.draw(PHONE_WIDTH)


def dot(x: float, y: float, r: float, fill: str | None = "ink", stroke: str | None = None) -> Box:
    """A circle of radius r around (x, y)."""
    return Box(x - r, y - r, 2 * r, 2 * r, fill, stroke, radius=r, stroke_width=1.5)


def arrowhead(tail: Point, tip: Point, fill: str = "ink", size: float = 8) -> Area:
    """A triangle at the tip, which points away from the tail."""
    # As complex numbers, multiplying by 1j turns a direction through a right angle.
    shaft = complex(*tip) - complex(*tail)
    along = shaft / abs(shaft) * size
    corners = [complex(*tip) - along * (1 + across) for across in (0.4j, -0.4j)]
    return Area([tip, *((corner.real, corner.imag) for corner in corners)], fill)


def stacked(*scenes: Scene, gap: float = 8) -> Scene:
    """The scenes one under another, aligned at the left."""
    groups = []
    y = 0.0
    for scene in scenes:
        groups.append(Group(scene.shapes, dy=y))
        y += scene.height + gap
    return Scene(max(scene.width for scene in scenes), y - gap, groups, _described(scenes))


def beside(*scenes: Scene, gap: float = 16) -> Scene:
    """The scenes from left to right, aligned at the top."""
    groups = []
    x = 0.0
    for scene in scenes:
        groups.append(Group(scene.shapes, dx=x))
        x += scene.width + gap
    return Scene(x - gap, max(scene.height for scene in scenes), groups, _described(scenes))


def _described(scenes: Iterable[Scene]) -> str:
    return " ".join(scene.description for scene in scenes).strip()


def padded(scene: Scene, margin: float) -> Scene:
    """The scene with a margin on every side."""
    shapes = [Group(scene.shapes, margin, margin)]
    return Scene(scene.width + 2 * margin, scene.height + 2 * margin, shapes, scene.description)


def scaled(scene: Scene, by: float) -> Scene:
    """The scene with every length multiplied, those of its lettering and strokes too."""
    shapes = [
        Group([_scaled_leaf(leaf, by)], by * dx, by * dy) for leaf, dx, dy in leaves(scene.shapes)
    ]
    return Scene(by * scene.width, by * scene.height, shapes, scene.description)


def _scaled_leaf(leaf: Leaf, by: float) -> Leaf:
    if isinstance(leaf, Text):
        return leaf._replace(x=by * leaf.x, y=by * leaf.y, size=by * leaf.size)
    if isinstance(leaf, Box):
        return leaf._replace(
            x=by * leaf.x,
            y=by * leaf.y,
            width=by * leaf.width,
            height=by * leaf.height,
            radius=by * leaf.radius,
            stroke_width=by * leaf.stroke_width,
        )
    points = [None if point is None else (by * point[0], by * point[1]) for point in leaf.points]
    if isinstance(leaf, Line):
        return leaf._replace(points=points, width=by * leaf.width)
    return leaf._replace(points=points)


def at_frame(shapes: Iterable[Shape], frame: int) -> list[Shape]:
    """The shapes that show in one frame of an animation, as a still picture."""
    shown: list[Shape] = []
    for shape in shapes:
        if not isinstance(shape, Group):
            shown.append(shape)
        elif shape.shows_in(frame):
            inside = at_frame(shape.shapes, frame)
            shown.append(Group(inside, shape.dx, shape.dy, chart=shape.chart))
    return shown


def ungrouped(
    shapes: Iterable[Shape], dx: float = 0, dy: float = 0
) -> Iterator[tuple[Leaf | Series, float, float]]:
    """Whatever is not a group, in drawing order, with the offset that its groups give it."""
    for shape in shapes:
        if isinstance(shape, Group):
            yield from ungrouped(shape.shapes, dx + shape.dx, dy + shape.dy)
        else:
            yield shape, dx, dy


def leaves(shapes: Iterable[Shape]) -> Iterator[tuple[Leaf, float, float]]:
    """The same as `ungrouped`, but with each series turned into its shapes."""
    for shape, dx, dy in ungrouped(shapes):
        if isinstance(shape, Leaf):
            yield shape, dx, dy
        else:
            for leaf in shape.in_pixels():
                yield leaf, dx, dy


def strokes(points: Iterable[Point | None]) -> list[list[Point]]:
    """Split points at each `None`."""
    parts: list[list[Point]] = [[]]
    for point in points:
        if point is None:
            parts.append([])
        else:
            parts[-1].append(point)
    return [part for part in parts if part]
