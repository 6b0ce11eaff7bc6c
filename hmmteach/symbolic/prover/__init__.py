"""Deciding whether an equation is true in every model.

powers           products, stored as the power of each factor
algebra          a normal form that knows algebra, and nothing of probability
factors          a normal form that knows the model too, for one case of the indices
separation       the same argument for all cases at once
link_search      the question that `separation` puts to z3
induction        for products that `separation` cannot rewrite
counterexamples  a small model in which the two sides differ
routes           independence, read from the model's graph
"""
