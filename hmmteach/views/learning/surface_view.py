"""The player of the likelihood surface that notebooks show, with its controls."""

import re
from collections.abc import Iterator
from contextlib import contextmanager

import ipywidgets

from hmmteach.core import HMM
from hmmteach.errors import InputError
from hmmteach.inputs.observations import Observations
from hmmteach.notation import NotationLike, using
from hmmteach.notation.inline import as_text
from hmmteach.training.entries import Entry
from hmmteach.training.landscape import Landscape, Point
from hmmteach.views.drawing.lettering import shortened
from hmmteach.views.learning.em_run import check_size
from hmmteach.views.learning.em_views import EMPanel, prepare_for_more
from hmmteach.views.learning.surface import Surface, SurfaceAnimation, named_entries
from hmmteach.views.widgets.inputs import inputs_of
from hmmteach.views.widgets.panel import FIT, Panel, Slider, row


class likelihood_surface(EMPanel):
    """Draw ln L as a map over two probabilities, and play EM climbing it from several starts.

    Only those two are learnt. The rest of their rows is rescaled to sum to 1, and all else is
    fixed. Beside the map, a cut through it shows the lower bound that each step maximises.

    Parameters
    ----------
    model : HMM or view
        The model. Another live view, such as `views.edit`, may stand in for the model and the
        observations together.
    observations : str or sequence, optional
        One sequence. Its length times the square of the number of states may be up to 16,000.
        Leave it out only to follow a view.
    x, y : str, optional
        The two probabilities, such as "b(cold, 1)", "a(cold, hot)", "π(cold)" or "end(cold)". By
        default they are how likely the first two states are to emit the first symbol. If the model
        emits numbers, they are how likely those states are to move to the first state.
    start : (float, float), optional
        The values of x and y where your own run begins. By default they are the model's.
    iterations : int, default 15
        From 1 to 500.
    restarts : int, default 5
        How many other runs start at random, from 0 to 12.
    seed : int, default 0
        For those random starts.
    controls : bool, default True
        Show menus for x and y, and sliders for the start.
    notation : str or dict, optional
        The letters of a book, as for `use_notation`, for this player alone.

    Examples
    --------
    >>> from hmmteach import examples, views
    >>> model, diary = examples.ice_cream, examples.ice_cream_diary
    >>> player = views.likelihood_surface(model, diary, "b(cold, 1)", "b(hot, 1)", restarts=0)
    >>> print(player.still())  # the last frame, in words
    A map of the log-likelihood ... your run is at λ = (0.651, 0.033), where ln L = −41.166...
    """

    def __init__(
        self,
        model: HMM | Panel,
        observations: Observations | None = None,
        x: str | None = None,
        y: str | None = None,
        *,
        start: Point | None = None,
        iterations: int = 15,
        restarts: int = 5,
        seed: int = 0,
        controls: bool = True,
        notation: NotationLike = None,
    ) -> None:
        self.inputs = inputs_of(model, observations)
        self._iterations = iterations
        self._restarts = restarts
        self._seed = seed
        self.menus = [
            ipywidgets.Dropdown(description=title, style=FIT, layout={"width": "auto"})
            for title in ("Across", "Up")
        ]
        self.sliders = [Slider("from") for _ in self.menus]
        self._menu_names: dict[Entry, str] = {}
        self._surface: Surface | None = None
        self._is_setting_controls = False

        with using(notation):
            is_following = not isinstance(model, HMM)
            super().__init__(lambda: self._first_map(x, y, start), 0, is_following)
        self.watch(self._redraw, self.inputs)
        self.watch(self._redraw, *self.menus)
        self.watch(lambda: self._redraw(same_map=True), *self.sliders)
        if controls:
            pairs = [
                row(menu, slider) for menu, slider in zip(self.menus, self.sliders, strict=True)
            ]
            self.children = [row(*pairs), *self.children]

    @contextmanager
    def _setting_controls(self) -> Iterator[None]:
        """Changes that the view itself makes to its menus and sliders do not redraw it."""
        self._is_setting_controls = True
        try:
            yield
        finally:
            self._is_setting_controls = False

    def _first_map(self, x: str | None, y: str | None, start: Point | None) -> SurfaceAnimation:
        model = self.inputs.model
        defaults = _default_axes(model)
        self._fill_menus(_menu_names(model), defaults)
        for menu, name in zip(self.menus, (x, y), strict=True):
            if name:
                menu.value = _entry_named(model, name)
        return self._new_map(start)

    def _fill_menus(self, names: dict[Entry, str], chosen: list[Entry]) -> None:
        self._menu_names = names
        with self._setting_controls():
            for menu, choice in zip(self.menus, chosen, strict=True):
                menu.options = [(name, entry) for entry, name in names.items()]
                menu.value = choice

    def _redraw(self, same_map: bool = False) -> None:
        """Follow a change. If only the start has moved, the map need not be computed again."""
        if self._is_setting_controls:
            return
        model = self.inputs.model
        names = _menu_names(model)
        if names != self._menu_names:  # the model that is followed has other states or symbols
            chosen = [menu.value for menu in self.menus]
            if not all(entry in names for entry in chosen):
                chosen = _default_axes(model)
            self._fill_menus(names, chosen)

        if same_map and self._surface is not None:
            start = (self.sliders[0].value, self.sliders[1].value)
            self.player.show(SurfaceAnimation(self._surface, start))
        else:
            self.player.show(self._new_map())
        prepare_for_more(model, [self.inputs.observed], self._iterations)

    def _new_map(self, start: Point | None = None) -> SurfaceAnimation:
        """Compute the map over the entries in the menus, and set the sliders to the start."""
        self._surface = None  # if this fails, the old map must not be used again
        x, y = (menu.value for menu in self.menus)
        landscape = Landscape(self.inputs.model, [self.inputs.observed], x, y)
        self._surface = Surface(landscape, self._iterations, self._restarts, self._seed)
        start = start or landscape.point(landscape.model)
        animation = SurfaceAnimation(self._surface, start)
        with self._setting_controls():
            for slider, value in zip(self.sliders, start, strict=True):
                slider.value = value
        return animation


