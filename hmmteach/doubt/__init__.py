"""Can I trust the fit? Forecasts, bootstrap intervals and pseudo-residuals.

The definitions are those of Zucchini, MacDonald and Langrock, Hidden Markov Models for Time Series.

forecasts                  the distribution of a later observation
pseudo_residuals, scores   how surprising each observation is
bands                      what those look like when the model is right
refits                     the bootstrap: simulate, and fit again
matching                   which state of a refit is which
intervals                  what the refits say of each parameter, and where they say nothing
mixtures, simulating       what several of those share
"""
