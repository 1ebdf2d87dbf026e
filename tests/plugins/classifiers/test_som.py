import numpy as np
import pytest
from scipy.spatial.distance import cdist
from scipy.stats import ortho_group, spearmanr
from sklearn.datasets import load_wine
from sklearn.preprocessing import scale
from sklearn.utils.estimator_checks import check_estimator

from bakeoff_plugins.classifiers import som
from bakeoff_plugins.classifiers.som import SOMClassifier, SOMReducer
from bakeoff_plugins.numerics import kohonen
from benchmarks import inputs

pytestmark = pytest.mark.filterwarnings("error", "ignore::sklearn.exceptions.SkipTestWarning")
both_rules = pytest.mark.parametrize("rule", ["batch", "online"])
WINE, CULTIVAR = scale(load_wine().data), np.array(["one", "two", "three"])[load_wine().target]
PLACES = np.indices((4, 7)).reshape(2, -1).T


def distances(model, X):
    return cdist(X, model.weights_.reshape(-1, X.shape[1]))


def gaussian(sigma):
    return np.exp(-cdist(PLACES, PLACES, "sqeuclidean") / (2 * sigma**2))


def test_one_name_serves_both_hooks():
    assert (som.classifier(), som.reducer()) == ({"som": SOMClassifier}, {"som": SOMReducer})
    assert "n_components" not in SOMReducer().get_params()
    check_estimator(SOMReducer())


@pytest.mark.parametrize("rate", [1, 0.3])
def test_a_batch_epoch_follows_the_definition(rate):
    units = WINE[:28].copy()
    pull = gaussian(1.2)[cdist(WINE, units).argmin(axis=1)]
    expected = units + rate * (pull.T @ WINE / pull.sum(axis=0)[:, None] - units)
    kohonen.train_batch(units.reshape(4, 7, -1), WINE, 1.2, rate, epochs=1)
    np.testing.assert_allclose(units, expected, atol=1e-5)


def test_an_online_epoch_follows_the_definition():
    units, expected = WINE[:28].copy(), WINE[:28].copy()
    for step, sample in enumerate(WINE[np.random.RandomState(0).permutation(178)]):
        pull = 0.4 * (1 - step / 178) * gaussian(1.5)[cdist([sample], expected).argmin()]
        expected += pull[:, None] * (sample - expected)
    kohonen.train_online(units.reshape(4, 7, -1), WINE, 1.5, 0.4, 1, np.random.RandomState(0))
    np.testing.assert_allclose(units, expected, atol=1e-5)


@both_rules
def test_coordinates_and_errors_come_from_the_final_weights(rule):
    model = SOMReducer(4, 7, sigma=0.3, epochs=2, rule=rule)
    coordinates = model.fit_transform(WINE)
    first, second = distances(model, WINE).argsort(axis=1)[:, :2].T
    apart = abs(PLACES[first] - PLACES[second]).max(axis=1) > 1
    assert (coordinates == PLACES[first]).all()
    assert model.quantization_error(WINE) == pytest.approx(distances(model, WINE).min(axis=1).mean())
    assert model.topographic_error(WINE) == apart.mean() > 0


def test_a_unit_takes_its_majority_and_an_empty_one_its_nearest_s():
    model = SOMClassifier(9, 14).fit(WINE, CULTIVAR)
    units, labels = model.weights_.reshape(-1, 13), model.pictures()[0].values.ravel()
    winners = distances(model, WINE).argmin(axis=1)
    hit = np.unique(winners)
    for unit in hit:
        votes = CULTIVAR[winners == unit].tolist()
        assert votes.count(labels[unit]) == max(map(votes.count, votes))
    assert len(hit) < len(units)
    assert (labels == labels[hit][cdist(units, units[hit]).argmin(axis=1)]).all()
    assert (model.predict(WINE) == labels[winners]).all()


def test_a_tied_unit_sides_with_its_neighbours():
    X = np.repeat([[0.0], [1], [2]], 2, axis=0)
    assert SOMClassifier(1, 3, sigma=0.3).fit(X, list("bbabbb")).predict([[1]]) == ["b"]


def test_pictures_are_the_label_map_and_the_u_matrix():
    model = SOMClassifier(4, 7).fit(WINE, CULTIVAR)
    labels, u_matrix = model.pictures()
    beside = cdist(PLACES, PLACES) == 1
    gaps = distances(model, model.weights_.reshape(28, -1))
    assert (labels.kind, labels.values.shape, set(labels.values.flat)) == ("labels", (4, 7), set(CULTIVAR))
    np.testing.assert_allclose(u_matrix.values, gaps.mean(axis=1, where=beside).reshape(4, 7))
    assert SOMReducer(1, 1).fit(WINE).pictures()[0].values.tolist() == [[0]]


@both_rules
@pytest.mark.parametrize("shape", [(1, 25), (25, 1)])
def test_a_chain_follows_a_curve_in_order(rule, shape):
    along = np.linspace(0, 3, 300)
    coordinates = SOMReducer(*shape, rule=rule).fit_transform(np.column_stack([np.cos(along), np.sin(along)]))
    assert abs(spearmanr(along, coordinates.sum(axis=1)).statistic) > 0.99


@both_rules
def test_a_narrower_sigma_and_a_higher_rate_fit_more_closely(rule):
    def error(**parameters):
        return SOMReducer(12, 12, rule=rule, **parameters).fit(WINE).quantization_error(WINE)

    assert error(sigma=0.4) < error(sigma=1) < error(sigma=3)
    assert error(learning_rate=0.8) < error(learning_rate=0.1) < error(learning_rate=0.01)


def test_the_default_size_follows_the_data():
    X = np.random.default_rng(0).normal(size=(2000, 2))
    assert [SOMReducer().fit(X[:count]).weights_.shape[0] for count in (2, 200, 2000)] == [3, 30, 64]


def test_the_seed_decides_the_map():
    first, again, other = (SOMReducer(random_state=seed).fit_transform(WINE) for seed in (1, 1, 2))
    assert (first == again).all()
    assert (first != other).any()


def test_wide_data_trains_in_its_span_to_the_same_map():
    turn = ortho_group.rvs(100, random_state=0)[:13]
    narrow, wide = SOMReducer(5, 6).fit(WINE[::5]), SOMReducer(5, 6).fit(WINE[::5] @ turn + 7)
    np.testing.assert_allclose(wide.weights_, narrow.weights_ @ turn + 7, atol=1e-9)


def test_rounding_does_not_turn_the_map_on_whitened_data():
    white = np.linalg.svd(WINE, full_matrices=False)[0]
    nudged = white * np.random.default_rng(0).normal(1, 1e-13, white.shape)
    assert (SOMReducer().fit_transform(white) == SOMReducer().fit_transform(nudged)).all()


def test_sixteen_epochs_order_and_fit_digits():
    X = inputs.digits()[0]
    model = SOMReducer(20, 20).fit(X)
    assert model.quantization_error(X) < 16.6
    assert model.topographic_error(X) < 0.08
