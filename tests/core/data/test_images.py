import os
import struct
import zipfile
import zlib

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from PIL import Image, ImageOps

from bakeoff import InputError
from bakeoff.data import ReadOptions, read_dataset, read_images

PIXELS = np.arange(0, 240, 10, dtype=np.uint8).reshape(4, 6)


def save(folder, *names, pixels=PIXELS):
    for name in names:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        Image.fromarray(pixels).save(folder / name, None if name.endswith((".png", ".pgm")) else "GIF")
    return folder


def read(source, **options):
    return read_dataset(source, ReadOptions(**options))


def read_one(path, **options):
    dataset = read_images(path, ReadOptions(**options))
    return dataset.samples.reshape(dataset.image_shape)


@given(
    pixels=arrays(np.uint8, st.tuples(st.integers(1, 9), st.integers(1, 9))),
    form=st.sampled_from(["pgm", "bmp", "png", "gif", "tiff", "16.png", "16.pgm", "16.tiff"]),
)
def test_random_grey_images_read_back_equal(tmp_path_factory, pixels, form):
    path = tmp_path_factory.mktemp("image") / f"a.{form}"
    Image.fromarray(pixels * np.uint16(257) if "16" in form else pixels).save(path)
    assert np.array_equal(read_one(path), pixels / 255)


@given(pixels=arrays(np.uint8, (3, 5, 3)), form=st.sampled_from(["ppm", "bmp", "png", "tiff"]))
def test_random_colour_images_read_back_equal_or_as_luma(tmp_path_factory, pixels, form):
    path = tmp_path_factory.mktemp("image") / f"a.{form}"
    Image.fromarray(pixels).save(path)
    assert np.array_equal(read_one(path, color=True), pixels / 255)
    assert np.allclose(read_one(path), pixels @ [0.299, 0.587, 0.114] / 255, atol=0.51 / 255)


