import copy
import math
import pickle
import subprocess
import sys
from collections import Counter
from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import hmmteach as ht
from hmmteach.inputs.numbers import exact, simplest_fraction
from hmmteach.inputs.observations import observe
from tests.strategies import models

casino, clinic = ht.examples.casino, ht.examples.clinic


@pytest.mark.parametrize("typed", [0.7, "0.7", "0,7", "7/10", " 70 % ", "7e-1", ".7", "1.4 / 2"])
def test_ways_to_type_a_number(typed):
    assert exact(typed) == Fraction(7, 10)


@given(st.fractions(0, 1, max_denominator=10**7))
def test_a_float_gives_back_its_simple_fraction(fraction):
    assert simplest_fraction(float(fraction)) == fraction


@given(st.floats(0, 1))
def test_the_simplest_fraction_rounds_to_its_float(value):
    assert float(simplest_fraction(value)) == value


def test_the_kind_of_number_follows_what_was_given():
    assert ht.HMM([1], [[1]], [[1 / 6] * 6]).emission[0, 0] == Fraction(1, 6)
    assert ht.HMM([1], [[1]], [[0.7, 0.2, 0.1]]).kind == "exact"
    assert ht.HMM([1], [[1]], np.full((1, 7), 1 / 7, np.float32)).kind == "float"


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (
            {"emission": [[0.333] * 3] * 2},
            r"emission row 'healthy' sums to 0.999.*normalise.*as typed",
        ),
        ({"transition": [[0.7, 0.4], [0.3, 0.6]]}, "transposed"),
        ({"emission": [[0.5, 0.1], [0.4, 0.3], [0.1, 0.6]]}, "transposed"),
        ({"emission": [[0.5, 0.4, 0.1], [0.4, 0.6]]}, "row 2 has 2 entries"),
        ({"initial": [1.5, -0.5]}, "initial, state 'healthy' is 3/2"),
        ({"initial": np.array([math.nan, 1])}, "between 0 and 1"),
        ({"initial": ["half", 0.5]}, "'half' is not a number"),
        ({"initial": ["1e999999999", "1/0"]}, "is not a number"),
        ({"initial": ["1½", "½"], "row_sums": "normalise"}, "'1½' is not a number"),
        ({"initial": ["1,200", "7"], "row_sums": "normalise"}, "could be 1.200 or 1200"),
        ({"initial": []}, "must be a list"),
        ({"initial": [0, 0], "row_sums": "normalise"}, "cannot be normalised"),
        ({"end": [0.1, 0.1]}, "with its end entry"),
        ({"states": ["ill", "ill"]}, "'ill' more than once"),
        ({"states": {"a", "b"}}, "in order"),
        ({"symbols": range(60_001)}, "the limit is 60,000"),
    ],
)
def test_a_bad_model_is_explained(change, message):
    with pytest.raises(ht.InputError, match=message):
        clinic.replace(**change)


def test_both_ways_out_of_a_rounded_row():
    rows = [[0.333] * 3] * 2
    assert clinic.replace(emission=rows, row_sums="normalise").emission[0, 0] == Fraction(1, 3)
    as_typed = clinic.replace(emission=rows, row_sums="as typed")
    assert ht.likelihood(as_typed, "cold cold") == Fraction(333, 1000) ** 2


def test_a_model_cannot_be_changed():
    initial = np.array([0.5, 0.5])
    model = casino.replace(initial=initial)
    initial[0] = 9
    before = copy.deepcopy(model)
    ht.baum_welch(model, ["6616"], 2)
    assert model == before == pickle.loads(pickle.dumps(model)) == casino.as_floats()
    with pytest.raises(AttributeError):
        model.initial = initial
    for array in (
        before.transition,
        next(ht.forward_steps(casino, "6")).values,
        ht.viterbi(model, "6").path,
    ):
        with pytest.raises(ValueError, match="read-only"):
            array[0] = 0


@pytest.mark.parametrize(
    "given",
    [
        "6616",
        "6 6, 1;6\r\n",
        [6, 6, 1, 6],
        tuple("6616"),
        np.array([6, 6, 1, 6]),
        np.array([[6.0], [6], [1], [6]]),
    ],
)
def test_ways_to_give_observations(given):
    assert observe(casino.symbols, given).labels == list("6616")


def test_words_case_and_uncertain_bases():
    assert observe(("no rain", "rain"), "No rain rain, no rain").values.tolist() == [0, 1, 0]
    assert observe(tuple("ACGT"), "acgtNNRY").labels == list("ACGT????")
    assert observe(tuple("Aa"), "aA").values.tolist() == [1, 0]


