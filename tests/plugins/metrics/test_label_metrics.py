import subprocess
import sys
from importlib.metadata import entry_points

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.special import softmax
from sklearn import metrics as oracle

from bakeoff_plugins.metrics.accuracy import accuracy, error_rate, errors
from bakeoff_plugins.metrics.auc import auc
from bakeoff_plugins.metrics.balanced_accuracy import balanced_accuracy
from bakeoff_plugins.metrics.f1 import f1
from bakeoff_plugins.metrics.top5 import top5

NAMES = np.array(list("abcdefgh"))
OURS = [entry for entry in entry_points(group="bakeoff.metric") if entry.dist.name == "bakeoff"]


def scored(classes, seed=0):
    codes = np.arange(120) % classes
    scores = np.random.default_rng(seed).normal(size=(120, classes)) + np.eye(classes)[codes]
    return NAMES[codes], scores, NAMES[:classes]


@pytest.mark.filterwarnings("ignore::UserWarning")
@given(
    st.lists(st.tuples(st.integers(0, 4), st.integers(0, 5)), min_size=1, max_size=40),
    st.sampled_from([np.arange(8) * 3 - 5, NAMES, NAMES.astype(object)]),
)
def test_counting_metrics_agree_with_scikit_learn(pairs, labels):
    truth, estimate = labels[np.array(pairs).T]
    assert accuracy(truth, estimate) == oracle.accuracy_score(truth, estimate)
    assert errors(truth, estimate) == oracle.zero_one_loss(truth, estimate, normalize=False)
    assert error_rate(truth, estimate) == pytest.approx(oracle.zero_one_loss(truth, estimate))
    assert f1(truth, estimate) == pytest.approx(oracle.f1_score(truth, estimate, average="macro"))
    expected = oracle.balanced_accuracy_score(truth, estimate)
    assert balanced_accuracy(truth, estimate) == pytest.approx(expected)


@pytest.mark.parametrize("metric", [accuracy, error_rate, balanced_accuracy, f1])
def test_no_samples_is_undefined(metric):
    assert np.isnan(metric(NAMES[:0], NAMES[:0]))


def test_auc_of_probabilities_agrees_with_scikit_learn():
    truth, scores, classes = scored(4)
    chances = softmax(scores.round(), axis=1)
    expected = oracle.roc_auc_score(truth, chances, multi_class="ovr")
    assert auc(truth, truth, scores=chances, classes=classes) == pytest.approx(expected)


def test_auc_of_two_classes_ranks_the_decision_value_with_ties():
    truth, scores, classes = scored(2)
    scores = scores.round()
    expected = oracle.roc_auc_score(truth, scores[:, 1] - scores[:, 0])
    assert auc(truth, truth, scores=scores, classes=classes) == pytest.approx(expected)


def test_auc_of_raw_scores_ignores_each_samples_offset_and_the_scale():
    truth, scores, classes = scored(5)
    moved = 1024 * scores - np.random.default_rng(1).uniform(0, 1e6, (120, 1))
    area = auc(truth, truth, scores=scores, classes=classes)
    assert 0.7 < area == pytest.approx(auc(truth, truth, scores=moved, classes=classes))


@pytest.mark.filterwarnings("error")
def test_auc_copes_with_impossible_untested_and_unseen_classes():
    scores = np.array([[0, -np.inf, -np.inf], [-np.inf, 0, -np.inf], [-np.inf] * 3])
    assert auc(NAMES[:2], None, scores=scores[:2], classes=NAMES[:3]) == 1
    assert auc(NAMES[[0, 1, 7]], None, scores=scores, classes=NAMES[:3]) == pytest.approx(2.5 / 3)
    assert np.isnan(auc(NAMES[[0, 0, 0]], None, scores=scores, classes=NAMES[:3]))
    assert np.isnan(auc(NAMES[:3], None, scores=scores * np.nan, classes=NAMES[:3]))


def test_top5_agrees_with_scikit_learn_in_any_column_order():
    truth, scores, classes = scored(8)
    expected = oracle.top_k_accuracy_score(truth, scores, k=5)
    assert expected < 1
    assert top5(truth, truth, scores=scores[:, ::-1], classes=classes[::-1]) == pytest.approx(expected)


def test_top5_shares_tied_places_and_misses_an_unseen_class():
    scores = np.array([[0] + [-np.inf] * 7] * 3)
    assert top5(np.array(["a", "h", "z"]), None, scores=scores, classes=NAMES) == pytest.approx(11 / 21)


@pytest.mark.parametrize("entry", OURS, ids=lambda entry: entry.name)
def test_each_entry_point_offers_its_metric_with_a_summary(entry):
    summary = entry.load().metric()[entry.name].function.__doc__.splitlines()[0]
    assert 10 < len(summary) < 75


def test_metrics_import_neither_scikit_learn_nor_scipy():
    modules = ", ".join(entry.module for entry in OURS)
    script = f"import sys, {modules}; sys.exit('sklearn' in sys.modules or 'scipy' in sys.modules)"
    subprocess.run([sys.executable, "-c", script], check=True)
