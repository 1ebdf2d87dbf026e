"""The peer of the headline: the same sweep as a scikit-learn user would best write it."""

import json
import sys
import tempfile

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.decomposition import PCA
from sklearn.kernel_ridge import KernelRidge
from sklearn.model_selection import GridSearchCV, StratifiedShuffleSplit
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import Pipeline
from sklearn.svm import SVC

from benchmarks import inputs

KS = [2, 5, 7, 10, 15, 20, 25, 30, 40, 50, 60, 80, 150]


class KernelRidgeClassifier(ClassifierMixin, BaseEstimator):
    def fit(self, X, y):
        self.classes_ = np.unique(y)
        self.ridge_ = KernelRidge(0.01, kernel="rbf", gamma=0.5 / X.var(axis=0).sum())
        self.ridge_.fit(X, y[:, None] == self.classes_)
        return self

    def predict(self, X):
        return self.classes_[self.ridge_.predict(X).argmax(axis=1)]


def main(splits, solver):
    classifiers = [KNeighborsClassifier(1), SVC(C=10), KernelRidgeClassifier()]
    with tempfile.TemporaryDirectory() as cache:
        pipeline = Pipeline(
            [("pca", PCA(svd_solver=solver, random_state=0)), ("classify", SVC())], memory=cache
        )
        grid = {"pca__n_components": KS, "classify": classifiers}
        halves = StratifiedShuffleSplit(splits, train_size=0.5, random_state=0)
        search = GridSearchCV(pipeline, grid, cv=halves, n_jobs=-1, refit=False).fit(*inputs.orl())
    print(json.dumps([{"accuracy": score} for score in search.cv_results_["mean_test_score"]]))


if __name__ == "__main__":
    main(int(sys.argv[1]), sys.argv[2])
