"""Emissions that are numbers: Poisson for counts, Gaussian for measurements, or your own.

distribution    what all of them share
base            `Family`, which makes an `Emitter` out of a log density and a weighted fit
parameters      the checks on a family's parameters
tails           each state's distribution function and mean; `normal` has Φ
grid            those, and random draws, for a family of which only the density is known
poisson, gaussian

joint           what the emitters of several features share
independent     a family or a table for each feature
diagonal        the same with Gaussians alone, which is quicker
multivariate    a Gaussian with full `covariances`
meanings        which parameter, of which features, each column of a `matrix` is
"""

from hmmteach.errors import InputError
from hmmteach.families.base import Family
from hmmteach.families.diagonal import DiagonalGaussian
from hmmteach.families.distribution import Weighted
from hmmteach.families.gaussian import Gaussian
from hmmteach.families.independent import Independent
from hmmteach.families.multivariate import MultivariateGaussian
from hmmteach.families.poisson import Poisson

__all__ = [
    "GAUSSIANS",
    "DiagonalGaussian",
    "Family",
    "Gaussian",
    "Independent",
    "MultivariateGaussian",
    "Poisson",
    "Weighted",
    "family_named",
]

# What `fit` and a model file call the Gaussians of several features.
GAUSSIANS: dict[str, type[MultivariateGaussian | DiagonalGaussian]] = {
    "multivariate": MultivariateGaussian,
    "full": MultivariateGaussian,
    "diagonal": DiagonalGaussian,
    "diag": DiagonalGaussian,
}


def family_named(name: str) -> type[Family]:
    """Poisson, Gaussian, or the newest family of that name that the user has defined."""
    known: dict[str, type[Family]] = {"poisson": Poisson, "gaussian": Gaussian}
    to_visit = Family.__subclasses__()
    while to_visit:
        family = to_visit.pop(0)
        known[family.__name__.lower()] = family
        to_visit += family.__subclasses__()
    known.setdefault("normal", Gaussian)
    key = str(name).strip().lower()
    if key not in known:
        raise InputError(
            f"There is no family {name!r}: choose from {', '.join(known)}, or define your own. "
            "Several features may also be multivariate or diagonal."
        )
    return known[key]
