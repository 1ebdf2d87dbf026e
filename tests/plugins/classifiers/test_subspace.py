import numpy as np
import pytest
from sklearn.decomposition import PCA, TruncatedSVD
from sklearn.neighbors import NearestCentroid

from bakeoff_plugins.classifiers.subspace import NearestSubspace


def samples(width):
    random = np.random.default_rng(0)
    return random.normal(size=(45, width)), np.arange(45) % 3, random.normal(size=(200, width))


@pytest.mark.parametrize("width", [6, 40])
@pytest.mark.parametrize("center", [True, False])
def test_scores_are_in_proportion_to_each_class_s_reconstruction_error(width, center):
    X, y, new = samples(width)
    oracles = [(PCA(3) if center else TruncatedSVD(3, algorithm="arpack")).fit(X[y == c]) for c in range(3)]
    errors = np.transpose([((new - o.inverse_transform(o.transform(new))) ** 2).sum(axis=1) for o in oracles])
    scores = NearestSubspace(3, center).fit(X, y).decision_function(new)
    np.testing.assert_allclose(scores / scores[:, :1], errors / errors[:, :1], rtol=1e-5)
    assert (scores.argmax(axis=1) == errors.argmin(axis=1)).all()


def test_no_dimensions_is_the_nearest_mean():
    X, y, new = samples(6)
    assert (NearestSubspace(0).fit(X, y).predict(new) == NearestCentroid().fit(X, y).predict(new)).all()


@pytest.mark.parametrize(
    ("width", "asked", "kept"), [(2, None, 0), (10, None, 4), (6, 99, 5), (99, None, 14)]
)
def test_dimensions_are_capped_by_the_features_and_the_rank(width, asked, kept):
    assert [len(basis) for basis in NearestSubspace(asked).fit(*samples(width)[:2]).bases_] == [kept] * 3


def test_a_class_of_one_sample_is_a_point_among_lines():
    X = [[0, 0, 0], [1, 0, 0], [5, 3, 0], [0, 0, 9], [0, 1, 9]]
    assert NearestSubspace().fit(X, list("aabcc")).predict(
        [[50, 2, 0], [5, 2, 0], [0, 50, 8]]
    ).tolist() == list("abc")


def test_axes_of_equal_variance_are_not_chosen_between():
    cross = np.vstack([np.diag([3.0, 1, 1, 0, 0]), -np.diag([3.0, 1, 1, 0, 0])])
    assert len(NearestSubspace(2).fit(cross, np.zeros(10, int)).bases_[0]) == 1


def test_a_far_origin_changes_nothing():
    X, y, new = samples(10)
    assert (
        NearestSubspace().fit(X + 1e8, y).predict(new + 1e8) == NearestSubspace().fit(X, y).predict(new)
    ).all()
