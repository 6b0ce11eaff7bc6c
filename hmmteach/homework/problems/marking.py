"""Marking the parts of one problem together.

A part that is wrong may still follow from the student's own answer to another part, and then it
earns its marks. Where the checker cannot tell whether it follows, a person is asked to decide.

A part is named by its letter, so `name < part` says that it comes earlier on the sheet.
"""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from functools import cached_property
from typing import TYPE_CHECKING, Any, NamedTuple

from hmmteach.homework.checking.boxes import FEW_BOXES, Place, is_blank, number_entry
from hmmteach.homework.checking.credit import FREE_ZERO, count_carried, saves_work, share_earned
from hmmteach.homework.checking.mistakes import MISTAKES
from hmmteach.homework.checking.other_forms import with_powers_of_ten
from hmmteach.homework.checking.own_numbers import Own, overlaid
from hmmteach.homework.checking.verdict import Verdict
from hmmteach.homework.checking.working import Working
from hmmteach.homework.questions.filtering import FilteredQuestion
from hmmteach.homework.questions.model_tables import ModelQuestion
from hmmteach.homework.questions.numeric import NumericQuestion
from hmmteach.homework.questions.question import MODEL_PARTS, Question
from hmmteach.homework.questions.sheet import QuestionForm, box
from hmmteach.homework.questions.trellises import are_one_trellis
from hmmteach.inputs.numbers import Array
from hmmteach.notation import SWEEPS

if TYPE_CHECKING:
    from hmmteach.homework.problems.exercise import Exercise

# For a kind of question, the later ones that a student may work from its answer, although the key
# does not. Counts are used again with a pseudocount, and predictions share their first steps.
_MAY_LEAD_TO = {
    "path-probability": (
        "likelihood",
        "log-likelihood",
        "best-path",
        "best-probability",
        "posterior",
    ),
    "count": ("count",),
    "predicted": ("predicted",),
}
# For a kind of question, the one other answer that is enough to work it from.
_NEEDS_ONLY = {"predicted": "filtered", "log-likelihood": "likelihood", "best-states": "posterior"}
_FROM_ALPHA_AND_BETA = ("posterior", "pairs", "update")
_BY_MANY_METHODS = (*_FROM_ALPHA_AND_BETA, "formula")
_TABLES_OF_WORKING = (*SWEEPS, "posterior")  # α, β, δ and γ


class _ErrorInB(NamedTuple):
    """Wrong b_j(o_n), which a student may have worked out once and used in every part."""

    part: str  # which pays for them
    verdict: Verdict  # on that part
    emissions: Own
    mistake: str | None = None  # None if they are only read from the student's α or δ


