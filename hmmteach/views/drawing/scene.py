"""A picture as plain shapes. Units are CSS pixels, y runs down, and colours are palette names."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple, TypeAlias

from hmmteach.displayable import Displayable

Point: TypeAlias = tuple[float, float]

FONT_SIZE = 14


class Box(NamedTuple):
    x: float
    y: float
    width: float
    height: float
    fill: str | None = None
    stroke: str | None = None
    radius: float = 0
    stroke_width: float = 1
    opacity: float = 1  # of the fill
    dashed: bool = False


class Line(NamedTuple):
    """One stroke through the points. A `None` among them lifts the pen."""

    points: Sequence[Point | None]
    stroke: str = "ink"
    width: float = 1
    opacity: float = 1
    dashed: bool = False
    key: str = ""  # whatever shares a key lights up together under the pointer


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
    key: str = ""  # what a click reports to Python
    label: str = ""  # its name for screen readers
    role: str = ""  # a CSS class
    chart: Any = None  # the Chart that this is: its axes, and then its marks


Leaf: TypeAlias = Box | Line | Area | Text
Shape: TypeAlias = Leaf | Group


class Scene(Displayable):
    def __init__(self, width: float, height: float, shapes: Iterable[Shape], description: str):
        self.width, self.height, self.shapes = width, height, list(shapes)
        self.description = description  # what it shows, for those who cannot see it

    def __repr__(self) -> str:
        return self.description


def dot(x: float, y: float, r: float, fill: str | None = "ink", stroke: str | None = None) -> Box:
    return Box(x - r, y - r, 2 * r, 2 * r, fill, stroke, radius=r, stroke_width=1.5)


def arrowhead(tail: Point, tip: Point, fill: str = "ink", size: float = 8) -> Area:
    along = complex(*tip) - complex(*tail)
    corners = [complex(*tip) - along / abs(along) * size * (1 + side) for side in (0.4j, -0.4j)]
    return Area([tip, *((corner.real, corner.imag) for corner in corners)], fill)


def stacked(*scenes: Scene, gap: float = 8) -> Scene:
    groups, y = [], 0.0
    for scene in scenes:
        groups.append(Group(scene.shapes, dy=y))
        y += scene.height + gap
    return Scene(max(scene.width for scene in scenes), y - gap, groups, _described(scenes))


def beside(*scenes: Scene, gap: float = 16) -> Scene:
    groups, x = [], 0.0
    for scene in scenes:
        groups.append(Group(scene.shapes, dx=x))
        x += scene.width + gap
    return Scene(x - gap, max(scene.height for scene in scenes), groups, _described(scenes))


def padded(scene: Scene, margin: float) -> Scene:
    """The scene with a margin on every side."""
    shapes = [Group(scene.shapes, margin, margin)]
    return Scene(scene.width + 2 * margin, scene.height + 2 * margin, shapes, scene.description)


def _described(scenes: Iterable[Scene]) -> str:
    return " ".join(scene.description for scene in scenes).strip()


def at_frame(shapes: Iterable[Shape], frame: int) -> list[Shape]:
    """The shapes that show in one frame of an animation."""
    return [
        Group(at_frame(shape.shapes, frame), shape.dx, shape.dy, chart=shape.chart)
        if isinstance(shape, Group)
        else shape
        for shape in shapes
        if not isinstance(shape, Group)
        or (shape.since <= frame and (shape.until is None or frame <= shape.until))
    ]


def leaves(
    shapes: Iterable[Shape], dx: float = 0, dy: float = 0
) -> Iterator[tuple[Leaf, float, float]]:
    """Each shape in drawing order, with the offset that its groups give it."""
    for shape in shapes:
        if isinstance(shape, Group):
            yield from leaves(shape.shapes, dx + shape.dx, dy + shape.dy)
        else:
            yield shape, dx, dy


def strokes(points: Iterable[Point | None]) -> list[list[Point]]:
    """Split points at each `None`."""
    parts: list[list[Point]] = [[]]
    for point in points:
        if point is None:
            parts.append([])
        else:
            parts[-1].append(point)
    return [part for part in parts if part]
