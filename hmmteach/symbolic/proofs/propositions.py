"""The lecture's six propositions, with proofs, and some claims that only look like them.

The statements are from Timo Koski's lecture on hidden Markov models (KTH, 2018).
"""

import re
from typing import NamedTuple

from hmmteach.errors import InputError
from hmmteach.symbolic.claims.spelling import respelt_formula


class ClaimText(NamedTuple):
    """A claim as text, with its conditions and perhaps a proof."""

    claim: str
    where: str
    proof: str = ""

    def respelt(self) -> "ClaimText":
        """The three texts, put from the lecture's notation into the current one."""
        return ClaimText(*map(respelt_formula, self))


PROPOSITIONS = {
    1: ClaimText(
        "P(Y[m..N] | X[n..N]) = P(Y[m..N] | X[m..N])",
        "0 <= n <= m <= N",
        """
        P(Y[m..N] | X[n..N])
        = sum_{X[0..n-1]} P(X[0..n-1] | X[n..N]) P(Y[m..N] | X[0..N])
            # total probability: bring in the earlier states
        = sum_{X[0..n-1], Y[0..m-1]} P(X[0..n-1] | X[n..N]) P(Y[0..N] | X[0..N])
            # total probability: and the earlier symbols
        = sum_{X[0..n-1], Y[0..m-1]} P(X[0..n-1] | X[n..N]) prod_{i=0}^N P(Y[i] | X[i])
            # property III
        = sum_{X[0..n-1]} P(X[0..n-1] | X[n..N]) prod_{i=m}^N P(Y[i] | X[i])
            # total probability: the probabilities of each earlier symbol add up to one
        = prod_{i=m}^N P(Y[i] | X[i])
            # total probability: as n ≤ m, no summed state is in the product
        = P(Y[m..N] | X[m..N])
            # the lines above: read them upwards, with n = m
        """,
    ),
    2: ClaimText(
        "P(Y[n+1..N] | X[0..n]) = P(Y[n+1..N] | X[n])",
        "0 <= n <= N-1",
        """
        P(Y[n+1..N] | X[0..n])
        = sum_{X[n+1..N]} P(Y[n+1..N] | X[0..N]) P(X[n+1..N] | X[0..n])
            # total probability: bring in the later states
        = sum_{X[n+1..N]} P(Y[n+1..N] | X[n..N]) P(X[n+1..N] | X[0..n])
            # Proposition 1: the first factor needs no state before n
        = sum_{X[n+1..N]} P(Y[n+1..N] | X[n..N]) P(X[n+1..N] | X[n])
            # property I: the Markov property
        = P(Y[n+1..N] | X[n])
            # total probability
        """,
    ),
    3: ClaimText(
        "P(Y[0..n] | X[0..N]) = P(Y[0..n] | X[0..n])",
        "0 <= n <= N",
        """
        P(Y[0..n] | X[0..N])
        = sum_{Y[n+1..N]} P(Y[0..N] | X[0..N])
            # total probability
        = sum_{Y[n+1..N]} prod_{i=0}^N P(Y[i] | X[i])
            # property III
        = prod_{i=0}^n P(Y[i] | X[i])
            # total probability: the probabilities of each later symbol add up to one
        = P(Y[0..n] | X[0..n])
            # property III: up to time n
        """,
    ),
    4: ClaimText(
        "P(Y[0..N] | X[n]) = P(Y[0..n] | X[n]) * P(Y[n+1..N] | X[n])",
        "0 <= n <= N",
        """
        P(Y[0..N] | X[n])
        = sum_{X[0..n-1], X[n+1..N]} P(X[0..n-1], X[n+1..N] | X[n]) P(Y[0..N] | X[0..N])
            # total probability: bring in all the other states
        = sum_{X[0..n-1], X[n+1..N]} P(X[0..n-1], X[n+1..N] | X[n]) prod_{i=0}^N P(Y[i] | X[i])
            # property III
        = (sum_{X[0..n-1]} P(X[0..n-1] | X[n]) prod_{i=0}^n P(Y[i] | X[i]))
          * (sum_{X[n+1..N]} P(X[n+1..N] | X[n]) prod_{i=n+1}^N P(Y[i] | X[i]))
            # property I: the past and the future are independent, so the sum falls into two
        = (sum_{X[0..n-1]} P(X[0..n-1] | X[n]) P(Y[0..n] | X[0..n]))
          * (sum_{X[n+1..N]} P(X[n+1..N] | X[n]) prod_{i=n+1}^N P(Y[i] | X[i]))
            # property III: up to time n
        = P(Y[0..n] | X[n]) sum_{X[n+1..N]} P(X[n+1..N] | X[n]) prod_{i=n+1}^N P(Y[i] | X[i])
            # total probability
        = P(Y[0..n] | X[n]) sum_{X[n+1..N]} P(X[n+1..N] | X[n]) P(Y[n+1..N] | X[n..N])
            # Proposition 1: its two sides equal such a product
        = P(Y[0..n] | X[n]) P(Y[n+1..N] | X[n])
            # total probability
        """,
    ),
    5: ClaimText(
        "P(Y[n..N] | X[n]) = P(Y[n] | X[n]) * P(Y[n+1..N] | X[n])",
        "0 <= n <= N",
        """
        P(Y[n..N] | X[n])
        = sum_{Y[0..n-1]} P(Y[0..N] | X[n])
            # total probability
        = sum_{Y[0..n-1]} P(Y[0..n] | X[n]) P(Y[n+1..N] | X[n])
            # Proposition 4
        = P(Y[n] | X[n]) P(Y[n+1..N] | X[n])
            # total probability: only the first factor has the summed variables
        """,
    ),
    6: ClaimText(
        "P(Y[0..N] | X[n], X[n+1]) = P(Y[0..n] | X[n]) * P(Y[n+1..N] | X[n+1])",
        "0 <= n <= N-1",
        """
        P(Y[0..N] | X[n], X[n+1])
        = sum_{X[0..n-1], X[n+2..N]} P(X[0..n-1], X[n+2..N] | X[n], X[n+1]) P(Y[0..N] | X[0..N])
            # total probability: bring in all the other states
        = sum_{X[0..n-1], X[n+2..N]} P(X[0..n-1], X[n+2..N] | X[n], X[n+1])
          * prod_{i=0}^N P(Y[i] | X[i])
            # property III
        = sum_{X[0..n-1], X[n+2..N]} P(X[0..n-1] | X[n], X[n+1]) P(X[n+2..N] | X[n], X[n+1])
          * prod_{i=0}^N P(Y[i] | X[i])
            # property I: the past and the future are independent
        = (sum_{X[0..n-1]} P(X[0..n-1] | X[n]) prod_{i=0}^n P(Y[i] | X[i]))
          * (sum_{X[n+2..N]} P(X[n+2..N] | X[n], X[n+1]) prod_{i=n+1}^N P(Y[i] | X[i]))
            # property I: the past needs only the nearer state; and the sum falls into two
        = (sum_{X[0..n-1]} P(X[0..n-1] | X[n]) P(Y[0..n] | X[0..n]))
          * (sum_{X[n+2..N]} P(X[n+2..N] | X[n], X[n+1]) prod_{i=n+1}^N P(Y[i] | X[i]))
            # property III: up to time n
        = P(Y[0..n] | X[n])
          * sum_{X[n+2..N]} P(X[n+2..N] | X[n], X[n+1]) prod_{i=n+1}^N P(Y[i] | X[i])
            # total probability
        = P(Y[0..n] | X[n]) sum_{X[n+2..N]} P(X[n+2..N] | X[n+1]) prod_{i=n+1}^N P(Y[i] | X[i])
            # property I: the future too needs only the nearer state
        = P(Y[0..n] | X[n]) sum_{X[n+2..N]} P(X[n+2..N] | X[n+1]) P(Y[n+1..N] | X[n+1..N])
            # Proposition 1: its two sides equal such a product
        = P(Y[0..n] | X[n]) P(Y[n+1..N] | X[n+1])
            # total probability
        """,
    ),
}


