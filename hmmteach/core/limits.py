"""How much the steps take on: exact fractions grow with the length, and paths grow faster."""

import math

from hmmteach.core.model import HMM
from hmmteach.errors import InputError
from hmmteach.inputs.arguments import checked_model
from hmmteach.inputs.observations import Observations, Observed

MAX_DIGITS = 4_000  # Python refuses to print a number that is much longer
MAX_PATHS = 2**20


def exact_digits(model: HMM, length: int) -> int:
    """At most how many digits the denominator of a probability of so many symbols can have."""
    digits = 0.0
    for name, table in model.folded.parameters.items():
        common_denominator = math.lcm(*{entry.denominator for entry in table.flat})
        uses = length if name in ("transition", "emission") else 1
        digits += uses * math.log10(common_denominator)
    return math.ceil(digits)


def affordable(model: HMM, observations: Observations) -> Observed:
    """The checked observations, unless their exact probability would be too long to print."""
    observed = checked_model(model).observe(observations)
    if model.kind != "exact":
        return observed
    digits = exact_digits(model, len(observed))
    if digits > MAX_DIGITS:
        raise InputError(
            f"For {len(observed):,} observations the fractions would have about {digits:,} digits, "
            f"and the limit is {MAX_DIGITS:,}. Pass model.as_floats() in place of the model: it is "
            "quick at any length."
        )
    return observed


def check_listable(J: int, length: int) -> None:
    """Refuse to list the paths of this length through J states, if they are too many."""
    if J ** min(length, 64) > MAX_PATHS:  # 2⁶⁴ is too many already, and a huge power is slow
        raise InputError(
            f"There are {J}^{length} paths, and at most {MAX_PATHS:,} can be listed. "
            "The forward algorithm sums them without listing them."
        )
