import numpy as np
import pandas as pd
import pytest
import soundfile
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image
from scipy import stats
from sklearn.base import BaseEstimator
from sklearn.preprocessing import FunctionTransformer

import bakeoff
from bakeoff.tasks.separate.mixing import matched, mixing_matrix

RNG = np.random.default_rng(0)
SOURCES = np.column_stack(
    [RNG.uniform(-1, 1, 6000), RNG.laplace(0, 0.1, 6000), RNG.choice([-0.5, 0.5], 6000)]
)


@given(st.integers(2, 60), st.integers(0, 3), st.integers(0, 999))
def test_mixing_matrices_have_unit_rows_and_are_well_conditioned(sources, extra, seed):
    matrix = mixing_matrix(sources + extra, sources, np.random.default_rng(seed))
    assert np.linalg.norm(matrix, axis=1) == pytest.approx(np.ones(sources + extra))
    assert np.linalg.cond(matrix) <= 100


@given(st.permutations(range(3)))
def test_matching_undoes_order_sign_gain_and_offset(order):
    outputs = np.vstack([SOURCES.T[order] * [[-3], [0.1], [7]] + 5, np.ones(6000)])
    assert np.allclose(matched(SOURCES.T, outputs)[0], SOURCES.T)


def test_separators_beat_the_baseline_and_noise_hurts():
    frame = bakeoff.separate(SOURCES, mixtures=[3, 4], noise=[None, 10], repeats=2).frame()
    assert set(frame.separator) == {"hj", "fobi", "infomax", "fastica", "none"}
    clean = frame[frame.noise.isna()]
    assert clean[clean.separator != "none"].worst_correlation.min() > 0.98
    assert clean[clean.separator != "none"].converged.all()
    assert clean[clean.separator == "none"].correlation.max() < 0.95
    assert frame[frame.noise == 10].correlation.max() < 0.97


def test_a_strangers_separator_gets_the_count_the_prefilter_and_the_noise():
    seen = []

    class Spy(BaseEstimator):
        def __init__(self, n_components=None):
            self.n_components = n_components

        def fit(self, X, y=None):
            seen.append((self.n_components, X))
            return self

        def transform(self, X):
            return X

    options = {"mixtures": 4, "repeats": 1, "prefilter": ["none", "diff"], "noise": [None, 20], "debug": True}
    bakeoff.separate(SOURCES, separator=Spy(), **options)
    counts, (clean, differences, noisy, _) = zip(*seen, strict=True)
    assert counts == (3, 3, 3, 3)
    assert np.array_equal(differences, np.diff(clean, axis=0))
    assert 10 * np.log10(clean.var(axis=0) / np.mean((noisy - clean) ** 2, axis=0)) == pytest.approx([20] * 4)


def test_psnr_is_averaged_over_the_sources_in_decibels():
    seen = []

    def spy(truth, estimate):
        seen.append((truth, estimate))
        return 0

    metrics = ["psnr", bakeoff.Metric(spy, on="signals", joint=True)]
    (row,) = bakeoff.separate("waves", separator="none", metric=metrics, repeats=1, debug=True).rows
    ((truth, estimate),) = seen
    assert row["psnr"] == pytest.approx(np.mean(-10 * np.log10(np.mean((truth - estimate) ** 2, axis=1))))


def sounds(folder, signals, rate=8000):
    files = [folder / f"s{number}.wav" for number in range(len(signals))]
    for file, signal in zip(files, signals, strict=True):
        soundfile.write(file, signal, rate, "FLOAT")
    return files


def test_out_saves_sounds_that_sound_right(cli, tmp_path):
    files = sounds(tmp_path, [SOURCES[:, 0], SOURCES[:5000, 1]])
    ran = cli("separate", *files, "-s", "fastica", "--repeats", 1, "--mixtures", 3, "--out", tmp_path / "run")
    assert "shortest" in ran.out
    folder = tmp_path / "run" / "signals"
    for number in (0, 1):
        recovered, rate = soundfile.read(folder / "3-mixtures" / "fastica" / f"recovered-{number + 1}.wav")
        assert (rate, np.corrcoef(recovered, SOURCES[:5000, number])[0, 1]) == (
            8000,
            pytest.approx(1, abs=1e-3),
        )
    assert len(list((folder / "3-mixtures").glob("mixture-*.wav"))) == 3
    table = pd.read_csv(folder / "3-mixtures" / "fastica" / "correlation.csv", index_col=0)
    assert table.abs().max(axis=1).tolist() == pytest.approx([1, 1], abs=1e-3)
    kurtosis = pd.read_csv(folder / "kurtosis.csv").excess_kurtosis
    assert kurtosis.tolist() == pytest.approx(stats.kurtosis(SOURCES[:5000, :2]), abs=1e-4)


