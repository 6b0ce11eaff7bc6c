"""Finding an assignment's column in a teacher's gradebook, and what that column is out of."""

import re
import unicodedata
from collections.abc import Iterable

from hmmteach.errors import InputError
from hmmteach.homework.classroom import roster
from hmmteach.inputs.delimited import FileTable, tidy
from hmmteach.inputs.files import naming
from hmmteach.inputs.headers import squashed
from hmmteach.inputs.numbers import exact

_NUMBER = r"(\d+(?:[.,]\d+)?)"
_UNIT = r"(?:points?|pts|marks?)"
# The ways in which a heading states its maximum.
_INTRODUCTION = rf"\bout of|(?<!\d)/|\b(?:numeric )?max(?:imum)?\.?\s*{_UNIT}?|\btotal pts"
_INTRODUCED = (
    rf"(?:{_INTRODUCTION})[\s:=]*{_NUMBER}(?![\d/])"  # "out of 20", "/20", "Total Pts: 20"
)
_NOT_A_YEAR = r"(?!20\d\d\s*[)\]])"
_IN_BRACKETS = rf"(?<=[(\[]){_NOT_A_YEAR}{_NUMBER}\s*(?:{_UNIT}|%)?\s*[)\]]"  # "(20)", "[20 pts]"
_PERCENT = r"[(\[]%[)\]]"  # "(%)"
# It matches to the end of the heading. Its two groups are the numbers of the first two ways.
_MAXIMUM = re.compile(rf"[\s,(\[<-]*(?:{_INTRODUCED}|{_IN_BRACKETS}|{_PERCENT}).*", re.IGNORECASE)
_MAXIMUM_COLUMNS = ("maximumgrade", "outof", "max", "maximum", "maxpoints", "pointspossible")


