"""Telling a table of students from a table of data."""

import re
from collections.abc import Callable, Collection

from hmmteach.errors import InputError
from hmmteach.inputs.delimited import split_rows, tidy
from hmmteach.inputs.headers import split_header, squashed
from hmmteach.privacy.reasons import Reason

ROWS = 300  # that are looked at
_LETTERS = 200_000  # likewise, since a row may be very long

_ROSTER = Reason("a list of students, or of their marks", is_sure=False)
_GRADEBOOK = "a gradebook from Canvas or Moodle"
# All the headings here are as `squashed` writes them.
_KNOWN_TABLES = {
    ("id", "name", "status", "total", "outof"): "a table of marks",
    ("kind", "id", "name", "file", "reason"): "a list of notices about students",
    ("student", "question", "mark", "comment"): "a table of marks given by hand",
    ("student", "id", "section"): _GRADEBOOK,
    ("sisuserid",): _GRADEBOOK,
    ("sisloginid",): _GRADEBOOK,
    ("identifier", "grade", "maximumgrade"): _GRADEBOOK,
}
_ONLY_OF_PEOPLE = {
    *("student", "studentid", "studentnumber", "studentno", "studentname"),
    *("username", "login", "email", "emailaddress"),
    *("firstname", "givenname", "forename", "lastname", "surname"),
    *("vorname", "nachname", "prenom", "apellido", "apellidos", "cognome", "achternaam"),
}
# Genes, proteins and places have these too, so the cells must show whose they are.
_NAMES = {"name", "fullname", "familyname", "nom", "nombre", "nome", "naam", "namn", "navn"}
_IDS = {"id", "idnumber", "userid", "identifier"}
_MARKS = {"grade", "grades", "marks", "points"}
_IN_A_ROSTER = {*_NAMES, *_IDS, *_MARKS, "mark", "total", "section", "group", "class", ""}
_HEADINGS = _ONLY_OF_PEOPLE.union(_IN_A_ROSTER, *_KNOWN_TABLES)

_MARKUP = re.compile(r"<(!doctype|div|style|svg)\b", re.IGNORECASE)
_EMAIL = re.compile(r"[\w.+'-]+@[\w-]+(\.[\w-]+)+")
_PARTICIPANT = re.compile(r"(participant|teilnehmer|deelnemer|student)\D{0,5}\d+", re.IGNORECASE)


def table_reason(text: str) -> Reason | None:
    """Why this text is private as a table, if it is one."""
    if _MARKUP.match(text):  # most of a site's text, and slow to split for nothing
        return None
    header, rows = _start_of_table(text)
    even_rows = [row for row in rows if len(row) == len(header)]
    is_a_table = 2 * len(even_rows) > len(rows)  # prose and code split into rows of any length
    for headings, what in _KNOWN_TABLES.items():
        if set(headings) <= set(header):
            return Reason(what, is_sure=is_a_table or not rows)  # a header alone is such a file
    # A student may head their notes with their own name, as a word or as a table in Markdown.
    is_a_heading = len(rows) == 1 and (len(header) == 1 or "" in header)
    if is_a_table and not is_a_heading and _is_about_people(header, even_rows):
        return _ROSTER
    return None


def _is_about_people(header: list[str], rows: list[list[str]]) -> bool:
    """Do the headings, or the cells of some column, show that the rows are people?"""
    headings = set(header)
    if headings & _ONLY_OF_PEOPLE:
        return True
    has_no_other_data = headings <= _IN_A_ROSTER
    if has_no_other_data and headings & _MARKS and headings & (_IDS | _NAMES):
        return True
    # Beside other data, a single word such as "Oslo" is not enough to suggest a person.
    is_a_persons_name = _is_a_name if has_no_other_data else _is_a_full_name
    columns = zip(*rows, strict=True)
    for heading, cells in zip(header, columns, strict=True):
        if _most_fit(cells, _EMAIL.fullmatch) or _most_fit(cells, _PARTICIPANT.fullmatch):
            return True
        if heading in _NAMES and _most_fit(cells, is_a_persons_name):
            return True
    return False


def _start_of_table(text: str) -> tuple[list[str], list[list[str]]]:
    """The squashed headings, and the first rows under them."""
    start = "\n".join(text[:_LETTERS].splitlines()[:ROWS])
    try:
        _, rows = split_rows(start, _is_a_heading)
    except InputError:  # a quote is never closed, perhaps because the text was cut there
        _, rows = split_rows(start.replace('"', ""), _is_a_heading)
    header, rows = split_header(rows, _HEADINGS)
    filled = [list(map(tidy, row)) for row in rows.values() if squashed("".join(row))]
    return list(map(squashed, header)), filled


def _is_a_heading(cell: str) -> bool:
    return squashed(cell) in _HEADINGS


def _most_fit(cells: Collection[str], fits: Callable[[str], object]) -> bool:
    """Do more than half of the cells fit, apart from the empty ones?"""
    filled = [cell for cell in cells if cell]
    fitting = [cell for cell in filled if fits(cell)]
    return 2 * len(fitting) > len(filled)


def _is_a_full_name(cell: str) -> bool:
    """Is it like "Ada Lovelace" or "DE MORGAN, Augustus"? "Homo sapiens" and "Gene P53" are not."""
    words = re.findall(r"[^\s,]+", cell)
    if not words or not re.sub(r"[\s,.'’-]", "", cell).isalpha():
        return False
    if cell.lower() == cell.upper():  # a script without capitals, and perhaps without spaces
        return True
    return 2 <= len(words) <= 6 and words[0][0].isupper() and words[-1][0].isupper()


def _is_a_name(cell: str) -> bool:
    """Is it a full name, or a first name alone? "dnaA" and "BRCA1" are neither."""
    return _is_a_full_name(cell) or (cell.isalpha() and cell.istitle())
