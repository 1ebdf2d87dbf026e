import csv

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from openpyxl import Workbook
from scipy.io import arff

from bakeoff import InputError
from bakeoff.data import Column, ReadOptions, read_dataset

ROWS = [
    (f"{1.5 * n + 0.25}", f"{n * n * 37 % 1900}", "Köln" if n % 3 else "New York", "ab"[n % 2])
    for n in range(24)
]
BODY = "".join(",".join(row) + "\n" for row in ROWS)
CLEAN = "size,count,city,class\n" + BODY
EUROPEAN = CLEAN.replace(",", ";").replace(".", ",")
SAMPLES = [[float(size), float(count), city == "New York"] for size, count, city, _ in ROWS]


@pytest.fixture
def read(tmp_path):
    def read(content, name="t.csv", **options):
        (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        return read_dataset(tmp_path / name, ReadOptions(**options))

    return read


def table(header, *columns):
    return "\n".join([header, *(",".join(map(str, row)) for row in zip(*columns, strict=False))]).lstrip()


def names(dataset):
    return [column.name for column in dataset.columns]


SAVED = {
    "clean": CLEAN,
    "no header": BODY,
    "tabs": CLEAN.replace(",", "\t"),
    "pipes": CLEAN.replace(",", "|"),
    "aligned": CLEAN.replace("New York", '"New York"').replace(",", "   ").replace("\n", " \n  "),
    "uneven tabs": CLEAN.replace("New York", '"NewYork"')
    .replace(",", "\t")
    .replace("\tKöln\ta", "\t\tKöln\ta"),
    "spaces and decimal commas": EUROPEAN.replace("New York", '"New York"').replace(";", " "),
    "decimal commas": EUROPEAN,
    "decimal commas, no header": EUROPEAN.partition("\n")[2],
    "thousands points": EUROPEAN.replace(";1332;", ";1.332;"),
    "thousands commas": CLEAN.replace(",1332,", ',"1,332",'),
    "money": CLEAN.replace(",1332,", ",$1332,"),
    "mark": "\ufeff" + CLEAN,
    "utf-16": CLEAN.replace(",", "\t").encode("utf-16"),
    "windows": EUROPEAN.replace("\n", "\r\n").encode("cp1252"),
    "doubled returns": CLEAN.replace("\n", "\r\r\n"),
    "old mac": CLEAN.replace("\n", "\r"),
    "titles": "Survey, spring; 2024\nRows:,24\n\n" + CLEAN,
    "padded titles": "Survey,,,\n,,,\n" + CLEAN + ",,,\nSource: made up,,,\n",
    "title, no header": "Survey of 2024\n" + BODY,
    "units": CLEAN.replace("class\n", "class\n(cm),(n),(text),(text)\n"),
    "group names": "Measured,,Other,\n" + CLEAN,
    "comment header": "# " + CLEAN,
    "comments": "# made up\n" + CLEAN.replace("\n3.25", "\n# a remark\n3.25"),
    "total": CLEAN + "Total,99,,\n",
    "blank rows": CLEAN.replace("a\n", "a\n\n  \n"),
    "spaces": CLEAN.replace(",", " , "),
    "quotes": '"' + CLEAN.strip().replace(",", '","').replace("\n", '"\n"') + '"',
    "line break in a cell": CLEAN.replace("New York", '"New\nYork"'),
    "trailing separators": CLEAN.replace("\n", ",\n"),
    "trailing separators below the header": "size,count,city,class\n" + BODY.replace("\n", ",\n"),
    "pandas index": "".join(f"{n - 1 if n else ''},{line}\n" for n, line in enumerate(CLEAN.splitlines())),
    "R row names": "".join(
        f"{f'{99 - 2 * n};' if n else ''}{line}\n" for n, line in enumerate(EUROPEAN.splitlines())
    ),
    "row numbers and a total": "n,size,count,city,class\n"
    + "".join(f"{n},{line}\n" for n, line in enumerate(BODY.splitlines()))
    + "Total,1,2,,\n\n",
    "numbers as names": "0,1,2,3\n" + BODY,
    "spellings": CLEAN.replace("Köln,b", "KÖLN, B", 1).replace("Köln,a", "Ko\u0308ln,a.", 1),
}


@pytest.mark.parametrize("way", SAVED)
def test_every_way_of_saving_reads_the_same(read, way):
    dataset = read(SAVED[way])
    assert np.array_equal(dataset.samples, SAMPLES)
    assert dataset.labels.tolist() == [row[3] for row in ROWS]
    assert dataset.columns[2].categories[0] == "Köln"


@given(
    rows=st.lists(
        st.tuples(
            st.floats(allow_infinity=False),
            st.integers(-(10**9), 10**9),
            st.sampled_from(["a b", "c,d", 'e"f', "g;h", "l'eau", "猫"]),
        ),
        min_size=2,
        max_size=40,
    ),
    separator=st.sampled_from(",;\t|"),
    encoding=st.sampled_from(["utf-8", "utf-8-sig", "utf-16"]),
    header=st.booleans(),
    quoting=st.sampled_from([csv.QUOTE_NONNUMERIC, csv.QUOTE_ALL]),
)
def test_random_tables_read_back_equal(tmp_path_factory, rows, separator, encoding, header, quoting):
    rows = [(0.5, -1, rows[0][2]), *rows]
    path = tmp_path_factory.mktemp("table") / "t.csv"
    with path.open("w", newline="", encoding=encoding) as file:
        csv.writer(file, delimiter=separator, quoting=quoting).writerows([("u", "v", "w")] * header + rows)
    dataset = read_dataset(path, ReadOptions(label="3"))
    assert np.array_equal(dataset.samples, [row[:2] for row in rows], equal_nan=True)
    assert dataset.labels.tolist() == [row[2] for row in rows]


@pytest.mark.parametrize(("word", "encoding"), [("−ø", "utf-8"), ("niño", "cp1252"), ("собака", "cp1251")])
def test_words_survive_their_encoding(read, word, encoding):
    assert read(CLEAN.replace("Köln", word).encode(encoding)).columns[2].categories.count(word) == 1


def test_excel_reads_the_largest_sheet(tmp_path):
    book = Workbook()
    book.active.append(["About this file"])
    sheet = book.create_sheet("Data")
    for row in (["Survey"], [], [None, "size", "count", "city", "class"]):
        sheet.append(row)
    for size, count, city, label in ROWS:
        sheet.append([None, float(size), count, city, label])
    book.save(tmp_path / "t.xlsx")
    dataset = read_dataset(tmp_path / "t.xlsx", ReadOptions())
    assert np.array_equal(dataset.samples, SAMPLES)
    assert "'Data'" in dataset.notes[0]


@pytest.mark.parametrize(
    "body",
    [
        "1.5, 2, 'a, b'\n% a remark\n\n?,1,c\n0,1,c",
        "{0 1.5, 1 2, 2 'a, b'}\n{0 ?}\n{}",
        '1.5,2,"a, b"\n?,1,c\n0,1,c',
    ],
)
def test_arff_keeps_declared_categories(read, body):
    head = "% about\n@RELATION r\n@attribute 'a b' real\n@ATTRIBUTE grade {1, 2}\n"
    head += "@attribute k {c,'a, b'}\n@data\n\n"
    dataset = read(head + body, "t.arff")
    assert dataset.columns == (Column("a b"), Column("grade", ("1", "2")))
    assert np.array_equal(dataset.samples, [[1.5, 1], [np.nan, 0], [0, 0]], equal_nan=True)
    assert dataset.labels.tolist() == ["a, b", "c", "c"]


NUMBERS, OTHERS, WORDS, FLAGS = [n * n / 8 for n in range(12)], [7, 3, 5] * 4, ["u", "v"] * 6, [0, 0, 1] * 4
PEOPLE = [f"Person {letter}" for letter in "abcdefghijkl"]


@pytest.mark.parametrize(
    ("text", "options", "label"),
    [
        (table("a,Target,b", NUMBERS, FLAGS, WORDS), {}, "Target"),
        (table("a,b,c", WORDS, NUMBERS, FLAGS), {}, "a"),
        (table("a,b,c", WORDS, WORDS, FLAGS), {}, "c"),
        (table("name,b,c", PEOPLE, NUMBERS, FLAGS), {}, "c"),
        (table("a,b,id", NUMBERS, FLAGS, PEOPLE), {}, "b"),
        (table("a,b,species_id", NUMBERS, OTHERS, FLAGS), {}, "species_id"),
        (table("a,b,remark", NUMBERS, FLAGS, ["odd"] + [""] * 11), {}, "b"),
        (table("x,y,kind", NUMBERS, NUMBERS, WORDS), {}, "kind"),
        (table("400,410,420,kind", NUMBERS, NUMBERS, NUMBERS, WORDS), {}, "kind"),
        (table("a,b,c", WORDS, NUMBERS, FLAGS), {"label": "C"}, "c"),
        (table("", WORDS, NUMBERS, FLAGS), {"label": "3"}, "column 3"),
        (table("", ["y", "n"] * 6, WORDS, ["p", "q", "q"] * 4), {}, "column 3"),
        (table("answer,side,party", ["y", "n"] * 6, WORDS, ["p", "q", "q"] * 4), {}, "party"),
    ],
)
def test_the_label_is_chosen_and_named(read, text, options, label):
    dataset = read(text, **options)
    assert (dataset.label_column, len(dataset.labels)) == (label, 12)
    assert any(note.startswith(f"The label is {label}") for note in dataset.notes)


def test_label_spellings(read):
    assert read(table("a,class", NUMBERS, ["NA", "EU", "None"])).labels.tolist() == ["NA", "EU", "None"]
    assert read(table("a,class", NUMBERS, ["1", "1.0", "2"])).labels.tolist() == [1, 1, 2]
    assert read(table("a,class", NUMBERS, ["1", "1.0", "NA"])).labels.tolist() == ["1", "1", "NA"]
    assert set(read(table("a,class", NUMBERS, [0.5, 1.5] * 6)).labels) == {"0.5", "1.5"}
    dataset = read(table("a,class", NUMBERS, ["big cat", "Big  Cat", "big cat", "?", "dog", ""]))
    assert dataset.labels.tolist() == ["big cat"] * 3 + ["dog"]
    assert "Left out 2 rows with no label: lines 5, 7." in dataset.notes
    assert "In the labels, read 'Big Cat' as 'big cat'." in dataset.notes


def test_missing_cells_and_grades(read):
    gaps = ["", "?", "NA", "N/A", " n/a "]
    dataset = read(table("a,b,c,class", gaps + NUMBERS, gaps + WORDS, [2, 3, "5more"] * 4, FLAGS))
    assert np.isnan(dataset.samples).sum(axis=0).tolist() == [5, 5, 0]
    assert [column.categories for column in dataset.columns] == [None, ("u", "v"), ("2", "3", "5more")]
    assert "10 missing cells imputed" in dataset.notes[-1]


def test_ids_and_dropped_columns_are_left_out_and_groups_are_no_features(read):
    columns = range(1, 13), OTHERS, PEOPLE, NUMBERS, NUMBERS, OTHERS, [""] * 12, WORDS, FLAGS
    dataset = read(table("n,PatientID,name,index,acid,site,gap,w,class", *columns), drop=("w",), groups="6")
    assert names(dataset) == ["index", "acid"]
    assert dataset.groups.tolist() == OTHERS
    left_out = next(note for note in dataset.notes if note.startswith("Left out"))
    assert all(f"{name} (" in left_out for name in ("n", "PatientID", "name", "gap", "w"))


def test_a_table_of_pixels_becomes_images(read):
    dataset = read(table("a,b,class", OTHERS, FLAGS, WORDS), image_size=(2, 1))
    assert (dataset.kind, dataset.image_shape) == ("images", (1, 2))
    assert not any("gnored" in note for note in dataset.notes)
    assert "--image-size 2x1 is ignored: city is text." in read(CLEAN, image_size=(2, 1)).notes
    dataset = read(table("a,b,class", OTHERS, FLAGS, WORDS), image_size=(2, 2))
    assert "--image-size 2x2 is ignored: a row has 2 features, not 4." in dataset.notes


LONG = CLEAN + BODY * 20


@pytest.mark.parametrize(
    ("text", "options", "message"),
    [
        (CLEAN.replace("3.25", "tall", 1), {}, "line 4, column size: 'tall' is not a number"),
        (BODY.replace("0.25", "tall", 1), {}, "line 1, column 1: 'tall'"),
        (
            "T\n\n" + CLEAN.replace("New York", '"New\nYork"').replace("3.25", "x", 1),
            {},
            "line 7, column size",
        ),
        (LONG + "inf,1,Köln,a\n" + BODY, {}, "line 506, column size: the number is infinite"),
        (LONG + CLEAN, {}, "line 506, column size: 'size'"),
        (LONG + "1,Köln,a\n" + BODY, {}, "line 506, has 3 cells"),
        (LONG + "1,5,1,Köln,a\n" + BODY, {}, "line 506, has 5 cells"),
        (CLEAN + "1.5,2", {}, "line 26, has 2 cells"),
        (CLEAN.replace("0.25,0,", "0,25,0,"), {}, "line 2, has 5 cells"),
        (CLEAN.replace("0.25,0,", "0.25,"), {}, "line 2, has 3 cells"),
        (BODY.replace("0.25,0,", "0.25,"), {}, "line 1, has 3 cells"),
        ("size,count,city,class\n" + BODY.replace(".", ","), {}, "line 2, has 5 cells"),
        (LONG + '1,1,"Köln,a\n' + BODY, {}, "never closed"),
        (
            EUROPEAN.replace("3,25", "3.25", 1),
            {},
            "line 4, column size: '3.25' does not have the decimal mark",
        ),
        ("a;class\n1,250;u\n2,500;v\n", {}, "line 2, column a: '1,250' could be 1250 or 1.25"),
        ("a;class\n1.250;u\n500;v\n", {}, "line 2, column 1: '1.250' could be 1.25 or 1250"),
        (CLEAN, {"label": "size"}, "size, is continuous"),
        (CLEAN, {"label": "clas"}, "Did you mean class"),
        (BODY, {"label": "class"}, "no header"),
        (CLEAN, {"drop": ("5",)}, "has 4 columns"),
        (CLEAN, {"label": "4", "groups": "class"}, "cannot be the label"),
        (CLEAN, {"drop": ("1", "2", "3")}, "no feature columns"),
        (CLEAN, {"scale": "standart"}, "Did you mean standard"),
        (CLEAN.replace("Köln", "", 1), {"groups": "city"}, "line 3, column city: the row has no group"),
        ("size,count,city,class\n", {}, "no rows of data"),
        ("\n \n", {}, "empty"),
    ],
    ids=lambda value: "" if "\n" in value else str(value),
)
def test_faults_are_named_with_their_line(read, text, options, message):
    with pytest.raises(InputError, match=message):
        read(text, **options)


def test_data_frames_of_every_column_type():
    frame = pd.DataFrame(
        {
            "whole": pd.array([1, None, 3, 1], dtype="Int64"),
            "grade": pd.Categorical([2, 1, None, 1]),
            "flag": [True, False, True, True],
            "typed": ["1.5", 2, None, "?"],
            "class": ["a", "b", "a", "b"],
        },
        index=[9, 4, 4, 1],
    )
    before = frame.copy()
    expected = [[1, 1, 1, 1.5], [np.nan, 0, 0, 2], [3, np.nan, 1, np.nan], [1, 0, 1, np.nan]]
    for source in (frame, (frame.iloc[:, :4], frame["class"])):
        dataset = read_dataset(source, ReadOptions())
        assert np.array_equal(dataset.samples, expected, equal_nan=True)
        assert dataset.labels.tolist() == list("abab")
    pd.testing.assert_frame_equal(frame, before)


@pytest.mark.parametrize(
    ("name", "shape", "classes", "label"),
    [
        ("sonar.csv", (208, 60), 2, "column 61"),
        ("letter-recognition.data", (20_000, 16), 26, "column 1"),
        ("breast-cancer-wisconsin.data", (699, 10), 2, "column 11"),
        ("crx.data", (690, 15), 2, "A16"),
        ("winequality-red.csv", (1599, 11), 6, "quality"),
        ("segment-challenge.arff", (1500, 19), 7, "class"),
    ],
)
def test_real_tables_need_no_options(data, name, shape, classes, label):
    dataset = read_dataset(data / "tables" / name, ReadOptions())
    assert (dataset.samples.shape, len(set(dataset.labels)), dataset.label_column) == (shape, classes, label)


def test_real_arff_reads_as_scipy_reads_it(data):
    path = data / "tables/segment-test.arff"
    expected = [list(record)[:-1] for record in arff.loadarff(path)[0]]
    assert np.array_equal(read_dataset(path, ReadOptions()).samples, expected)
