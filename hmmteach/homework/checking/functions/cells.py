"""Finding the source that a function needs, among the cells that the student has run.

Source is kept, and not compiled code, since the browser's Python is not the installed one.
"""

import ast
import symtable
from collections.abc import Container, Iterable
from typing import NamedTuple

from hmmteach.homework.checking.functions.surroundings import notebook_shell
from hmmteach.homework.checking.functions.trial import Function


class _Statement(NamedTuple):
    """A statement at the top level of a cell, with the global names in it."""

    source: str
    binds: set[str]  # the names that it sets, or "*" for `from … import *`
    reads: set[str]  # the names that it reads as soon as it runs
    needs: set[str]  # those, and the names that a function which it defines will read
    is_import: bool


def source_of(function: Function, called: str) -> str | None:
    """A program that defines the function under the name `called`, or None outside a notebook."""
    shell = notebook_shell()
    if shell is None:
        return None
    variables = shell.user_ns
    names = [name for name, value in variables.items() if value is function and name[0] != "_"]
    if not names:
        return None
    name = called if called in names else names[0]
    statements = _statements_in(shell.history_manager.input_hist_parsed)
    sources = [statements[index].source for index in _needed_for(name, statements, variables)]
    if name != called:
        sources.append(f"{called} = {name}")
    return "\n\n".join(sources) + "\n"


def _needed_for(name: str, statements: list[_Statement], defined: Container[str]) -> list[int]:
    """The indices of the statements that give a name its value, and of all that those need."""
    found: set[int] = set()
    needed_names = [name]  # the loop adds to this list, and goes on through what it added
    for needed in needed_names:
        if needed not in defined:  # it is built in, or it was deleted
            continue
        for index in _statements_that_set(needed, statements):
            found.add(index)
            needed_names += sorted(statements[index].needs.difference(needed_names))
    # A cell that was run twice has its imports twice. Keep only the last copy of each statement.
    last_index_of = {statements[index].source: index for index in sorted(found)}
    return sorted(last_index_of.values())


def _statements_that_set(name: str, statements: list[_Statement]) -> list[int]:
    """The index of the last statement that sets the name, and of earlier ones that it builds on.

    For example, `x = x + 1` builds on the statement that set x before it, and `x = 1` does not.
    """
    found = []
    for index in reversed(range(len(statements))):
        statement = statements[index]
        if name in statement.binds or "*" in statement.binds:
            found.append(index)
            may_build_on_earlier = statement.is_import or name in statement.reads
            if not may_build_on_earlier:
                break
    return found


def _statements_in(cells: Iterable[str]) -> list[_Statement]:
    """The top-level statements of these cells, in the order in which they were run."""
    statements = []
    for cell in cells:
        try:
            statements += [_read_statement(node, cell) for node in ast.parse(cell).body]
        except (SyntaxError, ValueError):  # so the cell did not run
            continue
    return statements


def _read_statement(node: ast.stmt, cell: str) -> _Statement:
    """Find the source of one statement, and the names that it sets and reads."""
    source = _source_of_statement(node, cell)
    table = symtable.symtable(source, "cell", "exec")
    symbols = table.get_symbols()
    binds = {one.get_name() for one in symbols if one.is_assigned() or one.is_imported()}
    reads = {one.get_name() for one in symbols if one.is_referenced()}
    if isinstance(node, ast.ImportFrom) and node.names[0].name == "*":
        binds.add("*")
    if isinstance(node, ast.AugAssign):  # `x += 1` reads x too
        reads |= binds
    is_import = isinstance(node, ast.Import | ast.ImportFrom)
    return _Statement(source, binds, reads, reads | _globals_within(table), is_import)


def _source_of_statement(node: ast.stmt, cell: str) -> str:
    """A definition is copied from the cell, so that it keeps its decorators and its comments."""
    if not isinstance(node, ast.FunctionDef | ast.ClassDef):
        return ast.unparse(node)
    first_line = min(one.lineno for one in (node, *node.decorator_list))
    return "\n".join(cell.split("\n")[first_line - 1 : node.end_lineno])


def _globals_within(table: symtable.SymbolTable) -> set[str]:
    """The global names in the functions and classes inside this scope, however deep they lie."""
    names = set()
    for inner in table.get_children():
        names |= {one.get_name() for one in inner.get_symbols() if one.is_global()}
        names |= _globals_within(inner)
    return names
