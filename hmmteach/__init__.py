"""Hidden Markov models, a step at a time."""

from hmmteach.core import examples
from hmmteach.core.counting import from_paths, viterbi_training
from hmmteach.core.decoding import backtrack, best_paths
from hmmteach.core.em import em_steps
from hmmteach.core.errors import ImpossibleError, InputError
from hmmteach.core.inference import filtered, likelihood, predicted, smoothed, smoothed_pairs
from hmmteach.core.model import HMM
from hmmteach.core.modelfile import load, save
from hmmteach.core.paths import enumerate_paths, path_probability
from hmmteach.core.sampling import sample
from hmmteach.core.scoring import log_likelihood, posterior, posterior_decoding, viterbi
from hmmteach.core.training import baum_welch
from hmmteach.core.trellis import backward_steps, forward_steps, viterbi_steps

__all__ = [
    "HMM",
    "ImpossibleError",
    "InputError",
    "backtrack",
    "backward_steps",
    "baum_welch",
    "best_paths",
    "em_steps",
    "enumerate_paths",
    "examples",
    "filtered",
    "forward_steps",
    "from_paths",
    "likelihood",
    "load",
    "log_likelihood",
    "path_probability",
    "posterior",
    "posterior_decoding",
    "predicted",
    "sample",
    "save",
    "smoothed",
    "smoothed_pairs",
    "viterbi",
    "viterbi_steps",
    "viterbi_training",
]
