"""Better work never scores less: zeros, slips, and what follows from them."""

import random

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import hmmteach as ht
from hmmteach.homework import check_table
from hmmteach.views.homework.feedback import feedback
from tests import strategies
from tests.homework import by_hand
from tests.homework.test_books import PROFILE, read_off, shares, trellis
from tests.homework.test_problems import CLINIC, dealt, typed
from tests.homework.test_questions import formula, marked

PI, A, B = [0.6, 0.4], np.array([[0.7, 0.3], [0.4, 0.6]]), [[0.5, 0.4, 0.1], [0.1, 0.3, 0.6]]
ALPHA = trellis(PI, A, np.transpose(B))


def credits(exercise, paper):
    return [exercise.mark(part, paper).credit for part in exercise.parts]


def asks(*names):
    return [f"ask = '{name}'" for name in names]


def two_states(observations, initial, transition, emission):
    tables = f"initial = {initial}, transition = {transition}, emission = {emission}"
    return f"observations = '{observations}'\nmodel = {{ states = 'XY', symbols = 'ab', {tables} }}"


# Zeros


def tagger():
    """Seven tags and five words, where most tags cannot emit most words."""
    rng = np.random.default_rng(0)
    b = np.zeros((7, 5))
    for word, tags in enumerate([[0], [1, 2, 4], [2, 3, 4, 5], [0, 6], [2, 4]]):
        b[tags, word] = rng.integers(1, 99, len(tags)) / 1000
    start, a = shares(rng.random(7)).round(4), shares(rng.random((7, 7)) ** 3 + 0.01).round(4)
    return ht.HMM(start, a, b, row_sums="as typed"), start, a, b.T


def test_a_blank_is_a_zero_and_zeros_earn_nothing():
    model, start, a, b = tagger()

    def credit(table, zero):
        rows = [[f"{x:.3g}" if x else zero for x in row] for row in table]
        return check_table(model, range(5), "viterbi", rows).credit

    right = trellis(start, a, b, np.max)
    assert (right != 0).sum() == 12
    assert credit(right, "") == credit(right, "0") == 1
    assert credit(trellis(start, a.T, b, np.max), "0") <= 3 / 12
    assert credit(right * 0, "0") == credit(right * 0, "") == 0
    assert 0.8 < credit(right, "0.5") < 0.9


def test_a_pointer_that_no_path_reaches_earns_nothing():
    model, start, a, b = tagger()
    delta = trellis(start, a, b, np.max)
    best = (delta[:-1, :, None] * a).argmax(axis=1)
    reached = delta[1:] != 0
    assert check_table(model, range(5), "pointers", np.where(reached, best.astype(str), "")).correct
    assert check_table(model, range(5), "pointers", np.where(reached, "", "0")).credit == 0


def test_the_rows_of_a_profile_that_nothing_visits():
    setting = f"sequences = ['AG', 'A']\npaths = ['B M1 M2 E', 'B M1 D2 E']\nshow = []\n{PROFILE}"
    count = "ask = 'count'\ntable = 'transition'\n"
    exercise = dealt(setting, count + "unvisited = 'zeros'", count, count + "text = 'Count.'")
    moves = np.zeros((6, 6))
    moves[0, 0], moves[1, 3:5], moves[4:, 5] = 1, 0.5, 1
    sparse = np.where(moves, moves.astype(str), "")
    assert "all zeros" in exercise.sheet.forms["a"].prompt
    assert credits(exercise, typed(a=sparse, b=sparse, c=sparse)) == [1, 1, 1]
    # Only (b) has said to write “undefined”.
    assert credits(exercise, typed(a=moves, b=moves, c=moves)) == [1, 5 / 6.2, 1]
    assert credits(exercise, typed(a=moves * 0)) == [0, 0, 0]


def test_a_likelihood_of_zero_must_be_written():
    setting = "model = 'splice_site'\nsequences = ['CGT', 'CCC']"
    exercise = dealt(setting, "ask = 'likelihood'")
    [first], [second] = exercise.answer("a")
    assert (second, marked(exercise, [[first], [""]]).credit) == ("0", 0.5)


@given(strategies.possible_problems(longest=4), st.integers())
def test_filling_in_one_more_right_cell_never_costs(problem, seed):
    table = by_hand.table(*problem, "forward", write=by_hand.exactly)
    places = list(np.ndindex(np.shape(table)))
    random.Random(seed).shuffle(places)
    rows, earned = [[""] * len(row) for row in table], [0.0]
    for n, j in places:
        rows[n][j] = table[n][j]
        earned.append(check_table(*problem, "forward", rows).credit)
    assert earned == sorted(earned) and earned[-1] == 1


def test_going_on_badly_does_not_undo_a_column_that_followed():
    begun = [[0.2, 0.1], [0.072, 0.036], ["", ""]]
    finished = [*begun[:2], [0.5, 0.7]]
    problem = ht.examples.clinic, "normal cold dizzy", "forward"
    assert check_table(*problem, begun).credit == check_table(*problem, finished).credit == 1 / 3


# Short answers

FILTER = "ask = 'filtered'\nn = 1", "ask = 'predicted'\nn = 1"  # the filter is (0.726, 0.274)


@pytest.mark.parametrize("slip", [0.762, 0.826, 0.0726])
def test_a_slip_of_the_pen_costs_one_box(slip):
    belief = np.array([slip, 1 - slip]).round(4)
    assert credits(dealt(CLINIC, *FILTER), typed(a=[belief], b=[belief @ A])) == [0.5, 1]


def test_the_states_the_wrong_way_round_are_no_slip_of_the_pen():
    assert marked(dealt(CLINIC, FILTER[0]), [[0.274, 0.726]]).credit == 0


def test_a_person_decides_whether_a_short_answer_was_a_slip_or_a_guess():
    exercise, belief = dealt(CLINIC, *FILTER), np.array([0.9, 0.1])
    paper = typed(a=[belief], b=[belief @ A])
    verdict = exercise.mark("b", paper)
    assert credits(exercise, paper) == [0, 0]
    assert verdict.needs_person and not verdict.wrong and "(a)" in verdict.remarks[0]
    # Where it does not follow, there is nothing to decide.
    assert not exercise.mark("b", typed(a=[belief], b=[[0.2, 0.8]])).needs_person
    assert not exercise.mark("b", typed(a=[[0.5, 0.5]], b=[[0.55, 0.45]])).needs_person


