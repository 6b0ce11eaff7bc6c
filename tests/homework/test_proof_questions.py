import json
import random
import re
import shutil
from pathlib import Path

import msgspec
import pytest

from hmmteach import InputError
from hmmteach.course import EXERCISES
from hmmteach.homework.classroom.assignment import load_assignment
from hmmteach.homework.problems.answers import Worksheet
from hmmteach.homework.problems.practice import Practice
from hmmteach.homework.problems.problemset import load_problems, parse_problems
from hmmteach.homework.questions.case import Case
from hmmteach.homework.questions.proofs import ProofQuestion
from hmmteach.notation import using
from hmmteach.symbolic.claims.writing import as_typed
from hmmteach.symbolic.proofs.propositions import PROPOSITIONS
from tests.symbolic.derivations import NATURAL

CASE = Case()
WRITE, ORDER = ProofQuestion(proposition=2), ProofQuestion(proposition=2, order=True)


def lines():
    return WRITE.answer(CASE)[0][0].splitlines()


def marked(*parts):
    return WRITE.check(CASE, [["\n".join(parts)]])


@pytest.mark.parametrize("book", ["koski", "durbin"])
@pytest.mark.parametrize("order", [False, True])
@pytest.mark.parametrize("number", PROPOSITIONS)
def test_the_answer_earns_full_marks(number, order, book):
    question = ProofQuestion(proposition=number, order=order)
    with using(book):
        question.check_posable(CASE)
        verdict = question.check(CASE, question.answer(CASE))
    assert verdict.correct and verdict.credit == 1 and not verdict.needs_person


def test_progress_counts_from_either_end_and_the_hint_names_the_next_step():
    L = lines()
    assert marked(*L[:2]).credit == 1 / 4 and "use Proposition 1" in marked(*L[:2]).remarks[-1]
    assert marked(L[0], "...", *L[2:]).credit == 2 / 4
    backwards = marked("P(Y[n+1..N] | X[n])", L[3].partition("#")[0] + "# marginalise")
    assert backwards.credit == 1 / 4 and not backwards.needs_person


def test_a_leap_costs_its_steps_and_a_wrong_reason_half_of_one():
    L = lines()
    leap = marked(L[0], *L[2:])
    assert leap.credit == 2 / 4 and "more steps" in leap.remarks[0] and leap.needs_person
    swapped = marked(*L[:3], L[3].partition("#")[0] + "# Bayes", L[4])
    assert swapped.credit == 3.5 / 4 and "property I" in swapped.remarks[0]
    assert swapped.needs_person and not swapped.correct


def test_a_false_line_is_named_and_the_good_steps_keep_their_credit():
    L = lines()
    verdict = marked(*L[:3], "= P(Y[n+1..N]) # algebra")
    assert verdict.credit == 2 / 4
    assert verdict.remarks[0] == "Line 4, `= P(Y[n+1..N])`: This step is false."
    assert marked(*L, "= 1 # algebra").credit == 1


def test_a_proof_pasted_from_latex_is_read():
    dollars = ("$" + line.replace("#", "$ #") for line in lines())
    assert marked("Proof.", *dollars, "QED").credit == 1
    assert marked(r"\begin{align*}", *lines(), r"\end{align*}").credit == 1


def test_another_route_earns_everything_and_an_unfinished_one_goes_to_a_person():
    other = [
        "P(Y[n+1..N] | X[0..n])",
        "= P(Y[n+1..N], X[0..n]) / P(X[0..n]) # conditional probability",
        "= sum_{X[n+1..N]} P(Y[n+1..N], X[0..N]) / P(X[0..n]) # total probability",
        "= sum_{X[n+1..N]} P(Y[n+1..N] | X[0..N]) P(X[0..N]) / P(X[0..n]) # chain rule",
        "= sum_{X[n+1..N]} P(Y[n+1..N] | X[n..N]) P(X[0..N]) / P(X[0..n]) # Proposition 1",
        "= sum_{X[n+1..N]} P(Y[n+1..N] | X[n..N]) P(X[n+1..N] | X[0..n]) # conditional probability",
        *lines()[3:],
    ]
    assert marked(*other).credit == 1
    assert marked(*other[:5]).needs_person


