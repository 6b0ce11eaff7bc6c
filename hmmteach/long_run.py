"""`stationary`: the share of its time that a chain spends in each state, in the long run."""

import reprlib
from typing import Any

import numpy as np

from hmmteach.core import HMM
from hmmteach.core.long_run import closed_classes, stationary_within
from hmmteach.displayable import Displayable
from hmmteach.errors import InputError
from hmmteach.inputs.arguments import checked_model
from hmmteach.inputs.numbers import Array, read_only


class Stationary(np.ndarray, Displayable):
    """An array that draws itself with its model's states. What is made from it is a plain array."""

    model: HMM | None = None  # a slice or a copy has none, since its entries may be other states

    def __array_wrap__(self, array: Any, context: Any = None, return_scalar: bool = False) -> Any:
        plain = np.asarray(array)
        return plain[()] if return_scalar else plain

    def __repr__(self) -> str:
        return repr(np.asarray(self))

    def _repr_mimebundle_(self, **options: Any) -> dict[str, Any]:
        if self.model is None:
            return {}
        return super()._repr_mimebundle_(**options)


def stationary(model: HMM, *, exact: bool = False) -> Array:
    """The distribution of the hidden state that one more step leaves as it is.

    It solves s_j = Σ_i s_i · a_ij, with Σ_j s_j = 1. In a long sequence, s_j is the share of the
    time that is spent in state j, wherever the chain started.

    Parameters
    ----------
    model : HMM
        Only its transition matrix plays a part.
    exact : bool, default False
        Give fractions. By default it gives floats, or formulas if the model is symbolic.

    Returns
    -------
    array [j]
        It draws itself.

    Raises
    ------
    InputError
        If the model can end, or if it has several sets of states that it can never leave.

    Examples
    --------
    >>> import hmmteach as ht
    >>> ht.stationary(ht.examples.casino).round(3)
    array([0.667, 0.333])
    >>> ht.stationary(ht.examples.casino, exact=True).tolist()
    [Fraction(2, 3), Fraction(1, 3)]
    """
    if checked_model(model).kind != "symbolic":
        model = model.as_fractions() if exact else model.as_floats()
    if model.end is not None and (model.end != 0).any():
        raise InputError("This model's sequences end, so it has no stationary distribution.")
    classes = closed_classes(model.transition)
    if len(classes) > 1:
        first, second = (reprlib.repr([model.states[j] for j in one]) for one in classes[:2])
        raise InputError(
            f"This chain never leaves the states {first}, and it never leaves {second}. So it has "
            "many stationary distributions, and where it stays depends on where it starts."
        )
    s = stationary_within(model.transition, classes[0])
    if model.kind == "symbolic":
        import sympy

        s = np.frompyfunc(sympy.factor, 1, 1)(s)
    shown = read_only(s).view(Stationary)
    shown.model = model
    return shown
