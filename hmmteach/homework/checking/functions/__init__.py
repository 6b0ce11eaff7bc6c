"""Trying a student's own function, in their own kernel, and saying where it first goes wrong.

Start with `check`, which tries the function on one input after another. The other modules are its
steps:

examples, improbable    the inputs, and the right results on them
running                 one call of the function, which `watch` times and `printing` silences
forms                   what the function may return
comparing, sampler      whether the result is right
explaining, terms       the sentences about the first wrong number
naming                  the known mistake that gives the same results
skeleton, surroundings  gaps that were not filled in; helper functions and global variables
growth                  whether the function lists every path
own, cells              keeping a function that passed, for later lessons
trial                   the result of the check
"""

from hmmteach.homework.checking.functions.check import check_function, try_function
from hmmteach.homework.checking.functions.forms import RETURNS
from hmmteach.homework.checking.functions.own import own_function
from hmmteach.homework.checking.functions.trial import Trial

__all__ = ["RETURNS", "Trial", "check_function", "own_function", "try_function"]
