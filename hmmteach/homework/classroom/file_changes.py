"""Finding the decisions about a student that were made before the student's files changed.

The decisions are a named file, a total, and the marks for questions where no file is marked. (Any
other mark is for one answer: see `History.find_given_for`.) Nothing shows when a row was written,
so a new one is taken to be about the files of the last run, and the file that its own row names.

A decision is outdated once the student has a file that was not among those, or one of them comes
from somebody else. Its notice has a *keep code*, made from the decision and the present files. A
row with that code therefore keeps this decision for these files, and never for later ones.
"""

from collections import defaultdict
from collections.abc import Container, Iterable, Mapping
from dataclasses import dataclass, field
from itertools import chain

from hmmteach.homework.classroom.arrivals import ArrivedFiles, FileIdentity
from hmmteach.homework.classroom.decisions import EXCUSED, TOTAL
from hmmteach.homework.classroom.history import FilesAtDecision, History
from hmmteach.homework.classroom.overrides import FILE, Override
from hmmteach.homework.classroom.phrases import some_of
from hmmteach.homework.classroom.submissions import Submission
from hmmteach.homework.problems.answers import fingerprint
from hmmteach.inputs.delimited import mark_text, tidy
from hmmteach.inputs.files import naming
from hmmteach.inputs.listing import with_and

NAMED_FILE = "file"  # as a decision's name, beside TOTAL and the questions' labels
_NOBODY = ""  # in place of a student's id, for a file that may be nobody's


@dataclass
class DecisionReview:
    """What the present files mean for the decisions about one student."""

    outdated: list[str] = field(default_factory=list)  # the decisions that no longer count
    reasons: list[str] = field(default_factory=list)  # what changed, and what to do
    kept: list[str] = field(default_factory=list)  # those that a person has just confirmed


