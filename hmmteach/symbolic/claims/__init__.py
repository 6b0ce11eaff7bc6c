"""From what a student types to a claim, and the index values that the claim speaks of.

syntax         the tree that a claim is made of
spelling       the letters that the current notation uses
parser         from text to a tree, by `grammar.lark`
syntax_errors  the message for a text that cannot be parsed
terms          how far a Σ, a Π or a / reaches
dots           what three dots stand for
shorthand      α_n(j), a_ij and the other short names of probabilities
transitions    the time that belongs to an a_ij
ranges         the conditions that a claim leaves unsaid
named_values   the values in P(X_n = j)
solver         questions about conditions, which z3 answers
cases          lists of index values to try
budget         limits on work
connections    what can be reached through pairs
writing        from a tree back to LaTeX or text
"""
