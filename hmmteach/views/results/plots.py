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
from hmmteach.notation import get_notation
from hmmteach.scoring import posterior
from hmmteach.views.display import can_follow, notated
from hmmteach.views.drawing.chart import Chart, ticks
from hmmteach.views.drawing.lettering import shortened
from hmmteach.views.drawing.palette import state_colour
from hmmteach.views.drawing.scene import Scene, stacked
from hmmteach.views.learning.densities import density_chart, series_chart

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
        Beyond 2,000, the picture shows the means of short runs. `views.figure` has every value.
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
    first = get_notation().first
    times = np.arange(first, first + len(observed))
    shows_data = not observed.symbols
    left = 52 if shows_data else None  # so that the two charts line up
    chart = Chart(
        (first, first + len(observed) - 1),
        (0, 1),
        title=f"P({name})",
        x_label=_position_label(),
        y_ticks=ticks(0, 1, 2),
        left=left,
    )
    if truth is not None:
        is_in_state = path_indices(model.states, truth, len(observed)) == j
        chart.spans(first, is_in_state, (0, 1), state_colour(j), f"really {name}", opacity=0.16)

    kinds = [show] if isinstance(show, str) else list(show)
    share_above_half = 0.0  # of the curve that is drawn last
    for kind in kinds:
        if kind not in _BELIEFS:
            raise InputError(f'show takes "filtered" and "smoothed", not {kind!r}.')
        values = _BELIEFS[kind](model.as_floats(), observed)[:, j]
        if kind == "filtered" and len(kinds) > 1:
            chart.line(times, values, "muted", kind, width=1)
        else:
            chart.line(times, values, state_colour(j), kind, width=2.2)
        share_above_half = float(np.mean(values > 0.5))
    scene = chart.scene(
        f"The probability of {name} at each position. "
        f"It is above ½ at {share_above_half:.0%} of them."
    )
    if not shows_data:
        return scene
    likeliest = posterior(model, observed).argmax(axis=1)
    data = series_chart(observed.values, likeliest, height=150, left=left, x=chart.x_limits)
    data.title = "The data, by likeliest state"
    return stacked(data.scene(""), scene, gap=0)


@can_follow
def densities(model: HMM, observations: Observations | None = None) -> Scene:
    """Each state's Poisson, Gaussian or other distribution, over a histogram of the data.

    Parameters
    ----------
    model : HMM or live view
        A model that emits counts or measurements. A live view, such as `views.edit`, stands for
        both the model and the observations.
    observations : sequence of numbers, optional
        If they are given, each state's curve is scaled by its share of them, Σ_n γ_n(j) / (N + 1).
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
        return density_chart(model, width=720, height=260).scene("Each state's distribution.")
    observed = model.observe(observations)
    visits = posterior(model, observed)[~observed.missing].sum(axis=0)
    shares = visits / (visits.sum() or 1)
    chart = density_chart(model, observed.values, shares, width=720, height=260)
    chart.title += " × the state's share of the data"
    return chart.scene("Each state's distribution, over a histogram of the data.")


def _position_label() -> Markup:
    return "position " + get_notation().html("n")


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
    steps = forward_steps(model.as_floats(), observations)
    # The likelihood so far at each n, as its logarithm to base 10.
    powers = np.array([np.logaddexp.reduce(step.log_values) for step in steps]) / math.log(10)
    first = get_notation().first
    times = np.arange(first, first + len(powers))
    low = 1.08 * powers[np.isfinite(powers)].min(initial=LOG10_SMALLEST_FLOAT)
    high = max(0, powers.max())
    chart = Chart(
        (first, first + len(powers) - 1),
        (low, high),
        title="Likelihood so far",
        x_label=_position_label(),
        y_ticks=_powers_of_ten(low, high),
    )
    smallest = [LOG10_SMALLEST_FLOAT, LOG10_SMALLEST_FLOAT]
    chart.area(chart.x_limits, [low, low], smallest, "bad", "a float can only say 0", opacity=0.14)
    chart.line(times, powers, "accent", "the true value")
    lost = times[powers < LOG10_SMALLEST_FLOAT]
    ending = f"falls below the smallest float at {lost[0]}" if len(lost) else "stays in range"
    return chart.scene(f"The likelihood of the observations so far {ending}.")