def stated_proposition(number: int) -> ClaimText:
    """A proposition in the current notation, with each step of its proof on one line."""
    if number not in PROPOSITIONS:
        raise InputError(f"The propositions are numbered 1 to {len(PROPOSITIONS)}, not {number!r}.")
    claim, where, proof = PROPOSITIONS[number].respelt()
    return ClaimText(claim, where, re.sub(r"\n *(?=[#*])", " ", proof))


# What a step may use by citing each name. Property I also has the form `rules.markov_chain`.
EQUATIONS = {
    "property I": [
        "P(X[m..n]) = P(X[m]) prod_{i=m+1}^n P(X[i] | X[i-1]) for m <= n",
        "P(X[m+1..n] | X[m]) = prod_{i=m+1}^n P(X[i] | X[i-1])",
    ],
    "property III": [
        "P(Y[0..n] | X[0..n]) = prod_{i=0}^n P(Y[i] | X[i])",
        # As other books define it: "output independence", and the "sensor Markov assumption".
        "P(Y[n] | X[0..N], Y[0..n-1], Y[n+1..N]) = P(Y[n] | X[n]) for n <= N",
    ],
    **{f"Proposition {k}": [f"{s.claim} for {s.where}"] for k, s in PROPOSITIONS.items()},
}
EQUATIONS["Proposition 1"] += [  # as its proof shows, the left side is a product without n
    "P(Y[m..N] | X[n..N]) = P(Y[m..N] | X[h..N]) for n < h < m <= N",
    "P(Y[m..N] | X[n..N]) = prod_{i=m}^N P(Y[i] | X[i]) for n <= m <= N",
]
EQUATIONS["Proposition 4"] += [  # the same independence, with one of its two sets in the condition
    "P(Y[n+1..N] | X[n], Y[0..n]) = P(Y[n+1..N] | X[n])",
    "P(Y[0..n] | X[n], Y[n+1..N]) = P(Y[0..n] | X[n])",
]
EQUATIONS["Proposition 5"] += [
    "P(Y[n+1..N] | X[n], Y[n]) = P(Y[n+1..N] | X[n])",
    "P(Y[n] | X[n], Y[n+1..N]) = P(Y[n] | X[n])",
]

