"""Lists and counts, as the messages about a class write them."""

from collections.abc import Sequence

NAMED = 3  # students in a message, before the rest are only counted


def some_of(names: Sequence[object], most: int = NAMED) -> str:
    """The first few names and a count of the rest, as in "Ada; Bob; Cy; and 2 more".

    Semicolons separate them, because a name may contain a comma.
    """
    text = "; ".join(map(str, names[:most]))
    if len(names) > most:
        text += f"; and {len(names) - most} more"
    return text


def counted(count: int, noun: str) -> str:
    """A count with its noun, as in "1 student" or "2 students"."""
    return f"{count} {noun}" if count == 1 else f"{count} {noun}s"
