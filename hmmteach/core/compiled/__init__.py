"""The fast twin of `readable`: the same four answers, from machine code. Importing it loads numba.

sums, paths    the four functions, which run the kernels a segment at a time
kernels        the recursions themselves
tables, edges  a model, laid out for the kernels
formats        the three ways of holding a probability
lanes, simd    what lets a kernel work on several states at once
loading        compiling a kernel, or fetching it from the cache
"""

from hmmteach.core.compiled.loading import NotCompiledError, may_compile
from hmmteach.core.compiled.paths import viterbi
from hmmteach.core.compiled.sums import expectation, log_likelihood, posterior

__all__ = [
    "NotCompiledError",
    "expectation",
    "log_likelihood",
    "may_compile",
    "posterior",
    "viterbi",
]
