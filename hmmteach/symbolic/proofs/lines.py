"""From a proof's text to its lines of mathematics, in each way in which it may have been meant."""

import re
from dataclasses import dataclass, field
from typing import Literal, NamedTuple, TypeAlias, get_args

from hmmteach.errors import InputError
from hmmteach.symbolic.claims.parser import HALF_WIDTH
from hmmteach.symbolic.proofs.guesses import without_repeats
from hmmteach.symbolic.proofs.wording import read_reason

MAX_PROOF_CHARACTERS = 20_000

SIDE_NAME = re.compile(r"\b([LR])\.?H\.?S\b\.?", re.IGNORECASE)  # LHS or R.H.S.
_OPERATORS = ("*", "·", "×", "/", "+", r"\cdot")
# What may surround the mathematics: $, \begin{…}, "Proof.", a line's number, ∴ and QED.
_WRAPPING = re.compile(
    r"\$|\\(begin|end)\{\w+\*?\}|^proof\b[.:]?|^(\d+[.)]|\(\d+\)|step \d+[.:])\s|^[∵∴]"
    r"|(∎|□|\\?q\.?e\.?d\b\.?)$",
    re.IGNORECASE,
)
_GAP = re.compile(r"=?\s*(\.{3,}|…|\?+|\\[lcv]?dots)")  # a line that is yet to be found
# A reason at the end of a line, as in "&& \text{(Bayes)}" or "(chain rule)".
_REASON_IN_LATEX = re.compile(r"(?:&+|\\q?quad)\s*\\text\{\(?([^{}]*?)\)?\}[\s\\]*$")
_WORDS_IN_BRACKETS = re.compile(r"\s[(\[]([^][()_|=]+)[)\]]$")
# A line of prose. It starts with a word of two letters or more, perhaps after "I" or "A".
_ONLY_WORDS = re.compile(r"([IA] )?[^\W\d_]{2,}([\s.,:;!'’-]+[^\W_]+)*[.,:;!]*")

# A *loose* line is an expression that starts with neither = nor an operator. These are the guesses
# at what it means. "As it looks" chooses between the next two, for each loose line by itself.
LooseLineGuess: TypeAlias = Literal["as it looks", "runs on", "opens a chain", "lacks its ="]


@dataclass
class ProofLine:
    """One line of mathematics, together with any others that it runs on into."""

    number: int  # as typed, from the first line that is not empty
    text: str
    reason: str = ""  # what stands beside it
    words_above: list[str] = field(default_factory=list)  # lines that hold only words
    words_below: list[str] = field(default_factory=list)

    @property
    def is_gap(self) -> bool:
        """Is it only dots or question marks, which stand for lines that are yet to be found?"""
        return bool(_GAP.fullmatch(self.text))

    @property
    def starts_with_equals(self) -> bool:
        return self.text.startswith("=")


class ProofLayout(NamedTuple):
    """One guess at how a text splits into lines of mathematics."""

    lines: list[ProofLine]
    doubt: str = ""  # what had to be guessed, for the proof's author


class _TypedLine(NamedTuple):
    """One line as it was typed, split into its two parts. Either may be empty."""

    maths: str
    reason: str


def layouts(text: str) -> list[ProofLayout]:
    """Each way to read the text as lines, the likeliest first. Most texts have only one."""
    if not isinstance(text, str):
        raise InputError(f"Expected the proof as text in quotes, not {type(text).__name__}.")
    if len(text) > MAX_PROOF_CHARACTERS:
        raise InputError(
            f"This has {len(text):,} characters; the limit is {MAX_PROOF_CHARACTERS:,}."
        )
    typed = _typed_lines(text)
    with_gaps = [_LayoutBuilder(guess).build(typed) for guess in get_args(LooseLineGuess)]
    with_gaps_closed = [_without_filled_gaps(layout) for layout in with_gaps]
    return without_repeats(with_gaps + with_gaps_closed)


def reasons_in(text: str) -> list[str]:
    """Each reason or remark in a proof's text, wherever it stands."""
    return [line.reason for line in _typed_lines(text) if line.reason]


def _typed_lines(text: str) -> list[_TypedLine]:
    return [_split_off_reason(line) for line in text.translate(HALF_WIDTH).strip().splitlines()]


def _split_off_reason(typed: str) -> _TypedLine:
    r"""Split a line at its # or //, or before a final \text{…} or a rule's name in brackets."""
    typed = _REASON_IN_LATEX.sub(r"# \1", typed)
    maths, *after_sign = re.split("#|//", typed, maxsplit=1)
    maths = _WRAPPING.sub("", maths.strip()).replace("&=", "=").lstrip().rstrip("\\ ")
    if after_sign:
        return _TypedLine(maths, after_sign[0].strip())
    bracketed = _WORDS_IN_BRACKETS.search(maths)
    if bracketed and read_reason(bracketed[1]).names:
        return _TypedLine(maths[: bracketed.start()].rstrip(), bracketed[1])
    return _TypedLine(maths, "")


