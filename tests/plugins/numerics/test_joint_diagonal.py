import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from bakeoff_plugins.numerics.joint_diagonal import joint_diagonalise


def off_diagonal(rotation, matrices):
    return (rotation @ matrices @ rotation.T) * (1 - np.eye(len(rotation)))


@given(st.integers(2, 9), st.integers(1, 6), st.integers(0, 1000))
def test_matrices_with_common_axes_become_diagonal_even_with_repeated_eigenvalues(size, depth, seed):
    rng = np.random.default_rng(seed)
    axes = np.linalg.qr(rng.normal(size=(size, size)))[0]
    matrices = (axes * rng.integers(-2, 3, (depth, 1, size))) @ axes.T
    solution = joint_diagonalise(matrices, max_iter=40, tol=1e-9)
    assert solution.converged
    np.testing.assert_allclose(solution.unmixing @ solution.unmixing.T, np.eye(size), atol=1e-12)
    np.testing.assert_allclose(off_diagonal(solution.unmixing, matrices), 0, atol=1e-5)


def test_other_matrices_end_where_no_small_turn_helps():
    rng = np.random.default_rng(0)
    matrices = rng.normal(size=(5, 8, 8))
    matrices = matrices + matrices.mT
    solution = joint_diagonalise(matrices, max_iter=80, tol=1e-8)
    assert solution.converged
    least = np.linalg.norm(off_diagonal(solution.unmixing, matrices))
    for _ in range(50):
        turn = np.linalg.qr(np.eye(8) + 1e-4 * rng.normal(size=(8, 8)))[0]
        assert np.linalg.norm(off_diagonal(turn @ solution.unmixing, matrices)) > least


def test_a_start_exactly_between_the_axes_is_left():
    matrices = np.array([[[1.0, 1.0], [1.0, 1.0]]])
    rotation = joint_diagonalise(matrices, max_iter=5, tol=1e-9).unmixing
    np.testing.assert_allclose(off_diagonal(rotation, matrices), 0, atol=1e-12)
