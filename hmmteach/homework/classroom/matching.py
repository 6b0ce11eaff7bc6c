"""Which file, if any, to mark for each student, and why not where there is none."""

from collections import defaultdict
from collections.abc import Mapping
from typing import NamedTuple

from hmmteach.homework.classroom.arrivals import ArrivedFiles
from hmmteach.homework.classroom.assignment import Paper
from hmmteach.homework.classroom.notices import Notice
from hmmteach.homework.classroom.students import Student, comparable_id
from hmmteach.homework.classroom.submissions import Sender, Submission


class _Objection(NamedTuple):
    """Why a file cannot be marked as a student's, in the terms of a `Notice`."""

    kind: str
    reason: str


class Matching:
    """Chooses one file for each student. Its dicts and sets all go by student id.

    Parameters
    ----------
    arrivals
        The files, with their owners.
    named_files
        The file that an override names as a student's. It is chosen, whoever handed it in.

    Attributes
    ----------
    chosen
        The file to mark.
    classmates_papers
        The paper that a named file answers, where that is not the student's own.
    heard_from
        All who may have handed anything in.
    senders
        Where to hand feedback back, for those who handed in through a platform.
    notices
        What a person must know about the files.
    """

    def __init__(self, arrivals: ArrivedFiles, named_files: Mapping[str, Submission]) -> None:
        self._arrivals = arrivals
        self._named_for = {file: arrivals.roll.with_id(who) for who, file in named_files.items()}
        self.chosen = dict(named_files)
        self.classmates_papers: dict[str, Paper] = {}
        self.heard_from = set(named_files)
        self.notices: list[Notice] = []

        candidates = self._candidates()
        self.heard_from |= candidates.keys()
        sent = self._sent_through_platform()
        for paper in arrivals.assignment.papers:
            student_id = paper.student.id
            if student_id in named_files:
                self._accept_named(paper, named_files[student_id])
            elif student_id in sent and student_id not in candidates:
                self._note_given_away(paper.student, sent[student_id][0])
            else:
                self._choose(paper, candidates.get(student_id, []))
        self.senders = {
            student_id: _sender_to_reply_to(files, self.chosen.get(student_id))
            for student_id, files in sent.items()
        }

    def _candidates(self) -> dict[str, list[Submission]]:
        """Each student's files that no override names. A file with no owner gets a notice."""
        candidates = defaultdict(list)
        for file in self._arrivals.files:
            if file in self._named_for:
                continue
            owner = self._arrivals.owners.get(file)
            if owner:
                candidates[owner.id].append(file)
            else:
                self._note_unmatched(file)
        return candidates

    def _sent_through_platform(self) -> dict[str, list[Submission]]:
        """The files that each student handed in through Canvas or Moodle."""
        sent = defaultdict(list)
        for file in self._arrivals.files:
            owner = self._arrivals.owners.get(file) or self._named_for.get(file)
            if owner and file in self._arrivals.from_platform:
                sent[owner.id].append(file)
        return sent

    def _note(self, kind: str, student: Student | None, file: Submission, reason: str) -> None:
        self.notices.append(Notice(kind, student, file.name, reason))

    def _note_unmatched(self, file: Submission) -> None:
        """Report a file with no owner. Those whose file it may be do not count as missing."""
        reason = self._why_unmatched(file.sender)
        author = self._arrivals.author(file)
        if author:
            reason += f" It is from the worksheet of {author}."
        elif file.trouble:
            reason += f" It {file.trouble} {file.advice}".rstrip()
        self.heard_from |= {student.id for student in self._arrivals.possible_owners(file)}
        self._note("unmatched", None, file, reason)

    def _why_unmatched(self, sender: Sender | None) -> str:
        """Why a file has no owner, continuing a sentence that begins "The file"."""
        if sender is None:
            return "matches nobody on the roster."
        namesakes = self._arrivals.roll.with_name(sender.name)
        if namesakes:
            return (
                f"was handed in by {sender.alias.replace(':', ' user ')}, and a name alone does "
                f"not show that to be {' or '.join(sorted(map(str, namesakes)))}. "
                "Give --gradebook, or name the file in the overrides."
            )
        if not sender.name:
            return "is anonymous, and does not show whose it is beyond doubt."
        return "matches nobody on the roster."

    def _note_given_away(self, student: Student, file: Submission) -> None:
        """Report a student who is left with no file, because an override gives theirs away."""
        self.heard_from.add(student.id)
        reason = f"came from them, but an override gives it to {self._named_for[file]}."
        self._note("someone else's", student, file, reason)

    def _note_if_late(self, student: Student, file: Submission) -> None:
        if file.sender and file.sender.late:
            reason = "was handed in late. hmmteach takes no marks off for that."
            self._note("late", student, file, reason)

    def _accept_named(self, paper: Paper, file: Submission) -> None:
        """Accept a file that an override names, if it is known which numbers the file answers."""
        student = paper.student
        self._note_if_late(student, file)
        answered = self._arrivals.paper_answered(file)
        if answered is None and self._arrivals.assignment.varies:
            del self.chosen[student.id]
            reason = (
                "is named in an override, but it answers no worksheet that was assigned here, so "
                "its numbers are not known. Give its marks in overrides.csv, or take its name out."
            )
            self._note("other worksheet", student, file, reason)
        elif answered and answered is not paper:
            self.classmates_papers[student.id] = answered
            reason = (
                f"answers the worksheet of {answered.student}. An override accepts it, so that "
                "worksheet's numbers are used."
            )
            self._note("accepted", student, file, reason)

    def _choose(self, paper: Paper, files: list[Submission]) -> None:
        """Choose among a student's own files, unless none can be marked or several differ."""
        student = paper.student
        if student.id not in self.heard_from:
            self.notices.append(Notice("missing", student, "", "Nothing was handed in."))
            return
        usable = self._usable(paper, files)
        if not usable:
            return
        first, *others = usable
        if any(other.typed_answers() != first.typed_answers() for other in others):
            reason = f"is one of {len(usable)} files that differ. Name one in overrides.csv."
            for file in usable:
                self._note("duplicate", student, file, reason)
            return

        self.chosen[student.id] = first
        for file in others:
            if file.name != first.name:  # and not just the same file in a later download
                reason = f"is the same as {first.name}, which is used."
                self._note("duplicate", student, file, reason)
        self._note_if_late(student, first)
        if _has_altered_label(first, student):
            reason = "has an altered label, and was marked as assigned."
            self._note("altered", student, first, reason)

    def _usable(self, paper: Paper, files: list[Submission]) -> list[Submission]:
        """The files that have answers to this paper. Each of the others gets a notice."""
        objections = {file: self._objection(paper, file) for file in files}
        usable = [file for file in files if objections[file] is None]
        for file, objection in objections.items():
            if objection is None:
                continue
            reason = objection.reason
            if usable:
                reason += " Another file of theirs has answers to their worksheet."
            elif file.advice:
                reason += f" {file.advice}"
            self._note(objection.kind, paper.student, file, reason)
        return usable

    def _objection(self, paper: Paper, file: Submission) -> _Objection | None:
        """Why the file cannot be marked against this paper, or None if it can."""
        if file.answers is None:
            return _Objection(file.trouble_kind, file.trouble)
        worksheet = file.answers.worksheet
        if worksheet is None:
            return _Objection("wrong file", "holds practice answers, not those of a worksheet.")
        author = self._arrivals.author(file)
        if author and author != paper.student:
            reason = f"is from the worksheet of {author}."
            if self._arrivals.paper_answered(file):
                reason += (
                    " If the work is this student's own, name the file in overrides.csv. It is "
                    "then marked against that worksheet."
                )
            return _Objection("someone else's", reason)
        if worksheet.code != paper.code:
            reason = (
                f"is from a worksheet ({worksheet.assignment[:60]}) that was not assigned here."
            )
            return _Objection("other worksheet", reason)
        if not file.typed_answers():
            return _Objection("empty", "holds no answers.")
        return None


def _has_altered_label(file: Submission, student: Student) -> bool:
    """Is the id that is written inside the file none of the student's?

    The class's page writes whichever of their ids the student typed, so any of them will do.
    """
    if file.answers is None or file.answers.worksheet is None:
        return False
    written = comparable_id(file.answers.worksheet.student)
    return written not in (comparable_id(student.id), *student.aliases)


def _sender_to_reply_to(sent: list[Submission], marked: Submission | None) -> Sender:
    """Choose which of a student's files to hand their feedback back for.

    One under whose name a web page will open is best. Next best is the one that was marked.
    """
    marked_first = sorted(sent, key=lambda file: file is not marked)
    senders = [file.sender for file in marked_first if file.sender]
    can_open = [sender for sender in senders if sender.can_open_feedback]
    return can_open[0] if can_open else senders[0]
