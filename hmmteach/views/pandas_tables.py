"""A pandas DataFrame or Series as a `Table`. This module never imports pandas."""

import math
import sys
from typing import Any

import numpy as np

from hmmteach.views.blocks import Table

# As in pandas's own display, a larger table loses its middle.
MOST_ROWS, ROWS_AT_EACH_END = 60, 5
MOST_COLUMNS, COLUMNS_AT_EACH_END = 20, 10
LEFT_OUT = "…"


def is_pandas(value: object) -> bool:
    """Whether it is a DataFrame or a Series. There can be none until pandas has been imported."""
    pandas = sys.modules.get("pandas")
    return pandas is not None and isinstance(value, pandas.DataFrame | pandas.Series)


def pandas_table(data: Any) -> Table:
    """The index heads the rows. A Series is one column, under its name."""
    frame = data.to_frame(_label(data.name)) if data.ndim == 1 else data
    row_count, column_count = frame.shape
    is_long = row_count > MOST_ROWS
    is_wide = column_count > MOST_COLUMNS
    if is_long:
        frame = frame.iloc[_both_ends(ROWS_AT_EACH_END)]
    if is_wide:
        frame = frame.iloc[:, _both_ends(COLUMNS_AT_EACH_END)]

    header = [_label(tuple(frame.index.names)), *map(_label, frame.columns)]
    rows = [[_label(label), *map(_cell, values)] for label, *values in frame.itertuples(name=None)]
    if is_long:
        rows.insert(ROWS_AT_EACH_END, [LEFT_OUT] * len(header))
    if is_wide:
        for line in [header, *rows]:
            line.insert(1 + COLUMNS_AT_EACH_END, LEFT_OUT)
    size = f"{row_count:,} × {column_count:,} in all" if is_long or is_wide else ""
    return Table(header, rows, caption=size)


def _both_ends(count: int) -> list[int]:
    """For 2 these are the positions 0, 1, −2 and −1."""
    return [*range(count), *range(-count, 0)]


def _label(label: object) -> str:
    """The heading of a row or a column. That of a MultiIndex is a tuple, and is written "a, b"."""
    levels = label if isinstance(label, tuple) else (label,)
    texts = [_cell(level) for level in levels if level is not None]
    return ", ".join(text for text in texts if text)


def _cell(value: object) -> str:
    """A float has up to six decimal places, or six figures if it is less than 1."""
    if not isinstance(value, float | np.floating):
        return str(value)
    number = float(value)
    if math.isnan(number):
        return "NaN"
    return f"{number:.6g}" if abs(number) < 1 else str(round(number, 6))
