"""Whole-sequence work on a float model."""

from hmmteach.core.readable import expectation, log_likelihood, posterior, viterbi

__all__ = ["expectation", "log_likelihood", "posterior", "viterbi"]
