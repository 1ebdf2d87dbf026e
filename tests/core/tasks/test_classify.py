import joblib
import numpy as np
import pandas as pd
import pytest
from scipy.io import savemat
from sklearn import metrics
from sklearn.base import BaseEstimator
from sklearn.datasets import load_digits, load_wine
from sklearn.decomposition import PCA
from sklearn.dummy import DummyClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV, LeaveOneOut, cross_val_predict
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC

import bakeoff

WINE = load_wine(return_X_y=True)


def classify(data, **options):
    return bakeoff.classify(data, **{"reducer": "none", "classifier": "knn", "debug": True} | options)


def split_files(folder, pairs):
    for number, (train, test) in enumerate(pairs, 1):
        savemat(folder / f"{number}.mat", {"trainIdx": train + 1, "testIdx": test + 1})
    return folder


def test_the_flat_rows_have_the_public_columns():
    (row,) = classify("iris", reducer="lda", k=50, train=10, repeats=3).rows
    assert row == {
        "data": "iris",
        "reducer": "lda",
        "k": 50,
        "components": 2,
        "classifier": "knn",
        "train": 10,
        **dict.fromkeys(["noise", "corrupt", "occlude", "p_value", "message"]),
        "splits": 3,
        "status": "ok",
        "errors": pytest.approx(120 * (1 - row["accuracy"])),
        **{name: row[name] for name in ("accuracy", "accuracy_sd", "errors_sd", "fit_s", "predict_s")},
    }


def test_k_goes_to_the_first_open_stage_and_a_chain_without_one_gives_one_row():
    reducers = ["none", "covpca", "covpca:n_components=30+lda", "covpca:n_components=7", PCA(), PCA(4)]
    rows = classify("digits", reducer=reducers, k=[3, 5], repeats=1).rows
    assert [(row["k"], row["components"]) for row in rows] == [
        *[(None, 64), (3, 3), (5, 5), (3, 3), (5, 5), (None, 7), (3, 3), (5, 5), (None, 4)]
    ]


def test_every_metric_equals_scikit_learns_on_the_same_splits(tmp_path):
    X, y = WINE[0][:, :3], WINE[1]
    pairs = [np.split(np.random.default_rng(seed).permutation(178)[:150], [80]) for seed in range(3)]
    expected = []
    for train, test in pairs:
        model = make_pipeline(StandardScaler(), LogisticRegression()).fit(X[train], y[train])
        guess, chances = model.predict(X[test]), model.predict_proba(X[test])
        expected.append(
            {
                "accuracy": metrics.accuracy_score(y[test], guess),
                "f1": metrics.f1_score(y[test], guess, average="macro"),
                "auc": metrics.roc_auc_score(y[test], chances, multi_class="ovr"),
                "train_errors": (model.predict(X[train]) != y[train]).sum(),
                "train_auc": metrics.roc_auc_score(
                    y[train], model.predict_proba(X[train]), multi_class="ovr"
                ),
            }
        )
    frame = pd.DataFrame(expected)
    options = {"split_files": split_files(tmp_path, pairs), "scale": "standard", "metric": list(frame)}
    (row,) = classify((X, y), classifier=LogisticRegression(), **options).rows
    for name, values in frame.items():
        assert (row[name], row[f"{name}_sd"]) == pytest.approx((values.mean(), values.std()))


def test_leave_one_out_pools_its_predictions_before_scoring():
    guess = cross_val_predict(KNeighborsClassifier(1), *WINE, cv=LeaveOneOut())
    (row,) = classify(WINE, split="loo", metric=["f1", "errors"]).rows
    assert row["f1"] == pytest.approx(metrics.f1_score(WINE[1], guess, average="macro"))
    assert (row["errors"], row["splits"], row["f1_sd"]) == ((guess != WINE[1]).sum(), 178, None)


