"""Verdicts, proofs and identities, the independence explorer, and the checker for typed claims.

cards           what every card is built from
claim_cards     a verdict, a counterexample, and sympy's check
proof_cards     a proof's lines and their marks; `proof_latex` writes them for paper
identity_cards  the algorithms' identities
results         which card shows which result
checker         boxes in which to type a claim or a proof, with `rule_menu` under them
explorer        the independence explorer; `graph` draws its picture
"""

PUBLIC = {
    "independence": "explorer",
    "checker": "checker",
    "prove": "checker",
    "find_the_error": "checker",
}
