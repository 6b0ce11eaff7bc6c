"""A function that passed in one notebook is used in the next, and goes nowhere else."""

import sys
from contextlib import chdir
from pathlib import Path

import IPython
import nbformat
import numpy as np
import pytest
from traitlets.config import Config

import hmmteach as ht
from hmmteach.course import NOTEBOOKS
from hmmteach.homework import check_function, own_function
from hmmteach.work_zip import gather_work, load_work
from tests.own_code import textbook
from tests.own_code.measuring import ways
from tests.own_code.tasks import tasks
from tests.privacy.lecturer import files_in, hmmteach, notebook, succeeds

KEPT = Path("my-functions/forward.py")
START = "import numpy as np\nfrom hmmteach.homework import check_function, own_function"
GIVEN = (
    np.array([0.3, 0.7]),
    np.array([[0.9, 0.1], [0.4, 0.6]]),
    np.array([[0.2, 0.8], [0.7, 0.3]]),
)
LISTS = ways("forward")["lists and while"]


@pytest.fixture
def lesson(tmp_path, monkeypatch):
    """Runs cells in a fresh IPython, in an empty work folder, and gives the last one's value."""
    (tmp_path / "work").mkdir()
    monkeypatch.chdir(tmp_path / "work")
    monkeypatch.setenv("IPYTHONDIR", str(tmp_path / "ipython"))
    monkeypatch.setitem(sys.modules, "__main__", sys.modules["__main__"])  # a shell replaces it

    def run(*cells):
        shell = IPython.InteractiveShell(config=Config({"HistoryManager": {"enabled": False}}))
        with monkeypatch.context() as patch:
            patch.setattr(IPython, "get_ipython", lambda: shell)
            for cell in (START, *cells[:-1], f"last = {cells[-1]}"):
                shell.run_cell(cell, store_history=True)
        return shell.user_ns["last"]

    return run


def passing(lesson, *cells, name="forward"):
    trial = lesson(*cells, tasks()[name].check)
    assert "Later lessons will use it" in trial.remark, (trial, trial.remark)
    return trial


@pytest.mark.parametrize(
    ("name", "style"), [(name, style) for name in ("forward", "backward") for style in ways(name)]
)
def test_any_honest_style_works_later(lesson, capsys, name, style):
    passing(lesson, ways(name)[style], name=name)
    function, o = own_function(name), [0, 1, 1, 0]
    table = function(*GIVEN, o)
    assert table.dtype == float and np.allclose(table, textbook.sweep(name, *GIVEN, o))
    assert capsys.readouterr().out == f"Using your own `{name}`, from my-functions/{name}.py.\n"


@pytest.mark.parametrize("style", ["lists and while", "every path", "recursion"])
def test_a_long_input_never_hangs(lesson, capsys, style):
    passing(lesson, ways("forward")[style])
    o = [0, 1] * 2000
    assert np.allclose(own_function("forward")(*GIVEN, o), textbook.sweep("forward", *GIVEN, o))
    is_the_courses = "the course's `forward` is used here" in capsys.readouterr().out
    assert is_the_courses == (style != "lists and while")


def test_only_what_it_needs_is_kept_from_all_the_cells(lesson):
    Path("mine.py").write_text("def times(x, y):\n    return x * y\n")
    cells = (
        "import importlib.util\nimport importlib\nsecret = 'diary'\nONE = 0",
        "ONE += 1\n%time unrelated = 5",
        "def step(row, a):\n    return row",
        "this is not Python",
        "from functools import cache\n@cache\ndef one():\n    return ONE  # my comment",
        "def mine(pi, a, b, o):\n    rows = [times(pi, b[:, o[0]]) * one()]\n"
        "    importlib.util\n    for k in o[1:]:\n"
        "        rows.append(step(rows[-1], a) * b[:, k])\n    return rows",
        "def step(row, a):\n    return row @ a\nimport runpy\ntimes = runpy.run_path('mine.py')",
        "times = times['times']",
    )
    assert "Later lessons" in lesson(*cells, "check_function(mine, 'forward')").remark
    kept = KEPT.read_text()
    assert "# my comment" in kept and "diary" not in kept and "unrelated" not in kept
    assert own_function("forward").is_own


def test_it_says_when_a_function_cannot_be_kept(lesson):
    source = ways("forward")["matrices"].replace("np.array(alpha)", "tools['array'](alpha)")
    trial = lesson("tools = {}\ntools['array'] = np.array", source, tasks()["forward"].check)
    assert trial.correct and "not kept" in trial.remark and not KEPT.exists()


