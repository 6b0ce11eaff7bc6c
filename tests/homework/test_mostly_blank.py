"""A later part cannot follow from a table that is mostly blank, or mostly wrong zeros."""

import pytest

from tests.homework.test_problems import dealt, typed

EMISSION = """
[problem.model.emission]
M1 = {A=0.6, C=0.1, G=0.2, T=0.1}
I1 = {A=0.25, C=0.25, G=0.25, T=0.25}
M2 = {A=0.1, C=0.6, G=0.2, T=0.1}
M3 = {A=0.1, C=0.1, G=0.7, T=0.1}
"""
PROFILE = f"""
observations = "AG"
[problem.model]
silent = ["B", "D1", "D2", "D3", "E"]
[problem.model.transition]
B = {{M1=0.7, D1=0.3}}
M1 = {{M2=0.6, I1=0.3, D2=0.1}}
I1 = {{M2=0.5, I1=0.3, D2=0.2}}
D1 = {{M2=0.5, I1=0.2, D2=0.3}}
M2 = {{M3=0.8, D3=0.2}}
D2 = {{M3=0.6, D3=0.4}}
M3 = {{E=1}}
D3 = {{E=1}}
{EMISSION}"""
# Much the same model, with no silent states.
FOLDED = f"""
observations = "AG"
[problem.model]
states = ["M1", "I1", "M2", "M3"]
initial = [0.7, 0.06, 0.15, 0.09]
transition = [[0, 0.3, 0.6, 0.1], [0, 0.3, 0.5, 0.2], [0, 0, 0, 1], [0, 0, 0, 1]]
{EMISSION}"""
NO_ZEROS = FOLDED.replace("[0, 0.3,", "[0.1, 0.2,").replace("[0, 0, 0, 1]", "[0.1, 0.1, 0.1, 0.7]")


def last_part(setting, algorithm, cells, answer, nothing=""):
    """The verdict on the path or L, after a trellis that has only these cells {(n, state): x}."""
    asks = [f"ask = '{algorithm}'"]
    if setting == PROFILE:
        asks.append(f"ask = 'silent-cells'\nof = '{algorithm}'")
    asks.append("ask = 'best-path'" if algorithm == "viterbi" else "ask = 'likelihood'")
    exercise = dealt(setting, *asks)
    states = exercise.sheet.forms["a"].columns
    table = [[cells.get((n, state), nothing) for state in states] for n in (1, 2)]
    last = list(exercise.parts)[-1]
    return exercise.mark(last, typed(a=table, **{last: [[x] for x in answer]}))


THREE_CELLS = {(1, "M1"): 0.42, (2, "I1"): 0.0315, (2, "M2"): 0.0504}
SHORT_CUTS = [
    (PROFILE, "viterbi", {(1, "M1"): 0.42, (2, "M2"): 0.0504}, ["M1", "M2"]),
    (PROFILE, "viterbi", THREE_CELLS, ["M1", "M2"]),
    (PROFILE, "forward", THREE_CELLS, [0.0126]),
    (FOLDED, "viterbi", {(1, "M1"): 0.42, (2, "I1"): 0.0315}, ["M1", "I1"]),
    (FOLDED, "forward", THREE_CELLS, [0.0819]),
    (NO_ZEROS, "viterbi", {(1, "M1"): 0.42, (2, "I1"): 0.021}, ["M1", "I1"]),
    (NO_ZEROS, "forward", {(1, "M1"): 0.42, (2, "I1"): 0.021, (2, "M2"): 0.0504}, [0.0714]),
    (FOLDED, "viterbi", {(1, "M1"): 0.42, (2, "I1"): 0.315}, ["M1", "I1"]),
    (NO_ZEROS, "viterbi", {(1, "M1"): 0.42, (2, "I1"): 0.21}, ["M1", "I1"]),
]


@pytest.mark.parametrize("nothing", ["", "0"])
@pytest.mark.parametrize("paper", SHORT_CUTS)
def test_a_wrong_answer_earns_nothing_from_a_few_cells(paper, nothing):
    assert last_part(*paper, nothing).credit == 0


@pytest.mark.parametrize("nothing", ["", "0"])
@pytest.mark.parametrize(
    ("setting", "last_cells"), [(PROFILE, [0.0054, 0.0176]), (FOLDED, [0.009, 0.0294])]
)
def test_one_slip_carries_where_only_true_zeros_are_left_out(setting, last_cells, nothing):
    cells = {(1, "M1"): 0.42, (1, "I1"): 0.015, (1, "M2"): 0.015, (1, "M3"): last_cells[0]}
    cells |= {(2, "I1"): 0.315, (2, "M2"): 0.0504, (2, "M3"): last_cells[1]}  # I1 is 0.0315
    verdict = last_part(setting, "viterbi", cells, ["M1", "I1"], nothing)
    assert (verdict.credit, verdict.needs_person) == (1, False)
