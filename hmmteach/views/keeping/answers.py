"""Keeping typing in a file of answers."""

from collections.abc import Sequence

import msgspec

from hmmteach.homework.problems.answers import AnswerFile
from hmmteach.views.keeping.boxes import Refusals, Typed, keep, set_aside


class AnswerStore:
    """The `Store` of exercises, worksheets and proofs. A record is a problem."""

    def __init__(self, file: AnswerFile) -> None:
        self.file = file
        self.name = str(file.path)
        if file.owner:
            self.name += f" {file.owner.student} {file.owner.code}"
        self.saved = f"Your answers are saved in {file.path.name}."

    def keep(self, typed: Sequence[Typed]) -> Refusals:
        refused: Refusals = {}
        with self.file.editing() as saved:
            for entry in typed:
                in_file = saved.answers.get(entry.record, {}).get(entry.box, "")
                if entry.may_replace(in_file):
                    saved.enter(entry.record, {entry.box: entry.text}, entry.asked)
                else:
                    refused[entry.id] = in_file
        return refused


def keep_journal(path: str, journal: str) -> None:
    """Write typing that is still waiting in the browser to its file of answers.

    The live site calls this before it packs or loads a zip of work.

    Parameters
    ----------
    path
        A file of practice answers.
    journal
        The entries for that file, as JSON.
    """
    typed = msgspec.json.decode(journal, type=list[Typed])
    refused = keep(AnswerStore(AnswerFile(path)), typed)
    # No box is on show in which to offer a choice, so every refused text is set aside.
    for entry in typed:
        if entry.id in refused:
            set_aside(entry, entry.text)
