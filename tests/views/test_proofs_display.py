import itertools
import re
import subprocess
import sys

import pytest
from markupsafe import Markup

import hmmteach as ht
from hmmteach import views
from hmmteach.notation import BOOKS, using
from hmmteach.symbolic import check_proof, expand, identities, proposition, verify
from hmmteach.symbolic.claims import writing
from hmmteach.symbolic.proofs import wording
from hmmteach.symbolic.proofs.propositions import PROPOSITIONS
from hmmteach.symbolic.verdicts import read_claim
from hmmteach.views.proofs.explorer import OWN, STATEMENTS
from tests.keeping import fill, press
from tests.needs import needs
from tests.symbolic.derivations import NATURAL
from tests.symbolic.test_reasons import ONE_USE


@pytest.fixture(autouse=True)
def own_answers(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def words(html):
    assert "<code>" not in html  # which is how a formula that cannot be typeset shows
    text = Markup(re.sub(r"<style>.*?</style>", "", html, flags=re.DOTALL)).striptags()
    assert "\\" not in text
    return text


def shown(result):
    return words(result._repr_mimebundle_()["text/html"])


@pytest.mark.parametrize(
    ("claim", "expected"),
    [
        ("P(Y[n] | X[0..n]) = P(Y[n] | X[n])", ["True for every J and K, and all n", "sympy"]),
        ("P(Y[2] | Y[0]) = P(Y[2])", ["False", "sympy"]),
        ("P(X_{t+1} | X_{1:t}) = P(X_{t+1} | X_t)", ["False, but only because X[1..t] is empty"]),
        ("P(X[60] | X[0]) = P(X[60])", ["False", "They differ by"]),
        ("P(X[n]) + 1 = 1 + P(X[n])", ["listed sizes only", "n up to 12"]),
        ("P(X[0]) + P(X[0]) = 2 P(X[0])", ["listed sizes only", "J = 2, K = 2"]),
        ("P(X[9]) + P(X[9]) = 2 P(X[9])", ["Undecided"]),
        ("P(Y[N+1..N]) = sum_j P(X_0 = j)", ["True for every J and K", "nothing"]),
    ],
)
def test_a_verdict_says_exactly_what_was_shown(claim, expected):
    text = shown(verify(claim))
    assert all(phrase in text for phrase in expected), text
    assert ("True for every" in text) == expected[0].startswith("True for every")


def test_sympys_own_verdict_never_claims_every_size():
    assert "listed sizes" in shown(expand("P(Y[n] | X[0..n]) = P(Y[n] | X[n])"))
    assert "False" in shown(expand("P(Y[1] | Y[0]) = P(Y[1])"))
    assert "Undecided" in shown(expand("P(Y[9]) = P(Y[9])"))


@pytest.mark.parametrize(
    ("text", "latex"),
    [
        ("(sum_{X_0} P(X_0)) P(X_0)", r"\left({}\sum\limits_{X_{0}} P(X_{0})\right)\,P(X_{0})"),
        ("(1 + P(X_0)) 2", r"\left(1\,{}+ P(X_{0})\right)\,{}\cdot 2"),
    ],
)
def test_brackets_that_matter_are_kept(text, latex):
    assert writing.as_latex(read_claim(f"{text} = 1").sides[0]) == latex


@pytest.mark.parametrize("number", range(1, 7))
def test_a_proposition_shows_a_tick_and_a_reason_for_each_line(number):
    proof = proposition(number)
    text = shown(proof)
    assert all(f"✓ {step.reason.partition(':')[0]}" in text for step in proof.steps)
    assert "By sympy" in text and "✗" not in text and "?" not in text


def test_a_reason_that_was_not_checked_gets_no_tick():
    for reason in ("because I say so", "", "total probability"):
        text = shown(check_proof(f"P(Y[0..n] | X[0..N])\n= P(Y[0..n] | X[0..n]) # {reason}"))
        assert "✓" not in text and "not justified" in text
    assert "joint distribution, which no HMM has" in text


@pytest.mark.parametrize("book", BOOKS[1:])
def test_results_and_the_explorer_stay_in_the_notation_they_were_made_in(book):
    explorer = views.independence(4, notation=book)
    explorer.sliders["n"].value = 1
    texts = [shown(proposition(5, notation=book)), words(explorer.offline())]
    assert "is proved" in texts[0] and "True here" in texts[1] and not explorer.problem.html
    assert not any("Y" in text for text in texts)


def test_a_reason_stays_text():
    html = check_proof("P(X_0)\n= P(X_0)\n= P(X_0) # <b>so</b>")._repr_mimebundle_()["text/html"]
    assert "&lt;b&gt;so" in html and "<b>so" not in html


@pytest.mark.parametrize("name", [name for name in identities.__all__ if name.islower()])
def test_each_identity_is_typeset(name):
    text = shown(getattr(identities, name)())
    assert "✓" in text and "✗" not in text


def test_an_infinite_Q_is_shown():
    strict = ht.examples.clinic.replace(transition=[[0.7, 0.3], [0, 1]])
    assert "−∞" in shown(identities.quasi_likelihood(other=strict))


@pytest.mark.parametrize("name", STATEMENTS)
def test_the_explorers_picture_and_verdict_agree_at_every_setting(name):
    explorer = views.independence(name, N=3)
    for values in itertools.product(range(1, 4), range(4), range(4)):
        for slider, value in zip(explorer.sliders.values(), values, strict=True):
            slider.value = value
        text = words(explorer.verdict.html)
        assert not explorer.problem.html
        assert ("False here" in text) == ("An open route" in text) != ("True here" in text)


def test_clicking_moves_a_variable_in_and_out_of_a_set():
    explorer = views.independence()
    for key, expected in [
        ("X2", "blocked, at X₂"),
        ("X2", "An open route"),
        ("Y2", "An open route"),
    ]:
        explorer.click(key)
        assert expected in words(explorer.verdict.html)
    explorer.click("Y0")
    assert "Put at least one variable" in words(explorer.verdict.html)


def test_clicking_starts_from_the_statement_on_show():
    explorer = views.independence(4)
    explorer.click("X2")
    assert explorer.menu.value == OWN and "Not independent" in words(explorer.verdict.html)


def test_the_error_is_not_given_away_before_the_button_is_pressed():
    checker = views.find_the_error()
    assert not {"✓", "✗"} & {*words(checker.result.html)}
    press(checker)
    assert "Line 6 is the first that fails" in words(checker.result.html)
    fill(checker, checker.text + " ")
    assert not {"✓", "✗"} & {*words(checker.result.html)}
    assert "Line 6 is the first that fails" in words(checker.offline())


def test_a_students_proof_is_there_after_a_restart():
    for make in (views.checker, lambda: views.checker("P(X_0)", "n > 1"), lambda: views.prove(3)):
        fill(make(), typed := f"P(X_1)\n= half a li{id(make)}")
        assert make().text == typed


def test_following_the_hints_proves_the_proposition():
    box, lines = views.prove(3), PROPOSITIONS[3].proof.split("= ")
    for k, rule in enumerate(["total probability", "property III"] * 2, start=2):
        press(box, "hint")
        assert f"use {rule}" in words(box.hint.html) and "Proved" not in words(box.result.html)
        fill(box, "= ".join(lines[:k]))
        press(box)
    assert "Proved, for every J and K" in words(box.result.html) and not box.problem.html


def test_the_checker_points_at_a_typo_and_recovers():
    checker = views.checker()
    for text, expected in [("P(<b>) = 1", "At character 3"), ("P(X_n) = P(X_n)", "True for every")]:
        fill(checker, text)
        press(checker)
        assert expected in words(checker.result.html) and "<b>)" not in checker.result.html


@pytest.mark.parametrize("arguments", [(7,), ("nonsense",), (1, 0), (1, 10)])
def test_the_explorer_refuses_what_it_cannot_draw(arguments):
    with pytest.raises(ht.InputError):
        views.independence(*arguments)


@pytest.mark.parametrize("book", ["rabiner", "durbin"])
def test_an_identity_follows_the_notation(book):
    with using(book):
        identity = identities.forward(N=1)
    assert "Y" not in shown(identity) and "= 2, in symbols" in shown(identity)


DRAWN = {
    "proof": lambda: proposition(6),
    "flawed": lambda: check_proof("P(X_0 | Y_0)\n= P(X_0) # 100% \\sure & so_on\n= P(X_0) # Bayes"),
    "symbols": lambda: check_proof(NATURAL["forward, with alpha"].text),
    "true": lambda: verify("P(Y[n] | X[0..n]) = P(Y[n] | X[n])", notation="koski"),
    "false": lambda: verify("P(x_2 | x_1) = P(x_2)", notation="durbin"),
    "identity": identities.forward,
    "inequality": identities.quasi_likelihood,
    "graph": lambda: views.independence(4),
    "simulator": views.binary_channel,
    "forecast": views.channel_forecast,
    "task": lambda: views.prove(3),
}


@pytest.mark.parametrize("name", DRAWN)
def test_each_gives_a_figure_and_saves_as_latex_that_compiles(name, tmp_path):
    result = DRAWN[name]()
    assert views.figure(result).axes
    views.save(result, "it.tex")
    if name in ("proof", "flawed", "symbols"):
        assert "align*" in (tmp_path / "it.tex").read_text()
    command = [needs("pdflatex"), "-halt-on-error", "-interaction=nonstopmode", "it.tex"]
    done = subprocess.run(command, capture_output=True, check=False, text=True, errors="replace")
    assert done.returncode == 0, done.stdout[-800:]


def test_a_false_line_in_an_attempt_is_shown_its_counterexample(tmp_path):
    box = views.prove(3, answers=tmp_path / "answers.json")
    fill(box, box.text + "P(Y[0..n]) # algebra")
    box.check()
    assert "Look again at line 2" in box.result.html and "left side is" in box.result.html


@pytest.mark.parametrize(
    "text",
    [
        "P(Y[0..n] | X[0..N])\n= P(Y[0..n])\n  P(X[n]) # algebra",
        "P(Y[0..n] | X[0..N])\n= P(Y[0..k] | X[0..N]) # algebra",
        "P(Y[1..n] | X[1..N])\n= P(Y[0..n]) # algebra",
    ],
)
def test_a_step_that_may_have_been_misread_is_not_red(text):
    box = views.prove(3)
    fill(box, text)
    box.check()
    shown = words(box.result.html)
    assert "may have misread" in shown and "left side is" in shown
    assert "✗" not in shown and '" data-wrong' not in box.result.html


def test_sympy_waits_until_a_proposition_is_drawn_or_expanded():
    code = (
        "import sys; from hmmteach.symbolic import channel, identities, proposition; "
        "proof = proposition(3); assert proof.justified and 'sympy' not in sys.modules; "
        "assert proof.expansion.agrees and 'sympy' in sys.modules"
    )
    subprocess.run([sys.executable, "-c", code], check=True)


@pytest.mark.parametrize(
    ("reason", "is_red"),
    [
        ("Markov with n instead of N", False),
        ("weil man vergisst", False),
        ("Bayes: we drop the earlier states", False),
        ("output independence", False),
        ("d-separation", False),
        ("", False),
        ("Bayes", True),
    ],
)
def test_a_true_step_is_red_only_if_its_reason_is_refuted(reason, is_red):
    box = views.prove(2)
    unfinished = "\n".join(box.goal.worked_text.strip().splitlines()[:4])
    fill(box, re.sub("# property I.*", f"# {reason}", unfinished))
    box.check()
    assert ("✗" in words(box.result.html)) is is_red
    assert ('class="hmm-card" data-tone="bad"' in box.result.html) is is_red


def test_a_proposition_says_what_it_is_derived_from():
    box = views.prove(2)
    assert "Property I. Given one state" in words(box.task.html)
    fill(box, box.text + "P(Y[n+1..N] | X[n])  # Markov property")
    box.check()
    assert "True, but this is what you must show" in words(box.result.html)
    assert "Markov" not in box.form.html and "Markov" in views.checker().form.html


def test_a_symbol_is_shown_as_it_was_typed():
    assert "α" in shown(check_proof("alpha_n(j)\n= P(Y[0..n], X_n = j)  # definition"))
    same_claim = check_proof("P(Y[0..n], X_n = j)\n= P(Y[0..n], X_n = j)  # definition")
    assert "α" not in shown(same_claim)


def test_every_rule_in_the_menu_is_read_back_as_itself():
    steps = {**{rule: some[0] for rule, some in ONE_USE.items()}, "definition": "α_n(j) = α_n(j)"}
    options = re.findall("<option>(.*?)</option>", views.checker().form.html)
    assert len(options) == 18
    for option in (Markup(option).unescape() for option in options):
        step = steps.get(option) or steps.get(f"the {option}")
        if step:
            assert check_proof(f"{step} # {option}: a remark, or not", "1 <= n < N").justified
        else:
            assert len(wording.read_reason(option).names) == 1