@pytest.mark.parametrize("white", [1, 15, 100, 1023])
def test_a_plain_pgm_has_its_own_white(tmp_path, white):
    (tmp_path / "a.pgm").write_text(f"P2\n# made up\n3 1\n{white}\n0 {white // 3} {white}\n")
    assert np.allclose(read_one(tmp_path / "a.pgm"), [[0, (white // 3) / white, 1]], atol=0.51 / 255)


@pytest.mark.parametrize("form", ["png", "tiff", "webp"])
def test_exif_rotation_is_applied_once(tmp_path, form):
    exif = Image.Exif()
    exif[0x0112] = 6
    Image.fromarray(PIXELS).save(tmp_path / f"a.{form}", exif=exif, lossless=True)
    assert np.array_equal(read_one(tmp_path / f"a.{form}"), np.rot90(PIXELS, -1) / 255)


def test_strokes_on_a_transparent_ground_are_not_blank(tmp_path):
    Image.fromarray(np.dstack([0 * PIXELS] * 3 + [PIXELS])).save(tmp_path / "a.png")
    assert np.allclose(read_one(tmp_path / "a.png"), 1 - PIXELS / 255)


def test_floating_point_pixels_keep_their_values(tmp_path):
    Image.fromarray(PIXELS * np.float32(10)).save(tmp_path / "a.tiff")
    dataset = read_images(tmp_path / "a.tiff", ReadOptions())
    assert dataset.full_scale == 2300
    assert np.array_equal(dataset.samples[0], PIXELS.ravel() * 10.0)


def test_class_folders_come_in_natural_order_and_clutter_is_counted(tmp_path):
    save(tmp_path / "wrap", "s10/1.pgm", "s2/10.pgm", "s2/2.pgm", "s2/deeper/1.png", "s2/.1.png", "logo.png")
    for name in ("README", "wrap/s2/Thumbs.db", "wrap/s2/notes"):
        (tmp_path / name).write_text("text")
    os.symlink(tmp_path / "wrap", tmp_path / "wrap/s2/loop")
    dataset = read(tmp_path)
    assert dataset.sample_names == ("s2/2.pgm", "s2/10.pgm", "s2/deeper/1.png", "s10/1.pgm")
    assert dataset.labels.tolist() == ["s2", "s2", "s2", "s10"]
    assert (dataset.image_shape, dataset.full_scale) == ((4, 6), 1)
    assert "Passed over 4 files" in dataset.notes[0]
    assert "logo.png" in dataset.notes[1]


@pytest.mark.parametrize(
    ("names", "labels"),
    [
        ("subject01.happy subject01.png subject02.sad", "subject01 subject01 subject02"),
        ("s3_07.png s3_08.png s10_01.png", "s3 s3 s10"),
        ("cat1.png cat2.png dog1.png", "cat cat dog"),
        ("great_dane_1.png great_tit_1.png pug_1.png", "great_dane great_tit pug"),
        ("ann_left_1.png ann_up_1.png bo_up_1.png", "ann ann bo"),
        ("img_cat_1.png img_cat_2.png img_dog_1.png", "img_cat img_cat img_dog"),
    ],
)
def test_flat_folders_are_labelled_by_file_name(tmp_path, names, labels):
    dataset = read(save(tmp_path, *names.split()))
    assert dataset.labels.tolist() == labels.split()
    assert "--label-pattern" in dataset.notes[0]


def test_a_label_pattern_takes_its_first_group(tmp_path):
    save(tmp_path, "1-cat.png", "2-dog.png")
    assert read(tmp_path, label_pattern=r"-(\w+)").labels.tolist() == ["cat", "dog"]
    with pytest.raises(InputError, match=r"no label in 2-dog\.png"):
        read(tmp_path, label_pattern="(cat)")
    with pytest.raises(InputError, match="not a regular expression"):
        read(tmp_path, label_pattern="(")


@pytest.mark.parametrize(
    ("names", "message"),
    [
        ("1.png 2.png", "--label-pattern"),
        ("train/a/1.png train/b/1.png test/a/1.png", "--test"),
        ("a_1.png b_1.png old/a_1.png", "Give every class a folder"),
    ],
)
def test_folders_that_do_not_show_classes_are_refused(tmp_path, names, message):
    with pytest.raises(InputError, match=message):
        read(save(tmp_path, *names.split()))


def test_one_folder_is_one_class_to_compress(tmp_path):
    save(tmp_path, "s1/1.png", "s1/2.png")
    assert read_images(tmp_path / "s1", ReadOptions()).labels.tolist() == ["s1", "s1"]
    assert read_images(tmp_path / "s1/2.png", ReadOptions()).labels.tolist() == ["2"]
    with pytest.raises(InputError, match="--image-size"):
        read_images("iris", ReadOptions())


def test_a_zip_made_on_a_mac_reads_as_its_folder(tmp_path):
    folder = save(tmp_path / "set", "é/1.png", "b/10.png", "b/2.png")
    with zipfile.ZipFile(tmp_path / "set.zip", "w") as archive:
        for path in folder.rglob("*.png"):
            archive.write(path, path.relative_to(tmp_path))
            archive.writestr(f"__MACOSX/set/{path.parent.name}/._{path.name}", b"\0\5\26\7")
        archive.writestr("set/.DS_Store", b"\0")
    zipped, plain = read(tmp_path / "set.zip"), read(folder)
    assert zipped.sample_names == plain.sample_names
    assert np.array_equal(zipped.samples, plain.samples)


def test_the_odd_size_is_named_and_both_remedies_work(tmp_path):
    save(save(tmp_path, "a/2.png", "b/1.png"), "a/1.png", pixels=np.full((8, 8), 51, np.uint8))
    with pytest.raises(InputError, match=r"a/1\.png is 8x8.*--resize 6x4.*--exclude"):
        read(tmp_path)
    assert np.allclose(read(tmp_path, resize=(6, 4)).samples, [[0.2] * 24, *[PIXELS.ravel() / 255] * 2])
    assert read(tmp_path, resize=(3, 2), color=True).image_shape == (2, 3, 3)
    for glob, left in (("a/1.png", 2), ("1.*", 1), ("a", 1), ("*/1.png", 1)):
        assert len(read(tmp_path, exclude=(glob,), label_pattern="(.)").labels) == left


@pytest.mark.parametrize("length", [0, 10, 50])
def test_a_damaged_image_is_named(tmp_path, length):
    save(tmp_path, "a/1.png", "b/1.png")
    os.truncate(tmp_path / "b/1.png", length)
    with pytest.raises(InputError, match=r"b/1\.png.*--exclude"):
        read(tmp_path)


@pytest.mark.parametrize("side", [10_000, 100_000])
def test_an_image_that_expands_beyond_reason_is_refused(tmp_path, side):
    content = (save(tmp_path, "a/1.png", "b/1.png") / "a/1.png").read_bytes()
    header = b"IHDR" + struct.pack(">II", side, side) + content[24:29]
    (tmp_path / "a/1.png").write_bytes(
        content[:12] + header + struct.pack(">I", zlib.crc32(header)) + content[33:]
    )
    with pytest.raises(InputError, match=rf"a/1\.png is too large.*{side * side} pixels"):
        read(tmp_path)


def test_a_zip_that_expands_beyond_reason_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr("bakeoff.data.memory.EXPANSION_FLOOR", 100_000)
    with zipfile.ZipFile(tmp_path / "a.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("a/1.pgm", bytes(2_000_000))
    with pytest.raises(InputError, match=r"expand .* to 2\.0 MB"):
        read(tmp_path / "a.zip")


def test_images_that_would_not_fit_are_refused(tmp_path):
    with pytest.raises(InputError, match=r"16\.0 TB of memory.*--resize"):
        read(save(tmp_path, "a/1.png", "b/1.png"), resize=(10**6, 10**6))


def test_every_format_reads_as_pillow_reads_it(data):
    paths = [path for path in (data / "formats/images").iterdir() if path.suffix != ".txt"]
    assert len(paths) > 20
    for path in paths:
        with Image.open(path) as file:
            image = ImageOps.exif_transpose(file)
        deep = image.mode.startswith("I")
        expected = np.asarray(image) / 65535 if deep else np.asarray(image.convert("L")) / 255
        assert np.array_equal(read_one(path), expected), path.name


@pytest.mark.parametrize("form", ["bmp", "png"])
def test_orl_is_the_same_as_bmp_and_as_16_bit_png_in_a_zip(data, tmp_path, form):
    orl = read(data / "orl")
    with zipfile.ZipFile(tmp_path / "orl.zip", "w") as archive:
        for name in orl.sample_names:
            with Image.open(data / "orl" / name) as file:
                pixels = np.asarray(file)
            with archive.open(f"orl/{name[:-3]}{form}", "w") as member:
                image = Image.fromarray(pixels * np.uint16(257) if form == "png" else pixels)
                image.save(member, form, compress_level=0)
    again = read(tmp_path / "orl.zip")
    assert orl.samples.shape == (400, 112 * 92)
    assert np.array_equal(again.samples, orl.samples)
    assert np.array_equal(again.labels, orl.labels)
