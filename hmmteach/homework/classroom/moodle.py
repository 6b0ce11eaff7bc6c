"""Moodle's grading worksheet in any language.

Its headings are translated, but the order of its columns is fixed. Those in brackets depend on
the site's settings, and anonymous marking leaves out the second line:

    participant,
    full name, [username], [ID number], [email address], [telephone, department and so on],
    status, [dates, group, marker], grade, maximum grade, [workflow], grade can be changed,
    [date of submission], [online text], date of grade, [feedback comments]
"""

import re
from dataclasses import replace

from hmmteach.inputs.delimited import FileTable, tidy
from hmmteach.inputs.headers import squashed

_FEWEST_COLUMNS = 7
# A word and a number, where a student number such as ab123 has only a letter or two.
_PARTICIPANT = re.compile(r"(?P<word>\D{5,}|[^\x00-\x7f]\D*)\d+")
_EMAIL = re.compile(r"[^@\s]+@[^@\s]+")
_NAME_COLUMN = 1


def is_worksheet(table: FileTable) -> bool:
    """Is the table Moodle's grading worksheet, most of whose rows start like "Participant 123"?

    An ordinary id can look like that too. So unless the word is "Participant", the table must also
    have a column of dates or of maximum grades.
    """
    in_english = table.column("identifier") is not None
    if not in_english and len(table.header) < _FEWEST_COLUMNS:
        return False
    words = set()  # those before the number, of which a worksheet has only one
    rows = {}  # the participants', without any that somebody has added, such as one of totals
    column = participant_column(table)
    for number, row in table.rows.items():
        participant = _PARTICIPANT.fullmatch(tidy(row[column]))
        if participant:
            words.add(squashed(participant["word"]))
            rows[number] = row
    if len(words) != 1 or 2 * len(rows) <= len(table.rows):
        return False
    participants = replace(table, rows=rows)
    return words == {"participant"} or any(
        _holds_dates(participants, c) or _holds_maximum(participants, c)
        for c in range(len(table.header))
    )


def participant_column(table: FileTable) -> int:
    """The column of "Participant 123". It is the first, unless a heading shows otherwise."""
    for heading in ("identifier", "id"):
        column = table.column(heading)
        if column is not None and any(map(_PARTICIPANT.fullmatch, _cells(table, column))):
            return column
    return 0


def name_column(table: FileTable) -> int | None:
    """The column of names, which is the second. With anonymous marking there is none."""
    if participant_column(table) != 0 or len(table.header) <= _NAME_COLUMN + 1:
        return None
    if squashed(table.header[_NAME_COLUMN]).startswith("stat"):  # Status, Statut, Stato and so on
        return None
    cells = _cells(table, _NAME_COLUMN)
    mostly_different = 2 * len(set(cells)) > len(cells)  # as names are, and statuses are not
    return _NAME_COLUMN if mostly_different else None


def id_columns(table: FileTable) -> dict[str, int]:
    """The columns of the ids that students know, by their English headings as `squashed`.

    An email address shows what it is, and only a username and an ID number can come before it.
    Without one, an ID number cannot be told from a telephone number, so none is taken.
    """
    first = _NAME_COLUMN + 1
    headings_from_email = ("email", "idnumber", "username")  # going left from the address
    for email in range(first, min(first + len(headings_from_email), len(table.header))):
        addresses = _filled(table, email)
        if addresses and all(_EMAIL.fullmatch(address) for address in addresses):
            columns_from_email = range(email, _NAME_COLUMN, -1)
            columns = zip(headings_from_email, columns_from_email, strict=False)
            return {heading: c for heading, c in columns if _tells_apart(table, c)}
    return {}


def comments_column(table: FileTable) -> int | None:
    """The column of feedback comments, if there is one: by its heading, or after the last dates."""
    columns = range(len(table.header))
    headed = [c for c in columns if re.search("feedback|[ck]omm?ent", squashed(table.header[c]))]
    if headed:
        return headed[-1]
    dates = [c for c in columns if _holds_dates(table, c)]
    if dates and dates[-1] + 1 in columns:
        return dates[-1] + 1
    return None


def _cells(table: FileTable, column: int) -> list[str]:
    return [tidy(row[column]) for row in table.rows.values()]


def _filled(table: FileTable, column: int) -> list[str]:
    """The column's cells, without those that are empty or "-"."""
    return [cell for cell in _cells(table, column) if cell.strip("-")]


def _tells_apart(table: FileTable, column: int) -> bool:
    """Do no two students have the same value in this column?"""
    cells = [cell.casefold() for cell in _filled(table, column)]
    return len(set(cells)) == len(cells)


def _holds_dates(table: FileTable, column: int) -> bool:
    """Is each cell a date, with a day, a year, an hour and a minute, or else Moodle's "-"?"""
    return all(cell == "-" or len(re.findall(r"\d+", cell)) >= 4 for cell in _cells(table, column))


def _holds_maximum(table: FileTable, column: int) -> bool:
    """Does every cell have the same whole number, written like "10.00"?"""
    cells = set(_cells(table, column))
    return len(cells) == 1 and bool(re.fullmatch(r"\d+[.,]0+", cells.pop()))