def test_a_separate_test_set_may_hold_a_class_that_training_lacks():
    X, y = WINE
    known = (y < 2) & (np.arange(178) % 2 == 0)
    results = classify((X[known], y[known]), test=(X[~known], y[~known]), metric=["accuracy", "top5"])
    expected = KNeighborsClassifier(1).fit(X[known], y[known]).score(X[~known], y[~known])
    assert results.rows[0]["accuracy"] == pytest.approx(expected)
    assert "1 class is tested but never trained on" in results.table()


def test_shuffled_labels_score_at_chance_for_every_reducer():
    X, y = load_digits(return_X_y=True)
    data = X[:300].reshape(-1, 8, 8), np.random.default_rng(0).permutation(y[:300])
    reducers = ["covpca", "svdpca", "ccipca", "lda", "som", "kpca", "pca2d", "randproj", "covpca+fastica"]
    reducers += [f"{features}+lda" for features in ("lbp", "hog", "gabor", "illumination", "downsample")]
    rows = classify(data, reducer=reducers, k=8, repeats=4).rows
    assert [row["accuracy"] for row in rows] == pytest.approx([0.1] * len(reducers), abs=0.05)


def test_groups_stop_a_leak_that_random_splits_allow():
    rng = np.random.default_rng(0)
    people = np.repeat(np.arange(60), 5)
    frame = pd.DataFrame(
        rng.normal(size=(60, 6))[people] + rng.normal(0, 0.01, (300, 6)), columns=list("abcdef")
    )
    frame = frame.assign(person=people, label=people % 2)
    assert classify(frame, drop="person").rows[0]["accuracy"] > 0.95
    for split in ("random", "kfold", "loo"):
        assert classify(frame, groups="person", split=split).rows[0]["accuracy"] < 0.65
    with pytest.raises(bakeoff.InputError, match="on both sides"):
        classify(frame, groups="person", split="alternate")


def test_the_summary_counts_twins_and_unbalanced_classes_get_balanced_accuracy():
    X = np.arange(24.0).reshape(12, 2)
    X[7] = X[0]
    results = classify(
        (X, np.array(list("aaaaaaaabbbb"))), split="first", train=2, classifier=DummyClassifier()
    )
    assert "1 of 8 test samples have an identical twin in training" in results.table()
    assert (results.rows[0]["balanced_accuracy"], results.rows[0]["message"]) == (
        0.5,
        "predicts one class throughout",
    )
    assert "balanced_accuracy" not in classify("iris", repeats=1).rows[0]


class Bare:
    """No scores, and nothing from scikit-learn."""

    def fit(self, X, y):
        self.X, self.y = X, y

    def predict(self, X):
        return self.y[((X[:, None] - self.X) ** 2).sum(axis=2).argmin(axis=1)]


def test_a_metric_that_needs_scores_is_empty_where_there_are_none():
    (row,) = classify("iris", classifier=Bare, metric=["accuracy", "auc"], repeats=2).rows
    assert (row["status"], row["auc"]) == ("ok", None)
    assert "auc needs predict_proba or decision_function" in row["message"]


def test_a_faulty_metric_is_a_failure_that_costs_only_its_column():
    def faulty(on):
        return {"mine": bakeoff.Metric(lambda truth, estimate: 1 / 0, on=on)}

    labels = classify("iris", metric=["errors", faulty("labels")], debug=False).rows[0]
    signals = bakeoff.separate("waves", separator="fobi", metric=["psnr", faulty("signals")]).rows[0]
    for row in (labels, signals):
        assert (row["status"], row["mine"]) == ("failed", None)
        assert row["message"].startswith("the metric mine failed: ZeroDivisionError")
    assert labels["errors"] == classify("iris").rows[0]["errors"]
    assert signals["psnr"] > 30


