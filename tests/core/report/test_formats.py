import csv
import io
import json
import re

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.neighbors import KNeighborsClassifier
from wcwidth import wcswidth

import bakeoff
from bakeoff.report import formats

NASTY = ["=1+1", "a_b & 5% {x} #1 $ \\", "<b>|*bold*|", "最近邻分类器", "two\nlines\x1b[2J"]


def compare(**options):
    return bakeoff.classify("wine", **{"reducer": "covpca", "repeats": 3, "debug": True} | options)


@pytest.fixture(scope="module")
def sweep():
    return compare(reducer=["covpca", "lda"], k=[1, 2], classifier=["knn", "svm"], noise=[None, 5])


@pytest.fixture(scope="module")
def nasty():
    return compare(k=2, classifier={name: KNeighborsClassifier(n) for n, name in enumerate(NASTY, 1)})


def test_the_default_table_is_a_grid_in_100_columns_that_names_the_winner(cli):
    lines = cli("classify", "iris", "--repeats", 3).out.splitlines()
    assert max(map(len, lines)) <= 100
    assert lines[0] == "iris: 150 rows of 4 features in 3 classes (50 each)."
    assert "would score 33.3%" in lines[2]
    top = next(number for number, line in enumerate(lines) if line.startswith("reducer"))
    assert lines[top].split() == ["reducer", "knn", "bp", "rbf", "svm", "src", "som"]
    assert [line.count("±") for line in lines[top + 2 : top + 6]] == [6] * 4
    assert any(re.match(r"Best: \w+ \+ \w+, accuracy 9\d\.\d\d%", line) for line in lines)


def test_csv_and_json_hold_the_same_unrounded_rows(sweep):
    assert json.loads(sweep.table("json")) == sweep.rows
    as_text = [
        {name: "" if value is None else str(value) for name, value in row.items()} for row in sweep.rows
    ]
    assert list(csv.DictReader(io.StringIO(sweep.table("csv")))) == as_text


def test_pivots_put_each_score_in_its_cell(sweep):
    lines = sweep.table("markdown", rows="k", columns=["noise", "classifier"]).splitlines()
    header, _, *body = ([cell.strip() for cell in line.strip("|").split("|")] for line in lines[:6])
    assert header[:4] == ["k", "reducer", "noise=none, knn", "noise=none, svm"]
    cells = {
        (int(line[0]), line[1], title): cell
        for line in body
        for title, cell in zip(header, line, strict=True)
    }
    for row in sweep.rows:
        title = f"noise={'5 dB' if row['noise'] else 'none'}, {row['classifier']}"
        cell = cells[row["k"], row["reducer"], title]
        assert cell.strip("*†") == f"{100 * row['accuracy']:.1f} ± {100 * row['accuracy_sd']:.1f}"
        assert cell.startswith("**") or row["p_value"] is not None


def test_a_wide_table_breaks_into_blocks():
    text = compare(k=range(1, 14), classifier=["knn", "svm"]).table(columns="k")
    assert max(map(len, text.splitlines())) <= 100
    assert re.findall(r"k=(\d+)(?!\))\b", text) == [str(k) for k in range(1, 14)]


def test_a_long_latex_table_continues_in_further_floats():
    latex = compare(k=range(1, 11), classifier="knn:n_neighbors=1,2,3,4,5", repeats=1).table(
        "latex", columns="none"
    )
    assert (latex.count(r"\begin{table}"), latex.count("knn:n"), latex.count("(Continued.)")) == (2, 50, 1)


def test_the_caption_names_the_test_the_splits_and_the_unit(sweep):
    caption = re.search(r"\\caption\{(.*)\}", sweep.table("latex"))[1]
    for part in (
        r"accuracy (\%)",
        "3 stratified random splits",
        "corrected resampled t-test",
        "picked on the test",
    ):
        assert part in caption
    assert r"\textbf{" in sweep.table("latex")


def test_users_text_stays_text(nasty):
    assert [row["classifier"] for row in json.loads(nasty.table("json"))] == NASTY
    assert [row["classifier"] for row in csv.DictReader(io.StringIO(nasty.table("csv")))] == [
        "'=1+1",
        *NASTY[1:],
    ]
    assert r"a\_b \& 5\% \{x\} \#1 \$ \textbackslash{}" in nasty.table("latex")
    assert r"\<b\>\|\*bold\*\|" in nasty.table("markdown")
    assert "\x1b" not in nasty.table()


def test_chinese_keeps_the_terminal_table_aligned(nasty):
    lines = nasty.table().splitlines()
    top = next(number for number, line in enumerate(lines) if line.startswith("classifier"))
    assert len({wcswidth(line) for line in lines[top : top + 7]}) == 1


@given(st.text())
def test_no_csv_cell_is_a_formula(text):
    _, (cell, number) = csv.reader(io.StringIO(formats.as_csv([{"text": text, "number": -1.5}])))
    assert number == "-1.5"
    if cell.lstrip().startswith(tuple("=+-@")) and len(cell.lstrip()) > 1:
        assert np.isfinite(float(cell))


def test_one_error_is_a_whole_number():
    data = np.array([[0.0], [9], [1], [8], [7.5], [7]]), list("ababab")
    line = (
        bakeoff.classify(data, debug=True, reducer="none", classifier="knn", split="first", train=1)
        .table("markdown")
        .splitlines()[2]
    )
    assert [cell.strip() for cell in line.split("|")[4:6]] == ["75.00", "1"]
