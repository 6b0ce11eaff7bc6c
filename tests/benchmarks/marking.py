"""`hmmteach grade` beside executing one notebook for each submission, as nbgrader does.

The notebook is the least that nbgrader could run: it imports numpy, and checks ten forward tables.
It is run a few times, and its best time is multiplied by the size of the class.
"""

import re
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import nbclient
import nbformat

from hmmteach.course import EXERCISES
from hmmteach.homework.classroom.assignment import load_assignment
from tests.homework.simulated import canvas_zip, roster

PROBLEMS = {
    "03-forward": ["machine", "corridor"],
    "04-backward-and-posterior": ["from-the-end", "switch"],
    "05-binary-channel": ["prediction"],
    "06-viterbi": ["backtrack"],
    "07-baum-welch": ["soft-counts", "whole-step"],
    "08-underflow-and-scaling": ["scaled"],
    "02-conditional-independence": ["tempting"],
}
CELL = """
a, b = np.array([[0.7, 0.3], [0.4, 0.6]]), np.array([[0.5, 0.4, 0.1], [0.1, 0.3, 0.6]])
alpha = np.array([0.6, 0.4]) * b[:, 0]
for k in (1, 2):
    alpha = alpha @ a * b[:, k]
assert np.allclose(alpha, [0.007696, 0.028584])
"""


def ten_problems():
    chosen = []
    for name, ids in PROBLEMS.items():
        text = (EXERCISES / f"{name}.toml").read_text(encoding="utf-8")
        blocks = re.split(r"(?=\[\[problem\]\])", text)
        chosen += [block for block in blocks if any(f'id = "{one}"' in block for one in ids)]
    assert len(chosen) == 10
    return "".join(chosen)


def command(folder, *arguments):
    start = time.perf_counter()
    whole = [sys.executable, "-m", "hmmteach", *arguments]
    subprocess.run(whole, cwd=folder, check=True, capture_output=True)
    return time.perf_counter() - start


def one_notebook():
    cells = map(nbformat.v4.new_code_cell, ["import numpy as np", *[CELL] * 10])
    start = time.perf_counter()
    nbclient.execute(nbformat.v4.new_notebook(cells=list(cells)), kernel_name="python3")
    return time.perf_counter() - start


def main(sizes):
    print("| students | assign | grade | for each | a notebook each | ratio | for a person |")
    print("| --- | --- | --- | --- | --- | --- | --- |")
    for size in sizes:
        with tempfile.TemporaryDirectory() as scratch:
            folder = Path(scratch)
            (folder / "hw.toml").write_text(ten_problems(), encoding="utf-8")
            (folder / "roster.csv").write_text(roster(size), encoding="utf-8")
            assigning = command(folder, "assign", "hw.toml", "roster.csv", "--seed", "1")
            canvas_zip(folder / "in.zip", load_assignment(folder / "hw"))
            ours, theirs = [], []
            for run in range(3 if size < 1000 else 1):
                ours.append(command(folder, "grade", "hw", "in.zip", "-o", f"marks-{run}"))
                theirs += [one_notebook() * size for _ in range(3)]
            marks = (folder / "marks-0/marks.csv").read_text(encoding="utf-8")
            held = marks.count(",held,")
            assert marks.count(",marked,") + held == size
        grading, baseline = min(ours), min(theirs)
        print(
            f"| {size:,} | {assigning:.1f} s | {grading:.1f} s | {grading / size * 1000:.0f} ms "
            f"| {baseline:.0f} s | {baseline / grading:.0f}× | {held} |"
        )


if __name__ == "__main__":
    main([int(size) for size in sys.argv[1:]] or [200, 2000])
