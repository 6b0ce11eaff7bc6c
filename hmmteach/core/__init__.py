"""What the lecture teaches, and nothing else. Read it in this order.

model                λ = (A, B, π)
paths                the definition: a sum over every path
steps                a column of a trellis, and the step from one column to the next
forward, backward    α and β
posterior            γ and ξ, where they meet
viterbi              δ, ψ and the best path
em, counts           the E step and the M step
emissions, table     what every kind of emission offers; the lecture's kind, a table

These can wait.

arithmetic           how the same lines serve fractions, sympy and logarithms
chain, folding       silent states, and how the recursions run without them
routes, silent_cells paths and trellises that show the silent states
long_run             the stationary distribution
rules                fixed tables, pseudocounts and a stationary start
value, limits        copies of a model; how much exact work is taken on
"""

from hmmteach.core.arithmetic import (
    EXACT,
    LOGS,
    TIE_TOLERANCE,
    Arithmetic,
    Probabilities,
    log_floats,
)
from hmmteach.core.backward import backward_steps
from hmmteach.core.chain import Chain
from hmmteach.core.counts import Counts, Ratio
from hmmteach.core.em import (
    EMStep,
    e_step,
    em_iterations,
    expected_counts,
    m_step,
    ratios,
    with_silent_states,
)
from hmmteach.core.emissions import Emitter, Likelihoods
from hmmteach.core.forward import filtered, forward_steps, likelihood, predicted, stored_likelihood
from hmmteach.core.limits import affordable, exact_digits
from hmmteach.core.model import HMM
from hmmteach.core.paths import enumerate_paths, held_path_probability, path_probability
from hmmteach.core.posterior import ForwardBackward, forward_backward, smoothed, smoothed_pairs
from hmmteach.core.rules import Initial, Pseudocounts, Rules
from hmmteach.core.steps import Algorithm, Step, advance, closing_terms, possible, stacked
from hmmteach.core.table import Table
from hmmteach.core.viterbi import backtrack, best_endings, best_paths, viterbi_steps