class Marking:
    """The verdicts on one student's boxes. Each is worked out when it is first needed."""

    def __init__(self, exercise: "Exercise", typed: Mapping[str, str]) -> None:
        self.exercise = exercise
        self.parts = exercise.parts
        self.typed = dict(typed)
        self._verdicts: dict[str, Verdict] = {}

    def verdict(self, part: str) -> Verdict:
        """The verdict on one part."""
        if part not in self._verdicts:
            self._verdicts[part] = self._with_blanks_in_their_favour(part)
        return self._verdicts[part]

    def _with_blanks_in_their_favour(self, part: str) -> Verdict:
        """The better of two verdicts: a blank is a box that was not reached, or it is a zero."""
        verdict = self._judged(part)
        # Blanks in one half of a trellis can make it look like a guess, where zeros would not.
        may_be_settled = verdict.needs_person and bool(self._other_halves(part))
        is_surely_wrong = bool(verdict.wrong) and not verdict.needs_person
        if not (is_surely_wrong or may_be_settled) or self._with_zeros is None:
            return verdict
        other = self._with_zeros.verdict(part)
        if may_be_settled:
            return other if other.credit > verdict.credit and not other.needs_person else verdict
        return other if other.credit > verdict.credit or other.needs_person else verdict

    @cached_property
    def _with_zeros(self) -> "Marking | None":
        """The same paper with a zero in each blank of each table that is begun.

        It is None if there are no such blanks.
        """
        zeros: dict[str, str] = {}
        for part, form in self.exercise.sheet.forms.items():
            boxes = [box(part, place) for place in form.places]
            blanks = [name for name in boxes if is_blank(self.typed.get(name))]
            is_begun = len(blanks) < len(boxes)
            # One row of silent cells is still a part of a table.
            is_table = _is_table_of_numbers(form) or bool(self._other_halves(part))
            if is_begun and is_table:
                in_logs = getattr(self.parts[part], "base", None)
                zeros |= dict.fromkeys(blanks, "-inf" if in_logs else "0")
        return Marking(self.exercise, self.typed | zeros) if zeros else None

    def _judged(self, part: str) -> Verdict:
        """Check a part, with follow-through. Pass it to a person if there is a reason to."""
        earlier = self._earlier(part)
        verdict = self._check(part, carrying_on_from=_sure_work(earlier))
        for half in self._other_halves(part):
            verdict = self._with_slips_charged(part, verdict, half, earlier[half])
        if self.parts[part].ask in MODEL_PARTS:
            # A student works the rest with the model that they wrote, however wrong it is. Only
            # where that model would make the work easier must a person decide.
            verdict = replace(verdict, is_work=None if saves_work(verdict) else True)
        elif verdict.wrong:
            verdict = self._with_b_charged_once(part, verdict, earlier)
        if not verdict.wrong or verdict.needs_person:
            return verdict

        if doubt := next(self._doubts(part, verdict, earlier), None):
            return verdict.unjudged(doubt)
        if excuse := next(self._excuses(part, verdict, earlier), None):
            return replace(verdict.referred(excuse), may_fit_by_chance=True, is_work=None)
        return self._with_zeros_explained(part, verdict, earlier)

    def _with_b_charged_once(
        self, part: str, verdict: Verdict, earlier: dict[str, Verdict]
    ) -> Verdict:
        """Carry on from the wrong b_j(o_n) for which another part is charged.

        A student works these out once and uses them in every part, even if no part asks for them.
        """
        error = self._error_in_b
        if error is None or error.part == part:
            return verdict
        carried = self._check(part, _sure_work(earlier), error.emissions)
        if carried.credit <= verdict.credit:
            return verdict
        if _surely_follows(carried, error):
            return carried
        return verdict.unjudged(f"This may follow from the same error as ({error.part}).")

    @cached_property
    def _works_b_out(self) -> bool:
        """Whether the student finds each b_j(o_n) from a formula, by hand."""
        work = self.exercise.case.working
        return not (work is None or work.reads_b_from_a_table or self.exercise.problem.data)

    @cached_property
    def _showing_b(self) -> dict[str, Verdict]:
        """A first verdict on each α or δ that is begun. Each of their cells shows one b_j(o_n)."""
        return {
            name: self._check(name, self._sources(name))
            for name, question in self.parts.items()
            if question.ask in ("forward", "viterbi") and self._own_numbers([name])
        }

    @cached_property
    def _error_in_b(self) -> _ErrorInB | None:
        """The b_j(o_n) of the first wrong α or δ, or else those of a mistake in another part."""
        if not self._works_b_out:
            return None
        for name, verdict in self._showing_b.items():
            if _is_in_b(verdict.sure_mistake):
                return self._named_error(name, verdict)
            if verdict.wrong and not verdict.sure_mistake:
                return _ErrorInB(name, verdict, self._implied_emissions(name))

        alone = {name: self._check(name, carrying_on_from=[]) for name in self.parts}
        showing = [name for name, verdict in alone.items() if _is_in_b(verdict.mistake)]
        for name in showing:
            if set(showing).isdisjoint(self._sources(name)):
                return self._named_error(name, alone[name])
        return None

    def _named_error(self, part: str, verdict: Verdict) -> _ErrorInB:
        """The error of a part that shows a known mistake in b_j(o_n)."""
        with self.exercise.working_on(part):
            emissions = _mistaken_emissions(self.exercise.case.model_work, str(verdict.mistake))
        return _ErrorInB(part, verdict, emissions, verdict.mistake)

    def _implied_emissions(self, part: str) -> Own:
        """The b_j(o_n) that would give this α or δ, as if the student had written them."""
        own = self._own_numbers([*self._sources(part), part])
        with self.exercise.working_on(part) as (question, case):
            work = case.carrying_on(own).work
            implied = work.implied_emissions("viterbi" if question.decodes else "forward")
        return {("emissions", work.index): implied}

    def _hiding_an_error_in_b(self, part: str) -> Iterator[str]:
        """Each wrong part that may share a wrong b_j(o_n) with this one, but does not show it."""
        if not (self._works_b_out and _rests_on_b(self.parts[part])):
            return
        if any(name == "emissions" for name, _ in self._own_numbers(self._sources(part))):
            return
        if not self._showing_b:
            for name, other in self.parts.items():
                if name < part and _rests_on_b(other):
                    verdict = self._check(name, carrying_on_from=[])
                    if _may_hold_a_slip(verdict) and not verdict.sure_mistake:
                        yield name
            return
        # Of several slips in α or δ, only some may be in b, and the table does not show which.
        error = self._error_in_b
        if error is None or error.part == part or error.mistake:
            return
        if error.verdict.is_work and len(error.verdict.wrong) > 1:
            yield error.part

    def _with_zeros_explained(
        self, part: str, verdict: Verdict, earlier: dict[str, Verdict]
    ) -> Verdict:
        """Say why a 0 earns nothing, if it follows from a table that is not sure to be work."""
        doubtful = _doubtful_work(earlier)
        if not doubtful or FREE_ZERO in verdict.remarks:
            return verdict
        if FREE_ZERO in self._check(part, _sure_work(earlier) + doubtful).remarks:
            return replace(verdict, remarks=(*verdict.remarks, FREE_ZERO))
        return verdict

    def _with_slips_charged(
        self, part: str, verdict: Verdict, half: str, of_half: Verdict
    ) -> Verdict:
        """Charge a whole box for a number in place of a true 0, if the other half follows."""
        if not (verdict.wrong and verdict.is_work and of_half.carried):
            return verdict
        carried = count_carried(of_half.cells, self._free_boxes(half))
        share = share_earned(verdict.cells, self._free_boxes(part), carried_elsewhere=carried)
        return replace(verdict, credit=min(verdict.credit, share))

    def _free_boxes(self, part: str) -> set[Place]:
        """The boxes of a part that take no work, such as the zeros of impossible states."""
        with self.exercise.working_on(part) as (question, case):
            if isinstance(question, NumericQuestion):
                return set(question.numbers(case).free)
        return set()

    def _doubts(self, part: str, verdict: Verdict, earlier: dict[str, Verdict]) -> Iterator[str]:
        """Each reason why the boxes that seem wrong may be right, or may follow."""
        work = _sure_work(earlier)

        # Would it earn more if each doubtful power of 10 were read in the other way?
        respelt = {name: with_powers_of_ten(text) for name, text in self.typed.items()}
        as_meant = Marking(self.exercise, respelt)
        if respelt != self.typed and as_meant._check(part, work).credit > verdict.credit:
            yield (
                "This is wrong as it is read, but a power of 10 may be meant in another way. "
                "Write it as in 2e-3, which is always read as one number."
            )
        for name, other in earlier.items():
            if other.unreadable:
                yield f"This may follow from a box in ({name}) that cannot be read."

        doubtful = _doubtful_work(earlier)
        if doubtful and self._check(part, work + doubtful).credit > verdict.credit:
            yield (
                f"This follows from the answer to ({doubtful[0]}), which was not accepted. It "
                "earns its marks if that answer was real work on this problem, and not a guess."
            )

    def _excuses(self, part: str, verdict: Verdict, earlier: dict[str, Verdict]) -> Iterator[str]:
        """Each reason why boxes that are surely wrong may still come from one slip elsewhere."""
        if self.exercise.problem.data:  # a program makes no slips
            return
        question = self.parts[part]
        is_short = len(verdict.cells) <= FEW_BOXES

        # After a slip the books' methods disagree, and the student's may not be known here.
        slipped = self._wrong_sources(part, verdict)
        if verdict.is_unexplained_table or (is_short and question.ask in _BY_MANY_METHODS):
            for name, other in earlier.items():
                # Between the halves of one trellis there is no step that the checker cannot see.
                if _may_hold_a_slip(other) and not are_one_trellis(question, self.parts[name]):
                    slipped.append(name)
        for name in slipped:
            yield f"It may follow from the error in ({name}), in a way that the checker cannot see."

        for name in self._sharing_unseen_tables(part):
            if _may_hold_a_slip(self._check(name, carrying_on_from=[])):
                yield (
                    f"This and ({name}) are worked from a table that the checker cannot see. One "
                    "error there may have spoiled both."
                )

        for name in self._hiding_an_error_in_b(part):
            yield f"One wrong emission factor may have spoiled both this and ({name})."

        # A slip in α or β would have shown in an earlier γ or ξ.
        has_no_earlier_gamma = all(
            self.parts[name].ask not in ("posterior", "pairs") for name in earlier
        )
        # One that spoils a single row costs that row, as it would in a table that is seen.
        is_spread = verdict.is_work is None or len({row for row, _ in verdict.wrong}) > 1
        is_hidden = hides_slips(question, self.parts.values())
        if is_hidden and has_no_earlier_gamma and is_spread and verdict.is_unexplained_table:
            yield "It may come from one slip in a table that the checker cannot see."

    def _sharing_unseen_tables(self, part: str) -> Iterator[str]:
        """Each part before this one that is worked from the same table, which no part shows."""
        question = self.parts[part]
        unseen = _unseen_tables(question, self.parts.values())
        for name, other in self.parts.items():
            is_worked_first = name < part and not other.follows_from(question, is_earlier=False)
            if is_worked_first and other.sequence == question.sequence and unseen & set(other.uses):
                yield name

    def _wrong_sources(self, part: str, verdict: Verdict) -> list[str]:
        """Each wrong earlier answer that this one may have been worked from, such as a path's."""
        question = self.parts[part]
        found = []
        for name, other in self.parts.items():
            is_source = name < part and question.ask in _MAY_LEAD_TO.get(other.ask, ())
            is_same_table = getattr(other, "table", None) == getattr(question, "table", None)
            if is_source and is_same_table:
                source = self._check(name, carrying_on_from=[])
                has_the_same_mistake = set(source.suspects) & set(verdict.suspects)
                if _may_hold_a_slip(source) and not has_the_same_mistake:
                    found.append(name)
        return found

    def _earlier(self, part: str) -> dict[str, Verdict]:
        """The verdict on each part that this one may carry on from, even one later on the sheet."""
        verdicts = {}
        for name in self._sources(part):
            if are_one_trellis(self.parts[part], self.parts[name]):
                verdicts[name] = self._as_half_of_a_trellis(name)
            else:
                verdicts[name] = self.verdict(name)
        return verdicts

    def _as_half_of_a_trellis(self, part: str) -> Verdict:
        """A first verdict on the emitting or the silent rows, which takes the others on trust.

        Each half carries on from the other if that is real work, so neither can wait for the
        other's final verdict.
        """
        halves = self._other_halves(part)
        others = {name: self.verdict(name) for name in self._sources(part) if name not in halves}
        return self._check(part, carrying_on_from=_sure_work(others) + halves)

    def _other_halves(self, part: str) -> list[str]:
        """For the emitting rows of a trellis, the parts with its silent rows; and the reverse."""
        question = self.parts[part]
        return [name for name in self._sources(part) if are_one_trellis(question, self.parts[name])]

    def _sources(self, part: str) -> list[str]:
        """The parts that this one may carry on from."""
        if self.exercise.problem.data:
            return []
        question = self.parts[part]
        others = dict(self.parts)
        start = self.exercise.start_part
        if start and question.ask not in (*MODEL_PARTS, "stationary"):
            others[start] = ModelQuestion(table="initial")  # which is what it asks for, in effect
        return [
            name
            for name, other in others.items()
            if name != part and question.follows_from(other, is_earlier=name < part)
        ]

    def _check(
        self, part: str, carrying_on_from: list[str], emissions: Own | None = None
    ) -> Verdict:
        """Check a part, with the student's answers to those others in place of the true ones."""
        exercise = self.exercise
        if isinstance(self.parts[part], FilteredQuestion) and not exercise.problem.data:
            carrying_on_from = [*carrying_on_from, part]  # each column follows the one before
        own = {**(emissions or {}), **self._own_numbers(carrying_on_from)}
        with exercise.working_on(part) as (question, case):
            return question.check(case.carrying_on(own), exercise.sheet.filled(part, self.typed))

    def _own_numbers(self, parts: list[str]) -> Own:
        """The student's numbers in these parts. Two parts may each give a piece of one table."""
        own: dict[Any, Array] = {}
        for part in parts:
            with self.exercise.working_on(part) as (question, case):
                tables = question.own(case, self.exercise.sheet.filled(part, self.typed))
            for key, table in tables.items():
                if any(number is not None for number in table.flat):  # it is not all blank
                    own[key] = overlaid(own[key], table) if key in own else table
        return own


