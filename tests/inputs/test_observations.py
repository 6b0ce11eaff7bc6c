"""Observations as people have them: arrays, columns, text and files."""

import numpy as np
import pytest

import hmmteach as ht
from hmmteach.inputs.observations import is_number
from tests.needs import needs

casino, nile = ht.examples.casino, ht.examples.nile
NAN = float("nan")


def test_every_way_to_be_missing():
    pd = needs("pandas")
    for model, (x, y), expected in [(casino, (6, 1), "6?1"), (nile, (900, 1000), "900 ? 1000")]:
        for given in (
            [x, None, y],
            [x, NAN, y],
            np.array([x, NAN, y]),
            np.ma.array([x, x, y], mask=[0, 1, 0]),
            pd.Series([x, None, y], index=[7, 5, 3]),
            pd.Series([x, None, y], dtype="Int64"),
            pd.Series([str(x), None, str(y)], dtype="category"),
            pd.DataFrame({"o": [x, None, y]}),
        ):
            [observed] = model.observe_all(given if not isinstance(given, list) else [given])
            assert " ".join(map(str, observed.labels)) == " ".join(
                expected.split() if " " in expected else expected
            )
            assert ht.log_likelihood(model, given) == ht.log_likelihood(model, expected)


def test_a_mask_holds_in_a_batch():
    batch = np.ma.array([[6, 6], [1, 2]], mask=[[0, 1], [0, 0]])
    assert [o.labels for o in casino.observe_all(batch)] == [["6", "?"], ["1", "2"]]


def test_u_is_t_and_x_is_masked():
    assert ht.examples.gc_content.observe("ACUuX").labels == [*"ACTT?"]


@pytest.mark.parametrize("text", ["1.5 2", "1,5; 2", "1,5 2", "1.5, 2", "1.5,2", "3/2\n2\n"])
def test_typed_numbers(text):
    assert nile.observe(text).labels == [1.5, 2]


@pytest.mark.parametrize(
    ("model", "given", "message"),
    [
        (nile, "1,5", "one number or two"),
        (nile, [1, "two"], "position 1"),
        (nile, [1, np.inf], "Position 1"),
        (nile, np.ones((3, 2)), "one number"),
        (nile, [], "empty"),
        (ht.examples.earthquakes, [1, 2.5], "position 1 .* not a count"),
        (ht.examples.earthquakes, [-1], "not a count"),
    ],
)
def test_bad_numbers(model, given, message):
    with pytest.raises(ht.InputError, match=message):
        ht.posterior(model, given)


def test_known_states_are_evidence():
    o = "6616"
    agreeing = [w for w in ht.enumerate_paths(casino, o) if w.path[1] == "fair"]
    L = sum(w.probability for w in agreeing)
    for known in ({1: "fair"}, {-3: "Fair"}, [None, "fair", None, None], "? fair ? ?"):
        observed = casino.observe(o, known=known)
        assert ht.likelihood(casino, observed) == L
        assert ht.log_likelihood(casino, observed) == pytest.approx(np.log(float(L)))
        assert tuple(ht.viterbi(casino, observed).path) == max(agreeing, key=lambda w: w[1]).path
        loaded = sum(w.probability for w in agreeing if w.path[3] == "loaded") / L
        assert ht.posterior(casino, observed)[3, 1] == pytest.approx(float(loaded))
    for known in ({4: "fair"}, {0: "bent"}, ["fair"]):
        with pytest.raises(ht.InputError, match="known"):
            casino.observe(o, known=known)


def test_knowing_every_state_makes_em_count():
    rolls, dice = ht.examples.casino_rolls, ht.examples.casino_dice
    step = next(ht.em_steps(casino, casino.observe(rolls, known=dice)))
    counted = ht.from_paths([(dice, rolls)]).as_floats()
    np.testing.assert_allclose(step.model.emission, counted.emission)
    np.testing.assert_allclose(step.model.transition, counted.transition)


