import re

import numpy as np
import pytest
from sklearn.datasets import load_wine
from sklearn.neighbors import KNeighborsClassifier

import bakeoff
from tests.command import scores

HELPED = """
import bakeoff
import numpy as np
{eager}

class Helped:
    def fit(self, X, y):
        {lazy}
        self.label_ = np.unique(y)[helper.CHOICE]
        return self

    def predict(self, X):
        return np.full(len(X), self.label_)

@bakeoff.hookimpl
def classifier():
    return {{"helped": Helped}}
"""


@pytest.fixture
def run(tmp_path, capsys, no_page):
    """Returns the rows, (reused, computed), and stderr."""

    def run(data="wine", task=bakeoff.classify, **options):
        if task is bakeoff.classify:
            options = {"reducer": "covpca", "k": [2, 4], "classifier": "knn", "repeats": 3} | options
        capsys.readouterr()
        rows = task(data, out=tmp_path / "run", **options).rows
        err = " ".join(capsys.readouterr().err.split())
        return rows, tuple(map(int, re.search(r"Reused (\d+) trials?, computed (\d+)", err).groups())), err

    return run


def test_only_what_is_new_is_computed(run):
    first, counts, _ = run()
    assert counts == (0, 6)
    assert run()[:2] == (first, (6, 0))
    assert run(k=[4, 2], jobs=1, timeout=50)[1] == (6, 0)
    assert run(classifier=["svm", "knn"])[1] == (6, 6)
    assert run(k=[2, 4, 8])[1] == (6, 3)
    assert run(noise=["none", 3])[1] == (6, 6)
    assert run(train=[5, 0.5])[1] == (6, 6)
    extended, counts, _ = run(repeats=4)
    assert counts == (6, 2)
    fresh = bakeoff.classify("wine", reducer="covpca", k=[2, 4], classifier="knn", repeats=4)
    assert scores(extended) == scores(fresh.rows)


def test_a_new_metric_refits_only_if_it_needs_more(run):
    run()
    rows, counts, _ = run(metric=["f1", "balanced_accuracy"])
    assert counts == (6, 0)
    assert 0.5 < rows[0]["f1"] < 1
    _, counts, err = run(metric=["auc", "train_errors"])
    assert counts == (0, 6)
    assert "lack what a metric" in err
    assert run(metric="top5")[1] == run()[1] == (6, 0)


def test_shared_times_do_not_stand_in_for_a_timing_study(run):
    run()
    assert run(no_share=True)[1] == (0, 6)


def test_changed_data_or_seed_is_recomputed_and_the_old_trials_stay(run):
    X, y = load_wine(return_X_y=True)
    run((X, y))
    nudged = X.copy()
    nudged[100, 3] = np.nextafter(X[100, 3], 0)
    for data, options, reason in [
        ((nudged, y), {}, "the data changed"),
        ((X, np.roll(y, 1)), {}, "the data changed"),
        ((X, y), {"scale": "standard"}, "the data changed"),
        ((X, y), {}, ""),
        ((X, y), {"seed": 1}, "changed"),
    ]:
        _, counts, err = run(data, **options)
        assert counts == ((0, 6) if reason else (6, 0))
        assert reason in err


def test_one_pixel_recomputes_only_the_class_that_holds_it(run):
    images, labels = np.random.default_rng(0).random((12, 6, 5)), np.repeat([0, 1, 2], 4)
    options = {"task": bakeoff.compress, "reducer": "covpca", "k": [1, 2]}
    assert run((images, labels), **options)[1] == (0, 6)
    images[5, 2, 2] /= 2
    assert run((images, labels), **options)[1] == (4, 2)
    assert run((images, labels), metric="psnr", **options)[1] == (6, 0)
    assert run((images, labels), metric="mse", **options)[1] == (0, 6)


@pytest.mark.parametrize(
    "imports", [{"eager": "import helper", "lazy": ""}, {"eager": "", "lazy": "import helper"}]
)
def test_editing_a_helper_recomputes_what_depends_on_it(run, tmp_path, imports):
    folder = tmp_path / "mine"
    folder.mkdir()
    (folder / "method.py").write_text(HELPED.format(**imports))
    options = {"plugin": folder / "method.py", "classifier": ["helped", "knn"], "k": 2}
    (folder / "helper.py").write_text("CHOICE = 0")
    before, _, _ = run(**options)
    (folder / "helper.py").write_text("CHOICE = 1")
    after, counts, err = run(**options)
    assert counts == (3, 3)
    assert "the code of helped changed" in err
    assert (before[0]["accuracy"], after[0]["accuracy"]) == pytest.approx((29 / 88, 35 / 88))


def test_editing_an_imported_packages_helper_recomputes_too(run, tmp_path, monkeypatch):
    package = tmp_path / "site" / "helped_package"
    package.mkdir(parents=True)
    (package / "__init__.py").write_text(HELPED.format(eager="from . import helper", lazy=""))
    monkeypatch.syspath_prepend(package.parent)
    found = []
    for source in ("CHOICE = 0", "CHOICE = 1  # edited"):
        (package / "helper.py").write_text(source)
        rows, counts, _ = run(classifier="helped_package.Helped", k=2)
        found.append((rows[0]["accuracy"], counts))
    assert found == [(pytest.approx(29 / 88), (0, 3)), (pytest.approx(35 / 88), (0, 3))]


def test_an_object_is_never_reused(run):
    run(classifier=[KNeighborsClassifier(), "knn"])
    _, counts, err = run(classifier=[KNeighborsClassifier(), "knn"])
    assert counts == (6, 6)
    assert "never reused" in err


def test_a_failed_trial_is_tried_again(run, faulty, tmp_path):
    faulty.write_text(faulty.read_text().replace('os.environ["MARK"]', repr(str(tmp_path / "mark"))))
    options = {"plugin": faulty, "classifier": "centroid:fault=once", "k": 2, "jobs": 1}
    assert run(**options)[0][0]["status"] == "failed"
    rows, counts, err = run(**options)
    assert (rows[0]["status"], counts) == ("ok", (2, 1))
    assert "had failed" in err


def test_tuning_resumes(run):
    first, counts, _ = run(tune=True)
    assert counts == (0, 3 * 5 * 2 + 3)
    assert run(tune=True)[:2] == (first, (33, 0))


def test_separation_resumes(run):
    options = {"task": bakeoff.separate, "separator": "fobi"}
    run("waves", repeats=2, **options)
    assert run("waves", repeats=3, **options)[1] == (4, 2)
