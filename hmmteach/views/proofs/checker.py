"""A box in which a student types a claim or a proof, and has it checked."""

import textwrap
from collections.abc import Callable, Iterable
from contextlib import suppress

from markupsafe import Markup

from hmmteach.course import ANSWERS
from hmmteach.errors import InputError
from hmmteach.homework.problems.answers import Answers, fingerprint
from hmmteach.inputs.files import PathLike
from hmmteach.notation import NotationLike, using
from hmmteach.symbolic.claims import writing
from hmmteach.symbolic.claims.parser import parse_conditions, respelt
from hmmteach.symbolic.claims.syntax import Claim
from hmmteach.symbolic.proofs import Proof, check_proof, offered, stated
from hmmteach.symbolic.proofs.goals import Attempt, Goal
from hmmteach.symbolic.proofs.layout import chains_in, readable
from hmmteach.symbolic.proofs.lines import layouts
from hmmteach.symbolic.proofs.propositions import FLAWED, PROPOSITIONS
from hmmteach.symbolic.proofs.reasons import ASSUMED, BASIC
from hmmteach.symbolic.proofs.wording import NUMBERED
from hmmteach.views.html.maths import prose
from hmmteach.views.html.tables import folded, paragraph
from hmmteach.views.keeping.form import AnswerForm, action_button, form_row, text_area, text_box
from hmmteach.views.proofs import cards
from hmmteach.views.proofs.cards import card, equation, plain_card
from hmmteach.views.proofs.rule_menu import rule_menu
from hmmteach.views.widgets.panel import Canvas, Panel

USUAL_RULES = (*BASIC, *NUMBERED, *ASSUMED)


def checker(
    text: str = "",
    where: str = "",
    *,
    name: str = "",
    answers: PathLike = ANSWERS,
    notation: NotationLike = None,
) -> "Checker":
    """Type a claim, or a proof with one step to a line. Its verdict waits for the button.

    What is typed is kept in the file `answers`, under `name` or else under the opening text.
    """
    text = textwrap.dedent(text).strip()
    record = f"proof/{name}" if name else _record(text, where)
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
    """Prove a claim, or the proposition of this number, with a hint for each next step.

    Hints come from `proof`, which a proposition does not need. The attempt is kept in `answers`.
    """
    with using(notation):
        return Prover(Goal(claim, where, proof, may_use), answers)


def find_the_error(*, notation: NotationLike = None) -> "Checker":
    """A proof with one wrong line."""
    with using(notation):
        _, where, text = (respelt(part, whole=True) for part in FLAWED)
        return checker(text, where)


def saved_propositions(saved: Answers) -> dict[int, bool]:
    """For each of the lecture's propositions that has a saved attempt, whether that proves it."""
    proved = {}
    with using("koski"):
        for number in PROPOSITIONS:
            claim, where, _ = stated(number)
            if text := saved.answers.get(_record(claim, where), {}).get("text"):
                proved[number] = _proves(Goal(number), text)
    return proved


def _record(claim: str, where: str) -> str:
    """The name under which an attempt at a claim is saved."""
    return f"proof/{fingerprint([claim, where])}"


def _attempt(goal: Goal, text: str) -> Attempt:
    return goal.attempt(text.rstrip("= \n"))


def _proves(goal: Goal, text: str) -> bool:
    with suppress(InputError):
        return _attempt(goal, text).credit == 1
    return False


