"""Models by label, and as books give them."""

import itertools
import pickle
from fractions import Fraction as F
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import hmmteach as ht
from hmmteach.modelfile import from_toml, to_toml
from tests.needs import needs

splice = ht.examples.splice_site
BY_LABEL = {
    "initial": {"exon": 1},
    "transition": {
        "exon": {"exon": 0.9, "site": 0.1},
        "site": {"intron": 1},
        "intron": {"intron": 0.9},
    },
    "emission": {
        "exon": dict.fromkeys("ACGT", 0.25),
        "intron": {"T": 0.4, "G": 0.1, "C": 0.1, "A": 0.4},
        "site": {"G": 0.95, "A": 0.05},
    },
    "end": {"intron": 0.1},
}


def test_nested_dicts_with_absent_entries():
    assert ht.HMM(**BY_LABEL) == splice
    reordered = ht.HMM(**BY_LABEL, states=["intron", "site", "exon"], symbols="TGCA")
    assert ht.likelihood(reordered, "CAGTA") == ht.likelihood(splice, "CAGTA")


def test_dataframes_are_read_by_label_and_not_by_position():
    pd = needs("pandas")
    frames = {name: pd.DataFrame(BY_LABEL[name]).T for name in ("transition", "emission")}
    model = ht.HMM(pd.Series(BY_LABEL["initial"]), **frames, end=pd.Series(BY_LABEL["end"]))
    assert ht.likelihood(model, "CAGTA") == pytest.approx(float(ht.likelihood(splice, "CAGTA")))
    clinic = ht.examples.clinic.as_floats()
    assert clinic.replace(transition=pd.DataFrame(clinic.transition)) == clinic


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"initial": {"exxon": 1}, "states": splice.states}, "'exxon'.* Is it 'exon'"),
        ({"initial": {"exxon": 1}}, "'exxon' sums to 0"),
        ({"symbols": "ACG"}, "emission, row 'exon' has 'T'"),
        ({"emission": None}, 'emission="states"'),
        ({"initial": None}, "needs initial"),
        ({"prior": {"exon": 1}}, "not both"),
        ({"silent": ["exon"]}, "silent, yet has a row"),
        ({"silent": ["start"]}, "silent has 'start'"),
        ({"unknown": "N"}, "not one of the model's symbols"),
        ({"emission": ht.Poisson}, "Give Poisson its parameters"),
        ({"emission": ht.Poisson([1, 2])}, "the model has 3 that emit: .'exon', 'site'"),
    ],
)
def test_a_slip_is_named(changes, message):
    with pytest.raises(ht.InputError, match=message):
        ht.HMM(**BY_LABEL | changes)


def test_a_silent_row_is_never_sent_to_as_typed():
    with pytest.raises(ht.InputError, match=r"silent=\[0, …\]") as raised:
        ht.HMM([1, 0], [[0, 1], [0, 1]], [[0, 0], [0.5, 0.5]])
    assert "as typed" not in str(raised.value)


@pytest.mark.parametrize("silent_rows", [None, [], [0, 0, 0, 0]])
def test_begin_and_end_states(silent_rows):
    rows = splice.emission.tolist()
    a = [[0, 1, 0, 0, 0], [0, 0.9, 0.1, 0, 0], [0, 0, 0, 1, 0], [0, 0, 0, 0.9, 0.1], [0] * 5]
    model = ht.HMM(
        transition=a,
        emission=rows if silent_rows is None else [silent_rows, *rows, silent_rows],
        states=["begin", *splice.states, "end"],
        symbols="ACGT",
        silent=["begin", "end"],
    )
    assert model.silent == ("begin", "end") and model.folded == splice


@given(st.lists(st.integers(1, 5), min_size=30, max_size=30), st.text("01", min_size=1, max_size=3))
def test_folding_keeps_every_route_through_silent_states(weights, o):
    """States 0 and 1 emit. Silent 2 may lead to silent 3, and 4 is the end."""
    a = np.array([*map(F, weights[:25])]).reshape(5, 5)
    a[2, 2] = a[3, 2] = a[3, 3] = 0
    a, pi = a / a.sum(axis=1, keepdims=True), [F(w, sum(weights[25:])) for w in weights[25:]]
    a[4], b = 0, [[F(1, 3), F(2, 3)], [F(4, 5), F(1, 5)]]

    def onward(row, rest):
        emitted = (row[j] * b[j][int(rest[0])] * onward(a[j], rest[1:]) for j in (0, 1) if rest)
        quiet = (row[s] * onward(a[s], rest) for s in (2, 3) if row[s])
        return sum(itertools.chain(emitted, quiet)) + row[4] * (not rest)

    model = ht.HMM(pi, a, b, silent=[2, 3, 4])
    assert ht.likelihood(model, o) == onward(pi, o)
    assert from_toml(to_toml(model)) == model


def test_a_loop_of_silent_states():
    a = {"d": {"e": 0.5, "x": 0.5}, "e": {"d": 0.5, "y": 0.5}, "x": {"x": 1}, "y": {"y": 1}}
    model = ht.HMM({"d": 1}, a, "states", silent=["d", "e"])
    assert model.initial.tolist() == [F(2, 3), F(1, 3)]
    with pytest.raises(ht.InputError, match="never leaves"):
        ht.HMM({"d": 1}, a | {"d": {"e": 1}, "e": {"d": 1}}, "states", silent=["d", "e"])


def test_a_prior_and_a_plain_chain():
    chain = ht.HMM(
        prior=[1, 0], transition=[[0.9, 0.1], [0.3, 0.7]], emission="states", states="SR"
    )
    assert ht.likelihood(chain, "SSR") == F(9, 10) * F(9, 10) * F(1, 10)
    assert ht.filtered(chain, "??")[-1].tolist() == [F(84, 100), F(16, 100)]


def test_a_file_by_label():
    model = from_toml("""
        silent = ["begin"]
        [transition]
        begin = { quiet = "1/2", active = "50%" }
        quiet = { quiet = 0.9, active = 0.1 }
        active = { quiet = 0.1, active = 0.9 }
        [emission]
        Family = "Poisson"
        rates = [10, "30"]
    """)
    assert model.silent == ("begin",) and model.folded == ht.examples.earthquakes


@pytest.mark.parametrize("model", [ht.examples.nile, ht.from_paths([("AB", "xy")], unknown="*")])
def test_saving_and_pickling_lose_nothing(model):
    assert from_toml(to_toml(model)) == model == pickle.loads(pickle.dumps(model))


@pytest.mark.parametrize("path", sorted((Path(__file__).parents[1] / "released/models").iterdir()))
def test_files_of_the_first_release_open_whole(path):
    assert to_toml(ht.load(path)) == path.read_text()


@pytest.mark.parametrize(
    "key",
    [
        "states",
        "symbols",
        "initial",
        "emission",
        "end",
        "silent",
        "prior",
        "unknown",
        "row_sums",
        "numbers",
    ],
)
@pytest.mark.parametrize(
    "value",
    [
        "2027-01-02",
        "[[[1]]]",
        "{a = {b = {c = 1}}, b = 2}",
        "[{}]",
        "1.5",
        '{family = "poisson", x = 1}',
    ],
)
def test_nonsense_in_a_file_is_refused(key, value):
    fields = {"initial": "[1]", "transition": "[[1]]", "emission": "[[1]]", key: value}
    with pytest.raises(ht.InputError):
        from_toml("\n".join(f"{name} = {text}" for name, text in fields.items()))
