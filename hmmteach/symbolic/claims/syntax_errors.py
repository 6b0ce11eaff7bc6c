"""Telling a student where a text could not be parsed, and what was expected there."""

import re

from lark import UnexpectedCharacters, UnexpectedInput, UnexpectedToken

from hmmteach.errors import InputError
from hmmteach.symbolic.claims.spelling import respelt_prose

_CONTEXT = 45  # characters shown on either side of the place
# The grammar's terminals in words, with the most helpful first.
_EXPECTED = {
    "_P": "a probability such as P(Y[0..n] | X[n])",
    "KIND": "a variable such as X[n] or Y[0..N]",
    "LETTER": "an index such as 0, n or n+1",
    "NAME": "a value such as j",
    "RELATION": "a comparison such as <=",
    "_COMMA": "a comma",
    "_BAR": "|",
    "RPAR": ")",
    "RSQB": "]",
    "RBRACE": "}",
    "LPAR": "(",
    "CIRCUMFLEX": "^ and an upper limit",
    "NUMBER": "a number",
}
_CLOSING_BRACKETS = {"(": ")", "[": "]", "{": "}"}
_NORMALISING_CONSTANT = r"∝|\\propto|(α|\\?alpha) ?(P|p|Σ|\\?sum)"


class MeaninglessText(Exception):
    """Text that fits the grammar and still has no meaning.

    If `position` is not given, the parser points at the start of the part that it was building.
    """

    def __init__(self, message: str, position: int | None = None) -> None:
        super().__init__(message)
        self.position = position


def error_at(text: str, position: int, message: str) -> InputError:
    """An error that shows a part of the text, with a ^ under this position."""
    start = max(0, position - _CONTEXT)
    excerpt = text[start : position + _CONTEXT]
    caret = " " * (position - start) + "^"
    return InputError(
        f"At character {position + 1}: {respelt_prose(message)}\n\n    {excerpt}\n    {caret}"
    )


def explain_parse_error(text: str, error: UnexpectedInput) -> InputError:
    """The parser's own error, put into words for a student."""
    if not text:
        return InputError(
            respelt_prose("Type a claim, such as P(Y[n] | X[0..n]) = P(Y[n] | X[n]).")
        )
    assert isinstance(error, UnexpectedToken | UnexpectedCharacters)
    accepted = error.interactive_parser.accepts()  # type: ignore[no-untyped-call]
    has_ended = isinstance(error, UnexpectedToken) and error.token.type == "$END"
    position = len(text) if has_ended else error.pos_in_stream or 0

    if bracket_error := _bracket_error(text, position, accepted):
        return bracket_error
    if "_P" in accepted and re.match(_NORMALISING_CONSTANT, text[position:]):
        advice = "Write a normalising constant out as a division, as in P(X_n, Y_n) / P(Y_n)."
        return error_at(text, position, advice)

    found = text[position : position + 1]
    expected = _expected(text[:position].rstrip(), found, accepted)
    instead = "the text ends" if has_ended else f"found {found!r}"
    return error_at(text, position, f"Expected {expected}, but {instead}.")


def _bracket_error(text: str, position: int, accepted: set[str]) -> InputError | None:
    """An error about a bracket, if that is the likely reason why parsing stopped here.

    `accepted` has the grammar's terminals that could have come next.
    """
    found = text[position : position + 1]
    unclosed = _unclosed_brackets(text[:position])
    if not unclosed:
        if found in _CLOSING_BRACKETS.values():
            return error_at(text, position, f"This {found} closes nothing.")
        return None

    bracket = text[unclosed[-1]]
    could_close_here = _CLOSING_BRACKETS[bracket] in _in_words(accepted)
    has_moved_on = found in ("", "=", ")", "]", "}")
    # In "P(X_n = P(…)" the parser took the equation's = for the start of a value.
    took_side_for_value = "NAME" in accepted and found in ("P", "p")
    if (could_close_here and has_moved_on) or took_side_for_value:
        return error_at(text, unclosed[-1], f"This {bracket} is never closed.")
    return None


def _expected(before: str, found: str, accepted: set[str]) -> str:
    """What should have followed the text `before`, in place of the character that was `found`."""
    if "_P" in accepted:
        return "=, *, / or another probability" if "_EQUALS" in accepted else _EXPECTED["_P"]

    follows_sign = before.endswith(("+", "-"))
    continues_number = before[-1:].isdigit() and (found.isalpha() or found in ("+", "-", "*"))
    if follows_sign or continues_number:
        return "an index: a number, or one letter plus or minus a number"

    choices = _in_words(accepted)
    helpful = [choice for choice in choices if choice not in ("(", "a number")]
    return " or ".join((helpful or choices)[:3]) or "something else"


def _in_words(terminals: set[str]) -> list[str]:
    return [words for terminal, words in _EXPECTED.items() if terminal in terminals]


def _unclosed_brackets(text: str) -> list[int]:
    """The position of each bracket that is still open at the end of the text."""
    opened: list[int] = []
    for position, character in enumerate(text):
        if character in _CLOSING_BRACKETS:
            opened.append(position)
        elif character in _CLOSING_BRACKETS.values() and opened:
            opened.pop()
    return opened
