"""Tables as people really copy them."""

from fractions import Fraction

import pytest
from hypothesis import given
from hypothesis import strategies as st

import hmmteach as ht
from hmmteach import examples as ex
from hmmteach.views.editor.draft import Draft
from hmmteach.views.editor.pasting import paste
from hmmteach.views.editor.review import Review

A = ex.clinic.replace(transition=[[0.75, 0.25], [0.1, 0.9]])
FACES = ex.ice_cream.replace(emission=[[0.5, 0.3, 0.2], [0.1, 0.3, 0.6]])


def pasted(text, place="transition:0:0", model=ex.clinic):
    paste(draft := Draft.of(model, "?"), place, text)
    return draft


def model_after(*arguments):
    review = Review(pasted(*arguments))
    assert not review.problems
    return review.model


@pytest.mark.parametrize(
    "text",
    [
        "0.75\t0.25\n0.1\t0.9",
        "\ufeff0,75\t0,25\r\n\r\n0,1\t0,9\r\n",
        "75%\t25 %\n1/10\t9 / 10\n",
        "0.75,0.25\n0.1,0.9",
        "0.75, 0.25\n.1, .9",
        '"0,75","0,25"\n"0,1","0,9"',
        "sep=;\n0,75;0,25\n;\n0,1;0,9",
        "  0,75   0,25\n  0,1    0,9",
        "3 / 4  1/4\n0.1\u00a00.9",
        "\thealthy\tfever\nhealthy\t0.75\t0.25\nfever\t0.1\t0.9",
        "from/to,FEVER,Healthy\nFever,0.9,0.1\nHealthy,0.25,0.75",
        "healthy fever\nhealthy 0.75 0.25\nfever 0.1 0.9",
        "healthy\tfever\n0.75\t0.25\n0.1\t0.9",
        "fever\t0.1\t0.9\nhealthy\t0.75\t0.25",
        "Transitions\t\n\t\n0.75\t0.25\n0.1\t0.9",
        "Transitions\n0.75,0.25\n0.1,0.9",
        "Table 2 of the notes\n\n0.75 0.25\n0.1 0.9\nSource: the lecture",
        "\t\t\t\n\t0.75\t0.25\t\n\t0.1\t0.9\t",
        "Table 1\t\t\t\n\thealthy\tfever\tTotal\n"
        "healthy\t.75\t.25\t1\nfever\t.1\t.9\t1\nSum\t.85\t1.15\t2",
        "| | healthy | fever |\n|---|:-:|--:|\n| healthy | 0.75 | 0.25 |\n| fever | 0.1 | 0.9 |",
        "healthy,fever,state,remarks\n.75,.25,healthy,seen; good\n.1,.9,fever,",
        "[[0.75, 0.25], [0.1, 0.9]]",
        "A = np.array([[0.75, 0.25],\n       [0.1 , 0.9 ]])",
        "[[0.75 0.25]\n [0.1  0.9 ]]",
        "[0.75 0.25; 0.1 0.9]",
        'transition = [\n    ["3/4", 0.25],\n    [0.1, 0.9],\n]',
        r"\begin{pmatrix} \frac{3}{4} & 0.25 \\ 0.1 & 0.9 \end{pmatrix}",
    ],
)
def test_one_matrix_in_many_forms(text):
    assert model_after(text) == A


@pytest.mark.parametrize(
    "text",
    [
        "\t1\t2\t3\ncold\t.5\t.3\t.2\nhot\t.1\t.3\t.6",
        "state,1,2,3\ncold,.5,.3,.2\nhot,.1,.3,.6",
        "state,3,1,2\ncold,.2,.5,.3\nhot,.6,.1,.3",
        "1 2 3\n.5 .3 .2\n.1 .3 .6",
        "1 2 3\ncold .5 .3 .2\nhot .1 .3 .6",
        "\t1\t2\t3\tsum\ncold\t.5\t.3\t.2\t1\nhot\t.1\t.3\t.6\t1",
        "\tcold\thot\n1\t.5\t.1\n2\t.3\t.3\n3\t.2\t.6",
    ],
)
def test_numbered_symbols_are_headings(text):
    assert model_after(text, "emission:0:0", ex.ice_cream) == FACES


