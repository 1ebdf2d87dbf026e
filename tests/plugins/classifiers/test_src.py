import numpy as np
import pytest
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import LassoLars
from sklearn.preprocessing import normalize

from bakeoff_plugins.classifiers.src import SRC
from benchmarks import inputs

pytestmark = pytest.mark.filterwarnings("error")


def corrupt(X, share, peak):
    random, X = np.random.default_rng(0), X.copy()
    count = round(share * X.shape[1])
    for image in X:
        image[random.choice(len(image), count, replace=False)] = random.uniform(0, peak, count)
    return X


def occlude(X, share, peak, shape):
    random, X, side = np.random.default_rng(0), X.copy(), round(np.sqrt(share * X.shape[1]))
    for image in X.reshape(-1, *shape):
        top, left = random.integers(np.array(shape) - side + 1)
        image[top : top + side, left : left + side] = random.uniform(0, peak, (side, side))
    return X


@pytest.mark.parametrize("width", [8, 60])
@pytest.mark.parametrize("robust", [False, True])
def test_codes_and_rules_follow_the_definition(width, robust):
    random = np.random.default_rng(0)
    X, y, new = random.normal(size=(40, width)), random.integers(3, size=40), random.normal(size=(6, width))
    atoms, targets = normalize(X), normalize(new)
    dictionary = np.vstack([atoms, np.eye(width)]) if robust else atoms
    solution = LassoLars(0.01 / width, fit_intercept=False).fit(dictionary.T, targets.T).coef_
    codes, clean = solution[:, :40], targets - solution[:, 40:] if robust else targets
    residuals = np.transpose(
        [((clean - codes[:, y == c] @ atoms[y == c]) ** 2).sum(axis=1) for c in range(3)]
    )
    means = np.transpose([codes[:, y == c].mean(axis=1) for c in range(3)])
    for rule, expected in ("residual", -residuals), ("coefficient", means):
        model = SRC(alpha=0.01, rule=rule, robust=robust).fit(X, y)
        np.testing.assert_allclose(model.decision_function(new), expected, atol=1e-7)
    np.testing.assert_allclose(model.codes(new).toarray(), codes, atol=1e-7)


def test_concentration_runs_from_one_class_to_all_alike():
    new = [[5, 0, 0], [1, 1, 1], [1, -1, 0], [0, 0, 0]]
    np.testing.assert_allclose(
        SRC().fit(np.eye(3), [2, 0, 1]).concentration(new), [1, 0, 0.25, 0], atol=1e-12
    )


def test_a_sample_that_is_only_rounding_has_no_code():
    assert SRC().fit(np.eye(3), [0, 1, 2]).codes([[0, 1e-16, 0]]).nnz == 0


def test_the_default_alpha_shrinks_with_the_pixel_count_only_if_robust():
    def alpha(width, **parameters):
        return SRC(**parameters).fit(np.eye(2, width), [0, 1]).alpha_

    assert alpha(10_000) == alpha(9, robust=True) == 0.01
    assert alpha(400, robust=True) == pytest.approx(5 * alpha(10_000, robust=True))
    assert alpha(400, robust=True, alpha=0.2) == 0.2


def test_robust_ignores_a_patch_taken_from_another_class():
    X = np.random.default_rng(0).uniform(size=(10, 400))
    patched = X.copy()
    patched[:, :100] = 4 * np.roll(X, 1, axis=0)[:, :100]
    assert SRC(robust=True).fit(X, range(10)).score(patched, range(10)) == 1
    assert SRC().fit(X, range(10)).score(patched, range(10)) < 0.5


@pytest.mark.parametrize(("robust", "limit"), [(False, "max_rounds"), (True, "max_iter")])
def test_stopping_short_warns(robust, limit):
    X = np.random.default_rng(0).normal(size=(60, 250))
    model = SRC(robust=robust).fit(X[:50], np.arange(50) % 2)
    setattr(model.solver_, limit, 1)
    with pytest.warns(ConvergenceWarning, match="src stopped"):
        assert np.isfinite(model.decision_function(X[50:])).all()


def test_yale_pixels(data):
    train, test, y, truth = inputs.halves(*inputs.yale())
    assert SRC().fit(train, y).score(test, truth) >= 0.96


def test_robust_on_damaged_yale(data):
    train, test, y, truth = inputs.halves(*inputs.yale())
    model, test, truth = SRC(robust=True).fit(train, y), test[:100], truth[:100]
    assert model.score(corrupt(test, 0.4, 255), truth) >= 0.85
    assert model.score(occlude(test, 0.2, 255, (32, 32)), truth) >= 0.8
    assert model.solver_.solve(normalize(corrupt(test[:20], 0.4, 255)))[2].mean() < 80


def test_robust_on_damaged_orl(data):
    X, y = inputs.orl()
    model, test, truth = SRC(robust=True).fit(X[::2], y[::2]), X[1::10], y[1::10]
    assert model.score(corrupt(test, 0.6, 1), truth) >= 0.9
    assert model.score(occlude(test, 0.2, 1, (112, 92)), truth) >= 0.9
