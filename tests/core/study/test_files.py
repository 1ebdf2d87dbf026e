from dataclasses import replace
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

import bakeoff
from bakeoff.study.files import read_study, write_study
from bakeoff.study.model import ClassifyStudy
from bakeoff.study.request import request
from tests.command import scores

SEVERAL = """
repeats = 2
k = [2, 3]

[[comparison]]
name = "by k"
data = "wine"
reducer = "covpca"
classifier = "knn"

[[comparison]]
name = "tones"
data = "waves"
separator = "fobi"
"""


def written(folder, text):
    (folder / "study.toml").write_text(text, encoding="utf-8")
    return folder / "study.toml"


def test_one_file_runs_several_comparisons_into_one_folder(cli, tmp_path):
    rows = cli("run", written(tmp_path, SEVERAL), "--out", tmp_path / "run", "--format", "json").rows
    assert [row.pop("comparison") for row in rows] == ["by k", "by k", "tones", "tones"]
    alone = bakeoff.classify("wine", reducer="covpca", classifier="knn", k=[2, 3], repeats=2)
    assert scores(rows[:2]) == scores(alone.rows)
    assert bakeoff.load(tmp_path / "run")["tones"].rows == rows[2:]
    assert scores(bakeoff.run(tmp_path / "run" / "study.toml")["tones"].rows) == scores(rows[2:])


def test_paths_are_relative_to_the_file(tmp_path):
    file = written(tmp_path, '\ufeffdata = ["a/b.csv", "iris"]\nsplit_files = "s"\nout = "o"\r\n')
    (asked,) = read_study(file, {})
    assert asked.study.data == (tmp_path / "a" / "b.csv", "iris")
    assert (asked.study.split_files, asked.execution.out) == (tmp_path / "s", tmp_path / "o")


def test_data_replaces_the_studys_files_or_holds_them(tmp_path):
    file = written(tmp_path, '[[comparison]]\ndata = "faces"\n[[comparison]]\ndata = "wine"')
    (tmp_path / "store" / "faces").mkdir(parents=True)

    def data(other):
        return [asked.study.data for asked in read_study(file, {"data": other})]

    assert data(tmp_path / "store") == [(tmp_path / "store" / "faces",), ("wine",)]
    assert data(["mine"]) == [("mine",), ("wine",)]
    written(tmp_path, 'data = "wine"')
    assert data("iris") == [("iris",)]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ('data = "iris"\nreducers = "lda"', "no key 'reducers'. Did you mean reducer"),
        ('[[comparison]]\ndata = "iris"\nrepeat = 3', "no option 'repeat'. Did you mean repeats"),
        ('task = "clasify"', "Did you mean classify"),
        ("data = iris", "not a TOML file.*line 1"),
        ("data = 3", "3 is not a path"),
        ("k = 3", "needs data"),
        ('[comparison]\ndata = "iris"', "double brackets"),
        ('[[comparison]]\ndata = "iris"\nout = "x"', "applies to the whole study"),
    ],
)
def test_a_wrong_file_is_refused_with_the_cause(tmp_path, text, cause):
    with pytest.raises(bakeoff.InputError, match=cause):
        bakeoff.run(written(tmp_path, text))


@given(
    st.fixed_dictionaries(
        {},
        optional={
            "k": st.lists(st.integers(1, 99) | st.floats(0.01, 0.99), min_size=1),
            "noise": st.lists(st.none() | st.integers(-9, 9), min_size=1),
            "label": st.text(min_size=1),
            "exclude": st.lists(st.sampled_from(["a,\nb", "[\n", '"*"']), min_size=1),
            "resize": st.just("3x4"),
            "tune": st.booleans(),
            "seed": st.integers(0, 2**62),
            "preset": st.just("faces"),
        },
    )
)
def test_a_written_study_reads_back_the_same(tmp_path_factory, options):
    folder = tmp_path_factory.mktemp("study")
    asked = request(ClassifyStudy, {"data": Path("some data")} | options)
    (again,) = read_study(written(folder, write_study([asked], folder)), {})
    assert again.study.data[0].resolve() == Path("some data").resolve()
    assert replace(again.study, data=()) == replace(asked.study, data=())


def test_a_name_that_is_not_utf8_is_left_out_with_a_comment(tmp_path):
    written = write_study([request(ClassifyStudy, {"data": ["caf\udce9.csv", "iris"]})], tmp_path).encode()
    assert written.startswith(b"# Not all of `data`")
    assert b'data = ["iris"]' in written