@pytest.mark.parametrize(
    "text",
    [
        "P(Y[n+1..N] | X[0..n]) = P(Y[n+1..N] | X[n]) # Proposition 2",
        "P(Y[n+1..N] | X[0..n]) = P(Y[n+1..N] | X[n]) # Markov property",
        "P(Y[n+1..N] | X[0..n]) = P(Y[n+1..N] | X[n]) # d-separation",
        "P(Y[n+1..N] | X[0..n]) = P(Y[n+1..N] | X[n]) for n = 0 # algebra",
        "P(Y[n+1..N] | X[0..n]) = P(Y[n+1..N] | X[0..n]) # algebra",
        "P(X[m], Y[m]) = P(X[m]) P(Y[m] | X[m]) # chain rule",
        "P(Y[n+1..N] | X[0..n])\n= 1 # algebra\n= P(Y[n+1..N] | X[n]) # algebra",
        "P(Y[n+1..N] | X[0..n])",
        "",
    ],
)
def test_junk_earns_nothing(text):
    assert marked(text).credit == 0 and not marked(text).correct


@pytest.mark.parametrize(
    "text", ["P(Y[n+1..N] | X[0..n]) = P(Y[n+1..N] | X[n]) # see the picture", "By induction."]
)
def test_what_cannot_be_checked_goes_to_a_person(text):
    assert marked(text).needs_person and marked(text).credit == 0


def test_guessing_the_order_earns_little():
    form, chance = ORDER.form(CASE), random.Random(0)
    letters, reasons = form.column_choices
    assert ORDER.check(CASE, [[c, "total probability"] for c in letters]).credit == 0
    assert ORDER.check(CASE, [["A", "algebra"]] * 4).credit == 0
    guesses = ([[c, chance.choice(reasons)] for c in chance.sample(letters, 4)] for _ in range(20))
    assert sum(ORDER.check(CASE, rows).credit for rows in guesses) / 20 < 0.05


def test_an_order_is_marked_box_by_box():
    rows = ORDER.answer(CASE)
    rows[2][1] = "algebra"
    verdict = ORDER.check(CASE, rows)
    assert [place for place, cell in verdict.cells.items() if not cell.earns] == [(2, 1)]
    assert verdict.remarks[0].startswith("Step 3:") and verdict.credit == pytest.approx(3 / 4)
    assert ORDER.check(CASE, [["", ""]] * 4).credit == 0


@pytest.mark.parametrize(
    ("keys", "words"),
    [
        ({}, "either a claim"),
        ({"proposition": 7}, "1 to 6"),
        ({"proposition": 5, "may_use": ()}, "may not use Proposition 4"),
        ({"claim": "P(Y[n] | X[0..n]) = P(Y[n] | X[n])"}, "needs a proof"),
        ({"proposition": 3, "proof": PROPOSITIONS[5].proof, "may_use": (4,)}, "must lead from"),
    ],
)
def test_a_question_that_cannot_be_answered_is_refused(keys, words):
    with pytest.raises(InputError, match=words):
        ProofQuestion(**keys).check_posable(CASE)


def test_the_manuals_example_is_set_and_marked():
    manual = (Path(__file__).parents[2] / "docs/proofs.md").read_text("utf-8")
    example = re.search(r"```toml\n(.*?)```", manual, re.DOTALL)[1]
    problems = parse_problems(f'format = 1\ntitle = "T"\n[[problem]]\nid = "p"\n{example}', "set")
    [question] = problems.problem[0].question
    assert question.check(CASE, question.answer(CASE)).credit == 1


# The books' derivations


def posed(name):
    notation, claim, where, text = NATURAL[name]
    if "from right to left" in name:  # a solution starts at its claim's left side
        claim = " = ".join(reversed(claim.split(" = ")))
    return notation, ProofQuestion(claim=claim, where=where, proof=text)


def steps_of(text):
    """The opening, and each later step as its mathematics and its reason."""
    opening, *later = re.split(r"\n *(?== )", text.strip())
    return opening, [step.partition("#")[::2] for step in later]


def rejoined(opening, steps):
    return "\n".join([opening, *(f"{side} # {reason}" for side, reason in steps)])


@pytest.mark.parametrize("name", NATURAL)
def test_a_natural_derivation_earns_full_marks_against_any_solution(name):
    solutions = [other for other in NATURAL if NATURAL[other][:3] == NATURAL[name][:3]]
    for notation, question in map(posed, solutions):
        with using(notation):
            for rows in ([[NATURAL[name].text]], question.answer(CASE)):
                verdict = question.check(CASE, rows)
                assert verdict.credit == 1 and verdict.correct and not verdict.needs_person


