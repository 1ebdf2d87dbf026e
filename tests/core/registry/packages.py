"""Plugins for tests: their source, and packages that look installed to whoever has their folder on the path."""

from textwrap import dedent


def install(site, package, entry_points, **modules):
    """`entry_points` is {group: {name: module}}, and `modules` is each module's source."""
    info = site / f"{package.replace('-', '_')}-1.0.dist-info"
    info.mkdir(parents=True)
    (info / "METADATA").write_text(f"Metadata-Version: 2.1\nName: {package}\nVersion: 1.0\n")
    lines = [
        line
        for group, points in entry_points.items()
        for line in (f"[{group}]", *(f"{name} = {module}" for name, module in points.items()))
    ]
    (info / "entry_points.txt").write_text("\n".join(lines))
    for name, source in modules.items():
        (site / f"{name}.py").write_text(dedent(source))


def install_classifier(site, package, name, source=None):
    module = package.replace("-", "_")
    install(site, package, {"bakeoff.classifier": {name: module}}, **{module: source or classifier(name)})


def classifier(name, summary="A stranger's classifier."):
    return dedent(f'''
        import bakeoff
        from sklearn.naive_bayes import GaussianNB

        class Bayes(GaussianNB):
            """{summary}"""

        @bakeoff.hookimpl
        def classifier():
            return {{"{name}": Bayes}}
    ''')


def all_kinds(prefix):
    """Plain classes that owe nothing to scikit-learn, and a metric of each sort."""
    return dedent(f"""
        import bakeoff
        import numpy as np

        class Axes:
            def __init__(self, n_components=2):
                self.n_components = n_components

            def fit(self, X, y=None):
                self.mean_ = X.mean(axis=0)
                _, lengths, axes = np.linalg.svd(X - self.mean_, full_matrices=False)
                self.axes_, self.lengths_ = axes[: self.n_components], lengths[: self.n_components]
                return self

            def transform(self, X):
                return (X - self.mean_) @ self.axes_.T

            def inverse_transform(self, X):
                return X @ self.axes_ + self.mean_

        class Amuse:
            def __init__(self, n_components=2):
                self.n_components = n_components

            def fit(self, X, y=None):
                self.pca_ = Axes(self.n_components).fit(X)
                white = self.pca_.transform(X) / self.pca_.lengths_
                lagged = white[1:].T @ white[:-1]
                self.rotation_ = np.linalg.eigh(lagged + lagged.T)[1]
                return self

            def transform(self, X):
                return self.pca_.transform(X) / self.pca_.lengths_ @ self.rotation_

        class Centroid:
            def fit(self, X, y):
                self.labels = np.unique(y)
                self.means = np.array([X[y == label].mean(axis=0) for label in self.labels])
                return self

            def predict(self, X):
                return self.labels[((X[:, None] - self.means) ** 2).sum(axis=2).argmin(axis=1)]

        @bakeoff.hookimpl
        def reducer():
            return {{"{prefix}_axes": Axes}}

        @bakeoff.hookimpl
        def separator():
            return {{"{prefix}_amuse": Amuse}}

        @bakeoff.hookimpl
        def classifier():
            return {{"{prefix}_centroid": Centroid}}

        @bakeoff.hookimpl
        def metric():
            return {{
                "{prefix}_hits": bakeoff.Metric(lambda truth, estimate: np.mean(truth == estimate)),
                "{prefix}_mse": bakeoff.Metric(lambda t, e: np.mean((t - e) ** 2), on="signals", best="low"),
            }}
    """)
