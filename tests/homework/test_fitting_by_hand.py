"""Fitted parameters and densities: what the sheet says, what is accepted, and what is named."""

import numpy as np
import pytest

import hmmteach as ht
from hmmteach.homework import check_table
from hmmteach.views.display import drawn
from tests.homework.fitting_by_hand import CHAIN, FITS, KINDS, Paper, three_figures
from tests.homework.test_problems import dealt, typed

SINGLE, WHOLE = [(1, 1), (5, 0)], [2]
ONE_GAUSSIAN = f"""{CHAIN}model.emission = {{family = "gaussian", means = [50, 56], sds = [5, 6]}}
observations = [52, 41, 55, 64, 61, 48, 60]
path = {["dry"] * 3 + ["wet"] * 4}"""
VALUES = np.array([52, 41, 55]), np.array([64, 61, 48, 60])


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("gaps", [[], SINGLE, WHOLE, SINGLE + WHOLE])
def test_the_sheet_says_what_the_key_assumes_and_honest_students_lose_nothing(kind, gaps):
    paper = Paper(kind, seed=len(gaps), gaps=gaps)
    for part in "cd":
        prompt = paper.exercise.sheet.forms[part].prompt
        assert ("wholly missing" in prompt) == (2 in gaps)
        assert ("its expected value" in prompt) == (len(gaps) > 1 and kind == "full")
        assert ("that have its value" in prompt) == (len(gaps) > 1 and kind != "full")
        assert ("one less" in prompt) == (part == "d")
        assert "Round only at the end" in prompt
    assert all(verdict.correct for verdict in paper.verdicts().values())
    for method in ("distances", "squares"):
        for verdict in paper.verdicts(r=three_figures, method=method).values():
            assert verdict.correct or verdict.needs_person


def test_an_authors_text_keeps_the_assumptions():
    exercise = dealt(ONE_GAUSSIAN.replace("41", '"?"'), f'{FITS[1]}\ntext = "Fit it."')
    assert "one less" in exercise.sheet.forms["a"].prompt
    assert "wholly missing" in exercise.sheet.forms["a"].prompt


def counted(first_mean=None, first_sd=None, ddof=0, **options):
    rows = [[x.mean(), x.std(ddof=ddof)] for x in VALUES]
    rows[0] = [first_mean or rows[0][0], first_sd or rows[0][1]]
    return dealt(ONE_GAUSSIAN, FITS[1], **options).mark("a", typed(a=rows))


def test_a_counted_mean_has_only_the_rounding_of_its_result():
    outcomes = [counted(first_mean=mean).cells[0, 0].outcome for mean in (49.3, 49.7, 50.01)]
    assert outcomes == ["right", "unjudged", "wrong"]
    assert counted(first_mean=50.01, sheet_format=1).correct


def test_a_person_sees_an_sd_only_if_a_rounded_mean_can_explain_it():
    assert counted(first_sd=(2470 - 2430) ** 0.5 + 0.1).needs_person
    far = counted(first_sd=12.3)
    assert (far.credit, far.needs_person) == (0.75, False)


def test_the_other_divisor_costs_marks_only_if_the_sheet_named_one():
    old = counted(ddof=1, sheet_format=1)
    assert (old.mistake, old.needs_person) == ("sample-variance", True)
    assert "did not name the divisor" in old.remarks[0]
    new = Paper("full", seed=1).verdicts(method="n - 1")["d"]
    assert (new.mistake, new.needs_person) == ("sample-variance", False)


@pytest.mark.parametrize(("kind", "seed"), [("mixed", 1022), ("mixed", 1026)])
def test_rounding_that_fits_a_mistake_by_chance_goes_to_a_person(kind, seed):
    verdicts = Paper(kind, seed, WHOLE).verdicts(r=three_figures, method="squares").values()
    assert all(verdict.correct or verdict.needs_person for verdict in verdicts)


def test_an_impossible_covariance_in_a_set_is_named_by_its_state():
    matrices = "[[[4, 1], [1, 4]], [[4, 5], [5, 4]]]"
    emission = f'{{family = "full", means = [[0, 0], [1, 1]], covariances = {matrices}}}'
    with pytest.raises(ht.InputError, match="of the state 'wet' is not positive definite"):
        dealt(f"{CHAIN}model.emission = {emission}\nlength = 2", 'ask = "forward"')


@pytest.mark.parametrize(
    ("kind", "method", "part", "mistake"),
    [
        *[(kind, "n - 1", "d", "sample-variance") for kind in KINDS],
        *[(kind, "old mean", "c", "spread-about-old-mean") for kind in KINDS],
        *[(kind, "exchanged", "c", "sd-for-variance") for kind in KINDS],
        ("full", "no doubt", "c", "missing-conditional-variance"),
    ],
)
def test_mistakes_in_a_spread_are_named(kind, method, part, mistake):
    verdict = Paper(kind, seed=1, gaps=SINGLE + WHOLE).verdicts(method=method)[part]
    assert verdict.mistake == mistake
    assert verdict.credit < 1


@pytest.mark.parametrize(
    ("kind", "mistake"),
    [
        ("full", "missing-covariance"),
        ("full", "one-feature-constant"),
        ("mixed", "first-feature-only"),
        ("mixed", "added-features"),
    ],
)
def test_a_mistake_in_the_densities_is_named_and_charged_once(kind, mistake):
    paper = Paper(kind, seed=1, gaps=[(1, 1), 2])
    has_both = ~np.isnan(paper.x).any(axis=1, keepdims=True)
    b = {
        "missing-covariance": paper.b(correlated=False),
        "one-feature-constant": paper.b() * (2 * np.pi) ** (has_both / 2),
        "first-feature-only": paper.b(combine=lambda factors: factors[0]),
        "added-features": paper.b(combine=sum),
    }[mistake]
    first, *later = paper.verdicts(b).values()
    assert (first.mistake, first.correct, first.needs_person) == (mistake, False, False)
    assert all(verdict.correct for verdict in later)


def test_with_one_feature_too_and_in_any_order_exactly_one_part_is_charged():
    asks = [f'ask = "{ask}"' for ask in ("likelihood", "viterbi", "forward", "backward")]
    exercise = dealt(ONE_GAUSSIAN, *asks)
    mistaken = dealt(ONE_GAUSSIAN.replace("[5, 6]", f"[{5**0.5}, {6**0.5}]"), *asks)
    answers = {part: mistaken.answer(part) for part in "abcd"}
    correct = [exercise.mark(part, typed(**answers)).correct for part in "abcd"]
    assert correct == [True, False, True, True]
    # Where only one part has the mistake, that part pays for it.
    answers = {part: exercise.answer(part) for part in "abc"} | {"d": answers["d"]}
    assert exercise.mark("d", typed(**answers)).mistake == "sd-as-variance"


@pytest.mark.parametrize(("first", "is_near"), [(0.311, True), (0.377, False)])
def test_rounding_is_blamed_only_for_a_near_miss(first, is_near):
    page = drawn(check_table(ht.examples.clinic, "normal", "forward", [[first, 0.04]]))
    assert "No usual mistake fits" in page
    assert ("keep more digits" in page) == is_near


def test_exchanged_stationary_shares_are_named():
    exercise = dealt(ONE_GAUSSIAN, 'ask = "stationary"')
    assert exercise.mark("a", typed(a=[[0.4, 0.6]])).mistake == "exchanged-shares"
    assert exercise.mark("a", typed(a=[[0.6, 0.4]])).correct
