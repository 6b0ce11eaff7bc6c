"""Claims about probabilities, their proofs and counterexamples, and the binary channel.

The subpackages `identities` and `channel` load sympy, so they are imported by name.
"""

from hmmteach.symbolic.proofs import Proof, check_proof
from hmmteach.symbolic.propositions import proposition
from hmmteach.symbolic.verdicts import Verdict, expand, verify

__all__ = ["Proof", "Verdict", "check_proof", "expand", "proposition", "verify"]