# The student's own model

STORY = f"{CLINIC}\ntext = 'A story.'"
OWN_B = [[0.4, 0.5, 0.1], [0.6, 0.3, 0.1]]


@pytest.mark.parametrize("first", ["ask = 'model'\ntable = 'emission'", "ask = 'emissions'"])
def test_tables_follow_from_the_students_own_b(first):
    later = asks("forward", "likelihood", "viterbi", "best-path", "filtered")
    exercise, b = dealt(STORY, first, *later), np.transpose(OWN_B)
    alpha, delta = trellis(PI, A, b), trellis(PI, A, b, np.max)
    paper = typed(a=OWN_B if "model" in first else b, b=alpha, c=[[alpha[-1].sum()]], d=delta)
    paper |= typed(e=[["healthy"]] * 3, f=shares(alpha))
    assert credits(exercise, paper) == [2 / 6, 1, 1, 1, 1, 1]
    # The right table is right too, whatever B was written.
    assert exercise.mark("b", paper | typed(b=ALPHA)).correct
    # Without that B to show for it, the same table is wrong.
    assert exercise.mark("b", typed(b=alpha)).credit < 0.2


def test_nothing_follows_from_the_same_number_in_every_box():
    exercise = dealt(STORY, "ask = 'model'\ntable = 'emission'", "ask = 'forward'")
    paper = typed(a=np.ones((2, 3)), b=trellis(PI, A, np.ones((3, 2))))
    assert credits(exercise, paper) == [0, 0]


def test_the_filter_follows_from_the_students_own_channel():
    values = "p = [0.1], q = [0.2], a = [0.4], p0 = [0.6], p1 = [0.1]"
    setting = f"model = 'binary-channel'\nobservations = [1, 0]\nparameters = {{{values}}}"
    exercise = dealt(setting, *asks("channel-emission", "forward"))
    model = exercise.case.work.given.as_floats()
    b = read_off([[0.9, 0.1], [0.4, 0.6]], [0, 1], [1, 0])
    paper = typed(a=[["1-p1", "p1"], ["1-p0", "p0"]], b=trellis(model.initial, model.transition, b))
    assert credits(exercise, paper) == [0.5, 1]


def test_a_formula_and_a_choice_follow_from_what_they_name():
    exercise = dealt(STORY, "ask = 'model'\ntable = 'transition'", formula("1/(1-a11)"))
    assert credits(exercise, typed(a=[[0.8, 0.2], A[1]], b=[[5]])) == [0.5, 1]
    assert credits(exercise, typed(a=A, b=[[5]])) == [1, 0]
    choice = "ask = 'choice'\ntext = '?'\noptions = ['one', 'two']\nlargest = ['L[1]', 'L[2]']"
    exercise = dealt(
        "model = 'clinic'\nsequences = ['normal', 'dizzy']", "ask = 'likelihood'", choice
    )
    assert credits(exercise, typed(a=[[0.034], [0.3]], b=[["B"]])) == [0.5, 1]
    assert credits(exercise, typed(a=[[0.34], [0.3]], b=[["B"]])) == [1, 0]


def test_a_prediction_follows_from_the_one_before_it():
    exercise = dealt(CLINIC, "ask = 'predicted'", "ask = 'predicted'\nahead = 2")
    slip = np.array([0.644, 0.356])  # for 0.464
    assert credits(exercise, typed(a=[slip], b=[slip @ A])) == [0.5, 1]


def test_a_person_decides_on_a_path_from_a_few_pointers():
    exercise = dealt(CLINIC, *asks("pointers", "best-path"))
    path = [["healthy"], ["fever"], ["fever"]]
    paper = typed(a=[["healthy"] * 2, ["healthy", "fever"]], b=path)
    assert exercise.mark("a", paper).credit == 0.75  # which one guess in three would reach
    assert exercise.mark("b", paper).needs_person
    assert credits(exercise, typed(a=[["healthy"] * 2] * 2, b=path)) == [1, 0]


# Boxes that cannot be read


def test_what_may_follow_from_an_unreadable_box_goes_to_a_person_too():
    exercise = dealt(CLINIC, *asks("forward", "likelihood"))
    paper = typed(a=[*ALPHA[:2], [ALPHA[2, 0], "0..137"]], b=[[ALPHA[2, 0] + 0.137]])
    verdict = exercise.mark("b", paper)
    assert verdict.needs_person and not verdict.wrong and "cannot be read" in verdict.remarks[0]
    right = exercise.mark("b", paper | typed(b=[[ALPHA[2].sum()]]))
    assert right.correct and not right.needs_person


def test_the_column_after_an_unreadable_box_is_not_called_wrong():
    rows = [ALPHA[0], ["0..137", ALPHA[1, 1]], np.array([0.137, ALPHA[1, 1]]) @ A * [0.1, 0.6]]
    verdict = check_table(ht.examples.clinic, "normal cold dizzy", "forward", rows)
    assert [cell.outcome for cell in verdict.cells.values()][-2:] == ["unjudged"] * 2


# Answers that the marker cannot account for


@pytest.mark.parametrize(
    ("a", "is_referred"),
    [(np.eye(2), True), (np.full((2, 2), 0.5), True), (np.array([[0.2, 0.8], [0.9, 0.1]]), False)],
)
def test_a_wrong_model_that_saves_work_goes_to_a_person(a, is_referred):
    exercise = dealt(CLINIC, "ask = 'model'\ntable = 'transition'", "ask = 'forward'")
    verdict = exercise.mark("b", typed(a=a, b=trellis(PI, a, np.transpose(B))))
    assert (verdict.needs_person, verdict.correct) == (is_referred, not is_referred)


def test_what_follows_from_an_unknown_mistake_goes_to_a_person():
    exercise = dealt(CLINIC, *asks("forward", "backward", "posterior"))
    beta = np.array([[0.9, 0.02], [0.03, 0.7], [1, 1]])
    paper = typed(a=ALPHA, b=beta, c=shares(ALPHA * beta))
    assert exercise.mark("b", paper).mistake is None
    assert exercise.mark("c", paper).needs_person
    assert exercise.mark("c", paper | typed(c=[[0.3, 0.7]] * 3)).wrong


