import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn import linear_model
from sklearn.datasets import load_digits
from sklearn.preprocessing import normalize

from bakeoff_plugins.numerics.lasso import Lasso
from bakeoff_plugins.numerics.robust_lasso import RobustLasso, shrink

ROWS = {
    "gaussian": lambda r, n, d: r.normal(size=(n, d)),
    "duplicates and zeros": lambda r, n, d: r.integers(-1, 2, (n, d)).astype(float),
    "low rank": lambda r, n, d: r.normal(size=(n, d // 3 + 1)) @ r.normal(size=(d // 3 + 1, d)),
    "near duplicates": lambda r, n, d: (
        r.normal(size=(5, d))[r.integers(5, size=n)] + r.normal(0, 1e-7, (n, d))
    ),
    "nearly parallel": lambda r, n, d: 1000 + r.normal(size=(n, d)),
}


def objective(atoms, targets, codes, alpha):
    return ((targets - codes @ atoms) ** 2).sum(axis=1) / 2 + alpha * abs(codes).sum(axis=1)


@settings(max_examples=300)
@given(
    st.integers(0, 9999),
    st.sampled_from(list(ROWS)),
    st.sampled_from([1, 2, 5, 30, 200, 700]),
    st.sampled_from([1, 2, 3, 15, 40]),
    st.sampled_from([2, 0.3, 0.01, 1e-5]),
)
def test_codes_meet_the_optimality_conditions(seed, kind, count, width, alpha):
    rows = normalize(ROWS[kind](np.random.default_rng(seed), count + 6, width))
    atoms, targets = rows[:count], rows[count - 1 :]
    codes, converged, _ = Lasso(atoms, alpha).solve(targets)
    correlations, slack = (targets - codes @ atoms) @ atoms.T, 1e-7 * alpha + 2e-11
    assert converged.all()
    assert abs(correlations).max() <= alpha + slack
    np.testing.assert_allclose(correlations[codes != 0], alpha * np.sign(codes[codes != 0]), atol=slack)


@pytest.mark.parametrize(("count", "tabulated"), [(60, True), (900, False)])
def test_codes_equal_those_of_least_angle_regression(count, tabulated):
    atoms, targets = np.split(normalize(np.random.default_rng(0).normal(size=(count + 9, 20))), [count])
    solver = Lasso(atoms, 0.01)
    oracle = linear_model.LassoLars(0.01 / 20, fit_intercept=False).fit(atoms.T, targets.T)
    assert (solver.gram is not None) == tabulated
    np.testing.assert_allclose(solver.solve(targets)[0], oracle.coef_, atol=1e-8)


def test_targets_beyond_one_block_of_factors_get_the_same_codes(monkeypatch):
    atoms, targets = np.split(normalize(np.random.default_rng(0).normal(size=(420, 8))), [400])
    expected = Lasso(atoms, 0.01).solve(targets)[0]
    monkeypatch.setattr("bakeoff_plugins.numerics.lasso._FACTOR_CELLS", 1000)
    np.testing.assert_allclose(Lasso(atoms, 0.01).solve(targets)[0], expected, atol=1e-12)


def test_few_rounds_look_at_all_atoms():
    rows = normalize(load_digits().data)
    assert Lasso(rows[:900], 0.01).solve(rows[900:1000])[2].mean() < 10
    rows = normalize(np.random.default_rng(0).normal(size=(10_050, 16)))
    assert Lasso(rows[50:], 0.01).solve(rows[:50])[2].mean() < 9


def damaged_mixtures(count, width):
    random = np.random.default_rng(0)
    atoms = normalize(random.uniform(size=(count, width)))
    targets = atoms[:6] + atoms[6:12]
    targets[random.uniform(size=targets.shape) < 0.3] = 0
    return atoms, np.vstack([normalize(targets), np.zeros(width)])


@pytest.mark.parametrize("shape", [(30, 80), (120, 50)])
@pytest.mark.parametrize("tol", [0.02, 1e-5])
def test_robust_codes_are_within_tol_of_the_exact_solution(shape, tol):
    atoms, targets = damaged_mixtures(*shape)
    with_pixels = np.vstack([atoms, np.eye(shape[1])])
    best = objective(with_pixels, targets, Lasso(with_pixels, 0.005).solve(targets)[0], 0.005)
    codes, converged, _ = RobustLasso(atoms, 0.005, tol).solve(targets)
    reached = objective(
        with_pixels, targets, np.hstack([codes, shrink(targets - codes @ atoms, 0.005)]), 0.005
    )
    assert converged.all()
    assert (best - 1e-12 <= reached).all()
    assert (reached * (1 - tol) <= best).all()


def test_robust_codes_take_few_iterations_and_ignore_the_batch():
    atoms, targets = damaged_mixtures(100, 400)
    solver = RobustLasso(atoms, 0.0025, 0.02)
    codes, _, iterations = solver.solve(targets)
    assert iterations.max() <= 100
    np.testing.assert_allclose([solver.solve(row[None])[0][0] for row in targets], codes, atol=1e-12)
