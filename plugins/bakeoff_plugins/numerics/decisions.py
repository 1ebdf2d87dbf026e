"""From a score for each class to a label and to scikit-learn's `decision_function`, in agreement."""

import numpy as np

from bakeoff_plugins.numerics.distances import Indices
from bakeoff_plugins.numerics.validation import Floats

SCORE_TIE = 1e-9


def best_class(scores: Floats) -> Indices:
    """Each row's highest score, for scores of about unit size. Near-ties go to the first class."""
    return (scores >= scores.max(axis=1, keepdims=True) - SCORE_TIE).argmax(axis=1)


def decision_values(scores: Floats, winners: Indices) -> Floats:
    """`scores`, changed in place so that each winner is strictly ahead; one margin for two classes."""
    scores[np.arange(len(scores)), winners] = scores.max(axis=1) + SCORE_TIE
    return scores[:, 1] - scores[:, 0] if scores.shape[1] == 2 else scores