def test_the_cells_own_emission_in_beta_is_named_and_charged_once():
    exercise, b = dealt(CLINIC, *asks("forward", "backward", "posterior")), np.transpose(B)
    second = b[1] * (A @ [1, 1])
    beta = np.array([b[0] * (A @ second), second, [1, 1]])
    paper = typed(a=ALPHA, b=beta, c=shares(ALPHA * beta))
    assert exercise.mark("b", paper).mistake == "own-emission"
    assert exercise.mark("c", paper).credit == 1


def test_russell_and_norvigs_viterbi_figure_goes_to_a_person():
    model = ht.HMM([0.5, 0.5], [[0.7, 0.3], [0.3, 0.7]], [[0.9, 0.1], [0.2, 0.8]])
    figure = [[0.8182, 0.1818], [0.5155, 0.0491], [0.0361, 0.1237], [0.0334, 0.0173]]
    verdict = check_table(model, [0, 0, 1, 0], "viterbi", figure)
    assert verdict.needs_person and "first column is normalised" in verdict.remarks[0]
    figure[3][0] = 0.05
    assert check_table(model, [0, 0, 1, 0], "viterbi", figure).mistake == "normalised-start"


@pytest.mark.parametrize("answer", [0, 0.0004, 0.287, 0.335])
def test_a_plain_wrong_probability_gets_no_diagnosis(answer):
    setting = "model = 'splice_site'\nobservations = 'CTTCATGTGAAAGCAGACGTAAGTCA'"
    exercise = dealt(setting, "ask = 'posterior'\nn = 18\nstate = 'site'")  # 0.462, or 10^−0.335
    assert marked(exercise, [[0.462]]).correct
    verdict = marked(exercise, [[answer]])
    assert verdict.wrong and not verdict.suspects and not verdict.remarks


# Tables that the student worked, but was not asked to show


def smoothed(alpha, beta):
    """γ, and ξ with a row for each time."""
    b = np.transpose(B)
    xi = [np.outer(alpha[n], b[n + 1] * beta[n + 1]) * A for n in (0, 1)]
    return shares(alpha * beta), shares(np.reshape(xi, (2, 4)))


def beta_from(middle):
    return np.array([A @ (np.transpose(B)[1] * middle), middle, [1, 1]])


BETA = beta_from(A @ np.transpose(B)[2])
SLIPPED_ALPHA = trellis([0.3, 0.4], A, np.transpose(B))


@pytest.mark.parametrize(
    ("alpha", "beta"), [(SLIPPED_ALPHA, BETA), (ALPHA, beta_from([0.52, 0.4]))], ids=["α", "β"]
)
def test_one_unseen_slip_is_not_charged_again_in_xi(alpha, beta):
    exercise, (gamma, xi) = dealt(CLINIC, *asks("posterior", "pairs")), smoothed(alpha, beta)
    paper = typed(a=gamma, b=xi)
    first, second = exercise.mark("a", paper), exercise.mark("b", paper)
    assert first.wrong and first.needs_person and second.needs_person
    assert exercise.mark("b", typed(a=gamma, b=xi[::-1])).wrong


def test_a_table_that_was_divided_by_a_wrong_number_goes_to_a_person():
    exercise, (_, xi) = dealt(CLINIC, "ask = 'pairs'"), smoothed(ALPHA, BETA)
    assert marked(exercise, xi * 0.6).needs_person
    assert marked(exercise, xi[::-1] * 0.6).wrong
    assert marked(exercise, xi * ALPHA[-1].sum()).mistake == "unnormalised-posterior"


def test_smoothing_follows_from_the_students_filter():
    exercise = dealt(CLINIC, "ask = 'filtered'", "ask = 'posterior'\nn = 0")
    beliefs = shares(trellis([0.828 / 0.5, 0.172 / 0.1], A, np.transpose(B)))  # for 0.882
    paper = typed(a=beliefs.round(3), b=shares(beliefs * BETA)[:1].round(3))
    assert exercise.mark("b", paper).carried == 1
    assert exercise.mark("b", paper | typed(b=[[0.7, 0.3]])).credit == 0


def test_a_ratio_follows_from_the_students_paths():
    paths = [
        f"ask = 'path-probability'\npath = '{(state + ' ') * 3}'" for state in ("healthy", "fever")
    ]
    ratio = formula("P[healthy,healthy,healthy]/P[fever,fever,fever]")
    exercise = dealt(CLINIC, *paths, ratio)  # 0.00588 and 0.002592
    paper = typed(a=[[0.0588]], b=[[0.00259]], c=[[22.7]])
    assert credits(exercise, paper) == [0, 1, 1]
    assert credits(exercise, paper | typed(c=[[25]])) == [0, 1, 0]


def test_an_impossible_probability_that_follows_goes_to_a_person():
    exercise = dealt(CLINIC, *asks("posterior", "pairs"), "ask = 'update'\ntable = 'transition'")
    gamma, xi = smoothed(ALPHA, BETA)
    a = xi.sum(axis=0).reshape(2, 2) / (ALPHA * BETA)[:2].sum(axis=0)[:, np.newaxis]
    verdict = exercise.mark("c", typed(a=ALPHA * BETA, b=xi, c=a))
    assert verdict.needs_person and "more than 1" in verdict.remarks[0]
    assert exercise.mark("c", typed(a=gamma, b=xi, c=shares(a))).correct


def test_one_number_throughout_gets_no_diagnosis():
    assert not check_table(
        ht.examples.clinic, "normal cold dizzy", "backward", [[0.5, 0.5]] * 3
    ).suspects


def test_one_number_that_fits_a_mistake_may_be_a_guess():
    exercise = dealt(CLINIC, *asks("log-likelihood", "likelihood"))
    L = trellis([1, 1], A, np.transpose(B))[-1].sum()
    paper = typed(a=[[np.log(L)]], b=[[L]])
    verdict = exercise.mark("b", paper)
    assert verdict.mistake == "missing-initial" and "cannot see your working" in feedback(verdict)
    assert exercise.mark("a", paper).needs_person
    table = check_table(ht.examples.clinic, "normal cold", "forward", [[0.5, 0.1], [0.156, 0.063]])
    assert table.mistake == "missing-initial" and "cannot see" not in feedback(table)


