"""Dates in the index: how they are read, and what their order says about the data."""

import numpy as np
import pytest

import hmmteach as ht
from hmmteach import examples as ex
from hmmteach.inputs.dates import check_oldest_first, dates_in_text, note_on_uneven_dates
from hmmteach.views.display import drawn
from tests.needs import needs

DAYS = np.arange("2021-01-01", "2021-04-11", dtype="datetime64[D]")
MONTHS = np.arange("1995-01", "2003-05", dtype="datetime64[M]").tolist()


@pytest.mark.parametrize(
    ("cells", "second"),
    [
        (["01.02.2021", "02.02.2021"], "2021-02-02"),
        (["12/08/2022", "13/08/2022"], "2022-08-13"),
        (["08/12/2022 09:30", "08/13/2022 09:30"], "2022-08-13T09:30"),
        (["Aug 22, 2022", "Aug 23, 2022"], "2022-08-23"),
        (["2023-03-26 01:00:00+01:00", "2023-03-26 03:00:00+02:00"], "2023-03-26T02:00"),
        (["01/02/2021", "01/03/2021"], None),
        (["2021-02-28", "2021-02-30"], None),
        (["1 May", "2 May"], None),
    ],
)
def test_text_is_a_date_only_if_it_can_be_one_date(cells, second):
    dates = dates_in_text(cells)
    assert dates is None if second is None else dates[1] == np.datetime64(second)


@pytest.mark.parametrize(
    ("index", "message"),
    [
        (DAYS[::-1], "run backwards"),
        (np.arange(2020, 1920, -1), "run backwards"),
        (np.array([f"{day:%d/%m/%Y}" for day in DAYS[::-1].tolist()]), "run backwards"),
        *[
            (np.array([f"{month:{form}}" for month in MONTHS[::-1]]), "run backwards")
            for form in ("%b %Y", "%b-%y", "%d/%m/%Y", "month %m of %Y")
        ],
        (np.tile(DAYS[:50], 2), r"\[data\[:50\], data\[50:\]\]"),
    ],
)
def test_dates_that_go_back_are_refused_by_fit_and_forecast(index, message):
    observed = ex.nile.observe(ex.nile_flows, index=index)
    with pytest.raises(ht.InputError, match=message):
        ht.fit(observed, 2)
    with pytest.raises(ht.InputError, match=message):
        ht.forecast(ex.nile, observed)


def test_the_advice_on_order_works():
    backwards = ex.nile.observe(ex.nile_flows[::-1], index=DAYS[::-1])
    assert ht.forecast(ex.nile, backwards[::-1]).mean == ht.forecast(ex.nile, ex.nile_flows).mean
    twice = ex.nile.observe(ex.nile_flows, index=np.tile(DAYS[:50], 2))
    assert len(ht.fit([twice[:50], twice[50:]], 2).data) == 2


def test_other_indexes_may_fall_and_a_clock_may_go_back_an_hour():
    autumn = np.array(["2023-10-29T02:00", "2023-10-29T02:50", "2023-10-29T02:00", "2023-10-29T04"])
    texts = [np.array([f"{day:%b-%d}" for day in DAYS.tolist()]), np.array(["b", "a"])]
    texts += [np.array([f"{month:{form}}" for month in MONTHS]) for form in ("%b-%y", "%m/%d/%Y")]
    for index in (autumn.astype("datetime64[m]"), np.arange(99, 0, -1), *texts):
        assert check_oldest_first(index) is None


def test_a_long_jump_is_noted_but_a_long_weekend_is_not():
    assert not note_on_uneven_dates(np.delete(DAYS, range(10, 14)))
    assert "from 2021-01-10 to 2021-01-16" in note_on_uneven_dates(np.delete(DAYS, range(10, 15)))
    years = [*range(1871, 1914), *range(1924, 1981)]
    notes = ht.fit(ex.nile.observe(ex.nile_flows, index=years), 2, "gaussian").notes
    assert "jump from 1913 to 1924" in notes[0]


def test_a_column_of_years_is_no_feature():
    pd = needs("pandas")
    frame = pd.DataFrame({"year": range(1871, 1971), "flow": ex.nile_flows})
    with pytest.raises(ht.InputError, match="'year' changes by the same amount"):
        ht.fit(frame, 2)
    assert ht.fit(frame.set_index("year"), 2, "gaussian").model.J == 2
    frame.loc[11, "year"] += 1
    assert ht.fit(frame, 2, "gaussian").model.emitter.features == ("year", "flow")


def test_a_run_says_how_much_of_it_was_not_observed():
    assert "not observed" in drawn(ht.viterbi(ex.casino, "66??66").segments[:1])
    assert "not observed" not in drawn(ht.viterbi(ex.casino, "6666").segments)


@pytest.mark.parametrize(("lowest", "is_noted"), [(-999, True), (-998, False)])
def test_a_usual_code_for_a_missing_value_is_noted(lowest, is_noted):
    notes = ht.fit([[*ex.nile_flows, lowest]], 1, "gaussian").notes
    assert any("missing=-999" in note for note in notes) == is_noted


def test_an_index_of_several_columns_has_an_order_too():
    pd = needs("pandas")
    by_month = pd.MultiIndex.from_product([range(2000, 2005), range(1, 13)])
    counts = pd.Series(ex.earthquakes_counts[:60], by_month)
    assert not ht.fit(counts, 1, "poisson").notes
    with pytest.raises(ht.InputError, match="run backwards"):
        ht.forecast(ex.earthquakes, counts[::-1])
    with pytest.raises(ht.InputError, match="at position 100"):
        check_oldest_first(pd.MultiIndex.from_product([["elk 1", "elk 2"], DAYS]))


def test_dates_that_mostly_repeat_are_noted():
    assert "repeat" in note_on_uneven_dates(DAYS.repeat(2))
    assert not note_on_uneven_dates(np.insert(DAYS, 5, DAYS[5]))
