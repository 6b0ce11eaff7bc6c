"""The forward recursion as students write it: what earns marks, and what a person must see."""

import itertools

import pytest

from hmmteach.homework.questions.case import Case
from hmmteach.homework.questions.proofs import ProofQuestion
from hmmteach.views.homework.feedback import feedback

LEFT, RIGHT = "alpha_{n+1}(j)", "b_j(o_{n+1}) sum_i alpha_n(i) a_ij"
SUMMED = "sum_i P(Y[0..n+1], X_n=i, X_{n+1}=j)"
EMITTED = "P(Y_{n+1} | X_{n+1}=j, X_n=i, Y[0..n])"
CHAINED = f"sum_i alpha_n(i) P(X_{{n+1}}=j | X_n=i, Y[0..n]) {EMITTED}"
MOVED = f"sum_i alpha_n(i) a_ij {EMITTED}"
START = f"{LEFT}\n= {SUMMED} # sum rule\n= {CHAINED} # product rule\n"
SOLUTION = f"{START}= {MOVED} # Markov property\n= {RIGHT} # output independence"
QUESTION = ProofQuestion(claim=f"{LEFT} = {RIGHT}", proof=SOLUTION)


def marked(text, question=QUESTION):
    return question.check(Case(), [[text]])


def result(text):
    verdict = marked(text)
    return verdict.credit, verdict.needs_person


@pytest.mark.parametrize(
    "reason", ["Markov assumptions", "Markov property", "Markov", "By independence"]
)
def test_a_name_for_both_assumptions_serves_in_one_line_or_in_two(reason):
    assert result(f"{START}= {RIGHT} # {reason}") == (1, False)
    assert result(f"{START}= {MOVED} # {reason}\n= {RIGHT} # {reason}") == (1, False)


@pytest.mark.parametrize(
    ("reason", "words"),
    [
        ("output independence", "also uses the Markov property"),
        ("property I", "also uses output independence"),
        ("d-separation", "may not use d-separation"),
        ("Definition", "names a definition"),
        ("property II", "names property II"),
        ("the observations are all independent", "not understood"),
        ("the states are independent of each other", "not understood"),
        ("the observations are a Markov chain", "not understood"),
    ],
)
def test_a_good_step_whose_reason_does_not_fit_goes_to_a_person_with_one_message(reason, words):
    verdict = marked(f"{START}= {RIGHT} # {reason}")
    assert (verdict.credit, verdict.needs_person) == (3 / 4, True)
    [remark] = verdict.remarks
    assert words in remark and "more steps" not in remark and not verdict.wrong


def test_a_person_decides_what_a_wrong_or_missing_reason_costs():
    assert result(f"{START}= {RIGHT} # chain rule") == (3 / 4, True)
    assert result(f"{START}= {RIGHT}") == (3 / 4, True)
    assert result(f"{START}= {MOVED} # Markov property") == (3 / 4, False)


def test_a_remark_is_not_called_correct():
    verdict = marked(f"{START}= {RIGHT} # Markov: the observations are all independent")
    assert verdict.credit == 1 and "your remarks were not" in verdict.remarks[0]


def test_a_sum_that_is_written_out_at_once_needs_both_names():
    text = f"{LEFT}\n= {CHAINED} # {{}}\n= {RIGHT} # Markov"
    assert result(text.replace("{}", "total probability and Bayes")) == (1, False)
    for reason in ("total probability", "conditioning"):
        assert result(text.replace("{}", reason)) == (3 / 4, True)


def test_bayes_may_stand_for_the_product_rule():
    assert result(SOLUTION.replace("product rule", "Bayes")) == (1, False)


@pytest.mark.parametrize(
    "layout",
    [
        "{0}\n# {a}\n= {1}\n# {b}\n= {2}\n# {c}\n= {3}",
        "{0}\n= {1}\n# {a}\n= {2}\n# {b}\n= {3}\n# {c}",
        "{0} # {a}\n= {1} # {b}\n= {2} # {c}\n= {3}",
        "{0} = # {a}\n{1} = # {b}\n{2} = # {c}\n{3}",
        "{0}\n# {a}\n= {1}\n= {2} # {b}\n# {c}\n= {3}",
        "{0} # {a}\n= {1}\n= {2} # {b}\n= {3} # {c}",
        "1. {0}\n2. = {1} # {a}\n3. = {2} # {b}\n4. = {3} # {c}",
    ],
)
def test_the_place_of_the_reasons_changes_no_mark(layout):
    sides = LEFT, SUMMED, CHAINED, RIGHT
    assert result(layout.format(*sides, a="sum rule", b="chain rule", c="Markov")) == (1, False)
    doubtful = marked(layout.format(*sides, a="sum rule", b="Kettenregel", c="Markov"))
    assert (doubtful.credit, doubtful.needs_person, len(doubtful.remarks)) == (7 / 8, True, 1)


def test_one_line_earns_what_the_two_that_it_replaces_do():
    for first, second in (("output independence", "Markov"), ("", "")):
        apart = marked(f"{RIGHT}\n= {MOVED} # {first}\n= {CHAINED} # {second}")
        together = marked(f"{RIGHT}\n= {CHAINED} # {first} {second}")
        assert apart.credit == together.credit == (2 / 4 if first else 1 / 4)


def test_more_steps_are_asked_for_only_if_no_single_rule_would_do():
    reasons = QUESTION.form(Case()).choices
    for left, right in itertools.combinations([LEFT, SUMMED, CHAINED, MOVED, RIGHT], 2):
        attempts = [QUESTION.goal.attempt(f"{left} = {right} # {reason}") for reason in reasons]
        outcomes = {attempt.steps[0].justification.outcome for attempt in attempts}
        assert not outcomes >= {"leap", "justified"}


def test_a_bluff_with_any_rule_of_the_menu_earns_nothing_and_needs_no_person():
    for rule in (*QUESTION.form(Case()).choices, "Markov assumptions", "d-separation"):
        assert result(f"{LEFT}\n= {RIGHT} # {rule}") == (0, False), rule


def test_a_proof_may_use_another_letter_for_the_time():
    with_t = SOLUTION.replace("n+1", "t+1").replace("_n", "_t").replace("..n", "..t")
    assert result(with_t) == (1, False)
    assert marked(with_t.replace("alpha_{t+1}", "alpha_{n+1}")).credit == 0


@pytest.mark.parametrize(
    ("text", "words"),
    [
        (
            f"{START}= {RIGHT.replace('(i)', '(j)')}",
            "Line 4. X[n+1] and X[n] both have the value j",
        ),
        (f"{LEFT}\n= {SUMMED.replace('j', 'k')}", "Line 2. X[n+1] is given two values, j and k"),
    ],
)
def test_a_slip_in_an_index_is_reported_once_at_its_own_line(text, words):
    assert feedback(marked(text)).striptags().count(words) == 1


def test_an_authors_own_words_are_kept_as_a_remark_and_the_key_earns_full_marks():
    words = "Markov property, since the old symbols tell us nothing"
    question = ProofQuestion(claim=QUESTION.claim, proof=SOLUTION.replace("Markov property", words))
    [[key]] = question.answer(Case())
    assert f"# the Markov property: {words}" in key and marked(key, question).credit == 1
    assert marked(question.proof, question).needs_person
