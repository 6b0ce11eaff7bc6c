"""Trying a student's own function, in their own kernel, and saying where it first goes wrong.

`check` gives the function each of the `examples`, through `running`. What it returns is read in
one of the `forms`, and held against the core by `comparing`, or by `sampler`. `terms` explains the
first wrong number, and `naming` looks for the mistake behind it. `surroundings` finds the helpers
and the global data that a function uses. `own` keeps a function that passed for later lessons.
"""

from hmmteach.homework.checking.functions.check import check_function, try_function
from hmmteach.homework.checking.functions.forms import RETURNS
from hmmteach.homework.checking.functions.own import own_function
from hmmteach.homework.checking.functions.trial import Trial

__all__ = ["RETURNS", "Trial", "check_function", "own_function", "try_function"]
