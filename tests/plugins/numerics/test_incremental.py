import numpy as np
import pytest

from bakeoff_plugins.numerics.incremental import RunningAxes


@pytest.mark.parametrize("amnesic", [0, 2])
def test_follows_the_papers_rule(amnesic):
    X, vectors = np.random.default_rng(0).normal(size=(60, 7)), np.zeros((4, 7))
    for t, u in enumerate(X.copy(), 1):
        weight = (1 + amnesic * (t > 20)) / t
        for v in vectors[:t]:
            along = v if v.any() else u
            v[:] = (1 - weight) * v + weight * u * (u @ along) / np.linalg.norm(along)
            u -= (u @ v) * v / (v @ v)

    axes = RunningAxes.blank(4, 7)
    axes.learn(X, np.zeros(7), amnesic)
    np.testing.assert_allclose(axes.lengths[:, None] * axes.directions, vectors, atol=1e-10)


def test_directions_keep_unit_length_over_a_long_stream():
    axes = RunningAxes.blank(3, 5)
    axes.learn(np.random.default_rng(0).normal(size=(500_000, 5)), np.zeros(5), 3)
    np.testing.assert_allclose(np.linalg.norm(axes.directions, axis=1), 1, atol=1e-11)
