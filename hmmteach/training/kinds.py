"""Which kinds of emission could suit some data, and the data as each kind reads them."""

import re
from collections.abc import Iterator, Mapping, ValuesView
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from hmmteach.core import Emitter, Table
from hmmteach.errors import InputError
from hmmteach.families import (
    GAUSSIANS,
    DiagonalGaussian,
    Family,
    Gaussian,
    Independent,
    MultivariateGaussian,
    Poisson,
    family_named,
)
from hmmteach.inputs.alphabet import Alphabet, Label, alphabet_of, is_missing, labels_of
from hmmteach.inputs.arguments import is_model
from hmmteach.inputs.batch import Batch, observe_all, observe_each
from hmmteach.inputs.features import Columns, feature_names, sequences_of_features
from hmmteach.inputs.numbers import Array
from hmmteach.inputs.observations import Observed, index_of, is_number, observe, with_index
from hmmteach.inputs.splitting import split_alike, split_all
from hmmteach.training.columns import (
    check_can_be_fitted,
    columns_by_feature,
    holds_features,
    kind_of_each,
)

MOST_FACES = 12  # whole numbers with more different values than this are not taken for labels


class Attempt(NamedTuple):
    """One kind of emission to try."""

    emitter: Emitter  # which makes the first guesses
    data: Batch


def attempts_for(given: Any, emission: Any) -> list[Attempt]:
    """The kind of emission that was asked for, or with None, each that could suit the data."""
    if is_model(given) or isinstance(given, int):
        raise InputError("fit takes the data first. To train from a model, use ht.baum_welch.")
    if isinstance(given, Iterator | ValuesView):
        given = list(given)  # it is looked at more than once
    if isinstance(emission, Emitter) and emission.features:
        return [_reading(emission, given)]
    is_by_column = isinstance(emission, list | tuple | Mapping)
    is_gaussian = _gaussian_named(emission) is not None
    if holds_features(given, is_by_column or is_gaussian, _word(emission) == "categorical"):
        return _for_features(sequences_of_features(given), emission)
    if is_by_column:
        raise InputError(
            "emission has a kind for each column, but the data have one value at each time. Give "
            "one kind, or data with several columns, such as a DataFrame."
        )
    return _for_single_values(given, Gaussian if is_gaussian else emission)


def emission_name(emitter: Emitter) -> str:
    """What `fit` takes as `emission` to give this kind of emitter. Mixed parts are listed."""
    if type(emitter) is Independent:
        return ", ".join(dict.fromkeys(map(emission_name, emitter.parts)))
    if isinstance(emitter, MultivariateGaussian):
        return "gaussian"
    return "diagonal" if isinstance(emitter, DiagonalGaussian) else emitter.title.lower()


def _for_single_values(given: Any, emission: Any) -> list[Attempt]:
    if emission is None:
        attempts = _by_the_data(split_all(given, are_labels=False))
    elif _word(emission) == "categorical":
        attempts = [_as_symbols(split_all(given, are_labels=True))]
    else:
        return [_reading(_emitter_for(emission), given)]
    _check_not_all_missing(attempts[0].data)
    return [Attempt(emitter, _with_indexes(data, given)) for emitter, data in attempts]


def _with_indexes(data: Batch, given: Any) -> Batch:
    """Splitting took only the items of each pandas column, so its index is put back."""
    columns = given if isinstance(given, list | tuple) else [given]
    if len(columns) != len(data) or not any(hasattr(column, "iloc") for column in columns):
        return data
    pairs = zip(data, columns, strict=True)
    return Batch.of([with_index(observed, index_of(column)) for observed, column in pairs])


def _word(emission: Any) -> str:
    return emission.strip().lower() if isinstance(emission, str) else ""


def _check_not_all_missing(data: Batch) -> None:
    if data.observed.missing.all():
        raise InputError("Every observation is missing, so there is nothing to fit.")


def _emitter_for(emission: Any) -> Emitter:
    """Given only its class or its name, a family has no parameters yet."""
    if isinstance(emission, Emitter):
        return emission
    if isinstance(emission, type) and issubclass(emission, Family):
        return emission.blank()
    return family_named(emission).blank()


def _by_the_data(sequences: list[Any]) -> list[Attempt]:
    """Any numbers may be measurements. Whole ones may also be counts, or the faces of a die."""
    if not _are_numbers(sequences):
        return [_as_symbols(sequences)]
    try:
        data = _observed((), sequences)
    except InputError as error:
        raise InputError(f'{error} For labels, pass emission="categorical".') from None
    _check_not_all_missing(data)
    attempts = [Attempt(Gaussian.blank(), data)]
    kinds = _other_kinds(data.observed.values)
    if "poisson" in kinds:
        attempts.append(Attempt(Poisson.blank(), data))
    if "categorical" in kinds:
        attempts.append(_as_symbols(sequences))
    return attempts


