"""Published and independently computed results, through the whole of bakeoff."""

from itertools import combinations

import numpy as np
import pytest

import bakeoff


def by(results, value, *axes):
    return {
        tuple(row[axis] for axis in axes) if axes[1:] else row[axes[0]]: row[value] for row in results.rows
    }


def test_eigenfaces_on_the_first_seven_of_orl(cli, data):
    field = ("-r", "covpca", "-r", "svdpca", "-k", 50, "-c", "knn", "-c", "svm")
    rows = cli("classify", data / "orl", "--split", "first", "--train", 7, *field, "--format", "json").rows
    assert [row["errors"] for row in rows] == [5, 4, 5, 4]
    assert rows[0]["accuracy"] == 115 / 120


def test_orl_alternate(data):
    options = {"split": "alternate", "reducer": "covpca"}
    exact = bakeoff.classify(data / "orl", k=[10, 20, 50, 150], classifier=["knn", "svm"], **options)
    assert [row["errors"] for row in exact.rows] == [16, 12, 14, 9, 10, 6, 13, 6]
    bounds = {"rbf": 6, "src": 8, "bp": 9, "som": 20}
    errors = by(
        bakeoff.classify(data / "orl", k=50, classifier=list(bounds), **options), "errors", "classifier"
    )
    assert all(errors[name] <= bound for name, bound in bounds.items()), errors
    assert bakeoff.classify(data / "orl", k=50, classifier="rbf", noise=0, **options).rows[0]["errors"] <= 10
    assert (
        bakeoff.classify(data / "orl", k=range(30, 200), classifier="bp", **options).frame().errors.max()
        <= 12
    )
    options["reducer"] = "ccipca"
    assert bakeoff.classify(data / "orl", k=50, classifier="svm", **options).rows[0]["errors"] <= 8


def test_a_share_of_variance_on_the_first_five_of_orl(data):
    (row,) = bakeoff.classify(
        data / "orl", split="first", train=5, reducer="covpca", k=0.9, classifier="knn"
    ).rows
    assert (row["components"], row["errors"]) == (71, 23)


def test_fisherfaces_on_random_halves_of_orl(data):
    assert (
        bakeoff.classify(data / "orl", reducer="lda", classifier="knn:metric=cosine").rows[0]["accuracy"]
        >= 0.97
    )


def test_the_faces_preset_beats_the_published_results_on_orl(data):
    assert bakeoff.classify(data / "orl", preset="faces", repeats=20).frame().accuracy.max() >= 0.993


def test_least_squares_with_the_coefficient_rule(data):
    options = {"split": "first", "train": 7, "classifier": "crc:alpha=0:rule=coefficient:normalize=false"}
    results = bakeoff.classify(data / "orl", reducer=["none", "covpca"], k=50, **options)
    assert [row["errors"] for row in results.rows] == [12, 9]


def test_fixed_splits_of_small_orl(data):
    options = {"split_files": data / "mat" / "orl-splits", "reducer": "none", "classifier": "knn"}
    (row,) = bakeoff.classify(data / "mat" / "ORL_32x32.mat", **options).rows
    assert (row["splits"], round(row["accuracy"], 4)) == (50, 0.8809)


def test_every_classifier_learns_digits():
    accuracy = by(bakeoff.classify("digits", reducer="covpca"), "accuracy", "classifier")
    assert len(accuracy) == 6
    assert all(value >= (0.95 if name in ("som", "bp") else 0.975) for name, value in accuracy.items()), (
        accuracy
    )


@pytest.mark.parametrize(
    ("unit", "expected"),
    [
        ("image", {1: 19.45, 5: 26.10, 8: 33.51}),
        ("row", {43: 35.98, 60: 40.25, 81: 47.61}),
        ("column", {50: 38.59, 70: 42.67, 95: 49.56}),
        ("pixel", {1: 18.75, 5: 24.57, 9: 33.79}),
    ],
)
def test_compression_of_one_person(data, unit, expected):
    ratios = [0.1, 0.5, 0.7, 0.8, 0.95]
    results = bakeoff.compress(data / "orl" / "s1", reducer=["covpca", "svdpca"], unit=unit, ratio=ratios)
    psnr = by(results, "psnr", "reducer", "components")
    for reducer in ("covpca", "svdpca"):
        assert {m: psnr[reducer, m] for m in expected} == pytest.approx(expected, abs=0.006)


def test_ccipca_compresses_nearly_as_well_as_exact_pca(data):
    psnr = (
        bakeoff.compress(data / "orl" / "s1", unit="column")
        .frame()
        .pivot(index="ratio", columns="reducer")
        .psnr
    )
    assert len(psnr) == 6
    assert (psnr.covpca - psnr.ccipca).max() < 1


def worst_of_each_mixing(sources, **options):
    """The least correlation of any source under any mixing matrix, by separator."""
    (comparison,) = bakeoff.separate(sources, metric="worst_correlation", **options).comparisons
    worst = {}
    for row in comparison.rows:
        least = min(m.scores["worst_correlation"] for m in comparison.measured[row.index])
        worst[row.axes["separator"]] = min(least, worst.get(row.axes["separator"], 1))
    return worst


def test_sounds_separate_every_time(data):
    sounds = sorted((data / "sounds").glob("*.wav"))
    three = worst_of_each_mixing(sounds[:3], mixtures=[3, 4])
    assert min(three["hj"], three["infomax"], three["fastica"]) >= 0.999
    assert three["fobi"] >= 0.99 > three["none"]
    six = worst_of_each_mixing(sounds, separator=["hj", "infomax", "fastica", "jade"])
    assert min(score for name, score in six.items() if name != "none") >= 0.995


@pytest.mark.parametrize("triple", list(combinations("1234", 3)), ids="".join)
def test_landscapes_separate_on_their_differences(data, triple):
    sources = [data / "landscapes" / f"{number}.bmp" for number in triple]
    options = {"separator": ["fastica", "infomax"], "mixtures": [3, 4], "prefilter": "diff", "repeats": 2}
    frame = bakeoff.separate(sources, metric="psnr", **options).frame()
    assert frame[frame.separator != "none"].psnr.min() >= 55


def test_fobi_on_landscapes_is_as_published(data):
    sources = [data / "landscapes" / f"{number}.bmp" for number in "134"]
    row = bakeoff.separate(sources, separator="fobi", prefilter="none", repeats=2).rows[0]
    assert row["worst_correlation"] == pytest.approx(0.9777, abs=1e-4)
    assert row["correlation"] == pytest.approx(np.mean([0.9777, 0.9828, 0.9865]), abs=1e-4)


def beats_a_minute(signal, rate):
    """The strongest period of the signal's energy, and how strong it is."""
    energy = signal**2 - np.mean(signal**2)
    echo = np.correlate(energy, energy, "full")[len(energy) - 1 :]
    lag = round(rate * 60 / 170) + echo[round(rate * 60 / 170) : round(rate * 60 / 70)].argmax()
    return 60 * rate / lag, echo[lag] / echo[0]


def test_the_foetal_heartbeat_comes_apart_from_the_mothers(cli, data, tmp_path):
    ran = cli("unmix", data / "recordings" / "foetal_ecg.dat", "--out", tmp_path)
    assert "8 components and converged" in ran.out
    components = np.loadtxt(tmp_path / "components.csv", delimiter=",", skiprows=1)[:, 1:]
    assert components.shape == (2497, 8)
    rates = [rate for rate, strength in (beats_a_minute(c, 250) for c in components.T) if strength > 0.2]
    assert any(abs(rate - 81) < 3 for rate in rates)
    assert any(abs(rate - 134) < 3 for rate in rates)
