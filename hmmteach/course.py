"""The shipped course, and a person's own copy of it: their work folder."""

import json
from collections.abc import Mapping
from pathlib import Path

from hmmteach.inputs.files import naming
from hmmteach.inputs.safe_write import Folder

_PACKAGE = Path(__file__).parent
# A wheel carries them inside the package; a checkout keeps them beside it.
_ROOT = _PACKAGE if (_PACKAGE / "notebooks").is_dir() else _PACKAGE.parent

NOTEBOOKS = _ROOT / "notebooks"
EXERCISES = _ROOT / "exercises"
ANSWERS = "answers.json"
HIDDEN_WORK = ".hmmteach-drafts"  # the model editor's folder
EXPORTING = "HMMTEACH_EXPORTING"  # set in the environment of a kernel whose output becomes a page
RECORD = ".hmmteach-course.json"  # in which `deliver` remembers the versions that it gave

_KERNEL = {"display_name": "Python 3 (ipykernel)", "language": "python", "name": "python3"}
_SET_BY_JUPYTER = ("collapsed", "execution", "scrolled", "trusted")  # in a cell's metadata
_CACHES = ("__pycache__", "__MACOSX")


def shipped() -> dict[str, Path]:
    """The course's files, by their place in the work folder."""
    notebooks = {path.name: path for path in sorted(NOTEBOOKS.glob("*.ipynb"))}
    exercises = sorted(path for path in EXERCISES.glob("[!.]*") if path.is_file())
    return notebooks | {f"exercises/{path.name}": path for path in exercises}


def deliver(folder: Path, files: Mapping[str, Path]) -> list[str]:
    """Bring a work folder up to date with these files, without losing an edit.

    Missing files are added. Unedited ones are updated, or deleted if the course no longer has them.
    The result has a sentence for each edited file that has a new version beside it.
    """
    with naming(folder), Folder(folder, "hmmteach-course", prune=False, essence=unrun) as work:
        for name, source in files.items():
            work.offer(name, source.read_bytes())
        for path in [*folder.glob("*.ipynb"), *folder.glob("exercises/*")]:
            name = path.relative_to(folder).as_posix()
            if name not in files:
                work.discard(name)
    return [
        f"Your {theirs.name} is kept as you left it. The course's new one is {new.name}."
        for theirs, new in work.kept
    ]


def unrun(data: bytes) -> bytes:
    """A notebook without what running it adds, so that running does not count as an edit.

    Any other file is returned as it is.
    """
    try:
        notebook = json.loads(data)
        for cell in notebook["cells"]:
            cell["source"] = "".join(cell["source"]).splitlines(keepends=True)
            cell["metadata"] = {
                k: v for k, v in cell["metadata"].items() if k not in _SET_BY_JUPYTER
            }
            if cell["cell_type"] == "code":
                cell |= {"outputs": [], "execution_count": None}
        notebook["metadata"] |= {"kernelspec": _KERNEL, "language_info": {"name": "python"}}
        notebook["metadata"].pop("widgets", None)
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
        return data
    return as_jupyter_writes(notebook)


def as_jupyter_writes(value: object) -> bytes:
    """JSON with the order and spacing of a saved notebook."""
    return (json.dumps(value, indent=1, sort_keys=True, ensure_ascii=False) + "\n").encode()


def is_work(name: str) -> bool:
    """Whether a path in a work folder is a person's file, and not a program's cache or record."""
    parts = [part for part in name.split("/") if part != HIDDEN_WORK]
    return not any(part.startswith(".") or part in _CACHES for part in parts)