def _menu_names(model: HMM) -> dict[Entry, str]:
    """Every probability, with its name as plain text, such as a_cold,hot."""
    check_size(model)
    names = {}
    for entry, name in named_entries(model).items():
        names[entry] = re.sub(r"_\{(.*)\}", r"_\1", as_text(name))  # with no braces
    return names


def _default_axes(model: HMM) -> list[Entry]:
    """The same entry in the rows of the first two states, or two entries of the only state."""
    if model.J == 1:
        if "emission" not in model.parameters:
            raise InputError("A map needs two probabilities, so this model needs a second state.")
        return [("emission", (0, 0)), ("emission", (0, min(1, model.K - 1)))]
    if model.K > 1:
        return [("emission", (0, 0)), ("emission", (1, 0))]
    first, second = model.chain.emitting[:2]
    return [("transition", (first, first)), ("transition", (second, first))]


def _as_typed(model: HMM, entry: Entry) -> str:
    """An entry as a person would type it, such as "b(cold, 1)"."""
    table, index = entry
    if table == "emission":
        j, k = index
        labels = [model.states[j], model.symbols[k]]
    else:
        labels = [model.chain.states[j] for j in index]
    letter = {"initial": "π", "transition": "a", "emission": "b", "end": "end"}[table]
    return f"{letter}({', '.join(map(shortened, labels))})"


def _loosely(name: str) -> str:
    """A name without regard to case or spaces, and with "pi" for π."""
    return "".join(name.lower().replace("π", "pi").split())


def _entry_named(model: HMM, name: str) -> Entry:
    """Find an entry by its typed form or its name in the menus. An exact match comes first."""
    in_menus = _menu_names(model)
    spellings = [(entry, _as_typed(model, entry)) for entry in in_menus]
    spellings += in_menus.items()
    exact = [entry for entry, spelling in spellings if spelling == str(name)]
    loose = [entry for entry, spelling in spellings if _loosely(spelling) == _loosely(str(name))]
    matches = exact + loose
    if not matches:
        examples = ", ".join(_as_typed(model, entry) for entry in _default_axes(model))
        raise InputError(f"{name!r} is not a probability of this model. Write it as in {examples}.")
    return matches[0]
