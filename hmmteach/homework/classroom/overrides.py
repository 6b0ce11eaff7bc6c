"""A teaching assistant's decisions. They live in files that marking reads and never writes."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

import msgspec

from hmmteach.errors import InputError
from hmmteach.homework.classroom.assignment import Assignment
from hmmteach.homework.classroom.roster import Roll
from hmmteach.inputs.delimited import Table, mark_text, read_table, squashed, tidy
from hmmteach.inputs.files import naming
from hmmteach.inputs.numbers import exact

FILE = "overrides.csv"
HEADER = ("student", "question", "mark", "comment", "file")
TOTAL = "total"
EXCUSED = "EX"
_WITH_MAXIMUM = re.compile(r"(?P<mark>.+?) (?:out )?of (?P<maximum>.+)", re.IGNORECASE)
_KEEP = re.compile(r"keep (?P<code>[0-9a-f]+)", re.IGNORECASE)


class Row(msgspec.Struct, frozen=True):
    """One decision, written in one way however it was typed."""

    student: str  # their id
    question: str  # a label, or TOTAL
    mark: str  # a decimal, EXCUSED, or nothing
    comment: str
    file: str
    answer: str  # the fingerprint of what the mark is for, if the row says


class Line(NamedTuple):
    """A row, with its number and its cells in the file."""

    number: int
    cells: list[str]
    row: Row
    states_maximum: bool  # as "7.5 of 10" does
    keeps: str  # the code, if the mark's cell is like "keep 3f2a9c"


@dataclass
class Override:
    """All that people have decided about one student."""

    marks: dict[str, float] = field(default_factory=dict)  # by label, or TOTAL
    comments: dict[str, str] = field(default_factory=dict)  # likewise
    answers: dict[str, str] = field(default_factory=dict)  # the fingerprint of what a mark is for
    with_maximum: set[str] = field(default_factory=set)  # the marks that FILE gives as "2 of 4"
    excused: bool = False
    file: str = ""  # the one to mark as theirs, whoever's worksheet it answers
    file_named_in: str = "A mark given by hand"  # or the row of FILE, for messages
    file_beside: dict[str, str] = field(default_factory=dict)  # named in a mark's own row
    keeps: set[str] = field(default_factory=set)  # the codes of the notices that were answered so
    # Where those came from, by label or TOTAL: what was given by hand, and what FILE says over it.
    by_hand: dict[str, list[Row]] = field(default_factory=dict)
    final_marks: dict[str, float] = field(default_factory=dict)
    final_comments: dict[str, str] = field(default_factory=dict)

    @property
    def disputed(self) -> list[str]:
        """The questions that were marked by hand in several ways, none of which counts yet."""
        return [
            name
            for name, rows in self.by_hand.items()
            if len(rows) > 1 and name not in self.final_marks
        ]


def read_overrides(
    folder: Path, assignment: Assignment, roll: Roll, by_hand: Iterable[Row] = ()
) -> dict[str, Override]:
    """Put the decisions in `FILE` on top of the marks that were given by hand.

    Parameters
    ----------
    folder : Path
        The assignment's folder.
    assignment : Assignment
    roll : Roll
    by_hand : iterable of Row
        The marks given by hand. Two rows for one answer are a dispute.

    Returns
    -------
    dict
        An `Override` by student id, for the students who have one.
    """
    overrides: dict[str, Override] = defaultdict(Override)
    for row in by_hand:
        overrides[row.student].by_hand.setdefault(row.question, []).append(row)
    for override in overrides.values():
        for rows in override.by_hand.values():
            if len(rows) == 1:
                _apply(rows[0], override)
    path = folder / FILE
    if path.exists():
        for line in read_lines(path, read_table(path, HEADER), assignment, roll):
            place, override = f"{path}, row {line.number}", overrides[line.row.student]
            with naming(place):
                check_mark(line.row, assignment)
                _overrule(line.row, override)
            if line.row.file:
                override.file_named_in = place
            if line.states_maximum:
                override.with_maximum.add(line.row.question)
            if line.keeps:
                override.keeps.add(line.keeps)
    return dict(overrides)


def _apply(row: Row, override: Override) -> None:
    name = row.question
    override.file = row.file or override.file
    if row.mark and row.file:
        override.file_beside[name] = row.file
    if row.comment:
        override.comments[name] = row.comment
    if row.mark == EXCUSED:
        override.excused = True
    elif row.mark:
        override.marks[name] = float(row.mark)
        override.answers.pop(name, None)
        if row.answer:
            override.answers[name] = row.answer


def _overrule(row: Row, override: Override) -> None:
    name = row.question
    _apply(row, override)
    if row.comment:
        joined = f"{override.final_comments.get(name, '')} {row.comment}".strip()
        override.comments[name] = override.final_comments[name] = joined
    if row.mark and row.mark != EXCUSED:
        if name == TOTAL and TOTAL in override.by_hand:
            override.excused = False
        earlier = override.final_marks.setdefault(name, float(row.mark))
        if earlier != float(row.mark):
            raise InputError(f"an earlier row gives {row.student} another mark for {name}.")


def read_lines(path: Path, table: Table, assignment: Assignment, roll: Roll) -> Iterator[Line]:
    """The rows of a table of decisions that decide anything. `path` is for the error messages."""
    headings = set(map(squashed, table.header)) - {""}
    # Beside a missing column, an unknown one is probably that column, misspelt.
    if "student" not in headings or (headings - {*HEADER} and {*HEADER} - headings):
        raise InputError(f"{path}: the header must hold {','.join(HEADER)}.")
    columns = [table.column(name) for name in (*HEADER, "answer")]
    worth = _worth(assignment)
    labels = {"": TOTAL, TOTAL: TOTAL}
    for label in assignment.worth:
        labels[squashed(label)] = labels[squashed(label).removeprefix("q")] = label
    for number, cells in table.rows.items():
        texts = ["" if column is None else tidy(cells[column]) for column in columns]
        who, question, mark, comment, file, answer = texts
        if (who, question) == HEADER[:2]:  # it came along with rows pasted from another file
            continue
        with naming(f"{path}, row {number}"):
            student = roll.called(who)
            if student is None and (namesakes := roll.named(who)):
                ids = ", ".join(sorted(namesake.id for namesake in namesakes))
                raise InputError(f"several students are called {who!r}. Use an id: {ids}.")
            if student is None:
                raise InputError(f"{who!r} is not the id or the name of one student.")
            name = labels.get(squashed(question))
            if name is None:
                raise InputError(f"{question!r} is not one of {', '.join(worth)}.")
            if not answer.startswith("#"):  # in a download, that cell shows that none has moved
                _check_decimal_comma(table, number)
            stated = _WITH_MAXIMUM.fullmatch(mark)
            keep = _KEEP.fullmatch(mark)
            if keep:
                mark = ""
            elif stated:
                _check_maximum(stated["maximum"], name, worth[name])
                mark = _decimal(stated["mark"], worth[name])
            elif mark.upper() == EXCUSED and name == TOTAL:
                mark = EXCUSED
            elif mark:
                mark = _decimal(mark, worth[name])
        if comment.startswith("''"):  # the first only keeps it text in a spreadsheet
            comment = comment[1:]
        if mark or comment or file or keep:
            row = Row(student.id, name, mark, comment, file, answer.removeprefix("#"))
            yield Line(number, cells, row, bool(stated), keep["code"].lower() if keep else "")


def _check_decimal_comma(table: Table, number: int) -> None:
    """Where commas separate the cells, a mark typed as 2,5 falls into two of them."""
    column = table.column("mark")
    if table.delimiter != "," or column is None or column + 1 == len(table.header):
        return
    heading = squashed(table.header[column + 1])
    if heading not in ("comment", "file", ""):
        return
    whole, rest = (cell.strip() for cell in table.rows[number][column : column + 2])
    is_only_decimals = re.fullmatch(r"\d+\s*%?( (out )?of [\d.]+)?", rest)
    has_a_cell_too_many = number in table.overlong and rest[:1].isdigit()
    if re.fullmatch(r"\d*", whole) and (is_only_decimals or has_a_cell_too_many):
        decimals = rest if is_only_decimals else re.sub(r"\D.*", "", rest)
        raise InputError(
            f"“{whole},{rest}” could be one mark with a decimal comma, or two cells, because "
            f"commas separate the cells of this file. If it is one mark, write "
            f"{whole or 0}.{decimals}. If “{rest}” is a comment, begin the comment with a word."
        )


def _check_maximum(stated: str, name: str, most: float) -> None:
    if mark_text(float(exact(stated))) != mark_text(most):
        what = "the total" if name == TOTAL else name
        raise InputError(f"the mark is out of {stated}, but {what} is out of {mark_text(most)}.")


def check_mark(row: Row, assignment: Assignment) -> None:
    """Refuse a mark that its question cannot carry."""
    most = _worth(assignment)[row.question]
    if row.mark not in ("", EXCUSED) and not 0 <= float(row.mark) <= most + 1e-9:
        raise InputError(f"the mark is {row.mark}, and must be from 0 to {most:g}.")


def _worth(assignment: Assignment) -> dict[str, float]:
    return assignment.worth | {TOTAL: assignment.out_of}


def _decimal(text: str, most: float) -> str:
    """The shortest decimal that gives the mark exactly, as a browser also writes it."""
    if re.search(r"\d\s*/", text):
        raise InputError(f"{text!r} could be a fraction, or a mark out of a total. Give a decimal.")
    mark = float(exact(text))
    if text.endswith("%"):
        mark *= most
    return repr(mark).removesuffix(".0")