class GradebookLayout:
    """Where things are in a gradebook from Canvas, from Moodle or of the teacher's own making.

    Attributes
    ----------
    people
        The person on each row that has one, by row number.
    identity_columns
        The columns that say who each person is.
    """

    def __init__(self, table: FileTable) -> None:
        self.table = table
        self.is_canvas = roster.is_canvas(table)
        self.is_moodle = roster.is_moodle(table)
        self.people = roster.students_in(table)
        ids, names = roster.identity_columns(table)
        self.identity_columns = sorted({*ids.values(), *names, *self._columns_that_canvas_needs()})

    def _columns_that_canvas_needs(self) -> list[int]:
        """Canvas wants its columns up to Section, but never an assignment that was moved there."""
        section = self.table.column("section")
        if not self.is_canvas or not section:
            return []
        return [column for column in range(section + 1) if not self._is_canvas_assignment(column)]

    def _title(self, column: int) -> str:
        """The column's heading, without the number that Canvas adds: "HW 1 (4021)" gives "HW 1"."""
        heading = tidy(self.table.header[column])
        return re.sub(r"\s*\(\d+\)$", "", heading) if self.is_canvas else heading

    def _is_canvas_assignment(self, column: int) -> bool:
        """Does the heading end in the number that Canvas gives each assignment?"""
        return self._title(column) != tidy(self.table.header[column])

    # Which column

    def column_named(self, name: str) -> int:
        """The column that the teacher named. An exact heading wins over one that is only alike."""
        alike = self._columns_titled([name])
        identical = [column for column in alike if tidy(self.table.header[column]) == tidy(name)]
        columns = identical or alike
        if len(columns) != 1:
            raise InputError(f"{len(columns)} columns are headed {name!r}. {self._list_choices()}")
        return columns[0]

    def column_for(self, name: str, title: str) -> int:
        """The column for the set with this name and title. It is an error unless one surely is."""
        if self.is_moodle:
            columns = self._moodle_grade_columns()
        elif _numbers_disagree(name, title):
            columns = []  # this may be last week's set, copied and not yet given its own title
        else:
            columns = self._columns_for_set(name, title)
        if len(columns) != 1:
            raise InputError(
                f"no one column is surely for {title!r} ({name}), so name it with --column. "
                + self._list_choices()
            )
        return columns[0]

    def _moodle_grade_columns(self) -> list[int]:
        """The column headed Grade. In another language, it is the one before the maximum grade."""
        in_english = self._columns_titled(["grade"])
        if in_english:
            return in_english
        # The participant, the status and the grade come before the maximum.
        after_the_first_three = range(3, len(self.table.header))
        return [column - 1 for column in after_the_first_three if self._has_one_number(column)]

    def _columns_for_set(self, name: str, title: str) -> list[int]:
        """The columns headed by the set's name or title, or else by a short title or "Grade"."""
        columns = self._columns_titled([name, title])
        # "Markov models: homework 1" may be headed "Homework 1", if a name such as hw1 agrees.
        after_colon = title.rpartition(":")[2]
        if not columns and _is_short_for(name, after_colon):
            columns = self._columns_titled([after_colon])
        if not columns and not self.is_canvas:
            columns = self._columns_titled(["grade", "mark"])
        return columns

    def _columns_titled(self, titles: Iterable[str]) -> list[int]:
        """The columns that have one of these titles, word for word, apart from any maximum."""
        wanted = [_words(title) for title in titles]
        columns = []
        for column in self._other_columns():
            title = self._title(column)
            spellings = [self.table.header[column], title, _MAXIMUM.sub("", title)]
            if any(_words(spelling) in wanted for spelling in spellings):
                columns.append(column)
        return columns

    def _other_columns(self) -> list[int]:
        """The columns that do not say who a person is, and so may be for marks."""
        return [c for c in range(len(self.table.header)) if c not in self.identity_columns]

    def _list_choices(self) -> str:
        """A sentence with the headings among which the teacher can choose."""
        columns = self._other_columns()
        assignments = [column for column in columns if self._is_canvas_assignment(column)]
        headings = [self.table.header[column] for column in assignments or columns]
        return f"It has: {', '.join(headings) or 'no column for marks'}."

    def _has_one_number(self, column: int) -> bool:
        """Do all the rows have the same number in this column?"""
        values = {tidy(row[column]) for row in self.table.rows.values()}
        return len(values) == 1 and bool(re.fullmatch(_NUMBER, values.pop()))

    # Out of what

    def maximum(self, column: int, set_title: str) -> str:
        """The column's full marks as the sheet writes them, or "" if it does not.

        They may be in a row of their own, in a column of their own, or in the heading.
        """
        cells = {tidy(row[column]) for row in self.maximum_rows(column)}
        maximum_column = self.table.column(*_MAXIMUM_COLUMNS)
        if self.is_moodle:  # whatever its language, the maximum comes after the grade
            cells = self._peoples_cells(maximum_column or column + 1)
        elif not cells and maximum_column == column + 1:
            cells = self._peoples_cells(maximum_column)
        if not cells:
            cells = self._maximum_in_heading(column, set_title)
        with naming("the maximum grade cannot be read"):
            if len({exact(cell, arithmetic=False) for cell in cells}) > 1:
                raise InputError("it differs from row to row.")
        return max(cells, default="")  # they are all one number, perhaps as both "20" and "20.0"

    def maximum_rows(self, column: int) -> list[list[str]]:
        """The rows, such as Canvas's "Points Possible", that give a number but are no person's."""
        rows = []
        for number, row in self.table.rows.items():
            identity_cells = [row[c] for c in self.identity_columns if row[c].strip()]
            # A row of maxima has one label. One with a name and an id is a person's, even if they
            # are not among `people`, as Canvas's test student is not.
            is_a_person = number in self.people or len(identity_cells) >= 2
            if not is_a_person and re.search(r"\d", row[column]):
                rows.append(row)
        return rows

    def _peoples_cells(self, column: int) -> set[str]:
        """The different texts in this column of people's rows. Past the last column, only ""."""
        if column >= len(self.table.header):
            return {""}
        return {tidy(self.table.rows[number][column]) for number in self.people}

    def _maximum_in_heading(self, column: int, set_title: str) -> set[str]:
        """The maximum that the heading states, if any: "HW 1 (out of 20)" gives {"20"}."""
        title = self._title(column)
        if title.casefold() == set_title.casefold():  # any number is then a part of the title
            return set()
        stated = _MAXIMUM.search(title)
        if not stated:
            return set()
        return {stated[1] or stated[2] or "100"}  # only "(%)" has no number


def _words(title: str) -> list[str]:
    """Split a title into words and numbers for comparing: "Lab 01" and "lab1" give lab, 1.

    "Lab 1.1" gives lab, 1, 1, and so differs from "Lab 11".
    """
    words = re.findall(r"\d+|[^\W\d_]+", unicodedata.normalize("NFKC", title))
    return [squashed(word).lstrip("0") or "0" for word in words]


def _numbers_disagree(name: str, title: str) -> bool:
    """Do both have numbers, but none in common, as "hw2" and "Homework 1" do?"""
    in_name = {word for word in _words(name) if word.isdecimal()}
    in_title = {word for word in _words(title) if word.isdecimal()}
    return bool(in_name) and bool(in_title) and in_name.isdisjoint(in_title)


def _is_short_for(name: str, title: str) -> bool:
    """Is the name an abbreviation of the title, as "hw1" is of "Homework 1"?

    It must have the same numbers, the same first letter, and only letters of the title, in order.
    """
    short, long = " ".join(_words(name)), " ".join(_words(title))
    if re.findall(r"\d+", short) != re.findall(r"\d+", long) or short[:1] != long[:1]:
        return False
    rest = long
    for letter in short:
        _, found, rest = rest.partition(letter)
        if not found:
            return False
    return True
