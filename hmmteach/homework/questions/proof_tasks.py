"""Posing and marking the two tasks of a proof question: to type a proof, or to put one in order."""

import itertools
import random
import re
from collections.abc import Mapping
from string import ascii_uppercase

from hmmteach.errors import InputError
from hmmteach.homework.checking.boxes import (
    Cell,
    Entries,
    Entry,
    TypedRows,
)
from hmmteach.homework.checking.verdict import Verdict
from hmmteach.homework.questions.sheet import QuestionForm
from hmmteach.symbolic.claims.spelling import respelt_prose
from hmmteach.symbolic.claims.writing import as_latex, as_typed
from hmmteach.symbolic.proofs.goals import Goal, ProofAttempt
from hmmteach.symbolic.proofs.names import BOTH_PROPERTIES
from hmmteach.symbolic.proofs.proof import ProofStep
from hmmteach.symbolic.proofs.rulebook import BOOK_ASSUMPTIONS, rules_for_menu
from hmmteach.symbolic.proofs.wording import read_reason

QUOTED_CHARACTERS = 40  # of a line that the feedback speaks of

_LAYOUT = (
    "Start with one side. Begin each later line with `=`, and end it with `#` and the rule that "
    "it uses. Any remark goes after a colon; the marks are for the steps and their rules. You may "
    "work from both ends, with a line of `...` for what is missing."
)
_NOT_BEGUN = "Nothing here is wrong, but no step that earns marks has been made yet."
_GAP = "..."


def typing_instructions(goal: Goal) -> str:
    """How to type a proof and what it may use, as Markdown. The claim is shown after this."""
    typing = respelt_prose("A sum is typed as `sum_{X[0..n]} P(X[0..n], Y[n])`.")
    typing += " A Greek letter may be typed as its name, such as alpha."
    return f"{_LAYOUT} {typing}\n\n{goal.permitted}\n\n**To prove:**"


class TypedProof:
    """The task of typing a proof in one box."""

    def __init__(self, goal: Goal) -> None:
        self.goal = goal

    def form(self) -> QuestionForm:
        return QuestionForm(
            f"Prove the equation below. {typing_instructions(self.goal)}",
            takes="text",
            choices=rules_for_menu(self.goal.allowed),
            claim=(self.goal.claim_text, self.goal.where_text),
        )

    def answer(self) -> list[list[str]]:
        """The worked proof, as it could be typed."""
        sides = _worked_sides(self.goal)
        lines = [sides[0]]
        for (before, after), step in zip(
            itertools.pairwise(sides), self.goal.worked.steps, strict=True
        ):
            if after != before:  # α and its definition are typed alike
                lines.append(f"= {after}  # {step.reason}")
        return [["\n".join(lines)]]

    def check(self, rows: TypedRows) -> Verdict:
        """Mark a proof that is not blank."""
        text = str(rows[0][0])
        try:
            attempt = self.goal.attempt(text)
        except InputError as error:
            first_line = str(error).partition("\n")[0]
            cell = Cell(text, "This cannot be read.", "unreadable")
            return Verdict({(0, 0): cell}, 0, needs_person=True, remarks=(_escaped(first_line),))

        remarks = _remarks(attempt, _quoted_lines(attempt))
        if attempt.is_proof and any(read_reason(step.reason).remark for step in attempt.steps):
            remarks.append("Each step and its rule were checked, but your remarks were not.")
        if attempt.doubt:
            remarks.insert(0, f"The checker may have misread this proof. {_escaped(attempt.doubt)}")

        if attempt.needs_person:
            cell = Cell(text, "", "unjudged")
        elif attempt.is_proof:
            cell = Cell(text, "", "right")
        elif attempt.credit == 0 and all(step.justified for step in attempt.steps):
            cell = Cell(text, "", "unjudged")  # such as a definition alone, which is not wrong
            remarks.insert(0, _NOT_BEGUN)
        else:
            cell = Cell(text, "", "wrong")
        return Verdict(
            {(0, 0): cell},
            attempt.credit,
            needs_person=attempt.needs_person,
            remarks=tuple(remarks),
        )


