"""The graded worksheet in a notebook."""

from contextlib import suppress

import msgspec

from hmmteach.errors import InputError
from hmmteach.homework.problems.answers import PAGE_ENDING, AnswerFile, Worksheet
from hmmteach.homework.questions.sheet import Sheet
from hmmteach.notation import get_notation, using
from hmmteach.views.blocks import Content, Stack, style_block
from hmmteach.views.homework import sheets
from hmmteach.views.homework.answer_widget import AnswerWidget
from hmmteach.views.homework.answers_page import AnswersPage


def _file_for(handed_out: Worksheet) -> AnswerFile:
    """The file that the notebook's own text tells the student to hand in: a page, or JSON.

    A page starts from any answers that an earlier copy of the notebook saved as JSON.
    """
    if not handed_out.file.endswith(PAGE_ENDING):
        return AnswerFile(handed_out.file, handed_out.owner)
    page = AnswerFile(handed_out.file, handed_out.owner, AnswersPage(handed_out).filled)
    if not page.path.exists():
        earlier = AnswerFile(handed_out.file.removesuffix(PAGE_ENDING) + ".json", handed_out.owner)
        with suppress(InputError):  # that file is another worksheet's, and is left alone
            for problem, boxes in earlier.read().answers.items():
                page.enter(problem, boxes)
    return page


class worksheet(AnswerWidget):
    """A graded worksheet, as `hmmteach assign` writes it into each student's notebook.

    It saves the answers at every keystroke, and says which boxes are empty or cannot be read. It
    holds no key, so it has no answers to give away.

    Parameters
    ----------
    data : str
        The worksheet as JSON: whose it is, its problems, and the file to save the answers in.

    Examples
    --------
    >>> import json
    >>> from hmmteach import views
    >>> part = {"prompt": "What is the probability of two heads?"}
    >>> data = {
    ...     "format": 1,
    ...     "owner": {"assignment": "hw1", "student": "1001", "code": "3f9c2a71b0de"},
    ...     "file": "hw1-1001-answers.html",
    ...     "title": "Homework 1",
    ...     "text": "",
    ...     "student": "1001",
    ...     "sheets": [{"id": "coins", "title": "Coins", "text": "", "forms": {"a": part}}],
    ... }
    >>> views.worksheet(json.dumps(data)).status()
    'Still to finish: 1a. Hand in hw1-1001-answers.html, which is beside this notebook.'
    """

    def __init__(self, data: str) -> None:
        try:
            self.sheet = msgspec.json.decode(data, type=Worksheet)
        except msgspec.DecodeError:
            raise InputError(
                "This worksheet has been changed, or needs a newer hmmteach. Download it again: "
                "your answers are in a file of their own."
            ) from None
        file = _file_for(self.sheet)
        titles = [sheet.title for sheet in self.sheet.sheets]
        super().__init__(file, titles, get_notation(self.sheet.notation or "koski"))

    def opened(self) -> tuple[str, Sheet]:
        sheet = self.sheet.sheets[self.index]
        return sheet.id, sheet

    def status(self) -> str:
        """Which parts are still to be done, and which file to hand in."""
        answers = self.file.read().answers
        unfinished = []
        unreadable = []
        for number, sheet in enumerate(self.sheet.sheets, start=1):
            for part, form in sheet.forms.items():
                rows = sheet.filled(part, answers.get(sheet.id, {}))
                entries = [form.read(rows[r][c], c) for r, c in form.places]
                without_value = [entry for entry in entries if entry.value is None]
                if any(entry.note for entry in without_value):  # an empty box has no note
                    unreadable.append(f"{number}{part}")
                elif without_value:
                    unfinished.append(f"{number}{part}")

        sentences = []
        if unreadable:
            sentences.append(f"Cannot be read: {', '.join(unreadable)}.")
        if unfinished:
            sentences.append(f"Still to finish: {', '.join(unfinished)}.")
        if not sentences:
            sentences.append("Every answer is filled in and can be read.")
        sentences.append(f"Hand in {self.sheet.file}, which is beside this notebook.")
        return " ".join(sentences)

    def blocks(self) -> Content:
        """The problems with blank boxes, for an exported page or for paper."""
        with using(self.notation):
            problems = [sheets.blank_problem(s, k) for k, s in enumerate(self.sheet.sheets, 1)]
        return Stack(style_block(sheets.style()), *problems)
