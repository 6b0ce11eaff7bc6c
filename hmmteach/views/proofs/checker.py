"""A box in which a student types a claim or a proof, and has it checked."""

import itertools
import textwrap
from collections.abc import Callable, Iterable

from markupsafe import Markup

from hmmteach.course import ANSWERS
from hmmteach.errors import InputError
from hmmteach.homework.problems.answers import Answers, fingerprint
from hmmteach.inputs.files import PathLike
from hmmteach.notation import NotationLike, using
from hmmteach.symbolic.claims.parser import parse_conditions
from hmmteach.symbolic.claims.spelling import respelt_formula, respelt_prose
from hmmteach.symbolic.claims.syntax import Claim
from hmmteach.symbolic.claims.writing import as_typed, every_size
from hmmteach.symbolic.proofs.chains import chains_in
from hmmteach.symbolic.proofs.checking import check_proof
from hmmteach.symbolic.proofs.goals import Goal, ProofAttempt
from hmmteach.symbolic.proofs.guesses import each_readable
from hmmteach.symbolic.proofs.lines import layouts
from hmmteach.symbolic.proofs.names import PROPOSITION_NAMES
from hmmteach.symbolic.proofs.proof import Proof
from hmmteach.symbolic.proofs.propositions import FLAWED, PROPOSITIONS, stated_proposition
from hmmteach.symbolic.proofs.rulebook import ALWAYS_ALLOWED, BOOK_ASSUMPTIONS, rules_for_menu
from hmmteach.views.blocks import Content, FoldedPart, Listing, Paragraph, Prose, Stack, bold
from hmmteach.views.keeping.form import AnswerForm, action_button, form_row, text_area, text_box
from hmmteach.views.proofs.cards import card, equation, plain_card
from hmmteach.views.proofs.claim_cards import verdict_card
from hmmteach.views.proofs.proof_cards import (
    ShownStep,
    derivation,
    is_faulty,
    marked_steps,
    misread_card,
    proof_card,
)
from hmmteach.views.proofs.rule_menu import rule_menu
from hmmteach.views.widgets.panel import Canvas, Panel

USUAL_RULES = (*ALWAYS_ALLOWED, *PROPOSITION_NAMES, *BOOK_ASSUMPTIONS)


def checker(
    text: str = "",
    where: str = "",
    *,
    name: str = "",
    answers: PathLike = ANSWERS,
    notation: NotationLike = None,
) -> "Checker":
    """A box for any claim, or any proof with one step to a line, and a button that checks it.

    Parameters
    ----------
    text : str, optional
        What the box holds at first.
    where : str, optional
        What the box for the conditions holds at first, such as "0 <= n <= N".
    name : str, optional
        The name under which the typing is kept. Without one, checkers that open with the same
        text share their typing.
    answers : path, default "answers.json"
        The file in which the typing is kept.
    notation : str or Notation, optional
        The book whose letters are used. By default it is the current notation.

    Returns
    -------
    Checker
        A live view.

    Examples
    --------
    >>> from hmmteach import views
    >>> box = views.checker("P(Y[n] | X[0..n]) = P(Y[n] | X[n])")
    >>> box.check()
    >>> "True for every J and K" in box.result.html
    True
    """
    text = textwrap.dedent(text).strip()
    record = f"proof/{name}" if name else _record_name(text, where)
    with using(notation):
        return Checker({"text": text, "where": where}, record, answers)


def prove(
    claim: str | int,
    where: str = "",
    proof: str = "",
    *,
    may_use: Iterable[str | int] | None = None,
    answers: PathLike = ANSWERS,
    notation: NotationLike = None,
) -> "Prover":
    """A claim to prove, with a box for the proof and a hint for each next step.

    A claim that was proved on an earlier visit opens as proved. The six propositions also count
    in `views.progress()`.

    Parameters
    ----------
    claim : str or int
        An equation, or the number of one of the six propositions.
    where : str, optional
        Conditions on the equation's index letters, such as "0 <= n < N".
    proof : str, optional
        One justified proof, from which the hints come. A proposition needs none.
    may_use : list of int or str, optional
        The results that may be cited besides the rules and properties I and III, as for
        `check_proof`. By default there are none or, for a proposition, the earlier ones.
    answers : path, default "answers.json"
        The file in which the attempt is kept.
    notation : str or Notation, optional
        The book whose letters are used. By default it is the current notation.

    Returns
    -------
    Prover
        A live view.

    Examples
    --------
    >>> from hmmteach import views
    >>> views.prove(3).text.splitlines()[0]
    'P(Y[0..n] | X[0..N])'
    """
    with using(notation):
        return Prover(Goal(claim, where, proof, may_use), answers)


