"""Reading a table of people's decisions: overrides.csv, or a file of marks given by hand."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import msgspec

from hmmteach.errors import InputError
from hmmteach.homework.classroom.assignment import Assignment
from hmmteach.homework.classroom.roll import Roll
from hmmteach.homework.classroom.students import Student
from hmmteach.inputs.delimited import FileTable, mark_text, tidy
from hmmteach.inputs.files import naming
from hmmteach.inputs.headers import squashed
from hmmteach.inputs.numbers import exact

HEADER = ("student", "question", "mark", "comment", "file")
TOTAL = "total"
EXCUSED = "EX"
_WITH_MAXIMUM = re.compile(r"(?P<mark>.+?) (?:out )?of (?P<maximum>.+)", re.IGNORECASE)
_KEEP = re.compile(r"keep (?P<code>[0-9a-f]+)", re.IGNORECASE)


class Decision(msgspec.Struct, frozen=True):
    """What one row decides, in a standard form however it was typed."""

    student: str  # their id
    question: str  # a label, or TOTAL
    mark: str  # a decimal, EXCUSED, or nothing
    comment: str
    file: str
    answer: str  # the fingerprint of the answer that the mark is for, if the row says


class DecisionRow(NamedTuple):
    """A decision, with the row of the file in which it was found."""

    number: int
    cells: list[str]
    decision: Decision
    states_maximum: bool  # as "7.5 of 10" does
    keep_code: str  # the code, if the mark's cell is like "keep 3f2a9c"


class _MarkCell(NamedTuple):
    """What a cell in the column "mark" says."""

    mark: str = ""
    states_maximum: bool = False
    keep_code: str = ""


def read_decisions(
    path: Path, table: FileTable, assignment: Assignment, roll: Roll
) -> Iterator[DecisionRow]:
    """Each row of the table that decides anything. `path` is for the error messages."""
    _check_header(path, table)
    columns = [table.column(name) for name in (*HEADER, "answer")]
    names = _question_names(assignment)
    maxima = _maxima(assignment)
    for number, cells in table.rows.items():
        texts = ["" if column is None else tidy(cells[column]) for column in columns]
        who, question, mark, comment, file, answer = texts
        if (who, question) == HEADER[:2]:  # a header came along with rows pasted from another file
            continue
        with naming(f"{path}, row {number}"):
            student = _find_student(who, roll)
            name = names.get(squashed(question))
            if name is None:
                raise InputError(f"{question!r} is not one of {', '.join(maxima)}.")
            if not answer.startswith("#"):  # in a download, the # shows that no cell has moved
                _check_decimal_comma(table, number)
            cell = _read_mark_cell(mark, name, maxima[name])
        if comment.startswith("''"):  # the first one only tells a spreadsheet that this is text
            comment = comment[1:]
        if cell.mark or cell.keep_code or comment or file:
            decision = Decision(
                student.id, name, cell.mark, comment, file, answer.removeprefix("#")
            )
            yield DecisionRow(number, cells, decision, cell.states_maximum, cell.keep_code)


def _check_header(path: Path, table: FileTable) -> None:
    """Columns may be missing or unknown, but not both: that is probably a misspelt heading."""
    headings = set(map(squashed, table.header)) - {""}
    unknown = headings - set(HEADER)
    missing = set(HEADER) - headings
    if "student" in missing or (unknown and missing):
        raise InputError(f"{path}: the header must hold {','.join(HEADER)}.")


def _question_names(assignment: Assignment) -> dict[str, str]:
    """What each text in the column "question" means: "q2b" and "2b" mean Q2b, and "" the total."""
    names = {"": TOTAL, TOTAL: TOTAL}
    for label in assignment.worth:
        names[squashed(label)] = label
        names[squashed(label).removeprefix("q")] = label
    return names


def _find_student(who: str, roll: Roll) -> Student:
    """The student whom a cell means. It is an error unless there is exactly one."""
    student = roll.find(who)
    if student:
        return student
    namesakes = roll.with_name(who)
    if namesakes:
        ids = ", ".join(sorted(namesake.id for namesake in namesakes))
        raise InputError(f"several students are called {who!r}. Use an id: {ids}.")
    raise InputError(f"{who!r} is not the id or the name of one student.")


def _read_mark_cell(text: str, name: str, most: float) -> _MarkCell:
    """Read "2.5", "50%", "2 of 4", "EX", "keep 3f2a9c" or "", for a question worth `most`."""
    if not text:
        return _MarkCell()
    if keep := _KEEP.fullmatch(text):
        return _MarkCell(keep_code=keep["code"].lower())
    if stated := _WITH_MAXIMUM.fullmatch(text):
        _check_maximum(stated["maximum"], name, most)
        return _MarkCell(_decimal(stated["mark"], most), states_maximum=True)
    if text.upper() == EXCUSED and name == TOTAL:
        return _MarkCell(EXCUSED)
    return _MarkCell(_decimal(text, most))


def _check_decimal_comma(table: FileTable, number: int) -> None:
    """Refuse a row in which a mark typed as 2,5 may have fallen into two cells."""
    column = table.column("mark")
    if table.delimiter != "," or column is None or column + 1 == len(table.header):
        return
    heading = squashed(table.header[column + 1])
    if heading not in ("comment", "file", ""):  # any other column may rightly hold a number
        return
    # Split at its comma, 2,5 leaves "2" in the mark's cell and "5" at the start of the next.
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
    """Refuse a mark such as "2 of 4" if the question is not worth 4."""
    if mark_text(float(exact(stated))) != mark_text(most):
        what = "the total" if name == TOTAL else name
        raise InputError(f"the mark is out of {stated}, but {what} is out of {mark_text(most)}.")


def check_mark(decision: Decision, assignment: Assignment) -> None:
    """Refuse a mark that is below 0 or above its question's full marks."""
    most = _maxima(assignment)[decision.question]
    if decision.mark not in ("", EXCUSED) and not 0 <= float(decision.mark) <= most + 1e-9:
        raise InputError(f"the mark is {decision.mark}, and must be from 0 to {most:g}.")


def _maxima(assignment: Assignment) -> dict[str, float]:
    """The full marks of each question, and of the total."""
    return assignment.worth | {TOTAL: assignment.out_of}


def _decimal(text: str, most: float) -> str:
    """Write a mark as its shortest exact decimal, as a browser does: "50%" of 4 gives "2"."""
    if re.search(r"\d\s*/", text):
        raise InputError(f"{text!r} could be a fraction, or a mark out of a total. Give a decimal.")
    mark = float(exact(text))
    if text.endswith("%"):
        mark *= most
    return repr(mark).removesuffix(".0")
