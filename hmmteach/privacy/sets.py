"""Which problem sets are public: those for practice, and the course's own."""

import hashlib
import re
from functools import cache
from pathlib import Path

import msgspec

from hmmteach.errors import InputError
from hmmteach.inputs.files import parse_toml
from hmmteach.privacy.reasons import GRADED_SET, Reason

# Every version of every set that the course has shipped. The folder of exercises cannot tell
# this: it lacks the earlier versions, and in a clone it may hold a lecturer's own sets.
COURSE_SETS = Path(__file__).with_name("course-sets.txt")

_ADDED_TO_A_COPY = re.compile(r"(-new\d*| \(yours \d+\))+$")  # by `hmmteach lab`
_QUESTION = re.compile(r"\[\[ *problem\.question *\]\]", re.IGNORECASE)
_PRACTICE = re.compile(r"^[ \t]*practice *= *true", re.IGNORECASE | re.MULTILINE)


def set_reason(text: str, name: str) -> Reason | None:
    """Why this text is private as a problem set, if it is one.

    Parameters
    ----------
    text
        Any text.
    name
        Its file's name. A course's set that a person has renamed is theirs, as is an edited one:
        that is how a graded set begins.
    """
    if "problem" not in text.lower() or entry_for(name, text) in _course_entries():
        return None
    try:
        table = {key.lower(): value for key, value in parse_toml(text).items()}
    except InputError:
        return _piece_of_a_set(text)
    if not isinstance(table.get("problem"), list) or _is_true(table.get("practice", False)):
        return None
    return GRADED_SET


def entry_for(name: str, text: str) -> str:
    """The line by which `COURSE_SETS` knows a set. Line ends do not count: git changes them."""
    digest = hashlib.sha256("\n".join(text.splitlines()).encode(errors="replace")).hexdigest()
    return f"{digest[:16]} {_ADDED_TO_A_COPY.sub('', Path(name).stem)}"


@cache
def _course_entries() -> set[str]:
    return set(COURSE_SETS.read_text(encoding="utf-8").splitlines())


def _piece_of_a_set(text: str) -> Reason | None:
    """Judge a text that is not valid TOML. It may be a set with a fault, or have one inside it."""
    if _QUESTION.search(text) and not _PRACTICE.search(text):
        return Reason(GRADED_SET.what, is_sure=False)
    return None


def _is_true(value: object) -> bool:
    """Would a problem set read this value as true? It takes "true" and 1 as well."""
    try:
        return msgspec.convert(value, bool, strict=False)
    except msgspec.ValidationError:
        return False
