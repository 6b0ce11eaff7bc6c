"""Checking a proof: a chain of equations, one to a line, each with its reason after a #.

Start with `checking`, which has `check_proof`, and `proof`, which has its result.

From text to steps
    lines          the lines, in each way in which they may have been meant
    chains         their chains of = signs, and which reason belongs to which step
    guesses        trying each way to read a text
    wording        which rules a reason names; `phrases` has the patterns for that
From a step to its mark
    steps          checking the steps one after another
    reasons        whether a reason justifies its step, and what its author is told
    matching       which rules give a step
    rewrite        a step as left ÷ right, in each case of its indices; `ratios` takes that apart
    distributions  a joint distribution which shows that a step needs the model
The rules
    names          what they are called
    rulebook       the test for each name, and which rules a proof may use
    rules          the tests for the rules of probability
    assumptions    the tests for the model's two assumptions, as most books state them
    equations      the test for a rule that is given as an equation
    combining      the books' short cuts through several rules
    propositions   the course's own six
A claim that a student is to prove
    goals          an attempt at it, with its credit and a hint
    credit         how much of the proof is done
    letters        a proof that is in other letters than the claim
"""
