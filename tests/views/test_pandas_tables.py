"""A user's DataFrame or Series in a live view, and in the files that the view saves."""

import subprocess
import sys

import numpy as np
import pandas as pd
import pytest

from hmmteach import views
from hmmteach.views.display import drawn
from hmmteach.views.pandas_tables import pandas_table
from hmmteach.views.widgets.panel import LiveView

COUNTS = pd.DataFrame({"count": [17, 3], "share": [0.85, 0.15]}, index=["hot", "<b>&"])


def lines(data):
    table = pandas_table(data)
    return [table.header, *table.rows]


def saved(data, path):
    views.save(LiveView(lambda: data), path)
    return path.read_text()


def test_a_live_view_saves_a_dataframe_as_a_table(tmp_path):
    latex = saved(COUNTS, tmp_path / "counts.tex")
    assert r"\begin{tabular}{lrr}" in latex and r"hot & 17 & 0.85 \\" in latex
    picture = saved(COUNTS, tmp_path / "counts.svg")
    assert all(f">{text}</text>" in picture for text in ("share", "17", "0.15", "&lt;b&gt;&amp;"))


def test_a_page_keeps_the_html_of_pandas():
    assert drawn(COUNTS) == COUNTS._repr_html_()


def test_a_series_is_one_column_under_its_name(tmp_path):
    assert lines(COUNTS["count"]) == [["", "count"], ["hot", "17"], ["<b>&", "3"]]
    assert lines(pd.Series([True])) == [["", ""], ["0", "True"]]
    assert r"hot & 17 \\" in saved(COUNTS["count"], tmp_path / "count.tex")
    assert "<td>17</td>" in drawn(COUNTS["count"])


def test_values_are_short_and_none_shows_as_zero():
    values = pd.Series([1 / 3, 1e-300, 1234567.25, np.float32(0.1), np.nan, pd.NA], dtype=object)
    written = [value for _, value in lines(values)[1:]]
    assert written == ["0.333333", "1e-300", "1234567.25", "0.1", "NaN", "<NA>"]


def test_the_levels_of_a_heading_are_joined():
    index = pd.MultiIndex.from_tuples([("hot", 0)], names=["state", "n"])
    columns = pd.MultiIndex.from_tuples([("p", "min"), ("p", "min"), ("total", "")])
    assert lines(pd.DataFrame([[1, 2, 3]], index, columns)) == [
        ["state, n", "p, min", "p, min", "total"],
        ["hot, 0", "1", "2", "3"],
    ]


def test_a_large_table_loses_its_middle_and_says_its_size():
    assert len(lines(pd.DataFrame(np.zeros((60, 20))))) == 61
    table = pandas_table(pd.DataFrame(np.arange(30_000).reshape(1000, 30)))
    assert table.caption == "1,000 × 30 in all"
    assert table.header[10:13] == ["9", "…", "20"]
    assert [row[0] for row in table.rows[4:7]] == ["4", "…", "995"]
    assert table.rows[-1][-1] == "29999" and {len(row) for row in table.rows} == {22}


@pytest.mark.parametrize("data", [pd.DataFrame(), COUNTS[:0], COUNTS[[]], pd.Series([])])
@pytest.mark.parametrize("name", ["empty.tex", "empty.svg"])
def test_an_empty_table_is_saved(data, name, tmp_path):
    assert saved(data, tmp_path / name)


def test_showing_something_else_does_not_import_pandas():
    code = "import sys, hmmteach.views.display as d; d.drawn([1]); print('pandas' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "False"
