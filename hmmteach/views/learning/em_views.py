"""The player of Baum-Welch that notebooks show, with its controls."""

import itertools
from collections.abc import Callable, Collection, Mapping, Sequence
from typing import Any, Literal

import ipywidgets

from hmmteach import fast
from hmmteach.core import HMM, Pseudocounts, Rules
from hmmteach.errors import InputError
from hmmteach.inputs.files import naming
from hmmteach.inputs.observations import Observed
from hmmteach.notation import NotationLike, get_notation, using
from hmmteach.training.baum_welch import starts
from hmmteach.views.drawing.scene import Scene
from hmmteach.views.learning.em_animation import EMAnimation
from hmmteach.views.learning.em_run import check_iterations
from hmmteach.views.learning.em_zoom import DataZoom
from hmmteach.views.player.animation import Animation, Frame, Page
from hmmteach.views.player.widget import AnimationPanel
from hmmteach.views.widgets.inputs import InputControls, inputs_of, written_out
from hmmteach.views.widgets.panel import FIT, Panel, Slider, button, row

NOTICEABLE_WORK = 300  # observations × iterations


def prepare_for_more(model: HMM, sequences: Sequence[Observed], iterations: int) -> None:
    """Load the compiled recursions in the background, once somebody starts to use the controls.

    One move of a slider is too little work to be worth that, but more moves are sure to come.
    """
    if sum(map(len, sequences)) * iterations > NOTICEABLE_WORK:
        fast.precompile(model, sequences)


class _EmptyAnimation(Animation):
    """Stands in for an animation that could not be made."""

    title = ""
    groups = ((2, 1),)

    def page(self, step: int, reading: str) -> Page:
        return Page(Scene(1, 1, [], ""), {step: Frame(caption=())})


class EMPanel(AnimationPanel):
    """A panel around one of EM's two players."""

    def __init__(self, animate: Callable[[], Animation], step: int, is_following: bool) -> None:
        """Open at this step of `animate()`.

        A view that follows another shows an error and waits for a model that it can use. To raise
        the error would stop the notebook's Run All.
        """
        try:
            super().__init__(animate(), step)
        except InputError:
            if not is_following:
                raise
            super().__init__(_EmptyAnimation())
            with self.reporting(hiding=True):  # which catches the error, and shows it
                raise


