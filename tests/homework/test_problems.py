import json
import math
from concurrent.futures import ThreadPoolExecutor
from fractions import Fraction

import pytest

import hmmteach as ht
from hmmteach.course import EXERCISES
from hmmteach.homework import MISTAKES
from hmmteach.homework.problems.answers import AnswerFile, Owner
from hmmteach.homework.problems.dealer import Dealer
from hmmteach.homework.problems.practice import Practice
from hmmteach.homework.problems.problemset import ASKS, load_problems, parse_problems
from hmmteach.homework.questions.numeric import NumericQuestion
from hmmteach.homework.questions.sheet import box
from tests.homework import by_hand
from tests.homework.simulated import boxes

SETS = sorted(EXERCISES.glob("*.toml"))
PROBLEMS = {f"{path.stem}/{p.id}": p for path in SETS for p in load_problems(path).problem}
CLINIC = 'model = "clinic"\nobservations = "normal cold dizzy"'


def dealt(setting, *questions, seed="", sheet_format=2):
    asked = "".join(f"\n[[problem.question]]\n{question}" for question in questions)
    [problem] = parse_problems(f'[[problem]]\nid = "p"\n{setting}{asked}', "set").problem
    problem.sheet_format = sheet_format
    exercise = Dealer(problem).deal(seed)
    exercise.check_solvable()
    return exercise


def typed(**parts):
    return {
        box(part, (r, c)): str(x)
        for part, rows in parts.items()
        for r, row in enumerate(rows)
        for c, x in enumerate(row)
    }


def test_every_lesson_and_every_kind_of_question_has_exercises():
    assert {path.stem[:2] for path in SETS} >= {f"{n:02}" for n in range(1, 12)}
    assert len(PROBLEMS) >= 25
    asked = {q.__struct_config__.tag for p in PROBLEMS.values() for q in p.question}
    assert asked == set(ASKS)


@pytest.mark.parametrize("name", PROBLEMS)
def test_a_shipped_problem_takes_its_own_key_and_catches_mistakes(name):
    dealer = Dealer(PROBLEMS[name])
    for seed in "ab":
        exercise = dealer.deal(seed)
        blind = list(exercise.blind_spots())
        has_zeros = name[:2] in ("10", "11")  # which hide a few
        has_few_variants = name.endswith("two-columns")  # of which only one hides none
        assert not blind or has_zeros or (has_few_variants and len(blind) == 1)
        for part, question in exercise.parts.items():
            assert exercise.mark(part, boxes(exercise)).credit == (question.ask != "written")
            assert exercise.mark(part, {}).credit == 0
            assert exercise.hints(part) or exercise.solution(part) or "sample" in name
            assert exercise.worked(part)[-1][1] == exercise.answer(part)
            assert len(exercise.working(part)) == 2
            for mistake in (
                [m.name for m in question.mistakes(exercise.case, True)]
                if isinstance(question, NumericQuestion)
                else ()
            ):
                is_chain = exercise.variant.model["emission"] == "states"
                if is_chain and not MISTAKES[mistake].shows_in_a_chain:
                    continue
                if not (has_zeros or exercise.problem.data or (part, mistake) in blind):
                    wrong = typed(**{part: question.answer(question.about(exercise.case), mistake)})
                    assert not exercise.mark(part, wrong).correct


def test_variants_are_reproducible_and_suit_hand_calculation():
    problem = PROBLEMS["sample-assignment/weather"]
    variants = [Dealer(problem).deal(seed).variant for seed in "aabcdef"]
    assert variants[0] == variants[1]
    assert len(set(map(repr, variants))) == 6
    for variant in variants:
        entries = [Fraction(x) for row in variant.model["transition"] for x in row]
        assert all(x > 0 and (10 * x).denominator == 1 for x in entries)
        assert entries[1] != entries[2]


def test_answers_agree_with_enumeration():
    exercise = dealt(
        'model = "ice_cream"\nobservations = "313"\npath = "hot cold hot"',
        *(f'ask = "{ask}"' for ask in ("likelihood", "best-probability", "path-probability")),
        *('ask = "log-likelihood"', 'ask = "log-odds"', 'ask = "posterior"\nn = 1\nstate = "cold"'),
    )
    paths = by_hand.every_path(ht.examples.ice_cream, [2, 0, 2])
    L, one = sum(paths.values()), paths[1, 0, 1]
    cold = sum(p for x, p in paths.items() if x[1] == 0) / L
    expected = [L, max(paths.values()), one, math.log(L), math.log2(one * 27), cold]
    found = [float(exercise.answer(part)[0][0]) for part in exercise.parts]
    assert found == pytest.approx(list(map(float, expected)), rel=1e-3)


