"""The small file in which a student's answers are kept, and handed in.

It is JSON, or a page that shows the answers in their boxes. A page is only searched as text.
"""

import hashlib
import html
import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import msgspec

from hmmteach.errors import InputError
from hmmteach.homework.questions.sheet import Sheet
from hmmteach.inputs.files import PathLike, naming, read_text
from hmmteach.inputs.locking import locked
from hmmteach.inputs.safe_write import write_atomically

FORMAT = 1
MAX_BYTES = 2_000_000
MAX_PAGE_BYTES = 10_000_000  # since a page also holds the questions
PAGE_ENDING = "-answers.html"  # of a page's name, which must differ from the worksheet's own

# What a student types cannot look like these, because a page has each "<" of it escaped.
_LABEL = re.compile(r'<div\s+data-hmm-label="([^"]*)"')
_BOX = re.compile(r'<span\s+data-hmm-box="([^"]*)"[^<>]*>([^<]*)</span')


class Owner(msgspec.Struct, frozen=True):
    """Whose worksheet the answers belong to. `code` changes if any number on it does."""

    assignment: str
    student: str
    code: str


class Worksheet(msgspec.Struct, frozen=True):
    """All that a graded notebook holds."""

    format: int
    owner: Owner
    file: str  # in which the answers are saved
    title: str
    text: str
    student: str
    sheets: list[Sheet]
    notation: dict[str, Any] = {}  # its settings; none means the lecture's


class Answers(msgspec.Struct, kw_only=True, omit_defaults=True):
    """The content of an answers file."""

    format: int
    worksheet: Owner | None = None  # None for practice
    answers: dict[str, dict[str, str]]  # problem → box → what was typed
    # The rest is for practice alone.
    variants: dict[str, int] = {}  # the variant that each problem is on,
    reached: dict[str, int] = {}  # and the furthest that it has been on
    asked: dict[str, list[str]] = {}  # problem → the fingerprint of each question that was answered
    mistakes: dict[str, dict[str, bool]] = {}  # mistake → each question in which it was made

    def enter(self, problem: str, boxes: dict[str, str], asked: Sequence[str] = ()) -> None:
        """Take in what was typed in these boxes. A box that was emptied is not kept."""
        if asked:
            self.asked[problem] = list(asked)
        typed = self.answers.get(problem, {}) | boxes
        self.answers[problem] = {box: text for box, text in typed.items() if text}


class PageLabel(msgspec.Struct):
    """What a page of answers says of itself."""

    format: int
    worksheet: Owner
    boxes: int  # how many it has, by which a page that has lost some is known


class _Version(msgspec.Struct):
    """The one key that a file of any format has."""

    format: int


def fingerprint(value: object) -> str:
    """Twelve hexadecimal digits that change whenever the value does."""
    return hashlib.sha256(msgspec.json.encode(value, order="sorted")).hexdigest()[:12]


def is_page(text: str) -> bool:
    """Whether the text is HTML, and not JSON."""
    return text.lstrip().startswith("<")


def is_answers_page(text: str) -> bool:
    """Whether it is a page of answers, and not some other web page."""
    return _LABEL.search(text) is not None


def parse_answers(text: str) -> Answers:
    """Read an answers file of either kind, whatever its name."""
    try:
        if is_page(text):
            return _parse_page(text)
        _check_format(text)
        return msgspec.json.decode(text, type=Answers)
    except InputError:
        raise
    except (msgspec.DecodeError, RecursionError, ValueError) as error:
        raise InputError(f"it is damaged, or is not an answers file ({error}).") from None


def _check_format(json: str) -> None:
    version = msgspec.json.decode(json, type=_Version).format
    if version != FORMAT:
        raise InputError(f"it has format {version}, which needs a newer hmmteach.")


def _parse_page(page: str) -> Answers:
    """The answers in a page's boxes. Its label says how many boxes there must be."""
    labels = [html.unescape(label) for label in _LABEL.findall(page)]
    if len(labels) != 1:
        raise InputError("it is a web page, but not one worksheet's page of answers.")
    _check_format(labels[0])
    label = msgspec.json.decode(labels[0], type=PageLabel)
    boxes = _BOX.findall(page.replace("\r\n", "\n"))
    names = {name for name, _ in boxes}
    if len(boxes) != label.boxes or len(names) != label.boxes:
        raise InputError("it is incomplete, or another program has changed its boxes.")
    if sum(len(typed) for _, typed in boxes) > MAX_BYTES:
        raise InputError(f"its answers are over the limit of {MAX_BYTES / 1e6:g} MB.")
    answers: dict[str, dict[str, str]] = {}
    for name, typed in boxes:
        if typed:
            problem, _, box = html.unescape(name).rpartition("/")
            answers.setdefault(problem, {})[box] = html.unescape(typed)
    return Answers(format=FORMAT, worksheet=label.worksheet, answers=answers)


class AnswerFile:
    """The file that holds a student's answers.

    Every change rereads the file under a lock, so two notebooks never undo each other's changes.

    Parameters
    ----------
    path : path
        It need not exist yet.
    owner : Owner, optional
        The worksheet that the answers must belong to. Practice has none.
    as_page : callable, optional
        With this, the answers are saved as the page that it gives, and not as JSON.
    """

    def __init__(
        self,
        path: PathLike,
        owner: Owner | None = None,
        as_page: Callable[[Answers], str] | None = None,
    ) -> None:
        self.path = Path(path).absolute()
        self.owner = owner
        self._as_page = as_page

    def read(self) -> Answers:
        """The saved answers, or empty ones if there is no file yet."""
        if not self.path.exists():
            return Answers(format=FORMAT, worksheet=self.owner, answers={})
        text = read_text(self.path, MAX_PAGE_BYTES if self._as_page else MAX_BYTES)
        with naming(f"{self.path.name} has been left as it is. Move it aside to start afresh"):
            saved = parse_answers(text)
            if saved.worksheet != self.owner:
                raise InputError("it holds the answers to another worksheet.")
        return saved

    @contextmanager
    def editing(self) -> Iterator[Answers]:
        """Give the saved answers to a `with` block, and save them when it ends."""
        with locked(self.path):
            saved = self.read()
            yield saved
            data = msgspec.json.format(msgspec.json.encode(saved), indent=1)
            if len(data) > MAX_BYTES:
                raise InputError(f"{self.path.name} is full. Move it aside to start afresh.")
            write_atomically(self.path, self._as_page(saved) if self._as_page else data)

    def enter(self, problem: str, boxes: dict[str, str], asked: Sequence[str] = ()) -> None:
        """Save what was typed in these boxes."""
        with self.editing() as saved:
            saved.enter(problem, boxes, asked)
