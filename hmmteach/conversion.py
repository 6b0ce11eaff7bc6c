"""Models to and from hmmlearn, which is imported only when one is asked for."""

from collections.abc import Iterable
from importlib import import_module
from typing import Any

import numpy as np

from hmmteach.core import HMM, Table
from hmmteach.errors import InputError
from hmmteach.families import Gaussian, Poisson
from hmmteach.inputs.alphabet import Label
from hmmteach.inputs.arguments import checked_model


def from_hmmlearn(
    peer: Any, *, states: Iterable[Label] | None = None, symbols: Iterable[Label] | None = None
) -> HMM:
    """The same model as one that hmmlearn has fitted.

    Parameters
    ----------
    peer : CategoricalHMM, PoissonHMM or GaussianHMM
        It must be fitted, and have one feature.
    states, symbols : labels in order, optional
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

    def column(name: str) -> Any:
        values = fitted(name)
        if values.size != peer.n_components:
            raise InputError("This model has several features, and hmmteach observes one number.")
        return values.ravel()

    if "CategoricalHMM" in kinds:
        emission = fitted("emissionprob_")
    elif "PoissonHMM" in kinds:
        emission = Poisson(column("lambdas_"))
    else:
        # The public covars_ fails until the model has seen data. "tied" stores a single variance.
        means, variances = column("means_"), fitted("_covars_").ravel()
        emission = Gaussian(means, np.sqrt(np.broadcast_to(variances, means.shape)))
    return HMM(fitted("startprob_"), fitted("transmat_"), emission, states=states, symbols=symbols)


def to_hmmlearn(model: HMM) -> Any:
    """The same model in hmmlearn, whose `fit` then carries on from these parameters.

    Parameters
    ----------
    model : HMM
        With a table, Poisson or Gaussian emissions, and no end probabilities. hmmlearn has no
        silent states, so it gets `model.folded`.

    Returns
    -------
    CategoricalHMM, PoissonHMM or GaussianHMM
        It reads a symbol as its index in `model.symbols`.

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
    if type(emitter) is Table:
        peer = hmm.CategoricalHMM(n_features=model.K, **common)
        peer.emissionprob_ = emitter.matrix.copy()
    elif type(emitter) is Poisson:
        peer = hmm.PoissonHMM(**common)
        peer.n_features = 1
        peer.lambdas_ = emitter.rates[:, np.newaxis].copy()
    elif type(emitter) is Gaussian:
        peer = hmm.GaussianHMM(covars_prior=0, **common)  # plain maximum likelihood, as here
        peer.n_features = 1
        peer.means_ = emitter.means[:, np.newaxis].copy()
        peer.covars_ = emitter.sds[:, np.newaxis] ** 2
    else:
        raise InputError(f"hmmlearn has no {emitter.title} emissions.")
    peer.startprob_ = model.initial.copy()
    peer.transmat_ = model.transition.copy()
    return peer
