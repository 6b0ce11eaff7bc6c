"""Small charts for the lessons."""

import math
from collections.abc import Iterable

import numpy as np
from markupsafe import Markup

from hmmteach.beliefs import filtered
from hmmteach.core import HMM, forward_steps
from hmmteach.errors import InputError
from hmmteach.inputs.alphabet import Label, state_indices
from hmmteach.inputs.observations import Observations, path_indices
from hmmteach.scoring import posterior
from hmmteach.views.display import can_follow, notated
from hmmteach.views.drawing.chart import Chart, ticks
from hmmteach.views.drawing.lettering import shortened
from hmmteach.views.drawing.palette import state_colour
from hmmteach.views.drawing.scene import Resizable, Scene
from hmmteach.views.drawing.time_axis import TimeAxis
from hmmteach.views.drawing.timeline import LONG, Row, Timeline
from hmmteach.views.learning.densities import Distributions
from hmmteach.views.results.timelines import data_rows, lanes_row, symbols_row

LOG10_SMALLEST_FLOAT = math.log10(math.ulp(0))
_BELIEFS = {"filtered": filtered, "smoothed": posterior}


@can_follow
def beliefs(
    model: HMM,
    observations: Observations,
    state: Label,
    *,
    truth: Iterable[Label] | None = None,
    show: Iterable[str] = ("filtered", "smoothed"),
) -> Scene:
    """One state's probability along the sequence.

    The filtered probability is P(X_n = state | o_0 … o_n), and the smoothed one is
    P(X_n = state | o_0 … o_N). Counts and measurements are drawn above, in the colour of their
    likeliest state.

    Parameters
    ----------
    model : HMM or live view
        A live view, such as `views.edit`, stands for both the model and the observations.
    observations : sequence
        However long it is, every peak and dip is drawn, and a notebook can zoom in on it.
    state
        The state's name.
    truth : sequence of states, optional
        The true path. The chart is shaded wherever that is in the state.
    show : str or sequence of str, default ("filtered", "smoothed")
        Which of the two curves to draw.
    notation : str or dict, optional
        A book's letters and first time. By default, those in use.

    Returns
    -------
    view
        The chart. It is live if `model` is a live view.

    Examples
    --------
    >>> from hmmteach import examples as ex, views
    >>> views.beliefs(ex.casino, ex.casino_rolls, "loaded", truth=ex.casino_dice)
    The probability of loaded at each position. It is above ½ at ...% of them.
    """
    observed = model.observe(observations)
    [j] = state_indices(model.states, [state]).tolist()
    name = shortened(model.states[j])
    kinds = [show] if isinstance(show, str) else list(show)
    curves = {}
    share_above_half = 0.0  # of the curve that is drawn last
    for kind in kinds:
        if kind not in _BELIEFS:
            raise InputError(f'show takes "filtered" and "smoothed", not {kind!r}.')
        curves[kind] = _BELIEFS[kind](model.as_floats(), observed)[:, j].copy()
        share_above_half = float(np.mean(curves[kind] > 0.5))
    true_path = None if truth is None else path_indices(model.states, truth, len(observed))

    def probabilities(axis: TimeAxis) -> Chart:
        chart = axis.chart((0, 1), height=220, title=f"P({name})", y_ticks=ticks(0, 1, 2))
        if true_path is not None:
            is_in_state = true_path[axis.part] == j
            chart.spans(axis.first, is_in_state, (0, 1), state_colour(j), f"really {name}", 0.16)
        for kind, values in curves.items():
            if kind == "filtered" and len(curves) > 1:
                chart.line(axis.times, values[axis.part], "muted", kind, width=1)
            else:
                chart.line(axis.times, values[axis.part], state_colour(j), kind, width=2.2)
        return chart

    rows: list[Row] = [probabilities]
    is_long = len(observed) > LONG
    if not observed.symbols:
        likeliest = posterior(model, observed).argmax(axis=1)
        rows = [*data_rows(observed, likeliest, "The data, by likeliest state"), *rows]
    elif is_long:
        rows = [symbols_row(observed), *rows]
    if true_path is not None and is_long:  # a short episode is too faint as shading
        rows.append(lanes_row(true_path, model.states, "truth"))
    description = (
        f"The probability of {name} at each position. "
        f"It is above ½ at {share_above_half:.0%} of them."
    )
    return Timeline(len(observed), observed.index, rows, description)


