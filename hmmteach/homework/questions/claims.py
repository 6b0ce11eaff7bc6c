"""The question whether a claim is true of every HMM.

`hmmteach.symbolic` is imported inside the functions, since most problem sets do not need it.
"""

from functools import cache
from typing import TYPE_CHECKING

from hmmteach.errors import InputError
from hmmteach.homework.checking.boxes import TypedRows, choice_entry
from hmmteach.homework.checking.verdict import Verdict
from hmmteach.homework.questions.case import Case
from hmmteach.homework.questions.choices import TRUE_OR_FALSE, says_truth
from hmmteach.homework.questions.question import Question
from hmmteach.homework.questions.sheet import QuestionForm
from hmmteach.notation import Notation, get_notation

if TYPE_CHECKING:
    from hmmteach.symbolic import ClaimVerdict


@cache
def _decided(claim: str, where: str, notation: Notation) -> "ClaimVerdict":
    """The verdict on a claim. Raises InputError if it is neither proved nor refuted."""
    from hmmteach.symbolic import verify

    verdict = verify(claim, where or None, notation=notation)
    if verdict.holds is None:
        raise InputError("the claim can be neither proved nor refuted, so it cannot be marked.")
    return verdict


class ClaimQuestion(Question, frozen=True, kw_only=True):
    """True or false. The author gives only the claim, and the prover finds the answer."""

    claim: str
    where: str = ""
    idea = (
        "Draw the chain of $X$s, with each $Y$ hanging from its own $X$. Evidence flows along "
        "every route that does not pass through a variable that is given."
    )

    def verdict(self) -> "ClaimVerdict":
        """The prover's verdict on the claim, which is also its worked solution."""
        return _decided(self.claim, self.where, get_notation())

    def form(self, case: Case) -> QuestionForm:
        return QuestionForm(
            "Is this true of every HMM?",
            takes="choice",
            choices=TRUE_OR_FALSE,
            claim=(self.claim, self.where),
        )

    def check_posable(self, case: Case) -> None:
        from hmmteach.symbolic.verdicts import read_claim

        read_claim(self.claim, self.where or None)

    def check(self, case: Case, rows: TypedRows) -> Verdict:
        entry = choice_entry(rows[0][0], TRUE_OR_FALSE)
        is_right = entry.value is not None and says_truth(entry, bool(self.verdict().holds))
        cell = entry.judged(is_right)
        return Verdict({(0, 0): cell}, 1.0 if cell.earns else 0.0)

    def answer(self, case: Case) -> list[list[str]]:
        return [["true" if self.verdict().holds else "false"]]
