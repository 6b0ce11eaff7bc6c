"""What a real kernel shows for an error: a sentence where that is enough, or a traceback."""

import os
import re
from contextlib import contextmanager

import nbformat
import pytest
from jupyter_client.manager import start_new_kernel
from nbformat.v4 import new_code_cell, new_notebook

from hmmteach.course import NOTEBOOKS, deliver, shipped

SETUP = "from hmmteach import views"
ADVICE = re.compile(r"This cell needs “(\w+)”, so first run the cell above that starts with “(.*)”")


class Kernel:
    def __init__(self, client, folder):
        self.client, self.folder = client, folder

    def run(self, source, cell_id=None):
        """The error that a cell shows, without its colours, or "" if it works."""
        request = self.client.session.msg(
            "execute_request", {"code": source, "silent": False}, metadata={"cellId": cell_id}
        )
        self.client.shell_channel.send(request)
        shown = []
        while True:
            message = self.client.get_iopub_msg(timeout=120)
            if message["parent_header"].get("msg_id") == request["msg_id"]:
                shown += message["content"].get("traceback", [])
                if message["content"].get("execution_state") == "idle":
                    break
        self.status = self.client.get_shell_msg(timeout=120)["content"]["status"]
        return re.sub(r"\x1b\[[\d;]*m", "", "\n".join(shown))

    def start_in(self, name):
        """Forget every name, as a kernel that was started for this notebook would have."""
        self.run(f"import os; os.environ['JPY_SESSION_NAME'] = {name!r}\n%reset -f")

    def write(self, name, *sources):
        cells = [new_code_cell(source, id=f"c{n}") for n, source in enumerate(sources)]
        nbformat.write(new_notebook(cells=cells), self.folder / name)


@contextmanager
def started(folder, notebook="", *options):
    env = os.environ | {"JPY_SESSION_NAME": notebook, "IPYTHONDIR": str(folder / ".ipython")}
    options = ["--Kernel.stop_on_error_timeout=0", *options]
    manager, client = start_new_kernel(cwd=folder, env=env, extra_arguments=options)
    try:
        yield Kernel(client, folder)
    finally:
        client.stop_channels()
        manager.shutdown_kernel(now=True)


@pytest.fixture(scope="module")
def kernel(tmp_path_factory):
    deliver(folder := tmp_path_factory.mktemp("work"), shipped())
    with started(folder) as kernel:
        yield kernel


def is_a_traceback(shown, kind):
    return "Traceback (most recent call last)" in shown and f"\n{kind}: " in shown


@pytest.mark.parametrize("path", sorted(NOTEBOOKS.glob("*.ipynb")), ids=lambda path: path.stem)
def test_any_cell_alone_works_or_names_the_cell_to_run_first(kernel, path):
    cells = [cell for cell in nbformat.read(path, 4).cells if cell.cell_type == "code"]
    for place, cell in enumerate(cells):
        kernel.start_in(path.name)
        if shown := kernel.run(cell.source, cell.id):
            advice = ADVICE.match(shown)
            assert advice and "\n" not in shown, f"{cell.source}\n{shown}"
            name, start = advice[1], advice[2].removesuffix("…")
            named = [above.source for above in cells[:place] if above.source.startswith(start)]
            assert any(re.search(rf"\b{name}\b", source) for source in named)