def find_the_error(*, notation: NotationLike = None) -> "Checker":
    """A checker that opens with a proof in which one line is wrong.

    Parameters
    ----------
    notation : str or Notation, optional
        The book whose letters are used. By default it is the current notation.

    Returns
    -------
    Checker
        A live view. The wrong line is marked only once Check is pressed.

    Examples
    --------
    >>> from hmmteach import views
    >>> views.find_the_error().text.splitlines()[0]
    'P(X[n] | Y[0..N])'
    """
    with using(notation):
        flawed = FLAWED.respelt()
        return checker(flawed.proof, flawed.where)


def saved_propositions(saved: Answers) -> dict[int, bool]:
    """For each of the lecture's propositions that has a saved attempt, whether that proves it."""
    proved = {}
    with using("koski"):
        for number in PROPOSITIONS:
            claim, where, _ = stated_proposition(number)
            text = saved.answers.get(_record_name(claim, where), {}).get("text")
            if text:
                proved[number] = _proves(Goal(number), text)
    return proved


def _record_name(claim: str, where: str) -> str:
    """The name under which an attempt at a claim is saved."""
    return f"proof/{fingerprint([claim, where])}"


def _attempt(goal: Goal, text: str) -> ProofAttempt:
    """Check a text, without the = that may wait at its end for a next step."""
    return goal.attempt(text.rstrip("= \n"))


def _proves(goal: Goal, text: str) -> bool:
    try:
        return _attempt(goal, text).is_proof
    except InputError:
        return False


class Checker(Panel):
    """The live view of `checker`. It typesets what is typed, and marks it when Check is pressed."""

    def __init__(self, opening: dict[str, str], record: str, answers: PathLike) -> None:
        super().__init__()
        self.is_marked = False
        self.result = Canvas(announce=True)
        self.form = AnswerForm(self, self._boxes(), opening, record, answers, self._actions())
        self.children = [self.form, self.problem, self.result]
        self._show_unmarked()

    @property
    def text(self) -> str:
        """What is in the large box."""
        return str(self.form.texts["text"])

    @property
    def where(self) -> str:
        """What is in the box for the conditions."""
        return str(self.form.texts.get("where", ""))

    def check(self) -> None:
        """Mark the text, as the Check button does."""
        self.result.show(self._marks_or_error())
        self.is_marked = True

    def blocks(self) -> Content:
        """For an exported page. Marks that nobody has asked for yet are folded away."""
        if self.is_marked or not self.text:
            return self.result.content
        return Stack(self._preview(), FoldedPart("Check", self._marks_or_error()))

    def _boxes(self) -> Markup:
        """The HTML of the form."""
        example = respelt_prose("P(Y[n] | X[0..n]) = P(Y[n] | X[n])")
        where = text_box("where", "for", respelt_formula("0 <= n <= N"))
        return (
            text_area("text", "Your claim or proof", example)
            + rule_menu(rules_for_menu(USUAL_RULES))
            + form_row(where, action_button("check", "Check"))
        )

    def _actions(self) -> dict[str, Callable[[], None]]:
        """What to do when the text changes, and for each button."""
        return {"changed": self._show_unmarked, "check": self.check}

    def _show_unmarked(self) -> None:
        """Take away any marks, since they were for another text."""
        self.is_marked = False
        self.result.show(self._preview())

    def _marks_or_error(self) -> Content:
        """The card with the marks, or one that points at what could not be read."""
        with using(self.notation):
            try:
                return self._marks()
            except InputError as error:
                message, _, excerpt = str(error).partition("\n\n")
                place = Listing(excerpt, css="hmm-typo")
                return card(None, "This could not be read", Paragraph(message), place)

    def _marks(self) -> Content:
        """The card of a proof, or of a verdict if the text is one equation without a reason."""
        proof = check_proof(self.text, self.where)
        if len(proof.steps) > 1 or proof.steps[0].reason or proof.doubt:
            return proof_card(proof, with_sympy=False)
        return verdict_card(proof.steps[0].verdict)

    def _preview(self) -> Content:
        """The text typeset as it will most likely be read, without any marks."""
        with using(self.notation):
            try:
                # A layout is one guess at how the text falls into steps, the likeliest first.
                readable = each_readable(lambda layout: chains_in(layout.lines), layouts(self.text))
                chains = next(readable)
                where = parse_conditions(self.where)
            except InputError:
                return plain_card(Paragraph("Press Check when you are ready."))
            equalities = list(itertools.chain(*chains))
            if not equalities:
                return ""
            if len(equalities) == 1 and not equalities[0].reason:
                claim = equalities[0].claim
                return plain_card(equation(Claim(claim.sides, claim.where + where)))
            steps = [ShownStep(one.claim, one.start, one.line, one.reason) for one in equalities]
            return plain_card(derivation(steps))


