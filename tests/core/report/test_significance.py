from itertools import combinations

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats
from sklearn.base import BaseEstimator
from sklearn.datasets import load_digits

import bakeoff
from bakeoff.report import significance
from bakeoff.report.comparison import Comparison
from bakeoff.report.outline import Measurement, MetricInfo, Outline, Row
from bakeoff.report.ranking import _wilcoxon, rankings


def corrected_t(one, other, overlap):
    """scipy's paired t, with its variance widened from 1/n to 1/n + overlap."""
    n = len(one)
    t = stats.ttest_rel(one, other).statistic / np.sqrt(1 + n * overlap)
    return 2 * stats.t.sf(abs(t), n - 1)


def holm_by_definition(p_values):
    ordered = sorted(p_values)
    return [min(1, max((len(ordered) - i) * q for i, q in enumerate(ordered) if q <= p)) for p in p_values]


def comparison_of(scores_by_data, best="high"):
    rows, measurements = [], []
    for data, table in scores_by_data.items():
        for method, scores in enumerate(table):
            measurements += [
                Measurement(len(rows), i, "ok", 1, scores={"m": s}) for i, s in enumerate(scores)
            ]
            rows.append(
                Row({"data": data, "classifier": f"c{method}"}, len(scores), len(scores), "t", 100, 300)
            )
    outline = Outline(
        "classify", "", ("classifier",), (), (), (MetricInfo("m", best, "%"),), tuple(rows), (), ""
    )
    return Comparison(outline, measurements)


@given(st.integers(0, 999), st.integers(2, 6), st.sampled_from(["high", "low"]))
def test_p_values_are_corrected_t_with_holm_over_all_pairs(seed, methods, best):
    rng = np.random.default_rng(seed)
    scores = rng.normal(0.8, 0.02, (methods, 10)) + rng.normal(0, 0.04, (methods, 1))
    pairs = list(combinations(range(methods), 2))
    adjusted = holm_by_definition([corrected_t(scores[i], scores[j], 1 / 3) for i, j in pairs])
    winner = (np.argmax if best == "high" else np.argmin)(scores.mean(axis=1))
    expected = {i + j - winner: p for (i, j), p in zip(pairs, adjusted, strict=True) if winner in (i, j)}

    rows = comparison_of({"d": scores}, best).rows
    assert {row.index: row.p_value for row in rows} == pytest.approx(expected | {winner: None})
    marks = {i: "tied" if p >= 0.05 else "" for i, p in expected.items()}
    assert {row.index: row.mark for row in rows} == marks | {winner: "best"}


def test_rows_with_equal_scores_count_once():
    scores = np.random.default_rng(1).normal([[0.9], [0.85]], 0.01, (2, 10))
    twice = comparison_of({"d": scores[[0, 0, 1, 1]]}).rows
    once = comparison_of({"d": scores}).rows[1].p_value
    assert [row.p_value for row in twice] == [None, 1, once, once]


def test_equal_differences_are_not_certainty():
    assert comparison_of({"d": [[0.91, 0.93], [0.90, 0.92]]}).rows[1].p_value > 0.2
    assert comparison_of({"d": [[1.0] * 10, [0.5] * 10]}).rows[1].p_value < 1e-6


def test_very_many_rows_get_a_bound_that_is_no_smaller(monkeypatch):
    scores = np.random.default_rng(2).normal(np.linspace(0.7, 0.9, 12)[:, None], 0.01, (12, 10))
    exact = [row.p_value for row in comparison_of({"d": scores}).rows[:-1]]
    monkeypatch.setattr(significance, "MOST_ROWS_FOR_HOLM", 5)
    bound = [row.p_value for row in comparison_of({"d": scores}).rows[:-1]]
    assert bound == pytest.approx([min(1, 66 * corrected_t(row, scores[-1], 1 / 3)) for row in scores[:-1]])
    assert all(b >= e for b, e in zip(bound, exact, strict=True))


@given(st.integers(0, 40), st.integers(0, 40))
def test_mcnemar_is_the_exact_binomial_test(lost, won):
    one = np.array([True] * lost + [False] * won + [True, False])
    other = np.array([False] * lost + [True] * won + [True, False])
    expected = stats.binomtest(lost, lost + won).pvalue if lost + won else 1
    assert significance.mcnemar(one, other[None]) == pytest.approx([expected])