@pytest.mark.parametrize("notebook", ["mine.ipynb", "its-name-before-a-rename.ipynb", ""])
@pytest.mark.parametrize(
    ("above", "cell", "start"),
    [
        (["x = 1"], "x", "x = 1"),
        (["x = 1", "y, [x, *z] = 2, [3]"], "x", "y, [x, *z] = 2, [3]"),
        (["%matplotlib inline\nimport os.path as x"], "x", "%matplotlib inline"),
        (["class x: ..."], "def f():\n    return x\nf()", "class x: ..."),
        (["x: int = 1", "a cell with a syntax error"], "x", "x: int = 1"),
        (["x = 1"], "xx", None),
        (["x: int", "y = [x for x in 'ab']", "def f(x): x = 1", "x.y = 1", "# x = 1"], "x", None),
        (["if False:\n    x = 1"], "x", None),
        (["x = 1", "del x"], "x", None),
        (["x = 1"], "x = 2\ndel x\nx", None),
        (["x = 1"], "def f():\n    x += 1\nf()", None),
        (["x = 1"], "eval('x', {})", None),
        ([], "below", None),
    ],
)
def test_only_a_cell_that_is_sure_to_define_the_name_is_named(kernel, notebook, above, cell, start):
    kernel.write("mine.ipynb", SETUP, *above, cell, "below = 1")
    kernel.start_in(notebook)
    shown = kernel.run(cell)
    assert kernel.status == "error"
    if start:
        assert ADVICE.match(shown).groups() == ("x", start)
    else:
        assert is_a_traceback(shown, "UnboundLocalError" if "+=" in cell else "NameError")


def test_a_cell_is_found_by_its_id_or_else_must_be_in_no_doubt(kernel):
    kernel.write("mine.ipynb", SETUP, "views.twice")
    kernel.write("other.ipynb", "views.twice", SETUP)
    kernel.start_in("mine.ipynb")
    assert ADVICE.match(kernel.run("views.twice"))
    assert ADVICE.match(kernel.run("views.edited_and_not_saved", "c1"))
    assert is_a_traceback(kernel.run("views.in_a_new_cell", "new"), "NameError")
    kernel.start_in("")
    assert is_a_traceback(kernel.run("views.twice"), "NameError")
    kernel.write("other.ipynb", f"import os\n{SETUP}", "views.twice")
    assert "first run the cell above that defines it, or" in kernel.run("views.twice")


def test_the_courses_error_is_a_sentence_and_a_students_bug_is_not(kernel):
    kernel.run("import hmmteach as ht")
    missing = "ht.read_observations('river.csv', 'flow')"
    sentence = kernel.run(missing)
    assert sentence.startswith("river.csv: ") and "\n" not in sentence
    assert kernel.status == "error"
    assert is_a_traceback(kernel.run("%tb"), "InputError")
    assert kernel.run(f"x = 1\n\n{missing}\ny = 2") == f"{sentence} (Line 3 of this cell.)"
    assert kernel.run("import hmmteach.views as v; v.forwrd").startswith("hmmteach.views has no")
    assert is_a_traceback(kernel.run("int('one')"), "ValueError")
    assert is_a_traceback(kernel.run("import no_such_module"), "ModuleNotFoundError")


def test_another_notebook_is_as_it_would_be_without_hmmteach(tmp_path):
    with started(tmp_path, "theirs.ipynb") as kernel:
        kernel.write("theirs.ipynb", "x = 1", "x")
        shown = [kernel.run(cell) for cell in ("x", "int('one')")]
        assert kernel.run("import sys; assert 'hmmteach' not in sys.modules") == ""
        assert kernel.run("assert not [name for name in dir() if 'hmm' + 'teach' in name]") == ""
        kernel.run("get_ipython().set_custom_exc((), None)")
        usual = [kernel.run(cell) for cell in ("x", "int('one')")]
        assert [re.sub(r"In\[\d+\]", "", one) for one in shown] == [
            re.sub(r"In\[\d+\]", "", one) for one in usual
        ]

        # With no startup file, as after `pip install --user`, the import is enough.
        assert "\n" not in kernel.run("import hmmteach; hmmteach.load('none.toml')")
        assert kernel.status == "error"


@pytest.mark.parametrize(("is_the_course", "expected"), [(True, 2000), (False, 5000)])
def test_only_a_cell_of_the_course_has_a_limit_on_its_prints(tmp_path, is_the_course, expected):
    if is_the_course:
        deliver(tmp_path, shipped())
    with started(tmp_path) as kernel:
        kernel.run(SETUP)
        for _ in range(2):
            shown = []
            kernel.client.execute_interactive(
                "for n in range(5000): print(7)", output_hook=shown.append, timeout=120
            )
            text = "".join(message["content"].get("text", "") for message in shown)
            assert (text.count("7\n"), "left out" in text) == (expected, is_the_course)
