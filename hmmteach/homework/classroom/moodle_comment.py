"""A student's comment in Moodle, of which only the sentences that `grade` wrote ever change."""

import html
import re
from collections.abc import Iterable, Mapping
from typing import NamedTuple

from hmmteach.homework.checking.mistakes import MISTAKES
from hmmteach.homework.classroom.decisions import TOTAL
from hmmteach.homework.classroom.results import StudentResult
from hmmteach.inputs.delimited import mark_text

_LABEL = "Marks by question:"
_TITLE = "|".join(re.escape(html.escape(m.title, quote=False)) for m in MISTAKES.values())
_MARK = rf"Q\d+[a-z]* [\d.]+/[\d.]+(?: \((?:{_TITLE})\))?"
# A list of marks with no word of a person's in it. Version 0.2.0 wrote "none" for an empty one.
_MARKS = re.compile(rf"{_LABEL} (?:none|{_MARK}(?:; {_MARK})*)\.(?!\d)")


class Comment(NamedTuple):
    """What `grade` has to say, as HTML. Either part may be empty."""

    marks: str
    remark: str  # from the overrides

    @property
    def text(self) -> str:
        """Both parts together."""
        return f"{self.marks} {self.remark}".strip()


def comment_for(result: StudentResult, worth: Mapping[str, float]) -> Comment:
    """Each question's mark and mistake, and a person's comment on the total."""
    parts = []
    for name, most in worth.items():
        if name in result.marks:
            part = f"{name} {mark_text(result.marks[name])}/{mark_text(most)}"
            suspects = result.mistakes.get(name, ())
            if len(suspects) == 1:  # the feedback explains several
                part += f" ({MISTAKES[suspects[0]].title})"
            parts.append(part)
    marks = f"{_LABEL} {'; '.join(parts)}." if parts else ""
    remark = result.override.comments.get(TOTAL, "")
    return Comment(html.escape(marks, quote=False), html.escape(remark, quote=False))


def renewed(existing: str, ours: Comment, earlier: Iterable[str]) -> str:
    """The comment to upload: the existing one, with `grade`'s old sentences replaced by its new.

    Parameters
    ----------
    existing
        The comment that Moodle has. If `grade` wrote none of it, it stays as it is.
    ours
        What `grade` has to say now.
    earlier
        The text of each comment that `grade` has written for this student.
    """
    if not existing.strip():
        return ours.text
    searches = [_MARKS.search(existing), *(_find_as_sentences(text, existing) for text in earlier)]
    found = [match for match in searches if match]
    if not found:
        return existing
    # A whole earlier comment is preferred to the list of marks in it, so that its remark goes too.
    longest = max(found, key=lambda match: len(match[0]))
    before, after = existing[: longest.start()], existing[longest.end() :]
    has_remark_already = re.search(rf"(?<!\w){re.escape(ours.remark)}(?!\w)", f"{before} {after}")
    new = ours.marks if has_remark_already else ours.text
    return f"{before}{new}{after}".strip()


def has_other_marks(comment: str, ours: Comment) -> bool:
    """Does the comment list marks that are not ours? A list that a person edited is not renewed."""
    has_our_marks = bool(ours.marks) and ours.marks in comment
    return _LABEL in comment and not has_our_marks


def _find_as_sentences(text: str, comment: str) -> re.Match[str] | None:
    """Find the text in the comment, unless a person has made it a part of a longer sentence."""
    start = r"(?:^|(?<=[>\n])|(?<=[.!?] ))"  # after a tag, a line or a sentence
    end = "" if text.endswith((".", "!", "?")) else r"(?=\s*(?:$|[<\n]))"
    return re.search(start + re.escape(text) + end, comment)
