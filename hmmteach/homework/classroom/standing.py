"""Where a class stands after marking: who is finished, who waits for a person, and for what."""

from collections import Counter
from dataclasses import dataclass, field

from hmmteach.homework.classroom.grading import Grading
from hmmteach.homework.classroom.phrases import counted, some_of
from hmmteach.homework.classroom.students import Student


@dataclass
class Standing:
    """The class in four groups. Every student is in exactly one of them."""

    finished: list[Student] = field(default_factory=list)  # they have a total, or are excused
    by_hand: list[Student] = field(default_factory=list)  # they wait for a mark by hand
    undecided: list[Student] = field(default_factory=list)  # they wait for an override
    missing: list[Student] = field(default_factory=list)
    answers: dict[str, int] = field(default_factory=dict)  # how many are to mark, by question

    @staticmethod
    def of(grading: Grading) -> "Standing":
        """Sort the students of a marked class into the groups."""
        standing = Standing()
        for result in grading.results:
            if result.total is not None or result.status == "excused":
                standing.finished.append(result.paper.student)
            elif result.to_mark:
                standing.by_hand.append(result.paper.student)
            elif result.status == "missing":
                standing.missing.append(result.paper.student)
            else:
                standing.undecided.append(result.paper.student)
        counts = Counter(name for result in grading.results for name in result.to_mark)
        standing.answers = {name: counts[name] for name in grading.assignment.worth if counts[name]}
        return standing

    def headline(self) -> str:
        """How many were marked, finished or not, and how many wait."""
        marked = len(self.finished) + len(self.by_hand)
        everyone = marked + len(self.undecided) + len(self.missing)
        text = f"Marked {marked} of {counted(everyone, 'student')}"
        if self.by_hand:
            text += ", apart from the answers that need a person"
        waiting = len(self.by_hand) + len(self.undecided)
        return f"{text}. Finished: {len(self.finished)}. Waiting for a person: {waiting}."

    def steps(self, page: str, overrides: str) -> list[str]:
        """What is left to do.

        Parameters
        ----------
        page, overrides : str
            What to call the page for marking by hand, and the file of overrides.
        """
        steps = []
        if self.by_hand:
            answers = counted(sum(self.answers.values()), "answer")
            questions = ", ".join(f"{count} to {name}" for name, count in self.answers.items())
            steps.append(
                f"To mark by hand: {answers} from {counted(len(self.by_hand), 'student')} "
                f"({questions}). Type the marks into {page}."
            )
        if self.undecided:
            steps.append(
                f"To decide: {some_of(self.undecided)}. The reasons are below. "
                f"Write your decisions in {overrides}."
            )
        if self.missing:
            steps.append(
                f"Nothing came from {some_of(self.missing)}. "
                f"They have no mark until you give one in {overrides}."
            )
        if self.by_hand or self.undecided:
            steps.append("Then run hmmteach grade again.")
        return steps
