"""The peer of --tune: nested, parallel grid search on the splits in a folder, with or without a cache."""

import json
import sys
import tempfile
from pathlib import Path

import numpy as np
from sklearn.datasets import load_digits
from sklearn.decomposition import PCA
from sklearn.model_selection import GridSearchCV, cross_val_score
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import Pipeline
from sklearn.svm import SVC

KS = [5, 10, 20, 30, 40]
GRIDS = {"svm": (SVC, "C", [0.1, 1, 10, 100]), "knn": (KNeighborsClassifier, "n_neighbors", [1, 3, 5, 7])}


def main(folder, classifier, mode):
    files = [np.load(file) for file in sorted(Path(folder).glob("*.npz"))]
    splits = [(file["trainIdx"] - 1, file["testIdx"] - 1) for file in files]
    make, parameter, values = GRIDS[classifier]
    with tempfile.TemporaryDirectory() as cache:
        pipeline = Pipeline([("pca", PCA()), ("last", make())], memory=cache if mode == "cached" else None)
        search = GridSearchCV(pipeline, {"pca__n_components": KS, f"last__{parameter}": values})
        scores = cross_val_score(search, *load_digits(return_X_y=True), cv=splits, n_jobs=-1)
    print(json.dumps([{"accuracy": scores.mean()}]))


if __name__ == "__main__":
    main(*sys.argv[1:])
