import io
import itertools
import math
import subprocess
import sys
import warnings
import xml.etree.ElementTree as ET

import matplotlib
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from matplotlib.font_manager import fontManager
from matplotlib.text import Text
from PIL import Image

from bakeoff import Picture
from bakeoff.report.figures import Drawing, choose_plots, picture_files
from bakeoff.report.figures.ranks import cliques
from bakeoff.report.figures.scales import positions, ticks
from bakeoff.report.figures.sweeps import sweeps
from bakeoff.report.outline import MetricInfo
from bakeoff.report.ranking import rankings
from tests.core.report.made_up import comparison

pytestmark = pytest.mark.filterwarnings("error")


def plots_of(made):
    return {plot.title: plot for plot in choose_plots(made, rankings(made), made.pictures)[0]}


def drawn(made, title):
    return Drawing(plots_of(made)[title]).figure


def drawn_picture(picture):
    return drawn(comparison(pictures=[picture]), picture.title)


def texts(artist):
    return [text.get_text() for text in artist.findobj(Text) if text.get_text()]


@pytest.mark.parametrize(
    ("axes", "titles"),
    [
        ({}, []),
        ({"classifier": "ab"}, ["accuracy by method", "accuracy against time"]),
        (
            {"classifier": "ab", "reducer": "xy"},
            ["accuracy by reducer and classifier", "accuracy against time"],
        ),
        ({"k": [1, 2]}, ["accuracy and fit time against k", "accuracy against time"]),
        (
            {"noise": [None, 10], "occlude": [0.1, 0.2]},
            ["accuracy against noise", "accuracy against occlude"],
        ),
        ({"classifier": ["c:C=1", "c:C=10"]}, ["accuracy and fit time against C", "accuracy against time"]),
    ],
)
def test_figures_follow_from_what_varied(axes, titles):
    assert list(plots_of(comparison(**axes))) == titles


def test_a_curve_holds_the_means_in_order_inside_a_band_of_one_sd():
    made = comparison(
        lambda k, classifier, **_: k / 10 + (classifier == "b") / 100, k=[3, 1, 2], classifier="ab"
    )
    figure = drawn(made, "accuracy and fit time against k")
    axes = figure.axes[0]
    np.testing.assert_allclose([line.get_ydata() for line in axes.lines], [[10, 20, 30], [11, 21, 31]])
    assert [label.get_text() for label in axes.get_xticklabels()] == ["1", "2", "3"]
    band = axes.collections[0].get_paths()[0].vertices[:, 1]
    assert set(band.round(9)) == {9, 11, 19, 21, 29, 31}
    assert texts(figure.legends[0]) == ["a", "b"]


def test_a_method_without_k_is_a_level_line():
    def score(reducer, k, **_):
        return 0.9 if reducer == "none" else 0.5

    made = comparison(score, reducer=["none", "r"], k=[None, 1, 2])
    made.rows = [row for row in made.rows if (row.axes["k"] is None) == (row.axes["reducer"] == "none")]
    lines = drawn(made, "accuracy and fit time against k").axes[0].lines
    assert [(line.get_linestyle(), *line.get_ydata()) for line in lines] == [("-", 50, 50), ("--", 90, 90)]


@pytest.mark.parametrize(
    ("specs", "expected"),
    [
        (
            ["m:C=1:g=2", "m:C=1:g=3", "m:C=5:g=2", "m:C=5:g=3"],
            {"C": {"m:g=2": [1, 5], "m:g=3": [1, 5]}, "g": {"m:C=1": [2, 3], "m:C=5": [2, 3]}},
        ),
        (["m:w=2:h=4", "m:w=3:h=6"], {"w × h": {"m": [(2, 4), (3, 6)]}}),
        (["a:n=1e+3+b", "a:n=2+b", "other"], {"n": {"a+b": [1000, 2]}}),
        (["m:h=8", "m:h=70x40", "m:h=none"], {"h": {"m": [8, (70, 40), None]}}),
        (["m:kernel=rbf", "m:kernel=poly", "m:C=1,10", "m:C=2,20", "Model(a:b=1)"], {}),
    ],
)
def test_swept_parameters_are_read_from_the_names(specs, expected):
    found = {
        sweep.name: {dict(place)["reducer"]: list(rows) for place, rows in sweep.curves.items()}
        for sweep in sweeps(comparison(reducer=specs))
    }
    assert found == expected


def test_shares_and_counts_are_separate_curves_and_a_failed_method_has_none():
    made = comparison(
        lambda classifier, **_: "broken" if classifier == "b" else 0.5, k=[0.5, 0.9, 2, 3], classifier="ab"
    )
    figure = drawn(made, "accuracy and fit time against k")
    assert [len(line.get_xdata()) for line in figure.axes[0].lines] == [2, 2]
    assert texts(figure.legends[0]) == ["k as a share"]


