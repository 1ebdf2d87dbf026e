"""The lasso's compiled loops: Goldfarb and Idnani's dual active-set method, a few candidates a round.

The caller provides all storage, which keeps compilation short. Storage past the active atoms holds zeros,
so that loops may run on to a multiple of `PADDING`, and take four rows a pass: one is too short to fill
the processor.
"""

from typing import Any, NamedTuple

import numpy as np
from numba import njit

from bakeoff_plugins.numerics.compiling import cached_njit
from bakeoff_plugins.numerics.distances import TIE, Indices
from bakeoff_plugins.numerics.validation import Floats

PADDING = 8
_UNBOUNDED = 1e300  # fastmath assumes that nothing is infinite
_MATH: dict[str, Any] = {"fastmath": True, "error_model": "numpy"}
# For compiled callers only: with no entry from Python, these compile sooner.
_NO_ENTRY: dict[str, Any] = {"no_cpython_wrapper": True, "no_cfunc_wrapper": True}
_inner = njit(**_MATH, **_NO_ENTRY)


class Problem(NamedTuple):
    table: Floats  # the atoms or, if `tabulated`, their Gram matrix; a residual is a row of the same kind
    tabulated: bool
    alpha: float
    max_rounds: int


class Supports(NamedTuple):
    """The atoms in use, one row for each target."""

    sizes: Indices
    atoms: Indices
    values: Floats
    signs: Floats
    factors: Floats  # any F with F.T @ F the inverse of those atoms' Gram matrix


class Scratch(NamedTuple):
    candidates: Indices
    cross: Floats  # inner products, (atoms in use, candidates)
    vectors: Floats
    in_order: Indices  # 0, 1, 2...


@_inner
def _inner_product(table: Floats, tabulated: bool, a: int, b: int) -> float:
    if tabulated:
        return table[a, b]
    total = 0.0
    for j in range(table.shape[1]):
        total += table[a, j] * table[b, j]
    return total


@_inner
def _subtract(out: Floats, start: Floats, weights: Floats, rows: Floats, which: Indices, size: int) -> None:
    """out = start - weights[:size] @ rows[which[:size]]"""
    for j in range(rows.shape[1]):
        out[j] = start[j]
    for i in range(0, size, 4):
        a, b, c, d = weights[i], weights[i + 1], weights[i + 2], weights[i + 3]
        p, q, r, s = which[i], which[i + 1], which[i + 2], which[i + 3]
        for j in range(rows.shape[1]):
            out[j] -= a * rows[p, j] + b * rows[q, j] + c * rows[r, j] + d * rows[s, j]


@_inner
def _solve(F: Floats, size: int, right: Floats, out: Floats) -> float:
    """out = F.T @ F @ right. Returns right @ out."""
    width, energy = (size + PADDING - 1) & -PADDING, 0.0
    for j in range(width):
        out[j] = 0.0
    for i in range(0, size, 4):
        a = b = c = d = 0.0
        for j in range(width):
            a += F[i, j] * right[j]
            b += F[i + 1, j] * right[j]
            c += F[i + 2, j] * right[j]
            d += F[i + 3, j] * right[j]
        energy += a * a + b * b + c * c + d * d
        for j in range(width):
            out[j] += a * F[i, j] + b * F[i + 1, j] + c * F[i + 2, j] + d * F[i + 3, j]
    return energy


@_inner
def _drop(F: Floats, size: int, gone: int, solution: Floats, column: Floats, image: Floats) -> float:
    """Removes an atom from F and from a solution of `_solve`. The last atom takes its place.

    Returns how much less `_solve` would now return.
    """
    width, last, pivot = (size + PADDING - 1) & -PADDING, size - 1, 0.0
    for i in range(size):
        column[i], F[i, gone] = F[i, gone], F[i, last]
        F[i, last] = 0.0
        pivot += column[i] * column[i]
    for j in range(width):
        image[j] = 0.0
    for i in range(0, size, 4):
        a, b, c, d = column[i], column[i + 1], column[i + 2], column[i + 3]
        for j in range(width):
            image[j] += a * F[i, j] + b * F[i + 1, j] + c * F[i + 2, j] + d * F[i + 3, j]
    share, solution[gone] = solution[gone] / pivot, solution[last]
    # A Householder reflection gathers the column into the last row, which then goes with it.
    length = np.sqrt(pivot) if column[last] > 0 else -np.sqrt(pivot)
    scale = 1 / (pivot + length * column[last])
    for j in range(width):
        solution[j] -= share * image[j]
        image[j] = scale * (image[j] + length * F[last, j])
        F[last, j] = 0.0
    for i in range(last):
        weight = column[i]
        for j in range(width):
            F[i, j] -= weight * image[j]
    return share * share * pivot


