"""Dates in the data's index, in any of the forms that numpy, pandas and Python give them."""

import datetime
import re
from typing import Any

import numpy as np

from hmmteach.inputs.numbers import Array

ISO_DATE = re.compile(r"\d{4}-\d\d(-\d\d([T ][\d:.]+)?)?")


def as_date(value: Any) -> np.datetime64 | None:
    """A date, or text such as "2011-05-01", as its local clock shows it. Anything else is None."""
    if hasattr(value, "start_time"):  # a period of pandas
        value = value.start_time
    if isinstance(value, datetime.datetime):
        value = value.replace(tzinfo=None)
    is_iso_text = isinstance(value, str) and ISO_DATE.fullmatch(value)
    if not (is_iso_text or isinstance(value, datetime.date | np.datetime64)):
        return None
    try:
        date: np.datetime64 = np.datetime64(value)
    except (ValueError, TypeError):  # such as the 30th of February, or pandas's NaT
        return None
    return None if np.isnat(date) else date


def runs_backwards(index: Any) -> bool:
    """Is it made of dates, with the newest first?"""
    if index is None or not len(index):
        return False
    first, last = as_date(index[0]), as_date(index[-1])
    return first is not None and last is not None and bool(last < first)


def rising_dates(index: Any) -> Array | None:
    """The index as numpy's dates, if it is made of dates that never fall."""
    if index is None or as_date(index[0]) is None:
        return None
    dates = np.asarray(index)
    if dates.dtype.kind != "M":
        dates = np.array([as_date(value) for value in index], "datetime64[us]")
    return dates if (dates[:-1] <= dates[1:]).all() else None
