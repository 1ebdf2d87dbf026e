"""From a study's options to its data, its splits, and the lines that describe them."""

from dataclasses import dataclass, replace

import numpy as np

from bakeoff.data import Dataset, preparation, read_alike, read_dataset, read_split_files
from bakeoff.errors import InputError, counted
from bakeoff.study.model import ClassifyStudy, Learning
from bakeoff.tasks.classify import splits
from bakeoff.tasks.classify.samples import Samples
from bakeoff.tasks.classify.splits import Split
from bakeoff.tasks.plan import distinctly_named

FOLDS = 5
_REPEATS = {"random": 10}
_UNBALANCED = 1.5  # the largest class over the smallest

# The options that each way of splitting reads.
_READS = {
    "random": ("train", "repeats"),
    "first": ("train",),
    "alternate": (),
    "kfold": ("folds", "repeats"),
    "loo": (),
    "test": ("test",),
    "split_files": ("split_files",),
}


def with_test_set(train: Dataset, test: Dataset, study: Learning) -> Samples:
    """Both in one matrix, the test rows last."""
    labels = test.labels if len(test.labels) else np.repeat(train.labels[:1], len(test.samples))
    both = replace(
        train,
        samples=np.concatenate([train.samples, test.samples]),
        labels=np.concatenate([train.labels, labels]),
        sample_names=train.sample_names + test.sample_names
        if train.sample_names and test.sample_names
        else (),
        groups=None
        if train.groups is None or test.groups is None
        else np.concatenate([train.groups, test.groups]),
        notes=(*train.notes, *(f"{test.name}: {note}" for note in test.notes if note not in train.notes)),
    )
    return Samples(both, preparation(train, study.reading()), len(train.samples))


def check_learnable(dataset: Dataset, study: Learning) -> None:
    if study.scale == "standard" and preparation(dataset, study.reading()) is None:
        raise InputError(
            f"--scale standard is for tables and arrays, and {dataset.name} holds images. "
            "Use -r sklearn.preprocessing.StandardScaler, alone or in a chain."
        )
    if (dataset.labels == dataset.labels[0]).all():
        raise InputError(f"{dataset.name} has one class, {str(dataset.labels[0])!r}. Classifying needs two.")


