"""Keeping the start of what a student's function prints or displays, and dropping the rest."""

import builtins
import io
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, redirect_stderr, redirect_stdout
from typing import Any

from hmmteach.homework.checking.functions.surroundings import notebook_shell

PRINTED_LINES = 40
PRINTED_CHARACTERS = 4_000


class Prints(io.TextIOBase):
    """A stream that keeps only the start of its text, since a loop may print without end."""

    def __init__(self) -> None:
        self._text = ""
        self.is_full = False

    def write(self, text: str) -> int:
        if not self.is_full:
            self._text += text
            has_many_lines = len(self._text.splitlines()) > PRINTED_LINES
            self.is_full = has_many_lines or len(self._text) > PRINTED_CHARACTERS
        return len(text)

    def start(self) -> str:
        """The text that was kept."""
        lines = self._text[:PRINTED_CHARACTERS].splitlines()[:PRINTED_LINES]
        if self.is_full:
            lines.append("(The rest is left out.)")
        return "\n".join(lines)

    @contextmanager
    def capturing(self) -> Iterator[None]:
        """A block in which `print` and `display` write here, and do nothing once this is full."""
        usual_print = builtins.print

        def print_until_full(*values: object, **options: Any) -> None:
            # Turning an array into text takes far longer than a step of any algorithm.
            destination = options.get("file") or sys.stdout
            if destination is self and self.is_full:
                return
            usual_print(*values, **options)

        def print_in_place_of_display(value: object, **_: object) -> tuple[object, object]:
            print_until_full(value)
            return {}, {}  # `display` shows nothing of a value that has no formats

        shell = notebook_shell()
        with ExitStack() as stack, redirect_stdout(self), redirect_stderr(self):
            stack.enter_context(_replaced(builtins, "print", print_until_full))
            if shell is not None:
                formatter = shell.display_formatter
                stack.enter_context(_replaced(formatter, "format", print_in_place_of_display))
            yield


@contextmanager
def _replaced(owner: object, name: str, value: object) -> Iterator[None]:
    """A block in which one attribute of `owner` has another value."""
    earlier = getattr(owner, name)
    setattr(owner, name, value)
    try:
        yield
    finally:
        setattr(owner, name, earlier)
