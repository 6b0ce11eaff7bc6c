"""Reading a table: the right values, or a question whose answers work, and never other values."""

import csv
import io
import re
from contextlib import suppress
from pathlib import Path

import numpy as np
import openpyxl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import hmmteach as ht
from hmmteach.inputs.grid import Grid
from tests.needs import needs

NAN = np.nan
FLOW = [1120.5, NAN, 963, 1210.25, 840]
SKY = ["sun", "light rain", None, "sun", "light rain"]
# Written by R 4.6 (write.R), and by LibreOffice Calc 7.4 in English, German and French.
WRITTEN = sorted(path for path in (Path(__file__).parent / "tables").iterdir() if "-" in path.name)


@pytest.fixture(scope="module")
def saved(tmp_path_factory):
    def save(text):
        path.write_bytes(text.encode())
        return path

    path = tmp_path_factory.mktemp("tables") / "data.csv"
    return save


def plain(values):
    return [None if value != value else value for value in getattr(values, "labels", values)]


def offered(path, **given):
    """What each of the arguments in the question gives, when it is pasted into the call."""
    with pytest.raises(ht.InputError, match="more than one way") as question:
        ht.read_observations(path, **given)
    answers = {}
    for arguments, count in re.findall(
        r"\n  (.*?)  gives .* \((\d+) in all\)", str(question.value)
    ):
        answers[arguments] = plain(
            ht.read_observations(path, **given, **eval(f"dict({arguments})"))
        )
        assert len(answers[arguments]) == int(count)
    return answers


