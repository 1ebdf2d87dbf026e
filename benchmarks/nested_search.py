"""The peer of --tune: nested, cached and parallel grid search on the splits in a folder."""

import json
import sys
import tempfile
from pathlib import Path

import numpy as np
from sklearn.datasets import load_digits
from sklearn.decomposition import PCA
from sklearn.model_selection import GridSearchCV, cross_val_score
from sklearn.pipeline import Pipeline
from sklearn.svm import SVC

KS, CS = [5, 10, 20, 30, 40], [0.1, 1, 10, 100]


def main(folder):
    files = [np.load(file) for file in sorted(folder.glob("*.npz"))]
    splits = [(file["trainIdx"] - 1, file["testIdx"] - 1) for file in files]
    with tempfile.TemporaryDirectory() as cache:
        pipeline = Pipeline(
            [("pca", PCA()), ("svm", SVC())], memory=cache if sys.argv[2] == "cached" else None
        )
        search = GridSearchCV(pipeline, {"pca__n_components": KS, "svm__C": CS})
        scores = cross_val_score(search, *load_digits(return_X_y=True), cv=splits, n_jobs=-1)
    print(json.dumps([{"accuracy": scores.mean()}]))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