def test_filter_prediction_and_scale_factors():
    asks = ('ask = "filtered"\nn = 1', 'ask = "predicted"', 'ask = "scale-factors"')
    exercise = dealt('model = "umbrella"\nobservations = "umbrella umbrella"', *asks)
    # The filter is Russell and Norvig's, and the rest follows from it by hand.
    given = typed(a=[[0.883, 0.117]], b=[[0.653, 0.347]], c=[[0.55], [0.639]])
    assert all(exercise.mark(part, given).correct for part in "abc")


def test_counting_along_a_path():
    setting = 'model = "casino"\nobservations = "16626"\npath = "fair loaded loaded fair loaded"'
    exercise = dealt(setting, 'ask = "count"\ntable = "transition"\npseudocount = 1')
    assert exercise.mark("a", typed(a=[["1/4", "3/4"], ["1/2", "1/2"]])).correct
    assert exercise.mark("a", typed(a=[[1, 3], [2, 2]])).mistake == "undivided-counts"


def test_the_lectures_exercise():
    exercise = dealt("", 'ask = "channel-emission"', 'ask = "channel-prediction"')
    given = typed(a=[["1-p₁", "p_1"], ["1-p0-p1", "p1+p0"]], b=[["p − (p − (1−q))·f"]])
    assert exercise.mark("a", given).correct
    assert exercise.mark("b", given).correct
    assert exercise.mark("a", given | {"a:1,1": "p0"}).credit == 0.75
    assert "may use only" in exercise.mark("b", {"b:0,0": "p + x"}).cells[0, 0].note


def test_claims_are_decided_by_the_checker():
    claims = ("P(Y[2] | Y[0..1]) = P(Y[2] | Y[1])", "P(Y[2] | X[1..2]) = P(Y[2] | X[2])")
    exercise = dealt("", *(f'ask = "claim"\nclaim = "{claim}"' for claim in claims))
    assert [exercise.mark(p, {f"{p}:0,0": "True"}).correct for p in "ab"] == [False, True]


def test_later_parts_carry_on_from_the_students_tables():
    asks = ("forward", "backward", "likelihood", "posterior")
    exercise = dealt(CLINIC, *(f'ask = "{ask}"' for ask in asks))
    model, o = ht.examples.clinic, [0, 1, 2]
    alpha = by_hand.table(model, o, "forward", slip=(1, 0, 3))
    beta = by_hand.table(model, o, "backward")
    L = sum(alpha[-1])
    gamma = [[alpha[n][j] * beta[n][j] / L for j in (0, 1)] for n in range(3)]
    given = typed(a=alpha, b=beta, c=[[L]], d=gamma)
    assert [exercise.mark(part, given).credit for part in "abcd"] == [5 / 6, 1, 1, 1]
    assert not exercise.mark("c", typed(c=[[L]])).correct
    assert not exercise.mark("c", typed(a=[[0, 0]] * 3, c=[[0]])).correct


def test_a_path_carries_on_from_the_students_table():
    exercise = dealt(CLINIC, 'ask = "viterbi"', 'ask = "best-path"')
    delta = by_hand.table(ht.examples.clinic, [0, 1, 2], "viterbi", slip=(2, 0, 10))
    path = [["healthy"]] * 3
    assert exercise.mark("b", typed(a=delta, b=path)).correct
    assert not exercise.mark("b", typed(b=path)).correct
    unfinished = exercise.mark("b", typed(b=path[:2]))
    assert [cell.outcome for cell in unfinished.cells.values()] == ["unjudged", "unjudged", "blank"]


@pytest.mark.parametrize(
    ("setting", "question", "message"),
    [
        (CLINIC, 'ask = "forwards"', "problem 1, question 1, ask: .* Choose from forward,"),
        (CLINIC, 'ask = "forward"\nmark = 2', "unknown field `mark`"),
        (CLINIC, 'ask = "forward"\nmarks = 0', "marks"),
        (CLINIC, 'ask = "posterior"\nn = 3', r"part \(a\): n is 3"),
        (CLINIC, 'ask = "count"\ntable = "initial"', "path"),
        (CLINIC + '\ntext = "$\\beta$"', 'ask = "forward"', "single quotes"),
        (CLINIC + '\ntext = "{{z}}"', 'ask = "forward"', "letter z"),
        ('model = "clinic"', 'ask = "forward"', "observations or a length"),
        ('model = "clinik"\nlength = 2', 'ask = "forward"', "not one of casino"),
        ('model = "casino"\nobservations = "107"', 'ask = "forward"', "position 1"),
        ('model = "casino"\nlength = 101', 'ask = "forward"', "<= 100"),
        ('model = "casino"\nlength = 1', 'ask = "pairs"', "two observations"),
        ('model = "splice_site"\nobservations = "CCC"', 'ask = "best-path"', "impossible"),
        ('model = "binary-channel"\nlength = 2', 'ask = "forward"', "p, q, a, p0, p1"),
        ("parameters = {rate = [1]}", 'ask = "channel-emission"', "one letter"),
        ("", 'ask = "formula"\ntext = "?"\nequals = "1/0"', "divides by zero"),
        ("", 'ask = "claim"\nclaim = "P(X["', r"part \(a\)"),
        (
            'length = 2\nmodel = {states = "ab", symbols = "c", initial = [1, "?"]}',
            'ask = "forward"',
            "leaves nothing",
        ),
    ],
)
def test_a_fault_in_a_set_is_named_with_its_place(setting, question, message):
    with pytest.raises(ht.InputError, match=message):
        dealt(setting, question)