@pytest.mark.parametrize("given", ["660", [6, 6, 0], [6, 6, -1], np.array([6, 6, -1]), [6, 6, [1]]])
def test_symbols_are_labels_not_indices(given):
    with pytest.raises(ht.InputError, match=r"position 2 .* 1, 2, 3, 4, 5, 6"):
        ht.log_likelihood(casino, given)


def test_one_sequence_or_several():
    def lengths(model, sequences):
        return list(map(len, model.observe_all(sequences)))

    assert lengths(casino, "6616") == lengths(casino, [6, 6, 1, 6]) == [4]
    assert lengths(casino, ["661", "6"]) == lengths(casino, [[6, 6, 1], [6]]) == [3, 1]
    assert lengths(clinic, ["cold", "dizzy"]) == [2]
    for sequences, message in (
        (["6", "1"], "one sequence or 2"),
        ([], "empty"),
        (["66", "67"], "Sequence 1"),
    ):
        with pytest.raises(ht.InputError, match=message):
            lengths(casino, sequences)


@given(models())
def test_a_file_loses_nothing(tmp_path_factory, model):
    path = tmp_path_factory.getbasetemp() / "model.toml"
    awkward = ['"quoted" \\ ß', 7, "two\nlines"][: model.J]
    for variant in (model, model.as_floats(), model.replace(states=awkward, row_sums="as typed")):
        ht.save(variant, path, overwrite=True)
        assert (ht.load(path), ht.load(path).row_sums) == (variant, variant.row_sums)


def test_format_1_as_people_write_it(tmp_path):
    path = tmp_path / "clinic.toml"
    text = """format = 1
        States = ["healthy", "fever"]
        symbols = ["normal", "cold", "dizzy"]

        initial = ["3/5", "0,4"]
        transition = [["70%", "30%"], [0.4, 0.6]]
        emission = [[0.5, 0.4, 0.1], [0.1, 0.3, 0.6]]"""
    path.write_text(text, encoding="utf-8-sig", newline="\r\n")
    assert ht.load(path) == clinic
    with pytest.raises(ht.InputError, match="already exists"):
        ht.save(casino, path)
    faults = {
        "format = 2": "newer",
        "strat = 1": "unknown field `strat`",
        "end = [1/6]": "line 1.*quotes",
    }
    for line, message in faults.items():
        path.write_text(text.replace("format = 1", line), encoding="utf-8")
        with pytest.raises(ht.InputError, match=f"clinic.toml: .*{message}"):
            ht.load(path)


def test_samples_follow_the_model():
    model = ht.examples.splice_site
    samples = [ht.sample(model, seed=seed) for seed in range(1500)]
    assert samples[0] == ht.sample(model, seed=0) != samples[1]
    pairs = [(sample.path, sample.observations) for sample in samples]
    counted = ht.from_paths(pairs, states=model.states, symbols=model.symbols, end=True)
    for name, table in model.as_floats().parameters.items():
        assert counted.as_floats().parameters[name] == pytest.approx(table, abs=0.02)
    assert Counter(ht.sample(casino, 9, seed=1).path).total() == 9


def test_importing_loads_nothing_heavy():
    script = (
        "import sys, hmmteach as ht; ht.viterbi(ht.examples.casino, '6616'); print(*sys.modules)"
    )
    loaded = subprocess.run(
        [sys.executable, "-c", script], capture_output=True, text=True, check=True
    )
    assert not {"sympy", "numba", "matplotlib", "ipywidgets", "tqdm"} & set(loaded.stdout.split())


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: ht.log_likelihood(casino, {"1", "6"}), "string or a list"),
        (lambda: ht.log_likelihood(casino, "1, 2, 11"), "'11' at position 2"),
        (lambda: ht.likelihood(casino, "6" * 2001), "as_floats"),
        (lambda: ht.sample(casino, 2.5), "whole number"),
        (lambda: ht.HMM([1], [[1]], [[Fraction(1, 10**400), 1]]).as_floats(), "too small"),
        (lambda: ht.enumerate_paths(casino, "6" * 21), r"2\^21 paths"),
    ],
)
def test_what_cannot_be_answered_rightly_is_refused(call, message):
    with pytest.raises(ht.InputError, match=message):
        call()


def test_save_says_which_argument_comes_first():
    with pytest.raises(ht.InputError, match="the model first"):
        ht.save("casino.toml", ht.examples.casino)
