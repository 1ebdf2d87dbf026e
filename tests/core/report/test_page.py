import base64
import io
import math
import re
import shutil

import numpy as np
import pytest
import soundfile
from PIL import Image

import bakeoff
from bakeoff.report.page import fragment, render
from tests.core.report.made_up import comparison, results


def page(*comparisons):
    return render(results(*comparisons)).html


def verdict(html):
    return html[html.index('id="verdict"') : html.index("<main>")]


def titles(html):
    return re.findall("<figcaption><b>(.*?)</b>", html)


def embedded(html, kind):
    return [io.BytesIO(base64.b64decode(found)) for found in re.findall(f'"data:{kind};base64,(.*?)"', html)]


def test_a_stored_run_has_its_page_and_figures_and_can_make_them_again(cli, tmp_path):
    out = tmp_path / "run"
    ran = cli(
        "classify", "digits", "-r", "covpca", "-k", 8, "-c", "knn", "-c", "som", "--repeats", 2, "--out", out
    )
    assert "Warning" not in ran.err
    html = (out / "report.html").read_text(encoding="utf-8")
    assert re.search(r"Best: covpca \+ \w+, accuracy \d\d\.\d\d%", ran.out)[0] in verdict(html)
    assert "bakeoff run study.toml" in html and "repeats = 2" in html
    shown = "\n".join(titles(html))
    for title in (
        "against time",
        "Confusion matrix",
        "Misclassified",
        "Mean",
        "Components",
        "Label map",
        "U-matrix",
    ):
        assert title in shown
    pdfs, pngs = ({path.stem for path in (out / "figures").glob(f"*.{suffix}")} for suffix in ("pdf", "png"))
    assert pdfs == pngs and len(pdfs) == len(titles(html))

    shutil.rmtree(out / "figures")
    (out / "report.html").unlink()
    cli("report", out)
    assert (out / "report.html").read_text(encoding="utf-8") == html
    assert len(list((out / "figures").iterdir())) == 2 * len(pdfs)


def test_two_solvers_of_one_problem_share_a_picture_and_the_mistakes_add_up():
    found = bakeoff.classify(
        "digits", reducer=["covpca", "svdpca"], k=9, classifier="knn", split="first", debug=True
    )
    confusion, mistakes, *others = found.comparisons[0].pictures
    assert [picture.title for picture in others] == ["covpca: Mean", "covpca: Components"]
    assert confusion.values.sum() - confusion.values.trace() == found.rows[0]["errors"]
    pairs = [caption.split(" → ") for caption in mistakes.rows]
    assert all(true != said and confusion.values[int(true), int(said)] for true, said in pairs)


def test_sources_mixtures_and_outputs_can_be_heard(tmp_path):
    times = np.arange(4000) / 8000
    sources = [np.sin(2 * np.pi * 440 * times), np.sign(np.sin(2 * np.pi * 97 * times))]
    for number, source in enumerate(sources):
        soundfile.write(tmp_path / f"{number}.wav", source / 2, 8000)
    found = bakeoff.separate(sorted(tmp_path.iterdir()), separator="fastica", repeats=1, debug=True)
    html = found.report(tmp_path / "page.html").read_text(encoding="utf-8")
    assert titles(html)[-3:] == ["Sources", "Mixtures", "Recovered by fastica"]
    sounds, rates = zip(*map(soundfile.read, embedded(html, "audio/wav")), strict=True)
    assert rates == (8000,) * 6
    assert all(np.corrcoef(sources[i], sounds[4 + i])[0, 1] > 0.99 for i in range(2))


def test_originals_stand_beside_their_reconstructions(tmp_path):
    images = np.random.default_rng(0).integers(0, 256, (4, 6, 5), np.uint8)
    for number, image in enumerate(images):
        Image.fromarray(image).save(tmp_path / f"{number}.png")
    html = render(bakeoff.compress(tmp_path, reducer="covpca", k=[1, 3], debug=True)).html
    original, rough, exact = (np.asarray(Image.open(png)) for png in embedded(html, "image/png"))
    assert (original == images[0]).all() and (exact == original).all() and (rough != original).any()


