import numpy as np
import pytest
from sklearn.linear_model import Ridge
from sklearn.preprocessing import normalize

from bakeoff_plugins.classifiers.crc import CRC
from benchmarks import inputs


@pytest.mark.parametrize("width", [4, 20, 70], ids=["large classes", "small classes", "wide"])
@pytest.mark.parametrize("alpha", [0, 1e-8, 0.05])
@pytest.mark.parametrize("unit", [True, False])
def test_every_rule_follows_the_definition(width, alpha, unit):
    random = np.random.default_rng(0)
    X, y, new = random.normal(size=(40, width)), random.integers(3, size=40), random.normal(size=(9, width))
    X[1], X[2] = X[0], 0
    length = np.sqrt((X**2).sum(axis=1).mean())
    atoms, targets = (normalize(X), normalize(new)) if unit else (X / length, new / length)
    if alpha:
        codes = Ridge(alpha, fit_intercept=False, solver="svd").fit(atoms.T, targets.T).coef_
    else:
        codes = np.linalg.lstsq(atoms.T, targets.T)[0].T
    parts = [(codes[:, y == c], atoms[y == c]) for c in range(3)]
    residuals = np.transpose([np.linalg.norm(targets - own @ members, axis=1) for own, members in parts])
    lengths = np.transpose([np.linalg.norm(own, axis=1) for own, _ in parts])
    expected = {
        "residual": -(residuals**2),
        "coefficient": np.transpose([own.mean(axis=1) for own, _ in parts]),
        "scaled": 1 / (1 + (residuals / lengths) ** 2),
    }
    for rule, scores in expected.items():
        np.testing.assert_allclose(CRC(alpha, rule, unit).fit(X, y).decision_function(new), scores, atol=1e-7)


def test_the_dictionary_stops_growing_with_the_samples():
    X = np.random.default_rng(0).normal(size=(5000, 6))
    assert CRC().fit(X, np.arange(5000) % 4).dictionary_.atoms.shape == (24, 6)


def test_yale_pixels(data):
    train, test, y, truth = inputs.halves(*inputs.yale())
    assert CRC().fit(train, y).score(test, truth) >= 0.98
