"""A model and its observations that several views can follow, and the controls that change them."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from typing import Any

import ipywidgets
import numpy as np
import traitlets

from hmmteach.core import HMM
from hmmteach.errors import InputError
from hmmteach.inputs.observations import Observations, Observed
from hmmteach.notation import using
from hmmteach.training.entries import with_entry
from hmmteach.views.widgets.panel import FIT, ROW, Panel, Slider, button, row
from hmmteach.views.widgets.parameter_menu import MenuItem, menu_items, slider_range, value_of


class Inputs(traitlets.HasTraits):
    """A model and its observations, which several views can share.

    `value` is the pair (model, observed), and `Panel.watch` follows it like any control. While
    what a person has typed cannot be used, `error` says why, and `value` is out of date.
    """

    value = traitlets.Any()
    error = traitlets.Unicode()

    def __init__(self, model: HMM, observations: Observations) -> None:
        super().__init__()
        self.set(model, observations)

    def set(self, model: HMM, observations: Observations) -> None:
        self.value = (model, model.observe(observations))
        self.error = ""

    @property
    def model(self) -> HMM:
        model: HMM = self.value[0]
        return model

    @property
    def observed(self) -> Observed:
        observed: Observed = self.value[1]
        return observed


def inputs_of(source: HMM | Panel, observations: Observations | None, known: Any = None) -> Inputs:
    """The `Inputs` of a new view: its own, or those of another view that it is to follow."""
    shared = getattr(source, "inputs", None)
    if isinstance(shared, Inputs) and observations is None and known is None:
        return shared
    if not isinstance(source, HMM) or observations is None:
        raise InputError("Give a model and its observations, or just another view to follow.")
    return Inputs(source, source.observe(observations, known))


def written_out(observed: Observed) -> str:
    """Observations as text that reads back as the same sequence."""
    return _separator([str(symbol) for symbol in observed.symbols]).join(map(str, observed.labels))


def _separator(symbols: list[str]) -> str:
    """What to put between observations: a mark that is in no symbol, or nothing between letters."""
    if not symbols:  # a comma between numbers could be a decimal one
        return " "
    if all(len(symbol) == 1 for symbol in symbols):
        return ""
    for mark in ",;":
        if not any(mark in symbol for symbol in symbols):
            return f"{mark} "
    return " "


class InputControls(ipywidgets.Box):  # type: ignore[misc]
    """A box for the observations, a menu of the parameters, and a slider for the chosen one.

    They change `inputs`, and they follow any change that another view makes to it.
    """

    def __init__(self, inputs: Inputs, panel: Panel) -> None:
        self.inputs = inputs
        self.original = inputs.value  # what Reset goes back to
        self.notation = panel.notation
        self._items: dict[str, MenuItem] = {}
        self._model = inputs.model  # with the slider's value in it
        self._model_before_sliding = inputs.model
        self._typed: Observed | None = None  # what the box was last read as
        # The observations that were last written into the box, and the text that they gave.
        self._written = inputs.observed
        self._written_text = ""
        self._is_updating = False

        self.text = ipywidgets.Text(
            description="Observations", style=FIT, layout={"flex": "1 1 260px"}
        )
        self.menu = ipywidgets.Dropdown(description="Change", style=FIT, layout={"width": "auto"})
        self.slider = Slider("to")
        changing = row(self.menu, self.slider, button("Reset", self._reset))
        super().__init__([self.text, changing], layout=ROW)
        self._follow_inputs()
        inputs.observe(lambda _: self._follow_inputs(), "value")
        self.menu.observe(lambda _: self._set_up_slider(), "value")
        self.text.observe(lambda _: self._set_inputs(), "value")
        self.slider.observe(lambda _: self._set_inputs(), "value")

    def choose(self, key: str) -> None:
        """Choose the parameter with this `entry_key` in the menu, if it is there."""
        if key in self._items:
            self.menu.value = key

    @contextmanager
    def _updating(self) -> Iterator[None]:
        """Inside this, a change to a control or to the inputs is not taken for a person's."""
        was_updating = self._is_updating
        self._is_updating = True
        try:
            yield
        finally:
            self._is_updating = was_updating

    def _reset(self) -> None:
        self._typed = None  # so that the box is written again
        with self._updating():
            self.inputs.set(*self.original)
        self._follow_inputs()

    def _model_from_slider(self) -> HMM:
        """The model with the slider's value in it.

        It is always made from the model as it was before the slider moved. Otherwise a slider that
        passed through 1 would lose the ratios of the other entries in its row.
        """
        before = self._model_before_sliding
        if not self._items:
            return before
        entry = self._items[self.menu.value].entry
        if self.slider.value == value_of(before, entry):
            return before
        return with_entry(before, entry, self.slider.value)

    def _observed_from_box(self) -> Observed:
        """The observations in the box. Any known states stay at their positions."""
        if self.text.value == self._written_text:
            return self._written
        observed = self._model_before_sliding.observe(self.text.value)
        if self._written.known is None:
            return observed
        # The typed sequence may be longer than before, and −1 says that a state is not known.
        padded = np.append(self._written.known, np.full(len(observed), -1))
        return replace(observed, known=padded[: len(observed)])

    def _set_inputs(self) -> None:
        """Give the inputs what the box and the slider say, or else an error."""
        if self._is_updating:
            return
        with self._updating():
            try:
                with using(self.notation):
                    self._model = self._model_from_slider()
                    self._typed = self._observed_from_box()
                self.inputs.set(self._model, self._typed)
            except InputError as error:
                self.inputs.error = str(error)

    def _follow_inputs(self) -> None:
        """Make the controls show the inputs."""
        if self._is_updating:
            return
        self._model = self.inputs.model
        observed = self.inputs.observed
        with self._updating():
            # If the observations came from the box, its text stays exactly as it was typed.
            if observed is not self._typed or self.inputs.error:
                self._written = observed
                self._written_text = self.text.value = written_out(observed)
            self._typed = observed
            items = menu_items(self._model, self.notation)
            if items != self._items:
                self._items = items
                self.menu.options = [(item.title, key) for key, item in items.items()]
                self.menu.index = 0 if items else None
            self.menu.layout.display = self.slider.layout.display = None if items else "none"
            self._set_up_slider()

    def _set_up_slider(self) -> None:
        """Give the slider the chosen parameter. The changes that it has made so far are kept."""
        model = self._model_before_sliding = self._model
        if self.menu.value in self._items:
            entry = self._items[self.menu.value].entry
            with self._updating(), self.slider.hold_sync():
                self.slider.min, self.slider.max, self.slider.step = slider_range(model, entry)
                self.slider.value = value_of(model, entry)
        # This clears any error that the slider's previous value caused.
        self._set_inputs()