@pytest.mark.parametrize("text", ["3.63e^-2", "3.63e^(-2)", "3.63*e-2", "3.63 e^{-2}"])
def test_e_for_a_power_of_ten_goes_to_a_person(text):
    exercise = dealt(CLINIC, "ask = 'likelihood'")
    verdict = marked(exercise, [[text]])
    assert verdict.needs_person or verdict.unreadable
    assert marked(exercise, [["0.268e^-2"]]).correct
    assert marked(exercise, [["5e^-2"]]).wrong


def test_the_old_table_is_not_the_new_one():
    exercise = dealt(CLINIC, "ask = 'update'\ntable = 'transition'")
    assert marked(exercise, A).mistake == "unchanged-table"


def test_a_copy_of_the_old_table_earns_nothing_unseen():
    setting = two_states("aab", [0.6, 0.4], [[0.5, 0.5], [0.6, 0.4]], [[0.7, 0.3], [0.2, 0.8]])
    exercise = dealt(setting, *asks("forward", "backward"), "ask = 'update'\ntable = 'transition'")
    alpha = [[0.42, 0.08], [0.1806, 0.0484], [0.0358, 0.0877]]
    beta, slipped = [[0.2425, 0.271], [0.55, 0.5], [1, 1]], [[0.204, 0.2248], [0.44, 0.5], [1, 1]]

    def verdict(backward, table):
        return exercise.mark("c", typed(a=alpha, b=backward, c=table))

    for backward in (beta, slipped):
        copied = verdict(backward, [[0.5, 0.5], [0.6, 0.4]])
        assert (copied.needs_person, copied.credit) == (True, 0)
    assert verdict(beta, [[0.537, 0.463], [0.593, 0.407]]).credit == 1
    assert verdict(slipped, [[0.496, 0.504], [0.557, 0.443]]).credit == 1


def test_a_path_that_is_only_nearly_best_is_told_so():
    setting = two_states("ab", [0.501, 0.499], [[0.9, 0.1], [0.1, 0.9]], [[0.5, 0.5]] * 2)
    exercise = dealt(setting, "ask = 'best-path'")
    best, second = (marked(exercise, [[state], [state]]) for state in "XY")
    assert best.correct and not best.remarks
    assert second.correct and "slightly more probable" in feedback(second)


@pytest.mark.parametrize("answer", [[0.75, 0.25], [0.35, 0.65]])
def test_a_guess_of_few_figures_is_no_slip_of_the_pen(answer):
    model = "states = 'AB', initial = [1, 0], transition = [[0.7, 0.3], [0.1, 0.9]]"
    exercise = dealt(f"model = {{ {model}, emission = 'states' }}", "ask = 'stationary'")
    assert marked(exercise, [[0.25, 0.75]]).correct
    assert marked(exercise, [answer]).credit == 0


def test_the_new_start_is_the_students_first_gamma_as_it_stands():
    exercise = dealt(CLINIC, "ask = 'posterior'", "ask = 'update'\ntable = 'initial'")
    gamma = shares(ALPHA * BETA)
    gamma[0, 0] = 0.68
    assert exercise.mark("b", typed(a=gamma, b=gamma[:1])).correct


@pytest.mark.parametrize("power", [1, -1])
def test_scale_factors_follow_from_densities_on_the_other_side_of_one(power):
    exercise = dealt(f"notation = 'rabiner'\n{CLINIC}", *asks("emissions", "scale-factors"))
    b = np.transpose(B) * [[10], [20], [30]]
    totals = trellis(PI, A, b).sum(axis=1)
    sums = totals / [1, *totals[:-1]]
    assert exercise.mark("b", typed(a=b, b=sums[:, np.newaxis] ** power)).correct


# A chain that runs left to right, where zeros follow from almost any mistake

SHORT_SPLICE = 'model = "splice_site"\nobservations = "CGAGT"'
EXON = [0.25 * 0.225**n for n in range(5)]


def test_zeros_that_save_the_work_earn_no_more_than_blanks():
    ratio = 'ask = "formula"\ntext = "?"\nequals = "2*L[1]"'
    exercise = dealt(SHORT_SPLICE, *asks("forward", "likelihood"), ratio)
    zeros = typed(a=[[x, 0, 0] for x in EXON], b=[[0]], c=[[0]])
    blanks = typed(a=[[x, "", ""] for x in EXON])
    assert credits(exercise, zeros) == credits(exercise, blanks) == [5 / 11, 0, 0]
    assert "A zero takes no work" in feedback(exercise.mark("b", zeros))


def test_the_logarithm_of_such_a_zero_earns_nothing():
    exercise = dealt(
        SHORT_SPLICE, *(f"{ask}\nbase = 'e'" for ask in asks("viterbi", "best-probability"))
    )
    paper = typed(a=[[np.log(x), "-inf", "-inf"] for x in EXON], b=[["-inf"]])
    assert credits(exercise, paper) == [5 / 11, 0]


def test_a_zero_that_saves_no_work_still_follows():
    model = ht.HMM([1, 0], [[0.5, 0.5], [0.25, 0.75]], [[0.5, 0.5], [0, 1]])
    swapped = [[0, 1], [0.125, 0.75], [0.125, 0], [0.0313, 0.0625]]  # π the wrong way round
    verdict = check_table(model, [1, 1, 0, 1], "forward", swapped)
    assert "carried" in [cell.outcome for cell in verdict.cells.values()]
    assert not verdict.remarks


def test_a_mistake_that_gives_a_path_is_only_suggested():
    exercise = dealt(SHORT_SPLICE, *asks("viterbi", "best-path"))
    exon = ht.examples.splice_site.states[0]
    paper = typed(a=exercise.answer("a"), b=[[exon]] * 5)
    verdict = exercise.mark("b", paper)
    assert "missing-end" in verdict.suspects and len(verdict.suspects) == 2
    assert "Check whether you made" in feedback(verdict)


def test_a_path_follows_from_pointers_only_if_they_are_work():
    setting = 'model = "clinic"\nobservations = "normal normal cold dizzy dizzy"'
    exercise = dealt(setting, *asks("pointers", "best-path"))
    guess = typed(a=[["fever"] * 2] * 4, b=[["fever"]] * 5)
    assert exercise.mark("b", guess).credit == 0
    guess = typed(a=[["healthy"] * 2] * 4, b=[["healthy"]] * 4 + [["fever"]])
    assert (exercise.mark("b", guess).credit, exercise.mark("b", guess).needs_person) == (0, True)

    pointers = exercise.answer("a")
    pointers[-1][1] = "healthy"
    assert credits(exercise, guess | typed(a=pointers)) == [7 / 8, 1]


