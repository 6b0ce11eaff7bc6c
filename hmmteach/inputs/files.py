"""Reading a person's files, with errors that name the file."""

import io
import math
import os
import tomllib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, TypeAlias

from hmmteach.errors import InputError

PathLike: TypeAlias = str | os.PathLike[str]

_ENCODINGS = ["utf_8", "utf_16", "cp1252"]  # the strictest first


@contextmanager
def naming(place: object) -> Iterator[None]:
    """Put the place in front of any complaint about input."""
    try:
        yield
    except InputError as error:
        raise InputError(f"{place}: {error}") from None
    except OSError as error:
        raise InputError(f"{place}: {error.strerror or error}.") from None


def decode(data: bytes) -> str:
    """Text as editors and Excel save it: in UTF-8, UTF-16 or Windows-1252."""
    from charset_normalizer import from_bytes

    # The library takes symbols and formulas for noise, so its threshold for noise is turned off.
    decodings = from_bytes(
        data, cp_isolation=_ENCODINGS, threshold=math.inf, preemptive_behaviour=False
    )
    if not decodings:
        raise InputError("this is not a text file. Save it as UTF-8 text.")
    return str(min(decodings, key=lambda decoding: _ENCODINGS.index(decoding.encoding)))


def read_text(path: PathLike, max_bytes: int) -> str:
    """The text of a file. One that is larger than `max_bytes` is refused."""
    with naming(path), Path(path).open("rb") as file:
        data = file.read(max_bytes + 1)
        if len(data) > max_bytes:
            raise InputError(f"the file is larger than the limit of {max_bytes / 1e6:g} MB.")
        return decode(data)


def parse_toml(text: str) -> dict[str, Any]:
    """The table that a TOML text holds. An error comes with advice on the usual mistakes."""
    try:
        # StringIO turns every kind of line end into "\n", since TOML refuses a lone "\r".
        return tomllib.loads(io.StringIO(text, newline=None).read())
    except ValueError as error:
        advice = (
            'Fractions, decimal commas and names go in plain quotes, as in ["1/6", "0,5", "fair"].'
        )
        if str(error).startswith(("Unescaped", "Invalid hex")):
            advice = "Put text that holds a backslash in single quotes: '…' or '''…'''."
        raise InputError(f"this is not valid TOML: {error}. {advice}") from None
    except RecursionError:
        raise InputError("the lists are nested too deeply.") from None