class FileChanges:
    """Compares the files of this run with those for which each decision was made.

    Attributes
    ----------
    named_files
        By student id, the file that an override names as theirs, if it is still there.
    """

    def __init__(
        self, arrivals: ArrivedFiles, overrides: Mapping[str, Override], history: History
    ) -> None:
        self._arrivals = arrivals
        self._overrides = overrides
        self._history = history
        # By student id, the files that are or may be theirs, before any override.
        self._possible_files: dict[str, list[Submission]] = defaultdict(list)
        for file in arrivals.files:
            owners = arrivals.possible_owners(file)
            for owner in owners:
                self._possible_files[owner.id].append(file)
            if not owners:
                self._possible_files[_NOBODY].append(file)
        self.named_files: dict[str, Submission] = {}
        self._lost_files: dict[str, FileIdentity] = {}  # the named files that are no longer there
        for student_id, override in overrides.items():
            if override.file:
                with naming(override.file_named_in):
                    self._find_named_file(student_id, override)

    def _find_named_file(self, student_id: str, override: Override) -> None:
        """Enter the file that the override names in `named_files`, or else in `_lost_files`.

        A name goes on meaning the same file, even when another file takes that name.
        """
        meant = self._file_meant(student_id, override.file)
        if meant is None:
            self.named_files[student_id] = self._arrivals.only_file_called(override.file)
            return
        candidates = self._arrivals.files_called(override.file)
        # It may have another name in this download, unless one of their own files has that name.
        if not any(file in self._possible_files[student_id] for file in candidates):
            candidates = [*candidates, *self._arrivals.files]
        same = [file for file in candidates if self._arrivals.identities[file].is_same(meant)]
        if same:
            self.named_files[student_id] = same[0]
        elif self._keep_code(student_id, [NAMED_FILE]) in override.keep_codes:
            self.named_files[student_id] = self._arrivals.only_file_called(override.file)
        else:
            self._lost_files[student_id] = meant

    def _file_meant(self, student_id: str, name: str) -> FileIdentity | None:
        """The earlier file that the name stood for, or None to look it up in the present files."""
        recorded = self._recorded(student_id, NAMED_FILE)
        if recorded:
            return recorded.named
        last_run = chain.from_iterable(self._history.files.values())
        with_that_name = [old for old in last_run if name in (tidy(old.name), old.short_name)]
        if not with_that_name or any(map(self._is_still_there, with_that_name)):
            return None
        return with_that_name[0]

    def _is_still_there(self, old: FileIdentity) -> bool:
        """Does this run have the same file under the same name, in whichever folder?"""
        present = self._arrivals.identities.values()
        return any(new.is_same(old) and new.short_name == old.short_name for new in present)

    def review(self, with_answers: Container[str]) -> dict[str, DecisionReview]:
        """Review the decisions about each student, by id, and bring the history up to date.

        `with_answers` has the ids of the students who have a file to mark.
        """
        reviews = {}
        files_at_decisions = {}
        files = {_NOBODY: self._identities(self._possible_files[_NOBODY])}
        for paper in self._arrivals.assignment.papers:
            student_id = paper.student.id
            files[student_id] = self._present_files(student_id)
            decided = {}  # by the decision's name, the files for which it was made
            for name in self._decision_fingerprints(student_id):
                recorded = self._recorded(student_id, name)
                decided[name] = recorded or self._files_at_new_decision(student_id, name)
            review = self._review_student(student_id, decided, student_id in with_answers)
            for name in review.kept:  # from now on, that decision is for the present files
                named = self._named_file(student_id)
                decided[name] = FilesAtDecision(decided[name].decision, files[student_id], named)
            reviews[student_id] = review
            files_at_decisions[student_id] = decided
        self._history.files = files
        self._history.files_at_decisions = files_at_decisions
        return reviews

    def _review_student(
        self, student_id: str, decided: dict[str, FilesAtDecision], has_answers: bool
    ) -> DecisionReview:
        """Sort the decisions that were made for other files into the kept and the outdated."""
        now = self._present_files(student_id)
        changed = [name for name in decided if self._changes(decided[name].files, now)]
        marks = [name for name in changed if name != NAMED_FILE]
        if has_answers:  # a question's mark then depends on its answer, and not on the files
            marks = [name for name in marks if name == TOTAL]

        # The file and the marks have a code each, since a person may change one and keep the other.
        groups = []
        if NAMED_FILE in changed or self._names_another_file(student_id, decided):
            groups.append([NAMED_FILE])
        if marks:
            groups.append(marks)
        review = DecisionReview()
        for names in groups:
            if self._keep_code(student_id, names) in self._overrides[student_id].keep_codes:
                review.kept += names
            else:
                review.outdated += names
                review.reasons.append(
                    self._why_outdated(student_id, names, decided[names[0]].files)
                )
        return review

    def _names_another_file(self, student_id: str, decided: dict[str, FilesAtDecision]) -> bool:
        """Does an override name a file that is gone, or that is not the one first named?"""
        if NAMED_FILE not in decided:
            return False
        first_named = decided[NAMED_FILE].named
        if first_named is None or student_id in self._lost_files:
            return True
        return not first_named.is_same(self._arrivals.identities[self.named_files[student_id]])

    def _decision_fingerprints(self, student_id: str) -> dict[str, str]:
        """A fingerprint of each decision about the student that depends on their files, by name.

        Comments are left out, so a new comment does not make a new decision.
        """
        override = self._overrides.get(student_id, Override())
        marks: dict[str, float | str] = {
            name: mark for name, mark in override.marks.items() if name not in override.for_answers
        }
        if override.excused:
            marks[TOTAL] = EXCUSED
        decisions = {
            name: fingerprint([mark, override.file_beside.get(name)])
            for name, mark in marks.items()
        }
        if override.file:
            decisions[NAMED_FILE] = fingerprint(override.file)
        return decisions

    def _recorded(self, student_id: str, name: str) -> FilesAtDecision | None:
        """The files that an earlier run recorded for a decision, unless it is new or was edited."""
        recorded = self._history.files_at_decisions.get(student_id, {}).get(name)
        if recorded and recorded.decision == self._decision_fingerprints(student_id)[name]:
            return recorded
        return None

    def _files_at_new_decision(self, student_id: str, name: str) -> FilesAtDecision:
        """Take a new decision to be about the last run's files, and any that its row names."""
        now = self._present_files(student_id)
        named = self._named_file(student_id)
        seen = list(self._history.files.get(student_id, now))
        if named and (name == NAMED_FILE or name in self._overrides[student_id].file_beside):
            seen.append(named)
        # If nothing has changed, record the present names, which later messages will use.
        files = seen if self._changes(seen, now) else now
        return FilesAtDecision(self._decision_fingerprints(student_id)[name], files, named)

    def _named_file(self, student_id: str) -> FileIdentity | None:
        """The file that an override names as the student's, whether or not it is still there."""
        if student_id in self.named_files:
            return self._arrivals.identities[self.named_files[student_id]]
        return self._lost_files.get(student_id)

    def _present_files(self, student_id: str) -> list[FileIdentity]:
        """The files that the student sent, that may be theirs, or that are named for them.

        One that only may be theirs is left out if an override names it for somebody else.
        """
        files = []
        for file in self._possible_files[student_id]:
            is_named_for_someone = file in self.named_files.values()
            if not is_named_for_someone or self._arrivals.identities[file].sender == student_id:
                files.append(file)
        if student_id in self.named_files and self.named_files[student_id] not in files:
            files.append(self.named_files[student_id])
        return self._identities(files)

    def _identities(self, files: Iterable[Submission]) -> list[FileIdentity]:
        return [self._arrivals.identities[file] for file in files]

    def _changes(self, then: list[FileIdentity], now: list[FileIdentity]) -> list[str]:
        """Describe each change from one list of files to the other, such as "a.json is new".

        A file that is merely absent is no change, since a run may be for a part of the class.
        """
        gone = [old for old in then if not any(map(old.is_same, now))]
        changes = []
        for new in now:
            if not any(map(new.is_same, then)):
                is_replacement = any(old.short_name == new.short_name for old in gone)
                changes.append(f"{new.name} {'was replaced' if is_replacement else 'is new'}")
        # A file that they had, and that somebody else has now handed in, is a change too.
        for old in gone:
            for other in self._arrivals.identities.values():
                if other.content == old.content and not other.is_same(old):
                    changes.append(
                        f"{old.short_name} now comes from {self._describe(other.sender)}"
                    )
        return list(dict.fromkeys(changes))

    def _describe(self, student_id: str) -> str:
        """The name and id of the student with this id, for a message."""
        return str(self._arrivals.roll.with_id(student_id))

    def _keep_code(self, student_id: str, names: list[str]) -> str:
        """The code by which a person confirms these decisions for the present files.

        It does not depend on the files' names, nor on what is decided about anybody else.
        """
        with_given_name = self._arrivals.files_called(self._overrides[student_id].file)
        files = self._identities([*self._possible_files[student_id], *with_given_name])
        contents = sorted({(file.content, file.sender) for file in files})
        decisions = self._decision_fingerprints(student_id)
        return fingerprint([student_id, {name: decisions[name] for name in names}, contents])[:6]

    def _why_outdated(self, student_id: str, names: list[str], then: list[FileIdentity]) -> str:
        """The notice for decisions that were made when the student had other files."""
        override = self._overrides[student_id]
        changes = some_of(self._changes(then, self._present_files(student_id)))
        code = self._keep_code(student_id, names)
        keep = f"add a row with the student {student_id} and the mark “keep {code}”"
        if names == [NAMED_FILE] and student_id in self._lost_files:
            return self._why_lost(student_id, changes, keep)
        if names == [NAMED_FILE]:
            decision = f"The file {override.file} may have been named"
        else:
            marks = with_and([_mark_in_words(override, name) for name in names])
            decision = f"The override of {marks} may have been written"
        return (
            f"{decision} before their files changed: {changes}. "
            f"In {FILE}, change or delete that decision. If it is still right, {keep}."
        )

    def _why_lost(self, student_id: str, changes: str, keep: str) -> str:
        """The notice for a named file that is gone. `keep` says how to confirm the decision."""
        name = self._overrides[student_id].file
        reason = f"The file that was named as {name} is no longer there as it was."
        if changes:
            reason += f" Since then, {changes}."
        successors = self._identities(self._arrivals.files_called(name))
        if not successors:
            return f"{reason} Give that file to grade too, or change or delete its name in {FILE}."
        senders = sorted({file.sender for file in successors} - {student_id, _NOBODY})
        if senders:
            others = some_of([self._describe(sender) for sender in senders])
            reason += f" The file that now has that name comes from {others}."
        return (
            f"{reason} In {FILE}, change or delete the name. "
            f"To mark the file that now has that name as this student's, {keep}."
        )


def _mark_in_words(override: Override, name: str) -> str:
    """A person's mark for a message, such as "2 for Q1a" or "EX for the total"."""
    if name != TOTAL:
        return f"{mark_text(override.marks[name])} for {name}"
    return f"{EXCUSED if override.excused else mark_text(override.marks[name])} for the total"
