"""Data, families and tables in the shapes in which people hold them: read rightly, or refused."""

import dataclasses
import math
from decimal import Decimal

import numpy as np
import pytest

import hmmteach as ht
from tests.needs import needs

PI, A = [0.6, 0.4], [[0.9, 0.1], [0.2, 0.8]]
levels = ht.HMM(PI, A, ht.Gaussian([0, 5], [1, 2]))
weather = ht.HMM(PI, A, [[0.7, 0.3], [0.1, 0.9]], states=["hot", "cold"], symbols=["walk", "shop"])
WAITS = [4.0, 7.5, 3.1, 9.0, 0.1, 0.3, 0.2, 0.1, 0.4, 6.0, 5.5]


def rates_of(x, gamma):
    return gamma.sum(axis=0) / (gamma * x).sum(axis=0)


class Wait(ht.Family):
    def log_density(self, x):
        return np.log(self.rates) - self.rates * x

    def fit(self, x, gamma):
        return Wait(rates=rates_of(x, gamma))


@dataclasses.dataclass(frozen=True)
class FrozenWait(Wait):
    rates: list

    def fit(self, x, gamma):
        return FrozenWait(rates_of(x, gamma))


class RenamedWait(Wait):
    def __init__(self, per_hour):
        self.rates = per_hour


class ChangingWait(Wait):
    def fit(self, x, gamma):
        self.rates[:] = rates_of(x, gamma)
        return self


@pytest.mark.parametrize(
    "family", [FrozenWait([0.1, 2]), RenamedWait([0.1, 2]), ChangingWait(rates=[0.1, 2])]
)
def test_a_family_may_be_written_in_any_usual_way(family, tmp_path):
    model, plain = ht.HMM(PI, A, family), ht.HMM(PI, A, Wait(rates=[0.1, 2]))
    for train in (lambda m: ht.baum_welch(m, WAITS, 5), lambda m: ht.fit(WAITS, 2, m.emission)):
        np.testing.assert_allclose(
            train(model).model.emission.rates, train(plain).model.emission.rates
        )
    assert family.rates.tolist() == [0.1, 2]
    ht.save(model, tmp_path / "waits.toml")
    assert {ht.load(tmp_path / "waits.toml")} == {model}


def test_a_family_cannot_change_under_its_model():
    with pytest.raises(AttributeError, match="cannot be changed"):
        levels.emission.means = np.array([1.0, 2.0])


def test_parameters_by_label_go_to_their_states():
    pd = needs("pandas")
    for means in ({"cold": 3, "hot": 30}, pd.Series({"cold": 3, "hot": 30})):
        family = weather.replace(emission=ht.Gaussian(means, {"hot": 1, "cold": 2})).emission
        assert family == ht.Gaussian([30, 3], [1, 2])
    table = pd.DataFrame(A, index=range(1, 3), columns=range(1, 3))
    assert ht.HMM(PI, table, table).symbols == (1, 2)


def test_lists_among_labels_in_two_orders_are_refused():
    tables = {"b": 0.4, "a": 0.6}, {"a": A[0], "b": A[1]}, "states"
    with pytest.raises(ht.InputError, match="two orders"):
        ht.HMM(*tables)
    assert ht.HMM(*tables, states="ab") == ht.HMM(PI, A, "states", states="ab")


def test_replace_goes_between_a_table_and_a_family():
    counts = weather.replace(emission=ht.Poisson([1, 8]))
    rows = {"hot": {"walk": 0.7, "shop": 0.3}, "cold": {"walk": 0.1, "shop": 0.9}}
    assert counts.replace(emission=rows) == weather.as_floats()
    assert weather.replace(prior=[1, 0]).initial.tolist() == weather.transition[0].tolist()


def test_known_states_go_by_name_in_another_model():
    swapped, observed = weather.replace(states=["cold", "hot"]), weather.observe("walk", ["hot"])
    assert ht.log_likelihood(swapped, observed) == pytest.approx(math.log(0.4 * 0.1))
    assert ht.log_likelihood_each(swapped, [observed] * 2) == pytest.approx([math.log(0.04)] * 2)


def test_a_far_outlier_leaves_its_neighbours_their_digits():
    certain = levels.observe([0, None, 1], known={1: 1})  # only the wide state explains it
    for function in (ht.smoothed, ht.posterior, ht.filtered, ht.smoothed_pairs):
        np.testing.assert_allclose(function(levels, [0, 1e20, 1]), function(levels, certain))
    with pytest.raises(ht.InputError, match=r"position 1 .* outlier"):
        ht.backtrack(ht.viterbi_steps(levels, [0, 1e20, 1]))


def test_a_far_outlier_does_not_widen_the_other_states():
    rng = np.random.default_rng(0)
    low, high = rng.normal(0, 1, 60), rng.normal(20, 2, 60)
    family = ht.fit([np.r_[1e20, low, high]], 3).model.emission
    np.testing.assert_allclose(family.means, [low.mean(), high.mean(), 1e20], rtol=1e-6)
    np.testing.assert_allclose(family.sds[:2], [low.std(), high.std()], rtol=1e-6)


def test_a_density_too_large_for_a_float():
    L = ht.likelihood(ht.HMM([1], [[1]], ht.Gaussian([0], [1e-5])), [0] * 200)
    assert isinstance(L, Decimal)
    assert float(L.ln()) == pytest.approx(-200 * math.log(1e-5 * math.sqrt(2 * math.pi)))


