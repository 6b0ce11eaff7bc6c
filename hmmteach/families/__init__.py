"""Emissions that are numbers: Poisson for counts, Gaussian for measurements, or your own.

base        `Family`, which makes an `Emitter` out of a log density and a weighted fit
parameters  the checks on a family's parameters
grid        drawing from a family of which only the density is known
poisson, gaussian
"""

from hmmteach.errors import InputError
from hmmteach.families.base import Family, Weighted
from hmmteach.families.gaussian import Gaussian
from hmmteach.families.poisson import Poisson

__all__ = ["Family", "Gaussian", "Poisson", "Weighted", "family_named"]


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
            f"There is no family {name!r}: choose from {', '.join(known)}, or define your own."
        )
    return known[key]
