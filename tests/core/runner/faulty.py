"""A plugin file of methods that misbehave, each in one way, and of good ones that leave traces."""

import ctypes
import os
import signal
import subprocess
import sys
import time
import warnings
from pathlib import Path

import numpy as np
from sklearn.base import BaseEstimator
from sklearn.exceptions import ConvergenceWarning

import bakeoff


def trace(line):
    if file := os.environ.get("TRACE"):
        with open(file, "a") as log:
            log.write(f"{line}\n")


def misbehave(fault):
    if fault == "raise":
        raise ValueError("half finished")
    if fault == "exit":
        sys.exit(3)
    if fault == "abort":
        os._exit(0)
    if fault == "segfault":
        ctypes.string_at(0)
    if fault == "hang":
        signal.signal(signal.SIGTERM, signal.SIG_IGN)
        trace(f"child {subprocess.Popen(['sleep', '600']).pid}")
        trace(f"hanging {os.getpid()}")
        ctypes.PyDLL(None).sleep(600)  # holds the GIL
    if fault == "warn":
        for _ in range(100):
            warnings.warn("did not converge", ConvergenceWarning, stacklevel=1)
    if fault == "print":
        print("noise from Python")
        os.write(1, b"noise from C\n")


class Centroid(BaseEstimator):
    """The nearest class mean."""

    def __init__(self, fault=None, late=None, pause=0.0, tag=0, random_state=None):
        self.fault = fault
        self.late = late
        self.pause = pause
        self.tag = tag
        self.random_state = random_state

    def fit(self, X, y):
        trace(f"fit centroid {os.getpid()}")
        misbehave(self.fault)
        if self.fault == "sometimes" and self.random_state % 2:
            raise ValueError("unlucky")
        if self.fault == "once" and not (mark := Path(os.environ["MARK"])).exists():
            mark.touch()
            raise ValueError("only the first time")
        time.sleep(self.pause)
        self.classes_ = np.unique(y)
        self.means_ = np.array([X[y == label].mean(axis=0) for label in self.classes_])
        self.means_ += np.random.default_rng(self.random_state).normal(0, 0.3, self.means_.shape)
        if self.fault == "scribble":
            X[:], y[:] = 0, y[0]
        return self

    def decision_function(self, X):
        return -((X[:, None] - self.means_) ** 2).sum(axis=2)

    def predict(self, X):
        misbehave(self.late)
        labels = self.classes_[self.decision_function(X).argmax(axis=1)]
        if self.fault == "scribble":
            X[:] = 0
        wrong = {"nan": np.full(len(X), np.nan), "shape": labels[1:], "label": np.full(len(X), "who?")}
        return wrong.get(self.fault, labels)


class Leading(BaseEstimator):
    """The first columns."""

    nested = True

    def __init__(self, n_components=None, fault=None, above=0):
        self.n_components = n_components
        self.fault = fault
        self.above = above

    def fit(self, X, y=None):
        trace(f"fit leading {self.n_components}")
        if (self.n_components or 1) > self.above:
            misbehave(self.fault)
        return self

    def transform(self, X):
        kept = X[:, : self.n_components].copy()
        if self.fault == "scribble":
            X[:] = 0
        return {"nan": kept * np.nan, "shape": kept[1:]}.get(self.fault, kept)


class Squares(BaseEstimator):
    """Each value squared."""

    stateless = True

    def fit(self, X, y=None):
        return self

    def transform(self, X):
        trace(f"square {len(X)}")
        return X**2


@bakeoff.hookimpl
def classifier():
    return {"centroid": Centroid}


@bakeoff.hookimpl
def reducer():
    return {"leading": Leading, "squares": Squares}