@pytest.mark.parametrize(
    ("text", "column", "right"),
    [
        ('"year" "count"\n"1" 1900 12\n"2" 1901 7\n', "count", [12, 7]),
        ('"year" "count"\n"1" 1900 12\n"2" 1901 7\n', None, [12, 7]),
        ('"x"\n"1" 12\n"2" 7\n"3" 15\n', None, [12, 7, 15]),
        ("Earthquakes\n1900,12\n1901,7\n", None, [12, 7]),
        ("Earthquakes in each year\n\n1900,12\n1901,7\n", 2, [12, 7]),
        ("Earthquakes,\n1900,12\n1901,7\n", None, [12, 7]),
        (",0\n1900,12\n1901,7\n1902,15\n", None, [12, 7, 15]),
        ("year,0\n1900,12\n1901,7\n1902,15\n", None, [12, 7, 15]),
        ("year,0\n1900,12\n1905,7\n1907,15\n", "0", [12, 7, 15]),
        ("month,n\nJan,NA\nFeb,3\n", "n", [NAN, 3]),
        ("month,n\nJan,NA\nFeb,3\n", None, [NAN, 3]),
        ("month,n\nJan,\nFeb,0\nMar,3\n", None, [NAN, 0, 3]),
        ("month,n\nJan,0\nFeb,3\n", None, [0, 3]),
        ("date,close\n2027-01-04,$12.5\n2027-01-05,$13\n", None, [12.5, 13]),
        ("flow\n1 120\n963\n", None, [1120, 963]),
        ("flow\n1 120\n1 160\n", None, [1120, 1160]),
        ("1 120\n963\n1 160\n", None, [1120, 963, 1160]),
        ("1\u00a0120\n1\u202f160\n", None, [1120, 1160]),
        ("year,flow\n1871,1 120\n1872,963\n", None, [1120, 963]),
        ("year flow\n1871 1\u00a0120\n1872 963\n", "flow", [1120, 963]),
        (
            "year  rain  flow\n1871    12  1120\n1872         963\n1873     7\n",
            "rain",
            [12, NAN, 7],
        ),
        (
            "year  rain  flow\n1871        1120\n1872         963\n1873     7   840\n",
            2,
            [NAN, NAN, 7],
        ),
        ("year,n\n1900,12\n1901,7\nSumme,19\n", None, [12, 7]),
        ("month,n\nJan,12\nFeb,7\nAvg,9.5\nTotal,19\nSource: our own\n", None, [12, 7]),
        ("year n\n1900 12\n1901 7\nSource: our own (2027)\n", None, [12, 7]),
        ("n,i\n9,1\n2,2\n7,3\n1,4\n3,5\n", None, [9, 2, 7, 1, 3]),
        ("The sky\nsun\nlight rain\nlight rain\n", "The sky", ["sun", "light rain", "light rain"]),
        ("site,n\nA,12\nA,7\nTotal,19\n", None, [12, 7]),
        ("n,year\n12,1900\n7,1901\n19,Total\n", "n", [12, 7]),
        # Everyday files
        ("level,n\ngood,3\nbad,5\ngood,1\naverage,2\n", None, [3, 5, 1, 2]),
        ("n,month\n12,Jan\n7,Feb\n15,Mar\n", "n", [12, 7, 15]),
        ("month,n,note\nJan,12,a;3\nFeb,7,\nMar,15,\n", None, [12, 7, 15]),
        ("12\n7\n15", None, [12, 7, 15]),
        ("t,2019,2020\nJan,3,5\nFeb,4,8\n", "2020", [5, 8]),
        ("t,temp\n10:00,21.5 °C\n10:05,\n10:10,22 °C\n", None, [21.5, NAN, 22]),
        ("t,level\n1,1 low\n2,2 high\n", None, ["1 low", "2 high"]),
        ("# Rain\n#\n# STN,DAY,RH\n260,1,12\n260,2,7\n", "RH", [12, 7]),
        ("# The flow each year\nyear flow\n1871 12\n1872 7\n", "flow", [12, 7]),
        ("depth,n\n30,12\n20,7\n", "n", [12, 7]),
        ("year,total\n1871,12\n1872,7\n", None, [12, 7]),
        ("\n\nn\n12\n7\n\n\n", None, [12, 7]),
        ("NA\n12\n7\n", None, [NAN, 12, 7]),
        ("Counts\n\nn\n12\n# checked\n7\n", None, [12, 7]),
        ("flow\n0,1\n7,5\n2,5\n", None, [0.1, 7.5, 2.5]),
        ("flow\n12,5\n7,25\n9,5\n", None, [12.5, 7.25, 9.5]),
        ("flow\n1,5\n2,5\n3,5\n", "flow", [1.5, 2.5, 3.5]),
        ("year flow\n1871 12,5\n1872 7,25\n", None, [12.5, 7.25]),
        ("Annual flows\nyear flow\n1871 12\n1872 7\n", None, [12, 7]),
        ("Flows, Aswan\nyear,flow\n1871,12\n1872,7\n", None, [12, 7]),
        ("Flows, Aswan\nmonth,flow\nJan,12\nFeb,7\n", "flow", [12, 7]),
        ("Flows,\n,\nmonth,flow\nJan,12\nFeb,7\n", None, [12, 7]),
        ("Annual flows\nflow\n12\n7\n", None, [12, 7]),
        ("Station,1234\nyear,flow\n1871,12\n1872,7\n", None, [12, 7]),
        ("year,flow\n,m3/s\n1871,12\n1872,7\n", "flow", [12, 7]),
        ("YEAR|FLOW\r1871|12\r|\r1872|7\r", "flow", [12, 7]),
        ("year,flow\r\r\n1871,12\r\r\n1872,7\r\r\n", None, [12, 7]),
        ('year, flow\n1871, "12"\n1872, 7\n', None, [12, 7]),
        ("year,flow\n1871,12,\n1872,7,\n", "flow", [12, 7]),
        (",year,flow\n,1871,12\n,1872,7\n", None, [12, 7]),
        ("year,flow\n1871,12\nyear,flow\n1872,7\n", None, [12, 7]),
        ("year,flow\n1871,12\n#1872,99\n1873,7\n", "flow", [12, 7]),
        ("flow\r\n12\r7\n15\r\n", None, [12, 7, 15]),
        ("a,b\n3,12\n9,7\n", np.int64(2), [12, 7]),
        ("#,flow\n#1,12\n#2,7\n", "flow", [12, 7]),
        ("a,b\n3,12\n\n9,7\n,\n", "b", [12, 7]),
        ("time,x\n2027-01-01 00:00,12\n2027-01-01 01:00,7\n", None, [12, 7]),
        ("date,2m_temp\n2027-01-01,12\n2027-01-02,7\n", None, [12, 7]),
        ("t;x\n1;1,125\n2;2,250\n", None, [1.125, 2.25]),
        ("t,x\n1,1.125\n2,2.250\n", None, [1.125, 2.25]),
        ("t;x\n1;1.120.000\n2;963\n", None, [1120000, 963]),
        ("x\n.5\n+1\n−2\n1E-2\n25%\n1/4\n007\n", None, [0.5, 1, -2, 0.01, 0.25, 0.25, 7]),
        ('n,note\n12,"a, b"\n7,"one\nand ""two"""\n15,5" tall\n', "n", [12, 7, 15]),
        ("sky\nlight rain\nheavy rain\n", "sky", ["light rain", "heavy rain"]),
        ("day,sky\nMon,sun\nTue,rain\nWed,sun\n", "sky", ["sun", "rain", "sun"]),
        ("date,sky\n2027-01-01,sun\n2027-01-02,rain\n", None, ["sun", "rain"]),
        ("Notes of 3 May\nday sky\nMon sun\nTue fog\n", "sky", ["sun", "fog"]),
        ("sun\nrain\nsun\n", None, ["sun", "rain", "sun"]),
        ("12,7,15\n", None, [12, 7, 15]),
    ],
)
def test_a_clear_file_needs_no_question(saved, text, column, right):
    assert plain(ht.read_observations(saved(text), column)) == plain(right)


