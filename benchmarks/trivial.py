"""A plugin that costs nothing, so that what is left is the runner."""

import numpy as np

import bakeoff


class First:
    def __init__(self, tag=0):
        self.tag = tag

    def fit(self, X, y):
        self.labels = y[[0, -1]]

    def predict(self, X):
        return np.resize(self.labels, len(X))


@bakeoff.hookimpl
def classifier():
    return {"first": First}
