"""Checking answers, setting problems and marking a class.

Each folder builds on the one before: `checking`, `questions`, `problems`, `classroom`.
"""

from hmmteach.homework.check import check_path, check_table, check_update, check_value
from hmmteach.homework.checking.functions import Trial, check_function, own_function
from hmmteach.homework.checking.mistakes import MISTAKES
from hmmteach.homework.checking.verdict import Verdict

__all__ = [
    "MISTAKES",
    "Trial",
    "Verdict",
    "check_function",
    "check_path",
    "check_table",
    "check_update",
    "check_value",
    "own_function",
]
