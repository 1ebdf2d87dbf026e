"""knn, rbf, svm and bp against scikit-learn: fit on one half, predict the other."""

from functools import cache, partial
from importlib.util import find_spec

import numpy as np
from sklearn.datasets import make_classification
from sklearn.decomposition import PCA
from threadpoolctl import threadpool_info

from bakeoff_plugins.classifiers.bp import BP
from bakeoff_plugins.classifiers.knn import KNN
from bakeoff_plugins.classifiers.rbf import RBF
from bakeoff_plugins.classifiers.svm import SVM
from benchmarks import inputs
from benchmarks.contest import Contest


@cache
def split(name):
    """X_train, X_test, y_train, y_test."""
    if name == "ORL k=50":
        train, test, *labels = split("ORL pixels")
        pca = PCA(50, svd_solver="full").fit(train)
        return pca.transform(train), pca.transform(test), *labels
    if name == "4,000x100":
        return inputs.halves(*make_classification(8000, 100, n_informative=30, n_classes=10, random_state=0))
    X, y = {"ORL pixels": inputs.orl, "digits": inputs.digits, "letter": inputs.letter}[name]()
    return inputs.halves(np.ascontiguousarray(X), y)


def labels(make, name):
    train, test, y, _ = split(name)
    return make().fit(train, y).predict(test)


def same_labels(name, allowed, ours, theirs):
    """Equal but for the share of test samples on which a tie may decide."""
    differ, truth = (ours != theirs).sum(), split(name)[3]
    accuracies = f"accuracy {np.mean(ours == truth):.2%} against {np.mean(theirs == truth):.2%}"
    return bool(differ <= allowed * len(truth)), f"{differ} of {len(truth)} labels differ, {accuracies}"


def as_accurate(name, ours, theirs):
    ours, theirs = (np.mean(answer == split(name)[3]) for answer in (ours, theirs))
    return bool(ours >= theirs), f"accuracy {ours:.2%} against {theirs:.2%}"


def contest(method, name, target, ours, peers, judge):
    sides = {peer: partial(labels, make, name) for peer, make in peers.items()}
    return Contest(method, name, target, partial(labels, ours, name), sides, judge)


def knn_contests():
    from sklearn.neighbors import KNeighborsClassifier

    # On these inputs its trees are several times slower than its scan.
    peers = {"KNeighborsClassifier": partial(KNeighborsClassifier, 1, algorithm="brute")}
    for name in "ORL pixels", "letter":
        yield contest("knn", name, 2, KNN, peers, partial(same_labels, name, 0.004))


def rbf_contests():
    from sklearn.kernel_ridge import KernelRidge

    @cache
    def settings(name):
        ours = RBF().fit(*split(name)[::2])
        return {"alpha": ours.ridge, "gamma": ours.kernel_.gamma}

    def kernel_ridge(name):
        train, test, y, _ = split(name)
        model = KernelRidge(kernel="rbf", **settings(name)).fit(train, np.eye(y.max() + 1)[y])
        return model.predict(test).argmax(axis=1)

    for name in "digits", "4,000x100":
        peers = {"KernelRidge": partial(kernel_ridge, name)}
        yield Contest("rbf", name, 1.5, partial(labels, RBF, name), peers, partial(same_labels, name, 0))


def intelex_svc():
    from sklearnex.svm import SVC

    # Its own thread pool does not follow threadpoolctl's limit.
    return SVC(C=10, n_jobs=min(pool["num_threads"] for pool in threadpool_info()))


def svm_contests():
    from sklearn.svm import SVC

    peers = {"SVC": partial(SVC, C=10)}
    if find_spec("sklearnex"):  # built only for x86-64
        peers["intelex SVC"] = intelex_svc
    for name, target in ("ORL pixels", 10), ("digits", 2), ("letter", 2):
        yield contest("svm", name, target, SVM, peers, partial(same_labels, name, 0))


def bp_contests():
    from sklearn.neural_network import MLPClassifier

    # The quickest settings found that reach its best accuracy: several times faster than its defaults.
    tuned = partial(MLPClassifier, 256, "tanh", learning_rate_init=0.01, tol=1e-3, n_iter_no_change=3)

    def seeded(make, name, seeds):
        return np.array([labels(partial(make, random_state=seed), name) for seed in range(seeds)])

    # On a small set the seed moves the accuracy by a point or two, so several are pooled.
    for name, seeds in ("ORL k=50", 10), ("digits", 5), ("letter", 1):
        ours, peer = (partial(seeded, make, name, seeds) for make in (BP, tuned))
        title = f"{name}, {seeds} seeds" if seeds > 1 else name
        yield Contest("bp", title, 3, ours, {"MLPClassifier": peer}, partial(as_accurate, name))


def contests():
    yield from knn_contests()
    yield from bp_contests()
    yield from rbf_contests()
    yield from svm_contests()
