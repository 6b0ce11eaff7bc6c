"""Letters, times, formulas and numbers, as each book writes them."""

import math
import re
import subprocess
from decimal import Decimal
from fractions import Fraction

import pytest
from hypothesis import given
from hypothesis import strategies as st

import hmmteach as ht
from hmmteach.inputs.numbers import exact
from hmmteach.notation import BOOKS, formula, get_notation, numerals, using, written_cell
from hmmteach.notation.formulas import _FORMULAS
from hmmteach.notation.inline import as_html
from hmmteach.views.html.maths import maths
from tests.needs import needs


def bare(latex):
    return re.sub(r"\\(left|right|cdot)|[ {}]", "", latex)


@pytest.mark.parametrize(
    ("book", "name", "printed"),
    [
        ("rabiner", "forward start", r"\alpha_1(j) = \pi_j b_j(O_1)"),
        ("rabiner", "backward step", r"\beta_t(i) = \sum_j a_ij b_j(O_t+1) \beta_t+1(j)"),
        ("rabiner", "forward close", r"P(O \mid \lambda) = \sum_j \alpha_T(j)"),
        ("jurafsky", "viterbi step", r"v_t(j) = [\max_i v_t-1(i) a_ij] b_j(o_t)"),
        ("durbin", "forward step", r"f_l(i) = [\sum_k f_k(i-1) a_kl] e_l(x_i)"),
        ("durbin", "backward step", r"b_k(i) = \sum_l a_kl e_l(x_i+1) b_l(i+1)"),
        ("durbin", "viterbi back", r"\pi^*_i = \mathrm ptr_i+1(\pi^*_i+1)"),
        ("bishop", "forward start", r"\alpha(z_1k) = \pi_k p(x_1 \mid \phi_k)"),
        ("russell-norvig", "backward start", r"b_T+1:T(i) = 1"),
    ],
)
def test_formulas_read_as_in_the_books(book, name, printed):
    assert bare(formula(name, book)) == bare(printed)


def test_times_follow_the_book_and_words_stay():
    rabiner = get_notation("Rabiner")
    assert (rabiner.shown(0), rabiner.index(1)) == (1, 0)
    assert bare(rabiner.tex(r"\sum_{n=0}^{N-1} \xi_{2}(i,j)")) == r"\sum_t=1^T-1\xi_3(i,j)"
    assert rabiner.prose(r"An $X_0 \text{ on N}$ is No $n$") == r"An $q_{1} \text{ on N}$ is No $t$"
    assert rabiner.symbol("forward", 0, "<b>") == "<i>α</i><sub>1</sub>(&lt;b&gt;)"
    assert rabiner.tex("L^*") == r"P(O \mid \lambda^*)"
    assert get_notation("durbin").text(r"\alpha_2(j)") == "f_l(3)"


def every_formula(book):
    forms = [{}, {"end": True}, {"base": "e"}, {"base": 2, "end": True}, {"scaled": True}]
    return {formula(name, book, **form) for name in _FORMULAS for form in forms}


@pytest.mark.parametrize("book", BOOKS)
def test_every_formula_can_be_set_in_a_page_and_in_a_picture(book):
    for latex in every_formula(book):
        assert maths(latex).startswith("<math") and "\\" not in maths(latex).striptags()
        assert not re.search(r"[\\{}]", as_html(latex))


def test_every_formula_compiles(tmp_path):
    own = {"based_on": "durbin", "forward": "φ", "time": "τ", "likelihood": r"\mathbf{Z}"}
    body = "\n\n".join(f"${latex}$" for book in (*BOOKS, own) for latex in every_formula(book))
    source = (
        rf"\documentclass{{article}}\usepackage{{amsmath}}\begin{{document}}{body}\end{{document}}"
    )
    (tmp_path / "all.tex").write_text(source, "ascii")
    command = [needs("pdflatex"), "-halt-on-error", "-interaction=batchmode", "all.tex"]
    subprocess.run(command, cwd=tmp_path, check=True)


def test_a_lecturers_own_file(tmp_path):
    path = tmp_path / "mine.toml"
    lines = [
        "based_on = 'rabiner'",
        "first = 0",
        "forward = 'φ'",
        "emission = 'e(#symbol | #state)'",
    ]
    path.write_text("\r\n".join(lines), "utf-16")
    try:
        ht.use_notation(path)
        assert bare(formula("forward start")) == r"\phi_0(j)=\pi_je(O_0|j)"
        assert get_notation(get_notation().settings) == get_notation()
        with using("koski"):
            assert get_notation()["time"] == "n"
        assert get_notation()["time"] == "t"
    finally:
        ht.use_notation("koski")


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ("rabbiner", "koski, rabiner"),
        ("absent.toml", "absent.toml"),
        ({"frist": 1}, "no 'frist'"),
        ({"first": 2}, "0 or 1"),
        ({"based_on": "mine"}, "based_on is one of"),
        ({"forward": "f_{#state}"}, "#state, #time"),
        ({"forward": "f_{#time(#state)"}, "braces"),
        ({"forward": r"\input{notes}"}, "not a Greek letter"),
        ({"forward": r"\sum"}, "not a Greek letter"),
        ({"time": "<b>"}, "cannot be part"),
        ({"time": "t_"}, "nothing follows"),
        ({"backward": "\beta"}, "single quotes"),
        ({"hidden": "z_1"}, "one letter"),
    ],
)
def test_a_faulty_notation_is_explained(given, message):
    with pytest.raises(ht.InputError, match=message):
        get_notation(given)


