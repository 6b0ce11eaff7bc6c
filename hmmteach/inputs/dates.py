"""Dates in the data's index, in any of the forms that numpy, pandas and Python give them."""

import datetime
import itertools
import re
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

import numpy as np

from hmmteach.errors import InputError
from hmmteach.inputs.numbers import Array

LONGEST_STEP = 5  # times the usual one, which leaves room for a weekend with two holidays
_SUMMER_TIME = np.timedelta64(1, "h")  # by which a clock goes back in the autumn
_ISO_DATE = re.compile(r"\d{4}-\d\d(-\d\d([T ][\d:.]+)?)?")
_DAYS = (
    "%Y-%m-%d", "%Y/%m/%d", "%d.%m.%Y", "%d/%m/%Y", "%m/%d/%Y", "%d %b %Y", "%b %d, %Y",
    "%d.%m.%y", "%d/%m/%y", "%m/%d/%y", "%d-%b-%y", "%b %Y", "%B %Y", "%m/%Y",
)  # fmt: skip
_YEAR = re.compile(r"(?<!\d)(1[5-9]\d\d|20\d\d)(?!\d)")
_MONTH_AND_YEAR = re.compile(r"[A-Z][a-z]{2}-(\d\d)")  # Dec-22, as Excel writes a month
_MAY_BE_A_DATE = re.compile(r"\d/\d|\d[.-]\w+[.-]\d|[a-z],? \d")
_TIMES = (" %H:%M", " %H:%M:%S", " %H:%M:%S%z", "T%H:%M:%S%z")


def as_date(value: Any) -> np.datetime64 | None:
    """A date, or text such as "2011-05-01", as its local clock shows it. Anything else is None."""
    if hasattr(value, "start_time"):  # a period of pandas
        value = value.start_time
    if isinstance(value, datetime.datetime):
        value = value.replace(tzinfo=None)
    is_iso_text = isinstance(value, str) and _ISO_DATE.fullmatch(value)
    if not (is_iso_text or isinstance(value, datetime.date | np.datetime64)):
        return None
    try:
        date: np.datetime64 = np.datetime64(value)
    except (ValueError, TypeError):  # such as the 30th of February, or pandas's NaT
        return None
    return None if np.isnat(date) else date


def dates_in_text(cells: Sequence[str]) -> Array | None:
    """The cells as dates, if just one way of writing dates fits them all.

    01/02/2027 is another day in each country, but a 13th among the cells settles that.
    """
    if all(map(_ISO_DATE.fullmatch, cells)):
        with suppress(ValueError):  # such as 2027-02-30
            return np.array(cells, "datetime64")
    if not _MAY_BE_A_DATE.search(cells[0]):  # trying each form takes time
        return None
    fitting = []
    for form in map("".join, itertools.product(_DAYS, _TIMES if ":" in cells[0] else [""])):
        with suppress(ValueError):
            fitting.append([datetime.datetime.strptime(cell, form) for cell in cells])
    if not fitting or any(other != fitting[0] for other in fitting):
        return None
    zone = fitting[0][0].tzinfo  # the first row's clock is kept, so that summer time adds no step
    dates = [date.astimezone(zone).replace(tzinfo=None) if zone else date for date in fitting[0]]
    return np.array(dates, "datetime64[s]")


def dates_in(index: Any) -> Array | None:
    """The index as numpy's dates, if it is made of dates or of years."""
    if index is None or not len(index):
        return None
    if getattr(index, "tz", None):
        index = index.tz_localize(None)  # the time on the local clock
    values = np.asarray(index)
    if values.dtype.kind == "M":
        return values
    if values.dtype.kind in "iu" and values.min() >= 1500 and values.max() < 2100:
        return values.astype(str).astype("datetime64[Y]")
    if values.dtype.kind not in "OU":
        return None
    if all(isinstance(value, str) for value in values):
        return dates_in_text(values.tolist())
    if as_date(values[0]) is None:
        return None
    return np.array([as_date(value) for value in values], "datetime64[us]")


def rising_dates(index: Any) -> Array | None:
    """The same, if they never fall."""
    dates = dates_in(index)
    return dates if dates is not None and (dates[:-1] <= dates[1:]).all() else None


def _steps_in(index: Any) -> Array:
    """The time from each row to the next. There are none if the index does not tell the time."""
    if hasattr(index, "levels"):  # pandas's index of several columns, such as year and month
        each = (_steps_in(index.get_level_values(k)) for k in range(index.nlevels))
        return next((steps for steps in each if len(steps)), _steps_in(None))
    dates = dates_in(index)
    if dates is None:
        dates = _years_in_labels(index)
    return np.diff(np.array([] if dates is None else dates, "datetime64[s]"))


def is_newest_first(index: Any) -> bool:
    """Whether it is made of dates or years that go back, and never forward."""
    steps = _steps_in(index)
    return bool(steps.sum() < np.timedelta64(0) and not (steps > _SUMMER_TIME).any())


def check_oldest_first(index: Any) -> None:
    """Each row is taken for the step after the one before it, so dates must not go back."""
    goes_back = _steps_in(index) < -_SUMMER_TIME
    if is_newest_first(index):
        raise InputError(
            "The dates run backwards, with the newest first. Reverse the sequence, as in "
            "data[::-1], and fit any model again. To use this order, leave out the dates."
        )
    if goes_back.any():
        n = int(goes_back.argmax())
        raise InputError(
            f"The dates go back from {index[n]} to {index[n + 1]}, at position {n + 1:,}. If a new "
            f"sequence begins there, give a list of sequences, as in [data[:{n + 1}], "
            f"data[{n + 1}:]]. Otherwise sort the rows. To use this order, leave out the dates."
        )


def _years_in_labels(index: Any) -> Array | None:
    """The year in each label, such as "2022 Q4" or "01/12/2022", even if its day is not clear."""
    if index is None or not all(isinstance(label, str) for label in index):
        return None
    short_years = [_MONTH_AND_YEAR.fullmatch(label) for label in index]
    months = [label[:3] for label in index[:2]]
    if all(short_years) and len(set(months)) == 2:  # in one month, the numbers would be days
        years = [datetime.datetime.strptime(match[1], "%y").year for match in short_years if match]
        return np.array(list(map(str, years)), "datetime64[Y]")
    found = [_YEAR.findall(label) for label in index]
    if not all(len(years) == 1 for years in found):
        return None
    return np.array([year for [year] in found], "datetime64[Y]")


def note_on_uneven_dates(index: Any) -> str:
    """A sentence if most dates repeat, or if one jump is far longer than the usual step."""
    dates = dates_in(index)
    if dates is None or len(dates) < 3:
        return ""
    steps = np.diff(dates.astype("datetime64[s]")).astype(float)
    if np.mean(steps == 0) >= 1 / 2:
        return (
            "The dates repeat, but the model takes each row for one step. If the rows are from "
            "several places or animals, give a list with a sequence for each."
        )
    n = int(steps.argmax())
    if not steps[n] > LONGEST_STEP * np.median(steps):
        return ""
    return (
        f"The dates jump from {index[n]} to {index[n + 1]}, but the model takes each row for one "
        "step. If observations are absent there, add rows with missing values, or split the data."
    )