@pytest.mark.parametrize(
    ("saved", "column"),
    [
        ("year,flow\n1871,1.5\n1872,\n1873,20\n", None),
        ("The Nile\n\nYear;Flow\n1871;1,5\n1872;NA\n\n1873;20\n", None),
        ("flow\n1,5\n?\n20\n", None),
        ('flow\n1.5\n""\n20\n', None),
        ("1.5\nnan\n20", None),
        ("1.5 ? 20", None),
        ("1871 1.5\n1872 ?\n1873 20", None),
        ("date\tflow\n2027-01-01\t1.5\n2027-01-02\t#N/A\n2027-01-05\t20", None),
        ("site,day,note,flow\nA,Mon,dry,1.5\nA,Tue,wet,\nB,Wed,dry,20", None),
        ("rain,Flow \n3,1.5\n9,\n4,20\n", "flow"),
        ("3,1.5\n9,\n4,20\n", 2),
    ],
)
@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_a_column_as_people_save_it(saved, column, encoding, tmp_path):
    (path := tmp_path / "data.csv").write_bytes(saved.encode(encoding))
    np.testing.assert_array_equal(ht.read_observations(path, column), [1.5, NAN, 20])


@pytest.mark.parametrize(
    ("saved", "column"),
    [("day,sky\n1,sun\n2,\n3,light rain\n", None), ("Sky\nsun\nNA\nlight rain\n", "sky")],
)
def test_a_column_of_words(saved, column, tmp_path):
    (path := tmp_path / "data.csv").write_text(saved)
    assert ht.read_observations(path, column) == ["sun", None, "light rain"]


@pytest.mark.parametrize(
    ("saved", "column", "message"),
    [
        ("rain,flow\n3,1.5\n9,2\n", None, "'rain', 'flow'"),
        ("rain,flow\n3,1.5\n9,2\n", "snow", "'rain', 'flow'"),
        ("3,5\n9,2\n", None, "several numbers"),
        ("flow\n1\n2\n3\nx4\n", None, "line 5"),
        ("flow\n4x\n1\n2\n3\n", None, "line 2"),
        ("flow\n1,120\n963\n", None, "could be"),
        ("sky\nsun\nsun\nrain\n", None, "heading"),
        ("", None, "empty"),
    ],
)
def test_a_doubtful_column_is_refused(saved, column, message, tmp_path):
    (path := tmp_path / "data.csv").write_text(saved)
    with pytest.raises(ht.InputError, match=message):
        ht.read_observations(path, column)


@pytest.mark.parametrize(
    "saved",
    [
        ",0\n0,1120.5\n1,1160\n2,963\n",
        "year;flow\n1871;1.120,5\n1872;1.160\n1873;963\n",
        "year;flow\n1871;1 120,5\n1872;1 160\n1873;963\n",
        'year,flow\n1871,"1,120.5"\n1872,"1,160"\n1873,963\n',
        "year,flow\n1871.0,1120.5\n1872.0,1160.0\n1873.0,963.0\n",
        "year,flow\n1871,1120.5\n1872,1160\n1873,963\nTotal,3243.5\nSource: Cobb (1978)\n",
    ],
)
def test_thousands_totals_and_remarks(saved, tmp_path):
    (path := tmp_path / "data.csv").write_text(saved)
    assert ht.read_observations(path).tolist() == [1120.5, 1160, 963]


def test_no_row_or_column_is_taken_for_another(tmp_path):
    (path := tmp_path / "data.csv").write_text("day,sky\nNA,sun\n2,rain\n3,sun\n")
    assert ht.read_observations(path, "sky") == ["sun", "rain", "sun"]
    path.write_text("day,rain\n1,dry\n,rain\n3,dry\n4,dry\n")
    assert ht.read_observations(path) == ["dry", "rain", "dry", "dry"]
    path.write_text("1 120\n2 963\n3 813\n")
    assert ht.read_observations(path).tolist() == [120, 963, 813]
    path.write_text("year,flow\n1871,\n1872,\n1873,\n")
    with pytest.raises(ht.InputError, match="no column holds data"):
        ht.read_observations(path)
    path.write_text("flow\n1.125\n2.250\n")
    assert ht.read_observations(path).tolist() == [1.125, 2.25]


@pytest.mark.parametrize("states", [np.array(3), b"HT"])
def test_states_that_only_look_like_a_list_are_refused(states):
    with pytest.raises(ht.InputError, match="states must be labels in order"):
        ht.HMM([1, 0], [[1, 0], [0, 1]], [[1], [1]], states=states)


def test_an_unclear_number_is_a_number_but_words_from_its_error_are_not():
    assert is_number("1,200")
    assert not is_number("could be")
    assert not is_number("the comma could mark decimals or thousands")