def test_practice_survives_a_restart_and_keeps_old_variants(tmp_path):
    first = Practice("03-forward", tmp_path / "answers.json")
    old = first.current(1)
    first.file.enter(first.key(old), {"a:0,0": "0.5"})
    new = first.another(1)
    first.file.enter(first.key(new), boxes(new))
    again = Practice("03-forward", tmp_path / "answers.json")
    assert again.current(1).variant == new.variant != old.variant
    assert [k for k, solved in enumerate(again.solved()) if solved] == [1]
    assert again.file.read().answers[again.key(old)] == {"a:0,0": "0.5"}


def test_the_work_folders_copy_of_a_set_comes_first(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "exercises").mkdir()
    (tmp_path / "exercises/03-forward.toml").write_bytes(
        (EXERCISES / "01-what-is-an-hmm.toml").read_bytes()
    )
    assert Practice("03-forward").problems.title == "What is an HMM?"


def test_writers_at_once_lose_nothing(tmp_path):
    def enter(k):
        AnswerFile(tmp_path / "answers.json").enter("p", {f"a:{k},0": str(k)})

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(enter, range(40)))
    saved = json.loads((tmp_path / "answers.json").read_text(encoding="utf-8"))
    assert (saved["format"], len(saved["answers"]["p"])) == (1, 40)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('{"format": 1, "answers": {"p"', "damaged"),
        ('{"format": 2, "answers": []}', "newer"),
        ('{"format": 1, "answers": {}}', "another worksheet"),
    ],
)
def test_a_file_that_cannot_be_used_is_never_overwritten(tmp_path, text, message):
    path = tmp_path / "answers.json"
    path.write_text(text, encoding="utf-8")
    with pytest.raises(ht.InputError, match=message):
        AnswerFile(path, Owner("hw", "s1", "code")).enter("p", {"a:0,0": "1"})
    assert path.read_text(encoding="utf-8") == text


@pytest.mark.parametrize(
    ("answer", "mistake"),
    [("3", None), ("2.08", "wrong-base"), ("0.903", "wrong-base"), ("4", None)],
)
def test_a_formula_taken_to_another_base_is_named(answer, mistake):
    text = '[[problem]]\nid="x"\n[[problem.question]]\nask="formula"\ntext="?"\nequals="log2(8)"'
    exercise = Dealer(parse_problems(text, "set").problem[0]).deal("")
    verdict = exercise.mark("a", {"a:0,0": answer})
    assert (verdict.correct, verdict.mistake) == (answer == "3", mistake)


NO_NUMBERS = "observations = 'ab'\npath = 'XY'\nmodel = { states = 'XY', symbols = 'ab' }"


@pytest.mark.parametrize(
    "question",
    [
        "ask = 'likelihood'",
        "ask = 'emissions'",
        "ask = 'best-path'",
        "ask = 'model'\ntable = 'transition'",
        "ask = 'count'\ntable = 'emission'\nalong = 'best-path'",
        "ask = 'formula'\ntext = 'Find it.'\nequals = '2*L[]'",
    ],
)
def test_no_key_rests_on_a_table_that_was_left_out(question):
    with pytest.raises(ht.InputError, match=r"part \(a\).*needs the model's \w+, which is not"):
        dealt(NO_NUMBERS, question)


def test_counting_needs_no_numbers_and_emissions_need_only_their_own():
    counted = dealt(NO_NUMBERS, "ask = 'count'\ntable = 'emission'")
    assert counted.mark("a", typed(a=[[1, 0], [0, 1]])).correct
    with_b = NO_NUMBERS.replace(" }", ", emission = [[0.9, 0.1], [0.2, 0.8]] }")
    assert dealt(with_b, "ask = 'emissions'").mark("a", typed(a=[[0.9, 0.2], [0.1, 0.8]])).correct
