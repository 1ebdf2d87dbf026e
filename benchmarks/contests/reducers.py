"""The PCA family and LDA against scikit-learn. Each side transforms its training samples and new ones."""

from functools import cache, partial

import numpy as np

from benchmarks import inputs
from benchmarks.contest import Contest


@cache
def orl():
    return inputs.halves(*inputs.orl())


@cache
def yale():
    return inputs.halves(*inputs.yale())


@cache
def correlated(count, width):
    """`count` samples to fit on and a tenth as many new ones, with variances falling as 1/i."""
    rng = np.random.default_rng(0)
    rotation = np.linalg.qr(rng.normal(size=(width, width)))[0]
    X = rng.normal(size=(count + count // 10, width)) / np.sqrt(1 + np.arange(width)) @ rotation
    X += rng.uniform(size=width)
    return X[:count], X[count:], None, None


def reduce(make, data):
    X_train, X_test, y_train, _ = data()
    reducer = make()
    return reducer.fit_transform(X_train, y_train), reducer.transform(X_test)


def same_variance(ours, peer):
    ratio = ours[0].var(axis=0).sum() / peer[0].var(axis=0).sum()
    return bool(ratio > 1 - 1e-9), f"{ratio:.6f} of the peer's variance"


def nearly_exact_variance(data, ours, peer):
    X = data()[0]
    exact = np.sum(np.linalg.svd(X - X.mean(axis=0), compute_uv=False)[: ours[0].shape[1]] ** 2) / len(X)
    mine, theirs = (side[0].var(axis=0).sum() / exact for side in (ours, peer))
    return bool(mine >= 0.99), f"{mine:.2%} of the exact variance, the peer {theirs:.2%}"


def as_accurate(data, ours, peer):
    from sklearn.neighbors import KNeighborsClassifier

    _, _, y_train, y_test = data()
    nearest = KNeighborsClassifier(1, metric="cosine")
    mine, theirs = (nearest.fit(train, y_train).score(test, y_test) for train, test in (ours, peer))
    return bool(mine >= theirs), f"cosine 1-NN accuracy {mine:.1%}, the peer {theirs:.1%}"


def contests():
    from sklearn.decomposition import PCA, IncrementalPCA
    from sklearn.discriminant_analysis import LinearDiscriminantAnalysis

    from bakeoff_plugins.reducers.ccipca import CCIPCA
    from bakeoff_plugins.reducers.covpca import CovPCA
    from bakeoff_plugins.reducers.lda import LDA
    from bakeoff_plugins.reducers.svdpca import SvdPCA

    def contest(method, name, data, target, ours, peers, judge):
        sides = {peer: partial(reduce, make, data) for peer, make in peers.items()}
        return Contest(method, name, target, partial(reduce, ours, data), sides, judge)

    def pca(k, *solvers):
        return {f"PCA, {solver}": partial(PCA, k, svd_solver=solver, random_state=0) for solver in solvers}

    tall, long = partial(correlated, 50_000, 300), partial(correlated, 20_000, 100)
    for name, data, solvers, covariance_target, svd_target in (
        ("ORL, k=100", orl, ("full", "randomized", "arpack"), 8, 4),
        ("50,000x300, k=100", tall, ("covariance_eigh",), 1, 2),
    ):
        yield contest(
            "covpca", name, data, covariance_target, partial(CovPCA, 100), pca(100, *solvers), same_variance
        )
        yield contest("svdpca", name, data, svd_target, partial(SvdPCA, 100), pca(100, "full"), same_variance)

    # Few components of many: the peer's exact solver for that is ARPACK.
    square = partial(correlated, 4000, 4000)
    for name, data, k in ("Yale B", yale, 50), ("4,000x4,000", square, 10), ("4,000x4,000", square, 50):
        yield contest(
            "covpca", f"{name}, k={k}", data, 2, partial(CovPCA, k), pca(k, "arpack"), same_variance
        )

    for name, data, k, batches in (
        ("ORL, k=50", orl, 50, (50, 200)),
        ("20,000x100, k=20", long, 20, (500, 2000, 20_000)),
    ):
        peers = {
            f"IncrementalPCA, batches of {size}": partial(IncrementalPCA, k, batch_size=size)
            for size in batches
        }
        ours = partial(CCIPCA, k, random_state=0)
        yield contest("ccipca", name, data, 2, ours, peers, partial(nearly_exact_variance, data))

    # The eigen solver needs a pixels-by-pixels matrix for each class, which rules it out on ORL.
    by_svd = {"LinearDiscriminantAnalysis, svd": LinearDiscriminantAnalysis}
    by_eigen = {
        "LinearDiscriminantAnalysis, eigen": partial(
            LinearDiscriminantAnalysis, solver="eigen", shrinkage=0.01
        )
    }
    yield contest("lda", "ORL", orl, 5, LDA, by_svd, partial(as_accurate, orl))
    yield contest("lda", "Yale B", yale, 2, LDA, by_svd | by_eigen, partial(as_accurate, yale))
