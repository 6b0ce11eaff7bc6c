"""The player in a notebook. The browser steps on its own, and asks only for pages that it lacks."""

from typing import Any

import traitlets

from hmmteach.errors import InputError
from hmmteach.inputs.files import PathLike
from hmmteach.inputs.numbers import exact
from hmmteach.notation import get_notation, using
from hmmteach.notation.numerals import figures
from hmmteach.views.blocks import Content, OwnHtml
from hmmteach.views.drawing.scene import Scene
from hmmteach.views.export.animations import Steps, save_animation
from hmmteach.views.html.style import asset, stylesheet
from hmmteach.views.player.animation import Animation
from hmmteach.views.player.offline import (
    animation_data,
    as_json,
    offline_player,
    page_data,
    player_script,
)
from hmmteach.views.widgets.panel import Clickable, Panel


class Player(Clickable):
    """The widget that shows an animation. `step` and `reading` follow what the person chooses."""

    _esm = player_script() + "\nexport default { render };"
    _css = stylesheet() + asset("player/player.css")

    data = traitlets.Unicode().tag(sync=True)
    step = traitlets.Int(0).tag(sync=True)
    reading = traitlets.Unicode().tag(sync=True)

    def __init__(self, animation: Animation, step: int = 0, reading: str | None = None) -> None:
        super().__init__()
        self.edition = 0  # counts the animations shown, so that a late page of an old one is known
        self.reading = animation.checked_reading(reading)
        # What was last chosen outlives an animation that lacks it, such as one half retyped.
        self._chosen_step = 0
        self._chosen_reading = self.reading
        self._is_changing_animation = False
        self.show(animation, step)
        self.observe(self._remember_choice, ["step", "reading"])
        self.on_msg(self._on_message)

    def show(self, animation: Animation, step: int | None = None) -> None:
        """Change the animation, and by default stay on the same step."""
        if step is not None:
            self._chosen_step = animation.checked_step(step)
        step = min(self._chosen_step, len(animation) - 1)
        reading = self._chosen_reading
        if reading not in animation.readings:
            reading = animation.readings[0]
        is_first = self.edition == 0  # any later one may come from a slider that is still moving
        page = animation.page(step, reading) if is_first else animation.draft(step, reading)
        data = animation_data(animation, [(reading, page)])

        self.animation = animation
        self.edition += 1
        self._notation = get_notation()  # for the pages that are drawn later
        self._is_changing_animation = True
        with self.hold_sync():
            self.data = as_json(data | {"edition": self.edition})
            self.step = step
            self.reading = reading
        self._is_changing_animation = False

    def _remember_choice(self, change: Any) -> None:
        if self._is_changing_animation:
            return
        if change.name == "step":
            self._chosen_step = change.new
        else:
            self._chosen_reading = change.new

    def _on_message(self, _widget: object, message: dict[str, Any], _buffers: object) -> None:
        """The browser asks for a page, or for the value of what was typed in a quiz."""
        if message.get("edition") != self.edition:
            return
        if "typed" in message:
            reply = _value_reply(message["typed"])
        else:
            reply = self._page_reply(message["step"], message["reading"])
        self.send(message | reply)

    def _page_reply(self, step: int, reading: str) -> dict[str, str]:
        try:
            with using(self._notation):
                page = self.animation.page(step, reading)
            return {"page": as_json(page_data(reading, page))}
        except Exception as error:  # nothing else would show it
            return {"error": str(error)}


def _value_reply(typed: str) -> dict[str, str]:
    """An answer to a quiz, such as "3/50", as a decimal; or else why it cannot be read."""
    try:
        return {"read": figures(exact(typed), 12)}
    except InputError as error:
        return {"unread": str(error)}


class AnimationPanel(Panel):
    """A panel around a player."""

    def __init__(self, animation: Animation, step: int = 0, reading: str | None = None) -> None:
        super().__init__()
        self.player = Player(animation, step, reading)
        self.children = [self.problem, self.player]

    def _current(self) -> Animation:
        """The player's animation, unless an error has left it out of date."""
        self.raise_error()
        return self.player.animation

    def still(self) -> Scene:
        """The step on show as a picture, or the last step if the player is still at its start."""
        return self._current().still(self.player.step or -1, self.player.reading)

    def blocks(self) -> Content:
        """The player for an exported page, where it needs no Python."""
        return OwnHtml(offline_player(self._current(), self.player.reading, self.player.step))

    def save(
        self,
        path: PathLike,
        step: int | None = None,
        *,
        steps: Steps | None = None,
        overwrite: bool = False,
    ) -> None:
        """Write one step, several steps or the whole animation to a file.

        Parameters
        ----------
        path : str or Path
            ``.svg``, ``.pdf``, ``.png`` and ``.tex`` show one step, ``.gif`` plays them all, and
            ``.html`` is the working player.
        step : int, optional
            As the player counts. A picture shows the last by default, and a page opens at 0.
        steps : str or list of int, optional
            ``"all"``, or some such as ``[0, 3, 4]`` or ``"2-5, 9"``. They become up to 500 slides
            in a ``.pdf`` or in Beamer's ``.tex``, or the frames of a ``.gif``.
        overwrite : bool, default False
            Whether to replace a file that is not an unedited export.
        """
        reading = self.player.reading
        with using(self.notation):
            save_animation(self._current(), path, step, reading, steps=steps, overwrite=overwrite)