@dataclass(frozen=True)
class Protocol:
    study: ClassifyStudy

    def __post_init__(self) -> None:
        study = self.study
        given = {"train": study.train or None} | {
            name: getattr(study, name) for name in ("repeats", "folds", "test", "split_files")
        }
        how = self.spelled if self.way in given else f"--split {self.way}"
        for name, value in given.items():
            harmless = (name == "folds" and study.tune) or (name == "repeats" and value == 1)
            if value is not None and name not in _READS[self.way] and not harmless:
                raise InputError(f"--{name.replace('_', '-')} does not go with {how}.")
        if study.split and self.way in given:
            raise InputError(f"--split does not go with {how}, which is the split.")
        if self.way in given and len(study.data) > 1:
            raise InputError(f"{how} goes with one data set, not {len(study.data)}.")

    @property
    def way(self) -> str:
        study = self.study
        if study.test is not None or study.split_files:
            return "test" if study.test is not None else "split_files"
        return study.split or ("kfold" if study.folds and not study.tune and not study.train else "random")

    @property
    def spelled(self) -> str:
        return {"test": "--test", "split_files": "--split-files"}.get(self.way, f"--split {self.way}")

    @property
    def pooled(self) -> bool:
        return self.way in ("kfold", "loo")

    @property
    def sizes(self) -> tuple[float | None, ...]:
        return (self.study.train or (0.5,)) if "train" in _READS[self.way] else (None,)

    @property
    def repeats(self) -> int:
        return self.study.repeats or _REPEATS.get(self.way, 1)

    @property
    def folds(self) -> int:
        return self.study.folds or FOLDS

    @property
    def fewest_splits(self) -> int:
        """Known before any data is read."""
        return (
            len(self.study.data) * len(self.sizes) * self.repeats * (self.folds if self.way == "kfold" else 1)
        )

    def read(self) -> list[Samples]:
        study, options = self.study, self.study.reading()
        datasets = distinctly_named([read_dataset(source, options) for source in study.data], study.data)
        for dataset in datasets:
            check_learnable(dataset, study)
            if study.groups and dataset.groups is None:
                raise InputError(f"--groups names a column, and {dataset.name} has no columns.")
        if study.test is not None:
            return [
                with_test_set(
                    datasets[0], read_alike([study.test], datasets[0], options, labelled=True), study
                )
            ]
        return [Samples(dataset, preparation(dataset, options)) for dataset in datasets]

    def split(self, samples: Samples, size: float | None) -> list[Split]:
        seed = self.study.seed
        match self.way:
            case "random":
                return splits.random_splits(samples, size or 0, self.repeats, seed)
            case "kfold":
                return splits.kfold(samples, self.folds, self.repeats, seed)
            case "loo":
                return splits.leave_one_out(samples)
            case "first":
                fixed = [splits.first(samples, size or 0)]
            case "alternate":
                fixed = [splits.alternate(samples)]
            case "test":
                fixed = [Split(np.arange(samples.given_train or 0, len(samples)))]
            case _:
                assert self.study.split_files is not None
                pairs = read_split_files(self.study.split_files, len(samples))
                fixed = [Split(test, repeat, 0, train) for repeat, (train, test) in enumerate(pairs)]
        for split in fixed:
            splits.check_groups(samples, split, self.spelled)
        return fixed

    def phrase(self, repeats: int) -> str:
        """Completes "over ..."."""
        sizes = self.sizes
        size = sizes[0] if len(sizes) == 1 else None
        part = "" if size is None else f"{size * 100:.4g}%" if size < 1 else f"{size}"
        nearly = ", as nearly as whole groups allow" * bool(self.study.groups)
        return {
            "random": counted(repeats, "stratified random split")
            + (f" ({part} of each class to train{nearly})" * bool(part)),
            "first": f"one split (the first {part or 'samples'} of each class to train)",
            "alternate": "one split (every other sample of each class to train)",
            "kfold": f"{f'{repeats} repeats of ' * (repeats > 1)}stratified {self.folds}-fold cross-validation",
            "loo": "leave-one-group-out" if self.study.groups else "leave-one-out",
            "test": "a separate test set",
            "split_files": counted(repeats, "fixed split"),
        }[self.way]

    def describe(self, samples: Samples, made: list[list[Split]]) -> list[str]:
        """What was loaded, how it was split, and what guessing would score."""
        dataset, total = samples.dataset, len(samples)
        counts = np.unique(samples.codes[: samples.given_train], return_counts=True)[1]
        shape = dataset.image_shape
        what = counted(counts.sum(), "image" if shape else "row")
        what += (
            f" of {shape[1]}×{shape[0]}" if shape else f" of {counted(dataset.samples.shape[1], 'feature')}"
        )
        each = f"{counts[0]:,} each" if np.ptp(counts) == 0 else f"{counts.min():,} to {counts.max():,} each"
        lines = [f"{dataset.name}: {what} in {counted(len(counts), 'class', 'classes')} ({each})."]

        shown = made[0][0]
        train = shown.train(total)
        phrase = self.phrase(made[0][-1].repeat + 1)
        sizes = f": {len(train):,} train, {len(shown.test):,} test" if len(made) == 1 else ""
        lines.append(f"{phrase[0].upper()}{phrase[1:]}{sizes}.")
        tested = samples.codes if self.pooled else samples.codes[shown.test]
        commonest = np.bincount(samples.codes if self.pooled else samples.codes[train]).argmax()
        lines.append(f"Always guessing the commonest class would score {np.mean(tested == commonest):.1%}.")
        if unseen := np.setdiff1d(tested, samples.codes[train]).size if not self.pooled else 0:
            lines.append(f"{counted(unseen, 'class is', 'classes are')} tested but never trained on.")
        return [*lines, *self._twins(samples, made[0]), *dataset.notes]

    def _twins(self, samples: Samples, made: list[Split]) -> list[str]:
        twins = samples.twins
        copies = int(np.count_nonzero(twins != np.arange(len(samples))))
        if not copies:
            return []
        if samples.dataset.image_shape and self.way in ("random", "kfold", "loo"):
            return [
                f"{counted(copies, 'image is a copy', 'images are copies')}; copies stay on one side of a split."
            ]
        first_repeat = [split for split in made if split.repeat == 0]
        everywhere = np.bincount(twins)
        leaked = 0
        for split in first_repeat:
            if split.given_train is not None:
                leaked += int(np.isin(twins[split.test], twins[split.given_train]).sum())
            else:
                kinds, here = np.unique(twins[split.test], return_counts=True)
                leaked += here[everywhere[kinds] > here].sum()
        tested = sum(len(split.test) for split in first_repeat)
        where = " (first split)" if made[-1].repeat and not self.pooled else ""
        return (
            [f"{leaked:,} of {tested:,} test samples have an identical twin in training{where}."]
            if leaked
            else []
        )


def is_unbalanced(samples: Samples) -> bool:
    counts = np.bincount(samples.codes)
    return bool(counts.max() > _UNBALANCED * counts.min())
