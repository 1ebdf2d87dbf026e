import numpy as np
import pytest
from sklearn import metrics
from sklearn.decomposition import PCA, KernelPCA
from sklearn.ensemble import RandomForestClassifier
from sklearn.naive_bayes import BernoulliNB
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.random_projection import GaussianRandomProjection
from sklearn.svm import SVC
from sklearn.tree import DecisionTreeClassifier

import bakeoff
from bakeoff.registry.checks.suite import CHECKS
from bakeoff.testing import assert_conforms, check
from tests.core.registry import faulty, packages


@pytest.mark.parametrize("name", faulty.FAULTS)
def test_a_mistake_fails_its_own_check_with_advice(name):
    kind, method, catcher, advice = faulty.FAULTS[name]
    (report,) = check(method, kind)
    assert list(report.failures) == [catcher], report.failures
    assert advice in report.failures[catcher]


def test_every_check_of_every_kind_has_a_mistake_to_catch():
    caught = {(kind, catcher) for kind, _, catcher, _ in faulty.FAULTS.values()}
    assert caught == {(kind, each.name) for kind, checks in CHECKS.items() for each in checks}


class RowMeans:
    stateless = True

    def __init__(self, image_shape):
        self.image_shape = image_shape

    def fit(self, X, y=None):
        return self

    def transform(self, X):
        return X.reshape(-1, *self.image_shape).mean(axis=2, dtype=np.float32)


def lossy_inverse(self, X):
    return (X @ self.axes_ + self.mean_).round()


HONEST = [
    (faulty.Centroid, None),
    (faulty.Axes, None),
    (faulty.Amuse, "separator"),
    (RandomForestClassifier(n_estimators=5), None),
    (DecisionTreeClassifier(max_depth=1), None),
    (BernoulliNB, None),
    (make_pipeline(StandardScaler(), SVC()), None),
    ("sklearn.linear_model.LogisticRegression", None),
    ("sklearn.discriminant_analysis.LinearDiscriminantAnalysis", "reducer"),
    ("sklearn.cluster.KMeans:n_init=1", None),
    ("sklearn.kernel_approximation.RBFSampler", None),
    ("sklearn.decomposition.PCA:n_components=0.9,40", None),
    (PCA(30), None),
    ("sklearn.decomposition.KernelPCA", None),
    (KernelPCA(kernel="rbf", fit_inverse_transform=True), None),
    (GaussianRandomProjection, None),
    ("sklearn.decomposition.NMF", None),
    ("sklearn.decomposition.FastICA", None),
    ("sklearn.decomposition.FastICA", "separator"),
    ("picard.Picard", "separator"),
    ("sobi:n_components=2,5", None),
    ("infomax:extended=false", None),
    (RowMeans, None),
    (type("Lossy", (faulty.Axes,), {"inverse_transform": lossy_inverse}), None),
    (bakeoff.Metric(metrics.matthews_corrcoef), None),
    (bakeoff.Metric(lambda t, e, scores: metrics.log_loss(t, scores), best="low", needs="scores"), None),
    (bakeoff.Metric(lambda t, e: np.abs(t - e).max(), on="signals", best="low"), None),
]


@pytest.mark.parametrize(("method", "kind"), HONEST, ids=lambda value: str(value).partition(" at 0x")[0][:50])
def test_an_honest_method_raises_no_alarm(method, kind):
    assert_conforms(method, kind)


def test_plain_classes_in_a_plugin_file_raise_no_alarm(tmp_path):
    (file := tmp_path / "plain.py").write_text(packages.all_kinds("plain"))
    for name in ("axes", "amuse", "centroid", "hits", "mse"):
        assert_conforms(f"plain_{name}", plugin=file)


def test_a_claim_is_checked_only_where_it_is_made():
    assert "stateless" in check(RowMeans)[0].passed
    assert {"nested", "stateless", "inverse"}.isdisjoint(check(faulty.Axes)[0].passed)


def test_a_name_stands_for_each_stage_grid_point_and_kind():
    titles = [report.title for report in check("covpca:skip=0,1+none")]
    assert titles == ["reducer covpca:skip=0", "reducer covpca:skip=1", "reducer none"]


def test_a_method_that_a_built_in_hides_is_checked_too(tmp_path):
    (file := tmp_path / "mine.py").write_text(packages.classifier("knn"))
    assert [report.name for report in check("knn", plugin=file)] == ["knn", "mine/knn"]


def test_the_assertion_says_what_to_change():
    with pytest.raises(AssertionError, match=r"classifier PredictsIndices\b.* fails labels: .*np.unique"):
        assert_conforms(faulty.PredictsIndices)


def test_a_broken_plugin_fails_and_an_unknown_name_is_bad_usage(site):
    packages.install_classifier(site, "bakeoff-bad", "bad", "1 / 0")
    with pytest.raises(AssertionError, match=r"bakeoff-bad is broken.*ZeroDivisionError"):
        assert_conforms("bad")
    with pytest.raises(bakeoff.InputError, match="Did you mean knn"):
        assert_conforms("knnn")


def test_the_global_generator_is_left_as_it_was():
    np.random.seed(5)
    check(faulty.DrawsGloballyCentroid)
    assert np.random.rand() == np.random.RandomState(5).rand()
