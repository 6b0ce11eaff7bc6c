"""Every known mistake: its name, where it is made, what the student is told, and what it does.

A mistake is a subclass of `Working` that gets one method wrong. The decorator `@mistake` enters it
in the `catalogue`. No advice gives a number away.
"""

# Importing a module enters its mistakes. Of two that fit an answer equally well, the one that was
# entered first is named first, so the order of these lines matters.
# isort: off
from hmmteach.homework.checking.mistakes import in_trellises  # noqa: F401
from hmmteach.homework.checking.mistakes import in_beliefs  # noqa: F401
from hmmteach.homework.checking.mistakes import in_estimates  # noqa: F401
from hmmteach.homework.checking.mistakes import in_scores  # noqa: F401
from hmmteach.homework.checking.mistakes.in_decoding import MistakenPath

# isort: on
from hmmteach.homework.checking.mistakes.catalogue import MISTAKES, Mistake, mistakes_in

__all__ = ["MISTAKES", "Mistake", "MistakenPath", "mistakes_in"]
