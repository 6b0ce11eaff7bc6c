"""A student's own function in the trellis player."""

import numpy as np
import pytest

import hmmteach as ht
from hmmteach import examples, views
from hmmteach.views.drawing.scene import Box, Text, leaves
from tests.views.test_trellis import frames, words


def forward(pi, a, b, o):
    alpha = [pi * b[:, o[0]]]
    for k in o[1:]:
        alpha.append(alpha[-1] @ a * b[:, k])
    return alpha


def backward(pi, a, b, o):
    beta = [np.ones(len(pi))]
    for k in o[:0:-1]:
        beta.append(a @ (b[:, k] * beta[-1]))
    return beta[::-1]


def posterior(*given):
    joint = np.multiply(forward(*given), backward(*given))
    return joint / joint.sum(axis=1, keepdims=True)


def viterbi(pi, a, b, o):
    delta = [pi * b[:, o[0]]]
    for k in o[1:]:
        delta.append((delta[-1][:, None] * a).max(axis=0) * b[:, k])
    return delta


def played(algorithm, function, model=examples.clinic, o=examples.clinic_visits, **options):
    view = getattr(views, algorithm)(model, o, function=function, **options)
    player = view.player
    return view, words(
        player.animation.page(player.step, player.reading).frames[player.step].caption_html
    )


@pytest.mark.parametrize("function", [forward, backward, posterior, viterbi])
def test_a_right_function_is_right_in_every_cell(function):
    view, opening = played(function.__name__, function)
    assert "All 6 of your function's numbers are right" in opening
    captions = [frame.caption_html for frame in frames(view.player.animation, "decimals").values()]
    assert sum("✓ Your function" in caption for caption in captions) == 6
    view.controls.text.value = "cold ? dizzy dizzy"
    assert "All 8" in words(frames(view.player.animation, "decimals")[0].caption_html)


def test_the_first_wrong_number_comes_with_its_terms_and_the_mistakes_name():
    view, caption = played("forward", lambda pi, a, b, o: forward(pi, a.T, b, o))
    assert "α_1(healthy) = [ 0.3 · 0.7 + 0.04 · 0.4 ] · 0.4 = 0.0904" in caption
    assert "gives 0.0888" in caption and "wrong way round" in caption
    shapes = [shape for shape, *_ in leaves(view.still().shapes)]
    assert "0.0888" in [shape.text for shape in shapes if isinstance(shape, Text)]
    assert sum(isinstance(shape, Box) and shape.stroke == "bad" for shape in shapes) == 1
    assert "With the right numbers" in view.player.animation.still().description


def test_the_first_wrong_number_of_backward_is_the_latest():
    _, caption = played("backward", lambda pi, a, b, o: backward(pi, a.T, b, o), notation="rabiner")
    assert caption.startswith("β_2(healthy)") and "first wrong" in caption


def test_underflow_is_named_and_the_mended_forms_are_right():
    def scaled(pi, a, b, o):
        alpha = [pi * b[:, o[0]] / (pi @ b[:, o[0]])]
        for k in o[1:]:
            column = alpha[-1] @ a * b[:, k]
            alpha.append(column / column.sum())
        return alpha

    long = examples.gc_content, "ACGT" * 150
    assert "Underflow" in played("forward", forward, *long)[1]
    assert "All 1,200" in played("forward", scaled, *long, reading="normalised")[1]
    assert "All 6" in played("viterbi", lambda *given: np.log2(viterbi(*given)), base=2)[1]


@pytest.mark.parametrize("algorithm", ["forward", "backward", "posterior", "viterbi"])
@pytest.mark.parametrize(
    ("function", "said"),
    [
        (lambda pi, a, b, o: ..., "skeleton"),
        (lambda pi, a, b, o: print(end=""), "returned nothing"),
        (lambda pi, a, b, o: b[9, 9], "IndexError"),
        (lambda pi, a, b, o: np.ones((2, 3)), "a table with 2 rows and 3 columns"),
        (lambda pi, a, b, o: np.multiply(pi, 2, out=pi), "changed the array"),
    ],
)
def test_a_function_that_gives_no_table_is_explained_and_stops_nothing(algorithm, function, said):
    view, caption = played(algorithm, function)
    assert said in caption and said in view.still().description and view.offline()


def test_odd_numbers_are_shown_as_they_are():
    table = [[np.nan, -1], [np.inf, 0], [1e300, 1]]
    view, caption = played("forward", lambda *_: table)
    assert "gives nan" in caption and view.offline()
    assert "whole table" in played("forward", lambda *_: 0.03628)[1]
    with pytest.raises(ht.InputError, match="no brackets"):
        played("forward", table)


@pytest.mark.parametrize(
    "function",
    [forward, lambda *given: np.multiply(forward(*given), 2), lambda *given: None],
    ids=["right", "wrong", "no table"],
)
def test_a_still_sets_what_the_function_printed_on_lines_of_its_own(function):
    def printing(pi, a, b, o):
        print("first <b>\nsecond")
        return function(pi, a, b, o)

    view, _ = played("forward", printing)
    for step in {0, view.player.step}:
        still = view.player.animation.still(step)
        assert " What your function printed first <b> second" in still.description
