import numpy as np
import pytest
from PIL import Image
from sklearn.decomposition import PCA

import bakeoff

IMAGES = np.random.default_rng(0).integers(0, 256, (2, 6, 9, 7), np.uint8)
VECTORS = {
    "image": lambda images: images.reshape(len(images), -1),
    "row": lambda images: np.array([row for image in images for row in image]),
    "column": lambda images: np.array([column for image in images for column in image.T]),
    "pixel": lambda images: images.reshape(len(images), -1).T,
}


@pytest.fixture
def folder(tmp_path):
    for name, images in zip("ab", IMAGES, strict=True):
        (tmp_path / "set" / name).mkdir(parents=True)
        for number, image in enumerate(images):
            Image.fromarray(image).save(tmp_path / "set" / name / f"{number}.png")
    return tmp_path / "set"


@pytest.mark.parametrize("unit", VECTORS)
def test_scores_pool_the_error_over_each_class(folder, unit):
    psnr, snr = [], []
    for images in IMAGES:
        vectors = VECTORS[unit](images.astype(float))
        n, length = vectors.shape
        m = round(0.5 * n * length / (n + length))
        pca = PCA(m).fit(vectors)
        error = np.mean((pca.inverse_transform(pca.transform(vectors)) - vectors) ** 2)
        psnr.append(10 * np.log10(255**2 / error))
        snr.append(10 * np.log10(np.mean(vectors**2) / error))
    for row in bakeoff.compress(folder, reducer=["covpca", PCA()], unit=unit, ratio=0.5).rows:
        assert (row["psnr"], row["psnr_sd"], row["snr"]) == pytest.approx(
            (np.mean(psnr), np.std(psnr, ddof=1), np.mean(snr))
        )
        assert (row["components"], row["stored"]) == (
            m,
            pytest.approx((m * (n + length) + length) / (n * length)),
        )


@pytest.mark.parametrize("unit", VECTORS)
def test_colour_images_come_back_whole_at_full_rank(unit):
    data = np.random.default_rng(1).random((5, 4, 3, 3)), np.zeros(5, int)
    assert bakeoff.compress(data, reducer="svdpca", unit=unit, k=99).rows[0]["psnr"] == np.inf


def test_the_command_skips_what_cannot_reconstruct_and_saves_pictures(cli, folder, tmp_path):
    field = ("-r", "covpca", "-r", "lda", "-r", "none", "-k", 2)
    pca, lda, none = cli("compress", folder, *field, "--out", tmp_path / "run", "--format", "json").rows
    assert (pca["status"], lda["status"], lda["psnr"], none["psnr"]) == ("ok", "skipped", None, "inf")
    assert "cannot reconstruct" in lda["message"]
    sheet = np.asarray(Image.open(tmp_path / "run" / "reconstructions" / "image-2-covpca.png"))
    assert np.array_equal(sheet[:9], np.hstack(IMAGES[0, :5]))
    assert 5 < np.abs(sheet[9:] - sheet[:9].astype(float)).mean() < 60


def test_one_image_is_cut_into_columns(folder):
    assert bakeoff.compress(folder / "a" / "0.png", reducer="covpca", k=2).rows[0]["unit"] == "column"
    assert (
        bakeoff.compress(folder / "a" / "0.png", reducer="covpca", k=2, unit="image").rows[0]["status"]
        == "skipped"
    )


def test_ratio_and_k_exclude_each_other(folder):
    with pytest.raises(bakeoff.InputError, match="not both"):
        bakeoff.compress(folder, ratio=0.5, k=2)
