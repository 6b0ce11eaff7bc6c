"""A student's comment in Moodle, of which only the sentences that `grade` wrote ever change."""

import html
import re
from collections.abc import Iterable, Mapping
from typing import NamedTuple

from hmmteach.homework.checking.mistakes import MISTAKES
from hmmteach.homework.classroom.grading import Result
from hmmteach.homework.classroom.overrides import TOTAL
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
        return f"{self.marks} {self.remark}".strip()


def comment_for(result: Result, worth: Mapping[str, float]) -> Comment:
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


def renewed(there: str, ours: Comment, earlier: Iterable[str]) -> str:
    """The comment to upload.

    Parameters
    ----------
    there : str
        The comment that Moodle has.
    ours : Comment
        It takes the place of what `grade` wrote before. A comment with none of that stays whole.
    earlier : iterable of str
        The text of each comment that `grade` has put up for this student.
    """
    if not there.strip():
        return ours.text
    candidates = [_MARKS.search(there), *(_as_sentences(text, there) for text in earlier)]
    old = max(filter(None, candidates), key=lambda found: len(found[0]), default=None)
    if old is None:
        return there
    before, after = there[: old.start()], there[old.end() :]
    is_said_already = re.search(rf"(?<!\w){re.escape(ours.remark)}(?!\w)", f"{before} {after}")
    new = ours.marks if is_said_already else ours.text
    return f"{before}{new}{after}".strip()


def has_other_marks(comment: str, ours: Comment) -> bool:
    """As when a person has written inside the list, which then cannot be brought up to date."""
    return _LABEL in comment and not (ours.marks and ours.marks in comment)


def _as_sentences(text: str, comment: str) -> re.Match[str] | None:
    """Where the text is, unless a person has made it a part of a longer sentence."""
    start = r"(?:^|(?<=[>\n])|(?<=[.!?] ))"
    end = "" if text.endswith((".", "!", "?")) else r"(?=\s*(?:$|[<\n]))"
    return re.search(start + re.escape(text) + end, comment)
