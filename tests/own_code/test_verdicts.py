"""A verdict names the function that is wrong, and states the facts that are known of it."""

import linecache
import re

import numpy as np
import pytest

from hmmteach.homework import check_function
from hmmteach.views.html.phrases import with_code
from tests.own_code.tasks import tasks


def notebook(*edits, before=""):
    """The names in a notebook that holds every folded solution, with some edits."""
    source = "\n".join([f"import math\n{before}", *(task.solution for task in tasks().values())])
    for old, new in edits:
        assert old in source
        source = source.replace(old, new)
    names = {"__name__": "__main__", "np": np}
    linecache.cache["<notebook>"] = (len(source), None, source.splitlines(True), "<notebook>")
    exec(compile(source, "<notebook>", "exec"), names)
    return names


def checked(name, *edits, before=""):
    return tasks()[name].checked(notebook(*edits, before=before)[name])


def shown(trial):
    return trial._repr_mimebundle_()["text/html"]


def in_the(name, old, new):
    solution = tasks()[name].solution
    assert old in solution
    return solution, solution.replace(old, new)


@pytest.mark.parametrize(
    ("name", "helper", "old", "new", "mistake"),
    [
        ("posterior", "backward", "transition[i, j]", "transition[j, i]", "transposed-transition"),
        ("viterbi", "viterbi_table", "max(terms)", "sum(terms)", "sum-for-max"),
        (
            "scaled_posterior",
            "scaled_forward",
            "@ transition",
            "@ transition.T",
            "transposed-transition",
        ),
    ],
)
def test_a_failing_helper_is_named_first(name, helper, old, new, mistake):
    trial = checked(name, in_the(helper, old, new))
    assert (trial.helper, trial.helper_trial.mistake) == (helper, mistake)
    assert trial.message.startswith(f"Your function uses `{helper}`, and `{helper}` fails")
    assert shown(trial).index("fails its own check") < shown(trial).index('class="hmm-mistake"')


def test_a_right_helper_is_not_blamed():
    trial = checked("viterbi", in_the("viterbi", "np.argmax(delta[-1])", "0"))
    assert not trial and trial.helper_trial is None and trial.notes == ()


def test_a_helper_that_only_shares_a_name_is_not_blamed():
    names = {"__name__": "__main__"}
    exec("def backward(x): return x\ndef f(pi, a, b, o): return backward(b)", names)
    assert check_function(names["f"], "posterior").helper == ""


def test_global_data_is_named_if_the_function_fails():
    misspelt = in_the("forward", "transition, emission,", "transition, emision,")
    trial = checked("forward", misspelt, before="emission = np.full((9, 99), 0.5)")
    said = "Your function uses `emission` from the notebook, which is not one of its inputs."
    assert trial.message.endswith(said)
    assert said.replace("`emission`", "<code>emission</code>") in shown(trial)
    assert (
        checked(
            "forward", in_the("forward", "sum(terms)", "ONE * sum(terms)"), before="ONE = 1"
        ).notes
        == ()
    )


def test_global_data_is_found_in_a_comprehension_but_infinity_is_no_data():
    edit = in_the("forward", "sum(terms)", "max(LOW, sum(x * a * b for x in terms))")
    trial = checked("forward", edit, before="LOW, a, b = -math.inf, 2, 3")
    assert trial.notes == (
        "Your function uses `a` and `b` from the notebook, which are not among its inputs.",
    )


def test_the_number_that_is_shown_as_right_would_pass():
    forward = notebook()["forward"]
    trial = check_function(lambda *x: np.round(forward(*x), 6), "forward")
    yours, right = map(float, re.search(r"is (\S+), and should be (\S+)\. ", trial.detail).groups())
    assert yours != right == pytest.approx(trial.expected[trial.first_wrong], rel=1e-6, abs=0)


@pytest.mark.parametrize(
    ("name", "old", "new", "said"),
    [
        ("viterbi", "return path", "return path, delta[-1].max()", "returned 2 things"),
        ("forward", "return alpha", "return alpha, alpha[-1].sum()", "returned 2 things"),
        ("forward", "return alpha", "return alpha, alpha", "returned 2 things"),
        ("viterbi", "return path", "return (*path, 0)", "is an array of length 2, and should"),
        ("forward", "return alpha", "return alpha.T", "is a table with 2 rows and 1 column,"),
        ("forward", "return alpha", "return np.log2(alpha)", "the logarithms (to base 2)"),
        (
            "sample",
            "states.append(state)",
            "states.append([state])",
            "states is a list of length 1",
        ),
        (
            "sample",
            "p=emission[state]",
            "size=1, p=emission[state]",
            "symbols is an array of length 1",
        ),
        ("forward", "sum(terms)", "math.exp(math.log(sum(terms)))", "given 0 or a negative number"),
        (
            "forward",
            "(len(observations), J))",
            "(len(observations), J), int)",
            "only whole numbers",
        ),
    ],
)
def test_what_is_known_is_said(name, old, new, said):
    assert said in checked(name, in_the(name, old, new)).message


def test_a_domain_error_is_not_explained_if_it_has_another_cause():
    trial = checked("forward", in_the("forward", "sum(terms)", "math.log(math.sqrt(-1))"))
    assert "ValueError" in trial.message and "logarithm" not in trial.message


@pytest.mark.parametrize("is_shared", [True, False])
def test_rows_that_are_one_list_are_pointed_out(is_shared):
    forward = notebook()["forward"]

    def last_rows(*given):
        rows = [forward(*given)[-1].tolist()] * len(given[3])
        return rows if is_shared else [row.copy() for row in rows]

    assert ("the same list" in check_function(last_rows, "forward").message) == is_shared


@pytest.mark.parametrize(("body", "fault"), [("...", "skeleton"), ("pass", "exception")])
def test_a_helper_is_called_a_skeleton_only_if_it_has_a_gap(body, fault):
    edit = in_the("forward", "sum(terms)", "total(terms)")
    assert checked("forward", edit, before=f"def total(terms):\n    {body}").fault == fault


def test_names_are_set_as_code_and_a_quoted_line_stays_text():
    shown = with_code("Line 2, “s = '`<b>`'”, uses `a<b` and one ` more.")
    assert shown == "Line 2, “s = &#39;`&lt;b&gt;`&#39;”, uses <code>a&lt;b</code> and one ` more."
