import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from bakeoff import InputError
from bakeoff.data import Dataset
from bakeoff.tasks.classify import splits
from bakeoff.tasks.classify.samples import Samples

class_sizes = st.lists(st.integers(6, 20), min_size=2, max_size=5)
seeds = st.integers(0, 999)


def samples_of(sizes, seed=0, copies=0, groups=None, image_shape=(2, 2)):
    rng = np.random.default_rng(seed)
    labels = rng.permutation(np.repeat([f"c{i}" for i in range(len(sizes))], sizes))
    values = rng.random((len(labels), 4))
    for label in np.unique(labels):
        rows = np.flatnonzero(labels == label)
        values[rows[:copies]] = values[rows[0]]
    return Samples(Dataset("made", "images", values, labels, image_shape=image_shape, groups=groups), None)


def train_of(samples, split):
    return split.train(len(samples))


@given(class_sizes, seeds)
def test_random_splits_are_stratified_and_nested(sizes, seed):
    samples = samples_of(sizes, seed)
    by_size = [splits.random_splits(samples, size, 3, seed) for size in (1, 2, 5)]
    for one, two, five in zip(*by_size, strict=True):
        assert set(train_of(samples, one)) < set(train_of(samples, two)) < set(train_of(samples, five))
        assert (np.bincount(samples.codes[train_of(samples, five)]) == 5).all()
    (half,) = splits.random_splits(samples, 0.5, 1, seed)
    assert np.bincount(samples.codes[half.test]).tolist() == [size // 2 for size in sizes]


def test_every_sample_is_as_likely_to_be_tested():
    samples = samples_of([10, 10])
    tested = np.bincount(np.concatenate([split.test for split in splits.random_splits(samples, 7, 2000, 0)]))
    assert tested / 2000 == pytest.approx(np.full(20, 0.3), abs=0.04)


@given(class_sizes, seeds, st.sampled_from(["pure", "mixed", None]))
def test_groups_and_identical_images_never_straddle(sizes, seed, grouping):
    codes = samples_of(sizes, seed).codes
    places = splits._places(codes)
    groups = {"pure": codes * 100 + places // 2, "mixed": places, None: None}[grouping]
    samples = samples_of(sizes, seed, copies=2, groups=groups)
    made = (
        splits.random_splits(samples, 0.5, 3, seed),
        splits.kfold(samples, 3, 1, seed),
        splits.leave_one_out(samples),
    )
    parts = [(train_of(samples, split), split.test) for some in made for split in some]
    parts += splits.inner_folds(samples, train_of(samples, made[2][0]), 3)
    for train, test in parts:
        assert len(train) and len(test)
        values = samples.dataset.samples[:, 0]
        assert not set(values[train]) & set(values[test])
        assert groups is None or not set(groups[train]) & set(groups[test])
    for folds in made[1:]:
        assert sorted(np.concatenate([split.test for split in folds])) == list(range(len(samples)))


def test_first_and_alternate_follow_each_classs_order():
    samples = Samples(Dataset("made", "array", np.eye(8), np.array(list("abababaa"))), None)
    assert splits.first(samples, 2).test.tolist() == [4, 5, 6, 7]
    assert splits.alternate(samples).test.tolist() == [2, 3, 6]


@pytest.mark.parametrize(
    "split",
    [
        lambda samples: splits.random_splits(samples, 3, 1, 0),
        lambda samples: splits.first(samples, 3),
        lambda samples: splits.kfold(samples, 4, 1, 0),
    ],
)
def test_a_class_too_small_is_named(split):
    with pytest.raises(InputError, match=r"class 'c1' \(3 samples\) is too small"):
        split(samples_of([9, 3, 9]))


def test_a_class_that_is_one_image_copied_is_named():
    with pytest.raises(InputError, match=r"'c0' \(1 distinct image\)"):
        splits.random_splits(samples_of([3, 9], copies=3), 0.5, 1, 0)


def test_a_class_with_one_training_sample_stays_in_every_inner_fold():
    samples = samples_of([1, 6, 6])
    (lonely,) = np.flatnonzero(samples.codes == 0)
    folds = splits.inner_folds(samples, np.arange(13), 3)
    assert len(folds) == 3
    assert all(lonely in train for train, _ in folds)


def test_files_that_are_each_their_own_class_point_to_the_label_pattern():
    dataset = Dataset("made", "images", np.eye(2), np.array(["01", "02"]), ("01-cat.png", "02-cat.png"))
    with pytest.raises(InputError, match="--label-pattern"):
        splits.alternate(Samples(dataset, None))
