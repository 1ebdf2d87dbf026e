import sys
import wave
from io import BytesIO

import edfio
import numpy as np
import pandas as pd
import pytest
import soundfile
from PIL import Image
from scipy.io import savemat
from scipy.stats import kurtosis

from bakeoff import InputError
from bakeoff.data import ReadOptions, encode_png, encode_signals, read_recording

FRAMES = np.random.default_rng(0).uniform(-0.9, 0.9, (200, 3)).round(3)
TIME = np.arange(200) / 250


def read(*sources, **options):
    return read_recording(sources, ReadOptions(**options))


@pytest.mark.parametrize(
    ("name", "subtype", "error"),
    [
        ("a.wav", "PCM_U8", 1e-2),
        ("a.wav", "PCM_24", 1e-6),
        ("a.WAV", "DOUBLE", 0),
        ("a.flac", "PCM_16", 1e-4),
    ],
)
def test_sound_files(tmp_path, name, subtype, error):
    soundfile.write(tmp_path / name, FRAMES, 8000, subtype)
    recording = read(tmp_path / name)
    assert (recording.kind, recording.rate, recording.peak) == ("sound", 8000, 1)
    assert recording.channel_names[1] == f"{name}: channel 2"
    assert np.abs(recording.signals - FRAMES.T).max() <= error


def test_ogg_and_eight_bit_silence(tmp_path):
    soundfile.write(tmp_path / "a.ogg", FRAMES, 8000)
    assert np.array_equal(read(tmp_path / "a.ogg").signals.T, soundfile.read(tmp_path / "a.ogg")[0])
    with wave.open(str(tmp_path / "a.wav"), "wb") as file:
        file.setparams((1, 1, 8000, 0, "NONE", ""))
        file.writeframes(bytes([128, 0, 192]))
    assert read(tmp_path / "a.wav").signals.tolist() == [[0, -1, 0.5]]


def test_sounds_are_cut_to_the_shortest_and_must_share_a_rate(tmp_path):
    soundfile.write(tmp_path / "10.wav", FRAMES[:150, 0], 8000)
    soundfile.write(tmp_path / "2.wav", FRAMES[:, 1], 8000)
    recording = read(tmp_path)
    assert (recording.channel_names, recording.signals.shape) == (("2.wav", "10.wav"), (2, 150))
    assert "150 samples of the shortest, 10.wav" in recording.notes[0]
    soundfile.write(tmp_path / "3.wav", FRAMES, 16000)
    with pytest.raises(InputError, match=r"2\.wav is at 8000 Hz, but 3\.wav is at 16000 Hz"):
        read(tmp_path)
    (tmp_path / "3.wav").write_text("RIFF")
    with pytest.raises(InputError, match=r"3\.wav is damaged"):
        read(tmp_path)


def test_images_must_share_a_size_and_not_be_mixed_with_sound(tmp_path):
    Image.new("L", (3, 2), 51).save(tmp_path / "a.png")
    Image.new("RGB", (6, 4), "white").save(tmp_path / "b.bmp")
    for sources in ([tmp_path], [tmp_path / "a.png", tmp_path / "b.bmp"]):
        with pytest.raises(InputError, match=r"a\.png is 3x2, but b\.bmp is 6x4.*--resize"):
            read(*sources)
        assert np.allclose(read(*sources, resize=(3, 2)).signals, [np.full((2, 3), 0.2), np.ones((2, 3))])
    with pytest.raises(InputError, match="one kind"):
        read("waves", tmp_path / "a.png")


@pytest.mark.parametrize(
    ("name", "column", "rate"),
    [
        (None, TIME, 250),
        ("Time (ms)", 1000 * TIME, 250),
        ("timestamp", 1.7e9 + TIME, 250),
        ("timestamp", 1_700_000_000_000 + 4 * np.arange(200), 250),
        ("timestamp", 1_700_000_000_000_000_000 + 4_000_000 * np.arange(200), 250),
        ("t", (np.arange(200) / 256).round(3), 256),
        ("time", np.delete(np.arange(203) / 250, [50, 51, 52]), 250),
        ("stamp", pd.Timestamp("2024-01-31") + pd.to_timedelta(TIME, "s"), 250),
        ("when", pd.date_range("2024-03-01", periods=200, freq="10min").strftime("%d.%m.%Y %H:%M"), 1 / 600),
        ("clock", pd.date_range("2024-03-01", periods=200, freq="s").strftime("%H:%M:%S"), 1),
        ("", np.arange(200), None),
        ("remark", ["rest", "task"] * 100, None),
    ],
)
def test_a_time_column_is_no_channel(tmp_path, name, column, rate):
    frame = pd.DataFrame(FRAMES, columns=["s_1", "s_2", "s_3"])
    frame.insert(0, name, column)
    frame.to_csv(tmp_path / "a.csv", index=False, header=name is not None)
    recording = read(tmp_path / "a.csv")
    assert np.array_equal(recording.signals, FRAMES.T)
    assert recording.rate == (rate and pytest.approx(rate, rel=1e-3))
    assert (recording.time is None) == (rate is None)


