"""Finding the cell that should have been run first, in the notebook as it was last saved."""

import ast
import json
import os
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import NamedTuple

_TIME_TO_SAVE = 1  # second. The page saves an edit after half of that.


class _Cell(NamedTuple):
    id: str | None
    source: str


def earlier_cells_that_define(
    name: str, source: str, cell_id: str | None, as_python: Callable[[str], str]
) -> set[str]:
    """The first line of the nearest cell above the running one that is sure to define a name.

    Parameters
    ----------
    name
        The name that Python did not know.
    source, cell_id
        Those of the running cell. Not every kernel is told the id.
    as_python
        Turns a cell, which may have magics in it, into plain Python.

    Returns
    -------
    set of str
        Several lines, if the running cell could be in several places that differ in this. It is
        empty if one of those places has no such cell or is in a notebook that does not use
        hmmteach, or if the running cell is not found.
    """
    places = list(_places(source, cell_id))
    if not places and _notebooks():
        time.sleep(_TIME_TO_SAVE)  # the cell may have been edited a moment ago
        places = list(_places(source, cell_id))
    first_lines = set()
    for cells, place in places:
        uses_hmmteach = any("hmmteach" in cell.source for cell in cells)
        first_line = _last_to_define(name, cells[:place], source, as_python)
        if not uses_hmmteach or first_line is None:
            return set()
        first_lines.add(first_line)
    return first_lines


def _places(source: str, cell_id: str | None) -> Iterator[tuple[list[_Cell], int]]:
    """Each notebook in which the running cell may be, with its place among the code cells."""
    notebooks = _notebooks()
    is_named = notebooks == [_named_notebook()]  # copies of a notebook share their cells' ids
    for path in notebooks:
        cells = _code_cells(path)
        ids = [cell.id for cell in cells]
        if is_named and cell_id and cell_id in ids:  # so an edit that is not saved does no harm
            yield cells, ids.index(cell_id)
            continue
        for place, cell in enumerate(cells):
            if cell.source.strip() == source.strip():
                yield cells, place


def _named_notebook() -> Path:
    """The notebook that Jupyter says this kernel was started for."""
    return Path(os.environ.get("JPY_SESSION_NAME", ""))


def _notebooks() -> list[Path]:
    """The notebooks that may be running: the named one, or else all those in the folder.

    The live site does not name the notebook, and a renamed one is still given its old name.
    """
    named = _named_notebook()
    return [named] if named.is_file() else sorted(Path().glob("*.ipynb"))


def _code_cells(path: Path) -> list[_Cell]:
    try:
        cells = json.loads(path.read_bytes())["cells"]
        code = [cell for cell in cells if cell["cell_type"] == "code"]
        return [_Cell(cell.get("id"), "".join(cell["source"])) for cell in code]
    except (OSError, ValueError, LookupError, TypeError):
        return []


def _last_to_define(
    name: str, above: list[_Cell], running: str, as_python: Callable[[str], str]
) -> str | None:
    """The first line of the last cell that defines the name. None if it is deleted after that."""
    if _deletes(name, _parsed(running, as_python)):
        return None
    for cell in reversed(above):
        tree = _parsed(cell.source, as_python)
        if _deletes(name, tree):
            return None
        if any(name in _defined_by(statement) for statement in tree.body):
            return cell.source.strip().splitlines()[0]
    return None


def _parsed(source: str, as_python: Callable[[str], str]) -> ast.Module:
    """A cell's syntax tree, which is empty if the cell is not valid Python."""
    try:
        return ast.parse(as_python(source))
    except (SyntaxError, ValueError):
        return ast.parse("")


def _deletes(name: str, tree: ast.AST) -> bool:
    return name in _names(tree, ast.Del)


def _defined_by(statement: ast.stmt) -> set[str]:
    """The names that a statement is sure to define, so none under an `if`, a loop or a `try`."""
    if isinstance(statement, ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef):
        return {statement.name}
    if isinstance(statement, ast.Import | ast.ImportFrom):
        return {alias.asname or alias.name.partition(".")[0] for alias in statement.names}
    if isinstance(statement, ast.Assign):
        return {name for target in statement.targets for name in _names(target, ast.Store)}
    if isinstance(statement, ast.AnnAssign) and statement.value:
        return _names(statement.target, ast.Store)
    return set()


def _names(tree: ast.AST, use: type[ast.expr_context]) -> set[str]:
    """The names that the code assigns to (`ast.Store`) or deletes (`ast.Del`)."""
    nodes = (node for node in ast.walk(tree) if isinstance(node, ast.Name))
    return {node.id for node in nodes if isinstance(node.ctx, use)}
