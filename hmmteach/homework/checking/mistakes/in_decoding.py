"""Mistakes in choosing a state for each time."""

from hmmteach.homework.checking.mistakes.catalogue import mistake
from hmmteach.homework.checking.working import Working
from hmmteach.inputs.numbers import Array


class MistakenPath(Working):
    """A mistake that chooses each state on its own, by the largest of some scores."""

    def scores(self) -> Array:
        """The scores, as [n, j]."""
        raise NotImplementedError


@mistake(
    "column-maxima",
    "Took the path from the column maxima",
    "This takes the largest cell of each column. A cell that leads at time $n$ may lose once "
    r"later symbols are seen. Start from the last column, and follow $\psi$ back.",
    usual_in="best-path",
)
class ColumnMaxima(MistakenPath):
    """Takes the largest δ at each time."""

    def scores(self) -> Array:
        return self.table("viterbi")


@mistake(
    "posterior-path",
    "Gave the most probable states, not the most probable path",
    r"Each of these states is the most probable at its own time, by $\gamma$. Together they "
    "need not be the most probable path, or even a possible one.",
    usual_in="best-path",
    also_in="data:best-path",
)
class PosteriorPath(MistakenPath):
    """Takes the largest γ at each time."""

    def scores(self) -> Array:
        return self.unnormalised_posterior()


@mistake(
    "viterbi-path",
    "Gave the most probable path, not the most probable states",
    r"This is Viterbi's path. The question asks for the best state at each time on its own, "
    r"which $\gamma$ decides.",
    usual_in="best-states",
)
class ViterbiPath(Working):
    """It has no working of its own: `paths` finds it by asking if the answer is a best path."""