def test_tuning_agrees_with_nested_grid_search(tmp_path):
    X, y = (part[:500] for part in load_digits(return_X_y=True))
    pairs = [
        tuple(map(np.sort, np.split(np.random.default_rng(seed).permutation(500), 2))) for seed in range(3)
    ]
    pipeline = Pipeline([("a", PCA(svd_solver="full")), ("b", SVC())])
    grid = {"a__n_components": [5, 10, 20], "b__C": [0.3, 1, 10]}
    searches = [GridSearchCV(pipeline, grid).fit(X[train], y[train]) for train, _ in pairs]

    options = {"reducer": "covpca", "k": [5, 10, 20], "classifier": "svm:C=0.3,1,10"}
    results = classify((X, y), tune=True, split_files=split_files(tmp_path, pairs), **options)
    (row,) = results.rows
    chosen = ["k={a__n_components} svm:C={b__C}".format(**search.best_params_) for search in searches]
    assert (row["chosen"], row["classifier"], row["k"]) == ("; ".join(chosen), "svm:C=0.3,1,10", None)
    scores = [search.score(X[test], y[test]) for search, (_, test) in zip(searches, pairs, strict=True)]
    assert row["accuracy"] == pytest.approx(np.mean(scores))
    assert "picked on the test data" not in results.table()
    assert f"k={results.fit_best()[0].n_components} " in row["chosen"]


def test_tuning_on_noise_scores_at_chance_where_picking_on_the_test_data_does_not():
    options = {
        "reducer": "covpca",
        "k": range(1, 11),
        "classifier": "knn:n_neighbors=1,3,5,7,9",
        "repeats": 1,
    }
    tuned, picked = [], []
    for seed in range(12):
        data = np.random.default_rng(seed).normal(size=(100, 12)), np.tile([0, 1], 50)
        tuned.append(classify(data, tune=True, **options).rows[0]["accuracy"])
        results = classify(data, **options)
        picked.append(results.frame().accuracy.max())
    assert np.mean(tuned) == pytest.approx(0.5, abs=0.05)
    assert np.mean(picked) > 0.58
    assert "picked on the test data" in results.table()


def test_settings_listed_as_separate_specs_are_picked_on_the_test_data_too():
    assert "picked on the test data" in classify("iris", classifier=["svm:C=1", "svm:C=9"], repeats=2).table()
    assert "picked on the test data" not in classify("iris", classifier=["svm:C=1", "knn"], repeats=2).table()


def test_tuning_passes_over_a_setting_that_fails():
    (row,) = classify("iris", classifier="svm:C=-1,1", tune=True, repeats=2, debug=False).rows
    assert (row["status"], row["chosen"]) == ("ok", "svm:C=1; svm:C=1")
    assert "passed over 1 of 2 settings" in row["message"]
    assert classify("iris", classifier="svm:C=-1,-2", tune=True, debug=False).rows[0]["status"] == "failed"


def test_tuning_never_sees_a_test_sample():
    seen = set()

    class Spy(DummyClassifier):
        def predict(self, X):
            seen.update(X[:, 0])
            return super().predict(X)

    class Keep(BaseEstimator):
        def __init__(self, n_components=None):
            self.n_components = n_components

        def fit(self, X, y):
            assert X.max() < 20
            return self

        def transform(self, X):
            return X

    data = np.arange(30.0)[:, None], np.tile([0, 1], 15)
    classify(data, reducer=Keep(), k=[1, 2], classifier=Spy(), tune=True, split="first", train=10)
    assert seen == set(range(30))


@pytest.mark.parametrize("classifier", ["svm", Bare])
def test_fit_best_is_a_pipeline_that_joblib_saves_and_that_takes_raw_rows(tmp_path, classifier):
    frame = load_wine(as_frame=True).frame.assign(colour=["red", "white"] * 89)
    results = classify(frame, reducer=["covpca:n_components=1", "lda"], classifier=classifier, repeats=3)
    joblib.dump(results.fit_best(), tmp_path / "best.joblib")
    model = joblib.load(tmp_path / "best.joblib")
    assert list(model.named_steps)[:2] == ["preparation", "lda"]
    assert (model.predict(frame.drop(columns="target")) == frame.target).mean() > 0.99