def _other_kinds(values: Array) -> list[str]:
    """The kinds besides a Gaussian that could suit these numbers, in one column or in several."""
    if (np.floor(values) < values).any():  # NaN is not
        return []
    kinds = [] if (values < 0).any() else ["poisson"]
    columns = values.reshape(len(values), -1).T
    if all(len(np.unique(x[~np.isnan(x)])) <= MOST_FACES for x in columns):
        kinds.append("categorical")
    return kinds


def _are_numbers(sequences: list[Any]) -> bool:
    """Are at least half of the first items numbers? The text "1662" is four symbols."""
    first = sequences[0]
    if isinstance(first, Observed):
        return not first.symbols
    if isinstance(first, str):
        return False
    if isinstance(first, np.ndarray) and first.dtype.kind not in "OUS":  # objects, or text
        return True
    items = [item for sequence in sequences[:200] for item in sequence[:200]]
    present = [item for item in items if not is_missing(item)]
    return 2 * sum(map(is_number, present)) >= len(present)


def _as_symbols(sequences: list[Any]) -> Attempt:
    uniform = _uniform_table(sequences)
    return Attempt(uniform, _observed(uniform.symbols, sequences))


def _uniform_table(sequences: list[Any]) -> Table:
    symbols = _alphabet(sequences)
    return Table(np.full((1, len(symbols)), 1 / len(symbols)), symbols)


def _alphabet(sequences: list[Any]) -> Alphabet:
    """The one with which all the sequences were checked already, or else the symbols in them."""
    alphabets = {getattr(sequence, "symbols", ()) for sequence in sequences}
    if len(alphabets) == 1 and () not in alphabets:
        return alphabet_of(alphabets.pop())
    # A sequence that was checked already gives its whole alphabet, or else the numbers in it.
    listed = ((o.symbols or o.labels) if isinstance(o, Observed) else o for o in sequences)
    return alphabet_of(labels_of(listed, "symbols"))


def _observed(symbols: tuple[Label, ...], sequences: list[Any]) -> Batch:
    if len(sequences) == 1:  # then a message need not name the sequence
        return Batch.of([observe(symbols, sequences[0])])
    return observe_each(symbols, sequences, partial(observe, symbols))


# Several features


def _gaussian_named(emission: Any) -> Any:
    """The class of a Gaussian of several features, if that was asked for."""
    if isinstance(emission, type) and emission in GAUSSIANS.values():
        return emission
    return GAUSSIANS.get(_word(emission))


def _for_features(sequences: list[Any], emission: Any) -> list[Attempt]:
    features = feature_names(Columns(sequences[0]).names)
    if emission is None:
        return _by_the_columns(sequences, features)
    return [_checked_reading(_joint_emitter(sequences, features, emission), sequences)]


def _checked_reading(emitter: Emitter, sequences: list[Any]) -> Attempt:
    """`_reading`, where each column was taken for a feature only because it was there."""
    try:
        attempt = _reading(emitter, sequences)
    except InputError as error:
        if not re.search("Column .* not (a number|plain numbers)", str(error)):
            raise
        raise InputError(
            f"{error} Leave that column out, or make it the index. If it holds labels, give each "
            'column its kind, as in emission=["gaussian", "categorical"].'
        ) from None
    check_can_be_fitted(emitter, attempt.data.observed.values)
    return attempt


def _reading(emitter: Emitter, sequences: Any) -> Attempt:
    data = observe_all(emitter.symbols, sequences, emitter.observe, emitter.features)
    _check_not_all_missing(data)
    return Attempt(emitter, data)


def _by_the_columns(sequences: list[Any], features: tuple[Label, ...]) -> list[Attempt]:
    """As `_by_the_data`: full covariances, and for whole numbers, counts or labels too."""
    gaussian = _checked_reading(MultivariateGaussian.blank(features), sequences)
    values = gaussian.data.observed.values
    others = [_joint_emitter(sequences, features, kind) for kind in _other_kinds(values)]
    return [gaussian, *(_reading(emitter, sequences) for emitter in others)]


def _joint_emitter(sequences: list[Any], features: tuple[Label, ...], emission: Any) -> Emitter:
    """An emitter of these features, with no parameters yet."""
    gaussian = _gaussian_named(emission)
    if gaussian is DiagonalGaussian:
        return DiagonalGaussian.blank(features, [Gaussian.blank()] * len(features))
    if gaussian or emission is Gaussian or _word(emission) in ("gaussian", "normal"):
        return MultivariateGaussian.blank(features)
    kinds = kind_of_each(features, emission)
    parts: list[Emitter] = []
    for name, kind, columns in zip(
        features, kinds, columns_by_feature(sequences, features), strict=True
    ):
        try:
            if _word(kind) == "categorical":
                parts.append(_uniform_table(split_alike(columns)))
            else:
                parts.append(_emitter_for(kind))
        except InputError as error:
            raise InputError(f"Column {name!r}: {error}") from None
    return Independent.blank(features, parts)
