"""How each result of `hmmteach.symbolic` looks as a cell's last line."""

from hmmteach.symbolic.counterexamples import Counterexample
from hmmteach.symbolic.identity import Identity
from hmmteach.symbolic.proofs import Proof
from hmmteach.symbolic.quasi import QuasiLikelihood
from hmmteach.symbolic.sizes import Expansion
from hmmteach.symbolic.verdicts import Verdict
from hmmteach.views.display import html
from hmmteach.views.proofs.derivations import proof_html
from hmmteach.views.proofs.identities import identity_html, quasi_html
from hmmteach.views.proofs.verdicts import counterexample_html, expansion_html, verdict_html

html.register(Verdict, verdict_html)
html.register(Counterexample, counterexample_html)
html.register(Expansion, expansion_html)
html.register(Proof, proof_html)
html.register(Identity, identity_html)
html.register(QuasiLikelihood, quasi_html)
