import subprocess
import sys

import numpy as np
import pytest
from scipy.io import loadmat
from sklearn.datasets import make_classification
from sklearn.metrics import pairwise_distances, roc_auc_score
from sklearn.neighbors import KNeighborsClassifier

from bakeoff_plugins.classifiers.knn import KNN

metrics = pytest.mark.parametrize("metric", ["euclidean", "cosine", "manhattan"])


@metrics
@pytest.mark.parametrize(("count", "classes"), [(1, 5), (5, 2)])  # no vote can tie
def test_labels_equal_scikit_learn_s(metric, count, classes):
    X, y = make_classification(600, 12, n_informative=6, n_classes=classes, random_state=0)
    expected = KNeighborsClassifier(count, metric=metric).fit(X[:300], y[:300]).predict(X[300:])
    assert (KNN(count, metric).fit(X[:300], y[:300]).predict(X[300:]) == expected).all()


@metrics
def test_scores_rank_every_class_by_its_nearest_sample(metric):
    X, y = make_classification(300, 12, n_informative=6, n_classes=7, random_state=0)
    new = X[190:]  # the first ten are training samples
    distances = pairwise_distances(new, X[:200], metric=metric)
    nearest = np.column_stack([distances[:, y[:200] == label].min(axis=1) for label in range(7)])
    scores = KNN(metric=metric).fit(X[:200], y[:200]).decision_function(new)
    assert ((-scores).argsort(axis=1) == nearest.argsort(axis=1)).all()


def test_scores_of_one_neighbour_tell_more_than_its_labels():
    X, y = make_classification(600, 6, random_state=0)
    model = KNN().fit(X[:300], y[:300])
    graded, flat = (roc_auc_score(y[300:], f(X[300:])) for f in (model.decision_function, model.predict))
    assert graded > flat + 0.02


def test_a_tied_vote_goes_to_the_nearer_class_and_a_majority_beats_it():
    X, y = [[0], [1], [3]], ["b", "a", "a"]
    assert KNN(2).fit(X, y).predict([[0.4], [0.6]]).tolist() == ["b", "a"]
    assert KNN(99).fit(X, y).predict([[0]]).tolist() == ["a"]


def test_cosine_on_one_feature_is_not_decided_by_the_first_sample_of_a_sign():
    model = KNN(metric="cosine").fit([[0.1], [-3], [3]], ["low", "low", "high"])
    assert model.predict([[2], [-2]]).tolist() == ["high", "low"]


def test_a_zero_vector_is_at_right_angles_to_everything():
    model = KNN(metric="cosine").fit([[0, 0], [1, 0]], ["zero", "east"])
    assert model.predict([[1, 9], [-1, 9], [0, 0]]).tolist() == ["east", "zero", "zero"]


@pytest.mark.parametrize("bad", [{"n_neighbors": 0}, {"n_neighbors": 1.5}, {"metric": "hamming"}])
def test_bad_parameters_are_named(bad):
    with pytest.raises(ValueError, match=next(iter(bad))):
        KNN(**bad).fit([[0], [1]], [0, 1])


def test_the_classifiers_of_a_sweep_start_without_numba():
    imports = "from bakeoff_plugins.classifiers import bp, knn, rbf, svm"
    code = f"import sys; {imports}; sys.exit('numba' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0


def test_the_fixed_orl_splits(data):
    faces = loadmat(data / "mat" / "ORL_32x32.mat")
    X, y, accuracies = faces["fea"], faces["gnd"].ravel(), []
    for file in (data / "mat" / "orl-splits").glob("*.mat"):
        train, test = (loadmat(file)[part].ravel().astype(int) - 1 for part in ("trainIdx", "testIdx"))
        accuracies.append(KNN().fit(X[train], y[train]).score(X[test], y[test]))
    assert np.mean(accuracies) == pytest.approx(0.8809, abs=5e-5)
