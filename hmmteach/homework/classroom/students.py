"""A student, and the ids by which one is known.

One student may have several ids: a student number, a login, an email address, and the number that
Canvas or Moodle uses internally. Each is kept as an *alias*, which is the id in a form that can be
compared: "1001", "ada@example.org", "canvas:7001" or "moodle:55".
"""

import re

import msgspec

from hmmteach.inputs.delimited import tidy, without_decimal_zero


class Student(msgspec.Struct, frozen=True):
    """One person on a roster. `id` is the first of their ids, as the roster writes it."""

    id: str
    name: str
    aliases: tuple[str, ...] = msgspec.field(default=(), name="keys")

    def __str__(self) -> str:
        return f"{self.name} ({self.id})" if self.has_name else self.name

    @property
    def has_name(self) -> bool:
        """Is a name known besides the id? If a list gives only one of them, it serves as both."""
        return self.name != self.id


def comparable_id(identifier: str) -> str:
    """The form in which ids are compared: "00123" and "123.0" both give "123".

    Excel drops the zeros at the front of a number, so they never count. Nor does letter case.
    """
    plain = without_decimal_zero(tidy(identifier)).casefold()
    return plain.lstrip("0") or identifier  # an id of nothing but zeros stays as it is


def moodle_alias(participant: str) -> str:
    """Turn Moodle's "Participant 55", in any language, into "moodle:55"."""
    return "moodle:" + re.sub(r"\D", "", participant)


def alias_kind(alias: str) -> str:
    """Give "canvas", "moodle", "email" or "id". Only two aliases of one kind can contradict."""
    platform = alias.partition(":")[0]
    if platform in ("canvas", "moodle"):
        return platform
    return "email" if "@" in alias else "id"


def known_ids(student: Student) -> list[str]:
    """The ids that the student knows. Students do not know a platform's internal number."""
    known = [alias for alias in student.aliases if alias_kind(alias) in ("id", "email")]
    # The first alias is made from `student.id`, so it shows whether that id is such a number.
    as_internal_number = (f"canvas:{comparable_id(student.id)}", moodle_alias(student.id))
    if student.aliases and student.aliases[0] in as_internal_number:
        return known
    return list(dict.fromkeys([student.id, *known]))