class Checker(Panel):
    def __init__(self, opening: dict[str, str], record: str, answers: PathLike) -> None:
        super().__init__()
        self.is_marked = False
        self.result = Canvas(announce=True)
        self.form = AnswerForm(self, self._boxes(), opening, record, answers, self._actions())
        self.children = [self.form, self.problem, self.result]
        self._changed()

    @property
    def text(self) -> str:
        return str(self.form.texts["text"])

    @property
    def where(self) -> str:
        return str(self.form.texts.get("where", ""))

    def _boxes(self) -> Markup:
        example = respelt("P(Y[n] | X[0..n]) = P(Y[n] | X[n])")
        where = text_box("where", "for", respelt("0 <= n <= N", whole=True))
        return (
            text_area("text", "Your claim or proof", example)
            + rule_menu(offered(USUAL_RULES))
            + form_row(where, action_button("check", "Check"))
        )

    def _actions(self) -> dict[str, Callable[[], None]]:
        return {"changed": self._changed, "check": self.check}

    def check(self) -> None:
        self.result.show(self._marked())
        self.is_marked = True

    def _changed(self) -> None:
        """The marks were for another text, so show this one typeset and without any."""
        self.is_marked = False
        self.result.show(self._unmarked())

    def _marked(self) -> Markup:
        with using(self.notation):
            try:
                return self._judged()
            except InputError as error:
                message, _, place = str(error).partition("\n\n")
                excerpt = Markup('<pre class="hmm-typo">{}</pre>').format(place)
                return card(None, "This could not be read", paragraph(message), excerpt)

    def _judged(self) -> Markup:
        proof = check_proof(self.text, self.where)
        if len(proof.steps) > 1 or proof.steps[0].reason or proof.doubt:
            return cards.proof_html(proof, brief=True)
        return cards.verdict_html(proof.steps[0].verdict)

    def _unmarked(self) -> Markup:
        with using(self.notation):
            try:
                likeliest = next(readable(chains_in, (way.lines for way in layouts(self.text))))
                links = [link for chain in likeliest for link in chain]
                where = parse_conditions(self.where)
            except InputError:
                return plain_card(paragraph("Press Check when you are ready."))
            if len(links) == 1 and not links[0].reason:
                return plain_card(
                    equation(Claim(links[0].claim.sides, links[0].claim.where + where))
                )
            reasons = [link.reason for link in links]
            return plain_card(cards.lines_html(links, reasons)) if links else Markup()

    def offline(self) -> Markup:
        if self.is_marked or not self.text:
            return Markup(self.result.html)
        return self._unmarked() + folded("Check", self._marked())


class Prover(Checker):
    def __init__(self, goal: Goal, answers: PathLike) -> None:
        self.goal, self.hint = goal, Canvas(announce=True)
        opening = writing.typed(goal.claim.sides[0]) + "\n= "
        super().__init__({"text": opening}, _record(*goal.texts), answers)
        self.task = plain_card(
            paragraph(Markup("<b>Prove</b>")),
            equation(goal.claim),
            prose(self.notation.prose(goal.permitted)),
        )
        task = Canvas(html=str(self.task))
        self.children = [task, self.form, self.problem, self.hint, self.result]
        if self.text != opening and _proves(goal, self.text):  # on an earlier visit
            self.check()

    def _boxes(self) -> Markup:
        return (
            text_area("text", "Your proof", "")
            + rule_menu(offered(self.goal.allowed))
            + form_row(action_button("check", "Check"), action_button("hint", "Hint"))
        )

    def _actions(self) -> dict[str, Callable[[], None]]:
        return super()._actions() | {"hint": self._hint}

    def _hint(self) -> None:
        try:
            hint = _attempt(self.goal, self.text).hint
        except InputError:
            self.result.show(self._marked())
        else:
            hint = hint or "There is nothing left to do: press Check."
            self.hint.show(plain_card(prose(f"**Hint.** {hint}")))

    def check(self) -> None:
        self.hint.show("")
        super().check()

    def _judged(self) -> Markup:
        attempt = _attempt(self.goal, self.text)
        proof = Proof(attempt.steps, None)
        if not proof.steps:
            return plain_card(paragraph("Write a line that starts with =, or ask for a hint."))
        lines = cards.steps_html(proof.steps)
        lines += Markup().join(
            paragraph(f"Line {line} covers only a part of the range.") for line in attempt.narrow
        )
        if attempt.credit == 1:
            rest = " Your other lines are not needed." * bool(proof.first_unjustified)
            return card(True, f"Proved, for {writing.every_size(self.goal.claim)}.{rest}", lines)
        if attempt.doubt and any(step.verdict.holds is False for step in proof.steps):
            return cards.misread_card(attempt.doubt, lines)
        if step := proof.first_wrong or next(filter(cards.is_faulty, proof.steps), None):
            return card(False, f"Look again at line {step.line}", lines)
        if step := proof.first_unjustified:
            return card(None, f"Line {step.line} is not justified yet", lines)
        return card(None, "Every step so far is justified. The two sides have yet to meet", lines)

    def offline(self) -> Markup:
        with using(self.notation):
            worked = cards.proof_html(Proof(self.goal.worked.steps, self.goal.claim), brief=True)
        own = Markup(self.result.html) if self.is_marked else ""
        return self.task + (own or folded("A proof, once you have tried it on paper", worked))
