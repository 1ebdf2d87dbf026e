import numpy as np
import pytest

from bakeoff_plugins.numerics.centring import centred_gram, centred_scatter, combine_samples, project


@pytest.mark.parametrize("offset", [0, 3, 2**30])
def test_products_over_several_blocks_keep_their_digits_at_any_offset(offset):
    rng = np.random.default_rng(0)
    half = rng.integers(-9, 10, size=(8, 10_000)).astype(float)
    wide, tall = np.r_[half, -half], np.r_[half.T, -half.T]  # their means are exactly zero

    def check(actual, expected):
        np.testing.assert_allclose(actual, expected, rtol=0, atol=1e-12 * np.abs(expected).max())

    check(centred_gram(wide + offset)[1], wide @ wide.T)
    check(centred_scatter(tall + offset)[1], tall.T @ tall)
    for X in wide, tall:
        mean, components = np.full(X.shape[1], float(offset)), rng.normal(size=(3, X.shape[1]))
        check(project(X + offset, mean, components), X @ components.T)
    weights = rng.normal(size=(3, 16))
    check(combine_samples(weights, wide + offset, np.full(10_000, float(offset))), weights @ wide)
