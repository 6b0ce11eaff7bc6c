"""Zooming in on a long picture, by mouse, touch or keyboard. Python draws each window afresh."""

from functools import partial
from typing import Any

from hmmteach.views.blocks import Phrase
from hmmteach.views.drawing.scene import Scene
from hmmteach.views.drawing.time_axis import WIDTH
from hmmteach.views.drawing.timeline import Timeline, as_one_scene
from hmmteach.views.html.style import asset
from hmmteach.views.widgets.panel import Canvas, Panel, button, row

NARROWEST = 16  # positions in the window
ZOOM = 3
SHORTEST_DRAG = 4  # pixels; a shorter one is a click
NARROWEST_PICTURE = 280  # pixels
_MOVES = {
    "left": "← Left",
    "right": "Right →",
    "in": "Zoom in",
    "out": "Zoom out",
    "whole": "Whole",
}


class ZoomCanvas(Canvas):
    """A canvas that reports drags, clicks, keys, pinches and its own width."""

    _esm = asset("widgets/keys.js") + asset("widgets/zoom.js")


class Zoom(Panel):
    """A `window` on a sequence of `length` positions, and the controls that move it.

    A subclass has a way to `draw` the window, whose two ends are then at the pixels `sides`.
    """

    length: int
    window: range
    sides: tuple[float, float]

    def __init__(self) -> None:
        super().__init__()
        self.surface = ZoomCanvas()
        self.surface.on_msg(self._on_message)
        self.caption = Canvas(announce=True)
        self.buttons = [button(text, partial(self.move, move)) for move, text in _MOVES.items()]

    def draw(self) -> None:
        """Show the window on the `surface`."""
        raise NotImplementedError

    def show(self, start: float, end: float) -> None:
        """Move the window to these positions, as far as it stays on the sequence.

        A window of fewer than NARROWEST positions is widened about its centre.
        """
        length = min(max(round(end - start), NARROWEST), self.length)
        first = min(max(round((start + end - length) / 2), 0), self.length - length)
        self.window = range(first, first + length)
        self.draw()

    def centre_on(self, n: float) -> None:
        """Move the window, and keep its length."""
        self.show(n - len(self.window) / 2, n + len(self.window) / 2)

    def focus_of_zoom(self) -> float:
        """The position that stays in its place when a button or a key zooms."""
        return (self.window.start + self.window.stop) / 2

    def move(self, how: str, around: float | None = None) -> None:
        """Go "left" or "right", zoom "in" or "out" `around` a position, or show the "whole"."""
        window = self.window
        if how == "whole":
            self.show(0, self.length)
        elif how == "left":
            self.centre_on(window.start)
        elif how == "right":
            self.centre_on(window.stop)
        else:
            if around is None:
                around = self.focus_of_zoom()
            scale = 1 / ZOOM if how == "in" else ZOOM
            before, after = around - window.start, window.stop - around
            self.show(around - before * scale, around + after * scale)

    def position_at(self, x: float, positions: range) -> float:
        """Which of the positions is under a pixel, if they are spread between the `sides`."""
        left, right = self.sides
        share = (x - left) / (right - left)
        return positions.start + min(max(share, 0), 1) * len(positions)

    def _on_message(self, _widget: object, message: dict[str, Any], _buffers: object) -> None:
        if "width" in message:
            self.resize(message["width"])
        else:
            with self.reporting():
                self.respond(**message)

    def respond(self, x: float | None = None, y: float = 0, to: float = 0, move: str = "") -> None:
        """Act on what the page reports, in the pixels of the picture.

        A key gives a `move`, and a pinch gives its `x` too. A drag goes from (x, y) across `to`
        another x, and a click is a drag that goes nowhere.
        """
        if x is None:
            self.move(move)
        elif move:
            self.move(move, around=self.position_at(x, self.window))
        elif abs(to - x) > SHORTEST_DRAG:
            positions = self.positions_across(y)
            self.show(*sorted(self.position_at(end, positions) for end in (x, to)))
        else:
            self.click(self.position_at(x, self.positions_across(y)), y)

    def positions_across(self, y: float) -> range:
        """The positions that the picture shows at that height."""
        return self.window

    def click(self, n: float, y: float) -> None:
        """By default a click does nothing."""

    def resize(self, width: float) -> None:
        """By default the picture keeps its width, whatever room the page has for it."""


class TimelineZoom(Zoom):
    """Shows a timeline, at first as a whole."""

    def __init__(self, timeline: Timeline) -> None:
        super().__init__()
        self.width: float = WIDTH
        self.length = 0
        self.children = [row(*self.buttons), self.problem, self.surface, self.caption]
        self.change_to(timeline)

    def change_to(self, timeline: Timeline) -> None:
        """Show another timeline. If it is as long as the last one, the window stays."""
        self.timeline = timeline
        if timeline.length != self.length:
            self.length = timeline.length
            self.window = range(timeline.length)
        self.draw()

    def draw(self) -> None:
        charts = self.timeline.charts(self.window, self.width)
        self.sides = (charts[0].left, charts[0].right)
        words = self.timeline.words_for(self.window)
        self.surface.show(as_one_scene(charts, f"{self.timeline.description} {words}"))
        if len(self.window) > NARROWEST:
            words += " Drag across it to zoom in."
        self.caption.show(Phrase(words, css="hmm-muted"))

    def resize(self, width: float) -> None:
        """On a phone the picture is drawn narrower, since a drag cannot both scroll and zoom."""
        width = min(max(width, NARROWEST_PICTURE), WIDTH)
        if width != self.width:
            self.width = width
            self.draw()

    def still(self) -> Scene:
        """The whole picture, which is what a notebook with no kernel should show."""
        return self.timeline