def test_equally_good_classifiers_are_seldom_called_worse():
    """Eight nearest-mean classifiers, each on its own, equally telling, features of one sample."""
    rng, alarms, runs = np.random.default_rng(0), 0, 400
    labels = np.tile([0, 1], 100)
    for _ in range(runs):
        X = rng.standard_normal((8, 200, 10)) + 0.35 * labels[:, None]
        scores = []
        for _ in range(10):
            pairs = rng.permutation(100)[:, None] * 2 + [0, 1]
            train, test = pairs[:50], pairs[50:].ravel()
            means = X[:, train].mean(axis=1)
            guesses = ((X[:, test, None] - means[:, None]) ** 2).sum(axis=3).argmin(axis=2)
            scores.append((guesses == labels[test]).mean(axis=1))
        scores = np.transpose(scores)
        p_values = significance.against_best(
            scores, scores.mean(axis=1).argmax(), significance.CorrectedT(1, 0.01)
        )
        alarms += (p_values < 0.05).any()
    assert alarms / runs <= 0.06


def test_ranks_over_data_sets_follow_scipy():
    table = np.random.default_rng(3).normal([0.7, 0.8, 0.78, 0.9], 0.02, (9, 4))
    (ranking,) = rankings(comparison_of({f"d{i}": means[:, None] + [0, 0] for i, means in enumerate(table)}))
    order = [int(row.axes["classifier"][1]) for row in ranking.methods]
    assert order == [3, 1, 2, 0]
    assert ranking.mean_ranks == pytest.approx(stats.rankdata(-table, axis=1).mean(axis=0)[order])
    assert ranking.friedman == pytest.approx(stats.friedmanchisquare(*table.T).pvalue)
    raw = [stats.wilcoxon(table[:, i], table[:, j]).pvalue for i, j in combinations(order, 2)]
    assert ranking.pairs[np.triu_indices(4, 1)] == pytest.approx(holm_by_definition(raw))


def recording_metric(seen):
    def accuracy(truth, estimate):
        seen.append(truth == estimate)
        return np.mean(truth == estimate)

    return {"recorded": bakeoff.Metric(accuracy, unit="%")}


@pytest.mark.parametrize(
    ("options", "overlap"), [({"train": 0.75}, 1 / 3), ({"split": "kfold", "repeats": 2}, 1 / 4)]
)
def test_a_run_tests_over_its_splits_or_folds(options, overlap):
    X, y = load_digits(return_X_y=True)
    keep = np.concatenate([np.flatnonzero(y == digit)[:20] for digit in range(10)])
    options |= {"data": (X[keep], y[keep]), "reducer": "covpca", "classifier": "knn", "debug": True}
    by_k = []
    for k in (3, 20):
        bakeoff.classify(k=k, metric=recording_metric(seen := []), **options)
        by_k.append([hits.mean() for hits in seen if len(hits) < 200])
    assert len(by_k[0]) == 10
    assert bakeoff.classify(k=[3, 20], **options).rows[0]["p_value"] == pytest.approx(
        corrected_t(*by_k, overlap)
    )


@pytest.mark.parametrize("split", ["alternate", "loo"])
def test_one_split_or_leave_one_out_gets_mcnemar_for_accuracy_alone(split):
    options = {"reducer": "covpca", "k": [1, 4], "classifier": "knn", "split": split, "debug": True}
    worse, _ = bakeoff.classify("wine", metric=["accuracy", recording_metric(seen := [])], **options).rows
    lost, won = (seen[0] & ~seen[1]).sum(), (~seen[0] & seen[1]).sum()
    assert worse["p_value"] == pytest.approx(stats.binomtest(lost, lost + won).pvalue)
    assert [row["p_value"] for row in bakeoff.classify("wine", metric="f1", **options).rows] == [None, None]


class Careless(BaseEstimator):
    """Nearest neighbour, with one answer in ten picked at random."""

    def __init__(self, random_state=None):
        self.random_state = random_state

    def fit(self, X, y):
        self.knn_ = bakeoff.create("classifier", "knn").fit(X, y)
        return self

    def predict(self, X):
        rng = np.random.default_rng(self.random_state)
        return np.where(
            rng.random(len(X)) < 0.11, rng.choice(self.knn_.classes_, len(X)), self.knn_.predict(X)
        )


def test_ten_points_worse_on_orl_is_called_worse(data):
    results = bakeoff.classify(
        data / "orl", reducer="covpca", k=50, classifier=["knn", Careless()], debug=True
    )
    good, careless = results.rows
    assert good["accuracy"] - careless["accuracy"] == pytest.approx(0.1, abs=0.015)
    assert careless["p_value"] < 0.05
    assert "is significantly worse" in results.table()


@pytest.mark.parametrize("data_sets", [2, 5, 8, 10, 16])
def test_wilcoxon_with_ties_is_scipys(data_sets):
    for differences in np.random.default_rng(0).choice([-2.0, -1, 1, 2, 3, 4], (4, data_sets)):
        assert _wilcoxon(differences) == pytest.approx(stats.wilcoxon(differences).pvalue)
    assert _wilcoxon(np.zeros(data_sets)) == 1
