"""Questions on finding the hidden states: the best path, its pointers, and the best states."""

from collections.abc import Iterator
from contextlib import suppress
from typing import Literal

import numpy as np

from hmmteach import scoring
from hmmteach.core import TIE_TOLERANCE, backtrack, held_path_probability, viterbi_steps
from hmmteach.core.routes import emitting_path
from hmmteach.errors import InputError
from hmmteach.homework.checking import paths
from hmmteach.homework.checking.boxes import (
    Entry,
    TypedRows,
    choice_entry,
    is_blank,
    without_path_marks,
)
from hmmteach.homework.checking.decimals import log
from hmmteach.homework.checking.mistakes import mistakes_in
from hmmteach.homework.checking.own_numbers import Own
from hmmteach.homework.checking.tolerance import Accepted, Precision
from hmmteach.homework.checking.verdict import Verdict
from hmmteach.homework.checking.working import Working
from hmmteach.homework.questions.case import Case
from hmmteach.homework.questions.numeric import NumericQuestion, log_of
from hmmteach.homework.questions.question import Question
from hmmteach.homework.questions.sheet import QuestionForm
from hmmteach.homework.questions.smoothing import PosteriorQuestion, forward_backward_steps
from hmmteach.homework.questions.trellises import ViterbiQuestion
from hmmteach.inputs.alphabet import state_indices
from hmmteach.inputs.numbers import Array
from hmmteach.inputs.observations import path_indices
from hmmteach.notation import formula

_NEAR_TIES = "A rival is accepted too, if it is so close that rounding could put it first."
_NO_PATH = "A dash marks a cell that no path reaches. Any pointer is accepted there, or none."
_THROUGH_SILENT_STATES = (
    "Where the best route into a cell comes through silent states, give either the last of them or "
    "the emitting state before them."
)


def best_path(work: Working, is_data: bool = False) -> Array:
    """The index of each state on a most probable path."""
    if is_data:
        return scoring.viterbi(work.given, work.observed).indices
    return np.array(backtrack(viterbi_steps(work.given, work.observed)))


def _decoding_precision(case: Case) -> Precision:
    """How the student rounds Viterbi's table, which decides what counts as a near tie."""
    return Precision(case.decoded_in, old_sheet=case.sheet_format == 1)


def _state_at_each_time(case: Case, prompt: str, name: str) -> QuestionForm:
    return QuestionForm(prompt, name, case.times, timed=True, takes="choice", choices=case.states)


class BestProbabilityQuestion(NumericQuestion, frozen=True, kw_only=True):
    """The joint probability of the best path and the observations."""

    base: Literal[2, "e", 10] | None = None
    uses = ("viterbi",)
    takes_data = True
    covers_every_sequence = True
    decodes = True
    idea = "The last column of Viterbi's table holds the best path that ends in each state."

    def form(self, case: Case) -> QuestionForm:
        name = log_of("P^*", self.base)
        prompt = "What is the joint probability of the best path and the observations?"
        if self.base:
            prompt += f" Give ${name}$."
        return self.box_for_each_sequence(case, prompt, name)

    def values(self, case: Case, work: Working) -> Array:
        return self.value_for_each_sequence(
            case, work, lambda way: log(way.best_probability(), self.base)
        )

    def formula(self, case: Case) -> str:
        return formula("viterbi close", end=case.has_end, base=self.base)

    def rests_on(self, case: Case) -> list[Question]:
        return [ViterbiQuestion(base=self.base)]


class PointersQuestion(Question, frozen=True, kw_only=True):
    """Viterbi's pointers, ψ."""

    uses = ("viterbi",)
    takes_data = False
    decodes = True
    rests_on_model = True
    idea = "Each cell remembers which cell of the column before gave it its largest term."

    def form(self, case: Case) -> QuestionForm:
        prompt = r"Fill in the pointers, $\psi_n(j)$. In a tie, either will do."
        if case.model.chain.between:
            prompt += f" {_THROUGH_SILENT_STATES}"
        return QuestionForm(
            prompt,
            r"\psi_n(j)",
            rows=case.times[1:],
            columns=case.states,
            timed=True,
            takes="choice",
            choices=tuple(map(str, paths.pointer_choices(case.model))),
        )

    def check(self, case: Case, rows: TypedRows) -> Verdict:
        return paths.check_pointers(case.work, rows, _decoding_precision(case))

    def own(self, case: Case, rows: TypedRows) -> Own:
        choices = paths.pointer_choices(case.model)
        psi = [[choice_entry(typed, choices).value for typed in row] for row in rows]
        return {(self.ask, case.work.index): np.array(psi, object)}

    def accepted(self, case: Case) -> Accepted:
        rules = [_NEAR_TIES]
        if paths.unreached_pointers(case.work).any():
            rules.insert(0, _NO_PATH)
        if case.model.chain.between:
            rules.append("So is the silent state just before the cell on its best route.")
        return Accepted(" ".join(rules))

    def answer(self, case: Case) -> list[list[str]]:
        steps = list(viterbi_steps(case.model, case.work.observed))[1:]
        rows = [[case.states[min(tied, default=0)] for tied in step.survivors] for step in steps]
        for n, j in np.argwhere(paths.unreached_pointers(case.work)):
            rows[n][j] = ""
        return rows

    def formula(self, case: Case) -> str:
        return formula("viterbi pointer")

    def rests_on(self, case: Case) -> list[Question]:
        return [ViterbiQuestion()]


