"""Knowing the files that marking makes by what is in them, whatever they are now called."""

import re
from typing import NamedTuple

from hmmteach.privacy.reasons import OWN_FUNCTION, PRACTICE_ANSWERS, Reason

FOR_PRACTICE = "<!-- for practice -->"  # on a page, before solutions that anyone may read
OWN_FUNCTION_HEADING = "# Your own function, kept by hmmteach when it passed its check."


class _Sign(NamedTuple):
    """How to recognise one kind of private file."""

    what: str
    start: str  # how such a file begins. A text that begins otherwise is only in doubt
    patterns: tuple[str, ...]  # regular expressions, all of which must be found in it


_PAGE = "<!doctype html>"
_WORKSHEET_CELL = "from hmmteach import views"
_SIGNS = (
    _Sign("an assignment's key and seed", "{", (r"seed['\"]: ?['\"]", r"papers['\"]:\s*\[")),
    _Sign("a record of marking", "{", (r'"seen":\s*\{', r'"decided":\s*\{')),
    _Sign("an assignment's key", _PAGE, (r": key</h1>", "hmm-page")),
    _Sign("a student's feedback", _PAGE, (r": feedback</h1>", "hmm-page")),
    _Sign("a page of students' answers", _PAGE, (r": to mark by hand</h1>", "hmm-page")),
    _Sign("a report on a class's marks", _PAGE, (r": class report</h1>", "hmm-page")),
    _Sign("an exam or its solutions", r"\documentclass", (r"\\workingunit", r"\\subproblem\{")),
    _Sign("a quiz with its answers", "<?xml", (r"<quiz>", r"<question type=")),
    _Sign("a quiz with its answers", "<?xml", (r"<questestinterop",)),
)
# The label, as in "owner": {…} in a worksheet, or "worksheet": {…} in an answers file.
_OWNER = re.compile(r"""['"](owner|worksheet)['"]:\s*\{([^{}]*)\}""")
_SEED = re.compile(r"[0-9a-f]{16}\s*")  # as `assign` and `exam` choose one


def sign_reason(text: str) -> Reason | None:
    """Why this text is private, if hmmteach wrote it for a lecturer or for one student.

    That includes a person's own practice answers and functions, and a seed on its own.
    """
    start = text.lstrip()
    if start.startswith(OWN_FUNCTION_HEADING):
        return OWN_FUNCTION
    for sign in _SIGNS:
        if all(re.search(pattern, text) for pattern in sign.patterns):
            return Reason(sign.what, is_sure=start.startswith(sign.start))
    if reason := _of_one_student(text):
        return reason
    if start.startswith("{") and '"format"' in text and re.search(r'"answers":\s*\{', text):
        return PRACTICE_ANSWERS
    if "hmm-question" in text and "<summary>Solution<" in text and FOR_PRACTICE not in text:
        return Reason("a page with the solutions of a graded problem set", is_sure=False)
    if _SEED.fullmatch(text) and not text.strip().isdigit():
        return Reason("the seed of an assignment or an exam", is_sure=False)
    return None


def _of_one_student(text: str) -> Reason | None:
    """Recognise a worksheet or an answers file by the label that says whose it is."""
    unescaped = re.sub("&quot;|&#34;", '"', text)  # as a page's attribute holds it
    for key, fields in _OWNER.findall(unescaped):
        owner = dict(re.findall(r"""['"](assignment|code)['"]:\s*['"]([^'"]*)""", fields))
        if "assignment" in owner and "code" in owner:
            what = "a student's worksheet" if key == "owner" else "a student's answers"
            is_sure = text.lstrip().lower().startswith(("{", _PAGE, _WORKSHEET_CELL))
            return Reason(what, is_sure, paper=(owner["assignment"], owner["code"]))
    return None
