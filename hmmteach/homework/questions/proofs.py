"""A proof to write, or to put in order. `proof_tasks` poses and marks each of the two."""

from functools import lru_cache
from string import ascii_uppercase
from typing import TYPE_CHECKING

import msgspec

from hmmteach.errors import InputError
from hmmteach.homework.checking.boxes import Cell, TypedRows, is_blank
from hmmteach.homework.checking.verdict import Verdict
from hmmteach.homework.questions.case import Case
from hmmteach.homework.questions.question import Question
from hmmteach.homework.questions.sheet import QuestionForm
from hmmteach.notation import Notation, get_notation

if TYPE_CHECKING:
    from hmmteach.homework.questions.proof_tasks import ShuffledProof, TypedProof
    from hmmteach.symbolic.proofs.goals import Goal


@lru_cache(maxsize=64)
def _task(question: "ProofQuestion", notation: Notation) -> "TypedProof | ShuffledProof":
    """What the student is asked to do. The notation is an argument so that the cache knows it."""
    # These load the prover, which most problem sets do not need.
    from hmmteach.homework.questions.proof_tasks import ShuffledProof, TypedProof
    from hmmteach.symbolic.proofs.goals import Goal

    has_proposition = question.proposition is not None
    if has_proposition == bool(question.claim):
        raise InputError("a proof needs either a claim, or the number of a proposition.")
    claim = question.claim if question.proposition is None else question.proposition
    goal = Goal(claim, question.where, question.proof, question.may_use)
    return ShuffledProof(goal) if question.order else TypedProof(goal)


class ProofQuestion(Question, frozen=True, kw_only=True):
    """A claim to prove. Each step and its reason are checked."""

    claim: str = ""
    where: str = ""
    proposition: int | None = None  # in place of those two
    proof: str = ""  # the solution, against which an unfinished proof is measured
    may_use: tuple[str | int, ...] | None = None  # besides the rules, and properties I and III
    order: bool = False  # give the lines shuffled, to be put in order

    idea = (
        "Bring in the missing variables by total probability, use what the model says, and sum "
        "the extra variables out again."
    )

    @property
    def task(self) -> "TypedProof | ShuffledProof":
        return _task(self, get_notation())

    @property
    def goal(self) -> "Goal":
        return self.task.goal

    def form(self, case: Case) -> QuestionForm:
        return self.task.form()

    def posed(self, case: Case) -> QuestionForm:
        """The form as the student sees it. A lecturer's own wording does not hide the rules."""
        from hmmteach.homework.questions.proof_tasks import typing_instructions

        form = super().posed(case)
        if self.order or not self.text:
            return form
        instructions = get_notation().prose(typing_instructions(self.goal))
        return msgspec.structs.replace(form, prompt=f"{form.prompt}\n\n{instructions}")

    def asked(self) -> dict[str, object]:
        """The keys that cannot change. The solution can, unless its lines were handed out."""
        keys = super().asked()
        if not self.order:
            del keys["proof"]
        return keys

    def check_posable(self, case: Case) -> None:
        super().check_posable(case)
        if self.order and not 2 <= len(self.goal.worked.steps) <= len(ascii_uppercase):
            raise InputError(f"a proof to put in order has 2 to {len(ascii_uppercase)} steps.")
        self.form(case)

    def answer(self, case: Case) -> list[list[str]]:
        return self.task.answer()

    def staged_hints(self, case: Case) -> list[str]:
        hints = super().staged_hints(case)
        if self.worked:
            hints.append(self.goal.attempt("").hint)  # the hint for someone who has not begun
        return hints

    def check(self, case: Case, rows: TypedRows) -> Verdict:
        if not self.order and is_blank(rows[0][0]):  # this needs no prover
            return Verdict({(0, 0): Cell("", "", "blank")}, 0)
        return self.task.check(rows)
