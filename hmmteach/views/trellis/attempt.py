"""A student's own function fills a trellis, and its first wrong number is explained."""

import math
import sys
from collections.abc import Callable
from typing import Any

import numpy as np
from markupsafe import Markup

from hmmteach.errors import InputError
from hmmteach.homework.checking.functions import try_function
from hmmteach.homework.checking.mistakes import MISTAKES
from hmmteach.inputs.numbers import Array
from hmmteach.notation import numerals
from hmmteach.views.drawing.scene import Group, Shape
from hmmteach.views.html.maths import prose
from hmmteach.views.html.tables import folded, note, with_code
from hmmteach.views.player.animation import PRESS_NEXT
from hmmteach.views.trellis.paging import Cut, Drawn, TrellisAnimation
from hmmteach.views.trellis.readings import LOGARITHMS, said

TOLERANCE = 1e-6  # relative
_FORMS = ("decimals", "normalised", *LOGARITHMS)
_SMALLEST_LOG = math.log(sys.float_info.min)


class OwnTable:
    def __init__(
        self, animation: TrellisAnimation, function: Callable[..., Any], reading: str | None
    ) -> None:
        """Take the animation over. The `reading` says in what form the function gives its table."""
        name = animation.checked_reading(reading)
        if name not in _FORMS:
            raise InputError(f"A function gives its table as {', '.join(_FORMS)}; not as {name}.")
        if not callable(function):
            raise InputError("Give the function itself, by its name, with no brackets after it.")
        if animation.observed.known is not None:
            raise InputError("A function is not told of known states, so leave them out.")
        self.animation, self.reading = animation, animation.by_name[name]
        trial = try_function(function, animation.algorithm, animation.model, animation.observed)
        self.true, self.is_unwritten = self._true_logs(), trial.fault == "skeleton"
        self.printed = trial.printed
        self.error, self.mistake = trial.error, trial.mistake if name == "decimals" else None
        if not self.error and np.shape(trial.returned) != self.true.shape:
            rows, columns = self.true.shape
            self.error = f"To fill the cells, return the whole table: {rows} rows of {columns}."
        self.given = (
            np.full(self.true.shape, np.nan) if self.error else np.array(trial.returned, float)
        )
        self.wrong = ~self._agreeing()
        places = (tuple(place) for place in np.argwhere(self.wrong).tolist())
        self.first = min(places, key=lambda place: animation.frame_of(*place), default=None)
        animation.attempt, animation.readings = self, [name]
        animation.title += ": your function"
        if self.error:
            animation.groups = [(1, 1)]
        elif self.first:
            animation.opening = animation.frame_of(*self.first)

    def _true_logs(self) -> Array:
        logs = self.animation.held_columns()
        if self.animation.algorithm == "posterior" or self.reading.name == "normalised":
            sums = np.logaddexp.reduce(logs, axis=1, keepdims=True)
            return np.asarray(logs - np.where(sums == -np.inf, 0, sums))
        return logs

    def _agreeing(self) -> Array:
        """Compared as logarithms, so that a 0 from underflow is not taken for the true value."""
        base = self.reading.signs.base
        with np.errstate(all="ignore"):
            logs = self.given / numerals.in_base(1.0, base) if base else np.log(self.given)
            agree = np.isclose(logs, self.true, rtol=1e-12, atol=TOLERANCE)
        if not base and (
            self.animation.algorithm == "posterior" or self.reading.name == "normalised"
        ):
            agree |= (self.true < _SMALLEST_LOG) & (abs(self.given) < 1e-300)  # nothing beside 1
        return np.asarray(agree)

    def text(self, n: int, j: int, digits: int = 4) -> str:
        if self.error:
            return ""
        value = float(self.given[n, j])
        return (
            numerals.fixed(value, digits - 1)
            if self.reading.log
            else numerals.decimal(value, digits)
        )

    def marked(self, drawn: Drawn, cut: Cut) -> Drawn:
        animation, (grid, shapes, frames) = self.animation, drawn
        if 0 in frames:
            frames[0] = frames[0]._replace(caption=self._summary() + self._prints())
        if self.error:
            return Drawn(grid, shapes, {0: frames[0]} if 0 in frames else {})
        rings: list[Shape] = [
            Group([grid.ring(n, j, "bad", 4)], since=animation.frame_of(n, j))
            for n in cut.drawn
            for j in np.flatnonzero(self.wrong[n]).tolist()
        ]
        for n in cut.framed:
            for j in range(animation.J):
                frame = frames[step := animation.frame_of(n, j)]
                caption = frame.caption + self._verdict(n, j)
                frames[step] = frame._replace(caption=caption, quiz=None)
        last_cell = max(animation.frame_of(n, animation.J - 1) for n in (0, animation.N))
        for step, frame in frames.items():
            if self.first and step > last_cell:
                frames[step] = frame._replace(
                    caption=said("With the right numbers:") + frame.caption
                )
        return Drawn(grid, [*shapes, *rings], frames)

    def _summary(self) -> str:
        if self.error:
            return str(note(with_code(self.error), "plain" if self.is_unwritten else "bad"))
        if self.first:
            wrong = f"{self.wrong.sum():,} of your function's {self.wrong.size:,} numbers"
            return said(f"{wrong} will be ringed as wrong.") + PRESS_NEXT
        right = f"✓ All {self.wrong.size:,} of your function's numbers are right."
        return str(note(right, "good")) + PRESS_NEXT

    def _verdict(self, n: int, j: int) -> str:
        if not self.wrong[n, j]:
            return '<p class="hmm-good">✓ Your function gives this.</p>'
        is_close = self.text(n, j) == self.reading.number(self.true[n, j])
        gives = f"✗ Your function gives <b>{self.text(n, j, 8 if is_close else 4)}</b>."
        if (n, j) != self.first:
            return f'<p class="hmm-bad">{gives} The terms above are the right ones.</p>'
        first = f'<p class="hmm-bad">{gives} This is its first wrong number.</p>'
        return first + self._why(n, j) + self._prints()

    def _prints(self) -> str:
        if not self.printed:
            return ""
        return str(
            folded("What your function printed", Markup("<pre>{}</pre>").format(self.printed))
        )

    def _why(self, n: int, j: int) -> str:
        if not self.reading.log and -math.inf < self.true[n, j] < _SMALLEST_LOG:
            return said(
                "<b>Underflow.</b> The true value is too small for a float. Scale each column, or "
                "work with logarithms."
            )
        if not self.mistake:
            return said("Every number before it is right, so compare your code with these terms.")
        mistake = MISTAKES[self.mistake]
        title, explanation = map(self.reading.notation.prose, (mistake.title, mistake.advice))
        return str(prose(f"**{title}.** {explanation}"))