def test_what_is_kept_is_replaced_only_by_a_function_that_passes(lesson):
    passing(lesson, LISTS)
    kept, check = KEPT.read_text(), tasks()["forward"].check
    assert not lesson(LISTS.replace("[i][j]", "[j][i]"), check)
    assert lesson("forward = own_function('forward')", check)
    assert lesson(LISTS, "L = lambda *x: sum(forward(*x)[-1])", "check_function(L, 'forward')")
    assert KEPT.read_text() == kept
    passing(lesson, ways("forward")["matrices"])
    assert "@ transition" in KEPT.read_text() and len(list(KEPT.parent.glob("*.py"))) == 1


@pytest.mark.parametrize("edit", [("+=", "-="), ("n = 1", "n = "), ("def forward", "def other")])
def test_an_edited_file_is_checked_again_and_never_lost(lesson, capsys, edit):
    passing(lesson, LISTS)
    KEPT.write_text(edited := KEPT.read_text().replace(*edit))
    assert not own_function("forward").is_own
    assert "Using the course's `forward`, because" in capsys.readouterr().out
    assert "is now forward (yours 1).py" in passing(lesson, LISTS).remark
    assert KEPT.with_stem("forward (yours 1)").read_text() == edited


def test_the_courses_function_earns_no_tick(lesson, capsys):
    for name in ("forward", "backward"):
        function, o = own_function(name), [0, 1, 1]
        assert np.allclose(function(*GIVEN, o), textbook.sweep(name, *GIVEN, o))
        assert f"Using the course's `{name}`" in capsys.readouterr().out
        with pytest.raises(ht.InputError, match="This is the course's function"):
            check_function(function, name)
    with pytest.raises(ht.InputError, match="keep forward and backward"):
        own_function("viterbi")


def test_it_travels_in_the_zip(lesson, tmp_path):
    passing(lesson, LISTS)
    work = gather_work(Path.cwd(), {})
    assert (list(work.files), work.held_back, work.left_out) == ([KEPT.as_posix()], {}, {})
    (tmp_path / "other").mkdir()
    load_work(work.zipped(), tmp_path / "other", {})
    with chdir(tmp_path / "other"):
        assert own_function("forward").is_own


def test_an_export_neither_runs_it_nor_publishes_it_nor_replaces_it(lesson):
    passing(lesson, LISTS)
    KEPT.write_text(kept := KEPT.read_text() + "open('it ran', 'w').close()\n")
    cells = "own_function('forward')", ways("forward")["matrices"], tasks()["forward"].check
    succeeds("export", notebook("talk.ipynb", START, *cells), "-o", "../site")
    assert b"Using the course&#x27;s" in files_in(Path("../site"))["talk.html"]
    assert not Path("it ran").exists() and KEPT.read_text() == kept
    refused = hmmteach("export", "talk.ipynb", KEPT, "--live", "-o", "../site")
    assert "a function that a person wrote in a lesson" in refused.stderr


@pytest.mark.parametrize("prefix", ["04", "06", "07", "08"])
def test_the_later_solutions_work_on_earlier_functions_of_plain_lists(lesson, prefix):
    passing(lesson, LISTS)
    passing(lesson, ways("backward")["lists"], name="backward")
    [path] = NOTEBOOKS.glob(f"{prefix}-*.ipynb")
    code = [cell.source for cell in nbformat.read(path, 4).cells if cell.cell_type == "code"]
    *earlier, task = [task for task in tasks().values() if task.check in code]
    cells = [cell for cell in code if "own_function" in cell]
    for one in earlier:
        cells += [one.solution, f"{one.name} = as_lists({one.name})"]
    as_lists = (
        "listed = lambda x: [*map(listed, x)] if np.iterable(x) else x\n"
        "as_lists = lambda function: lambda *given: listed(function(*given))"
    )
    assert lesson(as_lists, *cells, task.solution, task.check)


def test_a_deleted_name_brings_no_statement_with_it(lesson):
    source = """def forward(initial, transition, emission, observations):
    alpha = [initial * emission[:, observations[0]]]
    for k in observations[1:]:
        alpha.append(sum(a * row for a, row in zip(alpha[-1], transition)) * emission[:, k])
    return alpha"""
    trial = lesson("sum = 0", "del sum", source, "check_function(forward, 'forward')")
    assert "Later lessons will use it" in trial.remark and "del sum" not in KEPT.read_text()


def test_why_it_is_not_kept_names_no_line_of_the_copy(lesson):
    source = f"{LISTS}\nfirst = forward\ndef mine(*given):\n    return first(*given[:FOUR])"
    trial = lesson("globals()['FOUR'] = 4", source, "check_function(mine, 'forward')")
    assert trial.remark.endswith("NameError: name 'FOUR' is not defined.")