@pytest.mark.parametrize("name", NATURAL)
def test_a_natural_derivation_can_be_set_to_be_put_in_order(name):
    notation, question = posed(name)
    question = msgspec.structs.replace(question, order=True)
    with using(notation):
        assert question.check(CASE, question.answer(CASE)).correct


@pytest.mark.parametrize("name", NATURAL)
def test_the_whole_claim_in_one_line_earns_nothing(name):
    notation, question = posed(name)
    with using(notation):
        rules = question.form(CASE).choices
        for reason in (*rules, ", ".join(rules), "properties I and III", "by the model", ""):
            assert question.check(CASE, [[f"{question.claim} # {reason}"]]).credit == 0, reason


@pytest.mark.parametrize("name", NATURAL)
def test_an_altered_derivation_never_earns_full_marks(name):
    notation, question = posed(name)
    opening, steps = steps_of(NATURAL[name].text)
    with using(notation):
        every_rule = ", ".join(question.form(CASE).choices)
        worked = question.goal.worked.steps[-len(steps) :]
        for at, (side, reason) in enumerate(steps):
            if worked[at].justification.rule in ("algebra", "definition"):
                continue  # the proof is whole without such a line
            false = side.replace("= ", "= 2 ", 1)
            for step in ((side, "algebra"), (side, every_rule), (side, ""), (false, reason)):
                text = rejoined(opening, [*steps[:at], step, *steps[at + 1 :]])
                assert question.check(CASE, [[text]]).credit < 1, step


def test_better_work_never_scores_less():
    """One more true equation, or the right reason in place of none, can only help."""
    _, question = posed("forward, a rule to a line")
    equations = []
    for name in (name for name in NATURAL if name.startswith("forward")):
        for step in posed(name)[1].goal.worked.steps:
            equations.append((" = ".join(map(as_typed, step.verdict.claim.sides)), step.reason))
    chance = random.Random(0)
    for _ in range(8):
        lines, credits = [], [0]
        for equation, reason in chance.sample(equations, len(equations)):
            for line in (equation, f"{equation} # {reason}"):
                credits.append(question.check(CASE, [["\n".join([*lines, line])]]).credit)
            lines.append(line)
        assert credits == sorted(credits) and credits[-1] == 1


def test_a_short_cut_does_not_cost_the_credit_of_the_long_way():
    long_way = ProofQuestion(proposition=6, may_use=(1, "the books' assumptions"))
    L = long_way.answer(CASE)[0][0].splitlines()
    short_cut = f"{L[0]} {L[-1].partition('#')[0]}"  # one use of a rule, which it does not name
    before = long_way.check(CASE, [["\n".join(L[:-1])]]).credit
    assert long_way.check(CASE, [["\n".join([*L[:-1], short_cut])]]).credit == before > 0.8


def test_the_mock_exam_takes_the_books_words():
    problems = load_problems(EXERCISES / "15-mock-exam.toml").problem
    [question] = (q for problem in problems for q in problem.question if q.ask == "proof")
    assert question.check(CASE, [[NATURAL["the mock exam"].text]]).credit == 1


@pytest.mark.parametrize(
    ("line", "reason"),
    [
        (2, "wegen der Gedächtnislosigkeit"),
        (2, "Bayes, or whatever lets us forget the old symbols"),
        (2, "chain rule: the old symbols tell us nothing new"),
        (2, "d-separation"),  # not on the sheet's list, though a rule that is gives it
        (3, "property I"),
        (2, "Markov property and the chain rule"),
        (2, "Bayes' rule"),
        (2, ""),
    ],
)
def test_a_reason_costs_nothing_unseen(line, reason):
    _, question = posed("forward, a rule to a line")
    opening, steps = steps_of(question.proof)
    steps[line] = (steps[line][0], reason)
    verdict = question.check(CASE, [[rejoined(opening, steps)]])
    assert verdict.credit == 3.5 / 4 and verdict.needs_person
    assert verdict.cells[0, 0].outcome == "unjudged"


def test_a_true_leap_to_a_line_that_the_solution_lacks_goes_to_a_person():
    _, question = posed("forward, a rule to a line")
    text = """P(Y[0..n+1], X[n+1])
        = sum_{X[n]} P(Y[0..n], X[n]) P(X[n+1], Y[n+1] | X[n])  # total probability"""
    assert question.check(CASE, [[text]]).needs_person
    assert not question.check(CASE, [[f"{question.claim} # Markov property"]]).needs_person