def test_failures_are_counted_at_the_top_and_explained_below():
    html = page(
        comparison(lambda classifier, **_: "it <broke>" if classifier == "b" else 0.5, classifier="abc")
    )
    assert "1 of 3 rows failed" in verdict(html)
    assert re.search(r"failed</b> r \+ b: <code>it &lt;broke&gt;; 0 of 3 splits finished", html)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(
    ("score", "said"),
    [("broken", "No combination has a score"), (None, "has not finished"), (math.inf, "accuracy inf%")],
)
def test_a_comparison_without_finite_scores_still_has_a_page(score, said):
    html = page(comparison(lambda **_: score, reducer="xy", k=[1, 2], classifier="ab"))
    assert said in html and not any("accuracy" in title for title in titles(html))


def test_a_method_without_a_rival_has_its_score_at_the_top():
    assert "r + c had no rival: accuracy (%) 50.00." in verdict(page(comparison()))
    swept = comparison(lambda noise, **_: noise / 10, noise=[4, 9, 6])
    assert "accuracy (%) 40.00 to 90.00." in verdict(page(swept))


def test_many_conditions_are_summed_up_in_one_sentence():
    made = comparison(
        lambda noise, classifier, **_: 0.5 + (noise - 1.5) / 100 * (classifier == "b"),
        noise=range(7),
        classifier="ab",
    )
    html = page(made)
    assert "Best most often: r + b, in 5 of 7 conditions. Next: r + a in 2." in verdict(html)
    assert html.count("Best for noise") == 7


def test_winning_most_often_by_chance_is_not_called_significant():
    html = render(
        bakeoff.classify(
            "iris",
            reducer="none",
            classifier=["knn", "knn:n_neighbors=3"],
            noise=range(30, 35),
            repeats=2,
            debug=True,
        )
    ).html
    assert "significantly better than every rival in none of them" in verdict(html)


def test_figures_beyond_the_cap_are_left_out_and_said_to_be():
    pictures = [bakeoff.Picture(f"p{n}", np.eye(2)[None], "images") for n in range(37)]
    assert "Further figures" not in page(comparison(pictures=pictures[:36]))
    html = page(comparison(pictures=pictures))
    assert len(titles(html)) == 36 and "Further figures are left out" in html


def test_several_data_sets_open_with_the_ranking():
    made = comparison(
        lambda data, classifier, **_: 0.5 + (classifier == "b") * ord(data) / 1000, data="pq", classifier="ab"
    )
    assert (
        "Best mean rank over 2 data sets: r + b, at 1.00. Significantly worse: none of 1 other."
        in fragment(results(made))
    )


def test_comparisons_keep_their_files_apart_and_share_no_picture():
    picture = bakeoff.Picture("../Mean 1.5", np.eye(2)[None], "images")
    made = [comparison(name=name, noise=[1, 2], pictures=[picture]) for name in ("../A", "a")]
    assert [name for name in render(results(*made)).files if name.endswith("pdf")] == [
        "figures/a/accuracy-against-noise.pdf",
        "figures/a/mean-1_5.pdf",
        "figures/a-2/accuracy-against-noise.pdf",
    ]


def test_a_huge_comparison_gives_a_small_page_that_keeps_the_winner():
    def score(reducer, k, classifier, **_):
        return 0.987 if (reducer, k, classifier) == ("r49", 100, "c3") else k / 1000

    names = {
        axis: [f"{axis[0]}{n}" for n in range(count)] for axis, count in (("reducer", 50), ("classifier", 4))
    }
    html = page(comparison(score, repeats=1, k=range(1, 101), **names))
    assert len(html) < 1_000_000
    assert "Only 500 of 5,000 lines" in html and "Only 500 of 20,000 lines" in html
    assert "<b>98.7</b>" in html and "<b>98.70</b>" in html


def test_a_notebook_gets_a_table_and_nothing_that_would_restyle_it():
    shown = results(
        comparison(lambda classifier, **_: len(classifier) / 10, classifier=["<i>", "b"])
    )._repr_html_()
    assert "&lt;i&gt;" in shown and "<b>30.00 ± 1.00</b>" in shown
    assert not re.search("<(style|script|html|i)>", shown)


def test_a_name_that_is_not_utf8_can_be_written(tmp_path):
    path = results(comparison(data=["caf\udce9"], classifier=["a\udce9", "b"])).report(tmp_path / "page.html")
    assert "caf\\udce9" in path.read_text(encoding="utf-8")
