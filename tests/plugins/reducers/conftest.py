import numpy as np
import pytest
from PIL import Image
from scipy.io import loadmat
from sklearn.model_selection import StratifiedShuffleSplit, cross_val_score
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline

from bakeoff_plugins.reducers.lda import LDA


@pytest.fixture(scope="session")
def orl(data):
    """Pixels on 0..255, each image's person, and its number among that person's, from 0."""
    people, shots = np.divmod(np.arange(400), 10)
    files = [
        data / "orl" / f"s{person + 1}" / f"{shot + 1}.pgm"
        for person, shot in zip(people, shots, strict=True)
    ]
    return np.array([np.asarray(Image.open(file)).ravel() for file in files], float), people, shots


@pytest.fixture(scope="session")
def yale(data):
    content = loadmat(data / "mat" / "YaleB_32x32.mat")
    return content["fea"], content["gnd"].ravel()


@pytest.fixture(scope="session")
def lda_accuracy():
    """The mean over random halves of `lda`, then the nearest neighbour by cosine."""

    def accuracy(X, y, repeats):
        model = make_pipeline(LDA(), KNeighborsClassifier(1, metric="cosine"))
        return cross_val_score(
            model, X, y, cv=StratifiedShuffleSplit(repeats, train_size=0.5, random_state=0)
        ).mean()

    return accuracy


@pytest.fixture(scope="session")
def compression_psnr(orl):
    """The PSNR of the first person's ten images, cut into vectors and passed through a reducer."""
    images = orl[0][:10].reshape(10, 112, 92)
    cuts = {
        "image": images.reshape(10, -1),
        "row": images.reshape(-1, 92),
        "column": images.swapaxes(1, 2).reshape(-1, 112),
        "pixel": images.reshape(10, -1).T,
    }

    def psnr(reducer, unit):
        restored = reducer.inverse_transform(reducer.fit_transform(cuts[unit]))
        return 10 * np.log10(255**2 / np.mean((restored - cuts[unit]) ** 2))

    return psnr