@can_follow
def densities(model: HMM, observations: Observations | None = None) -> Scene:
    """Each state's Poisson, Gaussian or other distribution, over a histogram of the data.

    Two Gaussian features get a scatter of the data, with the ellipse that holds 95% of each state.
    An observation that lacks one value is a short stroke on the axis of the other. Any other
    features get a small chart each, up to 24.

    Parameters
    ----------
    model : HMM or live view
        A model that emits counts, measurements or several features. A live view, such as
        `views.edit`, stands for both the model and the observations.
    observations : sequence, optional
        If they are given, each state's curve is scaled by its share of them, Σ_n γ_n(j) / (N + 1).
        In a scatter, each has the colour of its likeliest state.
    notation : str or dict, optional
        A book's letters. By default, those in use.

    Returns
    -------
    view
        The chart. It is live if `model` is a live view.

    Examples
    --------
    >>> from hmmteach import examples as ex, views
    >>> views.densities(ex.earthquakes, ex.earthquakes_counts)
    Each state's distribution, over a histogram of the data.
    """
    if model.symbols:
        raise InputError("This model emits symbols. Densities are for families, such as Gaussian.")
    if observations is None:
        return Resizable(lambda w: Distributions([model]).scene(model, width=w, height=260), 720)
    observed = model.observe(observations)
    gamma = posterior(model, observed)
    emitted = Distributions([model], observed)
    return Resizable(lambda w: emitted.scene(model, gamma, width=w, height=260), 720)


def _powers_of_ten(low: float, high: float) -> dict[float, str]:
    """Ticks for an axis that shows logarithms to base 10."""
    powers = ticks(low, high, 5, whole=True)
    return {power: Markup(f"10<sup>{label}</sup>") for power, label in powers.items()}


@notated
def cost(states: int = 2, longest: int = 100) -> Scene:
    """The operations that the likelihood needs: by listing the paths, and by the forward algorithm.

    For T observations and J states, listing takes about 2 T J^T, and the algorithm 2 T J².

    Parameters
    ----------
    states : int, default 2
        The number of states, J.
    longest : int, default 100
        The largest number of observations on the axis.
    notation : str or dict, optional
        A book's letters. By default, those in use.

    Returns
    -------
    view
        A chart with a logarithmic axis.

    Examples
    --------
    >>> from hmmteach import views
    >>> views.cost(2, 100)
    With 2 states and 100 observations, listing takes about 10^32 operations and the forward
    algorithm 800.
    """
    if states < 1 or longest < 2:
        raise InputError("Give at least 1 state and 2 observations.")
    lengths = np.unique(np.linspace(1, longest, 200).astype(int))
    # These are logarithms to base 10, since J^T is soon too large for a float.
    listing = np.log10(2 * lengths) + lengths * math.log10(states)
    forward = np.log10(2 * lengths * states**2)
    top = max(listing[-1], forward[-1], 1)
    chart = Chart(
        (0, longest),
        (0, top),
        title="Operations",
        x_label="number of observations",
        y_ticks=_powers_of_ten(0, top),
    )
    chart.line(lengths, listing, "s1", "listing every path", dashed=True)
    chart.line(lengths, forward, "s0", "the forward algorithm")
    return chart.scene(
        f"With {states} states and {longest} observations, listing takes about "
        f"10^{listing[-1]:.0f} operations and the forward algorithm {10 ** forward[-1]:.0f}."
    )


@can_follow
def underflow(model: HMM, observations: Observations) -> Scene:
    """How the likelihood so far, Σ_j α_n(j), falls below the smallest number that a float can hold.

    Parameters
    ----------
    model : HMM or live view
        A live view, such as `views.edit`, stands for both the model and the observations.
    observations : sequence
        It usually takes a few hundred.
    notation : str or dict, optional
        A book's letters and first time. By default, those in use.

    Returns
    -------
    view
        A chart with a logarithmic axis. It is live if `model` is a live view.

    Examples
    --------
    >>> from hmmteach import examples as ex, views
    >>> views.underflow(ex.casino, ex.casino_rolls)
    The likelihood of the observations so far stays in range.
    """
    observed = model.observe(observations)
    steps = forward_steps(model.as_floats(), observed)
    # The likelihood so far at each n, as its logarithm to base 10.
    powers = np.array([np.logaddexp.reduce(step.log_values) for step in steps]) / math.log(10)
    low = 1.08 * powers[np.isfinite(powers)].min(initial=LOG10_SMALLEST_FLOAT)
    high = max(0, powers.max())
    axis = TimeAxis(range(len(powers)), observed.index)
    y_ticks = _powers_of_ten(low, high)
    chart = axis.chart((low, high), height=220, title="Likelihood so far", y_ticks=y_ticks)
    smallest = [LOG10_SMALLEST_FLOAT, LOG10_SMALLEST_FLOAT]
    chart.area(chart.x_limits, [low, low], smallest, "bad", "a float can only say 0", opacity=0.14)
    chart.line(axis.times, powers, "accent", "the true value")
    lost = np.flatnonzero(powers < LOG10_SMALLEST_FLOAT).tolist()
    ending = (
        f"falls below the smallest float at {axis.label(lost[0])}" if lost else "stays in range"
    )
    return chart.scene(f"The likelihood of the observations so far {ending}.")
