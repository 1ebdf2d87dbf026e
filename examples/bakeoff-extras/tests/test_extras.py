import numpy as np
import pytest
from bakeoff_extras.hknn import LocalHyperplanes
from bakeoff_extras.kappa import kappa
from bakeoff_extras.lpp import LocalityPreserving
from bakeoff_extras.nss import NonStationary
from sklearn.metrics import cohen_kappa_score

from bakeoff.testing import assert_conforms


@pytest.mark.parametrize("name", ["lpp", "nss", "hknn", "kappa"])
def test_conforms(name):
    assert_conforms(f"bakeoff-extras/{name}")


def test_lpp_finds_the_axis_that_parts_two_long_groups():
    rng = np.random.default_rng(0)
    X = np.column_stack([rng.uniform(-3, 3, 200), np.arange(200) % 2 * 2 + rng.normal(0, 0.02, 200)])
    assert LocalityPreserving(1).fit(X).components_[0] == pytest.approx([0, 1], abs=0.05)


def test_nss_parts_white_gaussian_sources():
    loudness = np.repeat([[1.0, 3.0], [3.0, 1.0]], 2000, axis=0)
    sources = loudness * np.random.default_rng(0).normal(size=loudness.shape)
    found = NonStationary().fit_transform(sources @ [[1.0, 0.6], [0.4, 1.0]])
    assert np.abs(np.corrcoef(sources.T, found.T)[:2, 2:]).max(axis=1).min() > 0.99


def test_hknn_fills_the_gap_between_samples():
    X, y = [[-5.0, 0.0], [5.0, 0.0], [0.0, 2.0], [0.0, 3.0]], ["line", "line", "near", "near"]
    assert LocalHyperplanes().fit(X, y).predict([[0.0, 0.5]]).tolist() == ["line"]


def test_kappa_equals_scikit_learns():
    truth, estimate = np.random.default_rng(0).choice(list("abc"), (2, 50), p=[0.6, 0.3, 0.1])
    assert kappa(truth, estimate) == pytest.approx(cohen_kappa_score(truth, estimate))
    assert np.isnan(kappa(["a"], ["a"]))
