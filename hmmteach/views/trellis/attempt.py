"""A student's own function fills a trellis, and its first wrong number is explained."""

import math
import sys
from collections.abc import Callable
from typing import Any, Literal

import numpy as np
from markupsafe import escape

from hmmteach.errors import InputError
from hmmteach.homework.checking.functions import try_function
from hmmteach.homework.checking.mistakes import MISTAKES
from hmmteach.inputs.numbers import Array
from hmmteach.notation import numerals
from hmmteach.views.blocks import FoldedPart, Listing, Note
from hmmteach.views.drawing.scene import Group, Shape
from hmmteach.views.html.maths import prose
from hmmteach.views.html.phrases import with_code
from hmmteach.views.html.rendering import html_of
from hmmteach.views.player.animation import Frame
from hmmteach.views.player.caption import PRESS_NEXT, Caption, Insert, sentence
from hmmteach.views.trellis.paging import PageColumns, PageContent, TrellisAnimation
from hmmteach.views.trellis.writers import LOGARITHMS

TOLERANCE = 1e-6  # relative
_READINGS = ("decimals", "normalised", *LOGARITHMS)  # in which a function may give its table
_SMALLEST_LOG = math.log(sys.float_info.min)


def fill_by_function(
    animation: TrellisAnimation, function: Callable[..., Any], reading: str | None
) -> None:
    """Make an animation show the function's table, and open at its first wrong number.

    The `reading` says in what form the function gives its table.
    """
    reading = animation.checked_reading(reading)
    if reading not in _READINGS:
        forms = ", ".join(_READINGS)
        raise InputError(f"A function gives its table as {forms}; not as {reading}.")
    if not callable(function):
        raise InputError("Give the function itself, by its name, with no brackets after it.")
    if animation.observed.known is not None:
        raise InputError("A function is not told of known states, so leave them out.")
    if animation.sweeps.silent_rows:
        raise InputError("A function is not told of silent states, so they cannot have rows.")

    attempt = FunctionAttempt(animation, function, reading)
    animation.attempt = attempt
    animation.readings = [reading]
    animation.title += ": your function"
    if attempt.error:
        animation.groups = [(1, 1)]  # only the opening frame, which shows the error
    elif attempt.first_wrong:
        animation.opening = animation.frame_of(*attempt.first_wrong)


