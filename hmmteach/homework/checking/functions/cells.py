"""Finding the source that a function needs, among the cells that the student has run.

Source is kept, and not compiled code, since the browser's Python is not the installed one.
"""

import ast
import symtable
import sys
from collections.abc import Container, Iterable, Iterator
from typing import Any, NamedTuple

from hmmteach.homework.checking.functions.trial import Function


class _Statement(NamedTuple):
    """A statement at the top level of a cell, with the global names in it."""

    source: str
    binds: set[str]
    reads: set[str]  # at once
    needs: set[str]  # at once, or when a function that it defines is called
    is_import: bool


def source_of(function: Function, called: str) -> str | None:
    """A program that defines the function under the name `called`. None outside a notebook."""
    shell: Any = "IPython" in sys.modules and sys.modules["IPython"].get_ipython()
    if not shell:
        return None
    names = [name for name, value in shell.user_ns.items() if value is function and name[0] != "_"]
    if not names:
        return None
    name = called if called in names else names[0]
    statements = list(_statements(shell.history_manager.input_hist_parsed))
    sources = [statements[index].source for index in _needed(statements, name, shell.user_ns)]
    if name != called:
        sources.append(f"{called} = {name}")
    return "\n\n".join(sources) + "\n"


def _needed(statements: list[_Statement], name: str, defined: Container[str]) -> list[int]:
    """The indices of the statements that give a name its value, and of all that those need."""
    found: set[int] = set()
    names = [name]
    for needed in names:
        if needed not in defined:  # it is built in, or it was deleted
            continue
        for index in _binding(statements, needed):
            found.add(index)
            names += sorted(statements[index].needs.difference(names))
    # A cell that was run twice has its imports twice.
    return sorted({statements[index].source: index for index in sorted(found)}.values())


def _binding(statements: list[_Statement], name: str) -> Iterator[int]:
    """The last statement that sets the name, and the earlier ones on which that may build."""
    for index in reversed(range(len(statements))):
        statement = statements[index]
        if name in statement.binds or "*" in statement.binds:
            yield index
            if not statement.is_import and name not in statement.reads:
                return


def _statements(cells: Iterable[str]) -> Iterator[_Statement]:
    for cell in cells:
        try:
            yield from [_statement(node, cell) for node in ast.parse(cell).body]
        except (SyntaxError, ValueError):  # so the cell did not run
            continue


def _statement(node: ast.stmt, cell: str) -> _Statement:
    if isinstance(node, ast.FunctionDef | ast.ClassDef):  # with its decorators and its comments
        first = min(one.lineno for one in (node, *node.decorator_list))
        source = "\n".join(cell.split("\n")[first - 1 : node.end_lineno])
    else:
        source = ast.unparse(node)
    table = symtable.symtable(source, "cell", "exec")
    symbols = table.get_symbols()
    binds = {one.get_name() for one in symbols if one.is_assigned() or one.is_imported()}
    reads = {one.get_name() for one in symbols if one.is_referenced()}
    if isinstance(node, ast.ImportFrom) and node.names[0].name == "*":
        binds.add("*")
    if isinstance(node, ast.AugAssign):
        reads |= binds
    is_import = isinstance(node, ast.Import | ast.ImportFrom)
    return _Statement(source, binds, reads, reads | _globals_within(table), is_import)


def _globals_within(table: symtable.SymbolTable) -> set[str]:
    names = set()
    for inner in table.get_children():
        names |= {one.get_name() for one in inner.get_symbols() if one.is_global()}
        names |= _globals_within(inner)
    return names