def _is_in_b(mistake: str | None) -> bool:
    return mistake is not None and MISTAKES[mistake].is_in_b


def _rests_on_b(question: Question) -> bool:
    return question.rests_on_model and question.ask not in (*MODEL_PARTS, "stationary")


def _surely_follows(carried: Verdict, error: _ErrorInB) -> bool:
    """Whether an answer that earns more with those wrong b_j(o_n) was surely worked from them."""
    shown = error.verdict
    if error.mistake:
        return not shown.may_fit_by_chance and error.mistake not in carried.suspects
    if carried.wrong or saves_work(shown):
        return False
    if shown.is_work:
        return True
    # Even a guessed table implies some b. But a second trellis does not fit those by chance.
    in_the_first = {number_entry(cell.typed).value for cell in shown.cells.values()}
    following = [cell for cell in carried.cells.values() if cell.outcome == "carried"]
    new = {number_entry(cell.typed).value for cell in following} - in_the_first
    return carried.trellis is not None and len(new) > FEW_BOXES


def _mistaken_emissions(work: Working, mistake: str) -> Own:
    """The b_j(o_n) that a mistake gives in each sequence, as if the student had written them."""
    mistaken = work.making(MISTAKES[mistake].working)
    indices = [k for k, observed in enumerate(work.sequences) if len(observed) > 0]
    return {("emissions", k): mistaken.on(k).emissions for k in indices}


