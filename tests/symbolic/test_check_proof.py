import re

import pytest

from hmmteach import InputError
from hmmteach.symbolic import channel, check_proof, proposition
from hmmteach.symbolic.proofs.propositions import FLAWED, PROPOSITIONS, stated_proposition
from hmmteach.symbolic.verdicts import read_claim


@pytest.mark.parametrize("number", PROPOSITIONS)
def test_each_proof_proves_its_proposition_and_gives_every_reason(number):
    proof = proposition(number)
    assert proof.holds and proof.conclusion == read_claim(*PROPOSITIONS[number][:2])
    assert proof.justified is True and proof.expansion.agrees
    assert all(step.verdict.expansion.cases for step in proof.steps)
    assert all(step.verdict.expansion.agrees for step in proof.steps)


@pytest.mark.parametrize("number", PROPOSITIONS)
def test_spoiling_any_line_of_a_proof_is_caught_at_that_line(number):
    _, where, text = stated_proposition(number)
    starts = [match.end() for match in re.finditer(r"^ *= ", text, re.MULTILINE)]
    for line, start in enumerate(starts, start=2):
        spoilt = text[:start] + "P(Y[N] | Y[0]) " + text[start:]
        assert check_proof(spoilt, where).first_wrong.line == line


def test_the_first_proof_breaks_where_it_uses_its_range():
    assert check_proof(stated_proposition(1).proof, "0 <= m < n <= N").first_wrong.line == 6


def test_the_flawed_proof_has_exactly_one_wrong_line():
    proof = check_proof(FLAWED.proof, FLAWED.where)
    assert [step.line for step in proof.steps if not step.justified] == [6]
    assert proof.holds is False and proof.conclusion == read_claim(FLAWED.claim, FLAWED.where)


@pytest.mark.parametrize("text", [channel.PREDICTION_PROOF, channel.FILTER_PROOF])
def test_the_channels_proofs(text):
    assert check_proof(text, may_use=["d-separation"]).justified


@pytest.mark.parametrize(
    "text",
    [
        "P(X_n, Y_n)\n= P(X_n) P(Y_n | X_n)  # chain\n= P(Y_n) P(X_n | Y_n)",
        "\r\nP(X_n, Y_n) =\r\n\r\nP(X_n) P(Y_n | X_n) =  # chain\r\nP(Y_n) P(X_n | Y_n)\r\n",
        "P(X_n, Y_n) =\n= P(X_n) ·\n· P(Y_n | X_n)\n# chain\n= P(Y_n) P(X_n | Y_n)",
        "P(X_n, Y_n) &= P(X_n) P(Y_n | X_n) \\\\ # chain\n&= P(Y_n) P(X_n | Y_n)",
        "P(X_n, Y_n) = P(X_n) P(Y_n | X_n) # chain\nP(X_n) P(Y_n | X_n) = P(Y_n) P(X_n | Y_n)",
    ],
)
def test_ways_to_lay_out_a_proof(text):
    proof = check_proof(text)
    assert [step.reason for step in proof.steps] == ["chain", ""]
    assert proof.holds and proof.conclusion == read_claim("P(X_n, Y_n) = P(Y_n) P(X_n | Y_n)")


@pytest.mark.parametrize("between", ["\n  ", "\n", " ...\n", "\n\n", " # chain rule\n"])
def test_a_line_may_be_broken_between_two_factors(between):
    proof = check_proof(f"P(X_n, Y_n)\n= P(X_n){between}P(Y_n | X_n) # chain rule")
    assert proof.justified and len(proof.steps) == 1


def test_dots_at_the_end_of_a_line_may_be_those_of_a_product():
    text = "P(Y[0..n] | X[0..n])\n= P(Y_0 | X_0) ...\n  P(Y_n | X_n) # property III"
    assert check_proof(text).justified


def test_a_step_is_not_called_false_on_a_guess_at_the_layout():
    guessed = check_proof("P(X_n, Y_n)\n= P(X_n)\n  P(Y_n) # chain rule")
    assert guessed.holds is None and not guessed.justified and "Line 3" in guessed.doubt
    plain = check_proof("P(X_n, Y_n)\n= P(X_n)\n  * P(Y_n) # chain rule")
    assert plain.holds is False and not plain.doubt


def test_a_gap_stays_one_unless_the_lines_around_it_join():
    text = "P(X_0, X_1)\n= P(X_0) P(X_1 | X_0) # chain rule\n...\n= P(X_1) P(X_0 | X_1) # {}"
    assert check_proof(text.format("Bayes")).justified
    assert not check_proof(text.format("Markov")).justified


def test_lines_are_numbered_as_they_were_typed():
    proof = check_proof("""
        P(X_n, Y_n)
        # chain rule

        = P(X_n)
          * P(Y_n | X_n)
        = P(Y_n)""")
    assert [(step.start, step.line) for step in proof.steps] == [(1, 4), (4, 6)]


def test_each_part_of_a_line_that_runs_on_may_have_its_reason():
    assert check_proof("""
        P(X_1 | X_0, Y_0) P(Y_1 | X_0, X_1)
        = P(X_1 | X_0)  # property I
          * P(Y_1 | X_1)  # property III""").justified


def test_true_equations_that_do_not_join_up_conclude_nothing():
    proof = check_proof("P(X_0) = P(X_0)\nP(Y_0) = P(Y_0)")
    assert proof.holds and proof.conclusion is None


def test_a_range_on_one_line_is_for_that_line_alone():
    markov = "P(Y[n+1] | Y[0..n]) = P(Y[n+1] | Y[n])"
    assert check_proof(f"{markov} for n = 0\n{markov}").first_wrong.line == 2
    chain = "P(Y[n+1] | Y[0..n])\n= P(Y[n+1] | Y[n])\n= P(Y[n+1] | Y[n]) for n = 0"
    assert check_proof(chain).first_wrong.line == 2
    assert check_proof("P(Y[n+1] | Y[0..n]) for n = 0\n= P(Y[n+1] | Y[n])").holds


def test_what_goes_without_saying_on_one_line_does_not_narrow_another():
    text = "P(X[n-1]) = P(X[n-1])\nP(X[n+1] | X[1..n]) = P(X[n+1] | X[n])"
    assert check_proof(text).first_wrong.line == 2


def test_a_step_that_is_not_settled_leaves_the_proof_unsettled():
    assert check_proof("2 P(X_0)\n= P(X_0) + P(X_0)").holds is None


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("", "at least one ="),
        ("P(X_0)", "at least one ="),
        ("= P(X_0)", "Line 1"),
        ("P(X_0)\nP(Z_0)", "Line 1"),
        ("P(X_0)\n= P(X_0)\n= P(Z_0)", "Line 3. At character"),
        ("P(X_0)" + "\n= P(X_0)" * 41, "40 steps"),
        ("P(X_0)" + "\n* P(X_0)" * 3_000, "limit is 20,000"),
    ],
)
def test_a_proof_that_cannot_be_read(text, words):
    with pytest.raises(InputError, match=words):
        check_proof(text)


def test_there_are_six_propositions():
    with pytest.raises(InputError, match="1 to 6"):
        proposition(7)
