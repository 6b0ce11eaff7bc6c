"""`Probabilities` must mean what a student's own numpy means."""

import numpy as np
import pytest

import hmmteach as ht


@pytest.mark.parametrize("axis", [None, 0, 1, -1])
@pytest.mark.parametrize("total", ["sum", "max"])
@pytest.mark.parametrize("model", [ht.examples.clinic, ht.examples.clinic.as_floats()], ids="EF")
def test_sum_and_max_are_numpys(model, total, axis):
    ours = getattr(model.store(model.emission), total)(axis=axis).plain()
    expected = getattr(model.as_floats().emission, total)(axis=axis)
    assert np.asarray(ours, float) == pytest.approx(expected)


def test_with_no_axis_it_is_every_entry():
    assert ht.examples.clinic.a.sum().plain() == 2