def test_arrays_frames_and_their_files(tmp_path):
    np.savez(tmp_path / "a.npz", X=FRAMES, other=np.eye(2))
    np.save(tmp_path / "a.npy", FRAMES)
    savemat(tmp_path / "a.mat", {"eeg": FRAMES.T, "Fs": 250})
    for source in (FRAMES, pd.DataFrame(FRAMES), *sorted(tmp_path.iterdir())):
        assert np.array_equal(read(source).signals, FRAMES.T)
    assert read(tmp_path / "a.mat").rate == 250
    assert np.array_equal(read(pd.DataFrame(FRAMES), drop=("1",)).signals, FRAMES.T[[0, 2]])
    assert len(set(read(*FRAMES.T).channel_names)) == 3


@pytest.mark.parametrize("row", [",2", "NaN,NaN"])
def test_a_gap_in_a_channel_is_refused(tmp_path, row):
    (tmp_path / "a.csv").write_text("a,b\n" + "1.5,2.5\n0.5,0.5\n" * 10 + f"{row}\n" + "1,2\n" * 20)
    with pytest.raises(InputError, match="line 22, column a: the value is missing"):
        read(tmp_path / "a.csv")


def test_edf(tmp_path, monkeypatch):
    signals = [edfio.EdfSignal(FRAMES[:, index], 100, label=label) for index, label in enumerate("ABC")]
    edfio.Edf([*signals, edfio.EdfSignal(FRAMES[:2, 0], 1, label="Slow")]).write(tmp_path / "a.edf")
    recording = read(tmp_path / "a.edf", drop=("b",))
    assert (recording.rate, recording.channel_names) == (100, ("a.edf: A", "a.edf: C"))
    assert np.allclose(recording.signals, FRAMES.T[[0, 2]], atol=1e-4)
    assert "Slow" in recording.notes[0]
    monkeypatch.setitem(sys.modules, "edfio", None)
    with pytest.raises(InputError, match=r"pip install edfio.*\[edf\]"):
        read(tmp_path / "a.edf")


def test_waves_can_be_told_apart():
    signals = read("waves").signals
    assert np.allclose(np.corrcoef(signals), np.eye(4), atol=0.01)
    assert np.diff(np.sort([0, *kurtosis(signals, axis=1)])).min() > 0.25
    assert len(set(np.abs(np.fft.rfft(signals)).argmax(axis=1))) == 4


def test_loud_signals_are_scaled_and_never_clipped():
    waves = read("waves")
    files = encode_signals(waves, 50 * waves.signals + 9, "source")
    assert list(files) == [f"source-{number}.wav" for number in (1, 2, 3, 4)]
    for signal, content in zip(waves.signals, files.values(), strict=True):
        sound, rate = soundfile.read(BytesIO(content))
        assert rate == waves.rate
        assert np.allclose(sound, 0.9 * signal / np.abs(signal).max(), atol=2e-3)


def test_pictures_fill_their_scale():
    like = read(np.ones((2, 1, 3)))
    files = encode_signals(like, [[[-500, -300, 500]], [[7, 7, 7]]], "mix")
    assert [np.asarray(Image.open(BytesIO(file))).tolist() for file in files.values()] == [
        [[0, 51, 255]],
        [[0] * 3],
    ]
    assert np.asarray(Image.open(BytesIO(encode_png([[[-1, 4, 30]]], 20)))).tolist() == [[[0, 51, 255]]]


def test_a_table_is_written_with_its_time():
    like = read(pd.DataFrame({"time": TIME, "a": FRAMES[:, 0]}))
    written = pd.read_csv(BytesIO(encode_signals(like, FRAMES.T, "components")["components.csv"]))
    assert list(written) == ["time", "component_1", "component_2", "component_3"]
    assert np.allclose(written, np.c_[TIME, FRAMES], rtol=1e-14)


def test_real_recordings(data):
    for path in (data / "formats/wav").iterdir():
        assert np.array_equal(read(path).signals.T, soundfile.read(path, always_2d=True)[0]), path.name
    path = data / "recordings/foetal_ecg.dat"
    assert np.array_equal(read(path).signals, np.loadtxt(path)[:, 1:].T)
    assert read(path).rate == 250
    eeg = read(data / "recordings/Subject00_2.edf")
    assert (len(eeg.signals), eeg.rate) == (21, 500)