class BestPathQuestion(Question, frozen=True, kw_only=True):
    """The most probable path: chosen a state at a time, or for data, pasted whole."""

    uses = ("viterbi", "pointers")
    conditional = True
    decodes = True
    rests_on_model = True
    idea = "Find the best state in the last column of Viterbi's table, and work backwards from it."

    def form(self, case: Case) -> QuestionForm:
        prompt = "Which path is the most probable?"
        if case.model.chain.between:
            prompt += " Leave out its silent states."
        if case.is_data:
            return QuestionForm(f"{prompt} Paste all its states, in order.", takes="text")
        return _state_at_each_time(case, prompt, "j^*_n")

    def check(self, case: Case, rows: TypedRows) -> Verdict:
        if case.is_data:
            return _check_pasted_path(case.work, rows[0][0])
        return paths.check_best_path(case.work, [row[0] for row in rows], _decoding_precision(case))

    def accepted(self, case: Case) -> Accepted | None:
        return None if case.is_data else Accepted(_NEAR_TIES)

    def answer(self, case: Case) -> list[list[str]]:
        names = case.states
        path = [names[j] for j in best_path(case.work, case.is_data)]
        if not case.is_data:
            return [[state] for state in path]
        gap = " " if any(len(name) > 1 for name in names) else ""
        return [[gap.join(path)]]

    def blind_spots(self, case: Case) -> Iterator[str]:
        if case.is_data:
            return
        for mistake in mistakes_in([self.ask], case.work, usual=True):
            mistaken_path = [tied[0] for tied in paths.mistaken_states(case.work, mistake)]
            if paths.is_nearly_best(case.work, mistaken_path, _decoding_precision(case)):
                yield mistake.name

    def formula(self, case: Case) -> str:
        return formula("viterbi back")

    def rests_on(self, case: Case) -> list[Question]:
        if len(case.times) == 1:  # there are no pointers
            return [ViterbiQuestion()]
        return [ViterbiQuestion(), PointersQuestion()]


def _check_pasted_path(work: Working, text: str) -> Verdict:
    """Mark a long path that was pasted into one box."""
    entry = _read_pasted_path(work, text)
    is_right = False
    suspects: tuple[str, ...] = ()
    if entry.value is not None:
        is_right = _is_as_probable_as_the_best(work, entry.value)
        if not is_right:
            suspects = tuple(_mistakes_giving(work, entry.value))
    cells = {(0, 0): entry.judged(is_right)}
    credit = 1.0 if is_right else 0.0
    return Verdict(cells, credit, suspects=suspects, kind="path", may_fit_by_chance=True)


def _read_pasted_path(work: Working, text: str) -> Entry:
    """Read the states that emit. The question asks for no silent ones, so any are passed over."""
    if is_blank(text):
        return Entry(text)
    chain = work.given.chain
    states = without_path_marks(text, chain.states)
    try:
        if chain.silent:
            x = emitting_path(chain, state_indices(chain.states, states).tolist())
            states = [work.given.states[j] for j in x]
        return Entry(text, path_indices(work.given.states, states, len(work.observed)))
    except InputError as error:
        return Entry(text, None, f"Cannot be read: {error}")


def _is_as_probable_as_the_best(work: Working, x: Array) -> bool:
    """Every tied path counts. The margin allows for the rounding of a long sum of floats."""
    model = work.given.folded_for_viterbi.as_floats()
    log_of_best = scoring.viterbi(model, work.observed).log_probability
    log_of_x = held_path_probability(model, model.b(work.observed), x)
    margin = 1000 * TIE_TOLERANCE * (1 + abs(log_of_best))
    return bool(log_of_x >= log_of_best - margin)


def _mistakes_giving(work: Working, x: Array) -> Iterator[str]:
    """The name of each known mistake by which a program would find exactly this path."""
    for mistake in mistakes_in(["data:best-path"], work):
        with suppress(ArithmeticError):
            scores = work.making(mistake.working).scores()  # type: ignore[attr-defined]
            if np.array_equal(scores.argmax(axis=1), x):
                yield mistake.name


class BestStatesQuestion(Question, frozen=True, kw_only=True):
    """The most probable state at each time, by γ. Together they need not be the best path."""

    uses = ("forward", "backward", "posterior")
    conditional = True
    rests_on_model = True
    takes_data = False
    idea = "Treat each time on its own, given all the observations."

    def form(self, case: Case) -> QuestionForm:
        prompt = "Which state is the most probable at each time?"
        return _state_at_each_time(case, prompt, r"\hat x_n")

    def check(self, case: Case, rows: TypedRows) -> Verdict:
        return paths.check_best_states(case.work, [row[0] for row in rows])

    def accepted(self, case: Case) -> Accepted:
        return Accepted(_NEAR_TIES)

    def answer(self, case: Case) -> list[list[str]]:
        columns = case.work.table("forward") * case.work.table("backward")
        return [[case.states[paths.largest(column)[0]]] for column in columns]

    def blind_spots(self, case: Case) -> Iterator[str]:
        """The usual mistake is to give Viterbi's path, so that must differ somewhere."""
        viterbi_path = best_path(case.work)
        if all(j in paths.best_states(case.work, n) for n, j in enumerate(viterbi_path)):
            for mistake in mistakes_in([self.ask], case.work, usual=True):
                yield mistake.name

    def formula(self, case: Case) -> str:
        return formula("posterior close")

    def rests_on(self, case: Case) -> list[Question]:
        return [*forward_backward_steps(), PosteriorQuestion()]