def test_images_are_compared_with_and_without_the_prefilter(tmp_path):
    for number in (0, 2):
        Image.fromarray((SOURCES[:, number].reshape(60, 100) * 120 + 128).astype(np.uint8)).save(
            tmp_path / f"{number}.png"
        )
    rows = bakeoff.separate(sorted(tmp_path.glob("*.png")), separator="fastica", repeats=1).rows
    assert [(row["separator"], row["prefilter"]) for row in rows] == [
        *[("fastica", "none"), ("fastica", "diff"), ("none", "none")]
    ]


@pytest.mark.parametrize(
    ("second", "options", "cause"),
    [
        (SOURCES[:, 1], {"mixtures": 1}, r"--mixtures 1 is fewer than the 2 sources \(s0.wav, s1.wav\)"),
        (np.zeros(6000), {}, "s1.wav is silent"),
        (np.full(6000, 0.25), {}, "s1.wav is constant"),
        (-SOURCES[:, 0], {}, "s0.wav and s1.wav are the same signal"),
    ],
)
def test_sources_that_cannot_be_separated_are_named(tmp_path, second, options, cause):
    with pytest.raises(bakeoff.InputError, match=cause):
        bakeoff.separate(sounds(tmp_path, [SOURCES[:, 0], second]), **options)


def test_the_alike_channels_of_a_stereo_source_are_named(tmp_path):
    stereo = SOURCES[:, :2] @ [[0.5, 0.5], [0, 0.5]]
    soundfile.write(tmp_path / "song.wav", stereo, 8000)
    note = f"channel 1 and song.wav: channel 2 correlate at {np.corrcoef(stereo.T)[0, 1]:.2f}"
    told, plain = (
        " ".join(str(bakeoff.separate(sources, separator="fobi", repeats=1)).split())
        for sources in (tmp_path / "song.wav", SOURCES)
    )
    assert note in told
    assert "save it as mono" in told
    assert "correlate at" not in plain


def test_unmix_says_what_left_it_with_one_channel(tmp_path):
    Image.new("RGB", (4, 4), "red").save(tmp_path / "red.png")
    with pytest.raises(bakeoff.InputError, match=r"one channel.*Colour became grey"):
        bakeoff.unmix(tmp_path / "red.png")


def test_unmix_counts_the_sources_and_its_mixing_matrix_rebuilds_the_channels():
    channels = SOURCES @ mixing_matrix(4, 3, np.random.default_rng(1)).T + 9
    found = bakeoff.unmix(channels)
    assert (found.components.shape, found.converged) == ((3, 6000), True)
    assert np.allclose(found.mixing @ found.components, (channels - channels.mean(axis=0)).T)
    assert np.abs(np.corrcoef(SOURCES.T, found.components)[:3, 3:]).max(axis=1).min() > 0.995
    assert found.frame().variance_share.sum() == pytest.approx(1, abs=0.01)
    assert len(bakeoff.unmix(channels, k=2).components) == 2
    with pytest.raises(bakeoff.InputError, match="more than the 4 channels"):
        bakeoff.unmix(channels, k=5)


def test_unmix_writes_a_tables_components_beside_its_time(cli, tmp_path):
    frame = pd.DataFrame(SOURCES @ mixing_matrix(3, 3, np.random.default_rng(2)).T, columns=list("abc"))
    frame.insert(0, "time", np.arange(6000) / 500)
    frame.to_csv(tmp_path / "leads.csv", index=False)
    assert "3 components" in cli("unmix", tmp_path / "leads.csv", "--out", tmp_path).out
    components = pd.read_csv(tmp_path / "components.csv")
    mixing = pd.read_csv(tmp_path / "mixing.csv", index_col=0).to_numpy()
    assert np.allclose(components.time, frame.time)
    channels = frame[list("abc")]
    assert np.allclose(components.iloc[:, 1:] @ mixing.T, channels - channels.mean(), atol=1e-5)
    assert Image.open(tmp_path / "components.png").width > 400


def test_unmix_gives_a_nonlinear_separators_own_output():
    assert np.array_equal(
        bakeoff.unmix(SOURCES, separator=FunctionTransformer(np.tanh)).components, np.tanh(SOURCES.T)
    )