class _LayoutBuilder:
    """Joins typed lines into lines of mathematics, under one guess about loose lines."""

    def __init__(self, guess: LooseLineGuess) -> None:
        self.guess = guess
        self.lines = [ProofLine(0, "")]  # this extra line collects the words above the first
        self.doubts: list[str] = []

    def build(self, typed_lines: list[_TypedLine]) -> ProofLayout:
        """The layout of these lines, with the first doubt that came up."""
        follows_blank = False
        for number, (maths, reason) in enumerate(typed_lines, start=1):
            if _ONLY_WORDS.fullmatch(maths) and not SIDE_NAME.fullmatch(maths):
                self.doubts.append(f"Line {number} was taken for words. Put a # before words.")
                self.lines[-1].words_below.append(f"{maths} {reason}".strip())
            elif maths:
                self._add_maths(number, maths, reason, follows_blank)
            elif reason:
                self.lines[-1].words_below.append(reason)
            follows_blank = not maths and not reason
        return ProofLayout(self.lines[1:], self.doubts[0] if self.doubts else "")

    def _add_maths(self, number: int, maths: str, reason: str, follows_blank: bool) -> None:
        """Add a typed line, as the rest of the last line or as a new one."""
        last = self.lines[-1]
        is_new_paragraph = follows_blank and bool(last.reason)
        if last.text and (last.text.endswith(_OPERATORS) or maths.startswith(_OPERATORS)):
            self._continue_line(maths, reason)
        elif not is_new_paragraph and _is_loose(maths, last):
            self._add_loose(number, maths, reason)
        else:
            self._start_line(number, maths, reason)

    def _add_loose(self, number: int, maths: str, reason: str) -> None:
        """Add a loose line in the way that the guess says."""
        self.doubts.append(
            f"Line {number} starts with neither = nor an operator. "
            "If it continues a product, start it with *."
        )
        last = self.lines[-1]
        # A reason ends a line, and to write the first expression again is to start again.
        first_line = self.lines[1]
        looks_like_new_line = bool(last.reason) or first_line.text.startswith(maths)
        if self.guess == "as it looks" and not looks_like_new_line:
            last.text = last.text.rstrip(".… ")  # dots at its end may only say that more follows
            self._append_to_line(maths, reason)
        elif self.guess == "runs on":
            self._append_to_line(maths, reason)
        elif self.guess == "lacks its =":
            self._start_line(number, f"= {maths}", reason)
        else:
            self._start_line(number, maths, reason)

    def _continue_line(self, maths: str, reason: str) -> None:
        """Continue a line that was broken at an operator. The operator may be typed twice."""
        repeated = next((sign for sign in _OPERATORS if self.lines[-1].text.endswith(sign)), "")
        self._append_to_line(maths.removeprefix(repeated), reason)

    def _append_to_line(self, maths: str, reason: str) -> None:
        last = self.lines[-1]
        last.text += f" {maths}"
        last.reason = ", ".join(part for part in (last.reason, reason) if part)

    def _start_line(self, number: int, maths: str, reason: str) -> None:
        """Start a new line. An = at the end of the last one moves to its start."""
        last = self.lines[-1]
        if last.text.endswith("="):
            last.text = last.text.rstrip("= ")
            maths = "=" + maths.lstrip("=")
        self.lines.append(ProofLine(number, maths, reason, words_above=last.words_below))


def _is_loose(maths: str, last: ProofLine) -> bool:
    """Is this an expression that no = joins to the line before, and that is no equation itself?"""
    if not last.text or last.is_gap or last.text.endswith("="):
        return False
    if maths.startswith("=") or _GAP.fullmatch(maths):
        return False
    # An = inside brackets, as in P(X_n = j), does not make an equation.
    already_open = max(0, _open_brackets(last.text))
    equals_signs = [sign.start() for sign in re.finditer("=", maths)]
    return all(already_open + _open_brackets(maths[:position]) > 0 for position in equals_signs)


def _open_brackets(text: str) -> int:
    """How many more brackets the text opens than it closes."""
    return sum(map(text.count, "([{")) - sum(map(text.count, ")]}"))


def _without_filled_gaps(layout: ProofLayout) -> ProofLayout:
    """The layout without any dots before an =, which may be left over from a filled gap."""
    lines: list[ProofLine] = []
    doubt = layout.doubt
    for line in layout.lines:
        is_step = line.starts_with_equals and not line.is_gap
        while is_step and len(lines) > 1 and lines[-1].is_gap:
            gap = lines.pop()
            doubt = f"Line {gap.number} marks a gap, but the lines around it may join."
            doubt += " If so, delete it."
        lines.append(line)
    return ProofLayout(lines, doubt)
