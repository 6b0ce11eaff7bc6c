"""Animations of the trellis.

In this folder n is a column of the picture and j is a row. The modules, from the numbers up:

sweeps             the core's steps for a whole sequence
excerpt            the same for a few columns of a long sequence
silent_rows        the same with rows for the silent states
silent_formulas    the general formulas that those rows change
writers            those numbers as text: decimals, fractions, logarithms and so on
captions           the equations in a caption, with their terms in boxes
layout             where the cells stand
paging             what the animations share, and how a long one is cut into pages
overview           the strip that shows the whole sequence
cell_order         which frame works out which cell
cells              forward and backward, a cell at a time
viterbi            Viterbi's sweep, and its backtrack
forward_backward   the posterior
pathlists          the paths that a cell stands for
attempt            the numbers of a student's own function in the cells
marked             a still trellis for the feedback on an answer
algorithms         the animations by name
players            the views that notebooks call
"""

PUBLIC = dict.fromkeys(("forward", "backward", "posterior", "viterbi"), "players")