@pytest.mark.parametrize(
    "form",
    ["{} x 10 -2", "{}^-2", "{}×10^-6 / 1×10^-4", "({}*10**(-6) / 1x10^-4)", "{}·10⁻⁶/1·10⁻⁴"],
)
def test_a_power_of_ten_that_is_read_in_another_way_goes_to_a_person(form):
    exercise = dealt(CLINIC, *asks("likelihood"))
    assert marked(exercise, [[form.format(3.63)]]).needs_person
    assert marked(exercise, [[form.format(4.1)]]).wrong


def test_a_formula_follows_from_the_probability_of_the_best_path():
    def share(path):
        return f"ask = 'formula'\ntext = '?'\nequals = 'P[{path}]/L[1]'"

    best, other = share("healthy,healthy,fever"), share("fever,fever,fever")
    exercise = dealt(CLINIC, *asks("best-probability"), best, other)
    paper = typed(a=[[0.0115]], b=[[0.317]], c=[[0.317]])  # for 0.0151
    assert credits(exercise, paper) == [0, 1, 0]


@pytest.mark.parametrize(("last", "credit"), [(0.027 * 0.6 * 0.6, 1), (0.0151, 0), (0.0115, 0)])
def test_a_path_goes_back_through_the_term_that_the_cell_holds(last, credit):
    exercise = dealt(CLINIC, *asks("viterbi", "best-path"))
    table = [[0.3, 0.04], [0.084, 0.027], [0.00588, last]]
    paper = typed(a=table, b=[["healthy"], ["fever"], ["fever"]])
    assert exercise.mark("b", paper).credit == credit


def test_an_update_follows_by_rabiners_own_sums_and_a_person_sees_any_other():
    exercise = dealt(CLINIC, *asks("forward", "backward"), "ask = 'update'\ntable = 'transition'")
    b = np.transpose(B)
    beta = np.array([[0, 0], [0.52, 0.4], [1, 1]])  # for 0.25
    beta[0] = A @ (b[1] * beta[1])
    xi = [ALPHA[n][:, np.newaxis] * A * b[n + 1] * beta[n + 1] for n in (0, 1)]
    paper = typed(a=ALPHA.tolist(), b=beta.tolist())
    update = shares(sum(table / table.sum() for table in xi))
    assert exercise.mark("c", paper | typed(c=update.tolist())).credit == 1

    unknown = typed(c=[[0.123, 0.877], [0.789, 0.211]])
    assert exercise.mark("c", paper | unknown).needs_person
    assert not exercise.mark("c", typed(a=ALPHA.tolist()) | unknown).needs_person


def test_a_path_goes_back_with_the_mistake_that_gave_the_table():
    a, b = np.array([[0.1, 0.9], [0.5, 0.5]]), np.array([[0.5, 0.5], [0.5, 0.5]])
    model = f"initial = [0.6, 0.4], transition = {a.tolist()}, emission = {b.tolist()}"
    setting = f"observations = 'aa'\nmodel = {{ states = 'xy', symbols = 'ab', {model} }}"
    exercise = dealt(setting, *asks("viterbi", "best-path"))
    assert exercise.answer("b") == [["x"], ["y"]]
    transposed, path = trellis([0.6, 0.4], a.T, b, np.max).tolist(), [["y"], ["x"]]
    assert exercise.mark("b", typed(a=transposed, b=path)).credit == 1
    assert exercise.mark("b", typed(a=exercise.answer("a"), b=path)).credit == 0


@pytest.mark.parametrize("slip", list(np.ndindex(4, 2)))
def test_a_slip_beside_a_known_mistake_does_not_undo_the_work(slip):
    start, a = [0.6, 0.4], np.array([[0.6, 0.4], [0.1, 0.9]])
    b = np.array([[0.7, 0.3], [0.2, 0.8]])
    setting = two_states("aabb", start, a.tolist(), b.tolist())
    exercise = dealt(setting, *asks("viterbi", "pointers", "best-path"))

    table, pointers = [], []
    for n, symbol in enumerate([0, 0, 1, 1]):
        if n == 0:
            column = start * b[:, symbol]
        else:
            terms = table[-1][:, np.newaxis] * a.T
            column = terms.max(axis=0) * b[:, symbol]
            pointers.append(terms.argmax(axis=0))
        if n == slip[0]:
            column[slip[1]] *= 0.6
        table.append(column)
    path = [table[-1].argmax()]
    for row in reversed(pointers):
        path.insert(0, row[path[0]])

    names = np.array(["X", "Y"])
    paper = typed(a=table, b=names[pointers], c=names[path][:, np.newaxis])
    # Whatever the mistake did not change keeps its marks, but for the slip.
    unchanged = [(0, 0), (0, 1)]
    for n, symbol in [(1, 0), (2, 1), (3, 1)]:
        rightly = (table[n - 1][:, np.newaxis] * a).max(axis=0) * b[:, symbol]
        unchanged += [(n, j) for j in (0, 1) if np.isclose(rightly[j], table[n][j])]
    assert exercise.mark("a", paper).credit >= len(set(unchanged) - {slip}) / 8
    for part in "bc":
        verdict = exercise.mark(part, paper)
        assert verdict.credit == 1 or verdict.needs_person


def test_no_mistake_gives_follow_through_to_a_guessed_table():
    exercise = dealt(CLINIC, *asks("viterbi"))
    for seed in range(100):
        guess = np.random.default_rng(seed).uniform(0.001, 0.4, (3, 2)).round(3)
        assert not marked(exercise, guess).carried


def test_a_person_decides_on_what_may_come_from_listed_paths():
    setting = 'model = "clinic"\nobservations = "normal"'
    paths = [f"ask = 'path-probability'\npath = ['{state}']" for state in ("healthy", "fever")]
    exercise = dealt(setting, *paths, *asks("likelihood", "best-path"))
    later = typed(b=[[0.04]], c=[[0.07]], d=[["fever"]])
    for first, is_referred in ((0.03, True), (0.3, False)):
        paper = later | typed(a=[[first]])
        assert [exercise.mark(part, paper).needs_person for part in "cd"] == [is_referred] * 2


