import numpy as np
import pytest
from scipy.spatial.distance import pdist

from bakeoff_plugins.reducers.randproj import RandomProjection

X = np.random.default_rng(0).normal(size=(50, 1000))


def test_the_default_keeps_squared_distances_within_a_half():
    ratios = pdist(RandomProjection(random_state=0).fit_transform(X), "sqeuclidean") / pdist(X, "sqeuclidean")
    assert np.abs(ratios - 1).max() < 0.5
    assert ratios.mean() == pytest.approx(1, abs=0.05)


@pytest.mark.parametrize(("asked", "width"), [(7, 7), (0.07, 70), (1e-15, 1), (5000, 1000), (None, 189)])
def test_width(asked, width):
    assert RandomProjection(asked).fit_transform(X).shape == (50, width)


def test_the_seed_decides_the_directions():
    first, again, other = (RandomProjection(5, seed).fit(X).components_ for seed in (1, 1, 2))
    assert np.array_equal(first, again) and not np.allclose(first, other)


def test_reconstruction_has_the_same_scores():
    scores = (reducer := RandomProjection(20, random_state=0)).fit_transform(X)
    np.testing.assert_allclose(reducer.transform(reducer.inverse_transform(scores)), scores, atol=1e-9)
