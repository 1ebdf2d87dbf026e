"""The README's and the manual's own code, and their links."""

import re
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]


def block(page, language):
    return re.search(
        rf"^```{language}\n(.*?)^```", (ROOT / page).read_text("utf-8"), re.DOTALL | re.MULTILINE
    )[1]


def test_the_readmes_plugin_joins_the_table(cli, tmp_path):
    (tmp_path / "forest.py").write_text(block("README.md", "python"))
    ran = cli(
        "classify",
        "iris",
        "--plugin",
        "forest.py",
        "-r",
        "lda",
        "--repeats",
        1,
        "--format",
        "json",
        cwd=tmp_path,
    )
    assert [row["classifier"] for row in ran.rows] == ["knn", "bp", "rbf", "svm", "src", "som", "forest"]


def test_the_manuals_python_runs(capsys):
    exec(block("docs/classify.md", "python"), names := {})
    assert r"\toprule" in capsys.readouterr().out
    assert (len(names["frame"]), names["svm"].C) == (4, 100)


@pytest.mark.parametrize(
    "page", [ROOT / "README.md", *sorted(ROOT.glob("docs/**/*.md"))], ids=lambda page: page.name
)
def test_links_lead_somewhere(page):
    targets = re.findall(r'(?:\]\(|src=")([\w./-]+)(?:#[\w-]+)?[)"]', page.read_text("utf-8"))
    assert [target for target in targets if not (page.parent / target).exists()] == []