def test_gamma_may_take_its_likelihood_from_a_table_that_was_not_asked_for():
    exercise = dealt(CLINIC, *asks("backward", "posterior"))
    beta = np.array([[0, 0], [0.025, 0.4], [1, 1]])  # for 0.25
    beta[0] = A @ (np.transpose(B)[1] * beta[1])
    gamma = ALPHA * beta / ALPHA[-1].sum()
    verdict = exercise.mark("b", typed(a=beta.tolist(), b=gamma.tolist()))
    assert verdict.credit == 1


def test_a_person_decides_on_a_miscount_that_is_used_again():
    setting = "observations = 'aaaaaaaa'\npath = 'FFFLLLLF'\nmodel = {states='FL', symbols='ab'}"
    count = "ask = 'count'\ntable = 'transition'\n"
    exercise = dealt(setting, count, count + "pseudocount = 1")
    again = typed(b=[["3/5", "2/5"], ["2/5", "3/5"]])
    for row, is_referred in ((["1/3", "2/3"], True), (["1/4", "3/4"], False)):
        paper = again | typed(a=[["2/3", "1/3"], row])
        assert exercise.mark("b", paper).needs_person is is_referred


def test_a_person_decides_on_a_gamma_whose_working_is_not_shown():
    gamma = [[0.813, 0.0101], [0.334, 0.466], [0.527, 0.473]]
    assert marked(dealt(CLINIC, *asks("posterior")), gamma).needs_person
    exercise = dealt(CLINIC, *asks("forward", "backward", "posterior"))
    paper = typed(a=exercise.answer("a"), b=exercise.answer("b"), c=gamma)
    assert not exercise.mark("c", paper).needs_person


@pytest.mark.parametrize("initial", ["'stationary'", "'Stationary'", "['4/7', '3/7']"])
def test_the_stationary_distribution_carries_on_only_where_the_chain_starts_in_it(initial):
    model = f"initial = {initial}, transition = {A.tolist()}, emission = {B}"
    setting = f"observations = 'abc'\nmodel = {{ states = 'xy', symbols = 'abc', {model} }}"
    exercise = dealt(setting, *asks("stationary", "emissions", "forward"))
    starts_there = initial.lower() == "'stationary'"
    assert ("starts in its stationary" in exercise.sheet.text) == starts_there
    assert ("initial" in exercise.sheet.model) != starts_there

    start = [0.751, 0.249]  # for 0.571
    paper = typed(a=[start], c=trellis(start, A, np.transpose(B)).tolist())
    assert exercise.mark("c", paper).correct == starts_there


@pytest.mark.parametrize(("likelihood", "is_referred"), [(0.0633, True), (0.0463, False)])
def test_a_distribution_that_is_far_from_summing_to_one_goes_to_a_person(likelihood, is_referred):
    exercise = dealt(CLINIC, *asks("likelihood"), "ask = 'posterior'\nn = 2")
    paper = typed(a=[[likelihood]], b=[(ALPHA[-1] / likelihood).tolist()])  # for 0.0363
    verdict = exercise.mark("b", paper)
    assert (verdict.needs_person, verdict.credit) == (is_referred, not is_referred)
    if is_referred:
        assert "do not sum to 1" in verdict.remarks[0]


def test_an_update_earns_nothing_by_what_the_model_forces_and_counts_go_to_a_person():
    a = [[0.9, 0.1, 0], [0, 0, 1], [0, 0, 1]]
    b = [[0.5, 0.5], [0.1, 0.9], [0.8, 0.2]]
    model = f"initial = [1, 0, 0], transition = {a}, emission = {b}"
    setting = f"observations = 'abba'\nmodel = {{ states = 'xyz', symbols = 'ab', {model} }}"
    exercise = dealt(setting, "ask = 'update'\ntable = 'transition'")
    assert marked(exercise, a).credit == 0
    assert marked(exercise, [exercise.answer("a")[0], [""] * 3, [""] * 3]).correct

    counts = exercise.parts["a"].answer(exercise.case, "undivided-counts")
    verdict = marked(exercise, counts)
    assert verdict.needs_person and verdict.mistake == "undivided-counts"


# Answers that lack only their last step

COUNTED = """
model = "clinic"
observations = "normal cold dizzy normal cold dizzy"
path = "healthy healthy fever healthy healthy fever"
"""
JOINT = ALPHA * BETA


@pytest.mark.parametrize(
    ("setting", "question", "undivided"),
    [
        (COUNTED, "ask = 'count'\ntable = 'transition'", [[2, 2], [1, 0]]),
        (COUNTED, "ask = 'count'\ntable = 'emission'", [[2, 2, 0], [0, 0, 2]]),
        (CLINIC, "ask = 'posterior'", JOINT),
        (CLINIC, "ask = 'posterior'\nn = 1", JOINT[1:2]),
        (CLINIC, "ask = 'posterior'\ntolerance = '1%'", JOINT),
        (CLINIC, "ask = 'filtered'", ALPHA),
        (CLINIC, "ask = 'stationary'", [[4, 3]]),
    ],
)
def test_right_proportions_go_to_a_person_and_wrong_ones_do_not(setting, question, undivided):
    exercise = dealt(setting, question)
    verdict = marked(exercise, undivided)
    assert verdict.needs_person and verdict.wrong
    assert "right proportions" in verdict.remarks[0]

    other = np.array(undivided, float)
    other[0, 0] *= 3
    assert not any("proportions" in remark for remark in marked(exercise, other).remarks)


def test_a_small_slip_in_one_box_is_not_taken_for_a_missing_division():
    verdict = marked(dealt(CLINIC, "ask = 'stationary'"), [[0.583, 0.429]])  # for 0.571
    assert (verdict.credit, verdict.needs_person) == (0.5, False)


def test_one_number_throughout_goes_to_a_person_only_where_some_of_it_is_right():
    backward = dealt(CLINIC, "ask = 'backward'")
    assert marked(backward, [["", ""], ["", ""], [1, 1]]).credit == pytest.approx(1 / 3)
    without_b, guessed = marked(backward, [[1, 1]] * 3), marked(backward, [[0.5, 0.5]] * 3)
    assert (without_b.credit, without_b.needs_person) == (0, True)
    assert (guessed.credit, guessed.needs_person) == (0, False)

    miscounted = marked(dealt(COUNTED, "ask = 'count'\ntable = 'transition'"), [[0.5, 0.5]] * 2)
    assert (miscounted.credit, miscounted.needs_person) == (0, True)


