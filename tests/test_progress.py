import sys

from hmmteach import progress
from hmmteach.progress import with_progress


def test_only_the_outermost_loop_has_a_bar(monkeypatch, capsys):
    monkeypatch.setattr(progress, "PATIENCE", -1)
    monkeypatch.setattr(sys.stderr, "isatty", lambda: True)
    for _ in with_progress(range(3), "Left early", 3):
        break
    pairs = [
        (i, j)
        for i in with_progress(range(3), "Outer", 3)
        for j in with_progress(range(2), "Inner", 2)
    ]
    assert pairs == [(i, j) for i in range(3) for j in range(2)]
    shown = capsys.readouterr().err
    assert "Outer" in shown
    assert "Inner" not in shown


def test_a_log_gets_no_bar(monkeypatch, capsys):
    monkeypatch.setattr(progress, "PATIENCE", -1)
    assert list(with_progress(range(3), "Marking", 3)) == [0, 1, 2]
    assert capsys.readouterr().err == ""
