"""The studies in examples/studies, on small stand-ins for their data and on the real data."""

import re
import tomllib
from pathlib import Path

import numpy as np
import pytest
import soundfile
from PIL import Image

import bakeoff
from bakeoff.report.figures import choose_plots

ROOT = Path(__file__).parents[1]
STUDIES = ROOT / "examples" / "studies"
FIGURES = {
    "compression": ["psnr against ratio", "snr against ratio", "fit time against ratio", "orl by pixel"],
    "classifiers": ["train_errors against k", "against noise", "against train", "against spread"],
    "separation": ["against mixtures", "Sources", "Mixtures", "Recovered by fastica"],
    "maps": [
        "fit time against rows × columns",
        "against sigma",
        "against learning_rate",
        "Label map",
        "U-matrix",
    ],
    "representations": ["fit time against k", "against occlude", "lda: Components"],
}


@pytest.fixture(scope="module")
def stand_ins(tmp_path_factory):
    folder, random = tmp_path_factory.mktemp("data"), np.random.default_rng(0)

    def save(name, pixels):
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        Image.fromarray(pixels.astype(np.uint8)).save(folder / name)

    (folder / "sounds").mkdir()
    for number in (1, 2, 3):
        face = random.integers(0, 200, (8, 6))
        for shot in range(10):
            save(f"orl/s{number}/{shot}.pgm", face + random.integers(0, 50, face.shape))
        save(f"landscapes/{number}.bmp", 255 * random.random((20, 30)) ** (3 * number))
        soundfile.write(
            folder / f"sounds/source{number}.wav", random.uniform(-1, 1, 900) ** (2 * number - 1), 8000
        )
    return folder


def once(name, folder):
    """The study with a single repeat."""
    return bakeoff.run(
        STUDIES / f"{name}.toml", data=folder, debug=True, **{"repeats": 1} if name != "compression" else {}
    )


@pytest.mark.parametrize("name", FIGURES)
def test_a_study_runs_and_has_its_figures(name, stand_ins):
    results = once(name, stand_ins)
    assert {row["status"] for row in results.rows} == {"ok"}
    titles = "\n".join(plot.title for c in results.comparisons for plot in choose_plots(c, [], c.pictures)[0])
    assert [figure for figure in FIGURES[name] if figure not in titles] == []


def test_every_study_is_in_the_docs():
    page = (ROOT / "docs" / "studies.md").read_text(encoding="utf-8")
    assert {path.stem for path in STUDIES.glob("*.toml")} == set(FIGURES)
    assert set(re.findall(r"examples/studies/(\w+)\.toml", page)) == set(FIGURES)


def test_the_example_in_the_docs_runs(tmp_path):
    page = (ROOT / "docs" / "studies.md").read_text(encoding="utf-8")
    example = re.search("```toml\n(.*?)```", page, re.DOTALL)[1]
    (tmp_path / "study.toml").write_text(example)
    results = bakeoff.run(tmp_path / "study.toml", debug=True)
    assert results.ok and len(results.comparisons) == len(tomllib.loads(example)["comparison"])


def test_real_images_separate_best_by_their_differences(data):
    psnr = {(r["separator"], r["prefilter"]): r["psnr"] for r in once("separation", data)["images"].rows}
    assert all(psnr[name, "diff"] > psnr[name, "none"] + 10 for name in ("hj", "fobi", "infomax", "fastica"))
