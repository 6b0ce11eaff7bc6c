"""Prints cost nothing once the part that is shown is full."""

import builtins
import sys

import IPython
from IPython.display import display
from traitlets.config import Config

from hmmteach.homework.checking.functions import watch
from hmmteach.homework.checking.functions.running import watched


def test_what_is_left_out_is_never_turned_into_text():
    formatted, usual = [], builtins.print

    class Value:
        def __str__(self):
            formatted.append(self)
            return "value"

    outcome = watched(lambda: [print(Value()) for _ in range(1000)])
    assert outcome.printed == "value\n" * 40 + "(The rest is left out.)"
    assert len(formatted) == 41 and builtins.print is usual


def test_a_display_is_kept_as_a_print(monkeypatch, tmp_path):
    monkeypatch.setenv("IPYTHONDIR", str(tmp_path))
    monkeypatch.setitem(sys.modules, "__main__", sys.modules["__main__"])  # a shell replaces it
    shell = IPython.InteractiveShell(config=Config({"HistoryManager": {"enabled": False}}))
    monkeypatch.setattr(IPython.InteractiveShell, "_instance", shell)
    published = []
    monkeypatch.setattr(shell.display_pub, "publish", lambda **output: published.append(output))
    assert watched(lambda: display(12)).printed == "12" and not published
    display(12)
    assert len(published) == 1


def test_only_a_stopped_function_that_printed_much_is_asked_to_print_less(monkeypatch):
    monkeypatch.setattr(watch, "SECONDS", 0.2)

    def endless(text):
        while True:
            print(text, end="")

    assert "Remove the lines that print" in watched(endless, ["a line\n"]).error
    assert "Remove the lines that print" not in watched(endless, [""]).error
