"""The rotation that makes many symmetric matrices most nearly diagonal (Cardoso and Souloumiac 1996)."""

import numpy as np

from bakeoff_plugins.numerics.compiling import cached_njit
from bakeoff_plugins.numerics.separation import Solution
from bakeoff_plugins.numerics.validation import Floats

PLAIN_SWEEPS = 8
OVERSHOOT = 1.6  # any factor below 2 still descends, and long valleys are crossed in far fewer sweeps


@cached_njit(fastmath=True, error_model="numpy")
def _sweep(stack: Floats, rotation: Floats, tol: float, overshoot: float, negligible: float) -> bool:
    """Turn each pair of axes by its best angle, and say whether any exceeded `tol`.

    `stack` is (size, size, matrices), and only its upper triangle is kept up to date.
    """
    size, _, depth = stack.shape
    turned = False
    for p in range(size - 1):
        for q in range(p + 1, size):
            pp, pq, qq = stack[p, p], stack[p, q], stack[q, q]
            on = off = 0.0
            for m in range(depth):
                gap, cross = pp[m] - qq[m], 2 * pq[m]
                on += gap * gap - cross * cross
                off += 2 * gap * cross
            angle = np.arctan2(off, on) / 4
            if abs(angle) <= tol or abs(on) + abs(off) <= negligible:
                continue
            turned = True
            c, s = np.cos(overshoot * angle), np.sin(overshoot * angle)
            for m in range(depth):
                a, b, d = pp[m], pq[m], qq[m]
                pp[m] = c * c * a + 2 * c * s * b + s * s * d
                qq[m] = a + d - pp[m]
                pq[m] = c * s * (d - a) + (c * c - s * s) * b
            for r in range(size):
                a, b = rotation[p, r], rotation[q, r]
                rotation[p, r], rotation[q, r] = c * a + s * b, c * b - s * a
                if r != p and r != q:
                    first, second = stack[min(p, r), max(p, r)], stack[min(q, r), max(q, r)]
                    for m in range(depth):
                        a, b = first[m], second[m]
                        first[m], second[m] = c * a + s * b, c * b - s * a
    return turned


def joint_diagonalise(matrices: Floats, max_iter: int, tol: float) -> Solution:
    """Jacobi sweeps over (matrices, size, size), until no pair of axes needs over `tol` radians."""
    stack = np.array(matrices.transpose(1, 2, 0), dtype=np.float64, order="C")
    rotation = np.eye(len(stack))
    negligible = 1e-14 * float(np.vdot(stack, stack))  # any angle is as good as another
    for sweep in range(1, max_iter + 1):
        if not _sweep(stack, rotation, float(tol), 1.0 if sweep <= PLAIN_SWEEPS else OVERSHOOT, negligible):
            return Solution(rotation, sweep)
    return Solution(rotation, max_iter, converged=False)