@pytest.mark.parametrize(
    ("text", "column", "answers"),
    [
        (
            "flow\n1120\n\n963\n",
            None,
            {'empty_lines="missing"': [1120, None, 963], 'empty_lines="skip"': [1120, 963]},
        ),
        (
            "a,b\n3,1\n,\n9,2\n",
            "b",
            {'empty_lines="missing"': [1, None, 2], 'empty_lines="skip"': [1, 2]},
        ),
        (
            "t,weather\n0,sun\n10,rain\n20,sun\n",
            None,
            {'column="t"': [0, 10, 20], 'column="weather"': ["sun", "rain", "sun"]},
        ),
        (
            "date,close\n20270104,$12.5\n20270107,$13\n",
            None,
            {'column="date"': [20270104, 20270107], 'column="close"': [12.5, 13]},
        ),
        (
            "Jahr;n\n1;1.120\n2;963\n",
            None,
            {'decimal="."': [1.12, 963], 'decimal=","': [1120, 963]},
        ),
        (
            "Jahr;n\n1;1.120\n2;1.160\n",
            2,
            {'decimal="."': [1.12, 1.16], 'decimal=","': [1120, 1160]},
        ),
        (
            "year,n\n1900,12\n1901,7\n,19\n",
            "n",
            {"last_line=4": [12, 7, 19], "last_line=3": [12, 7]},
        ),
        (
            "t,n\n1,12\n2,7\nYhteensä,19\n",
            "n",
            {"last_line=4": [12, 7, 19], "last_line=3": [12, 7]},
        ),
        ("n\n2\n7\n4\n13\n", None, {"last_line=5": [2, 7, 4, 13], "last_line=4": [2, 7, 4]}),
        ("t,n\n0,4\n10,5\n20,6\n", None, {'column="t"': [0, 10, 20], 'column="n"': [4, 5, 6]}),
        *[
            (
                f"t,n\n{new},22\n{old},12\n",
                "n",
                {'order="reversed"': [12, 22], 'order="file"': [22, 12]},
            )
            for new, old in (("25/12/2023", "18/12/2023"), (2020, 2019), ("Dec 2022", "Nov 2022"))
        ],
        ("0\n7\n0\n", None, {"header=1": [7, 0], "header=0": [0, 7, 0]}),
        ("t,2019,2020\nJan,3,5\nFeb,4,8\n", 3, {"header=1": [5, 8], "header=0": [2020, 5, 8]}),
        (
            "m,x\nJan,3\nFeb,5\nTotal,8\nSD,1\n",
            None,
            {
                'last_line=5, totals="skip"': [3, 5, 1],
                'last_line=5, totals="data"': [3, 5, 8, 1],
                "last_line=3": [3, 5],
            },
        ),
        (
            "m,x\nJan,3\nQ1 total,3\nApr,5\n",
            None,
            {'totals="skip"': [3, 5], 'totals="data"': [3, 3, 5]},
        ),
        ("flow\nclosed\n12\n7\n", None, {"header=2": [12, 7]}),
        ("Table 1\n1871 12\n1872 7\n", 2, {"header=1": [12, 7], "header=0": [1, 12, 7]}),
        (
            "t,weather\n0,sun\n10,rain\n20,snow\n",
            None,
            {'column="t"': [0, 10, 20], 'column="weather"': ["sun", "rain", "snow"]},
        ),
        (
            "Earthquakes\n1900,12\n1905,7\n",
            None,
            {
                'separator=",", column=1': [1900, 1905],
                'separator=",", column=2': [12, 7],
                'separator="none"': [1900.12, 1905.7],
            },
        ),
        ("0\n12\n7\n", None, {"header=1": [12, 7], "header=0": [0, 12, 7]}),
        ("0;1\n3;12\n9;7\n", 2, {"header=1": [12, 7], "header=0": [1, 12, 7]}),
        ("sky\nsun\nsun\n", None, {"header=1": ["sun", "sun"], "header=0": ["sky", "sun", "sun"]}),
        (
            "x\n0,5\n1,5\n2,5\n",
            None,
            {'separator=","': [5, 5, 5], 'separator="none"': [0.5, 1.5, 2.5]},
        ),
    ],
)
def test_a_doubtful_file_shows_each_reading(saved, text, column, answers):
    given = {"column": column} if column else {}
    of_one_column = {k: v for k, v in offered(saved(text), **given).items() if "[" not in k}
    assert of_one_column == answers


