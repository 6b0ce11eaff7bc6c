"""Reading who is in the class from a roster, or from an export of Canvas or Moodle."""

import re
from typing import NamedTuple

from hmmteach.errors import InputError
from hmmteach.homework.classroom import moodle
from hmmteach.homework.classroom.students import Student, comparable_id, moodle_alias
from hmmteach.inputs.delimited import FileTable, read_table, tidy, without_decimal_zero
from hmmteach.inputs.files import PathLike, naming
from hmmteach.inputs.headers import squashed

# Headings, in order of preference.
_IDS = (
    *("id", "studentid", "idnumber", "studentnumber", "studentno", "sisuserid", "userid"),
    *("username", "login", "sisloginid", "email", "emailaddress"),
)
_NAMES = ("name", "fullname", "studentname", "student")
_FIRST_NAMES = ("firstname", "givenname", "forename")
_LAST_NAMES = ("lastname", "surname", "familyname")
HEADINGS = {*_IDS, *_NAMES, *_FIRST_NAMES, *_LAST_NAMES, "identifier", "section"}
_MAXIMUM_ROWS = {"pointspossible", "outof", "maximum", "maxpoints", "maxmarks"}
_TEST_STUDENT = ("Student, Test", "Test Student")  # whom Canvas adds for its Student View


class IdentityColumns(NamedTuple):
    """The columns of a table that say who each student is."""

    ids: dict[str, int]  # by heading, the preferred first
    names: list[int]  # one for the whole name, or one each for the first and the last name


def is_canvas(table: FileTable) -> bool:
    """Is the table a gradebook from Canvas, to judge by its headings?"""
    headings = list(map(squashed, table.header))
    if "id" in headings and ("sisuserid" in headings or "sisloginid" in headings):
        return True
    if "id" in headings[1:3] and "section" in headings:
        return True
    # Canvas puts each assignment's number after its title, as in "Homework 1 (4021)".
    has_an_assignment = any(re.search(r"\(\d+\)$", tidy(heading)) for heading in table.header)
    return headings[:2] == ["student", "id"] and has_an_assignment


def is_moodle(table: FileTable) -> bool:
    """Is the table a grading worksheet from Moodle?"""
    return not is_canvas(table) and moodle.is_worksheet(table)


def read_roster(path: PathLike) -> list[Student]:
    """The students in a file. One who is listed twice, with both an id and a name, counts once."""
    table = read_table(path, HEADINGS)
    with naming(path):
        students: dict[str, Student] = {}
        for number, student in students_in(table).items():
            identifier = comparable_id(student.id)
            earlier = students.get(identifier)
            if earlier is None:
                students[identifier] = student
            elif earlier.name != student.name:
                raise InputError(f"row {number}: {student.id} is also the id of {earlier.name}.")
            elif not student.has_name:  # with names alone, this may be a second person
                raise InputError(f"row {number}: {student.name} comes twice. Add an id column.")
        return list(students.values())


def identity_columns(table: FileTable) -> IdentityColumns:
    """Find the columns of the ids and of the name. It is an error if there are none."""
    ids = {}
    for heading in _IDS:
        column = table.column(heading)
        if column is not None:
            ids[heading] = column
    columns = IdentityColumns(ids, _name_columns(table))
    if is_moodle(table):
        columns = _with_moodle_columns(table, columns)
    if not columns.ids and not columns.names:
        raise InputError("no column is headed id or name. Put a header row above the students.")
    return columns


def _name_columns(table: FileTable) -> list[int]:
    """The first and the last name, or else the whole name, or else whichever part there is."""
    parts = [table.column(*_FIRST_NAMES), table.column(*_LAST_NAMES)]
    whole = table.column(*_NAMES)
    if None in parts and whole is not None:
        return [whole]
    return [column for column in parts if column is not None]


def _with_moodle_columns(table: FileTable, by_heading: IdentityColumns) -> IdentityColumns:
    """Add the columns that only their position shows, because Moodle translated their headings."""
    participant = moodle.participant_column(table)
    ids = {heading: column for heading, column in by_heading.ids.items() if column != participant}
    names = by_heading.names
    name_column = moodle.name_column(table)
    is_translated = table.column("fullname") is None and name_column not in ids.values()
    if name_column is not None and is_translated:
        names = names or [name_column]
        for heading, column in moodle.id_columns(table).items():
            if column not in [*ids.values(), *names]:
                ids.setdefault(heading, column)
    preferred_first = {heading: ids[heading] for heading in _IDS if heading in ids}
    return IdentityColumns(preferred_first | {"identifier": participant}, names)


def students_in(table: FileTable) -> dict[int, Student]:
    """The student on each row that has one, by row number. Their id is the first in their row."""
    from_canvas = is_canvas(table)
    columns = identity_columns(table)
    rows = {number: list(map(tidy, row)) for number, row in table.rows.items()}
    has_names = bool(columns.names) and any(row[columns.names[0]] for row in rows.values())
    students = {}
    for number, row in rows.items():
        name = " ".join(row[column] for column in columns.names if row[column])
        ids = _ids_in(row, columns)
        if _is_row_of_maxima(row) or (from_canvas and not _is_canvas_student(name, ids)):
            continue
        first_id = next(iter(ids.values()), "")
        identifier = first_id if columns.ids else name
        if not identifier:
            raise InputError(f"row {number} ({name or 'no name'}) has no id.")
        if has_names and not name:
            raise InputError(f"row {number} ({identifier}) has no name. Give one, or delete it.")
        _check_undamaged(table, number, columns, identifier)
        students[number] = Student(identifier, name or identifier, _aliases(ids, from_canvas))
    if not students:
        raise InputError("there are no students under the header.")
    return students


def _ids_in(row: list[str], columns: IdentityColumns) -> dict[str, str]:
    """The ids that the row gives, by heading. Moodle writes "-" where there is none."""
    return {
        heading: without_decimal_zero(row[column])
        for heading, column in columns.ids.items()
        if row[column].strip("-")
    }


def _is_row_of_maxima(row: list[str]) -> bool:
    """Is this a row such as Canvas's "Points Possible", and not a student's?"""
    return "" in row[:2] and any(squashed(cell) in _MAXIMUM_ROWS for cell in row[:2])


def _is_canvas_student(name: str, ids: dict[str, str]) -> bool:
    """Is this row of a Canvas gradebook about a real student?"""
    is_test_student = name in _TEST_STUDENT and "sisuserid" not in ids
    return "id" in ids and not is_test_student


def _check_undamaged(
    table: FileTable, number: int, columns: IdentityColumns, identifier: str
) -> None:
    """Refuse a row that a stray quote or a spreadsheet has spoilt."""
    cells = [table.rows[number][column] for column in [*columns.names, *columns.ids.values()]]
    if any(re.search(r"\n.*[,;\t]", cell) for cell in cells):
        raise InputError(f"row {number} has a quote that runs on into the rows below.")
    if re.fullmatch(r"\d[.,]\d+E\+\d+", identifier, re.IGNORECASE):
        raise InputError(
            f"row {number}: a spreadsheet has rounded the id to {identifier}. "
            "Export the list again, or format the column as text."
        )


def _aliases(ids: dict[str, str], from_canvas: bool) -> tuple[str, ...]:
    """The ids of one row in comparable form. A platform's internal number is marked as such."""
    aliases = {heading: comparable_id(text) for heading, text in ids.items()}
    if from_canvas:
        aliases["id"] = f"canvas:{aliases['id']}"
    if "identifier" in aliases:
        aliases["identifier"] = moodle_alias(aliases["identifier"])
    return tuple(aliases.values())
