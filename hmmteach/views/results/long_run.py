"""How a stationary distribution looks as a cell's last line."""

from hmmteach.long_run import Stationary
from hmmteach.notation.numerals import as_typed
from hmmteach.views.blocks import Content, Listing, Table
from hmmteach.views.display import layout
from hmmteach.views.html.phrases import state_name


@layout.register
def _stationary_table(shares: Stationary) -> Content:
    if shares.model is None:
        return Listing(repr(shares))
    states = shares.model.states
    rows = [[state_name(state, j), as_typed(shares[j])] for j, state in enumerate(states)]
    return Table(["state", "share of the time"], rows, "The stationary distribution")