def test_a_typo_is_named_to_the_student():
    verdict = marked("P(Y[n+1..N] | X[O..n])", *lines()[1:])
    assert verdict.needs_person and "type the digit 0" in verdict.remarks[0]


DERIVE = {
    "claim": "P(Y[n+1] | X[0..n+1]) = P(Y[n+1] | X[n+1])",
    "proof": """P(Y[n+1] | X[0..n+1])
        = sum_{Y[0..n]} P(Y[0..n+1] | X[0..n+1])  # total probability
        = sum_{Y[0..n]} prod_{i=0}^{n+1} P(Y[i] | X[i])  # property III
        = P(Y[n+1] | X[n+1])  # total probability""",
}


@pytest.mark.parametrize("text", ["", "In a lecturer's own words."])
def test_a_claim_that_is_an_assumption_must_be_derived_and_the_sheet_says_so(text):
    question = ProofQuestion(**DERIVE, text=text)
    form = question.posed(CASE)
    assert "**Property I.**" in form.prompt and "**Property III.**" in form.prompt
    assert "output independence" not in form.choices
    verdict = question.check(CASE, [[f"{question.claim} # output independence"]])
    assert verdict.credit == 0 and not verdict.needs_person
    assert "True, but this is what you must show" in verdict.remarks[0]
    usual = posed("the mock exam")[1].posed(CASE)
    assert "**Property I.**" not in usual.prompt and "output independence" in usual.choices


@pytest.mark.parametrize("text", ["", "Own words."])
def test_the_properties_are_defined_in_the_sheets_notation(text):
    with using("rabiner"):
        prompt = ProofQuestion(proposition=3, text=text).posed(CASE).prompt
    assert r"P(O_{1..t} \mid q_{1..t})" in prompt and "X" not in prompt


def test_a_circle_earns_nothing_for_the_step_that_assumes_the_claim():
    question = ProofQuestion(**DERIVE)
    circle = """P(Y[n+1] | X[0..n+1])
        = P(Y[n+1], X[0..n] | X[n+1]) / P(X[0..n] | X[n+1])  # conditional probability
        = P(Y[n+1] | X[n+1]) P(X[0..n] | X[n+1]) / P(X[0..n] | X[n+1])  # output independence
        = P(Y[n+1] | X[n+1])  # cancel"""
    assert question.check(CASE, [[circle]]).credit == 0


@pytest.mark.parametrize(
    ("reason", "entry"),
    [
        ("Proposition 1", 1),
        ("d-separation", "d-separation"),
        ("output independence", "the books' assumptions"),
        ("chain rule", 1),
    ],
)
def test_an_author_whose_solution_is_refused_is_told_what_to_put_in_may_use(reason, entry):
    keys = {"claim": DERIVE["claim"], "proof": f"{DERIVE['claim']} # {reason}"}
    with pytest.raises(InputError, match=f"list {json.dumps(entry)} in may_use"):
        ProofQuestion(**keys).check_posable(CASE)
    if reason != "chain rule":
        ProofQuestion(**keys, may_use=(entry,)).check_posable(CASE)


# What 0.2.0 wrote

RELEASED = Path(__file__).parents[1] / "released/0.2.0/proofs"


def test_a_sheet_that_is_out_keeps_its_boxes_and_is_marked_by_what_it_asked():
    assignment = load_assignment(RELEASED)
    handed_out = msgspec.json.decode((RELEASED / "worksheet.json").read_bytes(), type=Worksheet)
    answers = json.loads((RELEASED / "handed-in.json").read_text("utf-8"))["answers"]["proofs"]
    [exercise] = assignment.exercises(assignment.papers[0])
    assert exercise.sheet.forms["d"] == handed_out.sheets[0].forms["d"]  # the one to put in order
    marks = {part: exercise.mark(part, answers).credit for part in exercise.parts}
    # (a) is the mock exam's in the books' words; (b) assumes its claim; (c) cites a result that
    # its sheet does not list; (d) is the key as 0.2.0 printed it.
    assert marks == {"a": 1, "b": 0, "c": pytest.approx(2.5 / 3), "d": 1}


def test_a_saved_practice_proof_is_still_there(tmp_path):
    saved = shutil.copy(RELEASED / "practice.json", tmp_path)
    practice = Practice("15-mock-exam", saved)
    exercise = practice.current(1)
    typed_in = practice.file.read().answers[practice.key(exercise)]
    [part] = (part for part, question in exercise.parts.items() if question.ask == "proof")
    assert exercise.mark(part, typed_in).credit == 1