@pytest.mark.parametrize(
    ("text", "column", "message"),
    [
        ("year,n\n1900,12\n1901,7,5\n1902,8\n", "n", "line 3 has 3"),
        ("year,n\n1900,12\n1901,7\n1902,8,5\n", None, "line 4 has 3"),
        ("month,n\nJan,12\nFeb,7\nMar,8,late\n", None, "line 4 has 3"),
        ("month,n\nJan,12\nFeb,7\nMar\n", None, "line 4 has 1"),
        ("year,n\n1900,12,5\n1901,7,5\n", "n", "line 1 has 2 headings"),
        ("year;n\n1900;12;5\n1901;7;5\n", "n", "line 1 has 2 headings"),
        ("t,n\n1,12,5\n2,7,5\n", "n", "line 1 has 2 headings"),
        ("a b c\n1 2 3\n4 6\n7 8 9\n", "b", "line 3 has 2"),
        ("month,n\nJan,closed\nFeb,3\nMar,4\n", None, "line 2: 'closed'"),
        ("flow\nabout 12\n7\n8\n", None, "line 2: 'about 12'"),
        ("flow\n#REF!\n7\n8\n", None, "line 2: '#REF!'"),
        ("flow\nclosed\nclosed\n7\n8\n9\n", None, "line 2: 'closed'"),
        ("Jan -1\nFeb -2\nMar -4\n 7\n", None, "line 4 has 1"),
        (" day        sky\n   1 light rain\n   2        sun\n", "sky", "line 2 has 3"),
        (" day        sky\n   1 light rain\n   2 heavy rain\n", "sky", "line 1 has 2 headings"),
        ("1900,x\n1901,7\n1902,8\n", None, "line 1: 'x'"),
        ("t,n\n1,2.5\n2,3\n3,#DIV/0!\n", None, "line 4: '#DIV/0!'"),
        ("t;n\n1;2.5\n2;3,5\n", None, "line 3: '3,5'"),
        ('t,n\n1,"2\n2,3\n3,4\n', "n", "row 2 opens a quote"),
        ("t,n,n\n1,2,3\n", "n", "more than one column"),
        ("a,b\n1,5\n2,x\n4,6\n", ["b", "a"], "line 3: 'x'"),
        ("a,b\n1,5\n", ["a", 1], "twice"),
        ("1 2\n3 4 5\n6\n", None, "line 1: '1 2'"),
        ("13 14 8\n26 32 27\n36 24\n", None, 'add separator="wrapped"'),
        ("t,x\n1,.\n2,1.5\n3,2\n", None, 'add missing="."'),
        ("t,x\n1,($45.10)\n2,($3.00)\n", None, "Write it as in"),
        ("t,x\n1,3 mm\n2,4 mm\n" + "3,5 mm\n" * 60 + "4,2 cm\n", "x", "'2 cm' is not a number"),
        ("t,n\n", None, "only headings"),
        ("a,b\n" + "3,4\n5,6\n" * 200 + "x,7\n8,9\n", None, 'column="a"  fails: line 402'),
    ],
    ids=lambda value: str(value)[:30],
)
def test_a_faulty_file_is_refused_with_its_line(saved, text, column, message):
    with pytest.raises(ht.InputError, match=message):
        ht.read_observations(saved(text), column)


@pytest.mark.parametrize(
    "given",
    [
        {"separator": "x"},
        {"header": True},
        {"header": 9},
        {"last_line": -1},
        {"column": []},
        {"index": [1, 2]},
    ],
)
def test_a_mistaken_argument_is_named(saved, given):
    with pytest.raises(ht.InputError, match=next(iter(given))):
        ht.read_observations(saved("n\n1\n2\n"), **given)


