"""src against SPAMS: the same lasso, then the same residual rule."""

from collections.abc import Iterator
from functools import cache, partial

import numpy as np

from benchmarks import inputs
from benchmarks.contest import Contest

ALPHA = 0.01


@cache
def _split(source, k):
    from sklearn.decomposition import PCA

    train, test, labels, _ = inputs.halves(*source())
    if k:
        pca = PCA(k, random_state=0).fit(train)
        train, test = pca.transform(train), pca.transform(test)
    return np.ascontiguousarray(train), np.ascontiguousarray(test), labels


def _unit(X):
    return X / np.linalg.norm(X, axis=1, keepdims=True)


def _ours(split):
    from bakeoff_plugins.classifiers.src import SRC

    train, test, labels = split()
    model = SRC(alpha=ALPHA).fit(train, labels)
    return model.predict(test), lambda: model.codes(test).toarray()


def _spams(split, cholesky):
    import spams

    train, test, labels = split()
    atoms, targets, classes = _unit(train), _unit(test), np.unique(labels)
    codes = spams.lasso(
        targets.T, D=atoms.T, lambda1=ALPHA, cholesky=cholesky, numThreads=_threads()
    ).T.toarray()
    errors = (targets - codes[:, labels == label] @ atoms[labels == label] for label in classes)
    return classes[np.argmin([np.vecdot(error, error) for error in errors], axis=0)], lambda: codes


def _threads():
    """SPAMS sets its own thread count, so it is told the limit that is in force."""
    return min(pool.num_threads for pool in _pools())


@cache
def _pools():
    from threadpoolctl import ThreadpoolController

    return ThreadpoolController().select(user_api="blas").lib_controllers[:1]


def _judge(split, ours, theirs):
    train, test, _ = split()

    def objective(codes):
        return ((_unit(test) - codes @ _unit(train)) ** 2).sum(axis=1) / 2 + ALPHA * abs(codes).sum(axis=1)

    excess = (objective(ours[1]()) / objective(theirs[1]()) - 1).max()
    return bool(
        excess < 1e-6
    ), f"objective at most {excess:.0e} higher, {(ours[0] != theirs[0]).sum()} labels differ"


def contests() -> Iterator[Contest]:
    rows = ("ORL k=50", inputs.orl, 50), ("digits", inputs.digits, None), ("Yale B k=120", inputs.yale, 120)
    for name, source, k in rows:
        split = partial(_split, source, k)
        peers = {"SPAMS": partial(_spams, split, False), "SPAMS, Cholesky": partial(_spams, split, True)}
        yield Contest("src", name, 2, partial(_ours, split), peers, partial(_judge, split))