def test_scales():
    assert positions([100, 1, 10]) == ({1: 0, 10: pytest.approx(0.5), 100: 1}, True)
    assert positions([1, 6, 11]) == ({1: 0, 6: 0.5, 11: 1}, False)
    assert list(positions([None, 20, -5])[0]) == [-5, 20, None]  # no noise is the highest ratio
    labels = list(ticks(positions(range(1, 1001))[0], 3).values())
    assert (labels[0], labels[-1]) == ("1", "1000") and len(labels) <= 12


def test_too_many_curves_are_cut_to_the_best_and_say_so():
    made = comparison(
        lambda classifier, **_: int(classifier[1:]) / 100,
        classifier=[f"c{n}" for n in range(30)],
        noise=[1, 2],
    )
    plot = plots_of(made)["accuracy against noise"]
    assert "Only 8 of 30 curves" in plot.note
    assert texts(Drawing(plot).figure.legends[0]) == [f"c{n}" for n in range(22, 30)]


def test_no_legend_or_label_lies_on_a_panel():
    made = comparison(k=[1, 2, 3], reducer=["first:long=setting+second", "x", "y", "z"], classifier="abcdef")
    for title in ("accuracy against k", "fit time against k", "accuracy against time"):
        figure = drawn(made, title)
        for axes in figure.axes:
            others = [other.get_tightbbox() for other in (*figure.axes, *figure.legends) if other is not axes]
            assert others and not any(axes.bbox.overlaps(box) for box in others)


def test_the_heat_map_shows_each_pair_at_its_best_k_and_darker_is_better():
    def errors(reducer, k, classifier, **_):
        return (
            "broken"
            if (reducer, classifier) == ("y", "b")
            else k + 10 * (reducer == "y") + 20 * (classifier == "b")
        )

    made = comparison(errors, metric=MetricInfo("errors", "low", ""), reducer="xy", k=[5, 2], classifier="ab")
    axes = drawn(made, "errors by reducer and classifier").axes[0]
    cells = {text.get_position(): (text.get_text(), text.get_weight()) for text in axes.texts}
    assert cells == {(0, 0): ("2", "bold"), (1, 0): ("22", "normal"), (0, 1): ("12", "normal")}
    light = axes.images[0].get_array().sum(axis=2)
    assert light[0, 0] < light[1, 0] < light[0, 1]


def test_the_line_against_time_passes_only_through_rows_that_nothing_beats():
    scores = {"a": 0.5, "b": 0.4, "c": 0.8, "d": 0.8, "e": 0.7}  # each slower than the one before
    line = (
        drawn(
            comparison(lambda classifier, **_: scores[classifier], classifier=scores), "accuracy against time"
        )
        .axes[0]
        .lines[0]
    )
    np.testing.assert_allclose(line.get_xydata()[1:], [[0.03, 80], [0.01, 50]])


@given(st.lists(st.booleans(), min_size=15, max_size=15))
def test_bars_are_exactly_the_longest_runs_of_alike_methods(flags):
    alike = np.ones((6, 6), bool)
    alike[np.triu_indices(6, 1)] = flags
    alike &= alike.T
    runs = [(a, b) for a, b in itertools.combinations(range(6), 2) if alike[a : b + 1, a : b + 1].all()]
    assert cliques(alike) == [(a, b) for a, b in runs if sum(c <= a and b <= d for c, d in runs) == 1]


def test_the_rank_diagram_joins_the_two_that_take_turns_and_not_the_loser():
    def score(data, classifier, **_):
        return {"a": 0.8, "b": 0.8 + (-1) ** int(data) * (1 + int(data)) / 1000, "z": int(data) / 100}[
            classifier
        ]

    axes = drawn(
        comparison(score, data=[str(n) for n in range(10)], classifier="abz"), "Critical differences"
    ).axes[0]
    assert {"r + a (1.50)", "r + b (1.50)", "r + z (3.00)"} <= set(texts(axes))
    (bar,) = (line for line in axes.lines if line.get_linewidth() > 2)
    np.testing.assert_allclose(bar.get_xdata() / np.ptp(axes.get_xlim()), 0.25, atol=0.01)


@pytest.mark.parametrize("exact", [math.inf, 315.0])
def test_an_exact_score_does_not_flatten_the_curve(exact):
    made = comparison(
        lambda noise, **_: exact if noise == 3 else 30.0,
        metric=MetricInfo("psnr", "high", "dB"),
        noise=[1, 2, 3],
    )
    plot = plots_of(made)["psnr against noise"]
    assert "Left out: 1 row" in plot.note
    assert Drawing(plot).figure.axes[0].get_ylim()[1] < 31


