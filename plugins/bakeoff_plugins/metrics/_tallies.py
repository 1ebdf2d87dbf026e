"""The diagonal and margins of a confusion matrix, without the matrix."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Counts = NDArray[np.intp]


def class_tallies(truth: NDArray[Any], estimate: NDArray[Any]) -> tuple[Counts, Counts, Counts]:
    """For each label on either side: how often it is rightly predicted, is true, and is predicted."""
    labels, codes = np.unique(np.concatenate([truth, estimate]), return_inverse=True)
    true, predicted = codes.reshape(2, -1)
    hits, present, claimed = (
        np.bincount(part, minlength=len(labels)) for part in (true[true == predicted], true, predicted)
    )
    return hits, present, claimed
