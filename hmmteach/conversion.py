"""Models to and from hmmlearn, which is imported only when one is asked for."""

from collections.abc import Iterable
from importlib import import_module
from typing import Any

import numpy as np

from hmmteach.core import HMM, Emitter, Table
from hmmteach.errors import InputError
from hmmteach.families import DiagonalGaussian, Gaussian, Independent, MultivariateGaussian, Poisson
from hmmteach.inputs.alphabet import Label
from hmmteach.inputs.arguments import checked_model
from hmmteach.inputs.numbers import Array


def from_hmmlearn(
    peer: Any,
    *,
    states: Iterable[Label] | None = None,
    symbols: Iterable[Label] | None = None,
    features: Iterable[Label] | None = None,
) -> HMM:
    """The same model as one that hmmlearn has fitted.

    Parameters
    ----------
    peer : CategoricalHMM, PoissonHMM or GaussianHMM
        It must be fitted. With several features, "full" and "tied" covariances give a
        `MultivariateGaussian`, and "diag" and "spherical" a `DiagonalGaussian`. Further training
        here does not keep them tied or spherical.
    states, symbols, features : labels in order, optional
        Names for what hmmlearn knows only as 0, 1, 2, …

    Returns
    -------
    HMM
        In floats.

    Examples
    --------
    >>> import hmmteach as ht
    >>> peer = ht.to_hmmlearn(ht.examples.earthquakes)
    >>> ht.from_hmmlearn(peer, states=["quiet", "active"]) == ht.examples.earthquakes
    True
    """
    kinds = {kind.__name__ for kind in type(peer).__mro__}
    if not kinds & {"CategoricalHMM", "PoissonHMM", "GaussianHMM"}:
        raise InputError(
            f"Expected a CategoricalHMM, PoissonHMM or GaussianHMM, not {type(peer).__name__}."
        )

    def fitted(name: str) -> Any:
        if not hasattr(peer, name):
            raise InputError(f"This {type(peer).__name__} has no {name.lstrip('_')} yet: fit it.")
        return np.asarray(getattr(peer, name), float)

    if "CategoricalHMM" in kinds:
        emission = fitted("emissionprob_")
    elif "PoissonHMM" in kinds:
        emission = Independent([Poisson(rates) for rates in fitted("lambdas_").T], features)
    else:
        # The public covars_ fails until the model has seen data.
        emission = _gaussian(peer.covariance_type, fitted("means_"), fitted("_covars_"), features)
    if features is None and len(getattr(emission, "features", ())) == 1:
        emission = emission.marginal(0)
    return HMM(fitted("startprob_"), fitted("transmat_"), emission, states=states, symbols=symbols)


def _gaussian(kind: str, means: Array, covars: Array, features: Iterable[Label] | None) -> Emitter:
    """From hmmlearn's parameters. Its "tied" has one matrix for all the states."""
    J, F = means.shape
    if kind in ("full", "tied"):
        return MultivariateGaussian(means, np.broadcast_to(covars, (J, F, F)), features)
    # "spherical" has one variance for each state, which training repeats for each feature.
    variances = np.broadcast_to(covars.reshape(J, -1), (J, F))
    return DiagonalGaussian(means, np.sqrt(variances), features)


def to_hmmlearn(model: HMM) -> Any:
    """The same model in hmmlearn, whose `fit` then carries on from these parameters.

    Parameters
    ----------
    model : HMM
        With a table, or Poisson or Gaussian emissions of one or more features, and no end
        probabilities. hmmlearn has no silent states, so it gets `model.folded`.

    Returns
    -------
    CategoricalHMM, PoissonHMM or GaussianHMM
        It reads a symbol as its index in `model.symbols`, and columns in the order of
        `model.emission.features`.

    Examples
    --------
    >>> import hmmteach as ht
    >>> peer = ht.to_hmmlearn(ht.examples.casino)
    >>> print(f"{peer.score([[5], [5]]):.4f} {ht.log_likelihood(ht.examples.casino, '66'):.4f}")
    -2.0254 -2.0254
    """
    model = checked_model(model).as_floats()
    if model.end is not None or model.row_sums != "check":
        raise InputError("hmmlearn has no end probabilities, and needs every row to sum to 1.")
    try:
        hmm = import_module("hmmlearn.hmm")
    except ImportError:
        raise InputError("This needs hmmlearn: install it with `pip install hmmlearn`.") from None

    emitter, common = model.emitter, {"n_components": model.J, "init_params": ""}
    parts = emitter.parts if isinstance(emitter, Independent) else (emitter,)
    kinds = set(map(type, parts))

    def by_feature(name: str) -> Array:
        return np.column_stack([part.named_parameters[name] for part in parts])

    # With covars_prior=0, hmmlearn fits by plain maximum likelihood, as is done here.
    if type(emitter) is Table:
        peer = hmm.CategoricalHMM(**common)
        peer.emissionprob_ = emitter.matrix.copy()
    elif type(emitter) is MultivariateGaussian:
        peer = hmm.GaussianHMM(covariance_type="full", covars_prior=0, **common)
        peer.means_, peer.covars_ = emitter.means.copy(), emitter.covariances.copy()
    elif kinds == {Gaussian}:
        peer = hmm.GaussianHMM(covariance_type="diag", covars_prior=0, **common)
        peer.means_, peer.covars_ = by_feature("means"), by_feature("sds") ** 2
    elif kinds == {Poisson}:
        peer = hmm.PoissonHMM(**common)
        peer.lambdas_ = by_feature("rates")
    else:
        titles = " and ".join(dict.fromkeys(part.title for part in parts))
        where = " in one model of several features" if emitter.features else ""
        raise InputError(f"hmmlearn has no {titles} emissions{where}.")
    peer.n_features = model.K or len(emitter.features) or 1
    peer.startprob_ = model.initial.copy()
    peer.transmat_ = model.transition.copy()
    return peer
