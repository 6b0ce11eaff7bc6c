"""Hidden Markov models, a step at a time."""

from hmmteach import cell_errors, examples, print_limit
from hmmteach.beliefs import filtered, likelihood, predicted, smoothed, smoothed_pairs
from hmmteach.conversion import from_hmmlearn, to_hmmlearn
from hmmteach.core import (
    HMM,
    backtrack,
    backward_steps,
    best_paths,
    enumerate_paths,
    forward_steps,
    path_probability,
    viterbi_steps,
)
from hmmteach.doubt.forecasts import forecast
from hmmteach.doubt.pseudo_residuals import residuals
from hmmteach.doubt.refits import bootstrap
from hmmteach.errors import ImpossibleError, InputError
from hmmteach.families import (
    DiagonalGaussian,
    Family,
    Gaussian,
    Independent,
    MultivariateGaussian,
    Poisson,
)
from hmmteach.inputs.datafiles import read_observations
from hmmteach.long_run import stationary
from hmmteach.modelfile import load, save
from hmmteach.notation import use_notation
from hmmteach.sampling import sample, sample_paths
from hmmteach.scoring import (
    log_likelihood,
    log_likelihood_each,
    posterior,
    posterior_decoding,
    posterior_each,
    viterbi,
    viterbi_each,
)
from hmmteach.training.baum_welch import baum_welch, em_steps
from hmmteach.training.comparing import compare_states
from hmmteach.training.counting import from_paths, viterbi_training
from hmmteach.training.fitting import fit

__all__ = [
    "HMM",
    "DiagonalGaussian",
    "Family",
    "Gaussian",
    "ImpossibleError",
    "Independent",
    "InputError",
    "MultivariateGaussian",
    "Poisson",
    "backtrack",
    "backward_steps",
    "baum_welch",
    "best_paths",
    "bootstrap",
    "compare_states",
    "em_steps",
    "enumerate_paths",
    "examples",
    "filtered",
    "fit",
    "forecast",
    "forward_steps",
    "from_hmmlearn",
    "from_paths",
    "likelihood",
    "load",
    "log_likelihood",
    "log_likelihood_each",
    "path_probability",
    "posterior",
    "posterior_decoding",
    "posterior_each",
    "predicted",
    "read_observations",
    "residuals",
    "sample",
    "sample_paths",
    "save",
    "smoothed",
    "smoothed_pairs",
    "stationary",
    "to_hmmlearn",
    "use_notation",
    "viterbi",
    "viterbi_each",
    "viterbi_steps",
    "viterbi_training",
]

cell_errors.install()
print_limit.install()
