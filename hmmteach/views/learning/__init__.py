"""Pictures of a model, and of EM changing it.

shown_states      which of a model's states get rows and columns, and their colours
states            the state diagram
state_places      where its circles stand
pattern           the transitions of a large model, as a shaded matrix
density_panels    the charts of what states emit: curves, bars of symbols, and ellipses
densities         those charts as one picture, for a model or beside a trellis
wording           the letters and numbers in EM's captions
em_run            a few iterations of EM, kept whole
em_columns        the columns of π, A and B, and how each is re-estimated
em_tables         a run as tables
em_pictures       γ along the sequence, and ln L as it climbs
em_data           the data above them, and what the states emit
em_parameters     the picture of one iteration's parameters and counts
em_explanations   the formulas, and what a click on a number opens
em_animation      Baum-Welch as an animation
surface           EM on a map of the likelihood
em_views          the player of Baum-Welch
surface_view      the player of the map
summaries         a model, an iteration and a training as a cell's last line
comparison        fits with different numbers of states as a cell's last line
"""

PUBLIC = {"baum_welch": "em_views", "likelihood_surface": "surface_view", "diagram": "states"}
