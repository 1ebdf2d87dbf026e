"""Ways of dividing samples into a training and a test part."""

import warnings
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from bakeoff.errors import InputError, counted
from bakeoff.runner.work import derive_seed
from bakeoff.tasks.classify.samples import Index, Samples


@dataclass(frozen=True, eq=False)
class Split:
    test: Index
    repeat: int = 0
    fold: int = 0
    given_train: Index | None = None  # by default all the rest, which leave-one-out could not afford to list

    def train(self, total: int) -> Index:
        return np.delete(np.arange(total), self.test) if self.given_train is None else self.given_train


def _require(samples: Samples, counts: Index, least: int | Index, what: str, noun: str = "sample") -> None:
    short = np.flatnonzero(counts < least)
    if len(short):
        named = ", ".join(f"{str(samples.classes[c])!r} ({counted(counts[c], noun)})" for c in short[:5])
        more = f" and {len(short) - 5:,} more" if len(short) > 5 else ""
        subject = f"class {named} is" if len(short) == 1 else f"classes {named}{more} are"
        each_its_own = samples.dataset.sample_names and len(samples.classes) == len(samples)
        hint = " If the labels are wrong, see --label-pattern." if each_its_own else ""
        raise InputError(f"In {samples.dataset.name}, {subject} too small for {what}.{hint}")


def _require_two_units(samples: Samples) -> None:
    """A class must be able to stand on both sides."""
    _require(samples, np.bincount(samples.codes), 2, "any split: a class needs 2 samples")
    if samples.has_bonds:
        pairs = np.unique(samples.units * len(samples.classes) + samples.codes)
        noun = "distinct image" if samples.dataset.groups is None else "group"
        _require(
            samples, np.bincount(pairs % len(samples.classes)), 2, f"any split: it needs 2 {noun}s", noun
        )


def _training_counts(samples: Samples, train: float) -> Index:
    counts = np.bincount(samples.codes)
    if train < 1:
        _require(samples, counts, 2, "any split: a class needs 2 samples")
        return np.clip(np.floor(counts * train + 0.5 + 1e-9), 1, counts - 1).astype(np.intp)
    _require(samples, counts, int(train) + 1, f"--train {train}, which leaves none to test")
    return np.full(len(counts), int(train))


def _places(codes: Index) -> Index:
    """Each sample's place in its class, from 0."""
    order = np.argsort(codes, kind="stable")
    places = np.empty_like(order)
    places[order] = np.arange(len(codes)) - np.searchsorted(codes[order], codes[order])
    return places


def first(samples: Samples, train: float) -> Split:
    return Split(np.flatnonzero(_places(samples.codes) >= _training_counts(samples, train)[samples.codes]))


def alternate(samples: Samples) -> Split:
    _require(samples, np.bincount(samples.codes), 2, "any split: a class needs 2 samples")
    return Split(np.flatnonzero(_places(samples.codes) % 2))


def random_splits(samples: Samples, train: float, repeats: int, seed: int) -> list[Split]:
    """Stratified, whole units at a time. A repeat's order does not depend on `train`, so its sets are nested."""
    _require_two_units(samples)
    codes, units = samples.codes, samples.units
    sizes = np.bincount(units)
    strata = _strata(samples)
    shares = _training_counts(samples, train) / np.bincount(codes)
    targets = np.bincount(strata[units], shares[codes])
    splits = []
    for repeat in range(repeats):
        order = np.random.default_rng(derive_seed(seed, "split", repeat)).permutation(len(sizes))
        order = order[np.argsort(strata[order], kind="stable")]
        stratum, size = strata[order], sizes[order]
        starts, ends = np.searchsorted(stratum, stratum), np.searchsorted(stratum, stratum, "right") - 1
        before = np.cumsum(size) - size
        trains = before - before[starts] + size / 2 < targets[stratum]
        trains[ends], trains[starts] = False, True
        is_test = np.empty(len(sizes), bool)
        is_test[order] = ~trains
        splits.append(Split(np.flatnonzero(is_test[units]), repeat))
    return splits


def _strata(samples: Samples) -> Index:
    """A unit's class. Units of several classes form one more stratum, along with any class's only pure unit."""
    count, mixed = samples.units.max() + 1, len(samples.classes)
    lowest, highest = np.full(count, mixed), np.zeros(count, np.intp)
    np.minimum.at(lowest, samples.units, samples.codes)
    np.maximum.at(highest, samples.units, samples.codes)
    strata = np.where(lowest == highest, lowest, mixed)
    return np.where(np.bincount(strata)[strata] > 1, strata, mixed)


def _folds(codes: Index, units: Index | None, count: int, seed: int | None) -> list[Index]:
    from sklearn.model_selection import StratifiedGroupKFold, StratifiedKFold

    splitter = StratifiedKFold if units is None else StratifiedGroupKFold
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # about small classes, which the callers have dealt with
        divided = splitter(count, shuffle=seed is not None, random_state=seed).split(codes, codes, units)
        return [test for _, test in divided if len(test)]


def kfold(samples: Samples, folds: int, repeats: int, seed: int) -> list[Split]:
    _require_two_units(samples)
    _require(samples, np.bincount(samples.codes), folds, f"{folds} folds: use fewer --folds")
    if (distinct := samples.units.max() + 1) < folds:
        raise InputError(
            f"{samples.dataset.name} has {counted(distinct, 'group')}, too few for {folds} folds."
        )
    units = samples.units if samples.has_bonds else None
    return [
        Split(test, repeat, fold)
        for repeat in range(repeats)
        for fold, test in enumerate(_folds(samples.codes, units, folds, derive_seed(seed, "split", repeat)))
    ]


def leave_one_out(samples: Samples) -> list[Split]:
    _require_two_units(samples)
    order = np.argsort(samples.units, kind="stable")
    tests = np.split(order, np.cumsum(np.bincount(samples.units))[:-1])
    return [Split(test, 0, fold) for fold, test in enumerate(tests)]


def inner_folds(samples: Samples, train: Index, folds: int) -> list[tuple[Index, Index]]:
    """(train, test) within a training part: scikit-learn's `cv=folds`, or fewer where classes are small."""
    codes, units = samples.codes[train], samples.units[train]
    classes = len(samples.classes)
    units_a_class = np.bincount(np.unique(units * classes + codes) % classes, minlength=classes)
    # A class with one unit cannot be held out and learnt too, so it stays in every fold's training part.
    free: NDArray[np.bool_] = ~np.isin(units, units[units_a_class[codes] < 2])
    if len(np.unique(units[free])) < 2:
        raise InputError(
            f"--tune needs 2 training samples or groups in a class; {samples.dataset.name} has 1."
        )
    count = min(folds, len(np.unique(units[free])), np.bincount(codes[free]).max())
    tests = _folds(codes[free], units[free] if samples.has_bonds else None, count, None)
    return [(np.setdiff1d(train, train[free][test]), train[free][test]) for test in tests]


def check_groups(samples: Samples, split: Split, how: str) -> None:
    """A fixed split cannot bend to keep a group together."""
    groups = samples.dataset.groups
    if groups is not None and len(
        both := np.intersect1d(groups[split.train(len(samples))], groups[split.test])
    ):
        raise InputError(
            f"Group {str(both[0])!r} of {samples.dataset.name} is on both sides of {how}. "
            "Use --split random, kfold or loo, which keep groups together."
        )
