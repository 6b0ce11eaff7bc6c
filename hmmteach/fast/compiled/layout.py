"""A transition matrix as a list of *terms*, so that work goes only where there are edges.

The states that edges lead into are taken a block at a time. A block's new values are a sum of
terms, each of which is a block of weights times some source states. There are two kinds:

    a row term          one source state feeds every lane. Its weights are a piece of a row.
    a diagonal term     each lane has the next source state. Its weights are a piece of a diagonal.

Each block uses whichever kind needs fewer terms, which covers dense, triangular, banded and
scattered matrices alike.

A state that very many others lead into would need a term for each of them. It gets a *relay*
instead: an extra block that adds up those edges a block of sources at a time. The sum then stands
as one more source, with a weight of 1.

Sources are numbered as the kernels store them: a margin of one block, the states, another margin,
and then a block for each relay.
"""

import math
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from hmmteach.inputs.numbers import Array


class Layout(NamedTuple):
    """The terms of a matrix, and the place of each edge among their weights [term, lane]."""

    first: Array  # for each block, its first row term and its first diagonal term; then the end
    source: Array  # [term]  the source that feeds the first lane
    slots: Array  # [edge]  its flat index among the weights
    cells: Array  # [edge]  its flat index in the matrix
    relay_slots: Array  # [relay] the flat index of its weight of 1


def layout_of(matrix: Array, width: int, most_relays: int = 0) -> Layout:
    """The layout of matrix[source, target], in blocks of `width` states."""
    J = len(matrix)
    # The cache goes by the pattern of edges, because training changes the numbers but seldom that.
    if J <= width:
        every_edge = b"\xff" * (J * J // 8 + 1)  # a single block is always taken to be full
        return _layout_of_pattern(every_edge, J, width, most_relays)
    return _layout_of_pattern(np.packbits(matrix != 0).tobytes(), J, width, most_relays)


@lru_cache(maxsize=8)
def _layout_of_pattern(pattern: bytes, J: int, width: int, most_relays: int) -> Layout:
    """The layout of a matrix, given as one bit for each entry that is an edge."""
    is_edge = np.unpackbits(np.frombuffer(pattern, np.uint8), count=J * J).reshape(J, J) == 1
    blocks = math.ceil(J / width)
    many = 3 * is_edge.sum() / J  # three times the edges that an average state has
    # A relay costs a term for each block and a sum over its lanes, so it must save more than that.
    relayed = np.flatnonzero(is_edge.sum(axis=0) > max(many, 2 * blocks + width))[:most_relays]
    feeds = _sources_and_targets(is_edge, width, relayed)

    # A hub feeds many states. It would cost a diagonal for each lane, so it always gets row terms.
    is_hub = feeds.sum(axis=1) > many
    is_hub[(blocks + 2) * width :] = True  # and so does a relay

    rows, diagonals = _choose_terms(feeds, is_hub, width)
    layout = _list_terms(feeds, is_hub, rows, diagonals, J, width)
    for target in relayed:
        layout = _with_relay(layout, is_edge, target, width)
    return layout._replace(
        first=layout.first.astype(np.int64), source=layout.source.astype(np.int32)
    )


def _sources_and_targets(is_edge: Array, width: int, relayed: Array) -> Array:
    """Which source feeds which target, as [source, target], with the margins and the relays."""
    J = len(is_edge)
    size = math.ceil(J / width) * width
    feeds = np.zeros((size + (3 + len(relayed)) * width, size), bool)
    feeds[width : width + J, :J] = is_edge
    for relay, target in enumerate(relayed):
        feeds[:, target] = False
        feeds[size + (2 + relay) * width, target] = True
    return feeds


def _choose_terms(feeds: Array, is_hub: Array, width: int) -> tuple[Array, Array]:
    """The row terms and the diagonal terms, each as a table [source of the first lane, block]."""
    sources = len(feeds) - width  # a diagonal that starts later would run off the end
    blocks = feeds.shape[1] // width
    rows = np.zeros((sources, blocks), bool)
    diagonals = np.zeros((sources, blocks), bool)
    for lane in range(width):
        feeds_lane = feeds[:, lane::width]
        rows |= feeds_lane[:sources]
        diagonals |= (feeds_lane & ~is_hub[:, np.newaxis])[lane : lane + sources]

    if blocks == 1:
        rows[width : 2 * width] = True  # the kernels expect a row for each lane, padding included
        return rows, np.zeros_like(diagonals)

    hub_rows = rows & is_hub[:sources, np.newaxis]
    rows_are_fewer = rows.sum(axis=0) <= hub_rows.sum(axis=0) + diagonals.sum(axis=0)
    rows = np.where(rows_are_fewer, rows, hub_rows)
    diagonals &= ~rows_are_fewer
    # A sum starts from its first term, so a block that nothing feeds gets a term with weights of 0.
    has_no_terms = ~(rows | diagonals).any(axis=0)
    rows[width, has_no_terms] = True
    return rows, diagonals


def _list_terms(
    feeds: Array, is_hub: Array, rows: Array, diagonals: Array, J: int, width: int
) -> Layout:
    """Put the terms in order, block by block with the rows first, and place each edge in one."""
    block, kind, source = np.nonzero(np.array([rows, diagonals]).transpose(2, 0, 1))
    # `kind` is 0 for a row and 1 for a diagonal, so 2 · block + kind rises along the terms.
    first = np.searchsorted(2 * block + kind, np.arange(2 * rows.shape[1] + 1))

    # The tables from here on are [term, lane].
    lanes = np.arange(width)
    is_diagonal = (kind == 1)[:, np.newaxis]
    i = source[:, np.newaxis] + np.where(is_diagonal, lanes, 0)
    j = block[:, np.newaxis] * width + lanes
    is_used = feeds[i, j] & ~(is_diagonal & is_hub[i])  # a hub's edges are in its row terms
    is_from_relay = i >= width + J
    is_from_state = is_used & ~is_from_relay
    return Layout(
        first=first,
        source=source,
        slots=np.flatnonzero(is_from_state),
        cells=((i - width) * J + j)[is_from_state],
        relay_slots=np.flatnonzero(is_used & is_from_relay),
    )


def _with_relay(layout: Layout, is_edge: Array, target: int, width: int) -> Layout:
    """Add the relay of a target: one more block, with a diagonal term for each block of sources."""
    J = len(is_edge)
    blocks = math.ceil(J / width)
    terms = len(layout.source)
    i = np.flatnonzero(is_edge[:, target])
    return layout._replace(
        first=np.append(layout.first, [terms, terms + blocks]),
        source=np.append(layout.source, np.arange(1, blocks + 1) * width),
        slots=np.append(layout.slots, terms * width + i),
        cells=np.append(layout.cells, i * J + target),
    )
