"""The trellis players that notebooks show."""

from collections.abc import Callable
from typing import Any, ClassVar

from hmmteach.core import HMM
from hmmteach.errors import InputError
from hmmteach.inputs.observations import Observations
from hmmteach.notation import NotationLike, using
from hmmteach.views.player.widget import AnimationPanel
from hmmteach.views.trellis.algorithms import ANIMATIONS
from hmmteach.views.trellis.paging import TrellisAnimation
from hmmteach.views.trellis.writers import reading_named
from hmmteach.views.widgets.inputs import InputControls, inputs_of
from hmmteach.views.widgets.panel import Panel


class TrellisPlayer(AnimationPanel):
    """A player of one algorithm, with its controls. Each subclass explains the parameters."""

    algorithm: ClassVar[str]

    def __init__(
        self,
        model: HMM | Panel,
        observations: Observations | None = None,
        *,
        reading: str | None = None,
        base: object = None,
        notation: NotationLike = None,
        known: Any = None,
        function: Callable[..., Any] | None = None,
        at: int | None = None,
        origin: int = 0,
        controls: bool = True,
        silent_rows: bool | None = None,
    ) -> None:
        with using(notation) as self.notation:
            self.inputs = inputs_of(model, observations, known)
            self.origin = origin
            self.reading = reading_named(reading, base)
            self.function = function
            self.silent_rows = silent_rows
            if silent_rows is None and (function is not None or reading == "normalised"):
                self.silent_rows = False  # both have numbers only for the states that emit
            animation = self._animation()
            super().__init__(animation, self._opening_frame(animation, at), self.reading)
        self.watch(lambda: self.player.show(self._animation()), self.inputs)
        if controls and isinstance(model, HMM):
            self.controls = InputControls(self.inputs, self)
            self.player.on_click(self.controls.choose)
            self.children = [self.controls, *self.children]

    def _animation(self) -> TrellisAnimation:
        """Animate the model and the observations as they are now."""
        model, observed = self.inputs.model, self.inputs.observed
        animate = ANIMATIONS[self.algorithm]
        animation = animate(model, observed, self.origin, self.notation, self.silent_rows)
        if self.function is not None:
            # This import loads the marker, which is slow, so it waits until it is needed.
            from hmmteach.views.trellis.attempt import fill_by_function

            fill_by_function(animation, self.function, self.reading)
        return animation

    def _opening_frame(self, animation: TrellisAnimation, at: int | None) -> int:
        """The frame that shows position `at`, or else the one that the animation opens with."""
        if at is None:
            return animation.opening
        first = self.origin
        last = self.origin + len(self.inputs.observed) - 1
        if not first <= at <= last:
            raise InputError(f"at is {at}, but positions run from {first} to {last}.")
        column = animation.sweeps.first_emission + at - first
        # A function that failed leaves an animation of only one frame.
        return min(animation.frame_at(column), len(animation) - 1)


class forward(TrellisPlayer):
    """Play the forward algorithm on a trellis, a cell at a time.

    Each frame works out one α_n(j) = [ Σ_i α_{n−1}(i) · a_ij ] · b_j(o_n), and the last gives the
    likelihood L = Σ_j α_N(j). A click on a cell shows the paths that it sums. As the last line of
    a notebook's cell, the player shows itself; `.save(path)` writes it to a file.

    Parameters
    ----------
    model : HMM or view
        The model. Another live view, such as `views.edit`, may stand in for the model and the
        observations together: the player then follows that view as it changes.
    observations : str or sequence, optional
        One sequence, such as "6616" or [13, 14, None]. Leave it out only to follow a view.
    reading : str, optional
        How the numbers are written at first: "decimals" (the default), "fractions", "normalised",
        "logs" or "symbols". The player's menu has those that suit the model.
    base : {2, "e", 10}, optional
        Show logarithms to this base.
    notation : str or dict, optional
        The letters of a book, as for `use_notation`, for this player alone.
    known : dict, optional
        States that are known in advance, as {position: state}.
    function : callable, optional
        Your own ``f(initial, transition, emission, observations)``, which returns the table of α
        as [n, j], in the form that `reading` names. Its numbers fill the cells, and the first
        wrong one is explained.
    at : int, optional
        Open with this position reached, and not at the start. It counts from 0.
    origin : int, default 0
        The position of the first observation, if these are a stretch of a longer sequence.
    controls : bool, default True
        Show a box for the observations, and a slider for any one parameter.
    silent_rows : bool, optional
        Give rows to the silent states between begin and end. A move into one stays in its column,
        and there is a column before the first observation. By default they have rows, unless they
        form a loop, there would be more than 36 rows, a `function` is given or the reading is
        "normalised". Without rows, each move stands for the sum of its routes through them.

    Examples
    --------
    >>> from hmmteach import examples, views
    >>> player = views.forward(examples.clinic, "normal cold")
    >>> print(player.still())  # the last frame, in words
    Forward algorithm: a trellis of 2 states, ... = 0.1246 This is the likelihood...
    """

    algorithm = "forward"


