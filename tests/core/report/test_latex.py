"""The tables and figures in a real LaTeX document."""

import shutil
import subprocess

import pytest

import bakeoff
from bakeoff.report.page import render
from tests.core.report.made_up import comparison, results

pytestmark = pytest.mark.skipif(
    not (shutil.which("pdflatex") and shutil.which("pdftotext")),
    reason="pdflatex or pdftotext is not installed",
)


def typeset(body, folder):
    """The text of the finished PDF. Nothing may stick out of the page."""
    source = (
        rf"\documentclass{{article}}\usepackage{{booktabs,graphicx}}\begin{{document}}{body}\end{{document}}"
    )
    (folder / "paper.tex").write_text(source, encoding="utf-8")
    command = ["pdflatex", "-interaction=nonstopmode", "-halt-on-error", "paper.tex"]
    done = subprocess.run(command, cwd=folder, capture_output=True, errors="replace")
    assert done.returncode == 0 and "Overfull" not in done.stdout and "too large" not in done.stdout, (
        done.stdout
    )
    return subprocess.check_output(["pdftotext", "-layout", folder / "paper.pdf", "-"], encoding="utf-8")


def test_labels_with_special_characters_come_out_as_typed(tmp_path):
    names = ["a_b", "R&D", "top 5%", "#1 $x$ {y}", "[z] *", "a\\b ~ ^ < | >", "--flag", "café"]
    text = typeset(results(comparison(data=["50%_a&b"], classifier=names)).table("latex"), tmp_path)
    for shown in ("R&D", "top 5%", "#1 $x$ {y}", "[z] *", "< | >", "--flag", "50%", "a&b", "50.00 ± 1.00"):
        assert shown in text


def test_a_default_grid_over_two_data_sets_fits_the_page(tmp_path):
    names = dict.fromkeys(["knn", "bp", "rbf", "svm", "src", "som"])
    found = bakeoff.classify(
        ["iris", "wine"], reducer=["covpca", "lda"], classifier=list(names), repeats=2, debug=True
    )
    text = " ".join(typeset(found.table("latex"), tmp_path).split())
    assert "Table 1: accuracy (%), mean ± sd" in text and "Table 2: Mean rank" in text
    assert f"{100 * found.rows[-1]['accuracy']:.1f}" in text


def test_a_figure_can_be_included_by_its_name_and_its_text_is_text(tmp_path):
    files = render(results(comparison(classifier=["a_b", "R&D"], noise=[0.5, 10]))).files
    (tmp_path / "figures").mkdir()
    for name, content in files.items():
        (tmp_path / name).write_bytes(content)
    body = "\n\n".join(
        rf"\noindent\includegraphics[width=\linewidth]{{{name}}}" for name in files if name.endswith("pdf")
    )
    text = typeset(body, tmp_path)
    assert "R&D" in text and "signal-to-noise ratio (dB)" in text