@pytest.mark.parametrize(
    ("value", "plain", "typeset"),
    [
        (4**10, "1048576", "1,048,576"),
        (0.022965, "0.02297", "0.02297"),
        (Fraction(-1, 3), "-0.3333", "−0.3333"),
        (9.99996e-7, "1e-6", "1×10<sup>−6</sup>"),
        (Decimal("5.80775e-362"), "5.808e-362", "5.808×10<sup>−362</sup>"),
        (-0.0, "0", "0"),
        (-math.inf, "-inf", "−∞"),
    ],
)
def test_numbers_are_written_as_on_paper(value, plain, typeset):
    assert (numerals.figures(value), numerals.decimal(value)) == (plain, typeset)


@given(st.fractions(-(10**20), 10**20))
def test_a_written_number_reads_back(value):
    assert abs(exact(numerals.figures(value)) - value) <= abs(value) / 2000
    assert abs(exact(numerals.typed(value)) - value) <= abs(value) / 200_000


@pytest.mark.parametrize(
    ("value", "text"),
    [
        (1 - 2 / 3, "1/3"),
        (Fraction(1 - 2 / 3), "1/3"),
        (0.1 + 0.2, "0.3"),
        (0.333333333333, "0.333333"),
        (Fraction(333, 1000), "0.333"),
        (Fraction(1, 1001), "0.000999001"),
        (Fraction(1, 10**400), "1e-400"),
    ],
)
def test_a_fraction_is_recognised_only_where_a_float_has_lost_its_last_digits(value, text):
    assert numerals.typed(value) == text


def test_a_cell_is_written_out():
    model = ht.examples.clinic
    o = model.observe("normal cold")
    alpha = [step.values for step in ht.forward_steps(model, o)]
    line = written_cell(model, o, "forward", alpha, 1, 1, notation="rabiner")
    assert line == "α₂(fever) = [ 0.3 · 0.3 + 0.04 · 0.6 ] · 0.3 = 0.0342"
    logs = [step.log_values / math.log(2) for step in ht.viterbi_steps(model, o)]
    line = written_cell(model, o, "viterbi", logs, 1, 1, base=2)
    assert line == "log₂ δ₁(fever) = max { −1.737 − 1.737 , −4.644 − 0.737 } − 1.737 = −5.211"


@pytest.mark.parametrize("book", BOOKS)
def test_a_changed_letter_or_first_time_follows_into_the_books_longer_symbols(book):
    changes = {"first": 0, "last": "U", "hidden": "S", "path": "s", "observed": "W", "value": "w"}
    own = get_notation({"based_on": book, "probability": r"\mathrm{Pr}"} | changes)
    written = " ".join(formula(name, own) for name in _FORMULAS)
    assert not re.search(r"[qzX]_|[wlm]_\{1:|:T|\b[Pp]\(|\([Ox]\b|#", written)
    assert get_notation(own.settings) == own


@pytest.mark.parametrize("name", ["Russell and Norvig", "Jurafsky & Martin", "Durbin et al."])
def test_a_book_is_found_by_its_authors(name):
    assert get_notation(name).name.startswith(name.split()[0].lower())


@pytest.mark.parametrize("observations", ["617", "616"])
def test_an_error_counts_positions_as_the_trellis_does(observations):
    no_sixes_later = ht.examples.casino.replace(
        initial=[0, 1], transition=[[1, 0], [1, 0]], emission=[[0.2] * 5 + [0], [0] * 5 + [1]]
    )
    with pytest.raises(ValueError) as raised, using("rabiner"):
        ht.viterbi(no_sixes_later, observations)
    assert "position 3 (counting from 1)" in str(raised.value)


def test_a_players_errors_count_in_its_own_notation():
    from hmmteach import views

    player = views.forward(ht.examples.casino, "66", notation="durbin")
    player.controls.text.value = "617"
    assert "position 3 (counting from 1)" in player.problem.html
    with pytest.raises(ValueError, match=r"position 3 \(counting from 1"):
        views.forward(ht.examples.casino, "617", notation="durbin")


def test_a_written_cell_sums_the_silent_routes_but_viterbi_takes_the_best():
    moves = {"begin": {"D1": 0.3, "D2": 0.3, "Y": 0.4}, "D1": {"X": 1}, "D2": {"X": 1}}
    model = ht.HMM(
        states=["begin", "D1", "D2", "X", "Y"],
        silent=["begin", "D1", "D2"],
        transition=moves | {"X": {"X": 1}, "Y": {"Y": 1}},
        emission={"X": {"a": 1}, "Y": {"a": 1}},
    )
    o = model.observe("a")
    assert written_cell(model, o, "forward", [[0.6, 0.4]], 0, 0) == "α₀(X) = 0.6 · 1 = 0.6"
    assert written_cell(model, o, "viterbi", [[0.3, 0.4]], 0, 0) == "δ₀(X) = 0.3 · 1 = 0.3"