@pytest.mark.parametrize(
    "text", ["0\t1\n1\t0", "\t1\n1\t", "healthy 0 1\nfever 1 0", "[[0,1],[1,0]]"]
)
def test_zeros_and_ones_are_numbers(text):
    assert model_after(text).transition.tolist() == [[0, 1], [1, 0]]


def test_counts_are_numbers():
    for text in ("1 2 3\n4 5 6", "cold 1 2 3\nhot 4 5 6", "wet 1 2 3\ndry 4 5 6"):
        rows = pasted(text, "emission:0:0", ex.ice_cream).tables["emission"]
        assert rows == [["1", "2", "3"], ["4", "5", "6"]]


@pytest.mark.parametrize("text", ["0.2\t0.8", "0,2\n0,8", "fever\t0.8\nhealthy\t0.2", "0.2, 0.8"])
def test_the_start_is_a_row_or_a_column(text):
    assert model_after(text, "initial:0:0").initial[0] == Fraction(1, 5)


def test_a_part_goes_in_at_the_cursor():
    assert pasted("0.5\t0.4", "emission:1:1").tables["emission"][1] == ["0.1", "0.5", "0.4"]


def test_a_whole_table_reshapes_the_model():
    model = model_after("\tx\ty\tz\tEnd\nx\t.5\t.5\t\t\ny\t\t.5\t.5\t\nz\t\t\t.9\t.1")
    assert model.states == ("x", "y", "z") and model.end[2] == Fraction(1, 10)
    assert (model.emission[:2] == ex.clinic.emission).all()
    assert model_after("well .5 .5\nfever .4 .6").initial.tolist() == ex.clinic.initial.tolist()
    assert model_after("1 0 0\n0 1 0\n0 0 1").J == 3
    assert model_after("H,T\n.5,.5\n.9,.1", "emission:0:0").symbols == ("H", "T")
    assert model_after("a\tb\tc\td", "symbols:0").symbols == tuple("abcd")


def test_some_symbols_may_be_numbers():
    model = model_after("1,2,more\n.5,.3,.2\n.1,.3,.6", "emission:0:0", ex.ice_cream)
    assert list(map(str, model.symbols)) == ["1", "2", "more"]


def test_a_mistyped_number_is_flagged_where_it_lands():
    assert len(Review(pasted("0.7x\t0.3x\n0.4\t0.6")).problems) == 2
    assert list(Review(pasted("0.7x\t0.3\n0.4\t0.6")).problems) == ["transition:0:0"]


@pytest.mark.parametrize(
    ("text", "place", "words"),
    [
        ("0,1\n1,0", "transition:0:0", "one number or two"),
        ("0.5 0.5\n1", "transition:0:0", "row 2 has 1 numbers"),
        (".5 .5\n.5 .5", "transition:1:1", "does not fit"),
        (".5 .5\n.5 .5", "initial:0:0", "one row or one column"),
        ("no\tnumbers", "emission:0:0", "no numbers"),
        ("\ta\tb\nc\t1\t0\nd\t0\t1", "transition:0:0", "do not match"),
        ("\n".join(["0 " * 25] * 25), "transition:0:0", "up to 24 states"),
        ("1 " * 100_001, "transition:0:0", "just one table"),
    ],
    ids=lambda value: value[:20],
)
def test_refusals(text, place, words):
    with pytest.raises(ht.InputError, match=words):
        pasted(text, place)


PIECES = [
    "\t",
    "\t",
    "\n",
    "\n",
    " ",
    ",",
    ";",
    '"',
    "[",
    "]",
    "0",
    "1",
    "2",
    ".5",
    "hot",
    "x",
    "end",
]


@given(
    st.lists(st.sampled_from(PIECES), max_size=16).map("".join),
    st.sampled_from(["initial:0:0", "transition:0:0", "emission:0:0", "emission:1:1", "states:1"]),
)
def test_anything_is_placed_or_refused(text, place):
    try:
        draft = pasted(text, place, ex.ice_cream)
    except ht.InputError:
        return
    for name, rows in draft.tables.items():
        down, across = draft.headings(name)
        assert [len(row) for row in rows] == [len(across)] * len(down)


def test_a_matrix_as_r_prints_it():
    model = model_after("     [,1] [,2]\n[1,] 0.75 0.25\n[2,] 0.50 0.50")
    assert model.transition.tolist() == [[0.75, 0.25], [0.5, 0.5]]
