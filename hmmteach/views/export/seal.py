"""Exports carry a seal, so that a second export replaces only what the first one left."""

import hashlib
from pathlib import Path

from hmmteach.core.errors import InputError
from hmmteach.core.files import PathLike, naming, write_atomically

MAKER = "Made by hmmteach"  # in the metadata of a PDF, PNG or GIF


def write_export(path: PathLike, content: str | bytes, overwrite: bool = False) -> None:
    check_replaceable(path, overwrite)
    if isinstance(content, str):
        content = content.encode() + _seal(content.encode(), Path(path).suffix)
    write_atomically(path, content)


def check_replaceable(path: PathLike, overwrite: bool = False) -> None:
    target = Path(path)
    with naming(path):
        if overwrite or not target.exists() or not (old := target.read_bytes()):
            return
        if target.suffix.lower() in (".pdf", ".png", ".gif"):
            untouched = MAKER.encode() in old
        else:
            body = old[: -len(_seal(b"", target.suffix))]
            untouched = old == body + _seal(body, target.suffix)
        if not untouched:
            raise InputError(
                "this file exists, and is not an unedited export. Choose another name, or replace "
                "it with --overwrite (in Python, overwrite=True)."
            )


def _seal(body: bytes, suffix: str) -> bytes:
    """A closing comment with the text's digest, which any edit breaks."""
    text = f"{MAKER} {hashlib.sha256(body).hexdigest()[:16]}"
    return (f"% {text}\n" if suffix.lower() == ".tex" else f"<!-- {text} -->\n").encode()
