"""In a notebook, an error that needs no traceback is shown as one sentence.

It is still an error: it stops Run All, and `%tb` shows its traceback. Importing hmmteach installs
this. Until then, startup/hmmteach-errors.py stands in for it.
"""

import sys
from types import TracebackType
from typing import Any

from hmmteach.browser import IN_BROWSER, missing_module
from hmmteach.earlier_cells import earlier_cells_that_define
from hmmteach.errors import InputError

_LONGEST_QUOTE = 60  # characters, of the line by which a cell is named


def install() -> None:
    """Show errors in this way, if IPython is running and nothing else has asked to show them."""
    shell = sys.modules["IPython"].get_ipython() if "IPython" in sys.modules else None
    if shell and not shell.custom_exceptions:
        shell.set_custom_exc((InputError, NameError, ModuleNotFoundError), show)


def show(
    shell: Any,
    kind: type[Exception],
    error: Exception,
    traceback: TracebackType,
    tb_offset: int | None = None,
) -> None:
    """Show a cell's error. The parameters are those that IPython's `set_custom_exc` gives."""
    sentence = None if shell.call_pdb else _sentence(shell, error, traceback)
    if sentence:
        shell._get_exc_info((kind, error, traceback))  # which keeps it for %tb and %debug
        shell._showtraceback(kind, error, [sentence])
    else:
        shell.showtraceback((kind, error, traceback), running_compiled_code=True)


def _sentence(shell: Any, error: Exception, traceback: TracebackType) -> str | None:
    """The sentence to show for an error, or None if it should have its traceback."""
    if isinstance(error, ModuleNotFoundError) and IN_BROWSER:
        return missing_module(error)
    running = shell.displayhook.exec_result
    if running is None:
        return None
    if isinstance(error, InputError):
        is_one_line = "\n" not in running.info.raw_cell.strip()
        in_the_cell = traceback.tb_next  # the first frame is IPython's
        if is_one_line or not in_the_cell:
            return str(error)
        return f"{error} (Line {in_the_cell.tb_lineno} of this cell.)"
    name = _name_that_the_notebook_lacks(shell, error, traceback)
    if not name:
        return None
    cell_id = getattr(running.info, "cell_id", None)  # IPython has it from version 8.3
    source = running.info.raw_cell
    first_lines = earlier_cells_that_define(name, source, cell_id, shell.transform_cell)
    return _what_to_run(name, first_lines) if first_lines else None


def _what_to_run(name: str, first_lines: set[str]) -> str:
    """Say which cell to run first. It is quoted only if there is just one that it could be."""
    which = "defines it"
    if len(first_lines) == 1:
        which = f"starts with “{_shortened(min(first_lines))}”"
    return (
        f"This cell needs “{name}”, so first run the cell above that {which}, "
        "or choose Run → Run All Above Selected Cell."
    )


def _name_that_the_notebook_lacks(
    shell: Any, error: Exception, traceback: TracebackType
) -> str | None:
    """The undefined name in a NameError, if it is one that another cell could define.

    No cell can supply a function's local variable, or a name inside an imported module.
    """
    if not isinstance(error, NameError) or str(error) != f"name {error.name!r} is not defined":
        return None
    while traceback.tb_next:
        traceback = traceback.tb_next
    return error.name if traceback.tb_frame.f_globals is shell.user_global_ns else None


def _shortened(line: str) -> str:
    return line if len(line) <= _LONGEST_QUOTE else f"{line[:_LONGEST_QUOTE]}…"