def test_counts_are_written_in_their_cells():
    figure = drawn_picture(
        Picture(
            "p", np.array([[7, 0], [1, 5]]), "heatmap", ("a", "b"), ("a", "b"), axes=("true", "predicted")
        )
    )
    assert {text.get_position(): text.get_text() for text in figure.axes[0].texts} == {
        (0, 0): "7",
        (0, 1): "1",
        (1, 1): "5",
    }


def test_a_map_of_many_classes_names_each_inside_its_region():
    labels = np.kron(np.arange(12).reshape(3, 4), np.ones((3, 3), int)).astype(str)
    named = drawn_picture(Picture("p", labels, "labels")).axes[0].texts
    assert len(named) == 12
    assert all(labels[round(t.get_position()[1]), round(t.get_position()[0])] == t.get_text() for t in named)


def test_a_sheet_keeps_a_given_scale_and_leaves_blanks():
    grey = np.array([[50.0, 100.0]])
    images = np.array([grey, grey * np.nan, grey * 3])
    fixed = drawn_picture(Picture("p", images, "images", full_scale=250)).axes[0].images
    assert [image.get_array()[0, :, 0].tolist() for image in fixed] == [[51, 102], [153, 255]]
    stretched = drawn_picture(Picture("p", images, "images")).axes[0].images
    assert [image.get_array()[0, :, 0].tolist() for image in stretched] == [[0, 255], [0, 255]]


def test_a_single_spike_survives_in_a_long_signal():
    signal = np.zeros((1, 200_000))
    signal[0, 123_457] = 1
    outline = (
        drawn_picture(Picture("p", signal, "signals", rate=1000))
        .axes[0]
        .collections[0]
        .get_paths()[0]
        .vertices
    )
    assert len(outline) < 2000
    assert outline[outline[:, 1].argmax(), 0] == pytest.approx(123.457, abs=0.3)


@pytest.mark.parametrize(
    ("kind", "values"),
    [
        ("heatmap", np.full((2, 2), np.nan)),
        ("heatmap", np.array([[np.inf, 0, 0]])),
        ("heatmap", np.zeros((3, 3), int)),
        ("heatmap", np.ones((2, 30_000))),
        ("labels", np.array([["a"]])),
        ("labels", np.arange(400).reshape(1, -1).astype(str)),
        ("images", np.zeros((1, 1, 1))),
        ("images", np.full((2, 3, 3), np.nan)),
        ("images", np.ones((1, 1500, 4, 3))),
        ("signals", np.array([[1.0]])),
        ("signals", np.array([[np.nan, np.inf, 0]])),
    ],
)
def test_odd_pictures_are_drawn_at_a_sane_size(kind, values):
    files = picture_files(Picture("p", values, kind, ("only one name",)), "stem")
    assert files["stem.pdf"].startswith(b"%PDF")
    assert max(Image.open(io.BytesIO(files["stem.png"])).size) < 1800


def test_users_text_stays_text_without_a_warning():
    names = ["$\\frac{a$", "_hidden", "<b>&", "最近邻", "\U000f0000", "bell\x07"]
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        drawing = Drawing(plots_of(comparison(classifier=names, noise=[1, 2]))["accuracy against noise"])
        written = list(ET.fromstring(drawing.svg()).itertext())
        drawing.files("stem")
    assert not caught
    assert {*names[:5], "bell\\x07"} <= set(written)


@pytest.mark.skipif(not any("CJK" in font.name for font in fontManager.ttflist), reason="no Chinese font")
def test_files_use_an_installed_font_for_chinese():
    def png(name):
        return picture_files(Picture("p", np.ones((1, 2)), "signals", (name,)), "s")["s.png"]

    assert png("猫") != png("狗")  # without a font both would be the same box


def test_the_users_settings_neither_change_nor_reach_a_figure():
    picture = Picture("p", np.eye(3), "signals", ("a_b",))
    plain = picture_files(picture, "s")
    with matplotlib.rc_context({"text.usetex": True, "axes.facecolor": "black", "savefig.dpi": 20}):
        before = matplotlib.rcParams.copy()
        assert picture_files(picture, "s") == plain
        assert all(matplotlib.rcParams[name] == before[name] for name in before if name != "backend")
    assert b"/Type3" not in plain["s.pdf"]


def test_pyplot_is_never_imported():
    code = """import sys, numpy, bakeoff
from bakeoff.report.figures import picture_files
picture_files(bakeoff.Picture("p", numpy.eye(2)), "s")
sys.exit("matplotlib.pyplot" in sys.modules)"""
    subprocess.run([sys.executable, "-c", code], check=True)