# Working that is not shown


def updated(xi):
    return shares(np.reshape(xi, (-1, 2, 2)).sum(axis=0))


@pytest.mark.parametrize("factor", [0.1, 0.5, 0.8, 1.3, 2])
@pytest.mark.parametrize("state", [0, 1])
def test_one_unseen_slip_never_costs_marks_again_in_an_update(state, factor):
    column = BETA[1].copy()
    column[state] *= factor
    gamma, xi = smoothed(ALPHA, beta_from(column))
    exercise = dealt(CLINIC, "ask = 'posterior'", "ask = 'update'\ntable = 'transition'")
    verdict = exercise.mark("b", typed(a=gamma, b=updated(xi)))
    assert verdict.correct or verdict.needs_person


@pytest.mark.parametrize("place", list(np.ndindex(2, 2, 2)))
def test_one_slip_in_an_unseen_xi_is_charged_in_one_update_only(place):
    updates = [f"ask = 'update'\ntable = '{table}'" for table in ("transition", "emission")]
    exercise = dealt(CLINIC, *asks("forward", "backward"), *updates)
    xi = np.reshape(smoothed(ALPHA, BETA)[1], (2, 2, 2)).copy()
    right_a = updated(xi)
    xi[place] *= 0.4
    gamma = np.vstack([xi.sum(axis=2), xi[-1].sum(axis=0)])
    paper = typed(a=ALPHA, b=BETA, c=updated(xi), d=shares(gamma.T))
    verdicts = [exercise.mark(part, paper) for part in "cd"]
    assert sum(v.credit < 1 and not v.needs_person for v in verdicts) <= 1

    # With a right A*, nothing shows that a slip was charged before.
    paper = typed(a=ALPHA, b=BETA, c=right_a, d=[[0.2, 0.3, 0.5], [0.6, 0.3, 0.1]])
    assert not exercise.mark("d", paper).needs_person


def test_a_wrong_update_goes_to_a_person_only_if_an_unseen_slip_could_explain_it():
    update, wrong = "ask = 'update'\ntable = 'transition'", [[0.15, 0.85], [0.8, 0.2]]
    assert marked(dealt(CLINIC, update), wrong).needs_person

    gamma, _ = smoothed(ALPHA, BETA)
    verdict = dealt(CLINIC, "ask = 'posterior'", update).mark("b", typed(a=gamma, b=wrong))
    assert (verdict.credit, verdict.needs_person) == (0, False)


def test_a_mistake_that_fits_only_some_boxes_does_not_settle_a_gamma():
    a, b = [[0.5, 0.5], [0.8, 0.2]], np.array([[0.5, 0.5], [0.8, 0.2]])
    model = f"initial = [0.3, 0.7], transition = {a}, emission = {b.tolist()}"
    setting = f"observations = 'HHT'\nmodel = {{ states = 'FL', symbols = 'HT', {model} }}"
    exercise = dealt(setting, "ask = 'posterior'")
    # This comes from 0.340 for 0.2615 in α, and half of it is near to the filter.
    slipped = marked(exercise, [[0.214, 0.636], [0.645, 0.357], [0.784, 0.217]])
    assert slipped.needs_person and slipped.may_fit_by_chance

    filtered = marked(exercise, shares(trellis([0.3, 0.7], np.array(a), b.T[[0, 0, 1]])))
    assert (filtered.mistake, filtered.needs_person) == ("filtered-for-smoothed", False)


def test_rows_that_sum_to_one_but_for_rounding_are_not_said_to_be_undivided():
    exercise = dealt(CLINIC, "ask = 'stationary'")  # 0.571 and 0.429, within 1.5%
    assert marked(exercise, [[0.560, 0.420]]).remarks
    assert not marked(exercise, [[0.5627, 0.4352]]).remarks


def test_a_pseudocount_in_every_box_goes_to_a_person_where_the_model_has_zeros():
    tables = (
        "initial = [0.5, 0.5], transition = 'random', emission = [[0.6, 0.4, 0], [0, 0.5, 0.5]]"
    )
    model = f"model = {{ states = 'DN', symbols = 'xyz', {tables} }}"
    question = "ask = 'count'\ntable = 'emission'\npseudocount = 1"
    exercise = dealt(f"observations = 'xyxzz'\npath = 'DNDNN'\n{model}", question)
    assert marked(exercise, [["3/4", "1/4", 0], [0, "2/5", "3/5"]]).correct
    assert marked(exercise, [["3/5", "1/5", "1/5"], ["1/6", "2/6", "3/6"]]).needs_person
    assert not marked(exercise, [[1, 0, 0], [0, "1/3", "2/3"]]).needs_person


LEFT_TO_RIGHT = np.array([[0.4, 0.6, 0], [0, 0.4, 0.6], [0, 0, 1]])
EMITTED = np.array([[0.8, 0.4, 0.4], [0.8, 0.4, 0.4], [0.2, 0.6, 0.6], [0.2, 0.6, 0.6]])


def with_a_cell_missed():
    alpha = trellis([1, 0, 0], LEFT_TO_RIGHT, EMITTED)
    alpha[2, 2] = 0
    alpha[3] = alpha[2] @ LEFT_TO_RIGHT * EMITTED[3]
    return alpha


@pytest.mark.parametrize(
    ("alpha", "carries"),
    # Transposing A leaves only the first row, just as if the student had skipped the others.
    [(with_a_cell_missed(), True), (trellis([1, 0, 0], LEFT_TO_RIGHT.T, EMITTED), False)],
)
def test_a_zero_of_the_students_own_earns_the_same_typed_or_blank(alpha, carries):
    tables = f"transition = {LEFT_TO_RIGHT.tolist()}, emission = {EMITTED[[2, 0]].T.tolist()}"
    model = f"model = {{ states = 'xyz', symbols = 'ab', initial = [1, 0, 0], {tables} }}"
    exercise = dealt(f"observations = 'bbaa'\n{model}", *asks("forward", "likelihood"))
    with_zeros = typed(a=[[f"{x:.3g}" for x in row] for row in alpha], b=[[alpha[-1].sum()]])
    with_blanks = {box: text for box, text in with_zeros.items() if text != "0"}
    assert credits(exercise, with_blanks) == credits(exercise, with_zeros)
    likelihood = exercise.mark("b", with_blanks)
    assert (likelihood.credit, likelihood.needs_person) == ((1, False) if carries else (0, True))


