"""Which card shows each result of `hmmteach.symbolic`, in the notation that it was made in."""

from hmmteach.notation import using
from hmmteach.symbolic.expansion import Expansion
from hmmteach.symbolic.identities.identity import Identity
from hmmteach.symbolic.identities.quasi import QuasiLikelihood
from hmmteach.symbolic.proofs.distributions import Distribution
from hmmteach.symbolic.proofs.proof import Proof
from hmmteach.symbolic.prover.counterexamples import Counterexample
from hmmteach.symbolic.verdicts import ClaimVerdict
from hmmteach.views.blocks import Content
from hmmteach.views.display import latex, layout
from hmmteach.views.proofs.claim_cards import (
    counterexample_blocks,
    distribution_blocks,
    expansion_card,
    verdict_card,
)
from hmmteach.views.proofs.identity_cards import identity_card, quasi_likelihood_card
from hmmteach.views.proofs.proof_cards import proof_card
from hmmteach.views.proofs.proof_latex import proof_latex


@layout.register
def _verdict_layout(verdict: ClaimVerdict) -> Content:
    with using(verdict.claim.notation):
        return verdict_card(verdict)


@layout.register
def _counterexample_layout(found: Counterexample) -> Content:
    with using(found.notation):
        return counterexample_blocks(found)


@layout.register
def _distribution_layout(found: Distribution) -> Content:
    with using(found.notation):
        return distribution_blocks(found)


@layout.register
def _expansion_layout(checked: Expansion) -> Content:
    with using(checked.claim.notation):
        return expansion_card(checked)


@layout.register
def _proof_layout(proof: Proof) -> Content:
    with using(proof.notation):
        return proof_card(proof)


@layout.register
def _identity_layout(identity: Identity) -> Content:
    with using(identity.notation):
        return identity_card(identity)


layout.register(QuasiLikelihood, quasi_likelihood_card)
latex.register(Proof, proof_latex)