class ShuffledProof:
    """The task of putting a proof's lines in order. Each row takes a line and its reason."""

    def __init__(self, goal: Goal) -> None:
        self.goal = goal
        self.steps = goal.worked.steps
        self.first_side, *self.later_sides = _worked_sides(goal)
        # For the options A, B and so on: the position of each one's step in the worked proof.
        self.positions = _shuffled(len(self.steps), seed="".join(_worked_sides(goal)))
        self.allowed = _rules_for_ordering(goal)

    def form(self) -> QuestionForm:
        options = {
            letter: f"$= {as_latex(self.steps[position].claim.right)}$"
            for letter, position in zip(ascii_uppercase, self.positions, strict=False)
        }
        used_rules = [step.justification.rule for step in self.steps]  # one may name two rules
        reasons = tuple(dict.fromkeys([*self.allowed, *used_rules]))
        return QuestionForm(
            "Starting from the left side, put the lines in order, and choose the reason for each.",
            rows=tuple(str(row + 1) for row in range(len(self.steps))),
            columns=("line", "reason"),
            takes="choice",
            claim=(self.goal.claim_text, self.goal.where_text),
            column_choices=(tuple(options), reasons),
            options=options,
        )

    def answer(self) -> list[list[str]]:
        """The right letter and reason for each row."""
        return [
            [ascii_uppercase[self.positions.index(position)], step.justification.rule]
            for position, step in enumerate(self.steps)
        ]

    def check(self, rows: TypedRows) -> Verdict:
        """Write the choices out as a proof, and mark that."""
        form = self.form()
        entries = {(r, c): form.read(rows[r][c], c) for r, c in form.places}
        row_lines = self._chosen_lines(form, entries)
        attempt = self.goal.attempt("\n".join([self.first_side, *row_lines]), self.allowed)
        # Line 1 of that text is the left side, so row 0 is line 2.
        steps_by_row = {step.line - 2: step for step in attempt.steps}

        cells = {}
        for (r, c), entry in entries.items():
            cells[r, c] = _judged_box(entry, steps_by_row.get(r), is_reason=c == 1)
            follows_gap = r not in steps_by_row and row_lines[r] != _GAP
            if follows_gap and entry.value is not None:  # it makes no step that could be checked
                cells[r, c] = cells[r, c]._replace(outcome="unjudged")

        last_choice = entries[len(self.steps) - 1, 0].value
        credit = min(attempt.credit, self._share_right_from_the_ends(steps_by_row, last_choice))
        remarks = _remarks(
            attempt, {step.line: f"Step {r + 1}" for r, step in steps_by_row.items()}
        )
        return Verdict(cells, credit, form.rows, form.columns, remarks=tuple(remarks))

    def _chosen_lines(self, form: QuestionForm, entries: Entries) -> list[str]:
        """A line of proof for each row. A row that is empty or repeats a choice becomes a gap."""
        lines: list[str] = []
        used_options = set()
        for r in range(len(self.steps)):
            option, reason_index = entries[r, 0].value, entries[r, 1].value
            if option is None or option in used_options:
                lines.append(_GAP)
                continue
            used_options.add(option)
            side = self.later_sides[self.positions[option]]
            reason = "" if reason_index is None else form.choices_in(1)[reason_index]
            sign = "" if lines and lines[-1] == _GAP else "= "  # no step leads across a gap
            lines.append(f"{sign}{side} # {reason}")
        return lines

    def _share_right_from_the_ends(
        self, steps_by_row: Mapping[int, ProofStep], last_choice: int | None
    ) -> float:
        """The share of the rows in an unbroken run of justified steps from the top or the bottom.

        Steps in the middle do not count, because a guess often hits one pair of lines.
        """
        count = len(self.steps)
        justified = [r in steps_by_row and steps_by_row[r].justified for r in range(count)]
        right_rows = len(list(itertools.takewhile(bool, justified)))
        ends_at_right_side = last_choice is not None and self.positions[last_choice] == count - 1
        if ends_at_right_side:
            right_rows += len(list(itertools.takewhile(bool, reversed(justified))))
        return min(right_rows / count, 1)  # in a whole proof, both runs count every row


def _judged_box(entry: Entry, step: ProofStep | None, is_reason: bool) -> Cell:
    """A chosen line is right if some rule gives its step, and a reason if it is such a rule."""
    if step is None:
        return entry.judged(False)
    return entry.judged(step.justified if is_reason else bool(step.justification.rule))


def _worked_sides(goal: Goal) -> list[str]:
    """The worked proof's expressions from first to last, as they would be typed."""
    steps = goal.worked.steps
    return [as_typed(steps[0].claim.left), *(as_typed(step.claim.right) for step in steps)]


def _shuffled(count: int, seed: str) -> list[int]:
    """The numbers below `count`, in the one of 50 random orders that earns least if it is kept."""
    generator = random.Random(seed)

    def neighbours_kept(order: list[int]) -> int:
        pairs = itertools.pairwise([-1, *order])  # −1 is the left side, which comes before step 0
        return len([(a, b) for a, b in pairs if abs(a - b) == 1])

    orders = [sorted(range(count), key=lambda _: generator.random()) for _ in range(50)]
    return min(orders, key=neighbours_kept)


def _rules_for_ordering(goal: Goal) -> tuple[str, ...]:
    """The goal's rules, but without the books' assumptions unless the worked proof uses them."""
    assumptions = (*BOOK_ASSUMPTIONS, BOTH_PROPERTIES)
    for step in goal.worked.steps:
        if any(name in step.justification.rule for name in assumptions):
            return goal.allowed
    return tuple(name for name in goal.allowed if name not in assumptions)


def _remarks(attempt: ProofAttempt, line_names: Mapping[int, str]) -> list[str]:
    """What is wrong with each step, and what could come next."""
    faults = {
        (step.line, step.justification.message) for step in attempt.steps if not step.justified
    }
    faults |= {
        (line, "It covers only a part of the claim's range.") for line in attempt.narrow_lines
    }
    remarks = [f"{line_names[line]}: {message}" for line, message in sorted(faults)]
    if attempt.is_proof and remarks:
        remarks.append("The other lines prove the claim.")
    return [*remarks, *attempt.comments]


def _quoted_lines(attempt: ProofAttempt) -> dict[int, str]:
    """What to call each line. The box shows no numbers, so its first characters are quoted."""
    names = {}
    for line in attempt.lines:
        quoted = line.text
        if len(quoted) > QUOTED_CHARACTERS:
            quoted = quoted[:QUOTED_CHARACTERS].rstrip() + "…"
        names[line.number] = f"Line {line.number}, `{quoted}`"
    return names


def _escaped(words: str) -> str:
    """The words as Markdown that shows them just as they are."""
    return re.sub(r"([\\`*_$<\[&])", r"\\\1", words)