def _is_table_of_numbers(form: QuestionForm) -> bool:
    return form.takes == "number" and len(form.rows) > 1 and len(form.columns) > 1


def _sure_work(verdicts: Mapping[str, Verdict]) -> list[str]:
    """The parts that are surely work on this problem."""
    return [name for name, verdict in verdicts.items() if verdict.is_work]


def _doubtful_work(verdicts: Mapping[str, Verdict]) -> list[str]:
    """The parts of which only a person can tell whether they are work on this problem."""
    return [name for name, verdict in verdicts.items() if verdict.is_work is None]


def _may_hold_a_slip(verdict: Verdict) -> bool:
    """Whether it is wrong, or perhaps wrong, and yet not surely a guess."""
    return bool(verdict.wrong or verdict.needs_person) and verdict.is_work is not False


def _unseen_tables(question: Question, parts: Iterable[Question]) -> set[str]:
    """Those of α, β, δ and γ from which the question may be worked, and for which no part asks."""
    asked = {part.ask for part in parts}
    if _NEEDS_ONLY.get(question.ask) in asked:
        return set()
    return set(question.uses).intersection(_TABLES_OF_WORKING) - asked


def hides_slips(question: Question, parts: Iterable[Question]) -> bool:
    """Whether one slip in an α or β that is not asked for can spoil the whole of this answer."""
    unseen = _unseen_tables(question, parts)
    return question.ask in _FROM_ALPHA_AND_BETA and not unseen.isdisjoint(SWEEPS)
