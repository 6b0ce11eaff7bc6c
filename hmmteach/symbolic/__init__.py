"""Claims about probabilities, their proofs and counterexamples, and the binary channel.

claims/      from what a student types to a tree, and the index values that it speaks of
prover/      is an equation true in every model?
expansion/   sympy's second opinion, from the definition alone
verdicts     `verify` and `expand`, which put those three together
proofs/      `check_proof`: is each step one use of the rule that it cites?
identities/  the algorithms against sums over paths
channel/     the lecture's exercise

sympy and z3 are loaded when they are first needed.
"""

from hmmteach.symbolic.proofs.checking import check_proof, proposition
from hmmteach.symbolic.proofs.proof import Proof
from hmmteach.symbolic.verdicts import ClaimVerdict, expand, verify

__all__ = ["ClaimVerdict", "Proof", "check_proof", "expand", "proposition", "verify"]