# False claims that are easy to believe. The independence explorer offers them.
TEMPTATIONS = {
    "The symbols are a Markov chain": ClaimText(
        "P(Y[n+1] | Y[0..n]) = P(Y[n+1] | Y[n])", "0 <= n <= N-1"
    ),
    "The last state explains the past": ClaimText(
        "P(Y[0..n] | X[n]) = P(Y[0..n] | X[0..n])", "0 <= n <= N"
    ),
    "Later symbols say nothing of a state": ClaimText(
        "P(X[n] | Y[0..N]) = P(X[n] | Y[0..n])", "0 <= n <= N"
    ),
}

# A proof with one false step, for students to find.
FLAWED = ClaimText(
    "P(X[n] | Y[0..N]) = P(X[n] | Y[0..n])",
    "0 <= n < N",
    """
    P(X[n] | Y[0..N])
    = P(X[n]) P(Y[0..N] | X[n]) / P(Y[0..N])  # Bayes' rule
    = P(X[n]) P(Y[0..n] | X[n]) P(Y[n+1..N] | X[n]) / P(Y[0..N])  # Proposition 4
    = P(Y[0..n]) P(X[n] | Y[0..n]) P(Y[n+1..N] | X[n]) / P(Y[0..N])  # Bayes' rule
    = P(X[n] | Y[0..n]) P(Y[n+1..N] | X[n]) / P(Y[n+1..N] | Y[0..n])  # conditional probability
    = P(X[n] | Y[0..n]) P(Y[n+1..N] | X[n]) / P(Y[n+1..N] | X[n])  # the Markov property
    = P(X[n] | Y[0..n])  # cancel
    """,
)