@pytest.mark.parametrize("count", [0, 7, 10_000, 10_001, 10**9, 10**15])
def test_large_counts_keep_their_digits(count):
    import mpmath

    rates = [1e-9, count + 1, count + 3 * count**0.5 + 2]
    with mpmath.workdps(50):
        right = [float(count * mpmath.log(r) - r - mpmath.loggamma(count + 1)) for r in rates]
    logs = ht.Poisson(rates).log_table(np.array([count], float))[0]
    np.testing.assert_allclose(logs, right, rtol=1e-8)


def test_empty_places_and_pandas_na_are_missing():
    pd = needs("pandas")
    for given in ("1,,3", "1;;3", [1, pd.NA, 3]):
        assert levels.observe(given).labels == [1, "?", 3]
    assert weather.observe(["walk", pd.NA]).labels == ["walk", "?"]
    with pytest.raises(ht.InputError, match="datetime"):
        levels.observe(pd.Series(pd.date_range("2020", periods=3)))


@pytest.mark.parametrize(
    ("data", "symbols", "length"),
    [
        (["ACGT", "ACGT", "GGTA"], "A C G T", 12),
        ("acgtACGTNN", "A C G T", 8),
        ("hot,cold,hot", "cold hot", 3),
        (["hot", "cold ", "cold", None], "cold hot", 3),
        (list("abba"), "a b", 4),
        (["16" * 20, "61" * 20], "1 6", 80),
        (["the dog", "a dog"], "a dog the", 4),
        ([[1.5], [2.5], [0.5]], "", 3),
        (["1.5", "2,5", "NA"], "", 2),
        ([3.5], "", 1),
    ],
)
def test_what_fit_takes_the_data_for(data, symbols, length):
    result = ht.fit(data, 1)
    assert (list(result.model.symbols), result.length) == (symbols.split(), length)


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (["1.5", "2.5", "x"], "position 2"),
        ([1.5, np.inf], "Position 1"),
        (["hot", "cold", "mild"], "one sequence or 3"),
        (np.ones((50, 2)), "2 features"),
        ({"12": [1, 2]}, "values"),
        ("flows.csv", "read_observations"),
    ],
)
def test_what_fit_will_not_guess(data, message):
    with pytest.raises(ht.InputError, match=message):
        ht.fit(data, 2)


def test_fit_keeps_known_states():
    data = levels.replace(states=["high", "low"]).observe([0, 0.1, 0.3, 5, 6, 7], {0: "low"})
    model = ht.fit([data], 2).model
    assert model.states == ("high", "low")
    assert model.emission.means == pytest.approx([6, 0.4 / 3], abs=1e-3)


def test_fit_finds_what_its_sample_might_miss():
    rng = np.random.default_rng(0)
    x = rng.normal(np.repeat([0, 4], 30_000))
    x[20_230:20_260] += 30
    assert ht.fit([x], 3).model.emission.means == pytest.approx([0, 4, 30], abs=0.5)
    letters = "ab" * 10_110 + "c" + "b" * 30_000
    assert ht.log_likelihood(ht.fit(letters, 2, starts=4).model, letters) > 20_300 * math.log(0.5)


def test_a_held_out_count_is_never_impossible():
    assert ht.compare_states([0] * 30 + [1, 2], [1], "poisson").candidates[0].held_out > -20


def test_tagged_text_as_people_hold_it():
    right = ht.from_paths([(["D", "N", "V"], ["the", "dog", "barks"])], unknown="<unk>")
    for given in (
        [[("the", "D"), ("dog", "N"), ("barks", "V")]],
        ("D N V", "the dog barks"),
        (["D", "N", "V"], ["the", "dog", "barks"]),
        [("D,N,V", "the,dog,barks")],
    ):
        assert ht.from_paths(given, unknown="<unk>") == right
    assert right.observe("the 1,000 , dog").labels == ["the", "<unk>", "<unk>", "dog"]
    assert len(right.observe_all(["the", "fox"])) == 1
    assert ht.from_paths([("FL", "16")], unknown="other").observe("162").labels[1:] == [
        "6",
        "other",
    ]
    with pytest.raises(ht.InputError, match="could be two"):
        ht.from_paths([[("dogs", "N"), ("bark", "V")]])
    with pytest.raises(ht.InputError, match="path first"):
        ht.from_paths([([f"word{n}" for n in range(60)], ["N", "V"] * 30)])


@pytest.mark.parametrize("unit", [1e-170, 1e-9, 1e90])
def test_the_unit_plays_no_part(unit):
    x = np.array([0.1, 0.4, -0.3, 9, 11, 10.5])
    result = ht.fit([x * unit], 2, "gaussian")
    np.testing.assert_allclose(result.model.emission.sds / unit, [x[:3].std(), x[3:].std()])
    assert not result.notes


def test_viterbi_training_reports_a_collapse():
    assert "collapsed onto the value 5" in ht.viterbi_training(levels, [0, 0.1, 5, 0.3]).notes[0]


@pytest.mark.parametrize("emission", [None, "categorical", "poisson"])
def test_a_fit_keeps_the_index_of_each_column(emission):
    pd = needs("pandas")
    counts = pd.Series([1, 0, 1, 9, 8, 9, 0, 1], index=range(1900, 1908))
    for given in (counts, [counts], counts.to_frame(), [counts.reset_index(drop=True), counts]):
        assert list(ht.fit(given, 2, emission).data[-1].index) == list(counts.index)
