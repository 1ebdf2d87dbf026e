"""What it costs to alternate numpy's BLAS with scipy's, whose idle threads take the cores from each other.

Run as a file: importing `benchmarks` would shorten their spin.
"""

import timeit

import numpy as np
from scipy.linalg import blas

A = np.asfortranarray(np.random.default_rng(0).normal(size=(400, 400)))
one, two = (
    min(timeit.repeat(lambda second=second: (A @ A, second(A)), number=100, repeat=3))
    for second in (lambda A: A @ A, lambda A: blas.dgemm(1.0, A, A))
)
print(two / one)
