"""The lecture's exercise: a Markov chain of bits, seen through a noisy channel."""

from hmmteach.symbolic.channel.checks import (
    check_emissions,
    check_filter,
    check_forecast,
    check_prediction,
)
from hmmteach.symbolic.channel.formulas import (
    NOISE,
    a,
    emission_matrix,
    f,
    filter_update,
    forecast,
    k,
    model,
    output,
    p,
    p0,
    p1,
    prediction,
    q,
    r,
    stationary,
)
from hmmteach.symbolic.channel.simulation import Run, simulate

__all__ = [
    "NOISE",
    "Run",
    "a",
    "check_emissions",
    "check_filter",
    "check_forecast",
    "check_prediction",
    "emission_matrix",
    "f",
    "filter_update",
    "forecast",
    "k",
    "model",
    "output",
    "p",
    "p0",
    "p1",
    "prediction",
    "q",
    "r",
    "simulate",
    "stationary",
]