@pytest.mark.parametrize("path", WRITTEN, ids=lambda path: path.name)
def test_what_r_and_a_spreadsheet_wrote(path):
    name, right = ("sky", SKY) if "sky" in path.name else ("flow", FLOW)
    for column in (None, name):
        if path.name.startswith("calc") and "alone" in path.name:
            assert offered(path, column=column)['empty_lines="missing"'] == plain(right)
        else:
            assert plain(ht.read_observations(path, column)) == plain(right)


@pytest.mark.parametrize(
    "options", [{}, {"index": False}, {"sep": ";", "decimal": ","}, {"sep": "\t"}, {"quoting": 1}]
)
def test_what_pandas_writes(saved, options):
    needs("pandas")
    import pandas as pd

    days = pd.date_range("2027-01-30", periods=5, name="date")
    tables = [pd.Series(FLOW, index, name="flow") for index in (None, days, range(1871, 1876))]
    tables.append(pd.DataFrame({"date": days, "flow": FLOW}))
    if "index" not in options:
        tables += [pd.Series(FLOW), pd.Series(FLOW, days), pd.Series(FLOW, range(1900, 1950, 10))]
    for table in tables:
        assert plain(ht.read_observations(saved(table.to_csv(**options)))) == plain(FLOW)
    assert plain(ht.read_observations(saved(tables[3].to_string()))) == plain(FLOW)


def test_a_workbook_has_numbers_and_dates_of_its_own(tmp_path):
    book = openpyxl.Workbook()
    for row in ([], [None, "t", 'x "y"'], [None, 1, 1.125], [None, 2, 963], [None, 3]):
        book.active.append(row)
    book.save(path := tmp_path / "data.xlsx")
    assert plain(ht.read_observations(path, 'x "y"')) == [1.125, 963, None]
    dated = ht.read_observations(Path(__file__).parent / "tables/calc-flow.xlsx", index="date")
    assert dated.index[0] == np.datetime64("2027-01-01")


def test_the_arguments_that_an_error_suggests_work(saved, tmp_path):
    wrapped = saved("0 14 8\n26 NA 27\n36 24\n")
    assert plain(ht.read_observations(wrapped, separator="wrapped"))[::2] == [0, 8, None, 36]
    gaps = saved("t,x\n1,.\n2,-999.0\n3,-9990\n4,1.5\n")
    assert plain(ht.read_observations(gaps, missing=[".", -999])) == [None, None, -9990, 1.5]
    assert plain(ht.read_observations(saved("#a b\n3 5\n9 4\n"), "b", header=1)) == [5, 4]
    book = openpyxl.Workbook()
    book.active.append(["Notes"])
    second = book.create_sheet("Data")
    for row in (["x"], [5], [3]):
        second.append(row)
    book.save(path := tmp_path / "data.xlsx")
    with pytest.raises(ht.InputError, match='sheet="Data"'):
        ht.read_observations(path, "x")
    assert plain(ht.read_observations(path, "x", sheet="Data")) == [5, 3]
    with pytest.raises(ht.InputError, match="no sheet 'data '"):
        ht.read_observations(path, sheet="data ")


def test_a_workbook_is_read_up_to_its_limit(tmp_path, monkeypatch):
    book = openpyxl.Workbook()
    for row in (["t", "x"], [1, 5], [2, 3]):
        book.active.append(row)
    book.save(path := tmp_path / "data.xlsx")
    monkeypatch.setattr("hmmteach.inputs.delimited.MAX_SHEET_CELLS", 6)
    assert plain(ht.read_observations(path)) == [5, 3]
    monkeypatch.setattr("hmmteach.inputs.delimited.MAX_SHEET_CELLS", 5)
    with pytest.raises(ht.InputError, match="the limit is 5 cells"):
        ht.read_observations(path)


def test_every_line_counts_in_a_long_file(saved):
    start = "t;x\n" + "".join(f"{n};\n" for n in range(100)) + "100;1.120\n" * 100
    assert ht.read_observations(saved(start + "101;0.5\n"), "x")[100] == 1.12
    assert ht.read_observations(saved(start + "101;0,5\n"), "x")[100] == 1120
    with pytest.raises(ht.InputError, match="line 202 has 3"):
        ht.read_observations(saved(start + "101;0;5\n102;3\n"), "x")


