"""The four ways to split rows into training and test sets.

A splitter only splits. The loop that fits and predicts is in cross_validate.py. All four follow
scikit-learn's interface, so they also work as ``cv=`` there.
"""

import math
from collections.abc import Iterator
from dataclasses import KW_ONLY, dataclass
from numbers import Integral, Real

import numpy as np
from sklearn import model_selection

from ..checks import check_count, count_rows, find_dates, label_codes
from .inputs import Features, dates_as_times

Pair = tuple[np.ndarray, np.ndarray]  # The positions of the training rows and of the test rows.
Seed = int | np.random.Generator | None

MAX_SPLITS = 200_000


class Splitter(model_selection.BaseCrossValidator):
    """A splitter that lists its test sets. Scikit-learn's `split` trains on all the other rows."""

    # This asks scikit-learn to hand us the groups, when its metadata routing is on.
    __metadata_request__split = {"groups": True}


@dataclass
class KFold(Splitter):
    """Shuffle the rows into k folds and test each fold once. Given groups, it keeps them whole.

    Without classes or groups, the folds are ``np.array_split(rng.permutation(n), k)``.

    Parameters
    ----------
    n_splits : int, default 10
        The number of folds, k.
    stratify : bool, default False
        Spread each class of y evenly over the folds.
    n_repeats : int, default 1
        The number of times to reshuffle and start again.
    rng : int, Generator or None, default 0
        The seed. An integer gives the same folds on every call.

    Examples
    --------
    >>> import islr_resample as rs
    >>> [len(test) for train, test in rs.KFold(5).split(range(14))]
    [3, 3, 3, 3, 2]
    """

    n_splits: int = 10
    _: KW_ONLY
    stratify: bool = False
    n_repeats: int = 1
    rng: Seed = 0

    def __post_init__(self) -> None:
        check_count("n_splits", self.n_splits, 2)
        check_count("n_repeats", self.n_repeats, 1, max(1, MAX_SPLITS // self.n_splits))

    def get_n_splits(self, X: object = None, y: object = None, groups: object = None) -> int:
        """Return the number of splits, over all repeats."""
        return self.n_splits * self.n_repeats

    def _iter_test_indices(self, X: object, y: object, groups: object) -> Iterator[np.ndarray]:
        k, rng = self.n_splits, np.random.default_rng(self.rng)
        classes = class_codes(y) if self.stratify else None
        group_of_row = None if groups is None else label_codes("groups", groups)[1]
        n = count_rows(X) if group_of_row is None else group_of_row.max() + 1
        if k > n:
            units = "rows" if groups is None else "groups"
            raise ValueError(f"{k} folds need {k} {units}, not {n}. Ask for fewer folds.")
        for _ in range(self.n_repeats):
            shuffled = rng.permutation(n)
            if group_of_row is not None:
                if classes is None:
                    # These are the folds of scikit-learn's GroupKFold(shuffle=True, random_state=0)
                    # for groups that we have renumbered at random.
                    place = np.random.RandomState(0).permutation(n).argsort()[shuffled]
                    fold_of_group = np.sort(np.arange(n) % k)[place]
                else:
                    fold_of_group = _balance_groups(count_classes(group_of_row, classes), k, rng)
                yield from (np.flatnonzero((fold_of_group == j)[group_of_row]) for j in range(k))
            elif classes is not None:
                # Deal the rows to the folds in turn, like cards, one class after another.
                by_class = shuffled[np.argsort(classes[shuffled], kind="stable")]
                yield from (np.sort(by_class[j::k]) for j in range(k))
            else:
                yield from map(np.sort, np.array_split(shuffled, k))


def _balance_groups(counts: np.ndarray, k: int, rng: np.random.Generator) -> np.ndarray:
    """Give each group to the fold that has least of its classes, and return the groups' folds.

    Groups that hold a large share of some class tend to go first. Scikit-learn's
    StratifiedGroupKFold always takes them in one order, so that its repeats hardly differ.
    """
    shares = counts / counts.sum(axis=0)
    held = np.zeros((k, shares.shape[1]))
    fold_of_group = np.empty(len(shares), dtype=int)
    for group in np.argsort(-shares.max(axis=1) * rng.random(len(shares))):
        # The small constant settles ties in favour of the emptier fold.
        fold = fold_of_group[group] = (held @ (shares[group] + 1e-12)).argmin()
        held[fold] += shares[group]
    return fold_of_group


@dataclass
class LeaveOneOut(Splitter, model_selection.LeaveOneOut):
    """Test each row once, training on all the others.

    Examples
    --------
    >>> import islr_resample as rs
    >>> [(train.tolist(), test.tolist()) for train, test in rs.LeaveOneOut().split(range(3))]
    [([1, 2], [0]), ([0, 2], [1]), ([0, 1], [2])]
    """

    def _iter_test_indices(self, X: object, y: object, groups: object) -> range:
        rows = super()._iter_test_indices(X, y, groups)
        if groups is not None and len(label_codes("groups", groups)[0]) < len(rows):
            raise ValueError(
                "Leaving out one row cuts its group, which leaks. "
                "Use scikit-learn's LeaveOneGroupOut, or an integer cv."
            )
        return rows


@dataclass
class ValidationSet(Splitter):
    """Hold out one random part of the rows for testing. Given groups, it holds out whole groups.

    Parameters
    ----------
    test_size : float or int, default 0.5
        The share of rows (or groups) to hold out, rounded up, or their number.
    stratify : bool, default False
        Hold out the same share of each class. A group counts under its commonest class.
    n_repeats : int, default 1
        The number of independent splits.
    rng : int, Generator or None, default 0
        The seed. An integer gives the same splits on every call.

    Examples
    --------
    >>> import islr_resample as rs
    >>> [(len(train), len(test)) for train, test in rs.ValidationSet(0.3).split(range(10))]
    [(7, 3)]
    """

    test_size: float = 0.5
    _: KW_ONLY
    stratify: bool = False
    n_repeats: int = 1
    rng: Seed = 0

    def __post_init__(self) -> None:
        check_count("n_repeats", self.n_repeats, 1, MAX_SPLITS)
        if isinstance(self.test_size, Integral):
            check_count("test_size", self.test_size, 1)
        elif not (isinstance(self.test_size, Real) and 0 < float(self.test_size) < 1):
            raise ValueError(
                "test_size must be a share between 0 and 1 or a whole number of rows, "
                f"not {self.test_size!r}."
            )

    def get_n_splits(self, X: object = None, y: object = None, groups: object = None) -> int:
        """Return the number of splits."""
        return self.n_repeats

    def _iter_test_indices(self, X: object, y: object, groups: object) -> Iterator[np.ndarray]:
        # A unit is what is held out whole: a group, or else a single row.
        units = np.arange(count_rows(X)) if groups is None else label_codes("groups", groups)[1]
        n_units = int(units.max(initial=-1)) + 1
        # Round before rounding up, because in floating point 0.07 * 100 is slightly above 7.
        n_test = math.ceil(round(self.test_size * (n_units if self.test_size < 1 else 1), 9))
        if n_test >= n_units:
            raise ValueError(
                f"test_size={self.test_size} leaves none of the {n_units} "
                f"{'rows' if groups is None else 'groups'} for training. Hold out fewer."
            )
        rng = np.random.default_rng(self.rng)
        for _ in range(self.n_repeats):
            order = rng.permutation(n_units)
            if self.stratify:
                # Line the units up by class, and take evenly spaced ones from a random start.
                commonest = count_classes(units, class_codes(y)).argmax(axis=1)
                by_class = order[np.argsort(commonest[order], kind="stable")]
                order = by_class[(np.arange(n_test) * n_units + rng.integers(n_units)) // n_test]
            yield np.flatnonzero(np.isin(units, order[:n_test]))


@dataclass
class ForwardChain(model_selection.BaseCrossValidator):
    """Train on the past and test on what follows, as scikit-learn's ``TimeSeriesSplit`` does.

    Time comes from the argument `times`, else from a time index on X or y, else from a column of
    dates in X, else from the order of the rows. A column counts only if the rows are in its order;
    otherwise you are asked for `times`. Rows of one time stay together, and all sizes count
    distinct times.

    Parameters
    ----------
    n_splits : int, default 5
        The number of test periods.
    gap : int, default 0
        The number of times left unused just before each test period.
    max_train_size : int, optional
        Train on at most this many of the latest times. By default, on all the past.
    test_size : int, optional
        The number of times in each test period. By default, ``n // (n_splits + 1)``.

    Examples
    --------
    >>> import islr_resample as rs
    >>> for train, test in rs.ForwardChain(2, gap=1).split(range(9)):
    ...     print(train, test)
    [0 1] [3 4 5]
    [0 1 2 3 4] [6 7 8]
    """

    n_splits: int = 5
    _: KW_ONLY
    gap: int = 0
    max_train_size: int | None = None
    test_size: int | None = None

    def __post_init__(self) -> None:
        check_count("n_splits", self.n_splits, 1)
        check_count("gap", self.gap, 0)
        for name in "max_train_size", "test_size":
            if getattr(self, name) is not None:
                check_count(name, getattr(self, name), 1)

    def get_n_splits(self, X: object = None, y: object = None, groups: object = None) -> int:
        """Return the number of splits."""
        return self.n_splits

    def split(self, X: Features, y: object = None, groups: object = None) -> Iterator[Pair]:
        """Yield the row positions ``(train, test)`` of each split, each in order of time."""
        dates = find_dates(X, y=y)
        return self.split_times(dates_as_times(dates) if dates else np.arange(count_rows(X)))

    def split_times(self, times: np.ndarray) -> Iterator[Pair]:
        """Yield the same splits, given a number for each row's time."""
        in_order = np.argsort(times, kind="stable")
        # The rows of the t-th distinct time are in_order[edges[t]:edges[t + 1]].
        edges = np.append(np.unique(times[in_order], return_index=True)[1], len(times))
        n_times = len(edges) - 1
        size = self.test_size or n_times // (self.n_splits + 1)
        first = n_times - self.n_splits * size
        if size == 0 or first <= self.gap:
            raise ValueError(
                f"{n_times} {'rows' if n_times == len(times) else 'times'} are too few for "
                f"{self.n_splits} forward splits with a gap of {self.gap}. Ask for fewer splits, "
                "or a smaller gap or test_size."
            )
        for start in range(first, n_times, size):
            end = start - self.gap
            oldest = max(0, end - (self.max_train_size or end))
            yield in_order[edges[oldest] : edges[end]], in_order[edges[start] : edges[start + size]]


def class_codes(y: object) -> np.ndarray:
    """Return each row's class as a number from 0, for stratifying."""
    if y is None:
        raise ValueError("stratify=True needs the class labels y.")
    classes, codes = label_codes("y", y)
    if classes.dtype.kind == "f" and (classes % 1).any():
        raise ValueError("Stratifying needs class labels, but y holds continuous values.")
    return codes


def count_classes(group_of_row: np.ndarray, classes: np.ndarray) -> np.ndarray:
    """Return a table of how many rows each group has of each class."""
    counts = np.zeros((group_of_row.max() + 1, classes.max() + 1), dtype=np.int32)
    np.add.at(counts, (group_of_row, classes), 1)
    return counts
