"""The problem set to mark by: the one that was handed out, with the lecturer's corrections."""

import os
from pathlib import Path
from typing import NamedTuple

import msgspec

from hmmteach.errors import InputError
from hmmteach.homework.classroom.assignment import Assignment
from hmmteach.homework.classroom.corrections import describe_corrections, forbidden_change
from hmmteach.homework.classroom.history import History
from hmmteach.homework.problems.problemset import MAX_BYTES
from hmmteach.inputs.files import read_text


class CorrectedSet(NamedTuple):
    """The assignment to mark by, and what the marker must be told about it, if anything."""

    assignment: Assignment
    message: str


def with_corrections(handed_out: Assignment, folder: Path, history: History) -> CorrectedSet:
    """Apply any corrections that the lecturer has made in the problem set's file.

    Corrections that an earlier run used stay in force while that file is missing or cannot be used.
    """
    source = handed_out.record.source or f"../{handed_out.name}.toml"
    path = Path(os.path.normpath(folder / source))
    as_last_run = _with_problems(handed_out, history.corrected_problems(handed_out))
    last_corrections = describe_corrections(handed_out, as_last_run)
    used_last = f"Used the last run's corrections, to {last_corrections}."
    if not path.is_file():
        message = f"{path} was not found. {used_last}" if last_corrections else ""
        return CorrectedSet(as_last_run, message)

    fault = ""
    try:
        edited = _with_problems(handed_out, read_text(path, MAX_BYTES))
        if edited is not handed_out and (change := forbidden_change(handed_out, edited)):
            fault = f"In {path.name}, {change} has changed since `assign`"
    except InputError as error:
        fault = f"{path.name} has changed, and is faulty ({error})"
    if not fault:
        corrections = describe_corrections(handed_out, edited)
        return CorrectedSet(edited, _what_was_used(path, corrections, last_corrections))
    if last_corrections:
        return CorrectedSet(as_last_run, f"{fault}, so that file was not used. {used_last}")
    message = f"{fault}, so all was marked as handed out, and no correction in that file was used."
    return CorrectedSet(as_last_run, message)


def _what_was_used(path: Path, corrections: str, last_corrections: str) -> str:
    """The message for a problem set's file that could be used."""
    if corrections:
        return (
            f"Used the corrections in {path.name}, to {corrections}. "
            "Run `hmmteach assign` again to put them in key.html too."
        )
    if last_corrections:
        return (
            f"{path.name} no longer has the last run's corrections, to {last_corrections}. "
            "All was marked as handed out."
        )
    return ""


def _with_problems(assignment: Assignment, text: str) -> Assignment:
    """The same papers with this TOML as their problem set. If it is unchanged, the same object."""
    if text == assignment.record.problems:
        return assignment
    return Assignment(msgspec.structs.replace(assignment.record, problems=text))