@_inner
def _nominate(correlations: Floats, limit: float, candidates: Indices, strongest: Floats) -> int:
    """Deals the atoms into piles, lists each pile's strongest if above the limit, and returns how many."""
    piles, found = len(candidates), 0
    for k in range(piles):
        strongest[k] = 0.0
    for start in range(0, len(correlations), piles):
        dealt = correlations[start : start + piles]
        for k in range(len(dealt)):
            better = abs(dealt[k]) > strongest[k] + TIE
            strongest[k] = abs(dealt[k]) if better else strongest[k]
            candidates[k] = start + k if better else candidates[k]
    for k in range(piles):
        if strongest[k] > limit:
            candidates[found] = candidates[k]
            found += 1
    return found


@_inner
def _improve(
    problem: Problem, correlations: Floats, supports: Supports, target: int, F: Floats, scratch: Scratch
) -> bool:
    """One round for one target, given its residual's correlation with every atom. False if it is optimal."""
    table, tabulated, alpha, _ = problem
    size, atoms = supports.sizes[target], supports.atoms[target]
    values, signs = supports.values[target], supports.signs[target]
    candidates, cross, vectors, in_order = scratch
    overlap, direction, initial, current = vectors[0], vectors[1], vectors[2], vectors[3]
    tolerance = 1e-7 * alpha + 1e-13

    drifted = False
    for i in range(size):
        overlap[i] = correlations[atoms[i]] - alpha * signs[i]
        drifted |= abs(overlap[i]) > tolerance
        correlations[atoms[i]] = 0.0
    found = _nominate(correlations, alpha + tolerance, candidates, current)
    for k in range(found):
        total = correlations[candidates[k]]
        for i in range(size):
            cross[i, k] = _inner_product(table, tabulated, atoms[i], candidates[k])
            total += values[i] * cross[i, k]
        initial[k] = total
    if drifted:  # rounding has moved the atoms in use off alpha: a Newton step puts them back
        _solve(F, size, overlap, direction)
        for i in range(size):
            values[i] += direction[i]

    for _ in range(found):
        _subtract(current, initial, values, cross, in_order, size)
        best, excess = -1, tolerance - TIE
        for k in range(found):
            if abs(current[k]) - alpha > excess + TIE and candidates[k] >= 0:
                best, excess = k, abs(current[k]) - alpha
        if best < 0:
            break
        atom, sign, value = candidates[best], 1.0 if current[best] > 0 else -1.0, 0.0
        candidates[best] = -1

        # The newcomer grows until its excess is gone. The others give way so as to stay at alpha.
        for i in range(size):
            overlap[i] = cross[i, best]
        novelty = 1 - _solve(F, size, overlap, direction)  # its squared distance from their span
        while True:
            independent = novelty > 1e-15 and size < len(atoms) - PADDING
            step, gone = excess / novelty if independent else _UNBOUNDED, -1
            for i in range(size):
                rate = sign * signs[i] * direction[i]
                if abs(values[i]) < step * rate and rate > 1e-12:
                    step, gone = abs(values[i]) / rate, i
            if gone < 0 and not independent:
                break  # only rounding made it look useful
            for i in range(size):
                values[i] -= sign * step * direction[i]
            value += sign * step
            excess -= step * novelty
            if gone < 0:
                F[size, size] = scale = 1 / np.sqrt(novelty)
                for i in range(size):
                    F[size, i] = -scale * direction[i]
                atoms[size], values[size], signs[size] = atom, value, sign
                for k in range(found):
                    if candidates[k] >= 0:
                        cross[size, k] = _inner_product(table, tabulated, atom, candidates[k])
                size += 1
                break
            novelty += _drop(F, size, int(gone), direction, overlap, current)
            size -= 1
            atoms[gone], values[gone], signs[gone] = atoms[size], values[size], signs[size]
            values[size] = 0.0
            for k in range(found):
                cross[gone, k] = cross[size, k]

    supports.sizes[target] = size
    return drifted or found > 0


@cached_njit(nogil=True, **_MATH)
def advance(
    problem: Problem,
    targets: Floats,
    pending: Indices,
    residuals: Floats,
    correlations: Floats,
    supports: Supports,
    rounds: Indices,
    scratch: Scratch,
) -> int:
    """A round for each pending target. Those unfinished move to the front of `pending` and `residuals`.

    With a Gram matrix a residual is its own correlations, so each target runs to its end at once.
    """
    left = 0
    for row in range(len(pending)):
        target = pending[row]
        F = supports.factors[0 if problem.tabulated else target]
        while rounds[target] < problem.max_rounds and _improve(
            problem, correlations[row], supports, target, F, scratch
        ):
            rounds[target] += 1
            values, atoms, size = supports.values[target], supports.atoms[target], supports.sizes[target]
            residual = residuals[row if problem.tabulated else left]
            _subtract(residual, targets[target], values, problem.table, atoms, size)
            if not problem.tabulated:
                pending[left] = target
                left += 1
                break
        else:
            for i in range(supports.sizes[target]):  # ready for another target
                for j in range(supports.sizes[target]):
                    F[i, j] = 0.0
    return left