def test_fit_best_asks_which_winner_when_they_differ():
    results = classify(["wine", "iris"], repeats=1)
    with pytest.raises(bakeoff.InputError, match=r"fit_best\(data='wine'\)"):
        results.fit_best()
    assert results.fit_best(data="iris").n_features_in_ == 4


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"split": "loo", "train": 3}, "--train does not go with --split loo"),
        ({"split": "first", "repeats": 5}, "--repeats does not go with --split first"),
        ({"test": "iris", "split": "kfold"}, "--split does not go with --test"),
        ({"train": 50}, "too small for --train 50"),
        ({"metric": "psnr"}, "psnr scores signals"),
        ({"metric": "acuracy"}, "Did you mean accuracy"),
        ({"repeats": 10**9}, "the limit is 1,000,000"),
        (
            {"classifier": "svm:C={0}:gamma={0}:degree={0}".format(",".join(map(str, range(1, 300))))},
            "the limit",
        ),
        ({"tune": True, "train": 1, "classifier": "svm:C=1,2"}, "--tune needs 2 training samples"),
        ({"columns": "clasifier"}, "Did you mean classifier"),
    ],
)
def test_what_cannot_be_done_is_refused_with_the_cause(options, cause):
    with pytest.raises(bakeoff.InputError, match=cause):
        classify("iris", **options)


def test_predict_labels_new_rows_with_their_alternatives(cli, tmp_path):
    frame = load_wine(as_frame=True).frame
    frame[::2].to_csv(tmp_path / "known.csv", index=False)
    frame[1::2].drop(columns="target").to_csv(tmp_path / "new.csv", index=False)
    spec = "sklearn.linear_model.LogisticRegression"
    rows = cli("predict", "new.csv", "--fit", "known.csv", "-c", spec, "--format", "json", cwd=tmp_path).rows

    model = make_pipeline(StandardScaler(), LogisticRegression()).fit(WINE[0][::2], WINE[1][::2])
    chances = model.predict_proba(WINE[0][1::2])
    assert [[int(row[name]) for name in ("label", "second", "third")] for row in rows] == (
        -chances
    ).argsort().tolist()
    assert [row["score"] for row in rows] == pytest.approx(chances.max(axis=1))


def test_predict_takes_one_combination_and_reports_its_failure():
    with pytest.raises(bakeoff.InputError, match="Give one classifier"):
        bakeoff.predict(WINE[0], fit=WINE, classifier="svm:C=1,2")
    with pytest.raises(bakeoff.MethodFailed, match="C is a number above 0"):
        bakeoff.predict(WINE[0], fit=WINE, classifier="svm:C=-1")
    assert bakeoff.predict(WINE[0], fit=WINE, classifier="knn").labels == WINE[1].tolist()


def test_results_survive_pickling_and_name_a_missing_condition(tmp_path):
    results = bakeoff.classify(WINE, reducer="none", classifier="knn", split="first")
    joblib.dump(results, tmp_path / "results")
    loaded = joblib.load(tmp_path / "results")
    assert loaded.rows == results.rows
    assert loaded.fit_best().score(*WINE) == 1
    with pytest.raises(bakeoff.InputError, match="No condition has noise=3"):
        loaded.fit_best(noise=3)


@pytest.mark.parametrize(("metric", "untested"), [("errors", True), ("accuracy", False)])
def test_a_winner_without_a_test_is_called_that(metric, untested):
    results = bakeoff.classify(WINE, reducer="none", classifier=["knn", "svm"], split="first", metric=metric)
    assert ("no test was made" in results.table()) == untested


def test_the_summary_states_the_share_as_asked_and_what_groups_do_to_it():
    frame = pd.DataFrame({"x": WINE[0][:, 0], "label": WINE[1], "lab": np.arange(178) % 8})
    results = bakeoff.classify(frame, reducer="none", classifier="knn", train=0.125, groups="lab", repeats=1)
    assert "12.5% of each class to train, as nearly as whole groups allow" in results.table()


def test_scaling_images_is_refused_rather_than_ignored():
    with pytest.raises(bakeoff.InputError, match="--scale standard is for tables and arrays"):
        bakeoff.classify(load_digits(return_X_y=True), image_size="8x8", scale="standard")
