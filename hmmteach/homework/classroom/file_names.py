"""Names for an assignment's files that are valid on every file system."""

import unicodedata

_MOST_LETTERS = 60
_MOST_BYTES = 100


def file_stem(text: str) -> str:
    """Turn any text into a file's name without an ending: "Zoë: hw 1" gives "Zoe-hw-1".

    Letters and digits of any script are kept. Latin letters lose their accents.
    """
    letters = map(_safe_letter, unicodedata.normalize("NFC", text))
    stem = "-".join("".join(letters).split())
    shortened = stem[:_MOST_LETTERS].encode()[:_MOST_BYTES].decode(errors="ignore")
    return shortened or "x"


def _safe_letter(letter: str) -> str:
    """The letter without any Latin accent, or a space if it is neither a letter nor a digit."""
    as_ascii = unicodedata.normalize("NFKD", letter).encode("ascii", "ignore").decode()
    plain = as_ascii or letter
    # Unicode's categories of letters, marks and numbers begin with L, M and N.
    is_safe = all(unicodedata.category(character)[0] in "LMN" for character in plain)
    return plain if is_safe else " "


def unused_stem(stem: str, taken: set[str]) -> str:
    """The first of stem, stem-2, stem-3 and so on that is not in `taken`.

    `taken` is in lower case, because Windows and macOS ignore letter case in a file's name.
    """
    unused = stem
    number = 1
    while unused.casefold() in taken:
        number += 1
        unused = f"{stem}-{number}"
    return unused
