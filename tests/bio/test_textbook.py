"""The examples are those of Durbin et al. (1998), chapter 5, counted by hand."""

import math
from fractions import Fraction as F

import pytest
from hypothesis import given
from hypothesis import strategies as st

import hmmteach as ht
from hmmteach import bio
from hmmteach.bio import textbook

GLOBINS = [
    "VGA--HAGEY",
    "V----NVDEV",
    "VEA--DVAGH",
    "VKG------D",
    "VYS--TYETS",
    "FNA--NIPKH",
    "IAGADNGAGV",
]
ANIMALS = ["AG---C", "A-AG-C", "AG-AA-", "--AAAC", "AG---C"]


def test_the_globins_by_laplaces_rule():
    profile = bio.textbook_profile(GLOBINS)
    assert profile.columns == (0, 1, 2, 5, 6, 7, 8, 9)
    first = profile.emission["M1"]
    assert [first[letter] * 27 for letter in "VIFW"] == [6, 2, 2, 1]
    assert profile.transition["M1"] == {"M2": F(7, 10), "D2": F(2, 10), "I1": F(1, 10)}
    assert profile.paths[1][:5] == ["begin", "M1", "D2", "D3", "M4"]


def test_dna_by_plain_counting():
    profile = bio.textbook_profile(ANIMALS, pseudocount=0, columns=[0, 1, 5])
    assert profile.transition == {
        "begin": {"M1": F(4, 5), "D1": F(1, 5)},
        "M1": {"M2": F(3, 4), "D2": F(1, 4)},
        "D1": {"D2": 1},
        "M2": {"M3": F(2, 3), "I2": F(1, 3)},
        "D2": {"I2": 1},
        "I2": {"M3": F(2, 7), "D3": F(1, 7), "I2": F(4, 7)},
        "M3": {"end": 1},
        "D3": {"end": 1},
    }
    assert profile.emission["I2"] == {"A": F(6, 7), "G": F(1, 7)}
    assert profile.model.states == ("M1", "M2", "I2", "M3")
    assert profile.model.silent == ("begin", "D1", "D2", "D3", "end")
    # AC is M1 D2 I2 D3 with a C that I2 cannot emit, or D1 D2 I2 M3.
    assert ht.likelihood(profile.model, "AC") == F(1, 5) * F(6, 7) * F(2, 7)


def test_the_design_exercise_of_lesson_11():
    profile = bio.textbook_profile(["TA--CG", "TAG-CG", "T----G", "CAGTCA", "TA---G"])
    model = profile.model
    assert (profile.emission["M2"]["A"], profile.transition["M2"]["I2"]) == (F(5, 8), F(3, 7))
    skip = model.transition[model.states.index("M1"), model.states.index("M4")]
    assert skip == F(2, 8) * F(2, 4) * F(3, 5)


def by_every_path(profile, state, rest, total=sum):
    if state in profile.emission:
        emits, rest = profile.emission[state].get(rest[:1], 0), rest[1:]
    else:
        emits = state != "end" or not rest
    onward = profile.transition.get(state, {}).items()
    if not emits or state == "end":
        return emits
    return emits * total(p * by_every_path(profile, to, rest, total) for to, p in onward)


@given(
    st.lists(st.text("XY-", min_size=3, max_size=3), max_size=4),
    st.text("XY", min_size=1, max_size=4),
    st.sampled_from([0, 1, "1/2"]),
)
def test_forward_sums_the_paths_through_the_silent_states_and_viterbi_takes_the_best(
    rows, word, pseudocount
):
    profile = bio.textbook_profile(
        [*rows, "XYX"], pseudocount=pseudocount, alphabet="XY", columns=[0, 2]
    )
    assert ht.likelihood(profile.model, word) == by_every_path(profile, "begin", word)
    if best := by_every_path(profile, "begin", word, max):
        decoding = ht.viterbi(profile.model, word)
        assert decoding.log_probability == pytest.approx(math.log(best))
        assert ht.path_probability(profile.model, word, decoding.route) == best


def test_viterbi_lists_the_delete_states():
    model = bio.textbook_profile(["ACG", "ACG", "A-G"]).model
    assert list(ht.viterbi(model, "AG").route) == ["begin", "M1", "D2", "M3", "end"]


def test_a_long_profile_in_floats_agrees(monkeypatch):
    exact = bio.textbook_profile(GLOBINS).model
    monkeypatch.setattr(textbook, "EXACT_MATCHES", 7)
    floats = bio.textbook_profile(GLOBINS).model
    assert (exact.kind, floats.kind) == ("exact", "float")
    assert ht.likelihood(floats, "VGAHEY") == pytest.approx(ht.likelihood(exact, "VGAHEY"))


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"columns": [6]}, "0 to 5"),
        ({"columns": 3}, "list of numbers"),
        ({"pseudocount": -1}, "0 or more"),
        ({"alphabet": "AG"}, "Row 1: 'C' at position 5"),
    ],
)
def test_bad_options_are_refused(options, cause):
    with pytest.raises(ht.InputError, match=cause):
        bio.textbook_profile(ANIMALS, **options)
