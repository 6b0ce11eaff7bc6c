"""The lessons' own tasks: each folded solution, with the check that its notebook makes."""

import linecache
import re
from functools import cache
from typing import NamedTuple

import nbformat
import numpy as np

import hmmteach as ht
from hmmteach import bio
from hmmteach.course import NOTEBOOKS
from hmmteach.homework import check_function

SOLUTION = re.compile(r"<summary>Solution</summary>\s*```python\n(def (\w+).*?)```", re.DOTALL)


class Task(NamedTuple):
    name: str
    solution: str
    check: str

    def defined(self, source):
        """The function in this source, beside the other folded solutions."""
        names = dict(_surroundings())
        linecache.cache["<cell>"] = (len(source), None, source.splitlines(True), "<cell>")
        exec(compile(source, "<cell>", "exec"), names)
        return names[self.name]

    def checked(self, function):
        return eval(self.check, _surroundings() | {self.name: function})


@cache
def tasks():
    found = {}
    for path in sorted(NOTEBOOKS.glob("*.ipynb")):
        cells = [cell.source for cell in nbformat.read(path, 4).cells]
        for solution, name in SOLUTION.findall("\n".join(cells)):
            for check in (cell for cell in cells if cell.startswith(f"check_function({name},")):
                found[name] = Task(name, solution, check)
    return found


@cache
def _surroundings():
    emission = [[0.22, 0.28, 0.28, 0.22], [0.29, 0.21, 0.21, 0.29]]
    model = ht.HMM([0.6, 0.4], [[0.9998, 0.0002], [0.0003, 0.9997]], emission, symbols="ACGT")
    names = {"__name__": "__main__", "np": np, "check_function": check_function}
    names |= {"model": model, "genome": bio.lambda_phage()}
    names["over_totals"] = lambda counts: counts / counts.sum(axis=1, keepdims=True)
    for task in tasks().values():
        exec(task.solution, names)
    return names