def test_several_columns_are_one_sequence(saved):
    rng = np.random.default_rng(0)
    values = (rng.normal(size=(40, 2)) + np.repeat([0, 9], 20)[:, np.newaxis]).round(2)
    values[3, 1] = NAN
    rows = "".join(f"{1900 + n},{b},{a}\n" for n, (a, b) in enumerate(values))
    path = saved("year,b,a\n" + rows)
    observed = ht.read_observations(path, ["a", "b"], index="year")
    np.testing.assert_array_equal(observed.values, values)
    assert observed.features == ("a", "b")
    assert observed.index.tolist() == list(range(1900, 1940))
    assert 'column=["b", "a"]' in offered(path, index="year")
    model = ht.fit(observed, states=2, seed=0).model
    assert model.emission.means.round().tolist() == [[0, 0], [9, 9]]
    assert ht.viterbi(model, observed).observed.index[20] == 1920


def test_a_feature_may_be_words(saved):
    observed = ht.read_observations(
        saved("n,sky,x\n1,sun,1.125\n5,,2.250\n2,fog,\n"), [3, "sky", 1]
    )
    assert observed.features == ("x", "sky", "n")
    assert observed.labels == [(1.125, "sun", 1), (2.25, "?", 5), ("?", "fog", 2)]


def test_an_index_is_kept_beside_words(saved):
    observed = ht.read_observations(saved("day,sky\n1 May,sun\n2 May,\n3 May,fog\n"), index="day")
    assert observed.labels == ["sun", "?", "fog"]
    assert observed.index.tolist() == ["1 May", "2 May", "3 May"]


COUNTS = st.integers(0, 3000)
MEASUREMENTS = st.integers(-99_999, 99_999).flatmap(
    lambda digits: st.sampled_from([digits / 10, digits / 1000])
)
LABELS = {
    "year": lambda n: str(1900 + n),
    "t": lambda n: str(10 * n),
    "date": lambda n: f"{n + 1:02}.01.2027",
    "place": lambda n: ["Oslo", "New York", "Rome, Italy"][n % 3],
}


@settings(max_examples=300, deadline=None)
@given(st.data())
def test_the_right_values_or_a_question_that_offers_them(saved, data):
    def one_of(*options):
        return data.draw(st.sampled_from(options))

    kind = one_of(COUNTS, MEASUREMENTS, st.sampled_from(["sun", "rain", "light rain"]))
    values = [*data.draw(st.lists(kind | st.none(), min_size=1, max_size=6)), data.draw(kind)]
    separator, decimal = one_of(",.", ";,", "\t.", "\t,", " .", "|.")
    label, missing = one_of(None, *LABELS), one_of("NA", "")
    cells = [missing if value is None else str(value).replace(".", decimal) for value in values]
    rows = [[LABELS[label](n), cell] if label else [cell] for n, cell in enumerate(cells)]
    text = io.StringIO()
    text.write(one_of("", "Our own data\n", "Data of 3 May, by hand\n\n"))
    quoting = csv.QUOTE_ALL if separator == " " and not missing else one_of(0, csv.QUOTE_ALL)
    writer = csv.writer(text, delimiter=separator, quoting=quoting)
    writer.writerows([[label, "value"] if label else ["value"], *rows])
    path = saved(text.getvalue())

    given = one_of({}, {"column": "value"})
    try:
        assert plain(ht.read_observations(path, **given)) == values
    except ht.InputError:
        assert values in offered(path, **given).values()


@given(
    st.lists(st.sampled_from([*',;\t "\n\n#', "1", "0", ".", "120", "a", "NA", "é"])).map("".join),
    st.sampled_from([None, "a", 2]),
)
def test_any_text_is_read_or_refused(saved, text, column):
    with suppress(ht.InputError):
        assert len(ht.read_observations(saved(text), column)) > 0


@given(
    st.lists(st.lists(st.text('aé,;" ').map(str.strip), min_size=2, max_size=2), min_size=1),
    st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
)
def test_the_quick_split_agrees_with_the_csv_module(rows, quoting):
    text = io.StringIO()
    csv.writer(text, quoting=quoting, lineterminator="\n").writerows(rows)
    grid = Grid(text.getvalue(), ",")
    for k in range(2):
        assert grid.cells(np.arange(len(rows)) + 1, [k]).split("\n") == [row[k] for row in rows]
