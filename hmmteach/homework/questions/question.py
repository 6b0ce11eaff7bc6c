"""What every kind of question can do: be posed, be marked, and be solved."""

import re
from collections.abc import Iterator
from typing import Annotated, ClassVar

import msgspec

from hmmteach.errors import InputError
from hmmteach.homework.checking.boxes import TypedRows
from hmmteach.homework.checking.own_numbers import Own
from hmmteach.homework.checking.tolerance import Accepted, Precision, read_tolerance
from hmmteach.homework.checking.verdict import Verdict
from hmmteach.homework.questions.case import Case
from hmmteach.homework.questions.sheet import QuestionForm
from hmmteach.notation import get_notation

# The kinds of question whose answer is a piece of the model, with which the student works the rest.
MODEL_PARTS = ("model", "channel-emission", "emissions")


def _ask_of(class_name: str) -> str:
    """The `ask` that selects a class: "BestPathQuestion" gives "best-path"."""
    words = re.findall(r"[A-Z][^A-Z]*", class_name.removesuffix("Question"))
    return "-".join(words).lower()


class Question(
    msgspec.Struct,
    tag_field="ask",
    tag=_ask_of,
    forbid_unknown_fields=True,
    frozen=True,
    kw_only=True,
):
    """One part of a problem. Its fields are the keys that every question has in a problem set.

    A subclass gives at least `form`, `check` and `answer`, and its name gives its `ask`. It writes
    its standard texts in the lecture's notation, and they are translated into the one in use.
    """

    text: str = ""  # in place of the standard wording
    marks: Annotated[float, msgspec.Meta(gt=0, le=1000)] = 1
    hints: tuple[str, ...] = ()
    solution: str = ""
    worked: bool = True  # false leaves out the standard hints and working, for another method
    sequence: int | None = None  # which of several it is about, counting from 1

    # The keys that may be put right after it is handed out, since they leave the question as it is.
    corrections: ClassVar[frozenset[str]] = frozenset(
        {"text", "marks", "hints", "solution", "worked", "method"}
        | {"equals", "right", "why", "tolerance"}
    )
    idea: ClassVar[str] = ""  # the first standard hint, in words
    rule: ClassVar[str] = ""  # the second standard hint, as a formula in TeX
    uses: ClassVar[tuple[str, ...]] = ()  # the other parts, by `ask`, that it may carry on from
    rests_on_model: ClassVar[bool] = False  # it may carry on from the student's own π, A and B
    conditional: ClassVar[bool] = False  # it conditions on the observations, so they need P > 0
    takes_data: ClassVar[bool] = True  # it can be asked of a sequence in a file
    decodes: ClassVar[bool] = False  # it is about the best path

    @property
    def ask(self) -> str:
        """The name of its kind, such as "best-path"."""
        return str(self.__struct_config__.tag)

    @property
    def part_of(self) -> str:
        """The `ask` under which other parts use its answer. For silent cells, their trellis's."""
        return self.ask

    def asked(self) -> dict[str, object]:
        """Its `ask`, and every key that cannot change once it has been handed out."""
        keys = msgspec.to_builtins(self)
        return {key: value for key, value in keys.items() if key not in self.corrections}

    def about(self, case: Case) -> Case:
        """The case as this question sees it. Its other methods must be given that."""
        return case.on(self.sequence)

    def sequences(self, case: Case) -> list[int]:
        """The indices of the sequences that it is about."""
        return [case.work.index]

    # Posing

    def form(self, case: Case) -> QuestionForm:
        """The boxes, and the standard wording in the lecture's notation."""
        raise NotImplementedError

    def instruction(self, case: Case) -> str:
        """How to write the answer. It follows the wording, whoever wrote that."""
        return ""

    def posed(self, case: Case) -> QuestionForm:
        """The form as the student sees it: translated, with any wording of the author's own."""
        form = self.form(case)
        notation = get_notation()
        prompt = notation.prose(form.prompt)
        index = 0  # of the sequence whose observations head the boxes
        has_several = len(case.paths) > 1
        # A form with no name, as a choice has, does not ask for a quantity of one sequence.
        if has_several and form.name and len(self.sequences(case)) == 1:
            index = case.work.index
            prompt = f"Sequence {index + 1}: {prompt}"
        prompt = case.fill(self.text) or prompt
        if instruction := self.instruction(case):
            # Wording of several lines may end in a list or a table, so a new paragraph is needed.
            gap = "\n\n" if "\n" in prompt else " "
            prompt += gap + instruction
        return msgspec.structs.replace(
            form, prompt=prompt, name=notation.tex(form.name), marks=self.marks, sequence=index
        )

    # Marking

    def check(self, case: Case, rows: TypedRows) -> Verdict:
        """Mark what was typed in the boxes."""
        raise NotImplementedError

    def accepted(self, case: Case) -> Accepted | None:
        """What is accepted besides the answer itself, if anything."""
        return None

    def follows_from(self, other: "Question", is_earlier: bool) -> bool:
        """Whether it may carry on from the student's answer to that other part.

        `is_earlier` says whether the other part comes before this one on the sheet.
        """
        if other.ask in MODEL_PARTS:
            return self.rests_on_model
        if other.ask == self.ask and not is_earlier:  # or each would carry on from the other
            return False
        return other.part_of in self.uses

    def own(self, case: Case, rows: TypedRows) -> Own:
        """The student's numbers, for another part to carry on from."""
        return {}

    # Hints and the solution

    def answer(self, case: Case) -> list[list[str]]:
        """The right answer, as it could be typed in the boxes."""
        raise NotImplementedError

    def rests_on(self, case: Case) -> list["Question"]:
        """The earlier steps of its worked solution."""
        return []

    def first_hint(self) -> str:
        """The idea of the method, in words."""
        return self.idea

    def formula(self, case: Case) -> str:
        """The general formula, as TeX in the notation that is in use."""
        return get_notation().tex(self.rule)

    def arithmetic(self, case: Case) -> str:
        """The formula with the numbers in, where no table shows them."""
        return ""

    def staged_hints(self, case: Case) -> list[str]:
        """The author's hints and then the standard ones, as Markdown."""
        hints = [case.fill(hint) for hint in self.hints]
        if self.worked:
            hints.append(get_notation().prose(self.first_hint()))
            if formula := self.formula(case):
                hints.append(f"$${formula}$$")
        return [hint for hint in hints if hint]

    # Is it fit to hand out?

    def blind_spots(self, case: Case) -> Iterator[str]:
        """The name of each usual mistake that could still earn full marks in this case.

        The guesses "zero" and "equal-probabilities" count too, although `MISTAKES` lacks them.
        """
        return iter(())

    def check_posable(self, case: Case) -> None:
        """Raise if this draw has no answer. It is asked of every draw, so it must be quick."""
        if case.is_data and not self.takes_data:
            raise InputError(f"{self.ask} is worked by hand, so it cannot be asked about data.")
        if self.conditional and not case.is_drawn:
            for sequence in self.sequences(case):
                case.work.on(sequence).check_possible()

    def check_solvable(self, case: Case) -> None:
        """Raise if the author has made a slip. It is asked once, before anything is handed out."""
        self.answer(case)
        for text in (*self.hints, self.solution):
            case.fill(text)


class Approximate(Question, frozen=True, kw_only=True):
    """A question whose answer may be rounded."""

    tolerance: str | float | None = None  # in place of the set's, or of the rule
    rests_on_model = True

    def precision(self, case: Case) -> Precision:
        """How near to the true numbers an answer must be."""
        stated = case.tolerance if self.tolerance is None else read_tolerance(self.tolerance)
        return Precision(stated=stated, old_sheet=case.sheet_format == 1)