class FunctionAttempt:
    """The table that a student's function returned, compared with the true one."""

    def __init__(
        self, animation: TrellisAnimation, function: Callable[..., Any], reading: str
    ) -> None:
        """Run the function on the animation's model and observations."""
        self.animation = animation
        self.writer = animation.writers[reading]
        self.columns_sum_to_one = animation.algorithm == "posterior" or reading == "normalised"
        self.true_logs = self._true_logs()

        model = self.writer.model  # with any silent states folded away
        trial = try_function(function, animation.algorithm, model, animation.observed)
        self.is_unwritten = trial.fault == "skeleton"
        self.printed = trial.printed
        # The known mistakes are recognised only in a table of plain probabilities.
        self.mistake = trial.mistake if reading == "decimals" else None
        self.error = trial.error
        if not self.error and np.shape(trial.returned) != self.true_logs.shape:
            rows, columns = self.true_logs.shape
            self.error = f"To fill the cells, return the whole table: {rows} rows of {columns}."

        if self.error:
            self.given = np.full(self.true_logs.shape, np.nan)
        else:
            self.given = np.array(trial.returned, float)
        self.is_wrong = ~self._is_right()
        wrong_cells = [(n, j) for n, j in np.argwhere(self.is_wrong).tolist()]
        self.first_wrong = min(
            wrong_cells, key=lambda cell: animation.frame_of(*cell), default=None
        )

    def _true_logs(self) -> Array:
        """The natural logarithm of what each cell should hold, as [n, j]."""
        logs = self.animation.cell_values()
        if not self.columns_sum_to_one:
            return logs
        sums = np.logaddexp.reduce(logs, axis=1, keepdims=True)
        return np.asarray(logs - np.where(sums == -np.inf, 0, sums))

    def _is_right(self) -> Array:
        """Compare the tables as logarithms, so that a 0 from underflow does not pass as right."""
        base = self.writer.signs.base
        with np.errstate(all="ignore"):
            if base:  # The function gave logarithms, and ln x = log x / log e in any base.
                log_of_e = numerals.in_base(1.0, base)
                logs = self.given / log_of_e
            else:
                logs = np.log(self.given)
            is_right = np.isclose(logs, self.true_logs, rtol=1e-12, atol=TOLERANCE)
        if self.columns_sum_to_one and not base:
            # In a column that sums to 1, a number too small for a float may fairly be 0.
            is_right |= (self.true_logs < _SMALLEST_LOG) & (abs(self.given) < 1e-300)
        return np.asarray(is_right)

    def text(self, n: int, j: int, digits: int = 4) -> str:
        """The function's number in cell (n, j), or nothing if it gave no table."""
        if self.error:
            return ""
        value = float(self.given[n, j])
        if self.writer.log_prefix:
            return numerals.fixed(value, digits - 1)
        return numerals.decimal(value, digits)

    def marked(self, content: PageContent, columns: PageColumns) -> PageContent:
        """The same page, with rings on the wrong cells and a judgement in each caption."""
        layout, shapes, frames = content
        if 0 in frames:
            frames[0] = frames[0]._replace(caption=self._summary())
        if self.error:
            return PageContent(layout, shapes, {0: frames[0]} if 0 in frames else {})

        rings: list[Shape] = []
        for n in columns.drawn:
            for j in np.flatnonzero(self.is_wrong[n]).tolist():
                rings.append(
                    Group([layout.ring(n, j, "bad", 4)], since=self.animation.frame_of(n, j))
                )
        for n in columns.captioned:
            for j in range(self.animation.J):
                step = self.animation.frame_of(n, j)
                caption = frames[step].caption + self._judgement(n, j)
                frames[step] = frames[step]._replace(caption=caption, quiz=None)
        if self.first_wrong:
            self._warn_after_the_cells(frames)
        return PageContent(layout, [*shapes, *rings], frames)

    def _warn_after_the_cells(self, frames: dict[int, Frame]) -> None:
        """Say that the total, and any backtrack, do not use the function's numbers."""
        animation = self.animation
        last_row = animation.J - 1
        # The last cell is in column 0 for backward, and otherwise in column N.
        last_cell = max(animation.frame_of(0, last_row), animation.frame_of(animation.N, last_row))
        for step, frame in frames.items():
            if step > last_cell:
                caption = sentence("With the right numbers:") + frame.caption
                frames[step] = frame._replace(caption=caption)

    def _summary(self) -> Caption:
        """The caption of the opening frame."""
        printed = self._what_it_printed()
        if self.error:
            tone: Literal["plain", "bad"] = "plain" if self.is_unwritten else "bad"
            return _inserted(html_of(Note(with_code(self.error), tone))) + printed
        if self.first_wrong:
            wrong = f"{self.is_wrong.sum():,} of your function's {self.is_wrong.size:,} numbers"
            return sentence(f"{wrong} will be ringed as wrong.") + PRESS_NEXT + printed
        right = f"✓ All {self.is_wrong.size:,} of your function's numbers are right."
        return _inserted(html_of(Note(right, "good"))) + PRESS_NEXT + printed

    def _judgement(self, n: int, j: int) -> Caption:
        """Say whether the function's number in cell (n, j) is right."""
        if not self.is_wrong[n, j]:
            return sentence("✓ Your function gives this.", css="hmm-good")
        # A wrong number that rounds to the true one needs more digits to show the difference.
        looks_right = self.text(n, j) == self.writer.number(self.true_logs[n, j])
        digits = 8 if looks_right else 4
        gives = f"✗ Your function gives <b>{self.text(n, j, digits)}</b>."
        if (n, j) != self.first_wrong:
            return sentence(f"{gives} The terms above are the right ones.", css="hmm-bad")
        first = sentence(f"{gives} This is its first wrong number.", css="hmm-bad")
        return first + self._likely_cause(n, j) + self._what_it_printed()

    def _what_it_printed(self) -> Caption:
        """A folded listing, or nothing if the function printed nothing."""
        if not self.printed:
            return ()
        heading = "What your function printed"
        on_screen = str(html_of(FoldedPart(heading, Listing(self.printed))))
        lines = str(escape(self.printed)).splitlines()
        return (Insert(on_screen, on_paper=[f"<b>{heading}</b>", *lines]),)

    def _likely_cause(self, n: int, j: int) -> Caption:
        """Explain the first wrong number."""
        if not self.writer.log_prefix and -math.inf < self.true_logs[n, j] < _SMALLEST_LOG:
            return sentence(
                "<b>Underflow.</b> The true value is too small for a float. Scale each column, or "
                "work with logarithms."
            )
        if not self.mistake:
            return sentence(
                "Every number before it is right, so compare your code with these terms."
            )
        mistake = MISTAKES[self.mistake]
        title = self.writer.notation.prose(mistake.title)
        advice = self.writer.notation.prose(mistake.advice)
        return _inserted(prose(f"**{title}.** {advice}"))


def _inserted(html: str) -> Caption:
    """A note or some prose as a part of a caption. Paper shows each of its lines."""
    html = str(html)  # A Markup would escape the HTML of the paragraphs that it is joined to.
    return (Insert(html, on_paper=html.splitlines()),)
