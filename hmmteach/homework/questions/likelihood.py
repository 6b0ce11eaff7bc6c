"""Questions that ask for the likelihood of the observations, or for its logarithm."""

from typing import ClassVar, Literal

from hmmteach.homework.checking.working import Working
from hmmteach.homework.questions.case import Case
from hmmteach.homework.questions.filtering import FilteredQuestion, ScaleFactorsQuestion
from hmmteach.homework.questions.numeric import NumericQuestion, log_of
from hmmteach.homework.questions.question import Question
from hmmteach.homework.questions.sheet import QuestionForm
from hmmteach.homework.questions.trellises import BackwardQuestion, ForwardQuestion
from hmmteach.inputs.numbers import Array
from hmmteach.notation import formula, get_notation

_IDEAS = {
    "forward": "The chain is in exactly one state at the last time, so add up the ways to finish.",
    "backward": r"The chain starts in exactly one state. It emits there, and $\beta$ accounts for "
    "the rest.",
    "scaled": "Before a column is scaled, its sum is the probability of one symbol, given those "
    "before it.",
}


class LikelihoodQuestion(NumericQuestion, frozen=True, kw_only=True):
    """L, the probability of the observations."""

    method: Literal["forward", "backward", "scaled"] = "forward"  # of the hints and the solution
    uses: ClassVar[tuple[str, ...]] = ("forward", "backward", "scale-factors")
    covers_every_sequence = True
    takes_data = True

    def form(self, case: Case) -> QuestionForm:
        noun = "probability density" if case.model.emitter.is_density else "probability"
        return self.box_for_each_sequence(case, f"What is the {noun} $L$ of the observations?", "L")

    def values(self, case: Case, work: Working) -> Array:
        return self.value_for_each_sequence(case, work, lambda way: way.likelihood())

    def first_hint(self) -> str:
        return _IDEAS[self.method]

    def formula(self, case: Case) -> str:
        is_scaled = self.method == "scaled"
        if is_scaled and not case.has_end:
            return get_notation().tex(r"L = c_0 \cdots c_N")
        name = "backward close" if self.method == "backward" else "forward close"
        return formula(name, end=case.has_end, scaled=is_scaled)

    def rests_on(self, case: Case) -> list[Question]:
        if self.method == "scaled":
            return [FilteredQuestion(), ScaleFactorsQuestion()]
        if self.method == "backward":
            return [BackwardQuestion()]
        return [ForwardQuestion()]


class LogLikelihoodQuestion(LikelihoodQuestion, frozen=True, kw_only=True):
    """The logarithm of L."""

    base: Literal[2, "e", 10] = "e"
    uses = ("forward", "backward", "scale-factors", "likelihood")
    conditional = True
    is_sum_of_logs = True

    def form(self, case: Case) -> QuestionForm:
        name = log_of("L", self.base)
        prompt = f"What is ${name}$, the log-likelihood of the observations?"
        return self.box_for_each_sequence(case, prompt, name)

    def values(self, case: Case, work: Working) -> Array:
        return self.value_for_each_sequence(case, work, lambda way: way.log(way.L, self.base))

    def first_hint(self) -> str:
        return super().first_hint() + " The logarithm of a product is a sum of logarithms."

    def formula(self, case: Case) -> str:
        # Data is too long to work without scaling, whatever the method.
        if (case.is_data or self.method == "scaled") and not case.has_end:
            sum_of_logs = rf"{log_of('L', self.base)} = \sum_n {log_of('c_n', self.base)}"
            return get_notation().tex(sum_of_logs)
        return "" if case.is_data else super().formula(case)

    def rests_on(self, case: Case) -> list[Question]:
        steps = super().rests_on(case)
        if self.method != "scaled":
            steps.append(LikelihoodQuestion())
        return steps
