"""The same caption in the player and on paper."""

import pytest

import hmmteach as ht
from hmmteach.views.drawing.scene import Box, Scene, Text, leaves
from hmmteach.views.player.animation import Frame, Page
from hmmteach.views.player.caption import PRESS_NEXT, Equation, Term, sentence
from hmmteach.views.player.offline import page_data
from hmmteach.views.player.printing import printed
from hmmteach.views.trellis.algorithms import ANIMATIONS


def page_with(caption):
    return Page(Scene(1, 1, [], ""), {0: Frame(caption)})


def test_paper_leaves_out_what_to_press_and_to_click():
    page = page_with(sentence("Counts.", hint="Click one.") + PRESS_NEXT)
    assert page.frames[0].caption_html.startswith("<p>Counts.<small> Click one.</small></p><p>Pr")
    assert printed(page, 0).description == "Counts."


def test_a_term_has_its_colour_and_its_note_and_a_beaten_one_is_dashed():
    terms = [Term("0.3", "hot", "s0", "0", False), Term("0.1", "cold", "s1", "1", True)]
    page = page_with((Equation(["max { ", " , ", " }"], terms),))
    assert page.frames[0].caption_html.endswith(
        ' , <span class="hmm-term hmm-s1 hmm-beaten" data-key="1">'
        "<span>0.1</span><small>cold</small></span> }</p>"
    )
    picture = printed(page, 0)
    assert picture.description == "max { 0.3 , 0.1 }"
    shapes = [shape for shape, *_ in leaves(picture.shapes)]
    boxes = [(shape.stroke, shape.dashed) for shape in shapes if isinstance(shape, Box)]
    assert boxes == [("s0", False), ("s1", True)]
    assert ("cold", "s1") in [(one.text, one.fill) for one in shapes if isinstance(one, Text)]


@pytest.mark.parametrize("algorithm", ANIMATIONS)
def test_a_label_cannot_take_the_place_of_a_term(algorithm):
    model = ht.HMM([0.5, 0.5], [[0.5, 0.5]] * 2, [[1]] * 2, states=["<term>", "b"])
    frames = ANIMATIONS[algorithm](model, "00").page(0, "symbols").frames.values()
    equations = [one for frame in frames for one in frame.caption if isinstance(one, Equation)]
    assert equations and all(len(one.texts) == len(one.terms) + 1 for one in equations)


def test_the_script_gets_every_field_of_a_frame():
    assert tuple(page_data("", page_with(()))["frames"]["0"]) == Frame._fields
