"""Learning a model from data.

baum_welch          EM to the end, from a model
stationary_start    its M step, when π follows from A
leaping             the same EM in fewer iterations
counting, pairs     from known paths, or Viterbi's
fitting             from the data alone: which `kinds` of emission to try, from which `guesses`
columns             whether the data have several features, and which columns cannot be fitted
sharing, racing     how a guess shares the data out among the states, and how the guesses compete
collapse            whether a likelihood is inflated
comparing           how many states
result              what they all return
bound, landscape    why EM climbs, and what it climbs
entries             changing one parameter
"""
