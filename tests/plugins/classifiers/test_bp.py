import numpy as np
import pytest
from sklearn.datasets import load_breast_cancer, load_digits, load_iris, load_wine, make_blobs, make_circles
from sklearn.exceptions import ConvergenceWarning
from sklearn.metrics import balanced_accuracy_score
from sklearn.preprocessing import scale
from threadpoolctl import threadpool_limits

from bakeoff_plugins.classifiers.bp import BP
from benchmarks.inputs import halves

pytestmark = pytest.mark.filterwarnings("error")
train, test, y, truth = halves(*load_digits(return_X_y=True))


@pytest.mark.parametrize(
    ("settings", "least", "most_epochs"),
    [
        ({}, 0.975, 20),
        ({"activation": "relu"}, 0.975, 20),
        ({"hidden": (70, 40), "activation": "tanh/linear"}, 0.95, 40),
        ({"hidden": (256, 256), "activation": ["relu", "tanh"]}, 0.95, 30),
        ({"hidden": None}, 0.94, 70),
        ({"solver": "gdx"}, 0.97, 250),
        ({"solver": "gdx", "learning_rate": 1e6}, 0.97, 250),
    ],
)
def test_digits_are_learnt_in_few_epochs(settings, least, most_epochs):
    model = BP(**settings).fit(train, y)
    assert model.converged_
    assert model.n_iter_ == len(model.loss_curve_) <= most_epochs
    assert model.score(test, truth) >= least


@pytest.mark.parametrize("load", [load_iris, load_wine, load_breast_cancer])
def test_defaults_suit_small_tables(load):
    X, labels = load(return_X_y=True)
    train, test, y, truth = halves(scale(X), labels)
    assert BP().fit(train, y).score(test, truth) > 0.93


def test_only_a_bent_activation_learns_a_ring():
    X, y = make_circles(300, noise=0.05, factor=0.5, random_state=0)
    assert BP().fit(X, y).score(X, y) == 1
    assert BP(activation="linear").fit(X, y).score(X, y) < 0.75


@pytest.mark.parametrize("counts", [[5000, 10], [5000, 5000, 10]])
def test_a_rare_class_is_learnt(counts):
    X, y = make_blobs(counts, centers=8 * np.eye(len(counts)), random_state=0)
    assert balanced_accuracy_score(y, BP().fit(X, y).predict(X)) > 0.95


def test_a_wave_in_one_column_is_learnt():
    X = np.random.default_rng(0).normal(size=(500, 1))
    assert BP().fit(X, np.sin(3 * X[:, 0]) > 0).score(X, np.sin(3 * X[:, 0]) > 0) > 0.96


def test_labels_that_are_noise_still_converge():
    assert BP().fit(train, np.random.default_rng(0).permutation(y)).converged_


@pytest.mark.parametrize("solver", ["adam", "gdx"])
def test_training_does_not_amplify_rounding(solver):
    random = np.random.default_rng(0)
    X = random.normal(size=(300, 8))
    labels, shaken = random.integers(0, 3, 300), X * random.normal(1, 1e-13, X.shape)
    first, second = (BP(32, solver=solver).fit(rows, labels).predict_proba(X) for rows in (X, shaken))
    np.testing.assert_allclose(first, second, atol=1e-10)


def test_the_seed_fixes_the_network_for_any_number_of_threads():
    answers = []
    for threads, seed in (1, 0), (2, 0), (1, 1):
        with threadpool_limits(threads):
            answers.append(BP(random_state=seed).fit(train, y).predict_proba(test))
    np.testing.assert_allclose(answers[0], answers[1], atol=1e-10)
    assert not np.allclose(answers[0], answers[2], atol=1e-3)


@pytest.mark.parametrize("rate", [100, 1e30, 1e300])
@pytest.mark.parametrize("activation", ["tanh", "relu"])
def test_divergence_is_called_divergence(rate, activation):
    with pytest.warns(ConvergenceWarning, match="diverged"):
        model = BP(learning_rate=rate, activation=activation).fit(train[:300], y[:300])
    assert not model.converged_
    assert np.isfinite(model.predict_proba(test)).all()


@pytest.mark.parametrize("solver", ["adam", "gdx"])
def test_too_few_epochs_are_reported(solver):
    with pytest.warns(ConvergenceWarning, match="raise epochs"):
        model = BP(solver=solver, epochs=2).fit(train, y)
    assert (model.converged_, model.n_iter_) == (False, 2)


@pytest.mark.parametrize(
    "bad",
    [
        {"hidden": 0},
        {"hidden": "wide"},
        {"activation": "step"},
        {"activation": "tanh/relu"},
        {"solver": "sgd"},
        {"learning_rate": 0},
        {"epochs": 0},
        {"tol": -1},
    ],
)
def test_bad_parameters_are_named(bad):
    with pytest.raises(ValueError, match=next(iter(bad))):
        BP(**bad).fit(train, y)


def test_an_early_overshoot_on_contradictory_samples_is_not_divergence():
    for seed in range(30):
        random = np.random.default_rng(seed)
        assert BP().fit(random.integers(0, 2, (15, 1)), random.integers(0, 3, 15)).converged_
