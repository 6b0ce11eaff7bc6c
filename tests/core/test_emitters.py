"""Every kind of emission offers the same methods, and a new kind needs nothing else."""

import numpy as np
import pytest

from hmmteach import examples as ex
from hmmteach.modelfile import from_toml, to_toml
from tests.core import several

KINDS = {
    "table": (ex.casino.as_floats(), ex.casino_rolls[:40]),
    "poisson": (ex.earthquakes, ex.earthquakes_counts[:40]),
    "gaussian": (ex.nile, ex.nile_flows[:40]),
} | {name: (model, several.drawn(model, 40)) for name, model in several.MODELS.items()}
each_kind = pytest.mark.parametrize(("model", "o"), KINDS.values(), ids=KINDS)


@each_kind
def test_the_parameters_are_named_columns(model, o):
    emitter = model.emitter
    assert emitter.matrix.shape == (model.J, len(emitter.column_names))
    assert len(emitter.column_headings) == len(emitter.column_names)
    swapped = model.replace(emission=emitter.with_matrix(emitter.matrix[::-1]).as_given)
    assert np.array_equal(swapped.b(o)[:].plain(), model.b(o)[:].plain()[:, ::-1])
    assert from_toml(to_toml(swapped)) == swapped != model


@each_kind
def test_the_three_ways_to_count_agree(model, o):
    emitter, values = model.emitter, model.observe([*o, None]).values
    x = np.arange(len(values)) % 2
    distinct, places = np.unique(values, axis=0, return_inverse=True)
    totals = np.zeros((len(distinct), 2))
    np.add.at(totals, (places, x), 1)
    expected = emitter.refitted(emitter.count(values, np.eye(2)[x])).matrix
    assert emitter.refitted(emitter.count_totals(distinct, totals)).matrix == pytest.approx(
        expected
    )
    assert emitter.refitted(emitter.count_along(values, x)).matrix == pytest.approx(expected)
    assert emitter.log_table(values)[-1].tolist() == [0, 0]