class baum_welch(EMPanel):
    """Play Baum-Welch, half an iteration at a time.

    The E step shows γ and the expected counts. The M step divides each count by the total of its
    row, as in a*_ij = c_ij / Σ_l c_il, and shows the gain in ln L beside its lower bound. A click
    on a count or a new parameter explains it. Silent states have their own rows and columns.

    Parameters
    ----------
    model : HMM or view
        The model to start from, with up to 12 emitting states and 64 symbols, or up to 250
        parameters of several features in each state. Another live view, such as `views.edit`, may
        stand in for the model and the sequence together.
    sequences : one sequence, or a list of them, optional
        The data. Leave it out only to follow a view. All are counted, and the first 20 are drawn.
    iterations : int, default 10
        From 1 to 500.
    fixed : names of tables, optional
        Those of "initial", "transition", "emission" and "end" that are not to be learnt.
    pseudocounts : number or dict, default 0
        What to add to every count, or to those of each table by name, as for `ht.baum_welch`.
    at : int or "end", default 1
        The iteration to open at, or "end" for the result.
    controls : bool, default True
        Show controls for the data, the parameters and the settings above.
    notation : str or dict, optional
        The letters of a book, as for `use_notation`, for this player alone.

    Attributes
    ----------
    model : HMM
        The model after the last iteration, as the controls now stand.

    Examples
    --------
    >>> from hmmteach import examples, views
    >>> player = views.baum_welch(examples.ice_cream, examples.ice_cream_diary, iterations=1)
    >>> player.model.emission[0].round(3)
    array([0.677, 0.219, 0.105])
    """

    def __init__(
        self,
        model: HMM | Panel,
        sequences: Any = None,
        iterations: int = 10,
        *,
        fixed: Collection[str] = (),
        pseudocounts: Pseudocounts = 0,
        at: int | Literal["end"] = 1,
        controls: bool = True,
        notation: NotationLike = None,
    ) -> None:
        check_iterations(iterations)
        if at != "end" and at not in range(1, iterations + 1):
            raise InputError(f'at is {at!r}: give an iteration from 1 to {iterations}, or "end".')
        step = -1 if at == "end" else 2 * (at - 1)  # each iteration has two frames
        is_following = not isinstance(model, HMM)

        # The first sequence is the one that other views can follow. The others have their own box.
        others: list[Observed] = []
        if isinstance(model, HMM) and sequences is not None:
            first, *others = model.observe_all(sequences)
            self.inputs = inputs_of(model, first)
        else:
            self.inputs = inputs_of(model, sequences)

        with using(notation):
            self._make_settings(iterations, fixed, pseudocounts, others)
            super().__init__(self._animation, step, is_following)
        self.data_zoom = DataZoom(self.player)
        self.children = [*self.children, self.data_zoom]
        settings = [self.iterations, *self.learn.values(), self.pseudocount]
        self.watch(self._redraw, self.inputs, self.others, *settings)

        if controls and is_following:
            self.children = [row(*settings), *self.children]
        elif controls:
            self.controls = InputControls(self.inputs, self)
            self._seeds = itertools.count()
            above = [self.controls]
            if others:
                above.append(self.others)
            above.append(row(*settings, button("Random start", self._start_at_random)))
            self.children = [*above, *self.children]

    @property
    def model(self) -> HMM:
        """The model after the last iteration."""
        self.raise_error()
        return self._shown.run.models[-1]

    def _make_settings(
        self,
        iterations: int,
        fixed: Collection[str],
        pseudocounts: Pseudocounts,
        others: list[Observed],
    ) -> None:
        """Make the widgets that hold the settings, whether or not they are to be shown."""
        fixed = Rules.checked(fixed, pseudocounts).fixed
        self.iterations = Slider("Iterations", iterations, 1, max(50, iterations), 1)
        self.learn = {
            name: ipywidgets.Checkbox(
                name not in fixed,
                description=f"Learn {get_notation().text(letter)}",
                indent=False,
                layout={"width": "90px"},
            )
            for name, letter in {"initial": r"\pi", "transition": "A", "emission": "B"}.items()
        }
        # The end has no checkbox. It stays fixed if it was asked for by itself, and not with A.
        self._end_stays_fixed = "end" in fixed and "transition" not in fixed

        # The box holds one number, so it is hidden if each table has a pseudocount of its own.
        self._pseudocounts_by_table = pseudocounts if isinstance(pseudocounts, Mapping) else None
        display = None if self._pseudocounts_by_table is None else "none"
        self.pseudocount = ipywidgets.Text(
            str(pseudocounts),
            description="Pseudocount",
            style=FIT,
            layout={"width": "150px", "display": display},
        )
        self.others = ipywidgets.Textarea(
            "\n".join(map(written_out, others)),
            description="More sequences, one to a line",
            style=FIT,
            layout={"width": "auto"},
        )

    def _animation(self) -> EMAnimation:
        """Train as the controls now say."""
        model = self.inputs.model
        sequences = [self.inputs.observed]
        for number, line in enumerate(self.others.value.splitlines(), 1):
            if line.strip():
                with naming(f"More sequences, line {number}"):
                    sequences.append(model.observe(line))
        fixed = {name for name, box in self.learn.items() if not box.value}
        if self._end_stays_fixed:
            fixed.add("end")
        pseudocounts: Pseudocounts = self.pseudocount.value.strip() or 0
        if self._pseudocounts_by_table is not None:
            pseudocounts = self._pseudocounts_by_table
        self._shown = EMAnimation(
            model, sequences, self.iterations.value, fixed=fixed, pseudocounts=pseudocounts
        )
        return self._shown

    def _redraw(self) -> None:
        """Train again. If the result is on show it stays so, however many steps now precede it."""
        animation = self._animation()
        shows_result = self.player.step == len(self.player.animation) - 1
        self.player.show(animation, -1 if shows_result else None)
        prepare_for_more(self.inputs.model, animation.run.sequences, self.iterations.value)

    def _start_at_random(self) -> None:
        """Start from a random model. Zeros, and tables that are not learnt, stay as they are."""
        original, _ = self.controls.original
        current = self.inputs.model
        fixed = self._shown.run.rules.fixed
        tables = {**current.chain.tables, "emission": current.emission}
        kept = {name: table for name, table in tables.items() if name in fixed}
        # `starts` gives the model itself, and then the one random model that is asked for.
        *_, random_model = starts(original.replace(**kept), 1, Rules(fixed), next(self._seeds))
        if not self.inputs.error:  # otherwise this would overwrite what somebody is typing
            self.inputs.set(random_model, self.inputs.observed)
