"""Cutting a table into pieces that fit a page."""

from hypothesis import given
from hypothesis import strategies as st

from hmmteach.views.export.latex_tables import (
    COLUMN_GAP,
    LINE_WIDTH,
    MOST_LINES,
    LatexCell,
    narrow_tables,
    short_tables,
)


def table(rows, widths):
    return [[LatexCell([f"{r},{c}"], width) for c, width in enumerate(widths)] for r in range(rows)]


@given(st.lists(st.integers(0, 200), min_size=1, max_size=60))
def test_each_piece_fits_the_line_and_together_they_hold_every_column(widths):
    [row] = whole = table(1, widths)
    pieces = [piece for [piece] in narrow_tables(whole)]
    assert [cell for piece in pieces for cell in piece[1:]] == row[1:]
    for piece in pieces:
        assert piece[0] == row[0]
        assert sum(COLUMN_GAP + cell.width for cell in piece) <= LINE_WIDTH


def test_a_table_is_cut_only_when_it_must_be_and_then_evenly():
    width = LINE_WIDTH // 10 - COLUMN_GAP
    assert [len(piece[0]) for piece in narrow_tables(table(2, [width] * 10))] == [10]
    assert [len(piece[0]) for piece in narrow_tables(table(2, [width] * 11))] == [6, 6]
    assert list(map(len, short_tables(table(1 + MOST_LINES, [1])))) == [1 + MOST_LINES]
    assert list(map(len, short_tables(table(3 + MOST_LINES, [1])))) == [2 + MOST_LINES // 2] * 2


def test_a_column_wider_than_the_line_is_kept():
    whole = table(2, [10, 2 * LINE_WIDTH])
    assert narrow_tables(whole) == [whole]
