"""The same blocks as HTML, as a picture and as LaTeX."""

import inspect

import pytest
from markupsafe import Markup

import hmmteach as ht
from hmmteach import views
from hmmteach.views.blocks import (
    LINE_BREAK,
    FoldedPart,
    Formula,
    Listing,
    Note,
    OwnHtml,
    Paragraph,
    Prose,
    Section,
    Stack,
    Table,
    bold,
    small,
)
from hmmteach.views.display import blocks_of, drawn
from hmmteach.views.export.paper_latex import latex_of
from hmmteach.views.export.paper_scene import scene_of
from hmmteach.views.html.parameters import model_tables
from hmmteach.views.html.rendering import html_of

# The best route is begin → Y, with 0.4. The two routes to X have 0.3 each.
TWO_ROUTES = ht.HMM(
    initial=[1, 0, 0, 0, 0, 0],
    transition=[
        [0, 0.3, 0.3, 0, 0.4, 0],
        [0, 0, 0, 1, 0, 0],
        [0, 0, 0, 1, 0, 0],
        [0, 0, 0, 0, 0, 1],
        [0, 0, 0, 0, 0, 1],
        [0, 0, 0, 0, 0, 0],
    ],
    emission={"X": {"a": 1}, "Y": {"a": 1}},
    states=["begin", "D1", "D2", "X", "Y", "stop"],
    silent=["begin", "D1", "D2", "stop"],
)


def test_a_paragraph_in_all_three_forms():
    paragraph = Paragraph("So ", bold("50%"), " of ", Formula("x_1"), ".")
    assert html_of(paragraph).startswith("<p>So <b>50%</b> of <math")
    assert scene_of(paragraph).description == "So 50% of x_1."
    assert latex_of(paragraph) == r"So \textbf{50\%} of $x_1$."


def test_a_plain_string_stays_text():
    text = "<b>&"
    parts = [Paragraph(text), Note(text), Listing(text), FoldedPart(text, text)]
    parts += [Table([text], [[text]], text), Section(attributes={"title": text})]
    assert "<b>" not in html_of(Stack(*parts))
    assert scene_of(Stack(*parts)).description.count(text) == 6


def test_paper_unfolds_and_takes_the_stand_in_for_own_html():
    form = OwnHtml(Markup("<input>"), on_paper="A box.")
    assert latex_of(FoldedPart("More", form)) == "\\textbf{More}\n\nA box."


def test_a_cell_may_have_several_lines():
    table = Table(["", "x"], [["a", Stack("1", LINE_BREAK, small("roughly"))]])
    assert "{}a & 1 \\\\*\n{} & {\\footnotesize roughly} \\\\" in latex_of(table)


def test_markdown_reaches_paper():
    text = "# Title\n\n*One* $n$\ntwo\n\n- item\n\n$$a = b$$\n\n| x | y |\n|---|---|\n| 1 | `c` |"
    title, first, item, formula, table = latex_of(Prose(text)).split("\n\n")
    assert (title, first, item) == (r"\textbf{Title}", r"\textit{One} $n$ two", "item")
    assert r"\displaystyle a = b" in formula and r"1 & c \\" in table


def test_another_librarys_object_is_its_own_html_and_on_paper_its_repr():
    class Foreign:
        def _repr_html_(self):
            return "<td>17</td>"

        def __repr__(self):
            return "seventeen"

    blocks = blocks_of(Foreign())
    assert html_of(blocks) == "<td>17</td>" and "seventeen" in latex_of(blocks)


@pytest.mark.parametrize("view", [views.cost, views.beliefs, views.compare_paths])
def test_shift_tab_shows_the_notation_among_the_real_parameters(view):
    names = list(inspect.signature(view).parameters)
    assert "notation" in names and not {"arguments", "options"} & {*names}


def test_the_tables_of_a_model_with_silent_states_are_the_books():
    transitions, emissions = model_tables(TWO_ROUTES).parts
    assert [row[0].striptags() for row in transitions.rows] == ["begin", "D1", "D2", "X", "Y"]
    assert [name.striptags() for name in transitions.header[1:]] == ["D1", "D2", "X", "Y", "stop"]
    assert [row[0].striptags() for row in emissions.rows] == ["X", "Y"]


def test_listed_paths_agree_with_viterbi_about_silent_states():
    best = ht.viterbi(TWO_ROUTES, "a")
    assert "silent states: begin → Y → stop" in drawn(best).striptags()
    table = views.all_paths(TWO_ROUTES, "a").content
    assert [row[1] for row in table.rows] == ["0.4", "0.3", "0.3", "1"]
    assert table.rows[0][0].striptags() == "begin → Y → stop"
    assert "silent states: begin Y stop" in repr(views.solution(TWO_ROUTES, "a", "viterbi"))
    assert repr(views.compare_paths(TWO_ROUTES, "a", best=best.route)) == "best: Y."
