"""A model's states as its tables and pictures show them, silent ones included."""

from typing import NamedTuple

from hmmteach.core import HMM
from hmmteach.inputs.alphabet import Label
from hmmteach.views.drawing.palette import state_colour

SILENT_COLOUR = "muted"


class ShownState(NamedTuple):
    """One state, with its place in each of the model's tables."""

    label: Label
    in_chain: int  # its index in π, A and the end probabilities of `model.chain`
    emitting: int | None  # its index in B and in `model.states`; None if it is silent

    @property
    def is_silent(self) -> bool:
        return self.emitting is None

    @property
    def colour(self) -> str:
        """A state that emits has the same colour as in a picture with no silent states."""
        return SILENT_COLOUR if self.emitting is None else state_colour(self.emitting)


class ShownChain:
    """The rows and columns that a book prints. With no silent states, these are all of them.

    Attributes
    ----------
    states
        Every state, in the model's order.
    rows
        The states that can be left: all but the end states.
    columns
        The states that can be entered: all but the begin states.
    has_start
        Whether π says anything. It does not if every path starts in the one begin state.
    has_end
        Whether the end probabilities say anything. They do not if only end states stop.
    """

    def __init__(self, model: HMM) -> None:
        chain = model.chain
        emitting_index = {in_chain: j for j, in_chain in enumerate(chain.emitting)}
        self.states = [
            ShownState(label, index, emitting_index.get(index))
            for index, label in enumerate(chain.states)
        ]
        begins, ends = chain.begins, chain.ends
        self.rows = [state for state in self.states if state.in_chain not in ends]
        self.columns = [state for state in self.states if state.in_chain not in begins]
        self.has_start = not any(chain.initial[begin] == 1 for begin in begins)
        if chain.end is None:
            self.has_end = False
        else:
            self.has_end = not ends or any(chain.end[state.in_chain] != 0 for state in self.rows)