def test_one_minus_the_others_does_not_hide_a_known_mistake():
    setting = two_states("baa", [0.2, 0.8], [[0.5, 0.5], [0.8, 0.2]], [[0.7, 0.3], [0.2, 0.8]])
    exercise = dealt(setting, "ask = 'update'\ntable = 'emission'")
    by_the_filter = marked(exercise, [[0.952, 0.0476], [0.237, 0.763]])
    assert by_the_filter.needs_person and by_the_filter.mistake == "filtered-for-smoothed"
    assert marked(exercise, [[0.9625, 0.0375], [0.248, 0.752]]).credit == 1  # for 0.961 and 0.0390


def test_one_slip_in_a_prediction_that_is_not_asked_for_is_charged_once():
    setting = two_states("aba", [0.1, 0.9], [[0.8, 0.2], [0.3, 0.7]], [[0.9, 0.1], [0.2, 0.8]])
    exercise = dealt(setting, "ask = 'predicted'\nahead = 2", "ask = 'predicted'\nof = 'symbol'")
    slipped = [[0.601, 0.398]]
    assert exercise.mark("b", typed(a=[[0.586, 0.413]], b=slipped)).needs_person
    assert not exercise.mark("b", typed(a=[[0.627, 0.373]], b=slipped)).needs_person


def test_one_miscount_costs_one_box():
    setting = (
        "observations = 'aacbabaababc'\npath = 'HHLLLHHLLHHL'\n"
        "model = { states = 'HL', symbols = 'abc' }"
    )
    exercise = dealt(setting, "ask = 'count'\ntable = 'emission'\npseudocount = 1")

    def credit(counts):
        return marked(exercise, shares(np.array(counts, float)).round(3)).credit

    assert credit([[5, 3, 1], [3, 3, 3]]) == 1
    assert credit([[5, 3, 1], [3, 3, 4]]) == credit([[4, 3, 1], [3, 3, 3]]) == 5 / 6
    assert credit([[4, 2, 0], [2, 2, 2]]) == 4 / 6  # with no pseudocounts
    assert credit([[5, 3, 1], [3, 3, 5]]) == 3 / 6


@pytest.mark.parametrize("seed", range(30))
def test_a_far_prediction_is_not_dealt_a_chain_that_forgets_at_once(seed):
    setting = (
        "observations = 'ab'\nmodel = { states = 'XY', symbols = 'ab', initial = 'random', "
        "transition = 'random', emission = [[0.9, 0.1], [0.2, 0.8]] }"
    )
    exercise = dealt(setting, "ask = 'predicted'\nahead = 2", seed=str(seed))
    first, second = exercise.variant.model["transition"]
    assert first != second


@pytest.mark.parametrize("seed", range(20))
def test_the_stationary_distribution_does_not_pass_for_a_prediction(seed):
    setting = two_states("ab", "'random'", "'random'", "'random'")
    exercise = dealt(setting, "ask = 'predicted'\nahead = 2", seed=str(seed))
    (_, leave), (enter, _) = exercise.case.model.transition.astype(float)
    verdict = marked(exercise, shares(np.array([[enter, leave]])).round(3))
    assert verdict.credit < 1 and "stationary-for-predicted" in verdict.suspects


def test_a_guess_of_one_half_does_not_pass():
    setting = two_states("aba", "'random'", "'random'", "'random'")
    for seed in range(40):
        exercise = dealt(setting, "ask = 'predicted'\nahead = 2", seed=str(seed))
        assert marked(exercise, [[0.5, 0.5]]).credit == 0


@pytest.mark.parametrize(("stay", "is_blind"), [(0.7, True), (0.6, False)])
def test_a_lecturer_is_told_where_one_half_is_the_answer(stay, is_blind):
    transition = [[0.7, 0.3], [round(1 - stay, 1), stay]]
    setting = two_states("ab", [0.6, 0.4], transition, [[0.9, 0.1], [0.2, 0.8]])
    exercise = dealt(setting, "ask = 'stationary'")
    assert (("a", "equal-probabilities") in exercise.blind_spots()) == is_blind


@pytest.mark.parametrize("seed", range(20))
def test_moves_that_are_counted_backwards_do_not_pass(seed):
    setting = "length = 10\npath = 'random'\nmodel = { states = 'XY', symbols = 'ab' }"
    exercise = dealt(setting, "ask = 'count'\ntable = 'transition'", seed=str(seed))
    path, counts = exercise.case.paths[0], np.zeros((2, 2))
    np.add.at(counts, (path[1:], path[:-1]), 1)
    verdict = marked(exercise, shares(counts).round(3))
    assert verdict.credit < 1 and "reversed-moves" in verdict.suspects


def test_a_filter_by_maxima_is_not_taken_for_one_minus_the_others():
    setting = two_states("abb", [0.5, 0.5], [[0.2, 0.8], [0.3, 0.7]], [[0.9, 0.1], [0.2, 0.8]])
    exercise = dealt(setting, "ask = 'filtered'")
    verdict = marked(exercise, [[0.818, 0.182], [0.0303, 0.970], [0.0509, 0.949]])
    assert verdict.needs_person and "max-for-sum" in verdict.suspects
    assert marked(exercise, [[0.818, 0.182], [0.035, 0.965], [0.050, 0.950]]).credit == 1


@pytest.mark.parametrize(
    ("last", "outcome"),
    [
        ([0.048, 0.952], "carried"),
        ([0.052, 0.948], "carried"),
        ([0.046, 0.954], "unjudged"),
        ([0.054, 0.946], "unjudged"),
        ([0.046, 0.950], "wrong"),
    ],
)
def test_one_minus_the_others_goes_to_a_person_if_it_is_far_from_the_truth(last, outcome):
    setting = two_states("abb", [0.5, 0.5], [[0.2, 0.8], [0.3, 0.7]], [[0.9, 0.1], [0.2, 0.8]])
    verdict = marked(dealt(setting, "ask = 'filtered'"), [[0.818, 0.182], [0.0337, 0.966], last])
    assert verdict.cells[2, 0].outcome == outcome  # the true value is 0.0501
    assert verdict.needs_person == (outcome == "unjudged")
