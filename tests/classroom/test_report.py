"""What the report says of the class's mistakes."""

import numpy as np

from tests.classroom.desk import assigned, graded, read, write

UMBRELLA = """
[[problem]]
id = "umbrella"
observations = "uun"
[problem.model]
states = ["rain", "dry"]
symbols = "un"
prior = [0.5, 0.5]
transition = [[0.9, 0.1], [0.3, 0.7]]
emission = [[0.9, 0.1], [0.2, 0.8]]
[[problem.question]]
ask = "filtered"
"""


def test_mistakes_that_give_the_same_answer_are_named_together(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    [paper] = assigned(UMBRELLA, count=1)
    belief = np.array([0.5, 0.5])  # the prior, taken as the first day's distribution
    for n, b in enumerate([[0.9, 0.2], [0.9, 0.2], [0.1, 0.8]]):
        filtered = belief * b / (belief @ b)
        paper["answers"]["umbrella"] |= {f"a:{n},{j}": f"{filtered[j]:.3g}" for j in (0, 1)}
        belief = filtered @ [[0.9, 0.1], [0.3, 0.7]]
    write("in/s0001.json", paper)
    graded()
    assert "Left out π, or did not move the prior on" in read("hw/marks/report.html")
