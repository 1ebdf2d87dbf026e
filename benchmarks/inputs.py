"""The real data sets, as plain float64 arrays read without bakeoff."""

import os
from functools import cache
from pathlib import Path

import numpy as np
from PIL import Image
from scipy.io import loadmat
from sklearn.datasets import load_digits
from sklearn.model_selection import train_test_split

DATA = Path(os.environ.get("BAKEOFF_DATA", Path(__file__).parents[2] / "shared" / "data")).resolve()


@cache
def orl():
    files = [DATA / "orl" / f"s{person}" / f"{shot}.pgm" for person in range(1, 41) for shot in range(1, 11)]
    return np.array([np.asarray(Image.open(f)).ravel() for f in files]) / 255, np.repeat(np.arange(40), 10)


@cache
def yale():
    content = loadmat(DATA / "mat" / "YaleB_32x32.mat")
    return np.ascontiguousarray(content["fea"], dtype=float), content["gnd"].ravel().astype(int)


@cache
def letter():
    cells = np.loadtxt(DATA / "tables" / "letter-recognition.data", delimiter=",", dtype=str)
    X = cells[:, 1:].astype(float)
    return (X - X.mean(axis=0)) / X.std(axis=0), np.unique(cells[:, 0], return_inverse=True)[1]


@cache
def digits():
    return load_digits(return_X_y=True)


def halves(X, y):
    """X_train, X_test, y_train, y_test."""
    return train_test_split(X, y, train_size=0.5, stratify=y, random_state=0)