class backward(TrellisPlayer):
    """Play the backward algorithm on a trellis, a cell at a time, from right to left.

    Each frame works out one β_n(i) = Σ_j a_ij · b_j(o_{n+1}) · β_{n+1}(j), and the last gives the
    likelihood L = Σ_j π_j · b_j(o_0) · β_0(j). As the last line of a notebook's cell, the player
    shows itself; `.save(path)` writes it to a file.

    Parameters
    ----------
    model : HMM or view
        The model. Another live view, such as `views.edit`, may stand in for the model and the
        observations together: the player then follows that view as it changes.
    observations : str or sequence, optional
        One sequence, such as "6616" or [13, 14, None]. Leave it out only to follow a view.
    reading : str, optional
        How the numbers are written at first: "decimals" (the default), "fractions", "normalised",
        "logs" or "symbols". The player's menu has those that suit the model.
    base : {2, "e", 10}, optional
        Show logarithms to this base.
    notation : str or dict, optional
        The letters of a book, as for `use_notation`, for this player alone.
    known : dict, optional
        States that are known in advance, as {position: state}.
    function : callable, optional
        Your own ``f(initial, transition, emission, observations)``, which returns the table of β
        as [n, j], in the form that `reading` names. Its numbers fill the cells, and the first
        wrong one is explained.
    at : int, optional
        Open with this position reached, and not at the start. It counts from 0.
    origin : int, default 0
        The position of the first observation, if these are a stretch of a longer sequence.
    controls : bool, default True
        Show a box for the observations, and a slider for any one parameter.
    silent_rows : bool, optional
        Give rows to the silent states between begin and end. A move into one stays in its column,
        and there is a column before the first observation. By default they have rows, unless they
        form a loop, there would be more than 36 rows, a `function` is given or the reading is
        "normalised". Without rows, each move stands for the sum of its routes through them.

    Examples
    --------
    >>> from hmmteach import examples, views
    >>> player = views.backward(examples.clinic, "normal cold", reading="fractions")
    >>> print(player.still())  # the last frame, in words
    Backward algorithm: a trellis of 2 states, ... = 623/5000 This is the likelihood...
    """

    algorithm = "backward"


class posterior(TrellisPlayer):
    """Play forward meeting backward: at each position the likelihood, then γ, then ξ.

    γ_n(j) = α_n(j) · β_n(j) / L is the probability of state j at n, given all the observations,
    and ξ_n(i, j) is that of the move from i to j. The last frame joins up the likeliest states.
    As the last line of a notebook's cell, the player shows itself; `.save(path)` writes it to a
    file.

    Parameters
    ----------
    model : HMM or view
        The model. Another live view, such as `views.edit`, may stand in for the model and the
        observations together: the player then follows that view as it changes.
    observations : str or sequence, optional
        One sequence, such as "6616" or [13, 14, None]. Leave it out only to follow a view.
    reading : str, optional
        How the numbers are written at first: "decimals" (the default), "fractions",
        "logs" or "symbols". The player's menu has those that suit the model.
    base : {2, "e", 10}, optional
        Show logarithms to this base.
    notation : str or dict, optional
        The letters of a book, as for `use_notation`, for this player alone.
    known : dict, optional
        States that are known in advance, as {position: state}.
    function : callable, optional
        Your own ``f(initial, transition, emission, observations)``, which returns the table of γ
        as [n, j], in the form that `reading` names. Its numbers fill the cells, and the first
        wrong one is explained.
    at : int, optional
        Open with this position reached, and not at the start. It counts from 0.
    origin : int, default 0
        The position of the first observation, if these are a stretch of a longer sequence.
    controls : bool, default True
        Show a box for the observations, and a slider for any one parameter.
    silent_rows : bool, optional
        This player has rows only for the states that emit, so True is refused for a model with
        silent states between begin and end. Each move stands for the sum of its routes.

    Examples
    --------
    >>> from hmmteach import examples, views
    >>> player = views.posterior(examples.clinic, "normal cold")
    >>> print(player.still())  # the last frame, in words
    Forward meets backward: ... The likeliest state at each n: healthy → healthy.
    """

    algorithm = "posterior"


class viterbi(TrellisPlayer):
    """Play Viterbi's algorithm on a trellis: the sweep, and then the backtrack.

    Each frame works out one δ_n(j) = [ max_i δ_{n−1}(i) · a_ij ] · b_j(o_n), and keeps the edge
    that wins. The backtrack follows those edges from the best last state to find the best path.
    As the last line of a notebook's cell, the player shows itself; `.save(path)` writes it to a
    file.

    Parameters
    ----------
    model : HMM or view
        The model. Another live view, such as `views.edit`, may stand in for the model and the
        observations together: the player then follows that view as it changes.
    observations : str or sequence, optional
        One sequence, such as "6616" or [13, 14, None]. Leave it out only to follow a view.
    reading : str, optional
        How the numbers are written at first: "decimals" (the default), "fractions", "normalised",
        "logs" or "symbols". The player's menu has those that suit the model.
    base : {2, "e", 10}, optional
        Show logarithms to this base.
    notation : str or dict, optional
        The letters of a book, as for `use_notation`, for this player alone.
    known : dict, optional
        States that are known in advance, as {position: state}.
    function : callable, optional
        Your own ``f(initial, transition, emission, observations)``, which returns the table of δ
        as [n, j], in the form that `reading` names. Its numbers fill the cells, and the first
        wrong one is explained.
    at : int, optional
        Open with this position reached, and not at the start. It counts from 0.
    origin : int, default 0
        The position of the first observation, if these are a stretch of a longer sequence.
    controls : bool, default True
        Show a box for the observations, and a slider for any one parameter.
    silent_rows : bool, optional
        Give rows to the silent states between begin and end. A move into one stays in its column,
        and there is a column before the first observation. By default they have rows, unless they
        form a loop, there would be more than 36 rows, a `function` is given or the reading is
        "normalised". Without rows, each move stands for its best single route through them.

    Examples
    --------
    >>> from hmmteach import examples, views
    >>> player = views.viterbi(examples.clinic, "normal cold", base=2)
    >>> print(player.still())  # the last frame, in words
    Viterbi algorithm: ... The best path: healthy → healthy.
    """

    algorithm = "viterbi"
