"""Checking one answer.

working, mistakes     the right result of a problem, and the result of each known mistake
boxes, verdict        reading an answer, and what is said about it
tolerance, credit     which numbers are near enough, and what the boxes earn together
trellis, numbers      marking α, β or δ; and marking any other grid of numbers (see `grids`)
paths, formulas       marking states; and marking a formula
functions/            checking a student's own code

The other modules each do one step for those.
"""
