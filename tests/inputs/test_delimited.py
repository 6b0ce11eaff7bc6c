import csv
import io

import pytest
from hypothesis import given
from hypothesis import strategies as st

from hmmteach.inputs.delimited import mark_text, split_rows
from hmmteach.inputs.headers import split_header

CELLS = st.text('ab1,;|\t"\n', min_size=1).map("x{}x".format)


@given(st.lists(st.tuples(CELLS, CELLS).map(list), max_size=5), st.sampled_from(",;\t|"))
def test_what_the_csv_module_writes_is_read_back_under_a_title(body, separator):
    text = io.StringIO()
    csv.writer(text, delimiter=separator).writerows([["A title"], [], ["ID", "Name"], *body])
    found, rows = split_rows(text.getvalue(), lambda cell: cell.lower() in ("id", "name"))
    header, rows = split_header(rows, {"id", "name"})
    assert (found, header, list(rows.values())) == (separator, ["ID", "Name"], body)


@pytest.mark.parametrize(
    ("mark", "text"), [(0.125, "0.125"), (8 / 3, "2.67"), (100, "100"), (0, "0"), (0.1 * 3, "0.3")]
)
def test_a_mark_is_written_exactly_where_that_is_short(mark, text):
    assert mark_text(mark) == text