class Prover(Checker):
    """The live view of `prove`: a checker with a claim to prove, and a button for hints."""

    def __init__(self, goal: Goal, answers: PathLike) -> None:
        self.goal = goal
        self.hint = Canvas(announce=True)
        opening = as_typed(goal.claim.left) + "\n= "
        super().__init__({"text": opening}, _record_name(goal.claim_text, goal.where_text), answers)
        self.task = Canvas()
        rules = Prose(self.notation.prose(goal.permitted))
        self.task.show(plain_card(Paragraph(bold("Prove")), equation(goal.claim), rules))
        self.children = [self.task, self.form, self.problem, self.hint, self.result]
        if self.text != opening and _proves(goal, self.text):  # it was proved on an earlier visit
            self.check()

    def check(self) -> None:
        self.hint.show("")
        super().check()

    def blocks(self) -> Content:
        """For an exported page: the claim, with the marked attempt or else a proof folded away."""
        if self.is_marked:
            return Stack(self.task.content, self.result.content)
        with using(self.notation):
            worked = proof_card(Proof(self.goal.worked.steps, self.goal.claim), with_sympy=False)
        return Stack(
            self.task.content, FoldedPart("A proof, once you have tried it on paper", worked)
        )

    def _boxes(self) -> Markup:
        return (
            text_area("text", "Your proof", "")
            + rule_menu(rules_for_menu(self.goal.allowed))
            + form_row(action_button("check", "Check"), action_button("hint", "Hint"))
        )

    def _actions(self) -> dict[str, Callable[[], None]]:
        return super()._actions() | {"hint": self._show_hint}

    def _show_hint(self) -> None:
        """Show the next step, or else why the text cannot be read."""
        try:
            hint = _attempt(self.goal, self.text).hint
        except InputError:
            self.result.show(self._marks_or_error())
        else:
            hint = hint or "There is nothing left to do: press Check."
            self.hint.show(plain_card(Prose(f"**Hint.** {hint}")))

    def _marks(self) -> Content:
        """The attempt's lines, under a headline that says how far it has got."""
        attempt = _attempt(self.goal, self.text)
        if not attempt.steps:
            return plain_card(Paragraph("Write a line that starts with =, or ask for a hint."))
        proof = Proof(attempt.steps, conclusion=None)
        notes = [
            Paragraph(f"Line {n} covers only a part of the range.") for n in attempt.narrow_lines
        ]
        lines = Stack(marked_steps(proof.steps), *notes)

        if attempt.is_proof:
            headline = f"Proved, for {every_size(self.goal.claim)}."
            if proof.first_unjustified:
                headline += " Your other lines are not needed."
            return card(True, headline, lines)
        if attempt.doubt and any(step.is_refuted for step in proof.steps):
            return misread_card(attempt.doubt, lines)
        faulty = proof.first_wrong or next(filter(is_faulty, proof.steps), None)
        if faulty:
            return card(False, f"Look again at line {faulty.line}", lines)
        if step := proof.first_unjustified:
            return card(None, f"Line {step.line} is not justified yet", lines)
        return card(None, "Every step so far is justified. The two sides have yet to meet", lines)
